//! Citations without a marker: made, found, followed into a second text and rewritten, with the
//! underlines and tables of reST. The input is a template, then the two texts, parted by `\x01`.
#![no_main]

use git_fact::marker::{self, Citing, Figure, Followed, Placement, Rewriting, Update};

const PATHS: [&str; 8] = [
    "a.rst", "a.rst", "a.md", "a.adoc", "a.txt", "a.yml", "a.json", "a.py",
];
const VALUES: [&str; 6] = ["1", "1.5", "v1.2.3-rc.1", "auto", "é b", "a\n  b"];

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let (kind, pick, text) = input;
    let path = PATHS[usize::from(kind) % PATHS.len()];
    let [old, new] = [pick & 15, pick >> 4].map(|at| VALUES[usize::from(at) % VALUES.len()]);
    let (template, text) = text.split_once('\n').unwrap_or(("v{}", text));
    let (text, other) = text.split_once('\x01').unwrap_or((text, ""));
    let placement = Placement {
        all: true,
        no_marker: true,
        ..Placement::default()
    };
    let value = Figure::new(old);
    let cited = Citing::new(path, text, "x", value, &placement).cite();
    let mut anchors = cited.map(|it| it.anchors).unwrap_or_default();
    for anchor in &anchors {
        let [place] = &anchor.find(path, text)[..] else {
            panic!("{anchor:?} does not find its one place");
        };
        assert!(anchor.is_certain(path, text, place));
        if let Followed::To(moved) = anchor.follow(text, place.clone(), path, other, &[value]) {
            assert_eq!(moved.find(path, other).len(), 1);
        }
    }
    anchors.extend(marker::template(
        path,
        template,
        value,
        None,
        &[(path, text)],
    ));
    let anchors: Vec<_> = anchors.iter().map(|anchor| ("x", anchor)).collect();
    let update = Update {
        name: "x",
        value: Figure::new(new),
        former: &[old],
        rewrites_spans: true,
        changed: true,
    };
    for text in [text, other] {
        let page = Rewriting {
            anchors: &anchors,
            ..Rewriting::new(path, text)
        };
        page.rewrite(&|_| Some(update));
    }
});
