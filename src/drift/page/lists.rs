//! The lists in a document: items, table rows, headings, lines of a block, and runs of names.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Page, indent, lines, opens_item, span_in};
use crate::Str;
use crate::drift::words;

#[derive(Debug)]
pub struct Item {
    /// As `words::folded` writes it, without any extension or qualifier.
    pub name: Str,
    pub span: Range<usize>,
}

/// What the lines of one list have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    /// The start of the heading above, and the level.
    Headings(usize, usize),
    /// The start of the list, table or block, and the indentation.
    Lines(usize, usize),
    /// The start of the paragraph.
    Run(usize),
}

pub fn read(page: &Page) -> Vec<Vec<Item>> {
    let (text, outline) = (&*page.text, page.outline());
    let mut groups: BTreeMap<Group, Vec<&str>> = BTreeMap::new();
    for heading in &outline.headings {
        let parent = outline
            .headings_over(heading.range.start)
            .nth(1)
            .map_or(0, |it| it.range.start);
        let title = text[heading.range.clone()]
            .lines()
            .next()
            .unwrap_or_default();
        groups
            .entry(Group::Headings(parent, heading.level))
            .or_default()
            .extend(first_name(title));
    }
    // Where the present list starts, and the latest item at each indentation.
    let (mut start_of_list, mut open) = (0, Vec::<(usize, usize)>::new());
    let mut paragraph = 0;
    for (start, line) in lines(text) {
        if line.trim().is_empty() {
            paragraph = start;
            continue;
        }
        let next = text[start + line.len()..]
            .trim_start()
            .lines()
            .next()
            .unwrap_or_default();
        if next.contains('|') && next.trim_matches(['|', '-', ':', ' ']).is_empty() {
            // A table's header is no item.
            (start_of_list, open) = (start, Vec::new());
            continue;
        }
        let in_block = page.block_at(start + indent(line)).is_some();
        if opens_item(line) || in_block {
            paragraph = start;
        }
        if in_block || opens_item(line) && !line.starts_with('#') {
            let depth = line.len()
                - line
                    .trim_start_matches([' ', '\t', '│', '├', '└', '─', '\u{a0}'])
                    .len();
            open.retain(|(outer, _)| *outer < depth);
            let parent = open.last().map_or(start_of_list, |it| it.1);
            groups
                .entry(Group::Lines(parent, depth))
                .or_default()
                .extend(first_name(line));
            open.push((depth, start));
        } else if indent(line) == 0 {
            (start_of_list, open) = (start, Vec::new());
        }
        let parts = line
            .split([',', '|'])
            .flat_map(|part| part.split(" or "))
            .flat_map(|part| part.split(" and "));
        let parts: Vec<_> = parts.filter(|part| !part.trim().is_empty()).collect();
        let is_url = line.contains("://") && !line.contains(", ") && !line.contains('|');
        if parts.len() > 1 && !is_url {
            let last = |part| first_name(str::split_whitespace(part).next_back()?);
            let names = parts.iter().enumerate().filter_map(|(at, part)| {
                if at == 0 || part.contains(": ") {
                    last(part)
                } else {
                    first_name(part)
                }
            });
            groups
                .entry(Group::Run(paragraph))
                .or_default()
                .extend(names);
        }
    }
    let item = |name: &str| Item {
        name: words::folded(name),
        span: span_in(text, name),
    };
    groups
        .into_values()
        .filter(|names| names.len() > 3)
        .map(|names| names.into_iter().map(item).collect())
        .collect()
}

/// The name that an item starts with: of `-p, --port`, `server.port` or `src/port.rs`, `port`.
fn first_name(item: &str) -> Option<&str> {
    let tokens = super::prose::after_anchor(item)
        .split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
    let token = tokens
        .into_iter()
        .find(|it| it.contains(char::is_alphabetic) && !(it.len() == 2 && it.starts_with('-')))?;
    let name = token.trim_matches(['/', '.']).rsplit('/').next()?;
    Some(match name.rsplit_once('.') {
        Some((stem, extension))
            if extension.len() <= 3 || extension == "yaml" || extension == "json" =>
        {
            stem
        }
        Some((_, last)) => last,
        None => name,
    })
}
