//! A ledger that a released version wrote. It must open, and mean the same, in every later one:
//! when a test here fails, mend the code and leave the fixture alone.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Repo;

pub const AT: &str = "--at 2026-02-01";

pub fn format_1() -> Repo {
    let fixture = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/format-1.fast-export"
    );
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

const FINDINGS: [&str; 6] = [
    "FACT-001 sourceless",
    "FACT-002 port",
    "FACT-002 root",
    "FACT-003 guess",
    "FACT-004 unmarked",
    "FACT-010 by-hand",
];

#[test]
fn its_verdicts_stand() {
    let repo = format_1();
    let wanted = [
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
    // The second time is from the cache.
    for _ in 0..2 {
        assert_eq!(verdicts(&repo), wanted);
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
    let repo = format_1();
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
fn it_uses_every_op_action_basis_and_field() {
    let lines = lines(&format_1());
    let entries = lines
        .iter()
        .filter_map(|line| serde_json::from_str(line).ok());
    let entries: Vec<serde_json::Map<String, Value>> = entries.collect();
    let fields: BTreeSet<_> = entries.iter().flat_map(|entry| entry.keys()).collect();
    let wanted = "v entry op id seq prev at by note action from value basis source key pattern first \
                  lines symbol object source_hash watched method run target estimate verified_at \
                  ttl_days inputs used_in unmarked recited moved left head doc text damaged";
    let missing = wanted
        .split(' ')
        .find(|it| !fields.contains(&it.to_string()));
    assert_eq!(missing, None);
    for (field, words) in [
        ("op", "attest policy restore retire set-aside uncite"),
        ("action", "add cite confirm edit import mint refresh"),
        ("basis", "asserted computed measured read"),
    ] {
        let used = entries
            .iter()
            .filter_map(|entry| entry.get(field)?.as_str());
        assert_eq!(used.collect::<BTreeSet<_>>(), words.split(' ').collect());
    }
}
