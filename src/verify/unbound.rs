//! What `drift` finds in text that no marker guards, as findings.

use super::{Finding, Fix, Notice, Problem, Report, Request, Rule, Status, Verifier, View};
use crate::Result;
use crate::command::Command;
use crate::drift::{self, Cited, Kind, KnownValue, Stale};
use crate::ledger::Fact;
use crate::repo::Revision;

/// Adds what the change left behind since every one of the request's bases.
pub(super) fn compare(report: &mut Report, verifier: &Verifier, request: &Request) -> Result<()> {
    let view = verifier.view;
    let facts = |is_wanted: &dyn Fn(&str) -> bool| {
        let names = view.ledger.names().into_iter();
        let wanted = view.ledger.called(names.filter(|name| is_wanted(name)));
        let fresh = verifier
            .live(&wanted)?
            .into_iter()
            .filter(|it| it.status == Status::Fresh && it.retired.is_none());
        let known = fresh.map(|checked| KnownValue {
            fact: checked.name().into(),
            value: checked.value.clone(),
            former: checked.former().into_iter().map(Into::into).collect(),
        });
        Ok(known.collect())
    };
    let mut stale: Option<Vec<Stale>> = None;
    for base in request.bases.iter().filter(|_| request.names.is_empty()) {
        let found = drift::between(
            &view.repo.snapshot(Revision::Commit(*base))?,
            view.snapshot,
            &facts,
        )?;
        match &mut stale {
            Some(stale) => stale.retain(|it| {
                found
                    .stale
                    .iter()
                    .any(|other| (&other.path, &other.span) == (&it.path, &it.span))
            }),
            None => {
                report
                    .notices
                    .extend(found.skipped.into_iter().map(Notice::Skipped));
                stale = Some(found.stale);
            }
        }
        if stale.as_ref().is_some_and(Vec::is_empty) {
            break;
        }
    }
    if let Some(stale) = stale.as_mut().filter(|stale| !stale.is_empty()) {
        let names = stale.iter().flat_map(|it| view.ledger.reading(&it.path));
        let cited = cited(verifier, &view.ledger.called(names))?;
        stale.retain(|it| !cited.covers(&it.path, &it.span));
    }
    let findings = stale
        .into_iter()
        .flatten()
        .map(|stale| finding(view, stale));
    report.findings.extend(findings.map(|finding| Finding {
        introduced: Some(true),
        ..finding
    }));
    Ok(())
}

/// The places that `facts` cite with no marker.
pub fn cited<'v, 'a>(verifier: &'v Verifier<'a>, facts: &[Fact<'a>]) -> Result<Cited<'v>> {
    let all = verifier
        .live(facts)?
        .into_iter()
        .flat_map(|checked| &checked.cited);
    let unmarked = all.filter(|cited| !cited.marker.has_comments());
    Ok(unmarked
        .map(|cited| (&*cited.doc.path, cited.marker.range.clone()))
        .collect())
}

pub(super) fn rule(kind: &Kind) -> Rule {
    match kind {
        Kind::PathGone { .. }
        | Kind::AnchorGone { .. }
        | Kind::LabelGone { .. }
        | Kind::LinkMoved { .. } => Rule::TargetGone,
        Kind::NameGone { .. } => Rule::NameGone,
        Kind::ValueLeftBehind { .. } => Rule::ValueLeftBehind,
        Kind::CopyLeftBehind { .. } => Rule::CopyLeftBehind,
        Kind::ListLacks { .. } | Kind::ListKeeps { .. } => Rule::ListLeftBehind,
        Kind::FigureContradicts { .. } | Kind::FigureRepeated { .. } => Rule::FigureContradicts,
    }
}

/// `stale` with its fixes, and the severity that the policy gives it.
pub fn finding(view: &View, stale: Stale) -> Finding {
    let cite = |fact: &str| Command::CiteWith {
        fact: fact.into(),
        doc: view.repo.typed_path(&stale.path).into(),
        line: Some(stale.line),
        replace: Some(stale.written.as_str().into()),
        flags: Vec::new(),
    };
    let (fact, commands) = match (&stale.kind, &stale.cause) {
        (Kind::FigureContradicts { fact, .. }, _) => (Some(&**fact), vec![cite(fact)]),
        (Kind::FigureRepeated { .. }, _) => (None, vec![Command::Add]),
        (
            Kind::ValueLeftBehind {
                name,
                selector: Some(selector),
                ..
            },
            Some(cause),
        ) => {
            let mut facts = view
                .ledger
                .called(view.ledger.reading(&cause.path))
                .into_iter();
            let bound = facts.find(|fact| {
                let source = fact.latest().source();
                source.path() == Some(&*cause.path) && source.selector() == Some(selector)
            });
            match bound {
                Some(fact) => (Some(fact.name()), vec![cite(fact.name())]),
                None => {
                    let fact =
                        drift::propose::free_name(name, |name| view.ledger.fact(name).is_some());
                    let add = Command::AddRead {
                        fact: fact.as_str().into(),
                        source: view.repo.typed_path(&cause.path).into(),
                        selector: selector.to_string(),
                        used_in: Vec::new(),
                    };
                    (None, vec![add, cite(&fact)])
                }
            }
        }
        _ => (None, Vec::new()),
    };
    let mut finding = Finding {
        path: Some(stale.path.clone()),
        line: Some(stale.line),
        span: Some((stale.blob, stale.span.clone())),
        ..Finding::new(Problem::Unbound(Box::new(stale.clone())), fact, commands)
            .about(&stale.written)
    };
    finding
        .fixes
        .extend(stale.replacement.as_deref().map(|text| Fix::Edit {
            span: stale.span.clone(),
            text: text.into(),
        }));
    finding.judge(view.policy);
    finding
}
