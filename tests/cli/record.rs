//! The commands that write, and all that they refuse.

use crate::support::{DAY, Repo, config, span};

#[test]
fn bad_input_is_refused_with_its_cause_and_writes_nothing() {
    let repo = Repo::priced();
    repo.commit(&[
        (".gitignore", ".env\n"),
        (".env", "A=1\n"),
        ("broken.toml", "a = "),
        ("none.md", "No figure.\n"),
        ("one.md", "It is 2.\n"),
    ]);
    repo.sh("ln -s ../.gitconfig out; mkdir empty").ok();
    let from_config = "add b --source config.json";
    for (line, cause) in [
        ("add b 1", "needs a source"),
        (
            "add b --source confg.json --key b",
            "did you mean config.json?",
        ),
        ("add b --source broken.toml --key a", "broken.toml"),
        ("add b 1 --source external:", "needs a label"),
        ("add b --source external:x --key a", "needs one file"),
        ("add b --source .env --key A", "ignored"),
        ("add b 1 --source ../.gitconfig", "outside the repository"),
        ("add b 1 --source out", "outside the repository"),
        (
            "add b 1 --source .git/config",
            "not a path that git can track",
        ),
        ("add b 1 --source empty", "no tracked file"),
        ("add b 1 --source '*.nope'", "no tracked file"),
        ("add b 1 --source '[a'", "not a valid glob"),
        ("add b '' --source external:x", "value is empty"),
        ("add b 1 --source external:x --ttl none", "needs a TTL"),
        ("add 'b c' 1 --source external:x", "cannot be a fact's name"),
        (
            "add RATE 1 --source external:x",
            "Test <test@example.com> declared it",
        ),
        (
            "add b 1 --source external:x --depends-on nope",
            "no fact called nope",
        ),
        (
            "add b 1 --source external:x --method 'select reltuples from pg_class'",
            "count(",
        ),
        (from_config, "no single value"),
        (&format!("{from_config} --key rat"), "rate"),
        (&format!("{from_config} --key b --ttl 3m"), "not a TTL"),
        (&format!("{from_config} --lines 5-2"), "not a range"),
        (&format!("{from_config} --pattern '('"), "("),
        (
            &format!("{from_config} --key b --used-in one.md --used-in none.md"),
            "none.md",
        ),
        (
            &format!("{from_config} --key b --used-in nope.md"),
            "does not exist",
        ),
        ("edit rat --ttl 5", "did you mean rate?"),
        ("edit rate", "nothing to change"),
        ("refresh rate --value 1", "rate is read"),
        ("refresh --value 1", "one fact at a time"),
        ("retire rate", "needs a reason"),
        ("restore rate", "not retired"),
        ("cite --remove rate none.md", "does not cite"),
    ] {
        repo.refuses(line, cause).says("help:");
    }
}

