//! The result of a verification, as every output format receives it.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::carry::{Settled, Survey};
use super::{Change, Checked, Finding, Severity, Unread, View};
use crate::Str;
use crate::drift::Skipped;
use crate::ledger::{BasisKind, Source};
use crate::repo::{Oid, Revision};

/// What `git fact verify --format json` prints. Fields may be added.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Report {
    pub version: u32,
    /// The commit checked, or the one that the index or work tree follows. Null before the first commit.
    #[schemars(with = "Option<String>")]
    pub revision: Option<Oid>,
    pub checked: Looked,
    /// With `--base`: the merge base.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub base: Option<Oid>,
    pub summary: Summary,
    pub facts: Vec<FactStatus>,
    /// Errors and warnings.
    pub findings: Vec<Finding>,
    /// Findings that a rule of the policy passes.
    pub waived: Vec<Finding>,
    /// With `--base`: what changed in the ledger, which no diff shows.
    pub changes: Vec<Change>,
    /// Why the result may be incomplete.
    #[schemars(with = "Vec<String>")]
    pub notices: Vec<Notice>,
    /// Whether some result depends on commits that this shallow clone lacks.
    pub history_cut: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    Unfetched,
    HistoryCut,
    /// The name of each entry of a fork that does not count.
    ForkRefused(Vec<Str>),
    /// A shallow or partial clone, in which `scan` cannot see what used to be true.
    LittleHistory,
    Skipped(Skipped),
    /// A file that may hold markers which were not seen, and how many more the clone lacks besides.
    Unread {
        path: Str,
        why: Unread,
        more: usize,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Looked {
    Commit,
    Staged,
    Worktree,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Summary {
    pub facts: usize,
    pub fresh: usize,
    pub stale: usize,
    pub elsewhere: usize,
    pub errors: usize,
    pub warnings: usize,
    pub waived: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fresh,
    /// Its value cannot be relied on.
    Stale,
    /// Declared in work that is not merged into this revision.
    Elsewhere,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FactStatus {
    #[schemars(with = "String")]
    pub id: Str,
    pub status: Status,
    #[schemars(with = "String")]
    pub value: Str,
    pub basis: BasisKind,
    /// The label of an external source.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub external: Option<Str>,
    #[serde(skip)]
    pub expiry: Option<Expiry>,
}

/// When a fact with a TTL runs out, and whose word it rests on until then.
#[derive(Debug, Clone, Serialize)]
pub struct Expiry {
    pub fresh_through: Date,
    pub verified_by: Str,
    pub verified_on: Date,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Fresh => "fresh",
            Self::Stale => "stale",
            Self::Elsewhere => "elsewhere",
        }
    }
}

impl From<&Checked<'_>> for FactStatus {
    fn from(checked: &Checked) -> Self {
        let external = match checked.source() {
            Source::External(label) => Some(label.clone()),
            _ => None,
        };
        Self {
            id: checked.name().into(),
            status: checked.status,
            value: checked.value.clone(),
            basis: checked.claim.basis.kind(),
            external,
            expiry: checked.fresh_through().map(|fresh_through| Expiry {
                fresh_through,
                verified_by: checked.claim.entry.author().into(),
                verified_on: checked.claim.verified_on(),
            }),
        }
    }
}

impl Report {
    pub(super) fn new(view: &View, survey: &Survey, names: &[String]) -> Self {
        let checked = Vec::from_iter(survey.open.iter().copied().filter(|it| !it.is_gone()));
        let mut facts = Vec::with_capacity(survey.settled.len() + checked.len());
        facts.extend(survey.settled.iter().filter_map(Settled::status));
        if !checked.is_empty() {
            facts.extend(checked.iter().map(|fact| FactStatus::from(*fact)));
            facts.sort_by(|one, two| one.id.cmp(&two.id));
        }
        let mut findings: Vec<Finding> = checked
            .iter()
            .flat_map(|fact| fact.findings.iter().cloned())
            .collect();
        let asked = |finding: &Finding| {
            let fact = finding.fact.as_deref();
            // A damaged line may have been about any fact.
            names.is_empty()
                || fact.is_none_or(|fact| checked.iter().any(|asked| asked.name() == fact))
        };
        findings.extend(view.check_ledger().into_iter().filter(asked));
        // A sparse checkout may lack most of a repository, and then one name is enough.
        let (lacked, unread): (Vec<_>, Vec<_>) = view
            .citations
            .unread()
            .partition(|(_, why)| *why == Unread::NotFetched);
        let unread = unread
            .iter()
            .map(|it| (it, 0))
            .chain(lacked.first().map(|it| (it, lacked.len() - 1)));
        Self {
            version: 1,
            revision: view.snapshot.commit,
            checked: match view.snapshot.revision {
                Revision::Head | Revision::Commit(_) => Looked::Commit,
                Revision::Staged => Looked::Staged,
                Revision::Worktree => Looked::Worktree,
            },
            base: None,
            summary: Summary::default(),
            facts,
            findings,
            waived: Vec::new(),
            changes: Vec::new(),
            notices: unread
                .map(|(&(path, why), more)| Notice::Unread {
                    path: path.into(),
                    why,
                    more,
                })
                .collect(),
            history_cut: checked.iter().any(|fact| fact.history_cut),
        }
    }

    /// Puts the findings in order, and counts them.
    pub(super) fn finished(mut self) -> Self {
        self.findings.sort_by(|one, two| {
            (&one.fact, one.rule(), &one.path, one.line).cmp(&(
                &two.fact,
                two.rule(),
                &two.path,
                two.line,
            ))
        });
        self.waived = self
            .findings
            .extract_if(.., |finding| finding.severity == Severity::Waived)
            .collect();
        let facts = |status| {
            self.facts
                .iter()
                .filter(|fact| fact.status == status)
                .count()
        };
        let findings = |severity| {
            self.findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count()
        };
        self.summary = Summary {
            facts: self.facts.len(),
            fresh: facts(Status::Fresh),
            stale: facts(Status::Stale),
            elsewhere: facts(Status::Elsewhere),
            errors: findings(Severity::Error),
            warnings: findings(Severity::Warning),
            waived: self.waived.len(),
        };
        self.notices
            .extend(self.history_cut.then_some(Notice::HistoryCut));
        self
    }

    /// Drops what rests on the ledger, for a clone that has none or has not fetched it.
    pub fn without_the_ledger(mut self) -> Self {
        self.findings.append(&mut self.waived);
        self.findings.retain(|finding| finding.stale().is_some());
        self.notices
            .retain(|notice| matches!(notice, Notice::Skipped(_)));
        self.history_cut = false;
        self.finished()
    }

    /// Whether the exit code is 1.
    pub fn fails(&self, strict: bool) -> bool {
        self.findings.iter().any(|finding| finding.fails(strict))
    }
}
