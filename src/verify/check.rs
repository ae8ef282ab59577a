//! Checks one fact: finds how it stands, works out its value, and tries each rule.

use super::branches::{Content, Standing};
use super::citations::Citation;
use super::past::Question;
use super::reach::Inquiry;
use super::{Finding, Status, rules};
use crate::expr::{Expr, Failure, Outcome, Value};
use crate::ledger::{Attested, Basis, Fact, Source};
use crate::marker::{Figure, Kind, Verdict};
use crate::repo::{Revision, Snapshot};
use crate::{Error, Result, Str};

/// A fact at a revision.
#[derive(Debug)]
pub struct Checked<'a> {
    pub fact: Fact<'a>,
    pub status: Status,
    /// The attestation that applies, or the latest where the fact is `elsewhere`.
    pub attested: Attested<'a>,
    pub content: Content,
    /// As recorded, or as computed here.
    pub value: Str,
    pub computed: Option<Value>,
    /// Whether the value is about to change, because its source or an input's has moved.
    pub unsettled: bool,
    /// Values that it has had here and that a marker still shows.
    pub former: Vec<&'a str>,
    /// Values that the source has had since, which nobody recorded and a span still shows.
    pub passed: Vec<Str>,
    /// Documents whose marker has moved, and where to, that no entry has recorded yet.
    pub moved: Vec<(&'a str, &'a str)>,
    pub cited: Vec<Citation<'a>>,
    pub findings: Vec<Finding>,
    pub history_cut: bool,
}

/// What the rules look at.
pub struct Case<'c, 'i, 'a> {
    pub inquiry: &'c Inquiry<'i, 'a>,
    pub checked: &'c Checked<'a>,
    pub rival: Option<Attested<'a>>,
    pub ahead: Option<Attested<'a>>,
    /// Each input's name, and its result unless it is unknown or depends on this fact.
    pub inputs: Vec<(Str, Option<&'c Checked<'a>>)>,
    pub outcome: Option<Result<Outcome, Failure>>,
}

impl<'a> Checked<'a> {
    pub fn name(&self) -> &'a str {
        self.fact.name()
    }

    pub fn figure(&self) -> Figure<'_> {
        figure(&self.value, self.computed.as_ref())
    }

    /// As an operand of an expression.
    pub fn operand(&self) -> Value {
        self.computed
            .clone()
            .unwrap_or_else(|| Value::Text(self.value.to_string()))
    }

    /// What a read fact's source says now, if that is not the recorded value.
    pub fn current(&self) -> Option<&str> {
        match &self.content {
            Content::Changed(reading) if self.attested.basis == Basis::Read => {
                reading.value.as_deref()
            }
            _ => None,
        }
    }

    /// The source, under its new name if it has one.
    pub fn source(&self) -> &Source {
        match &self.content {
            Content::Renamed(source) => source,
            _ => self.attested.source(),
        }
    }

    /// Whether it was retired and no marker here still cites it, so that nothing is reported of it.
    pub fn is_gone(&self) -> bool {
        self.cited.is_empty() && self.fact.retired().is_some()
    }
}

/// A value as markers show it.
pub fn figure<'v>(text: &'v str, computed: Option<&'v Value>) -> Figure<'v> {
    let exact = match computed {
        Some(Value::Number(number)) => Some(number),
        _ => None,
    };
    Figure { text, exact }
}

pub fn check<'a>(inquiry: &Inquiry<'_, 'a>) -> Result<Checked<'a>> {
    let standing = inquiry.standing()?;
    let attested = standing
        .as_ref()
        .map_or_else(|| inquiry.fact.latest(), |standing| standing.attested);
    let mut checked = Checked {
        fact: inquiry.fact,
        status: Status::Elsewhere,
        attested,
        content: Content::Intact,
        value: attested.value.clone(),
        computed: None,
        unsettled: false,
        former: Vec::new(),
        passed: Vec::new(),
        moved: Vec::new(),
        cited: inquiry.cited.clone(),
        findings: Vec::new(),
        history_cut: false,
    };
    let Some(Standing {
        content,
        rival,
        ahead,
        ..
    }) = standing
    else {
        return Ok(checked);
    };

    let ledger = inquiry.verifier.ledger;
    let input = |name: &str| ledger.fact(name).and_then(inquiry.checked);
    let inputs: Vec<_> = attested
        .inputs
        .iter()
        .map(|(name, _)| (name.clone(), input(name)))
        .collect();
    checked.unsettled = matches!(content, Content::Changed(_))
        || inputs.iter().any(|(_, input)| {
            input.is_none_or(|input| input.unsettled || input.status == Status::Elsewhere)
        });
    checked.content = content;
    let outcome = match attested.source() {
        Source::Expression(text) => Some(evaluate(inquiry, text, &input)?),
        _ => None,
    };
    if let Some(Ok(outcome)) = &outcome {
        checked.value = outcome.value.to_string().into();
        checked.computed = Some(outcome.value.clone());
    }
    checked.former = former_values(inquiry, &checked)?;
    checked.passed = passed_values(inquiry, &checked)?;
    let (vanished, moved) = rules::marker_vanished::check(inquiry, &checked)?;
    checked.moved = moved;

    let case = Case {
        inquiry,
        checked: &checked,
        rival,
        ahead,
        inputs,
        outcome,
    };
    let mut findings = rules::check(&case);
    findings.extend(vanished);
    checked.history_cut = inquiry.cut.get();
    for finding in &mut findings {
        finding.history_cut = checked.history_cut;
    }
    checked.status = if findings.iter().any(Finding::makes_stale) {
        Status::Stale
    } else {
        Status::Fresh
    };
    checked.findings = findings;
    Ok(checked)
}

