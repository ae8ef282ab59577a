//! Which of a fork's entries count. Anyone can write them, so each is held against the fact as the
//! team's ledger has it at the revision: a fork may add a guard or renew one, and not weaken one.

use foldhash::HashSet;

use super::{
    Checked, Content, Finding, Problem, Report, Request, Severity, Status, Verifier, View,
};
use crate::command::Command;
use crate::ledger::{Attestation, Basis, BasisKind, Entry, Ledger, Op, Scope, Source, Watch};
use crate::policy::Policy;
use crate::repo::{Oid, Revision, Snapshot};
use crate::workspace::Workspace;
use crate::{Result, Str};

pub(super) struct Admitted {
    /// The team's entries, and those of forks that count.
    pub ledger: Ledger,
    /// The name of each entry that does not.
    pub refused: Vec<Str>,
}

/// `None` if no fork has an entry of its own.
pub(super) fn admit(workspace: &Workspace, request: &Request) -> Result<Option<Admitted>> {
    let ledger = &workspace.ledger;
    if ledger.offered().is_empty() {
        return Ok(None);
    }
    super::checking_against(workspace, ledger, request, |team| {
        let (mut counted, mut refused) = (Vec::new(), Vec::new());
        for entry in ledger.offered() {
            match counts(team, entry, request.bases.first().copied())? {
                true => counted.push(entry.clone()),
                false => refused.push(entry.name.clone()),
            }
        }
        let ledger = ledger.with(counted);
        Ok(Some(Admitted { ledger, refused }))
    })
}

fn counts<'a>(team: &'a Verifier<'a>, entry: &Entry, base: Option<Oid>) -> Result<bool> {
    let view = team.view;
    let known = view.ledger.fact(&entry.name).map(|fact| team.of(fact));
    Ok(match (&entry.op, known.transpose()?) {
        _ if entry.origin.scope == Some(Scope::Everywhere) => false,
        (Op::Attest(it), _) if !reads_as_recorded(view, it)? => false,
        // A fact that the fork declared is its own to change.
        (Op::Attest(_) | Op::Retire | Op::Restore | Op::Uncite { .. }, None) => true,
        (Op::Attest(it), Some(known)) => {
            let start = base.or(entry
                .origin
                .since()
                .filter(|id| view.repo.commit(*id).is_ok()));
            keeps_the_guard(view, it, known)
                && keeps_the_citations(view, it, known)?
                && (has_same_source(it, known) || follows_a_move(view, it, known, start)?)
        }
        // An invariant has no figure: to delete its passage is no answer to breaking it.
        (Op::Retire, Some(known)) => {
            view.citations.of(&entry.name).is_empty()
                && known.cited.is_empty()
                && known.claim.basis.kind() != BasisKind::Computed
                && passages_are_gone(entry, known, None)
        }
        (Op::Uncite { doc }, Some(known)) => passages_are_gone(entry, known, Some(doc)),
        _ => false,
    })
}

/// An entry's hashes are its writer's word, so a value that can be read here is read.
fn reads_as_recorded(view: &View, it: &Attestation) -> Result<bool> {
    if it.basis != Basis::Read || !view.sources.holds(view.snapshot, &it.watch)? {
        return Ok(true);
    }
    let reading = view.sources.read(view.snapshot, &it.watch)?;
    Ok(reading.is_ok_and(|reading| reading.value.as_ref() == Some(&it.value)))
}

fn keeps_the_guard(view: &View, it: &Attestation, known: &Checked) -> bool {
    let (claim, declared) = (known.claim, &known.declared);
    let is_verified_alike = it.is_by_hand() && claim.is_by_hand()
        || (it.basis.kind(), it.basis.run(), it.basis.target())
            == (claim.basis.kind(), claim.basis.run(), claim.basis.target());
    // A citation that never arrives could make the fact seem to belong to another branch.
    let is_cited_in = |doc: &Str| {
        let cited = view.citations.of(known.name());
        cited.iter().any(|cited| cited.doc.path == *doc)
            || known.fact.attestations().any(|it| it.used_in.contains(doc))
    };
    known.retired.is_none()
        && is_verified_alike
        && (it.ttl_days, it.estimate) == (declared.ttl_days, declared.estimate)
        && claim
            .inputs
            .iter()
            .all(|(name, _)| it.input(name).is_some())
        && it.used_in.iter().all(is_cited_in)
}

