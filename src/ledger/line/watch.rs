//! How a line spells a source and its state.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::word::{Word, is_default, owned, parsed, spelled, word};
use crate::digest::{Digest, Sha256};
use crate::ledger::{Source, Watch};
use crate::repo::Oid;
use crate::select::Selector;

/// A source, and its hashes when the entry was made.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Watched<'a> {
    pub source: Word<'a>,
    #[serde(skip_serializing_if = "is_default")]
    pub key: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    pub pattern: Option<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub first: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub lines: Option<[u32; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub symbol: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    pub object: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    pub source_hash: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    pub watched: Option<Word<'a>>,
}

impl<'a> From<&'a Watch> for Watched<'a> {
    fn from(watch: &'a Watch) -> Self {
        Self {
            object: watch.object.map(spelled),
            source_hash: watch.checksum.map(spelled),
            watched: watch.picked.map(spelled),
            ..Self::from(&watch.source)
        }
    }
}

impl<'a> From<&'a Source> for Watched<'a> {
    fn from(source: &'a Source) -> Self {
        let rest = Self {
            source: spelled(source.spelled()),
            ..Self::default()
        };
        match source.selector() {
            None => rest,
            Some(Selector::Key(key)) => Self {
                key: Some(word(key)),
                ..rest
            },
            Some(Selector::Pattern { regex, first }) => Self {
                pattern: Some(word(regex)),
                first: *first,
                ..rest
            },
            Some(Selector::Lines { start, end }) => Self {
                lines: Some([*start, *end]),
                ..rest
            },
            Some(Selector::Symbol(symbol)) => Self {
                symbol: Some(word(symbol)),
                ..rest
            },
        }
    }
}

impl Watched<'_> {
    pub fn into_watch(self) -> Option<Watch> {
        let selector = match (self.key, self.pattern, self.lines, self.symbol) {
            (None, None, None, None) => None,
            (Some(key), None, None, None) => Some(Selector::Key(owned(key))),
            (None, Some(regex), None, None) => Some(Selector::Pattern {
                regex: owned(regex),
                first: self.first,
            }),
            (None, None, Some([start, end]), None) if 0 < start && start <= end => {
                Some(Selector::Lines { start, end })
            }
            (None, None, None, Some(symbol)) => Some(Selector::Symbol(owned(symbol))),
            _ => return None,
        };
        Some(Watch {
            source: Source::from_spelling(&self.source.0, selector),
            object: parsed(self.object, |hex| Oid::parse(hex))?,
            checksum: parsed(self.source_hash, Sha256::parse)?,
            picked: parsed(self.watched, Digest::parse)?,
        })
    }
}
