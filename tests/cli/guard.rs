//! `guard`, on fabricated calls.

use serde_json::{Value, json};

use crate::policy::{STARTER, governed, in_conflict};
use crate::support::{Ran, Repo, config, span};

fn send(repo: &Repo, tool: &str, input: Value) -> Ran {
    let call = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": repo.path,
                      "tool_name": tool, "tool_input": input, "tool_use_id": "t"});
    let mut elsewhere = repo.clone();
    elsewhere.path = repo.world.home().path;
    elsewhere.fact_with_input("guard", call.to_string())
}

/// "deny: REASON", "ask: REASON", "warn: CONTEXT" or "", having checked the answer's exact shape.
pub fn answer(repo: &Repo, tool: &str, input: Value) -> String {
    let ran = send(repo, tool, input).ok();
    if ran.text().is_empty() {
        return String::new();
    }
    let answer = ran.json();
    let field = |name: &str| answer["hookSpecificOutput"][name].as_str();
    let (said, output) = match (
        field("permissionDecisionReason"),
        field("additionalContext"),
    ) {
        (Some(reason), _) => (
            format!("{}: {reason}", field("permissionDecision").unwrap()),
            json!({"hookEventName": "PreToolUse", "permissionDecision": field("permissionDecision"), "permissionDecisionReason": reason}),
        ),
        (_, context) => (
            format!("warn: {}", context.unwrap()),
            json!({"hookEventName": "PreToolUse", "additionalContext": context}),
        ),
    };
    assert_eq!(answer, json!({"hookSpecificOutput": output}));
    said
}

pub fn shell(repo: &Repo, command: &str) -> String {
    answer(repo, "Bash", json!({"command": command}))
}

fn file(repo: &Repo, tool: &str, path: &str) -> String {
    answer(repo, tool, json!({"file_path": repo.path.join(path)}))
}

#[track_caller]
fn has(answer: &str, words: &[&str]) {
    assert!(
        words.iter().all(|word| answer.contains(word)),
        "{words:?} in {answer:?}"
    );
}

#[test]
fn a_block_teaches_a_warning_informs_and_a_pass_is_silent() {
    let repo = governed(Repo::priced(), STARTER);
    let denied = shell(&repo, "cd x && sudo python3 -c 'print(1)'");
    has(
        &denied,
        &[
            "deny:",
            "no-inline",
            "line 8",
            "nobody can reproduce",
            "put it in scripts/",
        ],
    );
    has(
        &shell(&repo, "git commit --no-verify"),
        &["warn:", "hook-skipped"],
    );
    has(
        &shell(&repo, "git commit --no-verify; git push -f"),
        &["deny:", "no-force"],
    );
    assert_eq!(shell(&repo, "BY=me python3 -c x"), "");
    has(
        &answer(&repo, "mcp__db__query", json!({"sql": "select reltuples"})),
        &["warn:", "count(*)"],
    );
}

#[test]
fn the_built_in_rules_hold_in_a_fresh_clone_and_outside_any_repository() {
    let origin = governed(Repo::priced(), STARTER);
    let (clone, home) = (origin.cloned("clone", &[]), origin.world.home());
    has(
        &file(&clone, "Read", "README.md"),
        &["warn:", "never fetched"],
    );
    assert_eq!(file(&home, "Read", "README.md"), "");
    for place in [clone, home] {
        assert_eq!(shell(&place, "git fact sync; python3 -c x"), "");
        has(
            &shell(&place, "psql <<SQL\nselect n_live_tup from t\nSQL"),
            &["warn:", "count("],
        );
    }
}

#[test]
fn changing_folder_does_not_shed_the_policy() {
    let repo = governed(Repo::priced(), STARTER);
    has(
        &shell(&repo.at("deleted/since"), "python3 -c x"),
        &["deny:"],
    );
    let project = repo.path.to_str().unwrap();
    for place in [repo.world.home(), repo.world.init("work/vendored", &[])] {
        has(
            &shell(
                &place.with_env("CLAUDE_PROJECT_DIR", project),
                "python3 -c x",
            ),
            &["deny:"],
        );
    }
}

