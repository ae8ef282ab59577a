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

#[test]
fn a_figure_is_followed_only_where_that_is_no_guess() {
    for (old, new) in [
        (
            "Install widget «1.4.0» today.\n",
            "The current release is «1.4.0», so get that.\n",
        ),
        (
            "Install widget «1.4.0» today.\n",
            "Please install widget «1.5.0» today.\n",
        ),
        (
            "It retries «5» times, then stops.\n",
            "With 5 hosts, it retries «5» times, and stops.\n",
        ),
        (
            "A\n\nIt retries «5» times, then stops.\n\nB\nC\nD\n",
            "A\n\nB\nC\nD\n\nIt retries «5» times and then stops.\n",
        ),
        (
            "Run:\n```\n«tool a\n-v\n-q»\n```\n",
            "Type:\n```sh\n«tool b\n-v\n-q»\n```\n",
        ),
        (
            "Install widget «1.4.0» today.\n",
            "Since 1.4.0 there is no need to.\n",
        ),
        (
            "The read timeout is «30» s.\n",
            "The write timeout is 30 s.\n",
        ),
        (
            "The read timeout is «30» s.\n",
            "Our read timeout is «30» s.\n",
        ),
        (
            "Then install widget «1.4.0» today.\n",
            "Then install gizmo 1.4.0 today.\n",
        ),
        (
            "| size | «30» |\n| write | 30 |\n",
            "| idle | 30 |\n| write | 30 |\n",
        ),
        ("It retries «5» times.\n", "There are 5 backends.\n"),
        ("widget = \"«1.4.0»\"\n", "gizmo = \"1.4.0\"\n"),
        (
            "Install «1.4.0» today.\n",
            "Take 1.4.0 of this, or 1.4.0 of that.\n",
        ),
    ] {
        let ((text, place), changed) = (plain(old), new.replace(['«', '»'], ""));
        let followed = anchor("a.md", old).follow(
            &text,
            place,
            "a.md",
            &changed,
            &[Figure::new("1.5.0")],
            "read-timeout",
        );
        match followed {
            Followed::To(it) if new.contains('«') => {
                assert_eq!(it.find("a.md", &changed), [plain(new).1])
            }
            other => assert_eq!(
                (other, new.contains('«')),
                (Followed::Reworded(1), false),
                "{new}"
            ),
        }
    }
    let (text, place) = plain("A\n\nUse «1.4.0» now.\n\nB 1.4.0\n");
    let anchor = Anchor::at("a.md", &text, place.clone(), SpanOptions::default()).unwrap();
    assert_eq!(
        anchor.follow(&text, place, "a.md", "A\n\nB 1.4.0\n", &[], ""),
        Followed::Deleted
    );
}
