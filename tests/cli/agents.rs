//! Each agent's hooks, on payloads written from that agent's own reference, and their settings.

use serde_json::{Value, json};

use crate::policy::{STARTER, governed};
use crate::support::{Repo, config, span};

pub fn send(repo: &Repo, common: &Value, own: Value) -> Value {
    let mut payload = common.clone();
    payload
        .as_object_mut()
        .unwrap()
        .extend(own.as_object().unwrap().clone());
    let ran = repo.fact_with_input("guard", payload.to_string()).ok();
    if ran.stdout.is_empty() {
        Value::Null
    } else {
        ran.json()
    }
}

/// The text at `pointer`, which must hold `words`.
#[track_caller]
fn says(reply: &Value, pointer: &str, words: &str) {
    let text = reply
        .pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or_default();
    assert!(text.contains(words), "{words:?} at {pointer} in {reply}");
}

/// One whose fact `rate` is fresh, and whose CLAUDE.md misquotes it.
fn project() -> Repo {
    let repo = governed(Repo::priced(), STARTER);
    repo.commit(&[("CLAUDE.md", &span("rate", "0.09"))]);
    repo
}

pub const RETIRE: &str = "git fact retire rate -m x";
const PATCH: &str = "*** Begin Patch\n*** Update File: config.json\n@@\n-  \"rate\": 0.04,\n+  \"rate\": 0.01,\n*** End Patch";
pub const CONTEXT: &str = "/hookSpecificOutput/additionalContext";
const DECISION: &str = "/hookSpecificOutput/permissionDecision";

#[test]
fn codex_is_denied_what_it_cannot_ask_about_and_its_patches_are_read() {
    let repo = project();
    let common = json!({"session_id": "s", "transcript_path": null, "cwd": repo.path, "model": "m", "permission_mode": "default"});
    let call = |tool, command| {
        send(
            &repo,
            &common,
            json!({"hook_event_name": "PreToolUse", "turn_id": "1", "tool_use_id": "c", "tool_name": tool, "tool_input": {"command": command}}),
        )
    };
    says(
        &send(
            &repo,
            &common,
            json!({"hook_event_name": "SessionStart", "source": "startup"}),
        ),
        CONTEXT,
        "CLAUDE.md",
    );
    says(&call("Bash", RETIRE), DECISION, "deny");
    says(
        &call("Bash", RETIRE),
        &format!("{DECISION}Reason"),
        "ask the user",
    );
    says(&call("apply_patch", PATCH), CONTEXT, "rate = 0.04");
    let beside = PATCH
        .replace("\"rate\": 0.04", "\"a\": 1")
        .replace("rate", "a");
    assert_eq!(call("apply_patch", &beside), Value::Null);
    repo.write("config.json", config("0.01", "a"));
    let stop = json!({"hook_event_name": "Stop", "turn_id": "1", "stop_hook_active": false, "last_assistant_message": null});
    let reply = send(&repo, &common, stop);
    assert_eq!(
        reply,
        json!({"decision": "block", "reason": reply["reason"]})
    );
}

#[test]
fn gemini_is_asked_denied_warned_after_a_call_and_sent_back() {
    let repo = project();
    let common = json!({"session_id": "s", "transcript_path": "", "cwd": repo.path, "timestamp": "2026-07-20T09:00:00Z"});
    let call = |event, tool, input| {
        send(
            &repo,
            &common,
            json!({"hook_event_name": event, "tool_name": tool, "tool_input": input}),
        )
    };
    says(
        &send(
            &repo,
            &common,
            json!({"hook_event_name": "SessionStart", "source": "startup"}),
        ),
        CONTEXT,
        "CLAUDE.md",
    );
    says(
        &call(
            "BeforeTool",
            "run_shell_command",
            json!({"command": RETIRE}),
        ),
        "/decision",
        "ask",
    );
    says(
        &call(
            "BeforeTool",
            "run_shell_command",
            json!({"command": "git push -f"}),
        ),
        "/decision",
        "deny",
    );
    assert_eq!(
        call("BeforeTool", "read_file", json!({"file_path": "CLAUDE.md"})),
        Value::Null
    );
    says(
        &call("AfterTool", "read_file", json!({"file_path": "CLAUDE.md"})),
        CONTEXT,
        "FACT-007",
    );
    let edit = json!({"file_path": "config.json", "old_string": "0.04", "new_string": "0.01"});
    assert_eq!(call("AfterTool", "replace", edit.clone()), Value::Null);
    repo.write("config.json", config("0.01", "a"));
    says(&call("AfterTool", "replace", edit), CONTEXT, "quoted in");
    let reply = send(
        &repo,
        &common,
        json!({"hook_event_name": "AfterAgent", "prompt": "", "prompt_response": "", "stop_hook_active": false}),
    );
    says(&reply, "/decision", "deny");
    says(&reply, "/reason", "git fact refresh rate");
}

