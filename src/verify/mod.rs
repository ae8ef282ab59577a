//! One pass from a workspace, a revision and a date to a report. It runs no command and writes
//! nothing but the cache.

mod anchors;
mod base;
mod carry;
mod changes;
mod check;
mod citations;
mod compute;
mod content;
mod finding;
mod forks;
mod inquiry;
mod losses;
mod memo;
mod moves;
mod order;
mod past;
mod rename;
mod report;
mod resolve;
mod rules;
mod slots;
mod sources;
mod traces;
mod unbound;

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use jiff::civil::Date;

pub use anchors::Anchored;
pub use changes::{Change, ChangeKind, ChangedSetting, SettingName, may_weaken, weakenings};
pub use check::{Checked, figure};
pub use citations::{Citation, Citations, Doc, Reach, Unread, markers_in};
pub use compute::{Computed, MatchesCall, compute};
pub use content::Content;
pub use finding::{
    Doubt, Finding, Fix, Identity, InputProblem, Place, Problem, Severity, Statement,
};
pub use forks::adoptable;
pub use inquiry::page;
pub use losses::{Fate, Loss};
pub use order::inputs_first;
pub use report::{Expiry, FactStatus, Looked, Notice, Report, Status, Summary};
pub use rules::Rule;
pub use sources::{Reading, too_large};
pub use traces::{has_rest_of_branch, rest_of_branch};
pub use unbound::{cited, finding as unbound_finding};

use crate::ledger::{Fact, Ledger, utc_day};
use crate::policy::Policy;
use crate::progress::Stage;
use crate::repo::{Oid, Repo, Revision, Snapshot};
use crate::workspace::Workspace;
use crate::{Result, Str, parallel};

/// What to verify.
#[derive(Debug, Clone)]
pub struct Request {
    pub revision: Revision,
    /// Empty for the whole ledger, and for markers that name no fact.
    pub names: Vec<String>,
    pub today: Date,
    /// The commits to compare with: merge bases themselves, not the tips of their branches. A
    /// finding is introduced only if it is new against each.
    pub bases: Vec<Oid>,
    /// The process ends after this, so it need not spend time on freeing each result.
    pub is_last: bool,
}

impl Request {
    pub fn new(revision: Revision) -> Self {
        Self {
            revision,
            names: Vec::new(),
            today: today(),
            bases: Vec::new(),
            is_last: false,
        }
    }
}

pub fn today() -> Date {
    utc_day(jiff::Timestamp::now())
}

pub fn verify(workspace: &Workspace, request: &Request) -> Result<Report> {
    verify_files(workspace, request, &workspace.snapshot(request.revision)?)
}

/// For a caller that has the files of the request's revision already: a work tree is slow to survey.
pub fn verify_files(workspace: &Workspace, request: &Request, files: &Snapshot) -> Result<Report> {
    let against = |ledger| report_against(workspace, ledger, request, files);
    let Some(admitted) = forks::admit(workspace, request)? else {
        return Ok(against(&workspace.ledger)?.finished());
    };
    let mut report = against(&admitted.ledger)?;
    if !request.bases.is_empty() && request.names.is_empty() {
        let without = against(&workspace.ledger)?;
        forks::require_adoption(&mut report, &without, workspace.policy()?);
    }
    if !admitted.refused.is_empty() {
        report.notices.push(Notice::ForkRefused(admitted.refused));
    }
    Ok(report.finished())
}

fn report_against(
    workspace: &Workspace,
    ledger: &Ledger,
    request: &Request,
    snapshot: &Snapshot,
) -> Result<Report> {
    // With no facts a marker can only be unknown, and one in an unchanged file is not the change's
    // fault. So a project that has bound nothing pays for the change alone.
    let mut changed = None;
    if let (Some(base), false) = (request.bases.first(), ledger.has_facts()) {
        let files =
            snapshot.changes_since(&workspace.repo.snapshot(Revision::Commit(*base))?, "")?;
        changed = Some(files.into_iter().map(|file| file.path).collect::<Vec<_>>());
    }
    let reach = changed.as_deref().map_or(Reach::Everything, Reach::Only);
    let view = View::among(ledger, workspace.policy()?, snapshot, request.today, reach)?;
    let view = match request.is_last {
        true => Box::leak(Box::new(view)),
        false => &{ view },
    };
    let verifier = Verifier::new(view);
    let survey = match &request.names[..] {
        [] => verifier.survey()?,
        names => carry::Survey {
            settled: Vec::new(),
            open: verifier.all(&ledger.select(names)?)?,
        },
    };
    let mut report = Report::new(view, &survey, &request.names);
    base::compare(
        &mut report,
        &verifier,
        &survey,
        &workspace.ledger,
        request,
        reach,
    )?;
    unbound::compare(&mut report, &verifier, request)?;
    report
        .notices
        .extend(workspace.is_unfetched.then_some(Notice::Unfetched));
    if request.is_last {
        std::mem::forget(survey);
        std::mem::forget(verifier);
    }
    Ok(report)
}

