//! What bots read: workflow commands, SARIF, Code Quality, Markdown, and the JSON Schemas.

use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::support::{Repo, config, span};

/// A branch that changes the price and leaves the README behind.
fn cheaper() -> Repo {
    let repo = Repo::priced();
    repo.branch("cheaper");
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    repo
}

#[test]
fn github_gets_annotations_and_a_step_summary() {
    let repo = cheaper().with_env("GITHUB_STEP_SUMMARY", "../summary.md");
    let repo = repo
        .with_env("GITHUB_SERVER_URL", "https://example.com")
        .with_env("GITHUB_REPOSITORY", "a/b");
    repo.write("../summary.md", "earlier\n");
    let ran = repo.fact("verify --base main --format github").exits(1);
    assert_eq!(
        ran.stdout.lines().next().unwrap(),
        "::error file=config.json,line=2,title=FACT-002 source-moved::\
         rate was 0.04 and is now 0.01%0AQuoted in README.md:1%0ATo fix it: git fact refresh rate"
    );
    let comment = repo.fact("verify --base main --format markdown").stdout;
    assert_eq!(repo.read("../summary.md"), format!("earlier\n{comment}"));
    let head = repo.git(&["rev-parse", "HEAD"]);
    assert!(comment.contains(&format!(
        "(https://example.com/a/b/blob/{head}/README.md?plain=1#L1)"
    )));

    repo.fact("verify --base HEAD --format github")
        .ok()
        .says("::notice file=config.json")
        .never_says("::error");
    repo.with_env("GITHUB_STEP_SUMMARY", "no/such")
        .fact("verify --format github")
        .exits(2)
        .says("step summary");
}

#[test]
fn strict_shows_warnings_as_errors() {
    let repo = Repo::with(&[("a", "a")]);
    repo.fact("add claim yes --source a").ok();
    for (format, warning, error) in [
        ("github", "::warning file=a,", "::error file=a,"),
        ("sarif", r#""level": "warning""#, r#""level": "error""#),
        ("gitlab", "minor", "major"),
        ("markdown", "⚠️ git fact: 1 warning", "❌ git fact: 1 error"),
    ] {
        repo.fact(&format!("verify --format {format}"))
            .ok()
            .says(warning);
        repo.fact(&format!("verify --strict --format {format}"))
            .exits(1)
            .says(error);
    }
}

#[test]
fn sarif_places_the_source_and_its_quotations() {
    let log = cheaper()
        .fact("verify --base main --format sarif")
        .exits(1)
        .json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let place = |at: &Value| {
        json!([
            at["physicalLocation"]["artifactLocation"]["uri"],
            at["physicalLocation"]["region"]["startLine"]
        ])
    };
    assert_eq!(place(&result["locations"][0]), json!(["config.json", 2]));
    assert_eq!(
        place(&result["relatedLocations"][0]),
        json!(["README.md", 1])
    );
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "FACT-002"
    );
    assert_eq!(
        json!([log["version"], result["level"], result["baselineState"]]),
        json!(["2.1.0", "error", "new"])
    );
}

#[test]
fn fingerprints_are_distinct_and_outlive_edits() {
    let repo = Repo::priced();
    let fingerprints = |page: &str| {
        repo.commit(&[("a.md", page)]);
        let issues = repo.fact("verify --format gitlab").exits(1).json();
        let log = repo.fact("verify --format sarif").json();
        assert_eq!(
            log["runs"][0]["results"][1]["partialFingerprints"]["primaryLocationLineHash"],
            issues[1]["fingerprint"]
        );
        [
            issues[0]["fingerprint"].clone(),
            issues[1]["fingerprint"].clone(),
        ]
    };
    let first = fingerprints(&format!("A {0}, B {0}\n", span("rate", "9")));
    assert_ne!(first[0], first[1]);
    assert_eq!(
        fingerprints(&format!("# New\n\nA {0}\nB {0}\n", span("rate", "8"))),
        first
    );
}

