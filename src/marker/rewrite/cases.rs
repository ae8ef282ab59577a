//! Whole pages before and after a rewrite. `«` and `»` stand around what is cited.

use super::*;

/// In place of a result: the page is as it was, and a person is told.
const LEFT: &str = "left";

fn update<'a>(value: &'a str, former: &'a [&'a str]) -> Update<'a> {
    Update {
        name: "x",
        value: Figure::new(value),
        former,
        rewrites_spans: true,
        changed: true,
    }
}

fn marked(name: &str, page: &str) -> String {
    let page = page.replace('«', &format!("<!-- fact:{name} -->"));
    page.replace('»', "<!-- /fact -->")
}

/// The page without the signs, and the places that they stood around.
fn places(page: &str) -> (String, Vec<std::ops::Range<usize>>) {
    let (mut text, mut places) = (String::new(), Vec::new());
    for (at, part) in page.split(['«', '»']).enumerate() {
        places.extend((at % 2 == 1).then(|| text.len()..text.len() + part.len()));
        text += part;
    }
    (text, places)
}

fn outcome<'a>(page: Rewriting<'a>, update: Update<'a>) -> String {
    let done = page.rewrite(&|name| (name == "x").then_some(update));
    match done.text == page.text && !done.left.is_empty() {
        true => LEFT.into(),
        false => done.text,
    }
}

/// What becomes of a page that is cited without a marker, if that place is to show `value`.
fn anchored(path: &str, page: &str, value: &str) -> String {
    let (text, places) = places(page);
    let anchor = Anchor::at(path, &text, places[0].clone(), Default::default()).expect(page);
    let page = Rewriting {
        anchors: &[("x", &anchor)],
        ..Rewriting::new(path, &text)
    };
    outcome(page, update(value, &[&text[places[0].clone()]]))
}

#[test]
fn a_wide_span_is_rewritten_only_if_its_history_shows_that_each_figure_is_the_facts() {
    let (both, new) = ("«a 1.0\nb 1.0»", "«a 2.0\nb 2.0»");
    for (page, name, earlier, is_cut, wanted) in [
        (both, "x", both, false, new),
        (both, "x", both, true, LEFT),
        (both, "x", "«a 1.0\nb 0.5»", false, LEFT),
        (both, "y", "«a 1.0\nb 0.5»", false, new),
        (both, "x", "«a 0.9\nb 0.9»", false, new),
        ("«a 1.0\nb 2.0»", "x", "«a 1.0\nb 2.0»", false, new),
        ("«a 1.0\nb 0.9»", "x", "", false, LEFT),
        ("«a 1.0 (7)\nb 1.0»", "x", "«a 1.0 (6)\nb 0.5»", false, LEFT),
        // One figure, or one file name, needs no history.
        ("«it is not yet»", "x", "", true, "«it is 2.0»"),
        ("«1.0/x-1.0»", "x", "", true, "«2.0/x-2.0»"),
        // A figure that the fact never had must stand where its value stood.
        ("«a 1.5\nb»", "x", "«a 1.0\nb»", false, "«a 2.0\nb»"),
        ("«a\nb 1.5»", "x", "«a 1.0\nb»", false, LEFT),
        ("«b c d 1.5»", "x", "«a 1.0»", false, LEFT),
        ("«b c 1.5»", "x", "«a 1.0»", false, "«b c 2.0»"),
    ] {
        let (text, texts) = (marked("x", page), vec![marked(name, earlier)]);
        let versions = Versions { texts, is_cut };
        let rewriting = Rewriting {
            versions: &|| &versions,
            ..Rewriting::new("a.md", &text)
        };
        let done = outcome(rewriting, update("2.0", &["1.0", "0.9", "not yet"]));
        assert_eq!(done, marked("x", wanted), "{page:?} after {earlier:?}");
    }
}

