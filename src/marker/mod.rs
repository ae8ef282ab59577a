//! Markers: the comments that tie a passage of a document to a fact.
//!
//! Everything here is pure. [`find`] turns a text into self-contained [`Marker`]s, which can be
//! cached and checked without the document. Each edit takes a whole text and returns a whole text.

mod anchor;
mod blocks;
mod cite;
mod comment;
mod edit;
mod headings;
mod lines;
pub mod list;
mod markdown;
mod mention;
mod options;
mod pair;
mod passage;
mod rewrite;
mod spelling;
mod table;
mod token;

#[cfg(test)]
mod properties;

use std::ops::Range;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

pub use anchor::{Anchor, Followed, Form};
pub use cite::{Cited, Citing, Obstacle, Placed, Placement, Site, template};
pub use comment::{is_name, may_hold_markers};
pub use edit::{confirm, unwrap};
pub use headings::lost_headings;
pub use options::{SpanOptions, percentage};
pub use passage::{Page, Passage};
pub use rewrite::{Left, Need, Rewriting, Rewritten, Update, Versions};
pub use token::{is_whole_token, occurrences};

use crate::filetype::FileType;
use crate::number::Number;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    /// May be `NAME@CONTEXT`. In a malformed marker it is a best guess, and may be empty.
    pub name: CompactString,
    /// The line of the opening comment.
    pub line: u32,
    /// From the start of the opening comment to the end of the closing one.
    pub range: Range<usize>,
    pub kind: Kind,
    pub binding: Binding,
}

/// What ties a place to its fact. The place of an [`Anchor`] is a span with no comments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binding {
    Comments,
    /// The span is the value and nothing else.
    ExactAnchor,
    WideAnchor,
    /// It can no longer be found, and the span is what it showed last.
    LostAnchor,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Span {
        /// What lies at `inner`, with the comments of nested markers blanked.
        text: CompactString,
        inner: Range<usize>,
        format: SpanOptions,
    },
    Open {
        stamp: Stamp,
    },
    Malformed {
        reason: CompactString,
    },
}

/// Which value an open marker's prose was reviewed against.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Stamp {
    None,
    Review,
    Hash(CompactString),
}

/// A fact's value, as a document should show it.
#[derive(Debug, Clone, Copy)]
pub struct Figure<'a> {
    pub text: &'a str,
    /// A computed value before it was printed to six places, so that it is rounded only once.
    pub exact: Option<&'a Number>,
}

impl<'a> Figure<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, exact: None }
    }

    fn number(self) -> Option<Number> {
        self.exact.cloned().or_else(|| Number::parse(self.text))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Agrees,
    /// `wanted` is the value as the span's options write it.
    Lacks {
        wanted: String,
    },
    /// The value is there, and so is one that it replaced.
    HoldsFormer {
        former: String,
    },
    ListDiffers {
        missing: Vec<String>,
        extra: Vec<String>,
    },
    Unstamped,
    Unreviewed,
    /// The span's options do not suit the value, such as `round=` on a word.
    Unformattable {
        reason: String,
    },
    Malformed,
}

/// The markers of the file at `path`, in the order in which they open.
pub fn find(path: &str, text: &str) -> Vec<Marker> {
    let found = pair::scan(FileType::of(path), text);
    found.into_iter().map(|found| found.marker).collect()
}

/// The stamp of prose that was reviewed against `value`.
pub fn stamp(value: &str) -> CompactString {
    blake3::hash(value.as_bytes()).to_hex()[..6].into()
}

impl Marker {
    /// Whether it is in the document, and not only in the ledger.
    pub fn has_comments(&self) -> bool {
        self.binding == Binding::Comments
    }

    /// Whether the marker agrees with `value`, given the values that the fact had before.
    pub fn check(&self, value: Figure, former: &[&str]) -> Verdict {
        match &self.kind {
            Kind::Span { text, format, .. } => {
                check_span(text, *format, self.binding, value, former)
            }
            Kind::Open { stamp: Stamp::None } => Verdict::Unstamped,
            Kind::Open {
                stamp: Stamp::Hash(hash),
            } if *hash == stamp(value.text) => Verdict::Agrees,
            Kind::Open { .. } => Verdict::Unreviewed,
            Kind::Malformed { .. } => Verdict::Malformed,
        }
    }
}

