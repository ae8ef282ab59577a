//! Fetches what a verdict depends on and a shallow or partial clone lacks, by working the verdict
//! out and fetching whatever stops it.

use super::Peer;
use super::exchange::failure;
use crate::ledger::{Ledger, Source};
use crate::repo::{Extent, Oid, RefKind, Repo, Revision};
use crate::verify::{self, Request};
use crate::workspace::{Purpose, Workspace};
use crate::{Error, Result};

const FIRST_DEPTH: u32 = 8;

/// Asks `sources` in order. Returns what could not be had.
pub fn for_verdict(repo: &Repo, sources: &[Peer], base: Option<&str>) -> Result<Vec<String>> {
    if let Some(base) = base {
        fetch_base(repo, sources, base)?;
    }
    let mut repo = repo.reopen()?;
    let promisor = repo.promisor();
    if promisor.is_none() && repo.shallow_boundary().is_empty() {
        return base
            .map_or(Ok(()), |base| repo.resolve(base).map(drop))
            .map(|()| Vec::new());
    }
    let Some(head) = repo.head()? else {
        return Ok(Vec::new());
    };
    let tags = match repo.shallow_boundary().is_empty() || !asks_about_tags(&Ledger::open(&repo)?) {
        true => Vec::new(),
        false => list_tags(&repo, &sources[0])?,
    };
    let mut depth = FIRST_DEPTH;
    loop {
        fetch_tags(&repo, &sources[0], &tags)?;
        promisor
            .iter()
            .for_each(|name| repo.fetch_missing_from(name));
        let base_tip = base
            .map(|base| repo.find_commit(base))
            .transpose()?
            .flatten();
        let merge_base = base_tip
            .map(|tip| repo.merge_base(tip, head))
            .transpose()?
            .flatten();
        let tips: Vec<Oid> = base_tip.into_iter().chain([head]).collect();
        let mut wanted = repo.cut_roots(&tips, None)?;
        let doubtful = match merge_base {
            Some(found) => hiding_a_later_base(&repo, &tips, found)?,
            None => wanted.iter().copied().filter(|_| base.is_some()).collect(),
        };
        if doubtful.is_empty() {
            let request = Request {
                bases: base
                    .iter()
                    .map(|base| repo.base_of(Revision::Head, base))
                    .collect::<Result<_>>()?,
                ..Request::new(Revision::Head)
            };
            if !verify::verify(&Workspace::open(&repo, Purpose::Advice)?, &request)?.history_cut {
                return Ok(Vec::new());
            }
        } else {
            wanted = doubtful;
        }
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        deepen(&repo, sources, &wanted, depth)?;
        let deeper = repo.reopen()?;
        if deeper.shallow_boundary() == repo.shallow_boundary() {
            let notice = "a result depends on history that the remote lacks too";
            return Ok(vec![notice.to_owned()]);
        }
        (repo, depth) = (deeper, depth.saturating_mul(2).min(1 << 30));
    }
}

/// The first common ancestor that a shallow clone sees may not be the latest.
fn hiding_a_later_base(repo: &Repo, tips: &[Oid], found: Oid) -> Result<Vec<Oid>> {
    let mut hiding = Vec::new();
    if !tips.contains(&found) {
        let since = repo.commit(found)?.time;
        for root in repo.cut_roots(tips, Some(found))? {
            hiding.extend((repo.commit(root)?.time >= since).then_some(root));
        }
    }
    Ok(hiding)
}

/// Asking for the cut commits themselves works wherever `HEAD` is: ahead of the remote, or detached
/// at a pull request's merge that no branch holds.
fn deepen(repo: &Repo, sources: &[Peer], cut: &[Oid], depth: u32) -> Result<()> {
    let by_id: Vec<_> = cut.iter().map(Oid::to_string).collect();
    // A server that speaks only the first protocol gives nothing by id.
    let ways = [
        (Extent::Depth(depth), &by_id[..]),
        (Extent::Deepen(depth), &["HEAD".to_owned()]),
    ];
    first_that_works(repo, "fetch history from", sources, &ways)
}

fn first_that_works(
    repo: &Repo,
    doing: &str,
    sources: &[Peer],
    ways: &[(Extent, &[String])],
) -> Result<()> {
    let mut first: Option<Error> = None;
    for (extent, wanted) in ways {
        for peer in sources {
            let Err(failed) = repo.fetch(&peer.address, wanted, *extent)? else {
                return Ok(());
            };
            first.get_or_insert_with(|| failure(doing, peer, &failed));
        }
    }
    first.map_or(Ok(()), |error| {
        Err(error.with_help("the ledger itself is in sync; fix what git says, and run this again"))
    })
}

/// A pull request's checkout has neither its base commit nor the base's branch.
fn fetch_base(repo: &Repo, sources: &[Peer], base: &str) -> Result<()> {
    if repo.find_commit(base)?.is_some() {
        return Ok(());
    }
    let depth = match repo.shallow_boundary().is_empty() {
        true => Extent::Usual,
        false => Extent::Depth(1),
    };
    let fetch = |sources: &[Peer], wanted: String| {
        first_that_works(repo, "fetch the base from", sources, &[(depth, &[wanted])])
    };
    if Oid::parse(base).is_some() {
        return fetch(sources, base.to_owned());
    }
    let name = base.strip_prefix("refs/remotes/").unwrap_or(base);
    let name = name.split(['~', '^']).next().unwrap_or(name);
    if repo.find_commit(name)?.is_some() {
        // Such as `HEAD^`, which deepening will bring.
        return Ok(());
    }
    for remote in repo.remotes() {
        if let Some(branch) = name.strip_prefix(&format!("{remote}/")) {
            let refspec = format!("refs/heads/{branch}:refs/remotes/{name}");
            let typed = sources
                .iter()
                .find(|peer| peer.remote.as_ref() == Some(&remote));
            let peer = typed.cloned().unwrap_or_else(|| Peer::remote(&remote));
            return fetch(&[peer], refspec);
        }
    }
    let help = "give a full commit id, or a remote's branch as REMOTE/BRANCH";
    repo.resolve(base)
        .map(drop)
        .map_err(|error| error.with_help(help))
}

fn asks_about_tags(ledger: &Ledger) -> bool {
    let mut attestations = ledger.entries().filter_map(|entry| entry.attestation());
    attestations.any(|it| {
        matches!(&it.watch.source, Source::Expression(text)
            if text.contains("latest_tag") || text.contains("latest_release") || text.contains("in_history"))
    })
}

/// Each tag's ref, with the commit that it names.
fn list_tags(repo: &Repo, peer: &Peer) -> Result<Vec<(String, Oid)>> {
    if peer.is_fork() {
        return Ok(Vec::new());
    }
    let listed = repo.remote_refs(&peer.address, RefKind::Tag)?;
    listed.map_err(|failed| failure("list the tags of", peer, &failed))
}

/// Only the tags of commits that are here: any other would bring its whole history.
fn fetch_tags(repo: &Repo, peer: &Peer, tags: &[(String, Oid)]) -> Result<()> {
    if tags.is_empty() {
        return Ok(());
    }
    let here: foldhash::HashMap<_, _> = repo.refs("refs/tags/")?.into_iter().collect();
    let wanted = tags
        .iter()
        .filter(|(name, id)| !here.contains_key(name) && repo.has(*id));
    let refspecs: Vec<_> = wanted.map(|(name, _)| format!("{name}:{name}")).collect();
    let way = (!refspecs.is_empty()).then_some((Extent::Usual, &refspecs[..]));
    first_that_works(
        repo,
        "fetch tags from",
        std::slice::from_ref(peer),
        way.as_slice(),
    )
}
