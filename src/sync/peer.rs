//! The other end: a configured remote, whose ledger is the team's, or a fork, whose ledger is not.

use crate::digest::Digest;
use crate::ledger::notes;
use crate::repo::Repo;
use crate::text::{brief, quoted};
use crate::{Error, Result, workspace};

#[derive(Debug, Clone)]
pub struct Peer {
    /// For people. It holds no credential.
    pub label: String,
    /// `None` for a fork.
    pub remote: Option<String>,
    /// Where its ledger is kept here.
    pub tracking: String,
    /// For git.
    pub(super) address: String,
}

impl Peer {
    pub fn remote(name: &str) -> Self {
        Self {
            label: brief(name).into_owned(),
            remote: Some(name.to_owned()),
            tracking: notes::tracking_ref(name),
            address: name.to_owned(),
        }
    }

    /// A URL that is a configured remote's is that remote, but is reached as typed: it may carry
    /// the credentials that the remote lacks.
    pub fn named(repo: &Repo, typed: &str) -> Result<Self> {
        let remotes = repo.remotes();
        if remotes.iter().any(|remote| remote == typed) {
            return Ok(Self::remote(typed));
        }
        let address = repo.typed_url(typed).ok_or_else(|| {
            Error::new(format!("{} is neither a remote nor a URL", brief(typed)))
                .with_help("`git remote -v` lists the remotes")
        })?;
        let location = repo.location(&address)?;
        for remote in &remotes {
            if repo.location(remote)? == location {
                return Ok(Self {
                    address,
                    ..Self::remote(remote)
                });
            }
        }
        Ok(Self {
            label: brief(&location).into_owned(),
            remote: None,
            tracking: notes::fork_ref(&Digest::of(&location).hex()[..12]),
            address,
        })
    }

    pub fn is_fork(&self) -> bool {
        self.remote.is_none()
    }

    /// Notes that its ledger has been fetched, and makes plain `git fetch` bring it from now on.
    pub(super) fn remember(&self, repo: &Repo) -> Result<()> {
        let Some(remote) = &self.remote else {
            return Ok(());
        };
        let (key, refspec) = (
            format!("remote.{remote}.fetch"),
            notes::refspec(&self.tracking),
        );
        // Unlike the tracking ref, the setting follows a remote that is renamed.
        let is_known = repo.config(&workspace::fetched_key(remote)).is_some();
        if is_known && repo.config_all(&key).contains(&refspec) {
            return Ok(());
        }
        let _lock = repo.lock_writers()?;
        if !is_known {
            repo.replace_config(&workspace::fetched_key(remote), "", "true")?;
        }
        // Replacing fixes the one that `git remote rename` leaves under the old name.
        repo.replace_config(&key, OURS, &refspec)
    }
}

/// Matches the refspec of any remote's ledger.
const OURS: &str = r"^\+refs/notes/facts\*:refs/notes/remotes/";

pub fn synced_remotes(repo: &Repo) -> Result<Vec<String>> {
    let mut synced = Vec::new();
    for remote in repo.remotes() {
        if notes::is_fetched_by_git(repo, &remote) || workspace::has_fetched(repo, &remote)? {
            synced.push(remote);
        }
    }
    Ok(synced)
}

/// Never the current branch's remote as such: that may be a stranger's fork, checked out for review.
pub fn default_remote(repo: &Repo) -> Result<Option<Peer>> {
    let mut remotes = repo.remotes();
    if let Some(chosen) = repo.config("fact.remote") {
        if !remotes.contains(&chosen) {
            return Err(Error::new(format!(
                "fact.remote is {}, which is not a remote",
                brief(&chosen)
            ))
            .with_help("git config --unset fact.remote"));
        }
        return Ok(Some(Peer::remote(&chosen)));
    }
    let synced = synced_remotes(repo)?;
    if !synced.is_empty() {
        remotes = synced;
    }
    match &remotes[..] {
        [] => Ok(None),
        [only] => Ok(Some(Peer::remote(only))),
        many if many.iter().any(|remote| remote == "origin") => Ok(Some(Peer::remote("origin"))),
        [first, ..] => Err(Error::new(format!(
            "any of these remotes could hold the team's ledger: {}",
            brief(&remotes.join(", "))
        ))
        .with_help(format!(
            "name one: git config fact.remote {}",
            quoted(first)
        ))),
    }
}

/// Takes the ledger's refspec out of the config, and says which remotes had one. No entry is lost.
pub fn forget_remotes(repo: &Repo) -> Result<Vec<String>> {
    let mut remotes = repo.remotes();
    remotes.retain(|remote| notes::is_fetched_by_git(repo, remote));
    for remote in &remotes {
        repo.unset_config(&format!("remote.{remote}.fetch"), OURS)?;
    }
    Ok(remotes)
}
