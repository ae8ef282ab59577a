//! What a change leaves behind in text that no marker guards. Most cases pair a passage that went
//! stale with look-alikes that did not.

mod copies;
mod lists;
mod names;
mod targets;
mod values;

use crate::support::Repo;

type Files<'a> = &'a [(&'a str, &'a str)];

/// Stands for the content of a file that the change removes.
const GONE: &str = "\0gone";
const GUIDE: &str = "# Guide\n\nOne.\n\nTwo.\n\nThree.\n\n## Usage\n\nFour.\n";

fn change(repo: &Repo, files: Files) {
    for (path, text) in files {
        match *text {
            GONE => repo.remove(path),
            _ => repo.write(path, text),
        }
    }
    repo.commit(&[]);
}

fn changed(before: Files, after: Files) -> Repo {
    let repo = Repo::with(before);
    change(&repo, after);
    repo
}

/// Each finding as "016 README.md:3", with any replacement.
fn places(findings: &serde_json::Value) -> Vec<String> {
    let place = |it: &serde_json::Value| {
        let fix = it["replacement"].as_str().map(|text| format!(" {text}"));
        let (rule, path) = (it["rule"].as_str().unwrap(), it["path"].as_str().unwrap());
        format!(
            "{} {path}:{}{}",
            &rule[5..],
            it["line"],
            fix.unwrap_or_default()
        )
    };
    findings.as_array().unwrap().iter().map(place).collect()
}

/// `leaves`, for one file of code in which `from` becomes `to`, and a README.
#[track_caller]
fn edit_leaves(file: (&str, &str), [from, to]: [&str; 2], readme: &str, wanted: &[&str]) {
    assert!(file.1.contains(from));
    leaves(
        &[file, ("README.md", readme)],
        &[(file.0, &file.1.replace(from, to))],
        wanted,
    );
}

/// The gate and the audit must both find exactly `wanted`.
#[track_caller]
fn leaves(before: Files, after: Files, wanted: &[&str]) -> Repo {
    let repo = changed(before, after);
    assert_eq!(places(&repo.report("--base HEAD^")["findings"]), wanted);
    let mut audited = places(&repo.fact("scan --json").ok().json()["stale"]);
    audited.sort_by_key(|place| place[..3].to_owned());
    assert_eq!(audited, wanted);
    repo
}

