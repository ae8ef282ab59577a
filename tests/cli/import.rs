//! `import` and `export`.

use serde_json::json;

use crate::support::{Repo, config, span};

#[test]
fn casp_facts_are_kept_as_they_are() {
    let repo = Repo::with(&[
        ("config.json", &config("0.04", "a")),
        (
            "a.md",
            "It is <!-- casp:fact good -->4c<!-- /casp:fact -->.\n",
        ),
    ]);
    let hash = format!("sha256:{}", &repo.sh("sha256sum config.json").stdout[..64]);
    let fact = |id: &str, field: &str, value: serde_json::Value| {
        let mut fact = json!({"id": id, "value": "4 cents", "source": "config.json", "source_hash": hash, "method": "jq .rate",
                              "verified_at": repo.world.day(0), "ttl_days": 90, "owner": "a field of their own"});
        fact[field] = value;
        fact
    };
    let mut forever = fact("forever", "source", "external:console".into());
    forever["ttl_days"] = json!(null);
    let facts = [
        fact("good", "used_in", json!(["a.md"])),
        fact("gone", "source", "nope.json".into()),
        fact("sourceless", "source", "".into()),
        fact("unlabelled", "source", "external:".into()),
        fact(
            "moved",
            "source_hash",
            format!("sha256:{}", "0".repeat(64)).into(),
        ),
        fact("unhashed", "source_hash", json!(null)),
        fact("old", "verified_at", repo.world.day(-200).into()),
        fact("unmarked", "used_in", json!(["a.md"])),
        fact("no-method", "method", "".into()),
        fact("trap", "method", "the Dashboard (cached)".into()),
        forever,
    ];
    let file = serde_json::to_string_pretty(
        &json!({"schema_version": 1, "traps": ["dashboard (cached)"], "facts": facts}),
    )
    .unwrap();
    repo.write(
        "../facts.json",
        format!("\u{feff}{}", file.replace('\n', "\r\n")),
    );
    repo.fact("import ../facts.json")
        .ok()
        .says("imported 11 facts");
    assert_eq!(repo.git(&["rev-list", "--count", "refs/notes/facts"]), "1");
    let once = repo.ledger();
    repo.fact("import ../facts.json").ok().says("11 unchanged");
    assert_eq!(
        (repo.ledger(), repo.git(&["status", "--porcelain"])),
        (once, String::new())
    );
    repo.finds(&[
        "FACT-001 gone",
        "FACT-001 sourceless",
        "FACT-001 unlabelled",
        "FACT-002 moved",
        "FACT-002 unhashed",
        "FACT-003 forever",
        "FACT-003 old",
        "FACT-004 unmarked",
        "FACT-005 no-method",
        "FACT-006 trap",
    ]);
}

#[test]
fn a_stale_import_is_fresh_where_its_hash_is_right() {
    let repo = Repo::with(&[("a", "old\n")]);
    let hash = repo.sh("sha256sum a").stdout[..64].to_owned();
    repo.commit(&[("a", "new\n")]);
    let item = json!({"id": "n", "value": 3.5, "source": "a", "method": "m", "source_hash": format!("sha256:{hash}"), "verified_at": repo.world.day(0)});
    repo.fact_with_input("import -", item.to_string()).ok();
    repo.finds(&["FACT-002 n"]);
    repo.commit(&[("a", "old\n")]);
    assert_eq!(repo.value("n"), "3.5");
}

