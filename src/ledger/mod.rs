//! The ledger: a grow-only set of entries in git notes, folded into facts. See `docs/format.md`.

mod anchor;
mod difference;
mod entry;
mod fact;
mod index;
pub mod line;
mod links;
mod load;
mod lookup;
pub mod name;
pub mod notes;
#[cfg(test)]
mod properties;
mod redaction;
mod source;
pub mod store;
#[cfg(test)]
mod tests;
mod trace;

pub use anchor::SpelledAnchor;
pub use difference::{new_ids, refuse_newer_format};
pub use entry::{Action, Attestation, Basis, BasisKind, Entry, Op, utc_day};
pub use fact::{Claim, Fact};
pub use load::{Damaged, policy_only, redactions};
pub use redaction::{Redaction, Redactions, Removed};
pub use source::{Source, State, Watch};
pub use trace::{BranchLine, Origin, Scope, Trace};

use std::sync::{Arc, OnceLock};

use crate::command::Command;
use crate::digest::Digest;
use crate::policy::Policy;
use crate::repo::{Oid, Row, rows_with};
use crate::{Error, Result};

/// The names under which entries that are about no fact are kept.
pub const POLICY: &str = ":policy";
pub const HOUSEKEEPING: &str = ":ledger";
/// As many as a suggested command can hold, within the limit of every shell.
const MOST_IDS: usize = 400;

#[derive(Debug, Clone, Default)]
pub struct Ledger {
    /// What the cache has. It is read only as far as it is asked about.
    index: Arc<index::Index>,
    /// All the entries of each name for which the index lacks any. Sorted by name, then in the fold's order.
    held: Vec<Entry>,
    held_links: OnceLock<Vec<links::Link>>,
    /// In the same order.
    offered: Vec<Entry>,
    damaged: Vec<Damaged>,
    newer: Vec<(u64, Digest)>,
    pub redactions: Redactions,
    /// The commits of the notes, as long as this holds their entries and no others.
    tips: Option<Vec<Oid>>,
    /// Where `refs/notes/facts` was when this was read.
    pub local_tip: Option<Oid>,
}

impl Ledger {
    /// The order of `entries` and any repeats make no difference.
    pub fn add(&mut self, entries: impl IntoIterator<Item = Entry>) {
        let entries = Vec::from_iter(entries);
        let names: foldhash::HashSet<_> = entries.iter().map(Row::key).collect();
        let earlier = names.into_iter().flat_map(|name| {
            let is_held = !rows_with(&self.held, name).1.is_empty();
            if is_held {
                &[]
            } else {
                self.index.entries.get(name).1
            }
        });
        let earlier = Vec::from_iter(earlier.cloned());
        self.held.extend(earlier.into_iter().chain(entries));
        (self.held_links, self.tips) = Default::default();
        // Moving entries about is dear and comparing numbers is cheap, so most of the order comes
        // from the start of each name.
        self.held.sort_by_cached_key(|entry| {
            let mut start = [0; 16];
            start
                .iter_mut()
                .zip(entry.name.bytes())
                .for_each(|(slot, byte)| *slot = byte);
            (u128::from_be_bytes(start), entry.seq)
        });
        // A fork's copy of an entry sorts after the team's own, and is the one dropped.
        self.held.sort_by(|one, two| {
            one.name.cmp(&two.name).then_with(|| {
                (one.seq, one.id, one.from_fork).cmp(&(two.seq, two.id, two.from_fork))
            })
        });
        self.held.dedup_by(|later, earlier| later.id == earlier.id);
        let is_last = |one: &Entry, two: &Entry| one.seq == line::LAST_SEQ && one.name == two.name;
        let runs = self.held.chunk_by_mut(is_last);
        runs.filter(|run| run.len() > 1).for_each(order_by_links);
    }

    /// This ledger with `entries` too.
    #[must_use]
    pub fn with(&self, entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut ledger = self.clone();
        ledger.add(entries);
        ledger
    }

    /// The entries that only a fork has. They are no part of the ledger: `verify` decides which count.
    pub fn offered(&self) -> &[Entry] {
        &self.offered
    }

    /// The format and hash of each line that a later version wrote.
    pub fn newer(&self) -> &[(u64, Digest)] {
        &self.newer
    }

