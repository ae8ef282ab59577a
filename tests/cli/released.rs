//! A ledger that a released version wrote. It must open, and mean the same, in every later one:
//! when a test here fails, fix the code and leave the fixture alone.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::Repo;

pub const AT: &str = "--at 2026-02-01";

pub fn format_1() -> Repo {
    format(1)
}

fn format(version: u32) -> Repo {
    let root = env!("CARGO_MANIFEST_DIR");
    let fixture = format!("{root}/tests/fixtures/format-{version}.fast-export");
    let repo = Repo::new();
    let stream = std::fs::read(fixture).unwrap();
    repo.run("git", &["fast-import", "--quiet"], stream).ok();
    repo.git(&["reset", "-q", "--hard", "main"]);
    repo
}

fn lines(repo: &Repo) -> BTreeSet<String> {
    let notes = repo.git(&["grep", "-h", ".", "refs/notes/facts"]);
    notes.lines().map(String::from).collect()
}

fn verdicts(repo: &Repo) -> Vec<String> {
    let verdict = |fact: &Value| {
        let [id, status, value] = ["id", "status", "value"].map(|it| fact[it].as_str().unwrap());
        format!("{id} is {status}: {value}")
    };
    let report = repo.report(AT);
    let facts = report["facts"].as_array().unwrap();
    facts.iter().map(verdict).collect()
}

/// Every fixture has these facts.
const VERDICTS: [&str; 37] = [
    "B-1 is fresh: A bug",
    "back is fresh: 7",
    "by-hand is stale: 9090",
    "directory is fresh: untraced",
    "file is fresh: signed",
    "glob is fresh: one",
    "guess is stale: 1000",
    "hourly is fresh: 3",
    "imported is fresh: odd",
    "key/env is fresh: 4",
    "key/front-matter is fresh: docs",
    "key/ini is fresh: 12",
    "key/properties is fresh: 5",
    "key/toml is fresh: 1.10",
    "key/xml is fresh: 17",
    "key/yaml is fresh: 3.10",
    "lines is fresh: two rows",
    "list is fresh: two items",
    "name is fresh: café \"x\"",
    "odd-path is fresh: odd",
    "on-a-branch is elsewhere: 5",
    "pattern is fresh: 2.0",
    "port is stale: 8080",
    "rate is fresh: 0.05",
    "root is stale: whole",
    "sane is fresh: true",
    "sourceless is stale: 1",
    "submodule is fresh: pinned",
    "symbol/A.java is fresh: pure",
    "symbol/a.go is fresh: pure",
    "symbol/a.js is fresh: pure",
    "symbol/a.py is fresh: pure",
    "symbol/a.rs is fresh: pure",
    "symbol/a.ts is fresh: pure",
    "symbol/constant is fresh: 32",
    "unmarked is fresh: 1",
    "users@live is fresh: 42",
];

const FINDINGS: [&str; 6] = [
    "FACT-001 sourceless",
    "FACT-002 port",
    "FACT-002 root",
    "FACT-003 guess",
    "FACT-004 unmarked",
    "FACT-010 by-hand",
];

#[test]
fn the_verdicts_of_format_1_stand() {
    assert_verdicts(&format_1(), &[]);
}

#[test]
fn the_verdicts_of_format_2_stand() {
    let more = [
        "count is fresh: 3",
        "customer is fresh: Someone",
        "hasty is fresh: listed",
        "limit is fresh: 30000",
        "modes is fresh: fast, safe, slow",
        "schema is fresh: CREATE TABLE a (\n  id int\n);",
        "tidy is fresh: ## 2",
        "version is fresh: 1.4.0",
    ];
    assert_verdicts(&format(2), &more);
}

fn assert_verdicts(repo: &Repo, more: &[&str]) {
    let mut wanted = [&VERDICTS, more].concat();
    wanted.sort_unstable();
    // The second time is from the cache.
    for _ in 0..2 {
        assert_eq!(verdicts(repo), wanted);
    }
    assert_eq!(repo.findings(AT), FINDINGS);
    repo.fact(&format!("verify guess {AT}"))
        .ok()
        .says("FACT-003");
    repo.fact("policy show").ok().says("old-guess");

    // Layout is no part of a symbol, and is part of a directory.
    let found = repo.findings(&format!("--rev reformatted {AT}"));
    let new: Vec<_> = found
        .iter()
        .filter(|it| !FINDINGS.contains(&it.as_str()))
        .collect();
    assert_eq!(new, ["FACT-002 directory", "FACT-002 glob"]);
    repo.fact(&format!("verify on-a-branch --rev unmerged {AT}"))
        .ok()
        .says("1 fresh");
}

#[test]
fn a_write_keeps_every_line() {
    [1, 2].map(format).into_iter().for_each(assert_writes);
}

