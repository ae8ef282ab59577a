//! Follows each citation that is no longer where the ledger has it, to where it went or ended.

use foldhash::{HashMap, HashSet};

use super::inquiry::Inquiry;
use super::moves::{Moves, Whereabouts};
use super::past::{Edge, Question};
use super::resolve::{Arrival, Cited, Evidence, Sighting};
use crate::ledger::{Claim, Entry, Op, Scope, Trace};
use crate::marker::Passage;
use crate::repo::{Oid, Snapshot};
use crate::{Result, Str};

/// A citation that ended with nobody's saying so.
#[derive(Debug, Clone)]
pub struct Loss {
    /// The document in which the search began.
    pub cited_in: Str,
    /// The one in which it ended.
    pub doc: Str,
    pub fate: Fate,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Fate {
    /// The figure or passage is still there, unguarded.
    Stayed(Passage),
    /// The same, and a revert took the marker out.
    Reverted(Passage),
    /// The same, and someone ended the citation on a branch whose other work is not here.
    MayBeEnded(Passage),
    /// A citation without a marker cannot be found since the text around this line changed.
    Reworded(u32),
    PassageDeleted,
    PageDeleted,
    /// An import lists the document, or this shallow clone cannot tell, and it has no marker.
    NoMarker,
}

impl Loss {
    pub fn line(&self) -> Option<u32> {
        match self.fate {
            Fate::Reworded(line) => Some(line),
            _ => self.passage().map(|passage| passage.line),
        }
    }

    pub fn passage(&self) -> Option<&Passage> {
        match &self.fate {
            Fate::Stayed(passage) | Fate::Reverted(passage) | Fate::MayBeEnded(passage) => {
                Some(passage)
            }
            _ => None,
        }
    }
}

impl Fate {
    pub fn leaves_a_figure(&self) -> bool {
        matches!(self, Self::Stayed(_) | Self::NoMarker)
    }
}

pub struct Tracker<'t, 'a> {
    inquiry: &'t Inquiry<'a>,
    /// The fact's value, as far as it is known yet.
    values: Vec<&'t str>,
    counts: HashMap<&'a str, usize>,
    moves: Moves<'t, 'a>,
    /// The entries that may have ended the citation in hand.
    endings: Vec<&'a Entry>,
    was_cited: bool,
    /// Those of `losses`, which two citations may have in common.
    places: HashSet<(Str, Option<u32>)>,
    pub losses: Vec<Loss>,
    /// Documents that are gone, and the ones that have their markers now.
    pub moved: Vec<(Str, Str)>,
}

#[derive(PartialEq)]
enum Ending {
    None,
    Unsure,
    Sure,
}

/// A document that attestations list.
struct Listing<'a> {
    doc: &'a str,
    first: Claim<'a>,
    markers: usize,
}

/// Whether every citation that the attestations list is in place, which is the usual case.
pub fn are_in_place(inquiry: &Inquiry) -> bool {
    let has_marker = |doc: &Str| {
        inquiry
            .cited
            .binary_search_by(|cited| cited.doc.path.cmp(doc))
            .is_ok()
    };
    (inquiry.fact.attestations())
        .all(|claim| claim.marker_counts.is_empty() && claim.used_in.iter().all(has_marker))
}

impl<'t, 'a> Tracker<'t, 'a> {
    pub fn new(inquiry: &'t Inquiry<'a>, values: Vec<&'t str>) -> Self {
        let by_doc = inquiry
            .cited
            .chunk_by(|one, two| one.doc.path == two.doc.path);
        Self {
            inquiry,
            values,
            counts: by_doc
                .map(|same| (same[0].doc.path.as_str(), same.len()))
                .collect(),
            moves: Moves::new(inquiry),
            endings: Vec::new(),
            was_cited: false,
            places: HashSet::default(),
            losses: Vec::new(),
            moved: Vec::new(),
        }
    }

    pub fn cited(&self) -> Cited {
        match (self.counts.is_empty(), self.was_cited) {
            (false, _) => Cited::Here,
            (_, false) => Cited::Never,
            _ if self.losses.is_empty() => Cited::Ended,
            _ if self.losses.iter().any(|loss| loss.fate.leaves_a_figure()) => Cited::Unguarded,
            _ => Cited::Deleted,
        }
    }

