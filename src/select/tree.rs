//! The one shape that every keyed format is parsed into.
//!
//! Nodes refer to each other by index, so a YAML alias shares its anchor's node and is never
//! expanded. No node stands higher than the nesting limit, which makes recursion safe.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::key::Filters;
use super::{FILE_LIMIT, File, KeyItem, NESTING_LIMIT, Selection};
use crate::text::brief;
use crate::{Error, Result};

pub type Id = usize;
pub type TableEntry<'a> = (Cow<'a, str>, Id);

/// The entry that holds the text of an XML element with attributes or children.
pub const TEXT: &str = "#text";

pub enum Shape<'a> {
    Scalar(Cow<'a, str>),
    List(Vec<Id>),
    /// XML siblings of one name, or a file's YAML documents: a list that a key may look through.
    Repeated(Vec<Id>),
    /// Sorted by name. Duplicates are kept, in the file's order.
    Table(Vec<TableEntry<'a>>),
}

pub struct Node<'a> {
    pub shape: Shape<'a>,
    pub span: Range<usize>,
    height: u8,
}

pub struct KeyTree<'a> {
    pub file: File<'a>,
    pub root: Id,
    /// XML cannot tell a list of one from an element, nor an element from its text.
    pub is_xml: bool,
    pub filters: Filters,
    nodes: Vec<Node<'a>>,
    digests: OnceLock<Vec<[u8; 32]>>,
}

impl<'a> KeyTree<'a> {
    pub fn new(file: File<'a>) -> Self {
        Self {
            file,
            root: 0,
            is_xml: false,
            filters: Filters::default(),
            nodes: Vec::new(),
            digests: OnceLock::new(),
        }
    }

    pub fn node(&self, id: Id) -> &Node<'a> {
        &self.nodes[id]
    }

    pub fn scalar(&mut self, value: impl Into<Cow<'a, str>>, span: Range<usize>) -> Id {
        let mut value = value.into();
        // Only the file's own line ends become LF: an escaped `\r\n` is part of the value.
        let written = self.file.text.get(span.clone()).unwrap_or_default();
        if value.contains('\r') && written.contains('\r') {
            value = value.replace("\r\n", "\n").into();
        }
        self.nodes.push(Node {
            shape: Shape::Scalar(value),
            span,
            height: 0,
        });
        self.nodes.len() - 1
    }

    pub fn container(&mut self, mut shape: Shape<'a>, span: Range<usize>) -> Result<Id> {
        let height = |id: &Id| self.nodes[*id].height;
        let height = match &mut shape {
            Shape::Scalar(_) => 0,
            Shape::Repeated(items) => items.iter().map(height).max().unwrap_or(0),
            Shape::List(items) => items.iter().map(height).max().unwrap_or(0) + 1,
            Shape::Table(entries) => {
                entries.sort_by(|a, b| a.0.cmp(&b.0));
                entries.iter().map(|(_, id)| height(id)).max().unwrap_or(0) + 1
            }
        };
        if usize::from(height) > NESTING_LIMIT {
            return Err(self.file.too_deep());
        }
        self.nodes.push(Node {
            shape,
            span,
            height,
        });
        Ok(self.nodes.len() - 1)
    }

    /// A table's entries, and none for anything else.
    pub fn entries(&self, id: Id) -> &[TableEntry<'a>] {
        match &self.nodes[id].shape {
            Shape::Table(entries) => entries,
            _ => &[],
        }
    }

    /// The entries of table `id` called `name`: more than one if it is a duplicate.
    pub fn named(&self, id: Id, name: &str) -> &[TableEntry<'a>] {
        let entries = self.entries(id);
        let rest = &entries[entries.partition_point(|(key, _)| **key < *name)..];
        &rest[..rest.partition_point(|(key, _)| **key == *name)]
    }

    /// The value that `id` spells, with its place.
    pub fn value(&self, id: Id) -> Option<(&str, Range<usize>)> {
        let node = &self.nodes[id];
        match &node.shape {
            Shape::Scalar(value) => Some((value, node.span.clone())),
            Shape::Table(entries) if self.is_xml => {
                let (_, text) = self.named(id, TEXT).first()?;
                let leaf = (entries.iter()).all(|(key, _)| key == TEXT || key.starts_with('@'));
                self.value(*text).filter(|_| leaf)
            }
            _ => None,
        }
    }

    pub fn selection(&self, id: Id) -> Result<Selection> {
        match self.value(id) {
            Some((value, span)) => self.file.value(value, span),
            None => Ok(Selection {
                value: None,
                digest: self.digests.get_or_init(|| self.digest_all())[id],
                span: self.nodes[id].span.clone(),
            }),
        }
    }

    pub fn item(&self, id: Id, key: &str) -> Result<KeyItem> {
        let (file, key) = (self.file, brief(key));
        let scalar = |id: Id| {
            self.selection(id)?.value.ok_or_else(|| {
                let message = format!("{key} in {file} is neither a value nor an array of values");
                file.error_at(self.nodes[id].span.clone(), message)
                    .with_help("name a key inside it")
            })
        };
        let (Shape::List(items) | Shape::Repeated(items)) = &self.nodes[id].shape else {
            return scalar(id).map(KeyItem::Text);
        };
        // Aliases can make a list far larger than its file.
        let values = items.iter().filter_map(|id| self.value(*id));
        if values.map(|(value, _)| value.len()).sum::<usize>() > FILE_LIMIT {
            return Err(Error::new(format!(
                "{key} in {file} expands past the limit of 64 MiB"
            )));
        }
        let values: Result<_> = items.iter().map(|id| scalar(*id)).collect();
        values.map(KeyItem::List)
    }

    /// Children come before their parents, so one pass hashes each node once.
    fn digest_all(&self) -> Vec<[u8; 32]> {
        let mut digests: Vec<[u8; 32]> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let mut hasher = blake3::Hasher::new();
            match &node.shape {
                Shape::Scalar(value) => {
                    hasher.update(value.as_bytes());
                }
                Shape::List(items) | Shape::Repeated(items) => {
                    // 0xFF is never in UTF-8, so no value has a container's digest.
                    hasher.update(b"\xffL");
                    for id in items {
                        hasher.update(&digests[*id]);
                    }
                }
                Shape::Table(entries) => {
                    hasher.update(b"\xffT");
                    for (name, id) in entries {
                        hasher.update(blake3::hash(name.as_bytes()).as_bytes());
                        hasher.update(&digests[*id]);
                    }
                }
            }
            digests.push(hasher.finalize().into());
        }
        digests
    }
}
