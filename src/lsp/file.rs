//! One file as the editor has it, with its facts: what the answers to requests are made from.

use std::ops::Range;

use super::analysis::{Analysis, Focus};
use super::protocol::{
    Diagnostic, Lines, Location, Position, Region, TextEdit, difference, uri_of,
};
use crate::marker::{Figure, Kind, Verdict};
use crate::repo::{Oid, Repo, Snapshot};
use crate::report::finding::{help, remarks};
use crate::text::Text;
use crate::verify::{Checked, Citation, Finding, Fix, Problem, Severity};
use crate::{Error, Result};

const SOURCE: &str = "git fact";

pub struct OpenFile<'f, 'a> {
    pub path: &'f str,
    /// As git would store it, which is what findings' offsets refer to. Its lines and columns are
    /// the editor's.
    pub lines: Lines,
    pub analysis: &'f Analysis,
    pub focus: &'f Focus<'a>,
}

/// A finding at one place, with the edits that would fix it there.
pub struct Mark {
    pub diagnostic: Diagnostic,
    pub edits: Vec<TextEdit>,
}

pub fn lines_of(repo: &Repo, blob: Oid) -> Result<Lines> {
    Ok(Lines::new(
        Text::decode(&repo.read_document(blob)?).text.into_owned(),
    ))
}

/// Empty for what is no file.
pub fn lines_at(snapshot: &Snapshot, path: &str) -> Result<Lines> {
    match snapshot.get(path)?.filter(|node| node.is_file()) {
        Some(node) => lines_of(snapshot.repo, node.id),
        None => Ok(Lines::new(String::new())),
    }
}

/// Shown in place of findings, so that their absence is not taken for a clean file.
pub fn failure(error: &Error) -> Diagnostic {
    let help = crate::report::command::help(error.help()).map(|help| format!("\n{help}"));
    Diagnostic {
        range: Region::default(),
        severity: 2,
        code: None,
        source: SOURCE,
        message: format!(
            "this file was not checked: {error}{}",
            help.unwrap_or_default()
        ),
    }
}

fn diagnostic(finding: &Finding, range: Region) -> Diagnostic {
    let fix = format!("To fix it: {}", help(finding));
    let message: Vec<_> = [finding.to_string()]
        .into_iter()
        .chain(remarks(finding))
        .chain([fix])
        .collect();
    Diagnostic {
        range,
        severity: if finding.severity == Severity::Error {
            1
        } else {
            2
        },
        code: Some(finding.rule().code()),
        source: SOURCE,
        message: message.join("\n"),
    }
}

fn whole_line(lines: &Lines, number: u32) -> Range<usize> {
    lines.line(number.saturating_sub(1))
}

fn own_mark(finding: &Finding, lines: &Lines) -> Mark {
    let span = finding.span.as_ref().map(|(_, span)| span.clone());
    let span = span.unwrap_or_else(|| whole_line(lines, finding.line.unwrap_or(1)));
    let edits = finding.fixes.iter().filter_map(|fix| match fix {
        Fix::Edit { span, text } => Some(TextEdit {
            range: lines.region(span.clone()),
            new_text: text.to_string(),
        }),
        Fix::Run(_) => None,
    });
    Mark {
        diagnostic: diagnostic(finding, lines.region(span)),
        edits: edits.collect(),
    }
}

/// Whether the finding has a place of its own in `path`, and is not just shown at its first citation.
fn is_in(finding: &Finding, path: &str) -> bool {
    let is_borrowed = |line| {
        finding
            .cited_in
            .iter()
            .any(|it| it.path == path && it.line == line)
    };
    finding.path.as_deref() == Some(path)
        && (finding.span.is_some() || !finding.line.is_some_and(is_borrowed))
}

/// For a file that is not open, from the last check of the whole repository.
pub fn closed_diagnostics(findings: &[Finding], path: &str, lines: &Lines) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    for finding in findings {
        all.extend(is_in(finding, path).then(|| own_mark(finding, lines).diagnostic));
        let quoting = finding.cited_in.iter().filter(|place| place.path == path);
        all.extend(quoting.map(|it| diagnostic(finding, lines.region(whole_line(lines, it.line)))));
    }
    all.dedup();
    all
}

