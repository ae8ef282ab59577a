//! One view of the files, whether they are in a commit, the index or the work tree.

use super::index::{Index, Staged, Tracking};
use super::worktree::Worktree;
use super::{Commit, Node, NodeKind, Oid, Repo, paths};
use crate::digest::Sha256;
use crate::error::Context;
use crate::text::FILE_LIMIT;
use crate::{Error, Result, Str, parallel};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Revision {
    Head,
    Commit(Oid),
    Staged,
    Worktree,
}

pub struct Snapshot<'r> {
    pub repo: &'r Repo,
    pub revision: Revision,
    /// The commit itself, or the one that the index and work tree would follow.
    pub commit: Option<Oid>,
    files: Store,
}

enum Store {
    Tree(Oid),
    Index(Box<Index>),
    Worktree(Box<(Index, Worktree)>),
}

impl Repo {
    pub fn snapshot(&self, revision: Revision) -> Result<Snapshot<'_>> {
        let commit = match revision {
            Revision::Commit(id) => Some(id),
            _ => self.head()?,
        };
        let files = match (revision, commit) {
            (Revision::Head | Revision::Commit(_), Some(id)) => Store::Tree(self.commit(id)?.tree),
            (Revision::Head | Revision::Commit(_), None) => Store::Tree(self.empty_tree()),
            (Revision::Staged, _) => {
                self.root()?;
                let mut index = Index::open(self)?;
                if let Some(file) = index
                    .files
                    .iter()
                    .find(|file| file.tracking == Tracking::Unmerged)
                {
                    return Err(Error::could_not_look(format!(
                        "could not check the index: {} is unmerged",
                        file.path
                    ))
                    .with_help("resolve the conflict and `git add` the file, or use --worktree"));
                }
                index
                    .files
                    .retain(|file| file.tracking != Tracking::Intended);
                Store::Index(Box::new(index))
            }
            (Revision::Worktree, _) => {
                self.root()?;
                Store::Worktree(Box::new((Index::open(self)?, Worktree::default())))
            }
        };
        Ok(Snapshot {
            repo: self,
            revision,
            commit,
            files,
        })
    }

    /// The same as `snapshot`, for a commit that has been read already.
    pub fn snapshot_of(&self, commit: &Commit) -> Snapshot<'_> {
        Snapshot {
            repo: self,
            revision: Revision::Commit(commit.id),
            commit: Some(commit.id),
            files: Store::Tree(commit.tree),
        }
    }

    /// What the user is looking at: the work tree, or `HEAD` where there is none.
    pub fn current(&self) -> Revision {
        if self.is_bare() {
            Revision::Head
        } else {
            Revision::Worktree
        }
    }
}

impl Snapshot<'_> {
    pub fn is_committed(&self) -> bool {
        matches!(self.files, Store::Tree(_))
    }

    /// The tree at `folder`, if there is one and the files are committed.
    pub fn tree(&self, folder: &str) -> Result<Option<Oid>> {
        let Store::Tree(id) = self.files else {
            return Ok(None);
        };
        Ok(self
            .repo
            .lookup(id, folder)?
            .filter(Node::is_tree)
            .map(|node| node.id))
    }

    /// The file, link or submodule at `path`. In the work tree it need not be tracked yet, but
    /// an ignored file is not there.
    pub fn get(&self, path: &str) -> Result<Option<Node>> {
        match &self.files {
            Store::Tree(id) => Ok(self.repo.lookup(*id, path)?.filter(|node| !node.is_tree())),
            Store::Index(index) => Ok(index.get(path).map(|file| file.node)),
            Store::Worktree(files) => files.1.get(self.repo, &files.0, path, files.0.get(path)),
        }
    }

    /// The tracked files under `folder` (empty for all) that `keep` accepts, sorted by path.
    pub fn list(&self, folder: &str, keep: &dyn Fn(&str) -> bool) -> Result<Vec<(Str, Node)>> {
        let folder = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let index = match &self.files {
            Store::Index(index) => index,
            Store::Worktree(files) => &files.0,
            Store::Tree(_) => {
                let mut files = Vec::new();
                if let Some(tree) = self.tree(&folder)? {
                    self.repo.walk(tree, &folder, keep, &mut files)?;
                }
                return Ok(files);
            }
        };
        let staged: Vec<&Staged> = index
            .under(&folder)
            .iter()
            .filter(|file| keep(&file.path))
            .collect();
        let nodes = parallel::map(&staged, |file| match &self.files {
            Store::Worktree(files) => files.1.get(self.repo, index, &file.path, Some(file)),
            _ => Ok(Some(file.node)),
        })?;
        Ok(staged
            .iter()
            .zip(nodes)
            .filter_map(|(file, node)| Some((file.path.clone(), node?)))
            .collect())
    }

    /// Whether the file at `path` is past the limit for files that are parsed, found without
    /// reading it.
    pub fn is_huge(&self, path: &str) -> Result<bool> {
        // A path from the ledger may lead out of the work tree, where not even a size is ours to ask.
        if self.revision == Revision::Worktree
            && paths::is_plain(path)
            && let on_disk = self.repo.root()?.join(path)
            && let Ok(metadata) = on_disk.symlink_metadata()
        {
            return Ok(metadata.len() > FILE_LIMIT as u64 && paths::is_real(&on_disk));
        }
        match self.get(path)?.filter(Node::is_file) {
            Some(node) => Ok(self.repo.size(node.id)? > FILE_LIMIT as u64),
            None => Ok(false),
        }
    }

    pub fn sha256(&self, path: &str, id: Oid) -> Result<Sha256> {
        match &self.files {
            Store::Worktree(files) if self.is_huge(path)? => {
                files.1.sha256(self.repo, &files.0, path)
            }
            _ if self.is_huge(path)? => self
                .repo
                .git(["cat-file", "blob", &id.to_string()])
                .stream(|content| Sha256::of(content)),
            _ => Sha256::of(&self.repo.read(id)?[..]).context(|| format!("cannot read {path}")),
        }
    }

    /// Whether git would refuse to add `path` to the work tree's index.
    pub fn is_ignored(&self, path: &str) -> Result<bool> {
        match &self.files {
            Store::Worktree(files) if files.0.get(path).is_none() => {
                files.1.is_ignored(self.repo, &files.0, path)
            }
            _ => Ok(false),
        }
    }

    /// From now on the work tree reads as if `bytes` had been saved at `path`.
    pub fn pretend(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let Store::Worktree(files) = &self.files else {
            return Ok(());
        };
        let id = files
            .1
            .cleaned(self.repo, &files.0, path, bytes, |content| {
                let mut cleaned = Vec::new();
                content
                    .read_to_end(&mut cleaned)
                    .context(|| format!("cannot filter {path}"))?;
                self.repo.remember(cleaned)
            })?;
        let kind = self.get(path)?.map_or(NodeKind::File, |node| node.kind);
        files.1.pretend(path, Node { id, kind });
        Ok(())
    }
}
