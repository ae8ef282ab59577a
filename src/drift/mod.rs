//! Text that nobody bound to a fact: a document said something, it was true of the repository, and
//! a change made it false.
//!
//! Each detector starts from the diff, which gives a short list of things that the change took
//! away, and searches the documents for those alone. The audit asks the same of older commits.

mod audit;
mod catalog;
mod change;
mod copies;
mod dependencies;
mod figures;
mod filter;
mod glance;
mod lists;
mod names;
mod page;
mod present;
mod project;
pub mod propose;
mod scope;
mod settings;
mod stale;
mod targets;
mod tokens;
mod values;
mod words;

use std::ops::Range;

use foldhash::HashMap;

use crate::repo::Snapshot;
use crate::{Result, marker};
pub use audit::{Audit, audit};
use change::Change;
pub use figures::{Facts, KnownValue};
pub use glance::glance;
pub use page::Page;
use present::Present;
pub use stale::{Cause, Fate, Kind, Noun, Skipped, Stale, Unreadable};

#[derive(Debug, Default)]
pub struct Drift {
    /// By path and line.
    pub stale: Vec<Stale>,
    pub skipped: Vec<Skipped>,
}

/// What the change from `base` to `now` left false in the documents. `now` may be a commit, the
/// index, or the work tree with unsaved text laid over it.
pub fn between(base: &Snapshot, now: &Snapshot, facts: Facts) -> Result<Drift> {
    let now = Present::new(now);
    let change = Change::new(base, &now, |_| false)?;
    let mut found = left_behind(&change, &DETECTORS)?;
    found.extend(figures::find(&change, facts)?);
    settle(&now, found)
}

type Detector = fn(&Change) -> Result<Vec<Stale>>;

/// All but the one for figures, which reads only what the change wrote. The last two go by which
/// lines stood together.
const DETECTORS: [Detector; 5] = [
    targets::find,
    names::find,
    values::find,
    copies::find,
    lists::find,
];

fn left_behind(change: &Change, detectors: &[Detector]) -> Result<Vec<Stale>> {
    let mut found = Vec::new();
    for detector in detectors {
        found.extend(detector(change)?);
    }
    Ok(found)
}

/// Drops what is excused, hidden or cited, and keeps one finding for each place. Of equals, the
/// first is kept.
fn settle(now: &Present, mut found: Vec<Stale>) -> Result<Drift> {
    found.sort_by(|one, two| one.path.cmp(&two.path));
    let mut stale = Vec::new();
    for of_page in found.chunk_by_mut(|one, two| one.path == two.path) {
        let Some(page) = now.page(&of_page[0].path)? else {
            continue;
        };
        let markers = marker::find(&page.path, &page.text);
        of_page.sort_by_key(|it| {
            (
                it.line,
                it.kind.rank(page.block_at(it.span.start).is_some()),
            )
        });
        let mut kept: Vec<&Stale> = Vec::new();
        for it in &*of_page {
            let at = it.span.start;
            // An open marker stands for the prose of its line.
            let is_cited = markers.iter().any(|marker| match marker.kind {
                marker::Kind::Span { .. } => {
                    marker.range.start < it.span.end && at < marker.range.end
                }
                _ => marker.line == it.line && !it.kind.is_target(),
            });
            let is_hidden = page
                .outline()
                .hidden
                .iter()
                .any(|range| range.contains(&at));
            let is_repeat = kept.iter().any(|other| repeats(it, other));
            if !(is_cited || is_hidden || is_repeat || page.is_excused(at)) {
                kept.push(it);
            }
        }
        stale.extend(kept.into_iter().cloned());
    }
    Ok(Drift {
        stale,
        skipped: now.skipped(),
    })
}

/// Each broken link on a line needs its own fix, and each missing item its own entry.
fn repeats(one: &Stale, two: &Stale) -> bool {
    let overlaps = one.span.start < two.span.end && two.span.start < one.span.end;
    match (&one.kind, &two.kind) {
        (Kind::ListLacks { item, .. }, Kind::ListLacks { item: other, .. }) => {
            words::folded(item) == words::folded(other)
        }
        (
            Kind::CopyLeftBehind { .. } | Kind::ValueLeftBehind { .. },
            Kind::CopyLeftBehind { .. },
        ) => one.line == two.line,
        _ if one.kind.is_target() => overlaps,
        _ => {
            overlaps || one.line == two.line && (one.kind == two.kind || one.written == two.written)
        }
    }
}

/// The places that facts cite with no marker, by document. They are left to the facts' own rules.
#[derive(Default)]
pub struct Cited<'a>(HashMap<&'a str, Vec<Range<usize>>>);

impl<'a> FromIterator<(&'a str, Range<usize>)> for Cited<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, Range<usize>)>>(places: I) -> Self {
        let mut cited = Self::default();
        for (path, range) in places {
            cited.0.entry(path).or_default().push(range);
        }
        cited
    }
}

impl Cited<'_> {
    pub fn covers(&self, path: &str, span: &Range<usize>) -> bool {
        let mut places = self.0.get(path).into_iter().flatten();
        places.any(|place| place.start < span.end && span.start < place.end)
    }
}
