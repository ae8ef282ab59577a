//! Brings a document's markers up to date, changing no byte but those of values and stamps.

#[cfg(test)]
mod cases;
mod doubt;
mod plural;
mod rst;
mod span;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::mem::discriminant;

use compact_str::CompactString;

use super::edit::{Edit, apply};
use super::pair::{Located, scan};
use super::{Anchor, Figure, Kind, Marker, Stamp, Verdict, stamp, token};
use crate::filetype::{FileType, Layout};
use crate::select::Document;
use crate::text::{brief, lines_around};
pub use doubt::Versions;
use span::Span;

/// A document to bring up to date.
#[derive(Clone, Copy)]
pub struct Rewriting<'a> {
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
    pub rewrites_spans: bool,
    /// This write gives the fact another value, which prose with no stamp was not written for.
    pub changed: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rewritten {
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
    pub need: Need,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    Edit,
    /// An open marker's passage is read against the new value.
    Review,
    /// A citation without a marker is in text that has been reworded.
    Confirmation,
}

impl Left {
    fn at(marker: &Marker, reason: impl Into<String>) -> Self {
        Self {
            name: marker.name.clone(),
            line: marker.line,
            need: match marker.kind {
                Kind::Open { .. } => Need::Review,
                _ => Need::Edit,
            },
            reason: reason.into(),
        }
    }

    fn reworded(marker: &Marker, text: &str) -> Self {
        let line = lines_around(text, marker.range.start..marker.range.start);
        let reason = format!(
            "the text has been reworded since it cited {}, so its figure may now mean something else: `{}`",
            marker.name,
            brief(text[line].trim())
        );
        Self {
            need: Need::Confirmation,
            ..Self::at(marker, reason)
        }
    }
}

type Lookup<'l, 'a> = &'l dyn Fn(&str) -> Option<Update<'a>>;

impl<'a> Rewriting<'a> {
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
    pub fn rewrite(self, lookup: Lookup<'_, 'a>) -> Rewritten {
        stamp_open_markers(FileType::of(self.path), rewrite_spans(self, lookup), lookup)
    }
}

fn stamp_open_markers(syntax: FileType, rewritten: Rewritten, lookup: Lookup) -> Rewritten {
    let Rewritten {
        text,
        mut left,
        anchors,
    } = rewritten;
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
    Rewritten {
        text: apply(&text, edits),
        left,
        anchors,
    }
}

/// The places of the anchors, but for those that a marker of their fact has taken over.
fn anchored<'a>(page: Rewriting<'a>, found: &[Located]) -> Vec<(Marker, &'a Anchor)> {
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

fn rewrite_spans<'a>(page: Rewriting<'a>, lookup: Lookup<'_, 'a>) -> Rewritten {
    let (syntax, text) = (FileType::of(page.path), page.text);
    let found = scan(syntax, text);
    let anchored = anchored(page, &found);
    let (mut edits, mut rewritten, mut left) = (BTreeMap::new(), Vec::new(), Vec::new());
    let code = OnceCell::new();
    let marked = found.iter().map(|it| (&it.marker, None));
    for (marker, anchor) in marked.chain(anchored.iter().map(|it| (&it.0, Some(it.1)))) {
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
            code: &code,
        };
        let more = span.edits();
        if more.as_ref().is_ok_and(|more| !more.is_empty())
            && anchor.is_some_and(|it| !it.is_certain(page.path, text, inner))
        {
            left.push(Left::reworded(marker, text));
            continue;
        }
        match more.and_then(|more| merge(&mut edits, more, inner.start)) {
            Ok(0) => {}
            Ok(_) => rewritten.push(marker),
            Err(reason) => left.push(Left::at(marker, reason)),
        }
    }
    let unchanged = |mut left: Vec<Left>, reason: &str| {
        left.extend(rewritten.iter().map(|marker| Left::at(marker, reason)));
        Rewritten {
            text: text.to_owned(),
            left,
            anchors: Vec::new(),
        }
    };
    if rewritten.is_empty() {
        return unchanged(left, "");
    }
    let units: Vec<_> = (edits.values())
        .filter_map(|edit| plural::unit_after(syntax, text, edit))
        .collect();
    for unit in units {
        // A unit that another fact gives is that fact's to write.
        merge(&mut edits, vec![unit], 0).ok();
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
    if !keeps_markers(&found, &scan(syntax, &edited), &rewritten, lookup) {
        return unchanged(
            left,
            "writing the value would disturb the markers around it",
        );
    }
    let parses = |text| Document::new(page.path, text).literals().is_ok();
    if syntax.keys.is_some() && !parses(&edited) && parses(text) {
        return unchanged(left, "with the new value, the file would no longer parse");
    }
    Rewritten {
        anchors: reworded(page, &anchored, edits, &edited),
        text: edited,
        left,
    }
}

/// New wordings for the anchors whose own, or whose sentence, `edits` have changed.
fn reworded(
    Rewriting { path, text, .. }: Rewriting,
    anchored: &[(Marker, &Anchor)],
    edits: Vec<Edit>,
    edited: &str,
) -> Vec<(CompactString, Anchor)> {
    let (moved, mut all) = (offsets_after(edits), Vec::new());
    for places in anchored.chunk_by(|one, two| std::ptr::eq(one.1, two.1)) {
        let anchor = places[0].1;
        let found: foldhash::HashSet<_> = anchor.find(path, edited).into_iter().collect();
        for (Marker { name, range, .. }, _) in places {
            let place = moved(range.start)..moved(range.end);
            // An edit of a wider place has taken this one away.
            if edited.get(place.clone()).is_none_or(str::is_empty) {
                continue;
            }
            let was_certain = anchor.is_certain(path, text, range);
            if !found.contains(&place) || anchor.is_certain(path, edited, &place) != was_certain {
                let new = anchor.moved_to(path, edited, place, was_certain);
                all.extend(
                    new.map(|it| (name.clone(), it))
                        .filter(|it| !all.contains(it)),
                );
            }
        }
    }
    all
}

/// Values that are harmless alone may join what is around them, and nested spans share their text.
fn keeps_markers(
    before: &[Located],
    after: &[Located],
    rewritten: &[&Marker],
    lookup: Lookup,
) -> bool {
    let agrees = |marker: &Marker| {
        lookup(&marker.name)
            .is_some_and(|update| marker.check(update.value, update.former) == Verdict::Agrees)
    };
    let rewritten: foldhash::HashSet<usize> = rewritten.iter().map(|it| it.range.start).collect();
    let is_kept =
        |(Located { marker: old, .. }, Located { marker: new, .. }): (&Located, &Located)| {
            old.name == new.name
                && discriminant(&old.kind) == discriminant(&new.kind)
                && (agrees(new) || !(rewritten.contains(&old.range.start) || agrees(old)))
        };
    after.len() == before.len() && before.iter().zip(after).all(is_kept)
}

/// Where an offset is once `edits` are made. Padding that goes in at the offset comes after it.
fn offsets_after(mut edits: Vec<Edit>) -> impl Fn(usize) -> usize {
    edits.sort_by_key(|edit| (edit.range.end, edit.range.start));
    let mut growth = vec![0];
    for (edit, at) in edits.iter().zip(0..) {
        growth.push(growth[at] + edit.with.len() as isize - edit.range.len() as isize);
    }
    move |at| {
        let before = edits.partition_point(|edit| edit.range.start < at && edit.range.end <= at);
        at.saturating_add_signed(growth[before])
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
            return Err("another fact cites the same figure".into());
        }
    }
    let count = more.len();
    edits.extend(more.into_iter().map(|edit| (edit.range.start, edit)));
    Ok(count)
}
