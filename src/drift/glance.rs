//! The audit of a few documents, at a cost that does not grow with the project's history.

use foldhash::HashSet;

use super::audit::{ages, first_parents};
use super::change::Change;
use super::present::Present;
use super::{DETECTORS, Stale, left_behind, settle};
use crate::Result;
use crate::filetype::FileType;
use crate::repo::Snapshot;

const DEPTH: usize = 1000;
const BASES: usize = 8;
/// Reading edits is nearly all of an audit's work, so only this many are read, the latest first.
const MOST_EDITS: usize = 100;

/// The paths, names and values that have gone stale in the documents that `is_wanted` accepts.
pub fn glance(now: &Snapshot, is_wanted: fn(&str) -> bool) -> Result<Vec<Stale>> {
    let mut present = Present::new(now);
    present.only = Some(is_wanted);
    if present.pages()?.is_empty() {
        return Ok(Vec::new());
    }
    let history = first_parents(now, DEPTH)?;
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    for age in ages(history.len(), BASES) {
        let base = now.repo.snapshot_of(&history[age]);
        let change = Change::new(&base, &present, |file| {
            // The manifests at the root hold the scripts and versions that documents name most.
            let is_manifest =
                !file.path.contains('/') && FileType::of(&file.path).language.is_none();
            let is_affordable = is_manifest || seen.len() < MOST_EDITS;
            !(is_affordable && seen.insert((file.path.clone(), file.before.map(|it| it.id))))
        });
        // Copies and lists can be told only from a whole change.
        match change.and_then(|change| left_behind(&change, &DETECTORS[..3])) {
            Ok(stale) => found.extend(stale),
            // A partial clone has no older files.
            Err(_) if now.repo.promisor().is_some() => break,
            Err(error) => return Err(error),
        }
    }
    Ok(settle(&present, found)?.stale)
}
