//! Which changes of files pass for the one that went with a weakening, and which do not.

use crate::branches::on_branch;
use crate::support::{Repo, config, span};

const README: &str = "It costs 0.04 a minute.\n";
const FAQ: &str = "Each minute is billed at 0.04 dollars.\n";

fn cited_twice() -> Repo {
    let repo = Repo::priced();
    repo.commit(&[("faq.md", FAQ)]);
    repo.fact("cite rate faq.md").ok();
    repo.commit(&[]);
    repo
}

fn retire(repo: &Repo, name: &str) {
    repo.fact(&format!("retire {name} -m unused")).ok();
}

#[test]
fn a_retirement_lands_though_one_of_its_passages_was_deleted_afterwards() {
    let repo = cited_twice();
    on_branch(&repo, "x", || {
        retire(&repo, "rate");
        repo.write("faq.md", "Nothing here.\n");
    });
    repo.squash("x");
    assert!(repo.statuses().is_empty());
    repo.finds(&[]);
    // The markers that it took out are not missed once the fact is back.
    repo.fact("restore rate").ok();
    assert_eq!(repo.statuses(), ["rate fresh"]);
    repo.finds(&[]);
}

#[test]
fn stripping_a_marker_does_not_pass_for_deleting_its_passage() {
    let repo = cited_twice();
    on_branch(&repo, "x", || {
        repo.write("faq.md", "Nothing here.\n");
        retire(&repo, "rate");
    });
    repo.commit(&[("README.md", README), ("faq.md", FAQ)]);
    repo.fact("verify")
        .exits(1)
        .says("faq.md has lost a marker");
}

#[test]
fn a_retirement_is_undone_with_its_change() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    repo.fact("add rate --source config.json --key rate").ok();
    on_branch(&repo, "x", || {
        repo.write("config.json", config("2", "a"));
        retire(&repo, "rate");
    });
    repo.squash("x");
    repo.commit(&[("config.json", &config("3", "a"))]);
    assert!(repo.statuses().is_empty());
    repo.commit(&[("config.json", &config("1", "a"))]);
    assert_eq!(repo.statuses(), ["rate fresh"]);
}

#[test]
fn a_directory_carries_a_retirement_by_a_file_that_came_or_went_and_not_by_its_blank_lines() {
    let watched = || {
        let repo = Repo::with(&[("src/a.rs", "fn a() {}\n"), ("src/b.rs", "fn b() {}\n")]);
        repo.fact("add pure yes --source src --method read").ok();
        repo
    };
    for change in ["git rm -q src/b.rs", "touch src/c.rs && git add src"] {
        let repo = watched();
        on_branch(&repo, "x", || {
            repo.sh(change).ok();
            retire(&repo, "pure");
        });
        assert_eq!(repo.statuses(), ["pure fresh"], "{change}");
        repo.squash("x");
        assert!(repo.statuses().is_empty(), "{change}");
    }
    let repo = watched();
    repo.branch("x");
    repo.write("src/a.rs", "\nfn a() {}\n");
    repo.refuses("retire pure -m unused", "--everywhere");
}

#[test]
fn a_branch_is_known_by_lines_of_its_own() {
    let repo = Repo::priced();
    (0..20).for_each(|n| repo.write(&format!("a/{n}.txt"), format!("Old file {n}.\n")));
    repo.commit(&[]);
    repo.branch("x");
    repo.sh("git rm -qr a").ok();
    repo.commit(&[("both.txt", "On both.\n"), ("own.txt", "Only here.\n")]);
    repo.switch("main");
    repo.commit(&[("both.txt", "On both.\n")]);
    repo.switch("x");
    retire(&repo, "rate");
    repo.commit(&[]);
    repo.switch("main");
    repo.commit(&[("README.md", README)]);
    repo.fact("verify").ok().says("does not seem to be merged");
}

#[test]
fn removing_one_of_a_pages_two_markers_lands() {
    let repo = Repo::priced();
    repo.commit(&[("README.md", &format!("{}\n{FAQ}", repo.read("README.md")))]);
    repo.fact("cite rate README.md:3").ok();
    repo.commit(&[]);
    on_branch(&repo, "x", || {
        drop(repo.fact("cite --remove rate README.md:3").ok())
    });
    repo.squash("x");
    repo.finds(&[]);
}