#[test]
fn a_value_is_spelled_as_its_place_needs_or_left() {
    let badge = |it| format!("«https://img.shields.io/badge/v-{it}-blue»");
    for (options, page, former, value, wanted) in [
        ("", "«a &amp; b»", "a &amp; b", "a &amp; c", "«a &amp; c»"),
        ("", &badge("1.0"), "1.0", "1.1-rc.1", &badge("1.1--rc.1")),
        (
            "thousands=space",
            "«1\u{a0}000»",
            "1000",
            "2000",
            "«2\u{a0}000»",
        ),
        ("thousands=space", "«1\n000»", "1000", "2000", "«2 000»"),
        ("", "«not\u{a0}yet»", "not yet", "all done", "«all done»"),
        (
            "thousands=,",
            "«about 900 users»",
            "",
            "1200",
            "«about 1,200 users»",
        ),
        ("", "«1.2.3-rc.1»", "", "2.0", "«2.0»"),
        ("", "«utf8 or 3»", "", "5", "«utf8 or 5»"),
        ("", "«1b of 12»", "", "2b", "«2b of 12»"),
        (
            "",
            "«about 12 users»",
            "",
            "1234567",
            "«about 1234567 users»",
        ),
        ("", "«9»", "", "many", LEFT),
        ("", "«1.5 or 1.5»", "", "2.5", LEFT),
        ("", "«1.0.0 or 1.1.0»", "", "2.0.0", LEFT),
        ("within=10%", "«100 of 300»", "100", "200", LEFT),
        ("column=1", "«b, a»", "", "a", LEFT),
        (
            "thousands=space decimal=·",
            "«1 000·5»",
            "1000.5",
            "2000.5",
            "«2 000·5»",
        ),
    ] {
        let name = format!("x {options}");
        let text = marked(&name, page);
        let done = outcome(Rewriting::new("a.md", &text), update(value, &[former]));
        assert_eq!(done, marked(&name, wanted), "{page:?} to {value:?}");
    }
}

