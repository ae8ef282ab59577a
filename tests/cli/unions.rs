//! The commit that joins ledgers: what it follows, and that it holds each line once.

use crate::repositories::has_reftable;
use crate::support::Repo;
use crate::team::{team, team_of};

fn repeats_a_line(repo: &Repo) -> bool {
    let lines = repo.git(&["grep", "-h", "", "refs/notes/facts", "--"]);
    lines.lines().count() > repo.note_lines().len()
}

#[test]
fn a_line_that_one_side_moved_to_a_batch_is_kept_once() {
    for join in ["git-fact sync", "git pull -q; git-fact redact spare -m why"] {
        let (origin, work) = team();
        let other = origin.synced("other", &[]);
        other
            .sh("git-fact add a --source config.json --key a; git-fact sync")
            .ok();
        work.fact("refresh rate").ok();
        work.claim("spare");
        work.sh(join).ok();
        assert!(
            work.noted().contains(&"a".into()) && !repeats_a_line(&work),
            "{join}"
        );
    }
}

#[test]
fn a_commit_is_made_only_where_neither_side_follows_the_other() {
    let (origin, work) = team();
    let other = origin.synced("other", &[]);
    other
        .sh("git-fact add a --source config.json --key a; git-fact sync")
        .ok();
    work.fact("sync").ok();
    assert_eq!(work.ledger(), other.ledger());
    // The remote's commit adds no line, and must be followed all the same.
    origin.sh("git update-ref refs/notes/facts $(git commit-tree -m x -p refs/notes/facts refs/notes/facts^{tree})").ok();
    let theirs = origin.ledger();
    work.claim("ours");
    work.fact("sync").ok();
    origin.git(&[
        "merge-base",
        "--is-ancestor",
        theirs.trim(),
        "refs/notes/facts",
    ]);

    let empty = Repo::new();
    empty.fact("doctor --fix");
    assert_eq!(empty.ledger(), "");
}

