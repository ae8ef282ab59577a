//! The three moves: fetch a peer's ledger, take it into ours, and push ours.

use std::time::Duration;

use super::Peer;
use super::withhold::Unpublished;
use crate::command::Command;
use crate::error::ErrorKind;
use crate::ledger::notes::{self, Tips};
use crate::ledger::store::{self, Contents};
use crate::ledger::{self, Entry, Ledger};
use crate::repo::{Extent, FailedTransfer, Gaps, Oid, Repo};
use crate::text::visible;
use crate::verify::{self, Change};
use crate::{Error, Result, Str};

/// What a peer was given.
#[derive(Debug, Default)]
pub struct Sent {
    pub entries: Vec<Entry>,
    /// Those of them that weaken a guard or rest on someone's word.
    pub weakenings: Vec<Change>,
    /// Facts that were retired before they were ever published, and were dropped instead.
    pub withheld: Vec<Str>,
}

impl Sent {
    pub(super) fn of(repo: &Repo, entries: Vec<Entry>) -> Result<Self> {
        // What an entry was before takes the whole ledger to tell, and most pushes have no such entry.
        let weakenings = match entries.iter().any(verify::may_weaken) {
            true => verify::weakenings(&Ledger::open_trusted(&repo.reopen()?)?, &entries),
            false => Vec::new(),
        };
        Ok(Self {
            entries,
            weakenings,
            withheld: Vec::new(),
        })
    }
}

/// Each lost race is someone else's win, so this many means a crowd far past any team.
pub(super) const RACES: u32 = 200;

/// Brings the peer's ledger, and takes it into ours unless it is a fork's.
pub fn fetch(repo: &Repo, peer: &Peer) -> Result<()> {
    fetch_or(repo, peer, |failed| {
        nothing_lost(failure("fetch the ledger from", peer, failed))
    })
}

/// `explain` makes the error for a peer that cannot be fetched from.
fn fetch_or(repo: &Repo, peer: &Peer, explain: impl Fn(&FailedTransfer) -> Error) -> Result<()> {
    let prepared = gaps(repo).and_then(|gaps| {
        // If the remote was rewound, what `git pull` brought earlier is about to be overwritten.
        if !gaps.objects {
            absorb(repo)?;
        }
        Ok(gaps)
    });
    let gaps = match prepared {
        // What was pulled is refused. This fetch may bring the fix, and if not it is refused below.
        Err(error) if error.kind() == ErrorKind::Invalid => Gaps::default(),
        other => other?,
    };
    let refspec = [notes::refspec(&peer.tracking)];
    for attempt in 0.. {
        let before = repo.reference(&peer.tracking)?;
        let Err(failed) = repo.fetch(&peer.address, &refspec, Extent::Mirror(gaps))? else {
            break;
        };
        // In any language, git names the ref that another process of this clone got to first.
        let contended = failed.reason.iter().any(|it| it.contains(&peer.tracking));
        let moved = repo.reference(&peer.tracking)? != before;
        let retries = if moved {
            RACES
        } else {
            5 * u32::from(contended)
        };
        if attempt >= retries {
            let lock = repo.leftover_lock(&peer.tracking);
            return Err(lock.unwrap_or_else(|| explain(&failed)));
        }
        pause(attempt);
    }
    peer.remember(repo)?;
    // The shallow boundary may have moved.
    absorb(&repo.reopen()?).map(drop)
}

fn nothing_lost(error: Error) -> Error {
    let advice = "every entry is still in this clone; fix what git says, then run";
    error.suggest(advice, Command::Sync)
}

/// What a filtered or shallow `git pull` left out of the ledger.
fn gaps(repo: &Repo) -> Result<Gaps> {
    let tips = Tips::read(repo)?;
    let tips: Vec<_> = tips.local.into_iter().chain(tips.tracking).collect();
    Ok(Gaps {
        objects: repo.lacks_objects(&tips)?,
        history: !repo.cut_roots(&tips, None)?.is_empty(),
    })
}

/// Advances the local ref, which plain `git notes` reads, to one whole commit that holds every
/// line of the team's ledgers. Returns where it is then.
pub fn absorb(repo: &Repo) -> Result<Option<Oid>> {
    let _lock = repo.lock_writers()?;
    let by = repo.signature_or_anonymous()?;
    for _ in 0..RACES {
        let tips = Tips::list(repo)?;
        let mut usable = Vec::from_iter(tips.local);
        for tip in tips.of_remotes() {
            // Lines that plain git removed may lie behind the cut, and a whole commit would hide them for good.
            let is_cut = !notes::is_whole(repo, tip)? && !repo.cut_roots(&[tip], None)?.is_empty();
            // What a filtered pull left out, a remote that was rewound can no longer give.
            if !is_cut && (tips.tracking.contains(&tip) || !repo.lacks_objects(&[tip])?) {
                usable.push(tip);
            }
        }
        let heads = repo.independent(usable.into_iter())?;
        if heads.is_empty() {
            return Ok(None);
        }
        ledger::refuse_newer_format(repo, &heads, tips.local.as_slice())?;
        // That a later commit holds all of our lines is only its writer's word.
        let passed = tips.local.filter(|local| !heads.contains(local));
        let all = |_: Option<&Entry>| true;
        let contents = Contents {
            parents: &heads,
            picked: passed.map(|local| (local, &all as store::Filter)),
            lines: &[],
        };
        let union = store::commit(repo, &contents, &by, "Merge ledgers")?;
        if tips.local != Some(union) && !repo.swap_ref(notes::LOCAL, tips.local, union, &by)? {
            continue;
        }
        let left = tips.local.filter(|local| *local != union).into_iter();
        for old in left.chain(tips.former()) {
            if ledger::redactions(repo, &[old])?.ids != ledger::redactions(repo, &[union])?.ids {
                notes::forget_old_copies(repo)?;
                break;
            }
        }
        tips.forget_former(repo)?;
        return Ok(Some(union));
    }
    Err(Error::new("the ledger kept changing during the merge").with_help("try again"))
}

