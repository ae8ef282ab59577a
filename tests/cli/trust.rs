//! What needs no entry, what a lost marker costs, and what is never taken for clean.

use crate::branches::{users, with_users};
use crate::support::{DAY, Repo, config, span};
use crate::team::team;

fn priced_at(rate: &str) -> [(&'static str, String); 2] {
    [
        ("config.json", config(rate, "a")),
        (
            "README.md",
            format!("It costs {} a minute.\n", span("rate", rate)),
        ),
    ]
}

fn bump(repo: &Repo, rate: &str) {
    for (path, text) in priced_at(rate) {
        repo.write(path, text);
    }
    repo.commit(&[]);
}

/// Each finding, as "FACT-004 warning".
fn severities(repo: &Repo, flags: &str) -> Vec<String> {
    let report = repo.report(flags);
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|it| ["rule", "severity"].map(|field| it[field].as_str().unwrap()))
        .map(|words| words.join(" "))
        .collect()
}

#[test]
fn a_correct_bump_by_hand_is_fresh_and_so_is_what_is_computed_from_it() {
    let repo = Repo::priced();
    repo.fact("add hourly --expr '{rate} * 60'").ok();
    for rate in ["0.05", "0.07"] {
        bump(&repo, rate);
        repo.fact("verify --strict").ok();
        assert_eq!(repo.value("rate"), rate);
    }
    assert_eq!(repo.value("hourly"), "4.2");
    repo.commit(&[("config.json", &config("0.09", "a"))]);
    repo.fact("verify").exits(1).says("0.09");
    repo.fact("refresh").ok();
    assert!(repo.read("README.md").contains(&span("rate", "0.09")));
}

#[test]
fn one_citation_that_is_behind_keeps_the_fact_stale() {
    let repo = Repo::priced();
    repo.commit(&[("guide.md", &span("rate", "0.04"))]);
    bump(&repo, "0.05");
    repo.fact("verify").exits(1).says("guide.md");
}

#[test]
fn a_lost_marker_is_an_error_only_if_something_stayed_behind() {
    for (change, severity) in [
        ("echo 'It costs 0.04 a minute.' > README.md", "error"),
        ("echo 'Calls are billed at 0.04.' > README.md", "error"),
        (
            "git rm -q README.md; echo 'It costs 0.04 a minute.' > b.md",
            "error",
        ),
        (
            "git rm -q README.md; echo 'Each minute: 0.04.' > b.md",
            "error",
        ),
        (
            "git rm -q README.md; echo 'Drift was 0.04.' > b.md",
            "warning",
        ),
        ("echo 'See the web site.' > README.md", "warning"),
        ("git rm -q README.md", "warning"),
    ] {
        let repo = Repo::priced();
        repo.sh(change).ok();
        repo.commit(&[]);
        let wanted = [format!("FACT-004 {severity}")];
        assert_eq!(severities(&repo, ""), wanted, "{change}");
    }
}

