//! The guard in a project's agent settings: `init --agent`, its undoing, and whether it will run.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::adapters::{AGENTS, Agent, CLAUDE, claude_folder};
use super::settings;
use crate::command::Command;
use crate::error::Context;
use crate::repo::Repo;
use crate::select::{Document, Selector};
use crate::text::{Text, brief};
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

pub(super) fn runs_guard(root: &Path, agent: &Agent, event: &str) -> bool {
    let text = text_of(&root.join(agent.file));
    text.and_then(|text| settings::has_guard(&text, event))
        .unwrap_or(false)
}

/// The files from which the agent takes hooks, each of which overrides those after it.
pub fn files(root: &Path, agent: &Agent) -> Vec<PathBuf> {
    let mut files = vec![root.join(agent.file)];
    if agent.name == CLAUDE.name {
        files.insert(0, root.join(".claude/settings.local.json"));
        files.extend(claude_folder().map(|folder| folder.join("settings.json")));
    }
    files
}

/// The file from which the agent runs the guard. `None` where the project has no settings for the
/// agent, and an error where it has some and the guard would not run, or not at every event.
pub fn examine(root: &Path, agent: &Agent) -> Result<Option<String>> {
    let (mut texts, mut is_used) = (Vec::new(), false);
    for file in files(root, agent) {
        let name = file
            .strip_prefix(root)
            .unwrap_or(&file)
            .to_string_lossy()
            .into_owned();
        let text = readable_by(agent, &file).map_err(|error| error.within(brief(&name)))?;
        is_used |= file.starts_with(root) && file.exists();
        texts.push((name, text));
    }
    let (title, mut source, mut missing) = (agent.title, None, Vec::new());
    for hook in agent.hooks {
        let has_guard = |text| settings::has_guard(text, hook.event).unwrap_or(false);
        let Some((name, text)) = texts.iter().find(|(_, text)| has_guard(text)) else {
            missing.push(hook.event);
            continue;
        };
        if let Some(matcher) = settings::narrow_matcher(text, hook.event).filter(|_| hook.is_gate) {
            let (name, matcher) = (brief(name), brief(&matcher));
            return Err(
                Error::new(format!("{name} gives the guard only calls of {matcher}"))
                    .with_help(format!("take the matcher out of its {} hook", hook.event)),
            );
        }
        source = Some(name.clone());
    }
    let switched = agent.off_switch.and_then(|switch| {
        let apart = switch
            .file
            .and_then(|name| Some((name.to_owned(), text_of(&root.join(name)).ok()?)));
        let mut set = apart.iter().chain(&texts).filter_map(|(name, text)| {
            let found = Document::new(name, text).select(&Selector::Key(switch.key.into()));
            Some((name, found.ok()?.value?))
        });
        let (name, _) = set.next().filter(|(_, value)| value == switch.off)?;
        Some((brief(name).into_owned(), switch.key))
    });
    let install = Command::InitAgent { agent: agent.name };
    match (source, switched) {
        (None, _) if !is_used => Ok(None),
        (None, _) => Err(Error::new(format!(
            "the project has settings for {title}, and they do not run the guard"
        ))
        .suggest("", install)),
        (_, Some((name, key))) => Err(Error::new(format!(
            "{title} runs no hook, because of {key} in {name}"
        ))
        .with_help("take that setting out")),
        _ if !missing.is_empty() => Err(Error::new(format!(
            "{title} does not run the guard at {}",
            missing.join(" or ")
        ))
        .suggest("", install)),
        (source, None) => Ok(source),
    }
}

/// The text of `file`, unless the agent would pass it over.
fn readable_by(agent: &Agent, file: &Path) -> Result<String> {
    let text = text_of(file)?;
    settings::has_guard(&text, "")?;
    match serde_json::from_str::<serde::de::IgnoredAny>(&text) {
        Err(error) if !agent.takes_comments && !text.trim().is_empty() => Err(Error::new(format!(
            "{} ignores a file that is not strict JSON: {error}",
            agent.title
        ))
        .with_help("take out its comments and trailing commas")),
        _ => Ok(text),
    }
}

pub fn text_of(file: &Path) -> Result<String> {
    Ok(Text::decode(&read(file)?).text.into_owned())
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
        return std::fs::remove_file(file);
    }
    // Beside it first, so that a write that is cut short loses no setting.
    let mut beside = tempfile::NamedTempFile::new_in(folder)?;
    beside.write_all(bytes)?;
    beside.as_file().set_permissions(existing.permissions())?;
    beside.persist(file)?;
    Ok(())
}
