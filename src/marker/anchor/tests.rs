//! How an anchor fares when its document changes. `«` and `»` stand around the place.

use super::*;
use crate::marker::Figure;

fn plain(marked: &str) -> (String, Range<usize>) {
    let (start, end) = (marked.find('«').unwrap(), marked.find('»').unwrap());
    (marked.replace(['«', '»'], ""), start..end - '«'.len_utf8())
}

fn anchor(path: &str, marked: &str) -> Anchor {
    let (text, place) = plain(marked);
    let anchor = Anchor::at(path, &text, place.clone(), SpanOptions::default()).unwrap();
    assert_eq!(anchor.find(path, &text), [place], "{anchor:?}");
    anchor
}

#[test]
fn an_anchor_outlasts_what_is_no_rewording() {
    for (path, old, new) in [
        (
            "a.md",
            "Use widget «1.4.0» today.\n",
            "Intro.\r\n\r\nUse  widget\r\n«2.0.0-rc.1» today.\r\n",
        ),
        (
            "a.md",
            "Run 3 workers on port «80» now.",
            "Run <!-- fact:n -->16<!-- /fact --> workers on port «8080» now.",
        ),
        (
            "a.md",
            "| read timeout | «30» |\n",
            "| write timeout | 30 |\n| read timeout  | «120» |\n",
        ),
        (
            "a.md",
            "| 1.x | 3.8 |\n| 2.x | «3.9» |\n",
            "| 2.x | «3.10» |\n| 3.x | 3.11 |\n",
        ),
        (
            "a.rst",
            "Host\n\n  Default: «auto»\n\nColor\n\n  Default: auto\n",
            "Host\n\n  Default: «never»\n\nColor\n\n  Default: auto\n",
        ),
        (
            "a.json",
            r#"{"a": "1.0", "b": "«1.0»"}"#,
            r#"{"b":"«next one»","a":"1.0"}"#,
        ),
        (
            "a.md",
            "Run:\n\n```\n«tool a\n  -v»\n```\n",
            "Run:\n\n```\n«tool a\n  -v\n\n  -q»\n```\nEnd.\n",
        ),
        (
            "a.rst",
            "Run::\n\n  «tool a\n  -v»\n\nEnd.\n",
            "Run::\n\n    «tool a\n      -q»\n\nEnd.\n",
        ),
    ] {
        let (text, place) = plain(new);
        assert_eq!(anchor(path, old).find(path, &text), [place], "{new}");
    }
}

#[test]
fn an_anchor_finds_nothing_sooner_than_another_place() {
    for (old, new) in [
        ("Use widget «1.4.0» today.\n", "Use widget now today.\n"),
        (
            "Use widget «1.4.0» today.\n",
            "Use widget 1.2.0 today.\n\nUse widget 1.4.0 today.\n",
        ),
        ("It defaults to «auto»\n", "It defaults to the first mode\n"),
        ("| 1.x | 3.8 |\n| 2.x | «3.9» |\n", "| 1.x | 3.8 |\n"),
    ] {
        assert_eq!(anchor("a.md", old).find("a.md", new).len(), 0, "{new}");
    }
}

#[test]
fn one_of_many_equal_places_is_told_by_its_number() {
    let filler = "same words all over again ".repeat(10);
    let passage = |value: &str| format!("{filler}{value} {filler}\n");
    let anchor = anchor(
        "a.txt",
        &[passage("7"), passage("«7»"), passage("7")].concat(),
    );
    assert_eq!(anchor.nth, Some([2, 3]));
    assert_eq!(anchor.find("a.txt", &passage("7").repeat(2)).len(), 0);
}

/// The anchor that finds the place of `old` in `new`, as it is or once followed.
fn carried(path: &str, old: &str, new: &str) -> Result<Anchor, Followed> {
    let ((text, place), anchor) = (plain(old), anchor(path, old));
    if !anchor.find(path, new).is_empty() {
        return Ok(anchor);
    }
    match anchor.follow(&text, place, path, new, &[Figure::new("1.5.0")]) {
        Followed::To(it) => Ok(*it),
        lost => Err(lost),
    }
}

fn is_rewritten(path: &str, old: &str, new: &str) -> bool {
    let (text, place) = plain(new);
    let anchor = carried(path, old, &text).unwrap_or_else(|lost| panic!("{new}: {lost:?}"));
    assert_eq!(
        anchor.find(path, &text),
        std::slice::from_ref(&place),
        "{new}"
    );
    anchor.is_certain(path, &text, &place)
}

