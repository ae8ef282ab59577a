//! Searches files for markers.

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::filetype::{FileType, Role, is_document};
use crate::marker::{self, Marker};
use crate::repo::{Attributes, Node, Oid, Row, Snapshot};
use crate::text::{Text, is_lfs_pointer};
use crate::{Result, Str, parallel};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Doc {
    pub path: Str,
    pub blob: Oid,
    pub markers: Vec<Marker>,
    pub(super) unread: Option<Unread>,
    /// For a source file that may only mention markers: the names of those outside its strings.
    /// It counts if one of them is a fact, or if a fact names the file.
    pub(super) mentions: Option<Vec<Str>>,
    /// By `.gitattributes`.
    pub(super) excluded: bool,
}

impl Row for Doc {
    const PER_BLOCK: usize = 64;

    fn key(&self) -> &[u8] {
        self.path.as_bytes()
    }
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
        }
    }

    /// A document as one citation without a marker sees it.
    pub(in crate::verify) fn with_only(path: Str, blob: Oid, marker: Marker) -> Self {
        Self {
            markers: vec![marker],
            ..Self::unsearched(path, blob, None)
        }
    }

    /// Whether it has a marker, or may.
    pub(super) fn matters(&self) -> bool {
        !self.markers.is_empty() || self.unread.is_some()
    }

    /// Whether it was not read whole, or has a malformed marker.
    pub(super) fn is_flawed(&self) -> bool {
        self.unread.is_some() || !self.markers.iter().all(super::is_sound)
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
        doc.markers.shrink_to_fit();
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
    memchr::memchr(0, bytes).is_some()
        && ["f\0a\0c\0t\0:", "f\0\0\0a\0\0\0c\0\0\0t\0\0\0:"]
            .iter()
            .any(|wide| memmem::find(bytes, wide.as_bytes()).is_some())
}

pub fn may_be_text(path: &str) -> bool {
    FileType::of(path).role != Role::Binary
}

/// Those of `files` that are documents, are `unusual` ones or show a sign of a marker, in order of path.
pub(super) fn files(
    snapshot: &Snapshot,
    unusual: &[&str],
    files: &[(Str, Option<Node>)],
) -> Result<Vec<Doc>> {
    let (repo, mut attributes) = (snapshot.repo, Attributes::new(snapshot));
    let is_expected = |path: &str| is_document(path) || unusual.binary_search(&path).is_ok();
    let search = |path: &Str, blob, bytes: &[u8]| {
        if !marker::may_hold_markers(bytes) && !has_wide_marker(bytes) && !is_expected(path) {
            return Ok(None);
        }
        let is_too_large = bytes.is_empty() && repo.size(blob)? > 0;
        Ok(Some(Doc::search(path, blob, bytes, is_too_large)))
    };
    let not_fetched =
        |path: &Str, blob| Doc::unsearched(path.clone(), blob, Some(Unread::NotFetched));
    let blobs = parallel::each(files, |(path, node)| {
        let is_text = may_be_text(path) || is_expected(path);
        Some(node.filter(|node| is_text && node.is_file())?.id)
    });
    let wanted = (files.iter().zip(blobs)).filter_map(|((path, _), blob)| Some((path, blob?)));
    let (paths, blobs): (Vec<_>, Vec<_>) = wanted.unzip();
    let found = repo.read_each_document_here(&blobs, |at, bytes| match bytes {
        Some(bytes) => search(paths[at], blobs[at], bytes),
        None => Ok(Some(not_fetched(paths[at], blobs[at]))),
    })?;
    #[expect(
        clippy::filter_map_identity,
        reason = "unlike `flatten`, it reuses the memory"
    )]
    let mut docs = Vec::from_iter(found.into_iter().filter_map(|doc| doc));
    // A partial clone fetches what it lacks in one round trip. It can do without a source file.
    let mut missing = Vec::new();
    for doc in docs.extract_if(.., |doc| doc.unread == Some(Unread::NotFetched)) {
        if is_expected(&doc.path) || !attributes.skips(&doc.path)? {
            missing.push(doc);
        }
    }
    repo.want(missing.iter().map(|doc| doc.blob))?;
    docs.extend(missing.extract_if(.., |doc| !is_expected(&doc.path) && !repo.has(doc.blob)));
    let blobs = Vec::from_iter(missing.iter().map(|doc| doc.blob));
    let fetched = repo.read_each_document(&blobs, |at, bytes| {
        search(&missing[at].path, blobs[at], bytes)
    })?;
    docs.extend(fetched.into_iter().flatten());
    docs.sort_by(|one, two| one.path.cmp(&two.path));
    for doc in &mut docs {
        doc.excluded = doc.matters() && attributes.skips(&doc.path)?;
    }
    Ok(docs)
}
