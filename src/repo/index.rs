//! The index, as files that are found by their paths.

use std::borrow::Cow;

use gix::index::Entry;
use gix::index::entry::{Flags, Mode, Stat};

use super::{Node, NodeKind, Oid, Repo, paths};
use crate::error::Context;
use crate::{Result, Str};

pub(super) struct Index {
    pub state: gix::index::File,
    /// The files of the directories that a sparse index keeps as one entry, sorted.
    folded: Vec<(Str, Node)>,
    /// Whether git clears the skip-worktree flag of a file that it finds on disk.
    is_sparse: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Staged {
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
        let mut folded = Vec::new();
        for entry in state.entries().iter().filter(|it| it.mode.is_sparse()) {
            let folder = paths::to_text(entry.path(&state));
            folded.extend(repo.walk(Oid(entry.id), &folder, &|_| true)?);
        }
        folded.sort_by(|one, two| one.0.cmp(&two.0));
        Ok(Self {
            state,
            folded,
            is_sparse: repo.config_is_on("core.sparseCheckout")
                && !repo.config_is_on("sparse.expectFilesOutsideOfPatterns"),
        })
    }

    /// What the next commit would hold: not the files of `git add -N`.
    pub fn without_intended(mut self) -> Self {
        (self.state).remove_entries(|_, _, entry| entry.flags.contains(Flags::INTENT_TO_ADD));
        self
    }

    pub fn path(&self, entry: &Entry) -> &[u8] {
        entry.path(&self.state)
    }

    pub fn staged(&self, entry: &Entry) -> Staged {
        let tracking = if entry.stage_raw() != 0 {
            Tracking::Unmerged
        } else if entry.flags.contains(Flags::SKIP_WORKTREE) && self.is_sparse {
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
            mode if mode.is_sparse() => NodeKind::Tree,
            _ => NodeKind::File,
        };
        let id = Oid(entry.id);
        Staged {
            node: Node { id, kind },
            tracking,
        }
    }

    pub fn get(&self, path: &str) -> Option<Staged> {
        self.find(self.state.entries(), path)
    }

    /// The same among `entries`, which hold `path` if the index does.
    pub fn find(&self, entries: &[Entry], path: &str) -> Option<Staged> {
        let bytes = paths::to_bytes(path);
        let at = entries.partition_point(|entry| *self.path(entry) < *bytes);
        if let Some(entry) = entries.get(at).filter(|entry| *self.path(entry) == *bytes) {
            return Some(self.staged(entry)).filter(|it| !it.node.is_tree());
        }
        let at = self.folded.binary_search_by_key(&path, |(path, _)| path);
        at.ok().map(|at| left_out(self.folded[at].1))
    }

    /// The flag that keeps git from looking at `path` on disk.
    pub fn hiding_flag(&self, path: &str) -> Option<&'static str> {
        match self.get(path)?.tracking {
            Tracking::Hidden(flag) => Some(flag),
            _ => None,
        }
    }

    /// Those of `entries` whose paths start with `prefix`.
    pub fn starting<'e>(&self, entries: &'e [Entry], prefix: &[u8]) -> &'e [Entry] {
        let rest = &entries[entries.partition_point(|entry| self.path(entry) < prefix)..];
        &rest[..rest.partition_point(|entry| self.path(entry).starts_with(prefix))]
    }

    /// The files whose paths start with `prefix`, each once and in no order.
    pub fn under(&self, prefix: &str) -> impl Iterator<Item = (Cow<'_, str>, Staged)> + use<'_> {
        let entries = self.starting(self.state.entries(), &paths::to_bytes(prefix));
        self.files(entries).chain(self.folded_under(prefix))
    }

    /// `entries` as files. An unmerged one has up to three.
    pub fn files<'i>(
        &'i self,
        entries: &'i [Entry],
    ) -> impl Iterator<Item = (Cow<'i, str>, Staged)> {
        let stages =
            |one: &Entry, two: &Entry| two.stage_raw() != 0 && self.path(one) == self.path(two);
        let entries = entries.chunk_by(stages).map(|same| &same[0]);
        (entries.filter(|entry| !entry.mode.is_sparse()))
            .map(|entry| (paths::to_text(self.path(entry)), self.staged(entry)))
    }

    pub fn folded_under(
        &self,
        prefix: &str,
    ) -> impl Iterator<Item = (Cow<'_, str>, Staged)> + use<'_> {
        let rest = &self.folded[self.folded.partition_point(|it| it.0.as_str() < prefix)..];
        let files = &rest[..rest.partition_point(|it| it.0.starts_with(prefix))];
        (files.iter()).map(|(path, node)| (path.as_str().into(), left_out(*node)))
    }
}

fn left_out(node: Node) -> Staged {
    Staged {
        node,
        tracking: Tracking::Sparse,
    }
}
