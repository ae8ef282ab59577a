//! One step of a key: the ways to read it, and the items of a list that it picks.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::KeySearch;
use crate::select::tree::{Id, KeyTree, Shape};

type ItemsByValue = Arc<HashMap<String, Vec<Id>>>;

/// For `[field=value]`: each list's items by the value of a field, indexed on first use.
#[derive(Default)]
pub struct Filters(Mutex<HashMap<(Id, String), ItemsByValue>>);

pub enum Part<'k> {
    Name(Cow<'k, str>),
    Index(usize),
    Filter { field: &'k str, value: &'k str },
}

impl Part<'_> {
    /// The items of `id` that this part picks, if it is one that picks items.
    pub fn pick(&self, tree: &KeyTree, id: Id) -> Option<Vec<Id>> {
        let alone = [id];
        let (items, is_list) = match &tree.node(id).shape {
            Shape::List(items) | Shape::Repeated(items) => (&items[..], true),
            _ => (&alone[..], false),
        };
        match self {
            Self::Name(name) if is_list => Self::Index(name.parse().ok()?).pick(tree, id),
            Self::Name(name) if tree.is_xml && name == "0" => Some(vec![id]),
            Self::Index(index) if is_list || tree.is_xml => {
                Some(items.get(*index).copied().into_iter().collect())
            }
            Self::Filter { field, value } => {
                let index = items_by_value(tree, id, items, field);
                Some(index.get(*value).cloned().unwrap_or_default())
            }
            Self::Name(_) | Self::Index(_) => None,
        }
    }
}

fn items_by_value(tree: &KeyTree, list: Id, items: &[Id], field: &str) -> ItemsByValue {
    // A field holds no brackets, so the searches below never come back for this lock.
    let mut filters = tree
        .filters
        .0
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let index = filters.entry((list, field.to_owned())).or_insert_with(|| {
        let mut index: HashMap<String, Vec<Id>> = HashMap::default();
        for item in items {
            for found in KeySearch::run(tree, *item, field).found {
                if let Some((value, _)) = tree.value(found).filter(|found| found.0.len() <= 1024) {
                    index.entry(value.to_owned()).or_default().push(*item);
                }
            }
        }
        Arc::new(index)
    });
    Arc::clone(index)
}

/// Each way to read the part of `key` that starts at `at`, with what follows it.
pub fn readings(key: &str, at: usize) -> Vec<(Part<'_>, &str)> {
    let rest = &key[at..];
    if key.starts_with('/') {
        let rest = rest.strip_prefix('/').unwrap_or(rest);
        let (name, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        return vec![(
            Part::Name(name.replace("~1", "/").replace("~0", "~").into()),
            rest,
        )];
    }
    let mut found: Vec<_> = bracketed(rest).into_iter().collect();
    // A dot may also begin the key, as in jq.
    let names = [rest.strip_prefix('.'), (at == 0).then_some(rest)];
    for text in names.into_iter().flatten() {
        found.extend(in_quotes(text).map(|(name, rest)| (Part::Name(name.into()), rest)));
        let ends = text.match_indices(['.', '[']).map(|(end, _)| end);
        for end in ends.chain([text.len()]) {
            found.push((Part::Name(text[..end].into()), &text[end..]));
        }
    }
    found
}

fn bracketed(text: &str) -> Option<(Part<'_>, &str)> {
    let text = text.strip_prefix('[')?;
    if let Some((name, rest)) = in_quotes(text) {
        return Some((Part::Name(name.into()), rest.strip_prefix(']')?));
    }
    let (inside, rest) = text.split_once(']')?;
    let part = match inside.split_once('=') {
        Some((field, _)) if field.contains('[') => return None,
        Some((field, value)) => Part::Filter {
            field,
            value: in_quotes(value).map_or(value, |(value, _)| value),
        },
        None => Part::Index(inside.parse().ok()?),
    };
    Some((part, rest))
}

fn in_quotes(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('"')?.split_once('"')
}
