//! Questions about the commits that led to a revision.

use std::cell::Cell;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use thread_local::ThreadLocal;

use super::citations::markers_in;
use super::memo::{Answered, Memo};
use crate::digest::Digest;
use crate::marker::Marker;
use crate::repo::{FileChange, History, Oid, Repo, Revision, Search, Snapshot, Step, locked};
use crate::{Result, Str};

/// How many commits back an answer is looked for, to go on from.
const MOST_CARRIED: usize = 32;

/// One change of the files, from a commit to a child of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edge {
    pub before: Oid,
    /// `None` for the revision itself, which may be the index or the work tree.
    pub after: Option<Oid>,
}

#[derive(Debug, Clone, Copy)]
pub struct Answer {
    pub edge: Option<Edge>,
    /// There is none in the commits that this shallow clone has, and it lacks others.
    pub cut: bool,
}

/// Where to look, and a key that stands for everything else about the question.
pub struct Question<'q> {
    key: Vec<u8>,
    paths: Vec<&'q str>,
    since: Option<Oid>,
}

impl<'q> Question<'q> {
    /// The history of `since` is left out. If this clone lacks that commit, nothing is.
    pub fn new(
        key: impl Serialize,
        paths: impl IntoIterator<Item = &'q str>,
        since: Option<Oid>,
    ) -> Self {
        let mut paths: Vec<_> = paths.into_iter().collect();
        paths.sort_unstable();
        paths.dedup();
        Self {
            key: postcard::to_stdvec(&(key, &paths)).unwrap_or_default(),
            paths,
            since,
        }
    }
}

pub type Test<'t> = &'t dyn Fn(&Snapshot) -> Result<bool>;
pub type Shared<K, V> = Mutex<HashMap<K, V>>;

pub struct Past<'a> {
    repo: &'a Repo,
    snapshot: &'a Snapshot<'a>,
    history: Mutex<Option<History<'a>>>,
    answers: Memo<'a, Option<Edge>>,
    forks: Memo<'a, Option<Oid>>,
    default_tips: OnceLock<Vec<Oid>>,
    landed: Shared<Oid, bool>,
    changes: Shared<Edge, Arc<Vec<FileChange>>>,
    markers: Shared<(Str, Oid), Arc<Vec<Marker>>>,
    first_parents: OnceLock<Vec<Ancestor>>,
    questions: ThreadLocal<Cell<usize>>,
}

/// A commit on the revision's line of first parents.
#[derive(Clone, Copy)]
struct Ancestor {
    id: Oid,
    /// Whether no merge lies between it and the revision.
    is_straight: bool,
}

pub fn shared<K: std::hash::Hash + Eq, V: Clone>(
    known: &Shared<K, V>,
    key: K,
    make: impl FnOnce() -> Result<V>,
) -> Result<V> {
    if let Some(value) = locked(known).get(&key) {
        return Ok(value.clone());
    }
    let value = make()?;
    locked(known).insert(key, value.clone());
    Ok(value)
}

