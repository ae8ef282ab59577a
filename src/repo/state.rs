//! What only this clone knows, in `.git/fact/`, and what killed writers left there.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use foldhash::HashSet;

use super::Repo;
use crate::Result;
use crate::digest::Digest;
use crate::error::Context;

/// Other programs write temporary files among the objects too, and none takes this long.
const LONGEST_WRITE: Duration = Duration::from_secs(3600);

/// A set of digests that is kept in a file. Change it only under [`Repo::lock_writers`].
#[derive(Debug, Clone, Copy)]
pub enum LocalSet {
    /// Each name and source that was typed in this clone.
    Declared,
    /// The first entry of each fact that was added here and has not been pushed.
    Unpublished,
}

impl LocalSet {
    fn path(self, repo: &Repo) -> std::path::PathBuf {
        repo.state_dir().join(match self {
            Self::Declared => "declared",
            Self::Unpublished => "unpublished",
        })
    }

    pub fn read(self, repo: &Repo) -> Result<HashSet<Digest>> {
        let path = self.path(repo);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.context(|| format!("cannot read {}", path.display()))?,
        };
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.lines().filter_map(Digest::parse).collect())
    }

    pub fn add(self, repo: &Repo, members: &[Digest]) -> Result<()> {
        if members.is_empty() {
            return Ok(());
        }
        // Each starts its own line, whatever a killed writer left of the one before.
        let text: String = members.iter().map(|it| format!("\n{it}")).collect();
        let path = self.path(repo);
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .context(|| format!("cannot write {}", path.display()))
    }

    pub fn remove(self, repo: &Repo, members: &HashSet<Digest>) -> Result<()> {
        let rest: Vec<_> = self.read(repo)?.difference(members).copied().collect();
        let path = self.path(repo);
        std::fs::write(&path, "").context(|| format!("cannot write {}", path.display()))?;
        self.add(repo, &rest)
    }
}

impl Repo {
    /// Keeps this process's temporary files safe until the result is dropped. If no other process
    /// holds such a claim, first removes the ones that are there.
    pub fn claim_temporary_files(&self) -> Result<File> {
        let (folder, doing) = (self.state_dir(), || "cannot lock the temporary files");
        let mut options = File::options();
        options.append(true).read(true).create(true);
        let claim = options.open(folder.join("temporary.lock")).context(doing)?;
        if claim.try_lock().is_ok() {
            remove_temporary_files(&folder, Duration::ZERO);
            // A reader that loses its file only goes without a cache.
            remove_temporary_files(&folder.join("cache"), Duration::ZERO);
            remove_temporary_files(&self.common_dir.join("objects"), LONGEST_WRITE);
            claim.unlock().context(doing)?;
        }
        claim.lock_shared().context(doing)?;
        Ok(claim)
    }

    /// The cache holds parsed entries, and so whatever was redacted.
    pub fn clear_cache(&self) -> Result<()> {
        let folder = self.state_dir().join("cache");
        match std::fs::remove_dir_all(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.context(|| format!("cannot remove {}", folder.display())),
        }
    }
}

/// One that cannot be removed is in nobody's way.
fn remove_temporary_files(folder: &Path, age: Duration) {
    for file in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_old = || {
            let modified = file.metadata().and_then(|it| it.modified());
            modified.is_ok_and(|time| time.elapsed().unwrap_or_default() >= age)
        };
        if file.file_name().as_encoded_bytes().starts_with(b".tmp") && is_old() {
            let _ = std::fs::remove_file(file.path());
        }
    }
}