#[test]
fn a_removal_excuses_a_deleted_passage_under_either_name_of_its_page_and_in_no_other() {
    let remove = |repo: &Repo, doc: &str| {
        on_branch(repo, "x", || {
            repo.write(doc, "Nothing here.\n");
            repo.fact(&format!("cite --remove rate {doc}")).ok();
        });
    };
    let rename = |repo: &Repo| {
        repo.git(&["mv", "faq.md", "help.md"]);
        repo.commit(&[]);
    };
    let repo = cited_twice();
    rename(&repo);
    remove(&repo, "help.md");
    repo.squash("x");
    repo.finds(&[]);
    repo.commit(&[("README.md", "Nothing here either.\n")]);
    repo.finds(&["FACT-004 rate"]);

    let repo = cited_twice();
    remove(&repo, "faq.md");
    rename(&repo);
    repo.commit(&[("help.md", "Nothing here.\n")]);
    repo.finds(&[]);
}

#[test]
fn a_bare_figure_is_not_a_deleted_passage_come_back() {
    let repo = Repo::with(&[
        ("config.json", &config("0.04", "a")),
        ("a.md", &format!("# Prices\n\n{}\n", span("rate", "0.04"))),
    ]);
    repo.fact("add rate --source config.json --key rate").ok();
    repo.commit(&[("a.md", "# Prices\n")]);
    repo.commit(&[("a.md", "# Prices\n\n0.04\n")]);
    repo.fact("verify").ok().says("FACT-004");
}

#[test]
fn a_removal_does_not_excuse_the_loss_of_a_marker_that_came_back() {
    let repo = Repo::priced();
    let marked = repo.read("README.md");
    on_branch(&repo, "x", || {
        drop(repo.fact("cite --remove rate README.md").ok())
    });
    repo.squash("x");
    repo.finds(&[]);
    repo.commit(&[("README.md", &marked)]);
    repo.commit(&[("README.md", README)]);
    repo.fact("verify").exits(1).says("FACT-004");
    repo.fact("cite --remove rate README.md").ok();
    repo.finds(&[]);
}

#[test]
fn a_citation_that_one_branch_made_and_removed_is_ended() {
    let repo = Repo::priced();
    repo.commit(&[("faq.md", FAQ)]);
    on_branch(&repo, "x", || {
        repo.fact("cite rate faq.md").ok();
        repo.commit(&[]);
        repo.fact("cite --remove rate faq.md").ok();
    });
    repo.git(&["merge", "-q", "--no-ff", "x", "-m", "Merge"]);
    repo.finds(&[]);
}

#[test]
fn of_two_moves_of_a_source_the_one_that_stands_counts() {
    let repo = Repo::priced();
    repo.git(&["mv", "config.json", "all.json"]);
    repo.commit(&[]);
    repo.git(&["branch", "old"]);
    repo.commit(&[("all.json", "{}"), ("rate.json", &config("0.04", "b"))]);
    repo.fact("edit rate --source rate.json").ok();
    repo.switch("old");
    repo.fact("refresh").ok();
    repo.finds(&[]);
    repo.switch("main");
    repo.finds(&[]);
    repo.commit(&[("rate.json", "{}")]);
    repo.finds(&["FACT-001 rate"]);
}

#[test]
fn a_passage_that_moved_is_not_taken_for_a_line_that_lost_another_facts_marker() {
    let repo = Repo::priced();
    let moved = repo.read("README.md");
    repo.commit(&[
        ("sms.json", &config("7", "a")),
        ("README.md", &format!("{moved}\nIt costs 7 a message.\n")),
    ]);
    repo.fact("add sms --source sms.json --key rate --used-in README.md")
        .ok();
    repo.commit(&[]);
    repo.commit(&[
        ("README.md", "It costs 7 a message.\n"),
        ("calls.md", &moved),
    ]);
    repo.finds(&["FACT-004 sms"]);
}

#[test]
fn a_copy_of_a_marked_passage_does_not_excuse_the_figure_that_stayed() {
    let repo = Repo::priced();
    let copy = repo.read("README.md");
    repo.commit(&[("README.md", "Pay 0.04 as you go.\n"), ("calls.md", &copy)]);
    repo.fact("verify")
        .exits(1)
        .says("README.md has lost a marker");
}

#[test]
fn a_change_of_the_source_needs_nothing_else_of_its_branch() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    repo.fact("add rate --source config.json --key rate").ok();
    on_branch(&repo, "x", || {
        repo.commit(&[("feature.txt", "The branch's other work.\n")]);
        repo.write("config.json", "{}");
        retire(&repo, "rate");
    });
    repo.git(&["cherry-pick", "x"]);
    assert!(repo.statuses().is_empty());
}
