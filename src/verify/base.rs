//! `--base`: which findings a change introduces.

use foldhash::HashMap;

use super::carry::{Survey, Touched};
use super::inquiry::Inquiry;
use super::losses::Tracker;
use super::{
    Checked, Citations, Finding, Identity, Reach, Report, Request, Severity, Status, Verifier,
    View, changes, rules,
};
use crate::Result;
use crate::ledger::{Fact, Ledger};
use crate::repo::{Oid, Revision};

/// `base_ledger` is the team's: a fork's entries belong to its pull request, and not to the base.
pub fn compare<'a>(
    report: &mut Report,
    head: &Verifier<'a>,
    survey: &Survey<'_, 'a>,
    base_ledger: &Ledger,
    request: &Request,
    reach: Reach,
) -> Result<()> {
    let View {
        repo,
        policy,
        today,
        ..
    } = *head.view;
    for (nth, base) in request.bases.iter().enumerate() {
        if nth > 0 && !report.fails(false) {
            break;
        }
        let snapshot = repo.snapshot(Revision::Commit(*base))?;
        // With no facts, the base's markers serve only to tell which findings it had already.
        let reach = match head.view.ledger.has_facts() || !report.findings.is_empty() {
            true => reach,
            false => Reach::Only(&[]),
        };
        let view = View::among(base_ledger, policy, &snapshot, today, reach)?;
        let mut period = changes::Period::new(head.view, *base)?;
        let facts = worth_comparing(head.view, survey, &view, &mut period)?;
        let verifier = Verifier::new(&view);
        let before = verifier.live(&base_ledger.called(facts.iter().map(|fact| fact.name())))?;
        report.history_cut |= before.iter().any(|fact| fact.history_cut);
        if nth == 0 {
            let now = head.live(&facts)?;
            for checked in now.iter().filter(|it| it.retired.is_none()) {
                report.findings.extend(unlisted_losses(
                    head.view,
                    checked,
                    &view.citations,
                    *base,
                )?);
            }
            report.base = Some(*base);
            report.changes = changes::between((&view, &before), (head.view, &now), &facts, period)?;
        }
        if report.findings.is_empty() {
            continue;
        }
        let of_the_ledger = view.check_ledger();
        let inherited = before
            .iter()
            .flat_map(|fact| &fact.findings)
            .chain(&of_the_ledger);
        mark_introduced(
            &mut report.findings,
            inherited,
            &head.view.citations,
            &view.citations,
        );
    }
    Ok(())
}

/// A fact that is settled at the head, and that the change did not touch, is the same at the base.
fn worth_comparing<'a>(
    head: &View<'a>,
    survey: &Survey<'_, 'a>,
    base: &View,
    period: &mut changes::Period,
) -> Result<Vec<Fact<'a>>> {
    let mut names = Vec::from_iter(survey.open.iter().map(|checked| checked.name()));
    if survey.settled.is_empty() {
        return Ok(head.ledger.called(names));
    }
    let Some(touched) = head.touched(base.snapshot, Touched::default())? else {
        return Ok(head.ledger.facts().collect());
    };
    let touched = touched.in_view(base, &survey.settled);
    names.extend(touched.iter().map(|name| name.as_str()));
    for fact in &survey.settled {
        names.extend(
            period
                .may_hold(fact.last_weakened)?
                .then_some(fact.name.as_str()),
        );
    }
    Ok(head.ledger.called(names))
}

/// A marker that someone typed is in no entry, so only the base can show that it is gone.
fn unlisted_losses<'a>(
    view: &'a View<'a>,
    checked: &Checked<'a>,
    then: &Citations,
    base: Oid,
) -> Result<Vec<Finding>> {
    let (before, mut findings) = (then.of(checked.name()), Vec::new());
    let now = view.citations.of(checked.name());
    let count = |doc: &str| {
        let start = now.partition_point(|cited| cited.doc.path.as_str() < doc);
        now[start..].partition_point(|cited| cited.doc.path == doc)
    };
    let by_doc = before.chunk_by(|one, two| one.doc.path == two.doc.path);
    let poorer: Vec<_> = by_doc
        .filter(|same| count(&same[0].doc.path) < same.len())
        .collect();
    if poorer.is_empty() {
        return Ok(findings);
    }
    let inquiry = Inquiry::new(view, checked.fact);
    let mut tracker = Tracker::new(&inquiry, vec![&checked.value]);
    tracker.pass_over(&checked.losses);
    poorer
        .iter()
        .try_for_each(|same| tracker.follow_since(&same[0].doc.path, base))?;
    for loss in tracker
        .losses
        .iter()
        .filter(|loss| checked.status != Status::Elsewhere || loss.fate.leaves_a_figure())
    {
        let mut finding = rules::marker_vanished(view, checked, loss);
        finding.judge(view.policy);
        findings.push(finding);
    }
    Ok(findings)
}

/// Findings are counted and not only matched, so that copying a fault introduces one.
fn mark_introduced<'f>(
    findings: &mut [Finding],
    inherited: impl Iterator<Item = &'f Finding>,
    now: &Citations,
    then: &Citations,
) {
    let mut excuses: HashMap<Identity, Vec<Severity>> = HashMap::default();
    inherited.for_each(|finding| {
        excuses
            .entry(finding.identity())
            .or_default()
            .push(finding.severity)
    });
    // Of two alike, the one in a document that the change left alone is the inherited one.
    findings.sort_by_cached_key(|finding| {
        let blob = |citations: &Citations| Some(citations.doc(finding.path.as_deref()?)?.blob);
        blob(now) != blob(then)
    });
    for finding in findings {
        // A warning at the base does not excuse an error.
        let excuse = excuses.get_mut(&finding.identity()).and_then(|left| {
            let at = left
                .iter()
                .rposition(|severity| *severity <= finding.severity)?;
            Some(left.swap_remove(at))
        });
        let spreads =
            |name: &crate::Str| finding.makes_stale() && now.of(name).len() > then.of(name).len();
        let is_new = excuse.is_none() || finding.fact.as_ref().is_some_and(spreads);
        finding.introduced = Some(is_new && finding.introduced != Some(false));
    }
}
