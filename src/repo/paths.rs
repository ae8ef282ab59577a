//! Paths as typed, relative to the current directory, and as stored, relative to the root.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use super::Repo;
use crate::error::Context;
use crate::text::brief;
use crate::{Error, Result, Str};

impl Repo {
    /// The stored form of a path that the user typed. Links are followed: a link's blob holds only
    /// its target's name, so watching it would never notice a change.
    pub fn stored_path(&self, typed: impl AsRef<Path>) -> Result<Str> {
        self.stored_path_from(&self.cwd, typed.as_ref())
    }

    /// The same for a path that is written relative to the root, as in an import.
    pub fn stored_path_from_root(&self, typed: &str) -> Result<Str> {
        self.stored_path_from(self.root()?, typed.as_ref())
    }

    fn stored_path_from(&self, base: &Path, typed: &Path) -> Result<Str> {
        let shown = typed.to_string_lossy();
        let (root, base) = match &self.root {
            Some(root) => (root.as_path(), base),
            None => (self.cwd.as_path(), self.cwd.as_path()),
        };
        let mut whole = PathBuf::new();
        for part in base.join(typed).components() {
            match part {
                Component::ParentDir => drop(whole.pop()),
                other => whole.push(other),
            }
        }
        // The end of the path may be gone, or a glob.
        let real = whole.ancestors().find_map(|known| {
            Some(
                dunce::canonicalize(known)
                    .ok()?
                    .join(whole.strip_prefix(known).ok()?),
            )
        });
        let Some(inside) = real
            .as_deref()
            .and_then(|real| real.strip_prefix(root).ok())
        else {
            return Err(
                Error::new(format!("{} is outside the repository", brief(&shown))).with_help(
                    "name a file in it, or use --source external:LABEL for what git cannot watch",
                ),
            );
        };
        let parts: Option<Vec<&str>> = inside.iter().map(|part| part.to_str()).collect();
        match parts.map(|parts| parts.join("/")) {
            Some(path) if path.is_empty() || is_plain(&path) => Ok(path.into()),
            Some(_) => Err(Error::new(format!(
                "{} is not a path that git can track",
                brief(&shown)
            ))
            .with_help("name a file of the work tree")),
            None => Err(
                Error::new(format!("the name {} is not UTF-8", brief(&shown)))
                    .with_help("rename the file"),
            ),
        }
    }

    /// Where the work tree has the stored `path`.
    pub fn on_disk(&self, path: &str) -> Result<PathBuf> {
        Ok(self.root()?.join(to_native(path)?))
    }

    /// A stored path as the user would type it here, for suggested commands.
    pub fn typed_path(&self, stored: &str) -> String {
        let here = self
            .root
            .as_ref()
            .and_then(|root| self.cwd.strip_prefix(root).ok());
        let mut up = here.iter().flat_map(|here| here.iter()).peekable();
        let mut down = stored.split('/').peekable();
        while down
            .next_if(|part| up.peek().is_some_and(|folder| folder == part))
            .is_some()
        {
            up.next();
        }
        let typed = up.map(|_| "..").chain(down).collect::<Vec<_>>().join("/");
        // It must not be taken for a flag.
        if typed.is_empty() || typed.starts_with('-') {
            format!("./{typed}")
        } else {
            typed
        }
    }
}

const ESCAPE: char = char::REPLACEMENT_CHARACTER;

/// A file's name as text. A byte that is not UTF-8 becomes U+FFFD and two hex digits, so that two
/// names never read alike, and [`to_bytes`] finds the file again.
pub(super) fn to_text(name: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(name)
        && *to_bytes(text) == *name
    {
        return text.into();
    }
    let escaped = |bytes: &[u8]| -> String {
        bytes
            .iter()
            .map(|byte| format!("{ESCAPE}{byte:02X}"))
            .collect()
    };
    let parts = name.utf8_chunks().map(|part| {
        part.valid()
            .replace(ESCAPE, &escaped("\u{fffd}".as_bytes()))
            + &escaped(part.invalid())
    });
    parts.collect::<String>().into()
}

pub(super) fn to_bytes(path: &str) -> Cow<'_, [u8]> {
    if path.is_ascii() {
        return path.as_bytes().into();
    }
    let mut parts = path.split(ESCAPE);
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        // Never ASCII, or an escape could spell `..` or `.git`.
        match part
            .get(..2)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok())
        {
            Some(byte @ 0x80..) => bytes.extend([&[byte], &part.as_bytes()[2..]].concat()),
            _ => bytes.extend(format!("{ESCAPE}{part}").bytes()),
        }
    }
    bytes.into()
}

/// A stored path as the system spells it, still relative to the root.
pub(super) fn to_native(path: &str) -> Result<PathBuf> {
    gix::path::from_bstring(to_bytes(path).into_owned())
        .context(|| format!("this system cannot name {}", brief(path)))
}

/// Whether `path` stays inside the work tree and out of `.git`, as far as its spelling tells.
pub(super) fn is_plain(path: &str) -> bool {
    let odd = |part: &str| matches!(part, "" | "." | "..") || part.eq_ignore_ascii_case(".git");
    !(path.split('/').any(odd)
        || path.contains('\0')
        || cfg!(windows) && path.contains(['\\', ':']))
}

/// Whether no part of this absolute path is a link.
pub(super) fn is_real(path: &Path) -> bool {
    dunce::canonicalize(path).is_ok_and(|real| real == path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_has_a_text_of_its_own() {
        assert_eq!(to_text(b"caf\xe9.md"), "caf\u{fffd}E9.md");
        for name in ["año", "a\u{fffd}", "\u{fffd}2E\u{fffd}2E"] {
            assert_eq!(to_text(name.as_bytes()), name);
        }
        for name in [
            &b"\xff\xfe/\xe9"[..],
            "caf\u{fffd}E9".as_bytes(),
            b"\xef\xbf\xbd\xe9",
        ] {
            assert_eq!(to_bytes(&to_text(name)), name);
        }
    }
}