fn check_span(
    text: &str,
    format: SpanOptions,
    binding: Binding,
    value: Figure,
    former: &[&str],
) -> Verdict {
    let wanted = match format.apply(value) {
        Ok(wanted) => wanted,
        Err(reason) => return Verdict::Unformattable { reason },
    };
    // The usual span is the value and nothing else.
    if text.trim() == wanted.trim() {
        return Verdict::Agrees;
    }
    if let Some(layout) = format.list {
        let (shown, wanted) = (list::items(text, layout), list::of_value(&wanted));
        let (missing, extra) = (
            list::lacking(&wanted, &shown),
            list::lacking(&shown, &wanted),
        );
        return match missing.is_empty() && extra.is_empty() {
            true => Verdict::Agrees,
            false => Verdict::ListDiffers { missing, extra },
        };
    }
    if format.is_rough() {
        let shown = spelling::numbers(text)
            .next()
            .map_or("", |place| &text[place]);
        return match format.is_near(shown, value) {
            true => Verdict::Agrees,
            false => Verdict::Lacks {
                wanted: wanted.into_owned(),
            },
        };
    }
    let mut current = token::spellings(text, &wanted);
    current.retain(|place| binding != Binding::ExactAnchor || place.len() == text.len());
    if current.is_empty() {
        return Verdict::Lacks {
            wanted: wanted.into_owned(),
        };
    }
    match outdated(text, format, &current, former).first() {
        Some(place) => Verdict::HoldsFormer {
            former: text[place.clone()].to_owned(),
        },
        None => Verdict::Agrees,
    }
}

/// Where a span shows former values, other than inside one of the `current` value's places.
fn outdated(
    text: &str,
    format: SpanOptions,
    current: &[Range<usize>],
    former: &[&str],
) -> Vec<Range<usize>> {
    let mut places: Vec<_> = former
        .iter()
        .filter_map(|former| format.apply(Figure::new(former)).ok())
        .flat_map(|former| token::spellings(text, &former))
        .filter(|place| !token::is_within(current, place))
        .collect();
    // "Now 2000, raised from 1000" is right, and its 1000 must stay.
    let is_present = |place: &Range<usize>| !token::tells_history(text, place.start);
    if !current.is_empty() || places.iter().any(is_present) {
        places.retain(is_present);
    }
    token::keep_outermost(&mut places);
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(options: &str, shown: &str, value: &str, former: &[&str]) -> Verdict {
        let page = format!("A <!-- fact:x {options} -->{shown}<!-- /fact -->.");
        find("a.md", &page)[0].check(Figure::new(value), former)
    }

    #[test]
    fn a_span_needs_the_value_and_no_former_one() {
        assert_eq!(
            verdict("", "$0.04 each", "0.04", &["0.05"]),
            Verdict::Agrees
        );
        assert_eq!(
            verdict("", "0.045", "0.04", &[]),
            Verdict::Lacks {
                wanted: "0.04".into()
            }
        );
        assert_eq!(
            verdict("", "14.1.0/tool_14.1.1.deb", "14.1.1", &["14.1.0"]),
            Verdict::HoldsFormer {
                former: "14.1.0".into()
            }
        );
        assert_eq!(
            verdict("", "not wired up", "wired up", &["not wired up"]),
            Verdict::HoldsFormer {
                former: "not wired up".into()
            }
        );
        assert_eq!(
            verdict("", "some", "", &[]),
            Verdict::Lacks {
                wanted: String::new()
            }
        );
    }

    #[test]
    fn a_former_value_that_reads_like_the_value_does_not_count() {
        assert_eq!(
            verdict("", "is not wired up", "not wired up", &["wired up"]),
            Verdict::Agrees
        );
        assert_eq!(
            verdict("round=1", "33.3 s", "33.31", &["33.29", "n/a"]),
            Verdict::Agrees
        );
    }

    #[test]
    fn a_value_may_be_escaped_for_html() {
        assert_eq!(
            verdict("", "Python &gt;=3.10", ">=3.10", &[]),
            Verdict::Agrees
        );
    }

    #[test]
    fn a_stamp_is_compared_with_the_value() {
        let page = format!(
            "a <!-- fact:x @{} --> <!-- fact:x @review --> <!-- fact:x -->",
            stamp("1")
        );
        let verdicts = |value| -> Vec<_> {
            let markers = find("a.md", &page);
            markers
                .iter()
                .map(|marker| marker.check(Figure::new(value), &[]))
                .collect()
        };
        assert_eq!(
            verdicts("1"),
            [Verdict::Agrees, Verdict::Unreviewed, Verdict::Unstamped]
        );
        assert_eq!(verdicts("2")[0], Verdict::Unreviewed);
    }

    #[test]
    fn markers_survive_the_cache() {
        let markers = find(
            "a.md",
            "a <!-- fact:x thousands=, -->1<!-- /fact --> <!-- fact:y @review --> <!-- fact: -->",
        );
        let bytes = postcard::to_stdvec(&markers).unwrap();
        assert_eq!(markers.len(), 3);
        assert_eq!(
            postcard::from_bytes::<Vec<Marker>>(&bytes).unwrap(),
            markers
        );
    }
}
