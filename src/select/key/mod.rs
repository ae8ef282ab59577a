//! `--key`: following a dotted key or a JSON Pointer through a tree.
//!
//! Real names hold dots (`maven.compiler.source`), so a dotted key is not split beforehand: every
//! reading of it is followed, and it must lead to exactly one place.

mod literals;
mod part;

use foldhash::HashSet;

use super::Selector;
use super::tree::{Id, KeyTree, Shape, TableEntry};
use crate::text::{brief, nearest};
use crate::{Error, Result};
pub use literals::literals;
pub use part::Filters;
use part::{Part, readings};

/// A node, and how many bytes of the key led to it.
type Place = (Id, usize);

pub enum Picked {
    One(Id),
    Items(Vec<String>, std::ops::Range<usize>),
}

/// What `key` leads to. `{other}` in it stands for the value of another key, and `[]` for each
/// item, unless the file has a key that is spelled just so.
pub fn pick(tree: &KeyTree, key: &str) -> Result<Picked> {
    let as_it_is = find(tree, tree.root, key);
    if as_it_is.is_ok() || !key.contains(['{', '[']) {
        return as_it_is.map(Picked::One);
    }
    let key = chosen(tree, key)?;
    let Some((list, field)) = key.split_once(super::ITEMS) else {
        return find(tree, tree.root, &key).map(Picked::One);
    };
    let list = find(tree, tree.root, list)?;
    let mut entries = tree.entries(list).to_vec();
    entries.sort_by_key(|(_, id)| tree.node(*id).span.start);
    let span = tree.node(list).span.clone();
    let items = match &tree.node(list).shape {
        Shape::Table(_) if field.is_empty() => {
            return Ok(Picked::Items(
                entries.into_iter().map(|it| it.0.into_owned()).collect(),
                span,
            ));
        }
        Shape::Table(_) => entries.into_iter().map(|it| it.1).collect(),
        Shape::List(items) | Shape::Repeated(items) => items.clone(),
        Shape::Scalar(_) => vec![list],
    };
    let mut room = super::VALUE_LIMIT;
    let value = |item: Id| {
        let id = find(tree, item, field)?;
        let refusal = |why: &str| {
            tree.file.error_at(
                tree.node(id).span.clone(),
                format!("{} in {} {why}", brief(&key), tree.file),
            )
        };
        let (value, _) = tree.value(id).ok_or_else(|| {
            refusal("has an item that is not a single value")
                .with_help("name a key of each item, as in [].name")
        })?;
        room = room
            .checked_sub(value.len())
            .ok_or_else(|| refusal("is longer than the limit of 64 KiB"))?;
        Ok(value.to_owned())
    };
    Ok(Picked::Items(
        items.into_iter().map(value).collect::<Result<_>>()?,
        span,
    ))
}

/// `key` with each `{other}` replaced by the value of that key.
fn chosen(tree: &KeyTree, key: &str) -> Result<String> {
    let (mut chosen, mut rest) = (String::new(), key);
    while let Some((before, inner)) = rest.split_once('{')
        && let Some((other, after)) = inner.split_once('}')
    {
        let name = tree
            .value(find(tree, tree.root, other)?)
            .filter(|it| it.0.len() <= 1024);
        let (name, _) = name.ok_or_else(|| {
            Error::new(format!(
                "{} in {} cannot be used as the name of a key",
                brief(other),
                tree.file
            ))
        })?;
        let is_part = (before.is_empty() || before.ends_with(['.', '=']))
            && (after.is_empty() || after.starts_with(['.', '[', ']']));
        let quote = if is_part && name.contains(['.', '[', '/']) {
            "\""
        } else {
            ""
        };
        chosen.extend([before, quote, name, quote]);
        rest = after;
    }
    Ok(chosen + rest)
}

fn find(tree: &KeyTree, from: Id, key: &str) -> Result<Id> {
    let search = KeySearch::run(tree, from, key);
    let ambiguous = |ids: &[Id], help: &str| {
        let candidates = ids.iter().map(|id| match tree.value(*id) {
            Some((value, span)) => (value.to_owned(), span),
            None => ("a table or array".into(), tree.node(*id).span.clone()),
        });
        let what = format!("key {}", brief(key));
        Err(tree.file.ambiguous(&what, candidates).with_help(help))
    };
    match search.found[..] {
        [] => Err(search.missing()),
        _ if !search.duplicates.is_empty() => ambiguous(
            &search.duplicates,
            "the key is given twice: remove the duplicate, or pick one with --pattern",
        ),
        [id] => Ok(id),
        _ => ambiguous(
            &search.found,
            "pick one with an index such as [0], a filter such as [name=web], or a JSON Pointer",
        ),
    }
}

