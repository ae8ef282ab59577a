//! `verify` on one branch: each rule, each revision, and what it prints.

use crate::support::{DAY, Repo, World, config, span};

#[test]
fn the_demo_tells_its_story() {
    let ran = World::new()
        .home()
        .fact("demo")
        .ok()
        .says("unit-cost was 0.04 and is now 0.01");
    ran.says("quoted in docs/budget.md:3, docs/unit-economics.md:3");
}

#[test]
fn a_changed_value_names_its_line_and_who_quotes_it() {
    let repo = Repo::priced();
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    let ran = repo
        .fact("verify")
        .exits(1)
        .says("FACT-002 source-moved: rate was 0.04 and is now 0.01");
    let ran = ran
        .says("config.json:2:11")
        .says("quoted in README.md:1")
        .says("help: git fact refresh rate");
    assert!(
        ran.stdout
            .ends_with(": 1 fact, 0 fresh, 1 stale; 1 error, 0 warnings\n")
    );
    let report = repo.report("");
    let finding = &report["findings"][0];
    assert_eq!(
        (&finding["recorded"], &finding["current"], &finding["line"]),
        (&"0.04".into(), &"0.01".into(), &2.into())
    );
    assert_eq!(
        finding["cited_in"],
        serde_json::json!([{"path": "README.md", "line": 1}])
    );
    assert_eq!(report["revision"], repo.git(&["rev-parse", "HEAD"]));
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn only_the_watched_content_rings() {
    let repo = Repo::priced();
    repo.fact("add whole reviewed --source config.json --method 'read it'")
        .ok();
    repo.sh("chmod +x config.json").ok();
    repo.commit(&[]);
    repo.finds(&[]);
    repo.commit(&[("config.json", &config("0.04", "b").replace('\n', "\r\n"))]);
    repo.finds(&["FACT-002 whole"]);
    assert_eq!(repo.statuses(), ["rate fresh", "whole stale"]);
}

#[test]
fn a_directory_and_a_glob_watch_names_and_contents() {
    let repo = Repo::with(&[
        ("src/a.py", "a"),
        ("src/deep/b.py", "b"),
        ("src/notes.txt", "n"),
        ("src.txt", "s"),
    ]);
    repo.fact("add dir x --source src/ --method m").ok();
    repo.fact("add glob x --source 'src/*.py' --method m").ok();
    assert!(
        repo.git(&["notes", "--ref=facts", "show", "HEAD:src"])
            .contains(r#""source":"src/""#)
    );
    repo.commit(&[("src.txt", "other")]);
    repo.write("src/untracked.py", "u");
    assert_eq!(
        repo.findings("--worktree"),
        ["FACT-002 dir", "FACT-002 glob"]
    );
    repo.remove("src/untracked.py");
    repo.commit(&[("src/deep/b.py", "changed")]);
    repo.finds(&["FACT-002 dir"]);
    repo.git(&["mv", "src/a.py", "src/c.py"]);
    assert_eq!(repo.findings("--staged"), ["FACT-002 dir", "FACT-002 glob"]);
    repo.git(&["rm", "-rqf", "src"]);
    repo.commit(&[]);
    repo.finds(&["FACT-001 dir", "FACT-001 glob"]);
}

#[test]
fn head_a_commit_the_index_and_the_work_tree_are_each_their_own() {
    let repo = Repo::priced();
    // The same size, in the same second.
    repo.write("config.json", config("0.05", "a"));
    let findings = |flags| repo.findings(flags).len();
    assert_eq!(["", "--staged", "--worktree"].map(findings), [0, 0, 1]);
    repo.git(&["add", "-A"]);
    repo.write("config.json", config("0.04", "a"));
    assert_eq!(["", "--staged", "--worktree"].map(findings), [0, 1, 0]);
    repo.git(&["commit", "-qm", "Change"]);
    assert_eq!(["", "--rev HEAD~"].map(findings), [1, 0]);
    repo.fact("verify --rev nowhere")
        .exits(2)
        .says("nowhere is not a commit");
}

#[test]
fn a_change_whose_documents_all_agree_is_no_finding() {
    let repo = Repo::priced();
    repo.commit(&[("guide.md", &format!("See {}.\n", span("rate", "0.04")))]);
    let severity = || {
        repo.report("")["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["severity"].to_string())
            .collect::<String>()
    };
    repo.commit(&[
        ("config.json", &config("0.01", "a")),
        ("README.md", &format!("It is {}.\n", span("rate", "0.01"))),
    ]);
    assert_eq!(severity(), r#""error""#);
    repo.commit(&[("guide.md", &format!("See {}.\n", span("rate", "0.04/0.01")))]);
    assert_eq!(severity(), r#""error""#);
    repo.commit(&[("guide.md", &format!("See {}.\n", span("rate", "0.01")))]);
    assert_eq!(severity(), "");
    assert_eq!(repo.value("rate"), "0.01");
    repo.commit(&[("guide.md", &format!("See {}.\n", span("rate", "0.07")))]);
    repo.finds(&["FACT-002 rate", "FACT-007 rate"]);
}

#[test]
fn a_fact_that_nothing_cites_has_no_documents_to_agree() {
    let repo = Repo::with(&[("config.json", &config("1", "a"))]);
    repo.fact("add rate --source config.json --key rate").ok();
    repo.commit(&[("config.json", &config("2", "a"))]);
    repo.fact("verify").exits(1);
}

#[test]
fn a_source_that_cannot_be_read_is_missing() {
    let repo = Repo::priced();
    for (content, cause) in [
        (r#"{"rates": 1}"#, "rates"),
        ("{\n\"rate\": ", "config.json:2"),
    ] {
        repo.commit(&[("config.json", content)]);
        repo.finds(&["FACT-001 rate"]);
        repo.fact("verify").says(cause);
    }
    repo.sh("rm config.json; ln -s README.md config.json").ok();
    repo.commit(&[]);
    repo.fact("verify").exits(1).says("symbolic link");
    repo.remove("config.json");
    repo.commit(&[]);
    repo.fact("verify")
        .exits(1)
        .says("config.json does not exist");
    repo.refuses("refresh rate", "git fact retire rate");
}

#[test]
fn a_fact_is_fresh_through_its_last_day() {
    let repo = Repo::with(&[("a", "a")]);
    repo.fact("add users 1200 --source external:prod --method counted --ttl 10d")
        .ok();
    let at = |day: String| repo.findings(&format!("--at {day}"));
    let (last, next) = (repo.world.day(10), repo.world.day(11));
    assert!(at(last).is_empty());
    assert_eq!(at(next.clone()), ["FACT-003 users"]);
    repo.fact(&format!("verify --at {next}"))
        .says("1200 (external:prod)");
    repo.world.wait(DAY);
    repo.fact("edit users --method recounted").ok();
    assert_eq!(at(next.clone()), ["FACT-003 users"]);
    repo.fact("refresh users --confirm -m again").ok();
    assert!(at(next).is_empty());
    repo.fact("verify --at soon").exits(2).says("not a date");
}

#[test]
fn a_date_in_the_future_buys_no_time() {
    let repo = Repo::with(&[("a", "a")]);
    repo.world.wait(400 * DAY);
    repo.fact("add users 1200 --source external:prod --method counted")
        .ok();
    repo.fact("verify")
        .exits(1)
        .says("FACT-003")
        .says("in the future");
    assert!(
        repo.findings(&format!("--at {}", repo.world.day(0)))
            .is_empty()
    );
    repo.world.wait(-400 * DAY);
    repo.fact("refresh users --confirm -m 'the clock was wrong'")
        .ok();
    repo.finds(&[]);
}

#[test]
fn a_method_is_asked_of_asserted_values_only() {
    let repo = Repo::priced();
    repo.fact("add claim yes --source config.json").ok();
    repo.finds(&["FACT-005 claim"]);
    repo.fact("verify").ok();
    assert_eq!(repo.statuses(), ["claim fresh", "rate fresh"]);
    repo.fact("edit claim --method asked").ok();
    repo.finds(&[]);
}

#[test]
fn a_method_is_judged_by_todays_policy() {
    let repo = Repo::with(&[("a", "a")]);
    repo.fact("add n 1 --source a --method 'a screenshot'").ok();
    repo.fact("add guess 1 --source a --method 'a screenshot' --estimate")
        .ok();
    repo.fact_with_input(
        "policy set -",
        r#"warn method text ~ "screenshot" name s because "blurry""#,
    )
    .ok();
    repo.fact("verify").ok().says("FACT-006").says("blurry");
    assert_eq!(repo.statuses(), ["guess fresh", "n fresh"]);
    repo.fact_with_input(
        "policy set -",
        r#"block method text ~ "screenshot" name s because "b" instead "export it""#,
    )
    .ok();
    repo.fact("verify").exits(1).says("export it");
    assert_eq!(repo.statuses(), ["guess fresh", "n stale"]);
}

#[test]
fn a_vanished_marker_is_missed_until_its_citation_is_removed() {
    let repo = Repo::priced();
    repo.commit(&[("README.md", "It costs 0.04.\n")]);
    repo.finds(&["FACT-004 rate"]);
    assert_eq!(repo.statuses(), ["rate fresh"]);
    repo.fact("refresh")
        .exits(1)
        .says("git fact cite --remove rate README.md");
    repo.fact("cite --remove rate README.md").ok();
    repo.finds(&[]);

    // A marker typed by hand is checked, but only an explicit citation is recorded again.
    repo.commit(&[(
        "README.md",
        &format!("It costs {}.\n", span("rate", "0.04")),
    )]);
    repo.fact("refresh rate").ok();
    repo.commit(&[("README.md", "It costs 0.04.\n")]);
    repo.finds(&[]);
    repo.fact("cite rate README.md").ok();
    repo.commit(&[]);
    repo.fact("refresh rate").ok();
    repo.remove("README.md");
    repo.commit(&[]);
    repo.fact("verify")
        .ok()
        .says("README.md cited rate and is gone");
}

#[test]
fn a_marker_moves_only_to_a_document_that_lacked_it() {
    let repo = Repo::priced();
    let cited = format!("See {}.\n", span("rate", "0.04"));
    repo.commit(&[("README.md", "Moved.\n"), ("a.md", &cited)]);
    repo.finds(&[]);
    repo.fact("refresh").ok();
    repo.commit(&[("b.md", &cited)]);
    repo.finds(&[]);
    repo.commit(&[("a.md", "Gone.\n")]);
    let report = repo.report("");
    let paths: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["path"].as_str().unwrap())
        .collect();
    assert_eq!(paths, ["a.md"]);
    repo.fact("cite --remove rate a.md").ok();
    repo.finds(&[]);
}

#[test]
fn markers_are_found_in_every_document_that_is_not_skipped() {
    let repo = Repo::priced();
    let wrong = format!(
        "About {} and {}.\n",
        span("rate", "0.045"),
        span("rat", "1")
    );
    let skips = "vendor/** linguist-vendored\n*.txt -fact\nvendor/ours.md fact\n";
    repo.commit(&[
        (".gitattributes", skips),
        ("vendor/a.md", &wrong),
        ("b.txt", &wrong),
    ]);
    repo.commit(&[
        ("sub/.gitattributes", "old.md -fact\n"),
        ("sub/old.md", &wrong),
    ]);
    repo.finds(&[]);
    repo.refuses("cite rate b.txt", ".gitattributes");
    for path in ["vendor/ours.md", "old.md", "Docs/NEW.MD"] {
        repo.commit(&[(path, &wrong)]);
        repo.finds(&["FACT-007 rate", "FACT-009 rat"]);
        repo.fact("verify").says("did you mean rate?");
        assert_eq!(repo.findings("rate"), ["FACT-007 rate"]);
        repo.remove(path);
    }
    repo.commit(&[("d.md", "A <!-- fact:rate round=x -->1<!-- /fact -->.\n")]);
    repo.fact("verify").exits(1).says("malformed");
}

#[test]
fn a_span_may_hold_no_former_value() {
    let repo = Repo::priced();
    repo.write("config.json", config("0.01", "a"));
    repo.fact("refresh").ok();
    repo.commit(&[(
        "README.md",
        &format!("See {}.\n", span("rate", "plans/0.04/rate_0.01.pdf")),
    )]);
    repo.fact("verify").exits(1).says("still says 0.04");
    repo.fact("refresh").ok();
    assert_eq!(
        repo.read("README.md"),
        format!("See {}.\n", span("rate", "plans/0.01/rate_0.01.pdf"))
    );
}

#[test]
fn renames_are_followed_and_copies_are_not() {
    let repo = Repo::priced();
    repo.commit(&[
        ("twin.json", &config("0.04", "a")),
        ("lib/a.py", "a"),
        ("lib/b.py", "b"),
    ]);
    repo.fact("add lib x --source lib --method m").ok();
    repo.fact("add twin --source twin.json --key rate").ok();
    repo.sh("git rm -q twin.json; git mv lib pkg").ok();
    repo.commit(&[]);
    repo.finds(&["FACT-001 twin", "FACT-013 lib"]);
    repo.fact("retire twin -m gone").ok();

    repo.remove("config.json");
    repo.commit(&[
        ("conf/prices.json", &config("0.04", "edited too")),
        ("unrelated.json", "{\"rate\": 0.04}"),
    ]);
    repo.finds(&["FACT-013 lib", "FACT-013 rate"]);
    repo.fact("refresh")
        .ok()
        .says("conf/prices.json")
        .says("pkg/");
    repo.finds(&[]);
    assert!(repo.findings("--rev HEAD~2").is_empty());

    repo.remove("conf/prices.json");
    repo.commit(&[("prices.json", &config("0.09", "edited too"))]);
    repo.finds(&["FACT-001 rate"]);
    repo.fact("verify")
        .says("git fact edit rate --source prices.json");
    repo.fact("edit rate --source prices.json").ok();
    assert!(repo.read("README.md").contains("0.09"));
}

#[test]
fn a_figure_goes_stale_with_its_inputs() {
    let repo = Repo::priced();
    repo.fact("add total 2.40 --source external:sheet --method sheet --depends-on rate")
        .ok();
    repo.fact("add yearly 28.80 --source external:sheet --method sheet --depends-on total")
        .ok();
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    repo.finds(&["FACT-002 rate", "FACT-010 total", "FACT-010 yearly"]);
    repo.fact("refresh")
        .exits(1)
        .says("was 0.04 and is now 0.01");
    repo.commit(&[]);
    repo.fact("edit total --depends-on rate").ok();
    repo.finds(&["FACT-010 total", "FACT-010 yearly"]);
    repo.fact("refresh total --value 0.60").ok();
    repo.finds(&["FACT-010 yearly"]);
    repo.refuses("edit rate --depends-on yearly", "depend on itself");
    repo.refuses("retire total -m x", "yearly depends on total");
}

#[test]
fn a_ledger_that_was_never_fetched_is_not_clean() {
    let origin = Repo::priced();
    World::new()
        .init("alone", &[])
        .fact("verify")
        .ok()
        .says("no facts");
    let clone = origin.world.clone_of(&origin, "clone", &[]);
    for command in ["verify", "list", "get rate"] {
        clone.fact(command).exits(2).says("git fact sync");
    }
    clone
        .fact("add local 1 --source external:x --method m")
        .ok();
    clone.fact("verify local").exits(2).says("never fetched");
    origin.world.home().fact("verify").exits(2).says("git init");
}

#[test]
fn users_text_cannot_drive_the_terminal() {
    let repo = Repo::with(&[
        ("a\x1b[2J.json", "{\"k\": \"v\\u001b[2J\"}"),
        ("it's.md", "Text \x1b[2J <!-- fact:k @000000 -->\n"),
    ]);
    let outputs = [
        repo.fact("add k --source 'a\x1b[2J.json' --key k -m '\x1b[2J' --color always"),
        repo.fact("show k --color always"),
        repo.fact("log --color always"),
        repo.fact("list --color always"),
        repo.fact("verify --color always").says(r"'it'\''s.md'"),
    ];
    for ran in outputs {
        ran.says(r"\u{1b}[2J").never_says("\x1b[2J");
    }
}

#[test]
fn every_rule_is_explained() {
    let repo = World::new().home();
    assert_eq!(repo.fact("explain").ok().stdout.lines().count(), 21);
    for word in ["FACT-002", "fact-002", "2", "source-moved"] {
        repo.fact(&format!("explain {word}"))
            .ok()
            .says("FACT-002 source-moved")
            .says("git fact refresh");
    }
    repo.fact("explain FACT-022").exits(2);
}

#[test]
fn one_new_marker_stands_for_one_that_moved() {
    let repo = Repo::priced();
    let cited = format!("See {}.\n", span("rate", "0.04"));
    repo.commit(&[("a.md", &cited)]);
    repo.fact("cite rate a.md").ok();
    repo.commit(&[
        ("README.md", "Moved.\n"),
        ("a.md", "Moved.\n"),
        ("b.md", &cited),
    ]);
    assert_eq!(repo.report("")["summary"]["warnings"], 1);
    repo.git(&["reset", "-q", "--soft", "HEAD~"]);
    repo.commit(&[("b.md", &cited.repeat(2))]);
    repo.finds(&[]);
}
