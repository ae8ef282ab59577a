//! Seeded property tests: what has to hold for any document.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

const STARTS: &[&str] = &[
    "", "", "", "\n", "\n", "# ", "- ", "1. ", "> ", "> - ", "  ", "    ", "\t", "- [ ] ",
];
const WORDS: &[&str] = &[
    "1.5",
    "1.5",
    "word",
    "é",
    "`1.5`",
    "*1.5*",
    "**v1.5**",
    "_1.5_",
    "[1.5](u)",
    "[a](u/1.5)",
    "![1.5](u)",
    "<b>1.5</b>",
    "<i title=\"1.5\">",
    "<http://a/1.5>",
    "http://a/1.5",
    "~~1.5~~",
    "[1.5]",
    "11.5",
    "a\\",
    " ",
    "|",
];
const BLOCKS: &[&str] = &[
    "```\nx 1.5\n```",
    "- a\n  ~~~\n  1.5\n  ~~~",
    "\n| a | b |\n|---|---|\n| 1.5 | `1.5` |\n",
    "1.5 | b\n--|--\n1.5 | c\n",
    "===",
    "\n[1.5]: /u\n",
    "<div>\n1.5\n</div>\n",
    "> [!NOTE]\n> 1.5 is it",
];

fn page() -> impl Strategy<Value = String> {
    let line = (select(STARTS), vec(select(WORDS), 1..4))
        .prop_map(|(start, words)| format!("{start}{}", words.join(" ")));
    let lines = vec(
        prop_oneof![4 => line, 1 => select(BLOCKS).prop_map(String::from)],
        1..6,
    );
    (lines, select(&["", "\n"][..]), select(&["\n", "\r\n"][..]))
        .prop_map(|(lines, last, end)| (lines.join("\n") + last).replace('\n', end))
}

/// The page's HTML without our comments, and without the white space that a browser ignores.
fn html(page: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        pulldown_cmark::Parser::new_ext(page, markdown::OPTIONS),
    );
    let open = format!("<!-- fact:x @{} -->", stamp("1.5"));
    let html = html
        .replace("<!-- fact:x -->", "")
        .replace("<!-- /fact -->", "")
        .replace(&open, "");
    let mut html = html.split_whitespace().collect::<Vec<_>>().join(" ");
    for tag in [
        "li>",
        "p>",
        "h1>",
        "td>",
        "th>",
        "ul>",
        "ol",
        "div>",
        "pre>",
        "blockquote",
        "table>",
    ] {
        html = html
            .replace(&format!(" <{tag}"), &format!("<{tag}"))
            .replace(&format!(" </{tag}"), &format!("</{tag}"));
        html = html.replace(&format!("{tag} "), tag);
    }
    html.replace(" <br", "<br")
        .replace(" </code></pre>", "</code></pre>")
}

fn refresh(path: &str, text: &str, anchors: &[Anchor], [former, value]: [&str; 2]) -> Rewritten {
    let anchors: Vec<_> = anchors.iter().map(|anchor| ("x", anchor)).collect();
    let update = Update {
        name: "x",
        value: Figure::new(value),
        former: &[former],
        rewrites_spans: true,
        changed: false,
    };
    Rewriting {
        anchors: &anchors,
        ..Rewriting::new(path, text)
    }
    .rewrite(&|_| Some(update))
}