#[test]
fn new_figures_are_held_against_facts_and_each_other() {
    let repo = Repo::with(&[("c.json", r#"{"margin": 0.25}"#)]);
    repo.fact("add gross-margin --source c.json --key margin")
        .ok();
    let price = "It costs $49.\n";
    let pitch = "Our gross margin is 82%.\n\nOur gross margin is 25%.\n\nIf the gross margin is 90%, we win.\n";
    repo.commit(&[
        ("pitch.md", pitch),
        ("a.md", price),
        ("b.md", price),
        ("c.md", price),
        ("d.md", "Only $12.\n"),
    ]);
    assert_eq!(
        places(&repo.report("--base HEAD^")["findings"]),
        ["021 a.md:1", "021 b.md:1", "021 c.md:1", "021 pitch.md:1"]
    );
    assert_eq!(
        repo.findings("--base HEAD^"),
        ["FACT-021 -", "FACT-021 gross-margin"]
    );
}

#[test]
fn what_a_figure_counts_is_no_label_for_the_next() {
    let repo = Repo::with(&[("c.json", r#"{"rules": 21}"#)]);
    repo.fact("add rules --source c.json --key rules").ok();
    let page = "| Case | Time |\n|---|---|\n| With 100 rules | 2.5 |\n\nWith 100 rules: 2.5 ms.\n\nRules: 40.\n";
    repo.commit(&[("a.md", page)]);
    let found = places(&repo.report("--base HEAD^")["findings"]);
    assert_eq!(found, ["021 a.md:7"]);
}

#[test]
fn a_comment_the_policy_or_an_attribute_excuses_it() {
    let readme = "`tools/a.sh` <!-- fact-ignore -->\n\n<!-- fact-ignore -->\n```sh\necho\n\ntools/a.sh\n```\n\n`tools/a.sh` and `<!-- fact-ignore -->`\n";
    let run = "Run `tools/a.sh`.\n";
    let repo = leaves(
        &[
            ("tools/a.sh", "a"),
            ("README.md", readme),
            ("b.rst", ".. fact-ignore\n\nRun ``tools/a.sh``.\n"),
            ("notes/c.md", run),
            (".gitattributes", "notes/** -fact\n"),
        ],
        &[("tools/a.sh", GONE)],
        &["016 README.md:10"],
    );
    repo.fact("verify").ok();
    repo.fact("verify --base HEAD^").exits(1);
    repo.fact_with_input(
        "policy set -",
        "pass finding rule FACT-016 path \"README.md\" name ours because \"it is built\"\n",
    )
    .ok();
    repo.fact("verify --base HEAD^").ok().says("waived by ours");
    repo.fact("scan").says("0 out of date");
}

#[test]
fn the_index_and_the_work_tree_are_checked_too() {
    let repo = Repo::with(&[
        ("docs/a.md", GUIDE),
        ("README.md", "[a](docs/a.md) [docs](docs)\n"),
    ]);
    repo.remove("docs/a.md");
    repo.write("b.md", GUIDE);
    assert_eq!(
        places(&repo.report("--worktree --base HEAD")["findings"]),
        ["016 README.md:1 b.md", "016 README.md:1"]
    );
    assert!(repo.findings("--staged --base HEAD").is_empty());
    repo.git(&["add", "-A"]);
    assert_eq!(repo.findings("--staged --base HEAD"), ["FACT-016 -"]);
}

#[test]
fn a_clone_with_no_ledger_is_told_and_its_push_is_stopped() {
    let origin = Repo::with(&[
        ("a.md", GUIDE),
        ("README.md", "[a](a.md) <!-- fact:rate -->1<!-- /fact -->\n"),
    ]);
    let clone = origin.world.clone_of(&origin, "clone", &[]);
    clone.branch("work");
    change(&clone, &[("a.md", GONE)]);
    clone
        .fact("verify --base HEAD^")
        .exits(2)
        .says("FACT-016")
        .says("git fact sync")
        .never_says("FACT-009");
    clone
        .fact("verify --base HEAD --format markdown")
        .exits(2)
        .never_says("✅");
    clone.fact("init").ok();
    clone
        .run("git", &["push", "origin", "work"], "")
        .exits(1)
        .says("FACT-016");
}

#[test]
fn a_merge_is_not_blamed_for_what_it_took_in() {
    let origin = Repo::with(&[("a.md", GUIDE), ("README.md", "[a](a.md)\n")]);
    let clone = origin.world.clone_of(&origin, "clone", &[]);
    clone.fact("init").ok();
    clone.branch("work");
    clone.commit(&[("x.txt", "x")]);
    clone.git(&["push", "-q", "origin", "work"]);
    change(&origin, &[("a.md", GONE)]);
    clone.git(&["pull", "-q", "--no-rebase", "--no-edit", "origin", "main"]);
    clone.run("git", &["push", "origin", "work"], "").ok();
}

#[test]
fn fix_rewrites_only_what_is_certain_and_keeps_the_files_form() {
    let readme = "\u{feff}É 🎉 [a](a.md) [a](a.md#usage)\r\n\r\n[b](b.md)\r\n";
    let repo = changed(
        &[
            (".gitattributes", "*.md text eol=crlf\n"),
            ("a.md", GUIDE),
            ("b.md", "B\n"),
            ("README.md", readme),
        ],
        &[("a.md", GONE), ("b.md", GONE), ("docs/a.md", GUIDE)],
    );
    let sarif = repo.fact("verify --base HEAD^ --format sarif").json();
    let edit = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(
        edit.to_string(),
        r#"{"deletedRegion":{"endColumn":14,"startColumn":10,"startLine":1},"insertedContent":{"text":"docs/a.md"}}"#
    );
    repo.commit(&[("README.md", &format!("{readme}\r\nEdited since.\r\n"))]);
    repo.fact("scan --fix").ok().says("1 out of date");
    assert_eq!(
        repo.read("README.md"),
        readme.replace("(a.md", "(docs/a.md") + "\r\nEdited since.\r\n"
    );
    assert_eq!(repo.ledger(), "");

    let bare = repo.world.clone_of(&repo, "bare", &["--bare"]);
    bare.fact("scan --rev HEAD^").ok().says("3 out of date");
    let partial = repo.world.clone_of(&repo, "shallow", &["--depth=1"]);
    partial
        .fact("scan")
        .ok()
        .says("0 out of date")
        .says("scan a full clone");
}

#[test]
fn a_file_that_cannot_be_read_is_passed_over_with_a_notice() {
    let huge = "word ".repeat(500_000);
    changed(
        &[
            ("a.md", GUIDE),
            ("README.md", "[a](a.md)\n"),
            ("c.json", "{}"),
            ("binary.md", "a\0b"),
            ("huge.md", &huge),
        ],
        &[("a.md", GONE), ("c.json", "{")],
    )
    .fact("verify --base HEAD^")
    .exits(1)
    .says("FACT-016")
    .says("c.json cannot be parsed")
    .says("binary.md is binary, so it was not searched")
    .says("huge.md is larger than 2 MiB");
}

#[test]
fn wording() {
    let readme = "[a](a.md)\n\n[b](b.md)\n\n[c](c.md#usage)\n\nPass `--sort-files`.\n\nSet `APP_TOKEN`.\n\nThe default port is 8125.\n\n\
                  ```\nprint every file that was skipped\n```\n\nOne of `red`, `green`, `blue`, `cyan`, `pink`.\n\nCall `read_all`.\n";
    let code = |[flag, variable, port, help, colours, mark]: [&str; 6]| {
        format!(
            "p.add_argument('{flag}')\n\nDEFAULT_PORT = {port}\n\nHELP = '{help}'\n\nCOLOURS = ['red', 'green', 'blue', 'cyan', '{colours}']\n{mark}\ndef read_all():\n    return {variable}\n"
        )
    };
    let repo = changed(
        &[
            ("README.md", readme),
            ("a.md", &format!("{GUIDE}\n[c](c.md)\n")),
            ("b.md", "B\n"),
            ("c.md", "(setup)=\n## Usage\n"),
            ("d.rst", ":ref:`setup`\n"),
            (
                "cli.py",
                &code([
                    "--sort-files",
                    "os.getenv('APP_TOKEN')",
                    "8125",
                    "print every file that was skipped",
                    "pink",
                    "",
                ]),
            ),
        ],
        &[
            ("a.md", GONE),
            ("b.md", GONE),
            ("docs/a.md", &format!("{GUIDE}\n[c](c.md)\n")),
            ("c.md", "C\n"),
            (
                "cli.py",
                &code([
                    "--order",
                    "1",
                    "9125",
                    "print what was skipped",
                    "grey",
                    "@deprecated",
                ]),
            ),
        ],
    );
    repo.fact("add port --source cli.py --symbol DEFAULT_PORT")
        .ok();
    let price = "It costs $49.\n";
    repo.commit(&[
        ("x.md", price),
        ("y.md", price),
        ("z.md", &format!("{price}\nThe port is 80.\n")),
    ]);
    let report = repo.report("--base HEAD~2");
    let worded = report["findings"].as_array().unwrap().iter().map(|it| {
        let [rule, message, help] =
            ["rule", "message", "help"].map(|field| it[field].as_str().unwrap());
        format!("{rule} {message}\n  {help}\n")
    });
    insta::assert_snapshot!(worded.collect::<String>());
}

#[test]
fn scan_finds_what_was_true_only_briefly_and_long_ago() {
    let repo = Repo::with(&[("count", "0")]);
    repo.commit(&[
        ("tools/lint.sh", "a"),
        ("AGENTS.md", "Run `tools/lint.sh`.\n"),
    ]);
    change(&repo, &[("tools/lint.sh", GONE)]);
    repo.sh("for n in $(seq 150); do git commit -q --allow-empty -m $n; done")
        .ok();
    repo.commit(&[("AGENTS.md", "Always run `tools/lint.sh` first.\n")]);
    assert_eq!(
        places(&repo.fact("scan --json").ok().json()["stale"]),
        ["016 AGENTS.md:1"]
    );
}