#[test]
fn the_stricter_of_concurrent_edits_holds() {
    let repo = in_conflict(STARTER, "pass quick call name anything because \"lax\"");
    has(&shell(&repo, "python3 -c x"), &["deny:"]);
}

#[test]
fn a_path_rule_holds_however_the_path_is_spelled() {
    let rule =
        "block call tool { Edit Write } path \"/locked\" name frozen because \"x\" instead \"y\"";
    let repo = governed(Repo::with(&[("locked/a", ""), ("open/a", "")]), rule);
    repo.sh("ln -s locked link").ok();
    for path in ["locked/a", "open/../locked/new", "link/a"] {
        has(&file(&repo, "Edit", path), &["deny:"]);
    }
    has(
        &answer(&repo.at("locked"), "Write", json!({"file_path": "a"})),
        &["deny:"],
    );
    assert_eq!(
        file(&repo, "Edit", "open/a") + &file(&repo, "Read", "locked/a"),
        ""
    );
}

#[test]
fn what_cannot_be_read_is_exit_2_and_never_a_pass() {
    let repo = governed(Repo::priced(), STARTER);
    for unfamiliar in [
        "[]",
        r#"{"tool_name":"Bash","tool_input":{}}"#,
        r#"{"hook_event_name":"New","cwd":1}"#,
    ] {
        assert_eq!(repo.fact_with_input("guard", unfamiliar).ok().text(), "");
    }
    for input in ["", "{", r#"{"tool_input":{"CANARY"#] {
        assert_eq!(
            repo.fact_with_input("guard", input)
                .exits(2)
                .says("cannot read the call")
                .never_says("CANARY")
                .stdout,
            ""
        );
    }
    repo.sh("id=$(git rev-parse refs/notes/facts^{tree}); rm -f .git/objects/$(echo $id | sed 's|..|&/|')").ok();
    send(&repo, "Bash", json!({"command": "git fact sync; ls"})).exits(2);
    assert_eq!(shell(&repo, "git fact sync"), "");
}

#[test]
fn reading_a_document_that_cites_a_stale_fact_warns() {
    let repo = Repo::priced();
    repo.commit(&[("example.md", &format!("`{}`\n", span("rate", "0.04")))]);
    assert_eq!(file(&repo, "Read", "README.md"), "");
    repo.write("wrong.md", format!("\nIt is {}.\n", span("rate", "9")));
    repo.commit(&[]);
    has(
        &file(&repo, "Read", "wrong.md"),
        &["warn:", "line 2, rate: FACT-007"],
    );
    assert_eq!(file(&repo, "Read", "README.md"), "");
    repo.commit(&[("plain.rst", "It is 0.04.\n")]);
    repo.fact("cite rate plain.rst").ok();
    repo.fact("list plain.rst").ok().says("rate");
    repo.write("config.json", config("0.01", "a"));
    has(
        &file(&repo, "Read", "plain.rst"),
        &["warn:", "line 1, rate"],
    );
    has(
        &file(&repo, "Read", "README.md"),
        &["warn:", "rate", "0.04", "0.01", "git fact refresh rate"],
    );
    for quiet in [
        "example.md",
        "config.json",
        "absent.md",
        ".",
        "../.gitconfig",
    ] {
        assert_eq!(file(&repo, "Read", quiet), "", "{quiet}");
    }
}

#[test]
fn so_does_reading_one_that_cites_it_without_a_marker() {
    let repo = Repo::priced();
    for path in ["plain.md", "plain.py"] {
        repo.commit(&[(path, "TEXT = 'It costs 0.04 a minute.'\n")]);
        repo.fact(&format!("cite rate {path} --no-marker")).ok();
        assert_eq!(file(&repo, "Read", path), "");
    }
    repo.write("config.json", config("0.01", "a"));
    has(&file(&repo, "Read", "plain.md"), &["warn:", "FACT-002"]);
    has(&file(&repo, "Read", "plain.py"), &["warn:", "FACT-002"]);
}

