//! Carries results forward from the last commit that was checked, so that only the facts which a
//! change touches are checked again.
//!
//! A result is *settled* if it has no finding and follows from the fact's entries, its markers and
//! the files that those entries name. It then holds wherever all of those are the same, until its
//! TTL runs out. Any other fact is checked on every run.

use foldhash::HashSet;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::check::check;
use super::citations::{Citation, may_be_text};
use super::{Checked, Expiry, FactStatus, Status, Verifier, View, may_weaken};
use crate::digest::Digest;
use crate::filetype::{is_document, is_frozen};
use crate::ledger::{BasisKind, Fact, POLICY};
use crate::marker::Kind;
use crate::progress::Stage;
use crate::repo::{Attributes, Oid, Revision, Snapshot};
use crate::{Result, Str, parallel};

const CACHE: &str = "results";
/// Checking facts of this many entries in all takes longer than saving the results.
const WORTH_SAVING: usize = 32;

/// Every fact of the ledger, each in order of name.
pub struct Survey<'v, 'a> {
    pub settled: Vec<Settled>,
    /// The others, retired ones too.
    pub open: Vec<&'v Checked<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct Settled {
    pub name: Str,
    /// `None` for a fact that is retired and no longer cited.
    is_elsewhere: Option<bool>,
    value: Str,
    basis: BasisKind,
    external: Option<Str>,
    verified_on: Day,
    /// The last day on which it is fresh, and who verified it.
    expiry: Option<(Day, Str)>,
    /// Stands for what its markers say, and in which files.
    markers: u64,
    /// The times of the last entry that may weaken a guard, and of the last such off the default branch.
    pub last_weakened: [Option<i64>; 2],
}

/// Unlike a `Date`, it is not saved as text.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
struct Day(i16, i8, i8);

#[derive(Serialize, Deserialize)]
struct Saved<S> {
    commit: Oid,
    tips: Vec<Oid>,
    settled: S,
    open: Touched,
}

impl From<Date> for Day {
    fn from(date: Date) -> Self {
        Self(date.year(), date.month(), date.day())
    }
}

impl Day {
    fn date(self) -> Option<Date> {
        Date::new(self.0, self.1, self.2).ok()
    }
}

fn fingerprint(cited: &[Citation]) -> u64 {
    let mut bytes = Vec::with_capacity(128);
    for Citation { doc, marker } in cited {
        // Where in its file a marker stands makes no difference to a fact with no finding.
        let _ = match &marker.kind {
            Kind::Span { text, format, .. } => {
                postcard::to_io(&(&doc.path, 0, text, format), &mut bytes)
            }
            other => postcard::to_io(&(&doc.path, 1, other), &mut bytes),
        };
    }
    u64::from_le_bytes(*Digest::of(bytes).0.first_chunk().expect("it is longer"))
}

impl Settled {
    fn of(view: &View, checked: &Checked) -> Option<Self> {
        let entries = checked.fact.entries.iter();
        // With a fork's entries laid over the ledger, no result says anything of another revision.
        view.ledger.tips()?;
        // `--base` asks history whether the change that carries an entry has arrived.
        if !checked.is_settled || entries.clone().any(|it| !it.carried_by.is_empty()) {
            return None;
        }
        let weakening = entries.filter(|entry| may_weaken(entry));
        let off_default = (weakening.clone()).filter(|it| it.origin.is_off_default_branch());
        let it = FactStatus::from(checked);
        Some(Self {
            is_elsewhere: (!checked.is_gone()).then_some(it.status == Status::Elsewhere),
            name: it.id,
            value: it.value,
            basis: it.basis,
            external: it.external,
            verified_on: checked.claim.verified_on().into(),
            expiry: (it.expiry).map(|it| (it.fresh_through.into(), it.verified_by)),
            markers: fingerprint(&view.citations.of(checked.name())),
            last_weakened: [
                weakening.map(|it| it.at.as_second()).max(),
                off_default.map(|it| it.at.as_second()).max(),
            ],
        })
    }

