//! `init --agent`, and its undoing.

use std::io::{ErrorKind, Write};
use std::path::Path;

use super::adapters::{AGENTS, Agent, CLAUDE};
use super::settings;
use crate::error::Context;
use crate::repo::Repo;
use crate::text::Text;
use crate::{Error, Result};

/// The agents that the project shows signs of, or else Claude Code.
pub fn agents_in_use(root: &Path) -> Vec<&'static Agent> {
    let is_used = |agent: &&Agent| agent.signs.iter().any(|sign| root.join(sign).exists());
    let used: Vec<_> = AGENTS.into_iter().filter(is_used).collect();
    if used.is_empty() { vec![&CLAUDE] } else { used }
}

/// Whether a hook was added, and not there already.
pub fn install(repo: &Repo, agent: &Agent) -> Result<bool> {
    rewrite(repo, agent, settings::with_guard).map_err(|error| error.within(agent.file))
}

/// Whether there was a guard to take out.
pub fn remove(repo: &Repo, agent: &Agent) -> Result<bool> {
    // Settings that never had it are none of our business, whatever state they are in.
    let text = repo.root().and_then(|root| text_of(&root.join(agent.file)));
    if !text.unwrap_or_default().contains("fact guard") {
        return Ok(false);
    }
    rewrite(repo, agent, settings::without_guard).map_err(|error| error.within(agent.file))
}

pub fn text_of(file: &Path) -> Result<String> {
    Ok(Text::decode(&read(file)?).text.into_owned())
}

/// A file that is not there is empty.
pub(super) fn read(file: &Path) -> Result<Vec<u8>> {
    match std::fs::read(file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        bytes => bytes.context(|| "cannot read it"),
    }
}

fn rewrite(repo: &Repo, agent: &Agent, edit: fn(&str, &Agent) -> Result<String>) -> Result<bool> {
    // A link is followed, but not out of the repository.
    let stored = repo.stored_path_from_root(agent.file);
    let by_hand = "add hooks that run `git fact guard` yourself";
    let file = repo
        .root()?
        .join(stored.map_err(|error| error.with_help(by_hand))?);
    let bytes = read(&file)?;
    let before = Text::decode(&bytes);
    let after = edit(&before.text, agent)?;
    if after == before.text {
        return Ok(false);
    }
    let encoded = before.encode(&after);
    let encoded =
        encoded.ok_or_else(|| Error::new("it is not UTF-8").with_help("save it as UTF-8"))?;
    save(&file, &encoded, agent).context(|| "cannot write it")?;
    Ok(true)
}

fn save(file: &Path, bytes: &[u8], agent: &Agent) -> std::io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    let Ok(existing) = file.metadata() else {
        std::fs::create_dir_all(folder)?;
        return std::fs::write(file, bytes);
    };
    if bytes == agent.empty_file.as_bytes() {
        std::fs::remove_file(file)?;
        // An empty folder would pass for a sign that the project uses the agent.
        let folders = file.ancestors().skip(1);
        let _ = (folders.take(agent.file.matches('/').count())).try_for_each(std::fs::remove_dir);
        return Ok(());
    }
    // Beside it first, so that a write that is cut short loses no setting.
    let mut beside = tempfile::NamedTempFile::new_in(folder)?;
    beside.write_all(bytes)?;
    beside.as_file().set_permissions(existing.permissions())?;
    beside.persist(file)?;
    Ok(())
}
