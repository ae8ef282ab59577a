//! Spellings, rough figures and lists: whatever `cite` takes for the value agrees with it. The
//! first two lines are the value and the next one.
#![no_main]

use git_fact::marker::{self, Citing, Figure, Placement, Rewriting, SpanOptions, Update, Verdict};

libfuzzer_sys::fuzz_target!(|input: (u8, &str)| {
    let (flags, text) = input;
    let (value, text) = text.split_once('\n').unwrap_or(("30000", text));
    let (next, text) = text.split_once('\n').unwrap_or(("1", text));
    if let Ok(options) = SpanOptions::parse(text) {
        assert_eq!(SpanOptions::parse(&options.to_string()), Ok(options));
        let _ = options.apply(Figure::new(value));
    }
    let placement = Placement {
        all: true,
        within: (flags & 1 != 0).then_some(20),
        replace: (flags & 2 != 0).then_some(next.into()),
        line: (flags & 4 != 0).then_some(1),
        ..Placement::default()
    };
    let citing = Citing {
        is_list: flags & 8 != 0,
        ..Citing::new("a.md", text, "x", Figure::new(value), &placement)
    };
    let Ok(cited) = citing.cite() else { return };
    // A list that is mostly the value is cited too.
    let is_list = citing.is_list || value.contains(marker::list::SEPARATOR);
    if !is_list && !text.contains("fact") {
        for marker in marker::find("a.md", &cited.text) {
            assert_eq!(marker.check(citing.value, &[]), Verdict::Agrees);
        }
    }
    let anchors: Vec<_> = cited.anchors.iter().map(|anchor| ("x", anchor)).collect();
    let update = Update {
        name: "x",
        value: Figure::new(next),
        former: &[value],
        rewrites_spans: true,
        changed: true,
    };
    let page = Rewriting {
        anchors: &anchors,
        ..Rewriting::new("a.md", &cited.text)
    };
    page.rewrite(&|_| Some(update));
});
