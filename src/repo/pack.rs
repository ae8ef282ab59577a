//! Writes objects: loose when they are few, as one pack when they are many.

use gix::objs::{Data, Kind, Write as _};
use gix::zlib::Compression;
use gix_pack::data::Version;
use gix_pack::data::output::{Count, Entry, bytes::FromEntriesIter};

use super::tree::encode;
use super::{Node, Oid, Repo, Signature};
use crate::Result;
use crate::error::Context;

/// Git's own default for `fetch.unpackLimit`. Loose notes read several times slower than packed.
const WORTH_PACKING: usize = 100;
/// From this size a blob holds many lines, which are mostly alike.
const WORTH_COMPRESSING: usize = 8 << 10;

/// Objects that are stored together, by [`Batch::store`].
pub struct Batch<'r> {
    repo: &'r Repo,
    objects: Vec<(Oid, Kind, Vec<u8>)>,
}

impl<'r> Batch<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            objects: Vec::new(),
        }
    }

    fn add(&mut self, kind: Kind, bytes: Vec<u8>) -> Result<Oid> {
        let id = self.repo.hash(kind, &bytes)?;
        self.objects.push((id, kind, bytes));
        Ok(id)
    }

    pub fn blob(&mut self, bytes: Vec<u8>) -> Result<Oid> {
        self.add(Kind::Blob, bytes)
    }

    /// `entries` are in git's order.
    pub fn tree(&mut self, entries: &[(String, Node)]) -> Result<Oid> {
        self.add(
            Kind::Tree,
            encode(entries.iter().map(|(name, node)| (name.as_str(), *node)))?,
        )
    }

    pub fn commit(
        &mut self,
        tree: Oid,
        parents: &[Oid],
        by: &Signature,
        message: &str,
    ) -> Result<Oid> {
        let parents: String = parents
            .iter()
            .map(|parent| format!("parent {parent}\n"))
            .collect();
        let by = by.header();
        let text = format!("tree {tree}\n{parents}author {by}\ncommitter {by}\n\n{message}");
        self.add(Kind::Commit, text.into_bytes())
    }

    pub fn store(self) -> Result<()> {
        // Only git writes to an object directory that the environment names.
        if self.objects.len() < WORTH_PACKING && !super::open::has_object_overrides() {
            for (id, kind, bytes) in &self.objects {
                let written = self
                    .repo
                    .gix()
                    .objects
                    .write_buf_with_known_id(*kind, bytes, id.0);
                written.context(|| "cannot write to the object database")?;
            }
            return Ok(());
        }
        let pack = self.pack().context(|| "cannot make a pack")?;
        self.repo
            .git(["index-pack", "--stdin"])
            .input(pack)
            .run()
            .map(drop)
    }

    /// No deltas, and no compression of small notes: inflating them would be half of a cold `verify`,
    /// and servers pass packed objects on as they are.
    fn pack(&self) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let mut seen = foldhash::HashSet::default();
        let objects: Vec<_> = self
            .objects
            .iter()
            .filter(|(id, ..)| seen.insert(*id))
            .collect();
        let hash = self.repo.gix().object_hash();
        let entries = objects.iter().map(|(id, kind, bytes)| {
            let level = match *kind == Kind::Blob && bytes.len() >= WORTH_COMPRESSING {
                true => Compression::DEFAULT,
                false => Compression::NONE,
            };
            let (count, data) = (Count::from_data(id.0, None), Data::new(bytes, *kind, hash));
            Ok(vec![Entry::from_data(&count, &data, level)?])
        });
        let (count, mut pack) = (objects.len().try_into()?, Vec::new());
        for written in FromEntriesIter::new(entries, &mut pack, count, Version::V2, hash) {
            written?;
        }
        Ok(pack)
    }
}