struct KeySearch<'t, 'a> {
    tree: &'t KeyTree<'a>,
    key: &'t str,
    pending: Vec<(Place, &'t [TableEntry<'a>])>,
    found: Vec<Id>,
    /// Entries of one name in one table, on the way to something found.
    duplicates: Vec<Id>,
    furthest: Place,
}

impl<'t, 'a> KeySearch<'t, 'a> {
    fn run(tree: &'t KeyTree<'a>, from: Id, key: &'t str) -> Self {
        let mut search = Self {
            tree,
            key,
            pending: vec![((from, 0), &[])],
            found: Vec::new(),
            duplicates: Vec::new(),
            furthest: (from, 0),
        };
        let mut seen = HashSet::default();
        while let Some((place, twins)) = search.pending.pop() {
            if !seen.insert(place) {
                continue;
            }
            if place.1 >= search.furthest.1 {
                search.furthest = place;
            }
            if place.1 < key.len() {
                search.step(place, twins);
                continue;
            }
            search.found.push(place.0);
            if !twins.is_empty() {
                search.duplicates = twins.iter().map(|(_, id)| *id).collect();
            }
        }
        search.found.sort_unstable();
        search
    }

    /// Queues every place that the next part of the key can lead to.
    fn step(&mut self, (id, at): Place, twins: &'t [TableEntry<'a>]) {
        let (tree, key) = (self.tree, self.key);
        let mut go = |id: Id, rest: &str, twins| {
            self.pending.push(((id, key.len() - rest.len()), twins));
        };
        let shape = &tree.node(id).shape;
        let mut picked = false;
        for (part, rest) in readings(key, at) {
            if let Some(items) = part.pick(tree, id) {
                items.into_iter().for_each(|item| go(item, rest, twins));
                picked = true;
            } else if let Part::Name(name) = part {
                let named = tree.named(id, &name);
                let twins = if named.len() > 1 { named } else { twins };
                named.iter().for_each(|(_, id)| go(*id, rest, twins));
            }
        }
        if let (Shape::Repeated(items), false) = (shape, picked) {
            items.iter().for_each(|item| go(*item, &key[at..], twins));
        }
    }

    fn missing(&self) -> Error {
        let (tree, key, (id, at)) = (self.tree, self.key, self.furthest);
        let (known, rest) = key.split_at(at);
        let place = if at == 0 {
            "the top level".into()
        } else {
            brief(known)
        };
        let help = match (self.suggestion(), &tree.node(id).shape) {
            (Some(key), _) => format!("did you mean {}?", Selector::Key(key.into())),
            (_, Shape::Scalar(_)) => format!("{place} is a value, with nothing inside it"),
            (_, Shape::List(items) | Shape::Repeated(items)) => format!(
                "{place} is an array of {}: pick an item with [0] or [name=value]",
                items.len()
            ),
            (_, Shape::Table(entries)) if entries.is_empty() => format!("{place} is empty"),
            (_, Shape::Table(_)) if rest.starts_with('[') => format!("{place} is not an array"),
            (_, Shape::Table(entries)) => {
                let names: Vec<_> = entries
                    .iter()
                    .take(12)
                    .map(|entry| brief(&entry.0))
                    .collect();
                let more = if entries.len() > names.len() {
                    ", …"
                } else {
                    ""
                };
                format!("{place} has {}{more}", names.join(", "))
            }
        };
        Error::new(format!("{} has no key {}", tree.file, brief(key))).with_help(help)
    }

    /// The key with a slip corrected, or with the tables that it left out.
    fn suggestion(&self) -> Option<String> {
        let (tree, key, (id, at)) = (self.tree, self.key, self.furthest);
        let entries = tree.entries(id);
        let works = |key: &String| !KeySearch::run(tree, tree.root, key).found.is_empty();
        let respelled = readings(key, at)
            .into_iter()
            .take(8)
            .find_map(|(part, rest)| {
                let Part::Name(name) = part else { return None };
                // Only the neighbours, or many missing keys in a large table would be quadratic.
                let middle = entries.partition_point(|(key, _)| *key < name);
                let around = entries.iter().skip(middle.saturating_sub(100)).take(200);
                let name = nearest(&name, around.map(|(name, _)| &**name))?;
                Some(if key.starts_with('/') {
                    let name = name.replace('~', "~0").replace('/', "~1");
                    format!("{}/{name}{rest}", &key[..at])
                } else {
                    joined(&key[..at], name) + rest
                })
                .filter(works)
            });
        let deeper = || {
            let rest = key[at..].trim_start_matches('.');
            let tables = entries.iter().take(200);
            let mut keys = tables.map(|(name, _)| format!("{}.{rest}", joined(&key[..at], name)));
            keys.find(works)
        };
        respelled.or_else(deeper)
    }
}

fn joined(path: &str, name: &str) -> String {
    if path.is_empty() && !name.starts_with('/') && !name.is_empty() {
        name.to_owned()
    } else {
        format!("{path}.{name}")
    }
}
