//! GitHub Copilot: <https://docs.github.com/en/copilot/reference/hooks-reference>
//!
//! Its own hooks get fields in camel case, with no event's name. Those that it reads from Claude
//! Code's settings get Claude Code's fields, and a time.

use serde_json::{Value, json};

use super::{Agent, Layout, Payload, claude, gate, hook};
use crate::agent::protocol::{Answer, Effect, Event, Moment};

pub static COPILOT: Agent = Agent {
    name: "copilot",
    title: "Copilot",
    file: ".github/hooks/git-fact.json",
    signs: &[
        ".github/copilot-instructions.md",
        ".github/copilot",
        ".github/hooks",
        ".github/instructions",
    ],
    empty_file: "{\n  \"version\": 1\n}\n",
    layout: Layout::Shells,
    takes_comments: false,
    takes_bom: true,
    overrides: &[
        ".github/copilot/settings.local.json",
        ".github/copilot/settings.json",
    ],
    off_switch: Some(("disableAllHooks", "true")),
    hooks: &[
        hook("sessionStart"),
        gate("preToolUse"),
        hook("postToolUse"),
        hook("agentStop"),
    ],
    sent: |payload| payload.has("timestamp"),
    event,
    reply,
};

fn event(payload: &Payload) -> Event {
    let uses = payload.uses("toolName", "toolArgs");
    if payload.has("hook_event_name") {
        claude::event(payload)
    } else if payload.has("toolResult") {
        Moment::After.of(uses)
    } else if payload.has("toolName") {
        Moment::BeforeWithoutWarnings.of(uses)
    } else if payload.has("stopReason") {
        payload.stop()
    } else if payload.has("source") {
        payload.start()
    } else {
        Event::Other
    }
}

fn reply(payload: &Payload, answer: Answer) -> Option<Value> {
    let text = &answer.text;
    let decided = |it| json!({ "permissionDecision": it, "permissionDecisionReason": text });
    let mut reply = match answer.effect {
        Effect::Inform => json!({ "additionalContext": text }),
        Effect::Ask => decided("ask"),
        Effect::Deny => decided("deny"),
        Effect::SendBack => json!({ "decision": "block", "reason": text }),
        Effect::TellUser => return None,
    };
    // Whoever sends Claude Code's fields may also look for its answer.
    if payload.has("hook_event_name")
        && let Some(nested) = claude::reply(payload, answer)?.get("hookSpecificOutput")
    {
        reply["hookSpecificOutput"] = nested.clone();
    }
    Some(reply)
}
