//! One write: planned in memory, then one commit and one compare-and-swap, redone whole on a race.

use std::cell::{OnceCell, RefCell};
use std::fs::File;

use foldhash::{HashMap, HashSet};

use super::Reason;
use super::documents::{Attention, Documents, LineEdit};
use crate::digest::Digest;
use crate::error::Context;
use crate::expr::Value;
use crate::ledger::store::{self, Contents, NewLine};
use crate::ledger::{self, Action, BranchLine, Entry, Op, Scope, Trace, line, notes};
use crate::marker::Placed;
use crate::policy::Policy;
use crate::repo::{LocalSet, Oid, Repo, Revision, Signature, Snapshot};
use crate::text::counted;
use crate::verify::{Verifier, View, rest_of_branch};
use crate::workspace::{Checkout, Purpose, Workspace};
use crate::{Error, Result, Str};

const ATTEMPTS: usize = 50;

pub struct Draft<'r> {
    pub repo: &'r Repo,
    /// With the entries drafted up to the last [`Draft::settle`].
    pub workspace: Workspace,
    /// The work tree, as it will be once the edits are saved.
    pub snapshot: Snapshot<'r>,
    pub by: Signature,
    pub(super) documents: RefCell<Documents>,
    pub(super) attention: RefCell<Vec<Attention>>,
    pub(super) placed: RefCell<Vec<Placed>>,
    /// The files that say what the project does with its pages.
    pub(super) settings: OnceCell<Vec<(Str, Oid)>>,
    /// The values that this write gives to facts that others may depend on.
    pub(super) values: RefCell<HashMap<Str, Value>>,
    checkout: OnceCell<Checkout>,
    rest_of_branch: OnceCell<Vec<BranchLine>>,
    /// The names in use, in lower case and in order, with their true spelling.
    pub(super) names: OnceCell<Vec<(Str, Str)>>,
    /// What [`LocalSet::Declared`] holds, and what this write adds to it.
    pub(super) declared: OnceCell<HashSet<Digest>>,
    pub(super) declaring: RefCell<Vec<Digest>>,
    /// Why the team's policy cannot be read, if it cannot.
    unreadable_policy: Option<Error>,
    drafted: RefCell<Vec<(Entry, NewLine)>>,
    /// The position in `drafted` of each name's last entry that is not in `ledger` yet.
    unsettled: RefCell<HashMap<Str, Vec<usize>>>,
    /// Queues this clone's writers, which would otherwise overwrite each other's edits of one
    /// document.
    lock: File,
    _temporary_files: File,
}

/// What an entry keeps of its branch's work.
#[derive(Default)]
pub(super) struct Signs {
    pub carried_by: Vec<Trace>,
    pub alongside: Vec<BranchLine>,
    pub is_early: bool,
}

/// What a write did, or with a dry run, would do.
#[derive(Debug, Default)]
pub struct Written {
    pub entries: Vec<Entry>,
    pub edits: Vec<LineEdit>,
    /// The new citations.
    pub placed: Vec<Placed>,
    /// What is left for a person.
    pub attention: Vec<Attention>,
    /// New files that a directory or glob would take in, and that were not counted.
    pub left_out: Vec<Str>,
    /// Whether the team may have entries that the write did not see.
    pub is_unfetched: bool,
}

/// Runs `plan` and stores what it drafted. `plan` runs again if another writer got there first.
pub fn transact<T>(
    repo: &Repo,
    dry_run: bool,
    mut plan: impl FnMut(&mut Draft) -> Result<T>,
) -> Result<(T, Written)> {
    for _ in 0..ATTEMPTS {
        let mut draft = Draft::open(repo)?;
        let result = plan(&mut draft)?;
        if dry_run {
            return Ok((result, draft.summary()));
        }
        if !draft.stage()? {
            continue;
        }
        let tip = draft.workspace.ledger.local_tip;
        if let Some(commit) = draft.commit(tip.as_slice())?
            && !repo.swap_ref(notes::LOCAL, tip, commit, &draft.by)?
        {
            continue;
        }
        return Ok((result, draft.finish()?));
    }
    Err(Error::new(
        "the ledger or a document kept changing while this command ran, so nothing was written",
    )
    .with_help("try again"))
}

