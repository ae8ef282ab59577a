//! One ledger, many lines of history: the cases of docs/branches.md.

use crate::support::{DAY, Repo, config, span};

pub fn users(count: &str) -> String {
    format!("We have {} users.\n", span("users", count))
}

pub fn with_users() -> Repo {
    let repo = Repo::with(&[("README.md", &users("1200"))]);
    repo.fact("add users 1200 --source external:prod --method counted")
        .ok();
    repo
}

/// Runs `work` and commits on a new branch, then goes back to main.
pub fn on_branch(repo: &Repo, name: &str, work: impl FnOnce()) {
    repo.branch(name);
    work();
    repo.commit(&[]);
    repo.switch("main");
}

fn declare_max(repo: &Repo, flags: &str) {
    on_branch(repo, "feature", || {
        repo.write("limits.json", r#"{"max": 5}"#);
        repo.write("limits.md", "Up to 5 at once.\n");
        repo.fact(&format!("add max --source limits.json --key max {flags}"))
            .ok();
    });
}

/// Runs each command as if in a clone that has not seen the other.
pub fn concurrently(repo: &Repo, one: &str, two: &str) {
    let start = repo.ledger();
    repo.fact(one).ok();
    let first = repo.ledger();
    repo.sh(&format!("git update-ref refs/notes/facts {start}"))
        .ok();
    repo.fact(two).ok();
    repo.git(&["update-ref", "refs/notes/remotes/other/facts", first.trim()]);
}

#[test]
fn each_branch_keeps_its_own_value_through_any_kind_of_merge() {
    for merge in [
        "git merge --squash x; git commit -m S",
        "git merge --no-ff -m M x",
        "git cherry-pick x",
        "git rebase main x; git switch -C main",
    ] {
        let repo = Repo::priced();
        on_branch(&repo, "x", || {
            repo.write("config.json", config("0.01", "a"));
            repo.fact("refresh").ok();
        });
        repo.commit(&[("config.json", &config("0.04", "b"))]);
        repo.finds(&[]);
        assert_eq!(repo.value("rate"), "0.04");
        repo.sh(merge).ok();
        repo.finds(&[]);
        assert_eq!(repo.value("rate"), "0.01");
        repo.commit(&[("config.json", &config("0.02", "b"))]);
        repo.fact("verify").says("rate was 0.01 and is now 0.02");
    }
}

#[test]
fn an_unmerged_fact_is_elsewhere() {
    for flags in ["", "--used-in limits.md"] {
        let repo = Repo::priced();
        declare_max(&repo, flags);
        repo.commit(&[("unrelated", "x")]);
        assert_eq!(repo.statuses(), ["max elsewhere", "rate fresh"]);
        repo.fact("get max").exits(1).says("is not merged");
        repo.fact("refresh").ok().says("nothing to refresh");
        repo.squash("feature");
        assert_eq!(repo.statuses(), ["max fresh", "rate fresh"]);
        repo.sh("git rm -q limits.*").ok();
        repo.commit(&[]);
        repo.finds(&[if flags.is_empty() {
            "FACT-001 max"
        } else {
            "FACT-004 max"
        }]);
    }
}

#[test]
fn a_squash_cannot_hide_an_unverified_change() {
    for flags in ["", "--used-in limits.md"] {
        let repo = Repo::priced();
        declare_max(&repo, flags);
        repo.switch("feature");
        repo.commit(&[("limits.json", r#"{"max": 6}"#)]);
        repo.switch("main");
        repo.squash("feature");
        repo.finds(&["FACT-002 max"]);
    }
}

#[test]
fn a_squash_cannot_hide_a_change_of_source_either() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || {
        repo.write("new.json", config("0.04", "new"));
        repo.fact("edit rate --source new.json").ok();
        repo.write("new.json", config("0.07", "new"));
    });
    repo.finds(&[]);
    repo.squash("x");
    repo.fact("verify").exits(1).says("new.json:2");
}

#[test]
fn a_change_of_source_outlives_a_later_renewal_of_the_old_one() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || {
        repo.write("new.json", config("0.04", "new"));
        repo.fact("edit rate --source new.json").ok();
    });
    repo.fact("refresh rate").ok().says("config.json");
    repo.squash("x");
    repo.commit(&[("config.json", "{}")]);
    repo.finds(&[]);
    repo.commit(&[("new.json", &config("0.07", "new"))]);
    repo.finds(&["FACT-002 rate"]);
}

#[test]
fn a_change_of_source_waits_for_what_became_of_the_old_one() {
    let repo = Repo::priced();
    repo.commit(&[("new.json", &config("0.04", "new"))]);
    on_branch(&repo, "x", || {
        repo.remove("config.json");
        repo.fact("edit rate --source new.json").ok();
    });
    repo.commit(&[("new.json", &config("0.07", "new"))]);
    repo.finds(&[]);
}

