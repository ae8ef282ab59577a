//! TOML. Numbers and dates are sliced from the text, so that they stay as they are spelled.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::NESTING_LIMIT;
use super::tree::{Id, KeyTree, Shape};
use crate::Result;

/// Parses the `part` of the file that is TOML.
pub fn parse(tree: &mut KeyTree<'_>, part: Range<usize>) -> Result<Id> {
    let (file, offset) = (tree.file, part.start);
    let table = DeTable::parse(&file.text[part.clone()]).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        let span = span.start + offset..span.end + offset;
        match error.message() {
            cause if cause.contains("recurs") => file.invalid(
                "TOML",
                span,
                "a key or value nests deeper than the limit of 80",
            ),
            cause @ "duplicate key" => {
                let key = file.text.get(span.clone()).unwrap_or_default();
                file.invalid("TOML", span, format_args!("{cause} {key}"))
            }
            cause => file.invalid("TOML", span, cause),
        }
    })?;
    add(
        tree,
        DeValue::Table(table.into_inner()),
        0..part.len(),
        offset,
        0,
    )
}

fn add<'a>(
    tree: &mut KeyTree<'a>,
    value: DeValue<'a>,
    span: Range<usize>,
    offset: usize,
    depth: usize,
) -> Result<Id> {
    if depth > NESTING_LIMIT {
        return Err(tree.file.too_deep());
    }
    let span = span.start + offset..span.end + offset;
    let mut child = |value: toml::Spanned<DeValue<'a>>| {
        let span = value.span();
        add(tree, value.into_inner(), span, offset, depth + 1)
    };
    let shape = match value {
        DeValue::String(string) => return Ok(tree.scalar(string, span)),
        DeValue::Array(items) => Shape::List(items.into_iter().map(child).collect::<Result<_>>()?),
        DeValue::Table(table) => {
            let entries = table.into_iter();
            let entries = entries.map(|(name, value)| Ok((name.into_inner(), child(value)?)));
            Shape::Table(entries.collect::<Result<_>>()?)
        }
        _ => return Ok(tree.scalar(&tree.file.text[span.clone()], span)),
    };
    tree.container(shape, span)
}