#[test]
fn one_bad_line_stops_the_whole_import() {
    let repo = Repo::priced();
    let good = r#"{"id":"a","source":"config.json","key":"a"}"#;
    for (bad, cause) in [
        (r#"{"id":"b","#, "line 3: EOF"),
        (
            r#"{"id":"b","source":"config.json","key":"b","ttl":5}"#,
            "line 3: there is no field called ttl",
        ),
        (
            r#"{"id":"b","source":"config.json","key":"nope"}"#,
            "line 3, b:",
        ),
        (
            r#"{"id":"A","source":"config.json","key":"a"}"#,
            "line 1 has this id too",
        ),
        (
            r#"{"id":"rate","source":"config.json","key":"b"}"#,
            "in use",
        ),
        (
            r#"{"id":"b","source":"../x","value":"1","verified_at":"2020-01-01"}"#,
            "outside",
        ),
        (
            r#"{"id":"b","source":"external:x","value":"1","verified_at":"soon"}"#,
            "not a date",
        ),
        (
            r#"{"id":"b","source":"external:x","value":"1","method":"select reltuples from pg_class"}"#,
            "FACT-006",
        ),
        (
            r#"{"id":"b","source":"external:x","run":"touch ran"}"#,
            "no value",
        ),
        (r#"{"id":"b","expr":"{b} + 1"}"#, "depend on itself"),
        (
            r#"{"id":"b","value":"7","source":"config.json","key":"b"}"#,
            "its selector reads 2",
        ),
    ] {
        repo.write("../in.jsonl", format!("{good}\n\n{bad}\n"));
        repo.refuses("import ../in.jsonl", cause);
    }
    repo.write(
        "../in.json",
        "{\n \"facts\": [\n  {\"id\": \"a\",\n   \"ttl_days\": \"x\"}\n ]\n}",
    );
    repo.refuses("import ../in.json", "line 4:");
    repo.refuses("import nope.jsonl", "cannot read nope.jsonl");
}

#[test]
fn importing_again_renews_nothing() {
    let repo = Repo::with(&[("app.py", "pass\n")]);
    let item = r#"{"id":"n","value":"absent","source":"app.py","method":"read it"}"#;
    repo.fact_with_input("import -", item).ok();
    repo.commit(&[("app.py", "import tracing\n")]);
    repo.fact_with_input("import -", item)
        .ok()
        .says("1 unchanged");
    repo.finds(&["FACT-002 n"]);
}

#[test]
fn an_export_gives_the_same_verdicts_in_an_empty_ledger() {
    let repo = Repo::priced();
    repo.commit(&[
        ("src/a.rs", "const N: u8 = 3;\n"),
        ("b.md", &format!("Twice is {}.\n", span("a-double", "0.08"))),
    ]);
    for line in [
        "a-double --expr '{rate} * 2'",
        "n --source src/a.rs --symbol N",
        "dir x --source src --method m",
        "glob x --source 'src/*.rs'",
        "other --source config.json --key other",
        "first --source config.json --pattern '(\\d)' --first",
        "l --source config.json --lines 3",
        "rows@live --source external:db --run 'echo 5'",
        "total 9 --source external:sheet --method m --depends-on n",
    ] {
        repo.fact(&format!("add {line}")).ok();
    }
    repo.commit(&[
        ("config.json", &config("0.04", "b")),
        ("src/a.rs", "const N: u8 = 4;\n"),
    ]);
    repo.fact("refresh n").ok();
    let (findings, statuses, exported) = (
        repo.findings(""),
        repo.statuses(),
        repo.fact("export").ok().stdout,
    );
    assert_eq!(
        findings,
        [
            "FACT-002 dir",
            "FACT-002 glob",
            "FACT-002 other",
            "FACT-005 glob",
            "FACT-010 total"
        ]
    );
    repo.fact_with_input("import -", &exported)
        .ok()
        .says("imported 0 facts");
    repo.git(&["update-ref", "-d", "refs/notes/facts"]);
    repo.fact_with_input("import -", &exported)
        .ok()
        .says("imported 10 facts");
    assert_eq!((repo.findings(""), repo.statuses()), (findings, statuses));
    // The files' own hashes are brought up to date where only the watched part is the same.
    let without_hashes = |lines: &str| {
        regex::Regex::new("sha256:[0-9a-f]+")
            .unwrap()
            .replace_all(lines, "")
            .into_owned()
    };
    assert_eq!(
        without_hashes(&repo.fact("export").stdout),
        without_hashes(&exported)
    );
}

#[test]
fn a_claim_that_an_import_renews_is_listed_as_confirmed_by_hand() {
    let (_, work) = crate::team::team();
    for day in [-2, -1] {
        let day = work.world.day(day);
        let item = format!(
            r#"{{"id":"n","value":"1","source":"external:x","method":"asked","ttl_days":9,"verified_at":"{day}"}}"#
        );
        work.fact_with_input("import -", item).ok();
    }
    work.fact("sync").ok().says("n confirmed by hand");
}
