//! From a file or an input to the facts that have to do with it, so that nobody has to read every
//! entry to find them. A link says that some entry, on some branch, names the thing.

use serde::{Deserialize, Serialize};

use super::{Entry, Source, Trace};
use crate::filetype::{is_document, is_frozen};
use crate::repo::Row;
use crate::{Str, glob};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target<'a> {
    /// A file or directory that a check of the fact may read, other than for its markers.
    Path(&'a str),
    /// A fact that it is computed from, or depends on.
    Input(&'a str),
    /// A file that cites it with a marker, and that would not be searched for one otherwise.
    UnusualDocument(&'a str),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Link {
    key: Str,
    pub fact: Str,
}

impl Row for Link {
    const PER_BLOCK: usize = 128;

    fn key(&self) -> &[u8] {
        self.key.as_bytes()
    }
}

impl Target<'_> {
    pub fn key(self) -> Str {
        let (kind, text) = match self {
            Self::Path(path) => ('p', path.trim_end_matches('/')),
            Self::Input(name) => ('i', name),
            Self::UnusualDocument(path) => ('u', path),
        };
        let mut key = Str::with_capacity(1 + text.len());
        key.push(kind);
        key + text
    }
}

impl Link {
    /// The path or name that it leads from.
    pub fn target(&self) -> &str {
        &self.key[1..]
    }
}

/// Sorted. `entries` are in order of name.
pub(super) fn among(entries: &[Entry]) -> Vec<Link> {
    let (mut links, mut keys) = (Vec::with_capacity(entries.len()), Vec::new());
    for same in entries.chunk_by(|one, two| one.name == two.name) {
        for entry in same {
            targets(entry, &mut |target| keys.push(target));
        }
        keys.sort_unstable();
        keys.dedup();
        links.extend(keys.drain(..).map(|target| Link {
            key: target.key(),
            fact: same[0].name.clone(),
        }));
    }
    links.sort();
    links.dedup();
    links
}

fn targets<'a>(entry: &'a Entry, found: &mut impl FnMut(Target<'a>)) {
    let traces = entry.carried_by.iter().filter_map(Trace::path);
    let alongside = entry.alongside.iter().map(|line| line.path.as_str());
    (traces.chain(alongside)).for_each(|path| found(Target::Path(path)));
    let Some(it) = entry.attestation() else {
        return;
    };
    let sources = (it.state_after_write.iter().map(|watch| &watch.source)).chain(it.rests_on());
    let anchors = it.anchors.iter().map(|anchor| glob::scope(&anchor.doc));
    let moved = it.moved.iter().map(|(from, _)| from.as_str());
    let paths = sources.filter_map(Source::path).chain(anchors).chain(moved);
    paths.for_each(|path| found(Target::Path(path)));
    (it.inputs.iter()).for_each(|(name, _)| found(Target::Input(name)));
    let unusual = (it.used_in.iter()).filter(|doc| !is_document(doc) || is_frozen(doc));
    unusual.for_each(|doc| found(Target::UnusualDocument(doc)));
}
