//! Brings a document's markers up to date, changing no byte but those of values and stamps.

use std::collections::BTreeMap;
use std::mem::discriminant;

use compact_str::CompactString;

use super::edit::{Edit, apply, newline};
use super::pair::{Located, scan};
use super::span::Span;
use super::{Figure, Kind, Marker, Stamp, Verdict, stamp};
use crate::filetype::FileType;

#[derive(Debug, Clone, Copy)]
pub struct Update<'a> {
    pub name: &'a str,
    pub value: Figure<'a>,
    pub former: &'a [&'a str],
    /// Without it, a span that disagrees is left as it is.
    pub mend_spans: bool,
    /// This write gives the fact another value, which prose with no stamp was not written for.
    pub changed: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Mended {
    pub text: String,
    pub left: Vec<Left>,
}

/// A marker that needs a person.
#[derive(Debug, Clone, PartialEq)]
pub struct Left {
    pub name: CompactString,
    pub line: u32,
    pub reason: String,
    /// An open marker, which is reviewed instead of edited.
    pub open: bool,
}

impl Left {
    fn at(marker: &Marker, reason: impl Into<String>) -> Self {
        Self {
            name: marker.name.clone(),
            line: marker.line,
            open: matches!(marker.kind, Kind::Open { .. }),
            reason: reason.into(),
        }
    }
}

/// Mends the spans, and stamps or calls for review the open markers, of each fact that `lookup` knows.
pub fn mend<'a>(path: &str, text: &str, lookup: &dyn Fn(&str) -> Option<Update<'a>>) -> Mended {
    let syntax = FileType::of(path);
    let Mended { text, mut left } = mend_spans(syntax, text, lookup);
    let mut edits = Vec::new();
    for Located {
        marker,
        stamp: range,
        ..
    } in scan(syntax, &text)
    {
        let Some(update) = lookup(&marker.name) else {
            continue;
        };
        match &marker.kind {
            Kind::Open { stamp: Stamp::None } if !update.changed => {
                edits.push(Edit {
                    range,
                    with: format!(" @{}", stamp(update.value.text)),
                });
            }
            Kind::Open { .. } if marker.check(update.value, &[]) != Verdict::Agrees => {
                edits.push(Edit {
                    range,
                    with: " @review".into(),
                });
                left.push(Left::at(
                    &marker,
                    "the passage was written for another value, and needs review",
                ));
            }
            Kind::Malformed { reason } => left.push(Left::at(
                &marker,
                format!("the marker is malformed: {reason}"),
            )),
            _ => {}
        }
    }
    left.sort_by_key(|left| left.line);
    Mended {
        text: apply(&text, edits),
        left,
    }
}

pub(super) fn mend_spans<'a>(
    syntax: FileType,
    text: &str,
    lookup: &dyn Fn(&str) -> Option<Update<'a>>,
) -> Mended {
    let found = scan(syntax, text);
    let (mut edits, mut mended, mut left) = (BTreeMap::new(), Vec::new(), Vec::new());
    for Located { marker, .. } in &found {
        let (
            Kind::Span {
                text: shown,
                inner,
                format,
            },
            Some(update),
        ) = (&marker.kind, lookup(&marker.name))
        else {
            continue;
        };
        let span = Span {
            shown,
            format: *format,
            update,
            syntax,
            newline: newline(text),
        };
        match span
            .edits()
            .and_then(|more| merge(&mut edits, more, inner.start))
        {
            Ok(0) => {}
            Ok(_) => mended.push(marker),
            Err(reason) => left.push(Left::at(marker, reason)),
        }
    }
    if mended.is_empty() {
        return Mended {
            text: text.to_owned(),
            left,
        };
    }
    let edited = apply(text, edits.into_values().collect());
    // Values that are harmless alone may join what is around them, and nested spans share their text.
    let after = scan(syntax, &edited);
    let agrees = |marker: &Marker| {
        lookup(&marker.name)
            .is_some_and(|update| marker.check(update.value, update.former) == Verdict::Agrees)
    };
    let is_intact = after.len() == found.len()
        && found.iter().zip(&after).all(
            |(Located { marker: old, .. }, Located { marker: new, .. })| {
                let was_mended = mended
                    .binary_search_by_key(&old.range.start, |marker| marker.range.start)
                    .is_ok();
                old.name == new.name
                    && discriminant(&old.kind) == discriminant(&new.kind)
                    && (agrees(new) || !(was_mended || agrees(old)))
            },
        );
    if is_intact {
        return Mended { text: edited, left };
    }
    left.extend(mended.into_iter().map(|marker| {
        Left::at(
            marker,
            "writing the value would disturb the markers around it",
        )
    }));
    Mended {
        text: text.to_owned(),
        left,
    }
}

