//! One walk of history that serves every question about it.
//!
//! Commits are read newest first and only as far as a question needs. Each directory on an asked
//! path is compared with its parent commit's once, so the cost follows the number of changes and
//! not facts times commits.

use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::{Commit, Node, Oid, Repo, Tree};
use crate::{Result, Str};

/// Clocks disagree, so the walk goes on this many seconds past the time asked for…
const CLOCK_SLACK: i64 = 24 * 60 * 60;
/// …and this many commits further, in case old dates hide newer ones, as some rebases arrange.
const COMMIT_SLACK: usize = 32;

pub struct History<'r> {
    repo: &'r Repo,
    /// In the order walked.
    commits: Vec<Commit>,
    /// Every commit met, walked or waiting, with how many had been walked before it was met.
    met: HashMap<Oid, (Commit, usize)>,
    waiting: BinaryHeap<(i64, Oid)>,
    root: Vec<Change>,
    folders: HashMap<Str, Folder>,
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

/// How far one question has got. Its answer does not depend on how far others have walked.
pub struct Search<'a> {
    paths: Vec<&'a str>,
    since: i64,
    /// How many commits it has passed, and how many of those were recent enough to compare.
    scanned: usize,
    compared: usize,
    /// Whether this shallow clone lacks commits that the search should have seen.
    pub cut: bool,
}

impl<'a> Search<'a> {
    pub fn new(paths: Vec<&'a str>, since: i64) -> Self {
        Self {
            paths,
            since,
            scanned: 0,
            compared: 0,
            cut: false,
        }
    }
}

impl<'r> History<'r> {
    pub fn new(repo: &'r Repo, tip: Oid) -> Result<Self> {
        let tip = repo.commit(tip)?;
        Ok(Self {
            repo,
            commits: Vec::new(),
            waiting: [(tip.time, tip.id)].into(),
            met: [(tip.id, (tip, 0))].into_iter().collect(),
            root: Vec::new(),
            folders: HashMap::default(),
        })
    }

    /// The next steps, newest first, in ever longer runs so that an early answer stays cheap.
    /// `None` at the end. Some may be a little older than the time asked for.
    pub fn next(&mut self, search: &mut Search) -> Result<Option<Vec<Step>>> {
        let (start, mut end) = (search.compared, search.compared);
        while end < (start * 2).max(4) && search.scanned < end + COMMIT_SLACK {
            if search.scanned == self.commits.len() {
                self.step()?;
            }
            let Some(commit) = self.commits.get(search.scanned) else {
                break;
            };
            search.scanned += 1;
            search.cut |= commit.cut && commit.time >= search.since;
            if commit.time >= search.since.saturating_sub(CLOCK_SLACK) {
                end = search.scanned;
            }
        }
        if end == start {
            return Ok(None);
        }
        search.compared = end;
        let mut positions = Vec::new();
        for path in &search.paths {
            let changes = self.changes(path, end)?;
            let from = changes.partition_point(|change| change.position < start);
            positions.extend(changes[from..].iter().map(|change| change.position));
        }
        positions.sort_unstable();
        positions.dedup();
        let steps = positions.into_iter().map(|position| {
            let commit = self.commits[position].clone();
            Step {
                parents: commit
                    .parents
                    .iter()
                    .map(|parent| self.met[parent].0.clone())
                    .collect(),
                commit,
            }
        });
        Ok(Some(steps.collect()))
    }

    /// Whether an ended search came upon `commit`, which is then an ancestor.
    pub fn has_met(&self, search: &Search, commit: Oid) -> bool {
        self.met
            .get(&commit)
            .is_some_and(|(_, walked)| *walked < search.scanned)
    }

    fn step(&mut self) -> Result<()> {
        let Some((_, id)) = self.waiting.pop() else {
            return Ok(());
        };
        let (commit, position) = (self.met[&id].0.clone(), self.commits.len());
        for parent in &commit.parents {
            if !self.met.contains_key(parent) {
                let read = self.repo.commit(*parent)?;
                self.waiting.push((read.time, read.id));
                self.met.insert(*parent, (read, position));
            }
            self.root.push(Change {
                position,
                trees: [Some(self.met[parent].0.tree), Some(commit.tree)],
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
