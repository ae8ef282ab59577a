//! A document, parsed on first use: its code, links, headings, and the words around a place.

mod asciidoc;
mod lists;
mod markdown;
mod outline;
mod prose;
mod rst;

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;

use super::filter::{Query, WordFilter, is_word_byte};
use super::stale::{Cause, Kind, Stale};
use crate::Str;
use crate::repo::Oid;
pub use crate::text::span_in;
use crate::text::{line_of, lines_around};
pub use lists::Item;
pub use outline::{Code, LinkKind, Outline};
pub use prose::opens_item;

pub struct Page {
    pub path: Str,
    pub blob: Oid,
    pub text: String,
    words: OnceLock<WordFilter>,
    unwrapped: OnceLock<String>,
    outline: OnceLock<Outline>,
    lists: OnceLock<Vec<Vec<lists::Item>>>,
}

impl Page {
    pub fn new(path: &str, blob: Oid, text: String) -> Self {
        Self {
            path: path.into(),
            blob,
            text,
            words: OnceLock::new(),
            unwrapped: OnceLock::new(),
            outline: OnceLock::new(),
            lists: OnceLock::new(),
        }
    }

    pub fn outline(&self) -> &Outline {
        self.outline
            .get_or_init(|| Outline::of(&self.path, &self.text))
    }

    pub fn lists(&self) -> &[Vec<lists::Item>] {
        self.lists.get_or_init(|| lists::read(self))
    }

    pub fn words(&self) -> &WordFilter {
        self.words.get_or_init(|| WordFilter::of(&self.text))
    }

    pub fn may_have(&self, query: &Query) -> bool {
        self.words().may_have(query)
    }

    /// Whether the page has `phrase`, however either is wrapped.
    pub fn has_phrase(&self, phrase: &str) -> bool {
        let unwrapped = |text: &str| text.split_ascii_whitespace().collect::<String>();
        let text = self.unwrapped.get_or_init(|| unwrapped(&self.text));
        memmem::find(text.as_bytes(), unwrapped(phrase).as_bytes()).is_some()
    }

    /// The places where the page has `name`, and not as a part of a longer name.
    pub fn mentions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        whole_words(&self.text, name)
    }

    /// The code span or block that holds the byte at `at`.
    pub fn code_at(&self, at: usize) -> Option<&Code> {
        let code = &self.outline().code;
        code[..code.partition_point(|code| code.range.start <= at)]
            .last()
            .filter(|code| at < code.range.end)
    }

    pub fn block_at(&self, at: usize) -> Option<&Code> {
        self.code_at(at).filter(|code| code.is_block)
    }

    pub fn line_at(&self, at: usize) -> Range<usize> {
        lines_around(&self.text, at..at)
    }

    /// What stands before `at` on its line, or in its code span.
    pub fn before(&self, at: usize) -> &str {
        let code = self.code_at(at).map_or(0, |code| code.range.start);
        &self.text[self.line_at(at).start.max(code)..at]
    }

    /// The text around `span`, short enough for one line of a report.
    pub fn excerpt(&self, span: &Range<usize>) -> String {
        let (text, line) = (&self.text, self.line_at(span.start));
        let start = text.ceil_char_boundary(span.start.saturating_sub(70).max(line.start));
        let end = text
            .floor_char_boundary((span.end + 30).min(line.end).min(span.start + 100))
            .max(start);
        let words: Vec<_> = text[start..end].split_whitespace().collect();
        let cut = |is_cut| if is_cut { "…" } else { "" };
        [
            cut(start > line.start),
            &words.join(" "),
            cut(end < line.end),
        ]
        .concat()
    }

    pub fn stale(&self, span: Range<usize>, kind: Kind, cause: Option<Cause>) -> Stale {
        Stale {
            path: self.path.clone(),
            blob: self.blob,
            line: line_of(&self.text, span.start),
            column: self.text[self.line_at(span.start).start..span.start]
                .encode_utf16()
                .count() as u32,
            excerpt: self.excerpt(&span),
            written: self.text[span.clone()].to_owned(),
            span,
            kind,
            cause,
            replacement: None,
            true_at: None,
        }
    }
}

/// The places where `text` has `name` with no letter, digit, `_` or joining `-` beside it.
pub fn whole_words<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let bytes = text.as_bytes();
    let joins = move |at: Option<usize>, beyond: Option<usize>| {
        let byte = |at: Option<usize>| at.and_then(|at| bytes.get(at)).copied().unwrap_or(b' ');
        is_word_byte(byte(at)) || byte(at) == b'-' && is_word_byte(byte(beyond))
    };
    let found = memmem::find_iter(bytes, name).filter(move |_| !name.is_empty());
    found
        .map(move |at| at..at + name.len())
        .filter(move |span| {
            !joins(span.start.checked_sub(1), span.start.checked_sub(2))
                && !joins(Some(span.end), Some(span.end + 1))
        })
}

pub fn has_word(text: &str, name: &str) -> bool {
    whole_words(text, name).next().is_some()
}

/// Each line without its line end, and where it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |end, line| {
        let start = std::mem::replace(end, *end + line.len());
        Some((start, line.trim_end_matches(['\n', '\r'])))
    })
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &str = "\n~\n\n~\r\n~    ~\t~\u{a0}~é~🎉~a_b~1.2~. ~, ~`~``~```~# ~- ~|~---~===~[~](~)~<~>~<!--~-->~<a href=~\"~!!! ~.. ~::~_~{~}~{#~:ref:~xref:~fact-ignore";

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gives_places_inside_it(pieces in prop::collection::vec(prop::sample::select(PIECES.split('~').collect::<Vec<_>>()), 0..60)) {
            let text = pieces.concat();
            for path in ["a.md", "a.rst", "a.adoc"] {
                let page = Page::new(path, Oid::parse("1".repeat(40)).unwrap(), text.clone());
                let outline = page.outline();
                let links = outline.links.iter().map(|link| link.span.clone());
                let code = outline.code.iter().map(|code| code.range.clone());
                let items = page.lists().iter().flatten().map(|item| item.span.clone());
                for span in links.chain(code).chain(items) {
                    prop_assert!(text.get(span).is_some());
                }
                for (at, _) in text.match_indices(|c: char| !c.is_whitespace()) {
                    prop_assert!(page.paragraph(at).contains(&at) && page.sentence(at).start <= at);
                    let _ = (page.subject(at), page.column_title(at), page.tells_of_the_past(at), page.is_excused(at), page.before(at));
                }
            }
        }
    }
}
