//! Moves the ledger between clones: fetch, union, push, retry. Nothing is ever forced.

mod complete;
mod exchange;
mod mint;
mod peer;

pub use exchange::{absorb, fetch, publish, unpublished};
pub use mint::{Minted, mint};
pub use peer::{Peer, default_remote, forget_remotes, synced_remotes};

use crate::command::Command;
use crate::ledger::notes::{self, Tips};
use crate::ledger::{Entry, Ledger};
use crate::repo::Repo;
use crate::{Error, Result};

#[derive(Debug, Default)]
pub struct SyncOptions {
    /// A remote or a URL, as typed.
    pub with: Option<String>,
    pub push: bool,
    /// Make a fork's entries the team's.
    pub adopt: bool,
    /// Also fetch what `verify --base` would need.
    pub base: Option<String>,
}

#[derive(Debug, Default)]
pub struct Synced {
    /// In the order met. Empty where there is no remote.
    pub exchanges: Vec<Exchange>,
    /// Why the verdict may still differ from a full clone's.
    pub notices: Vec<String>,
}

#[derive(Debug)]
pub struct Exchange {
    pub peer: Peer,
    pub received: Vec<Entry>,
    /// What the peer lacked: sent, if that was asked for.
    pub lacked: Vec<Entry>,
    pub pushed: bool,
}

/// "1 entry", "2 entries".
pub fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}

pub fn sync(repo: &Repo, options: &SyncOptions) -> Result<Synced> {
    let repo = &repo.reopen()?;
    let peer = match &options.with {
        Some(typed) => Some(Peer::named(repo, typed)?),
        None => default_remote(repo)?,
    };
    let Some(peer) = peer else {
        if options.push {
            return Err(Error::new("there is no remote to sync with")
                .with_help("git remote add origin URL"));
        }
        absorb(repo, None)?;
        return Ok(Synced::default());
    };
    let mut synced = Synced::default();
    let mut sources = vec![peer.clone()];
    let last = if peer.is_fork() && options.adopt {
        synced.exchanges.push(adopt(repo, peer)?);
        let team = default_remote(repo)?.filter(|_| options.push);
        team.map(|team| exchange(repo, team, true)).transpose()?
    } else {
        Some(exchange(repo, peer, options.push)?)
    };
    synced.exchanges.extend(last);
    if sources[0].is_fork() {
        // The team's remote first: a fork may be deleted, and its tags are not the team's.
        sources.splice(0..0, default_remote(repo).ok().flatten());
    }
    synced.notices = complete::for_verdict(repo, &sources, options.base.as_deref())?;
    if Tips::read(repo)?.trusted().is_empty() {
        // In a clone of one's own fork, the facts are likely to be upstream.
        let asked = |remote: &String| {
            sources
                .iter()
                .any(|peer| peer.remote.as_ref() == Some(remote))
        };
        let others = repo.remotes().into_iter().filter(|remote| !asked(remote));
        synced.notices.extend(others.take(1).map(|other| {
            let fetch = Command::SyncFetch {
                from: Some(other.into()),
                base: None,
            };
            format!("no ledger was found; if the team's is on another remote: {fetch}")
        }));
    }
    Ok(synced)
}

fn exchange(repo: &Repo, peer: Peer, push: bool) -> Result<Exchange> {
    let had = repo.reference(notes::LOCAL)?;
    fetch(repo, &peer)?;
    let lacked = if push {
        publish(repo, &peer)?
    } else {
        unpublished(repo, &peer)?
    };
    let theirs = repo.reference(&peer.tracking)?;
    let received = Ledger::beyond(repo, theirs.as_slice(), had.as_slice());
    let received = match received {
        // What a fork holds must not stop the team's checks.
        Err(_) if peer.is_fork() => Vec::new(),
        other => other?.entries().to_vec(),
    };
    // Publishing sends what other remotes gave too, which this one did not give.
    let sent: foldhash::HashSet<_> = lacked.iter().map(|entry| entry.id).collect();
    Ok(Exchange {
        received: (received.into_iter())
            .filter(|entry| !sent.contains(&entry.id))
            .collect(),
        peer,
        lacked,
        pushed: push,
    })
}

fn adopt(repo: &Repo, fork: Peer) -> Result<Exchange> {
    fetch(repo, &fork)?;
    let theirs = repo.reference(&fork.tracking)?;
    let taken = Ledger::beyond(repo, theirs.as_slice(), &Tips::read(repo)?.trusted())?;
    absorb(repo, theirs)?;
    if let Some(tip) = theirs {
        repo.delete_ref(&fork.tracking, tip)?;
    }
    Ok(Exchange {
        peer: fork,
        received: taken.entries().to_vec(),
        lacked: Vec::new(),
        pushed: false,
    })
}
