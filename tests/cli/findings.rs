//! What each finding says beyond its rule: its place, its values, its fix, and when it is new.

use serde_json::Value;

use crate::branches::{concurrently, on_branch, with_users};
use crate::support::{Repo, config, span};

fn finding(repo: &Repo, rule: &str, flags: &str) -> Value {
    let report = repo.report(flags);
    let found = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["rule"] == rule);
    found
        .unwrap_or_else(|| panic!("no {rule} in {report:#}"))
        .clone()
}

#[test]
fn a_conflict_names_both_sides_and_the_command_that_chooses() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    repo.fact("add users 10 --source external:prod --method m")
        .ok();
    concurrently(
        &repo,
        "refresh users --value 11",
        "refresh users --value 12",
    );
    repo.fact("verify")
        .says("11 (external:prod)")
        .says("12 (external:prod)")
        .says("git fact refresh users --value NEW");
    concurrently(
        &repo,
        "add n --source config.json --key a",
        "add n --source config.json --key b",
    );
    repo.fact("verify n")
        .says("from config.json --key a")
        .says("git fact edit n --source PATH");
}

#[test]
fn a_marker_finding_carries_the_value_that_it_should_show() {
    let repo = Repo::priced();
    repo.fact("add word --source config.json --key other").ok();
    repo.commit(&[(
        "a.md",
        "It is <!-- fact:word round=1 -->a<!-- /fact -->. <!-- fact:rate @000000 -->\n",
    )]);
    assert_eq!(finding(&repo, "FACT-007", "")["recorded"], "a");
    assert_eq!(finding(&repo, "FACT-008", "")["recorded"], "0.04");
}

#[test]
fn a_stale_input_is_introduced_when_it_changes_again() {
    let repo = Repo::priced();
    repo.fact("add total 9 --source external:x --method m --depends-on rate")
        .ok();
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    repo.commit(&[("config.json", &config("0.02", "a"))]);
    repo.commit(&[("config.json", &config("0.02", "b"))]);
    let introduced = |base| finding(&repo, "FACT-010", base)["introduced"] == true;
    assert_eq!(
        ["--base HEAD~", "--base HEAD~2"].map(introduced),
        [false, true]
    );
}

#[test]
fn a_missing_source_is_introduced_when_another_one_goes_missing() {
    let repo = Repo::priced();
    repo.commit(&[("config.json", "{}")]);
    repo.git(&["tag", "base"]);
    repo.commit(&[("new.json", &config("0.04", "new"))]);
    assert_eq!(
        finding(&repo, "FACT-001", "--base base")["introduced"],
        false
    );
    repo.fact("edit rate --source new.json").ok();
    repo.commit(&[("new.json", "{\n\n\"rate\": ")]);
    let missing = finding(&repo, "FACT-001", "--base base");
    assert_eq!(
        (&missing["introduced"], &missing["line"]),
        (&true.into(), &3.into())
    );
}

#[test]
fn a_lost_marker_is_introduced_even_as_another_comes_back() {
    let repo = Repo::priced();
    let cited = format!("See {}.\n", span("rate", "0.04"));
    repo.commit(&[("a.md", &cited)]);
    repo.fact("cite rate a.md").ok();
    repo.commit(&[("README.md", "Gone.\n")]);
    repo.commit(&[("README.md", &cited)]);
    repo.commit(&[("a.md", "Gone.\n")]);
    assert_eq!(repo.findings("--rev HEAD~2"), ["FACT-004 rate"]);
    let lost = finding(&repo, "FACT-004", "--base HEAD~2");
    assert_eq!(
        (&lost["path"], &lost["introduced"]),
        (&"a.md".into(), &true.into())
    );
}

#[test]
fn a_move_that_was_recorded_ends_with_the_citation_that_it_became() {
    let repo = Repo::priced();
    repo.git(&["mv", "README.md", "a.md"]);
    repo.commit(&[]);
    repo.fact("refresh").ok();
    repo.fact("cite --remove rate a.md").ok();
    repo.commit(&[]);
    repo.finds(&[]);
}

#[test]
fn a_superseded_value_shows_the_one_that_is_waiting() {
    let repo = with_users();
    on_branch(&repo, "x", || {
        drop(repo.fact("refresh users --value 1500").ok())
    });
    let waiting = finding(&repo, "FACT-015", "");
    assert_eq!(
        (&waiting["recorded"], &waiting["current"]),
        (&"1200".into(), &"1500".into())
    );
}

#[test]
fn another_trap_is_another_finding() {
    let repo = Repo::with(&[("a", "one")]);
    let rule = |word: &str| {
        format!("block method text ~ \"{word}\" name {word} because \"b\" instead \"i\"\n")
    };
    repo.fact("add n 1 --source a --method guess").ok();
    repo.commit(&[("a", "two")]);
    repo.fact("refresh n --confirm -m same").ok();
    repo.fact("edit n --method hearsay").ok();
    repo.fact_with_input("policy set -", rule("guess") + &rule("hearsay"))
        .ok();
    assert_eq!(
        finding(&repo, "FACT-006", "--base HEAD~")["introduced"],
        true
    );
}

#[test]
fn a_document_that_a_fork_renamed_has_not_vanished() {
    let repo = Repo::priced();
    let ours = repo.ledger();
    repo.git(&["mv", "README.md", "a.md"]);
    repo.commit(&[]);
    repo.fact("refresh").ok().says("rate");
    repo.sh(&format!("git update-ref refs/notes/forks/x/facts refs/notes/facts; git update-ref refs/notes/facts {ours}")).ok();
    repo.finds(&[]);
}