    pub fn require_known_format(&self) -> Result<()> {
        let Some((version, _)) = self.newer.last() else {
            return Ok(());
        };
        let ids = self.newer.iter().take(MOST_IDS).map(|(_, id)| id.short());
        let (ours, targets) = (line::VERSION, ids.collect());
        let message = format!(
            "the ledger has entries in format {version}, and this git-fact reads formats up to {ours}"
        );
        Err(Error::new(message).with_help("upgrade git-fact").suggest(
            "if no release writes that format, remove the line",
            Command::Redact { targets },
        ))
    }

    /// The hash of each line that is no entry, set aside or not.
    pub fn unreadable_lines(&self) -> impl Iterator<Item = Digest> {
        let damaged = self.damaged.iter().filter(|line| !line.is_many);
        (damaged.map(|line| line.hash)).chain(self.newer.iter().map(|(_, id)| *id))
    }

    /// The policy entries in force, with their texts: more than one after concurrent edits.
    pub fn policies(&self) -> Vec<(&Entry, &str)> {
        let texts = heads(self.named(POLICY))
            .into_iter()
            .filter_map(|entry| match &entry.op {
                Op::Policy { text } => Some((entry, text.as_str())),
                _ => None,
            });
        let mut texts: Vec<_> = texts.collect();
        texts.dedup_by_key(|(_, text)| *text);
        texts
    }

    pub fn policy(&self) -> Result<Policy> {
        let texts: Vec<&str> = self.policies().into_iter().map(|(_, text)| text).collect();
        Policy::load(&texts).map_err(|error| {
            error
                .within("the stored policy")
                .with_ways(Vec::new())
                .suggest("replace it", Command::PolicySet)
        })
    }

    /// The policy entries in force that this version cannot read, each with why not.
    pub fn unreadable_policies(&self) -> Vec<(&Entry, Error)> {
        let failures = self.policies().into_iter();
        failures
            .filter_map(|(entry, text)| Some((entry, Policy::load(&[text]).err()?)))
            .collect()
    }

    /// The policy, or while that cannot be read, the last one that can.
    pub fn readable_policy(&self) -> Result<Policy> {
        self.policy().or_else(|_| {
            let mut earlier = self.named(POLICY).iter().rev();
            let last = earlier.find_map(|entry| match &entry.op {
                Op::Policy { text } => Policy::load(&[text]).ok(),
                _ => None,
            });
            last.map_or_else(|| Policy::load(&[]), Ok)
        })
    }

    /// The unreadable lines that nobody has set aside.
    pub fn damaged(&self) -> Vec<&Damaged> {
        let set_aside = self
            .named(HOUSEKEEPING)
            .iter()
            .flat_map(|entry| match &entry.op {
                Op::SetAside { lines } => lines.as_slice(),
                _ => &[],
            });
        let set_aside: foldhash::HashSet<&Digest> = set_aside.collect();
        self.damaged
            .iter()
            .filter(|line| !set_aside.contains(&line.hash))
            .collect()
    }
}

/// `seq` stops at its highest value, which anyone who can push may write. From there on an entry
/// comes after those that it lists in `prev`, so that the last word can always be taken back.
fn order_by_links(run: &mut [Entry]) {
    let mut followers: foldhash::HashMap<Digest, Vec<usize>> =
        run.iter().map(|entry| (entry.id, Vec::new())).collect();
    let mut waits_for = vec![0_usize; run.len()];
    for (at, entry) in run.iter().enumerate() {
        for id in &entry.prev {
            if let Some(list) = followers.get_mut(id) {
                list.push(at);
                waits_for[at] += 1;
            }
        }
    }
    let mut ready: Vec<usize> = (0..run.len()).filter(|at| waits_for[*at] == 0).collect();
    let mut depths: foldhash::HashMap<Digest, usize> = foldhash::HashMap::default();
    while let Some(at) = ready.pop() {
        let deepest = run[at].prev.iter().filter_map(|id| depths.get(id)).max();
        depths.insert(run[at].id, deepest.map_or(0, |depth| depth + 1));
        for &follower in &followers[&run[at].id] {
            waits_for[follower] -= 1;
            ready.extend((waits_for[follower] == 0).then_some(follower));
        }
    }
    run.sort_by_cached_key(|entry| (depths.get(&entry.id).copied(), entry.id));
}

/// Those of one name's `entries` that no other follows.
pub fn heads(entries: &[Entry]) -> Vec<&Entry> {
    let followed: foldhash::HashSet<&Digest> =
        entries.iter().flat_map(|entry| &entry.prev).collect();
    entries
        .iter()
        .filter(|entry| !followed.contains(&entry.id))
        .collect()
}
