//! BLAKE3 and SHA-256 hashes, written with the prefix that names their algorithm.

use std::fmt;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use sha2::Digest as _;

/// A BLAKE3 hash: `b3:` and 64 hex digits.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Digest(#[serde(with = "raw")] pub [u8; 32]);

/// What `sha256sum` prints, after `sha256:`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sha256(#[serde(with = "raw")] pub [u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(blake3::hash(bytes.as_ref()).into())
    }

    /// Each part follows its length, so that no two lists of parts run together alike.
    pub fn of_parts<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Self {
        let mut joined = Vec::with_capacity(256);
        for part in parts {
            joined.extend((part.as_ref().len() as u64).to_le_bytes());
            joined.extend(part.as_ref());
        }
        Self::of(joined)
    }

    pub fn parse(text: &str) -> Option<Self> {
        unhex(text.strip_prefix("b3:")?).map(Self)
    }

    /// Enough of it to tell a few lines of text apart.
    pub fn short(&self) -> crate::Str {
        self.hex()[..16].into()
    }

    /// As an entry is shown to people, who may type it back.
    pub fn abbreviated(&self) -> crate::Str {
        self.hex()[..7].into()
    }

    pub fn hex(&self) -> String {
        hex(&self.0)
    }
}

impl Sha256 {
    pub fn of(mut content: impl Read) -> io::Result<Self> {
        let (mut hasher, mut buffer) = (sha2::Sha256::new(), [0; 16 << 10]);
        loop {
            match content.read(&mut buffer)? {
                0 => return Ok(Self(hasher.finalize().into())),
                length => hasher.update(&buffer[..length]),
            }
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        unhex(text.strip_prefix("sha256:")?).map(Self)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b3:{}", hex(&self.0))
    }
}

impl fmt::Display for Sha256 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", hex(&self.0))
    }
}

fn hex(bytes: &[u8; 32]) -> String {
    faster_hex::hex_string(bytes)
}

fn unhex(text: &str) -> Option<[u8; 32]> {
    let mut bytes = [0; 32];
    (text.len() == 64 && faster_hex::hex_decode(text.as_bytes(), &mut bytes).is_ok())
        .then_some(bytes)
}

/// Serde walks an array a byte at a time, which is most of the time spent reading the cache.
mod raw {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &[u8; 32], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<[u8; 32], D::Error> {
        <&[u8]>::deserialize(from)?
            .try_into()
            .map_err(Error::custom)
    }
}
