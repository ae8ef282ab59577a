//! `refresh`: verifies facts again, and mends their documents.

use foldhash::HashSet;

use super::attest::Pending;
use super::{Attention, Draft, Runner, Written, evidence, screen, transact};
use crate::ledger::{Action, Basis, Ledger, Source, Watch, utc_day};
use crate::progress::Stage;
use crate::repo::Repo;
use crate::select::Selector;
use crate::verify::{Checked, Checks, Content, Rule, Severity, Status};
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

struct Job {
    name: Str,
    inputs: Vec<Str>,
    /// Whether the user asked for this very fact, so that failing at it fails the command.
    named: bool,
}

pub fn refresh(repo: &Repo, request: &Refresh, runner: &Runner) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        let jobs = jobs(&draft.ledger, request)?;
        let names: Vec<Str> = jobs.iter().map(|job| job.name.clone()).collect();
        draft.in_rounds(
            jobs,
            |job| (&job.name, &job.inputs),
            |draft, checks, jobs| round(draft, checks, &jobs, request, runner),
        )?;
        draft.checking(|checks| what_is_left(draft, checks, &names))
    };
    Ok(transact(repo, request.dry_run, plan)?.1)
}

/// The facts asked for, and those computed from them, whose documents must follow.
fn jobs(ledger: &Ledger, request: &Refresh) -> Result<Vec<Job>> {
    let mut facts = ledger.select(&request.names)?;
    if request.renewal.is_some() && (facts.len() != 1 || request.names.is_empty()) {
        return Err(Error::new("--value and --confirm renew one fact at a time")
            .with_help("git fact refresh NAME --value NEW"));
    }
    let named = if request.names.is_empty() {
        0
    } else {
        facts.len()
    };
    let mut chosen: HashSet<&str> = facts.iter().map(|fact| fact.name()).collect();
    let mut computed: Vec<_> = ledger
        .facts()
        .filter(|fact| fact.latest().basis == Basis::Computed && !chosen.contains(fact.name()))
        .collect();
    loop {
        let known = facts.len();
        facts.extend(computed.extract_if(.., |fact| {
            fact.latest()
                .inputs
                .iter()
                .any(|(input, _)| chosen.contains(input.as_str()))
        }));
        chosen.extend(facts[known..].iter().map(|fact| fact.name()));
        if facts.len() == known {
            break;
        }
    }
    let jobs = facts.iter().enumerate().map(|(at, fact)| Job {
        name: fact.name().into(),
        inputs: fact
            .latest()
            .inputs
            .iter()
            .map(|(input, _)| input.clone())
            .collect(),
        named: at < named,
    });
    Ok(jobs.collect())
}

fn round<'a>(
    draft: &Draft,
    checks: &'a Checks<'a>,
    jobs: &[Job],
    request: &Refresh,
    runner: &Runner,
) -> Result<()> {
    let facts: Vec<_> = jobs
        .iter()
        .filter_map(|job| checks.verifier.ledger.fact(&job.name))
        .collect();
    checks.live(&facts)?;
    let mut planned = Vec::new();
    for (job, fact) in jobs.iter().zip(facts) {
        let before = checks.of(fact)?;
        if before.is_gone() && job.named {
            return Err(Error::new(format!("{} is retired", job.name))
                .with_help(format!("git fact restore {}", job.name)));
        }
        if !job.named && (before.is_gone() || before.status == Status::Elsewhere) {
            continue;
        }
        let renewal = request.renewal.as_ref().filter(|_| job.named);
        match renew(draft, checks, before, renewal, job.named, runner) {
            Ok(pending) => planned.extend(pending.map(|pending| (job.named, pending))),
            Err(why) if job.named => return Err(why),
            Err(why) => draft.attention.borrow_mut().push(Attention {
                fact: job.name.clone(),
                place: None,
                message: why.message().to_owned(),
                help: crate::report::command::help(why.help())
                    .unwrap_or_else(|| format!("git fact refresh {}", job.name)),
            }),
        }
    }
    draft.show(
        checks,
        &planned
            .iter()
            .map(|(_, pending)| pending)
            .collect::<Vec<_>>(),
        |_| true,
    )?;
    let stage = Stage::new("recording facts", planned.len());
    for (named, pending) in planned {
        stage.tick();
        let is_renewal = matches!(pending.it.action, Action::Refresh | Action::Confirm);
        if named && is_renewal
            || is_news(&pending, is_renewal)
            || pending.has_news_of_citations(checks)
        {
            pending.record(draft, checks, request.note.as_deref())?;
        }
    }
    Ok(())
}

