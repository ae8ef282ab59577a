//! Markers through the commands: every kind of document and encoding, and `cite`'s flags.

use crate::support::{Repo, config, span};

fn reprice(repo: &Repo, rate: &str) {
    repo.write("config.json", config(rate, "a"));
}

#[test]
fn every_kind_of_file_is_cited_checked_mended_and_restored() {
    let kinds = [
        ("a.md", "<!--"),
        ("b.MARKDOWN", "<!--"),
        ("a.mdx", "{/*"),
        ("a.rst", ".."),
        ("a.adoc", "//"),
        ("a.txt", "<!--"),
        ("a.html", "<!--"),
        ("a.tex", "%"),
        ("a.org", "#"),
        ("a.rs", "//"),
        ("a.py", "#"),
        ("a.sql", "--"),
        ("Dockerfile", "#"),
    ];
    let (repo, page) = (Repo::priced(), "Prices\n\nIt is 0.04, not 1.0.04.\n");
    let paths = kinds.map(|(path, _)| path);
    for (path, comment) in kinds {
        // As a person would type them, and as 0.1.0 wrote them.
        let (open, close) = match comment {
            "<!--" => ("is <!-- fact:rate -->".into(), "<!-- /fact -->,".into()),
            "{/*" => ("is {/* fact:rate */}".into(), "{/* /fact */},".into()),
            _ => (
                format!("is\n{comment} fact:rate\n"),
                format!("\n{comment} /fact\n,"),
            ),
        };
        repo.write(
            path,
            page.replace("is 0.04,", &[open, "0.04".into(), close].concat()),
        );
    }
    repo.fact(&format!("cite rate {}", paths.join(" "))).ok();
    repo.commit(&[]);
    repo.finds(&[]);

    reprice(&repo, "0.5");
    repo.fact("refresh").ok();
    assert_eq!(
        repo.report("")["findings"].as_array().unwrap().len(),
        0,
        "the old commit is still right"
    );
    repo.commit(&[]);
    repo.finds(&[]);
    for (path, comment) in kinds {
        let text = repo.read(path);
        assert!(
            text.contains(&format!("{comment} fact:rate")),
            "{path}: {text}"
        );
        repo.write(path, text.replace("0.5", "0.6"));
    }
    assert_eq!(repo.report("--worktree")["summary"]["errors"], kinds.len());
    repo.fact("refresh").ok();
    repo.fact("retire rate -m free").ok();
    for path in paths {
        let words = |text: &str| text.split_whitespace().collect::<String>();
        assert_eq!(
            words(&repo.read(path)),
            words(&page.replace(" 0.04", " 0.5")),
            "{path}"
        );
    }
}

#[test]
fn a_document_is_written_back_as_it_was_saved() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(&str, Save); 6] = [
        ("crlf.md", |text| text.replace('\n', "\r\n").into()),
        ("bom.md", |text| format!("\u{feff}{text}").into()),
        ("little.md", |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        }),
        ("big.md", |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        }),
        ("unended.md", |text| text.trim_end().into()),
        ("año nuevo.md", |text| text.into()),
    ];
    let plain = "Café\t0.04 €\n\n```\n0.04\n```\n";
    let marked = |rate| format!("Café\t{} €\n\n```\n{rate}\n```\n", span("rate", rate));
    let repo = Repo::priced();
    let all_are = |text: &str| {
        for (path, save) in ways {
            assert_eq!(
                std::fs::read(repo.path.join(path)).unwrap(),
                save(text),
                "{path}"
            );
        }
    };
    for (path, save) in ways {
        repo.write(path, save(plain));
        repo.commit(&[]);
        repo.fact(&format!("cite rate '{path}' --all")).ok();
    }
    all_are(&marked("0.04"));

    reprice(&repo, "0.5");
    repo.commit(&[]);
    let cited = &repo.report("")["findings"][0]["cited_in"];
    assert_eq!(
        cited
            .as_array()
            .unwrap()
            .iter()
            .filter(|place| place["line"] == 4)
            .count(),
        ways.len()
    );
    repo.fact("refresh").ok();
    all_are(&marked("0.5"));
    repo.fact("retire rate -m free").ok();
    all_are(&plain.replace("0.04", "0.5"));
}