impl<'a> OpenFile<'_, 'a> {
    pub fn marks(&self) -> Result<Vec<Mark>> {
        let mut marks = Vec::new();
        for finding in self.focus.findings.iter().chain(&self.carried_findings()?) {
            marks.extend(is_in(finding, self.path).then(|| own_mark(finding, &self.lines)));
            let is_its_fact = |fact: &&&Checked| finding.fact.as_deref() == Some(fact.name());
            let fact = self
                .focus
                .facts
                .iter()
                .filter(|_| !finding.cited_in.is_empty())
                .find(is_its_fact);
            let quoting = fact
                .into_iter()
                .flat_map(|fact| &fact.cited)
                .filter(|it| it.doc.path == self.path);
            marks.extend(quoting.map(|cited| Mark {
                diagnostic: diagnostic(finding, self.lines.region(cited.marker.range.clone())),
                edits: Vec::from_iter(self.update(finding, cited)),
            }));
        }
        Ok(marks)
    }

    /// The edit that makes a citation of nothing but the old value show the source's new one.
    fn update(&self, finding: &Finding, cited: &Citation) -> Option<TextEdit> {
        let Problem::SourceMoved {
            was,
            current: Some(now),
        } = &finding.problem
        else {
            return None;
        };
        match (
            &cited.marker.kind,
            cited.marker.check(Figure::new(now), &[]),
        ) {
            (Kind::Span { text, inner, .. }, Verdict::Lacks { wanted })
                if *text == was.value
                    && wanted
                        .chars()
                        .all(|c| c.is_alphanumeric() || ".,-".contains(c)) =>
            {
                Some(TextEdit {
                    range: self.lines.region(inner.clone()),
                    new_text: wanted,
                })
            }
            _ => None,
        }
    }

    /// The findings that take a comparison with the merge base, which is too slow for a keystroke.
    /// They are kept from the last whole check, and follow their text as long as it is not edited.
    fn carried_findings(&self) -> Result<Vec<Finding>> {
        let mut carried = Vec::new();
        let mut change = None;
        let was_checked = |(path, text): &(crate::Str, String)| {
            path == self.path && text.lines().eq(self.lines.text.lines())
        };
        for finding in self.analysis.findings.get(self.path).into_iter().flatten() {
            match (&finding.problem, &finding.span) {
                (Problem::MarkerVanished(_), _) => {
                    let is_new = self
                        .focus
                        .findings
                        .iter()
                        .all(|it| it.identity() != finding.identity());
                    let is_current = self.analysis.workspace.unsaved.iter().any(was_checked);
                    carried.extend((is_new && is_current).then(|| finding.clone()));
                }
                (Problem::Unbound(_), Some((blob, span))) => {
                    let (old, new): &(Range<usize>, Range<usize>) = match &mut change {
                        Some(known) => known,
                        none => none.insert(difference(
                            &lines_of(self.focus.view.repo, *blob)?.text,
                            &self.lines.text,
                        )),
                    };
                    let is_unchanged = old.is_empty() && new.is_empty();
                    let moved = |span: &Range<usize>| {
                        if is_unchanged || span.end < old.start {
                            return Some(span.clone());
                        }
                        let shifted = |at: usize| at - old.end + new.end;
                        (span.start > old.end).then(|| shifted(span.start)..shifted(span.end))
                    };
                    let Some(span) = moved(span) else { continue };
                    let mut finding = Finding {
                        span: Some((*blob, span)),
                        ..finding.clone()
                    };
                    finding.fixes.retain_mut(|fix| match fix {
                        Fix::Edit { span, .. } => moved(span).map(|now| *span = now).is_some(),
                        Fix::Run(_) => true,
                    });
                    carried.push(finding);
                }
                _ => {}
            }
        }
        Ok(carried)
    }

    /// The innermost citation at `position`, and its fact.
    pub fn citation_at(&self, position: Position) -> Option<(&'a Checked<'a>, Range<usize>)> {
        let offset = self.lines.offset(position);
        let cited = self
            .focus
            .facts
            .iter()
            .flat_map(|fact| fact.cited.iter().map(move |it| (*fact, it)));
        let here = cited
            .filter(|(_, it)| it.doc.path == self.path)
            .map(|(fact, it)| (fact, it.marker.range.clone()));
        here.filter(|(_, span)| span.start <= offset && offset <= span.end)
            .min_by_key(|(_, span)| span.len())
    }

    /// The bytes of its source that `fact` watches. A whole file has none.
    fn watched(&self, fact: &Checked) -> Result<Option<Range<usize>>> {
        let view = self.focus.view;
        let reading = view.sources.read(view.snapshot, &fact.watch())?.ok();
        Ok(reading.and_then(|it| it.place).map(|(_, span)| span))
    }

    /// The facts that are read from this file, each with its place.
    pub fn sources(&self) -> Result<Vec<(&'a Checked<'a>, Region)>> {
        let is_here = |fact: &&&Checked| {
            fact.source().path() == Some(self.path)
                && fact.status != crate::verify::Status::Elsewhere
        };
        let here = self.focus.facts.iter().filter(is_here);
        here.map(|fact| {
            Ok((
                *fact,
                self.lines.region(self.watched(fact)?.unwrap_or_default()),
            ))
        })
        .collect()
    }

    /// The fact that is cited at `position`, or else those that are read from its line.
    pub fn facts_at(&self, position: Position) -> Result<Vec<&'a Checked<'a>>> {
        if let Some((fact, _)) = self.citation_at(position) {
            return Ok(vec![fact]);
        }
        let on_line = |(_, region): &(_, Region)| {
            (region.start.line..=region.end.line).contains(&position.line)
        };
        Ok(self
            .sources()?
            .into_iter()
            .filter(on_line)
            .map(|(fact, _)| fact)
            .collect())
    }

    /// Where `fact` is read from, if that is a file.
    pub fn source_of(&self, fact: &Checked) -> Result<Option<Location>> {
        let snapshot = self.focus.view.snapshot;
        let Some(path) = fact
            .source()
            .path()
            .filter(|path| snapshot.get(path).is_ok_and(|it| it.is_some()))
        else {
            return Ok(None);
        };
        let range = match self.watched(fact)? {
            Some(span) => lines_at(snapshot, path)?.region(span),
            None => Region::default(),
        };
        Ok(Some(Location {
            uri: uri_of(&snapshot.repo.on_disk(path)?),
            range,
        }))
    }
}
