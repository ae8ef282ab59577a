//! What the remote already has of a pushed commit: the revisions whose faults are not the pusher's.

use super::pre_push::PushedRef;
use crate::Result;
use crate::repo::{Oid, Repo};

/// A branch that has merged more published lines of work than this is compared with the newest.
const MOST_BASES: usize = 8;

pub struct Published<'r> {
    repo: &'r Repo,
    /// The tips of the branches of the remote, and of the team's remotes if it is a fork of one.
    tips: Vec<Oid>,
    /// The remote's own name for its default branch.
    trunk: Vec<String>,
}

impl<'r> Published<'r> {
    /// With no `remote`, the push is to a URL of which nothing is known.
    pub fn read(repo: &'r Repo, remote: Option<&str>, synced: &[String]) -> Result<Self> {
        let mut tips = Vec::new();
        for name in remote.into_iter().chain(synced.iter().map(String::as_str)) {
            let prefix = format!("refs/remotes/{name}/");
            tips.extend(repo.refs(&prefix)?.into_iter().map(|(_, id)| id));
        }
        let named = remote.map(|name| {
            let prefix = format!("refs/remotes/{name}/");
            let target = repo.symbolic_target(&format!("{prefix}HEAD"))?;
            Ok::<_, crate::Error>(
                target.and_then(|target| Some(target.strip_prefix(&prefix)?.to_owned())),
            )
        });
        let trunk = match named.transpose()?.flatten() {
            Some(branch) => vec![format!("refs/heads/{branch}")],
            None => vec!["refs/heads/main".to_owned(), "refs/heads/master".to_owned()],
        };
        Ok(Self { repo, tips, trunk })
    }

    /// The latest published ancestors of `commit`, which is what `update` pushes; itself, if it is published.
    pub fn ancestors(&self, update: &PushedRef, commit: Oid, old: Option<Oid>) -> Result<Vec<Oid>> {
        // A fault does not become the trunk's by having been pushed to a side branch first.
        if let Some(old) = old.filter(|_| self.trunk.contains(&update.name)) {
            return Ok(self.repo.merge_base(old, commit)?.into_iter().collect());
        }
        let published: Vec<Oid> = old.iter().chain(&self.tips).copied().collect();
        let points = self.repo.branch_points(commit, &published)?;
        self.repo.independent(points.into_iter().take(MOST_BASES))
    }

    /// Stands for the remote where a push shares no history with it.
    pub fn any_tip(&self) -> Option<Oid> {
        self.tips.iter().copied().find(|id| self.repo.has(*id))
    }
}
