//! Reads objects: one at a time, or many in the order that their packs make cheap.

use std::io::Read;
use std::sync::{Mutex, OnceLock};

use foldhash::{HashMap, HashSet};
use gix::objs::{Find, FindHeader, Kind};
use gix::odb::pack::Bundle;

use super::loose::LooseReader;
use super::packed::PackReader;
use super::{Oid, Repo, locked};
use crate::command::Command;
use crate::error::Context;
use crate::progress::Stage;
use crate::text::FILE_LIMIT;
use crate::{Error, Result, parallel};

/// Below this many objects, opening every pack a second time costs more than the order saves.
const WORTH_ORDERING: usize = 128;

#[derive(Default)]
pub(super) struct Unstored {
    /// Content of the work tree that is in no object yet. Reading must not write objects.
    unsaved: Mutex<HashMap<Oid, Vec<u8>>>,
    /// The sizes of such content that is too large to hold.
    unheld: Mutex<HashMap<Oid, u64>>,
    fetch_from: OnceLock<String>,
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    /// Empty at a shallow boundary.
    pub parents: Vec<Oid>,
    /// The committer's, in seconds.
    pub time: i64,
    /// Whether it has parents that this shallow clone lacks.
    pub cut: bool,
}

impl Repo {
    /// From now on, objects that a partial clone lacks are fetched instead of being an error.
    pub fn fetch_missing_from(&self, remote: &str) {
        self.objects.fetch_from.get_or_init(|| remote.to_owned());
    }

