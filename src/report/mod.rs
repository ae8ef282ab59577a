//! The words for findings, notices, rules and suggested commands, and a file for each format of a [`Report`].

pub mod command;
pub mod diagnostic;
pub mod finding;
pub mod github;
pub mod gitlab;
mod json;
pub mod markdown;
mod notice;
pub mod rules;
pub mod sarif;
pub mod short;
pub mod text;
pub mod unbound;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::digest::Digest;
use crate::verify::{Finding, Report, Severity};

/// SARIF readers and GitLab drop a finding that has no path, so one about the ledger is placed here.
const LEDGER: &str = "refs/notes/facts";

/// Whether `finding` is shown as an error: `--strict` makes one of a warning.
fn is_error(finding: &Finding, strict: bool) -> bool {
    strict || finding.severity == Severity::Error
}

/// A finding in sentences, for formats that give it one plain message.
fn sentences(finding: &Finding) -> Vec<String> {
    let quoted = (!finding.cited_in.is_empty())
        .then(|| format!("Quoted in {}", text::places(&finding.cited_in)));
    let said = [finding.to_string()]
        .into_iter()
        .chain(quoted)
        .chain(finding::remarks(finding).map(capitalised));
    said.chain([format!("To fix it: {}", finding::help(finding))])
        .collect()
}

/// `clause` starts with a word of ours.
fn capitalised(mut clause: String) -> String {
    clause[..1].make_ascii_uppercase();
    clause
}

/// Each finding with the key of its alert on a forge, which must outlive further changes of value.
fn fingerprinted(report: &Report) -> impl Iterator<Item = (&Finding, String)> {
    let alike = report
        .findings
        .chunk_by(|a, b| (&a.fact, a.rule(), &a.path) == (&b.fact, b.rule(), &b.path));
    alike
        .flat_map(|findings| findings.iter().enumerate())
        .map(|(nth, finding)| {
            let (fact, path) = (finding.fact.as_deref(), finding.path.as_deref());
            let parts = [
                finding.rule().code(),
                fact.unwrap_or_default(),
                path.unwrap_or_default(),
                &nth.to_string(),
            ];
            (finding, Digest::of_parts(parts).hex()[..32].to_owned())
        })
}

/// A path as part of a URL.
pub(crate) fn url_path(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_');
    utf8_percent_encode(path, ESCAPED).to_string()
}
