//! Derived facts and invariants, read from a real repository.

use crate::support::{Repo, config, span};

fn add(repo: &Repo, name: &str, expression: &str) {
    repo.fact(&format!("add {name} --expr '{expression}'")).ok();
}

#[test]
fn every_function_reads_the_revision() {
    let repo = Repo::with(&[
        (
            "state.yml",
            "done: [001_a, 002_b]\nsizes: [1, 2.5]\nversion: 1.10\nready: true\n",
        ),
        ("db/001_a.sql", "create table a;\r\ncreate table b;\r\n"),
        ("db/002_b.sql", "create table c;\n"),
        ("db/old/000.sql", "create table z;\n"),
        ("CHANGELOG.md", "\u{feff}## 1.10\r\n## 1.9\r\n"),
    ]);
    repo.git(&["tag", "v1.9"]);
    let first = repo.git(&["rev-parse", "--short", "HEAD"]);
    repo.commit(&[]);
    repo.git(&["tag", "-am", "Release", "v1.10"]);
    repo.commit(&[]);
    repo.git(&["tag", "nightly"]);
    let cases = [
        (r#"key("state.yml", "version")"#, "1.10"),
        (r#"key("state.yml", "ready") and true"#, "true"),
        (r#"pattern("CHANGELOG.md", "^## (\S+)$")"#, "1.10"),
        (
            r#"exists("db") and exists("db/001_a.sql") and not exists("db/001")"#,
            "true",
        ),
        (r#"files("db/*.sql")"#, "db/001_a.sql, db/002_b.sql"),
        (
            r#"join(without(stems("db/**"), "000"), "+")"#,
            "001_a+002_b",
        ),
        (r#"matches("db/*", "^create table (\w+);$")"#, "a, b, c"),
        (r#"count(matches("db/**", "table"))"#, "4"),
        (r#"replace(latest_tag("v*"), "v", "")"#, "1.10"),
        (
            r#"same(key("state.yml", "done"), stems("db/*.sql"))"#,
            "true",
        ),
        (r#"contains(key("state.yml", "sizes"), 2.50)"#, "true"),
        (
            r#"sum(key("state.yml", "sizes")) + min(1, 2) + max(1, 2) + abs(-1)"#,
            "7.5",
        ),
        ("round(2 / 3, 2)", "0.67"),
        (&format!(r#"in_history("{first}")"#), "true"),
    ];
    // Paths start at the root, wherever the command is typed.
    let below = repo.at("db");
    for (at, (expression, value)) in cases.iter().enumerate() {
        add(&below, &format!("f{at}"), expression);
        assert_eq!(below.value(&format!("f{at}")), *value, "{expression}");
    }
    repo.finds(&[]);
}

#[test]
fn an_unknown_revision_is_an_error_and_an_unmerged_one_is_not_in_history() {
    let repo = Repo::with(&[("a", "a")]);
    repo.branch("side");
    repo.commit(&[("a", "b")]);
    repo.switch("main");
    add(&repo, "apart", r#"not in_history("side")"#);
    repo.refuses(
        r#"add typo --expr 'not in_history("sdie")'"#,
        "not a commit",
    );
    repo.git(&["branch", "-D", "side"]);
    repo.finds(&["FACT-011 apart"]);
}

#[test]
fn a_derived_figure_follows_its_inputs_exactly() {
    let repo = Repo::priced();
    add(&repo, "third", "{rate} / 3");
    add(&repo, "whole", "{third} * 3 == {rate}");
    repo.commit(&[(
        "a.md",
        "A <!-- fact:third percent round=6 -->1.333333%<!-- /fact -->.\n",
    )]);
    repo.finds(&[]);
    assert_eq!(repo.value("third"), "0.013333");

    repo.commit(&[("config.json", &config("2", "a"))]);
    repo.finds(&["FACT-002 rate", "FACT-010 third", "FACT-010 whole"]);
    repo.fact("get third").exits(1);
    repo.fact("refresh rate").ok();
    assert!(
        repo.read("a.md").contains(">66.666667%<"),
        "{}",
        repo.read("a.md")
    );
    repo.commit(&[]);
    repo.finds(&[]);
}

#[test]
fn a_count_of_files_is_checked_afresh_and_mended() {
    let repo = Repo::with(&[
        ("audit/a.rs", ""),
        ("audit/b.rs", ""),
        ("README.md", "It has 2 audits.\n"),
    ]);
    repo.fact(r#"add audits --expr 'count(files("audit/*.rs"))' --used-in README.md"#)
        .ok();
    repo.commit(&[("audit/c.rs", "")]);
    repo.finds(&["FACT-007 audits"]);
    repo.fact("refresh").ok();
    assert_eq!(
        repo.read("README.md"),
        format!("It has {} audits.\n", span("audits", "3"))
    );
    repo.commit(&[]);
    repo.finds(&[]);
}

#[test]
fn a_false_invariant_shows_its_operands() {
    let repo = Repo::with(&[("state.json", r#"{"done": ["a"]}"#), ("db/a.sql", "")]);
    add(
        &repo,
        "applied",
        r#"same(key("state.json", "done"), stems("db/*.sql"))"#,
    );
    repo.write("db/b.sql", "");
    repo.git(&["add", "-A"]);
    repo.finds(&[]);
    assert_eq!(repo.findings("--staged"), ["FACT-011 applied"]);
    repo.commit(&[]);
    repo.fact("verify")
        .exits(1)
        .says(r#"only in stems("db/*.sql"): [b]"#);
    repo.fact("refresh").exits(1);
    repo.finds(&["FACT-011 applied"]);
}

#[test]
fn what_cannot_be_evaluated_is_a_finding() {
    let repo = Repo::priced();
    add(&repo, "ratio", r#"1 / key("config.json", "a")"#);
    for (a, cause) in [
        ("\"a\": 0", "division by zero"),
        ("\"a\": \"n/a\"", "not a number"),
        ("\"z\": 1", "cannot be evaluated"),
    ] {
        repo.commit(&[("config.json", &config("0.04", "a").replace("\"a\": 1", a))]);
        repo.finds(&["FACT-011 ratio"]);
        repo.fact("verify").says(cause);
    }
}

#[test]
fn a_bad_expression_is_refused() {
    let repo = Repo::priced();
    add(&repo, "double", "{rate} * 2");
    add(&repo, "quadruple", "{double} * 2");
    repo.refuses("add x --expr '{rate} = 1'", "column 8")
        .says("`==`");
    repo.refuses("add x --expr '{rat} + 1'", "rate");
    repo.refuses("add x --expr '{x} + 1'", "x");
    repo.refuses("edit double --expr '{quadruple} / 2'", "quadruple");
    repo.refuses("add x --expr '{rate} > 1'", "--force")
        .says("{rate} = 0.04");
    repo.refuses(r#"add x --expr 'key("gone.json", "a")'"#, "gone.json");
    repo.refuses(r#"add x --expr 'count(matches("none/*", "("))'"#, "(");
    repo.refuses(
        r#"add x --expr 'key("../.gitconfig", "user.name")'"#,
        ".gitconfig",
    );
    repo.refuses(&format!("add x --expr {}1", "1+".repeat(9000)), "16 KiB");
}

#[test]
fn a_long_chain_of_facts_cannot_grow_without_bound() {
    let repo = Repo::priced();
    add(&repo, "n0", "1e300");
    add(&repo, "n1", "{n0} * {n0}");
    repo.refuses("add n2 --expr '{n1} * {n1}'", "1000 digits");
}

#[test]
fn the_searches_of_an_expression_are_listed_at_any_commit() {
    use git_fact::repo::Revision;

    let repo = Repo::with(&[("a.sql", "table a\ntable b\n")]);
    repo.commit(&[("a.sql", "view a\n")]);
    let root = repo.git(&["rev-parse", "--show-toplevel"]);
    let opened = git_fact::repo::Repo::discover(root.as_ref()).unwrap();
    let source = r#"count(matches("*.sql", "table")) < 9 or count(matches("*", "never")) == 0"#;
    let expression = git_fact::expr::Expr::parse(source).unwrap();
    for (revision, hits) in [("HEAD^", 2), ("HEAD", 0)] {
        let commit = Revision::Commit(opened.resolve(revision).unwrap());
        let snapshot = opened.snapshot(commit).unwrap();
        let computed = git_fact::verify::compute(&snapshot, &expression, &|_| unreachable!());
        let (glob, regex) = ("*.sql".into(), "table".into());
        let calls = computed.unwrap().matches.into_iter();
        let calls = Vec::from_iter(calls.map(|it| (it.glob, it.regex, it.hits)));
        assert_eq!(calls, [(glob, regex, hits)]);
    }
}
