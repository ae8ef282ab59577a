//! One adapter for each agent: where its hooks are set, what it sends, and what it takes back.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;

use std::path::PathBuf;

use serde_json::Value;
use serde_json::value::RawValue;

use super::protocol::{Answer, Event, HookRequest};
use super::tool::{self, Arguments, ToolUse};
use crate::{Error, Result};

pub use claude::{CLAUDE, user_folder as claude_folder};

/// Claude Code is last: the others copy its payload and add to it, so it is the one left over.
pub static AGENTS: [&Agent; 5] = [
    &cursor::CURSOR,
    &gemini::GEMINI,
    &codex::CODEX,
    &copilot::COPILOT,
    &CLAUDE,
];

pub struct Agent {
    /// As `init --agent` takes it.
    pub name: &'static str,
    pub title: &'static str,
    /// The project's file of hooks, from the root.
    pub file: &'static str,
    /// Files and folders that show that a project uses this agent.
    pub(super) signs: &'static [&'static str],
    /// What the hooks are added to where there is no file yet.
    pub(super) empty_file: &'static str,
    pub(super) layout: Layout,
    /// Whether it reads its file in spite of comments, and in spite of a byte order mark.
    pub(super) takes_comments: bool,
    pub(super) takes_bom: bool,
    /// The project's other settings, each of which overrides those after it, and `file`.
    pub(super) overrides: &'static [&'static str],
    /// The key and the value that turn every hook off.
    pub(super) off_switch: Option<(&'static str, &'static str)>,
    pub(super) hooks: &'static [AgentHook],
    sent: fn(&Payload) -> bool,
    event: fn(&Payload) -> Event,
    /// `None` for what this agent has no way to be told.
    reply: fn(&Payload, Answer) -> Option<Value>,
}

/// How an event's list holds a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// In a group, which has a matcher.
    Groups,
    Commands,
    /// With one command for bash and one for PowerShell.
    Shells,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct AgentHook {
    /// The agent's name for it.
    pub event: &'static str,
    /// Whether it runs before a call, where exit 2 is meant to stop the call.
    pub is_gate: bool,
}

const fn gate(event: &'static str) -> AgentHook {
    AgentHook {
        event,
        is_gate: true,
    }
}

const fn hook(event: &'static str) -> AgentHook {
    AgentHook {
        event,
        is_gate: false,
    }
}

/// What an agent sent. Fields are read one by one, so one of an unforeseen type spoils no other.
pub(super) struct Payload<'a>(Arguments<'a>);

impl<'a> Payload<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        // A syntax error quotes none of the input, which may hold a secret.
        let whole: &RawValue = serde_json::from_str(json).map_err(|error| {
            Error::new(format!("cannot read the call: {error}"))
                .with_help("give the JSON of an agent's hook on stdin")
        })?;
        Ok(Self(serde_json::from_str(whole.get()).unwrap_or_default()))
    }

    /// Agents run one another's settings, so only the payload can tell which one is calling.
    fn agent(&self) -> &'static Agent {
        let sender = AGENTS.into_iter().find(|agent| (agent.sent)(self));
        sender.unwrap_or(&CLAUDE)
    }

    pub fn request(&self) -> HookRequest {
        let first = |names: &[&str]| names.iter().find_map(|name| self.text(name));
        HookRequest {
            session: first(&["conversation_id", "session_id", "sessionId"]),
            cwd: first(&["cwd"])
                .map(PathBuf::from)
                .or_else(|| self.workspace_root()),
            event: (self.agent().event)(self),
        }
    }

    /// The JSON for stdout.
    pub fn reply(&self, answer: Answer) -> Option<String> {
        (self.agent().reply)(self, answer).map(|reply| reply.to_string())
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn text(&self, name: &str) -> Option<String> {
        tool::string(self.0.get(name)?).filter(|text| !text.is_empty())
    }

    fn value<T: serde::de::DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    fn event_name(&self) -> String {
        self.text("hook_event_name").unwrap_or_default()
    }

    fn workspace_root(&self) -> Option<PathBuf> {
        self.value::<Vec<PathBuf>>("workspace_roots")?
            .into_iter()
            .next()
    }

    /// The call that the fields of these names describe.
    fn uses(&self, tool: &str, input: &str) -> Vec<ToolUse> {
        let both = self.text(tool).zip(self.0.get(input));
        both.map(|(tool, input)| tool::uses(&tool, input))
            .unwrap_or_default()
    }

    fn start(&self) -> Event {
        Event::Start {
            is_mid_turn: self.text("source").as_deref() == Some("compact"),
        }
    }

    fn stop(&self) -> Event {
        Event::Stop {
            was_sent_back: self.value("stop_hook_active") == Some(true),
        }
    }
}
