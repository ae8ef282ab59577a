//! What changed in the ledger between a base and a head, which a reviewer cannot see in the diff.

mod range;
mod weakening;

use schemars::JsonSchema;
use serde::Serialize;

pub use range::{Period, between};
pub use weakening::{may_weaken, weakenings};

use super::Place;
use crate::ledger::Entry;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Change {
    pub kind: ChangeKind,
    /// Null for a change of the policy, and for a redaction.
    pub fact: Option<String>,
    /// The value at the base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The value at the head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The source of a new fact, the document whose citation was removed, or what was redacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What the entry changed in how the fact is checked, or the lines that it changed in the policy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<ChangedSetting>,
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

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ChangedSetting {
    pub name: SettingName,
    /// Null where there was none.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SettingName {
    /// With its selector, or the expression.
    Source,
    Basis,
    Command,
    Ttl,
    Estimate,
    Input,
    /// A line of the policy.
    Rule,
}

impl SettingName {
    pub fn word(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Basis => "basis",
            Self::Command => "command",
            Self::Ttl => "TTL",
            Self::Estimate => "estimate",
            Self::Input => "input",
            Self::Rule => "rule",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    /// It has another value.
    Changed,
    /// A person confirmed the same value.
    Confirmed,
    /// The same value was read or measured again.
    Renewed,
    /// Its source, method, TTL or citations changed.
    Edited,
    Retired,
    Restored,
    Uncited,
    Policy,
    Redacted,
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
            Self::Redacted => "redacted",
        }
    }
}

impl Change {
    fn new(kind: ChangeKind, entry: &Entry) -> Self {
        Self {
            kind,
            fact: (!entry.name.starts_with(':')).then(|| entry.name.to_string()),
            before: None,
            after: None,
            detail: None,
            settings: Vec::new(),
            cited_in: Vec::new(),
            by: entry.by.to_string(),
            at: entry.at,
            note: entry.note.as_ref().map(ToString::to_string),
            from_fork: entry.from_fork,
        }
    }
}
