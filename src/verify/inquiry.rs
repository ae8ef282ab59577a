//! Answers the resolver's questions about one fact from the revision and its history.

use std::cell::Cell;

use super::citations::{Citation, is_sound};
use super::past::{Answer, Edge, Question, Test};
use super::resolve::{Arrival, Evidence, Sighting};
use super::{View, compute, traces};
use crate::expr::{Expr, Value};
use crate::ledger::{Claim, Entry, Fact, Source, State, Trace, Watch};
use crate::marker::{Figure, Kind, Marker, Page, Stamp, Verdict};
use crate::repo::Snapshot;
use crate::text::Text;
use crate::{Error, Result};

pub struct Inquiry<'a> {
    pub view: &'a View<'a>,
    pub fact: Fact<'a>,
    /// Its markers at the revision.
    pub cited: Vec<Citation<'a>>,
    /// Whether an answer was missing because history is cut short.
    pub cut: Cell<bool>,
}

/// Whether `marker` is as the write of `claim` would have left it.
fn shows(marker: &Marker, claim: Claim) -> bool {
    let verdict = marker.check(Figure::new(&claim.value), &[]);
    matches!(verdict, Verdict::Agrees | Verdict::Unstamped)
        || marker.kind
            == (Kind::Open {
                stamp: Stamp::Review,
            })
}

fn paths<'a>(claims: &[Claim<'a>]) -> impl Iterator<Item = &'a str> {
    claims
        .iter()
        .flat_map(|claim| claim.get().left())
        .filter_map(|watch| watch.source.path())
}

fn key(claims: &[Claim]) -> Vec<crate::digest::Digest> {
    claims.iter().map(|claim| claim.entry.id).collect()
}

impl<'a> Inquiry<'a> {
    pub fn new(view: &'a View<'a>, fact: Fact<'a>) -> Self {
        Self {
            view,
            fact,
            cited: view.citations.of(fact.name()),
            cut: Cell::new(false),
        }
    }

    /// Notes an answer that is missing.
    pub fn edge(&self, answer: Answer) -> Option<Edge> {
        self.cut.set(self.cut.get() || answer.cut);
        answer.edge
    }

    /// Of `claims`, the first that passes `test` in the last commit where any did. None does now.
    pub fn last_passing<'p>(
        &self,
        what: impl serde::Serialize,
        claims: &[Claim<'a>],
        paths: impl IntoIterator<Item = &'p str>,
        test: &dyn Fn(&Snapshot, Claim<'a>) -> Result<bool>,
    ) -> Result<Option<(Claim<'a>, Edge)>> {
        let first_in = |snapshot: &Snapshot| {
            let passing = claims.iter().filter_map(|claim| {
                test(snapshot, *claim)
                    .map(|passes| passes.then_some(*claim))
                    .transpose()
            });
            passing.into_iter().next().transpose()
        };
        let oldest = claims.iter().min_by_key(|claim| claim.place);
        let question = Question::new(
            (what, key(claims)),
            paths,
            oldest.and_then(|claim| claim.entry.origin.since()),
        );
        let answer = self
            .view
            .past
            .last_loss(question, &|snapshot| Ok(first_in(snapshot)?.is_some()))?;
        let Some(edge) = self.edge(answer) else {
            return Ok(None);
        };
        Ok(first_in(&self.view.past.at(edge.before)?)?.map(|claim| (claim, edge)))
    }

    /// Whether a commit since `entry` was written made `holds` true.
    fn has_gained<'p>(
        &self,
        what: &str,
        entry: &Entry,
        paths: impl IntoIterator<Item = &'p str>,
        holds: Test,
    ) -> Result<bool> {
        let question = Question::new((what, entry.id), paths, entry.origin.since());
        Ok(self
            .edge(self.view.past.last_gain(question, holds)?)
            .is_some())
    }

    /// Whether the rest of the branch that wrote `entry` is here, or was when `passage` lost its marker.
    pub fn has_rest_of_branch(&self, entry: &Entry, passage: &str) -> Result<bool> {
        let docs = || entry.carried_by.iter().filter_map(Trace::path);
        let holds = |snapshot: &Snapshot| {
            let mut is_unmarked = false;
            for doc in docs() {
                is_unmarked |= self
                    .page(snapshot, doc, &[])?
                    .unmarked(passage, &[])
                    .is_some();
            }
            Ok(is_unmarked && traces::has_rest_of_branch(snapshot, entry)?)
        };
        Ok(traces::has_rest_of_branch(self.view.snapshot, entry)?
            || self.has_gained(passage, entry, docs(), &holds)?)
    }