#[test]
fn copilot_is_answered_in_its_own_hooks_and_in_claude_codes() {
    let repo = project();
    let common = json!({"sessionId": "s", "timestamp": 1_784_538_000_000_u64, "cwd": repo.path});
    let own = |fields| send(&repo, &common, fields);
    says(
        &own(json!({"source": "new"})),
        "/additionalContext",
        "CLAUDE.md",
    );
    let arguments = json!({"command": RETIRE}).to_string();
    says(
        &own(json!({"toolName": "bash", "toolArgs": arguments})),
        "/permissionDecision",
        "ask",
    );
    let read = json!({"toolName": "view", "toolArgs": {"path": "CLAUDE.md"}, "toolResult": {"resultType": "success", "textResultForLlm": ""}});
    says(&own(read), "/additionalContext", "FACT-007");

    let borrowed = json!({"hook_event_name": "PreToolUse", "session_id": "s", "timestamp": "2026-07-20T09:00:00Z", "cwd": repo.path});
    let denied = send(
        &repo,
        &borrowed,
        json!({"tool_name": "Bash", "tool_input": {"command": "git push -f"}}),
    );
    says(&denied, "/permissionDecision", "deny");
    says(&denied, DECISION, "deny");
    says(
        &send(
            &repo,
            &borrowed,
            json!({"tool_name": "Edit", "tool_input": PATCH}),
        ),
        "/additionalContext",
        "rate",
    );

    repo.write("config.json", config("0.01", "a"));
    says(
        &own(json!({"transcriptPath": "", "stopReason": "end_turn", "stop_hook_active": false})),
        "/decision",
        "block",
    );
}

#[test]
fn cursor_asks_at_its_shell_hook_and_is_denied_where_that_is_missing() {
    let repo = project();
    let common = json!({"conversation_id": "s", "generation_id": "g", "model": "m", "cursor_version": "3.0.0",
                        "workspace_roots": [repo.path], "user_email": null, "transcript_path": null});
    let own = |fields| send(&repo.world.home(), &common, fields);
    says(
        &own(
            json!({"hook_event_name": "sessionStart", "session_id": "s", "is_background_agent": false}),
        ),
        "/additional_context",
        "CLAUDE.md",
    );
    let generic = json!({"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": RETIRE}, "cwd": ""});
    says(&own(generic.clone()), "/permission", "deny");
    repo.fact("init --agent cursor").ok();
    assert_eq!(own(generic), Value::Null);
    says(
        &own(
            json!({"hook_event_name": "beforeShellExecution", "command": RETIRE, "cwd": "", "sandbox": false}),
        ),
        "/permission",
        "ask",
    );
    let read = json!({"hook_event_name": "postToolUse", "tool_name": "Read", "tool_input": {"file_path": "CLAUDE.md"}, "tool_output": ""});
    says(&own(read), "/additional_context", "FACT-007");
    repo.write("config.json", config("0.01", "a"));
    let stop = |status| own(json!({"hook_event_name": "stop", "status": status, "loop_count": 0}));
    assert_eq!(stop("aborted"), Value::Null);
    says(&stop("completed"), "/followup_message", "rate");
}

