//! Every marker in a snapshot, found by name.

use foldhash::HashMap;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::filetype::{FileType, Role, is_document, is_frozen};
use crate::ledger::Ledger;
use crate::marker::{self, Kind, Marker};
use crate::repo::{Attributes, Oid, Revision, Snapshot};
use crate::text::{Text, is_lfs_pointer};
use crate::{Result, Str};

const CACHE: &str = "documents";
/// Most of a repository is source with no sign of a marker. Those blobs have a cache of their own,
/// so that checking the same tree again does not load it.
const UNMARKED_CACHE: &str = "unmarked";
/// Reading this many files takes longer than saving them all.
const WORTH_SAVING: usize = 32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Doc {
    pub path: Str,
    pub blob: Oid,
    pub markers: Vec<Marker>,
    unread: Option<Unread>,
    /// For a source file that may only mention markers: the names of those outside its strings.
    /// It counts if one of them is a fact, or if a fact names the file.
    mentions: Option<Vec<Str>>,
    /// By `.gitattributes`.
    excluded: bool,
    /// Excluded, a frozen copy, or it only mentions markers.
    skipped: bool,
}

/// Why a file was not searched, or not all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unread {
    TooLarge,
    /// It holds NUL bytes, as UTF-16 with no byte order mark does.
    NotText,
    /// It has markers, which were read, and bytes that are not UTF-8, which were not.
    PartlyText,
    LfsPointer,
    /// A source file that a partial clone lacks.
    NotFetched,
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
    /// By path, documents with no marker too: that they have none is worth remembering.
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

impl Doc {
    fn unsearched(path: Str, blob: Oid, unread: Option<Unread>) -> Self {
        Self {
            path,
            blob,
            markers: Vec::new(),
            unread,
            mentions: None,
            excluded: false,
            skipped: false,
        }
    }

    /// A document as one citation without a marker sees it.
    pub(super) fn with_only(path: Str, blob: Oid, marker: Marker) -> Self {
        Self {
            markers: vec![marker],
            ..Self::unsearched(path, blob, None)
        }
    }

    /// What is found follows from the path and the bytes alone, so it can be cached.
    fn search(path: &Str, blob: Oid, bytes: &[u8], is_too_large: bool) -> Self {
        let kind = FileType::of(path);
        let mut doc = Self::unsearched(path.clone(), blob, None);
        if kind.role != Role::Document {
            doc.mentions = Some(Vec::new());
        }
        let has_nul = memchr::memchr(0, bytes).is_some();
        if is_too_large || is_lfs_pointer(bytes) {
            doc.unread = Some(if is_too_large {
                Unread::TooLarge
            } else {
                Unread::LfsPointer
            });
        }
        if !has_nul && !marker::may_hold_markers(bytes) {
            return doc;
        }
        let file = Text::decode(bytes);
        let text = &*file.text;
        doc.markers = marker::find(path, text);
        if has_nul && text.contains('\0') {
            let is_wide = has_wide_marker(bytes);
            doc.unread = (is_wide || doc.markers.is_empty()).then_some(Unread::NotText);
            doc.mentions.take_if(|_| is_wide);
            return doc;
        }
        if file.is_lossy() && !doc.markers.is_empty() {
            doc.unread = Some(Unread::PartlyText);
        }
        doc.mentions = doc.mentions.and_then(|_| {
            // In data, such as a notebook or an API's description, the prose is in strings.
            let outside = (doc.markers.iter())
                .filter(|marker| kind.keys.is_some() || !marker.is_quoted(kind, text));
            let is_meant = |marker: &Marker| {
                marker.is_in_own_comment(kind, text) && !marker.is_quoted(kind, text)
            };
            (!doc.markers.iter().any(is_meant))
                .then(|| outside.map(|marker| marker.name.clone()).collect())
        });
        doc
    }
}

/// Whether `fact:` is there in UTF-16 or UTF-32, of either byte order.
fn has_wide_marker(bytes: &[u8]) -> bool {
    ["f\0a\0c\0t\0:", "f\0\0\0a\0\0\0c\0\0\0t\0\0\0:"]
        .iter()
        .any(|wide| memmem::find(bytes, wide.as_bytes()).is_some())
}

