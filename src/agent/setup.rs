//! Whether an agent, with the settings that it has, will run the guard.

use std::path::{Path, PathBuf};

use super::adapters::{Agent, AgentHook, CLAUDE, claude_folder};
use super::{install, settings};
use crate::command::Command;
use crate::select::{Document, Selector};
use crate::text::{Text, brief};
use crate::{Error, Result};

/// One of the agent's files, and the text that an edit would give it.
type Edited<'a> = Option<(&'a Path, &'a str)>;

/// The files from which the agent takes settings, each of which overrides those after it.
pub fn files(root: &Path, agent: &Agent) -> Vec<PathBuf> {
    let of_project = agent.overrides.iter().chain([&agent.file]);
    let of_user = claude_folder().filter(|_| agent.name == CLAUDE.name);
    (of_project.map(|file| root.join(file)))
        .chain(of_user.map(|folder| folder.join("settings.json")))
        .collect()
}

/// The file from which the agent runs the guard. `None` where the project has no settings for the
/// agent, and an error where it has some and the guard would not run, or not at every event.
pub fn examine(root: &Path, agent: &Agent) -> Result<Option<String>> {
    let setup = Setup::read(root, agent, None)?;
    let (mut source, mut missing) = (None, Vec::new());
    for hook in agent.hooks {
        match setup.source(*hook)? {
            Some(name) => source = Some(name.to_owned()),
            None => missing.push(hook.event),
        }
    }
    let is_of_project = |file: &PathBuf| file.starts_with(root) && file.exists();
    let title = agent.title;
    let problem = if missing.is_empty() {
        return Ok(source);
    } else if source.is_some() {
        format!("{title} does not run the guard at {}", missing.join(" or "))
    } else if files(root, agent).iter().any(is_of_project) {
        format!("the project has settings for {title}, and they do not run the guard")
    } else {
        return Ok(None);
    };
    Err(Error::new(problem).suggest("", Command::InitAgent { agent: agent.name }))
}

/// The events at which the agent runs the guard.
pub(super) fn guarded_events(root: &Path, agent: &Agent, edited: Edited) -> Vec<&'static str> {
    let Ok(setup) = Setup::read(root, agent, edited) else {
        return Vec::new();
    };
    let is_guarded = |hook: &&AgentHook| matches!(setup.source(**hook), Ok(Some(_)));
    let guarded = agent.hooks.iter().filter(is_guarded);
    guarded.map(|hook| hook.event).collect()
}

struct Setup<'a> {
    agent: &'a Agent,
    /// The name and the text of each of [`files`].
    texts: Vec<(String, String)>,
}

impl<'a> Setup<'a> {
    fn read(root: &Path, agent: &'a Agent, edited: Edited) -> Result<Self> {
        let mut texts = Vec::new();
        for file in files(root, agent) {
            let name = file.strip_prefix(root).unwrap_or(&file).to_string_lossy();
            let bytes = match edited.filter(|(path, _)| *path == file) {
                Some((_, text)) => Ok(text.into()),
                None => install::read(&file),
            };
            let text = bytes.and_then(|bytes| readable_by(agent, &name, &bytes));
            let text = text.map_err(|error| error.within(brief(&name)))?;
            texts.push((name.into_owned(), text));
        }
        Ok(Self { agent, texts })
    }

    /// The file that has the guard for `hook`. It is an error if the guard is there to no effect.
    fn source(&self, hook: AgentHook) -> Result<Option<&str>> {
        for (name, text) in &self.texts {
            let runs = settings::runs_guard(text, self.agent.layout, hook);
            if runs.map_err(|error| error.within(brief(name)))? {
                self.require_hooks_on()?;
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    fn require_hooks_on(&self) -> Result<()> {
        let Some((key, off)) = self.agent.off_switch else {
            return Ok(());
        };
        let set = self.texts.iter().find_map(|(name, text)| {
            let found = Document::new(name, text).select(&Selector::Key(key.into()));
            Some((brief(name), found.ok()?.value?))
        });
        match set {
            Some((name, value)) if value == off => Err(Error::new(format!(
                "{} runs no hook, because of {key} in {name}",
                self.agent.title
            ))
            .with_help("take that setting out")),
            _ => Ok(()),
        }
    }
}

/// The text of a file, unless the agent would pass it over.
fn readable_by(agent: &Agent, name: &str, bytes: &[u8]) -> Result<String> {
    let text = Text::decode(bytes).text.into_owned();
    if text.trim().is_empty() || !name.ends_with(".json") {
        return Ok(text);
    }
    let ignores = |what: &str| Error::new(format!("{} ignores a file {what}", agent.title));
    let is_plain = bytes == text.as_bytes();
    if !(is_plain || agent.takes_bom && str::from_utf8(bytes).is_ok()) {
        let error = ignores("that is not plain UTF-8");
        return Err(error.with_help("save it as UTF-8, with no byte order mark"));
    }
    if let Some(cause) = settings::looseness(&text, agent.takes_comments)? {
        let error = ignores(&format!("that is not strict JSON: {cause}"));
        return Err(error.with_help("take out its comments and trailing commas"));
    }
    if name == agent.file
        && settings::has_version(agent.empty_file)
        && !settings::has_version(&text)
    {
        return Err(ignores("with no version").with_help(r#"add "version": 1"#));
    }
    Ok(text)
}
