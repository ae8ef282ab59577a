//! YAML, built from the parser's events: a loader would turn `3.10` into `3.1` and copy aliases.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use granit_parser::{Event, Parser, ScalarStyle, Tag};

use super::NESTING_LIMIT;
use super::tree::{Id, KeyTree, Shape, TableEntry};
use crate::{Error, Result};

/// Merges and aliased keys are the only things copied. This bounds the bytes that they take.
const COPY_LIMIT: usize = 64 << 20;

/// A collection whose end has not been met. A mapping's items are its keys and values in turn.
struct Open {
    start: usize,
    anchor: usize,
    tag: Option<String>,
    items: Vec<Id>,
}

/// Parses the `part` of the file that is YAML.
pub fn parse(tree: &mut KeyTree<'_>, part: Range<usize>) -> Result<Id> {
    let file = tree.file;
    let options = granit_parser::options! { emit_comments: false };
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, Id> = HashMap::default();
    let mut documents = Vec::new();
    let mut copied = 0;
    for event in Parser::new_from_str_with_options(&file.text[part.clone()], options) {
        let (event, span) = event.map_err(|error| match error.info() {
            cause if cause.contains("recursion limit") => file.too_deep(),
            cause => {
                let at = part.start + error.marker().byte_offset().unwrap_or(0);
                file.invalid("YAML", at..at, cause)
            }
        })?;
        let span = span.byte_range().unwrap_or(0..0);
        let span = part.start + span.start..part.start + span.end;
        let (id, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let written = file.text.get(span.clone()).unwrap_or_default();
                let value = match style {
                    // The parser spells an empty value as `~`.
                    ScalarStyle::Plain { .. } if value == "~" && written != "~" => "".into(),
                    ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => {
                        value.trim_end_matches('\n').to_owned().into()
                    }
                    _ => value,
                };
                let value = match custom(tag) {
                    Some(tag) => format!("{tag} {value}").into(),
                    None => value,
                };
                (tree.scalar(value, span), anchor_id)
            }
            Event::Alias { anchor_id, .. } => match anchors.get(&anchor_id) {
                Some(id) => (*id, 0),
                None => {
                    return Err(file.invalid("YAML", span, "an alias is inside its own anchor"));
                }
            },
            Event::SequenceStart { anchor_id, tag, .. }
            | Event::MappingStart { anchor_id, tag, .. } => {
                if open.len() == NESTING_LIMIT {
                    return Err(file.too_deep());
                }
                open.push(Open {
                    start: span.start,
                    anchor: anchor_id,
                    tag: custom(tag),
                    items: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(done) = open.pop() else { continue };
                let span = done.start..span.end.max(done.start);
                let shape = match event {
                    Event::SequenceEnd { .. } => Shape::List(done.items),
                    _ => Shape::Table(entries(tree, &done.items, &mut copied)?),
                };
                let mut id = tree.container(shape, span.clone())?;
                if let Some(tag) = done.tag {
                    id = tree.container(Shape::Table(vec![(tag.into(), id)]), span)?;
                }
                (id, done.anchor)
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, id);
        }
        open.last_mut()
            .map_or(&mut documents, |parent| &mut parent.items)
            .push(id);
    }
    // A stray `---` is no document.
    documents.retain(|id| tree.value(*id).is_none_or(|(value, _)| !value.is_empty()));
    match documents[..] {
        [] => tree.container(Shape::Table(Vec::new()), part),
        [only] => Ok(only),
        _ => tree.container(Shape::Repeated(documents), part),
    }
}

/// An application's tag changes the meaning (`!Ref a` is not `!Sub a`), so it is kept.
fn custom(tag: Option<Cow<'_, Tag>>) -> Option<String> {
    tag.filter(|tag| tag.is_custom()).map(|tag| tag.original())
}

/// A mapping's own entries, then those that `<<` brings and nothing earlier has named.
fn entries<'a>(
    tree: &KeyTree<'a>,
    items: &[Id],
    copied: &mut usize,
) -> Result<Vec<TableEntry<'a>>> {
    let file = tree.file;
    let mut copy = |name: &Cow<'a, str>, id: Id| {
        *copied += name.len() + size_of::<TableEntry>();
        if *copied > COPY_LIMIT + 16 * file.text.len().min(COPY_LIMIT / 4) {
            let message = format!("the aliases in {file} expand past the limit of 64 MiB");
            return Err(Error::new(message).with_help("pick the value with --pattern"));
        }
        Ok((name.clone(), id))
    };
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    for [key, value] in items.as_chunks().0 {
        let key = tree.node(*key);
        let written = file.text.get(key.span.clone()).unwrap_or_default();
        match (&key.shape, &tree.node(*value).shape) {
            (_, Shape::Table(_)) if written == "<<" => merged.push(std::slice::from_ref(value)),
            (_, Shape::List(tables)) if written == "<<" => merged.push(tables),
            (Shape::Scalar(name), _) => entries.push(copy(name, *value)?),
            _ => entries.push(copy(&written.trim().into(), *value)?),
        }
    }
    if merged.is_empty() {
        return Ok(entries);
    }
    let mut taken: HashSet<_> = entries.iter().map(|(name, _)| name.clone()).collect();
    for table in merged.into_iter().flatten() {
        copy(&"".into(), *table)?;
        // Duplicates come along together, so that they are still refused.
        for twins in tree.entries(*table).chunk_by(|a, b| a.0 == b.0) {
            let twins: Result<Vec<_>> = twins.iter().map(|(name, id)| copy(name, *id)).collect();
            let twins = twins?;
            if taken.insert(twins[0].0.clone()) {
                entries.extend(twins);
            }
        }
    }
    Ok(entries)
}
