//! Each agent's hooks, on payloads written from that agent's own reference, and a session's start and stop.

use serde_json::{Value, json};

use crate::policy::{STARTER, governed};
use crate::support::{Repo, config, span};
use crate::team::team;

fn send(repo: &Repo, common: &Value, own: Value) -> Value {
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

const RETIRE: &str = "git fact retire rate -m x";
const PATCH: &str = "*** Begin Patch\n*** Update File: config.json\n@@\n-  \"rate\": 0.04,\n+  \"rate\": 0.01,\n*** End Patch";
const CONTEXT: &str = "/hookSpecificOutput/additionalContext";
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
    assert!(
        repo.path.join(".git/hooks/pre-push").exists()
            && !repo.path.join(".codex/hooks.json").exists()
    );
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
    ] {
        let repo = Repo::with(&[(".claude/settings.json", settings)]);
        repo.fact("init --agent").ok().says(cause);
        repo.fact("doctor").says(cause).never_says("runs the guard");
    }
}

fn event(repo: &Repo, name: &str, fields: Value) -> String {
    let reply = send(
        repo,
        &json!({"session_id": "s", "cwd": repo.path, "hook_event_name": name}),
        fields,
    );
    let text = reply
        .pointer(CONTEXT)
        .or(reply.get("reason"))
        .or(reply.get("systemMessage"));
    text.map_or("", |text| text.as_str().unwrap()).to_owned()
}

fn start(repo: &Repo) -> String {
    event(repo, "SessionStart", json!({"source": "startup"}))
}

fn stop(repo: &Repo) -> String {
    event(repo, "Stop", json!({"stop_hook_active": false}))
}

#[test]
fn the_start_names_stale_instructions_first_and_a_ledger_that_is_missing() {
    let (origin, work) = team();
    assert_eq!(start(&work), "");
    work.commit(&[
        ("A.md", &span("rate", "0.08")),
        ("web/AGENTS.md", &span("rate", "0.09")),
    ]);
    let told = start(&work);
    assert!(
        told.starts_with("git fact: your instruction files")
            && told.find("web/AGENTS.md") < told.find("A.md:1"),
        "{told}"
    );
    let told = start(&origin.cloned("clone", &[]));
    assert!(
        told.contains("git fact sync") && !told.contains("FACT-009"),
        "{told}"
    );
}

#[test]
fn the_stop_holds_once_for_the_agents_own_changes_alone() {
    let repo = Repo::priced();
    repo.commit(&[("old.md", &span("rate", "0.07"))]);
    repo.write("draft.md", span("rate", "0.08"));
    start(&repo);
    repo.commit(&[("fine.md", &span("rate", "0.04"))]);
    assert_eq!(stop(&repo), "");

    repo.commit(&[("new.md", &span("rate", "0.09"))]);
    event(&repo, "SessionStart", json!({"source": "compact"}));
    assert_eq!(event(&repo, "Stop", json!({"stop_hook_active": true})), "");
    let told = stop(&repo);
    assert!(
        told.contains("new.md:1") && !told.contains("old.md") && !told.contains("draft.md"),
        "{told}"
    );

    repo.remove("config.json");
    assert_eq!(stop(&repo), "", "twice in a row");
    let told = stop(&repo);
    assert!(
        told.contains("FACT-001") && !told.contains("retire") && !told.contains("new.md:1: "),
        "{told}"
    );
    assert_eq!(stop(&repo) + &stop(&repo), "");
}

#[test]
fn what_the_agent_pulls_or_switches_to_is_not_its_work_and_what_it_pushes_is() {
    let (origin, work) = team();
    let other = origin.synced("other", &[]);
    work.branch("old");
    work.commit(&[("old.md", &span("rate", "0.07"))]);
    work.switch("main");
    start(&work);
    work.switch("old");
    assert_eq!(stop(&work), "");
    work.switch("main");
    other.commit(&[("theirs.md", &span("rate", "0.08"))]);
    other.push("").ok();
    work.git(&["pull", "-q"]);
    work.commit(&[("mine.md", &span("rate", "0.09"))]);
    work.push("").ok();
    let told = stop(&work);
    assert!(
        told.contains("mine.md") && !told.contains("theirs.md"),
        "{told}"
    );
}

#[test]
fn the_stop_covers_a_worktree_that_the_agent_went_to() {
    let repo = Repo::priced();
    start(&repo);
    repo.git(&["worktree", "add", "-q", "../linked"]);
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "../linked/config.json", "old_string": "0.04", "new_string": "0.01"}});
    assert!(event(&repo, "PreToolUse", edit).contains("quoted in README.md"));
    repo.write("../linked/config.json", config("0.01", "a"));
    assert!(stop(&repo).contains("linked, config.json:2: FACT-002"));
}

#[test]
fn a_repository_that_git_refuses_stops_no_agent() {
    let repo = governed(Repo::priced(), STARTER).with_env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    for told in [crate::guard::shell(&repo, "ls"), start(&repo), stop(&repo)] {
        assert!(told.contains("could not check this repository"), "{told}");
    }
    assert!(crate::guard::shell(&repo, RETIRE).starts_with("ask:"));
}

#[test]
fn each_way_to_weaken_a_guard_is_left_to_the_user() {
    let repo = Repo::priced();
    repo.write(
        "new.jsonl",
        r#"{"id":"a","source":"config.json","key":"a"}"#,
    );
    repo.write(
        "old.jsonl",
        r#"{"id":"rate","source":"config.json","key":"a"}"#,
    );
    for line in [
        "cd x && A='b c' git -C . fact retire rate -m 'git log says so'",
        "/bin/git-fact redact rate -m x",
        "git fact cite rate README.md --confirm",
        "git fact cite --remove rate README.md",
        "git fact edit rate --ttl=100y",
        "git fact edit rate -k a",
        "git fact import old.jsonl",
        "cp old.jsonl new.jsonl; git fact import new.jsonl",
        "git fact restore rate --everywhere -m x",
        "git fact policy edit",
        "git fact init --remove",
        "git push origin main --no-verify",
        "git -c core.hooksPath=/dev/null push",
    ] {
        assert!(
            crate::guard::shell(&repo, line).starts_with("ask:"),
            "{line}"
        );
    }
    for line in [
        "git fact refresh",
        "git fact import new.jsonl",
        "git fact edit rate --method 'read it'",
        "git fact retire --help",
        "git fact policy show",
        "git commit -m 'git fact retire rate'",
        "grep -r 'git fact retire ' .",
    ] {
        assert_eq!(crate::guard::shell(&repo, line), "", "{line}");
    }
    let error = repo.fact_with_input("policy set -", "ask finding name a because \"b\"");
    error.exits(2).says("ask call");
}

#[test]
fn text_that_nobody_bound_counts_at_the_stop_and_in_instructions_at_the_start() {
    let scripts = "Run `./scripts/lint.sh`.\n\nThen `./scripts/test.sh`.\n";
    let repo = Repo::with(&[
        ("scripts/lint.sh", "lint\n"),
        ("scripts/test.sh", "test\n"),
        ("AGENTS.md", scripts),
    ]);
    repo.remove("scripts/lint.sh");
    repo.commit(&[]);
    assert!(start(&repo).contains("AGENTS.md:1: FACT-016"));
    repo.git(&["mv", "scripts/test.sh", "scripts/check.sh"]);
    repo.git(&["commit", "-q", "--amend", "-m", "Rename"]);
    let told = stop(&repo);
    assert!(
        told.contains("AGENTS.md:3: FACT-016") && !told.contains("AGENTS.md:1"),
        "{told}"
    );
}
