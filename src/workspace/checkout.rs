//! Where the work tree stands against the default branch.

use crate::Result;
use crate::ledger::{Origin, Scope};
use crate::repo::{Oid, Repo};

#[derive(Debug, Clone)]
pub struct Checkout {
    /// As entries written here record it.
    pub origin: Origin,
    /// `None` where it cannot be told.
    pub default_branch: Option<String>,
    /// What the work here is a change to: `HEAD` on the default branch, and else where the branch left it.
    pub start: Option<Oid>,
}

impl Checkout {
    pub fn read(repo: &Repo) -> Result<Self> {
        let (head, branch, default) =
            (repo.head()?, repo.current_branch()?, repo.default_branch()?);
        let is_default = default.as_ref().is_some_and(|default| match &branch {
            Some(branch) => *branch == default.name,
            None => default.tips().any(|tip| Some(tip) == head),
        });
        let mut shared = Vec::new();
        for (tip, head) in default
            .iter()
            .flat_map(|default| default.tips())
            .zip(head.into_iter().cycle())
        {
            shared.extend(repo.merge_base(tip, head)?);
        }
        Ok(Self {
            // A stale copy of the default branch, local or remote, would pass its later changes off as this branch's.
            start: if is_default {
                head
            } else {
                repo.independent(shared.iter().copied())?
                    .first()
                    .copied()
                    .or(head)
            },
            origin: Origin {
                scope: Some(if is_default {
                    Scope::DefaultBranch
                } else {
                    Scope::OtherBranch
                }),
                branch: branch.map(Into::into),
                head,
                // Commits that are not published yet may still be rewritten, so they come second.
                base: shared.first().copied(),
            },
            default_branch: default.map(|default| default.name),
        })
    }
}
