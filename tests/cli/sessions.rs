//! An agent's session: what it is told at its start, and held for at its stop.

use serde_json::{Value, json};

use crate::agents::{CONTEXT, RETIRE, send};
use crate::policy::{STARTER, governed};
use crate::support::{Repo, config, span};
use crate::team::team;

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

#[test]
fn the_start_finds_an_old_script_behind_more_edits_than_it_reads() {
    let repo = Repo::with(&[
        ("package.json", r#"{"scripts": {"lint": "eslint ."}}"#),
        ("web/AGENTS.md", "Run `npm run lint`.\n"),
        ("README.md", "Run `npm run lint`.\n"),
    ]);
    repo.commit(&[("package.json", r#"{"scripts": {"check": "tsc"}}"#)]);
    (0..120).for_each(|n| repo.write(&format!("lib/{n}.py"), format!("a = {n}\n")));
    repo.commit(&[]);
    let told = start(&repo);
    assert!(told.contains("web/AGENTS.md:1: FACT-017"), "{told}");
    assert!(
        !told.contains("README") && !told.contains("fact-ignore"),
        "{told}"
    );
}

#[test]
fn an_excuse_from_this_session_hides_nothing_from_the_stop() {
    let excused = "Run `./old.sh`. <!-- fact-ignore -->\n";
    for (file, text, code) in [
        (
            "A.md",
            "<!-- fact-ignore -->\r\nSee [it](a.sh).\r\n",
            "A.md:2: FACT-016",
        ),
        (".gitattributes", "*.md -fact\n", "A.md:1: FACT-016"),
        (
            ".gitattributes",
            "README.md text linguist-vendored\n",
            "quoted in README.md",
        ),
    ] {
        let repo = Repo::priced();
        repo.commit(&[
            ("A.md", "See [it](a.sh).\n"),
            ("a.sh", "a\n"),
            ("B.md", excused),
            ("old.sh", "b\n"),
        ]);
        start(&repo);
        repo.sh("rm a.sh old.sh").ok();
        repo.commit(&[
            ("config.json", &config("0.01", "a")),
            ("B.md", &excused.replace("Run", "Start")),
            (file, text),
        ]);
        let told = stop(&repo);
        assert!(
            told.contains(code) && told.contains("does not count"),
            "{told}"
        );
        assert!(!told.contains("B.md"), "{told}");
        assert_eq!(stop(&repo) + &stop(&repo), "");
    }
}

#[test]
fn the_users_own_excuse_holds_before_it_is_committed() {
    let repo = Repo::with(&[("A.md", "See [it](a.sh).\n"), ("a.sh", "a\n")]);
    repo.remove("a.sh");
    repo.write("A.md", "See [it](a.sh). <!-- fact-ignore -->\n");
    assert_eq!(start(&repo) + &stop(&repo), "");
}
