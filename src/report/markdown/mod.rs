//! The report as one comment on a pull request: the verdict, what to fix, and what changed in the
//! ledger, which no diff shows.

mod inline;

use std::collections::{BTreeMap, BTreeSet};

use inline::{code, help, prose};

use super::{is_error, text, url_path};
use crate::command::Command;
use crate::text::{brief, counted};
use crate::verify::{Change, ChangeKind, Finding, Looked, Place, Report};

/// The first line, by which a bot finds the comment to update.
const SIGNATURE: &str = "<!-- git-fact-report -->";

/// The bytes that each list may take. Together they leave room under GitHub's limit of 65,536
/// characters, and a flood of findings cannot push out a change of the policy.
const ROOM_FOR_FINDINGS: usize = 32_000;
const ROOM_FOR_CHANGES: usize = 16_000;
const ROOM_FOR_ASIDES: usize = 6_000;

/// How many entries of a list are shown before the fold.
const UNFOLDED: usize = 6;
const MOST_PLACES: usize = 5;

/// `files` is the web address under which `COMMIT/PATH` shows a file, if there is one.
pub fn render(report: &Report, strict: bool, files: Option<&str>) -> String {
    let commit = report.revision.filter(|_| report.checked == Looked::Commit);
    let page = Page {
        report,
        strict,
        files: files
            .zip(commit)
            .map(|(files, commit)| format!("{files}/{commit}")),
    };
    let (mut own, inherited): (Vec<_>, Vec<_>) = report
        .findings
        .iter()
        .partition(|finding| finding.introduced != Some(false));
    take_turns(&mut own);
    let waived: Vec<_> = report.waived.iter().collect();
    let blocks = [
        format!("{SIGNATURE}\n### {}", page.verdict(&own)),
        report
            .notices
            .iter()
            .map(|notice| format!("> ⚠️ {}\n", help(&notice.to_string())))
            .collect(),
        overview(&own),
        folded(
            "finding",
            own.iter().map(|finding| page.finding(finding)),
            "",
            ROOM_FOR_FINDINGS,
        ),
        page.changes(),
        page.aside(
            &inherited,
            "from before this change, not counted against it",
        ),
        page.aside(&waived, "waived by the policy"),
        format!("<sub>{}</sub>", text::summary(report)),
    ];
    let blocks: Vec<_> = blocks
        .iter()
        .map(|block| block.trim_end())
        .filter(|block| !block.is_empty())
        .collect();
    blocks.join("\n\n") + "\n"
}

struct Page<'a> {
    report: &'a Report,
    strict: bool,
    files: Option<String>,
}

