//! `refresh`: verifies facts again, and brings their documents up to date.

use foldhash::HashSet;

use super::attest::{Pending, retired};
use super::{Attention, Draft, Reason, Runner, Written, evidence, screen, transact};
use crate::command::{Command, RefreshFlag, Setting};
use crate::error::ErrorKind;
use crate::ledger::{Action, Basis, BasisKind, Fact, Ledger, Source, Watch, utc_day};
use crate::marker::{Kind, Verdict};
use crate::progress::Stage;
use crate::repo::Repo;
use crate::select::Selector;
use crate::verify::{Checked, Content, Fix, Problem, Severity, Status, Verifier, inputs_first};
use crate::{Error, Result, Str};

#[derive(Debug, Clone, Default)]
pub struct Refresh {
    /// Empty for all that can be done without a person.
    pub names: Vec<String>,
    pub renewal: Option<Renewal>,
    pub note: Option<String>,
    pub dry_run: bool,
}

/// A person's word on an asserted fact.
#[derive(Debug, Clone)]
pub enum Renewal {
    Value(String),
    Confirm,
}

pub fn refresh(repo: &Repo, request: &Refresh, runner: &Runner) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        let names = draft.checking(|verifier| renew_all(draft, verifier, request, runner))?;
        draft.settle();
        draft.checking(|verifier| what_is_left(draft, verifier, &names))
    };
    Ok(transact(repo, request.dry_run, plan)?.1)
}

/// `facts`, and those computed from them, whose documents must follow.
fn with_dependents<'a>(ledger: &'a Ledger, facts: &[Fact<'a>]) -> Result<Vec<Fact<'a>>> {
    let names = inputs_first(facts.iter().map(|fact| fact.name()), |name| {
        let mut dependents = ledger.called(ledger.dependents(name));
        dependents.retain(|fact| {
            (fact.attestations()).any(|it| it.source().is_expression() && it.input(name).is_some())
        });
        Ok(dependents.into_iter().map(Fact::name).collect())
    })?;
    Ok(ledger.called(names))
}

/// Returns the names of the facts that it looked at.
fn renew_all<'a>(
    draft: &Draft,
    verifier: &'a Verifier<'a>,
    request: &Refresh,
    runner: &Runner,
) -> Result<Vec<Str>> {
    let asked = verifier.view.ledger.select(&request.names)?;
    if request.renewal.is_some() && (asked.len() != 1 || request.names.is_empty()) {
        return Err(Error::new("--value and --confirm renew one fact at a time")
            .suggest("", Command::refresh_with("NAME", RefreshFlag::Value)));
    }
    // Failing at a fact that the user named fails the command.
    let named: HashSet<&str> = asked
        .iter()
        .map(|fact| fact.name())
        .filter(|_| !request.names.is_empty())
        .collect();
    let facts = with_dependents(verifier.view.ledger, &asked)?;
    let chosen: HashSet<&str> = facts.iter().map(|fact| fact.name()).collect();
    verifier.live(&facts)?;
    let inputs = |name| {
        let inputs = verifier.named(name)?.claim.get().inputs.iter();
        Ok(inputs
            .map(|(name, _)| name.as_str())
            .filter(|name| chosen.contains(name))
            .collect())
    };
    let mut planned = Vec::new();
    for name in inputs_first(facts.iter().map(|fact| fact.name()), inputs)? {
        let (before, is_named) = (verifier.named(name)?, named.contains(name));
        if before.is_gone() && is_named {
            return Err(retired(name));
        }
        if !is_named && (before.is_gone() || before.status == Status::Elsewhere) {
            continue;
        }
        match renew(
            draft,
            verifier,
            before,
            request.renewal.as_ref().filter(|_| is_named),
            is_named,
            runner,
        ) {
            Ok(pending) => planned.extend(pending.inspect(|pending| draft.plan(pending))),
            Err(why) if is_named => return Err(why),
            Err(why) => draft.leave(name, None, why),
        }
    }
    draft.show(verifier, &planned, true)?;
    let (stage, reason) = (
        Stage::new("recording facts", planned.len()),
        Reason::noting(request.note.as_deref()),
    );
    for pending in planned {
        stage.tick();
        let is_renewal = matches!(pending.it.action, Action::Refresh | Action::Confirm);
        if is_renewal && named.contains(pending.name.as_str())
            || is_news(&pending, is_renewal, draft)
            || pending.has_news_of_citations(draft)
        {
            pending.record(draft, verifier, &reason)?;
        }
    }
    Ok(facts.iter().map(|fact| fact.name().into()).collect())
}