#[test]
fn what_counts_as_markup_depends_on_where_the_value_stands() {
    for (path, page, value, is_written) in [
        ("a.md", "It is «old» here.", "a<5", true),
        ("a.md", "It is «old» here.", "a</b", false),
        ("a.md", "It is «old» here.", "a\tb", true),
        ("a.md", "It is «old» here.", "a\u{1b}b", false),
        ("a.md", "```\nrun «old» now\n```\n", "a|b", true),
        ("a.md", "```\nrun «old» now\n```\n", "a\tb", true),
        ("a.md", "```\nrun «old» now\n```\n", "a\u{1b}b", false),
        ("a.md", "```\nrun «old» now\n```\n", "a{%b", false),
        ("a.md", "```\nrun «old{%b» now\n```\n", "a{%b", true),
        ("a.md", "```\nrun it «old»", "a|b", true),
        ("a.md", "```\nrun\n```\n\nIt is «old» `here`.", "a|b", false),
        ("a.md", "It is ```run «old» now``` here.", "a|b", false),
        ("a.md", "It is ``run\n«old» now`` here.", "a|b", false),
        ("a.py", "'''\n```\nrun «old» now\n```\n'''\n", "a'b", false),
        (
            "a.py",
            "'''Prints this:\n\n  «one\n  two»\n'''\n",
            "a'b",
            false,
        ),
        ("a.rst", "Prints this::\n\n  «one\n  two»\n", "a`b", true),
        ("a.rst", "Prints this:\n\n  «one»\n", "a`b", false),
        ("a.rst", "Prints this:\n\n«one\ntwo»\n", "a`b", false),
        (
            "a.adoc",
            "Prints this:\n\n----\n«one\ntwo»\n----\n",
            "a`b",
            true,
        ),
        ("a.json", r#"{"a": «5»}"#, "five", false),
    ] {
        let (text, places) = places(page);
        let written = [&text[..places[0].start], value, &text[places[0].end..]].concat();
        let wanted = if is_written { &written } else { LEFT };
        assert_eq!(anchored(path, page, value), wanted, "{page:?} to {value:?}");
    }
}

#[test]
fn a_value_may_be_a_fenced_block_itself() {
    let [old, new] = ["```\na\n```", "```\na|b\n```"];
    let page = |value| marked("x", &format!("«\n{value}\n»"));
    assert_eq!(
        outcome(Rewriting::new("a.md", &page(old)), update(new, &[old])),
        page(new)
    );
}

#[test]
fn a_unit_follows_its_figure_only_where_it_is_a_noun_in_prose() {
    for (path, page, value, wanted) in [
        (
            "a.md",
            "Wait «one» minute first",
            "two",
            "Wait two minutes first",
        ),
        ("a.md", "Wait «2» minute first", "3", "Wait 3 minute first"),
        (
            "a.md",
            "Wait for «1»minute first",
            "2",
            "Wait for 2minute first",
        ),
        (
            "a.md",
            "Take «1» minute-long naps",
            "2",
            "Take 2 minute-long naps",
        ),
        ("a.md", "Wait the «1» minute.", "2", "Wait the 2 minutes."),
        (
            "a.md",
            "Use the «2» minutes left",
            "1",
            "Use the 1 minute left",
        ),
        (
            "a.md",
            "A <!-- b --> wait «1» minute first",
            "2",
            "A <!-- b --> wait 2 minutes first",
        ),
        (
            "a.yaml",
            "wait for: «1» minute\n",
            "2",
            "wait for: 2 minute\n",
        ),
        // Only in reST does an underline have to be as long as its title.
        ("a.md", "Up to «9»\n=======\n", "10", "Up to 10\n=======\n"),
    ] {
        assert_eq!(anchored(path, page, value), wanted);
    }
}

#[test]
fn titles_and_tables_in_rest_follow_the_width_of_a_value() {
    for (page, value, wanted) in [
        ("«abc»\n===\n", "ab", "ab\n==\n"),
        ("«ab»\n===\n", "abcd", "abcd\n====\n"),
        ("Text\n\n«ab»\n==\n", "abc", "Text\n\nabc\n===\n"),
        ("«ab\n--\nc»\n", "abcdef", "abcdef\n"),
        ("«ab»\n--\n", "a\nbcd", "a\nbcd\n--\n"),
        (
            "«ab»\n==\n\n== ==\na  b\n== ==\n",
            "abc",
            "abc\n===\n\n== ==\na  b\n== ==\n",
        ),
        (
            "+---+\n| «a» |\n+---+\n\nSome text\n",
            "ab",
            "+----+\n| ab |\n+----+\n\nSome text\n",
        ),
        (
            "== ==\nhh h\n== ==\n«a»  b\n== ==\n",
            "abc",
            "=== ==\nhh  h\n=== ==\nabc b\n=== ==\n",
        ),
        (
            "== ==\n«a»  b\n+- b\n== ==\n",
            "abc",
            "=== ==\nabc b\n+-  b\n=== ==\n",
        ),
        // A value may look like a border.
        (
            "+-------+\n|  «|a|»  |\n+-------+\n",
            "|ab|",
            "+--------+\n|  |ab|  |\n+--------+\n",
        ),
        (
            "+-+\n«==» ==\na  b\n== ==\n",
            "===",
            "+-+\n=== ==\na   b\n=== ==\n",
        ),
        // The last column may overflow, and a row may end before it.
        ("== ==\na  «b»\n== ==\n", "bcd", "== ==\na  bcd\n== ==\n"),
        (
            "==== ==\n«abc»\n==== ==\n",
            "abcd",
            "==== ==\nabcd\n==== ==\n",
        ),
        (
            "===== ==\n«ab»\n===== ==\n",
            "abcdef",
            "====== ==\nabcdef\n====== ==\n",
        ),
        // A cell that spans columns is in the way only of a wider column.
        (
            "== ==\nspans\n-----\n«a»  b\n== ==\n",
            "ab",
            "== ==\nspans\n-----\nab b\n== ==\n",
        ),
        ("== ==\nspans\n-----\n«a»  b\n== ==\n", "abc", LEFT),
        (
            "== ==\nab«1»\n-----\n== ==\n",
            "12",
            "== ==\nab12\n-----\n== ==\n",
        ),
        (
            "== ==\nh\n-----\n«a»  b\n== ==\n",
            "abc",
            "=== ==\nh\n------\nabc b\n=== ==\n",
        ),
    ] {
        let (text, places) = places(page);
        let edits = vec![Edit {
            range: places[0].clone(),
            with: value.into(),
        }];
        let done = rst::realign(&text, &edits).map(|more| apply(&text, [edits, more].concat()));
        assert_eq!(done.as_deref().unwrap_or(LEFT), wanted, "{page:?}");
    }
}

#[test]
fn a_citation_in_doubt_asks_for_confirmation_only_where_it_would_write() {
    let (open, close) = ("<!-- fact:x -->", "<!-- /fact -->");
    for (page, value, is_written, needs) in [
        ("Use port «5» here".into(), "5", false, &[][..]),
        (
            "Use port «5» here".into(),
            "6",
            false,
            &[Need::Confirmation],
        ),
        ("Use port «5» here".into(), "`", false, &[Need::Edit]),
        // A marker of its own fact takes its place over, and no other does.
        (format!("Use port {open}«5»{close} here"), "6", true, &[]),
        (
            format!("Use port <!-- fact:y -->«5»{close} here"),
            "6",
            false,
            &[Need::Confirmation],
        ),
        (
            format!("Use port {open}5 or {close}«5» here"),
            "6",
            true,
            &[Need::Confirmation],
        ),
    ] {
        let (text, places) = places(&page);
        let mut anchor = Anchor::at("a.md", &text, places[0].clone(), Default::default()).unwrap();
        anchor.is_guess = true;
        let rewriting = Rewriting {
            anchors: &[("x", &anchor)],
            ..Rewriting::new("a.md", &text)
        };
        let done = rewriting.rewrite(&|name| (name == "x").then_some(update(value, &["5"])));
        let needed = Vec::from_iter(done.left.iter().map(|left| left.need));
        assert_eq!(
            (done.text != text, &needed[..]),
            (is_written, needs),
            "{page}"
        );
    }
}

#[test]
fn an_open_marker_needs_review_and_a_malformed_one_an_edit() {
    let page = Rewriting::new("a.md", "a <!-- fact:x @review --> <!-- fact:x @12 -->");
    let left = page.rewrite(&|_| Some(update("1", &[]))).left;
    assert_eq!(
        Vec::from_iter(left.iter().map(|it| it.need)),
        [Need::Review, Need::Edit]
    );
}

#[test]
fn a_citation_whose_wording_an_edit_changes_gets_that_of_its_new_place() {
    let anchors = |page| {
        let (text, places) = places(page);
        let at = |place| Anchor::at("a.md", &text, place, Default::default()).unwrap();
        let all = Vec::from_iter(places.into_iter().map(at));
        (text, all)
    };
    for (before, value, after) in [
        (
            "Use «alpha» mode on port «80» today",
            "pi",
            "Use «pi» mode on port «80» today",
        ),
        // A filler leaves the sentence as it was, but not the wording.
        (
            "Always use «the» port «80» today",
            "our",
            "Always use «our» port «80» today",
        ),
    ] {
        let ((text, old), (edited, new)) = (anchors(before), anchors(after));
        let page = Rewriting {
            anchors: &[("x", &old[0]), ("y", &old[1])],
            ..Rewriting::new("a.md", &text)
        };
        let done = page.rewrite(&|name| (name == "x").then_some(update(value, &[])));
        assert_eq!(done.text, edited);
        assert_eq!(done.anchors.last(), Some(&("y".into(), new[1].clone())));
    }
}

#[test]
fn a_citation_of_one_word_is_replaced_whole_whatever_it_shows() {
    let text = "Use release main here";
    let anchor = Anchor::at("a.md", text, 12..16, Default::default()).unwrap();
    let page = Rewriting {
        anchors: &[("x", &anchor)],
        ..Rewriting::new("a.md", text)
    };
    assert_eq!(outcome(page, update("1.2", &[])), "Use release 1.2 here");
}

#[test]
fn an_offset_moves_with_the_edits_that_end_before_it() {
    let longer = Edit {
        range: 2..4,
        with: "xyz".into(),
    };
    let moved = offsets_after(vec![Edit::insert(6, "  "), longer]);
    assert_eq!([2, 3, 4, 6, 7].map(moved), [2, 3, 5, 7, 10]);
}

#[test]
fn edits_of_two_spans_may_touch_or_be_the_same_but_not_overlap() {
    let edit = |range, with: &str| Edit {
        range,
        with: with.into(),
    };
    for (other, fits) in [
        (edit(0..2, "b"), true),
        (edit(4..6, "b"), true),
        (edit(2..4, "a"), true),
        (edit(2..4, "b"), false),
        (edit(3..5, "a"), false),
    ] {
        let mut edits = BTreeMap::from([(2, edit(2..4, "a"))]);
        assert_eq!(
            merge(&mut edits, vec![other.clone()], 0).is_ok(),
            fits,
            "{other:?}"
        );
    }
}

#[test]
fn a_rewrite_must_keep_every_marker_and_leave_none_newly_wrong() {
    let span = |name, shown| marked(name, &format!("«{shown}» "));
    let found = |page: &str| scan(FileType::of("a.md"), page);
    // `x` is 2, and nothing is known of the others.
    let lookup = |name: &str| (name == "x").then_some(update("2", &[]));
    for (before, after, is_rewritten, is_kept) in [
        (span("x", 1), span("x", 2), true, true),
        (span("x", 1), span("x", 3), true, false),
        (span("x", 1), span("x", 3), false, true),
        (span("x", 2), span("x", 3), false, false),
        (span("y", 1), span("z", 1), false, false),
        (span("y", 1), "<!-- fact:y -->".into(), false, false),
        (span("y", 1), span("y", 1).repeat(2), false, false),
    ] {
        let (old, new) = (found(&before), found(&after));
        let rewritten = Vec::from_iter(is_rewritten.then_some(&old[0].marker));
        assert_eq!(
            keeps_markers(&old, &new, &rewritten, &lookup),
            is_kept,
            "{before} to {after}"
        );
    }
}