#[test]
fn the_help_of_a_finding_is_what_fixes_it() {
    let repo = Repo::priced();
    repo.commit(&[
        ("README.md", "It costs 0.04 a minute.\n"),
        ("config.json", &config("0.05", "a")),
    ]);
    let cite = "cite rate README.md:1 --replace 0.04";
    repo.fact("verify").says(cite);
    repo.fact("refresh").exits(1).says(cite);
    repo.fact(cite).ok();
    repo.commit(&[("config.json", r#"{"price": 0.05}"#)]);
    repo.fact("verify")
        .says("reworded: git fact edit rate --key KEY");
    repo.fact("edit rate --key price").ok();
    repo.commit(&[]);
    repo.finds(&[]);

    let repo = with_users();
    repo.commit(&[("README.md", &users("1500"))]);
    repo.fact("verify")
        .says("if the document is right: git fact refresh users --value NEW");
}

#[test]
fn a_fact_whose_last_passage_went_reports_nothing_else() {
    let repo = Repo::priced();
    repo.remove("README.md");
    repo.commit(&[("config.json", &config("0.05", "a"))]);
    assert_eq!(severities(&repo, ""), ["FACT-004 warning"]);
}

#[test]
fn to_revert_the_commit_that_brought_a_fact_blocks_nobody() {
    let repo = Repo::with(&[
        ("config.json", &config("0.04", "a")),
        ("README.md", "It costs 0.04 a minute.\n"),
    ]);
    repo.fact("add rate --source config.json --key rate --used-in README.md")
        .ok();
    repo.commit(&[]);
    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(severities(&repo, ""), ["FACT-004 warning"]);
}

#[test]
fn a_marker_is_followed_through_any_number_of_moves() {
    let repo = Repo::priced();
    let mut path = "README.md".to_owned();
    for next in ["a.md", "docs/b.md", "docs/c.md"] {
        repo.write(next, repo.read(&path));
        repo.remove(&path);
        repo.commit(&[]);
        repo.finds(&[]);
        path = next.to_owned();
    }
    repo.commit(&[(&path, "It costs 0.04 a minute.\n")]);
    repo.fact("verify").exits(1).says("docs/c.md has lost");
}

#[test]
fn neither_many_commits_nor_odd_dates_switch_a_fact_off() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    repo.fact("add rate --source config.json --key rate").ok();
    repo.world.wait(-400 * DAY);
    repo.commit(&[("config.json", &config("2", "a"))]);
    repo.sh("for n in $(seq 80); do echo $n > n; git add n; git commit -qm $n; done")
        .ok();
    repo.finds(&["FACT-002 rate"]);
}

#[test]
fn a_clone_that_never_fetched_the_ledger_gives_no_verdict() {
    let (origin, _work) = team();
    let clone = origin.cloned("clone", &[]);
    let refspec = "+refs/notes/facts:refs/notes/remotes/origin/facts";
    clone.git(&["config", "--add", "remote.origin.fetch", refspec]);
    clone
        .fact("add own --source config.json --key a")
        .ok()
        .says("never fetched");
    clone.fact("scan").says("never fetched");
    for line in ["verify", "verify --json", "get own", "verify --base HEAD"] {
        clone.fact(line).exits(2).says("never fetched");
    }
    clone.fact("sync --no-push").ok();
    assert_eq!(clone.statuses(), ["own fresh", "rate fresh"]);
}

#[test]
fn a_head_with_no_commit_is_clean_only_in_a_new_repository() {
    Repo::new().fact("verify").ok();
    let repo = Repo::priced();
    repo.git(&["symbolic-ref", "HEAD", "refs/heads/none"]);
    repo.fact("verify").exits(2).says("no commit");
    repo.fact("verify --rev main").ok();
}

#[test]
fn narrowing_a_claim_keeps_it() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    repo.fact("add plan cheap --source config.json --method read")
        .ok();
    repo.fact("edit plan --key rate").ok();
    assert_eq!(repo.value("plan"), "cheap");
    repo.commit(&[("config.json", &config("1", "b"))]);
    repo.finds(&[]);
    repo.commit(&[("config.json", &config("2", "b"))]);
    repo.finds(&["FACT-002 plan"]);
}

#[test]
fn a_search_that_stops_finding_anything_warns_until_it_is_accepted() {
    let repo = Repo::with(&[("src/a.txt", "limit 3\n")]);
    repo.fact(r#"add few --expr 'count(matches("src/*", "limit")) < 5'"#)
        .ok();
    repo.commit(&[("src/a.txt", "cap 3\n")]);
    assert_eq!(severities(&repo, ""), ["FACT-011 warning"]);
    repo.fact("refresh few").ok();
    repo.finds(&[]);
}

#[test]
fn a_warning_at_the_base_excuses_no_error_at_the_head() {
    let repo = Repo::priced();
    repo.commit(&[("guide.md", "Calls cost 0.04 each.\n")]);
    repo.fact("cite rate guide.md").ok();
    repo.commit(&[]);
    repo.commit(&[("guide.md", "See the web site.\n")]);
    repo.branch("x");
    repo.commit(&[("README.md", "It costs 0.04 a minute.\n")]);
    repo.fact("verify --base main").exits(1).says("README.md");
}