const PIECES: &[&str] = &[
    "<!--",
    "-->",
    " ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "fact:x",
    "fact",
    "/fact",
    "casp:",
    "FACT",
    ":",
    "@review",
    "round=1",
    "<!-- fact:x -->",
    "<!-- /fact -->",
    "# fact:x\n",
    "# /fact\n",
    ".. fact:x\n",
    "{/*",
    "*/}",
    "//",
    "#",
    "..",
    "%",
    "`",
    "```",
    "    ",
    "1.5",
    "1.4",
    "é",
    "—",
    "<",
    ">",
    "<a ",
    "- ",
    "\\",
    "---",
    "----",
    "|",
    "[",
    "]",
    "\u{a0}",
];
const PATHS: &[&str] = &[
    "a.md", "a.md", "a.mdx", "a.rst", "a.adoc", "a.org", "a.tex", "a.html", "a.txt", "a.py", "a.c",
];

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn citing_changes_nothing_but_comments_and_refresh_nothing_but_the_value(page in page()) {
        prop_assume!(!occurrences(&page, "1.5").is_empty());
        let all = Placement { all: true, ..Placement::default() };
        let cited = Citing::new("a.md", &page, "x", Figure::new("1.5"), &all).cite().unwrap();
        prop_assert_eq!(html(&cited.text), html(&page), "{:?}", cited);
        prop_assert_eq!(&unwrap("a.md", &cited.text, "x"), &page, "{:?}", cited);

        let rewritten = refresh("a.md", &cited.text, &cited.anchors, ["1.5", "20.25"]);
        prop_assert_eq!(&rewritten.left, &[], "{:?}", cited);
        prop_assert!(occurrences(&rewritten.text, "1.5").is_empty(), "{:?}", cited);
        prop_assert_eq!(rewritten.text.replace("20.25", "1.5"), cited.text);
    }

    /// Some lines are cited and the others hold the same figure. Over several releases, whatever
    /// the kind of file, the cited lines follow and no other byte changes.
    #[test]
    fn refresh_changes_no_byte_outside_the_cited_places(
        page in page(),
        path in select(PATHS),
        chosen in vec(any::<bool>(), 40),
        no_marker in any::<bool>(),
        values in vec(select(&["2.5", "10.125", "11.5", "3.0.0-rc.1", "1.5"][..]), 1..4),
    ) {
        let (mut text, mut anchors, mut places) = (page.clone(), Vec::new(), occurrences(&page, "1.5"));
        let line_of = |place: &Range<usize>| crate::text::line_of(&page, place.start);
        places.retain(|place| chosen[line_of(place) as usize % 40]);
        for line in places.iter().map(line_of) {
            let placement = Placement { line: Some(line), all: true, no_marker, ..Placement::default() };
            let citing = Citing::new(path, &text, "x", Figure::new("1.5"), &placement);
            let cited = Citing { anchors: &anchors, ..citing }.cite().unwrap();
            let first = anchors.len();
            anchors.extend((cited.anchors.into_iter().zip(first..)).map(|(it, id)| Anchor { id: id.to_string().into(), ..it }));
            text = cited.text;
        }
        let mut former = "1.5";
        for value in values {
            let rewritten = refresh(path, &text, &anchors, [former, value]);
            let mut wanted = page.clone();
            places.iter().rev().for_each(|place| wanted.replace_range(place.clone(), value));
            // In reST a title's underline follows its width.
            let rules = |text: &str| if path == "a.rst" { text.replace('=', "") } else { text.to_owned() };
            prop_assert_eq!(rules(&unwrap(path, &rewritten.text, "x")), rules(&wanted), "{:?} {:?}", anchors, rewritten.left);
            for (_, reworded) in rewritten.anchors {
                let id = reworded.id.parse::<usize>().unwrap();
                anchors[id] = reworded;
            }
            (text, former) = (rewritten.text, value);
        }
    }

    #[test]
    fn an_open_marker_changes_nothing_but_comments(page in page(), line in 1..4u32) {
        let line = Some(line.min(page.lines().count() as u32));
        let open = Placement { line, open: true, ..Placement::default() };
        let cited = Citing::new("a.md", &page, "x", Figure::new("1.5"), &open).cite().unwrap().text;
        prop_assert_eq!(html(&cited), html(&page), "{:?}", cited);
        prop_assert_eq!(unwrap("a.md", &cited, "x"), page, "{:?}", cited);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_text_panics_and_no_value_changes_the_markers(path in select(PATHS), text in vec(select(PIECES), 0..16), value in vec(select(PIECES), 0..3)) {
        let (text, value) = (text.concat(), value.concat());
        let names = |text: &str| find(path, text).into_iter().map(|marker| marker.name).collect::<Vec<_>>();
        let update = Update { name: "x", value: Figure::new(&value), former: &["1.4", "1.5"], rewrites_spans: true, changed: false };
        let rewritten = Rewriting::new(path, &text).rewrite(&|_| Some(update));
        prop_assert_eq!(names(&rewritten.text), names(&text));
        prop_assert_eq!(&Rewriting::new(path, &rewritten.text).rewrite(&|_| Some(update)).text, &rewritten.text);
        prop_assert!(unwrap(path, &text, "x").len() <= text.len());
        for open in [false, true] {
            let placement = Placement { all: true, open, ..Placement::default() };
            if let Ok(cited) = Citing::new(path, &text, "y", Figure::new(&value), &placement).cite() {
                prop_assert!(names(&cited.text).contains(&"y".into()) || !cited.anchors.is_empty());
                for anchor in &cited.anchors {
                    let places = anchor.find(path, &text);
                    prop_assert_eq!(places.len(), 1);
                    anchor.follow(&text, places[0].clone(), path, &value, &[]);
                }
            }
        }
    }
}
