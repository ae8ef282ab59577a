//! A document as the rules on unmarked text read it: its outline, its lists, and the words around a place.
#![no_main]

use git_fact::drift::Page;
use git_fact::repo::Oid;

const PATHS: [&str; 5] = ["a.md", "a.mdx", "a.rst", "a.adoc", "a.txt"];

libfuzzer_sys::fuzz_target!(|input: (u8, u16, &str)| {
    let (kind, at, text) = input;
    let blob = Oid::parse("1".repeat(40)).unwrap();
    let page = Page::new(PATHS[usize::from(kind) % PATHS.len()], blob, text.into());
    let outline = page.outline();
    let spans = (outline.code.iter().map(|it| &it.range))
        .chain(outline.links.iter().map(|it| &it.span))
        .chain(outline.headings.iter().map(|it| &it.range));
    for span in spans {
        assert!(text.get(span.clone()).is_some());
        page.excerpt(span);
    }
    page.lists();
    // Detectors ask only about a word.
    let words: Vec<_> = text.match_indices(char::is_alphanumeric).collect();
    if let Some(&(at, _)) = words.get(usize::from(at) % words.len().max(1)) {
        assert!(text.get(page.sentence(at)).is_some());
        page.introduction(at);
        page.subject(at);
        page.column_title(at);
        page.tells_of_the_past(at);
        page.is_excused(at);
    }
});
