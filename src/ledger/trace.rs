//! Where an entry was written, and the change of files that went with it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::Str;
use crate::digest::Digest;
use crate::repo::Oid;

/// Format 1 recorded only the `head` of an attestation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub scope: Option<Scope>,
    /// `None` on a detached `HEAD`.
    pub branch: Option<Str>,
    pub head: Option<Oid>,
    /// The last commit that the branch shared with the default branch. Unlike `head`, it outlives a squash.
    pub base: Option<Oid>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    DefaultBranch,
    OtherBranch,
    /// On any branch, with `--everywhere`.
    Everywhere,
}

/// One part of a change of files, by which to tell that the change has arrived in a revision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Trace {
    /// The source is no longer there, or its selector finds nothing.
    Gone(Source),
    Created(Source),
    /// What a selector picks went from one content to another.
    Picked {
        source: Source,
        before: Digest,
        after: Digest,
    },
    /// The fingerprints of some lines that a file gained and lost.
    Lines {
        path: Str,
        added: Vec<Str>,
        removed: Vec<Str>,
    },
    /// A document lost its markers. These are the fingerprints of the passages that stayed, and that went.
    Unmarked {
        doc: Str,
        passages: Vec<Str>,
        deleted: Vec<Str>,
    },
    /// A document lost the text of these citations without a marker.
    Unanchored {
        doc: Str,
        ids: Vec<Str>,
    },
}

/// A line that a side branch had added to a file, by which to tell that the branch has arrived.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BranchLine {
    pub path: Str,
    pub fingerprint: Str,
}

impl Origin {
    /// The commit after which the entry's change of files must have been committed, as near as is known.
    pub fn since(&self) -> Option<Oid> {
        self.base.or(self.head)
    }

    /// Whether it was written on another branch, or may have been, as with `--everywhere`.
    pub fn is_off_default_branch(&self) -> bool {
        matches!(self.scope, Some(Scope::OtherBranch | Scope::Everywhere))
    }

    /// Whether the entry is not itself unmerged work.
    pub fn is_default_branch(&self) -> bool {
        matches!(self.scope, Some(Scope::DefaultBranch | Scope::Everywhere))
    }
}

impl Trace {
    pub fn is_move(&self) -> bool {
        matches!(self, Self::Gone(_) | Self::Created(_))
    }

    /// The file whose change the entry waits for.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Gone(source) | Self::Created(source) | Self::Picked { source, .. } => {
                source.path()
            }
            Self::Lines { path, .. } | Self::Unmarked { doc: path, .. } => Some(path),
            Self::Unanchored { doc, .. } => Some(crate::glob::scope(doc)),
        }
    }
}