/// Lends `work` the facts as they stand at the request's revision and date.
pub fn checking<T>(
    workspace: &Workspace,
    request: &Request,
    work: impl for<'a> FnOnce(&'a Verifier<'a>) -> Result<T>,
) -> Result<T> {
    let admitted = forks::admit(workspace, request)?;
    let ledger = admitted.as_ref().map_or(&workspace.ledger, |it| &it.ledger);
    checking_against(workspace, ledger, request, work)
}

/// The same for a few `facts`, without looking at every file of the work tree. A marker that is not
/// committed, and is neither in `also` nor in a file that cites one of them, is seen only if they
/// have a finding without it.
pub fn glancing<T>(
    workspace: &Workspace,
    request: &Request,
    facts: &[Fact],
    also: &[Str],
    work: impl for<'a> Fn(&'a Verifier<'a>) -> Result<T>,
) -> Result<T> {
    let ledger = &workspace.ledger;
    if request.revision != Revision::Worktree || !ledger.offered().is_empty() {
        return checking(workspace, request, work);
    }
    let names = inputs_first(facts.iter().map(|fact| fact.name()), |name| {
        let claims = ledger.named(name).iter().filter_map(|it| it.attestation());
        Ok(Vec::from_iter(
            claims.flat_map(|it| &it.inputs).map(|it| it.0.as_str()),
        ))
    })?;
    let (facts, snapshot) = (ledger.called(names), workspace.snapshot(request.revision)?);
    let reach = Reach::Around(&facts, also);
    let view = View::among(ledger, workspace.policy()?, &snapshot, request.today, reach)?;
    let verifier = Verifier::new(&view);
    let is_plain = |it: &&Checked| it.status == Status::Fresh && it.findings.is_empty();
    match verifier.all(&facts)?.iter().all(is_plain) {
        true => work(&verifier),
        false => checking(workspace, request, work),
    }
}

fn checking_against<T>(
    workspace: &Workspace,
    ledger: &Ledger,
    request: &Request,
    work: impl for<'a> FnOnce(&'a Verifier<'a>) -> Result<T>,
) -> Result<T> {
    let snapshot = workspace.snapshot(request.revision)?;
    let view = View::new(ledger, workspace.policy()?, &snapshot, request.today)?;
    work(&Verifier::new(&view))
}

/// One revision and one ledger, with what has been learned of their files and history.
pub struct View<'a> {
    pub repo: &'a Repo,
    pub ledger: &'a Ledger,
    pub policy: &'a Policy,
    pub snapshot: &'a Snapshot<'a>,
    pub today: Date,
    pub citations: Citations<'a>,
    pub sources: sources::Sources<'a>,
    anchors: anchors::Anchors<'a>,
    past: past::Past<'a>,
    additions: Mutex<HashMap<past::Edge, Arc<rename::Added>>>,
    changed_docs: moves::ChangedDocs,
    renames: memo::Memo<'a, Option<Str>>,
    branch: OnceLock<Option<String>>,
}

impl<'a> View<'a> {
    pub fn new(
        ledger: &'a Ledger,
        policy: &'a Policy,
        snapshot: &'a Snapshot<'a>,
        today: Date,
    ) -> Result<Self> {
        Self::among(ledger, policy, snapshot, today, Reach::Everything)
    }

    /// The same, with markers looked for only as far as `reach`.
    pub fn among(
        ledger: &'a Ledger,
        policy: &'a Policy,
        snapshot: &'a Snapshot<'a>,
        today: Date,
        reach: Reach,
    ) -> Result<Self> {
        let repo = snapshot.repo;
        Ok(Self {
            repo,
            ledger,
            policy,
            snapshot,
            today,
            citations: Citations::scan(snapshot, ledger, reach)?,
            sources: sources::Sources::new(repo, ledger),
            anchors: anchors::Anchors::new(repo, ledger),
            past: past::Past::new(snapshot),
            additions: Mutex::default(),
            changed_docs: moves::ChangedDocs::default(),
            renames: memo::Memo::new(repo, "renames"),
            branch: OnceLock::new(),
        })
    }

