//! Which entries belong to the work between a base and a head.

use foldhash::HashSet;

use super::weakening::{may_weaken, weakening};
use super::{Change, ChangeKind, SettingName};
use crate::Result;
use crate::ledger::{Action, Entry, Fact, HOUSEKEEPING, POLICY};
use crate::repo::Oid;
use crate::verify::inquiry::Inquiry;
use crate::verify::resolve::{Arrival, Evidence};
use crate::verify::{Checked, Place, Status, View};

/// How long before a branch's first commit an entry that names the branch is still taken for its work.
const HEAD_START: i64 = 7 * 24 * 60 * 60;

/// Each side comes with the results of `facts`, in order of name.
pub fn between<'a, 'b>(
    (start, base): (&'b View<'b>, &[&Checked]),
    (view, head): (&'a View<'a>, &[&Checked]),
    facts: &[Fact],
    mut period: Period,
) -> Result<Vec<Change>> {
    let ledger = view.ledger;
    let (mut changes, mut listed, mut between) =
        (Vec::new(), HashSet::default(), HashSet::default());
    for now in head.iter().filter(|now| now.status != Status::Elsewhere) {
        let then = base
            .binary_search_by_key(&now.name(), |then| then.name())
            .ok()
            .map(|at| base[at]);
        let then = then.filter(|then| then.status != Status::Elsewhere);
        if let Some(then) = then.map(|then| then.claim.entry) {
            let since = now.fact.lineage(now.claim).map(|claim| claim.entry);
            between.extend(since.take_while(|it| it.seq > then.seq).map(|it| it.id));
        }
        let entry = now.claim.entry;
        // A value that was read or computed here, and that nobody recorded, is no change to the ledger.
        if now.value != now.claim.value && then.is_some()
            || then.is_some_and(|then| then.claim == now.claim)
        {
            continue;
        }
        let kind = match (then, now.claim.action) {
            (None, _) => ChangeKind::Added,
            (Some(then), _) if then.value != now.value => ChangeKind::Changed,
            (_, Action::Confirm) => ChangeKind::Confirmed,
            (_, Action::Refresh) => ChangeKind::Renewed,
            _ => ChangeKind::Edited,
        };
        let new_source = then.is_none_or(|then| then.claim.source() != now.claim.source());
        let settings = then.and_then(|_| weakening(ledger, entry));
        let settings = settings.map(|it| it.settings).unwrap_or_default();
        let says_source = settings.iter().any(|it| it.name == SettingName::Source);
        listed.insert(entry.id);
        changes.push(Change {
            before: then.map(|then| then.value.to_string()),
            after: Some(now.value.to_string()),
            detail: (new_source && !says_source).then(|| now.claim.source().to_string()),
            settings,
            cited_in: now.cited.iter().copied().map(Place::from).collect(),
            ..Change::new(kind, entry)
        });
    }
    let others = [HOUSEKEEPING, POLICY].map(|name| ledger.named(name));
    let entries = others.into_iter().chain(facts.iter().map(|it| it.entries));
    for entry in entries.flatten().filter(|it| may_weaken(it)) {
        let is_carried = !entry.carried_by.is_empty();
        // An entry that holds everywhere is in the base as much as in the head, so only time can tell.
        let is_in_range = between.contains(&entry.id) || period.holds(entry)?;
        if listed.contains(&entry.id) || !is_in_range && !is_carried {
            continue;
        }
        let Some(mut change) = weakening(ledger, entry) else {
            continue;
        };
        let now = head.binary_search_by_key(&entry.name.as_str(), |it| it.name());
        let now = now.ok().map(|at| head[at]);
        let is_wanted = match change.kind {
            _ if !is_in_range => !has_arrived(start, entry)? && has_arrived(view, entry)?,
            // Those of other branches say nothing about the content here.
            ChangeKind::Confirmed | ChangeKind::Changed => now.is_some_and(|now| {
                let mut lineage = now.fact.lineage(now.claim);
                now.status != Status::Elsewhere && lineage.any(|it| it.entry.id == entry.id)
            }),
            ChangeKind::Edited => !is_carried || has_arrived(view, entry)?,
            _ => true,
        };
        if is_wanted {
            let cited = now.iter().flat_map(|now| &now.cited);
            change.cited_in = cited.copied().map(Place::from).collect();
            changes.push(change);
        }
    }
    Ok(changes)
}

/// Whether the change of files that `entry` waits for is in `view`.
fn has_arrived<'a>(view: &'a View<'a>, entry: &Entry) -> Result<bool> {
    let own = view
        .ledger
        .fact(&entry.name)
        .and_then(|fact| Some((fact, fact.entries.iter().rfind(|it| it.id == entry.id)?)));
    own.map_or(Ok(false), |(fact, own)| {
        Ok(Inquiry::new(view, fact).arrival(own)? == Arrival::Arrived)
    })
}

/// The time in which the change was worked on.
pub struct Period<'a> {
    view: &'a View<'a>,
    base: Oid,
    base_time: i64,
    /// Of the change's first commit. A rebase, or a merge of the base, moves the base past it.
    start: Option<i64>,
}

impl<'a> Period<'a> {
    pub fn new(view: &'a View<'a>, base: Oid) -> Result<Self> {
        let base_time = view.repo.commit(base)?.time;
        Ok(Self {
            view,
            base,
            base_time,
            start: None,
        })
    }

    fn holds(&mut self, entry: &Entry) -> Result<bool> {
        let (view, at) = (self.view, entry.at.as_second());
        if at >= self.base_time || entry.from_fork {
            return Ok(true);
        }
        if !entry.origin.is_off_default_branch() {
            return Ok(false);
        }
        let is_here = view.branch().is_some() && view.branch() == entry.origin.branch.as_deref();
        Ok(at
            >= self
                .start()?
                .saturating_sub(if is_here { HEAD_START } else { 0 }))
    }

    /// False if it holds none of a fact's entries, of which the last was written at `any`, and the
    /// last off the default branch at `off_default`.
    pub fn may_hold(&mut self, [any, off_default]: [Option<i64>; 2]) -> Result<bool> {
        Ok(any >= Some(self.base_time)
            || off_default.is_some()
                && off_default >= Some(self.start()?.saturating_sub(HEAD_START)))
    }

    fn start(&mut self) -> Result<i64> {
        if let (None, Some(tip)) = (self.start, self.view.snapshot.commit) {
            let first = self.view.repo.first_authored(tip, self.base)?;
            self.start = Some(first.unwrap_or(i64::MAX));
        }
        Ok(self.start.unwrap_or(i64::MAX))
    }
}
