//! Values of several lines: where their block ends, and how it is indented.

use std::ops::Range;

use crate::text::lines_around;

/// A line without its line end.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'t> {
    pub start: usize,
    pub text: &'t str,
}

impl Line<'_> {
    pub fn indent(&self) -> usize {
        indent(self.text)
    }

    /// Where its text starts.
    pub fn indented(&self) -> usize {
        self.start + self.indent()
    }

    /// Where its text ends.
    pub fn end(&self) -> usize {
        self.start + self.text.trim_end().len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The line that holds `at`, and those after it.
pub(super) fn from(text: &str, at: usize) -> impl Iterator<Item = Line<'_>> {
    let mut next = lines_around(text, at..at).start;
    text[next..].split_inclusive('\n').map(move |line| {
        let start = next;
        next += line.len();
        Line {
            start,
            text: line.trim_end_matches(['\r', '\n']),
        }
    })
}

pub(super) fn has_blank(text: &str) -> bool {
    text.lines().any(|line| line.trim().is_empty())
}

/// Whether `place` is several lines, with nothing else on them.
pub(super) fn are_whole(text: &str, place: &Range<usize>) -> bool {
    let shown = &text[place.clone()];
    shown.contains('\n') && text[lines_around(text, place.clone())].trim() == shown
}

/// Whether `line` opens or closes a verbatim block in some markup.
pub(super) fn is_delimiter(line: &str) -> bool {
    let line = line.trim();
    let is_rule = |mark| line.len() >= 4 && line.bytes().all(|c| c == mark);
    let starts = [
        "```", "~~~", "#+end_", "#+END_", "\\end{", "</pre", "</code", "{{<", "{% end",
    ];
    is_rule(b'-') || is_rule(b'.') || starts.iter().any(|start| line.starts_with(start))
}

/// Whether `line` could underline a title in reST.
pub(super) fn is_adornment(line: &str) -> bool {
    let line = line.trim_end().as_bytes();
    line.len() > 1 && line[0].is_ascii_punctuation() && line.iter().all(|c| *c == line[0])
}

/// The least indentation of the lines of the block that starts at `start`.
fn margin(text: &str, start: usize) -> usize {
    let indent_at = |at: usize| from(text, at).next().map_or(0, |line| line.indent());
    let (own, above) = (indent_at(start), indent_at(text[..start].trim_end().len()));
    own.min(above + 1)
}

/// The line that closes the block which holds `place`. Empty where indentation ends it.
pub(super) fn closing<'t>(text: &'t str, place: &Range<usize>) -> &'t str {
    let margin = margin(text, place.start);
    let mut below = from(text, place.end)
        .skip(1)
        .filter(|line| !line.is_blank());
    let end = below.find(|line| line.indent() < margin || is_delimiter(line.text));
    end.filter(|line| is_delimiter(line.text))
        .map_or("", |line| line.text.trim())
}

/// From `start` to the end of the last line before `closing`, or before the indentation ends.
pub(super) fn block(text: &str, start: usize, closing: &str) -> Range<usize> {
    let margin = margin(text, start);
    let is_inside = |line: &Line| match closing {
        "" => line.indent() >= margin,
        _ => line.text.trim() != closing,
    };
    let lines = from(text, start).filter(|line| !line.is_blank());
    start
        ..lines
            .take_while(is_inside)
            .last()
            .map_or(start, |line| line.end())
}

/// The one block of `text` that is an outdated copy of `value`: they have most lines in common.
pub(super) fn block_like(text: &str, value: &str) -> Option<Range<usize>> {
    let wanted: foldhash::HashSet<&str> = value.lines().map(str::trim).collect();
    let (mut found, mut opens, mut done) = (Vec::new(), true, 0);
    let mut indent_above = 0;
    for line in from(text, 0).filter(|line| !line.is_blank()) {
        let is_delimiter = is_delimiter(line.text);
        if !is_delimiter && (opens || line.indent() > indent_above) && line.start >= done {
            // What is typed to get the output is no part of it.
            let mut lines = from(text, line.start);
            let first = lines.find(|line| !line.text.trim_start().starts_with("$ "))?;
            let start = first.indented();
            let place = block(text, start, closing(text, &(start..first.end())));
            let shown = text[place.clone()].lines().map(str::trim);
            let shown: Vec<_> = shown.filter(|line| !line.is_empty()).collect();
            let shared = shown.iter().filter(|line| wanted.contains(*line)).count();
            if shown.len() > 1 && shared * 2 >= shown.len().max(wanted.len()) {
                done = place.end;
                found.push(place);
            }
        }
        (opens, indent_above) = (is_delimiter, line.indent());
    }
    found.pop().filter(|_| found.is_empty())
}

/// The least indentation of those of `lines` that have any text.
fn least_indent<'t>(lines: impl Iterator<Item = &'t str>) -> Option<usize> {
    lines
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .min()
}

/// `value` as it is to stand at `place`, indented as the lines there are. `former` is the value that
/// they show, if that is known.
pub(super) fn indented(
    text: &str,
    place: &Range<usize>,
    value: &str,
    former: Option<&str>,
) -> String {
    let old = &text[lines_around(text, place.clone())];
    // The first line of a command's output has lost its indentation, so only the others tell.
    let is_trimmed = |value: &str| indent(value) == 0;
    let below = |text: &str| least_indent(text.lines().skip(1));
    let by_former = former
        .filter(|former| is_trimmed(former) && is_trimmed(value))
        .and_then(|former| below(old)?.checked_sub(below(former)?));
    let width = by_former.or(least_indent(old.lines())).unwrap_or(0);
    let margin = old
        .lines()
        .find(|line| indent(line) >= width)
        .map_or("", |line| &line[..width]);
    let own = least_indent(value.lines()).unwrap_or(0);
    let mut lines = value
        .trim_end()
        .lines()
        .skip_while(|line| line.trim().is_empty());
    let mut written = lines.next().unwrap_or_default().trim_start().to_owned();
    for line in lines {
        written += super::edit::newline(text);
        if !line.trim().is_empty() {
            written.extend([margin, &line[own..]]);
        }
    }
    written
}
