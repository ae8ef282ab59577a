//! Rarer turns of the branch rules and the rule checks, each of which decides a verdict.

use crate::branches::{concurrently, on_branch, users, with_users};
use crate::support::{DAY, Repo, config, span};

/// A clone of the last commit alone, with the ledger and nothing that `sync` would add.
fn shallow(origin: &Repo) -> Repo {
    let clone = origin.world.clone_of(origin, "shallow", &["--depth=1"]);
    clone.git(&["fetch", "-q", "origin", "refs/notes/facts:refs/notes/facts"]);
    clone
}

#[test]
fn an_import_with_no_hash_does_not_match_a_source_that_is_missing() {
    let repo = Repo::with(&[("a", "a")]);
    let item =
        r#"{"id":"n","value":"1","source":"gone.json","method":"m","verified_at":"2020-01-01"}"#;
    repo.fact_with_input("import -", item).ok();
    repo.finds(&["FACT-001 n"]);
}

#[test]
fn a_settled_conflict_stays_settled_after_a_revert() {
    let repo = Repo::with(&[("a", "one")]);
    repo.fact("add n 0 --source a --method m").ok();
    concurrently(&repo, "refresh n --value 1", "refresh n --value 2");
    repo.finds(&["FACT-012 n"]);
    repo.commit(&[("a", "two")]);
    repo.fact("refresh n --value 3").ok();
    repo.commit(&[("a", "one")]);
    repo.finds(&[]);
}

#[test]
fn an_entry_that_has_not_reached_the_revision_conflicts_with_nothing() {
    let repo = Repo::priced();
    repo.branch("x");
    repo.write("new.json", config("0.04", "new"));
    concurrently(&repo, "edit rate --source new.json", "refresh rate");
    repo.commit(&[("new.json", &config("0.07", "new"))]);
    repo.finds(&["FACT-002 rate"]);
}

#[test]
fn a_selector_gives_no_current_value_to_an_asserted_fact() {
    let repo = Repo::with(&[
        ("config.json", &config("4", "a")),
        ("README.md", "It is four.\n"),
    ]);
    repo.fact("add rate four --source config.json --key rate --method m --used-in README.md")
        .ok();
    repo.commit(&[
        ("config.json", &config("5", "a")),
        ("README.md", &format!("It is {}.\n", span("rate", "5"))),
    ]);
    repo.finds(&["FACT-002 rate", "FACT-007 rate"]);
}

#[test]
fn a_retired_fact_is_not_refreshed_or_faulted() {
    let repo = Repo::priced();
    repo.fact("retire rate -m unused").ok();
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    repo.fact("refresh").ok().says("nothing to refresh");
    repo.refuses("refresh rate", "retired");
    repo.fact("show rate").ok().never_says("FACT-002");
}

#[test]
fn one_moved_source_is_one_finding_for_each_fact_computed_from_it() {
    let repo = Repo::priced();
    repo.fact("add double --expr '{rate} * 2'").ok();
    repo.fact("add cheap --expr '{double} < 0.05' --force").ok();
    repo.commit(&[
        ("config.json", &config("0.01", "a")),
        ("b.md", &format!("Twice is {}.\n", span("double", "0.02"))),
    ]);
    repo.finds(&["FACT-002 rate", "FACT-010 cheap", "FACT-010 double"]);
}

#[test]
fn a_cited_expression_rings_where_its_input_is_elsewhere() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || {
        repo.write("limits.json", r#"{"max": 5}"#);
        repo.fact("add max --source limits.json --key max").ok();
        repo.fact("add double --expr '{max} * 2'").ok();
    });
    repo.commit(&[("b.md", &format!("Twice is {}.\n", span("double", "12")))]);
    repo.finds(&["FACT-010 double"]);
}

#[test]
fn a_figure_waits_for_a_computed_input_too() {
    let repo = Repo::priced();
    repo.commit(&[("b.md", "Twice is 0.08.\n")]);
    repo.fact("add double --expr '{rate} * 2' --used-in b.md")
        .ok();
    repo.fact("add uncited --expr '{rate} * 3'").ok();
    repo.commit(&[]);
    on_branch(&repo, "x", || {
        repo.write("config.json", config("0.01", "a"));
        repo.fact("refresh").ok();
        repo.fact("add total 9 --source external:x --method m --depends-on double")
            .ok();
    });
    assert!(repo.statuses().contains(&"total elsewhere".to_owned()));
    repo.squash("x");
    repo.fact("add other 9 --source external:x --method m --depends-on uncited")
        .ok();
    repo.write("config.json", config("0.02", "a"));
    repo.fact("refresh").exits(1);
    repo.commit(&[]);
    repo.finds(&["FACT-010 other", "FACT-010 total"]);
}