#[test]
fn a_document_in_a_legacy_encoding_is_checked_and_never_damaged() {
    let repo = Repo::priced();
    let page = [b"Caf\xe9 ", span("rate", "0.04").as_bytes()].concat();
    repo.write("old.md", &page);
    repo.commit(&[]);
    repo.finds(&[]);
    reprice(&repo, "0.5");
    repo.fact("refresh").exits(1).says("old.md").says("UTF-8");
    assert_eq!(std::fs::read(repo.path.join("old.md")).unwrap(), page);
    assert_eq!(repo.findings("--worktree"), ["FACT-007 rate"]);
}

#[test]
fn the_command_that_a_refusal_shows_works_from_where_it_was_typed() {
    let repo = Repo::priced();
    repo.commit(&[("docs/my plan.md", "A 0.04.\n\nB 0.04.\n")]);
    let docs = repo.at("docs");
    let refused = docs.refuses("cite rate 'my plan.md'", "in 2 places");
    let (_, command) = refused.stderr.split_once("for line 3: ").unwrap();
    docs.sh(command.lines().next().unwrap()).ok();
    assert_eq!(
        docs.read("my plan.md"),
        format!("A 0.04.\n\nB {}.\n", span("rate", "0.04"))
    );
    docs.fact("cite rate 'my plan.md' --all").ok();
    assert_eq!(
        docs.read("my plan.md"),
        format!("A {0}.\n\nB {0}.\n", span("rate", "0.04"))
    );
}

#[test]
fn a_refused_citation_changes_no_document() {
    let repo = Repo::priced();
    repo.commit(&[
        ("good.md", "A 0.04.\n"),
        ("none.md", "A 0.045.\n"),
        ("data.json", "[0.04]"),
    ]);
    repo.refuses("cite rate good.md none.md", "--replace 0.045");
    repo.refuses("cite rate good.md:9", "no line 9");
    repo.refuses("cite rate good.md --replace 7", "does not show 7");
    repo.refuses("cite rate data.json --open", "comments");
    repo.refuses("cite rate gone.md", "gone.md");
    repo.refuses("cite rat good.md", "rate");
    repo.refuses("cite --confirm rate README.md", "no open marker");
}

#[test]
fn an_outdated_document_is_adopted_and_let_go() {
    let repo = Repo::priced();
    repo.commit(&[("a.md", "Run `pay 0.09` twice.\n")]);
    repo.fact("cite rate a.md --replace 0.09").ok();
    assert_eq!(repo.read("a.md"), "Run `pay 0.04` twice.\n");
    repo.commit(&[]);
    repo.fact("cite --remove rate a.md").ok();
    assert_eq!(repo.read("a.md"), "Run `pay 0.04` twice.\n");
    repo.commit(&[]);
    repo.finds(&[]);
}

#[test]
fn an_open_marker_calls_for_review_at_each_change() {
    let repo = Repo::priced();
    repo.commit(&[
        ("a.md", "It is cheap.\n\nEnd.\n"),
        (
            "casp.md",
            "Cheap <!-- casp:fact rate -->4 cents<!-- /casp:fact -->.\n",
        ),
    ]);
    repo.finds(&[]);
    repo.fact("cite rate a.md:1 --open").ok();
    repo.commit(&[]);
    repo.finds(&[]);
    let stamped = repo.read("a.md");
    assert!(
        stamped.starts_with("It is cheap. <!-- fact:rate @"),
        "{stamped}"
    );

    reprice(&repo, "9");
    repo.fact("refresh")
        .exits(1)
        .says("a.md:1")
        .says("casp.md:1");
    assert_eq!(
        repo.read("a.md"),
        "It is cheap. <!-- fact:rate @review -->\n\nEnd.\n"
    );
    repo.commit(&[]);
    repo.finds(&["FACT-008 rate"]);
    repo.fact("cite --confirm rate a.md casp.md").ok();
    repo.commit(&[]);
    repo.finds(&[]);
    // The old stamp does not pass for the new value.
    repo.commit(&[("a.md", &stamped)]);
    repo.finds(&["FACT-008 rate"]);
}

