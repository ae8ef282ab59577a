//! The rules. Each looks at a fact as it stands, and gives findings as data.

mod documents;
mod inputs;
mod ledger;
mod source;
mod verification;

pub(super) use documents::marker_vanished;
pub(super) use source::missing as source_missing;

use super::check::{Case, Checked};
use super::{Finding, Place, Problem, View};
use crate::command::{Command, RefreshFlag};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    SourceMissing,
    SourceMoved,
    Expired,
    MarkerVanished,
    MethodMissing,
    MethodTrap,
    DocDisagrees,
    DocUnreviewed,
    UnknownFact,
    InputStale,
    InvariantBroken,
    Conflict,
    SourceRenamed,
    LedgerDamaged,
    Superseded,
    TargetGone,
    NameGone,
    ValueLeftBehind,
    CopyLeftBehind,
    ListLeftBehind,
    FigureContradicts,
}

/// In the order of [`Rule`], each with its code, its name, and whether it makes a fact stale.
const TABLE: [(Rule, &str, &str, bool); 21] = [
    (Rule::SourceMissing, "FACT-001", "source-missing", true),
    (Rule::SourceMoved, "FACT-002", "source-moved", true),
    (Rule::Expired, "FACT-003", "expired", true),
    (Rule::MarkerVanished, "FACT-004", "marker-vanished", false),
    (Rule::MethodMissing, "FACT-005", "method-missing", false),
    (Rule::MethodTrap, "FACT-006", "method-trap", true),
    (Rule::DocDisagrees, "FACT-007", "doc-disagrees", false),
    (Rule::DocUnreviewed, "FACT-008", "doc-unreviewed", false),
    (Rule::UnknownFact, "FACT-009", "unknown-fact", false),
    (Rule::InputStale, "FACT-010", "input-stale", true),
    (Rule::InvariantBroken, "FACT-011", "invariant-broken", true),
    (Rule::Conflict, "FACT-012", "conflict", true),
    (Rule::SourceRenamed, "FACT-013", "source-renamed", false),
    (Rule::LedgerDamaged, "FACT-014", "ledger-damaged", false),
    (Rule::Superseded, "FACT-015", "superseded", false),
    (Rule::TargetGone, "FACT-016", "target-gone", false),
    (Rule::NameGone, "FACT-017", "name-gone", false),
    (
        Rule::ValueLeftBehind,
        "FACT-018",
        "value-left-behind",
        false,
    ),
    (Rule::CopyLeftBehind, "FACT-019", "copy-left-behind", false),
    (Rule::ListLeftBehind, "FACT-020", "list-left-behind", false),
    (
        Rule::FigureContradicts,
        "FACT-021",
        "figure-contradicts",
        false,
    ),
];

impl Rule {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    pub fn code(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].2
    }

    /// Whether the fact's value cannot be relied on while it fires.
    pub fn makes_stale(self) -> bool {
        TABLE[self as usize].3
    }

    /// Whether its findings are about what a document says, and not about a fact or the ledger.
    pub fn is_about_a_document(self) -> bool {
        use Rule::{DocDisagrees, DocUnreviewed, MarkerVanished, TargetGone, UnknownFact};
        self >= TargetGone
            || matches!(
                self,
                MarkerVanished | DocDisagrees | DocUnreviewed | UnknownFact
            )
    }

    /// By code, number or name, in any letter case.
    pub fn find(word: &str) -> Option<Self> {
        let number = word
            .rsplit('-')
            .next()
            .and_then(|digits| digits.parse().ok());
        Self::all().find(|rule| {
            number == Some(*rule as usize + 1) || rule.name().eq_ignore_ascii_case(word)
        })
    }
}

/// The findings about one fact, but for the markers that it has lost.
pub(super) fn check(case: &Case) -> Vec<Finding> {
    let of_the_fact = [
        source::missing,
        source::moved,
        source::renamed,
        verification::expired,
        verification::method_missing,
        verification::method_trap,
        inputs::input_stale,
        inputs::invariant_broken,
        inputs::matches_nothing,
        ledger::conflict,
        ledger::superseded,
    ];
    let mut findings: Vec<_> = of_the_fact.iter().filter_map(|check| check(case)).collect();
    // An invariant that is false has the value `false`, and that is certain.
    let is_stale =
        (findings.iter()).any(|it| it.makes_stale() && it.rule() != Rule::InvariantBroken);
    for cited in &case.checked.cited {
        findings.extend(documents::disagrees(case, *cited, is_stale));
        findings.extend(documents::cites_retired(case, *cited));
    }
    findings
}

impl View<'_> {
    /// The findings that belong to no fact of the ledger.
    pub fn check_ledger(&self) -> Vec<Finding> {
        let mut findings = documents::unknown_facts(self);
        findings.extend(ledger::policy_conflict(self.ledger));
        findings.extend(ledger::policy_unreadable(self.ledger));
        findings.extend(ledger::damaged(self.ledger));
        findings
            .iter_mut()
            .for_each(|finding| finding.judge(self.policy));
        findings
    }
}

/// A finding about the fact itself. It is placed on the source, or failing that the first marker.
fn on_fact(
    checked: &Checked,
    problem: Problem,
    commands: impl IntoIterator<Item = Command>,
) -> Finding {
    let cited_in: Vec<Place> = checked.cited.iter().copied().map(Place::from).collect();
    let (path, line) = match (checked.source().path(), cited_in.first()) {
        (Some(path), _) if !path.is_empty() => (Some(path.into()), None),
        (_, Some(place)) => (Some(place.path.as_str().into()), Some(place.line)),
        _ => (None, None),
    };
    let recorded = Some(checked.claim.value.clone());
    Finding {
        path,
        line,
        recorded,
        cited_in,
        ..Finding::new(problem, Some(checked.name()), commands)
    }
}

/// The commands that verify the fact again.
fn renewal(checked: &Checked) -> Vec<Command> {
    let by_hand = [RefreshFlag::Value, RefreshFlag::Confirm];
    match checked.claim.is_by_hand() {
        true => by_hand
            .map(|flag| Command::refresh_with(checked.name(), flag))
            .into(),
        false => vec![Command::refresh(checked.name())],
    }
}
