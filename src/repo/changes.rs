//! The files that differ between two snapshots.

use std::collections::BTreeMap;

use super::{Node, Oid, Repo, Snapshot, Tree};
use crate::{Result, Str};

#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: Str,
    pub before: Option<Node>,
    pub after: Option<Node>,
}

impl Snapshot<'_> {
    /// The files under `folder` (empty for all) that differ from `old`, sorted by path. A file that
    /// moved is one that went and one that came.
    pub fn changes_since(&self, old: &Snapshot, folder: &str) -> Result<Vec<FileChange>> {
        let mut found: BTreeMap<Str, [Option<Node>; 2]> = BTreeMap::new();
        if old.is_committed() && self.is_committed() {
            self.repo
                .diff_trees(folder, [old.tree(folder)?, self.tree(folder)?], &mut found)?;
        } else {
            for (side, snapshot) in [old, self].into_iter().enumerate() {
                for (path, node) in snapshot.list(folder, &|_| true)? {
                    found.entry(path).or_default()[side] = Some(node);
                }
            }
        }
        let id = |node: Option<Node>| node.map(|node| node.id);
        let changes = found.into_iter().map(|(path, [before, after])| FileChange {
            path,
            before,
            after,
        });
        Ok(changes
            .filter(|change| id(change.before) != id(change.after))
            .collect())
    }
}

impl Repo {
    fn diff_trees(
        &self,
        folder: &str,
        trees: [Option<Oid>; 2],
        found: &mut BTreeMap<Str, [Option<Node>; 2]>,
    ) -> Result<()> {
        let mut waiting = vec![(Str::from(folder), trees)];
        while let Some((folder, trees)) = waiting.pop() {
            let [old, new] = trees.map(|tree| self.tree(tree.unwrap_or_else(|| self.empty_tree())));
            let (old, new) = (old?, new?);
            Tree::diff(&old, &new, |name| {
                let slash = if folder.is_empty() { "" } else { "/" };
                let path = compact_str::format_compact!(
                    "{folder}{slash}{}",
                    String::from_utf8_lossy(name)
                );
                let nodes = [old.get(name), new.get(name)];
                let trees = nodes.map(|node| node.filter(Node::is_tree).map(|node| node.id));
                waiting.extend((trees[0] != trees[1]).then(|| (path.clone(), trees)));
                found.insert(path, nodes.map(|node| node.filter(|node| !node.is_tree())));
            });
        }
        Ok(())
    }
}
