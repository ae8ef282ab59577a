//! The guard in a project's agent settings: `init --agent`, and its undoing.

use std::io::{ErrorKind, Write};
use std::path::Path;

use super::settings::{self, PROJECT_FILE};
use crate::error::Context;
use crate::repo::Repo;
use crate::text::Text;
use crate::{Error, Result};

/// Whether the guard was added, and not there already.
pub fn install(repo: &Repo) -> Result<bool> {
    rewrite(repo, settings::with_guard).map_err(|error| error.within(PROJECT_FILE))
}

/// Whether there was a guard to take out.
pub fn remove(repo: &Repo) -> Result<bool> {
    // Settings that never had it are none of our business, whatever state they are in.
    let bytes = repo.root().and_then(|root| read(&root.join(PROJECT_FILE)));
    if !Text::decode(&bytes.unwrap_or_default())
        .text
        .contains("fact guard")
    {
        return Ok(false);
    }
    rewrite(repo, settings::without_guard).map_err(|error| error.within(PROJECT_FILE))
}

/// A file that is not there is empty.
pub(crate) fn read(file: &Path) -> Result<Vec<u8>> {
    match std::fs::read(file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        bytes => bytes.context(|| "cannot read it"),
    }
}

fn rewrite(repo: &Repo, edit: fn(&str) -> Result<String>) -> Result<bool> {
    // A link is followed, but not out of the repository.
    let stored = repo.stored_path_from_root(PROJECT_FILE);
    let by_hand = "add a PreToolUse hook that runs `git fact guard` yourself";
    let file = repo
        .root()?
        .join(stored.map_err(|error| error.with_help(by_hand))?);
    let bytes = read(&file)?;
    let before = Text::decode(&bytes);
    let after = edit(&before.text)?;
    if after == before.text {
        return Ok(false);
    }
    let encoded = before.encode(&after);
    let encoded =
        encoded.ok_or_else(|| Error::new("it is not UTF-8").with_help("save it as UTF-8"))?;
    save(&file, &encoded).context(|| "cannot write it")?;
    Ok(true)
}

fn save(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    let Ok(existing) = file.metadata() else {
        std::fs::create_dir_all(folder)?;
        return std::fs::write(file, bytes);
    };
    if bytes == settings::EMPTY.as_bytes() {
        return std::fs::remove_file(file);
    }
    // Beside it first, so that a write that is cut short loses no setting.
    let mut beside = tempfile::NamedTempFile::new_in(folder)?;
    beside.write_all(bytes)?;
    beside.as_file().set_permissions(existing.permissions())?;
    beside.persist(file)?;
    Ok(())
}
