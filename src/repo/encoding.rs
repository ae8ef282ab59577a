//! Files with a `working-tree-encoding`. Git converts them, since only it knows every name that
//! this system's iconv takes.

use std::ffi::OsStr;
use std::path::Path;

use tempfile::TempDir;

use super::Repo;
use super::git::Git;
use super::scratch::Scratch;
use crate::error::Context;
use crate::text::brief;
use crate::{Error, Result};

/// Turns a file's bytes on disk into bytes that `Text::decode` reads, and back. Unlike git's
/// filters it leaves line ends alone, so that an edit changes nothing else.
#[derive(Default)]
pub struct DiskEncoding(Option<(String, TempDir)>);

impl DiskEncoding {
    /// For the file that holds `bytes` in the encoding `name`.
    pub(super) fn new(name: &str, bytes: &[u8]) -> Result<Self> {
        // `Text` reads these itself, and keeps a byte order that git would change.
        let is_utf16 = name.to_uppercase().replace('-', "").starts_with("UTF16");
        if is_utf16 && matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Ok(Self(None));
        }
        let folder = temporary_folder()?;
        let rule = format!("* -text -ident -filter working-tree-encoding={name}\n");
        Scratch::init(folder.path())?.write(".git/info/attributes", &rule)?;
        let encoding = Self(Some((name.to_owned(), folder)));
        // In some encodings a character has two spellings.
        if encoding.encode(&encoding.decode(bytes)?)? != bytes {
            return Err(Error::new(format!(
                "it would not be the same after a conversion from {} and back",
                brief(name)
            ))
            .with_help("edit the marker by hand"));
        }
        Ok(encoding)
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let Some((name, folder)) = &self.0 else {
            return Ok(bytes.to_vec());
        };
        let git = |args: &[&OsStr]| Scratch(folder.path()).git(args);
        as_stored(&git, "file".as_ref(), bytes)?.ok_or_else(|| {
            Error::new(format!("it is not valid {}", brief(name)))
                .with_help("save it in its working-tree-encoding, or correct .gitattributes")
        })
    }

    pub fn encode(&self, text: &[u8]) -> Result<Vec<u8>> {
        let Some((name, folder)) = &self.0 else {
            return Ok(text.to_vec());
        };
        let git = |args: &[&str]| Scratch(folder.path()).git(args);
        let store = git(&["hash-object", "-w", "--no-filters", "--stdin"]);
        let id = store.input(text).run()?;
        let bytes = git(&["cat-file", "--filters", "--path=file", &id]).bytes()?;
        // Where git cannot convert a text, it gives it back as it is, and succeeds.
        if self.decode(&bytes).ok().as_deref() != Some(text) {
            return Err(
                Error::new(format!("the new text cannot be written in {}", brief(name)))
                    .with_help("save the document as UTF-8, and correct .gitattributes"),
            );
        }
        Ok(bytes)
    }
}

impl Repo {
    /// What git would store for `bytes` at `path`. Like `git diff`, it takes bytes that are not in
    /// their encoding as they are: no commit can hold them, and they must not stop other checks.
    pub(super) fn converted_by_git(&self, path: &Path, bytes: Vec<u8>) -> Result<Vec<u8>> {
        // Reading must not write to the repository.
        let objects = temporary_folder()?;
        let git = |args: &[&OsStr]| self.git(args).env("GIT_OBJECT_DIRECTORY", objects.path());
        Ok(as_stored(&git, path, &bytes)?.unwrap_or(bytes))
    }
}

/// `None` if `git add` would refuse the file.
fn as_stored(git: &dyn Fn(&[&OsStr]) -> Git, path: &Path, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let store = [
        "-c",
        "core.safecrlf=false",
        "hash-object",
        "-w",
        "--stdin",
        "--path",
    ];
    let store = [&store.map(OsStr::new)[..], &[path.as_os_str()]].concat();
    let stored = git(&store).input(bytes).output()?;
    let id = String::from_utf8_lossy(&stored.stdout);
    let read = || git(&["cat-file", "blob", id.trim()].map(OsStr::new)).bytes();
    stored.status.success().then(read).transpose()
}

fn temporary_folder() -> Result<TempDir> {
    tempfile::tempdir().context(|| "cannot make a temporary directory")
}