#[test]
fn a_finding_with_no_file_still_has_a_place() {
    let repo = Repo::with(&[("a", "a")]);
    repo.fact("add users 5 --source external:db --method counted --ttl 1d")
        .ok();
    let issues = repo.fact("verify --format gitlab").exits(1).json();
    assert_eq!(
        issues[0]["location"],
        json!({"path": "refs/notes/facts", "lines": {"begin": 1}})
    );
    repo.fact("verify --format sarif")
        .says(r#""uri": "refs/notes/facts""#);
    repo.fact("verify --format github")
        .says("::error title=FACT-003 expired::users = 5 (external:db)");
}

#[test]
fn a_clean_report_is_still_a_report() {
    let repo = Repo::priced();
    assert_eq!(repo.fact("verify --format gitlab").ok().json(), json!([]));
    assert_eq!(
        repo.fact("verify --format sarif").ok().json()["runs"][0]["results"],
        json!([])
    );
    repo.fact("verify --format github")
        .ok()
        .says("1 fresh")
        .never_says("::");
    repo.fact("verify --format markdown").ok().says("✅");
}

#[test]
fn markdown_shows_the_finding_and_then_the_ledgers_change() {
    let repo = cheaper();
    let comment = repo
        .fact("verify --base main --format markdown")
        .exits(1)
        .stdout;
    assert_eq!(
        comment.split_once("<sub>").unwrap().0,
        "<!-- git-fact-report -->\n### ❌ git fact: this change introduces 1 error\n\n\
         ❌ **rate** `0.04` → `0.01`<br>FACT-002 source-moved in `config.json:2`<br>Quoted in `README.md:1`\
         <br>Fix: `git fact refresh rate`\n\n"
    );
    repo.fact("refresh -m 'new contract'").ok();
    repo.commit(&[]);
    let ran = repo.fact("verify --base main --format markdown").ok();
    ran.says("✅")
        .says("| **rate** | `0.04` → `0.01`<br>“new contract” | `README.md:1` | Test |");
}

#[test]
fn a_flood_of_findings_fits_one_comment_and_hides_no_retirement() {
    let repo = Repo::priced();
    let page = |name: &str| format!("A {}\n", span(name, &"é<|".repeat(60))).repeat(500);
    repo.commit(&[("old.md", &page("typo"))]);
    repo.fact("add spare 1 --source external:x --method asked")
        .ok();
    repo.branch("flood");
    repo.commit(&[("new.md", &page("rate")), ("z.md", &span("zed", "1"))]);
    repo.fact("retire spare --everywhere -m unused").ok();
    let ran = repo.fact("verify --base main --format markdown").exits(1);
    assert!(ran.stdout.len() < 65_536, "{}", ran.stdout.len());
    ran.says("| FACT-007 doc-disagrees | 500 | 1 |")
        .says("495 more findings")
        .says("FACT-009 unknown-fact in `z.md:1`")
        .says("There is no room for")
        .says("500 findings from before this change")
        .says("| **spare** | retired: `1`<br>“unused” |");
}

#[cfg(unix)]
#[test]
fn users_text_stays_text() {
    let text = "<img src=x> [a](http://b) `c` | *d* {0} 100%\n::error::e @f";
    let (repo, path) = (Repo::priced(), "a, b: [c] é%.md");
    repo.branch("odd");
    repo.write("new", "new");
    repo.commit(&[(
        path,
        &format!("A {}\n", span("rate", &text.replace('`', ""))),
    )]);
    repo.fact(&format!(
        "add odd '{text}' --source new --method asked -m '{text}'"
    ))
    .ok();
    repo.commit(&[("b.md", &format!("A {}\n", span("odd", text)))]);

    let commands = repo
        .fact("verify --base main --format github")
        .exits(1)
        .says("file=a%2C b%3A [c] é%25.md,");
    assert_eq!(commands.stdout.lines().count(), 2);
    let log = repo
        .fact("verify --format sarif")
        .says("a%2C%20b%3A%20%5Bc%5D%20%C3%A9%25.md")
        .json();
    let message = log["runs"][0]["results"][0]["message"]["text"]
        .as_str()
        .unwrap();
    assert!(
        message.contains(r"\[a\](http://b)") && message.contains("{{0}}"),
        "{message}"
    );

    let comment = repo.fact("verify --base main --format markdown").stdout;
    let (mut shown, mut cells) = (String::new(), 0);
    for event in Parser::new_ext(&comment, Options::all()) {
        match event {
            Event::Text(text) | Event::Code(text) => shown += &text,
            Event::Start(Tag::TableCell) => cells += 1,
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis) => {
                panic!("{event:?} in {comment}")
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                assert!(!html.contains("img"), "{comment}")
            }
            _ => {}
        }
    }
    assert_eq!(cells, 8);
    assert_eq!(
        shown
            .matches("<img src=x> [a](http://b) `c` | *d* {0} 100%\\n::error::e @")
            .count(),
        2,
        "{shown}"
    );
}

#[test]
fn the_json_schemas_are_those_of_the_code() {
    let generator = || {
        SchemaSettings::draft2020_12()
            .for_serialize()
            .into_generator()
    };
    for (name, title, mut schema) in [
        (
            "report",
            "git fact verify --format json",
            generator().into_root_schema_for::<git_fact::verify::Report>(),
        ),
        (
            "note",
            "A line of refs/notes/facts",
            generator().into_root_schema_for::<git_fact::ledger::line::Sealed>(),
        ),
    ] {
        schema.insert("title".into(), title.into());
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/{name}.schema.json"));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, serde_json::to_string_pretty(&schema).unwrap() + "\n").unwrap();
        }
        let written: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(
            written == schema.to_value(),
            "{} is out of date: UPDATE_DOCS=1 cargo test",
            path.display()
        );
    }
}