/// An entry that says nothing new is not written, or each `refresh` would add a line for every fact.
fn is_news(pending: &Pending, is_renewal: bool, draft: &Draft) -> bool {
    let Some(before) = pending.before else {
        return true;
    };
    let (it, known) = (&pending.it, before.claim);
    if it.watch.source.is_expression() && it.ttl_days.is_none() {
        // So that a span can be told to hold a former value, and a `matches` to have stopped finding anything.
        return it.value != known.value && !before.cited.is_empty()
            || it.basis.matched().len() > known.basis.matched().len();
    }
    let is_due = before
        .fresh_through()
        .is_some_and(|last| last < draft.today() || known.verified_on() != utc_day(it.verified_at));
    let settles = is_due
        || before.rival.is_some()
        || before.declared.rival.is_some()
        || before.later.is_some();
    let differs = (&it.value, &it.inputs, it.basis.target())
        != (&known.value, &known.inputs, known.basis.target());
    !matches!(before.content, Content::Intact)
        || before.renamed_to.is_some()
        || is_renewal && (settles || differs)
}

/// `None` where there is nothing that `refresh` may do, and the fact's findings will say why.
fn renew<'a>(
    draft: &Draft,
    verifier: &'a Verifier<'a>,
    before: &'a Checked<'a>,
    renewal: Option<&Renewal>,
    is_named: bool,
    runner: &Runner,
) -> Result<Option<Pending<'a>>> {
    let (name, known) = (before.name(), before.claim);
    if renewal.is_some() && !known.is_by_hand() {
        return Err(Error::new(format!(
            "{name} is {}, so it takes no --value or --confirm",
            known.basis.kind().word()
        ))
        .suggest("", Command::refresh(name))
        .suggest(
            "to type its value from now on",
            Command::edit(name, Setting::Value),
        ));
    }
    if let Some(missing) = before.source_missing(verifier.view) {
        let error = Error::new(missing.to_string()).with_ways(missing.ways());
        return if is_named { Err(error) } else { Ok(None) };
    }
    let mut pending = Pending::following(draft, verifier, before, Action::Refresh)?;
    if known.is_by_hand() && renewal.is_none() {
        pending.it.action = Action::Edit;
        draft.require_shared(before, [before.source()])?;
        let former = before.former();
        let needs_writing =
            |cited: &crate::verify::Citation| match cited.marker.check(before.figure(), &former) {
                Verdict::Agrees => false,
                verdict => {
                    verdict == Verdict::Unstamped || matches!(cited.marker.kind, Kind::Span { .. })
                }
            };
        let has_chores = pending.has_news_of_citations(draft)
            || before.renamed_to.is_some()
            || before.cited.iter().any(needs_writing);
        return match before.status == Status::Fresh && has_chores {
            false if is_named => Err(evidence::case_for_review(&draft.snapshot, before)?),
            doable => Ok(doable.then_some(pending)),
        };
    }
    pending.it.verified_at = draft.by.when;
    if known.basis.kind() == BasisKind::Computed {
        return recompute(draft, verifier, pending, before, is_named);
    }
    if let (Basis::Read, Content::Changed(_), None, Some(symbol @ Selector::Symbol(_))) = (
        &known.basis,
        &before.content,
        before.current(),
        known.source().selector(),
    ) {
        // A definition that has no value at all any more is refused here, with other advice.
        pending.read(verifier)?;
        return Err(Error::new(format!(
            "more than the number has changed in the definition of {name}, such as its unit"
        ))
        .suggest(
            "correct the text around its citations, then",
            Command::edit(name, Setting::Selector(symbol.to_string())),
        ));
    }
    follow_changed_lines(draft, before, &mut pending.it.watch)?;
    // Recording reads the source anyway, and most facts that are intact are not recorded.
    if !pending.intact {
        pending.read(verifier)?;
    }
    pending.depend_on(draft, verifier, known.inputs.iter().map(|(input, _)| input))?;
    pending.require_shared(draft, verifier)?;
    match renewal {
        Some(Renewal::Value(value)) if value.trim().is_empty() => {
            return Err(Error::new("the value is empty").with_help("type the new claim"));
        }
        Some(Renewal::Value(value)) if value.trim() != known.value => {
            (pending.it.value, pending.it.basis) = (value.trim().into(), Basis::Asserted)
        }
        Some(_) => pending.it.action = Action::Confirm,
        None => runner.measure(draft, name, &mut pending.it, Some(&known))?,
    }
    screen::value(draft.policy(), name, &pending.it).map_err(|why| why.within(name))?;
    Ok(Some(pending))
}

