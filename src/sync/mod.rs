//! Moves the ledger between clones: fetch, union, push, retry. Only a redaction is forced, under a lease.

mod adopt;
mod complete;
mod exchange;
mod mint;
mod peer;
mod plain;
mod withhold;

pub use adopt::{Adoption, Review};
pub use exchange::{Sent, absorb, fetch, publish, unpublished};
pub use mint::{Minted, mint};
pub use peer::{Peer, default_remote, forget_remotes, synced_remotes};
pub use plain::PlainPush;
pub use withhold::count_as_published;

use crate::command::Command;
use crate::ledger::notes::{self, Tips};
use crate::repo::Repo;
use crate::{Error, Result, ledger};

#[derive(Default)]
pub struct SyncOptions<'a> {
    /// A remote or a URL, as typed.
    pub with: Option<String>,
    pub push: bool,
    /// Make a fork's entries the team's.
    pub adopt: Option<Review<'a>>,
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
    /// How many entries it gave.
    pub received: usize,
    /// What the peer lacked: sent, if that was asked for.
    pub lacked: Sent,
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
        absorb(repo)?;
        return Ok(Synced::default());
    };
    let mut synced = Synced::default();
    let mut sources = vec![peer.clone()];
    // So that what one job read from a fork does not count in the next, on a runner that is reused.
    notes::forget_forks(repo)?;
    let last = if let Some(review) = options.adopt.filter(|_| peer.is_fork()) {
        let team = default_remote(repo)?;
        // The fork's entries are held against the team's latest.
        team.iter().try_for_each(|team| fetch(repo, team))?;
        synced.exchanges.push(adopt::adopt(repo, peer, review)?);
        let team = team.filter(|_| options.push);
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
        Sent {
            entries: unpublished(repo, &peer)?,
            ..Sent::default()
        }
    };
    let theirs = repo.reference(&peer.tracking)?;
    let mut received = match ledger::new_ids(repo, theirs.as_slice(), had.as_slice()) {
        // What a fork holds must not stop the team's checks.
        Err(_) if peer.is_fork() => Default::default(),
        other => other?,
    };
    // Publishing sends what other remotes gave too, which this one did not give.
    for sent in &lacked.entries {
        received.remove(&sent.id);
    }
    Ok(Exchange {
        received: received.len(),
        peer,
        lacked,
        pushed: push,
    })
}
