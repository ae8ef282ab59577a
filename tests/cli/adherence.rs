//! `adherence`, on fabricated transcripts.

use serde_json::{Value, json};

use crate::policy::{STARTER, governed};
use crate::support::{Repo, span};

const TESTS: &str =
    "expect test after write-code within 2 since 2026-07-01 name tests because \"x\"";
const VIEWS: [&str; 5] = ["", "--curve", "--by-day 7", "--sensitivity", "--actions"];

/// Each call is "edit PATH", "read PATH" or a command.
fn transcript(day: &str, calls: &[&str]) -> String {
    let line = |(id, call): (usize, &&str)| {
        let (name, input) = match call.split_once(' ') {
            Some(("edit", path)) => ("Edit", json!({"file_path": format!("/app/{path}")})),
            Some(("read", path)) => ("Read", json!({"file_path": format!("/app/{path}")})),
            _ => ("Bash", json!({"command": call})),
        };
        let block =
            json!({"type": "tool_use", "id": format!("{day}{id}"), "name": name, "input": input});
        let line = json!({"timestamp": format!("{day}T09:00:00Z"), "cwd": "/app", "message": {"content": [block]}});
        format!("{line}\n{line}\n")
    };
    calls.iter().enumerate().map(line).collect()
}

fn measured(policy: &str, calls: &[&str]) -> Repo {
    let repo = governed(Repo::new(), policy);
    repo.write("../t/a.jsonl", transcript("2026-07-20", calls));
    repo
}

fn first_rule(repo: &Repo, flags: &str) -> Value {
    repo.fact(&format!("adherence --transcripts ../t --json {flags}"))
        .json()["rules"][0]
        .take()
}

fn ratio(rate: &Value) -> String {
    format!("{}/{}", rate["followed"], rate["occasions"])
}

fn ratios(rates: &Value) -> Vec<String> {
    rates.as_array().unwrap().iter().map(ratio).collect()
}

#[test]
fn the_fabricated_history_gives_the_manuals_table() {
    let repo = governed(Repo::new(), STARTER);
    let history = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/history");
    let command = format!("adherence --transcripts '{history}'");
    let table = repo.fact(&command).exits(1).stdout;
    let manual = include_str!("../../docs/adherence.md");
    assert!(
        manual.contains(&format!("examples/history\n{table}```")),
        "{table}"
    );
    let rule = &repo.fact(&format!("{command} --json")).exits(1).json()["rules"][0];
    assert_eq!(
        (ratio(rule), &rule["rate"]),
        ("103/132".into(), &json!(78.03))
    );
    for view in VIEWS {
        repo.fact(&format!("{command} {view}")).exits(1);
    }
}

#[test]
fn a_window_counts_steps_and_stays_within_its_file() {
    let repo = measured(
        TESTS,
        &[
            "edit a.py",
            "edit b.py",
            "ls",
            "pwd",
            "cd x && pytest",
            "edit a.py",
        ],
    );
    repo.write("../t/b.jsonl", transcript("2026-07-21", &["pytest"]));
    repo.write("../t/old.jsonl", transcript("2026-06-30", &["edit a.py"]));
    repo.write(
        "../t/a/subagents/s.jsonl",
        transcript("2026-07-01", &["edit a.py", "pytest"]),
    );
    assert_eq!(ratio(&first_rule(&repo, "")), "1/2");
    assert_eq!(ratio(&first_rule(&repo, "--no-collapse")), "0/3");
    assert_eq!(ratio(&first_rule(&repo, "--subagents")), "2/3");
    assert_eq!(
        ratios(&first_rule(&repo, "--curve")["curve"])[..3],
        ["0/2", "1/2", "1/2"]
    );
    assert_eq!(
        ratios(&first_rule(&repo, "--subagents --by-day 9")["by_day"]),
        ["1/1", "1/2"]
    );
    assert_eq!(
        ratios(&first_rule(&repo, "--subagents --by-day 1")["by_day"]),
        ["1/2"]
    );
    let choices = &first_rule(&repo, "--sensitivity")["sensitivity"];
    assert_eq!(ratios(&choices[0]["settings"]), ["0/2", "1/2", "1/2"]);
    assert_eq!(
        (ratios(&choices[1]["settings"]), &choices[1]["spread"]),
        (vec!["1/2".into(), "0/3".into()], &json!(50.0))
    );
    assert_eq!(ratios(&choices[3]["settings"]), ["1/2", "0/0", "0/0"]);
}

