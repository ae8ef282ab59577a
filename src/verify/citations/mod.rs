//! Every marker in a snapshot, found by name. Only the files that differ from the last search are
//! searched again.

mod saved;
mod search;

use serde::{Deserialize, Serialize};

pub use search::{Doc, Unread, markers_in, may_be_text};

use crate::filetype::is_frozen;
use crate::ledger::{Fact, Ledger};
use crate::marker::{Kind, Marker};
use crate::repo::{Row, Snapshot, rows_with};
use crate::{Result, Str, parallel};
use saved::Saved;

#[derive(Debug, Clone, Copy)]
pub struct Citation<'a> {
    pub doc: &'a Doc,
    pub marker: &'a Marker,
}

/// Which files are looked at for markers.
#[derive(Debug, Clone, Copy)]
pub enum Reach<'r> {
    Everything,
    Only(&'r [Str]),
    /// Those of `HEAD`. Of what is not committed, only these files and the ones that cite these facts.
    Around(&'r [Fact<'r>], &'r [Str]),
}

pub struct Citations<'a> {
    ledger: &'a Ledger,
    /// See [`Ledger::unusual_documents`].
    unusual: Vec<&'a str>,
    saved: Saved,
    /// The paths for which `saved` does not speak, in order.
    changed: Vec<Str>,
    /// What this run found, by path, documents with no marker too.
    docs: Vec<Doc>,
    by_name: Vec<NamedMarker>,
}

/// A well-formed marker, as the positions of its document and of itself.
#[derive(Serialize, Deserialize)]
struct NamedMarker(Str, u32, u32);

impl Row for NamedMarker {
    const PER_BLOCK: usize = 512;

    fn key(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

fn by_name(docs: &[Doc]) -> Vec<NamedMarker> {
    let mut named = Vec::with_capacity(docs.len());
    for (doc, at) in docs.iter().zip(0..) {
        let sound = doc.markers.iter().zip(0..).filter(|it| is_sound(it.0));
        named.extend(sound.map(|(marker, number)| NamedMarker(marker.name.clone(), at, number)));
    }
    parallel::sort(&mut named, |one, two| one.0.cmp(&two.0));
    named
}

pub fn is_sound(marker: &Marker) -> bool {
    !matches!(marker.kind, Kind::Malformed { .. })
}

impl<'a> Citations<'a> {
    pub fn scan(snapshot: &Snapshot, ledger: &'a Ledger, reach: Reach) -> Result<Self> {
        let unusual = ledger.unusual_documents();
        let (saved, files) = saved::plan(snapshot, &unusual, reach)?;
        let changed = files.iter().map(|(path, _)| path.clone()).collect();
        let docs = search::files(snapshot, &unusual, &files)?;
        let citations = Self {
            by_name: by_name(&docs),
            ledger,
            unusual,
            saved,
            changed,
            docs,
        };
        citations.require_merged(snapshot)?;
        if !matches!(reach, Reach::Only(_)) {
            saved::save(&citations, snapshot)?;
        }
        Ok(citations)
    }

    /// Refuses a conflict in a document that has a marker, or that had one.
    fn require_merged(&self, snapshot: &Snapshot) -> Result<()> {
        for path in &self.changed {
            let Err(unmerged) = snapshot.require_merged(path) else {
                continue;
            };
            let mut attestations = self.ledger.entries().filter_map(|it| it.attestation());
            if self.doc(path).is_some_and(Doc::matters)
                || attestations.any(|it| it.used_in.contains(path))
            {
                return Err(unmerged);
            }
        }
        Ok(())
    }

    /// False for one that `.gitattributes` excludes, a frozen copy, and one that only mentions markers.
    fn counts(&self, doc: &Doc) -> bool {
        let is_known = |name: &Str| self.ledger.fact(name).is_some();
        !doc.excluded
            && (self.is_unusual(&doc.path)
                || !is_frozen(&doc.path)
                    && (doc.mentions.as_ref()).is_none_or(|names| names.iter().any(is_known)))
    }

    pub fn is_unusual(&self, path: &str) -> bool {
        self.unusual.binary_search(&path).is_ok()
    }

    fn is_current(&self, saved: &Doc) -> bool {
        self.changed.binary_search(&saved.path).is_err()
    }

    /// Those of `saved` that still stand, and `found`, in order of path and line.
    fn resolve<'c>(
        &'c self,
        saved: impl IntoIterator<Item = &'c NamedMarker>,
        found: impl IntoIterator<Item = &'c NamedMarker>,
    ) -> Vec<Citation<'c>> {
        let saved = (saved
            .into_iter()
            .map(|it| (self.saved.docs.at(it.1 as usize), it.2)))
        .filter(|(doc, _)| self.is_current(doc));
        let found = found
            .into_iter()
            .map(|it| (&self.docs[it.1 as usize], it.2));
        let cited = saved.chain(found).filter(|(doc, _)| self.counts(doc));
        let mut cited = Vec::from_iter(cited.map(|(doc, number)| Citation {
            doc,
            marker: &doc.markers[number as usize],
        }));
        cited.sort_by_key(|it| (&it.doc.path, it.marker.range.start));
        cited
    }

