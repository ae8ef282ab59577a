//! The report for people.

use std::collections::BTreeSet;

use super::diagnostic::Diagnostic;
use crate::error::Excerpt;
use crate::repo::Repo;
use crate::text::{Text, brief, counted, visible};
use crate::verify::{Change, Finding, Looked, Place, Problem, Report, Severity, Summary};

/// Past this many findings nobody reads the source lines, and each costs a file read.
const MOST_EXCERPTS: usize = 100;
const MOST_PLACES: usize = 8;
const MOST_SETTINGS: usize = 12;

/// Everything but the last line.
pub fn body(repo: &Repo, report: &Report, color: bool) -> String {
    let mut text = findings(repo, &report.findings, color);
    for waived in &report.waived {
        let rule = waived.policy_rule.as_deref().unwrap_or_default();
        text += &format!(
            "waived by {}: {} {}\n",
            visible(rule),
            waived.rule().code(),
            waived
        );
    }
    if !report.changes.is_empty() {
        text += "Changes to the ledger:\n";
        text.extend(
            report
                .changes
                .iter()
                .map(|it| format!("  {}\n", change(it))),
        );
    }
    text
}

pub fn findings(repo: &Repo, findings: &[Finding], color: bool) -> String {
    let drawn = findings.iter().enumerate().map(|(count, finding)| {
        let excerpt = finding
            .span
            .as_ref()
            .filter(|_| count < MOST_EXCERPTS)
            .and_then(|(blob, span)| {
                let bytes = repo.read_document(*blob).ok()?;
                Some(Excerpt::new(
                    finding.path.as_deref()?,
                    &Text::decode(&bytes).text,
                    span.clone(),
                ))
            });
        diagnostic(finding, excerpt).render(color) + "\n"
    });
    drawn.collect()
}

fn diagnostic(finding: &Finding, excerpt: Option<Excerpt>) -> Diagnostic {
    let mut message = format!(
        "{} {}: {}",
        finding.rule().code(),
        finding.rule().name(),
        finding
    );
    let mut label =
        (!finding.cited_in.is_empty()).then(|| format!("quoted in {}", places(&finding.cited_in)));
    let place = finding
        .path
        .clone()
        .zip(finding.line)
        .map(|(path, line)| Place {
            path: path.into(),
            line,
        });
    let names_its_places = matches!(finding.problem, Problem::InvariantBroken { .. });
    let remarks = [
        place
            .filter(|_| !names_its_places)
            .filter(|place| excerpt.is_none() && !finding.cited_in.contains(place))
            .map(|place| format!("at {place}")),
        label.take_if(|_| excerpt.is_none()),
        (finding.introduced == Some(false)).then(|| {
            "this was there before the change, so it does not count against it".to_owned()
        }),
        finding
            .policy_rule
            .as_deref()
            .map(|rule| format!("its severity is set by the policy rule {}", visible(rule))),
    ];
    message.extend(
        remarks
            .into_iter()
            .flatten()
            .chain(super::finding::diff(finding))
            .chain(super::finding::remarks(finding))
            .map(|remark| format!("\n{remark}")),
    );
    let severity = if finding.severity == Severity::Error {
        miette::Severity::Error
    } else {
        miette::Severity::Warning
    };
    Diagnostic {
        severity,
        message,
        help: Some(super::finding::help_in_lines(finding)),
        excerpt,
        label,
    }
}

pub fn places(places: &[Place]) -> String {
    let mut shown: Vec<String> = places
        .iter()
        .take(MOST_PLACES)
        .map(Place::to_string)
        .collect();
    shown.extend(
        (places.len() > MOST_PLACES).then(|| format!("and {} more", places.len() - MOST_PLACES)),
    );
    shown.join(", ")
}