#[test]
fn an_unstamped_marker_is_not_stamped_by_the_write_that_changes_its_value() {
    let repo = Repo::priced();
    repo.commit(&[("a.md", "It is cheap. <!-- fact:rate -->\n")]);
    reprice(&repo, "9");
    repo.fact("refresh").exits(1);
    assert_eq!(
        repo.read("a.md"),
        "It is cheap. <!-- fact:rate @review -->\n"
    );
}

#[test]
fn options_are_checked_and_kept_by_mending() {
    let repo = Repo::priced();
    let page = |percent, rounded| {
        format!(
            "A <!-- fact:rate percent thousands=, -->{percent}%<!-- /fact -->, <!-- fact:rate round=1 decimal=, -->{rounded}<!-- /fact -->\n"
        )
    };
    repo.commit(&[("a.md", &page("4", "0,0"))]);
    repo.finds(&[]);
    reprice(&repo, "12.25");
    repo.fact("refresh").ok();
    assert_eq!(repo.read("a.md"), page("1,225", "12,3"));
    reprice(&repo, "\"free\"");
    repo.fact("refresh").exits(1).says("need a number");
    assert_eq!(repo.findings("--worktree"), ["FACT-007 rate"]);
}

#[test]
fn a_mistyped_marker_is_a_finding_and_prose_is_not() {
    let repo = Repo::priced();
    repo.commit(&[("a.txt", "A fun fact: x.\n# Fact: none\nartifact:y\n")]);
    repo.finds(&[]);
    for (page, reason) in [
        ("<!-- fact: rate -->", "no space"),
        ("<!-- fact:rate rond=1 -->1<!-- /fact -->", "not an option"),
        ("1<!-- /fact -->", "closes no span"),
    ] {
        repo.commit(&[("a.md", &format!("A {page}\n"))]);
        repo.fact("verify").exits(1).says("FACT-009").says(reason);
    }
}

#[test]
fn a_value_cannot_end_its_span() {
    let repo = Repo::priced();
    let before = repo.read("README.md");
    reprice(&repo, "\"1<!-- /fact --><script>\"");
    repo.fact("refresh").exits(1).says("README.md:1");
    assert_eq!(repo.read("README.md"), before);
}

#[test]
fn vendored_and_opted_out_paths_are_skipped() {
    let (repo, wrong) = (Repo::priced(), span("rate", "9"));
    let attributes = "vendor/** linguist-vendored\nCHANGELOG.md -fact\n";
    repo.commit(&[
        (".gitattributes", attributes),
        ("vendor/a.md", &wrong),
        ("CHANGELOG.md", &wrong),
    ]);
    repo.finds(&[]);
    repo.fact("refresh").ok();
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_fence_that_swallows_a_marker_is_named() {
    let page = |end| {
        format!(
            "```sh\nrun\n{end}\n\nThe limit is {} calls.\n",
            span("limit", "600")
        )
    };
    let repo = Repo::with(&[("c.json", r#"{"limit": 600}"#), ("a.md", &page("```"))]);
    repo.fact("add limit -s c.json -k limit").ok();
    repo.commit(&[("a.md", &page("``"))]);
    repo.fact("verify")
        .exits(1)
        .says("code fence that opens at line 1");
}

#[test]
fn a_pull_request_shows_a_block_that_changed_as_a_diff() {
    let repo = Repo::with(&[("a.sql", "one\ntwo\n"), ("a.md", "```\none\ntwo\n```\n")]);
    repo.fact("add schema -s a.sql --used-in a.md").ok();
    repo.commit(&[("a.sql", "one\n```\n")]);
    repo.fact("verify --format markdown")
        .exits(1)
        .says("````diff\n one\n-two\n+```\n````\n")
        .never_says("\\n");
}