#[test]
fn editing_a_source_warns_of_the_facts_that_rest_on_it() {
    let repo = Repo::priced();
    repo.commit(&[("src/a.rs", "")]);
    repo.fact("add tracing 'not wired up' --source 'src/*.rs' --method read")
        .ok();
    has(
        &file(&repo, "Edit", "config.json"),
        &["warn:", "rate = 0.04", "quoted in README.md"],
    );
    has(&file(&repo, "Write", "src/new.rs"), &["warn:", "tracing"]);
    assert_eq!(file(&repo, "Edit", "README.md"), "");
    let edit = |old, new| {
        answer(
            &repo,
            "Edit",
            json!({"file_path": "config.json", "old_string": old, "new_string": new}),
        )
    };
    assert_eq!(edit("\"b\": 2", "\"b\": 5"), "");
    has(&edit("0.04", "0.05"), &["warn:", "rate = 0.04"]);
    let write = |text| {
        answer(
            &repo,
            "Write",
            json!({"file_path": "config.json", "content": text}),
        )
    };
    assert_eq!(write(config("0.04", "b")), "");
    has(&write("{}".into()), &["warn:", "rate = 0.04"]);
    repo.fact("retire tracing -m done").ok();
    assert_eq!(file(&repo, "Write", "src/new.rs"), "");
}

#[test]
fn the_log_has_rule_time_and_verdict_and_nothing_of_the_call() {
    let repo = governed(Repo::priced(), STARTER);
    for command in [
        "python3 -c CANARY",
        "ls CANARY",
        "CANARY 'select reltuples",
        "git commit --no-verify CANARY",
    ] {
        assert!(!shell(&repo, command).contains("CANARY"));
    }
    let log = repo.read(".git/fact/guard.log");
    let lines = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let seen = lines.map(|line| {
        assert_eq!(
            Vec::from_iter(line.as_object().unwrap().keys()),
            ["rule", "time", "verdict"]
        );
        format!("{} {}", line["verdict"], line["rule"]).replace('"', "")
    });
    assert_eq!(
        Vec::from_iter(seen),
        [
            "block no-inline",
            "warn postgres-reltuples",
            "warn hook-skipped"
        ]
    );
    repo.sh("! grep -r CANARY .git").ok();
    repo.sh("rm .git/fact/guard.log; mkdir .git/fact/guard.log")
        .ok();
    has(&shell(&repo, "python3 -c x"), &["deny:"]);
}

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn init_adds_a_working_guard_and_takes_it_out_again() {
    let theirs = "\u{feff}{\r\n\t\"permissions\": {\"deny\": [\"Bash(curl *)\"]}\r\n}";
    for files in [&[(SETTINGS, theirs)][..], &[]] {
        let repo = governed(Repo::with(files), STARTER);
        repo.fact("init --agent").ok().says("added hooks");
        let text = repo.read(SETTINGS);
        repo.at(".claude")
            .fact("init --agent")
            .ok()
            .says("settings.json already");
        assert_eq!(repo.read(SETTINGS), text);

        let settings: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap();
        let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap();
        let call = json!({"cwd": repo.path, "tool_name": "Bash", "tool_input": {"command": "git push -f"}});
        repo.run("sh", &["-c", command], call.to_string())
            .ok()
            .says("deny");

        repo.fact("init --remove").ok().says("took the guard out");
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn settings_that_cannot_be_edited_are_left_alone() {
    let repo = Repo::with(&[(SETTINGS, "{\"hooks\": ")]);
    repo.refuses("init --agent", "settings.json: not valid JSON");
    repo.fact("doctor").says("not valid JSON");
    repo.fact("init --remove").ok();
    repo.sh("echo {} > ../own.json; ln -sf ../../own.json .claude/settings.json")
        .ok();
    repo.refuses("init --agent", "outside the repository");
    assert_eq!(repo.read("../own.json"), "{}\n");
}

#[test]
fn doctor_lists_the_agents_own_deny_rules() {
    let repo = Repo::priced();
    repo.fact("doctor").never_says("agent");
    let denying = |rule| json!({"permissions": {"deny": [rule]}}).to_string();
    repo.write(".claude/settings.local.json", denying("Bash(curl *)"));
    repo.write("../.claude/settings.json", denying("Read(./.env)"));
    repo.fact("doctor")
        .says("settings.local.json denies Bash(curl *)")
        .says("denies Read(./.env)")
        .says("init --agent");
    repo.fact("init --agent").ok();
    repo.fact("doctor")
        .says("settings.json runs the guard")
        .never_says("init --agent");
}
