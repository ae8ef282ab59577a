//! GitLab's Code Quality report.

use serde::Serialize;
use serde_json::json;

use super::{LEDGER, fingerprinted, is_error, sentences};
use crate::verify::Report;

/// Findings that the base has too are kept: GitLab compares with the target branch's report, and
/// would call them fixed.
pub fn render(report: &Report, strict: bool) -> impl Serialize {
    let issues = fingerprinted(report).map(|(finding, fingerprint)| {
        json!({
            "description": sentences(finding).join(". "),
            "check_name": format!("{} {}", finding.rule().code(), finding.rule().name()),
            "fingerprint": fingerprint,
            "severity": if is_error(finding, strict) { "major" } else { "minor" },
            "location": {
                "path": finding.path.as_deref().unwrap_or(LEDGER),
                "lines": { "begin": finding.line.unwrap_or(1) },
            },
        })
    });
    issues.collect::<Vec<_>>()
}
