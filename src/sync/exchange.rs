//! The three moves: fetch a peer's ledger, take it into ours, and push ours.

use std::process::Output;
use std::time::Duration;

use super::Peer;
use super::complete::cut_roots;
use crate::ledger::notes::{self, Tips};
use crate::ledger::{Entry, Ledger};
use crate::repo::{Git, Oid, Repo};
use crate::text::visible;
use crate::{Error, Result};

/// Each lost race is someone else's win, so this many means a crowd far past any team.
pub(super) const RACES: u32 = 200;
/// Git takes one more for `--unshallow`, which would fetch the history of the code too.
const WHOLE_HISTORY: &str = "--depth=2147483646";
const REFETCH: &str = "--refetch";

/// A `git fetch` that brings the refspecs on its input and nothing else, whatever the config says.
pub(super) fn fetching(repo: &Repo, peer: &Peer, flags: &[&str], refspecs: &str) -> Git {
    let fixed = [
        // Loose notes read several times slower than packed, but a pack for each entry soon costs a `gc`.
        "-c",
        "fetch.unpackLimit=16",
        "fetch",
        "--no-tags",
        "--no-prune-tags",
        "--no-write-fetch-head",
        "--no-auto-gc",
        "--recurse-submodules=no",
        "--refmap=",
        "--stdin",
    ];
    repo.git([&fixed, flags, &["--", &peer.address]].concat())
        .env("GIT_NO_LAZY_FETCH", "0")
        .input(format!("{refspecs}\n"))
}

/// Brings the peer's ledger, and takes it into ours unless it is a fork's.
pub fn fetch(repo: &Repo, peer: &Peer) -> Result<()> {
    let mut flags = vec!["--prune", "--no-filter"];
    let repairs = repairs(repo)?;
    if !repairs.contains(&REFETCH) {
        // If the remote was rewound, what `git pull` brought earlier is about to be overwritten.
        absorb(repo, None)?;
    }
    flags.extend(repairs);
    let refspec = format!("+{}*:{}*", notes::LOCAL, peer.tracking);
    for attempt in 0.. {
        let before = repo.reference(&peer.tracking)?;
        let output = fetching(repo, peer, &flags, &refspec).output()?;
        if output.status.success() {
            break;
        }
        // In any language, git names the ref that another process of this clone got to first.
        let contended = String::from_utf8_lossy(&output.stderr).contains(&peer.tracking);
        let moved = repo.reference(&peer.tracking)? != before;
        if attempt
            >= if moved {
                RACES
            } else {
                5 * u32::from(contended)
            }
        {
            let lock = repo.leftover_lock(&peer.tracking);
            return Err(lock.unwrap_or_else(|| {
                failure("fetch the ledger from", peer, &output).with_help(KEPT)
            }));
        }
        pause(attempt);
    }
    peer.remember(repo)?;
    // The shallow boundary may have moved.
    absorb(&repo.reopen()?, None).map(drop)
}

const KEPT: &str =
    "every entry is still in this clone: mend what git says, then run `git fact sync`";

/// The flags that mend what a filtered or shallow `git pull` left out of the ledger.
fn repairs(repo: &Repo) -> Result<Vec<&'static str>> {
    let tips = Tips::read(repo)?.trusted();
    let hollow = repo.promisor().is_some() && lacks_objects(repo, &tips)?;
    let cut = !cut_roots(repo, &tips, None)?.is_empty();
    Ok([hollow.then_some(REFETCH), cut.then_some(WHOLE_HISTORY)]
        .into_iter()
        .flatten()
        .collect())
}

fn lacks_objects(repo: &Repo, tips: &[Oid]) -> Result<bool> {
    let tips: String = tips.iter().map(|tip| format!("{tip}\n")).collect();
    let args = [
        "rev-list",
        "--objects",
        "--quiet",
        "--missing=print",
        "--stdin",
    ];
    Ok(!repo.git(args).input(tips).run()?.is_empty())
}

/// Advances the local ref, which plain `git notes` reads, to one whole commit that holds every
/// line of the team's ledgers and of `adopted`. Returns where it is then.
pub fn absorb(repo: &Repo, adopted: Option<Oid>) -> Result<Option<Oid>> {
    let _lock = repo.lock_writers()?;
    let by = repo.signature_or_anonymous()?;
    for _ in 0..RACES {
        let tips = Tips::read(repo)?;
        let mut usable = Vec::from_iter(tips.local);
        for tip in tips.tracking.iter().copied().chain(adopted) {
            // Lines that plain git removed may lie behind the cut, and a whole commit would hide them for good.
            if notes::is_whole(repo, tip)? || cut_roots(repo, &[tip], None)?.is_empty() {
                usable.push(tip);
            }
        }
        let heads = repo.independent(usable.into_iter())?;
        // Refuses a newer format, in which a union might not be the way to merge.
        Ledger::beyond(repo, &heads, tips.local.as_slice())?;
        let union = match heads[..] {
            [] => return Ok(None),
            [only] if notes::is_whole(repo, only)? => only,
            _ => notes::commit(repo, &heads, &[], &by, "Merge ledgers")?,
        };
        if tips.local == Some(union) || repo.swap_ref(notes::LOCAL, tips.local, union, &by)? {
            return Ok(Some(union));
        }
    }
    Err(Error::new("the ledger kept changing during the merge").with_help("try again"))
}