#[test]
fn init_installs_for_the_agents_in_use_and_no_hook_fails_without_the_program() {
    let repo = Repo::with(&[("GEMINI.md", ""), (".cursor/rules/a.mdc", "")]);
    repo.fact("init --agent")
        .ok()
        .says(".gemini/settings.json")
        .says(".cursor/hooks.json")
        .never_says("claude");
    repo.write(".claude/settings.json", r#"{"hooks":{"PreToolUse":[{"matcher":"*","hooks":[{"type":"command","command":"git fact guard"}]}]}}"#);
    repo.fact("doctor")
        .says("does not run the guard at SessionStart or Stop");
    repo.fact("init --agent claude codex copilot").ok();
    for (file, pointer) in [
        (
            ".claude/settings.json",
            "/hooks/PreToolUse/0/hooks/0/command",
        ),
        (".codex/hooks.json", "/hooks/Stop/0/hooks/0/command"),
        (
            ".gemini/settings.json",
            "/hooks/BeforeTool/0/hooks/0/command",
        ),
        (
            ".cursor/hooks.json",
            "/hooks/beforeShellExecution/0/command",
        ),
        (".github/hooks/git-fact.json", "/hooks/preToolUse/0/bash"),
    ] {
        repo.fact("doctor").says(&format!("{file} runs the guard"));
        let settings: Value = serde_json::from_str(&repo.read(file)).unwrap();
        let command = settings.pointer(pointer).unwrap().as_str().unwrap();
        repo.sh(&format!("PATH=/nowhere; {command}")).ok();
        repo.run("sh", &["-c", command], "{")
            .exits(if pointer.contains("Stop") { 0 } else { 2 });
    }
    repo.fact("init --remove --agent codex")
        .ok()
        .never_says("pre-push");
    assert!(repo.path.join(".git/hooks/pre-push").exists() && !repo.path.join(".codex").exists());
    repo.fact("init --remove").ok();
    assert_eq!(repo.read(".claude/settings.json"), "{}");
    assert_eq!(repo.git(&["status", "--porcelain"]), "?? .claude/");
}

#[test]
fn doctor_does_not_vouch_for_settings_that_the_agent_ignores() {
    let repo = Repo::with(&[(".codex/config.toml", "[features]\nhooks = false\n")]);
    repo.fact("init --agent")
        .ok()
        .says("features.hooks in .codex/config.toml");
    for (settings, cause) in [
        ("{\n  // mine\n  \"model\": \"x\"\n}", "not strict JSON"),
        (r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        (
            r#"{"hooks":{"PreToolUse":[{"matcher":"Edit","hooks":[{"command":"git-fact guard"}]}]}}"#,
            "only calls of Edit",
        ),
        (
            r#"{"hooks":{"Stop":[{"command":"git-fact guard"}]}}"#,
            "not shaped",
        ),
        (
            r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","async":true,"command":"git-fact guard"}]}]}}"#,
            "does not wait",
        ),
        (
            r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"git-fact guard >log"}]}]}}"#,
            "answer away",
        ),
        (
            r#"{"hooks":{"SessionStart":[{"matcher":"resume","hooks":[{"type":"command","command":"git-fact guard"}]}]}}"#,
            "only calls of resume",
        ),
    ] {
        let repo = Repo::with(&[(".claude/settings.json", settings)]);
        repo.fact("init --agent").ok().says(cause);
        repo.fact("doctor").says(cause).never_says("runs the guard");
    }
}

#[test]
fn each_agent_reads_its_settings_by_its_own_rules() {
    let (gemini, bom) = (".gemini/settings.json", "\u{feff}{\r\n  \"a\": 1\r\n}\r\n");
    let off = r#"{"hooksConfig":{"disabled":["command -v git-fact >/dev/null || exit 0; git fact guard"]}}"#;
    for (file, settings, said) in [
        (".claude/settings.json", bom, "runs the guard"),
        (".codex/hooks.json", bom, "byte order mark"),
        (gemini, bom, "byte order mark"),
        (gemini, "// mine\n{}", "runs the guard"),
        (gemini, r#"{"a": 1,}"#, "not strict JSON"),
        (gemini, off, "hooksConfig.disabled"),
        (".cursor/hooks.json", r#"{"a": 1}"#, "no version"),
        (
            ".github/copilot/settings.json",
            r#"{"disableAllHooks": true}"#,
            "runs no hook",
        ),
    ] {
        let repo = Repo::with(&[(file, settings)]);
        repo.fact("init --agent").ok();
        repo.fact("doctor").says(said);
    }
    let repo = Repo::with(&[(".claude/settings.json", r#"{"hooks":{},"hooks":{}}"#)]);
    repo.fact("init --agent").ok();
    let last: Value = serde_json::from_str(&repo.read(".claude/settings.json")).unwrap();
    assert!(last["hooks"]["Stop"].is_array());
}