#[test]
fn one_line_can_answer_itself_but_only_in_order() {
    let policy = "expect test before git-push within 1 since 2026-07-01 name a because \"x\"";
    let repo = measured(policy, &["pytest && git push", "ls", "git push; pytest"]);
    assert_eq!(ratio(&first_rule(&repo, "")), "1/2");
}

#[test]
fn a_scope_limits_triggers_and_on_request_responses() {
    let policy = "expect read-code before write-code within 1 in \"src/**\" since 2026-07-01 name a because \"x\"";
    let calls = [
        "read lib/a.c",
        "edit lib/a.c",
        "edit src/a.c",
        "read src/b.c",
        "edit src/b.c",
        "ls",
        "edit lib/b.c",
    ];
    let repo = measured(policy, &calls);
    assert_eq!(ratio(&first_rule(&repo, "")), "2/2");
    assert_eq!(ratio(&first_rule(&repo, "--scoped-response")), "1/2");
    repo.fact("adherence --transcripts ../t --actions")
        .ok()
        .says("lib/a.c, src/b.c")
        .says("anecdote");
}

#[test]
fn no_data_is_exit_2_in_every_view_and_never_zero() {
    for (calls, why) in [
        (&["edit a.py", "ls"], "never seen"),
        (&["pytest", "ls"], "never occurred"),
    ] {
        let repo = measured(&format!("{TESTS} min 50%"), calls);
        assert_eq!(first_rule(&repo, "")["rate"], Value::Null);
        for view in VIEWS {
            repo.refuses(
                &format!("adherence --record --transcripts ../t {view}"),
                why,
            )
            .never_says("0%");
        }
    }
    Repo::new().refuses("adherence", "no `expect`");
    measured(TESTS, &[]).refuses("adherence --transcripts ../absent", "--transcripts DIR");
}

