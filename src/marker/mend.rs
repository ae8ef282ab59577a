//! Brings a document's markers up to date, changing no byte but those of values and stamps.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::ops::Range;

use compact_str::CompactString;

use super::edit::{Edit, apply};
use super::pair::{Located, scan};
use super::span::Span;
use super::{Anchor, Figure, Kind, Marker, Stamp, Verdict, Versions, rst, stamp, token};
use crate::filetype::{FileType, Layout};
use crate::select::Document;

/// A document to bring up to date.
#[derive(Clone, Copy)]
pub struct Mending<'a> {
    pub path: &'a str,
    pub text: &'a str,
    /// The citations without a marker, each with the name of its fact.
    pub anchors: &'a [(&'a str, &'a Anchor)],
    /// Asked only where a wide span leaves room for doubt.
    pub versions: &'a dyn Fn() -> &'a Versions,
}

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
    /// New wordings for the anchors that the edits have outdated, each with the name of its fact.
    pub anchors: Vec<(CompactString, Anchor)>,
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

type Lookup<'l, 'a> = &'l dyn Fn(&str) -> Option<Update<'a>>;

impl<'a> Mending<'a> {
    /// A document with no anchors and no history.
    pub fn new(path: &'a str, text: &'a str) -> Self {
        static NONE: Versions = Versions {
            texts: Vec::new(),
            is_cut: false,
        };
        Self {
            path,
            text,
            anchors: &[],
            versions: &|| &NONE,
        }
    }

    /// Rewrites the spans, and stamps or calls for review the open markers, of each fact that `lookup` knows.
    pub fn mend(self, lookup: Lookup<'_, 'a>) -> Mended {
        mend_open_markers(FileType::of(self.path), mend_spans(self, lookup), lookup)
    }
}

fn mend_open_markers(syntax: FileType, mended: Mended, lookup: Lookup) -> Mended {
    let Mended {
        text,
        mut left,
        anchors,
    } = mended;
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
        anchors,
    }
}

/// The places of the anchors, but for those that a marker of their fact has taken over.
fn anchored<'a>(page: Mending<'a>, found: &[Located]) -> Vec<(Marker, &'a Anchor)> {
    let mut all: Vec<(Marker, &Anchor)> = Vec::new();
    for (name, anchor) in page.anchors {
        let own = found
            .iter()
            .map(|it| &it.marker)
            .chain(all.iter().map(|it| &it.0));
        let mut taken: Vec<_> = own
            .filter(|it| it.name == *name)
            .map(|it| it.range.clone())
            .collect();
        token::keep_outermost(&mut taken);
        let markers = anchor.markers(name, page.path, page.text).into_iter();
        let free =
            markers.filter(|it| !token::is_within(&taken, &(it.range.start..it.range.start + 1)));
        all.extend(free.map(|marker| (marker, *anchor)));
    }
    all
}

fn mend_spans<'a>(page: Mending<'a>, lookup: Lookup<'_, 'a>) -> Mended {
    let (syntax, text) = (FileType::of(page.path), page.text);
    let found = scan(syntax, text);
    let anchored = anchored(page, &found);
    let (mut edits, mut mended, mut left) = (BTreeMap::new(), Vec::new(), Vec::new());
    for marker in found
        .iter()
        .map(|it| &it.marker)
        .chain(anchored.iter().map(|it| &it.0))
    {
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
            text,
            start: inner.start,
            shown,
            format: *format,
            binding: marker.binding,
            update,
            syntax,
            versions: &|| (page.versions)(),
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
    let unchanged = |mut left: Vec<Left>, reason: &str| {
        left.extend(mended.iter().map(|marker| Left::at(marker, reason)));
        Mended {
            text: text.to_owned(),
            left,
            anchors: Vec::new(),
        }
    };
    if mended.is_empty() {
        return unchanged(left, "");
    }
    let mut edits: Vec<Edit> = edits.into_values().collect();
    if syntax.layout == Layout::Rst {
        match rst::realign(text, &edits) {
            Some(more) => edits.extend(more),
            None => {
                return unchanged(
                    left,
                    "a table would have to be widened, and has a cell that spans columns",
                );
            }
        }
    }
    let edited = apply(text, edits.clone());
    if !keeps_markers(&found, &scan(syntax, &edited), &mended, lookup) {
        return unchanged(
            left,
            "writing the value would disturb the markers around it",
        );
    }
    let parses = |text| Document::new(page.path, text).literals().is_ok();
    if syntax.keys.is_some() && !parses(&edited) && parses(text) {
        return unchanged(
            left,
            "with the value as it is, the file would no longer parse",
        );
    }
    let mut anchors = Vec::new();
    for (marker, anchor) in &anchored {
        let place = after_edits(&marker.range, &edits);
        if !anchor.find(page.path, &edited).contains(&place) {
            let reworded = anchor
                .moved_to(page.path, &edited, place)
                .map(|it| (marker.name.clone(), it));
            anchors.extend(reworded.filter(|it| !anchors.contains(it)));
        }
    }
    Mended {
        text: edited,
        left,
        anchors,
    }
}

/// Values that are harmless alone may join what is around them, and nested spans share their text.
fn keeps_markers(
    before: &[Located],
    after: &[Located],
    mended: &[&Marker],
    lookup: Lookup,
) -> bool {
    let agrees = |marker: &Marker| {
        lookup(&marker.name)
            .is_some_and(|update| marker.check(update.value, update.former) == Verdict::Agrees)
    };
    let mended: foldhash::HashSet<usize> = mended.iter().map(|it| it.range.start).collect();
    let is_kept =
        |(Located { marker: old, .. }, Located { marker: new, .. }): (&Located, &Located)| {
            old.name == new.name
                && discriminant(&old.kind) == discriminant(&new.kind)
                && (agrees(new) || !(mended.contains(&old.range.start) || agrees(old)))
        };
    after.len() == before.len() && before.iter().zip(after).all(is_kept)
}

/// Where `place` is once `edits` are made. Padding that goes in at its end is no part of it.
fn after_edits(place: &Range<usize>, edits: &[Edit]) -> Range<usize> {
    let moved = |at: usize| {
        let before = edits
            .iter()
            .filter(|edit| edit.range.start < at && edit.range.end <= at);
        before.fold(at, |at, edit| at + edit.with.len() - edit.range.len())
    };
    moved(place.start)..moved(place.end)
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
        Mending::new("a.md", page).mend(&|name| (name == "x").then_some(update))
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
                    left: vec![],
                    anchors: vec![]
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
        let before = page(1, 2);
        let mended = Mending::new("a.md", &before).mend(&|name| {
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
                left: vec![],
                anchors: vec![]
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
                left: vec![],
                anchors: vec![]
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