    /// The committed texts of the document at `path`.
    pub fn versions(&self, path: &str) -> Result<crate::marker::Versions> {
        let (blobs, is_cut) = self.past.versions(path)?;
        self.repo.want(blobs.iter().copied())?;
        let texts = blobs
            .into_iter()
            .map(|blob| Ok(self.text(blob)?.to_string()));
        Ok(crate::marker::Versions {
            texts: texts.collect::<Result<_>>()?,
            is_cut,
        })
    }

    /// The branch that is checked out, if that is what is being looked at.
    fn branch(&self) -> Option<&str> {
        let is_checked_out = !matches!(self.snapshot.revision, Revision::Commit(_));
        let branch = self
            .branch
            .get_or_init(|| self.repo.current_branch().ok().flatten());
        branch.as_deref().filter(|_| is_checked_out)
    }
}

/// Checks the facts of a view, each once and only when asked.
pub struct Verifier<'a> {
    pub view: &'a View<'a>,
    results: slots::Slots<Checked<'a>>,
}

impl<'a> Verifier<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self {
            view,
            results: slots::Slots::new(view.ledger),
        }
    }

    /// Those of `facts` that are not retired here, or that a marker still cites.
    pub fn live(&self, facts: &[Fact<'a>]) -> Result<Vec<&Checked<'a>>> {
        let mut checked = self.all(facts)?;
        checked.retain(|fact| !fact.is_gone());
        Ok(checked)
    }

    /// Checks `facts` in parallel.
    pub fn all(&self, facts: &[Fact<'a>]) -> Result<Vec<&Checked<'a>>> {
        let view = self.view;
        let watches: Vec<_> = facts
            .iter()
            .map(|fact| &fact.latest().get().watch)
            .collect();
        view.sources.prepare(view.snapshot, &watches)?;
        // Facts with inputs wait for the second pass, whose order is fixed, so that a cycle is
        // always reported at the same fact.
        let stage = Stage::new("checking facts", facts.len());
        parallel::map(facts, |fact| {
            stage.tick();
            if fact.has_inputs() {
                Ok(())
            } else {
                self.check(*fact).map(drop)
            }
        })?;
        let checked: Vec<_> = facts
            .iter()
            .map(|fact| self.of(*fact))
            .collect::<Result<_>>()?;
        view.sources.save();
        view.anchors.places.save();
        view.past.save();
        view.renames.save();
        Ok(checked)
    }

    pub fn named(&self, name: &str) -> Result<&Checked<'a>> {
        self.of(self.view.ledger.require(name)?)
    }

    pub fn of(&self, fact: Fact<'a>) -> Result<&Checked<'a>> {
        if self.results.get(fact).is_none() && fact.has_inputs() {
            for name in inputs_first([fact.name()], |name| self.unchecked_inputs(name))? {
                self.check(self.view.ledger.require(name)?)?;
            }
        }
        self.check(fact)
    }

    fn unchecked_inputs(&self, name: &str) -> Result<Vec<&'a str>> {
        let ledger = self.view.ledger;
        let declared = resolve::declaration(
            ledger.require(name)?,
            &inquiry::Inquiry::new(self.view, ledger.require(name)?),
        )?;
        let inputs = declared.claims[0]
            .get()
            .inputs
            .iter()
            .filter_map(|(name, _)| ledger.fact(name));
        Ok(inputs
            .filter(|input| self.results.get(*input).is_none())
            .map(Fact::name)
            .collect())
    }

    /// Its inputs have been checked, unless they depend on it.
    fn check(&self, fact: Fact<'a>) -> Result<&Checked<'a>> {
        if let Some(done) = self.results.get(fact) {
            return Ok(done);
        }
        let known = |name: &str| self.results.get(self.view.ledger.fact(name)?);
        Ok(self
            .results
            .set(fact, check::check(self.view, fact, known)?))
    }

    /// What became of the last marker that `doc` lost, whether or not an entry lists it.
    pub fn last_losses(&self, checked: &Checked<'a>, doc: &str) -> Result<Vec<Loss>> {
        let inquiry = inquiry::Inquiry::new(self.view, checked.fact);
        let mut tracker = losses::Tracker::new(&inquiry, vec![&checked.value]);
        tracker.follow_last(doc)?;
        Ok(tracker.losses)
    }
}
