//! `sync --adopt`: makes the team's those of a fork's entries that the revision in hand rests on.

use super::exchange::{absorb, failure, fetch};
use super::{Exchange, Peer, Sent};
use crate::ledger::notes::{self, Tips};
use crate::ledger::store::{self, Contents};
use crate::ledger::{self, Entry};
use crate::repo::{RefKind, Repo};
use crate::workspace::{Purpose, Workspace};
use crate::{Error, Result, record, verify};

/// What is about to be adopted.
pub struct Adoption<'a> {
    pub entries: &'a [Entry],
    /// Those of them that weaken a guard or rest on someone's word.
    pub weakenings: Vec<verify::Change>,
    /// How many of the fork's entries belong to other work, or do not count.
    pub left: usize,
}

/// Shows an adoption before anything is written, and says whether to go on.
pub type Review<'a> = &'a dyn Fn(&Adoption) -> Result<bool>;

pub(super) fn adopt(repo: &Repo, fork: Peer, review: Review) -> Result<Exchange> {
    fetch(repo, &fork)?;
    let (repo, mut received) = (&repo.reopen()?, Vec::new());
    if let Some(theirs) = repo.reference(&fork.tracking)? {
        // Such lines might be the ones that matter.
        ledger::refuse_newer_format(repo, &[theirs], &Tips::read(repo)?.trusted())?;
        let workspace = Workspace::open(repo, Purpose::Verdict)?;
        let other_work = unmerged_branches(repo, &fork)?;
        received = verify::adoptable(&workspace, &|entry| {
            (other_work.iter()).any(|branch| entry.origin.branch.as_deref() == Some(branch))
        })?;
        for entry in &received {
            let screened = record::screen_entry(workspace.policy()?, entry);
            screened.map_err(|error| error.within(format_args!("the fork's {}", entry.name)))?;
        }
        let all = workspace.ledger.with(received.iter().cloned());
        let adoption = Adoption {
            entries: &received,
            weakenings: verify::weakenings(&all, &received),
            left: workspace.ledger.offered().len() - received.len(),
        };
        if !review(&adoption)? {
            return Err(Error::new("nothing was adopted"));
        }
        if !received.is_empty() {
            let ids: foldhash::HashSet<_> = received.iter().map(|entry| entry.id).collect();
            let is_taken = |entry: Option<&Entry>| entry.is_some_and(|it| ids.contains(&it.id));
            let local = absorb(repo)?;
            // The fork's commits are left behind, since their history holds the rest.
            let contents = Contents {
                parents: local.as_slice(),
                picked: Some((theirs, &is_taken)),
                lines: &[],
            };
            let (by, _lock) = (repo.signature_or_anonymous()?, repo.lock_writers()?);
            let commit = store::commit(repo, &contents, &by, "Adopt a fork's entries")?;
            notes::move_local(repo, local, commit, &by, "nothing was adopted")?;
        }
        notes::forget_forks(repo)?;
    }
    Ok(Exchange {
        peer: fork,
        received: received.len(),
        lacked: Sent::default(),
        pushed: false,
    })
}

/// The fork's branches whose tips are not in the history of `HEAD`.
fn unmerged_branches(repo: &Repo, fork: &Peer) -> Result<Vec<String>> {
    let listed = repo.remote_refs(&fork.address, RefKind::Branch)?;
    let listed = listed.map_err(|failed| failure("list the branches of", fork, &failed))?;
    let (head, mut unmerged) = (repo.resolve("HEAD")?, Vec::new());
    for (name, tip) in listed {
        if !repo.has(tip) || !repo.is_ancestor(tip, head)? {
            unmerged.extend(name.strip_prefix("refs/heads/").map(str::to_owned));
        }
    }
    Ok(unmerged)
}