#[test]
fn a_squash_that_hides_an_inputs_value_does_not_hide_what_depends_on_it() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || {
        repo.write("config.json", config("0.01", "a"));
        repo.fact("refresh").ok();
        repo.fact("add total 9 --source external:x --method m --depends-on rate")
            .ok();
        repo.write("config.json", config("0.02", "a"));
    });
    repo.squash("x");
    assert!(repo.findings("").contains(&"FACT-010 total".to_owned()));
}

#[test]
fn an_input_that_is_reverted_has_still_arrived() {
    let repo = Repo::priced();
    repo.write("config.json", config("0.01", "a"));
    repo.fact("refresh").ok();
    repo.fact("add total 9 --source external:x --method m --depends-on rate")
        .ok();
    repo.commit(&[]);
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.finds(&["FACT-010 total"]);
}

#[test]
fn only_a_later_change_of_the_watched_content_betrays_a_hidden_fact() {
    let declared = |repo: Repo| {
        repo.write("config.json", config("2", "a"));
        repo.fact("add rate --source config.json --key rate").ok();
        repo
    };
    let deleted = declared(Repo::with(&[("config.json", &config("1", "a"))]));
    deleted.commit(&[("config.json", "{}")]);
    deleted.finds(&["FACT-001 rate"]);

    for first_commit in [config("3", "a"), "{}".to_owned()] {
        let unborn = declared(Repo::new());
        unborn.commit(&[("config.json", &first_commit)]);
        assert_eq!(unborn.statuses(), ["rate stale"]);
    }

    // A script commits and declares within one second.
    let quick = Repo::with(&[("config.json", &config("1", "a"))]);
    quick.world.wait(-60);
    assert_eq!(declared(quick).statuses(), ["rate elsewhere"]);
}

#[test]
fn a_value_that_main_showed_before_it_was_recorded_has_reached_it() {
    let repo = with_users();
    repo.commit(&[("README.md", &users("1500"))]);
    on_branch(&repo, "x", || {
        repo.commit(&[("unrelated", "x")]);
        repo.fact("refresh users --value 1500").ok();
    });
    repo.commit(&[("README.md", &users("1200"))]);
    repo.finds(&["FACT-007 users"]);
}

#[test]
fn where_history_is_cut_the_fact_is_checked_and_the_finding_says_so() {
    let origin = Repo::priced();
    let first = origin.git(&["rev-parse", "HEAD"]);
    origin.fact("add b --source config.json --key b").ok();
    origin
        .fact(&format!("add old --expr 'in_history(\"{first}\")'"))
        .ok();
    origin.commit(&[
        (
            "config.json",
            &config("0.04", "a").replace("\"b\": 2", "\"b\": 9"),
        ),
        ("README.md", "Gone.\n"),
    ]);
    origin.commit(&[]);
    assert_eq!(origin.report("")["history_cut"], false);
    let report = shallow(&origin).report("");
    let cut = |finding: &serde_json::Value| {
        format!(
            "{} {}",
            finding["rule"].as_str().unwrap(),
            finding["history_cut"]
        )
    };
    let findings: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(cut)
        .collect();
    assert_eq!(
        findings,
        ["FACT-002 true", "FACT-011 true", "FACT-004 true"]
    );
}

#[test]
fn a_condition_on_what_a_call_lacks_does_not_hold() {
    let repo = Repo::with(&[("a", "a")]);
    let policy = ["path \"**\"", "fact \"**\"", "program rm"].iter().zip(0..);
    let policy: String = policy
        .map(|(test, n)| format!("warn any {test} name r{n} because \"b\"\n"))
        .collect();
    repo.fact_with_input("policy set -", policy).ok();
    let guard =
        |call: serde_json::Value| repo.fact_with_input("guard", call.to_string()).ok().stdout;
    assert_eq!(
        guard(serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "ls"}})),
        ""
    );
    assert!(
        guard(serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "rm a"}}))
            .contains("r2")
    );
    assert_eq!(
        guard(serde_json::json!({"tool_name": "WebSearch", "tool_input": {"query": "rm a"}})),
        ""
    );
}

#[test]
fn a_renewal_on_any_branch_counts_where_the_value_was_shown() {
    let repo = with_users();
    repo.world.wait(3 * DAY);
    on_branch(&repo, "x", || {
        repo.commit(&[("unrelated", "x")]);
        repo.fact("refresh users --confirm -m again").ok();
    });
    repo.commit(&[("README.md", &users("7"))]);
    assert_eq!(
        repo.findings(&format!("--at {}", repo.world.day(29))),
        ["FACT-007 users"]
    );
}

#[test]
fn a_change_to_what_an_expression_reads_does_not_bring_its_inputs() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || {
        repo.write("limits.json", r#"{"max": 5}"#);
        repo.fact("add max --source limits.json --key max").ok();
        repo.fact(r#"add sane --expr 'key("config.json", "b") < {max}'"#)
            .ok();
    });
    repo.commit(&[(
        "config.json",
        &config("0.04", "a").replace("\"b\": 2", "\"b\": 9"),
    )]);
    repo.finds(&[]);
}