#[test]
fn a_marker_is_missed_only_where_it_had_been() {
    let repo = Repo::priced();
    repo.commit(&[("guide.md", "It is 0.04.\n")]);
    on_branch(&repo, "x", || drop(repo.fact("cite rate guide.md").ok()));
    repo.commit(&[("unrelated", "x")]);
    repo.finds(&[]);
    repo.squash("x");
    repo.commit(&[("guide.md", "Rewritten.\n")]);
    (0..40).for_each(|_| drop(repo.git(&["commit", "-qm", "Later", "--allow-empty"])));
    repo.finds(&["FACT-004 rate"]);
}

#[test]
fn a_branch_older_than_the_fact_is_left_alone() {
    let repo = Repo::with(&[("config.json", &config("0.04", "a"))]);
    repo.commit(&[("config.json", &config("0.09", "a"))]);
    repo.git(&["branch", "old"]);
    repo.commit(&[("config.json", &config("0.04", "a"))]);
    repo.fact("add rate --source config.json --key rate").ok();
    repo.switch("old");
    repo.commit(&[("config.json", &config("0.09", "b"))]);
    assert_eq!(repo.statuses(), ["rate elsewhere"]);
    repo.write("config.json", config("0.10", "b"));
    assert_eq!(repo.findings("--worktree"), ["FACT-002 rate"]);
}

#[test]
fn a_change_that_may_hide_an_unmerged_fact_warns_and_says_why() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    on_branch(&repo, "early", || {
        repo.write("config.json", config("2", "a"))
    });
    on_branch(&repo, "declare", || {
        repo.write("config.json", config("3", "a"));
        repo.fact("add rate --source config.json --key rate").ok();
    });
    repo.git(&["merge", "--no-ff", "-m", "Merge", "early"]);
    repo.fact("verify")
        .ok()
        .says("FACT-002")
        .says("may not apply here");
}

#[test]
fn a_colleague_is_not_blamed_for_an_unmerged_fact() {
    let repo = Repo::with(&[
        ("config.json", &config("0.04", "a")),
        ("README.md", "It is 0.04.\n"),
    ]);
    on_branch(&repo, "x", || {
        drop(
            repo.fact("add rate --source config.json --key rate --used-in README.md")
                .ok(),
        )
    });
    repo.commit(&[("config.json", &config("0.02", "a"))]);
    repo.finds(&[]);
    repo.squash("x");
    repo.finds(&["FACT-002 rate"]);
}

#[test]
fn clocks_that_disagree_hide_nothing() {
    for skew in [-3600, -30 * DAY] {
        let repo = Repo::with(&[("config.json", &config("1", "a"))]);
        repo.fact("add rate --source config.json --key rate").ok();
        repo.world.wait(skew);
        repo.commit(&[("config.json", &config("2", "a"))]);
        repo.commit(&[]);
        repo.finds(&["FACT-002 rate"]);
    }
}

#[test]
fn a_revert_finds_its_old_attestation() {
    let repo = Repo::priced();
    repo.write("config.json", config("0.01", "a"));
    repo.fact("refresh").ok();
    repo.commit(&[]);
    repo.commit(&[("config.json", &config("0.04", "a"))]);
    repo.finds(&["FACT-007 rate"]);
    repo.commit(&[("README.md", &span("rate", "0.01/0.04"))]);
    repo.fact("verify").says("still says 0.01");
    repo.fact("refresh").ok();
    repo.commit(&[]);
    repo.finds(&[]);
}

#[test]
fn an_unmerged_value_is_not_a_former_one() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || {
        repo.write("config.json", config("5", "a"));
        repo.fact("refresh").ok();
    });
    repo.commit(&[(
        "README.md",
        &format!("It is {}.\n", span("rate", "0.04 for 5 users")),
    )]);
    repo.finds(&[]);
}

#[test]
fn a_new_external_value_warns_until_it_is_merged() {
    let repo = with_users();
    on_branch(&repo, "x", || {
        drop(repo.fact("refresh users --value 1500").ok())
    });
    repo.finds(&["FACT-015 users"]);
    assert_eq!(repo.value("users"), "1200");
    repo.squash("x");
    repo.finds(&[]);
    repo.commit(&[("README.md", &users("1200"))]);
    repo.finds(&["FACT-007 users"]);
}

#[test]
fn a_merged_recount_outlives_later_writes_of_the_old_value() {
    for later in ["edit users --ttl 1y", "refresh users --confirm -m again"] {
        let repo = with_users();
        on_branch(&repo, "x", || {
            drop(repo.fact("refresh users --value 1500").ok())
        });
        repo.fact(later).ok();
        assert_eq!(
            repo.findings("").len(),
            usize::from(later.starts_with("edit"))
        );
        repo.squash("x");
        assert_eq!(repo.value("users"), "1500");
        let ran = repo.fact("verify").ok();
        // The later check of the old value contradicts the recount, and one of them is wrong.
        assert_eq!(
            ran.text().contains("recorded 1200 later"),
            later.contains("confirm")
        );
    }
}

