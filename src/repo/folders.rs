//! Questions about a snapshot's directories, which only a commit stores as such.

use super::tree::PathTest;
use super::{Node, Snapshot, paths};
use crate::{Result, Str};

impl Snapshot<'_> {
    /// Whether any file is under `folder`.
    pub fn has_folder(&self, folder: &str) -> Result<bool> {
        Ok(match self.is_committed() {
            true => self.tree(folder)?.is_some(),
            false => folder.is_empty() || !self.list(folder, &|_| true)?.is_empty(),
        })
    }

    /// Every file that is not under a directory that `skip` names, sorted by path. In a commit
    /// those directories are never opened. Unlike `list`, that takes no other thread, so the caller
    /// may hold a lock that they wait for.
    pub fn list_outside(&self, skip: PathTest) -> Result<Vec<(Str, Node)>> {
        let Some(root) = self.tree("")? else {
            return self.list("", &|path| {
                !path
                    .rsplit_once('/')
                    .is_some_and(|(folder, _)| skip(folder))
            });
        };
        let (mut files, mut waiting) = (Vec::new(), vec![(Str::default(), root)]);
        while let Some((folder, tree)) = waiting.pop() {
            for (name, node) in self.repo.tree(tree)?.entries() {
                let path = folder.clone() + &paths::to_text(name);
                if !node.is_tree() {
                    files.push((path, node));
                } else if !skip(&path) {
                    waiting.push((path + "/", node.id));
                }
            }
        }
        files.sort_by(|one, two| one.0.cmp(&two.0));
        Ok(files)
    }
}