impl Page<'_> {
    fn verdict(&self, own: &[&Finding]) -> String {
        let errors = own
            .iter()
            .filter(|finding| is_error(finding, self.strict))
            .count();
        let (sign, counts) = match (errors, own.len() - errors) {
            (0, 0) if !self.report.waived.is_empty() => {
                let waived = counted(self.report.waived.len(), "finding");
                return format!("⚠️ git fact: passes with {waived} waived by the policy");
            }
            (0, 0) if self.report.base.is_some() => {
                return "✅ git fact: this change makes nothing stale".into();
            }
            (0, 0) => return "✅ git fact: no errors or warnings".into(),
            (0, warnings) => ("⚠️", counted(warnings, "warning")),
            (errors, 0) => ("❌", counted(errors, "error")),
            (errors, warnings) => (
                "❌",
                format!(
                    "{} and {}",
                    counted(errors, "error"),
                    counted(warnings, "warning")
                ),
            ),
        };
        let lead = if self.report.base.is_some() {
            "this change introduces "
        } else {
            ""
        };
        format!("{sign} git fact: {lead}{counts}")
    }

    fn place(&self, path: &str, line: Option<u32>) -> String {
        let shown = code(&line.map_or(path.to_owned(), |line| format!("{path}:{line}")));
        match (&self.files, line) {
            // Without `plain`, a document is shown rendered, with no line to go to.
            (Some(files), Some(line)) => {
                format!("[{shown}]({files}/{}?plain=1#L{line})", url_path(path))
            }
            _ => shown,
        }
    }

    fn places(&self, places: &[Place]) -> String {
        let mut shown: Vec<_> = places
            .iter()
            .take(MOST_PLACES)
            .map(|place| self.place(&place.path, Some(place.line)))
            .collect();
        shown.extend(
            (places.len() > MOST_PLACES)
                .then(|| format!("and {} more", places.len() - MOST_PLACES)),
        );
        shown.join(", ")
    }

    fn finding(&self, finding: &Finding) -> String {
        let sign = match finding.fails(self.strict) {
            true => "❌",
            false => "⚠️",
        };
        let diff = super::finding::diff(finding);
        let headline = match (&finding.fact, &finding.recorded, finding.current()) {
            (Some(fact), Some(before), Some(after)) if diff.is_none() => {
                format!("**{}** {}", prose(fact), values(before, after))
            }
            _ => prose(&finding.to_string()),
        };
        let is_quotation = |path: &&crate::Str| {
            finding
                .cited_in
                .iter()
                .any(|place| place.path == **path && Some(place.line) == finding.line)
        };
        let at = finding
            .path
            .as_ref()
            .filter(|path| !is_quotation(path))
            .map(|path| format!(" in {}", self.place(path, finding.line)));
        let lines = [
            Some(format!("{sign} {headline}")),
            Some(format!(
                "{} {}{}",
                finding.rule().code(),
                finding.rule().name(),
                at.unwrap_or_default()
            )),
            (!finding.cited_in.is_empty())
                .then(|| format!("Quoted in {}", self.places(&finding.cited_in))),
            finding
                .policy_rule
                .as_ref()
                .map(|rule| format!("Policy rule {}", code(rule))),
        ];
        let remarks =
            super::finding::remarks(finding).map(|remark| prose(&super::capitalised(remark)));
        let fix = format!("Fix: {}", help(&super::finding::help(finding)));
        lines
            .into_iter()
            .flatten()
            .chain(remarks)
            .chain([fix])
            .collect::<Vec<_>>()
            .join("<br>")
            + "\n\n"
            + &diff.as_deref().map(inline::diff).unwrap_or_default()
    }

    fn aside(&self, findings: &[&Finding], which: &str) -> String {
        if findings.is_empty() {
            return String::new();
        }
        let entries = fitting(
            findings.iter().map(|finding| self.finding(finding)),
            ROOM_FOR_ASIDES,
        );
        details(
            &format!("{} {which}", counted(findings.len(), "finding")),
            &entries.concat(),
            findings.len() - entries.len(),
        )
    }

    fn changes(&self) -> String {
        let mut changes: Vec<_> = self.report.changes.iter().collect();
        if changes.is_empty() {
            return String::new();
        }
        // What loosens the checks, or rests on someone's word, comes before what a command read.
        changes.sort_by_key(|change| match change.kind {
            ChangeKind::Policy | ChangeKind::Redacted => 0,
            _ if !change.settings.is_empty() => 1,
            ChangeKind::Retired
            | ChangeKind::Uncited
            | ChangeKind::Confirmed
            | ChangeKind::Edited => 1,
            ChangeKind::Changed => 2,
            ChangeKind::Added | ChangeKind::Restored => 3,
            ChangeKind::Renewed => 4,
        });
        let header = "| Fact | Change | Quoted in | By |\n|---|---|---|---|\n";
        let table = folded(
            "change",
            changes.iter().map(|change| self.change(change)),
            header,
            ROOM_FOR_CHANGES,
        );
        let adoption = match changes.iter().any(|change| change.from_fork) {
            true => {
                "\n\nA fork's entries count only here. To keep them, check this change out and run `git fact sync --adopt URL`."
            }
            false => "",
        };
        format!(
            "#### Changes to the ledger, which the diff does not show\n\n{}{adoption}",
            table.trim_end()
        )
    }

    fn change(&self, change: &Change) -> String {
        let mut what = change.kind.words().to_owned();
        match (&change.before, &change.after) {
            (Some(before), Some(after)) if before != after => what = values(before, after),
            (_, Some(value)) | (Some(value), _) => what += &format!(": {}", code(&brief(value))),
            _ => {}
        }
        let link = match change.kind {
            ChangeKind::Uncited => " from",
            ChangeKind::Redacted => "",
            _ => ", source",
        };
        what.extend(
            change
                .detail
                .iter()
                .map(|detail| format!("{link} {}", code(&brief(detail)))),
        );
        what.extend(
            text::settings(change, code)
                .iter()
                .map(|it| format!("<br>{it}")),
        );
        what.extend(
            change
                .note
                .iter()
                .map(|note| format!("<br>“{}”", prose(note))),
        );
        let name = change
            .by
            .rsplit_once(" <")
            .map_or(change.by.as_str(), |(name, _)| name);
        format!(
            "| {} | {what} | {} | {}{} |\n",
            change
                .fact
                .as_ref()
                .map_or(String::new(), |fact| format!("**{}**", prose(fact))),
            self.places(&change.cited_in),
            prose(&brief(name)),
            if change.from_fork { ", in a fork" } else { "" },
        )
    }
}