fn assert_writes(repo: Repo) {
    let before = lines(&repo);
    repo.fact("refresh port").says("9090");
    repo.fact("add new --source config.json --key old").ok();
    // The fingerprint of a database is for keeps too.
    repo.refuses("refresh users@live --yes", "another database");
    let live = repo.with_env("PGDATABASE", "live");
    live.fact("refresh users@live --yes").ok();

    let after = lines(&repo);
    assert!(after.is_superset(&before));
    assert_eq!(after.len(), before.len() + 3);
    assert!(repo.read("ports.md").contains("9090"));
    assert_eq!(repo.read("firewall.md"), "Open 8080.\n");
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn the_weakenings_of_format_2_hold_where_their_files_arrive() {
    let repo = format(2);
    let retired = ["file", "key/ini", "key/properties"];
    let listed =
        |name: &str| (verdicts(&repo).iter()).any(|it| it.starts_with(&format!("{name} is")));
    assert!(retired.into_iter().all(listed));
    repo.fact("export key/yaml").ok().says("ci.yml");
    repo.git(&["merge", "--squash", "-Xtheirs", "unmerged"]);
    repo.commit(&[]);
    assert!(!retired.into_iter().any(listed));
    assert_eq!(repo.findings(AT), FINDINGS);
    repo.fact("export key/yaml").ok().says("nightly.yml");
}

#[test]
fn the_early_retirement_of_format_2_holds_until_the_facts_branch_arrives() {
    let repo = format(2);
    let has_it = || verdicts(&repo).iter().any(|it| it.starts_with("hasty is"));
    for (branch, is_checked) in [("blocked", false), ("unmerged", true)] {
        repo.git(&["merge", "--squash", "-Xtheirs", branch]);
        repo.commit(&[]);
        assert_eq!(has_it(), is_checked, "{branch}");
    }
}

#[test]
fn the_citations_without_a_marker_of_format_2_are_rewritten() {
    let repo = format(2);
    let release = r#"{"version": "1.5.0", "modes": ["fast", "safe"], "limit": 45000}"#;
    repo.write("release.json", release);
    repo.write("schema.sql", "CREATE TABLE a (\n  id text\n);\n");
    let refreshed = repo.fact("refresh version limit schema");
    refreshed
        .exits(1)
        .says("news.rst:3: the text has been reworded");
    repo.fact("cite --confirm limit news.rst").ok();
    for (doc, text) in [
        ("news.rst", "Version 1.5.0 is out.\n\nSleep for 45 seconds"),
        ("blurb.txt", "Since 1.5.0"),
        ("deploy.yml", "widget:v1.5.0"),
        ("pull.txt", "widget:v1.5.0"),
        ("guide.md", "id text"),
        (
            "setup.md",
            "BEGIN;\nCREATE TABLE a (\n  id text\n);\nCOMMIT;",
        ),
    ] {
        assert!(repo.read(doc).contains(text), "{}", repo.read(doc));
    }
    let same = repo.read("same.txt");
    assert_eq!(same.lines().position(|it| it == "use 1.5.0"), Some(19));
    repo.fact("refresh modes").exits(1).says("slow");
}

#[test]
fn the_redaction_of_format_2_hides_what_the_remote_still_has() {
    let repo = format(2);
    assert!(repo.reaches("Withdrawn"));
    repo.fact("log --json").ok().never_says("Withdrawn");
}

const FIELDS: &str = "v entry op id seq prev at by note action from value basis source key pattern first \
                      lines symbol object source_hash watched method run target estimate verified_at \
                      ttl_days inputs used_in unmarked recited moved left head doc text damaged";
const OPS: &str = "attest policy restore retire set-aside uncite";

#[test]
fn format_1_uses_every_op_action_basis_and_field() {
    assert_uses(&format_1(), FIELDS, &[("op", OPS)]);
}

#[test]
fn format_2_uses_every_op_action_basis_trace_and_field() {
    let fields = "scope branch base marker_counts new_passages matched facts removed \
                  anchors form before after sample options any_numbers partial nth \
                  carried_by gone created picked added passages unanchored alongside early";
    let words = [
        ("op", &format!("{OPS} redact")[..]),
        ("scope", "default-branch everywhere other-branch"),
        ("form", "block key match rows text"),
    ];
    let repo = format(2);
    assert_uses(&repo, &format!("{FIELDS} {fields}"), &words);
    let is_batch = |note: &str| note.split_once(' ').is_some_and(|(blob, on)| blob == on);
    assert!(
        repo.git(&["notes", "--ref=facts", "list"])
            .lines()
            .any(is_batch)
    );
}

/// `words` are all the values that some fields take.
fn assert_uses(repo: &Repo, fields: &str, words: &[(&str, &str)]) {
    let parsed = |line: &String| serde_json::from_str(line).ok();
    let mut waiting: Vec<Value> = lines(repo).iter().filter_map(parsed).collect();
    let mut used: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    while let Some(value) = waiting.pop() {
        waiting.extend(value.as_array().into_iter().flatten().cloned());
        for (field, value) in value.as_object().into_iter().flatten() {
            let seen = used.entry(field.clone()).or_default();
            seen.extend(value.as_str().map(String::from));
            waiting.push(value.clone());
        }
    }
    assert_eq!(fields.split(' ').find(|it| !used.contains_key(*it)), None);
    let common = [
        ("action", "add cite confirm edit import mint refresh"),
        ("basis", "asserted computed measured read"),
    ];
    for (field, words) in words.iter().chain(&common) {
        assert_eq!(used[*field], words.split(' ').map(String::from).collect());
    }
}