    /// Leaves out of `losses` those that are known already.
    pub fn pass_over(&mut self, known: &[Loss]) {
        self.places.extend(
            known
                .iter()
                .map(|loss| (loss.doc.clone(), loss.passage().map(|it| it.line))),
        );
    }

    fn count(&self, doc: &str) -> usize {
        self.counts.get(doc).copied().unwrap_or(0)
    }

    /// Follows every citation that an attestation lists.
    pub fn follow_listed(&mut self) -> Result<()> {
        let (mut listings, mut current) = (Vec::<Listing>::new(), HashMap::default());
        let mut moves: HashMap<&str, &str> = HashMap::default();
        let (fact, mut place) = (self.inquiry.fact, 0);
        for claim in fact.attestations() {
            let since = &fact.entries[std::mem::replace(&mut place, claim.place)..claim.place];
            if since
                .iter()
                .any(|entry| entry.op == Op::Retire && entry.carried_by.is_empty())
            {
                current.clear();
            }
            // To cite a document again is a new citation, which earlier removals do not end.
            for doc in &claim.recited {
                current.remove(doc.as_str());
            }
            for doc in &claim.get().used_in {
                current.entry(doc.as_str()).or_insert_with(|| {
                    listings.push(Listing {
                        doc,
                        first: claim,
                        markers: 1,
                    });
                    listings.len() - 1
                });
            }
            for (doc, count) in &claim.marker_counts {
                if let Some(listing) = current.get(doc.as_str()).map(|at| &mut listings[*at]) {
                    listing.markers = listing.markers.max(*count as usize);
                }
            }
            let trusted = claim.get().moved.iter().filter(|_| !claim.entry.from_fork);
            moves.extend(trusted.map(|(from, to)| (from.as_str(), to.as_str())));
        }
        for listing in listings {
            let doc = listing.doc;
            if self.count(doc) >= listing.markers || !self.find_endings(doc, listing.first.place) {
                continue;
            }
            self.add_endings_unseen_by(listing.first)?;
            // A recorded move spares the walk of history.
            let mut later =
                std::iter::successors(moves.get(doc), |to| moves.get(**to)).take(moves.len());
            if later.any(|to| self.count(to) > 0) && self.inquiry.view.snapshot.get(doc)?.is_none()
            {
                continue;
            }
            let (cut, since) = (
                self.inquiry.cut.replace(false),
                listing.first.entry.origin.since(),
            );
            if !self.follow(doc, Whereabouts::Marked(doc.into(), listing.markers), since)?
                && self.count(doc) == 0
            {
                self.never_seen(&listing)?;
            }
            self.inquiry.cut.set(cut || self.inquiry.cut.get());
        }
        Ok(())
    }

    /// Follows the markers that `doc` had at `base`, listed or not.
    pub fn follow_since(&mut self, doc: &str, base: Oid) -> Result<()> {
        let recited = self
            .inquiry
            .fact
            .attestations()
            .rfind(|claim| claim.recited.iter().any(|again| again == doc));
        if self.find_endings(doc, recited.map_or(0, |claim| claim.place)) {
            let edge = Edge {
                before: base,
                after: None,
            };
            for next in self.moves.markers_lost(edge, doc, &self.values)? {
                self.follow(doc, next, Some(base))?;
            }
        }
        Ok(())
    }

    /// Follows the last marker that `doc` lost, however long ago.
    pub fn follow_last(&mut self, doc: &str) -> Result<()> {
        self.follow(
            doc,
            Whereabouts::Marked(doc.into(), self.count(doc) + 1),
            None,
        )
        .map(drop)
    }

    /// Collects the removals and retirements after `place`. False if one of them ends the citation
    /// in `doc` whatever became of its passage.
    fn find_endings(&mut self, doc: &str, place: usize) -> bool {
        let later = self.inquiry.fact.entries[place..].iter();
        self.endings = later
            .filter(|entry| matches!(entry.op, Op::Retire | Op::Uncite { .. }))
            .collect();
        !self.endings.iter().any(|entry| {
            let is_about_it = !matches!(&entry.op, Op::Uncite { doc: ended } if ended != doc);
            is_about_it
                && (entry.carried_by.is_empty() || entry.origin.scope == Some(Scope::Everywhere))
        })
    }

