//! FACT-010 and 011: facts that rest on other facts, and expressions.

use super::{on_fact, renewal};
use crate::Str;
use crate::command::{Command, Setting};
use crate::expr::Value;
use crate::ledger::{Source, Watch};
use crate::select::Selector;
use crate::verify::check::Case;
use crate::verify::{Finding, InputProblem, Problem, Status};

pub fn input_stale(case: &Case) -> Option<Finding> {
    let (checked, name) = (case.checked, case.checked.name());
    let (mut problems, mut commands, mut content) = (Vec::new(), None, Vec::new());
    for (input_name, input) in &case.inputs {
        let had = checked
            .claim
            .input(input_name)
            .filter(|_| case.computed.is_none());
        let (problem, fixes) = match (input, had) {
            (None, _) => (
                InputProblem::Unknown,
                vec![
                    Command::Sync,
                    Command::Edit {
                        fact: name.into(),
                        change: None,
                    },
                ],
            ),
            (Some(input), _) if input.status == Status::Elsewhere => {
                (InputProblem::Elsewhere, Vec::new())
            }
            // What fixes the input is what this fact needs first.
            (Some(input), _) if input.status == Status::Stale => {
                let cause = input
                    .findings
                    .iter()
                    .find(|finding| finding.makes_stale())
                    .or(input.findings.first());
                (
                    InputProblem::Stale,
                    cause
                        .into_iter()
                        .flat_map(Finding::commands)
                        .cloned()
                        .collect(),
                )
            }
            (Some(input), Some(had)) if input.value != had => (
                InputProblem::Changed {
                    from: had.clone(),
                    to: input.value.clone(),
                },
                renewal(checked),
            ),
            _ => continue,
        };
        content.extend(format!("{input_name} {problem:?}").bytes());
        content.extend(
            input
                .iter()
                .flat_map(|input| &input.findings)
                .flat_map(|it| it.content_fingerprint.0),
        );
        problems.push(((*input_name).clone(), problem));
        commands.get_or_insert(fixes);
    }
    Some(on_fact(checked, Problem::InputStale(problems), commands?).about(content))
}

pub fn invariant_broken(case: &Case) -> Option<Finding> {
    let (checked, computed, name) = (case.checked, &case.computed, case.checked.name());
    // With an input about to change, the result says nothing yet, and FACT-010 is reported.
    let (failure, operands) = match &computed.as_ref().filter(|_| !checked.unsettled)?.result {
        Ok(outcome) if outcome.value == Value::Bool(false) => (None, outcome.operands.clone()),
        Ok(_) => return None,
        Err(failure) => (Some(failure.error.clone()), failure.operands.clone()),
    };
    let content = format!(
        "{} {:?} {operands:?}",
        checked.source(),
        failure.as_ref().map(|it| it.message())
    );
    let places = operand_places(case);
    let first = places.first().cloned();
    let retire = failure
        .is_none()
        .then(|| Command::Retire { fact: name.into() });
    let commands = [Command::edit(name, Setting::Expression)]
        .into_iter()
        .chain(retire);
    let problem = Problem::InvariantBroken {
        expression: checked.source().clone(),
        failure,
        operands,
        places,
    };
    let mut finding = on_fact(checked, problem, commands).about(content);
    if let (None, Some((path, line))) = (&finding.path, first) {
        (finding.path, finding.line) = (Some(path), line);
    }
    Some(finding)
}

/// Where an expression's operands were read: hits of `matches`, files, then the sources of its inputs.
fn operand_places(case: &Case) -> Vec<(Str, Option<u32>)> {
    const MOST: usize = 6;
    let computed = case.computed.iter();
    let hits = computed
        .clone()
        .flat_map(|it| &it.matches)
        .flat_map(|call| {
            call.found_in.iter().map(|path| {
                let regex = call.regex.clone();
                Watch::bare(Source::File {
                    path: path.clone(),
                    selector: Some(Selector::Pattern { regex, first: true }),
                })
            })
        });
    let reads = computed.flat_map(|it| &it.reads).cloned();
    let inputs = case
        .inputs
        .iter()
        .filter_map(|(_, input)| Some((*input)?.watch()));
    let mut places = Vec::new();
    for watch in hits.chain(reads).chain(inputs) {
        // The finding stands without a place that cannot be read.
        if let Source::File { path, .. } = &watch.source
            && places.len() < MOST
            && let Ok(Ok(reading)) = case.view.sources.read(case.view.snapshot, &watch)
            && let place = (path.clone(), reading.place.map(|(line, _)| line))
            && !places.contains(&place)
        {
            places.push(place);
        }
    }
    places
}

/// An invariant over no matches is true of anything.
pub fn matches_nothing(
    Case {
        checked, computed, ..
    }: &Case,
) -> Option<Finding> {
    let mut empty = computed
        .as_ref()?
        .matches
        .iter()
        .filter(|call| call.hits == 0);
    let call = empty.find(|call| checked.claim.basis.matched().contains(&call.fingerprint()))?;
    let problem = Problem::MatchesNothing {
        glob: call.glob.clone(),
        regex: call.regex.clone(),
    };
    let commands = [
        Command::edit(checked.name(), Setting::Expression),
        Command::refresh(checked.name()),
    ];
    Some(on_fact(checked, problem, commands).about(call.fingerprint()))
}
