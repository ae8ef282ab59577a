//! Cursor: <https://cursor.com/docs/hooks>

use serde_json::{Value, json};

use super::{Agent, Layout, Payload, gate, hook};
use crate::agent::protocol::{Answer, Effect, Event, Moment};
use crate::agent::{setup, tool};

/// The one of its hooks at which Cursor acts on `ask`.
const BEFORE_SHELL: &str = "beforeShellExecution";

pub static CURSOR: Agent = Agent {
    name: "cursor",
    title: "Cursor",
    file: ".cursor/hooks.json",
    signs: &[".cursor", ".cursorrules"],
    empty_file: "{\n  \"version\": 1\n}\n",
    layout: Layout::Commands,
    takes_comments: true,
    takes_bom: true,
    overrides: &[],
    off_switch: None,
    hooks: &[
        hook("sessionStart"),
        gate("preToolUse"),
        gate(BEFORE_SHELL),
        hook("postToolUse"),
        hook("stop"),
    ],
    sent: |payload| payload.has("cursor_version") || payload.has("conversation_id"),
    event,
    reply,
};

fn event(payload: &Payload) -> Event {
    let before = |uses| Moment::BeforeWithoutWarnings.of(uses);
    // A hook that comes from Claude Code's settings may keep the name that it has there.
    match payload.event_name().as_str() {
        "sessionStart" | "SessionStart" => payload.start(),
        "preToolUse" | "PreToolUse" if is_left_to_the_shell_hook(payload) => Event::Other,
        "preToolUse" | "PreToolUse" => before(payload.uses("tool_name", "tool_input")),
        BEFORE_SHELL => before(Vec::from_iter(
            payload.text("command").map(tool::ToolUse::shell),
        )),
        "postToolUse" => Moment::After.of(payload.uses("tool_name", "tool_input")),
        // A turn that the user stopped must stay stopped.
        "stop" | "Stop" if payload.text("status").is_none_or(|it| it == "completed") => {
            Event::Stop {
                was_sent_back: payload.value::<u64>("loop_count") > Some(0),
            }
        }
        _ => Event::Other,
    }
}

fn is_left_to_the_shell_hook(payload: &Payload) -> bool {
    payload.text("tool_name").as_deref() == Some("Shell")
        && (payload.workspace_root())
            .is_some_and(|root| setup::guarded_events(&root, &CURSOR, None).contains(&BEFORE_SHELL))
}

fn reply(payload: &Payload, mut answer: Answer) -> Option<Value> {
    if payload.event_name() != BEFORE_SHELL {
        answer = answer.denying_in_place_of_asking();
    }
    let text = answer.text;
    let decided = |it| json!({ "permission": it, "user_message": text, "agent_message": text });
    match answer.effect {
        Effect::Inform => Some(json!({ "additional_context": text })),
        Effect::Ask => Some(decided("ask")),
        Effect::Deny => Some(decided("deny")),
        Effect::SendBack => Some(json!({ "followup_message": text })),
        Effect::TellUser => None,
    }
}
