//! Reads many small objects from packs, in the order in which they lie there.

use gix::objs::Kind;
use gix::odb::pack::data::decode::entry::ResolvedBase;
use gix::odb::pack::data::{Entry, entry::Header};
use gix::odb::pack::{Bundle, cache::lru::MemoryCappedHashmap};
use gix::zlib::{Inflate, Status};

use super::PACK_CACHE;
use crate::text::FILE_LIMIT;

/// Zlib takes its fast path only while there is room for its longest match.
const SPARE_ROOM: usize = 320;

pub(super) struct PackReader {
    /// The last object that was stored whole. Git puts an object's deltas right after it, and gix
    /// would inflate it again for each of them.
    whole: Vec<u8>,
    /// Its pack and its offset there.
    whole_at: Option<(usize, u64)>,
    resolved: Vec<u8>,
    cache: MemoryCappedHashmap,
}

impl PackReader {
    pub fn new() -> Self {
        Self {
            whole: Vec::new(),
            whole_at: None,
            resolved: Vec::new(),
            cache: MemoryCappedHashmap::new(PACK_CACHE),
        }
    }

    /// `None` for an object that is past the limit for files that are parsed, or is damaged. The
    /// ordinary way of reading then says which.
    pub fn read(
        &mut self,
        packs: &[Bundle],
        (number, offset): (usize, u64),
        inflate: &mut Inflate,
    ) -> Option<&[u8]> {
        let Bundle { pack, index } = &packs[number];
        let mut entry = pack.entry(offset).ok().filter(is_small)?;
        if !entry.header.is_delta() {
            return self.inflate_whole(packs, number, &entry, inflate);
        }
        let mut base: Option<(Kind, usize)> = None;
        if let Header::OfsDelta { base_distance } = entry.header
            && let Ok(stored) = pack.entry(entry.checked_base_pack_offset(base_distance)?)
            && let Some(kind) = stored.header.as_kind().filter(|_| is_small(&stored))
        {
            base = Some((
                kind,
                self.inflate_whole(packs, number, &stored, inflate)?.len(),
            ));
            // Gix lets its caller supply a base only if that is named by an id.
            entry.header = Header::RefDelta {
                base_id: pack.object_hash().null(),
            };
        }
        let supply = |id: &gix::oid, out: &mut Vec<u8>| {
            let Some((kind, end)) = base else {
                let found = index.lookup(id).map(|at| index.pack_offset_at_index(at));
                return found
                    .map(|at| pack.entry(at).map(ResolvedBase::InPack))
                    .transpose();
            };
            out.clear();
            out.extend_from_slice(&self.whole[..end]);
            Ok(Some(ResolvedBase::OutOfPack { kind, end }))
        };
        (pack.decode_entry(entry, &mut self.resolved, inflate, &supply, &mut self.cache)).ok()?;
        // A small delta can still make a large object, though none over `core.bigFileThreshold`.
        Some(&self.resolved[..]).filter(|bytes| bytes.len() <= FILE_LIMIT)
    }

    fn inflate_whole(
        &mut self,
        packs: &[Bundle],
        number: usize,
        entry: &Entry,
        inflate: &mut Inflate,
    ) -> Option<&[u8]> {
        let (pack, size) = (&packs[number].pack, entry.decompressed_size as usize);
        let at = Some((number, entry.data_offset));
        if self.whole_at != at {
            self.whole_at = None;
            self.whole.resize(size + SPARE_ROOM, 0);
            inflate.reset();
            let rest = pack.entry_slice(entry.data_offset..pack.pack_end() as u64)?;
            let (status, _, written) = inflate.once(rest, &mut self.whole).ok()?;
            self.whole_at = at.filter(|_| status == Status::StreamEnd && written == size);
        }
        self.whole_at.map(|_| &self.whole[..size])
    }
}

fn is_small(entry: &Entry) -> bool {
    entry.decompressed_size <= FILE_LIMIT as u64
}
