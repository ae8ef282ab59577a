//! FACT-003, 005 and 006: when and how the value was verified.

use jiff::SignedDuration;

use super::{on_fact, renewal};
use crate::command::{Command, Setting};
use crate::ledger::{Action, Basis, Source, utc_day};
use crate::policy::Verdict;
use crate::verify::check::Case;
use crate::verify::{Finding, Problem};

/// Allow an hour of skew between clocks before reporting a date in the future.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(1);

pub fn expired(case: &Case) -> Option<Finding> {
    let (checked, claim, today) = (case.checked, case.checked.claim, case.view.today);
    let dated = claim
        .verified_at
        .saturating_sub(CLOCK_SKEW)
        .unwrap_or(claim.verified_at);
    let (problem, commands) = match checked.fresh_through() {
        _ if utc_day(dated) > today => (Problem::DatedInTheFuture(claim.into()), renewal(checked)),
        Some(last) if last < today => (
            Problem::Expired {
                was: claim.into(),
                fresh_through: last,
            },
            renewal(checked),
        ),
        None if checked.fact.first().action == Action::Mint && claim.is_by_hand() => return None,
        None if matches!(claim.source(), Source::External(_)) => (
            Problem::NoTtl(claim.into()),
            vec![Command::edit(checked.name(), Setting::Ttl)],
        ),
        _ => return None,
    };
    Some(on_fact(checked, problem, commands))
}

pub fn method_missing(Case { checked, .. }: &Case) -> Option<Finding> {
    let claim = checked.claim;
    let has_method = claim
        .method
        .as_ref()
        .is_some_and(|method| !method.trim().is_empty());
    let edit = || Command::edit(checked.name(), Setting::Method);
    (claim.basis == Basis::Asserted && !has_method)
        .then(|| on_fact(checked, Problem::MethodMissing(claim.into()), [edit()]))
}

pub fn method_trap(Case { checked, view, .. }: &Case) -> Option<Finding> {
    let (name, claim) = (checked.name(), checked.claim);
    let methods = claim
        .method
        .iter()
        .chain(claim.basis.run())
        .filter(|_| !checked.declared.estimate);
    let decisions = methods.map(|method| view.policy.judge_method(name, method));
    let decision = decisions
        .filter(|it| it.verdict != Verdict::Pass)
        .max_by_key(|it| it.verdict)?;
    let rule = decision.rule?;
    let problem = Problem::MethodTrap {
        rule: rule.name().into(),
        because: rule.because().into(),
        instead: rule.instead().map(Into::into),
        is_advisory: decision.verdict == Verdict::Warn,
    };
    Some(on_fact(checked, problem, [Command::edit(name, Setting::Estimate)]).about(rule.name()))
}
