//! How a line spells its traces.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::watch::Watched;
use super::word::{Word, all_owned, owned, spelled, word, words};
use crate::digest::Digest;
use crate::ledger::{Trace, Watch};

/// One part of the change of files that an entry goes with.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", bound(deserialize = "'de: 'a"))]
pub enum Traced<'a> {
    Gone(Watched<'a>),
    Created(Watched<'a>),
    Picked {
        before: Word<'a>,
        after: Watched<'a>,
    },
    Lines {
        path: Word<'a>,
        added: Vec<Word<'a>>,
        removed: Vec<Word<'a>>,
    },
    Unmarked {
        doc: Word<'a>,
        passages: Vec<Word<'a>>,
        deleted: Vec<Word<'a>>,
    },
    Unanchored {
        doc: Word<'a>,
        ids: Vec<Word<'a>>,
    },
}

impl<'a> From<&'a Trace> for Traced<'a> {
    fn from(trace: &'a Trace) -> Self {
        match trace {
            Trace::Gone(source) => Self::Gone(source.into()),
            Trace::Created(source) => Self::Created(source.into()),
            Trace::Picked {
                source,
                before,
                after,
            } => Self::Picked {
                before: spelled(before),
                after: Watched {
                    watched: Some(spelled(after)),
                    ..source.into()
                },
            },
            Trace::Lines {
                path,
                added,
                removed,
            } => Self::Lines {
                path: word(path),
                added: words(added),
                removed: words(removed),
            },
            Trace::Unmarked {
                doc,
                passages,
                deleted,
            } => Self::Unmarked {
                doc: word(doc),
                passages: words(passages),
                deleted: words(deleted),
            },
            Trace::Unanchored { doc, ids } => Self::Unanchored {
                doc: word(doc),
                ids: words(ids),
            },
        }
    }
}

impl Traced<'_> {
    pub fn into_trace(self) -> Option<Trace> {
        Some(match self {
            Self::Gone(it) => Trace::Gone(it.into_watch()?.source),
            Self::Created(it) => Trace::Created(it.into_watch()?.source),
            Self::Picked { before, after } => {
                let Watch { source, picked, .. } = after.into_watch()?;
                Trace::Picked {
                    source,
                    before: Digest::parse(&before.0)?,
                    after: picked?,
                }
            }
            Self::Lines {
                path,
                added,
                removed,
            } => Trace::Lines {
                path: owned(path),
                added: all_owned(added),
                removed: all_owned(removed),
            },
            Self::Unmarked {
                doc,
                passages,
                deleted,
            } => Trace::Unmarked {
                doc: owned(doc),
                passages: all_owned(passages),
                deleted: all_owned(deleted),
            },
            Self::Unanchored { doc, ids } => Trace::Unanchored {
                doc: owned(doc),
                ids: all_owned(ids),
            },
        })
    }
}
