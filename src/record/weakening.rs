//! Entries that weaken a guard. One takes effect where the change of files that goes with it has
//! arrived, and one with no such change needs the default branch or `--everywhere`.

use super::Draft;
use super::draft::Signs;
use crate::command::Command;
use crate::ledger::{Op, Scope, Source, Trace};
use crate::repo::{Revision, Snapshot};
use crate::text::brief;
use crate::verify::{Checked, Status, Verifier, View, has_rest_of_branch, inputs_first};
use crate::{Error, Result};

/// What the user gave with `-m` and `--everywhere`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reason {
    pub note: Option<String>,
    pub everywhere: bool,
}

impl Reason {
    pub fn noting(note: Option<&str>) -> Self {
        Self {
            note: note.map(str::to_owned),
            everywhere: false,
        }
    }
}

/// What there is to carry an entry.
#[derive(Default)]
pub(super) struct Carrier {
    pub traces: Vec<Trace>,
    /// Whether the entry could not hold on the default branch without this branch's work.
    pub is_branch_work: bool,
}

/// One fact before and after the work in hand: this branch's, or on the default branch what is not
/// committed yet.
pub(super) struct Work<'a> {
    pub start: &'a Snapshot<'a>,
    pub then: &'a Checked<'a>,
    pub now: &'a Checked<'a>,
    pub verifier: &'a Verifier<'a>,
}

impl Draft<'_> {
    /// Refuses, on any branch but the default one, an entry that would hold on all of them at once.
    pub fn allow_everywhere(&self, reason: &Reason) -> Result<()> {
        let checkout = self.checkout()?;
        if reason.everywhere
            && reason
                .note
                .as_deref()
                .is_none_or(|why| why.trim().is_empty())
        {
            return Err(Error::new("--everywhere needs a reason").with_help("add -m WHY"));
        }
        if reason.everywhere || checkout.origin.scope == Some(Scope::DefaultBranch) {
            return Ok(());
        }
        let error = Error::new(
            "this would weaken the checks on every branch at once, because no file change on this branch goes with it",
        );
        let error = match &checkout.default_branch {
            Some(name) => error.with_help(format!("run it on {} (notes are pushed even where that branch is protected)", brief(name))),
            None => error.with_help("run it on the default branch, once `git config fact.defaultBranch NAME` says which that is"),
        };
        Err(error.suggest("", Command::Everywhere))
    }

    /// Drafts an entry that weakens the guard of a fact.
    pub(super) fn weaken(
        &self,
        name: &str,
        reason: &Reason,
        op: Op,
        carrier: impl FnOnce(&Work) -> Result<Carrier>,
    ) -> Result<()> {
        if reason.everywhere {
            self.allow_everywhere(reason)?;
            return self.append_carried(name, reason, op, Signs::default());
        }
        let checkout = self.checkout()?;
        let start = self
            .repo
            .snapshot(checkout.start.map_or(Revision::Head, Revision::Commit))?;
        // Unlike the draft's own, it counts the files that git does not track yet.
        let files = self.repo.snapshot(Revision::Worktree)?;
        let view = |snapshot| {
            View::new(
                &self.workspace.ledger,
                self.policy(),
                snapshot,
                self.today(),
            )
        };
        let views = (view(&start)?, view(&files)?);
        let (before, verifier) = (Verifier::new(&views.0), Verifier::new(&views.1));
        let (then, now) = (before.named(name)?, verifier.named(name)?);
        let mut carrier = carrier(&Work {
            start: &start,
            then,
            now,
            verifier: &verifier,
        })?;
        // A fact that is itself this branch's work can be corrected or taken back freely.
        let (first, here) = (&now.fact.first().entry.origin, &checkout.origin);
        let is_own = first.scope == Some(Scope::OtherBranch)
            && first.branch == here.branch
            && (here.branch.is_some() || first.head == here.head)
            && (then.status == Status::Elsewhere
                || first.base == here.base && then.cited.is_empty());
        if !carrier.is_branch_work && !is_own {
            self.allow_everywhere(reason)?;
        }
        if is_own && !matches!(op, Op::Uncite { .. }) {
            carrier.traces.clear();
        }
        let leaves_a_passage = |trace: &Trace| matches!(trace, Trace::Unmarked { passages, .. } if !passages.is_empty());
        let mut alongside = Vec::new();
        if !is_own && carrier.traces.iter().any(leaves_a_passage) {
            alongside.extend_from_slice(self.rest_of_branch()?);
            // The line may be one that is about to lose its marker.
            alongside.retain(|line| !now.cited.iter().any(|it| it.doc.path == line.path));
        }
        let signs = Signs {
            is_early: op == Op::Retire
                && !is_own
                && now.status != Status::Elsewhere
                && !has_rest_of_branch(&files, now.fact.first().entry)?,
            carried_by: carrier.traces,
            alongside,
        };
        self.append_carried(name, reason, op, signs)
    }
}

impl Work<'_> {
    pub fn changes_of<'s>(
        &self,
        sources: impl IntoIterator<Item = &'s Source>,
    ) -> Result<Vec<Trace>> {
        self.verifier.view.changes_of(self.start, sources)
    }

    /// The changes to what the fact rests on, through its inputs too, if they make a difference to it.
    pub fn changes_under_the_fact(&self) -> Result<Vec<Trace>> {
        let (verifier, checked) = (self.verifier, self.now);
        if !checked.differs_from(self.then) {
            return Ok(Vec::new());
        }
        let ledger = verifier.view.ledger;
        let inputs = |name| {
            let inputs = verifier.named(name)?.claim.get().inputs.iter();
            Ok(inputs
                .map(|(name, _)| name.as_str())
                .filter(|name| ledger.fact(name).is_some())
                .collect())
        };
        let mut sources: Vec<&Source> = Vec::new();
        for name in inputs_first([checked.name()], inputs)? {
            let fact = verifier.named(name)?;
            sources.push(fact.declared.origin.source());
            sources.extend(
                fact.claim
                    .get()
                    .basis
                    .reads()
                    .iter()
                    .map(|watch| &watch.source),
            );
        }
        self.changes_of(sources)
    }
}

impl From<Vec<Trace>> for Carrier {
    fn from(traces: Vec<Trace>) -> Self {
        Self {
            is_branch_work: !traces.is_empty(),
            traces,
        }
    }
}