#[test]
fn no_credential_enters_the_ledger_or_the_error() {
    let repo = Repo::with(&[("db.json", r#"{"url": "plain"}"#)]);
    let secret = "postgres://app:hunter2@db/app";
    repo.fact("add url --source db.json --key url").ok();
    repo.write("db.json", format!(r#"{{"url": "{secret}"}}"#));
    for line in [
        format!("add a {secret} --source external:x"),
        format!("add a 1 --source external:{secret}"),
        format!("add a 1 --source external:x --estimate --method 'psql {secret}'"),
        format!("add a 1 --source external:x -m {secret}"),
        format!("add a --source external:x --run 'touch ran; echo 1 # {secret}'"),
        "add a --source external:x --run 'cat db.json'".to_owned(),
        "add a --source db.json --key url".to_owned(),
        "refresh url".to_owned(),
        format!("retire url -m {secret}"),
    ] {
        repo.refuses(&line, "is refused by the rule")
            .never_says("hunter2");
    }
    repo.fact("refresh").exits(1);
    assert!(
        !repo
            .git(&["log", "-p", "refs/notes/facts"])
            .contains("hunter2")
    );
}

#[test]
fn a_write_needs_an_identity_and_verify_does_not() {
    let repo = Repo::priced();
    repo.write("../.gitconfig", "");
    repo.refuses("add a 1 --source external:x", "git config user.name");
    repo.finds(&[]);
}

#[test]
fn uncommitted_and_untracked_files_are_attested() {
    let repo = Repo::new();
    repo.write("conf/a.toml", "port = 8080\n");
    repo.write("README.md", "It listens on 8080.\r\n");
    repo.at("conf")
        .fact("add port --source a.toml --key port --used-in ../README.md")
        .ok();
    assert_eq!(
        repo.read("README.md"),
        format!("It listens on {}.\r\n", span("port", "8080"))
    );
    assert_eq!(repo.value("port"), "8080");
    assert_eq!(repo.statuses(), ["port elsewhere"]);
    repo.write("conf/a.toml", "port = 9090\n");
    assert_eq!(repo.findings("--worktree"), ["FACT-002 port"]);
    repo.fact("refresh").ok();
    repo.commit(&[]);
    assert_eq!(repo.statuses(), ["port fresh"]);
    repo.commit(&[("README.md", "It listens on 9090.\n")]);
    repo.at("conf")
        .fact("verify")
        .says("git fact cite port ../README.md");
}

#[test]
fn a_link_is_followed_to_what_it_names() {
    let repo = Repo::with(&[
        ("real/config.json", &config("1", "a")),
        ("real/page.md", "It is 1.\n"),
    ]);
    repo.sh("ln -s real/config.json config.json; ln -s real/page.md README.md")
        .ok();
    repo.fact("add rate --source config.json --key rate --used-in README.md")
        .ok()
        .says("real/config.json");
    assert!(
        repo.path.join("README.md").is_symlink() && repo.read("real/page.md").contains("fact:rate")
    );
}

#[test]
fn a_document_that_is_its_own_source_is_attested_with_its_marker() {
    let repo = Repo::with(&[("docs/terms.md", "Refunds take 14 days.\n")]);
    repo.fact("add days 14 --source docs --method 'read it' --used-in docs/terms.md")
        .ok();
    repo.commit(&[]);
    assert_eq!(repo.statuses(), ["days fresh"]);
}

#[test]
fn refresh_writes_only_what_is_news() {
    let repo = Repo::priced();
    let before = repo.ledger();
    repo.commit(&[("config.json", &config("0.04", "b"))]);
    repo.fact("refresh").ok().says("nothing to refresh");
    repo.write("config.json", config("0.01", "b"));
    repo.fact("refresh --dry-run")
        .ok()
        .says(&format!("+ It costs {}", span("rate", "0.01")));
    assert_eq!(repo.ledger(), before);
    assert!(repo.read("README.md").contains("0.04"));

    repo.fact("edit rate --ttl 7d").ok();
    assert_eq!(repo.findings("--worktree"), ["FACT-002 rate"]);
    repo.fact("refresh").ok().says("refreshed rate = 0.01");
    repo.fact("refresh").ok().says("nothing to refresh");
    repo.world.wait(4 * DAY);
    repo.fact("refresh")
        .ok()
        .says(&format!("fresh through {}", repo.world.day(7)));
}

#[test]
fn an_ambiguous_span_is_left_to_a_person() {
    let repo = Repo::priced();
    let page = format!("It is {}.\n", span("rate", "0.03 or 0.05"));
    repo.commit(&[("config.json", &config("0.01", "a")), ("b.md", &page)]);
    repo.fact("refresh").exits(1).says("needs you: b.md:1");
    assert_eq!(repo.read("b.md"), page);
    assert!(repo.read("README.md").contains("0.01"));
}

#[test]
fn an_asserted_fact_is_never_renewed_unseen() {
    let repo = Repo::with(&[("app.py", "pass\n")]);
    repo.fact("add tracing 'not wired up' --source app.py --method 'read it'")
        .ok();
    repo.write("app.py", "import tracing\n");
    repo.git(&["commit", "-qam", "Wire up tracing"]);
    repo.fact("refresh").exits(1);
    repo.refuses("refresh tracing", "+import tracing")
        .says("not wired up")
        .says("Wire up tracing");
    repo.fact("refresh tracing --confirm").exits(2);
    for edit in ["--source app.py", "--ttl 5", "'still not'"] {
        repo.fact(&format!("edit tracing {edit}")).ok();
        repo.finds(&["FACT-002 tracing"]);
    }
    repo.fact("refresh tracing --value 'wired up' -m 'see the commit'")
        .ok();
    assert_eq!(repo.value("tracing"), "wired up");
}

#[test]
fn changed_lines_are_followed_by_their_diff() {
    let repo = Repo::with(&[("terms", "one\ntwo\nthree\nfour\n")]);
    repo.fact("add term --source terms --lines 2-3").ok();
    repo.commit(&[("terms", "minus\nzero\none\n2\nthree\nfour\n")]);
    repo.finds(&["FACT-002 term"]);
    repo.fact("refresh").ok().says("--lines 4-5");
    assert_eq!(repo.value("term"), "2\nthree");
    repo.commit(&[("terms", "nothing alike\n")]);
    repo.finds(&["FACT-002 term"]);
    repo.refuses("refresh term", "git fact edit term --lines");
}

#[test]
fn edit_changes_one_thing_and_keeps_the_rest() {
    let repo = Repo::priced();
    let shown = || repo.fact("show rate --json").ok().json()[0].clone();
    let verified = shown()["verified_at"].clone();
    repo.fact("edit rate --key b --ttl 1y --estimate").ok();
    assert!(repo.read("README.md").contains(&span("rate", "2")));
    repo.fact("edit rate two --whole --method asked").ok();
    assert_eq!(
        (&shown()["basis"], &shown()["source"], &shown()["ttl_days"]),
        (&"asserted".into(), &"config.json".into(), &365.into())
    );
    repo.fact("edit rate --key c --ttl none --no-estimate").ok();
    let last = shown();
    assert_eq!(
        (&last["basis"], &last["value"], &last["estimate"]),
        (&"asserted".into(), &"two".into(), &false.into())
    );
    assert_eq!(
        (&last["verified_at"], &last["ttl_days"]),
        (&verified, &serde_json::Value::Null)
    );
}

#[test]
fn retiring_unwraps_and_restoring_checks_again() {
    let repo = Repo::priced();
    repo.fact("retire rate -m 'free now'").ok();
    assert_eq!(repo.read("README.md"), "It costs 0.04 a minute.\n");
    repo.commit(&[("config.json", "{}")]);
    assert!(repo.statuses().is_empty());
    repo.refuses("add rate 1 --source external:x", "git fact restore rate");
    repo.refuses("get rate", "retired");
    repo.fact("list --retired").ok().says("retired");
    repo.fact("log rate").ok().says("free now");
    repo.fact("restore rate").ok();
    repo.finds(&["FACT-001 rate"]);
}

#[test]
fn a_command_runs_in_refresh_alone_and_must_give_a_value() {
    let repo = Repo::with(&[("sub/list", "a\nb\n")]);
    repo.at("sub")
        .fact("add lines --source list --run 'echo >> ../ran; wc -l < sub/list'")
        .ok();
    repo.commit(&[("sub/list", "a\nb\nc\n")]);
    repo.finds(&["FACT-002 lines"]);
    repo.fact("show lines").ok().says("measured");
    assert_eq!(repo.read("../ran"), "\n");
    repo.fact("refresh").ok();
    assert_eq!(repo.value("lines"), "3");
    for (command, cause) in [
        ("echo 1; exit 3", "failed"),
        ("echo", "printed nothing"),
        ("yes", "1 MiB"),
        ("seq 20000", "64 KiB"),
    ] {
        repo.refuses(
            &format!("add n --source external:x --run '{command}'"),
            cause,
        );
    }
}

#[test]
fn a_timeout_kills_all_that_the_command_started() {
    let repo = Repo::with(&[("a", "a")]);
    // The test reads stderr to its end, so it would wait for a survivor, which would leave the file.
    repo.refuses(
        "add n --source a --timeout 1 --run '(sleep 20; touch survived) & sleep 20'",
        "stopped after 1 s",
    );
}

#[test]
fn approval_is_for_the_exact_text() {
    let repo = Repo::with(&[("a", "a")]);
    let import = |command: &str| {
        let item = format!(r#"{{"id":"n","value":"0","source":"external:x","run":"{command}"}}"#);
        repo.fact_with_input("import -", item).ok();
    };
    import("touch ran; echo 1");
    repo.refuses("refresh n", "touch ran; echo 1");
    repo.fact("refresh").exits(1).says("--yes");
    assert!(!repo.path.join("ran").exists());
    repo.fact("refresh n --yes").ok();
    repo.fact("refresh n").ok();
    import("touch ran; echo 2");
    repo.refuses("refresh n", "not approved");
}

#[test]
fn a_source_named_by_the_ledger_cannot_leak_an_ignored_file() {
    let repo = Repo::with(&[(".gitignore", ".env\n"), (".env", "KEY=canary\n")]);
    let item = r#"{"id":"k","value":"x","basis":"read","source":".env","key":"KEY","verified_at":"2020-01-01"}"#;
    repo.fact_with_input("import -", item).ok();
    repo.fact("refresh").exits(1).never_says("canary");
    repo.fact("verify --worktree").exits(1).never_says("canary");
}

#[test]
fn a_file_past_the_limit_is_watched_whole_but_not_parsed() {
    let repo = Repo::with(&[("a", "a")]);
    std::fs::File::create(repo.path.join("big.json"))
        .unwrap()
        .set_len((64 << 20) + 1)
        .unwrap();
    repo.fact("add big --source big.json --key a")
        .exits(2)
        .says("64 MiB");
    repo.fact("add big --expr 'key(\"big.json\", \"a\")'")
        .exits(2)
        .says("64 MiB");
}

#[test]
fn list_filters_by_path_staleness_and_expiry() {
    let repo = Repo::priced();
    repo.commit(&[("src/a.py", "a")]);
    repo.fact("add code x --source src --method m --ttl 1y")
        .ok();
    repo.fact("add users 12 --source external:prod --method m")
        .ok();
    repo.write("src/a.py", "b");
    let listed = |flags: &str| {
        let facts = repo.fact(&format!("list --json {flags}")).ok().json();
        facts
            .as_array()
            .unwrap()
            .iter()
            .map(|fact| fact["id"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let filters = [
        "",
        "--stale",
        "--stale --rev HEAD",
        "--expiring 30d",
        "--expiring 1w",
        "README.md",
        "config.json",
        "src/a.py",
        ".",
    ];
    assert_eq!(
        filters.map(listed),
        [
            "code rate users",
            "code",
            "",
            "users",
            "",
            "rate",
            "rate",
            "code",
            "code rate"
        ]
    );
    repo.fact("list").ok().says("external:prod");
    repo.fact("get users").ok().says("external:prod");
    assert_eq!(repo.fact("log --json").ok().json()[0]["id"], "users");
}
