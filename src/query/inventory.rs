//! `list`, `show`, `get` and `export`: facts as they stand at a revision.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::ledger::Source;
use crate::path::is_within;
use crate::record::item::Item;
use crate::repo::Revision;
use crate::verify::{self, Checked, FactStatus, Finding, Place, Request, Severity, Status};
use crate::workspace::Workspace;
use crate::{Result, Str};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub stale: bool,
    /// Those that are not fresh for this many more days.
    pub expiring: Option<u32>,
    /// Those that rest on this stored path, or that it cites.
    pub path: Option<Str>,
    /// Retired ones too.
    pub retired: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Described {
    #[serde(flatten)]
    pub standing: FactStatus,
    pub source: String,
    pub method: Option<Str>,
    pub run: Option<Str>,
    pub target: Option<Str>,
    pub estimate: bool,
    pub verified_at: Timestamp,
    pub ttl_days: Option<u32>,
    pub fresh_through: Option<Date>,
    pub by: Str,
    pub note: Option<Str>,
    pub entry: String,
    /// Why, if it is retired.
    pub retired: Option<Str>,
    pub inputs: BTreeMap<Str, Str>,
    pub cited_in: Vec<Place>,
    pub findings: Vec<Finding>,
}

pub fn describe(
    workspace: &Workspace,
    request: &Request,
    filter: &Filter,
) -> Result<Vec<Described>> {
    verify::checking(workspace, request, |verifier| {
        let mut facts = verifier.view.ledger.select(&request.names)?;
        if let Some(path) = &filter.path {
            // Only narrows the work: an expression's files are not known before it is evaluated.
            facts.retain(|fact| {
                let is_cited = verifier
                    .view
                    .citations
                    .of(fact.name())
                    .iter()
                    .any(|cited| is_within(&cited.doc.path, path));
                is_cited
                    || fact.has_anchor_in(path)
                    || fact
                        .attestations()
                        .any(|it| it.rests_on().any(|source| touches(source, path)))
            });
        }
        let mut checked = verifier.live(&facts)?;
        if filter.retired {
            checked = facts
                .iter()
                .map(|fact| verifier.of(*fact))
                .collect::<Result<_>>()?;
        }
        Ok(checked
            .into_iter()
            .filter(|fact| filter.accepts(fact, request.today))
            .map(Described::new)
            .collect())
    })
}

/// The same for a few facts, without a look at every file: see [`verify::glancing`].
pub fn glance(workspace: &Workspace, request: &Request, also: &[Str]) -> Result<Vec<Described>> {
    // A name that only a fork has is looked up again below.
    let facts = workspace.ledger.select(&request.names).unwrap_or_default();
    verify::glancing(workspace, request, &facts, also, |verifier| {
        let checked = verifier.live(&verifier.view.ledger.select(&request.names)?)?;
        Ok(checked.into_iter().map(Described::new).collect())
    })
}

fn touches(source: &Source, path: &str) -> bool {
    source.covers(path) || source.path().is_some_and(|own| is_within(own, path))
}

impl Filter {
    fn accepts(&self, checked: &Checked, today: Date) -> bool {
        let expires = |days: u32| {
            checked
                .fresh_through()
                .is_some_and(|last| last.duration_since(today).as_hours() / 24 <= days.into())
        };
        let concerns = |path: &Str| {
            let reads = checked
                .claim
                .basis
                .reads()
                .iter()
                .map(|watch| &watch.source);
            reads
                .chain([checked.source()])
                .any(|source| touches(source, path))
                || checked
                    .cited
                    .iter()
                    .any(|cited| is_within(&cited.doc.path, path))
        };
        (!self.stale || checked.status == Status::Stale)
            && self.expiring.is_none_or(expires)
            && self.path.as_ref().is_none_or(concerns)
    }
}

impl Described {
    fn new(checked: &Checked) -> Self {
        let it = checked.claim;
        let mut findings = checked.findings.clone();
        findings.sort_by_key(|finding| finding.severity == Severity::Waived);
        Self {
            standing: checked.into(),
            source: checked.source().to_string(),
            method: it.method.clone(),
            run: it.basis.run().cloned(),
            target: it.basis.target().cloned(),
            estimate: checked.declared.estimate,
            verified_at: it.verified_at,
            ttl_days: checked.declared.ttl_days,
            fresh_through: checked.fresh_through(),
            by: it.entry.by.clone(),
            note: it.entry.note.clone(),
            entry: it.entry.id.to_string(),
            retired: checked
                .retired
                .map(|entry| entry.note.clone().unwrap_or_default()),
            inputs: it.inputs.iter().cloned().collect(),
            cited_in: checked.cited.iter().copied().map(Place::from).collect(),
            findings,
        }
    }
}

/// The facts that have reached the revision and are not retired, as `import` reads them.
pub fn export(workspace: &Workspace, request: &Request) -> Result<Vec<Item>> {
    verify::checking(workspace, request, |verifier| {
        let here = verifier
            .live(&verifier.view.ledger.select(&request.names)?)?
            .into_iter();
        Ok(here
            .filter(|fact| fact.status != Status::Elsewhere && fact.retired.is_none())
            .map(Item::from)
            .collect())
    })
}

/// The sources and citing documents that differ between `HEAD` and the work tree.
pub fn uncommitted(workspace: &Workspace) -> Result<Vec<Str>> {
    let Workspace { repo, ledger, .. } = workspace;
    let (head, work) = (
        repo.snapshot(Revision::Head)?,
        repo.snapshot(Revision::Worktree)?,
    );
    let mut watched = Vec::new();
    for path in work.uncommitted()? {
        let before = head.get(&path)?;
        let markers = match before.filter(|node| node.is_file() && repo.has(node.id)) {
            Some(node) => verify::markers_in(&path, &repo.read_document(node.id)?),
            None => Vec::new(),
        };
        let citing = ledger.called(markers.iter().map(|it| it.name.as_str()));
        let mut reading = ledger.called(ledger.reading(&path));
        reading.retain(|it| it.latest().source().covers(&path) || it.has_anchor_in(&path));
        if citing
            .iter()
            .chain(&reading)
            .any(|it| !it.was_retired_last())
            && before.map(|it| it.id) != work.as_it_stands(&path)?.map(|it| it.id)
        {
            watched.push(path);
        }
    }
    Ok(watched)
}
