//! One walk of history that serves every question about it.
//!
//! Commits are read newest first and only as far as a question needs. Dates only order the walk:
//! where it may end is decided by the graph, so a wrong clock costs time and hides nothing. Each directory on an asked
//! path is compared with its parent commit's once, so the cost follows the number of changes and
//! not facts times commits.

use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::{Commit, Node, Oid, Repo, Tree};
use crate::{Result, Str};

pub struct History<'r> {
    repo: &'r Repo,
    tip: Oid,
    /// In the order walked.
    commits: Vec<Commit>,
    /// Every commit met, walked or waiting.
    met: HashMap<Oid, Commit>,
    waiting: BinaryHeap<(i64, Oid)>,
    root: Vec<Change>,
    folders: HashMap<Str, Folder>,
    ranges: HashMap<Option<Oid>, Range>,
}

/// A path's tree before and after the commit at a position. `None` where it is no directory.
#[derive(Clone, Copy)]
struct Change {
    position: usize,
    trees: [Option<Oid>; 2],
}

#[derive(Default)]
struct Folder {
    /// How many of the folder's own changes have been compared.
    compared: usize,
    children: HashMap<Str, Vec<Change>>,
}

/// A commit that changed one of the asked paths against one of its parents.
#[derive(Debug, Clone)]
pub struct Step {
    pub commit: Commit,
    pub parents: Vec<Commit>,
}

/// The commits that the tip has and one of its ancestors lacks, as far as they have been told apart.
#[derive(Default)]
struct Range {
    /// For each commit walked, whether it is in the range.
    is_new: Vec<bool>,
    /// The ancestor, and those commits known to be in its history.
    old: HashSet<Oid>,
    /// The commits not walked yet that may still be in the range.
    open: HashSet<Oid>,
    walked: HashSet<Oid>,
}

/// How far one question has got. Its answer does not depend on how far others have walked.
pub struct Search<'a> {
    paths: Vec<&'a str>,
    after: Option<Oid>,
    passed: usize,
    /// Whether this shallow clone lacks commits that the search should have seen.
    pub cut: bool,
}

impl<'a> Search<'a> {
    /// `after` is an ancestor of the tip, whose own history is left out.
    pub fn new(paths: Vec<&'a str>, after: Option<Oid>) -> Self {
        Self {
            paths,
            after,
            passed: 0,
            cut: false,
        }
    }
}

impl<'r> History<'r> {
    pub fn new(repo: &'r Repo, tip: Oid) -> Result<Self> {
        let tip = repo.commit(tip)?;
        Ok(Self {
            repo,
            tip: tip.id,
            commits: Vec::new(),
            waiting: [(tip.time, tip.id)].into(),
            met: [(tip.id, tip)].into_iter().collect(),
            root: Vec::new(),
            folders: HashMap::default(),
            ranges: HashMap::default(),
        })
    }

    /// The next steps, newest first, in ever longer runs so that an early answer stays cheap.
    /// `None` at the end.
    pub fn next(&mut self, search: &mut Search) -> Result<Option<Vec<Step>>> {
        let start = search.passed;
        let end = self.extend(search.after, (start * 2).max(4))?;
        if end == start {
            return Ok(None);
        }
        search.passed = end;
        let mut positions = Vec::new();
        for path in &search.paths {
            let changes = self.changes(path, end)?;
            let from = changes.partition_point(|change| change.position < start);
            positions.extend(changes[from..].iter().map(|change| change.position));
        }
        positions.sort_unstable();
        positions.dedup();
        let is_new = &self.ranges[&search.after].is_new;
        search.cut |= !self.repo.shallow_boundary().is_empty()
            && (start..end).any(|at| is_new[at] && self.commits[at].cut);
        let steps = positions.into_iter().filter(|at| is_new[*at]).map(|at| {
            let commit = self.commits[at].clone();
            let parents = commit
                .parents
                .iter()
                .map(|parent| self.met[parent].clone())
                .collect();
            Step { parents, commit }
        });
        Ok(Some(steps.collect()))
    }

