//! One thing that is wrong, as data. `report::finding` has the words.

use std::ops::Range;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::Rule;
use super::citations::Citation;
use super::losses::Fate;
use crate::command::Command;
use crate::digest::Digest;
use crate::drift::Stale;
use crate::ledger::{BasisKind, Claim, Entry, Source};
use crate::marker::{Binding, Kind, Verdict as MarkerVerdict};
use crate::policy::{FindingSubject, Policy, Verdict};
use crate::repo::Oid;
use crate::{Error, Str};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// Passed by a rule of the policy.
    Waived,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Place {
    pub path: String,
    pub line: u32,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub problem: Problem,
    /// `None` for a finding about the ledger itself.
    pub fact: Option<Str>,
    /// From the root of the repository. `None` where nothing in the repository is at fault.
    pub path: Option<Str>,
    pub line: Option<u32>,
    /// The blob at `path`, and the bytes of its text to point at.
    pub span: Option<(Oid, Range<usize>)>,
    /// The markers that repeat a stale value.
    pub cited_in: Vec<Place>,
    pub recorded: Option<Str>,
    /// Any one of them will do.
    pub fixes: Vec<Fix>,
    /// Stands for the content at fault, so that `--base` sees when it changed again.
    pub content_fingerprint: Digest,
    pub doubt: Option<Doubt>,
    /// Where the entry that it comes from was written, if that is another branch.
    pub branch: Option<Str>,
    /// The verdict depends on commits that this shallow clone lacks.
    pub history_cut: bool,
    pub severity: Severity,
    /// The team's policy rule that set the severity.
    pub policy_rule: Option<String>,
    /// With `--base`: whether the change brought it about.
    pub introduced: Option<bool>,
}

