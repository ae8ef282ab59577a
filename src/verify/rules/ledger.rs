//! FACT-012, 014 and 015: entries that disagree, or cannot be read.

use super::{on_fact, renewal};
use crate::command::{Command, RefreshFlag, Setting};
use crate::ledger::Ledger;
use crate::verify::check::Case;
use crate::verify::resolve::Later;
use crate::verify::{Finding, Problem};

pub fn conflict(Case { checked, .. }: &Case) -> Option<Finding> {
    let name = checked.name();
    let (both, command) = match (checked.declared.rival, checked.rival) {
        (Some(rival), _) => (
            [checked.declared.origin, rival],
            Command::edit(name, Setting::Source(None)),
        ),
        (_, rival) if checked.claim.is_by_hand() => (
            [checked.claim, rival?],
            Command::refresh_with(name, RefreshFlag::Value),
        ),
        (_, rival) => ([checked.claim, rival?], Command::refresh(name)),
    };
    Some(on_fact(
        checked,
        Problem::Conflict(both.map(Into::into).into()),
        [command],
    ))
}

pub fn superseded(Case { checked, view, .. }: &Case) -> Option<Finding> {
    let Later::Unmerged(later) = checked.later? else {
        return None;
    };
    let both = [checked.claim, later].map(Into::into).into();
    let mut finding = on_fact(checked, Problem::Superseded(both), renewal(checked));
    finding.comes_from(later.entry, view.branch());
    Some(finding)
}

pub fn policy_conflict(ledger: &Ledger) -> Option<Finding> {
    let authors: Vec<_> = ledger
        .policies()
        .iter()
        .map(|(entry, _)| entry.author().into())
        .collect();
    (authors.len() > 1).then(|| {
        Finding::new(
            Problem::PolicyConflict { authors },
            None,
            [Command::PolicyEdit],
        )
    })
}

pub fn policy_unreadable(ledger: &Ledger) -> impl Iterator<Item = Finding> {
    ledger
        .unreadable_policies()
        .into_iter()
        .map(|(entry, why)| {
            let by = entry.author().into();
            let commands = [Command::PolicyEdit, Command::PolicySet];
            Finding::new(Problem::PolicyUnreadable { by, why }, None, commands).about(entry.id.0)
        })
}

pub fn damaged(ledger: &Ledger) -> impl Iterator<Item = Finding> {
    ledger.damaged().into_iter().map(|line| {
        let problem = Problem::LedgerDamaged {
            on: line.on,
            reason: line.reason.clone(),
        };
        Finding::new(problem, None, [Command::DoctorFix]).about(line.hash.0)
    })
}
