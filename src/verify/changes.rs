//! What changed in the ledger between a base and a head, which a reviewer cannot see in the diff.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Checked, Place, Status};
use crate::ledger::{Action, Entry, Ledger, Op, POLICY};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Change {
    pub kind: ChangeKind,
    /// Null for a change of the policy.
    pub fact: Option<String>,
    /// The value at the base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The value at the head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The source, if it is new, or the document whose citation was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    pub cited_in: Vec<Place>,
    pub by: String,
    #[schemars(with = "String")]
    pub at: jiff::Timestamp,
    /// The reason that its author gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The entry is a fork's, and not yet in the team's ledger.
    pub from_fork: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    /// It has another value.
    Changed,
    /// A person vouched for the same value.
    Confirmed,
    /// The same value was read or measured again.
    Renewed,
    /// Its source, method, TTL or citations changed.
    Edited,
    Retired,
    Restored,
    Uncited,
    Policy,
}

impl ChangeKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Confirmed => "confirmed by hand",
            Self::Renewed => "renewed",
            Self::Edited => "edited",
            Self::Retired => "retired",
            Self::Restored => "restored",
            Self::Uncited => "citation removed",
            Self::Policy => "policy changed",
        }
    }
}

impl Change {
    fn new(kind: ChangeKind, entry: &Entry) -> Self {
        Self {
            kind,
            fact: (entry.name != POLICY).then(|| entry.name.to_string()),
            before: None,
            after: None,
            detail: None,
            cited_in: Vec::new(),
            by: entry.by.to_string(),
            at: entry.at,
            note: entry.note.as_ref().map(ToString::to_string),
            from_fork: entry.from_fork,
        }
    }
}

/// Both lists are in order of name. `since` is the time of the base commit.
pub fn between(base: &[&Checked], head: &[&Checked], ledger: &Ledger, since: i64) -> Vec<Change> {
    let mut changes = Vec::new();
    for now in head.iter().filter(|now| now.status != Status::Elsewhere) {
        let then = base
            .binary_search_by_key(&now.name(), |then| then.name())
            .ok()
            .map(|at| base[at]);
        let then = then.filter(|then| then.status != Status::Elsewhere);
        let entry = now.claim.entry;
        // A value that was read or computed here, and that nobody recorded, is no change to the ledger.
        if now.value != now.claim.value && then.is_some()
            || then.is_some_and(|then| then.claim == now.claim)
        {
            continue;
        }
        let kind = match (then, now.claim.action) {
            (None, _) => ChangeKind::Added,
            (Some(then), _) if then.value != now.value => ChangeKind::Changed,
            (_, Action::Confirm) => ChangeKind::Confirmed,
            (_, Action::Refresh) => ChangeKind::Renewed,
            _ => ChangeKind::Edited,
        };
        let new_source = then.is_none_or(|then| then.claim.source() != now.claim.source());
        changes.push(Change {
            before: then.map(|then| then.value.to_string()),
            after: Some(now.value.to_string()),
            detail: new_source.then(|| now.claim.source().to_string()),
            cited_in: now.cited.iter().copied().map(Place::from).collect(),
            ..Change::new(kind, entry)
        });
    }
    for entry in ledger
        .entries()
        .iter()
        .filter(|entry| entry.at.as_second() >= since)
    {
        changes.push(match &entry.op {
            Op::Retire => Change::new(ChangeKind::Retired, entry),
            Op::Restore => Change::new(ChangeKind::Restored, entry),
            Op::Uncite { doc } => Change {
                detail: Some(doc.to_string()),
                ..Change::new(ChangeKind::Uncited, entry)
            },
            Op::Policy { .. } => Change::new(ChangeKind::Policy, entry),
            Op::Attest(_) | Op::SetAside { .. } => continue,
        });
    }
    changes
}
