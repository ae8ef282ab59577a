//! One view of the files, whether they are in a commit, the index or the work tree.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::index::{Index, Tracking};
use super::tree::PathTest;
use super::worktree::Worktree;
use super::{Commit, DiskEncoding, Node, NodeKind, Oid, Repo, locked, paths};
use crate::digest::Sha256;
use crate::error::Context;
use crate::text::{FILE_LIMIT, brief, quoted, visible};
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
    files: FileSet,
    /// For a write, the new files that were kept out of directories and globs.
    left_out: Option<Mutex<BTreeSet<Str>>>,
}

enum FileSet {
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
            (Revision::Head | Revision::Commit(_), Some(id)) => {
                FileSet::Tree(self.commit(id)?.tree)
            }
            (Revision::Head | Revision::Commit(_), None) => FileSet::Tree(self.empty_tree()),
            (Revision::Staged, _) => {
                self.root()?;
                let index = Index::open(self)?.without_intended();
                let mut entries = index.state.entries().iter();
                if let Some(entry) = entries.find(|entry| entry.stage_raw() != 0) {
                    return Err(unmerged(&paths::to_text(index.path(entry))));
                }
                FileSet::Index(Box::new(index))
            }
            (Revision::Worktree, _) => {
                self.root()?;
                FileSet::Worktree(Box::new((Index::open(self)?, Worktree::default())))
            }
        };
        Ok(Snapshot {
            repo: self,
            revision,
            commit,
            files,
            left_out: None,
        })
    }

    /// The same as `snapshot`, for a commit that has been read already.
    pub fn snapshot_of(&self, commit: &Commit) -> Snapshot<'_> {
        Snapshot {
            repo: self,
            revision: Revision::Commit(commit.id),
            commit: Some(commit.id),
            files: FileSet::Tree(commit.tree),
            left_out: None,
        }
    }

    /// What the user is looking at, for a command that records it. A stray file may never be
    /// committed, and no commit could then match a directory or glob that had counted it. So
    /// [`Snapshot::list_source`] leaves new files out, and [`Snapshot::left_out`] names them.
    pub fn snapshot_for_writing(&self) -> Result<Snapshot<'_>> {
        Ok(Snapshot {
            left_out: Some(Mutex::default()),
            ..self.snapshot(self.current())?
        })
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
    fn worktree(&self) -> Option<&(Index, Worktree)> {
        match &self.files {
            FileSet::Worktree(files) => Some(files),
            _ => None,
        }
    }

    pub(super) fn index(&self) -> Option<&Index> {
        match &self.files {
            FileSet::Tree(_) => None,
            FileSet::Index(index) => Some(index),
            FileSet::Worktree(files) => Some(&files.0),
        }
    }

    /// The paths at which the work tree may differ from the index, in no order.
    pub(super) fn maybe_unstaged(&self) -> Result<Vec<Str>> {
        let worktree = self.worktree();
        worktree.map_or(Ok(Vec::new()), |(index, disk)| {
            disk.maybe_unstaged(self.repo, index)
        })
    }

    pub fn is_committed(&self) -> bool {
        matches!(self.files, FileSet::Tree(_))
    }

    /// The tree at `folder`, if there is one and the files are committed.
    pub fn tree(&self, folder: &str) -> Result<Option<Oid>> {
        let FileSet::Tree(id) = self.files else {
            return Ok(None);
        };
        Ok(self
            .repo
            .lookup(id, folder)?
            .filter(Node::is_tree)
            .map(|node| node.id))
    }

    /// The file, link or submodule at `path`. In the work tree it need not be tracked yet, but
    /// an ignored file is not there, and an unmerged one is an error.
    pub fn get(&self, path: &str) -> Result<Option<Node>> {
        self.require_merged(path)?;
        match &self.files {
            FileSet::Tree(id) => Ok(self.repo.lookup(*id, path)?.filter(|node| !node.is_tree())),
            FileSet::Index(index) => Ok(index.get(path).map(|file| file.node)),
            FileSet::Worktree(files) => files.1.get(self.repo, &files.0, path, files.0.get(path)),
        }
    }

    /// The file at `path` as [`Snapshot::list`] gives it.
    pub fn as_it_stands(&self, path: &str) -> Result<Option<Node>> {
        match (
            self.worktree(),
            self.index().and_then(|index| index.get(path)),
        ) {
            (None, _) => self.get(path),
            (Some((index, disk)), None) => disk.get_new(self.repo, index, path),
            (Some((index, disk)), staged) => disk.get(self.repo, index, path, staged),
        }
    }

    /// The files under `folder` (empty for all) that `keep` accepts, sorted by path. In the work
    /// tree that takes in new files that are not ignored, and unmerged ones as they stand.
    pub fn list(&self, folder: &str, keep: PathTest) -> Result<Vec<(Str, Node)>> {
        let folder = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let Some(index) = self.index() else {
            let tree = self.tree(&folder)?;
            return tree.map_or(Ok(Vec::new()), |tree| self.repo.walk(tree, &folder, keep));
        };
        let disk = self.worktree().map(|(_, disk)| disk);
        if let Some(disk) = disk.filter(|_| folder.is_empty()) {
            disk.survey(self.repo, index)?;
        }
        let new = disk.map(|disk| disk.new_files(self.repo, index, &folder));
        let new = new.transpose()?.unwrap_or_default();
        let new = new.iter().filter(|path| path.starts_with(&folder));
        let tracked = index.under(&folder).map(|(path, file)| (path, Some(file)));
        let all = tracked.chain(new.map(|path| (path.as_str().into(), None)));
        let mut kept = Vec::from_iter(all.filter(|(path, _)| keep(path)));
        kept.sort_by(|one, two| one.0.cmp(&two.0));
        let nodes = parallel::map(&kept, |(path, staged)| match disk {
            Some(disk) if staged.is_none() => disk.get_new(self.repo, index, path),
            Some(disk) => disk.get(self.repo, index, path, *staged),
            None => Ok(staged.map(|file| file.node)),
        })?;
        let found = kept.into_iter().zip(nodes);
        Ok(Vec::from_iter(found.filter_map(|((path, _), node)| {
            Some((path.into(), node?))
        })))
    }

    /// The same for files that a fact rests on, of which none may be unmerged.
    pub fn list_source(&self, folder: &str, keep: PathTest) -> Result<Vec<(Str, Node)>> {
        let files = self.list(folder, &|path| {
            keep(path)
                && match self.left_out.as_ref().filter(|_| self.is_untracked(path)) {
                    Some(left_out) => {
                        locked(left_out).insert(path.into());
                        false
                    }
                    None => true,
                }
        })?;
        files
            .iter()
            .try_for_each(|(path, _)| self.require_merged(path))?;
        Ok(files)
    }

    /// See [`Repo::snapshot_for_writing`].
    pub fn left_out(&self) -> Vec<Str> {
        self.left_out
            .iter()
            .flat_map(|paths| locked(paths).clone())
            .collect()
    }

    /// Whether this is the work tree, and git does not track `path` there.
    pub fn is_untracked(&self, path: &str) -> bool {
        self.worktree()
            .is_some_and(|(index, _)| index.get(path).is_none())
    }

    /// What stands in an unmerged file is nobody's word yet, even if it shows no conflict marker.
    pub fn require_merged(&self, path: &str) -> Result<()> {
        match self.worktree().and_then(|(index, _)| index.get(path)) {
            Some(file) if file.tracking == Tracking::Unmerged => Err(unmerged(path)),
            _ => Ok(()),
        }
    }

    /// Refuses if a file that starts with `prefix`, and that `keep` accepts, has changes on disk that git is told to overlook. This
    /// snapshot overlooks them too, but a person or a command that gives a value does not.
    pub fn require_no_override(&self, prefix: &str, keep: PathTest) -> Result<()> {
        let Some((index, disk)) = self.worktree() else {
            return Ok(());
        };
        for (path, file) in index.under(prefix) {
            if let Tracking::Hidden(flag) = file.tracking
                && keep(&path)
                && let Some(node) = disk.look(self.repo, index, &path, Some(file))?
                && node.id != file.node.id
            {
                return Err(self.hidden(&path, flag, "has changes that git does not see"));
            }
        }
        Ok(())
    }

    /// The bytes on disk of a file that is to be edited, and its `working-tree-encoding`.
    pub fn read_for_editing(&self, path: &str) -> Result<(Vec<u8>, Option<DiskEncoding>)> {
        let mut name = None;
        if let Some((index, disk)) = self.worktree() {
            if let Some(flag) = index.hiding_flag(path) {
                return Err(self.hidden(path, flag, "git would not see an edit of it"));
            }
            name = disk.encoding(self.repo, index, path)?;
        }
        let bytes = std::fs::read(self.repo.on_disk(path)?)
            .context(|| format!("cannot read {}", brief(path)))
            .map_err(|error| {
                error.with_help("in a sparse checkout, add it with `git sparse-checkout add`")
            })?;
        let encoding = name
            .map(|name| DiskEncoding::new(&name, &bytes))
            .transpose();
        let encoding = encoding.map_err(|error| error.within(brief(path)))?;
        Ok((bytes, encoding))
    }

    fn hidden(&self, path: &str, flag: &str, trouble: &str) -> Error {
        let typed = self.repo.typed_path(path);
        Error::new(format!("{} is marked {flag}, and {trouble}", brief(path))).with_help(format!(
            "git update-index --no-{flag} {}",
            visible(&quoted(&typed))
        ))
    }

    /// Whether the file at `path` is past the limit for files that are parsed, found without
    /// reading it.
    pub fn is_huge(&self, path: &str) -> Result<bool> {
        // A path from the ledger may lead out of the work tree, where not even a size is ours to ask.
        if self.is_read_from_disk(path)
            && paths::is_plain(path)
            && let on_disk = self.repo.on_disk(path)?
            && let Ok(metadata) = on_disk.symlink_metadata()
        {
            return Ok(metadata.len() > FILE_LIMIT as u64 && paths::is_real(&on_disk));
        }
        match self.get(path)?.filter(Node::is_file) {
            Some(node) => Ok(self.repo.size(node.id)? > FILE_LIMIT as u64),
            None => Ok(false),
        }
    }

    fn is_read_from_disk(&self, path: &str) -> bool {
        self.worktree()
            .is_some_and(|(index, _)| index.hiding_flag(path).is_none())
    }

    pub fn sha256(&self, path: &str, id: Oid) -> Result<Sha256> {
        match &self.files {
            FileSet::Worktree(files) if self.is_read_from_disk(path) && self.is_huge(path)? => {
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
            FileSet::Worktree(files) if files.0.get(path).is_none() => {
                files.1.is_ignored(self.repo, &files.0, path)
            }
            _ => Ok(false),
        }
    }

    /// [`Snapshot::overlay_file`] for an editor's text. A file that git overlooks stays as it is staged,
    /// and one that git's filters refuse, as they do UTF-8 for a UTF-16 file, stays as it is saved.
    pub fn lay_over(&self, path: &str, text: &str) {
        if self.is_read_from_disk(path) {
            let _ = self.overlay_file(path, text.as_bytes());
        }
    }

    /// From now on the work tree reads as if `bytes` had been saved at `path`.
    pub fn overlay_file(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let FileSet::Worktree(files) = &self.files else {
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
        files.1.overlay_file(path, Node { id, kind });
        Ok(())
    }
}

fn unmerged(path: &str) -> Error {
    Error::could_not_look(format!("could not check: {} is unmerged", brief(path)))
        .with_help("resolve the conflict, and `git add` the file")
}
