//! One immutable line of the ledger, as typed data. `line` is its spelling in a note.

use std::collections::BTreeSet;

use jiff::civil::Date;
use jiff::{Timestamp, tz::Offset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BranchLine, Origin, Redaction, Source, Trace, Watch};
use crate::Str;
use crate::digest::Digest;
use crate::marker::Anchor;
use crate::select::Selector;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: Digest,
    pub name: Str,
    pub seq: u64,
    pub prev: Vec<Digest>,
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub at: Timestamp,
    pub by: Str,
    pub note: Option<Str>,
    pub op: Op,
    pub origin: Origin,
    /// For an entry that weakens a guard: it takes effect only where these have arrived.
    pub carried_by: Vec<Trace>,
    /// The branch's other work, where nothing else would show that the branch has arrived: anyone may
    /// strip a marker in the same way, and a fact with no citation changes no file.
    pub alongside: Vec<BranchLine>,
    /// For a retirement: the fact had come to the writer ahead of the branch that declared it.
    pub is_early: bool,
    /// Known only from a fork's ledger.
    #[serde(skip)]
    pub from_fork: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Attest(Box<Attestation>),
    Retire,
    Restore,
    Uncite { doc: Str },
    Policy { text: Str },
    SetAside { lines: Vec<Digest> },
    Redact(Box<Redaction>),
}

/// "This value was verified against this content." `docs/format.md` describes each field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attestation {
    pub action: Action,
    pub from: Option<Digest>,
    pub value: Str,
    pub basis: Basis,
    pub watch: Watch,
    pub method: Option<Str>,
    pub estimate: bool,
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub verified_at: Timestamp,
    pub ttl_days: Option<u32>,
    /// Each input's name and the value it had, in order of name.
    pub inputs: Vec<(Str, Str)>,
    pub used_in: Vec<Str>,
    /// The citations without a marker.
    pub anchors: Vec<Anchor>,
    pub unmarked: Vec<Str>,
    pub recited: Vec<Str>,
    pub moved: Vec<(Str, Str)>,
    /// The documents that had several markers for the fact, and how many.
    pub marker_counts: Vec<(Str, u32)>,
    /// The fingerprints of marked passages that were in no commit yet.
    pub new_passages: Vec<Str>,
    /// The source as the work tree had it, where that is not the content that was verified.
    pub state_after_write: Vec<Watch>,
}

/// The command that wrote an attestation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Add,
    Mint,
    Edit,
    Refresh,
    Confirm,
    Cite,
    Import,
}

/// Where a value came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    Read,
    Measured {
        /// `None` where `git fact` measured it by itself, or an import says that someone did.
        run: Option<Str>,
        /// The fingerprint of the database that `run` was pointed at.
        target: Option<Str>,
    },
    Computed {
        reads: Vec<Watch>,
        /// The fingerprints of its calls of `matches` that found something.
        matched: Vec<Str>,
    },
    Asserted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Basis", description = "Where a value came from.")]
pub enum BasisKind {
    Read,
    Measured,
    Computed,
    Asserted,
}

impl Basis {
    pub fn kind(&self) -> BasisKind {
        match self {
            Self::Read => BasisKind::Read,
            Self::Measured { .. } => BasisKind::Measured,
            Self::Computed { .. } => BasisKind::Computed,
            Self::Asserted => BasisKind::Asserted,
        }
    }

    pub fn run(&self) -> Option<&Str> {
        match self {
            Self::Measured { run, .. } => run.as_ref(),
            _ => None,
        }
    }

    pub fn target(&self) -> Option<&Str> {
        match self {
            Self::Measured { target, .. } => target.as_ref(),
            _ => None,
        }
    }

    pub fn matched(&self) -> &[Str] {
        match self {
            Self::Computed { matched, .. } => matched,
            _ => &[],
        }
    }

    /// The files that an expression read.
    pub fn reads(&self) -> &[Watch] {
        match self {
            Self::Computed { reads, .. } => reads,
            _ => &[],
        }
    }
}

impl BasisKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Measured => "measured",
            Self::Computed => "computed",
            Self::Asserted => "asserted",
        }
    }
}

