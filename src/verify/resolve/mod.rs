//! Which of a fact's entries apply at a revision, as `docs/branches.md` gives the rules. Pure:
//! all that it knows of files and history, it asks of [`Evidence`].

use std::cmp::Reverse;

use jiff::civil::Date;

use super::Doubt;
use crate::Result;
use crate::ledger::{Action, BasisKind, Claim, Entry, Fact, Op, Scope, Source, Trace};

/// What the revision and its history say about one fact. An answer may cost a walk of history, so
/// a question is asked only when the result hangs on it.
pub trait Evidence<'a> {
    /// How many markers cite the fact here.
    fn markers(&self) -> usize;
    /// How many of them show the value of `claim`.
    fn markers_showing(&self, claim: Claim<'a>) -> usize;
    /// Whether the documents have shown `claim` since it was written.
    fn was_shown(&self, claim: Claim<'a>) -> Result<bool>;
    /// Of `claims`, which no marker shows now, the one that the documents showed last.
    fn last_shown(&self, claims: &[Claim<'a>]) -> Result<Option<Claim<'a>>>;
    /// Of the change of files that carries `entry`.
    fn arrival(&self, entry: &'a Entry) -> Result<Arrival>;
    /// Whether the other work of the branch that wrote `of` came after the point that `since` started from.
    fn has_gained_branch(&self, of: &'a Entry, since: &'a Entry) -> Result<bool>;
    fn has_source(&self, claim: Claim<'a>) -> Result<bool>;
    /// Whether the source of `claim` is here, or has been since it was written.
    fn has_had_source(&self, claim: Claim<'a>) -> Result<bool>;
    /// Of the content that any of `claims`, oldest first, was written for.
    fn sighting(&self, claims: &[Claim<'a>]) -> Result<Sighting>;
    /// Whether this line of history left the default branch before `entry` was written.
    fn is_older_than(&self, entry: &'a Entry) -> Result<bool>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    Arrived,
    /// It arrived, and the files are now as they were before it.
    Undone,
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sighting {
    /// It is here, or has been since.
    Held,
    /// It came with a commit that was reverted.
    Reverted,
    /// It never was here, but its source came into being since, as after a squash.
    Created,
    /// It never was here, and the source has changed since in some other way.
    Changed,
    Unchanged,
    /// It never was here, and this history does not hold the commit that the entry was written on.
    Unrelated,
}

/// How the fact is declared here.
pub struct Declaration<'a> {
    /// The attestation that brought in the source.
    pub origin: Claim<'a>,
    /// Those that speak of this source, the most recently verified first. Never empty.
    pub claims: Vec<Claim<'a>>,
    /// Another source, whose writer and this one's did not see each other.
    pub rival: Option<Claim<'a>>,
    pub ttl_days: Option<u32>,
    pub estimate: bool,
    /// Each change of the TTL or the estimate, with the TTL that it replaced.
    edits: Vec<(&'a Entry, Option<u32>)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Retirement<'a> {
    None,
    Arrived(&'a Entry),
    Unsure(&'a Entry),
    /// It arrived, but was written where the fact had travelled ahead of its branch, which is here now.
    Early(&'a Entry),
}

/// What became of the fact's citations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cited {
    Here,
    /// It was, and a figure stayed behind.
    Unguarded,
    /// It was, and someone ended each citation.
    Ended,
    /// It was, and every passage went with its marker.
    Deleted,
    Never,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Presence {
    Here,
    Unsure(Doubt),
    Elsewhere,
}

/// The attestation that applies, of those that match the content.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Choice<'a> {
    pub claim: Claim<'a>,
    pub later: Option<Later<'a>>,
    /// One that disagrees, whose writer and this one's did not see each other.
    pub rival: Option<Claim<'a>>,
}

/// A later attestation with another value, which no document here shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Later<'a> {
    Unmerged(Claim<'a>),
    /// The documents have shown it, and show an earlier one now.
    Reverted(Claim<'a>),
}

impl Cited {
    /// Whether no document says that the fact belongs here.
    pub fn is_none(self) -> bool {
        matches!(self, Self::Ended | Self::Never)
    }
}

/// Whether the same content means the same under both, as when a file is renamed.
fn read_alike(one: &Source, two: &Source) -> bool {
    !one.is_by_lines() && one.moved_to(two.path().unwrap_or_default()) == *two
}

fn has_landed<'a>(claim: Claim<'a>, is_root: bool, evidence: &impl Evidence<'a>) -> Result<bool> {
    Ok(if is_root || claim.entry.origin.scope.is_none() {
        matches!(
            evidence.sighting(&[claim])?,
            Sighting::Held | Sighting::Created
        )
    } else {
        is_in_force(claim.entry, evidence)? && evidence.has_had_source(claim)?
    })
}

fn is_in_force<'a>(entry: &'a Entry, evidence: &impl Evidence<'a>) -> Result<bool> {
    Ok(entry.carried_by.is_empty() || evidence.arrival(entry)? == Arrival::Arrived)
}

pub fn declaration<'a>(fact: Fact<'a>, evidence: &impl Evidence<'a>) -> Result<Declaration<'a>> {
    let first = fact.first();
    let mut declared = Declaration {
        origin: first,
        claims: Vec::with_capacity(1),
        rival: None,
        ttl_days: first.ttl_days,
        estimate: first.estimate,
        edits: Vec::new(),
    };
    if fact.entries.len() == 1 {
        declared.claims.push(first);
        return Ok(declared);
    }
    // By place: where each attestation's source was brought in, and where its value was verified.
    let mut from: Vec<(usize, usize)> = (0..fact.entries.len())
        .map(|place| (place, place))
        .collect();
    let mut landed = vec![first];
    for claim in fact.attestations().skip(1) {
        let parent = fact.parent(claim);
        if let Some(parent) = parent {
            // Citing a fact or editing its method repeats a claim, and must not outrank a newer one.
            let repeats = matches!(claim.action, Action::Edit | Action::Cite)
                && (&claim.value, claim.watch.state()) == (&parent.value, parent.watch.state());
            from[claim.place].1 = if repeats {
                from[parent.place].1
            } else {
                claim.place
            };
        }
        match parent.filter(|parent| claim.keeps_source(parent.source())) {
            Some(parent) => from[claim.place].0 = from[parent.place].0,
            None if has_landed(claim, parent.is_none(), evidence)? => landed.push(claim),
            None => continue,
        }
        let Some(parent) = parent.filter(|_| matches!(claim.action, Action::Edit | Action::Import))
        else {
            continue;
        };
        let is_here = landed
            .iter()
            .any(|origin| origin.place == from[claim.place].0);
        if is_here
            && (claim.ttl_days, claim.estimate) != (parent.ttl_days, parent.estimate)
            && is_in_force(claim.entry, evidence)?
        {
            declared.edits.push((claim.entry, declared.ttl_days));
            (declared.ttl_days, declared.estimate) = (claim.ttl_days, claim.estimate);
        }
    }
    let origin = standing(fact, &landed, evidence)?;
    // To verify content under another name is to verify it, whether or not the rename has landed.
    let is_alike = |other: &Claim| {
        let same_inputs = || {
            other
                .inputs
                .iter()
                .map(|it| &it.0)
                .eq(origin.inputs.iter().map(|it| &it.0))
        };
        let is_only_moved = other.source().path().is_some()
            && other.basis.kind() == origin.basis.kind()
            && same_inputs();
        *other == origin
            || read_alike(other.source(), origin.source())
                && (is_only_moved || landed.contains(other))
    };
    let origins = fact
        .attestations()
        .filter(|claim| from[claim.place].0 == claim.place);
    let alike: Vec<usize> = origins.filter(is_alike).map(|other| other.place).collect();
    declared.claims.extend(
        fact.attestations()
            .rev()
            .filter(|claim| alike.contains(&from[claim.place].0)),
    );
    declared
        .claims
        .sort_by_key(|claim| Reverse(from[claim.place].1));
    if landed.len() > 1 {
        declared.rival = rival(fact, origin, |other| {
            landed.contains(&other) && other.source() != origin.source()
        });
    }
    Ok(Declaration { origin, ..declared })
}

/// The last of the sources that have `landed`. Where two branches each moved the source and both are
/// merged, the later one's may be gone, and then the other's counts.
fn standing<'a>(
    fact: Fact<'a>,
    landed: &[Claim<'a>],
    evidence: &impl Evidence<'a>,
) -> Result<Claim<'a>> {
    let (mut unreplaced, mut rest) = (Vec::new(), landed.to_vec());
    while let Some(last) = rest.pop() {
        unreplaced.push(last);
        fact.lineage(last)
            .for_each(|earlier| rest.retain(|it| *it != earlier));
    }
    for claim in unreplaced.iter().filter(|_| unreplaced.len() > 1) {
        if evidence.has_source(*claim)? {
            return Ok(*claim);
        }
    }
    Ok(unreplaced[0])
}

impl<'a> Declaration<'a> {
    /// The entries that made it what it is.
    pub fn changes(&self) -> impl Iterator<Item = &'a Entry> {
        self.edits
            .last()
            .map(|(entry, _)| *entry)
            .into_iter()
            .chain([self.origin.entry])
    }

    /// The last day on which `claim` is fresh. A TTL that was changed after it had run out stays run out.
    pub fn fresh_through(&self, claim: Claim) -> Option<Date> {
        let ran_out = self.edits.iter().filter_map(|(entry, replaced)| {
            claim
                .fresh_through(*replaced)
                .filter(|last| *last < entry.day())
        });
        ran_out.chain(claim.fresh_through(self.ttl_days)).min()
    }
}

pub fn retirement<'a>(fact: Fact<'a>, evidence: &impl Evidence<'a>) -> Result<Retirement<'a>> {
    let is_uncited = evidence.markers() == 0;
    let arrived = |entry: &'a Entry| {
        let is_early = entry.is_early
            && is_uncited
            && !evidence.is_older_than(entry)?
            && evidence.has_gained_branch(fact.first().entry, entry)?;
        Ok(match is_early {
            true => Retirement::Early(entry),
            false => Retirement::Arrived(entry),
        })
    };
    for entry in fact.entries.iter().rev() {
        match entry.op {
            Op::Restore if is_in_force(entry, evidence)? => break,
            Op::Retire if entry.carried_by.is_empty() => return arrived(entry),
            Op::Retire => {}
            _ => continue,
        }
        let lost_its_markers = is_uncited
            && entry
                .carried_by
                .iter()
                .any(|trace| matches!(trace, Trace::Unmarked { .. }));
        if lost_its_markers && entry.origin.is_default_branch() {
            return arrived(entry);
        }
        match evidence.arrival(entry)? {
            Arrival::Arrived => return arrived(entry),
            Arrival::Undone if is_uncited => return Ok(Retirement::Unsure(entry)),
            // Its passages may have been deleted with the retirement, or by someone who never heard of it.
            Arrival::Missing if lost_its_markers => return Ok(Retirement::Unsure(entry)),
            _ => {}
        }
    }
    Ok(Retirement::None)
}

/// Whether the fact has reached the revision. `is_sound` says that an expression holds here.
pub fn presence<'a>(
    fact: Fact<'a>,
    cited: Cited,
    is_sound: bool,
    evidence: &impl Evidence<'a>,
) -> Result<Presence> {
    match cited {
        Cited::Here | Cited::Unguarded => return Ok(Presence::Here),
        // The commit that brought the fact may have been reverted.
        Cited::Deleted if came_with_a_citation(fact) => {
            return Ok(Presence::Unsure(Doubt::CitationsDeleted));
        }
        Cited::Deleted => return Ok(Presence::Here),
        Cited::Never if waits_for_a_citation(fact) => return Ok(Presence::Elsewhere),
        _ if is_sound => return Ok(Presence::Here),
        Cited::Never | Cited::Ended => {}
    }
    let first = fact.first().entry;
    Ok(
        match evidence.sighting(&fact.attestations().collect::<Vec<_>>())? {
            Sighting::Held | Sighting::Created => Presence::Here,
            // Its branch was backported to a line with other content.
            Sighting::Unchanged if evidence.has_gained_branch(first, first)? => {
                Presence::Unsure(Doubt::NeverSeen)
            }
            Sighting::Unchanged => Presence::Elsewhere,
            Sighting::Reverted => Presence::Unsure(Doubt::Reverted),
            // Format 1 does not say which branch wrote an entry, and its verdict here was an error.
            Sighting::Changed if first.origin.scope != Some(Scope::OtherBranch) => Presence::Here,
            Sighting::Changed => Presence::Unsure(Doubt::NeverSeen),
            Sighting::Unrelated => Presence::Unsure(Doubt::UnknownCommit),
        },
    )
}

fn came_with_a_citation(fact: Fact) -> bool {
    let (first, origin) = (fact.first(), &fact.first().entry.origin);
    let is_same_work = |claim: &Claim| {
        let other = &claim.entry.origin;
        let is_same_commit = origin.scope == Some(Scope::OtherBranch) || other.head == origin.head;
        *claim == first
            || origin.scope.is_some()
                && is_same_commit
                && (&other.branch, other.base) == (&origin.branch, origin.base)
    };
    fact.attestations()
        .filter(is_same_work)
        .any(|claim| claim.cited_in().next().is_some())
}

/// Whether every attestation came with a citation, or was followed by one on its own branch.
fn waits_for_a_citation(fact: Fact) -> bool {
    let cites = |claim: &Claim| claim.cited_in().any(|doc| !fact.was_uncited(doc));
    let mut citing = Vec::new();
    fact.attestations().rev().all(|claim| {
        let origin = &claim.entry.origin;
        let branch =
            (origin.scope == Some(Scope::OtherBranch)).then_some((&origin.branch, origin.base));
        let has_citation = cites(&claim);
        citing.extend(branch.filter(|branch| has_citation && !citing.contains(branch)));
        has_citation || branch.is_some_and(|branch| citing.contains(&branch))
    })
}

/// `matching` is ranked as [`Declaration::claims`] is, and not empty.
pub fn choose<'a>(
    fact: Fact<'a>,
    matching: &[Claim<'a>],
    evidence: &impl Evidence<'a>,
) -> Result<Choice<'a>> {
    let (latest, markers) = (matching[0], evidence.markers());
    let plain = |claim| Choice {
        claim,
        later: None,
        rival: None,
    };
    // A computed value is worked out afresh, so the ones recorded cannot disagree.
    if latest.basis.kind() == BasisKind::Computed
        || matching.iter().all(|claim| claim.value == latest.value)
    {
        return Ok(plain(latest));
    }
    let is_shown = |claim: Claim<'a>| markers == 0 || evidence.markers_showing(claim) > 0;
    let holds_everywhere = |claim: Claim<'a>| {
        claim.cited_in().next().is_none() && claim.entry.origin.scope != Some(Scope::OtherBranch)
    };
    let Some(claim) = matching.iter().copied().find(|claim| is_shown(*claim)) else {
        let last = evidence.last_shown(matching)?;
        let here = matching
            .iter()
            .copied()
            .find(|claim| Some(*claim) == last || holds_everywhere(*claim));
        return Ok(plain(here.unwrap_or(matching[matching.len() - 1])));
    };
    let rival = rival(fact, claim, |other| {
        other.value != claim.value && matching.contains(&other) && is_shown(other)
    });
    let mut choice = Choice {
        rival,
        ..plain(claim)
    };
    if claim == latest {
        return Ok(choice);
    }
    let saw_it = !fact.concurrent_with(claim).contains(&latest);
    if saw_it && holds_everywhere(latest) && !evidence.is_older_than(latest.entry)? {
        return Ok(plain(latest));
    }
    if !evidence.was_shown(latest)? {
        choice.later = Some(Later::Unmerged(latest));
        return Ok(choice);
    }
    choice.later = Some(Later::Reverted(latest));
    let replaced_it = fact
        .lineage(latest)
        .any(|earlier| earlier.value == claim.value);
    if replaced_it && evidence.markers_showing(claim) < markers {
        return Ok(plain(latest));
    }
    Ok(choice)
}

/// An attestation that `disagrees`, that neither saw `claim` nor was seen by it, and that no later
/// entry has settled.
fn rival<'a>(
    fact: Fact<'a>,
    claim: Claim<'a>,
    disagrees: impl Fn(Claim<'a>) -> bool,
) -> Option<Claim<'a>> {
    let apart = fact.concurrent_with(claim);
    let mut others = apart.clone();
    while let Some(other) = others.pop() {
        let unseen = fact.concurrent_with(other);
        let saw_both = |later: Claim| {
            later.place > claim.place.max(other.place)
                && !apart.contains(&later)
                && !unseen.contains(&later)
        };
        if disagrees(other) && !fact.attestations().any(saw_both) {
            return Some(other);
        }
        // What `other` had seen, it has replaced, unless it only repeats it.
        others.retain(|earlier| {
            unseen.contains(earlier)
                || (earlier.source(), &earlier.value) == (other.source(), &other.value)
        });
    }
    None
}

#[cfg(test)]
mod tests;
