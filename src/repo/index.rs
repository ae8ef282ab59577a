//! The index as a sorted list of files.

use gix::index::entry::{Flags, Mode, Stat};

use super::{Node, NodeKind, Oid, Repo, paths};
use crate::error::Context;
use crate::{Result, Str};

pub(super) struct Index {
    pub state: gix::index::File,
    pub files: Vec<Staged>,
}

pub(super) struct Staged {
    pub path: Str,
    pub node: Node,
    pub tracking: Tracking,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tracking {
    /// The work tree's file is the staged one for as long as it has this stat.
    CheckedOut(Stat),
    /// Left out of a sparse checkout, so the staged content stands for the file unless it is there.
    Sparse,
    /// Marked with this flag of `git update-index`, so git does not look at the file on disk.
    Hidden(&'static str),
    /// `git add -N`: tracked, with nothing staged.
    Intended,
    Unmerged,
}

impl Repo {
    /// What the index holds for the file at `path`.
    pub fn staged_content(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let staged = Index::open(self)?.get(path).map(|file| file.node);
        let file = staged.filter(Node::is_file);
        file.map(|file| self.read(file.id)).transpose()
    }
}

impl Index {
    pub fn open(repo: &Repo) -> Result<Self> {
        // Git does not verify the index's checksum on reading it either.
        let (path, hash) = (repo.gix().index_path(), repo.gix().object_hash());
        let options = gix::index::decode::Options {
            thread_limit: Some(1),
            ..Default::default()
        };
        let state = gix::index::File::at_or_default(path, hash, true, options)
            .context(|| "cannot read the index")?;
        // There git clears the flag of a file that it finds on disk.
        let is_sparse = repo.config_is_on("core.sparseCheckout")
            && !repo.config_is_on("sparse.expectFilesOutsideOfPatterns");
        let mut files: Vec<Staged> = Vec::with_capacity(state.entries().len());
        for entry in state.entries() {
            let path = Str::from(paths::to_text(entry.path(&state)));
            let id = Oid(entry.id);
            if entry.mode.is_sparse() {
                let mut folded = Vec::new();
                repo.walk(id, &path, &|_| true, &mut folded)?;
                files.extend(folded.into_iter().map(|(path, node)| Staged {
                    path,
                    node,
                    tracking: Tracking::Sparse,
                }));
                continue;
            }
            let tracking = if entry.stage_raw() != 0 {
                Tracking::Unmerged
            } else if entry.flags.contains(Flags::SKIP_WORKTREE) && is_sparse {
                Tracking::Sparse
            } else if entry.flags.contains(Flags::SKIP_WORKTREE) {
                Tracking::Hidden("skip-worktree")
            } else if entry.flags.contains(Flags::ASSUME_VALID) {
                Tracking::Hidden("assume-unchanged")
            } else if entry.flags.contains(Flags::INTENT_TO_ADD) {
                Tracking::Intended
            } else {
                Tracking::CheckedOut(entry.stat)
            };
            let kind = match entry.mode {
                Mode::FILE_EXECUTABLE => NodeKind::Executable,
                Mode::SYMLINK => NodeKind::Link,
                Mode::COMMIT => NodeKind::Submodule,
                _ => NodeKind::File,
            };
            if tracking != Tracking::Unmerged || files.last().is_none_or(|last| last.path != path) {
                files.push(Staged {
                    path,
                    node: Node { id, kind },
                    tracking,
                });
            }
        }
        // Names that are not UTF-8 may sort differently once they are made readable.
        if !files.is_sorted_by(|one, two| one.path <= two.path) {
            files.sort_by(|one, two| one.path.cmp(&two.path));
        }
        Ok(Self { state, files })
    }

    pub fn get(&self, path: &str) -> Option<&Staged> {
        let at = self
            .files
            .binary_search_by(|file| file.path.as_str().cmp(path));
        at.ok().map(|at| &self.files[at])
    }

    /// The flag that keeps git from looking at `path` on disk.
    pub fn hiding_flag(&self, path: &str) -> Option<&'static str> {
        match self.get(path)?.tracking {
            Tracking::Hidden(flag) => Some(flag),
            _ => None,
        }
    }

    /// The files whose paths start with `folder`.
    pub fn under(&self, folder: &str) -> &[Staged] {
        let rest = &self.files[self
            .files
            .partition_point(|file| file.path.as_str() < folder)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(folder))]
    }
}