#[test]
fn another_facts_marker_does_not_make_a_citation_missed() {
    let repo = Repo::priced();
    repo.commit(&[("guide.md", &format!("It is 0.04, or {}.\n", span("b", "2")))]);
    repo.fact("add b --source config.json --key b").ok();
    on_branch(&repo, "x", || drop(repo.fact("cite rate guide.md").ok()));
    repo.finds(&[]);
}

#[test]
fn a_finding_with_no_file_of_its_own_is_placed_on_the_first_marker() {
    let repo = with_users();
    repo.commit(&[("b.md", &format!("All {}.\n", span("all", "x")))]);
    repo.fact("add all x --source . --method m --ttl 1").ok();
    let report = repo.report(&format!("--at {}", repo.world.day(40)));
    let place = |finding: &serde_json::Value| {
        format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"])
    };
    assert_eq!(
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(place)
            .collect::<Vec<_>>(),
        ["b.md:1", "README.md:1"]
    );
    assert!(
        report["findings"][1]["help"]
            .as_str()
            .unwrap()
            .contains("--value NEW")
    );
}

#[test]
fn a_new_source_does_not_renew_a_stale_claim() {
    for how in ["3 --method counted", "--run 'grep -c . *.csv'"] {
        let repo = Repo::with(&[("a.csv", "one\ntwo\nthree\n")]);
        repo.fact(&format!("add n --source a.csv {how}")).ok();
        repo.sh("git mv a.csv b.csv; echo 4 >> b.csv").ok();
        repo.commit(&[]);
        repo.fact("edit n --source b.csv").ok();
        repo.finds(&["FACT-002 n"]);
        repo.fact(if how.starts_with('3') {
            "refresh n --value 4"
        } else {
            "refresh n"
        })
        .ok();
        assert_eq!(repo.value("n"), "4");
    }
}

#[test]
fn a_changed_unit_is_left_to_a_person() {
    let code = |timeout: &str| format!("package a\n\nconst Timeout = {timeout}\n");
    let repo = Repo::with(&[
        ("a.go", &code("10 * time.Second")),
        ("README.md", "It waits 10 seconds.\n"),
    ]);
    repo.fact("add t --source a.go --symbol Timeout --used-in README.md")
        .ok();
    repo.commit(&[("a.go", &code("20 * time.Second"))]);
    repo.fact("refresh").ok();
    for timeout in ["20 * time.Minute", "1 * time.Minute", "20"] {
        repo.commit(&[("a.go", &code(timeout))]);
        repo.fact("verify").exits(1);
        repo.refuses("refresh t", "git fact edit t --symbol Timeout");
    }
    repo.fact("edit t --symbol Timeout").ok();
    repo.finds(&[]);
}

#[test]
fn a_value_that_was_never_recorded_is_a_former_one_too() {
    let link = |text: &str| format!("Get {}.\n", span("v", text));
    let repo = Repo::with(&[
        ("s.toml", "v = '1.0.0'"),
        ("R.md", &link("v1.0.0/t-1.0.0.tgz")),
    ]);
    repo.fact("add v --source s.toml --key v").ok();
    repo.commit(&[
        ("s.toml", "v = '1.1.0'"),
        ("R.md", &link("v1.1.0/t-1.1.0.tgz")),
    ]);
    repo.fact("verify").ok();
    repo.commit(&[("s.toml", "v = '1.2.0'")]);
    repo.commit(&[
        ("s.toml", "v = '1.3.0'"),
        ("R.md", &link("v1.3.0/1.2.0/t-1.1.0.tgz")),
    ]);
    repo.fact("verify").exits(1);
    repo.fact("refresh").ok();
    assert_eq!(repo.read("R.md"), link("v1.3.0/1.3.0/t-1.3.0.tgz"));
}

#[test]
fn unstamped_prose_is_called_for_review_when_a_computed_value_changes() {
    let repo = Repo::with(&[("s.toml", "p = 1")]);
    repo.fact(r#"add e --expr 'key("s.toml", "p") * 2'"#).ok();
    repo.commit(&[("R.md", "Only two. <!-- fact:e -->\n"), ("s.toml", "p = 5")]);
    repo.fact("refresh").exits(1);
    assert!(repo.read("R.md").contains("@review"));
}

#[test]
fn finding_nothing_in_no_file_proves_nothing() {
    let repo = Repo::with(&[("src/a.py", "pass\n")]);
    repo.refuses(
        r#"add x --expr 'count(matches("srcc/**", "otel")) == 0'"#,
        "no tracked file matches",
    );
    repo.fact(r#"add x --expr 'count(matches("src/**", "otel")) == 0'"#)
        .ok();
    repo.git(&["mv", "src", "lib"]);
    repo.commit(&[]);
    repo.finds(&["FACT-011 x"]);
}