    /// `None` for a fact of which nothing is reported.
    pub fn status(&self) -> Option<FactStatus> {
        Some(FactStatus {
            id: self.name.clone(),
            status: match self.is_elsewhere? {
                true => Status::Elsewhere,
                false => Status::Fresh,
            },
            value: self.value.clone(),
            basis: self.basis,
            external: self.external.clone(),
            expiry: self.expiry.as_ref().and_then(|(last, verified_by)| {
                Some(Expiry {
                    fresh_through: last.date()?,
                    verified_by: verified_by.clone(),
                    verified_on: self.verified_on.date()?,
                })
            }),
        })
    }

    fn holds_on(&self, today: Date) -> bool {
        let (today, is_judged) = (Day::from(today), self.is_elsewhere == Some(false));
        let has_expired = self.expiry.as_ref().is_some_and(|(last, _)| *last < today);
        !is_judged || self.verified_on <= today && !has_expired
    }
}

/// The facts that a change of files has to do with.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Touched {
    /// Those that must be checked again.
    pub changed: Vec<Str>,
    /// Those with a marker in a changed file. Their markers may well be as they were.
    cited: Vec<Str>,
}

impl Touched {
    /// The facts whose results may differ from `settled` in `view`.
    pub fn in_view(self, view: &View, settled: &[Settled]) -> HashSet<Str> {
        let (mut waiting, mut all) = (self.changed, HashSet::default());
        waiting.extend(HashSet::from_iter(self.cited).into_iter().filter(|name| {
            let known = settled.binary_search_by_key(&name, |it| &it.name).ok();
            known.is_none_or(|at| settled[at].markers != fingerprint(&view.citations.of(name)))
        }));
        while let Some(name) = waiting.pop() {
            if all.insert(name.clone()) {
                waiting.extend(view.ledger.dependents(&name).map(Str::from));
            }
        }
        all
    }
}

impl<'a> View<'a> {
    /// `touched`, with what the differences from `other` touch. `None` if that may be any fact.
    pub(super) fn touched(
        &self,
        other: &Snapshot,
        mut touched: Touched,
    ) -> Result<Option<Touched>> {
        let changed = self.snapshot.paths_changed_since(other)?;
        if changed.iter().any(|path| Attributes::are_in(path)) {
            return Ok(None);
        }
        let cited = parallel::map(&changed, |path| {
            let doc = self.citations.doc(path);
            let before = match doc.is_some() || may_be_text(path) || self.citations.is_unusual(path)
            {
                true => self.past.markers(other, path)?,
                false => Default::default(),
            };
            let markers = doc.into_iter().flat_map(|doc| &doc.markers).chain(&*before);
            Ok(Vec::from_iter(markers.map(|marker| marker.name.clone())))
        })?;
        let readers = changed.iter().flat_map(|path| self.ledger.reading(path));
        touched.changed.extend(readers.map(Str::from));
        touched.cited.extend(cited.into_iter().flatten());
        Ok(Some(touched))
    }

    /// The results that still hold, and the facts that must be checked.
    fn carried(&self) -> Option<(Vec<Settled>, Vec<Fact<'a>>)> {
        let (saved, _): (Saved<Vec<Settled>>, _) = self.repo.open_cache(CACHE)?;
        let (mut settled, mut open) = (saved.settled, saved.open);
        for name in self.ledger.grown_since(self.repo, &saved.tips)? {
            if name == POLICY {
                return None;
            }
            // A new entry can make a file count that only mentioned markers until then.
            let mut docs = Vec::from_iter(self.citations.of(&name).iter().map(|it| it.doc));
            docs.dedup_by_key(|doc| &doc.path);
            docs.retain(|doc| !is_document(&doc.path) || is_frozen(&doc.path));
            let markers = docs.into_iter().flat_map(|doc| &doc.markers);
            open.cited.extend(markers.map(|it| it.name.clone()));
            open.changed.push(name);
        }
        let expired = settled.iter().filter(|it| !it.holds_on(self.today));
        open.changed.extend(expired.map(|it| it.name.clone()));
        // The commit may have been pruned since, and a partial clone may lack its files.
        let then = self.repo.snapshot(Revision::Commit(saved.commit)).ok()?;
        let touched = self.touched(&then, open).ok()??.in_view(self, &settled);
        if !touched.is_empty() {
            settled.retain(|it| !touched.contains(&it.name));
        }
        Some((settled, self.ledger.called(touched.iter().map(Str::as_str))))
    }

