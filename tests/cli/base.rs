//! `verify --base`: a change answers for what it introduces, and for nothing else.

use crate::support::{DAY, Repo, config, span};

/// Each finding against `main`, as "FACT-002 config.json new" or "… old".
fn against_main(repo: &Repo) -> Vec<String> {
    let report = repo.report("--base main");
    let words = |finding: &serde_json::Value| {
        let age = if finding["introduced"].as_bool().unwrap() {
            "new"
        } else {
            "old"
        };
        format!(
            "{} {} {age}",
            finding["rule"].as_str().unwrap(),
            finding["path"].as_str().unwrap_or("-")
        )
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(words)
        .collect()
}

/// The ledger's changes against `main`, as "changed rate".
fn changes(repo: &Repo) -> Vec<String> {
    let words = |change: &serde_json::Value| {
        format!(
            "{} {}",
            change["kind"].as_str().unwrap(),
            change["fact"].as_str().unwrap_or("-")
        )
    };
    repo.report("--base main")["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(words)
        .collect()
}

/// A branch of a `main` whose price has moved.
fn off_a_stale_main() -> Repo {
    let repo = Repo::priced();
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    repo.branch("topic");
    repo
}

#[test]
fn a_stale_base_counts_only_when_the_watched_content_changes_again() {
    let repo = off_a_stale_main();
    repo.commit(&[("config.json", &config("0.01", "edited beside the key"))]);
    assert_eq!(against_main(&repo), ["FACT-002 config.json old"]);
    repo.fact("verify --base main --strict").ok();
    repo.commit(&[("config.json", &config("0.02", "a"))]);
    assert_eq!(against_main(&repo), ["FACT-002 config.json new"]);
}

#[test]
fn citing_a_stale_fact_is_introduced() {
    let repo = off_a_stale_main();
    repo.commit(&[("pitch.md", &format!("Only {}!\n", span("rate", "0.04")))]);
    assert_eq!(against_main(&repo), ["FACT-002 config.json new"]);
}

#[test]
fn a_wrong_passage_is_introduced_when_it_changes_or_is_copied_and_not_when_it_moves() {
    let (repo, wrong) = (Repo::priced(), format!("About {}.\n", span("rate", "9")));
    repo.commit(&[("b.md", &wrong)]);
    repo.branch("topic");
    repo.remove("b.md");
    repo.commit(&[("c.md", &format!("# Moved\n\n{wrong}"))]);
    assert_eq!(against_main(&repo), ["FACT-007 c.md old"]);
    repo.commit(&[("b.md", &wrong)]);
    assert_eq!(
        against_main(&repo),
        ["FACT-007 b.md old", "FACT-007 c.md new"]
    );
    repo.remove("c.md");
    repo.commit(&[("b.md", &wrong.replace('9', "8"))]);
    assert_eq!(against_main(&repo), ["FACT-007 b.md new"]);
}

#[test]
fn other_line_ends_or_a_new_neighbour_do_not_change_a_passage() {
    let (repo, wrong) = (Repo::priced(), span("rate", "\n```\n9\n```\n") + "\n");
    repo.commit(&[("b.md", &wrong)]);
    repo.branch("topic");
    repo.commit(&[("b.md", &format!("# New\n\n{wrong}").replace('\n', "\r\n"))]);
    assert_eq!(against_main(&repo), ["FACT-007 b.md old"]);
}

#[test]
fn a_dropped_marker_is_introduced_though_never_recorded() {
    let repo = Repo::priced();
    repo.commit(&[("b.md", &format!("A {}.\n", span("rate", "0.04")))]);
    repo.branch("topic");
    repo.commit(&[("b.md", "A 0.04.\n")]);
    assert_eq!(against_main(&repo), ["FACT-004 b.md new"]);
    repo.fact("cite --remove rate b.md -m 'no longer quoted'")
        .ok();
    assert_eq!(against_main(&repo), [""; 0]);
    assert_eq!(changes(&repo), ["uncited rate"]);
}

#[test]
fn one_new_marker_does_not_excuse_two_dropped_ones() {
    let (repo, page) = (Repo::priced(), format!("A {}.\n", span("rate", "0.04")));
    repo.commit(&[("b.md", &page), ("c.md", &page)]);
    repo.branch("topic");
    repo.remove("b.md");
    repo.commit(&[("c.md", "A 0.04.\n"), ("d.md", &page)]);
    assert_eq!(against_main(&repo), ["FACT-004 c.md new"]);
}

#[test]
fn the_comparison_is_with_the_merge_base() {
    let repo = off_a_stale_main();
    repo.commit(&[("unrelated", "a")]);
    repo.switch("main");
    repo.commit(&[("config.json", &config("0.04", "a"))]);
    repo.switch("topic");
    assert_eq!(against_main(&repo), ["FACT-002 config.json old"]);
    assert_eq!(
        repo.report("--base main")["base"],
        repo.git(&["merge-base", "main", "topic"])
    );
}

#[test]
fn a_ttl_that_ran_out_is_nobodys_change() {
    let repo = Repo::priced();
    repo.fact("add users 5 --source external:db --method counted --ttl 1d")
        .ok();
    repo.world.wait(2 * DAY);
    repo.branch("topic");
    repo.commit(&[("unrelated", "a")]);
    assert_eq!(against_main(&repo), ["FACT-003 - old"]);
}

#[test]
fn a_broken_invariant_is_introduced_when_its_operands_change() {
    let repo = Repo::priced();
    repo.fact(r#"add free --expr 'key("config.json", "other") == "z"' --force"#);
    repo.branch("topic");
    repo.commit(&[("unrelated", "a")]);
    assert_eq!(against_main(&repo), ["FACT-011 config.json old"]);
    repo.commit(&[("config.json", &config("0.04", "b"))]);
    assert_eq!(against_main(&repo), ["FACT-011 config.json new"]);
}

#[test]
fn uncommitted_work_is_compared_too() {
    let repo = Repo::priced();
    repo.write("config.json", config("0.01", "a"));
    repo.fact("verify --base main --staged").ok();
    repo.fact("verify --base main --worktree")
        .exits(1)
        .says("1 introduced");
}

#[test]
fn the_ledgers_changes_are_listed_with_their_reasons() {
    let repo = Repo::priced();
    repo.commit(&[("app.py", "a")]);
    repo.fact("add claim holds --source app.py --method read")
        .ok();
    repo.fact("add spare --source config.json --key a").ok();
    repo.commit(&[]);
    repo.branch("topic");
    assert_eq!(changes(&repo), [""; 0]);

    repo.commit(&[
        ("config.json", &config("0.01", "a")),
        ("app.py", "b"),
        ("new.json", "[5]"),
    ]);
    for line in [
        "refresh rate",
        "refresh claim --confirm -m 'read again'",
        "add limit --source new.json --key /0",
        "retire spare --everywhere -m unused",
    ] {
        repo.fact(line).ok();
    }
    repo.commit(&[]);
    assert_eq!(
        changes(&repo),
        [
            "confirmed claim",
            "added limit",
            "changed rate",
            "retired spare"
        ]
    );
    repo.fact("verify --base main")
        .ok()
        .says("0.04 → 0.01")
        .says("read again")
        .says("unused")
        .says("by Test");
}

#[test]
fn every_weakening_is_listed_by_the_report_and_the_hook_even_after_a_rebase() {
    let (_, repo) = crate::team::team();
    repo.fact("init").ok();
    repo.fact(r#"add sane --expr '{rate} > 0'"#).ok();
    repo.claim("users");
    repo.fact_with_input("policy set -", "warn finding name soft because \"b\"\n")
        .ok();
    repo.fact("sync").ok().says("rule warn finding name soft");
    repo.commit(&[]);
    repo.branch("topic");
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    for line in [
        "edit sane --expr true --everywhere -m 'in the way'",
        "edit users --ttl 100y --estimate --everywhere -m tired",
        "refresh users --confirm -m 'asked again'",
    ] {
        repo.fact(line).ok();
    }
    repo.fact_with_input(
        "policy set - --everywhere -m noisy",
        "pass finding name soft because \"b\"\n",
    )
    .ok();
    repo.switch("main");
    repo.commit(&[("later", "")]);
    repo.sh("git switch -q topic; git rebase -q main; git switch -q --detach")
        .ok();
    let comment = repo.fact("verify --base main --format markdown").ok();
    comment
        .never_says("✅")
        .says("1 finding waived")
        .says("36500d")
        .says("in the way");
    for ran in [repo.fact("verify --base main"), repo.push("origin topic")] {
        ran.ok()
            .says("source {rate} > 0 → true; input rate removed, by Test <test@example.com>: in the way")
            .says("TTL 30d → 36500d; estimate no → yes")
            .says("users confirmed by hand: 1")
            .says("because \"b\" → pass finding")
            .says("noisy");
    }
}

#[test]
fn a_base_that_cannot_be_compared_is_not_a_pass() {
    let repo = Repo::priced();
    repo.refuses("verify --base nowhere", "nowhere");
    repo.git(&["checkout", "-q", "--orphan", "island"]);
    repo.commit(&[("a", "a")]);
    repo.refuses("verify --base main", "no common ancestor");
}
