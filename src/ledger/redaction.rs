//! What the `redact` entries of a ledger remove. Whether a line is removed follows from that line
//! and the set of redactions alone, so clones agree whatever order they learn of them in.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::{Entry, Op};
use crate::Str;
use crate::digest::Digest;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Redaction {
    /// Every entry of these goes, unless it was written after the redaction and lists it in `prev`.
    /// That takes in the copies of a value that other clones have not published yet.
    pub facts: Vec<Str>,
    pub lines: Vec<Removed>,
}

/// A single line, with its links, so that the entries on either side of it stay related.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Removed {
    pub id: Digest,
    pub prev: Vec<Digest>,
    pub from: Option<Digest>,
}

#[derive(Debug, Clone, Default)]
pub struct Redactions {
    /// Of the `redact` entries themselves.
    pub ids: BTreeSet<Digest>,
    by_fact: HashMap<Str, Vec<Digest>>,
    lines: HashMap<Digest, Removed>,
}

/// The facts by name, and the lines by the start of their ids.
impl std::fmt::Display for Redaction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lines = self
            .lines
            .iter()
            .map(|line| format!("entry {}", line.id.abbreviated()));
        let all: Vec<_> = self.facts.iter().map(Str::to_string).chain(lines).collect();
        f.write_str(&all.join(", "))
    }
}

impl Redactions {
    pub fn among<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut all = Self::default();
        let mut found: Vec<_> = (entries.into_iter())
            .filter_map(|entry| match &entry.op {
                Op::Redact(redaction) => Some((entry.id, redaction)),
                _ => None,
            })
            .collect();
        found.sort_by_key(|(id, _)| *id);
        found.retain(|(id, _)| all.ids.insert(*id));
        for (id, redaction) in found {
            for fact in &redaction.facts {
                all.by_fact.entry(fact.clone()).or_default().push(id);
            }
            let lines = redaction.lines.iter();
            all.lines.extend(lines.map(|line| (line.id, line.clone())));
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The names that were redacted whole.
    pub fn facts(&self) -> impl Iterator<Item = &str> {
        self.by_fact.keys().map(Str::as_str)
    }

    /// The redactions that a new entry of `name` must list in its `prev`.
    pub fn of_fact(&self, name: &str) -> &[Digest] {
        self.by_fact.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn remove_line(&self, id: &Digest) -> bool {
        self.lines.contains_key(id)
    }

    /// A redaction cannot be removed, or what it removed would come back.
    pub fn remove(&self, entry: &Entry) -> bool {
        let is_unseen = |id: &Digest| !entry.prev.contains(id);
        !matches!(entry.op, Op::Redact(_))
            && (self.remove_line(&entry.id) || self.of_fact(&entry.name).iter().any(is_unseen))
    }

    /// Drops what is removed, and links the entries that followed it to those that it followed.
    pub(super) fn apply(&self, entries: &mut Vec<Entry>) {
        if self.is_empty() {
            return;
        }
        entries.retain(|entry| !self.remove(entry));
        for entry in entries {
            if entry.prev.iter().any(|id| self.remove_line(id)) {
                let mut seen: HashSet<Digest> = [entry.id].into_iter().collect();
                let mut waiting = std::mem::take(&mut entry.prev);
                while let Some(id) = waiting.pop() {
                    match self.lines.get(&id) {
                        _ if !seen.insert(id) => {}
                        Some(removed) => waiting.extend(&removed.prev),
                        None => entry.prev.push(id),
                    }
                }
            }
            if let Op::Attest(it) = &mut entry.op {
                // Bounded, since forged links may form a cycle.
                for _ in 0..self.lines.len() {
                    match it.from.and_then(|id| self.lines.get(&id)) {
                        Some(removed) => it.from = removed.from,
                        None => break,
                    }
                }
            }
        }
    }
}