#[test]
fn a_whole_commit_whose_tree_is_laid_out_otherwise_loses_no_line() {
    let rest = "0".repeat(38);
    for names in [
        [format!("aa{rest}"), format!("bb/{rest}")],
        [format!("ab/{rest}"), format!("AB/{rest}")],
    ] {
        let repo = Repo::new();
        ["a", "b"].iter().for_each(|name| repo.claim(name));
        for (name, line) in names.iter().zip(repo.note_lines()) {
            let blob = repo
                .run("git", &["hash-object", "-w", "--stdin"], line)
                .stdout;
            repo.git(&[
                "update-index",
                "--add",
                "--cacheinfo",
                "100644",
                blob.trim(),
                name,
            ]);
        }
        repo.sh(r#"tree=$(git write-tree); rm .git/index
                   git update-ref refs/notes/facts $(git commit-tree -m x -m "Fact-Ledger-Whole: $tree" $tree)"#).ok();
        repo.claim("c");
        assert_eq!(repo.noted(), ["a", "b", "c"], "{names:?}");
        repo.git(&["fsck", "--strict"]);
    }
}

#[test]
fn a_line_over_the_limit_is_left_behind() {
    let (repo, limit) = (Repo::new(), 8 << 20);
    repo.plant(
        "junk",
        &format!("{}\n{}", "x".repeat(limit), "y".repeat(limit + 1)),
    );
    repo.claim("next");
    let lengths = repo.note_lines().into_iter().map(|line| line.len());
    assert_eq!(lengths.max(), Some(limit));
}

#[test]
fn a_line_that_plain_git_adds_at_the_last_moment_is_not_overwritten() {
    // Only with reftable does git itself move the ref, which gives a moment to step in.
    if !has_reftable() {
        return;
    }
    let (origin, work) = team_of(&["--ref-format=reftable"]);
    let racing = work.before_git(
        r#"case "$*" in *"update-ref -m git fact refs/notes/facts "*)
             ! rm ~/once 2>/dev/null || git notes --ref=facts append -m late HEAD:config.json
           esac"#,
    );
    work.write("../once", "");
    racing.fact("redact rate -m why").exits(2);
    assert_eq!(work.value("rate"), "0.04");

    let other = origin.synced("other", &[]);
    other.claim("theirs");
    other.fact("sync").ok();
    work.git(&["pull", "-q"]);
    work.write("../once", "");
    racing.fact("doctor --fix");
    let lines = work.note_lines();
    assert!(lines.contains("late") && lines.is_superset(&other.note_lines()));
}

#[test]
fn what_a_remote_used_to_have_is_let_go_once_the_ledger_has_it() {
    let (origin, work) = team();
    let (early, other) = (origin.ledger(), origin.synced("other", &[]));
    work.git(&["remote", "add", "second", &origin.url()]);
    let fetch = "for to in origin second; do git fetch -q $to +refs/notes/facts:refs/notes/remotes/$to/facts; done";
    other.claim("theirs");
    other.fact("sync").ok();
    work.sh(&format!("{fetch}; git-fact get theirs")).ok();
    origin.git(&["update-ref", "refs/notes/facts", early.trim()]);
    work.sh(fetch).ok();

    let lock = format!(".git/refs/notes/seen/{}.lock", other.ledger().trim());
    work.write(&lock, "");
    work.fact("doctor --fix").exits(2).says(".lock");
    assert_eq!(work.git(&["reflog", "refs/notes/remotes/second/facts"]), "");
    work.remove(&lock);
    // A reader may delete the ref first.
    let racing = work.before_git(r#"case "$*" in *"update-ref -d"*) git "$@"; esac"#);
    racing.fact("sync origin").ok();
    assert_eq!(work.noted(), ["rate", "theirs"]);
    assert_eq!(work.git(&["for-each-ref", "refs/notes/seen"]), "");
}

#[test]
fn a_thin_clone_takes_in_what_it_has_whole_and_gives_up_only_what_cannot_be_fetched() {
    let (origin, work) = team();
    let early = origin.ledger();
    let partial = origin.synced("partial", &["--filter=blob:none"]);
    let shallow = origin.synced("shallow", &["--depth=1"]);
    ["a", "b"].iter().for_each(|name| work.claim(name));
    work.fact("sync").ok();
    shallow.git(&["fetch", "-q", "--depth=1"]);
    shallow.fact("doctor --fix").ok();
    assert_eq!(shallow.noted(), ["a", "b", "rate"]);

    partial.git(&["pull", "-q"]);
    let before = partial.ledger();
    partial.fact("doctor --fix").exits(2);
    assert_eq!(partial.ledger(), before);
    origin.git(&["update-ref", "refs/notes/facts", early.trim()]);
    partial.fact("sync").ok();
    assert_eq!(partial.statuses(), ["rate fresh"]);
}

#[test]
fn a_partial_clone_needs_only_the_latest_notes_of_a_whole_commit() {
    let (origin, work) = team();
    let partial = origin.synced("partial", &["--filter=blob:none"]);
    for name in ["a", "b"] {
        work.fact(&format!("add {name} --source config.json --key {name}"))
            .ok();
    }
    work.fact("sync").ok();
    partial
        .sh("git pull -q; git notes --ref=remotes/origin/facts show HEAD:config.json")
        .ok();
    partial.fact("doctor --fix").ok();
    assert_eq!(partial.ledger(), origin.ledger());
}

#[test]
fn a_forced_push_keeps_the_entries_of_a_commit_that_was_fetched_to_no_ref() {
    let (origin, work) = team();
    work.fact("init").ok();
    let other = origin.synced("other", &[]);
    other.claim("theirs");
    other.fact("sync").ok();
    work.git(&["fetch", "-q", &origin.url(), "refs/notes/facts"]);
    work.push("-f origin refs/notes/facts").ok();
    work.fact("sync").ok();
    assert_eq!(origin.noted(), ["rate", "theirs"]);
}
