//! Replacing parts of a text, and the two edits that touch only markers: confirm and unwrap.

use std::ops::Range;

use super::pair::scan;
use super::{Kind, stamp};
use crate::command::Command;
use crate::filetype::{FileType, Layout};
use crate::text::{brief, lines_around};
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub(super) struct Edit {
    pub range: Range<usize>,
    pub with: String,
}

impl Edit {
    pub fn insert(at: usize, with: impl Into<String>) -> Self {
        Self {
            range: at..at,
            with: with.into(),
        }
    }
}

pub(super) fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| edit.range.start);
    let (mut edited, mut from) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        edited.push_str(&text[from..edit.range.start.max(from)]);
        edited.push_str(&edit.with);
        from = edit.range.end.max(from);
    }
    edited + &text[from..]
}

/// The line end that `text` uses.
pub(super) fn newline(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((line, _)) if line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Stamps the open markers of `name` as reviewed against `value`.
pub fn confirm(path: &str, text: &str, name: &str, value: &str) -> Result<String> {
    let edits: Vec<_> = scan(FileType::of(path), text)
        .into_iter()
        .filter(|found| found.marker.name == name && matches!(found.marker.kind, Kind::Open { .. }))
        .map(|found| Edit {
            range: found.stamp,
            with: format!(" @{}", stamp(value)),
        })
        .collect();
    if edits.is_empty() {
        return Err(Error::new(format!(
            "{} has no open marker of {} to confirm, and no reworded citation",
            brief(path),
            brief(name)
        ))
        .suggest(
            "a quoted value needs no review; to update it",
            Command::refresh(name),
        ));
    }
    Ok(apply(text, edits))
}

/// Takes the markers of `name` out and keeps the prose. It undoes `cite` exactly.
pub fn unwrap(path: &str, text: &str, name: &str) -> String {
    let syntax = FileType::of(path);
    let mut cuts = Vec::new();
    for found in scan(syntax, text) {
        if found.marker.name != name || matches!(found.marker.kind, Kind::Malformed { .. }) {
            continue;
        }
        match found.closer {
            Some(closer) => {
                cuts.push(cut(syntax, text, found.opener, CommentRole::Opener));
                cuts.push(cut(syntax, text, closer, CommentRole::Closer));
            }
            None => cuts.push(cut(syntax, text, found.opener, CommentRole::Alone)),
        }
    }
    apply(
        text,
        cuts.into_iter()
            .map(|range| Edit {
                range,
                with: String::new(),
            })
            .collect(),
    )
}

#[derive(PartialEq)]
enum CommentRole {
    Opener,
    Closer,
    Alone,
}

/// A comment, with the white space that came in with it.
fn cut(syntax: FileType, text: &str, comment: Range<usize>, role: CommentRole) -> Range<usize> {
    let line = lines_around(text, comment.clone());
    let (before, after) = (
        &text[line.start..comment.start],
        &text[comment.end..line.end],
    );
    let is_margin = |c: char| c == ' ' || c == '\t' || (c == '>' && syntax.is_markdown());
    let is_last = after.trim().is_empty();
    if is_last && before.chars().all(is_margin) {
        return with_line_end(syntax, text, line, role == CommentRole::Opener);
    }
    let is_bullet = |c: char| is_margin(c) || c.is_ascii_digit() || "-+*.)".contains(c);
    if is_last
        && role == CommentRole::Opener
        && syntax.is_markdown()
        && before.ends_with([' ', '\t'])
        && before.chars().all(is_bullet)
    {
        // The item's text went to the next line, to make room for the marker.
        let next = line.end + line_end_at(&text[line.end..]);
        let margin = text[next..]
            .chars()
            .take(before.len())
            .take_while(|&c| is_margin(c));
        return comment.start..next + margin.count();
    }
    let spaced = role == CommentRole::Alone
        && before.ends_with(' ')
        && (is_last || after.starts_with([' ', '\t', '|']));
    comment.start - usize::from(spaced)..comment.end
}

fn line_end_at(text: &str) -> usize {
    ["\r\n", "\n"]
        .iter()
        .find(|end| text.starts_with(**end))
        .map_or(0, |end| end.len())
}

fn line_end_before(text: &str) -> usize {
    ["\r\n", "\n"]
        .iter()
        .find(|end| text.ends_with(**end))
        .map_or(0, |end| end.len())
}

/// `line` and one line end: the next for an opener, else the previous, since the file may lack a
/// final one. In reST, also one of two blank lines that set a comment apart.
fn with_line_end(syntax: FileType, text: &str, line: Range<usize>, forwards: bool) -> Range<usize> {
    let (mut start, mut end) = (line.start, line.end);
    let previous = line_end_before(&text[..start]);
    let next = line_end_at(&text[end..]);
    let blank_before = start == 0 || line_end_before(&text[..start - previous]) > 0;
    let blank_after = text[end + next..]
        .lines()
        .next()
        .is_none_or(|line| line.trim().is_empty());
    for _ in 0..1 + usize::from(syntax.layout == Layout::Rst && blank_before && blank_after) {
        if forwards || line.start == 0 {
            end += line_end_at(&text[end..]);
        } else {
            start -= line_end_before(&text[..start]);
        }
    }
    start..end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn confirming_stamps_only_that_facts_open_markers() {
        let page = "a <!-- fact:x @review --> <!--casp:fact x--> <!-- fact:y @review -->\r\n";
        let stamp = stamp("1");
        assert_eq!(
            confirm("a.md", page, "x", "1").unwrap(),
            format!(
                "a <!-- fact:x @{stamp} --> <!--casp:fact x @{stamp}--> <!-- fact:y @review -->\r\n"
            )
        );
        assert!(
            confirm("a.md", page, "z", "1")
                .unwrap_err()
                .message()
                .contains("no open marker of z")
        );
    }

    #[test]
    fn unwrapping_takes_only_the_white_space_that_was_there_for_the_marker() {
        for (path, page, wanted) in [
            ("a.md", "a\n\t«\nb", "a\nb"),
            ("a.md", "a\n\n«\n\nb", "a\n\n\nb"),
            ("a.md", "a\r\n«\n5»", "a\r\n5"),
            ("a.txt", "a\n> «\nb", "a\n>\nb"),
            ("a.md", "a «b", "a b"),
            ("a.md", "«5» a", "5 a"),
            ("a.md", "a « 5 »\n", "a  5 \n"),
            ("a.md", "It is «\n5»", "It is \n5"),
            // An item's text comes back to its bullet.
            ("a.md", "> 1. «\r\n>    5» a", "> 1. 5 a"),
            ("a.md", "- «\n5 a»", "- 5 a"),
            ("a.md", "- «5»\n", "- 5\n"),
            ("a.md", "5.«\n a»", "5.\n a"),
            ("a.txt", "- «\n  5»", "- \n  5"),
            ("a.md", "a <!-- fact:x @12 -->", "a <!-- fact:x @12 -->"),
            ("a.rst", ".. fact:x\n\na\n", "a\n"),
            ("a.rst", "a\n\n.. fact:x\nb\n", "a\n\nb\n"),
            (
                "a.rst",
                "a\n\n.. fact:x\n\n5\n\n.. /fact\n\nb\n",
                "a\n\n5\n\nb\n",
            ),
            (
                "a.rst",
                ".. _a:\n.. fact:x\n\n5\n\n.. /fact\n",
                ".. _a:\n\n5\n",
            ),
        ] {
            let page = page
                .replace('«', "<!-- fact:x -->")
                .replace('»', "<!-- /fact -->");
            assert_eq!(unwrap(path, &page, "x"), wanted, "{page:?}");
        }
    }

    #[test]
    fn unwrapping_keeps_the_prose_and_other_markers() {
        let page = "<!-- fact:x -->\nIt is <!-- fact:x -->5<!-- /fact --> or <!-- fact:y -->6<!-- /fact -->. <!-- fact:x @review -->\n\
            A <!-- casp:fact x -->5<!-- /casp:fact -->.\n";
        assert_eq!(
            unwrap("a.md", page, "x"),
            "It is 5 or <!-- fact:y -->6<!-- /fact -->.\nA 5.\n"
        );
        assert_eq!(
            unwrap("a.py", "a = 5 # fact:x\r\nb = 6\r\n", "x"),
            "a = 5\r\nb = 6\r\n"
        );
    }
}
