//! Tells a figure that is out of date from one that is just different: the source once held it.

use foldhash::HashSet;

use super::claim;
use super::score::{Mentions, plain};
use super::sources::Found;
use crate::Result;
use crate::repo::{History, Oid, Repo, Revision, Search, Snapshot};
use crate::select::{self, Document};
use crate::text::Text;

/// The walk doubles its reach each round from 8, so this covers the last 4,096 commits.
const ROUNDS: usize = 10;

/// Keeps only those contradicting figures that the same selector read in an earlier commit.
pub fn keep_former(snapshot: &Snapshot, mentions: &Mentions, found: &mut [Found]) -> Result<()> {
    let repo = snapshot.repo;
    let mut history = snapshot
        .commit
        .map(|tip| History::new(repo, tip))
        .transpose()?;
    for file in found.chunk_by_mut(|a, b| a.path == b.path) {
        let mut suspects: Vec<_> = file
            .iter_mut()
            .map(|found| std::mem::take(&mut found.contradicting))
            .collect();
        let Some(history) = history
            .as_mut()
            .filter(|_| suspects.iter().any(|own| !own.is_empty()))
        else {
            continue;
        };
        let path = file[0].path.clone();
        for blob in versions(repo, history, snapshot.commit, &path)? {
            if suspects.iter().all(Vec::is_empty) {
                break;
            }
            let bytes = repo.read(blob)?;
            let text = Text::decode(&bytes).text;
            let document = Document::new(&path, &text);
            // Parsing code is slow, so look first for the figure beside the name.
            let rough: Option<Vec<_>> =
                select::has_symbols(&path).then(|| claim::rough(&text).collect());
            for (found, suspects) in file.iter_mut().zip(&mut suspects) {
                let value_of = |at: usize| plain(&mentions.all[at].value);
                let may_hold = |value: &str| match &rough {
                    Some(claims) => claims.iter().any(|claim| {
                        plain(&claim.value) == value
                            && found.claim.name.words.ends_with(&claim.name.words)
                    }),
                    None => text.contains(value),
                };
                if !suspects.iter().any(|(at, _)| may_hold(value_of(*at))) {
                    continue;
                }
                if let Some(held) = document
                    .select(&found.selector)
                    .ok()
                    .and_then(|read| read.value)
                {
                    let held = claim::normal(&held);
                    let former = suspects.extract_if(.., |(at, _)| value_of(*at) == plain(&held));
                    found.contradicting.extend(former);
                }
            }
        }
    }
    Ok(())
}

/// The contents that `path` has had, newest first, but for those that a partial clone lacks.
fn versions(repo: &Repo, history: &mut History, tip: Option<Oid>, path: &str) -> Result<Vec<Oid>> {
    let mut commits = Vec::from_iter(tip);
    let mut search = Search::new(vec![path], None);
    for _ in 0..ROUNDS {
        let Some(steps) = history.next(&mut search)? else {
            break;
        };
        commits.extend(
            steps
                .iter()
                .flat_map(|step| &step.parents)
                .map(|parent| parent.id),
        );
    }
    let (mut seen, mut blobs) = (HashSet::default(), Vec::new());
    for commit in commits {
        let node = repo
            .snapshot(Revision::Commit(commit))?
            .get(path)?
            .filter(|node| node.is_file());
        blobs.extend(
            node.map(|node| node.id)
                .filter(|id| seen.insert(*id) && repo.has(*id)),
        );
    }
    Ok(blobs)
}