#[test]
fn a_place_is_certain_while_its_sentence_keeps_its_words() {
    for (old, new) in [
        (
            "Install widget «1.4.0» today.\n",
            "Please install **widget** «1.5.0» today!\n",
        ),
        (
            "Install widget «1.4.0» today.\n",
            "# New\r\n\r\nHello. Install\r\nwidget «1.4.0»\r\ntoday. Bye.\r\n",
        ),
        (
            "The read timeout is «30» s. It is low.\n",
            "Our read timeout is «30» s. Raise it.\n",
        ),
        (
            "Le délai de lecture est «30» s.\n",
            "Le de\u{301}lai de lecture est «30» s.\n",
        ),
        (
            "Run 3 workers on port «80».\n",
            "Run <!-- fact:n -->4<!-- /fact --> workers on port «80».\n",
        ),
        (
            "A\n\nIt retries «5» times, then stops.\n\nB\nC\nD\n",
            "A\n\nB\nC\nD\n\nIt retries «5» times and then stops.\n",
        ),
        (
            "```\ncd a\npip install w==«1.4.0»\n```\n",
            "```\ncd b\npip install w==«1.4.0»\nrun\n```\n",
        ),
        (
            "- a\n- read timeout «30»\n- b\n",
            "- c\n- read timeout «30»\n- d\n",
        ),
        (
            "# Read\n\nDefault: «30»\n",
            "# Read\n\nIt is new.\n\nDefault: «30»\n",
        ),
        (
            "Run:\n```\n«tool a\n-v\n-q»\n```\n",
            "Type:\n```sh\n«tool a\n-v\n-q»\n```\n",
        ),
    ] {
        assert!(is_rewritten("a.md", old, new), "{new}");
    }
}

#[test]
fn a_place_that_may_be_about_something_else_is_checked_and_not_certain() {
    for (old, new) in [
        (
            "The read timeout is «30» s.\n",
            "The write timeout is «30» s.\n",
        ),
        (
            "The request timeout is «30» s.\n",
            "The request timeout is not «30» s.\n",
        ),
        ("The timeout is «30» s.\n", "The idle timeout is «30» s.\n"),
        (
            "Reads from any of the slow disks wait «30» s.\n",
            "Writes from any of the slow disks wait «30» s.\n",
        ),
        (
            "The read\ntimeout limit is «30» s.\n",
            "The write\ntimeout limit is «30» s.\n",
        ),
        (
            "Reads take «30» s and writes 60.\n",
            "Writes take «30» s and reads 60.\n",
        ),
        (
            "Then install widget «1.4.0» today.\n",
            "Then install gizmo «1.4.0» today.\n",
        ),
        (
            "Install widget «1.4.0» today.\n",
            "The current release is «1.4.0», so get that.\n",
        ),
        (
            "- `read`: How long one may wait. Stops after «30» s.\n",
            "- `idle`: How long one may wait. Stops after «30» s.\n",
        ),
        (
            "# Read\n\nThe default is «30» seconds.\n",
            "# Idle\n\nThe default is «60» seconds.\n",
        ),
        (
            "Read\n----\n\nThe default is «30» seconds.\n",
            "Idle\n----\n\nThe default is «30» seconds.\n",
        ),
        (
            "```\nread:\n  default value: «30»\n```\n",
            "```\nidle:\n  default value: «30»\n```\n",
        ),
        (
            "| on 1.x | 3.8 |\n| on 2.x | «3.9» |\n",
            "| on 1.x | 3.8 |\n| on 3.x | «3.9» |\n",
        ),
        (
            "Run:\n```\n«tool a\n-v\n-q»\n```\n",
            "Type:\n```sh\n«tool b\n-v\n-q»\n```\n",
        ),
    ] {
        assert!(!is_rewritten("a.md", old, new), "{new}");
        let (text, place) = plain(new);
        let confirmed = carried("a.md", old, &text)
            .unwrap()
            .confirmed(&text)
            .unwrap();
        assert!(confirmed.is_certain("a.md", &text, &place), "{new}");
    }
}

#[test]
fn a_figure_that_cannot_be_told_is_lost() {
    for (old, new) in [
        (
            "Install widget «1.4.0» today.\n",
            "Since 1.4.0 there is no need to.\n",
        ),
        ("It retries «5» times.\n", "There are 5 backends.\n"),
        ("widget = \"«1.4.0»\"\n", "gizmo = \"1.4.0\"\n"),
        (
            "Install «1.4.0» today.\n",
            "Take 1.4.0 of this, or 1.4.0 of that.\n",
        ),
    ] {
        assert_eq!(
            carried("a.md", old, new),
            Err(Followed::Reworded(1)),
            "{new}"
        );
    }
    let lost = carried(
        "a.md",
        "A\n\nUse «1.4.0» now.\n\nB 1.4.0\n",
        "A\n\nB 1.4.0\n",
    );
    assert_eq!(lost, Err(Followed::Deleted));
}