#[test]
fn no_text_of_a_transcript_comes_out() {
    let good = transcript(
        "2026-07-20",
        &["edit a.py", "CANARY=1 pytest CANARY", "./CANARY 'x"],
    );
    let call = |block: &str| {
        format!(
            r#"{{"timestamp":"2026-07-20T09:00:00Z","message":{{"content":[{{"type":"tool_use",{block}}}]}}}}"#
        )
    };
    let odd = [
        call(r#""id":"CANARY","name":"mcp__CANARY","input":{"path":"CANARY"}"#),
        call(r#""id":"b","name":"Grep","input":{"pattern":"CANARY"}"#),
        call(r#""id":"c","name":"Bash","input":"CANARY""#),
        call(r#""id":"d","name":"Bash""#).replace("2026-07", "CANARY"),
        r#"{"type": "tool_use", "CANARY"#.to_owned(),
        "CANARY".to_owned(),
    ];
    for (start, code) in [(good.as_str(), 0), ("", 2)] {
        let repo = measured(TESTS, &[]);
        repo.write("../t/CANARY.jsonl", format!("{start}{}", odd.join("\n")));
        repo.sh("ln -s absent ../t/CANARY-gone.jsonl").ok();
        for view in VIEWS {
            let command = format!("adherence --transcripts ../t --record {view}");
            repo.fact(&command)
                .exits(code)
                .never_says("CANARY")
                .says("1 file and 4 lines unreadable");
            repo.fact(&format!("{command} --json"))
                .exits(code)
                .never_says("CANARY")
                .json();
        }
        repo.sh("! grep -r CANARY .git; ! git cat-file --batch-all-objects --batch | grep CANARY")
            .ok();
    }
}

#[test]
fn the_guards_blocks_are_counted_apart() {
    let repo = measured(STARTER, &["edit a.py", "pytest"]);
    for command in ["python3 -c x", "python3 -c y", "git push --no-verify"] {
        crate::guard::shell(&repo, command);
    }
    let report = repo.fact("adherence --transcripts ../t --json").ok().json();
    assert_eq!(report["guard_blocks"], json!({"no-inline": 2}));
    assert_eq!(ratio(&report["rules"][0]), "1/1");
}

#[test]
fn the_default_transcripts_are_the_agents_for_this_repository() {
    let repo = governed(Repo::new(), TESTS);
    let name = repo
        .path
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    repo.write(
        &format!("../.claude/projects/{name}/s.jsonl"),
        transcript("2026-07-20", &["edit a.py", "pytest"]),
    );
    repo.fact("adherence").ok().says("1/1");
}

#[test]
fn a_recorded_rate_can_be_cited_and_is_renewed() {
    let repo = measured(TESTS, &["edit a.py", "pytest", "edit b.py"]);
    repo.fact("adherence --transcripts ../t").ok();
    repo.fact("get adherence/tests").exits(2);
    repo.fact("adherence --transcripts ../t --record").ok();
    repo.fact("show adherence/tests")
        .ok()
        .says("measured")
        .says("within 2")
        .says("1 of 2 occasions from 2026-07-20");
    repo.commit(&[("habits.md", "We test 50% of edits.\n")]);
    repo.fact("cite adherence/tests habits.md").ok();
    repo.world.wait(crate::support::DAY * 2);
    repo.write(
        "../t/b.jsonl",
        transcript("2026-07-21", &["edit a.py", "pytest"]),
    );
    repo.fact("adherence --transcripts ../t --record").ok();
    assert!(
        repo.read("habits.md")
            .contains(&span("adherence/tests", "66.67"))
    );
    repo.commit(&[]);
    repo.fact(&format!("verify --at {}", repo.world.day(30)))
        .ok();
}

#[test]
fn a_copy_counts_once_and_what_it_adds_keeps_its_context() {
    let policy = "expect test before git-push within 2 since 2026-07-01 name a because \"x\"";
    let shared = ["pytest", "git push", "pytest"];
    let repo = measured(
        policy,
        &[&shared[..], &["ls", "git add .", "pwd", "git push"]].concat(),
    );
    let branch = transcript("2026-07-20", &[&shared[..], &["git push -u"]].concat());
    repo.write("../t/branch.jsonl", &branch);
    // A resumed session starts part of the way in.
    repo.write(
        "../t/resumed.jsonl",
        branch.lines().skip(2).collect::<Vec<_>>().join("\n"),
    );
    assert_eq!(ratio(&first_rule(&repo, "")), "2/3");
    repo.fact("adherence --transcripts ../t")
        .says("8 calls in 3 transcripts, from 2026-07-20 to 2026-07-20");
}

#[test]
fn a_refused_call_is_left_out_and_a_failed_one_counts() {
    for (result, wanted) in [
        (
            "The user doesn't want to proceed with this tool use.",
            "1/2",
        ),
        (
            "[Tool call skipped: the turn paused before this call ran.",
            "1/2",
        ),
        ("Permission for this action has been denied.", "1/2"),
        ("Exit code 1\nPermission to a/b denied to you", "2/2"),
    ] {
        let repo = measured(TESTS, &[]);
        let block = json!({"type": "tool_result", "tool_use_id": "2026-07-203", "is_error": true, "content": result});
        let calls = transcript(
            "2026-07-20",
            &["edit a.py", "pytest", "edit b.py", "pytest"],
        );
        repo.write(
            "../t/a.jsonl",
            format!("{calls}{}\n", json!({"message": {"content": [block]}})),
        );
        assert_eq!(ratio(&first_rule(&repo, "")), wanted);
    }
}

#[test]
fn a_rule_that_is_never_followed_fails_once_the_sample_is_no_anecdote() {
    let repo = measured(&format!("{TESTS} min 80%"), &["edit a.py", "ls"].repeat(12));
    repo.fact("adherence --transcripts ../t")
        .exits(1)
        .says("0/12");
}

#[test]
fn work_trees_and_subdirectories_are_read_and_a_neighbour_is_not() {
    let repo = governed(Repo::with(&[("web/a", "")]), TESTS);
    repo.git(&["worktree", "add", "-q", "../linked"]);
    for (place, day) in [
        ("work/web", "2026-07-20"),
        ("linked", "2026-07-21"),
        ("work-old", "2026-07-22"),
    ] {
        let place = repo
            .world
            .home()
            .path
            .join(place)
            .to_str()
            .unwrap()
            .to_owned();
        let name = place.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let calls = transcript(day, &["edit a.py", "pytest"]).replace("/app", &place);
        repo.write(&format!("../.claude/projects/{name}/s.jsonl"), calls);
    }
    repo.fact("adherence")
        .ok()
        .says("2/2")
        .says("to 2026-07-21");
}
