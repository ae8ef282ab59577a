//! `.git/fact/cache/`: results that follow from object ids alone.
//!
//! A file that is missing, torn or from another build reads as empty, and one that cannot be
//! written is not written. So the cache can change how long a verdict takes, and nothing else.
//!
//! A file is any number of parts, then a header that says where they are. Each has a checksum of its
//! own, so that a reader pays only for the parts that it needs.

use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{Repo, locked};

/// Two builds of one version may parse differently, so the binary's own stat is in the key.
static BUILD: LazyLock<String> = LazyLock::new(|| {
    let binary = std::env::current_exe().and_then(std::fs::metadata).ok();
    let stat = binary.map(|binary| (binary.len(), binary.modified().ok()));
    format!("{} {stat:?}", env!("CARGO_PKG_VERSION"))
});

/// Where some bytes are in a file, and their checksum.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Part {
    start: u64,
    length: u64,
    sum: u64,
}

pub struct CacheFile {
    file: Mutex<File>,
    path: PathBuf,
    key: [u8; 32],
}

pub struct CacheWriter {
    /// With how much has been written. Any thread adds parts, so their order is not fixed.
    file: Mutex<(BufWriter<NamedTempFile>, u64)>,
    key: [u8; 32],
}

fn key(name: &str) -> [u8; 32] {
    blake3::hash(format!("{name} {}", *BUILD).as_bytes()).into()
}

fn checksum(key: &[u8; 32], bytes: &[u8]) -> u64 {
    let mut sum = [0; 8];
    sum.copy_from_slice(&blake3::keyed_hash(key, bytes).as_bytes()[..8]);
    u64::from_le_bytes(sum)
}

impl Repo {
    /// The header of the file called `name`, and the file for reading its parts.
    pub fn open_cache<H: DeserializeOwned>(&self, name: &str) -> Option<(H, Arc<CacheFile>)> {
        let path = self.state_dir().join("cache").join(name);
        let mut file = File::open(&path).ok()?;
        let mut ending = [[0; 8]; 2];
        let end = file.seek(SeekFrom::End(-16)).ok()?;
        file.read_exact(ending.as_flattened_mut()).ok()?;
        let [length, sum] = ending.map(u64::from_le_bytes);
        let start = end.checked_sub(length)?;
        let file = CacheFile {
            file: Mutex::new(file),
            path,
            key: key(name),
        };
        Some((file.read(Part { start, length, sum })?, file.into()))
    }

    /// `fill` writes the parts, and returns the header.
    pub fn write_cache<H: Serialize>(
        &self,
        name: &str,
        fill: impl FnOnce(&CacheWriter) -> Option<H>,
    ) {
        let folder = self.state_dir().join("cache");
        let write = || {
            std::fs::create_dir_all(&folder).ok()?;
            let file = BufWriter::with_capacity(64 << 10, NamedTempFile::new_in(&folder).ok()?);
            let writer = CacheWriter {
                file: Mutex::new((file, 0)),
                key: key(name),
            };
            let header = fill(&writer)?;
            let Part { length, sum, .. } = writer.part(&header)?;
            let ending = [length, sum].map(u64::to_le_bytes);
            let (mut file, _) = writer.file.into_inner().ok()?;
            file.write_all(ending.as_flattened()).ok()?;
            let file = file.into_inner().ok()?;
            // Renaming over a file makes ext4 flush the new one first, which a cache does not need.
            let _ = std::fs::remove_file(folder.join(name));
            file.persist(folder.join(name)).ok()
        };
        write();
    }
}

impl CacheFile {
    /// `None` if the part is damaged. The file is then removed, so that the next run writes it anew.
    pub fn read<T: DeserializeOwned>(&self, part: Part) -> Option<T> {
        let bytes = self.bytes(part);
        let sound = bytes.filter(|bytes| checksum(&self.key, bytes) == part.sum);
        let value = sound.and_then(|bytes| postcard::from_bytes(&bytes).ok());
        if value.is_none() {
            let _ = std::fs::remove_file(&self.path);
        }
        value
    }

    fn bytes(&self, part: Part) -> Option<Vec<u8>> {
        let mut bytes = vec![0; part.length.try_into().ok()?];
        let mut file = locked(&self.file);
        file.seek(SeekFrom::Start(part.start)).ok()?;
        file.read_exact(&mut bytes).ok().map(|()| bytes)
    }
}

impl CacheWriter {
    pub fn part(&self, value: &impl Serialize) -> Option<Part> {
        let bytes = postcard::to_extend(value, Vec::with_capacity(16 << 10)).ok()?;
        let (length, sum) = (bytes.len() as u64, checksum(&self.key, &bytes));
        let (file, written) = &mut *locked(&self.file);
        file.write_all(&bytes).ok()?;
        let start = std::mem::replace(written, *written + length);
        Some(Part { start, length, sum })
    }
}