impl<'r> Draft<'r> {
    pub fn open(repo: &'r Repo) -> Result<Self> {
        Self::over(repo, || Workspace::open(repo, Purpose::Write))
    }

    /// `open` runs once the other writers are done.
    pub(super) fn over(repo: &'r Repo, open: impl FnOnce() -> Result<Workspace>) -> Result<Self> {
        let (by, lock) = (repo.signature()?, repo.lock_writers()?);
        let workspace = open()?;
        workspace.policy()?;
        let is_unreadable = !workspace.ledger.unreadable_policies().is_empty();
        Ok(Self {
            unreadable_policy: is_unreadable
                .then(|| workspace.ledger.policy().err())
                .flatten(),
            _temporary_files: repo.claim_temporary_files()?,
            declared: OnceCell::new(),
            declaring: RefCell::default(),
            repo,
            workspace,
            values: RefCell::default(),
            checkout: OnceCell::new(),
            rest_of_branch: OnceCell::new(),
            snapshot: repo.snapshot_for_writing()?,
            by,
            documents: RefCell::default(),
            attention: RefCell::default(),
            placed: RefCell::default(),
            settings: OnceCell::new(),
            names: OnceCell::new(),
            drafted: RefCell::default(),
            unsettled: RefCell::default(),
            lock,
        })
    }

    /// Lets other writers go on during `wait`. If one does, this draft's swap fails and it is redone.
    pub(crate) fn unlocked<T>(&self, wait: impl FnOnce() -> Result<T>) -> Result<T> {
        self.lock.unlock().context(|| "cannot unlock the ledger")?;
        let result = wait();
        self.lock.lock().context(|| "cannot lock the ledger")?;
        result
    }

    /// Lends `work` the facts as they stand in the work tree.
    pub fn checking<T>(
        &self,
        work: impl for<'a> FnOnce(&'a Verifier<'a>) -> Result<T>,
    ) -> Result<T> {
        self.repo.root()?;
        let view = View::new(
            &self.workspace.ledger,
            self.policy(),
            &self.snapshot,
            self.today(),
        )?;
        work(&Verifier::new(&view))
    }

    pub(super) fn policy(&self) -> &Policy {
        self.workspace
            .policy()
            .expect("it was read when the draft was opened")
    }

    pub(super) fn today(&self) -> jiff::civil::Date {
        crate::verify::today().max(ledger::utc_day(self.by.when))
    }

    pub(super) fn checkout(&self) -> Result<&Checkout> {
        match self.checkout.get() {
            Some(known) => Ok(known),
            None => Checkout::read(self.repo).map(|read| self.checkout.get_or_init(|| read)),
        }
    }

    /// Empty on the default branch.
    pub(super) fn rest_of_branch(&self) -> Result<&[BranchLine]> {
        if let Some(known) = self.rest_of_branch.get() {
            return Ok(known);
        }
        let checkout = self.checkout()?;
        let lines = match checkout.start {
            Some(start) if !checkout.origin.is_default_branch() => {
                rest_of_branch(&self.repo.snapshot(Revision::Commit(start))?)?
            }
            _ => Vec::new(),
        };
        Ok(self.rest_of_branch.get_or_init(|| lines))
    }

    /// Drafts an entry that follows everything known of `name`.
    pub fn append(&self, name: &str, note: Option<&str>, op: Op) -> Result<()> {
        self.append_carried(name, &Reason::noting(note), op, Signs::default())
    }

