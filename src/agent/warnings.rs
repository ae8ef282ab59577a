//! What the ledger knows of a file that an agent is about to read or write.

use std::collections::BTreeSet;

use super::advice::{advice, listed};
use super::edit::{FileEdit, content};
use super::protocol::Objection;
use super::tool;
use crate::Result;
use crate::command::Command;
use crate::ledger::{Attestation, State};
use crate::policy::Call;
use crate::query;
use crate::repo::{Repo, Revision};
use crate::text::{Text, brief, counted, visible};
use crate::verify::{self, Checked, Finding, Notice, Request, Severity, Status, Verifier};
use crate::workspace::{Purpose, Workspace};

const MOST_LINES: usize = 20;
/// Past this many facts, it is quicker to carry every result forward than to load these.
const FEW_FACTS: usize = 32;

/// `edit` is what the call will do to its file, or `None` if the call has run.
pub(super) fn about(repo: &Repo, call: &Call, edit: Option<&FileEdit>) -> Option<Objection> {
    let path = call
        .path()
        .filter(|path| std::path::Path::new(path).is_relative())?;
    let (rule, reason) = match call.tool.as_str() {
        tool if tool::reads_file(tool) => ("stale-document", stale_document(repo, path)),
        tool if tool::writes_file(tool) => ("source-edited", source_edited(repo, path, edit)),
        _ => return None,
    };
    // Silence would pass for "fresh", and an error would keep the agent from the file.
    let reason = reason.unwrap_or_else(|error| {
        let (path, cause) = (visible(path), visible(error.message()));
        Some(format!("git fact could not check {path}: {cause}"))
    })?;
    Some(Objection::warning(rule, reason))
}

fn stale_document(repo: &Repo, path: &str) -> Result<Option<String>> {
    let markers = verify::markers_in(path, &content(&repo.on_disk(path)?));
    let workspace = Workspace::open(repo, Purpose::Advice)?;
    let ledger = &workspace.ledger;
    let cited = markers.iter().map(|marker| marker.name.to_string());
    let readers = ledger.called(ledger.reading(path));
    let anchored = readers.iter().filter(|fact| fact.has_anchor_in(path));
    let cited = cited.chain(anchored.map(|fact| fact.name().to_owned()));
    let mut names: BTreeSet<_> = cited.collect();
    if names.len() > FEW_FACTS && !workspace.is_unfetched {
        let report = verify::verify(&workspace, &Request::new(Revision::Worktree))?;
        let faulty = report.findings.iter().filter_map(|it| it.fact.as_deref());
        let faulty: BTreeSet<_> = faulty.collect();
        names.retain(|name| faulty.contains(name.as_str()));
    }
    names.retain(|name| ledger.fact(name).is_some());
    if names.is_empty() {
        let unchecked = || {
            format!(
                "git fact could not check {}: {}",
                visible(path),
                Notice::Unfetched
            )
        };
        return Ok((workspace.is_unfetched && !markers.is_empty()).then(unchecked));
    }
    let request = Request {
        names: names.into_iter().collect(),
        ..Request::new(Revision::Worktree)
    };
    let facts = query::glance(&workspace, &request, &[path.into()])?;
    let bears_on_file = |finding: &&Finding| {
        let is_here = finding.path.as_deref() == Some(path);
        finding.severity != Severity::Waived && (finding.makes_stale() || is_here)
    };
    let mut lines = Vec::new();
    for fact in &facts {
        let Some(place) = fact.cited_in.iter().find(|place| place.path == path) else {
            continue;
        };
        lines.extend(fact.findings.iter().filter(bears_on_file).map(|finding| {
            let line = finding
                .line
                .filter(|_| !finding.makes_stale())
                .unwrap_or(place.line);
            format!("line {line}, {}: {}", fact.standing.id, advice(finding))
        }));
    }
    let heading = format!(
        "git fact: {} makes claims that are no longer verified.",
        visible(path)
    );
    Ok(listed(&heading, &lines, MOST_LINES))
}

fn source_edited(repo: &Repo, path: &str, edit: Option<&FileEdit>) -> Result<Option<String>> {
    let workspace = Workspace::open(repo, Purpose::Advice)?;
    let ledger = &workspace.ledger;
    let rests_here = |it: &Attestation| it.rests_on().any(|source| source.covers(path));
    let mut facts = ledger.called(ledger.reading(path));
    facts.retain(|fact| fact.attestations().any(|it| rests_here(&it)));
    if facts.is_empty() {
        return Ok(None);
    }
    let request = Request::new(Revision::Worktree);
    let lines = verify::glancing(&workspace, &request, &facts, &[], |verifier| {
        let facts = (verifier.view.ledger).called(facts.iter().map(|fact| fact.name()));
        let applies = |fact: &&Checked| fact.status != Status::Elsewhere && rests_here(&fact.claim);
        let here = verifier.live(&facts)?.into_iter().filter(applies).collect();
        Ok(touched(verifier, here, path, edit)?
            .into_iter()
            .map(resting)
            .collect::<Vec<_>>())
    })?;
    let heading = format!(
        "git fact: this edit of {} touches the source of {}. When you are done, run `{}`.",
        visible(path),
        counted(lines.len(), "fact"),
        Command::Refresh {
            fact: None,
            flag: None
        }
    );
    Ok(listed(&heading, &lines, MOST_LINES))
}

/// Those of `facts` whose watched content the edit changes, or may.
fn touched<'c, 'a>(
    verifier: &Verifier,
    mut facts: Vec<&'c Checked<'a>>,
    path: &str,
    edit: Option<&FileEdit>,
) -> Result<Vec<&'c Checked<'a>>> {
    let Some(edit) = edit else {
        facts.retain(|fact| fact.status == Status::Stale || fact.unsettled);
        return Ok(facts);
    };
    let view = verifier.view;
    let bytes = content(&view.repo.on_disk(path)?);
    let before = Text::decode(&bytes);
    let after = edit
        .applied_to(&before.text)
        .and_then(|text| before.encode(&text));
    // No directory or glob lists a file that is not on disk yet.
    let Some(after) = after.filter(|_| !bytes.is_empty()) else {
        return Ok(facts);
    };
    let states = |fact: &Checked| -> Result<Vec<State>> {
        let watches = fact
            .claim
            .basis
            .reads()
            .iter()
            .cloned()
            .chain([fact.watch()]);
        watches
            .map(|watch| view.sources.state(view.snapshot, &watch))
            .collect()
    };
    let were: Vec<_> = facts
        .iter()
        .map(|fact| states(fact))
        .collect::<Result<_>>()?;
    view.snapshot.overlay_file(path, &after)?;
    view.sources.forget_listings();
    let mut touched = Vec::new();
    for (fact, was) in facts.into_iter().zip(were) {
        touched.extend((states(fact)? != was).then_some(fact));
    }
    Ok(touched)
}

fn resting(fact: &Checked) -> String {
    let mut docs: Vec<_> = fact
        .cited
        .iter()
        .map(|cited| cited.doc.path.as_str())
        .collect();
    docs.dedup();
    let quoted = match &docs[..] {
        [] => String::new(),
        docs => format!(", quoted in {}", brief(&docs.join(", "))),
    };
    let source = fact.source().to_string();
    format!(
        "{} = {} ({}){quoted}",
        fact.name(),
        brief(&fact.value),
        brief(&source)
    )
}
