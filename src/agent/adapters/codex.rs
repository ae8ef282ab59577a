//! Codex: the schemas in `codex-rs/hooks` of <https://github.com/openai/codex>
//!
//! It speaks as Claude Code does, but takes `ask` for a failed hook and runs the call.

use super::{Agent, Layout, claude, gate, hook};

pub static CODEX: Agent = Agent {
    name: "codex",
    title: "Codex",
    file: ".codex/hooks.json",
    signs: &[".codex"],
    empty_file: "{}\n",
    layout: Layout::Groups,
    takes_comments: false,
    takes_bom: false,
    overrides: &[".codex/config.toml"],
    off_switch: Some(("features.hooks", "false")),
    hooks: &[hook("SessionStart"), gate("PreToolUse"), hook("Stop")],
    // A session's start has no turn, and is answered as Claude Code's is.
    sent: |payload| payload.has("turn_id"),
    event: claude::event,
    reply: |payload, answer| claude::reply(payload, answer.denying_in_place_of_asking()),
};
