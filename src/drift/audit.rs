//! What is stale today: the detectors' questions, asked of ever older commits.
//!
//! Each base is compared with the present, not with its child. So a finding is about today's text,
//! whatever was edited since it broke, and where a project is too large for every commit to be a
//! base, some stand for the rest.

use std::collections::BTreeMap;
use std::sync::Mutex;

use foldhash::HashSet;

use super::change::Change;
use super::present::Present;
use super::propose::{self, Known, Leads, Options};
use super::{Cited, DETECTORS, Drift, Stale, left_behind, settle};
use crate::Result;
use crate::progress::Stage;
use crate::repo::{Commit, Snapshot, locked};

/// How far back along first parents the oldest base may be.
const DEPTH: usize = 20_000;
/// About how many files all the bases together may differ in. A large project gets fewer bases.
const FILE_BUDGET: usize = 12_000;

/// A base that differs in more files than this is too far off for copies and lists to be told.
const REWRITTEN: usize = 400;
/// Each holds one base's files in memory.
const MOST_WORKERS: usize = 3;

pub struct Audit {
    pub drift: Drift,
    pub leads: Leads,
    /// This clone is shallow, or partial and without the old files.
    pub lacks_history: bool,
}

pub fn audit(now: &Snapshot, facts: &[Known], cited: &Cited, options: &Options) -> Result<Audit> {
    let (repo, present) = (now.repo, Present::new(now));
    // It asks so much of the documents that no catalog would spare it any.
    present.pages()?;
    let history = first_parents(now, DEPTH)?;
    let count = (FILE_BUDGET / present.files()?.len().max(1)).clamp(8, 1000);
    let mut bases: Vec<_> = ages(history.len(), count)
        .into_iter()
        .map(|age| history[age].clone())
        .collect();
    let mut lacks_history = !repo.shallow_boundary().is_empty();
    let (mut found, mut compared) = (Vec::new(), 0);
    for (commit, result) in bases.iter().zip(compare(&present, &bases)) {
        match result {
            Ok(stale) => found.extend(stale.into_iter().map(|stale| Stale {
                true_at: Some(commit.id),
                ..stale
            })),
            Err(_) if repo.promisor().is_some() => {
                lacks_history = true;
                break;
            }
            Err(error) => return Err(error),
        }
        compared += 1;
    }
    bases.truncate(compared);
    found.retain(|stale| !cited.covers(&stale.path, &stale.span));
    let drift = settle(&present, found)?;
    let leads = propose::search(&present, facts, cited, &drift.stale, &bases, options)?;
    Ok(Audit {
        drift,
        leads,
        lacks_history,
    })
}

/// What each base shows to be stale, in their order.
///
/// The workers are not rayon's: a thread of its pool that waits for a part of `present` to be read
/// may be the one that is reading it.
fn compare(present: &Present, bases: &[Commit]) -> Vec<Result<Vec<Stale>>> {
    let stage = Stage::new("comparing with earlier commits", bases.len());
    let bases: Vec<_> = bases
        .iter()
        .map(|commit| present.snapshot.repo.snapshot_of(commit))
        .collect();
    let mut seen = HashSet::default();
    let changes = bases.iter().map(|base| {
        // A file that a later base has in the same state has been compared already.
        Change::new(base, present, |file| {
            !seen.insert((file.path.clone(), file.before.map(|node| node.id)))
        })
    });
    let (changes, results) = (Mutex::new(changes.enumerate()), Mutex::new(BTreeMap::new()));
    let work = || {
        let next = || locked(&changes).next();
        while let Some((at, change)) = next() {
            stage.tick();
            let stale = change.and_then(|change| {
                let count = if change.edits.len() > REWRITTEN {
                    3
                } else {
                    DETECTORS.len()
                };
                left_behind(&change, &DETECTORS[..count])
            });
            locked(&results).insert(at, stale);
        }
    };
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        (1..cores.min(MOST_WORKERS)).for_each(|_| drop(scope.spawn(work)));
        work();
    });
    std::mem::take(&mut *locked(&results))
        .into_values()
        .collect()
}

/// The commits before `now`, newest first.
pub(super) fn first_parents(now: &Snapshot, depth: usize) -> Result<Vec<Commit>> {
    let (mut history, mut next) = (Vec::new(), now.commit);
    while let Some(id) = next.filter(|_| history.len() <= depth) {
        let commit = now.repo.commit(id)?;
        next = commit.parents.first().copied();
        history.push(commit);
    }
    history.drain(..usize::from(now.is_committed()).min(history.len()));
    Ok(history)
}

/// Up to `count` positions in a history of `length` commits: each of the latest, then ever wider
/// steps, and the first commit.
pub(super) fn ages(length: usize, count: usize) -> Vec<usize> {
    let mut ages = vec![0];
    for left in (1..count.min(length)).rev() {
        let reached = ages[ages.len() - 1] + 1;
        // Steps of one ratio must reach the end. It is searched for, since `powf` would make every
        // command load the system's maths library.
        let is_far_enough = |age: &usize| {
            let ratio = (*age as f64 + 1.5) / reached as f64;
            reached as f64 * ratio.powi(left as i32) > length as f64
        };
        let last = length - left;
        ages.push((reached..last).find(is_far_enough).unwrap_or(last));
    }
    ages.truncate(length);
    ages
}

#[cfg(test)]
mod tests {
    use super::ages;

    #[test]
    fn bases_thin_out_with_age() {
        assert_eq!(ages(0, 8), [0; 0]);
        assert_eq!(ages(5, 8), [0, 1, 2, 3, 4]);
        assert_eq!(ages(1000, 4), [0, 9, 99, 999]);
    }
}
