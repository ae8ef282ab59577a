//! Every marker in a snapshot, found by name.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::ledger::Ledger;
use crate::marker::{self, Kind, Marker};
use crate::repo::{Attributes, Oid, Revision, Snapshot};
use crate::text::Text;
use crate::{Result, Str, filetype};

const CACHE: &str = "documents";
/// Reading this many documents takes longer than saving them all.
const WORTH_SAVING: usize = 32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Doc {
    pub path: Str,
    pub blob: Oid,
    pub markers: Vec<Marker>,
    /// By `.gitattributes`.
    skipped: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Citation<'a> {
    pub doc: &'a Doc,
    pub marker: &'a Marker,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Citations {
    /// Stands for the tree and the registered files that this is the scan of.
    scan_of: Option<Digest>,
    /// By path, those with no marker too: that they have none is worth remembering.
    docs: Vec<Doc>,
    /// Well-formed markers as (document, marker), in order of name.
    by_name: Vec<(u32, u32)>,
    /// Where each name starts in `by_name`.
    #[serde(skip)]
    starts: HashMap<Str, usize>,
}

pub fn markers_in(path: &str, bytes: &[u8]) -> Vec<Marker> {
    if marker::may_hold_markers(bytes) {
        marker::find(path, &Text::decode(bytes).text)
    } else {
        Vec::new()
    }
}

impl Citations {
    pub fn scan(snapshot: &Snapshot, ledger: &Ledger) -> Result<Self> {
        let recorded = ledger
            .entries()
            .iter()
            .filter_map(|entry| entry.attestation())
            .flat_map(|it| &it.used_in);
        // A document of the work tree may not be tracked yet, and so is in no listing.
        let unlisted =
            |path: &&Str| snapshot.revision == Revision::Worktree || !filetype::is_document(path);
        let mut registered: Vec<&Str> = recorded.filter(unlisted).collect();
        registered.sort_unstable();
        registered.dedup();
        let scan_of = snapshot.tree("")?.map(|tree| {
            Digest::of_parts(
                registered
                    .iter()
                    .map(|path| path.as_bytes())
                    .chain([tree.as_bytes()]),
            )
        });
        let saved: Self = snapshot.repo.cached(CACHE).unwrap_or_default();
        if scan_of.is_some() && saved.scan_of == scan_of {
            return Ok(saved.with_starts());
        }
        let mut files = snapshot.list("", &filetype::is_document)?;
        let listed = files.len();
        for path in registered {
            if files[..listed]
                .binary_search_by(|(listed, _)| listed.cmp(path))
                .is_err()
            {
                files.extend(snapshot.get(path)?.map(|node| (path.clone(), node)));
            }
        }
        files.retain(|(_, node)| node.is_file());
        files.sort_by(|one, two| one.0.cmp(&two.0));

        let mut known: HashMap<Str, (Oid, Vec<Marker>)> = saved
            .docs
            .into_iter()
            .map(|doc| (doc.path, (doc.blob, doc.markers)))
            .collect();
        let (mut docs, mut unread) = (Vec::with_capacity(files.len()), Vec::new());
        for (path, node) in files {
            let markers = known
                .remove(&path)
                .filter(|(blob, _)| *blob == node.id)
                .map(|(_, markers)| markers);
            unread.extend(markers.is_none().then_some(docs.len()));
            docs.push(Doc {
                path,
                blob: node.id,
                markers: markers.unwrap_or_default(),
                skipped: false,
            });
        }
        let blobs: Vec<Oid> = unread.iter().map(|at| docs[*at].blob).collect();
        let found = snapshot.repo.read_each_document(&blobs, |at, bytes| {
            Ok(markers_in(&docs[unread[at]].path, bytes))
        })?;
        for (at, markers) in unread.iter().zip(found) {
            docs[*at].markers = markers;
        }
        let mut attributes = Attributes::new(snapshot);
        for doc in docs.iter_mut().filter(|doc| !doc.markers.is_empty()) {
            doc.skipped = attributes.skips(&doc.path)?;
        }

        let citations = Self::index(scan_of, docs);
        let saves_a_walk =
            snapshot.revision == Revision::Head && citations.docs.len() >= WORTH_SAVING;
        if saves_a_walk || unread.len() >= WORTH_SAVING.max(citations.docs.len() / 50) {
            snapshot.repo.cache(CACHE, &citations);
        }
        Ok(citations)
    }

    fn index(scan_of: Option<Digest>, docs: Vec<Doc>) -> Self {
        let mut named = Vec::with_capacity(docs.len());
        for (doc, at) in docs.iter().zip(0..).filter(|(doc, _)| !doc.skipped) {
            let sound = doc
                .markers
                .iter()
                .zip(0..)
                .filter(|(marker, _)| is_sound(marker));
            named.extend(sound.map(|(marker, number)| (marker.name.as_str(), at, number)));
        }
        named.sort();
        let by_name = named
            .into_iter()
            .map(|(_, doc, marker)| (doc, marker))
            .collect();
        Self {
            scan_of,
            docs,
            by_name,
            starts: HashMap::default(),
        }
        .with_starts()
    }

    fn with_starts(self) -> Self {
        let places = self.by_name.iter().enumerate().rev();
        let starts = places
            .map(|(start, at)| (self.at(*at).marker.name.clone(), start))
            .collect();
        Self { starts, ..self }
    }

    fn at(&self, (doc, marker): (u32, u32)) -> Citation<'_> {
        let doc = &self.docs[doc as usize];
        Citation {
            doc,
            marker: &doc.markers[marker as usize],
        }
    }

    /// The well-formed markers of one fact, in order of path and line.
    pub fn of(&self, name: &str) -> Vec<Citation<'_>> {
        let start = self.starts.get(name).copied().unwrap_or(self.by_name.len());
        self.by_name[start..]
            .iter()
            .map(|at| self.at(*at))
            .take_while(|cited| cited.marker.name == name)
            .collect()
    }

    /// Every marker, malformed ones too.
    pub fn all(&self) -> impl Iterator<Item = Citation<'_>> {
        self.docs().flat_map(|doc| {
            doc.markers
                .iter()
                .map(move |marker| Citation { doc, marker })
        })
    }

    /// The documents that were searched. One that `.gitattributes` skips is among them only if it has no marker.
    pub fn docs(&self) -> impl Iterator<Item = &Doc> {
        self.docs.iter().filter(|doc| !doc.skipped)
    }

    pub fn doc(&self, path: &str) -> Option<&Doc> {
        let at = self
            .docs
            .binary_search_by(|doc| doc.path.as_str().cmp(path))
            .ok()?;
        Some(&self.docs[at]).filter(|doc| !doc.skipped)
    }
}

pub fn is_sound(marker: &Marker) -> bool {
    !matches!(marker.kind, Kind::Malformed { .. })
}
