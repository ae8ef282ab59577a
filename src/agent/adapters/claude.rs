//! Claude Code: <https://code.claude.com/docs/en/hooks>

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Agent, Layout, Payload, gate, hook};
use crate::agent::protocol::{Answer, Effect, Event, Moment};

pub static CLAUDE: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    file: ".claude/settings.json",
    signs: &[".claude", "CLAUDE.md"],
    empty_file: "{}\n",
    layout: Layout::Groups,
    takes_comments: false,
    takes_bom: true,
    overrides: &[".claude/settings.local.json"],
    off_switch: Some(("disableAllHooks", "true")),
    hooks: &[hook("SessionStart"), gate("PreToolUse"), hook("Stop")],
    sent: |_| true,
    event,
    reply,
};

/// Where it keeps its user's settings and transcripts.
pub fn user_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
    let usual = || Some(std::env::home_dir()?.join(".claude"));
    chosen.map(PathBuf::from).or_else(usual)
}

pub(super) fn event(payload: &Payload) -> Event {
    match payload.event_name().as_str() {
        "SessionStart" => payload.start(),
        "Stop" => payload.stop(),
        "PreToolUse" | "" => Moment::Before.of(payload.uses("tool_name", "tool_input")),
        _ => Event::Other,
    }
}

pub(super) fn reply(payload: &Payload, Answer { effect, text }: Answer) -> Option<Value> {
    let event = payload.text("hook_event_name");
    let event = event.as_deref().unwrap_or("PreToolUse");
    let decided = |decision| {
        json!({ "hookSpecificOutput": {
            "hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": text,
        } })
    };
    Some(match effect {
        Effect::Inform => {
            json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
        }
        Effect::Ask => decided("ask"),
        Effect::Deny => decided("deny"),
        Effect::SendBack => json!({ "decision": "block", "reason": text }),
        Effect::TellUser => json!({ "systemMessage": text }),
    })
}