/// Adds a span's edits, which count from `offset`, unless another span's are in their way.
fn merge(
    edits: &mut BTreeMap<usize, Edit>,
    mut more: Vec<Edit>,
    offset: usize,
) -> Result<usize, String> {
    for edit in &mut more {
        edit.range = edit.range.start + offset..edit.range.end + offset;
        if let Some((_, other)) = edits.range(..edit.range.end).next_back()
            && other.range.end > edit.range.start
            && (other.range != edit.range || other.with != edit.with)
        {
            return Err("another fact's span claims the same figure".into());
        }
    }
    let count = more.len();
    edits.extend(more.into_iter().map(|edit| (edit.range.start, edit)));
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(page: &str, value: &str, former: &[&str], mend_spans: bool) -> Mended {
        let update = Update {
            name: "x",
            value: Figure::new(value),
            former,
            mend_spans,
            changed: false,
        };
        mend("a.md", page, &|name| (name == "x").then_some(update))
    }

    fn span(options: &str, shown: &str) -> String {
        format!("é <!-- fact:x {options} -->{shown}<!-- /fact --> 7\r\n")
    }

    #[test]
    fn former_values_or_the_one_token_of_the_shape_are_replaced() {
        for (options, shown, former, value, wanted) in [
            (
                "",
                "v1.2.0/x-1.2.0.tgz needs 11.2.0",
                "1.2.0",
                "1.3.0",
                "v1.3.0/x-1.3.0.tgz needs 11.2.0",
            ),
            (
                "",
                "0.04/rate_0.01.pdf",
                "0.04",
                "0.01",
                "0.01/rate_0.01.pdf",
            ),
            ("", "not wired up", "not wired up", "wired up", "wired up"),
            ("", "&gt;=3.9", ">=3.9", ">=3.10", "&gt;=3.10"),
            ("", "a\r\nb", "a\nb", "a\nc", "a\r\nc"),
            ("percent round=1 decimal=,", "33,3 %", "", "0.5", "50,0 %"),
            (
                "thousands=,",
                "about 1,200 users",
                "",
                "987654",
                "about 987,654 users",
            ),
            ("", "$0.05 for 30 s", "", "0.01", "$0.01 for 30 s"),
            ("", "33.5%", "", "50", "50%"),
            ("", "-3 °C", "", "4", "4 °C"),
            ("", "x-1.0.0/y-1.0.0", "", "2.0.0", "x-2.0.0/y-2.0.0"),
            (
                "",
                "on 2026-01-31, at 9",
                "",
                "2027-02-01",
                "on 2027-02-01, at 9",
            ),
            ("", "up to 32 KiB of 4", "", "64 KiB", "up to 64 KiB of 4"),
            ("", "commit 1a2b3c4", "", "ffe0123", "commit ffe0123"),
            ("", "**absent**", "", "shipped", "**shipped**"),
        ] {
            let mended = run(&span(options, shown), value, &[former], true);
            assert_eq!(
                mended,
                Mended {
                    text: span(options, wanted),
                    left: vec![]
                }
            );
        }
    }

    #[test]
    fn what_is_ambiguous_or_unsafe_is_left_to_a_person() {
        for (options, shown, value, reason) in [
            ("", "3 of 4", "5", "not clear which"),
            ("", "30 minutes", "0.5", "not clear which"),
            ("", "9 users", "many", "not clear which"),
            ("", "old", "", "not clear which"),
            ("", "old", "a<!-- /fact -->", "markup"),
            ("", "old", "<script>", "markup"),
            ("", "old", "a\n\n# b", "markup"),
            ("", "old", "`", "markup"),
            ("", "old", "a\\", "disturb"),
            ("round=1", "1.0", "soon", "need a number"),
        ] {
            let mended = run(&span(options, shown), value, &["old"], true);
            assert_eq!(mended.text, span(options, shown));
            assert!(
                mended.left[0].reason.contains(reason),
                "{value}: {:?}",
                mended.left
            );
        }
        assert_eq!(
            run(&span("", "1"), "2", &["1"], false).left[0].reason,
            "the span does not show 2"
        );
    }

    #[test]
    fn two_facts_in_one_block_are_mended_together() {
        let page = |a, b| {
            format!(
                "<!-- fact:a -->\n<!-- fact:b -->\n```\n{a} {b}\n```\n<!-- /fact -->\n<!-- /fact -->\n"
            )
        };
        let mended = mend("a.md", &page(1, 2), &|name| {
            let (value, former): (_, &[&str]) = if name == "a" {
                ("3", &["1"])
            } else {
                ("4", &["2"])
            };
            Some(Update {
                name: "",
                value: Figure::new(value),
                former,
                mend_spans: true,
                changed: false,
            })
        });
        assert_eq!(
            mended,
            Mended {
                text: page(3, 4),
                left: vec![]
            }
        );
    }

    #[test]
    fn a_change_of_value_calls_open_markers_for_review() {
        let stamped = run("a <!-- fact:x -->\n", "1", &[], false);
        assert_eq!(
            stamped,
            Mended {
                text: format!("a <!-- fact:x @{} -->\n", stamp("1")),
                left: vec![]
            }
        );
        assert_eq!(run(&stamped.text, "1", &[], true), stamped);
        let changed = run(&stamped.text, "2", &["1"], true);
        assert_eq!(
            (changed.text.as_str(), changed.left.len()),
            ("a <!-- fact:x @review -->\n", 1)
        );
        assert_eq!(run(&changed.text, "2", &["1"], true), changed);
    }
}
