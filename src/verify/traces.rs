//! The change of files that carries a weakening entry: taking its traces, and looking for them.

use foldhash::HashSet;

use super::inquiry::{Inquiry, page};
use super::{Checked, Content, Loss, View};
use crate::digest::Digest;
use crate::filetype::{FileType, Role};
use crate::ledger::{BranchLine, Entry, Op, Source, State, Trace, Watch};
use crate::repo::{FileChange, Node, Revision, Snapshot};
use crate::text::Text;
use crate::{Result, Str};

/// Enough to tell one change from another, and few enough for one line of the ledger.
const MOST_FILES: usize = 12;
const MOST_LINES: usize = 6;

pub struct Tally {
    pub has_arrived: bool,
    pub is_as_before: bool,
}

/// Most of the traces will do, since work goes on after the entry is written and before it is squashed.
pub fn tally(inquiry: &Inquiry, snapshot: &Snapshot, entry: &Entry) -> Result<Tally> {
    let state = |source: &Source| {
        inquiry
            .view
            .sources
            .state(snapshot, &Watch::bare(source.clone()))
    };
    let traces = &entry.carried_by;
    let (mut arrived, mut undone, mut counted) = (0, 0, traces.len());
    for trace in traces {
        let (is_after, is_before) = match trace {
            Trace::Gone(source) | Trace::Created(source) => {
                let is_after = (state(source)? == State::Absent) == matches!(trace, Trace::Gone(_));
                (is_after, !is_after)
            }
            Trace::Picked {
                source,
                before,
                after,
            } => {
                let now = state(source)?;
                (now == State::Picked(*after), now == State::Picked(*before))
            }
            Trace::Lines {
                path,
                added,
                removed,
            } => {
                let lines: HashSet<Str> = lines(snapshot, snapshot.get(path)?)?
                    .into_iter()
                    .map(|(_, line)| line)
                    .collect();
                let count = |list: &[Str]| list.iter().filter(|line| lines.contains(*line)).count();
                // Any rewrite removes lines, so those that were added say more.
                let is_after = match added.len() {
                    0 => !lines.is_empty() && count(removed) == 0,
                    all => count(added) * 2 > all,
                };
                (
                    is_after,
                    count(added) == 0 && count(removed) == removed.len(),
                )
            }
            Trace::Unmarked {
                doc,
                passages,
                deleted,
            } => {
                let page = inquiry.page(snapshot, doc, &[])?;
                let count = |list: &[Str]| {
                    list.iter()
                        .filter(|it| page.unmarked(it, &[]).is_some())
                        .count()
                };
                let is_after = page.marked.is_empty()
                    && count(passages) == passages.len()
                    && count(deleted) == 0;
                // A passage that was to stay and has been deleted since speaks neither for nor against,
                // unless someone who still had its marker has ended that citation on their own.
                let is_deleted =
                    !is_after && page.marked.is_empty() && count(passages) + count(deleted) == 0;
                let mut later = inquiry.fact.entries.iter().filter(|it| it.seq >= entry.seq);
                let ends_it =
                    |it: &Entry| matches!(&it.op, Op::Uncite { doc: ended } if ended == doc);
                counted -= usize::from(is_deleted && !later.any(ends_it));
                (is_after, !page.marked.is_empty())
            }
            Trace::Unanchored { ids, .. } => {
                let stands = inquiry.view.has_anchor(snapshot, inquiry.fact, ids)?;
                (!stands, stands)
            }
        };
        arrived += usize::from(is_after);
        undone += usize::from(is_before);
    }
    Ok(Tally {
        has_arrived: arrived * 2 > counted && has_rest_of_branch(snapshot, entry)?,
        is_as_before: undone == traces.len(),
    })
}

/// Whether any of the branch's other work is here, if it had any.
pub fn has_rest_of_branch(snapshot: &Snapshot, entry: &Entry) -> Result<bool> {
    Ok(entry.alongside.is_empty() || has_any(snapshot, &entry.alongside)?)
}

