//! One line for each finding, as compilers print them and editors read them.

use super::{LEDGER, is_error, sentences};
use crate::repo::Repo;
use crate::text::{Text, lines_around, visible};
use crate::verify::{Finding, Report};

/// Paths are relative to the current directory, which is where an editor looks for them.
pub fn render(repo: &Repo, report: &Report, strict: bool) -> String {
    let line = |finding: &Finding| {
        let path = finding.path.as_ref().map(|path| repo.typed_path(path));
        let level = match finding.introduced {
            Some(false) => "note",
            _ if is_error(finding, strict) => "error",
            _ => "warning",
        };
        format!(
            "{}:{}:{}: {level}: {} {}\n",
            visible(path.as_deref().unwrap_or(LEDGER)),
            finding.line.unwrap_or(1),
            column(repo, finding).unwrap_or(1),
            finding.rule().code(),
            visible(&sentences(finding).join(". "))
        )
    };
    report.findings.iter().map(line).collect()
}

/// In characters, from 1.
fn column(repo: &Repo, finding: &Finding) -> Option<usize> {
    let (blob, span) = finding.span.as_ref()?;
    let bytes = repo.read_document(*blob).ok()?;
    let text = Text::decode(&bytes).text;
    let line = lines_around(&text, span.start..span.start);
    Some(text.get(line.start..span.start)?.chars().count() + 1)
}
