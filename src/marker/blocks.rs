//! The blocks around a place: its paragraph, and those in which a comment would be seen.

use std::ops::Range;

use super::{markdown, token};
use crate::filetype::{FileType, Layout};
use crate::select::front_matter_end;
use crate::text::lines_around;

/// `place`, or the tag, the entity or the element without comments (such as `<title>`) that it is in.
pub(super) fn with_tag(text: &str, place: Range<usize>) -> Range<usize> {
    let lower = text.to_ascii_lowercase();
    let (before, after) = (&lower[..place.start], &lower[place.end..]);
    let to = |start: usize, end: &str| after.find(end).map(|at| start..place.end + at + end.len());
    let unclosed = |open: &str, close: &str| {
        before
            .rfind(open)
            .filter(|&start| !before[start..].contains(close))
    };
    let raw = ["script", "style", "title", "textarea"]
        .iter()
        .find_map(|name| {
            let close = format!("</{name}>");
            to(unclosed(&format!("<{name}"), &close)?, &close)
        });
    let is_tag = |start: &usize| {
        lower[start + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || "/?!".contains(c))
    };
    raw.or_else(|| to(unclosed("<![cdata[", "]]>")?, "]]>"))
        .or_else(|| to(unclosed("<", ">").filter(is_tag)?, ">"))
        .or_else(|| to(before.strip_suffix("&#")?.len(), ";"))
        .unwrap_or(place)
}

/// Grows `lines` over their neighbours for as long as `joined(upper, lower)` holds.
pub(super) fn grow(
    text: &str,
    mut lines: Range<usize>,
    joined: impl Fn(&str, &str) -> bool,
) -> Range<usize> {
    let line_at = |at: usize| {
        let line = lines_around(text, at..at);
        line.start..line.start + text[line].trim_end_matches('\r').len()
    };
    while lines.start > 0 && joined(&text[line_at(lines.start - 1)], &text[line_at(lines.start)]) {
        lines.start = line_at(lines.start - 1).start;
    }
    while let Some(next) = text[lines.end..]
        .find('\n')
        .map(|at| line_at(lines.end + at + 1))
        && joined(&text[line_at(lines.end)], &text[next.clone()])
    {
        lines.end = next.end;
    }
    lines
}

/// The lines around `place`, up to the blank ones.
pub(super) fn paragraph(text: &str, place: Range<usize>) -> Range<usize> {
    grow(text, lines_around(text, place), |upper, lower| {
        !upper.trim().is_empty() && !lower.trim().is_empty()
    })
}

/// Whether `place` is in code or data, where a line end is more than a space.
pub(super) fn is_verbatim(kind: FileType, text: &str, place: &Range<usize>) -> bool {
    let is_in = |end_of| delimited(text, place.clone(), end_of) != *place;
    match kind.layout {
        Layout::Markdown | Layout::Mdx => {
            let mut code = markdown::code(text, place.start);
            code.retain(|it| text[it.clone()].contains('\n'));
            place.start < front_matter_end(text) || token::is_within(&code, place)
        }
        Layout::Rst | Layout::Plain => {
            text[lines_around(text, place.clone())].starts_with([' ', '\t'])
        }
        Layout::AsciiDoc => is_in(asciidoc_end),
        Layout::Org => is_in(org_end),
        Layout::Tex => is_in(tex_end),
        Layout::Html | Layout::Code | Layout::Unknown => true,
    }
}

/// The whole lines around `place` that comment lines can go before and after.
pub(super) fn lines(layout: Layout, text: &str, place: Range<usize>) -> Range<usize> {
    match layout {
        Layout::Rst => top_level(text, place),
        Layout::AsciiDoc => paragraph(text, delimited(text, place, asciidoc_end)),
        Layout::Org => paragraph(text, delimited(text, place, org_end)),
        Layout::Tex => lines_around(text, delimited(text, place, tex_end)),
        _ => grow(text, lines_around(text, place), |upper, _| {
            upper.ends_with('\\')
        }),
    }
}

/// In reST a comment swallows the indented text after it and ends a list, so a marker follows
/// the whole of an unindented block: a paragraph with its literal, a directive, a list.
fn top_level(text: &str, place: Range<usize>) -> Range<usize> {
    let is_item = |block: &Range<usize>| {
        let mark = text[block.clone()].split(' ').next().unwrap_or_default();
        let is_term = mark != ".."
            && text[block.clone()]
                .lines()
                .nth(1)
                .is_some_and(|line| line.starts_with([' ', '\t']));
        is_term
            || matches!(mark, "-" | "*" | "+" | "#.")
            || mark
                .strip_suffix('.')
                .is_some_and(|n| n.parse::<u32>().is_ok())
    };
    let is_indented = |block: &Range<usize>| text[block.clone()].starts_with([' ', '\t']);
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut from = 0;
    while let Some(at) = text[from..].find(|c: char| !c.is_whitespace()) {
        let block = paragraph(text, from + at..from + at);
        from = block.end;
        match groups.last_mut() {
            Some(group) if is_indented(&block) || (is_item(group) && is_item(&block)) => {
                group.end = block.end
            }
            _ => groups.push(block),
        }
    }
    groups.retain(|group| group.start <= place.end && place.start <= group.end);
    match (groups.first(), groups.last()) {
        (Some(first), Some(last)) => first.start..last.end,
        _ => lines_around(text, place),
    }
}

/// `place`, or the verbatim block that holds it. `end_of` gives the line that ends the block that
/// a line starts.
fn delimited(text: &str, place: Range<usize>, end_of: fn(&str) -> Option<String>) -> Range<usize> {
    let (mut at, mut open) = (0, None);
    for line in text.split_inclusive('\n') {
        let words = line.trim().to_ascii_lowercase();
        match &open {
            None if at > place.start => break,
            None => open = end_of(&words).map(|end| (at, end)),
            Some((start, end)) if words == *end => {
                if at + line.len() > place.start {
                    return *start..place.end.max(at + line.trim_end().len());
                }
                open = None;
            }
            Some(_) => {}
        }
        at += line.len();
    }
    place
}

fn asciidoc_end(line: &str) -> Option<String> {
    let is_rule = |mark: char| line.len() >= 4 && line.chars().all(|c| c == mark);
    let end = if line.starts_with("```") { "```" } else { line };
    (['-', '.', '+', '/'].into_iter().any(is_rule) || end == "```").then(|| end.to_owned())
}

fn org_end(line: &str) -> Option<String> {
    Some(format!(
        "#+end_{}",
        line.strip_prefix("#+begin_")?.split_whitespace().next()?
    ))
}

fn tex_end(line: &str) -> Option<String> {
    let (name, _) = line.strip_prefix("\\begin{")?.split_once('}')?;
    ["verbatim", "lstlisting", "minted", "alltt"]
        .iter()
        .any(|kind| name.contains(kind))
        .then(|| format!("\\end{{{name}}}"))
}
