//! A document's markers, found, checked, rewritten, added and removed. The first line is the value.
#![no_main]

use git_fact::marker::{self, Citing, Figure, Placement, Rewriting, Update};

const PATHS: [&str; 10] = [
    "a.md", "a.mdx", "a.rst", "a.adoc", "a.org", "a.tex", "a.html", "a.txt", "a.py", "a.c",
];

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let (kind, flags, text) = input;
    let path = PATHS[usize::from(kind) % PATHS.len()];
    let (value, text) = text.split_once('\n').unwrap_or(("1.5", text));
    let (value, former) = (Figure::new(value), ["1.4", "old"]);
    let names = |text: &str| -> Vec<_> {
        let markers = marker::find(path, text);
        markers.into_iter().map(|marker| marker.name).collect()
    };
    for marker in marker::find(path, text) {
        assert!(text.get(marker.range.clone()).is_some());
        marker.check(value, &former);
    }
    let update = Update {
        name: "x",
        value,
        former: &former,
        rewrites_spans: true,
        changed: false,
    };
    let rewritten = Rewriting::new(path, text).rewrite(&|_| Some(update)).text;
    assert_eq!(names(&rewritten), names(text));
    assert_eq!(
        Rewriting::new(path, &rewritten)
            .rewrite(&|_| Some(update))
            .text,
        rewritten
    );
    assert!(marker::unwrap(path, text, "x").len() <= text.len());
    let _ = marker::confirm(path, text, "x", value.text);
    let placement = Placement {
        all: flags & 1 != 0,
        open: flags & 2 != 0,
        replace: (flags & 4 != 0).then_some("1.4".into()),
        line: (flags & 8 != 0).then_some(u32::from(flags >> 4)),
        ..Placement::default()
    };
    if let Ok(cited) = Citing::new(path, text, "y", value, &placement).cite() {
        assert!(names(&cited.text).contains(&"y".into()) || !cited.anchors.is_empty());
    }
});
