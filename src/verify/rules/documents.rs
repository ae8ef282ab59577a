//! FACT-004, 007, 008 and 009: the documents and their markers.

use super::renewal;
use crate::command::{Command, RefreshFlag};
use crate::filetype::{FileType, Layout};
use crate::marker::{Binding, Figure, Kind, Verdict};
use crate::verify::check::Case;
use crate::verify::losses::{Fate, Loss};
use crate::verify::resolve::Later;
use crate::verify::{Checked, Citation, Finding, Fix, Problem, View};

pub fn marker_vanished(view: &View, checked: &Checked, loss: &Loss) -> Finding {
    let (fact, doc) = (checked.name(), view.repo.typed_path(&loss.doc));
    let line = loss.line();
    // With no line, `--remove` would take the document's other markers too.
    let has_others = checked
        .cited
        .iter()
        .any(|cited| cited.doc.path == loss.doc && cited.marker.binding != Binding::LostAnchor);
    let remove = Command::CiteRemove {
        fact: fact.into(),
        doc: doc.as_str().into(),
        line: line.filter(|_| has_others),
    };
    let value = checked.current().unwrap_or(&checked.value);
    let cite = Command::CiteWith {
        fact: fact.into(),
        doc: doc.as_str().into(),
        line,
        replace: loss
            .passage()
            .and_then(|it| it.figure())
            .filter(|shown| *shown != value)
            .cloned(),
        flags: Vec::new(),
    };
    let commands = match loss.fate.leaves_a_figure() || matches!(loss.fate, Fate::MayBeEnded(_)) {
        true => vec![cite, remove],
        false if matches!(loss.fate, Fate::Reworded(_)) => {
            vec![
                Command::Cite {
                    fact: fact.into(),
                    doc: doc.into(),
                    line: line.filter(|_| has_others),
                },
                remove,
            ]
        }
        false if checked.cited.is_empty() => vec![remove, Command::Retire { fact: fact.into() }],
        false => vec![remove],
    };
    let finding = Finding::new(
        Problem::MarkerVanished(loss.fate.clone()),
        Some(fact),
        commands,
    );
    Finding {
        path: Some(loss.doc.clone()),
        line,
        ..finding.about(&loss.cited_in)
    }
}

/// `is_stale` says that the recorded value cannot be relied on.
pub fn disagrees(case: &Case, cited: Citation, is_stale: bool) -> Option<Finding> {
    let (checked, name) = (case.checked, case.checked.name());
    if case
        .computed
        .as_ref()
        .is_some_and(|it| it.result.is_err() || checked.unsettled)
    {
        return None;
    }
    // While a source has moved, either value will do, so that one change gives one finding.
    let former = checked.former();
    let mut verdict = cited.marker.check(checked.figure(), &former);
    if let Some(now) = checked.current().filter(|_| verdict != Verdict::Agrees) {
        verdict = cited.marker.check(Figure::new(now), &former);
    }
    let is_open = matches!(cited.marker.kind, Kind::Open { .. });
    let mut finding = match (verdict, &cited.marker.kind, checked.later) {
        (Verdict::Agrees, _, Some(Later::Reverted(later))) => Finding::new(
            Problem::DocWentBack {
                later: later.into(),
                is_open,
            },
            Some(name),
            renewal(checked),
        ),
        (Verdict::Agrees | Verdict::Unstamped, ..) => return None,
        (_, Kind::Span { text, .. }, _) if cited.marker.binding == Binding::LostAnchor => {
            let loss = Loss {
                cited_in: cited.doc.path.clone(),
                doc: cited.doc.path.clone(),
                fate: Fate::Reworded(cited.marker.line),
            };
            let commands = marker_vanished(case.view, checked, &loss)
                .commands()
                .cloned()
                .collect::<Vec<_>>();
            Finding::new(
                Problem::DocMayDisagree {
                    shown: text.clone(),
                },
                Some(name),
                commands,
            )
        }
        (verdict, Kind::Span { text, inner, .. }, _) => {
            let is_figure = |text: &str| {
                !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || ".,".contains(c))
            };
            // In reST a value of another width may need its table or title changed too.
            let is_aligned = FileType::of(&cited.doc.path).layout == Layout::Rst;
            let edit = match &verdict {
                Verdict::Lacks { wanted }
                    if is_figure(text)
                        && is_figure(wanted)
                        && (text.len() == wanted.len() || !is_aligned) =>
                {
                    Some(Fix::Edit {
                        span: inner.clone(),
                        text: wanted.into(),
                    })
                }
                _ => None,
            };
            // The document may be the one that is right, and a plain `refresh` would undo it.
            let record = checked
                .claim
                .is_by_hand()
                .then(|| Command::refresh_with(name, RefreshFlag::Value));
            let mut finding = Finding::new(
                Problem::DocDisagrees {
                    shown: text.clone(),
                    verdict,
                    is_value_stale: is_stale && checked.current().is_none(),
                },
                Some(name),
                [Command::refresh(name)].into_iter().chain(record),
            );
            finding.fixes.extend(edit);
            finding
        }
        _ => {
            let confirm = Command::CiteConfirm {
                fact: name.into(),
                doc: case.view.repo.typed_path(&cited.doc.path).into(),
            };
            Finding::new(Problem::DocUnreviewed, Some(name), [confirm])
        }
    };
    finding.recorded = Some(
        checked
            .current()
            .map_or_else(|| checked.value.clone(), Into::into),
    );
    Some(finding.at(cited))
}

pub fn cites_retired(Case { checked, view, .. }: &Case, cited: Citation) -> Option<Finding> {
    let (entry, fact) = (checked.retired?, checked.name());
    let commands = [
        Command::CiteRemove {
            fact: fact.into(),
            doc: view.repo.typed_path(&cited.doc.path).into(),
            line: None,
        },
        Command::Restore { fact: fact.into() },
    ];
    let problem = Problem::CitesRetired {
        by: entry.author().into(),
        why: entry.note.clone(),
    };
    let mut finding = Finding::new(problem, Some(fact), commands).at(cited);
    finding.comes_from(entry, view.branch());
    Some(finding)
}

pub fn unknown_facts(view: &View) -> Vec<Finding> {
    // Each suggestion reads every name, and a clone that lacks the ledger has thousands to make.
    let mut suggestions = 0..20;
    let faults = view.citations.faulty().into_iter().map(|cited| {
        let name = cited.marker.name.as_str();
        let (problem, commands) = match &cited.marker.kind {
            Kind::Malformed { reason } => (
                Problem::MarkerMalformed {
                    reason: reason.clone(),
                },
                Vec::new(),
            ),
            _ => {
                let nearest = suggestions.next().and_then(|_| view.ledger.nearest(name));
                (
                    Problem::UnknownFact {
                        nearest: nearest.map(Into::into),
                    },
                    vec![Command::Sync, Command::Add],
                )
            }
        };
        Finding::new(problem, Some(name), commands).at(cited)
    });
    faults.collect()
}
