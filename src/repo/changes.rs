//! The files that differ between two snapshots. A directory that is the same in both is not opened.

use std::collections::BTreeMap;

use gix::index::Entry;
use gix::index::extension::Tree as StagedTree;

use super::index::Index;
use super::{Node, Oid, Repo, Revision, Snapshot, Tree, paths};
use crate::filetype::{FileType, Role};
use crate::{Result, Str, parallel};

#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: Str,
    pub before: Option<Node>,
    pub after: Option<Node>,
}

type Found = BTreeMap<Str, [Option<Node>; 2]>;

impl Snapshot<'_> {
    /// The files under `folder` (empty for all) whose content differs from `old`, sorted by path. A
    /// file that moved is one that went and one that came.
    pub fn changes_since(&self, old: &Snapshot, folder: &str) -> Result<Vec<FileChange>> {
        let id = |node: Node| node.id;
        let found = self.compare(old, folder, &|_| true)?.into_iter();
        let changed = found.filter(|(_, [before, after])| before.map(id) != after.map(id));
        Ok(Vec::from_iter(changed.map(|(path, [before, after])| {
            FileChange {
                path,
                before,
                after,
            }
        })))
    }

    /// The paths at which this may differ from `old` in any way, in order. Media and archives whose
    /// dates have changed are not read to find out.
    pub fn paths_changed_since(&self, old: &Snapshot) -> Result<Vec<Str>> {
        let is_text = |path: &str| FileType::of(path).role != Role::Binary;
        let found = self.compare(old, "", &is_text)?.into_iter();
        let changed = found.filter(|(path, [before, after])| {
            before != after || !is_text(path) || self.require_merged(path).is_err()
        });
        Ok(changed.map(|(path, _)| path).collect())
    }

    /// The same since its own commit.
    pub fn uncommitted(&self) -> Result<Vec<Str>> {
        let commit = self.commit.map_or(Revision::Head, Revision::Commit);
        self.paths_changed_since(&self.repo.snapshot(commit)?)
    }

    /// Every path that may differ, and what is there on each side. Of the work tree, only the files
    /// that `reads` accepts are read.
    fn compare(
        &self,
        old: &Snapshot,
        folder: &str,
        reads: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Found> {
        let (repo, mut found) = (self.repo, Found::new());
        match (old.is_committed(), self.index()) {
            (true, None) => {
                repo.diff_trees(folder, [old.tree(folder)?, self.tree(folder)?], &mut found)?
            }
            (true, Some(index)) if folder.is_empty() => {
                let staged = (index.state.entries(), index.state.tree());
                repo.diff_index("", old.tree("")?, index, staged, &mut found)?;
                let unstaged = self.maybe_unstaged()?;
                let nodes = parallel::map(&unstaged, |path| match reads(path) {
                    true => Ok([old.get(path)?, self.as_it_stands(path)?]),
                    false => Ok([None, None]),
                })?;
                found.extend(unstaged.into_iter().zip(nodes));
            }
            _ => {
                for (side, snapshot) in [old, self].into_iter().enumerate() {
                    for (path, node) in snapshot.list(folder, &|_| true)? {
                        found.entry(path).or_default()[side] = Some(node);
                    }
                }
            }
        }
        Ok(found)
    }
}

fn joined(folder: &str, name: &[u8]) -> Str {
    let slash = if folder.is_empty() { "" } else { "/" };
    compact_str::format_compact!("{folder}{slash}{}", paths::to_text(name))
}

impl Repo {
    fn diff_trees(&self, folder: &str, trees: [Option<Oid>; 2], found: &mut Found) -> Result<()> {
        let mut waiting =
            Vec::from_iter((trees[0] != trees[1]).then(|| (Str::from(folder), trees)));
        while let Some((folder, trees)) = waiting.pop() {
            let [old, new] = trees.map(|tree| self.tree(tree.unwrap_or_else(|| self.empty_tree())));
            let (old, new) = (old?, new?);
            Tree::diff(&old, &new, |name| {
                let (path, nodes) = (joined(&folder, name), [old.get(name), new.get(name)]);
                let trees = nodes.map(|node| node.filter(Node::is_tree).map(|node| node.id));
                if trees[0] != trees[1] {
                    waiting.push((path.clone(), trees));
                }
                let files = nodes.map(|node| node.filter(|node| !node.is_tree()));
                if files[0] != files[1] {
                    found.insert(path, files);
                }
            });
        }
        Ok(())
    }

    /// `entries` are those under `folder`. `noted` is the tree that git has noted for them, which it
    /// drops when one is staged anew.
    fn diff_index(
        &self,
        folder: &str,
        old: Option<Oid>,
        index: &Index,
        (mut entries, noted): (&[Entry], Option<&StagedTree>),
        found: &mut Found,
    ) -> Result<()> {
        let whole = noted
            .filter(|it| it.num_entries.is_some())
            .map(|it| Oid(it.id));
        if whole.is_some_and(|id| old == whole || self.has(id)) {
            return self.diff_trees(folder, [old, whole], found);
        }
        let old = self.tree(old.unwrap_or_else(|| self.empty_tree()))?;
        let skip = paths::to_bytes(&joined(folder, b"")).len();
        let mut kept = foldhash::HashSet::default();
        while let Some(entry) = entries.first() {
            let (path, node) = (index.path(entry), index.staged(entry).node);
            let slash = memchr::memchr(b'/', &path[skip..]).map(|at| skip + at);
            let name = &path[skip..slash.unwrap_or(path.len())];
            let before = old.get(name).filter(|it| it.is_tree() == slash.is_some());
            let own = slash.map_or(&entries[..1], |at| index.starting(entries, &path[..=at]));
            match (slash, before.map(|it| it.id)) {
                (None, _) if before == Some(node) => {}
                (None, _) => drop(found.insert(joined(folder, name), [before, Some(node)])),
                // A directory that a sparse index keeps as one entry.
                (Some(at), old) if at + 1 == path.len() => {
                    self.diff_trees(&joined(folder, name), [old, Some(node.id)], found)?;
                }
                (Some(_), old) => {
                    let noted = noted.and_then(|tree| {
                        let at = tree.children.binary_search_by(|it| (*it.name).cmp(name));
                        Some(&tree.children[at.ok()?])
                    });
                    self.diff_index(&joined(folder, name), old, index, (own, noted), found)?;
                }
            }
            kept.extend(before.map(|_| name));
            entries = &entries[own.len().max(1)..];
        }
        for (name, node) in old.entries().filter(|(name, _)| !kept.contains(name)) {
            match node.is_tree() {
                true => self.diff_trees(&joined(folder, name), [Some(node.id), None], found)?,
                false => drop(found.insert(joined(folder, name), [Some(node), None])),
            }
        }
        Ok(())
    }
}