fn recompute<'a>(
    draft: &Draft,
    verifier: &'a Verifier<'a>,
    mut pending: Pending<'a>,
    before: &Checked,
    is_named: bool,
) -> Result<Option<Pending<'a>>> {
    for (name, _) in &before.claim.inputs {
        let is_planned = draft.values.borrow().contains_key(name);
        let input = verifier
            .view
            .ledger
            .fact(name)
            .map(|fact| verifier.of(fact))
            .transpose()?;
        if !is_planned && input.is_none_or(|input| input.unsettled) {
            return Ok(None);
        }
    }
    // That a `matches` finds nothing any more is for a person to accept, by naming the fact.
    if let (Basis::Computed { matched, .. }, true) = (&mut pending.it.basis, is_named) {
        matched.clear();
    }
    match pending.compute(draft, verifier) {
        Err(why) if why.kind() == ErrorKind::Invalid => return Ok(None),
        other => other?,
    }
    pending.require_shared(draft, verifier)?;
    let name = before.name();
    screen::value(draft.policy(), name, &pending.it).map_err(|why| why.within(name))?;
    Ok(Some(pending))
}

fn follow_changed_lines(draft: &Draft, before: &Checked, watch: &mut Watch) -> Result<()> {
    let (
        Content::Changed(_),
        Source::File {
            selector: Some(selector @ Selector::Lines { .. }),
            ..
        },
    ) = (&before.content, &mut watch.source)
    else {
        return Ok(());
    };
    match evidence::changed_lines(&draft.snapshot, before.claim)? {
        Some(lines) => *selector = lines,
        // A person who renews an asserted fact has looked; a read one would take whatever stands there now.
        None if before.claim.basis == Basis::Read => {
            let name = before.name();
            return Err(Error::new(format!(
                "the lines of {name} have changed too much to be found again"
            ))
            .suggest("", Command::edit(name, Setting::Lines)));
        }
        None => {}
    }
    watch.picked = None;
    Ok(())
}

/// Adds each error that `verify --worktree` would still find to what needs a person.
fn what_is_left<'a>(draft: &Draft, verifier: &'a Verifier<'a>, names: &[Str]) -> Result<()> {
    let facts: Vec<_> = names
        .iter()
        .filter_map(|name| verifier.view.ledger.fact(name))
        .collect();
    let mut attention = draft.attention.borrow_mut();
    let told: HashSet<_> = attention.iter().map(Attention::subject).collect();
    let findings = verifier
        .live(&facts)?
        .into_iter()
        .flat_map(|checked| &checked.findings);
    let errors = findings.filter(|finding| finding.severity == Severity::Error);
    // To refresh a fact again would change nothing, except that naming one accepts an empty `matches`.
    let tried: HashSet<&Str> = names.iter().collect();
    let is_tried = |fix: &Fix| matches!(fix, Fix::Run(Command::Refresh { fact: Some(name), flag: None }) if tried.contains(name));
    let untried = errors.cloned().map(|mut finding| {
        if !matches!(finding.problem, Problem::MatchesNothing { .. }) {
            finding.fixes.retain(|fix| !is_tried(fix));
        }
        finding
    });
    attention.extend(
        untried
            .map(|finding| Attention::Found(finding.into()))
            .filter(|item| !told.contains(&item.subject())),
    );
    Ok(())
}
