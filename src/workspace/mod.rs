//! A repository with its ledger, opened once and owned. Every command starts here, so none has to
//! remember that "could not check" must never look like "clean".

mod checkout;

pub use checkout::Checkout;

use std::sync::OnceLock;

use crate::command::Command;
use crate::ledger::{self, Ledger, notes};
use crate::policy::Policy;
use crate::repo::{Repo, Revision, Snapshot};
use crate::{Error, Result};

/// What the workspace is opened for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The answer passes for a verdict, so it is refused unless the whole picture is here.
    Verdict,
    /// The answer is help, and says what it may be missing.
    Advice,
    /// Entries will be built on it, so it leaves out those of forks.
    Write,
}

pub struct Workspace {
    pub repo: Repo,
    pub ledger: Ledger,
    policy: OnceLock<Result<Policy>>,
    /// Whether the team may have entries that this clone has never asked for.
    pub is_unfetched: bool,
    /// An editor's texts, by path, which the work tree reads as if they had been saved.
    pub unsaved: Vec<(crate::Str, String)>,
    purpose: Purpose,
}

impl Workspace {
    pub fn open(repo: &Repo, purpose: Purpose) -> Result<Self> {
        Self::with(
            repo,
            purpose,
            match purpose {
                Purpose::Write => Ledger::open_trusted,
                _ => Ledger::open,
            },
        )
    }

    /// For a verdict that others must be able to repeat, who will not have this clone's forks.
    pub fn open_without_forks(repo: &Repo, purpose: Purpose) -> Result<Self> {
        Self::with(repo, purpose, Ledger::open_trusted)
    }

    /// For the one write that must work whatever the ledger holds.
    pub fn open_to_redact(repo: &Repo) -> Result<Self> {
        Self::with(repo, Purpose::Write, Ledger::open_in_any_format)
    }

    /// Its ledger holds the policy's entries and no others, which costs the same at any size.
    pub fn open_policy(repo: &Repo, purpose: Purpose) -> Result<Self> {
        Self::with(repo, purpose, ledger::policy_only)
    }

    fn with(repo: &Repo, purpose: Purpose, read: fn(&Repo) -> Result<Ledger>) -> Result<Self> {
        let is_unfetched = is_unfetched(repo)?;
        if is_unfetched && purpose == Purpose::Verdict {
            return Err(unfetched());
        }
        Ok(Self {
            repo: repo.clone(),
            ledger: read(repo)?,
            policy: OnceLock::new(),
            is_unfetched,
            unsaved: Vec::new(),
            purpose,
        })
    }

    /// A policy that cannot be read is a finding, and the last one that can stays in force.
    pub fn policy(&self) -> Result<&Policy> {
        let policy = self.policy.get_or_init(|| self.ledger.readable_policy());
        policy.as_ref().map_err(Clone::clone)
    }

    pub fn snapshot(&self, revision: Revision) -> Result<Snapshot<'_>> {
        let snapshot = self.repo.snapshot(revision)?;
        if snapshot.commit.is_none()
            && self.purpose == Purpose::Verdict
            && self.repo.has_branches()?
        {
            return Err(Error::could_not_look(
                "could not check: HEAD names a branch that has no commit, and other branches exist",
            )
            .with_help("switch to one of them, or name a commit with --rev"));
        }
        for (path, text) in &self.unsaved {
            snapshot.lay_over(path, text);
        }
        Ok(snapshot)
    }
}

/// Why there is no verdict in a clone that has not fetched the ledger.
pub fn unfetched() -> Error {
    Error::could_not_look("could not check: this clone has never fetched its remote's ledger")
        .suggest(
            "fetch it once, even if the project has no facts yet",
            Command::Sync,
        )
}

/// Git does not clone notes, and a gate that forgot to fetch them must not be green for ever.
pub fn is_unfetched(repo: &Repo) -> Result<bool> {
    let remotes = repo.remotes();
    for remote in &remotes {
        if has_fetched(repo, remote)? {
            return Ok(false);
        }
    }
    Ok(!remotes.is_empty() && !repo.was_fetched_into(notes::LOCAL)?)
}

/// Whether this clone has ever read the ledger of `remote`, or learned that it has none.
pub fn has_fetched(repo: &Repo, remote: &str) -> Result<bool> {
    Ok(repo.config(&fetched_key(remote)).is_some()
        || repo.reference(&notes::tracking_ref(remote))?.is_some())
}

/// The setting that records a fetch, since a remote with no ledger leaves no ref to show for one.
pub fn fetched_key(remote: &str) -> String {
    format!("remote.{remote}.factFetched")
}
