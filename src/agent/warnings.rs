//! What the ledger knows of a file that an agent is about to read or write.

use std::collections::BTreeSet;

use super::hook::Objection;
use crate::Result;
use crate::command::Command;
use crate::ledger::Attestation;
use crate::policy::{Call, Verdict};
use crate::query::{self, Filter};
use crate::repo::{Repo, Revision};
use crate::text::FILE_LIMIT;
use crate::text::{brief, counted, visible};
use crate::verify::{self, Checked, Finding, Notice, Request, Severity, Status};
use crate::workspace::{Purpose, Workspace};

/// More would crowd the agent's context, and `git fact list PATH` has the rest.
const MOST_LINES: usize = 20;

pub(super) fn about(repo: &Repo, call: &Call) -> Option<Objection> {
    let path = call
        .path()
        .filter(|path| !repo.is_bare() && std::path::Path::new(path).is_relative())?;
    let (rule, reason) = match call.tool.as_str() {
        "Read" | "NotebookRead" => ("stale-document", stale_document(repo, path)),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            ("source-edited", source_edited(repo, path))
        }
        _ => return None,
    };
    // Silence would pass for "fresh", and an error would keep the agent from the file.
    let reason = reason.unwrap_or_else(|error| {
        let (path, cause) = (visible(path), visible(error.message()));
        Some(format!("git fact could not check {path}: {cause}"))
    })?;
    Some(Objection {
        verdict: Verdict::Warn,
        rule: rule.to_owned(),
        reason,
    })
}

fn stale_document(repo: &Repo, path: &str) -> Result<Option<String>> {
    // Most files cite nothing, and for them the ledger is never opened.
    let file = repo.on_disk(path)?;
    let is_small = |it: std::fs::Metadata| it.is_file() && it.len() <= FILE_LIMIT as u64;
    let bytes = file
        .metadata()
        .is_ok_and(is_small)
        .then(|| std::fs::read(&file));
    let markers = verify::markers_in(path, &bytes.and_then(Result::ok).unwrap_or_default());
    if markers.is_empty() {
        return Ok(None);
    }
    let workspace = Workspace::open(repo, Purpose::Advice)?;
    let ledger = &workspace.ledger;
    let cited = markers.iter().map(|marker| marker.name.to_string());
    let names: BTreeSet<_> = cited.filter(|name| ledger.fact(name).is_some()).collect();
    if names.is_empty() {
        let unchecked = || {
            format!(
                "git fact could not check {}: {}",
                visible(path),
                Notice::Unfetched
            )
        };
        return Ok(workspace.is_unfetched.then(unchecked));
    }
    let request = Request {
        names: names.into_iter().collect(),
        ..Request::new(Revision::Worktree)
    };
    let facts = query::describe(&workspace, &request, &Filter::default())?;
    let misleads = |finding: &&Finding| {
        let is_here = finding.path.as_deref() == Some(path);
        finding.severity != Severity::Waived && (finding.makes_stale() || is_here)
    };
    let mut lines = Vec::new();
    for fact in &facts {
        let Some(place) = fact.cited_in.iter().find(|place| place.path == path) else {
            continue;
        };
        lines.extend(fact.findings.iter().filter(misleads).map(|finding| {
            let line = finding
                .line
                .filter(|_| !finding.makes_stale())
                .unwrap_or(place.line);
            let (code, message) = (
                finding.rule().code(),
                finding.to_string().replace('\n', "; "),
            );
            format!(
                "line {line}, {}: {code} {message}. To fix: {}",
                fact.standing.id,
                crate::report::finding::help(finding)
            )
        }));
    }
    let heading = format!(
        "git fact: {} holds claims that are no longer verified.",
        visible(path)
    );
    Ok(listed(&heading, &lines))
}

fn source_edited(repo: &Repo, path: &str) -> Result<Option<String>> {
    let workspace = Workspace::open(repo, Purpose::Advice)?;
    let ledger = &workspace.ledger;
    let rests_here = |it: &Attestation| it.rests_on().any(|source| source.covers(path));
    if !ledger
        .entries()
        .iter()
        .filter_map(|entry| entry.attestation())
        .any(rests_here)
    {
        return Ok(None);
    }
    let lines = verify::checking(&workspace, &Request::new(Revision::Worktree), |verifier| {
        let facts = verifier.view.ledger.facts();
        let facts: Vec<_> = facts
            .filter(|fact| fact.attestations().any(|it| rests_here(&it)))
            .collect();
        let applies = |fact: &&Checked| fact.status != Status::Elsewhere && rests_here(&fact.claim);
        let here = verifier.live(&facts)?.into_iter().filter(applies);
        Ok(here.map(resting).collect::<Vec<_>>())
    })?;
    let heading = format!(
        "git fact: {} is the source of {}. After changing what they watch, run `{}`.",
        visible(path),
        counted(lines.len(), "fact"),
        Command::Refresh {
            fact: None,
            flag: None
        }
    );
    Ok(listed(&heading, &lines))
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

fn listed(heading: &str, lines: &[String]) -> Option<String> {
    let mut text = heading.to_owned();
    text.extend(
        lines
            .iter()
            .take(MOST_LINES)
            .map(|line| format!("\n- {line}")),
    );
    if lines.len() > MOST_LINES {
        text += &format!("\n- and {} more", lines.len() - MOST_LINES);
    }
    (!lines.is_empty()).then_some(text)
}