pub fn has_any(snapshot: &Snapshot, wanted: &[BranchLine]) -> Result<bool> {
    for BranchLine { path, fingerprint } in wanted {
        let lines = lines(snapshot, snapshot.get(path)?)?;
        if lines.iter().any(|it| it.1 == *fingerprint) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The length and fingerprint of each line that is not blank.
fn lines(snapshot: &Snapshot, node: Option<Node>) -> Result<Vec<(usize, Str)>> {
    let Some(node) = node.filter(Node::is_file) else {
        return Ok(Vec::new());
    };
    let bytes = snapshot.repo.read_document(node.id)?;
    let text = Text::decode(&bytes).text;
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    Ok(lines
        .map(|line| (line.len(), Digest::of(line).short()))
        .collect())
}

/// Lines that the branch has committed or staged since `start`, and that the default branch lacks.
pub fn rest_of_branch(start: &Snapshot) -> Result<Vec<BranchLine>> {
    let repo = start.repo;
    let (staged, default) = (repo.snapshot(Revision::Staged)?, repo.default_branch()?);
    let tips = (default.iter().flat_map(|default| default.tips()))
        .map(|tip| repo.snapshot(Revision::Commit(tip)))
        .collect::<Result<Vec<_>>>()?;
    let mut changes = staged.changes_since(start, "")?;
    changes.retain(|it| it.after.is_some() && FileType::of(&it.path).role != Role::Binary);
    let mut found = Vec::new();
    for change in changes.into_iter().take(MOST_FILES) {
        let Some(Trace::Lines { path, added, .. }) = trace_of(&staged, change)? else {
            continue;
        };
        let Some(fingerprint) = added.into_iter().next() else {
            continue;
        };
        let (line, mut is_new) = ([BranchLine { path, fingerprint }], true);
        for tip in &tips {
            is_new = is_new && !has_any(tip, &line)?;
        }
        found.extend(line.into_iter().filter(|_| is_new));
    }
    Ok(found)
}

/// `None` where no line tells the two versions apart.
fn trace_of(snapshot: &Snapshot, change: FileChange) -> Result<Option<Trace>> {
    let [old, new] = [
        lines(snapshot, change.before)?,
        lines(snapshot, change.after)?,
    ];
    let only_in = |one: &[(usize, Str)], other: &[(usize, Str)]| {
        let other: HashSet<_> = other.iter().collect();
        let mut own: Vec<_> = one.iter().filter(|line| !other.contains(line)).collect();
        own.sort_unstable();
        own.dedup();
        own.into_iter()
            .rev()
            .take(MOST_LINES)
            .map(|(_, line)| line.clone())
            .collect::<Vec<_>>()
    };
    let (added, removed) = (only_in(&new, &old), only_in(&old, &new));
    Ok(match (change.before, change.after) {
        (_, None) => Some(Trace::Gone(Source::file(&change.path))),
        (None, _) if added.is_empty() => Some(Trace::Created(Source::file(&change.path))),
        _ if added.is_empty() && removed.is_empty() => None,
        _ => Some(Trace::Lines {
            path: change.path,
            added,
            removed,
        }),
    })
}

impl View<'_> {
    /// How `sources` differ here from `start`.
    pub fn changes_of<'s>(
        &self,
        start: &Snapshot,
        sources: impl IntoIterator<Item = &'s Source>,
    ) -> Result<Vec<Trace>> {
        let mut traces = Vec::new();
        for source in sources.into_iter().filter(|source| source.path().is_some()) {
            let watch = Watch::bare(source.clone());
            let found = match (
                self.sources.state(start, &watch)?,
                self.sources.state(self.snapshot, &watch)?,
                source,
            ) {
                (before, after, _) if before == after => continue,
                (State::Absent, ..) => vec![Trace::Created(source.clone())],
                (_, State::Absent, _) => vec![Trace::Gone(source.clone())],
                (State::Picked(before), State::Picked(after), Source::File { .. })
                    if !source.is_by_lines() =>
                {
                    vec![Trace::Picked {
                        source: source.clone(),
                        before,
                        after,
                    }]
                }
                (.., Source::File { path, .. }) => {
                    let change = FileChange {
                        path: path.clone(),
                        before: start.get(path)?,
                        after: self.snapshot.get(path)?,
                    };
                    Vec::from_iter(trace_of(self.snapshot, change)?)
                }
                _ => {
                    let changes = self
                        .snapshot
                        .changes_since(start, source.path().unwrap_or_default())?;
                    let own = changes
                        .into_iter()
                        .filter(|change| source.covers(&change.path))
                        .take(MOST_FILES);
                    own.filter_map(|change| trace_of(self.snapshot, change).transpose())
                        .collect::<Result<_>>()?
                }
            };
            for trace in found {
                traces.extend(Some(trace).filter(|trace| !traces.contains(trace)));
            }
        }
        Ok(traces)
    }

    /// What `doc` is left with beside what `start` had, once its markers are out if it `unwraps`.
    pub fn unmarking(
        &self,
        name: &str,
        doc: &str,
        unwraps: bool,
        losses: &[Loss],
        start: &Snapshot,
    ) -> Result<Trace> {
        let now = page(self.snapshot, doc, name, &[])?;
        let lost = losses
            .iter()
            .filter(|loss| loss.doc == doc)
            .filter_map(|loss| loss.passage());
        let mut passages: Vec<Str> = now
            .marked
            .iter()
            .filter(|_| unwraps)
            .chain(lost)
            .map(|it| it.fingerprint.clone())
            .collect();
        let mut deleted = Vec::new();
        for passage in page(start, doc, name, &[])?.marked {
            match now.unmarked(&passage.fingerprint, &[]) {
                Some(_) => passages.push(passage.fingerprint),
                None if passages.contains(&passage.fingerprint) => {}
                None => deleted.push(passage.fingerprint),
            }
        }
        passages.sort_unstable();
        passages.dedup();
        Ok(Trace::Unmarked {
            doc: doc.into(),
            passages,
            deleted,
        })
    }
}

impl Checked<'_> {
    /// Whether the fact stands otherwise than it did `then`, so that a change of files is the cause.
    pub fn differs_from(&self, then: &Checked) -> bool {
        let standing = |it: &Checked| {
            let content = match &it.content {
                Content::Intact => Some(it.claim.watch.state()),
                Content::Unrecorded(reading) | Content::Changed(reading) => Some(reading.state()),
                Content::Missing(..) => None,
            };
            let findings: Vec<_> = it.findings.iter().map(super::Finding::identity).collect();
            (content, it.source().clone(), it.value.clone(), findings)
        };
        standing(self) != standing(then)
    }
}