    pub(super) fn append_carried(
        &self,
        name: &str,
        reason: &Reason,
        op: Op,
        signs: Signs,
    ) -> Result<()> {
        // Its rules may be what keeps a secret out, so only what repairs the ledger goes on without them.
        let is_repair = matches!(op, Op::Policy { .. } | Op::SetAside { .. } | Op::Redact(_));
        if let Some(why) = self.unreadable_policy.as_ref().filter(|_| !is_repair) {
            return Err(why.clone());
        }
        let mut origin = self.checkout()?.origin.clone();
        origin.scope = reason
            .everywhere
            .then_some(Scope::Everywhere)
            .or(origin.scope);
        let (mut drafted, mut unsettled) = (self.drafted.borrow_mut(), self.unsettled.borrow_mut());
        let unsettled = unsettled.entry(name.into()).or_default();
        let ledger = &self.workspace.ledger;
        let known = match unsettled.last() {
            Some(at) => std::slice::from_ref(&drafted[*at].0),
            None => ledger.named(name),
        };
        let heads = ledger::heads(known).into_iter().map(|head| head.id);
        let mut entry = Entry {
            id: Default::default(),
            name: name.into(),
            seq: line::LAST_SEQ.min(known.last().map_or(0, |last| last.seq) + 1),
            prev: heads
                .chain(ledger.redactions.of_fact(name).iter().copied())
                .collect(),
            at: self.by.when,
            by: self.by.who.as_str().into(),
            note: reason
                .note
                .as_deref()
                .filter(|note| !note.trim().is_empty())
                .map(Str::from),
            op,
            origin,
            carried_by: signs.carried_by,
            alongside: signs.alongside,
            is_early: signs.is_early,
            from_fork: false,
        };
        super::screen::entry(self.policy(), &entry)?;
        let line = NewLine::seal(self.repo, &mut entry, ledger.fact(name))?;
        if line.text.len() > line::LIMIT {
            let message = format!("the entry is over the limit of {} MiB", line::LIMIT >> 20);
            return Err(Error::new(message).within(name.trim_start_matches(':')));
        }
        unsettled.push(drafted.len());
        drafted.push((entry, line));
        Ok(())
    }

    pub(super) fn last_entry(&self) -> Option<Entry> {
        self.drafted.borrow().last().map(|(entry, _)| entry.clone())
    }

    /// Makes the drafted entries part of `ledger`.
    pub fn settle(&mut self) {
        let drafted = self.drafted.get_mut();
        self.workspace.ledger.add(
            self.unsettled
                .get_mut()
                .drain()
                .flat_map(|(_, all)| all)
                .map(|at| drafted[at].0.clone()),
        );
    }

    /// Stores a commit of the drafted entries on `parents`, if there are any. No ref moves.
    pub fn commit(&self, parents: &[Oid]) -> Result<Option<Oid>> {
        self.commit_saying(parents, "")
    }

    /// The same, with `remark` as the body of the message.
    pub fn commit_saying(&self, parents: &[Oid], remark: &str) -> Result<Option<Oid>> {
        let drafted = self.drafted.borrow();
        let subject = match &drafted[..] {
            [] => return Ok(None),
            [(entry, _)] => format!("Record {}", entry.name.trim_start_matches(':')),
            many => format!("Record {}", counted(many.len(), "line")),
        };
        let lines: Vec<NewLine> = drafted.iter().map(|(_, line)| line.clone()).collect();
        let message = format!("{subject}\n\n{remark}");
        // A minted fact is published as it is made.
        let added = drafted.iter().filter(|(entry, _)| {
            (entry.attestation()).is_some_and(|it| it.from.is_none() && it.action != Action::Mint)
        });
        let added: Vec<_> = added.map(|(entry, _)| entry.id).collect();
        LocalSet::Unpublished.add(self.repo, &added)?;
        LocalSet::Declared.add(self.repo, &self.declaring.borrow())?;
        let contents = Contents {
            parents,
            lines: &lines,
            picked: None,
        };
        store::commit(self.repo, &contents, &self.by, message.trim_end()).map(Some)
    }

    /// Readies the edited documents for [`Draft::finish`]. False if one has changed since it was read.
    pub fn stage(&self) -> Result<bool> {
        self.documents.borrow_mut().stage(self.repo)
    }

    /// What was drafted, with every document left as it is.
    pub fn forget_edits(self) -> Written {
        Written {
            edits: Vec::new(),
            ..self.summary()
        }
    }

    /// Saves the edited documents. Call it once the entries are in the ledger.
    pub fn finish(self) -> Result<Written> {
        self.documents.borrow_mut().save(self.repo)?;
        Ok(self.summary())
    }

    fn summary(self) -> Written {
        Written {
            entries: self
                .drafted
                .into_inner()
                .into_iter()
                .map(|(entry, _)| entry)
                .collect(),
            edits: self.documents.into_inner().edits(),
            placed: self.placed.into_inner(),
            attention: self.attention.into_inner(),
            left_out: self.snapshot.left_out(),
            is_unfetched: self.workspace.is_unfetched,
        }
    }
}