/// An entry that says nothing new is not written, or each `refresh` would add a line for every fact.
fn is_news(pending: &Pending, is_renewal: bool) -> bool {
    let Some(before) = pending.before else {
        return true;
    };
    let (it, known) = (&pending.it, before.attested);
    if it.basis == Basis::Computed && it.ttl_days.is_none() {
        // Only so that a span can be told to hold a former value.
        return it.value != known.value && !before.cited.is_empty();
    }
    let settles = before.findings.iter().any(|finding| {
        matches!(
            finding.rule,
            Rule::Expired | Rule::Conflict | Rule::Superseded
        )
    });
    let extends = it.ttl_days.is_some() && known.verified_on() < utc_day(it.verified_at);
    !matches!(before.content, Content::Intact)
        || is_renewal
            && (settles
                || extends
                || (&it.value, &it.inputs, &it.target)
                    != (&known.value, &known.inputs, &known.target))
}

/// `None` where there is nothing that `refresh` may do, and the fact's findings will say why.
fn renew<'a>(
    draft: &Draft,
    checks: &'a Checks<'a>,
    before: &'a Checked<'a>,
    renewal: Option<&Renewal>,
    named: bool,
    runner: &Runner,
) -> Result<Option<Pending<'a>>> {
    let (name, known) = (before.name(), before.attested);
    let by_hand =
        known.basis == Basis::Asserted || known.basis == Basis::Measured && known.run.is_none();
    if renewal.is_some() && !by_hand {
        return Err(Error::new(format!(
            "{name} is {}, so its value is not typed",
            known.basis.word()
        ))
        .with_help(format!(
            "git fact refresh {name}, or to make it an asserted fact: git fact edit {name} VALUE"
        )));
    }
    if let Some(missing) = before
        .findings
        .iter()
        .find(|finding| finding.rule == Rule::SourceMissing)
    {
        return if named {
            Err(Error::new(&missing.message).with_help(&missing.help))
        } else {
            Ok(None)
        };
    }
    let mut pending = Pending::following(checks, before, Action::Refresh)?;
    if by_hand && renewal.is_none() {
        pending.it.action = Action::Edit;
        let has_chores = pending.has_news_of_citations(checks)
            || before
                .findings
                .iter()
                .any(|finding| matches!(finding.rule, Rule::DocDisagrees | Rule::SourceRenamed))
            || before.cited.iter().any(|cited| {
                cited.marker.check(before.figure(), &[]) == crate::marker::Verdict::Unstamped
            });
        return match before.status == Status::Fresh && has_chores {
            false if named => Err(evidence::case_for_review(&draft.snapshot, before)?),
            doable => Ok(doable.then_some(pending)),
        };
    }
    pending.it.verified_at = draft.by.when;
    if known.basis == Basis::Computed {
        if before.unsettled || before.computed.is_none() {
            return Ok(None);
        }
        pending.compute(checks)?;
        return Ok(Some(pending));
    }
    if let (Basis::Read, Content::Changed(_), None, Some(symbol @ Selector::Symbol(_))) = (
        known.basis,
        &before.content,
        before.current(),
        known.source().selector(),
    ) {
        return Err(Error::new(format!(
            "more than the number has changed in the definition of {name}, such as its unit"
        ))
        .with_help(format!(
            "correct the prose around its markers, then: git fact edit {name} {symbol}"
        )));
    }
    follow_changed_lines(draft, before, &mut pending.it.watch)?;
    // Recording reads the source anyway, and most facts that are intact are not recorded.
    if !pending.intact {
        pending.read(checks)?;
    }
    pending.depend_on(checks, known.inputs.iter().map(|(input, _)| input))?;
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
    screen::text(&draft.policy, "value", &pending.it.value).map_err(|why| why.within(name))?;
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
    match evidence::changed_lines(&draft.snapshot, before.attested)? {
        Some(lines) => *selector = lines,
        // A person who renews an asserted fact has looked; a read one would take whatever stands there now.
        None if before.attested.basis == Basis::Read => {
            let name = before.name();
            return Err(Error::new(format!(
                "the lines of {name} have changed too much to be followed"
            ))
            .with_help(format!("git fact edit {name} --lines A-B")));
        }
        None => {}
    }
    watch.picked = None;
    Ok(())
}

/// Adds each error that `verify --worktree` would still find to what needs a person.
fn what_is_left<'a>(draft: &Draft, checks: &'a Checks<'a>, names: &[Str]) -> Result<()> {
    let facts: Vec<_> = names
        .iter()
        .filter_map(|name| checks.verifier.ledger.fact(name))
        .collect();
    let mut attention = draft.attention.borrow_mut();
    let told: HashSet<_> = attention
        .iter()
        .map(|item| (item.fact.clone(), item.place.clone()))
        .collect();
    for checked in checks.live(&facts)? {
        for mut finding in checked.findings.iter().cloned() {
            finding.judge(&draft.policy);
            let place = finding
                .path
                .as_deref()
                .map(Str::from)
                .zip(finding.line)
                .filter(|_| !finding.makes_stale());
            if finding.severity == Severity::Error
                && !told.contains(&(checked.name().into(), place.clone()))
            {
                attention.push(Attention {
                    fact: checked.name().into(),
                    place,
                    message: finding.message,
                    help: finding.help,
                });
            }
        }
    }
    Ok(())
}
