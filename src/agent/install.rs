//! The guard in a project's agent settings: `init --agent`, its undoing, and `doctor`'s part.

use std::io::{ErrorKind, Write};
use std::path::Path;

use super::settings::{self, LOCAL_FILE, PROJECT_FILE};
use crate::error::Context;
use crate::hook::doctor::Check;
use crate::repo::Repo;
use crate::text::{Text, visible};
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

/// Where the guard is installed, and the agent's own deny rules.
pub fn checks(repo: &Repo) -> Vec<Check> {
    let Ok(root) = repo.root() else {
        return Vec::new();
    };
    let user = settings::user_folder().map(|folder| folder.join("settings.json"));
    let files = [PROJECT_FILE, LOCAL_FILE].map(|file| root.join(file));
    let (mut checks, mut guarded) = (Vec::new(), false);
    for file in files.iter().chain(&user) {
        let name = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
        let name = visible(&name);
        let found = read(file).and_then(|bytes| {
            let text = Text::decode(&bytes).text;
            Ok((settings::has_guard(&text)?, settings::deny_rules(&text)?))
        });
        match found {
            Ok((has_guard, denied)) => {
                guarded |= has_guard;
                checks.extend(
                    has_guard.then(|| Check::ok("agent", format!("{name} runs the guard"))),
                );
                checks.extend(denied.iter().map(|rule| {
                    let rule = visible(rule);
                    Check::ok(
                        "agent",
                        format!("{name} denies {rule}, which no `pass` can lift"),
                    )
                }));
            }
            Err(error) => {
                let message = format!("{name}: {}", visible(error.message()));
                checks.push(Check::warning("agent", message, "mend the file"));
            }
        }
    }
    if !guarded && files.iter().any(|file| file.exists()) {
        let message = "the project has agent settings, and they do not run the guard";
        checks.push(Check::warning("agent", message, "git fact init --agent"));
    }
    checks
}

/// A file that is not there is empty.
fn read(file: &Path) -> Result<Vec<u8>> {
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
