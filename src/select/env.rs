//! `.env` files. Variables are never expanded: that could record a secret from the environment.

use std::borrow::Cow;

use super::span_in;
use super::tree::{Id, KeyTree, Shape};
use crate::Result;

pub fn parse(tree: &mut KeyTree<'_>) -> Result<Id> {
    let (file, text) = (tree.file, tree.file.text);
    let mut entries = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let line = first_line(rest);
        let mut end = span_in(text, line).end;
        if let Some((name, after)) = assignment(line) {
            let start = span_in(text, after.trim_start()).start;
            let mut value = plain(after);
            let mut span = start..start + value.len();
            if let Some(quote) = value.chars().next().filter(|c| matches!(c, '"' | '\'')) {
                let Some(inside) = up_to_closing(&text[start + 1..], quote) else {
                    return Err(file.invalid(".env", span, "the quote is never closed"));
                };
                let closed = span_in(text, inside).end + 1;
                let tail = first_line(&text[closed..]);
                end = closed + tail.len();
                // In `"a"b` the quotes are not the whole value, so it is kept as written.
                (value, span) = match plain(tail) {
                    "" => (inside, start..closed),
                    more => {
                        let span = start..span_in(text, more).end;
                        (&text[span.clone()], span)
                    }
                };
            }
            let value: Cow<str> = if text[start..].starts_with('"') && value.contains("\\\"") {
                value.replace("\\\"", "\"").into()
            } else {
                value.into()
            };
            entries.push((name.into(), tree.scalar(value, span)));
        }
        rest = text.get(end + 1..).unwrap_or_default();
    }
    tree.container(Shape::Table(entries), 0..text.len())
}

fn first_line(text: &str) -> &str {
    &text[..text.find('\n').unwrap_or(text.len())]
}

/// The name and what follows `=`. Other lines are comments, or the shell code of an `.envrc`.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = match name.trim().split_once([' ', '\t']) {
        Some(("export", name)) => name.trim(),
        _ => name.trim(),
    };
    let allowed = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    (!name.is_empty() && name.chars().all(allowed)).then_some((name, value))
}

/// `text` without blanks around it or a comment after it.
fn plain(text: &str) -> &str {
    let mut marks = text.match_indices('#').map(|(at, _)| &text[..at]);
    marks
        .find(|before| before.ends_with([' ', '\t']))
        .unwrap_or(text)
        .trim()
}

fn up_to_closing(text: &str, quote: char) -> Option<&str> {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return Some(&text[..at]);
        } else if c == '\\' && quote == '"' {
            chars.next();
        }
    }
    None
}