    /// A branch that left before a citation was removed still has its marker, perhaps in a document
    /// of another name. To list it from there is not to cite the fact again.
    fn add_endings_unseen_by(&mut self, claim: Claim<'a>) -> Result<()> {
        let past = &self.inquiry.view.past;
        let earlier = self.inquiry.fact.entries[..claim.place].iter();
        for entry in earlier.filter(|entry| matches!(entry.op, Op::Uncite { .. })) {
            if let Some(left) = past.fork(claim.entry.origin.since())?
                && let Some(removed) = past.fork(entry.origin.since())?
                && !self.inquiry.view.repo.is_ancestor(removed, left)?
            {
                self.endings.push(entry);
            }
        }
        Ok(())
    }

    /// The entries that say of some document and the passages that stayed in it what `test` asks.
    fn endings_of(&self, test: impl Fn(&str, &[Str]) -> bool) -> Vec<&'a Entry> {
        let says = |trace: &Trace| matches!(trace, Trace::Unmarked { doc, passages, .. } if test(doc, passages));
        let endings = self.endings.iter().copied();
        endings
            .filter(|entry| entry.carried_by.iter().any(says))
            .collect()
    }

    /// Of a passage that is without its marker: whether an entry took that out.
    fn ending_of(&self, passage: &str) -> Result<Ending> {
        let mut ending = Ending::None;
        for entry in self.endings_of(|_, stayed| stayed.iter().any(|it| it == passage)) {
            let is_left =
                |trace: &Trace| matches!(trace, Trace::Unmarked { doc, .. } if self.count(doc) > 0);
            let is_missing =
                entry.op == Op::Retire && self.inquiry.arrival(entry)? == Arrival::Missing;
            // It took out a marker that is still here, so whoever took out this one did so on their own.
            if is_missing && entry.carried_by.iter().any(is_left) {
                continue;
            }
            // An entry takes a marker out once. One that a revert or a merge put back is checked again.
            if self.inquiry.has_regained(entry, passage)? {
                continue;
            }
            if !is_missing && self.inquiry.has_rest_of_branch(entry, passage)? {
                return Ok(Ending::Sure);
            }
            ending = Ending::Unsure;
        }
        Ok(ending)
    }

    fn is_ended(&self, test: impl Fn(&str) -> bool) -> bool {
        !self.endings_of(|doc, _| test(doc)).is_empty()
    }

    /// Returns whether history shows a marker being lost.
    fn follow(&mut self, cited_in: &str, start: Whereabouts, since: Option<Oid>) -> Result<bool> {
        let (inquiry, name) = (self.inquiry, self.inquiry.fact.name());
        let (snapshot, past) = (inquiry.view.snapshot, &inquiry.view.past);
        let (mut waiting, mut seen) = (vec![start], HashSet::default());
        while let Some(at) = waiting.pop() {
            match at {
                Whereabouts::Marked(doc, wanted) => {
                    let mut count = self.count(&doc);
                    if count >= wanted && doc != cited_in && snapshot.get(cited_in)?.is_none() {
                        self.moved.push((cited_in.into(), doc.clone()));
                    }
                    while count < wanted {
                        let question =
                            Question::new(("marked", name, count), [doc.as_str()], since);
                        let answer = past.last_loss(question, &|snapshot| {
                            Ok(inquiry.count(snapshot, &doc)? > count)
                        })?;
                        let Some(edge) = inquiry
                            .edge(answer)
                            .filter(|edge| seen.insert((*edge, doc.clone(), None)))
                        else {
                            break;
                        };
                        count = inquiry.count(&past.at(edge.before)?, &doc)?;
                        waiting.extend(self.moves.markers_lost(edge, &doc, &self.values)?);
                    }
                }
                Whereabouts::Unmarked(doc, passage, is_revert) => {
                    let ending = self.ending_of(&passage.fingerprint)?;
                    if ending == Ending::Sure {
                        continue;
                    }
                    let find =
                        |snapshot: &Snapshot| Ok(inquiry.page(snapshot, &doc, &[])?.find(&passage));
                    if let Some(here) = find(snapshot)? {
                        let fate = match (is_revert, ending) {
                            (true, _) => Fate::Reverted(here),
                            (_, Ending::None) => Fate::Stayed(here),
                            _ => Fate::MayBeEnded(here),
                        };
                        self.lose(cited_in, doc, fate);
                        continue;
                    }
                    let question = Question::new(
                        ("unmarked", name, &passage.fingerprint, &self.values),
                        [doc.as_str()],
                        since,
                    );
                    let answer = past.last_loss(question, &|snapshot| {
                        find(snapshot).map(|found| found.is_some())
                    })?;
                    let is_new = |edge: &Edge| {
                        seen.insert((*edge, doc.clone(), Some(passage.fingerprint.clone())))
                    };
                    waiting.push(match inquiry.edge(answer).filter(is_new) {
                        Some(edge) => match self.moves.next(edge, &doc, &passage)? {
                            Whereabouts::Unmarked(doc, passage, _) => {
                                Whereabouts::Unmarked(doc, passage, is_revert)
                            }
                            other => other,
                        },
                        None => Whereabouts::Gone(doc),
                    });
                }
                Whereabouts::Gone(doc) | Whereabouts::Back(doc, _)
                    if self.is_ended(|ended| ended == doc || ended == cited_in) => {}
                Whereabouts::Gone(doc) if self.count(&doc) > 0 => {}
                Whereabouts::Back(doc, passage) => {
                    waiting.push(Whereabouts::Unmarked(doc, passage, false))
                }
                Whereabouts::Gone(doc) => {
                    let fate = snapshot
                        .get(&doc)?
                        .map_or(Fate::PageDeleted, |_| Fate::PassageDeleted);
                    self.lose(cited_in, doc, fate);
                }
            }
        }
        self.was_cited |= !seen.is_empty();
        Ok(!seen.is_empty())
    }

    fn lose(&mut self, cited_in: &str, doc: Str, fate: Fate) {
        self.was_cited = true;
        let loss = Loss {
            cited_in: cited_in.into(),
            doc: doc.clone(),
            fate,
        };
        if self
            .places
            .insert((doc.clone(), loss.passage().map(|it| it.line)))
        {
            self.losses.push(loss);
        }
    }

    /// A listed citation whose marker no commit here has had. Most are on other branches.
    fn never_seen(&mut self, listing: &Listing<'a>) -> Result<()> {
        let (inquiry, doc, claim) = (self.inquiry, listing.doc, listing.first);
        let (past, since) = (&inquiry.view.past, claim.entry.origin.since());
        let is_imported = claim.unmarked.iter().any(|listed| listed == doc);
        if inquiry.cut.get() || is_imported && inquiry.sighting(&[claim])? != Sighting::Unchanged {
            if !self.is_ended(|ended| ended == doc) {
                let fate = inquiry
                    .view
                    .snapshot
                    .get(doc)?
                    .map_or(Fate::PageDeleted, |_| Fate::NoMarker);
                self.lose(doc, doc.into(), fate);
            }
            return Ok(());
        }
        // A squash or a rename may hide the marker, but a passage that came with it shows that it came.
        let Some(fork) = past.fork(since)?.filter(|_| !claim.new_passages.is_empty()) else {
            return Ok(());
        };
        let edge = Edge {
            before: fork,
            after: None,
        };
        let figures = [&self.values[..], &[claim.get().value.as_str()]].concat();
        let then = past.at(fork)?;
        for fingerprint in &claim.new_passages {
            for path in inquiry.view.docs_that_gained(edge, fingerprint)? {
                let now = inquiry.page(inquiry.view.snapshot, &path, &self.values)?;
                if let Some(passage) = now.recognise(fingerprint, &figures, path == doc)
                    && inquiry
                        .page(&then, &path, &[])?
                        .unmarked(fingerprint, &[])
                        .is_none()
                {
                    self.follow(doc, Whereabouts::Unmarked(path, passage, false), since)?;
                }
            }
        }
        Ok(())
    }
}
