//! An entry that weakens a guard counts only where its change of files has arrived.

use crate::branches::{on_branch, with_users};
use crate::support::{DAY, Repo, config, span};
use crate::team::team;

const REFUSED: &str = "--everywhere -m WHY";

fn with_invariant() -> Repo {
    let repo = Repo::with(&[("src/a.txt", "one\n"), ("src/b.txt", "two\n")]);
    repo.fact(r#"add no-todo --expr 'count(matches("src/*", "TODO")) == 0'"#)
        .ok();
    repo
}

#[test]
fn with_no_change_of_files_it_is_refused_off_the_default_branch() {
    let repo = with_users();
    repo.commit(&[("config.json", &config("1", "a"))]);
    let item = |key| format!(r#"{{"id":"bare","source":"config.json","key":"{key}"}}"#);
    repo.fact_with_input("import -", item("rate")).ok();
    repo.fact("add old --source config.json --key a").ok();
    repo.fact("retire old -m unused").ok();
    repo.branch("x");
    repo.commit(&[("unrelated", "x")]);
    repo.write(
        "../team.policy",
        "pass finding rule FACT-002 name waived because \"noise\"\n",
    );
    repo.write("../facts.jsonl", item("b"));
    for line in [
        "retire bare -m unused",
        "restore old",
        "edit bare --key b",
        "edit users --ttl 9y",
        "edit users --estimate",
        "import ../facts.jsonl",
        "policy set ../team.policy",
    ] {
        repo.refuses(line, REFUSED).says("run it on main");
    }
    repo.refuses("edit bare --key b --everywhere", "-m");
    repo.fact("edit users --method recounted").ok();
    repo.fact("retire bare --everywhere -m unused").ok();
    repo.switch("main");
    repo.commit(&[("config.json", &config("2", "a"))]);
    repo.finds(&[]);
}

#[test]
fn the_default_branch_is_the_configured_one_or_the_remotes_or_the_only_one() {
    let days = std::cell::Cell::new(100);
    let is_default = |repo: &Repo| {
        let ran = repo.fact(&format!(
            "edit rate --ttl {}d",
            days.replace(days.get() + 1)
        ));
        assert!(ran.code == 0 || ran.text().contains(REFUSED), "{ran:?}");
        ran.code == 0
    };
    let (_origin, repo) = team();
    repo.git(&["switch", "-q", "--detach"]);
    assert!(is_default(&repo));
    repo.commit(&[("unrelated", "x")]);
    assert!(!is_default(&repo));
    repo.branch("trunk");
    assert!(!is_default(&repo));
    repo.git(&["push", "-q", "origin", "trunk"]);
    repo.git(&["remote", "set-head", "origin", "trunk"]);
    assert!(is_default(&repo));
    repo.git(&["config", "fact.defaultBranch", "main"]);
    assert!(!is_default(&repo));

    let alone = Repo::priced();
    alone.git(&["branch", "-m", "develop"]);
    assert!(is_default(&alone));
    alone.branch("x");
    alone.refuses("edit rate --ttl 9y", "fact.defaultBranch");
}

#[test]
fn a_retirement_lands_with_the_content_that_broke_the_invariant() {
    let repo = with_invariant();
    on_branch(&repo, "x", || {
        repo.write("src/a.txt", "one\nTODO: the branch's own\n");
        repo.fact("retire no-todo -m allowed").ok();
    });
    repo.commit(&[("src/b.txt", "two\nTODO: someone else's\n")]);
    repo.finds(&["FACT-011 no-todo"]);
    repo.squash("x");
    repo.finds(&[]);
}

#[test]
fn a_looser_expression_waits_for_its_branch() {
    let repo = with_invariant();
    on_branch(&repo, "x", || {
        repo.write("src/a.txt", "one\nTODO: the branch's own\n");
        repo.fact(r#"edit no-todo --expr 'count(matches("src/*", "TODO")) < 9'"#)
            .ok();
    });
    repo.commit(&[("src/a.txt", "TODO: someone else's\none\n")]);
    repo.finds(&["FACT-011 no-todo"]);
    assert!(repo.findings("--rev x").is_empty());
}

#[test]
fn an_unmerged_removal_excuses_no_other_lost_marker() {
    let repo = Repo::priced();
    on_branch(&repo, "x", || {
        repo.write("README.md", "Prices are on the web site.\n");
        repo.fact("cite --remove rate README.md").ok();
    });
    assert!(repo.findings("--rev x").is_empty());
    repo.commit(&[("README.md", "It costs 0.04 a minute.\n")]);
    repo.fact("verify").exits(1).says("FACT-004");
}

#[test]
fn the_same_edit_by_someone_else_lacks_the_rest_of_the_branch() {
    for line in ["cite --remove rate README.md", "retire rate -m unused"] {
        let repo = Repo::priced();
        on_branch(&repo, "x", || {
            repo.commit(&[("feature.txt", "The branch's other work.\n")]);
            repo.fact(line).ok();
        });
        repo.branch("hand");
        repo.commit(&[("README.md", "It costs 0.04 a minute.\n")]);
        repo.fact("verify")
            .ok()
            .says("does not seem to be merged here");
        repo.switch("main");
        repo.squash("x");
        repo.finds(&[]);
        repo.commit(&[("feature.txt", "Rewritten since.\n")]);
        repo.finds(&[]);
    }
}

#[test]
fn a_branch_may_correct_or_take_back_its_own_fact() {
    let repo = Repo::priced();
    repo.branch("x");
    repo.fact("add own --source config.json --key a").ok();
    repo.fact("edit own --key b").ok();
    assert_eq!(repo.value("own"), "2");
    repo.fact("retire own -m mistake").ok();
    assert_eq!(repo.statuses(), ["rate fresh"]);
}

#[test]
fn a_finding_names_the_branch_that_its_entry_came_from() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    on_branch(&repo, "their-work", || {
        drop(repo.fact("add rate --source config.json --key rate").ok())
    });
    repo.commit(&[("config.json", &config("2", "a"))]);
    repo.fact("verify").says("FACT-002").says("their-work");
}

#[test]
fn a_fact_that_is_cited_after_it_was_added_travels_with_its_citation() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    on_branch(&repo, "x", || {
        repo.fact("add rate --source config.json --key rate").ok();
        repo.write("a.md", "It is 1 now.\n");
        repo.fact("cite rate a.md").ok();
    });
    repo.commit(&[("config.json", &config("2", "a"))]);
    assert_eq!(repo.statuses(), ["rate elsewhere"]);
    repo.squash("x");
    repo.finds(&["FACT-002 rate"]);
    repo.commit(&[("a.md", &span("rate", "2"))]);
    repo.finds(&[]);
}

#[test]
fn a_longer_ttl_revives_nothing() {
    let repo = Repo::with(&[("a.txt", "a")]);
    repo.world.wait(-20 * DAY);
    for name in ["early", "late"] {
        repo.fact(&format!(
            "add {name} 1 --source external:x --method m --ttl 10d"
        ))
        .ok();
    }
    repo.fact("edit early --ttl 1y").ok();
    repo.world.wait(15 * DAY);
    repo.fact("edit late --ttl 1y");
    repo.finds(&["FACT-003 late"]);
    repo.fact("refresh late --confirm -m again").ok();
    repo.finds(&[]);
}

#[test]
fn an_old_branch_that_lists_a_page_does_not_undo_the_removal_of_its_citation() {
    let repo = Repo::with(&[("config.json", &config("0.04", "a"))]);
    repo.fact("add rate --source config.json --key rate").ok();
    let page = format!(
        "# Prices\n\nEach minute costs {} in all.\n",
        span("rate", "0.04")
    );
    repo.commit(&[
        ("old.md", &page),
        ("other.md", &format!("Or {}.\n", span("rate", "0.04"))),
    ]);
    repo.git(&["branch", "release"]);
    repo.git(&["mv", "old.md", "new.md"]);
    repo.commit(&[]);
    repo.fact("refresh").ok();
    repo.fact("cite --remove rate new.md").ok();
    repo.commit(&[]);
    repo.switch("release");
    repo.write("config.json", config("0.05", "a"));
    repo.fact("refresh").ok();
    repo.commit(&[]);
    repo.switch("main");
    repo.finds(&[]);
}

#[test]
fn a_release_branchs_own_change_does_not_carry_a_change_of_source() {
    let repo = Repo::priced();
    repo.commit(&[("live.json", &config("0.09", "a"))]);
    repo.branch("release");
    repo.write("config.json", config("0.05", "a"));
    repo.fact("refresh").ok();
    repo.commit(&[]);
    repo.branch("work");
    repo.refuses("edit rate --source live.json", "--everywhere");
}

#[test]
fn a_retirement_that_never_arrived_excuses_no_dropped_marker() {
    let repo = Repo::priced();
    repo.commit(&[("faq.md", "Each minute is billed at 0.04 dollars.\n")]);
    repo.fact("cite rate faq.md").ok();
    repo.commit(&[]);
    repo.branch("abandoned");
    repo.fact("retire rate -m unused").ok();
    repo.commit(&[]);
    repo.switch("main");
    repo.commit(&[("faq.md", "Each minute is billed at 0.04 dollars.\n")]);
    repo.finds(&["FACT-004 rate"]);
    repo.fact("verify --base HEAD^").exits(1);
}

#[test]
fn a_deleted_passage_that_comes_back_without_its_marker_is_an_error() {
    let repo = Repo::priced();
    repo.commit(&[("README.md", "Nothing here.\n")]);
    repo.fact("verify").ok().says("FACT-004");
    repo.commit(&[("README.md", "Nothing here.\n\nIt costs 0.04 a minute.\n")]);
    repo.fact("verify --base HEAD^").exits(1).says("FACT-004");

    let repo = Repo::priced();
    repo.write("README.md", "Nothing here.\n");
    repo.fact("cite --remove rate README.md").ok();
    repo.commit(&[]);
    repo.commit(&[("README.md", "It costs 0.04 a minute.\n")]);
    repo.finds(&[]);
}

#[test]
fn a_passage_that_comes_back_unmarked_is_reported_beside_another_marker() {
    let repo = Repo::priced();
    let other = format!("Calls are billed at {} each.\n", span("rate", "0.04"));
    let both = format!("{other}\nIt costs {} a minute.\n", span("rate", "0.04"));
    repo.commit(&[("README.md", &both)]);
    repo.fact("refresh").ok();
    repo.fact("refresh").ok().says("nothing to refresh");
    repo.commit(&[("README.md", &other)]);
    repo.finds(&[]);
    repo.commit(&[("README.md", &format!("{other}\nIt costs 0.04 a minute.\n"))]);
    repo.finds(&["FACT-004 rate"]);
}

#[test]
fn a_passage_that_someone_else_removed_is_no_sign_of_a_retirement() {
    let repo = Repo::priced();
    repo.commit(&[("faq.md", "Each minute is billed at 0.04 dollars.\n")]);
    repo.fact("cite rate faq.md").ok();
    repo.commit(&[]);
    on_branch(&repo, "abandoned", || {
        drop(repo.fact("retire rate -m unused").ok())
    });
    repo.fact("cite --remove rate README.md").ok();
    repo.commit(&[
        ("README.md", "Nothing here.\n"),
        ("faq.md", "Each minute is billed at 0.04 dollars.\n"),
    ]);
    repo.fact("verify")
        .ok()
        .says("does not seem to be merged here");
    repo.fact("retire rate -m unused").ok();
    repo.finds(&[]);
}

/// A claim with no citation, on a branch that has other work, committed or only staged.
fn claim_on_a_branch(repo: &Repo, is_committed: bool) {
    on_branch(repo, "feature", || {
        repo.write("feature.txt", "The branch's other work.\n");
        repo.git(&["add", "feature.txt"]);
        if is_committed {
            repo.commit(&[]);
        }
        repo.fact("add mode basic --source auth.rs --method read")
            .ok();
    });
}

#[test]
fn a_fact_that_was_retired_before_its_branch_landed_is_checked_again() {
    for is_committed in [true, false] {
        let repo = Repo::with(&[("auth.rs", "let mode = basic;\n")]);
        claim_on_a_branch(&repo, is_committed);
        on_branch(&repo, "blocked", || {
            repo.commit(&[("auth.rs", "let mode = token;\n")]);
            repo.fact("verify").exits(1);
            repo.fact("retire mode -m unknown").ok();
        });
        repo.squash("blocked");
        repo.finds(&[]);
        repo.squash("feature");
        repo.finds(&["FACT-002 mode"]);
        repo.fact("verify").ok().says("retired it before");
        repo.fact("restore mode").ok();
        repo.fact("verify").exits(1);
    }
}

#[test]
fn an_early_retirement_on_the_default_branch_holds_everywhere_until_the_branch_lands() {
    let repo = Repo::with(&[("auth.rs", "let mode = basic;\n")]);
    claim_on_a_branch(&repo, true);
    repo.commit(&[("auth.rs", "let mode = token;\n")]);
    repo.fact("retire mode -m unknown").ok();
    repo.fact("verify --rev feature").ok().says("no facts");
    repo.squash("feature");
    repo.fact("verify").ok().says("retired it before");
    repo.fact("retire mode -m unwanted").ok();
    assert!(repo.statuses().is_empty());
}

#[test]
fn a_retirement_after_the_facts_branch_landed_is_final() {
    let repo = Repo::with(&[("auth.rs", "let mode = basic;\n")]);
    claim_on_a_branch(&repo, true);
    repo.squash("feature");
    on_branch(&repo, "removal", || {
        repo.commit(&[("auth.rs", "let mode = token;\n")]);
        repo.fact("retire mode -m unused").ok();
    });
    repo.squash("removal");
    repo.finds(&[]);
}

#[test]
fn a_retirement_on_top_of_the_facts_own_branch_is_final() {
    let repo = Repo::with(&[("auth.rs", "let mode = basic;\n")]);
    claim_on_a_branch(&repo, true);
    repo.switch("feature");
    on_branch(&repo, "stacked", || {
        repo.commit(&[("auth.rs", "let mode = token;\n")]);
        repo.fact("retire mode -m unused").ok();
    });
    repo.squash("stacked");
    repo.finds(&[]);
}

#[test]
fn a_fact_comes_with_its_branch_to_a_line_that_never_had_its_content() {
    let repo = Repo::with(&[("auth.rs", "let mode = token;\n")]);
    repo.git(&["branch", "release"]);
    repo.commit(&[("auth.rs", "let mode = basic;\n")]);
    claim_on_a_branch(&repo, true);
    repo.squash("feature");
    repo.switch("release");
    assert_eq!(repo.statuses(), ["mode elsewhere"]);
    repo.git(&["cherry-pick", "main"]);
    repo.finds(&["FACT-002 mode"]);
    repo.fact("verify").ok().says("may not apply here");
}