/// Errors first, with the rules taking turns, so that hundreds of one kind don't hide the others.
fn take_turns(findings: &mut Vec<&Finding>) {
    let mut seen: BTreeMap<_, usize> = BTreeMap::new();
    let turn = |finding: &Finding| {
        (
            finding.severity,
            *seen
                .entry(finding.rule())
                .and_modify(|count| *count += 1)
                .or_default(),
        )
    };
    let mut turns: Vec<_> = findings
        .iter()
        .copied()
        .map(turn)
        .zip(findings.iter().copied())
        .collect();
    turns.sort_by_key(|(turn, _)| *turn);
    *findings = turns.into_iter().map(|(_, finding)| finding).collect();
}

fn values(before: &str, after: &str) -> String {
    format!("{} → {}", code(&brief(before)), code(&brief(after)))
}

/// For a list too long to take in: how many of each rule, and how many one command fixes.
fn overview(findings: &[&Finding]) -> String {
    if findings.len() <= UNFOLDED {
        return String::new();
    }
    let mut rules: BTreeMap<_, (usize, BTreeSet<&str>)> = BTreeMap::new();
    for finding in findings {
        let (count, documents) = rules.entry(finding.rule()).or_default();
        *count += 1;
        documents.extend(finding.cited_in.iter().map(|place| place.path.as_str()));
        documents.extend(
            finding
                .path
                .as_deref()
                .filter(|_| !finding.rule().makes_stale() && finding.line.is_some()),
        );
    }
    let mut table = "| Rule | Findings | Documents affected |\n|---|--:|--:|\n".to_owned();
    for (rule, (count, documents)) in rules {
        table += &format!(
            "| {} {} | {count} | {} |\n",
            rule.code(),
            rule.name(),
            documents.len()
        );
    }
    match findings
        .iter()
        .filter(|finding| {
            matches!(
                finding.commands().next(),
                Some(Command::Refresh { flag: None, .. })
            )
        })
        .count()
    {
        0 => table,
        count => format!("{table}\nStart with `git fact refresh`, which fixes {count} of them."),
    }
}

/// As many of `entries` as fit in `room`.
fn fitting(entries: impl Iterator<Item = String>, mut room: usize) -> Vec<String> {
    let fits = |entry: &String| {
        room.checked_sub(entry.len())
            .map(|left| room = left)
            .is_some()
    };
    entries.take_while(fits).collect()
}

/// The first few `entries`, and the rest behind a fold. `header` starts each of the two parts.
fn folded(
    noun: &str,
    entries: impl ExactSizeIterator<Item = String>,
    header: &str,
    room: usize,
) -> String {
    let count = entries.len();
    let entries = fitting(entries, room);
    let (first, rest) = entries.split_at(entries.len().min(UNFOLDED));
    let shown = format!("{header}{}", first.concat());
    if first.len() == count {
        return shown;
    }
    let summary = counted(count - first.len(), &format!("more {noun}"));
    format!(
        "{}\n\n{}",
        shown.trim_end(),
        details(
            &summary,
            &format!("{header}{}", rest.concat()),
            count - entries.len()
        )
    )
}

fn details(summary: &str, body: &str, left_out: usize) -> String {
    let rest = match left_out {
        0 => String::new(),
        count => {
            format!("\n\nThere is no room for {count} more. `git fact verify` lists them all.")
        }
    };
    format!(
        "<details><summary>{summary}</summary>\n\n{}{rest}\n\n</details>",
        body.trim_end()
    )
}
