//! Findings in the words that an agent is given, which name the fix and never the waiver.

use crate::command::{Command, RefreshFlag, Setting};
use crate::report::finding::{OR_EXCUSE_IT, help};
use crate::report::text::places;
use crate::text::visible;
use crate::verify::{Finding, Fix, Problem, Severity};

/// Whether a reader is told something that is false or unverified. The warnings left out are about
/// keeping the ledger in order, or about a fact that may not apply here.
pub fn misleads(finding: &Finding) -> bool {
    let is_upkeep = matches!(
        finding.problem,
        Problem::MarkerVanished(_)
            | Problem::MethodMissing(_)
            | Problem::MethodTrap { .. }
            | Problem::CitesRetired { .. }
            | Problem::SourceRenamed { .. }
            | Problem::Superseded(_)
    );
    match finding.severity {
        Severity::Error => true,
        Severity::Warning => !is_upkeep && finding.doubt.is_none(),
        Severity::Waived => false,
    }
}

/// Whether it turns a check green and makes nothing true.
fn is_waiver(command: &Command) -> bool {
    matches!(
        command,
        Command::Retire { .. }
            | Command::CiteRemove { .. }
            | Command::CiteConfirm { .. }
            | Command::Refresh {
                flag: Some(RefreshFlag::Confirm),
                ..
            }
            | Command::Edit {
                change: Some(Setting::Estimate | Setting::Expression),
                ..
            }
    )
}

/// What is wrong, and how to fix it.
pub fn advice(finding: &Finding) -> String {
    let mut honest = finding.clone();
    (honest.fixes).retain(|fix| !matches!(fix, Fix::Run(command) if is_waiver(command)));
    let mut fix = help(&honest).replace(OR_EXCUSE_IT, "");
    if fix.is_empty() {
        fix = "correct the passage, and tell the user that it needs their review".into();
    }
    let message = finding.to_string().replace('\n', "; ");
    format!("{} {message}. To fix: {fix}", finding.rule().code())
}

/// The same, with where it is and who quotes it.
pub fn placed_advice(finding: &Finding) -> String {
    let mut text = String::new();
    if let Some(path) = &finding.path {
        text += &visible(path);
        text.extend(finding.line.map(|line| format!(":{line}")));
        text += ": ";
    }
    text += &advice(finding);
    if !finding.cited_in.is_empty() {
        text += &format!(" (quoted in {})", places(&finding.cited_in));
    }
    text
}

/// `heading` and at most `most` of `lines`, if there are any. More would crowd the agent's context.
pub fn listed(heading: &str, lines: &[String], most: usize) -> Option<String> {
    let mut text = heading.to_owned();
    text.extend(lines.iter().take(most).map(|line| format!("\n- {line}")));
    if lines.len() > most {
        text += &format!("\n- and {} more: {}", lines.len() - most, Command::Status);
    }
    (!lines.is_empty()).then_some(text)
}