/// A citation without a marker is the team's own, or is here. One of the team's may be reworded, and
/// not turned to another place.
fn keeps_the_citations(view: &View, it: &Attestation, known: &Checked) -> Result<bool> {
    let ours = || known.fact.attestations().flat_map(|it| &it.get().anchors);
    for anchor in it.anchors.iter().filter(|it| !ours().any(|own| own == *it)) {
        let places = view.places(view.snapshot, known.name(), anchor)?;
        let is_new = !ours().any(|own| own.id == anchor.id);
        let stays = |place: &super::Doc| {
            let (path, line) = (&place.path, place.markers[0].line);
            (known.cited.iter()).any(|it| it.doc.path == *path && it.marker.line == line)
        };
        if places.is_empty() || !is_new && !places.iter().all(stays) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_same_source(it: &Attestation, known: &Checked) -> bool {
    it.keeps_source(known.source()) || it.watch.source == *known.declared.origin.source()
}

/// Whether the old source is gone and the new one came with the same work, which began at `start`.
fn follows_a_move(
    view: &View,
    it: &Attestation,
    known: &Checked,
    start: Option<Oid>,
) -> Result<bool> {
    let Some(start) = start else { return Ok(false) };
    let start = view.repo.snapshot(Revision::Commit(start))?;
    let has = |snapshot: &Snapshot, source: &Source| -> Result<bool> {
        let watch = Watch::bare(source.clone());
        Ok(view.sources.read(snapshot, &watch)?.is_ok())
    };
    let is_new = |source: &Source| -> Result<bool> {
        Ok(source.path().is_some() && has(view.snapshot, source)? && !has(&start, source)?)
    };
    let (Source::Expression(old), Source::Expression(new)) = (known.source(), &it.watch.source)
    else {
        return Ok(matches!(known.content, Content::Missing(..)) && is_new(&it.watch.source)?);
    };
    // An expression may change in nothing but the paths that moved.
    let mut followed = old.to_string();
    for (was, is) in known.claim.basis.reads().iter().zip(it.basis.reads()) {
        if let (Some(from), Some(to)) = (was.source.path(), is.source.path())
            && !from.is_empty()
            && !has(view.snapshot, &was.source)?
            && is_new(&is.source)?
        {
            followed = followed.replace(&format!("\"{from}"), &format!("\"{to}"));
        }
    }
    Ok(followed == *new)
}

/// Whether `entry` waits for a change of files, and that took the passages of `doc`, or of every
/// document, away with their markers.
fn passages_are_gone(entry: &Entry, known: &Checked, doc: Option<&Str>) -> bool {
    let is_about = |loss: &&super::Loss| doc.is_none_or(|it| loss.doc == it || loss.cited_in == it);
    let mut losses = known.losses.iter().filter(is_about).peekable();
    !entry.carried_by.is_empty()
        && losses.peek().is_some()
        && losses.all(|loss| loss.passage().is_none() && !loss.fate.leaves_a_figure())
}

/// No job reads the fork after the merge. So each fact that fails in `without`, the same check on the
/// team's ledger alone, gets a finding that says what has to happen first.
pub(super) fn require_adoption(report: &mut Report, without: &Report, policy: &Policy) {
    let is_reported = |finding: &Finding| {
        let mut new = report.findings.iter().filter(|it| it.fails(true));
        new.any(|it| it.fact == finding.fact && it.severity <= finding.severity)
    };
    let mut failing: Vec<_> = without.findings.iter().collect();
    failing.retain(|it| it.fails(true) && it.fact.is_some() && !is_reported(it));
    failing.sort_by_key(|it| it.severity);
    let (mut seen, mut findings) = (HashSet::default(), Vec::new());
    for failure in failing.into_iter().filter(|it| seen.insert(&it.fact)) {
        let problem = Problem::Unadopted(failure.rule());
        let mut finding = Finding {
            path: failure.path.clone(),
            line: failure.line,
            introduced: Some(true),
            ..Finding::new(problem, failure.fact.as_deref(), [Command::SyncAdopt])
        };
        finding.judge(policy);
        // It is no graver than what it warns of.
        finding.severity = finding.severity.max(failure.severity);
        findings.push(finding);
    }
    report.findings.append(&mut findings);
    report.history_cut |= without.history_cut;
}

/// The entries of forks that count at `HEAD`, and that its verdict rests on. `is_other_work` tells
/// those that were written on a branch which is not in hand.
pub fn adoptable(
    workspace: &Workspace,
    is_other_work: &dyn Fn(&Entry) -> bool,
) -> Result<Vec<Entry>> {
    let request = Request::new(Revision::Head);
    let Some(Admitted { ledger, .. }) = admit(workspace, &request)? else {
        return Ok(Vec::new());
    };
    super::checking_against(workspace, &workspace.ledger, &request, |team| {
        super::checking_against(workspace, &ledger, &request, |all| {
            let mut taken = Vec::new();
            for fact in all.view.ledger.facts() {
                if !fact.entries.iter().any(|entry| entry.from_fork) {
                    continue;
                }
                let now = all.of(fact)?;
                let known = team.view.ledger.fact(fact.name()).map(|it| team.of(it));
                let known = known.transpose()?;
                if now.status == Status::Elsewhere || known.is_none() && now.retired.is_some() {
                    continue;
                }
                // The files here show that the entries are theirs, even after a squash or a rebase.
                let is_shown = known.map_or(
                    !now.cited.is_empty() || now.source().path().is_some(),
                    |known| known.findings.iter().any(needs_an_entry),
                );
                let claims = [now.claim, now.declared.origin].into_iter();
                let claims = claims.flat_map(|claim| fact.lineage(claim));
                let applying = claims.map(|claim| claim.entry).chain(now.retired);
                let applying: HashSet<_> = applying.map(|entry| entry.id).collect();
                // These count only where the passages are gone, and so answer for their loss.
                let ends_citations = |entry: &Entry| match entry.op {
                    Op::Uncite { .. } => true,
                    Op::Retire => known.is_some(),
                    _ => false,
                };
                let belongs = |entry: &&Entry| {
                    entry.from_fork
                        && (applying.contains(&entry.id) || ends_citations(entry))
                        && (is_shown || !is_other_work(entry))
                };
                taken.extend(fact.entries.iter().filter(belongs).cloned());
            }
            Ok(taken)
        })
    })
}

/// A TTL runs out on every branch alike.
fn needs_an_entry(finding: &Finding) -> bool {
    finding.severity != Severity::Waived && !matches!(finding.problem, Problem::Expired { .. })
}
