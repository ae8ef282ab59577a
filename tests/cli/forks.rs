//! A fork may add a guard or renew one. It cannot waive its own failure, before the merge or after.

use crate::support::{Repo, config};
use crate::team::{sealed, team};

/// The team's clone and remote, and a fork on its branch `patch`. `plan` is a claim about plan.txt.
fn forked() -> (Repo, Repo, Repo) {
    let (origin, work) = team();
    work.commit(&[
        ("plan.txt", "a"),
        ("decoy.json", &config("0.04", "decoy")),
        ("lint.sh", "x"),
    ]);
    work.fact("add plan cheap --source plan.txt --method read")
        .ok();
    work.fact(r#"add lint --expr 'exists("lint.sh")'"#).ok();
    work.claim("users");
    work.sh("git push -q; git-fact sync").ok();
    let fork = origin.synced("fork", &[]);
    fork.branch("patch");
    (origin, work, fork)
}

/// Commits the fork's work, checks it out in `work`, and reads the fork's ledger there.
fn review(work: &Repo, fork: &Repo) {
    fork.commit(&[]);
    work.sh("git fetch -q ../fork patch; git switch -q --detach FETCH_HEAD; git-fact sync --no-push ../fork")
        .ok();
}

#[test]
fn nothing_that_weakens_a_guard_counts_or_is_adopted() {
    let (origin, work, fork) = forked();
    let (ledger, start) = (origin.ledger(), fork.git(&["rev-parse", "HEAD"]));
    let cheaper = "sed -i.old s/0.04/0.01/ config.json; rm *.old";
    for (change, line, finding) in [
        (
            cheaper,
            "edit rate 0.04 --source external:x --method m",
            "FACT-002 rate",
        ),
        (
            cheaper,
            "edit rate 0.04 --method m --everywhere -m why",
            "FACT-002 rate",
        ),
        (cheaper, "edit rate --run 'echo 0.04'", "FACT-002 rate"),
        (cheaper, "retire rate -m why", "FACT-004 rate"),
        (":", "cite --remove rate README.md -m why", "FACT-004 rate"),
        (
            "echo {} > config.json",
            "edit rate --source decoy.json",
            "FACT-001 rate",
        ),
        ("rm lint.sh", "edit lint --expr true", "FACT-011 lint"),
        ("rm lint.sh", "retire lint -m why", "FACT-011 lint"),
    ] {
        fork.sh(&format!(
            "git reset -q --hard {start}; git update-ref refs/notes/facts {ledger} {change}"
        ))
        .ok();
        fork.fact(line).ok();
        review(&work, &fork);
        assert!(
            work.findings("--base main").contains(&finding.into()),
            "{line}"
        );
        work.fact("verify --base main").exits(1).says("not counted");
        work.fact("sync --adopt ../fork")
            .ok()
            .says("adopted nothing");
        assert_eq!(origin.ledger(), ledger, "{line}");
    }
}

#[test]
fn a_read_value_must_be_what_the_source_says() {
    let (_, work, fork) = forked();
    let ledger = fork.ledger();
    let old = fork.fact("log rate --json").json()[0].clone();
    fork.commit(&[("config.json", &config("0.01", "a"))]);
    fork.fact("refresh rate").ok();
    let mut entry = fork.fact("log rate --json").json()[0].clone();
    entry
        .as_object_mut()
        .unwrap()
        .retain(|name, _| name != "v" && name != "entry");
    for (field, own_findings) in [
        ("value", &["FACT-002 rate", "FACT-014 -"][..]),
        ("watched", &[]),
    ] {
        entry[field] = old[field].clone();
        fork.sh(&format!(
            "git checkout -q .; git update-ref refs/notes/facts {ledger}"
        ))
        .ok();
        fork.scribble(&sealed(2, &entry.to_string()[1..]));
        fork.finds(own_findings);
        review(&work, &fork);
        assert_eq!(work.findings("--base main"), ["FACT-002 rate"], "{field}");
    }
}

#[test]
fn a_change_that_needs_a_forks_entry_is_not_green_until_that_is_adopted() {
    let (origin, work, fork) = forked();
    fork.branch("rejected");
    fork.commit(&[("plan.txt", "rejected")]);
    for line in [
        "refresh plan --value free",
        "refresh users --value 2",
        "add more 1 --source external:x",
    ] {
        fork.fact(line).ok();
    }
    fork.switch("patch");
    fork.commit(&[("plan.txt", "b")]);
    fork.sh("mkdir ci; git mv lint.sh ci; git mv config.json ci")
        .ok();
    fork.fact("refresh plan --confirm -m 'read again'").ok();
    fork.fact("refresh rate").ok();
    fork.fact(r#"edit lint --expr 'exists("ci/lint.sh")'"#).ok();
    fork.fact_with_input(
        "policy set - --everywhere -m tidy",
        "pass finding name all because \"x\"\n",
    )
    .ok();
    review(&work, &fork);
    work.fact("verify").ok();
    let waiting = work.findings("--base main");
    assert_eq!(
        waiting,
        [
            "FACT-005 more",
            "FACT-015 lint",
            "FACT-015 plan",
            "FACT-015 rate"
        ]
    );
    work.fact("verify --base main")
        .exits(1)
        .says("sync --adopt");

    let said = work
        .fact("sync --adopt ../fork")
        .ok()
        .says("left out 4 entries")
        .stdout;
    assert!(
        said.find("read again").unwrap() < said.find("adopted 3 entries").unwrap(),
        "{said}"
    );
    assert!(!origin.reaches("free") && !origin.reaches("tidy") && !origin.reaches("more"));
    work.fact("sync --no-push ../fork").ok();
    work.fact("verify --base main").ok();
    work.sh("git switch -q main; git merge -q --squash @{-1}; git commit -qm Merge; git push -q")
        .ok();
    origin.synced("after", &[]).fact("verify --strict").ok();
}

#[test]
fn a_retirement_counts_once_its_passage_is_gone() {
    let (_, work, fork) = forked();
    fork.commit(&[("README.md", "See the web site.\n"), ("config.json", "{}")]);
    fork.fact("retire rate -m 'it is free now'").ok();
    review(&work, &fork);
    assert_eq!(work.findings(""), [""; 0]);
    work.fact("sync --adopt ../fork").ok().says("retired rate");
    work.switch("main");
    assert_eq!(work.value("rate"), "0.04");
}

#[test]
fn a_citation_without_a_marker_is_renewed_and_cannot_be_turned_to_another_place() {
    let (_, work, fork) = forked();
    work.commit(&[
        ("modes.json", r#"["b", "a"]"#),
        (
            "page.md",
            "Run `buy --rate 0.04` now.\n\nOr pay 0.01 later.\n",
        ),
    ]);
    work.fact("add modes --source modes.json --key '[]'").ok();
    work.fact("cite rate page.md").ok();
    work.sh("git push -q; git-fact sync").ok();
    fork.sh("git pull -q origin main; git-fact sync --no-push")
        .ok();
    let ledger = fork.ledger();
    fork.commit(&[
        ("config.json", &config("0.01", "a")),
        ("modes.json", r#"["c", "b", "a"]"#),
    ]);
    fork.fact("refresh").ok();
    review(&work, &fork);
    work.fact("verify --strict").ok().never_says("not counted");

    let mut entry = fork.fact("log rate --json").json()[0].clone();
    entry
        .as_object_mut()
        .unwrap()
        .retain(|name, _| name != "v" && name != "entry");
    (entry["anchors"][0]["before"], entry["anchors"][0]["after"]) =
        ("Or pay ".into(), " later".into());
    fork.sh(&format!(
        "git checkout -q HEAD~ page.md; git update-ref refs/notes/facts {ledger}"
    ))
    .ok();
    fork.scribble(&sealed(2, &entry.to_string()[1..]));
    review(&work, &fork);
    work.fact("verify rate")
        .exits(1)
        .says("not counted")
        .says("page.md");
}

#[test]
fn a_retirement_whose_page_was_deleted_afterwards_is_adopted() {
    let (_, work, fork) = forked();
    fork.fact("retire rate -m 'it is free now'").ok();
    fork.remove("README.md");
    fork.commit(&[]);
    review(&work, &fork);
    work.fact("sync --adopt ../fork").ok().says("retired rate");
    assert_eq!(work.findings(""), [""; 0]);
}