/// Each setting that `change` changed, with users' text passed through `quote`.
pub(super) fn settings(change: &Change, quote: impl Fn(&str) -> String) -> Vec<String> {
    let shown = change.settings.iter().take(MOST_SETTINGS).map(|setting| {
        let name = setting.name.word();
        match (&setting.before, &setting.after) {
            (Some(before), Some(after)) => {
                let [before, after] = from_the_difference(before, after);
                format!("{name} {} → {}", quote(&before), quote(&after))
            }
            (Some(before), None) => format!("{name} {} removed", quote(&brief(before))),
            (None, after) => format!(
                "{name} {} added",
                quote(&brief(after.as_deref().unwrap_or_default()))
            ),
        }
    });
    let more = change.settings.len().saturating_sub(MOST_SETTINGS);
    shown
        .chain((more > 0).then(|| format!("and {more} more")))
        .collect()
}

/// Both texts cut short, less enough of what they share that the difference is not what gets cut.
fn from_the_difference(one: &str, two: &str) -> [String; 2] {
    let shared = one
        .bytes()
        .zip(two.bytes())
        .take_while(|(one, two)| one == two)
        .count();
    [one, two].map(|text| match shared {
        ..=80 => brief(text).into_owned(),
        _ => format!("…{}", brief(&text[text.floor_char_boundary(shared - 40)..])),
    })
}

/// One change of the ledger, on one line.
pub fn change(change: &Change) -> String {
    let mut text = change
        .fact
        .as_deref()
        .map(|fact| format!("{fact} "))
        .unwrap_or_default()
        + change.kind.words();
    match (&change.before, &change.after) {
        (Some(before), Some(after)) if before != after => {
            text += &format!(": {} → {}", brief(before), brief(after))
        }
        (_, Some(value)) | (Some(value), _) => text += &format!(": {}", brief(value)),
        _ => {}
    }
    text.extend(
        change
            .detail
            .iter()
            .map(|detail| format!(" ({})", brief(detail))),
    );
    text.extend(
        settings(change, str::to_owned)
            .iter()
            .map(|it| format!("; {it}")),
    );
    text += &format!(
        ", by {}{}",
        brief(&change.by),
        if change.from_fork { " in a fork" } else { "" }
    );
    text.extend(change.note.iter().map(|note| format!(": {}", brief(note))));
    text
}

/// How the facts stand, and what else `findings` are about. A wrong document leaves its fact fresh,
/// so the facts alone would not account for the errors.
pub fn state(counts: &Summary, findings: &[Finding]) -> String {
    let mut text = match counts.facts {
        0 => "no facts".to_owned(),
        facts => format!(
            "{}, {} fresh, {} stale",
            counted(facts, "fact"),
            counts.fresh,
            counts.stale
        ),
    };
    if counts.elsewhere > 0 {
        text += &format!(", {} elsewhere (not checked)", counts.elsewhere);
    }
    let (in_documents, others): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|it| it.rule().is_about_a_document());
    let documents = BTreeSet::from_iter(in_documents.iter().map(|it| &it.path)).len();
    if documents > 0 {
        text += &format!("; {} to fix", counted(documents, "document"));
    }
    let is_the_ledgers = |it: &&Finding| it.severity == Severity::Error && !it.makes_stale();
    match others.into_iter().filter(is_the_ledgers).count() {
        0 => text,
        count => format!("{text}; {} in the ledger", counted(count, "problem")),
    }
}

/// The last line: the revision and the counts.
pub fn summary(report: &Report) -> String {
    let commit = report
        .revision
        .map_or("no commit yet".to_owned(), |commit| commit.short());
    let revision = match report.checked {
        Looked::Commit => commit,
        Looked::Staged => format!("index on {commit}"),
        Looked::Worktree => format!("work tree on {commit}"),
    };
    let counts = &report.summary;
    let mut text = format!("{revision}: {}", state(counts, &report.findings));
    text += &format!(
        "; {}, {}",
        counted(counts.errors, "error"),
        counted(counts.warnings, "warning")
    );
    text.extend((counts.waived > 0).then(|| format!(", {} waived", counts.waived)));
    if let Some(base) = report.base {
        let introduced = report
            .findings
            .iter()
            .filter(|finding| finding.introduced == Some(true))
            .count();
        text += &format!("; {introduced} introduced since {}", base.short());
    }
    text
}
