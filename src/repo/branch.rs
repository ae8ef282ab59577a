//! Which branch is checked out, and which is the default one.

use super::{Oid, Repo};
use crate::text::brief;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub struct DefaultBranch {
    pub name: String,
    pub local: Option<Oid>,
    /// Where the team's remote had it at the last fetch.
    pub published: Option<Oid>,
}

impl DefaultBranch {
    /// The published tip first.
    pub fn tips(&self) -> impl Iterator<Item = Oid> {
        self.published.into_iter().chain(self.local)
    }
}

impl Repo {
    /// `None` on a detached `HEAD`. A branch with no commit yet has a name too.
    pub fn current_branch(&self) -> Result<Option<String>> {
        let target = self.symbolic_target("HEAD")?;
        Ok(target.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// Whether any branch has a commit, here or on a remote as last fetched.
    pub fn has_branches(&self) -> Result<bool> {
        Ok(!self.refs("refs/heads/")?.is_empty() || !self.refs("refs/remotes/")?.is_empty())
    }

    /// The one that `fact.defaultBranch` names, else the remote's `HEAD`, else `main` or `master`,
    /// else the only one.
    pub fn default_branch(&self) -> Result<Option<DefaultBranch>> {
        let mut remotes = self.remotes();
        let chosen = self.config("fact.remote");
        remotes.sort_by_key(|remote| (Some(remote) != chosen.as_ref(), remote != "origin"));
        let tracking = remotes
            .first()
            .map(|remote| format!("refs/remotes/{remote}/"));
        let called = |name: &str| {
            let published = tracking
                .as_ref()
                .map(|prefix| self.reference(&format!("{prefix}{name}")));
            Ok::<_, Error>(DefaultBranch {
                name: name.to_owned(),
                local: self.reference(&format!("refs/heads/{name}"))?,
                published: published.transpose()?.flatten(),
            })
        };
        if let Some(name) = self.config("fact.defaultBranch") {
            let name = name.trim_start_matches("refs/heads/");
            return called(name).map(Some).map_err(|error| {
                error.within(format_args!("fact.defaultBranch is \"{}\"", brief(name)))
            });
        }
        if let Some(prefix) = &tracking
            && let Some(target) = self.symbolic_target(&format!("{prefix}HEAD"))?
            && let Some(name) = target.strip_prefix(prefix)
        {
            return called(name).map(Some);
        }
        for name in ["main", "master"] {
            let branch = called(name)?;
            if branch.tips().next().is_some() {
                return Ok(Some(branch));
            }
        }
        match &self.refs("refs/heads/")?[..] {
            [] => self.current_branch()?.map(|name| called(&name)).transpose(),
            [(only, _)] => called(only.trim_start_matches("refs/heads/")).map(Some),
            _ => Ok(None),
        }
    }
}