    /// The well-formed markers of one fact, in order of path and line.
    pub fn of(&self, name: &str) -> Vec<Citation<'_>> {
        let name = name.as_bytes();
        self.resolve(
            self.saved.names.get(name).1,
            rows_with(&self.by_name, name).1,
        )
    }

    /// The markers that are malformed or name no fact, in order of path and line.
    pub fn faulty(&self) -> Vec<Citation<'_>> {
        let known = self.ledger.names();
        // Both are in order of name.
        let is_unknown = || {
            let mut known = known.iter().peekable();
            move |marker: &&NamedMarker| {
                while known.next_if(|name| ***name < *marker.0).is_some() {}
                known.peek().is_none_or(|name| ***name != *marker.0)
            }
        };
        let mut faulty = self.resolve(
            self.saved.names.rows().filter(is_unknown()),
            self.by_name.iter().filter(is_unknown()),
        );
        for doc in self.flawed() {
            let malformed = doc.markers.iter().filter(|marker| !is_sound(marker));
            faulty.extend(malformed.map(|marker| Citation { doc, marker }));
        }
        faulty.sort_by_key(|it| (&it.doc.path, it.marker.range.start));
        faulty
    }

    /// The files that may hold markers which were not seen, in order of path.
    pub fn unread(&self) -> impl Iterator<Item = (&str, Unread)> {
        self.flawed()
            .filter_map(|doc| Some((doc.path.as_str(), doc.unread?)))
    }

    /// The documents, the files that facts name, and the other files that hold markers. One that
    /// `.gitattributes` skips is among them only if it has no marker.
    pub fn docs(&self) -> impl Iterator<Item = &Doc> {
        let all = self.merged(self.saved.docs.rows(), self.docs.iter());
        all.into_iter().filter(|doc| self.counts(doc))
    }

    fn flawed(&self) -> impl Iterator<Item = &Doc> {
        let found = self.docs.iter().filter(|doc| doc.is_flawed());
        let all = self.merged(self.saved.flawed(), found);
        all.into_iter().filter(|doc| self.counts(doc))
    }

    /// Those of `saved` that still stand, and `found`, in order of path.
    fn merged<'c>(
        &self,
        saved: impl Iterator<Item = &'c Doc>,
        found: impl Iterator<Item = &'c Doc>,
    ) -> Vec<&'c Doc> {
        let mut docs = Vec::from_iter(saved.filter(|doc| self.is_current(doc)).chain(found));
        docs.sort_by_key(|doc| &doc.path);
        docs
    }

    pub fn doc(&self, path: &str) -> Option<&Doc> {
        let saved = self.saved.docs.get(path.as_bytes()).1.iter();
        let mut both = (saved.filter(|doc| self.is_current(doc)))
            .chain(rows_with(&self.docs, path.as_bytes()).1);
        both.find(|doc| self.counts(doc))
    }
}
