//! One pass from a ledger, a snapshot and a date to a report. It runs no command and writes
//! nothing but the cache.

mod base;
mod branches;
mod changes;
mod check;
mod citations;
mod compute;
mod finding;
mod memo;
mod past;
mod reach;
mod rename;
mod report;
pub mod rules;
mod sources;

use std::cell::RefCell;
use std::sync::OnceLock;

use jiff::civil::Date;

pub use branches::Content;
pub use changes::{Change, ChangeKind};
pub use check::{Checked, figure};
pub use citations::{Citation, Citations, Doc, Unread, markers_in};
pub use compute::{Computed, MatchesCall, compute};
pub use finding::{Finding, Place, Severity};
pub use reach::shows;
pub use report::{FactStatus, Looked, Report, Status, Summary};
pub use rules::Rule;
pub use sources::{Reading, files as files_of, too_large};

use crate::ledger::{Fact, Ledger, Source, utc_day};
use crate::policy::Policy;
use crate::progress::Stage;
use crate::repo::{Oid, Repo, Revision, Snapshot};
use crate::{Result, parallel};

/// What to verify.
#[derive(Debug, Clone)]
pub struct Request {
    pub revision: Revision,
    /// Empty for the whole ledger, and for markers that name no fact.
    pub names: Vec<String>,
    pub today: Date,
    /// The commit to compare with: the merge base itself, not the tip of its branch.
    pub base: Option<Oid>,
}

impl Request {
    pub fn new(revision: Revision) -> Self {
        Self {
            revision,
            names: Vec::new(),
            today: today(),
            base: None,
        }
    }
}

pub fn today() -> Date {
    utc_day(jiff::Timestamp::now())
}

pub fn verify(repo: &Repo, ledger: &Ledger, request: &Request) -> Result<Report> {
    checking(repo, ledger, request, |checks| {
        let mut report = Report::new(checks, &request.names)?;
        if let Some(base) = request.base {
            base::compare(&mut report, checks, base, &request.names)?;
        }
        report.judge(checks.verifier.policy);
        Ok(report)
    })
}

/// Lends `work` the facts as they stand at the request's revision and date.
pub fn checking<T>(
    repo: &Repo,
    ledger: &Ledger,
    request: &Request,
    work: impl for<'a> FnOnce(&'a Checks<'a>) -> Result<T>,
) -> Result<T> {
    let (snapshot, policy) = (repo.snapshot(request.revision)?, ledger.policy()?);
    let verifier = Verifier::new(ledger, &policy, &snapshot, request.today)?;
    work(&Checks::new(&verifier))
}

/// Everything that checking a fact at one revision needs, and what it learns on the way.
pub struct Verifier<'a> {
    pub repo: &'a Repo,
    pub ledger: &'a Ledger,
    pub policy: &'a Policy,
    pub snapshot: &'a Snapshot<'a>,
    pub today: Date,
    pub citations: Citations,
    pub sources: sources::Sources<'a>,
    past: past::Past<'a>,
    additions: rename::Additions,
    renames: memo::Memo<'a, Option<Source>>,
}

impl<'a> Verifier<'a> {
    pub fn new(
        ledger: &'a Ledger,
        policy: &'a Policy,
        snapshot: &'a Snapshot<'a>,
        today: Date,
    ) -> Result<Self> {
        let repo = snapshot.repo;
        Ok(Self {
            repo,
            ledger,
            policy,
            snapshot,
            today,
            citations: Citations::scan(snapshot, ledger)?,
            sources: sources::Sources::new(repo, ledger),
            past: past::Past::new(repo, snapshot.commit),
            additions: rename::Additions::default(),
            renames: memo::Memo::new(repo, "renames"),
        })
    }
}

/// The results for a verifier's facts, each worked out once and only when asked for.
pub struct Checks<'a> {
    pub verifier: &'a Verifier<'a>,
    /// Indexed by the position of a fact's first entry in the ledger.
    results: Vec<OnceLock<Box<Checked<'a>>>>,
}

impl<'a> Checks<'a> {
    pub fn new(verifier: &'a Verifier<'a>) -> Self {
        Self {
            verifier,
            results: verifier
                .ledger
                .entries()
                .iter()
                .map(|_| OnceLock::new())
                .collect(),
        }
    }

    fn slot(&self, fact: Fact<'a>) -> &OnceLock<Box<Checked<'a>>> {
        &self.results[self.verifier.ledger.position(fact)]
    }

    /// Those of `facts` that are not retired, or that a marker here still cites.
    pub fn live(&self, facts: &[Fact<'a>]) -> Result<Vec<&Checked<'a>>> {
        let is_live = |fact: &Fact| {
            fact.retired().is_none() || !self.verifier.citations.of(fact.name()).is_empty()
        };
        let facts: Vec<_> = facts.iter().copied().filter(is_live).collect();
        let watches: Vec<_> = facts
            .iter()
            .map(|fact| &fact.latest().get().watch)
            .collect();
        self.verifier
            .sources
            .prepare(self.verifier.snapshot, &watches)?;
        // Facts with inputs wait for the second pass, whose order is fixed, so that a cycle is
        // always reported at the same fact.
        let stage = Stage::new("checking facts", facts.len());
        parallel::map(&facts, |fact| {
            stage.tick();
            match fact.attestations().all(|it| it.inputs.is_empty()) {
                true => self.of(*fact).map(drop),
                false => Ok(()),
            }
        })?;
        let checked = facts.iter().map(|fact| self.of(*fact)).collect();
        self.verifier.sources.save();
        self.verifier.past.save();
        self.verifier.renames.save();
        checked
    }

    pub fn of(&self, fact: Fact<'a>) -> Result<&Checked<'a>> {
        // A stack of our own, since a chain of inputs may be longer than the thread's.
        let (mut waiting, mut current) = (Vec::<Fact>::new(), fact);
        let mut open = foldhash::HashSet::default();
        loop {
            if let Some(done) = self.slot(current).get() {
                let Some(next) = waiting.pop() else {
                    return Ok(done);
                };
                open.remove(next.name());
                current = next;
                continue;
            }
            let wanted = RefCell::new(None);
            let known = |input: Fact<'a>| {
                let known = self.slot(input).get().map(Box::as_ref);
                if known.is_none() && input.name() != current.name() && !open.contains(input.name())
                {
                    wanted.borrow_mut().get_or_insert(input);
                }
                known
            };
            let checked = check::check(&reach::Inquiry::new(self.verifier, current, &known))?;
            match wanted.into_inner() {
                Some(input) => {
                    open.insert(current.name());
                    waiting.push(std::mem::replace(&mut current, input));
                }
                None => drop(self.slot(current).set(Box::new(checked))),
            }
        }
    }
}