impl<'a> Past<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>) -> Self {
        let repo = snapshot.repo;
        Self {
            repo,
            snapshot,
            history: Mutex::default(),
            answers: Memo::new(repo, "history"),
            forks: Memo::new(repo, "forks"),
            default_tips: OnceLock::new(),
            landed: Mutex::default(),
            changes: Mutex::default(),
            markers: Mutex::default(),
            first_parents: OnceLock::new(),
            questions: ThreadLocal::new(),
        }
    }

    /// Goes up whenever this thread asks about anything but the revision's own files.
    pub fn questions_asked(&self) -> usize {
        self.questions.get_or_default().get()
    }

    fn count_question(&self) {
        self.questions.get_or_default().update(|count| count + 1);
    }

    /// A shallow clone's answers change as it is deepened.
    pub fn is_lasting(&self) -> bool {
        self.count_question();
        self.repo.shallow_boundary().is_empty()
    }

    pub fn save(&self) {
        if self.is_lasting() {
            self.answers.save();
            self.forks.save();
        }
    }

    /// The nearest of the revision's commit and its first parents for which `memo` has an answer,
    /// with that answer and how many commits back it is.
    fn recall<V: Answered>(
        &self,
        memo: &Memo<V>,
        key: impl Fn(Oid) -> Digest,
    ) -> Option<(usize, Ancestor, V)> {
        let tip = Ancestor {
            id: self.snapshot.commit.filter(|_| self.is_lasting())?,
            is_straight: true,
        };
        if let Some(answer) = memo.get(&key(tip.id)) {
            return Some((0, tip, answer));
        }
        if !memo.has_saved() {
            return None;
        }
        let parents = self.first_parents.get_or_init(|| {
            let parent = |child: &Ancestor| {
                let parents = self.repo.commit(child.id).ok()?.parents;
                Some(Ancestor {
                    id: *parents.first()?,
                    is_straight: child.is_straight && parents.len() == 1,
                })
            };
            std::iter::successors(parent(&tip), parent)
                .take(MOST_CARRIED)
                .collect()
        });
        (1..)
            .zip(parents)
            .find_map(|(back, it)| Some((back, *it, memo.peek(&key(it.id))?)))
    }

    /// The last commit that the revision shares with `commit`, if this clone has one.
    pub fn fork(&self, commit: Option<Oid>) -> Result<Option<Oid>> {
        self.count_question();
        let Some((tip, commit)) = self
            .snapshot
            .commit
            .zip(commit)
            .filter(|(_, commit)| self.repo.has(*commit))
        else {
            return Ok(None);
        };
        let key = |tip: Oid| Digest::of_parts([tip.as_bytes(), commit.as_bytes()]);
        match self.recall(&self.forks, key) {
            Some((0, _, known)) => return Ok(known),
            // What is in the history of a parent is in that of its child.
            Some((back, _, known)) if known == Some(commit) => {
                self.forks.insert(key(tip), known, back);
                return Ok(known);
            }
            _ => {}
        }
        // The id comes from the ledger, and may be of any kind of object.
        let Ok(then) = self.repo.commit(commit) else {
            return Ok(None);
        };
        let fork = self.repo.merge_base(commit, tip)?;
        // The walk reads every commit since then, and a busy project has dozens a day.
        let days = self.repo.commit(tip)?.time.abs_diff(then.time) / 86_400;
        self.forks
            .insert(key(tip), fork, 100 * (1 + days.min(1000) as usize));
        Ok(fork)
    }

    /// Whether `commit`, which this clone has, is in the history of the default branch.
    pub fn is_on_default_branch(&self, commit: Oid) -> Result<bool> {
        self.count_question();
        shared(&self.landed, commit, || {
            if self.default_tips.get().is_none() {
                let default = self.repo.default_branch()?;
                self.default_tips
                    .get_or_init(|| default.iter().flat_map(|it| it.tips()).collect());
            }
            for tip in self.default_tips.get().into_iter().flatten() {
                if self.repo.is_ancestor(commit, *tip)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// The latest change after which `holds` no longer did. It must not hold at the revision.
    pub fn last_loss(&self, question: Question, holds: Test) -> Result<Answer> {
        if let Some(head) = self
            .snapshot
            .commit
            .filter(|_| !self.snapshot.is_committed())
            && holds(&self.at(head)?)?
        {
            return Ok(Answer {
                edge: Some(Edge {
                    before: head,
                    after: None,
                }),
                cut: false,
            });
        }
        self.ask(question, &|step| {
            for parent in &step.parents {
                if holds(&self.repo.snapshot_of(parent))?
                    && !holds(&self.repo.snapshot_of(&step.commit))?
                {
                    return Ok(Some(parent.id));
                }
            }
            Ok(None)
        })
    }

    /// The latest commit that made `holds` true. To have inherited it, as an old branch does, is not enough.
    pub fn last_gain(&self, question: Question, holds: Test) -> Result<Answer> {
        self.ask(question, &|step| {
            let mut gained = holds(&self.repo.snapshot_of(&step.commit))?;
            for parent in &step.parents {
                gained = gained && !holds(&self.repo.snapshot_of(parent))?;
            }
            Ok(step
                .parents
                .first()
                .filter(|_| gained)
                .map(|parent| parent.id))
        })
    }

    /// `parent_of` gives the start of the edge, if `step` ends one.
    fn ask(
        &self,
        question: Question,
        parent_of: &dyn Fn(&Step) -> Result<Option<Oid>>,
    ) -> Result<Answer> {
        self.count_question();
        let Some(tip) = self.snapshot.commit.filter(|_| !question.paths.is_empty()) else {
            return Ok(Answer {
                edge: None,
                cut: false,
            });
        };
        let fork = self.fork(question.since)?;
        let key = |tip: Oid| {
            let fork = fork.as_ref().map_or(&[][..], Oid::as_bytes);
            Digest::of_parts([tip.as_bytes(), fork, &question.key])
        };
        // Only the commits since an earlier answer are searched. A merge may bring in commits that
        // are older than the one which that answer names, so it stands in for them only if it is "none".
        let (after, earlier, mut effort) = match self.recall(&self.answers, key) {
            Some((0, _, edge)) => return Ok(Answer { edge, cut: false }),
            Some((back, from, edge)) if from.is_straight || edge.is_none() => {
                (Some(from.id), edge, back)
            }
            _ => (fork, None, 80),
        };
        let (mut search, mut edge) = (Search::new(question.paths.clone(), after), None);
        while edge.is_none()
            && let Some(steps) = self.walking(tip, |history| history.next(&mut search))?
        {
            effort *= 2;
            for step in steps {
                edge = parent_of(&step)?.map(|before| Edge {
                    before,
                    after: Some(step.commit.id),
                });
                if edge.is_some() {
                    break;
                }
            }
        }
        let edge = edge.or(earlier);
        self.answers.insert(key(tip), edge, effort);
        Ok(Answer {
            edge,
            cut: edge.is_none() && search.cut,
        })
    }

    /// The latest blobs that `path` has had, the latest first, and whether this clone lacks any.
    pub fn versions(&self, path: &str) -> Result<(Vec<Oid>, bool)> {
        const MOST: usize = 200;
        self.count_question();
        let Some(tip) = self.snapshot.commit else {
            return Ok((Vec::new(), false));
        };
        let (mut search, mut blobs) = (Search::new(vec![path], None), Vec::new());
        blobs.extend(self.at(tip)?.get(path)?);
        while blobs.len() < MOST
            && let Some(steps) = self.walking(tip, |history| history.next(&mut search))?
        {
            for parent in steps.iter().flat_map(|step| &step.parents) {
                let node = self.repo.snapshot_of(parent).get(path)?;
                blobs.extend(node.filter(|node| !blobs.contains(node)));
            }
        }
        let files = blobs.iter().filter(|node| node.is_file());
        Ok((files.map(|node| node.id).take(MOST).collect(), search.cut))
    }

    fn walking<T>(&self, tip: Oid, work: impl FnOnce(&mut History) -> Result<T>) -> Result<T> {
        match &mut *locked(&self.history) {
            Some(history) => work(history),
            empty => work(empty.insert(History::new(self.repo, tip)?)),
        }
    }

    pub fn at(&self, commit: Oid) -> Result<Snapshot<'a>> {
        self.count_question();
        self.repo.snapshot(Revision::Commit(commit))
    }

    /// Lends `work` the files before and after `edge`.
    pub fn across<T>(
        &self,
        edge: Edge,
        work: impl FnOnce(&Snapshot, &Snapshot) -> Result<T>,
    ) -> Result<T> {
        let after = edge.after.map(|commit| self.at(commit)).transpose()?;
        work(
            &self.at(edge.before)?,
            after.as_ref().unwrap_or(self.snapshot),
        )
    }

    /// Shared, since a moved directory takes many sources and documents with it.
    pub fn changes(&self, edge: Edge) -> Result<Arc<Vec<FileChange>>> {
        self.count_question();
        shared(&self.changes, edge, || {
            self.across(edge, |before, after| {
                Ok(after.changes_since(before, "")?.into())
            })
        })
    }

    /// Whether `edge` changes `path` in a commit that says it is a revert.
    pub fn is_revert(&self, edge: Edge, path: &str) -> Result<bool> {
        self.count_question();
        let after = edge.after.or(self.snapshot.commit);
        after.map_or(Ok(false), |after| {
            self.repo.has_revert(edge.before, after, path)
        })
    }

    /// The markers of the document at `path` in any snapshot, in order of name.
    pub fn markers(&self, snapshot: &Snapshot, path: &str) -> Result<Arc<Vec<Marker>>> {
        let Some(node) = snapshot.get(path)?.filter(|node| node.is_file()) else {
            return Ok(Arc::default());
        };
        shared(&self.markers, (path.into(), node.id), || {
            let mut markers = markers_in(path, &self.repo.read_document(node.id)?);
            markers.sort_by(|one, two| one.name.cmp(&two.name));
            Ok(markers.into())
        })
    }

    /// How many of those markers cite the fact `name` and pass `test`.
    pub fn count_markers(
        &self,
        snapshot: &Snapshot,
        path: &str,
        name: &str,
        test: impl Fn(&Marker) -> bool,
    ) -> Result<usize> {
        let all = self.markers(snapshot, path)?;
        let from_name = all[all.partition_point(|it| *it.name < *name)..].iter();
        let named = from_name.take_while(|it| it.name == name);
        Ok(named.filter(|it| test(it)).count())
    }
}