    /// `new` are the facts that were checked in this run, and are settled.
    fn save(&self, survey: &Survey, new: &[Fact], was_carried: bool) -> Result<()> {
        let (Some(commit), Some(tips)) = (self.snapshot.commit, self.ledger.tips()) else {
            return Ok(());
        };
        let is_worth_it = |is_kept: &dyn Fn(&str) -> bool| {
            let kept = new.iter().filter(|fact| is_kept(fact.name()));
            kept.map(|fact| fact.entries.len()).sum::<usize>()
                >= WORTH_SAVING + survey.settled.len() / 500
        };
        // An old revision must not take the place of the one that is worked on.
        if !is_worth_it(&|_| true) || was_carried && Some(commit) != self.repo.head()? {
            return Ok(());
        }
        // The next run starts from the commit, and would not see that uncommitted work was undone.
        let committed = self.repo.snapshot(Revision::Commit(commit))?;
        let Ok(Some(mut open)) = self.touched(&committed, Touched::default()) else {
            return Ok(());
        };
        open.changed
            .extend(survey.open.iter().map(|it| it.name().into()));
        open.changed.sort();
        open.changed.dedup();
        if is_worth_it(&|name| open.changed.binary_search_by_key(&name, |it| it).is_err()) {
            let (tips, settled) = (tips.to_vec(), &survey.settled);
            self.repo.write_cache(CACHE, |_| {
                Some(Saved {
                    commit,
                    tips,
                    settled,
                    open,
                })
            });
        }
        Ok(())
    }
}

impl<'a> Verifier<'a> {
    /// The result of every fact. The view has searched every file.
    pub fn survey(&self) -> Result<Survey<'_, 'a>> {
        let view = self.view;
        let carried = view.carried();
        let was_carried = carried.is_some();
        let (mut settled, facts) =
            carried.unwrap_or_else(|| (Vec::new(), view.ledger.facts().collect()));
        let stage = Stage::new("checking facts", facts.len());
        let at_once = parallel::map(&facts, |fact| {
            stage.tick();
            self.settle_at_once(*fact)
        })?;
        drop(stage);
        let (mut rest, mut new) = (Vec::new(), Vec::with_capacity(facts.len()));
        settled.reserve(facts.len());
        let mut keep = |fact, result: Option<Settled>| {
            new.extend(result.is_some().then_some(fact));
            result.map(|result| settled.push(result)).is_some()
        };
        for (fact, result) in facts.into_iter().zip(at_once) {
            rest.extend((!keep(fact, result)).then_some(fact));
        }
        let mut open = self.all(&rest)?;
        let mut results = parallel::each(&open, |it| Settled::of(view, it)).into_iter();
        open.retain(|checked| !keep(checked.fact, results.next().flatten()));
        settled.sort_by(|one, two| one.name.cmp(&two.name));
        let survey = Survey { settled, open };
        view.save(&survey, &new, was_carried)?;
        Ok(survey)
    }

    /// Most facts need no file parsed and no other fact's result. Of those that settle, nothing but
    /// the summary is kept, since fresh memory for thousands of results costs as much as the checks.
    fn settle_at_once(&self, fact: Fact<'a>) -> Result<Option<Settled>> {
        let view = self.view;
        if fact.has_inputs()
            || (view.sources).needs_parsing(view.snapshot, &fact.latest().get().watch)?
        {
            return Ok(None);
        }
        let checked = check(view, fact, |_| None)?;
        let settled = Settled::of(view, &checked);
        if settled.is_none() || view.ledger.dependents(fact.name()).next().is_some() {
            self.results.set(fact, checked);
        }
        Ok(settled)
    }
}