    /// Sorts up to `wanted` commits into and out of the range that follows `after`, and says how
    /// many that came to. It is fewer once no other commit can be in the range.
    fn extend(&mut self, after: Option<Oid>, wanted: usize) -> Result<usize> {
        let mut range = match self.ranges.remove(&after) {
            Some(range) => range,
            None => Range {
                old: after.into_iter().collect(),
                open: Some(self.tip)
                    .filter(|tip| Some(*tip) != after)
                    .into_iter()
                    .collect(),
                ..Range::default()
            },
        };
        while range.is_new.len() < wanted && !range.open.is_empty() {
            if range.is_new.len() == self.commits.len() {
                self.step()?;
            }
            range.take(&self.commits[range.is_new.len()], &self.met);
        }
        let sorted = range.is_new.len().min(wanted);
        self.ranges.insert(after, range);
        Ok(sorted)
    }

    fn step(&mut self) -> Result<()> {
        let Some((_, id)) = self.waiting.pop() else {
            return Ok(());
        };
        let (commit, position) = (self.met[&id].clone(), self.commits.len());
        for parent in &commit.parents {
            if !self.met.contains_key(parent) {
                let read = self.repo.commit(*parent)?;
                self.waiting.push((read.time, read.id));
                self.met.insert(*parent, read);
            }
            self.root.push(Change {
                position,
                trees: [Some(self.met[parent].tree), Some(commit.tree)],
            });
        }
        if commit.parents.is_empty() && !commit.cut {
            self.root.push(Change {
                position,
                trees: [None, Some(commit.tree)],
            });
        }
        self.commits.push(commit);
        Ok(())
    }

    /// The changes of `path` in the first `end` commits.
    fn changes(&mut self, path: &str, end: usize) -> Result<&[Change]> {
        // A loop, since a path from the ledger may be deeper than the stack.
        let mut place = None;
        let mut start = 0usize;
        for name in path.split('/').filter(|_| !path.is_empty()) {
            let parent = &path[..start.saturating_sub(1)];
            let known = self.known(place, end);
            if known.is_empty() {
                return Ok(&[]);
            }
            let compared = self.folders.get(parent).map_or(0, |folder| folder.compared);
            let fresh = known.get(compared..).unwrap_or_default().to_vec();
            let folder = self.folders.entry(parent.into()).or_default();
            for change in fresh {
                folder.compare(self.repo, change)?;
            }
            place = Some((parent, name));
            start += name.len() + 1;
        }
        Ok(self.known(place, end))
    }

    /// Those found so far, of a name in a folder or else of the root.
    fn known(&self, place: Option<(&str, &str)>, end: usize) -> &[Change] {
        let all = match place {
            None => Some(&self.root),
            Some((parent, name)) => self.folders[parent].children.get(name),
        };
        let all = all.map_or(&[][..], Vec::as_slice);
        &all[..all.partition_point(|change| change.position < end)]
    }
}

impl Range {
    fn take(&mut self, commit: &Commit, met: &HashMap<Oid, Commit>) {
        let is_new = !self.old.contains(&commit.id);
        self.is_new.push(is_new);
        self.open.remove(&commit.id);
        self.walked.insert(commit.id);
        if is_new {
            let unknown =
                |parent: &&Oid| !self.old.contains(*parent) && !self.walked.contains(*parent);
            self.open.extend(commit.parents.iter().filter(unknown));
            return;
        }
        // With a wrong clock, a commit is walked before the child that shows it to be old.
        let mut waiting = commit.parents.clone();
        while let Some(id) = waiting.pop() {
            self.open.remove(&id);
            if self.old.insert(id) && self.walked.contains(&id) {
                waiting.extend(&met[&id].parents);
            }
        }
    }
}

impl Folder {
    fn compare(&mut self, repo: &Repo, change: Change) -> Result<()> {
        let [old, new] = change
            .trees
            .map(|tree| repo.tree(tree.unwrap_or_else(|| repo.empty_tree())));
        let (old, new) = (old?, new?);
        Tree::diff(&old, &new, |name| {
            let trees =
                [&old, &new].map(|tree| tree.get(name).filter(Node::is_tree).map(|node| node.id));
            self.children
                .entry(super::paths::to_text(name).into())
                .or_default()
                .push(Change { trees, ..change });
        });
        self.compared += 1;
        Ok(())
    }
}
