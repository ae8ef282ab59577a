//! Gemini CLI: `docs/hooks/reference.md` in <https://github.com/google-gemini/gemini-cli>

use serde_json::{Value, json};

use super::{Agent, Layout, Payload, claude, gate, hook};
use crate::agent::protocol::{Answer, Effect, Event, Moment};

pub static GEMINI: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    file: ".gemini/settings.json",
    signs: &[".gemini", "GEMINI.md"],
    empty_file: "{}\n",
    layout: Layout::Groups,
    takes_comments: true,
    takes_bom: false,
    overrides: &[],
    off_switch: Some(("hooksConfig.enabled", "false")),
    hooks: &[
        hook("SessionStart"),
        gate("BeforeTool"),
        hook("AfterTool"),
        hook("AfterAgent"),
    ],
    sent,
    event,
    reply,
};

fn sent(payload: &Payload) -> bool {
    match payload.event_name().as_str() {
        "BeforeTool" | "AfterTool" | "AfterAgent" => true,
        // Copilot's has a time too, and no transcript.
        "SessionStart" => payload.has("timestamp") && payload.has("transcript_path"),
        _ => false,
    }
}

fn event(payload: &Payload) -> Event {
    let uses = payload.uses("tool_name", "tool_input");
    match payload.event_name().as_str() {
        "BeforeTool" => Moment::BeforeWithoutWarnings.of(uses),
        "AfterTool" => Moment::After.of(uses),
        "AfterAgent" => payload.stop(),
        _ => payload.start(),
    }
}

fn reply(payload: &Payload, answer: Answer) -> Option<Value> {
    let text = &answer.text;
    match answer.effect {
        Effect::Deny | Effect::SendBack => Some(json!({ "decision": "deny", "reason": text })),
        // Its reference does not list `ask`, but its scheduler prompts on it and shows `systemMessage`.
        Effect::Ask => Some(json!({ "decision": "ask", "reason": text, "systemMessage": text })),
        Effect::Inform | Effect::TellUser => claude::reply(payload, answer),
    }
}