impl Action {
    pub fn past_tense(self) -> &'static str {
        match self {
            Self::Add => "added",
            Self::Mint => "minted",
            Self::Edit => "edited",
            Self::Refresh => "refreshed",
            Self::Confirm => "confirmed",
            Self::Cite => "cited",
            Self::Import => "imported",
        }
    }
}

impl Entry {
    pub fn attestation(&self) -> Option<&Attestation> {
        match &self.op {
            Op::Attest(attestation) => Some(attestation),
            _ => None,
        }
    }

    pub fn day(&self) -> Date {
        utc_day(self.at)
    }

    /// The author without the address.
    pub fn author(&self) -> &str {
        self.by.split_once(" <").map_or(&self.by, |(name, _)| name)
    }
}

impl Attestation {
    /// An asserted value with nothing else said about it.
    pub fn new(action: Action, watch: Watch, verified_at: Timestamp) -> Self {
        Self {
            action,
            from: None,
            value: Str::default(),
            basis: Basis::Asserted,
            watch,
            method: None,
            estimate: false,
            verified_at,
            ttl_days: None,
            inputs: Vec::new(),
            used_in: Vec::new(),
            anchors: Vec::new(),
            unmarked: Vec::new(),
            recited: Vec::new(),
            moved: Vec::new(),
            marker_counts: Vec::new(),
            new_passages: Vec::new(),
            state_after_write: Vec::new(),
        }
    }

    /// The value that the input called `name` had.
    pub fn input(&self, name: &str) -> Option<&Str> {
        let at = self
            .inputs
            .binary_search_by(|(input, _)| input.as_str().cmp(name));
        at.ok().map(|at| &self.inputs[at].1)
    }

    /// Whether only a person can verify it again.
    pub fn is_by_hand(&self) -> bool {
        matches!(
            self.basis,
            Basis::Asserted | Basis::Measured { run: None, .. }
        )
    }

    /// Whether it claims to have read a value that its own digest is not of.
    pub fn contradicts_its_digest(&self) -> bool {
        // The digest of lines or of a symbol takes in more than the value.
        let is_of_the_value = matches!(
            self.watch.source.selector(),
            Some(Selector::Key(_) | Selector::Pattern { .. })
        );
        // A list's is of its items, sorted.
        let as_list = || Vec::from_iter(BTreeSet::from_iter(self.value.split(", "))).join(", ");
        let differs = |digest| digest != Digest::of(&self.value) && digest != Digest::of(as_list());
        self.basis == Basis::Read && is_of_the_value && self.watch.picked.is_some_and(differs)
    }

    /// Whether it has the source `old`. Lines that `refresh` followed down their file are the same source still.
    pub fn keeps_source(&self, old: &Source) -> bool {
        let new = &self.watch.source;
        let is_followed = new.is_by_lines()
            && old.is_by_lines()
            && new.path() == old.path()
            && !matches!(self.action, Action::Edit | Action::Import);
        new == old || is_followed
    }

    /// The source itself, and whatever an expression read.
    pub fn rests_on(&self) -> impl Iterator<Item = &Source> {
        (self.basis.reads().iter().chain([&self.watch])).map(|watch| &watch.source)
    }

    /// What the work tree held after the write.
    pub fn left(&self) -> &[Watch] {
        match (&self.basis, &self.state_after_write[..]) {
            (Basis::Computed { reads, .. }, _) => reads,
            (_, []) => std::slice::from_ref(&self.watch),
            (_, state) => state,
        }
    }

    /// The documents in which the write left a marker.
    pub fn marked(&self) -> impl Iterator<Item = &str> {
        self.used_in
            .iter()
            .filter(|doc| !self.unmarked.contains(doc))
            .map(Str::as_str)
    }

    /// The documents that cited it, with a marker or without. One may be a glob.
    pub fn cited_in(&self) -> impl Iterator<Item = &str> {
        self.marked()
            .chain(self.anchors.iter().map(|it| it.doc.as_str()))
    }

    pub fn verified_on(&self) -> Date {
        utc_day(self.verified_at)
    }

    /// The last day on which it is fresh, given a TTL.
    pub fn fresh_through(&self, ttl_days: Option<u32>) -> Option<Date> {
        let days = jiff::SignedDuration::from_hours(i64::from(ttl_days?) * 24);
        Some(self.verified_on().saturating_add(days))
    }
}

pub fn utc_day(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}
