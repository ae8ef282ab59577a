//! A short cut for reading thousands of small loose objects, as a ledger has before `git gc`.
//!
//! gix maps each file and makes a new decompressor for it. Threads then queue in the kernel, and
//! glibc before 2.38 does not reuse the decompressors' memory, which is 50 kB an object.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use gix::zlib::{Inflate, Status};

use super::{Oid, Repo};

const SMALL: usize = 64 << 10;

pub(super) struct LooseReader {
    folder: PathBuf,
    compressed: Vec<u8>,
    inflated: Vec<u8>,
}

impl LooseReader {
    pub fn new(repo: &Repo) -> Self {
        Self {
            folder: repo.gix().objects.store_ref().path().to_owned(),
            compressed: Vec::new(),
            inflated: Vec::new(),
        }
    }

    /// `None` for an object that is large, damaged or elsewhere, which is left to gix.
    pub fn read(&mut self, id: Oid, inflate: &mut Inflate) -> Option<&[u8]> {
        let hex = id.to_string();
        let file = File::open(self.folder.join(&hex[..2]).join(&hex[2..])).ok()?;
        self.compressed.clear();
        file.take(SMALL as u64)
            .read_to_end(&mut self.compressed)
            .ok()?;
        self.inflated.resize(SMALL, 0);
        inflate.reset();
        let (status, _, end) = inflate.once(&self.compressed, &mut self.inflated).ok()?;
        let (_, size, start) = gix::objs::decode::loose_header(&self.inflated[..end]).ok()?;
        let content = &self.inflated[start..end];
        (status == Status::StreamEnd && content.len() as u64 == size).then_some(content)
    }
}
