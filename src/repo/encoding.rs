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

/// Turns a file's bytes on disk into UTF-8, and back. Unlike git's
/// filters it leaves line ends alone, so that an edit changes nothing else.
pub struct DiskEncoding {
    name: String,
    /// Kept aside, since git would write the system's byte order and not the file's.
    byte_order_mark: &'static [u8],
    /// A repository in which every file has this encoding.
    folder: TempDir,
}

const BYTE_ORDERS: [(&str, &[u8]); 4] = [
    ("UTF-32LE", b"\xff\xfe\0\0"),
    ("UTF-32BE", b"\0\0\xfe\xff"),
    ("UTF-16LE", b"\xff\xfe"),
    ("UTF-16BE", b"\xfe\xff"),
];

impl DiskEncoding {
    /// For the file that holds `bytes` in the encoding `name`.
    pub(super) fn new(name: &str, bytes: &[u8]) -> Result<Self> {
        let is_unicode = name.to_uppercase().starts_with("UTF");
        let mut orders = BYTE_ORDERS.into_iter();
        let marked = orders.find(|(_, mark)| is_unicode && bytes.starts_with(mark));
        let (name, byte_order_mark) = marked.unwrap_or((name, &[]));
        let folder = temporary_folder()?;
        let rule = format!("* -text -ident -filter working-tree-encoding={name}\n");
        Scratch::init(folder.path())?.write(".git/info/attributes", &rule)?;
        let name = brief(name).into_owned();
        let encoding = Self {
            name,
            byte_order_mark,
            folder,
        };
        // In some encodings a character has two spellings.
        if encoding.encode(&encoding.decode(bytes)?)? != bytes {
            let why = format!(
                "converting it from {} and back would change it",
                encoding.name
            );
            return Err(Error::new(why).with_help("edit the marker by hand"));
        }
        Ok(encoding)
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let git = |args: &[&OsStr]| Scratch(self.folder.path()).git(args);
        let bytes = bytes.strip_prefix(self.byte_order_mark).unwrap_or(bytes);
        as_stored(&git, "file".as_ref(), bytes)?.ok_or_else(|| {
            Error::new(format!("it is not valid {}", self.name))
                .with_help("save it in its working-tree-encoding, or correct .gitattributes")
        })
    }

    pub fn encode(&self, text: &[u8]) -> Result<Vec<u8>> {
        let git = |args: &[&str]| Scratch(self.folder.path()).git(args);
        let store = git(&["hash-object", "-w", "--no-filters", "--stdin"]);
        let id = store.input(text).run()?;
        let bytes = git(&["cat-file", "--filters", "--path=file", &id]).bytes()?;
        // Where git cannot convert a text, it gives it back as it is, and succeeds.
        if self.decode(&bytes).ok().as_deref() != Some(text) {
            return Err(
                Error::new(format!("the new text cannot be written in {}", self.name))
                    .with_help("save the document as UTF-8, and correct .gitattributes"),
            );
        }
        Ok([self.byte_order_mark, &bytes].concat())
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
