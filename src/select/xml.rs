//! XML. An element is a table of its children and `@attributes`, or a value if it has only text.
//! Namespaces are left out of names, and external entities are never read.

use std::collections::BTreeMap;
use std::ops::Range;

use roxmltree::{Document, Node, ParsingOptions};

use super::tree::{Id, KeyTree, Shape, TEXT, TableEntry};
use super::{FILE_LIMIT, ITEM_LIMIT, NESTING_LIMIT, span_in};
use crate::{Error, Result};

pub fn parse(tree: &mut KeyTree<'_>) -> Result<Id> {
    let file = tree.file;
    tree.is_xml = true;
    if may_explode(file.text) {
        let message = format!("the entities in {file} may expand past the limit of 64 MiB");
        return Err(Error::new(message).with_help("pick the value with --pattern"));
    }
    if is_far_too_deep(file.text) {
        return Err(file.too_deep());
    }
    let options = ParsingOptions {
        allow_dtd: true,
        // Entities may hold elements, which the file's own tags do not count.
        nodes_limit: ITEM_LIMIT as u32,
        ..ParsingOptions::default()
    };
    // XML forbids even a blank line before its declaration, but nothing is ambiguous there.
    let text = file.text.trim_start();
    let offset = file.text.len() - text.len();
    let document = Document::parse_with_options(text, options).map_err(|error| {
        if matches!(error, roxmltree::Error::NodesLimitReached) {
            return file.too_many(ITEM_LIMIT);
        }
        if matches!(error, roxmltree::Error::EntityReferenceLoop(_)) {
            let limit = "the limit of 255 references under one, 10 deep";
            return Error::new(format!(
                "an entity in {file} loops, or expands past {limit}"
            ))
            .with_help("pick the value with --pattern");
        }
        let row = error.pos().row.saturating_sub(1) as usize;
        let line = text
            .lines()
            .nth(row)
            .map_or(0..0, |line| span_in(file.text, line));
        file.invalid("XML", line, error)
    })?;
    add(tree, document.root(), offset, 0)
}

/// The parser builds the whole tree before its depth is known, at 100 bytes a tag. This counts
/// roughly, and leaves anything near the limit to the exact check.
fn is_far_too_deep(text: &str) -> bool {
    let (mut depth, mut rest) = (0usize, text);
    while let Some((_, tag)) = rest.split_once('<') {
        let hidden = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((_, end)) = hidden.iter().find(|(start, _)| tag.starts_with(start)) {
            rest = tag.split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let until_next = tag.split('<').next().unwrap_or_default();
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with('!') && !until_next.contains("/>") {
            depth += 1;
        }
        if depth > 2 * NESTING_LIMIT {
            return true;
        }
        rest = tag;
    }
    false
}

/// The parser follows at most 255 references under each one, but does not bound their size.
fn may_explode(text: &str) -> bool {
    let (mut longest, mut nested) = (0, false);
    for (count, at) in memchr::memmem::find_iter(text.as_bytes(), "<!ENTITY").enumerate() {
        if count == 256 {
            return true;
        }
        let Some(open) = text[at..].find(['"', '\'']) else {
            break;
        };
        let (quote, rest) = text[at + open..].split_at(1);
        let value = rest.split(quote).next().unwrap_or_default();
        longest = longest.max(value.len());
        nested |= value.contains('&');
    }
    let each = if nested { longest * 256 } else { longest };
    each > 0 && each.saturating_mul(text.matches('&').count()) > FILE_LIMIT
}

fn add(tree: &mut KeyTree<'_>, element: Node, offset: usize, depth: usize) -> Result<Id> {
    if depth > NESTING_LIMIT {
        return Err(tree.file.too_deep());
    }
    let moved = |span: Range<usize>| span.start + offset..span.end + offset;
    let mut entries: Vec<TableEntry> = Vec::new();
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    for attribute in element.attributes() {
        *uses.entry(attribute.name()).or_default() += 1;
    }
    for attribute in element.attributes() {
        let value = tree.scalar(attribute.value().to_owned(), moved(attribute.range()));
        // Only a clash, as of `version` and `inkscape:version`, keeps the prefix.
        let prefix = attribute.namespace().filter(|_| uses[attribute.name()] > 1);
        let name = match prefix.and_then(|uri| element.lookup_prefix(uri)) {
            Some(prefix) => format!("@{prefix}:{}", attribute.name()),
            None => format!("@{}", attribute.name()),
        };
        entries.push((name.into(), value));
    }
    let mut children: BTreeMap<&str, Vec<Id>> = BTreeMap::new();
    // A comment may split the text in two.
    let (mut text, mut text_span) = (String::new(), None);
    for child in element.children() {
        if child.is_element() {
            let id = add(tree, child, offset, depth + 1)?;
            children
                .entry(child.tag_name().name())
                .or_default()
                .push(id);
        } else if let Some(part) = child.text().filter(|_| child.is_text()) {
            text.push_str(part);
            if !part.trim().is_empty() {
                text_span.get_or_insert(moved(child.range()));
            }
        }
    }
    for (name, ids) in children {
        let id = match ids[..] {
            [only] => only,
            _ => {
                let span = tree.node(ids[0]).span.clone();
                tree.container(Shape::Repeated(ids), span)?
            }
        };
        entries.push((name.to_owned().into(), id));
    }
    let span = moved(element.range());
    if entries.is_empty() {
        return Ok(tree.scalar(text.trim().to_owned(), text_span.unwrap_or(span)));
    }
    if let Some(span) = text_span {
        entries.push((TEXT.into(), tree.scalar(text.trim().to_owned(), span)));
    }
    tree.container(Shape::Table(entries), span)
}
