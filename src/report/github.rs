//! GitHub Actions workflow commands, which become annotations on the lines at fault.

use super::{is_error, sentences, text};
use crate::text::visible;
use crate::verify::{Finding, Report};

/// One command for each finding, and then the counts.
pub fn render(report: &Report, strict: bool) -> String {
    let mut commands: String = report
        .findings
        .iter()
        .map(|finding| command(finding, strict))
        .collect();
    commands.extend(
        report
            .notices
            .iter()
            .map(|notice| format!("::warning title=git fact::{}\n", data(&notice.to_string()))),
    );
    commands + &text::summary(report) + "\n"
}

fn command(finding: &Finding, strict: bool) -> String {
    // Only ten of each level are annotated, so what the base has too must not use up the errors.
    let level = match finding.introduced {
        Some(false) => "notice",
        _ if is_error(finding, strict) => "error",
        _ => "warning",
    };
    let mut properties = Vec::new();
    let mut lines = sentences(finding);
    if let Some(path) = &finding.path {
        properties.push(format!("file={}", property(&visible(path))));
        properties.extend(finding.line.map(|line| format!("line={line}")));
    }
    properties.push(format!(
        "title={} {}",
        finding.rule().code(),
        finding.rule().name()
    ));
    if finding.introduced == Some(false) {
        lines.push("The base has this too, so it does not count against the change".to_owned());
    }
    format!(
        "::{level} {}::{}\n",
        properties.join(","),
        data(&lines.join("\n"))
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
