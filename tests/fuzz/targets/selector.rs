//! A file in each format of `--key` and language of `--symbol`, under each selector.
//! The first line is the selector.
#![no_main]

use git_fact::select::{Document, Selector, definitions};

const PATHS: [&str; 24] = [
    "a.ini",
    "a.cfg",
    ".env",
    "a.properties",
    "a.md",
    "a.yaml",
    "a.xml",
    "a.toml",
    "a.json",
    "a.json5",
    "a.rs",
    "a.py",
    "a.js",
    "a.ts",
    "a.tsx",
    "a.go",
    "a.java",
    "a.c",
    "a.cpp",
    "a.cs",
    "a.kt",
    "a.php",
    "a.rb",
    "a.tf",
];

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let (kind, number, text) = input;
    let (wanted, text) = text.split_once('\n').unwrap_or(("a", text));
    let path = PATHS[usize::from(kind) % PATHS.len()];
    for found in definitions(path, text).unwrap_or_default() {
        assert!(text.get(found.span).is_some());
        assert!(found.value.is_none_or(|it| text.get(it.span).is_some()));
    }
    let document = Document::new(path, text);
    let (start, end) = (u32::from(number & 15), u32::from(number >> 4));
    let typed = [
        Selector::Key(wanted.into()),
        Selector::Symbol(wanted.into()),
        Selector::Lines { start, end },
        Selector::Pattern {
            regex: wanted.into(),
            first: false,
        },
    ];
    let listed = document.literals().unwrap_or_default();
    // Compiling a pattern takes far longer than the rest, so most inputs go without.
    let typed = &typed[..if number == 0 { 4 } else { 3 }];
    for selector in typed
        .iter()
        .chain(listed.iter().take(8).map(|it| &it.selector))
    {
        if let Ok(selection) = document.select(selector) {
            assert!(text.get(selection.span).is_some());
        }
    }
    let _ = document.key_item(wanted);
    let _ = document.find_lines(start, &[0; 32], end);
});
