//! FACT-001, 002 and 013: what became of the source.

use super::{on_fact, renewal};
use crate::command::{Command, Setting};
use crate::select::Selector;
use crate::verify::check::Case;
use crate::verify::{Content, Finding, Problem, Statement};

pub fn missing(case: &Case) -> Option<Finding> {
    let (checked, name) = (case.checked, case.checked.name());
    let Content::Missing(why, moved_to) = &checked.content else {
        return None;
    };
    let typed = moved_to
        .as_ref()
        .map(|path| case.view.repo.typed_path(path).into());
    let retire = typed
        .is_none()
        .then(|| Command::Retire { fact: name.into() });
    let is_there = |path| matches!(case.view.snapshot.get(path), Ok(Some(_)));
    let reselect = match checked.source().selector() {
        _ if !checked.source().path().is_some_and(is_there) => None,
        Some(Selector::Key(_)) => Some(Selector::Key("KEY".into())),
        Some(Selector::Symbol(_)) => Some(Selector::Symbol("NAME".into())),
        Some(Selector::Pattern { first, .. }) => Some(Selector::Pattern {
            regex: "REGEX".into(),
            first: *first,
        }),
        _ => None,
    };
    let reselect = reselect.map(|selector| Setting::Selector(selector.to_string()));
    let settings = reselect.into_iter().chain([Setting::Source(typed)]);
    let commands = settings
        .map(|setting| Command::edit(name, setting))
        .chain(retire);
    let problem = Problem::SourceMissing {
        why: why.clone(),
        seems_moved_to: moved_to.clone(),
    };
    let mut finding = on_fact(checked, problem, commands).about(checked.source().to_string());
    finding.line = why
        .excerpt()
        .map(|excerpt| excerpt.first_line)
        .or(finding.line);
    Some(finding)
}

pub fn moved(case: &Case) -> Option<Finding> {
    let checked = case.checked;
    let Content::Changed(reading) = &checked.content else {
        return None;
    };
    let was = Statement {
        source: checked.source().clone(),
        ..checked.claim.into()
    };
    let problem = Problem::SourceMoved {
        was,
        current: checked.current().map(Into::into),
    };
    Some(Finding {
        line: reading.place.as_ref().map(|(line, _)| *line),
        span: reading
            .object
            .zip(reading.place.as_ref().map(|(_, span)| span.clone())),
        ..on_fact(checked, problem, renewal(checked)).about(format!("{:?}", reading.state()))
    })
}

pub fn renamed(case: &Case) -> Option<Finding> {
    let checked = case.checked;
    let to = checked.renamed_to.as_ref()?.path()?.into();
    let from = checked.declared.origin.source().path()?.into();
    Some(on_fact(
        checked,
        Problem::SourceRenamed { from, to },
        [Command::refresh(checked.name())],
    ))
}
