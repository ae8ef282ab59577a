//! One write: planned in memory, then one commit and one compare-and-swap, redone whole on a race.

use std::cell::{OnceCell, RefCell};
use std::fs::File;

use foldhash::{HashMap, HashSet};

use super::documents::{Attention, Documents, LineEdit};
use crate::error::Context;
use crate::ledger::notes::{self, NewLine};
use crate::ledger::{self, Entry, Ledger, Op};
use crate::policy::Policy;
use crate::repo::{Oid, Repo, Signature, Snapshot};
use crate::text::counted;
use crate::verify::{Checks, Verifier};
use crate::{Error, Result, Str};

const ATTEMPTS: usize = 50;

pub struct Draft<'r> {
    pub repo: &'r Repo,
    /// With the entries drafted up to the last [`Draft::settle`].
    pub ledger: Ledger,
    pub policy: Policy,
    /// The work tree, as it will be once the edits are saved.
    pub snapshot: Snapshot<'r>,
    pub by: Signature,
    pub(super) documents: RefCell<Documents>,
    pub(super) attention: RefCell<Vec<Attention>>,
    /// Lower-case names in use, with their true spelling.
    pub(super) names: OnceCell<HashMap<String, Str>>,
    drafted: RefCell<Vec<(Entry, NewLine)>>,
    /// The position in `drafted` of each name's last entry that is not in `ledger` yet.
    unsettled: RefCell<HashMap<Str, Vec<usize>>>,
    /// Queues this clone's writers, which would otherwise overwrite each other's edits of one
    /// document.
    lock: File,
}

/// What a write did, or with a dry run, would do.
#[derive(Debug, Default)]
pub struct Written {
    pub entries: Vec<Entry>,
    pub edits: Vec<LineEdit>,
    /// What is left for a person.
    pub attention: Vec<Attention>,
    /// New files that a directory or glob would take in, and that were not counted.
    pub left_out: Vec<Str>,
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
        let tip = draft.ledger.local_tip;
        if let Some(commit) = draft.commit(tip.as_slice())?
            && !repo.swap_ref(notes::LOCAL, tip, commit, &draft.by)?
        {
            continue;
        }
        return Ok((result, draft.finish()?));
    }
    Err(Error::new(
        "the ledger or a document kept changing during the write, so nothing was written",
    )
    .with_help("try again"))
}

impl<'r> Draft<'r> {
    pub fn open(repo: &'r Repo) -> Result<Self> {
        let (by, lock) = (repo.signature()?, repo.lock_writers()?);
        let ledger = Ledger::open_trusted(repo)?;
        Ok(Self {
            repo,
            // A stored policy that this version cannot read must not stop anyone from replacing it.
            policy: ledger.policy().or_else(|_| Policy::load(&[]))?,
            ledger,
            snapshot: repo.snapshot_for_writing()?,
            by,
            documents: RefCell::default(),
            attention: RefCell::default(),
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
    pub fn checking<T>(&self, work: impl for<'a> FnOnce(&'a Checks<'a>) -> Result<T>) -> Result<T> {
        self.repo.root()?;
        let today = crate::verify::today().max(ledger::utc_day(self.by.when));
        let verifier = Verifier::new(&self.ledger, &self.policy, &self.snapshot, today)?;
        let checks = Checks::new(&verifier);
        work(&checks)
    }

    /// Drafts an entry that follows everything known of `name`.
    pub fn append(&self, name: &str, note: Option<&str>, op: Op) -> Result<()> {
        let (mut drafted, mut unsettled) = (self.drafted.borrow_mut(), self.unsettled.borrow_mut());
        let unsettled = unsettled.entry(name.into()).or_default();
        let heads = match unsettled.last() {
            Some(at) => vec![&drafted[*at].0],
            None => ledger::heads(self.ledger.named(name)),
        };
        let mut entry = Entry {
            id: Default::default(),
            name: name.into(),
            seq: heads.iter().map(|head| head.seq).max().unwrap_or(0) + 1,
            prev: heads.iter().map(|head| head.id).collect(),
            at: self.by.when,
            by: self.by.who.as_str().into(),
            note: note.filter(|note| !note.trim().is_empty()).map(Str::from),
            op,
            from_fork: false,
        };
        super::screen::entry(&self.policy, &entry)?;
        let line = NewLine::seal(self.repo, &mut entry)?;
        unsettled.push(drafted.len());
        drafted.push((entry, line));
        Ok(())
    }

    /// Makes the drafted entries part of `ledger`.
    pub fn settle(&mut self) {
        let drafted = self.drafted.get_mut();
        self.ledger.add(
            self.unsettled
                .get_mut()
                .drain()
                .flat_map(|(_, all)| all)
                .map(|at| drafted[at].0.clone()),
        );
    }

    /// Gives `work` the items that depend on no other, then those that depend only on these, and
    /// so on, each round seeing what the last one drafted.
    pub(super) fn in_rounds<T>(
        &mut self,
        mut items: Vec<T>,
        name_and_inputs: impl Fn(&T) -> (&str, &[Str]),
        mut work: impl for<'a> FnMut(&Draft, &'a Checks<'a>, Vec<T>) -> Result<()>,
    ) -> Result<()> {
        while !items.is_empty() {
            let open: HashSet<Str> = items
                .iter()
                .map(|item| name_and_inputs(item).0.into())
                .collect();
            let is_ready = |item: &mut T| {
                !name_and_inputs(item)
                    .1
                    .iter()
                    .any(|input| open.contains(input))
            };
            let mut ready: Vec<T> = items.extract_if(.., is_ready).collect();
            if ready.is_empty() {
                // A cycle, which `work` will come upon and report.
                ready.append(&mut items);
            }
            self.checking(|checks| work(self, checks, ready))?;
            self.settle();
        }
        Ok(())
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
        notes::commit(self.repo, parents, &lines, &self.by, message.trim_end()).map(Some)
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
            attention: self.attention.into_inner(),
            left_out: self.snapshot.left_out(),
        }
    }
}