    /// Fetches those of `ids` that are missing in one round trip, where fetching is allowed.
    pub fn want(&self, ids: impl IntoIterator<Item = Oid>) -> Result<()> {
        let Some(remote) = self.objects.fetch_from.get() else {
            return Ok(());
        };
        let missing = ids.into_iter().filter(|id| !self.has(*id));
        let missing: Vec<_> = missing.map(|id| id.to_string()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        self.fetch_objects(remote, &missing)
    }

    pub fn has(&self, id: Oid) -> bool {
        self.is_ours(id)
            && (self.gix().has_object(id.0) || locked(&self.objects.unsaved).contains_key(&id))
    }

    /// An id in a note may be of the other hash function, which gix does not expect.
    fn is_ours(&self, id: Oid) -> bool {
        id.0.kind() == self.gix().object_hash()
    }

    pub fn read(&self, id: Oid) -> Result<Vec<u8>> {
        if let Some(bytes) = locked(&self.objects.unsaved).get(&id) {
            return Ok(bytes.clone());
        }
        if id.0.is_empty_tree() || id.0.is_empty_blob() {
            return Ok(Vec::new());
        }
        self.present(id, || {
            let mut bytes = Vec::new();
            let length = self
                .gix()
                .objects
                .try_find(&id.0, &mut bytes)?
                .map(|found| found.data.len());
            Ok(length.map(|length| {
                bytes.truncate(length);
                bytes
            }))
        })
    }

    /// A document's content. One that is past the limit for files that are parsed reads as empty.
    pub fn read_document(&self, id: Oid) -> Result<Vec<u8>> {
        if self.size(id)? > FILE_LIMIT as u64 {
            return Ok(Vec::new());
        }
        self.read(id)
    }

    pub fn size(&self, id: Oid) -> Result<u64> {
        if let Some(bytes) = locked(&self.objects.unsaved).get(&id) {
            return Ok(bytes.len() as u64);
        }
        if let Some(size) = locked(&self.objects.unheld).get(&id) {
            return Ok(*size);
        }
        if id.0.is_empty_blob() {
            return Ok(0);
        }
        self.present(id, || {
            Ok(self
                .gix()
                .objects
                .try_header(&id.0)?
                .map(|header| header.size))
        })
    }

    /// A ref outside `refs/heads/` may name any kind of object.
    pub fn is_commit(&self, id: Oid) -> Result<bool> {
        self.present(id, || {
            let header = self.gix().objects.try_header(&id.0)?;
            Ok(header.map(|header| header.kind == Kind::Commit))
        })
    }

    fn present<T>(&self, id: Oid, find: impl Fn() -> gix::Result<Option<T>>) -> Result<T> {
        let find = || find().context(|| format!("cannot read object {id}"));
        if let Some(found) = find()? {
            return Ok(found);
        }
        self.want([id])?;
        find()?.ok_or_else(|| {
            let error = Error::could_not_look(format!(
                "could not check: object {id} is missing from this clone"
            ));
            match self.promisor() {
                Some(_) => error.suggest("fetch what this partial clone needs", Command::Sync),
                None => error.with_help("run `git fsck`"),
            }
        })
    }

    /// `work` on the position and content of each of `ids`; the results are in the same order.
    pub fn read_each<R: Send>(
        &self,
        ids: &[Oid],
        work: impl Fn(usize, &[u8]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.want(ids.iter().copied())?;
        let read = |repo: &Self, id| repo.read(id).map(Some);
        self.sweep(ids, read, |at, bytes| work(at, bytes.unwrap_or_default()))
    }

    /// The same, reading as [`Repo::read_document`] does.
    pub fn read_each_document<R: Send>(
        &self,
        ids: &[Oid],
        work: impl Fn(usize, &[u8]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.want(ids.iter().copied())?;
        let read = |repo: &Self, id| repo.read_document(id).map(Some);
        self.sweep(ids, read, |at, bytes| work(at, bytes.unwrap_or_default()))
    }

    /// The same, but one that this clone lacks is `None`, and is not fetched.
    pub fn read_each_document_here<R: Send>(
        &self,
        ids: &[Oid],
        work: impl Fn(usize, Option<&[u8]>) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let read = |repo: &Self, id| repo.has(id).then(|| repo.read_document(id)).transpose();
        self.sweep(ids, read, work)
    }

    /// `read` is for the objects that no short cut finds, or that are past the limit for files that are parsed.
    fn sweep<R: Send>(
        &self,
        ids: &[Oid],
        read: fn(&Self, Oid) -> Result<Option<Vec<u8>>>,
        work: impl Fn(usize, Option<&[u8]>) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let plainly = |at: usize| work(at, read(self, ids[at])?.as_deref());
        if ids.len() < WORTH_ORDERING {
            return (0..ids.len()).map(plainly).collect();
        }
        let packs = self.packs();
        let places = parallel::map(ids, |id| {
            Ok(packs.iter().enumerate().find_map(|(number, pack)| {
                let entry = pack.index.lookup(id.0)?;
                Some((number, pack.index.pack_offset_at_index(entry)))
            }))
        })?;
        let mut order: Vec<_> = places.into_iter().zip(0_usize..).collect();
        parallel::sort(&mut order, Ord::cmp);
        let stage = Stage::new("reading objects", ids.len());
        let results = Vec::from_iter(ids.iter().map(|_| Mutex::new(None)));
        parallel::runs(&order, |run| {
            let mut inflate = gix::zlib::Inflate::default();
            let (mut packed, mut loose) = (PackReader::new(), LooseReader::new(self));
            for &(place, at) in run {
                stage.tick();
                let found = match place {
                    Some(place) => packed.read(&packs, place, &mut inflate),
                    None => loose.read(ids[at], &mut inflate),
                };
                *locked(&results[at]) = Some(match found {
                    Some(bytes) => work(at, Some(bytes))?,
                    None => plainly(at)?,
                });
            }
            Ok(())
        })?;
        let results = results.into_iter().filter_map(|it| it.into_inner().ok()?);
        Ok(results.collect())
    }

    /// Only a short cut: whatever is not found in these is read the ordinary way. They are
    /// opened for each sweep, so that the pages it touched are given back after it.
    fn packs(&self) -> Vec<Bundle> {
        let folder = self.gix().objects.store_ref().path().join("pack");
        let files = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| file.path());
        let indexes = files.filter(|path| path.extension().is_some_and(|end| end == "idx"));
        let mut packs: Vec<_> = indexes
            .filter_map(|path| Bundle::at(path, self.gix().object_hash()).ok())
            .collect();
        packs.sort_by_key(|pack| std::cmp::Reverse(pack.index.num_objects()));
        packs
    }

    pub(super) fn hash(&self, kind: Kind, bytes: &[u8]) -> Result<Oid> {
        let id = gix::objs::compute_hash(self.gix().object_hash(), kind, bytes);
        id.map(Oid).context(|| "cannot hash an object")
    }

    /// The id of a blob of `bytes`, which this process can then read without its being stored.
    pub fn remember(&self, bytes: Vec<u8>) -> Result<Oid> {
        let id = self.blob_id(&bytes)?;
        locked(&self.objects.unsaved).insert(id, bytes);
        Ok(id)
    }

    /// The id of a blob that is too large to hold, of which this process then knows the size.
    pub(super) fn remember_size(&self, content: &mut dyn Read, size: u64) -> gix::Result<Oid> {
        let (progress, stop) = (&mut gix::progress::Discard, &false.into());
        let hash = self.gix().object_hash();
        let id = gix::objs::compute_stream_hash(hash, Kind::Blob, content, size, progress, stop)?;
        locked(&self.objects.unheld).insert(Oid(id), size);
        Ok(Oid(id))
    }

    /// An id that stands for a file too large to parse, and tells nothing of its content.
    pub(super) fn remember_unread(&self, path: &str, size: u64) -> Result<Oid> {
        let id = self.hash(Kind::Tag, format!("{path} {size}").as_bytes())?;
        locked(&self.objects.unheld).insert(id, size);
        Ok(id)
    }

    pub fn blob_id(&self, bytes: &[u8]) -> Result<Oid> {
        self.hash(Kind::Blob, bytes)
    }

    pub fn commit(&self, id: Oid) -> Result<Commit> {
        Ok(self.commit_with_message(id)?.0)
    }

    pub fn commit_with_message(&self, id: Oid) -> Result<(Commit, Vec<u8>)> {
        let bytes = self.read(id)?;
        let parsed = gix::objs::CommitRef::from_bytes(&bytes, id.0.kind());
        let parsed = parsed.context(|| format!("{id} is not a readable commit"))?;
        let cut = !parsed.parents.is_empty() && self.shallow_boundary().contains(&id);
        let commit = Commit {
            id,
            tree: Oid(parsed.tree()),
            parents: parsed.parents().filter(|_| !cut).map(Oid).collect(),
            time: parsed
                .committer()
                .map_or(0, |committer| committer.seconds()),
            cut,
        };
        Ok((commit, parsed.message.to_vec()))
    }

    /// The commits whose parents a shallow clone lacks.
    pub fn shallow_boundary(&self) -> &HashSet<Oid> {
        self.shallow.get_or_init(|| {
            let commits = self.gix().shallow_commits().ok().flatten();
            commits
                .iter()
                .flat_map(|commits| commits.iter())
                .map(|id| Oid(*id))
                .collect()
        })
    }
}
