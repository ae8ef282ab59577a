//! What an agent should know before it starts.

use super::advice::{listed, misleads, placed_advice};
use crate::repo::Revision;
use crate::verify::{self, Finding, Notice, Report, Request};
use crate::workspace::Workspace;
use crate::{Result, drift};

/// Under each heading.
const MOST_LINES: usize = 6;

/// The files that agents load unasked, by name or by folder.
const INSTRUCTIONS: [&str; 10] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".cursorrules",
    ".claude/rules/",
    ".cursor/rules/",
    ".github/copilot-instructions.md",
    ".github/instructions/",
];

fn is_instructions(path: &str) -> bool {
    let path = format!("/{path}");
    INSTRUCTIONS.iter().any(|name| match name.ends_with('/') {
        true => path.contains(&format!("/{name}")),
        false => path.ends_with(&format!("/{name}")),
    })
}

/// `report` is of the work tree. `None` when all is well.
pub fn text(workspace: &Workspace, mut report: Report) -> Result<Option<String>> {
    let mut older = stale_instructions(workspace)?;
    let is_at = |one: &Finding, two: &Finding| (&one.path, one.line) == (&two.path, two.line);
    older.retain(|it| !report.findings.iter().any(|told| is_at(told, it)));
    report.findings.extend(older);
    let is_loaded = |finding: &&Finding| {
        let quoted = finding.cited_in.iter().map(|place| place.path.as_str());
        quoted.chain(finding.path.as_deref()).any(is_instructions)
    };
    let (loaded, others): (Vec<_>, Vec<_>) = report
        .findings
        .iter()
        .filter(|it| misleads(it))
        .partition(is_loaded);
    let section = |heading, findings: Vec<&Finding>| {
        let lines: Vec<_> = findings.into_iter().map(placed_advice).collect();
        listed(heading, &lines, MOST_LINES)
    };
    let unfetched = report.notices.contains(&Notice::Unfetched);
    let parts = [
        unfetched.then(|| format!("git fact: {}", Notice::Unfetched)),
        section(
            "git fact: your instruction files contain stale claims. Do not act on these:",
            loaded,
        ),
        section(
            "git fact: these claims were stale before you started. Do not repeat them:",
            others,
        ),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    Ok((!parts.is_empty()).then(|| parts.join("\n")))
}

/// Text in them that nobody bound, and that an earlier commit made false.
fn stale_instructions(workspace: &Workspace) -> Result<Vec<Finding>> {
    let mut stale = drift::glance(&workspace.snapshot(Revision::Worktree)?, is_instructions)?;
    if stale.is_empty() {
        return Ok(Vec::new());
    }
    verify::checking(workspace, &Request::new(Revision::Worktree), |verifier| {
        let ledger = verifier.view.ledger;
        let readers = ledger.called(stale.iter().flat_map(|it| ledger.reading(&it.path)));
        let cited = verify::cited(verifier, &readers)?;
        stale.retain(|it| !cited.covers(&it.path, &it.span));
        let finding = |it| verify::unbound_finding(verifier.view, it);
        Ok(stale.into_iter().map(finding).collect())
    })
}