    /// Whether `passage` had its marker when `entry` was written, and has got it back since.
    pub fn has_regained(&self, entry: &Entry, passage: &str) -> Result<bool> {
        let docs = || entry.carried_by.iter().filter_map(Trace::path);
        let is_marked = |snapshot: &Snapshot| {
            for doc in docs() {
                let marked = self.page(snapshot, doc, &[])?.marked;
                if marked.iter().any(|it| it.fingerprint == passage) {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let (past, what) = (&self.view.past, format!("regained {passage}"));
        let Some(fork) = past.fork(entry.origin.since())? else {
            return Ok(false);
        };
        Ok(is_marked(&past.at(fork)?)? && self.has_gained(&what, entry, docs(), &is_marked)?)
    }

    fn can_read(&self, snapshot: &Snapshot, claim: Claim) -> Result<bool> {
        let watch = Watch::bare(claim.source().clone());
        Ok(self.view.sources.read(snapshot, &watch)?.is_ok())
    }

    /// How many markers of the document at `path` cite the fact.
    pub fn count(&self, snapshot: &Snapshot, path: &str) -> Result<usize> {
        (self.view.past).count_markers(snapshot, path, self.fact.name(), is_sound)
    }

    /// Empty where there is no such document.
    pub fn page(&self, snapshot: &Snapshot, path: &str, values: &[&str]) -> Result<Page> {
        page(snapshot, path, self.fact.name(), values)
    }

    fn documents_show(&self, snapshot: &Snapshot, claim: Claim) -> Result<bool> {
        let (past, name) = (&self.view.past, self.fact.name());
        for doc in claim.get().marked() {
            if past.count_markers(snapshot, doc, name, |it| shows(it, claim))? > 0 {
                return Ok(true);
            }
        }
        self.view.anchors_show(snapshot, claim)
    }

    fn holds_what_was_left(&self, snapshot: &Snapshot, claim: Claim) -> Result<bool> {
        for watch in claim.left() {
            if !self.view.sources.holds(snapshot, watch)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// An expression may read a whole directory, which a squash never leaves as it was. That it
    /// could be evaluated and was not false is the better sign.
    fn holds(&self, snapshot: &Snapshot, claim: Claim) -> Result<bool> {
        let held = self.holds_what_was_left(snapshot, claim)?;
        let (false, Source::Expression(text)) = (held, claim.source()) else {
            return Ok(held);
        };
        let recorded = |name: &str| {
            let input = claim.inputs.iter().find(|(input, _)| input == name);
            input
                .map(|(_, value)| Value::Text(value.to_string()))
                .ok_or_else(|| Error::new("no such input"))
        };
        let Ok(expression) = Expr::parse(text) else {
            return Ok(false);
        };
        let result = compute::compute(snapshot, &expression, &recorded)?.result;
        Ok(result.is_ok_and(|outcome| outcome.value != Value::Bool(false)))
    }

    /// How the sources of `claim` differ between `fork` and the revision.
    fn departure(&self, fork: crate::repo::Oid, claim: Claim) -> Result<Sighting> {
        let View {
            sources,
            snapshot,
            past,
            ..
        } = self.view;
        let (before, mut sighting) = (past.at(fork)?, Sighting::Unchanged);
        for watch in claim.left() {
            match (
                sources.state(&before, watch)?,
                sources.state(snapshot, watch)?,
            ) {
                // It may have been renamed before a squash.
                (State::Absent, State::Absent) if watch.object.is_some() => {
                    let changes = past.changes(Edge {
                        before: fork,
                        after: None,
                    })?;
                    if changes.iter().any(|it| {
                        it.before.is_none() && it.after.map(|node| node.id) == watch.object
                    }) {
                        sighting = Sighting::Changed;
                    }
                }
                (then, now) if then == now => {}
                (State::Absent, _) => return Ok(Sighting::Created),
                _ => sighting = Sighting::Changed,
            }
        }
        Ok(sighting)
    }
}

/// The document at `path` as the fact called `name` sees it. Empty where there is none.
pub fn page(snapshot: &Snapshot, path: &str, name: &str, values: &[&str]) -> Result<Page> {
    let Some(node) = snapshot.get(path)?.filter(|node| node.is_file()) else {
        return Ok(Page::default());
    };
    Ok(Page::new(
        path,
        &Text::decode(&snapshot.repo.read_document(node.id)?).text,
        name,
        values,
    ))
}

impl<'a> Evidence<'a> for Inquiry<'a> {
    fn markers(&self) -> usize {
        self.cited.len()
    }

    fn markers_showing(&self, claim: Claim<'a>) -> usize {
        self.cited
            .iter()
            .filter(|cited| shows(cited.marker, claim))
            .count()
    }

    fn was_shown(&self, claim: Claim<'a>) -> Result<bool> {
        let (past, entry) = (&self.view.past, claim.entry);
        let holds = |snapshot: &Snapshot| {
            Ok(self.holds_what_was_left(snapshot, claim)?
                && self.documents_show(snapshot, claim)?)
        };
        if let Some(fork) = past.fork(entry.origin.since())?
            && holds(&past.at(fork)?)?
        {
            return Ok(true);
        }
        self.has_gained(
            "shown",
            entry,
            paths(&[claim]).chain(claim.get().cited_in().map(crate::glob::scope)),
            &holds,
        )
    }

    fn last_shown(&self, claims: &[Claim<'a>]) -> Result<Option<Claim<'a>>> {
        let docs = claims
            .iter()
            .flat_map(|claim| claim.get().cited_in())
            .map(crate::glob::scope);
        let last = self.last_passing("last shown", claims, docs, &|snapshot, claim| {
            self.documents_show(snapshot, claim)
        })?;
        Ok(last.map(|(claim, _)| claim))
    }

    fn arrival(&self, entry: &'a Entry) -> Result<Arrival> {
        let tally = |snapshot: &Snapshot| traces::tally(self, snapshot, entry);
        let now = tally(self.view.snapshot)?;
        let paths = entry.carried_by.iter().filter_map(|trace| trace.path());
        Ok(if now.has_arrived {
            Arrival::Arrived
        } else if !self.has_gained("arrived", entry, paths, &|snapshot| {
            Ok(tally(snapshot)?.has_arrived)
        })? {
            Arrival::Missing
        } else if now.is_as_before {
            Arrival::Undone
        } else {
            Arrival::Arrived
        })
    }

    fn has_gained_branch(&self, of: &'a Entry, since: &'a Entry) -> Result<bool> {
        let paths = of.alongside.iter().map(|line| line.path.as_str());
        let holds = |snapshot: &Snapshot| traces::has_any(snapshot, &of.alongside);
        Ok(!of.alongside.is_empty() && self.has_gained("branch", since, paths, &holds)?)
    }

    fn has_source(&self, claim: Claim<'a>) -> Result<bool> {
        Ok(claim.source().path().is_none() || self.can_read(self.view.snapshot, claim)?)
    }

    fn has_had_source(&self, claim: Claim<'a>) -> Result<bool> {
        let exists = |snapshot: &Snapshot, claim| self.can_read(snapshot, claim);
        Ok(self.has_source(claim)?
            || self
                .last_passing("had", &[claim], claim.source().path(), &exists)?
                .is_some())
    }

    fn sighting(&self, claims: &[Claim<'a>]) -> Result<Sighting> {
        for claim in claims.iter().rev() {
            if self.holds(self.view.snapshot, *claim)? {
                return Ok(Sighting::Held);
            }
        }
        let (past, first) = (&self.view.past, claims[0]);
        let last = self.last_passing("held", claims, paths(claims), &|snapshot, claim| {
            self.holds(snapshot, claim)
        })?;
        let (origin, cut) = (&first.entry.origin, self.cut.get());
        let Some(fork) = past.fork(origin.since())? else {
            // Where history is cut short, checking too much is the lesser fault. A commit that is in
            // the clone and no longer in any history was rewritten.
            let was_rewritten = origin.is_default_branch()
                && origin.since().is_none_or(|base| self.view.repo.has(base));
            return Ok(if last.is_some() || cut || was_rewritten {
                Sighting::Held
            } else {
                Sighting::Unrelated
            });
        };
        let departure = self.departure(fork, first)?;
        let Some((_, edge)) = last else {
            return Ok(if cut { Sighting::Held } else { departure });
        };
        for path in paths(&[first]).filter(|_| departure == Sighting::Unchanged) {
            if past.is_revert(edge, path)? {
                return Ok(Sighting::Reverted);
            }
        }
        Ok(Sighting::Held)
    }

    fn is_older_than(&self, entry: &'a Entry) -> Result<bool> {
        let (past, base) = (&self.view.past, entry.origin.base);
        match past.fork(base)?.zip(base) {
            // After a rewrite of the default branch, nothing descends from the commit.
            Some((fork, base)) if fork != base => past.is_on_default_branch(base),
            _ => Ok(false),
        }
    }
}