#[test]
fn a_return_to_an_old_value_must_itself_be_merged() {
    let repo = with_users();
    on_branch(&repo, "old", || repo.write("unrelated", "x"));
    repo.fact("refresh users --value 1500").ok();
    repo.commit(&[]);
    on_branch(&repo, "back", || {
        drop(repo.fact("refresh users --value 1200").ok())
    });
    // This brings in a commit that has 1200 only because it never saw 1500.
    repo.git(&["merge", "--no-ff", "-m", "Merge", "old"]);
    repo.finds(&["FACT-015 users"]);
    repo.squash("back");
    repo.finds(&[]);
    repo.commit(&[("README.md", &users("1500"))]);
    repo.finds(&["FACT-007 users"]);
}

#[test]
fn a_figure_worked_out_on_a_branch_waits_for_its_input() {
    let repo = Repo::priced();
    repo.fact("add total 2.40 --source external:sheet --method m --depends-on rate")
        .ok();
    on_branch(&repo, "x", || {
        repo.write("config.json", config("0.01", "a"));
        repo.fact("refresh rate").ok();
        repo.fact("refresh total --value 0.60").ok();
        repo.fact("add cheap --expr '{rate} < 0.02'").ok();
    });
    assert_eq!(
        repo.statuses(),
        ["cheap elsewhere", "rate fresh", "total fresh"]
    );
    repo.finds(&[]);
    repo.squash("x");
    assert_eq!(repo.value("total"), "0.60");
    repo.write("config.json", config("0.04", "a"));
    repo.fact("refresh").exits(1);
    repo.commit(&[]);
    repo.finds(&["FACT-011 cheap"]);
    assert_eq!(repo.value("total"), "2.40");
}

#[test]
fn an_expression_is_elsewhere_until_what_it_reads_arrives() {
    let repo = Repo::priced();
    declare_max(&repo, "");
    repo.switch("feature");
    repo.fact("add by-fact --expr '{max} > 1'").ok();
    repo.fact(r#"add by-file --expr 'key("limits.json", "max") > 1'"#)
        .ok();
    repo.switch("main");
    assert_eq!(
        repo.statuses(),
        [
            "by-fact elsewhere",
            "by-file elsewhere",
            "max elsewhere",
            "rate fresh"
        ]
    );
    repo.switch("feature");
    repo.commit(&[("limits.json", r#"{"max": 0}"#)]);
    repo.switch("main");
    repo.squash("feature");
    repo.finds(&["FACT-002 max", "FACT-010 by-fact", "FACT-011 by-file"]);
}

#[test]
fn retiring_on_a_branch_does_not_disarm_main() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || drop(repo.fact("retire rate -m unused").ok()));
    repo.finds(&[]);
    assert!(repo.findings("--rev x").is_empty());
    repo.commit(&[("config.json", &config("0.02", "a"))]);
    repo.finds(&["FACT-002 rate"]);
}

#[test]
fn writes_that_did_not_see_each_other_conflict_until_one_is_chosen() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    repo.fact("add users 10 --source external:prod --method m")
        .ok();
    concurrently(
        &repo,
        "refresh users --value 11",
        "refresh users --value 11",
    );
    repo.finds(&[]);
    repo.fact("refresh users --value 10").ok();
    concurrently(
        &repo,
        "refresh users --value 11",
        "refresh users --value 12",
    );
    repo.finds(&["FACT-012 users"]);
    for value in ["11", "12"] {
        repo.commit(&[("README.md", &users(value))]);
        assert_eq!(repo.value("users"), value);
    }
    repo.commit(&[("README.md", &users("11 or 12"))]);
    assert!(repo.findings("").contains(&"FACT-012 users".to_owned()));
    repo.commit(&[("README.md", "Many.\n")]);
    repo.fact("refresh users --value 12").ok();
    repo.finds(&[]);

    concurrently(
        &repo,
        "add n --source config.json --key a",
        "add n --source config.json --key rate",
    );
    assert!(repo.findings("").contains(&"FACT-012 n".to_owned()));
    repo.fact("edit n --key a").ok();
    assert!(!repo.findings("").contains(&"FACT-012 n".to_owned()));
}

#[test]
fn a_new_citation_from_another_branch_does_not_excuse_a_lost_one() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || {
        repo.write("guide.md", "It is 0.04.\n");
        repo.fact("cite rate guide.md").ok();
    });
    repo.commit(&[("README.md", "Rewritten.\n")]);
    repo.squash("x");
    repo.finds(&["FACT-004 rate"]);
}

#[test]
fn a_cited_fact_is_in_no_doubt_on_a_branch_that_is_older_than_it() {
    let repo = Repo::with(&[("config.json", &config("0.04", "a"))]);
    repo.git(&["branch", "old"]);
    repo.commit(&[("other.txt", "a")]);
    repo.fact("add rate --source config.json --key rate").ok();
    repo.switch("old");
    repo.commit(&[("config.json", &config("0.05", "a"))]);
    repo.fact("verify").ok().says("FACT-002");
    repo.commit(&[("a.md", &span("rate", "0.04"))]);
    repo.fact("verify").exits(1).says("FACT-002");
}