/// The team's entries that the peer lacked when it was last heard from. Needs no network.
pub fn unpublished(repo: &Repo, peer: &Peer) -> Result<Vec<Entry>> {
    let theirs = repo.reference(&peer.tracking)?;
    let ours = Tips::read(repo)?.trusted();
    Ok(Ledger::beyond(repo, &ours, theirs.as_slice())?
        .entries()
        .to_vec())
}

/// Pushes until the peer has all that we have. Returns the entries that it lacked.
pub fn publish(repo: &Repo, peer: &Peer) -> Result<Vec<Entry>> {
    if !repairs(repo)?.is_empty() {
        fetch(repo, peer)?;
    }
    let repo = &repo.reopen()?;
    for attempt in 0..RACES {
        let theirs = repo.reference(&peer.tracking)?;
        let Some(mut ours) = absorb(repo, None)? else {
            return Ok(Vec::new());
        };
        if let Some(fork) = theirs.filter(|_| peer.is_fork()) {
            // This commit is for the fork alone: no ref of the team's follows it.
            ours = match repo.independent([fork, ours].into_iter())?[..] {
                [only] => only,
                ref both => {
                    let by = repo.signature_or_anonymous()?;
                    notes::commit(repo, both, &[], &by, "Merge ledgers")?
                }
            };
        }
        if theirs == Some(ours) {
            return Ok(Vec::new());
        }
        let lacked = Ledger::beyond(repo, &[ours], theirs.as_slice())?;
        if offer(repo, peer, theirs, ours)? {
            return Ok(lacked.entries().to_vec());
        }
        pause(attempt);
    }
    Err(crowded(peer))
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
    let mut attempt = 0;
    loop {
        let output = push(repo, peer, commit)?;
        if output.status.success() {
            track(repo, peer, theirs, commit)?;
            return Ok(true);
        }
        let refused = failure("push the ledger to", peer, &output).with_help(KEPT);
        fetch(repo, peer).map_err(|error| {
            match crate::report::command::help(error.help()).as_deref() {
                Some(KEPT) => refused.clone(),
                _ => error,
            }
        })?;
        let now = repo.reference(&peer.tracking)?;
        if now != theirs {
            return now.map_or(Ok(false), |now| repo.is_ancestor(commit, now));
        }
        // A ref that was rejected and has not moved may still be locked by the winner.
        let rejected = (output.stdout.split(|byte| *byte == b'\n')).any(|it| it.starts_with(b"!"));
        attempt += 1;
        if attempt > if rejected { 5 } else { 1 } {
            return Err(refused);
        }
        pause(attempt);
    }
}

fn push(repo: &Repo, peer: &Peer, commit: Oid) -> Result<Output> {
    // A mirror clone would force every ref.
    let mirror =
        (peer.remote.iter()).flat_map(|name| ["-c".into(), format!("remote.{name}.mirror=false")]);
    let refspec = format!("{commit}:{}", notes::LOCAL);
    let args = [
        "-c",
        "advice.pushUpdateRejected=false",
        "push",
        "--porcelain",
        // The pre-push hook is for code, and may be what started this push.
        "--no-verify",
        "--no-follow-tags",
        "--recurse-submodules=no",
        "--",
        &peer.address,
        &refspec,
    ];
    repo.git(mirror.chain(args.map(str::to_owned)))
        .env("GIT_NO_LAZY_FETCH", "0")
        .output()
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
pub(super) fn failure(doing: &str, peer: &Peer, output: &Output) -> Error {
    let (stdout, stderr) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    let rejections = (stdout.lines().filter(|line| line.starts_with('!')))
        .filter_map(|line| line.rsplit('\t').next());
    let lines = stderr.lines().chain(rejections).map(str::trim);
    let reason: String = lines
        .filter(|line| !line.is_empty())
        .map(|line| format!("\n{}", visible(&line.replace(&peer.address, &peer.label))))
        .collect();
    Error::new(format!("could not {doing} {}:{reason}", peer.label))
}

/// Jitter, so that those who lost together do not try again together.
pub(super) fn pause(attempt: u32) {
    let most = 20 << attempt.min(5);
    std::thread::sleep(Duration::from_millis(fastrand::u64(most / 4..most)));
}