#[derive(Debug, Clone)]
pub enum Problem {
    SourceMissing {
        why: Error,
        seems_moved_to: Option<Str>,
    },
    SourceMoved {
        was: Statement,
        current: Option<Str>,
    },
    Expired {
        was: Statement,
        fresh_through: Date,
    },
    DatedInTheFuture(Statement),
    NoTtl(Statement),
    MarkerVanished(Fate),
    MethodMissing(Statement),
    MethodTrap {
        rule: Str,
        because: Str,
        instead: Option<Str>,
        is_advisory: bool,
    },
    /// `shown` is the span's text. With `is_value_stale`, what it is held against may be wrong too.
    DocDisagrees {
        shown: Str,
        verdict: MarkerVerdict,
        is_value_stale: bool,
    },
    /// A citation without a marker was lost while it showed this, which is no longer the value.
    DocMayDisagree {
        shown: Str,
    },
    DocUnreviewed,
    /// The documents give a value that a later check contradicts. `is_open` says that this one is an open marker.
    DocWentBack {
        later: Statement,
        is_open: bool,
    },
    MarkerMalformed {
        reason: Str,
    },
    UnknownFact {
        nearest: Option<Str>,
    },
    CitesRetired {
        by: Str,
        why: Option<Str>,
    },
    InputStale(Vec<(Str, InputProblem)>),
    /// `failure` is why it could not be evaluated, and `places` are where its operands were read.
    InvariantBroken {
        expression: Source,
        failure: Option<Error>,
        operands: Vec<String>,
        places: Vec<(Str, Option<u32>)>,
    },
    MatchesNothing {
        glob: Str,
        regex: Str,
    },
    Conflict(Box<[Statement; 2]>),
    PolicyConflict {
        authors: Vec<Str>,
    },
    SourceRenamed {
        from: Str,
        to: Str,
    },
    LedgerDamaged {
        on: Oid,
        reason: String,
    },
    PolicyUnreadable {
        by: Str,
        why: Error,
    },
    Superseded(Box<[Statement; 2]>),
    /// Only a fork's entry keeps this rule from failing.
    Unadopted(Rule),
    /// Text that no marker guards.
    Unbound(Box<Stale>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum InputProblem {
    /// Or it depends on this fact in turn.
    Unknown,
    Elsewhere,
    Stale,
    Changed {
        from: Str,
        to: Str,
    },
}

/// What an attestation says, and who said so.
#[derive(Debug, Clone)]
pub struct Statement {
    pub value: Str,
    pub source: Source,
    pub basis: BasisKind,
    pub by: Str,
    pub verified_on: Date,
}

/// Why it cannot be told whether the fact applies to this revision.
#[derive(Debug, Clone, PartialEq)]
pub enum Doubt {
    CitationsDeleted,
    Reverted,
    NeverSeen,
    UnknownCommit,
    OlderBranch,
    MayBeRetired { by: Str },
    RetiredEarly { by: Str },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Fix {
    Run(Command),
    /// Puts `text` in place of these bytes of the finding's document.
    Edit {
        span: Range<usize>,
        text: Str,
    },
}

/// What makes two findings the same one, in two revisions or two runs. The path is no part of it:
/// moving a document introduces nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Identity(Digest);

impl From<Claim<'_>> for Statement {
    fn from(claim: Claim) -> Self {
        Self {
            value: claim.value.clone(),
            source: claim.source().clone(),
            basis: claim.basis.kind(),
            by: claim.entry.author().into(),
            verified_on: claim.verified_on(),
        }
    }
}

impl Problem {
    pub fn rule(&self) -> Rule {
        match self {
            Self::SourceMissing { .. } => Rule::SourceMissing,
            Self::SourceMoved { .. } => Rule::SourceMoved,
            Self::Expired { .. } | Self::DatedInTheFuture(_) | Self::NoTtl(_) => Rule::Expired,
            Self::MarkerVanished(_) => Rule::MarkerVanished,
            Self::MethodMissing(_) => Rule::MethodMissing,
            Self::MethodTrap { .. } => Rule::MethodTrap,
            Self::DocDisagrees { .. }
            | Self::DocMayDisagree { .. }
            | Self::DocWentBack { is_open: false, .. } => Rule::DocDisagrees,
            Self::DocUnreviewed | Self::DocWentBack { .. } => Rule::DocUnreviewed,
            Self::MarkerMalformed { .. } | Self::UnknownFact { .. } | Self::CitesRetired { .. } => {
                Rule::UnknownFact
            }
            Self::InputStale(_) => Rule::InputStale,
            Self::InvariantBroken { .. } | Self::MatchesNothing { .. } => Rule::InvariantBroken,
            Self::Conflict(_) | Self::PolicyConflict { .. } => Rule::Conflict,
            Self::SourceRenamed { .. } => Rule::SourceRenamed,
            Self::LedgerDamaged { .. } | Self::PolicyUnreadable { .. } => Rule::LedgerDamaged,
            Self::Superseded(_) | Self::Unadopted(_) => Rule::Superseded,
            Self::Unbound(stale) => super::unbound::rule(&stale.kind),
        }
    }

    /// For the policy: what sets it apart from the graver findings of its rule.
    fn tag(&self) -> Option<&'static str> {
        match self {
            Self::MarkerVanished(fate) if !fate.leaves_a_figure() => Some("passage-gone"),
            Self::MethodTrap {
                is_advisory: true, ..
            } => Some("advisory"),
            Self::DocWentBack { .. } => Some("earlier-value"),
            Self::CitesRetired { .. } => Some("retired"),
            Self::MatchesNothing { .. } => Some("found-nothing"),
            Self::Unadopted(_) => Some("unadopted"),
            _ => None,
        }
    }
}

impl Finding {
    pub fn new(
        problem: Problem,
        fact: Option<&str>,
        commands: impl IntoIterator<Item = Command>,
    ) -> Self {
        Self {
            problem,
            fact: fact.map(Str::from),
            path: None,
            line: None,
            span: None,
            cited_in: Vec::new(),
            recorded: None,
            fixes: commands.into_iter().map(Fix::Run).collect(),
            content_fingerprint: Digest::default(),
            doubt: None,
            branch: None,
            history_cut: false,
            severity: Severity::Error,
            policy_rule: None,
            introduced: None,
        }
    }