/// The team's entries that the peer lacked when it was last heard from. Needs no network.
pub fn unpublished(repo: &Repo, peer: &Peer) -> Result<Vec<Entry>> {
    let theirs = repo.reference(&peer.tracking)?;
    let ours = Tips::read(repo)?.trusted();
    Ok(Ledger::beyond(repo, &ours, theirs.as_slice())?.into_entries())
}

/// Pushes until the peer has all that we have.
pub fn publish(repo: &Repo, peer: &Peer) -> Result<Sent> {
    if gaps(repo)? != Gaps::default() {
        fetch(repo, peer)?;
    }
    let repo = &repo.reopen()?;
    absorb(repo)?;
    let unpublished = Unpublished::withhold_retired(repo)?;
    let entries = unpublished.publish_rest(repo, || push_all(repo, peer))?;
    Ok(Sent {
        withheld: unpublished.withheld,
        ..Sent::of(repo, entries)?
    })
}

/// Returns the entries that the peer lacked.
fn push_all(repo: &Repo, peer: &Peer) -> Result<Vec<Entry>> {
    for attempt in 0..RACES {
        let theirs = repo.reference(&peer.tracking)?;
        let Some(mut ours) = absorb(repo)? else {
            return Ok(Vec::new());
        };
        if let Some(fork) = theirs.filter(|_| peer.is_fork()) {
            // This commit is for the fork alone: no ref of the team's follows it.
            ours = match repo.independent([fork, ours].into_iter())?[..] {
                [only] => only,
                ref parents => {
                    let contents = Contents {
                        parents,
                        ..Contents::default()
                    };
                    let by = repo.signature_or_anonymous()?;
                    store::commit(repo, &contents, &by, "Merge ledgers")?
                }
            };
        }
        if theirs == Some(ours) {
            return Ok(Vec::new());
        }
        let lacked = Ledger::beyond(repo, &[ours], theirs.as_slice())?;
        if offer(repo, peer, theirs, ours)? {
            // The push is in the reflog, where it looks like a rewind.
            absorb(repo)?;
            return Ok(lacked.into_entries());
        }
        pause(attempt);
    }
    Err(crowded(peer))
}

/// A peer's history is replaced only after a redaction, and only by a commit that has every other
/// entry of it. The lease makes the push fail if the peer has gained one since.
fn lease(repo: &Repo, theirs: Option<Oid>, commit: Oid) -> Result<Option<Oid>> {
    let Some(theirs) = theirs else {
        return Ok(None);
    };
    let replaces = !ledger::redactions(repo, &[commit])?.is_empty()
        && !repo.is_ancestor(theirs, commit)?
        && Ledger::beyond(repo, &[theirs], &[commit])?.entry_count() == 0;
    Ok(replaces.then_some(theirs))
}

pub(super) fn crowded(peer: &Peer) -> Error {
    Error::new(format!(
        "the ledger on {} changed {RACES} times during the push",
        peer.label
    ))
    .with_help("try again")
}

/// Offers `commit` to a peer that was at `theirs`. False if someone else got there first, in which
/// case their entries have been fetched.
///
/// What happened is read from the peer's ref and never from git's wording, which varies with
/// language, version and server, and says nothing when the answer to a good push is lost.
pub(super) fn offer(repo: &Repo, peer: &Peer, theirs: Option<Oid>, commit: Oid) -> Result<bool> {
    let (mut attempt, lease) = (0, lease(repo, theirs, commit)?);
    loop {
        let remote = peer.remote.as_deref();
        let pushed = repo.push(&peer.address, remote, commit, notes::LOCAL, lease)?;
        let Err(failed) = pushed else {
            track(repo, peer, theirs, commit)?;
            return Ok(true);
        };
        let refused = failure("push the ledger to", peer, &failed);
        let refused = match lease.is_some() && failed.rejected {
            true => refused.suggest(
                "a redaction replaces the ledger's history, so let the remote take a forced push of refs/notes/facts, then run",
                Command::Sync,
            ),
            false => nothing_lost(refused),
        };
        fetch_or(repo, peer, |_| refused.clone())?;
        let now = repo.reference(&peer.tracking)?;
        if now != theirs {
            return now.map_or(Ok(false), |now| repo.is_ancestor(commit, now));
        }
        // A ref that was rejected and has not moved may still be locked by the winner.
        attempt += 1;
        if attempt > if failed.rejected { 5 } else { 1 } {
            return Err(refused);
        }
        pause(attempt);
    }
}

/// Git does this itself only for a remote that is named, and has the refspec.
fn track(repo: &Repo, peer: &Peer, was: Option<Oid>, pushed: Oid) -> Result<()> {
    let _lock = repo.lock_writers()?;
    if repo.reference(&peer.tracking)? == was {
        repo.swap_ref(&peer.tracking, was, pushed, &repo.signature_or_anonymous()?)?;
    }
    Ok(())
}

/// Git's own reason, line by line.
pub(super) fn failure(doing: &str, peer: &Peer, failed: &FailedTransfer) -> Error {
    let reason: String = (failed.reason.iter())
        .map(|line| format!("\n{}", visible(&line.replace(&peer.address, &peer.label))))
        .collect();
    Error::could_not_look(format!("could not {doing} {}:{reason}", peer.label))
}

/// Jitter, so that those who lost together do not try again together.
pub(super) fn pause(attempt: u32) {
    let most = 20 << attempt.min(5);
    std::thread::sleep(Duration::from_millis(fastrand::u64(most / 4..most)));
}
