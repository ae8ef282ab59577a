//! SARIF 2.1.0, with the properties that GitHub's code scanning requires.

use serde::Serialize;
use serde_json::{Value, json};

use super::{LEDGER, fingerprinted, is_error, sentences, url_path};
use crate::verify::{Finding, Report, Rule};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Waived findings are left out, since code scanning raises alerts for suppressed results too.
pub fn render(report: &Report, strict: bool) -> impl Serialize {
    let results =
        fingerprinted(report).map(|(finding, fingerprint)| result(finding, &fingerprint, strict));
    let notices = report
        .notices
        .iter()
        .map(|notice| json!({ "level": "warning", "message": message(&notice.to_string()) }));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "git-fact",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Rule::all().map(rule).collect::<Vec<_>>(),
            } },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notices.collect::<Vec<_>>(),
            }],
            "columnKind": "utf16CodeUnits",
            "results": results.collect::<Vec<_>>(),
        }],
    })
}

fn rule(rule: Rule) -> Value {
    let text = super::rules::explain(rule);
    json!({
        "id": rule.code(),
        "name": rule.name(),
        "shortDescription": message(&format!("{} {}", rule.code(), rule.name())),
        "fullDescription": message(text.checks),
        "help": message(&format!("{}\n\n{}", text.incident, text.fix)),
    })
}

fn result(finding: &Finding, fingerprint: &str, strict: bool) -> Value {
    let quotations = finding.cited_in.iter().enumerate().map(|(id, place)| {
        json!({ "id": id, "message": message("quoted here"), "physicalLocation": location(&place.path, place.line) })
    });
    let mut result = json!({
        "ruleId": finding.rule().code(),
        "ruleIndex": finding.rule() as usize,
        "level": if is_error(finding, strict) { "error" } else { "warning" },
        "message": message(&sentences(finding).join(".\n")),
        "locations": [{ "physicalLocation": location(finding.path.as_deref().unwrap_or(LEDGER), finding.line.unwrap_or(1)) }],
        "relatedLocations": quotations.collect::<Vec<_>>(),
        // GitHub reads only the second.
        "partialFingerprints": { "gitFact/v1": fingerprint, "primaryLocationLineHash": fingerprint },
    });
    if let Some(introduced) = finding.introduced {
        result["baselineState"] = if introduced { "new" } else { "unchanged" }.into();
    }
    if let Some(stale) = finding.stale()
        && let Some(text) = &stale.replacement
    {
        let start = stale.column as usize + 1;
        let end = start + stale.written.encode_utf16().count();
        result["fixes"] = json!([{
            "description": message(&super::unbound::advice(stale)),
            "artifactChanges": [{
                "artifactLocation": location(&stale.path, stale.line)["artifactLocation"],
                "replacements": [{
                    "deletedRegion": { "startLine": stale.line, "startColumn": start, "endColumn": end },
                    "insertedContent": { "text": text },
                }],
            }],
        }]);
    }
    result
}

fn location(path: &str, line: u32) -> Value {
    json!({
        "artifactLocation": { "uri": url_path(path), "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": line },
    })
}

/// In a SARIF message `{0}` is a placeholder and `[a](b)` is a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text
            .replace('\\', r"\\")
            .replace('[', r"\[")
            .replace(']', r"\]");
    }
    json!({ "text": text })
}
