//! A fact that was added and retired before any push is a mistake taken back, and is never published.

use foldhash::HashSet;

use crate::digest::Digest;
use crate::ledger::notes::{self, Tips};
use crate::ledger::store::{self, Contents};
use crate::ledger::{Entry, Ledger};
use crate::repo::{LocalSet, Repo, Revision};
use crate::verify::{self, Request, Status};
use crate::workspace::{Purpose, Workspace};
use crate::{Result, Str};

/// The facts that no push has carried yet. That a remote lacks one is not enough to go by, since the
/// remote may have been rewound.
pub(super) struct Unpublished {
    first_entries: HashSet<Digest>,
    pub withheld: Vec<Str>,
}

impl Unpublished {
    /// Takes those that are retired out of the local ledger, and out of its history.
    pub fn withhold_retired(repo: &Repo) -> Result<Self> {
        let _lock = repo.lock_writers()?;
        let withheld = retired_unpublished(repo)?;
        let tips = Tips::read(repo)?;
        if let Some(local) = tips.local.filter(|_| !withheld.is_empty()) {
            let keeps = |it: Option<&Entry>| it.is_none_or(|it| !withheld.contains(&it.name));
            let contents = Contents {
                parents: &repo.independent(tips.of_remotes().into_iter())?,
                picked: Some((local, &keeps)),
                lines: &[],
            };
            let by = repo.signature_or_anonymous()?;
            let commit = store::commit(repo, &contents, &by, "Record unpublished lines")?;
            notes::move_local(repo, Some(local), commit, &by, "nothing was published")?;
        }
        Ok(Self {
            first_entries: LocalSet::Unpublished.read(repo)?,
            withheld,
        })
    }

    /// The others count as published from before `push` starts, since it may be killed after the
    /// peer has them. To drop such a fact would lose only its retirement.
    pub fn publish_rest<T>(&self, repo: &Repo, push: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.first_entries.is_empty() {
            return push();
        }
        count_as_published(repo, &self.first_entries)?;
        push().or_else(|error| {
            let _lock = repo.lock_writers()?;
            LocalSet::Unpublished.add(repo, &Vec::from_iter(self.first_entries.iter().copied()))?;
            Err(error)
        })
    }
}

/// Facts that start with one of `entries` are never withheld from now on.
pub fn count_as_published(repo: &Repo, entries: &HashSet<Digest>) -> Result<()> {
    let _lock = repo.lock_writers()?;
    LocalSet::Unpublished.remove(repo, entries)
}

/// The names of the facts to withhold.
pub(super) fn retired_unpublished(repo: &Repo) -> Result<Vec<Str>> {
    let first_entries = LocalSet::Unpublished.read(repo)?;
    if first_entries.is_empty() {
        return Ok(Vec::new());
    }
    let tips = Tips::read(repo)?;
    let new = Ledger::beyond(repo, tips.local.as_slice(), &tips.of_remotes())?;
    let retired = (new.facts())
        .filter(|fact| fact.was_retired_last() && first_entries.contains(&fact.first().entry.id));
    unneeded(repo, &new, retired.map(|it| it.name().into()).collect())
}

/// Those of `names` that have no entry but the `new` ones, and that no branch of this clone still
/// checks or cites: a retirement may be waiting for a merge or a commit.
fn unneeded(repo: &Repo, new: &Ledger, mut names: Vec<Str>) -> Result<Vec<Str>> {
    if names.is_empty() {
        return Ok(names);
    }
    let repo = &repo.reopen()?;
    repo.promisor()
        .inspect(|remote| repo.fetch_missing_from(remote));
    let workspace = Workspace::open_without_forks(repo, Purpose::Advice)?;
    names.retain(|name| workspace.ledger.named(name).len() == new.named(name).len());
    let branches = repo.refs("refs/heads/")?.into_iter().map(|(_, tip)| tip);
    for tip in branches.chain(repo.head()?).collect::<HashSet<_>>() {
        let request = Request::new(Revision::Commit(tip));
        names = verify::checking(&workspace, &request, |verifier| {
            let mut unneeded = Vec::new();
            for name in names {
                let checked = verifier.named(&name)?;
                let is_checked = checked.retired.is_none() && checked.status != Status::Elsewhere;
                if !is_checked && verifier.view.citations.of(&name).is_empty() {
                    unneeded.push(name);
                }
            }
            Ok(unneeded)
        })?;
    }
    Ok(names)
}
