//! INI, which has no standard. It is read here because no crate gives places or keeps duplicates.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::span_in;
use super::tree::{Id, KeyTree, Shape, TableEntry};
use crate::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// A comment may follow a value, and keys may be indented freely.
    Plain,
    /// As `configparser` reads it: `;` and `#` in a value are part of it, and any deeper line
    /// continues the value.
    Python,
}

pub fn parse<'a>(tree: &mut KeyTree<'a>, dialect: Dialect) -> Result<Id> {
    let (file, text) = (tree.file, tree.file.text);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with(['#', ';']);
    let mut lines = text.lines().filter(is_content).peekable();
    let mut top: Vec<TableEntry> = Vec::new();
    // A section may be opened again, as git and systemd allow.
    let mut sections: BTreeMap<Cow<'a, str>, (Range<usize>, Vec<TableEntry>)> = BTreeMap::new();
    let mut current = &mut top;
    while let Some(line) = lines.next() {
        let content = line.trim();
        if let Some(header) = content.strip_prefix('[') {
            let place = span_in(text, content);
            let Some((name, _)) = without_comment(header).rsplit_once(']') else {
                return Err(file.invalid("INI", place, "the section's name has no closing ]"));
            };
            current = &mut sections
                .entry(section_name(name))
                .or_insert((place, Vec::new()))
                .1;
            continue;
        }
        // `//registry/:_authToken=x` and `url: http://x/?a=b` both occur.
        let colon = content
            .find(':')
            .filter(|at| dialect == Dialect::Python || content[at + 1..].starts_with([' ', '\t']));
        let split = [content.find('='), colon].into_iter().flatten().min();
        let (name, first) = match split.or(content.find(':')) {
            Some(at) => (&content[..at], content[at + 1..].trim()),
            None => (without_comment(content), &content[content.len()..]),
        };
        let clean = |part: &'a str| match dialect {
            Dialect::Plain => unquoted(part).unwrap_or_else(|| without_comment(part)),
            Dialect::Python => part,
        };
        let mut parts = vec![clean(first)];
        let mut last = first;
        while let Some(next) = lines.next_if(|next| {
            let stands_alone = next.contains(['=', ':']) || next.trim().starts_with('[');
            let continues = dialect == Dialect::Python || last.ends_with('\\') || !stands_alone;
            split.is_some() && indent(next) > indent(line) && continues
        }) {
            last = next.trim();
            parts.push(clean(last));
        }
        let span = span_in(text, first).start..span_in(text, parts[parts.len() - 1]).end;
        let value: Cow<str> = match parts[..] {
            [only] => unquoted(only)
                .filter(|inner| inner.len() + 2 == only.len())
                .unwrap_or(only)
                .into(),
            _ => parts.join("\n").trim_start().to_owned().into(),
        };
        current.push((name.trim().into(), tree.scalar(value, span)));
    }
    for (name, (span, entries)) in sections {
        top.push((name, tree.container(Shape::Table(entries), span)?));
    }
    tree.container(Shape::Table(top), 0..text.len())
}

/// git's `[remote "origin"]` is `remote.origin`.
fn section_name(header: &str) -> Cow<'_, str> {
    let header = header.trim();
    match header
        .strip_suffix('"')
        .and_then(|rest| rest.split_once(" \""))
    {
        Some((section, subsection)) => format!("{section}.{subsection}").into(),
        None => header.into(),
    }
}

fn without_comment(text: &str) -> &str {
    let mut marks = text.match_indices(['#', ';']).map(|(at, _)| &text[..at]);
    marks
        .find(|before| before.ends_with([' ', '\t']))
        .unwrap_or(text)
        .trim_end()
}

/// What is inside the quotes, if nothing but a comment follows them.
fn unquoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let (inside, rest) = text[1..].split_once(quote)?;
    without_comment(rest).is_empty().then_some(inside)
}