fn evaluate<'c, 'a: 'c>(
    inquiry: &Inquiry,
    text: &str,
    input: &dyn Fn(&str) -> Option<&'c Checked<'a>>,
) -> Result<Result<Outcome, Failure>> {
    let expression = match Expr::parse(text) {
        Ok(expression) => expression,
        Err(error) => {
            return Ok(Err(Failure {
                error,
                operands: Vec::new(),
            }));
        }
    };
    let operand = |name: &str| {
        input(name)
            .map(Checked::operand)
            .ok_or_else(|| Error::new(format!("{name} has no value here")))
    };
    let computed = super::compute(inquiry.verifier.snapshot, &expression, &operand)?;
    inquiry.note_cut(computed.cut);
    Ok(computed.result)
}

/// A value that only an unmerged branch has had is not a former value here, but asking history is
/// costly, so it is asked only about values that a marker shows.
fn former_values<'a>(inquiry: &Inquiry<'_, 'a>, checked: &Checked<'a>) -> Result<Vec<&'a str>> {
    let mut former = Vec::new();
    let exact = |cited: &Citation| matches!(&cited.marker.kind, Kind::Span { text, .. } if *text == checked.value);
    if checked.cited.iter().all(exact) {
        return Ok(former);
    }
    for other in checked.fact.attestations().rev() {
        let value = other.get().value.as_str();
        if value == checked.value || former.contains(&value) || !inquiry.is_shown(other) {
            continue;
        }
        if checked
            .fact
            .lineage(checked.attested)
            .any(|earlier| earlier == other)
            || inquiry.has_reached(other)?
        {
            former.push(value);
        }
    }
    Ok(former)
}

/// A value that was bumped by hand twice was never attested in between, and only history knows it.
fn passed_values(inquiry: &Inquiry, checked: &Checked) -> Result<Vec<Str>> {
    let (Some(now), Some(path)) = (checked.current(), checked.source().path()) else {
        return Ok(Vec::new());
    };
    let is_long = |cited: &&Citation| matches!(&cited.marker.kind, Kind::Span { text, .. } if *text != now && *text != checked.value);
    let spans: Vec<_> = checked
        .cited
        .iter()
        .filter(is_long)
        .map(|cited| cited.marker)
        .collect();
    let (verifier, entry, mut passed) =
        (inquiry.verifier, checked.attested.entry, Vec::<Str>::new());
    if spans.is_empty() {
        return Ok(passed);
    }
    loop {
        let value_in = |snapshot: &Snapshot| -> Result<Option<Str>> {
            let value = verifier
                .sources
                .read(snapshot, &checked.attested.watch)?
                .ok()
                .and_then(|reading| reading.value);
            let is_shown = |value: &Str| {
                spans
                    .iter()
                    .any(|span| span.check(Figure::new(value), &[]) == Verdict::Agrees)
            };
            Ok(value.filter(|value| {
                value != now
                    && *value != checked.value
                    && !passed.contains(value)
                    && is_shown(value)
            }))
        };
        let question = Question::new(("passed", entry.id, now, &spans, &passed), [path], entry.at);
        let answer = verifier
            .past
            .last_holder(question, &|snapshot| Ok(value_in(snapshot)?.is_some()))?;
        let holder = inquiry
            .found(answer)
            .map(|commit| verifier.repo.snapshot(Revision::Commit(commit)))
            .transpose()?;
        let Some(value) = holder
            .map(|snapshot| value_in(&snapshot))
            .transpose()?
            .flatten()
        else {
            break;
        };
        passed.push(value);
    }
    Ok(passed)
}
