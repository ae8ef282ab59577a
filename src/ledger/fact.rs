//! The fold: what one name's entries say, whatever the revision. Pure.

use std::ops::Deref;

use foldhash::HashSet;

use super::{Attestation, Entry, Op, Source};
use crate::digest::Digest;
use crate::path::is_within;

/// One name's entries in order, of which at least one is an attestation.
#[derive(Debug, Clone, Copy)]
pub struct Fact<'a> {
    pub entries: &'a [Entry],
    first: Claim<'a>,
    /// Tells it from the other facts of its ledger, and is less than [`Ledger::positions`](super::Ledger::positions).
    pub position: usize,
}

/// An entry that is an attestation, and its place among its fact's entries.
#[derive(Debug, Clone, Copy)]
pub struct Claim<'a> {
    pub entry: &'a Entry,
    pub place: usize,
    attestation: &'a Attestation,
}

impl<'a> Claim<'a> {
    fn at(entries: &'a [Entry], place: usize) -> Option<Self> {
        let entry = &entries[place];
        Some(Self {
            entry,
            place,
            attestation: entry.attestation()?,
        })
    }

    /// Unlike `deref`, outlives `self`.
    pub fn get(self) -> &'a Attestation {
        self.attestation
    }

    pub fn source(self) -> &'a Source {
        &self.attestation.watch.source
    }
}

impl Deref for Claim<'_> {
    type Target = Attestation;

    fn deref(&self) -> &Attestation {
        self.attestation
    }
}

impl PartialEq for Claim<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.entry.id == other.entry.id
    }
}

impl<'a> Fact<'a> {
    pub(super) fn new((position, entries): (usize, &'a [Entry])) -> Option<Self> {
        let first = (0..entries.len()).find_map(|place| Claim::at(entries, place))?;
        Some(Self {
            entries,
            first,
            position,
        })
    }

    pub fn name(self) -> &'a str {
        &self.first.entry.name
    }

    pub fn first(self) -> Claim<'a> {
        self.first
    }

    pub fn latest(self) -> Claim<'a> {
        self.attestations().next_back().unwrap_or(self.first)
    }

    pub fn attestations(self) -> impl DoubleEndedIterator<Item = Claim<'a>> {
        (0..self.entries.len()).filter_map(move |place| Claim::at(self.entries, place))
    }

    /// The attestation with this id.
    pub fn claim(self, id: Digest) -> Option<Claim<'a>> {
        let place = self.entries.iter().rposition(|entry| entry.id == id)?;
        Claim::at(self.entries, place)
    }

    /// The attestation that `claim` was made from.
    pub fn parent(self, claim: Claim<'a>) -> Option<Claim<'a>> {
        let parent = claim.from?;
        let before = &self.entries[..claim.place];
        Claim::at(
            self.entries,
            before.iter().rposition(|entry| entry.id == parent)?,
        )
    }

    /// `claim`, the attestation that it was made from, and so on back: its own line of work,
    /// without what other branches wrote meanwhile.
    pub fn lineage(self, claim: Claim<'a>) -> impl Iterator<Item = Claim<'a>> {
        std::iter::successors(Some(claim), move |child| self.parent(*child))
    }

    /// The attestations before `claim` that its writer had not seen, and those after it
    /// whose writers had not seen it.
    pub fn concurrent_with(self, claim: Claim<'a>) -> Vec<Claim<'a>> {
        if self
            .entries
            .windows(2)
            .all(|pair| pair[1].prev.contains(&pair[0].id))
        {
            return Vec::new();
        }
        let mut related: HashSet<Digest> = [claim.entry.id].into_iter().collect();
        for entry in &self.entries[claim.place..] {
            if entry.prev.iter().any(|id| related.contains(id)) {
                related.insert(entry.id);
            }
        }
        let mut seen: HashSet<Digest> = claim.entry.prev.iter().copied().collect();
        for entry in self.entries[..claim.place].iter().rev() {
            if seen.contains(&entry.id) {
                seen.extend(&entry.prev);
            }
        }
        let unrelated =
            |other: &Claim| !related.contains(&other.entry.id) && !seen.contains(&other.entry.id);
        self.attestations().filter(unrelated).collect()
    }

    /// Whether a citation without a marker may be in the file or directory at `path`.
    pub fn has_anchor_in(self, path: &str) -> bool {
        let mut anchors = self.attestations().flat_map(|claim| &claim.get().anchors);
        anchors.any(|anchor| {
            let scope = crate::glob::scope(&anchor.doc);
            is_within(scope, path) || is_within(path, scope)
        })
    }

    pub fn has_inputs(self) -> bool {
        self.attestations().any(|claim| !claim.inputs.is_empty())
    }

    /// Whether its last retirement, on any branch, has no `restore` after it.
    pub fn was_retired_last(self) -> bool {
        let last = self
            .entries
            .iter()
            .rfind(|entry| matches!(entry.op, Op::Retire | Op::Restore));
        last.is_some_and(|entry| entry.op == Op::Retire)
    }

    /// Whether an entry, on any branch, has ended the citation in `doc` since it was last asked for.
    pub fn is_uncited_last(self, doc: &str) -> bool {
        let last = self.entries.iter().rev().find_map(|entry| match &entry.op {
            Op::Retire => Some(true),
            Op::Uncite { doc: ended } if ended == doc => Some(true),
            Op::Attest(it) if it.recited.iter().any(|again| again == doc) => Some(false),
            _ => None,
        });
        last == Some(true)
    }

    /// Whether any entry, on any branch, ends a citation in `doc`.
    pub fn was_uncited(self, doc: &str) -> bool {
        let ends = |entry: &Entry| matches!(&entry.op, Op::Uncite { doc: ended } if ended == doc);
        self.entries.iter().any(ends)
    }
}