    /// Places it on one marker.
    pub(super) fn at(self, Citation { doc, marker }: Citation) -> Self {
        let content = match &marker.kind {
            // Other line ends or wrapping make no other content.
            Kind::Span { text, format, .. } => format!(
                "{:?} {format:?}",
                text.split_whitespace().collect::<Vec<_>>()
            ),
            other => format!("{other:?}"),
        };
        Self {
            path: Some(doc.path.clone()),
            line: Some(marker.line),
            span: Some((doc.blob, marker.range.clone()))
                .filter(|_| marker.binding != Binding::LostAnchor),
            ..self.about(content)
        }
    }

    /// Says which content is at fault.
    pub fn about(self, content: impl AsRef<[u8]>) -> Self {
        Self {
            content_fingerprint: Digest::of(content),
            ..self
        }
    }

    /// Notes the branch of `entry`, unless that is the default one or `here`.
    pub(super) fn comes_from(&mut self, entry: &Entry, here: Option<&str>) {
        let origin = &entry.origin;
        let is_other = origin.scope != Some(crate::ledger::Scope::DefaultBranch)
            && origin.branch.as_deref() != here;
        self.branch = origin.branch.clone().filter(|_| is_other);
    }

    pub fn rule(&self) -> Rule {
        self.problem.rule()
    }

    pub fn identity(&self) -> Identity {
        Identity(Digest::of_parts([
            self.rule().code().as_bytes(),
            self.fact.as_deref().unwrap_or_default().as_bytes(),
            &self.content_fingerprint.0,
        ]))
    }

    /// The value that has taken the place of the recorded one, if that is known.
    pub fn current(&self) -> Option<&Str> {
        match &self.problem {
            Problem::SourceMoved { current, .. } => current.as_ref(),
            Problem::Superseded(both) => Some(&both[1].value),
            _ => None,
        }
    }

    /// What `drift` found, if this is about text that no marker guards.
    pub fn stale(&self) -> Option<&Stale> {
        match &self.problem {
            Problem::Unbound(stale) => Some(stale),
            _ => None,
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.fixes.iter().filter_map(|fix| match fix {
            Fix::Run(command) => Some(command),
            Fix::Edit { .. } => None,
        })
    }

    /// Whether the fact's value cannot be relied on while this stands.
    pub fn makes_stale(&self) -> bool {
        self.rule().makes_stale() && self.problem.tag().is_none()
    }

    /// Whether it sets the exit code.
    pub fn fails(&self, strict: bool) -> bool {
        self.introduced != Some(false)
            && (self.severity == Severity::Error || strict && self.severity == Severity::Warning)
    }

    /// Sets the severity.
    pub fn judge(&mut self, policy: &Policy) {
        let decision = policy.judge_finding(&FindingSubject {
            code: self.rule().code(),
            fact: self.fact.as_deref().unwrap_or_default(),
            path: self.path.as_deref(),
            text: &self.to_string(),
            tag: self.problem.tag().or(self.doubt.as_ref().map(|_| "unsure")),
        });
        self.severity = match decision.verdict {
            Verdict::Block | Verdict::Ask => Severity::Error,
            Verdict::Warn => Severity::Warning,
            Verdict::Pass => Severity::Waived,
        };
        let rule = decision.rule.filter(|rule| !rule.is_built_in());
        self.policy_rule = rule.map(|rule| rule.name().to_owned());
    }
}

impl From<Citation<'_>> for Place {
    fn from(cited: Citation) -> Self {
        Self {
            path: cited.doc.path.to_string(),
            line: cited.marker.line,
        }
    }
}
