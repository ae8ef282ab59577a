//! Java's `.properties`, as `Properties.load` reads them, but for blanks after a value.

use super::span_in;
use super::tree::{Id, KeyTree, Shape};
use crate::Result;

pub fn parse(tree: &mut KeyTree<'_>) -> Result<Id> {
    let text = tree.file.text;
    let mut entries = Vec::new();
    let mut lines = text.lines().map(str::trim_start);
    while let Some(first) = lines.next() {
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let (mut whole, mut last) = (first.to_owned(), first);
        while (last.len() - last.trim_end_matches('\\').len()) % 2 == 1 {
            whole.pop();
            let Some(next) = lines.next() else { break };
            whole.push_str(next);
            last = next;
        }
        let mut escaped = false;
        let end_of_name = whole.find(|c: char| {
            let ends = !escaped && matches!(c, '=' | ':' | ' ' | '\t');
            escaped = !escaped && c == '\\';
            ends
        });
        let (name, rest) = whole.split_at(end_of_name.unwrap_or(whole.len()));
        let rest = rest.trim_start();
        let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start();
        let start =
            span_in(text, first).start + first.floor_char_boundary(whole.len() - value.len());
        let span = start..span_in(text, last.trim_end()).end.max(start);
        entries.push((
            unescaped(name).into(),
            tree.scalar(unescaped(value.trim_end()), span),
        ));
    }
    tree.container(Shape::Table(entries), 0..text.len())
}

fn unescaped(text: &str) -> String {
    // `\u` escapes are UTF-16 units, and two of them may make one character.
    let mut units = Vec::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(mut c) = chars.next() {
        if c == '\\' {
            c = chars.next().unwrap_or(' ');
            let rest = chars.as_str();
            let unit = rest
                .get(..4)
                .and_then(|hex| u16::from_str_radix(hex, 16).ok());
            c = match (c, unit) {
                ('u', Some(unit)) => {
                    units.push(unit);
                    chars = rest[4..].chars();
                    continue;
                }
                ('n', _) => '\n',
                ('r', _) => '\r',
                ('t', _) => '\t',
                ('f', _) => '\x0c',
                _ => c,
            };
        }
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}