impl Citations {
    /// Searches every file, or `only` those, and then keeps nothing in the cache.
    pub fn scan(snapshot: &Snapshot, ledger: &Ledger, only: Option<&[Str]>) -> Result<Self> {
        let attestations = ledger.entries().iter().filter_map(|it| it.attestation());
        let mut registered: Vec<&Str> = attestations
            .flat_map(|it| &it.used_in)
            .filter(|path| {
                snapshot.revision == Revision::Worktree || !is_document(path) || is_frozen(path)
            })
            .collect();
        registered.sort_unstable();
        registered.dedup();
        for path in &registered {
            snapshot.require_merged(path)?;
        }
        let scan_of = snapshot.tree("")?.filter(|_| only.is_none()).map(|tree| {
            let paths = registered.iter().map(|path| path.as_bytes());
            Digest::of_parts(paths.chain([tree.as_bytes()]))
        });
        let is_skipped = |doc: &Doc| {
            doc.excluded
                || is_frozen(&doc.path) && registered.binary_search(&&doc.path).is_err()
                || doc.mentions.as_ref().is_some_and(|names| {
                    registered.binary_search(&&doc.path).is_err()
                        && names.iter().all(|name| ledger.fact(name).is_none())
                })
        };
        let saved = only.is_none().then(|| snapshot.repo.cached(CACHE));
        let saved: Self = saved.flatten().unwrap_or_default();
        if scan_of.is_some()
            && saved.scan_of == scan_of
            && saved.docs.iter().all(|doc| doc.skipped == is_skipped(doc))
        {
            return Ok(saved.with_starts());
        }
        let (mut docs, is_worth_saving) = search(snapshot, &registered, saved.docs, only)?;
        let mut attributes = Attributes::new(snapshot);
        for doc in &mut docs {
            let matters = !doc.markers.is_empty() || doc.unread.is_some();
            doc.excluded = matters && attributes.skips(&doc.path)?;
            doc.skipped = is_skipped(doc);
            if matters && !doc.skipped {
                snapshot.require_merged(&doc.path)?;
            }
        }
        let is_whole = (docs.iter()).all(|doc| doc.unread != Some(Unread::NotFetched));
        let citations = Self::index(scan_of.filter(|_| is_whole), docs);
        if is_worth_saving {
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

    /// The files that may hold markers which were not seen, in order of path.
    pub fn unread(&self) -> impl Iterator<Item = (&str, Unread)> {
        self.docs()
            .filter_map(|doc| Some((doc.path.as_str(), doc.unread?)))
    }

    /// The documents, the files that facts name, and the other files that hold markers. One that
    /// `.gitattributes` skips is among them only if it has no marker.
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

/// The files that are documents, are `registered` or show a sign of a marker, in order of path;
/// and whether finding them took long enough to save them.
fn search(
    snapshot: &Snapshot,
    registered: &[&Str],
    saved: Vec<Doc>,
    only: Option<&[Str]>,
) -> Result<(Vec<Doc>, bool)> {
    let repo = snapshot.repo;
    let is_text = |path: &str| FileType::of(path).role != Role::Binary;
    let mut files = Vec::new();
    for path in only.into_iter().flatten().filter(|path| is_text(path)) {
        files.extend(snapshot.get(path)?.map(|node| (path.clone(), node)));
    }
    if only.is_none() {
        files = snapshot.list("", &is_text)?;
    }
    let listed = files.len();
    for path in registered {
        if (files[..listed].binary_search_by(|(listed, _)| listed.cmp(path))).is_err() {
            files.extend(snapshot.get(path)?.map(|node| ((*path).clone(), node)));
        }
    }
    let is_expected = |path: &Str| is_document(path) || registered.binary_search(&path).is_ok();

    let searched = saved
        .into_iter()
        .filter(|doc| doc.unread != Some(Unread::NotFetched));
    let mut saved: HashMap<Str, Doc> = searched.map(|doc| (doc.path.clone(), doc)).collect();
    let were_unmarked: Vec<Oid> = repo.cached(UNMARKED_CACHE).unwrap_or_default();
    let (mut docs, mut unmarked, mut new) = (Vec::new(), Vec::new(), Vec::new());
    let (mut missing, mut attributes) = (Vec::new(), Attributes::new(snapshot));
    for (path, node) in files.into_iter().filter(|(_, node)| node.is_file()) {
        if let Some(doc) = saved.remove(&path).filter(|doc| doc.blob == node.id) {
            docs.push(doc);
        } else if is_expected(&path) {
            new.push((path, node.id));
        } else if were_unmarked.binary_search(&node.id).is_ok() {
            unmarked.push(node.id);
        } else if repo.has(node.id) {
            new.push((path, node.id));
        } else if !attributes.skips(&path)? {
            missing.push((path, node.id));
        }
    }
    repo.want(missing.iter().map(|(_, blob)| *blob))?;
    new.extend(missing.extract_if(.., |(_, blob)| repo.has(*blob)));
    let not_fetched = |(path, blob)| Doc::unsearched(path, blob, Some(Unread::NotFetched));
    docs.extend(missing.into_iter().map(not_fetched));
    let blobs: Vec<Oid> = new.iter().map(|(_, blob)| *blob).collect();
    let found = repo.read_each_document(&blobs, |at, bytes| {
        let (path, blob) = &new[at];
        if !is_expected(path) && !marker::may_hold_markers(bytes) && !has_wide_marker(bytes) {
            return Ok(None);
        }
        let is_too_large = bytes.is_empty() && repo.size(*blob)? > 0;
        Ok(Some(Doc::search(path, *blob, bytes, is_too_large)))
    })?;
    for (blob, doc) in blobs.into_iter().zip(found) {
        match doc {
            Some(doc) => docs.push(doc),
            None => unmarked.push(blob),
        }
    }
    docs.sort_by(|one, two| one.path.cmp(&two.path));

    // In a small repository, reading everything is quicker than saving anything.
    let is_much = only.is_none() && new.len() >= WORTH_SAVING.max(listed / 50);
    if is_much {
        unmarked.sort_unstable();
        repo.cache(UNMARKED_CACHE, &unmarked);
    }
    let saves_a_walk =
        only.is_none() && snapshot.revision == Revision::Head && listed >= WORTH_SAVING;
    Ok((docs, is_much || saves_a_walk))
}

pub fn is_sound(marker: &Marker) -> bool {
    !matches!(marker.kind, Kind::Malformed { .. })
}
