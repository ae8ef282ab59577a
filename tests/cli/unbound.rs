//! What a change leaves behind in text that no marker guards. Most cases pair a passage that went
//! stale with look-alikes that did not.

use crate::support::{Repo, span};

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
fn links_of_every_markup_follow_a_moved_file() {
    let readme = "[a](./docs/guide.md#usage) [b][ref]\n\n<a href=\"docs/guide.md\">c</a>\n\n!!! note\n\n    [d](docs/guide.md#none)\n\n\
                  <!-- [e](docs/guide.md) -->\n\n[never](docs/none.md)\n\n[ref]: /docs/guide.md\n";
    leaves(
        &[
            ("docs/guide.md", GUIDE),
            ("README.md", readme),
            (
                "CHANGELOG.md",
                "Added `docs/guide.md`.\n\nSee [it](docs/guide.md).\n",
            ),
            (
                "docs/a.rst",
                "See :doc:`the guide <guide>`.\n\n.. include:: guide.md\n",
            ),
            ("docs/b.adoc", "include::guide.md[]\n"),
        ],
        &[("docs/guide.md", GONE), ("docs/user/guide.md", GUIDE)],
        &[
            "016 CHANGELOG.md:3 docs/user/guide.md",
            "016 README.md:1 ./docs/user/guide.md#usage",
            "016 README.md:3 docs/user/guide.md",
            "016 README.md:7",
            "016 README.md:13 /docs/user/guide.md",
            "016 docs/a.rst:1",
            "016 docs/a.rst:3 user/guide.md",
            "016 docs/b.adoc:1 user/guide.md",
        ],
    );
}

#[test]
fn a_moved_page_or_passage_loses_its_links() {
    let page = format!("{GUIDE}\n![logo](logo.svg)\n");
    let passage = "See [usage](#usage) for more.\n";
    leaves(
        &[
            ("a.md", &page),
            ("logo.svg", "<svg/>"),
            ("b.md", &format!("## Usage\n\n{passage}")),
        ],
        &[
            ("a.md", GONE),
            ("docs/a.md", &page),
            ("b.md", "## Usage\n"),
            ("c.md", passage),
        ],
        &["016 c.md:1", "016 docs/a.md:13 ../logo.svg"],
    );
}

#[test]
fn anchors_and_labels_are_missed_only_when_nothing_has_them() {
    let links = "[a](a.md#exit-codes)\n\n[b](a.md#old-name)\n\n[c](a.md#max-size)\n\n{ref}`setup`\n\n{ref}`moved`\n";
    leaves(
        &[
            (
                "a.md",
                "(setup)=\n(moved)=\n## Exit codes\n## Old name\n## Max size\n",
            ),
            ("b.md", links),
        ],
        &[
            (
                "a.md",
                "## Exit status\n## New name {#old-name}\n## `max-size`\n",
            ),
            ("c.rst", ".. _moved:\n\nText.\n"),
        ],
        &["016 b.md:1", "016 b.md:7"],
    );
}

#[test]
fn only_the_projects_own_urls_of_its_main_branch_are_followed() {
    let readme = "https://github.com/acme/widget/blob/main/docs/guide.md\n\nhttps://github.com/acme/widget/blob/v1.0/docs/guide.md\n\n\
                  https://github.com/other/thing/blob/main/docs/guide.md\n";
    leaves(
        &[
            ("go.mod", "module github.com/acme/widget\n"),
            ("docs/guide.md", GUIDE),
            ("README.md", readme),
        ],
        &[("docs/guide.md", GONE)],
        &["016 README.md:1"],
    );
}

#[test]
fn a_route_is_gone_unless_the_site_redirects_it() {
    leaves(
        &[
            ("docs/intro.md", "[a](/guide/setup)\n\n[b](/guide/usage/)\n"),
            ("docs/guide/setup.md", GUIDE),
            ("docs/guide/usage.md", "Use.\n"),
        ],
        &[
            ("docs/guide/setup.md", GONE),
            ("docs/guide/usage.md", GONE),
            ("docs/public/_redirects", "/guide/usage /intro\n"),
        ],
        &["016 docs/intro.md:1"],
    );
}

#[test]
fn a_path_counts_where_it_is_the_repositorys_own() {
    let text = "Edit `src/index.ts`.\n\n```sh\n./tools/release.sh\n```\n\nIt writes `gen/schema.json`.\n\nWe removed `tools/release.sh`.\n";
    leaves(
        &[
            ("src/index.ts", "a"),
            ("tools/release.sh", "b"),
            ("gen/schema.json", "{}"),
            ("AGENTS.md", text),
            ("docs/usage.md", text),
        ],
        &[
            ("src/index.ts", GONE),
            ("cli/src/index.ts", "a"),
            ("tools/release.sh", GONE),
            ("gen/schema.json", GONE),
            (".gitignore", "/gen/\n"),
        ],
        &[
            "016 AGENTS.md:1 cli/src/index.ts",
            "016 AGENTS.md:4",
            "016 docs/usage.md:4",
        ],
    );
}

#[test]
fn files_that_were_merged_get_no_replacement() {
    let other = GUIDE.replace("Four", "Five");
    leaves(
        &[
            ("a.md", GUIDE),
            ("b.md", &other),
            ("README.md", "[a](a.md)\n\n[b](b.md)\n"),
        ],
        &[("a.md", GONE), ("b.md", GONE), ("c.md", GUIDE)],
        &["016 README.md:1 c.md", "016 README.md:3"],
    );
}

#[test]
fn names_count_where_the_old_code_declared_them() {
    let code = |flag: &str, variable: &str, passed: &str| {
        format!(
            "p.add_argument(\"{flag}\")\nos.getenv(\"{variable}\")\nrun([\"git\", \"push\", \"{passed}\"])\n# {variable} was APP_TOKEN\n"
        )
    };
    let text = "Run `make lint-all` and `npm run lint`.\n\nPass `--sort-files`.\n\nSet APP_TOKEN.\n\n`git push --force-with-lease`\n\n\
                `--sort-files` was removed.\n\nWe lint-all day.\n\n```sh\nnpx jest\n```\n";
    leaves(
        &[
            ("Makefile", "lint-all:\n\techo\n"),
            (
                "package.json",
                r#"{"scripts": {"lint": "a"}, "devDependencies": {"jest": "1"}}"#,
            ),
            (
                "cli.py",
                &code("--sort-files", "APP_TOKEN", "--force-with-lease"),
            ),
            ("AGENTS.md", text),
            ("docs/migration.md", text),
        ],
        &[
            ("Makefile", "check:\n\techo\n"),
            ("package.json", "{}"),
            ("cli.py", &code("--order", "APP_KEY", "-f")),
        ],
        &[
            "017 AGENTS.md:1",
            "017 AGENTS.md:1",
            "017 AGENTS.md:3",
            "017 AGENTS.md:5",
            "017 AGENTS.md:14",
        ],
    );
}

#[test]
fn the_qualifier_decides_which_definition_is_meant() {
    let text = "Call `Client.close()`.\n\nOr `Pool.close()`.\n\nUse `load_settings`.\n\nAnd `parse_header`.\n\n\
                ```python\nClient(max_idle=3)\n```\n\nImport `widget.compat.text`.\n";
    leaves(
        &[
            (
                "widget/client.py",
                "class Client:\n    def __init__(self, max_idle=1):\n        pass\n    def close(self):\n        pass\n\ndef load_settings():\n    pass\n\ndef parse_header():\n    pass\n",
            ),
            (
                "widget/pool.py",
                "class Pool:\n    def close(self):\n        max_idle = 2\n",
            ),
            ("widget/compat.py", "text = str\n"),
            ("README.md", text),
        ],
        &[
            (
                "widget/client.py",
                "# No load_settings here.\nclass Client:\n    def __init__(self):\n        pass\n",
            ),
            ("widget/headers.py", "def parse_header():\n    pass\n"),
            ("widget/compat.py", GONE),
        ],
        &[
            "017 README.md:1",
            "017 README.md:5",
            "017 README.md:10",
            "017 README.md:13",
        ],
    );
}

#[test]
fn a_deprecation_is_reported_until_the_page_says_so() {
    leaves(
        &[
            ("src/lib.rs", "pub fn read_all() {}\nfn old() {}\n"),
            ("a.md", "Call `read_all`.\n\nRun `tool checkout main`.\n"),
            ("b.md", "Call `read_all`.\n\nIt is deprecated.\n"),
        ],
        &[(
            "src/lib.rs",
            "#[deprecated]\npub fn read_all() {}\nfn old() { warn(\"`tool checkout` is deprecated\") }\n",
        )],
        &["017 a.md:1", "017 a.md:3"],
    );
}

#[test]
fn a_release_is_found_however_it_is_written() {
    let manifest =
        |version: &str| format!("[package]\nname = \"widget\"\nversion = \"{version}\"\n");
    let readme = "```toml\nwidget = \"0.3\"\n```\n\nIt sends `widget/0.3.1`.\n\n```xml\n<artifactId>widget</artifactId>\n<version>0.3.1</version>\n```\n\n\
                  Added in widget 0.3.1.\n\nIt needs `other@0.3.1`.\n\nUse `widget>=0.3.1`.\n";
    let before = [("Cargo.toml", &*manifest("0.3.1")), ("README.md", readme)];
    leaves(
        &before,
        &[("Cargo.toml", &manifest("0.4.0"))],
        &["018 README.md:2", "018 README.md:5", "018 README.md:9"],
    );
    leaves(
        &before,
        &[("Cargo.toml", &manifest("0.3.2"))],
        &["018 README.md:5", "018 README.md:9"],
    );
    leaves(
        &before,
        &[("Cargo.toml", &manifest("0.4.0-dev"))],
        &["018 README.md:5"],
    );
}

#[test]
fn ci_speaks_for_a_toolchain_only_where_no_manifest_does() {
    let ci = |versions: &str| {
        format!(
            "jobs:\n  test:\n    strategy:\n      matrix:\n        node-version: [{versions}]\n"
        )
    };
    let readme = (
        "README.md",
        "Requires Node.js 18 or later.\n\nSince Node 18, fetch is built in.\n\nIt supports 18 languages.\n",
    );
    let (before, after) = (
        (".github/workflows/ci.yml", &*ci("18, 20")),
        (".github/workflows/ci.yml", &*ci("20, 22")),
    );
    leaves(&[before, readme], &[after], &["018 README.md:1"]);
    leaves(
        &[
            before,
            readme,
            ("package.json", r#"{"engines": {"node": ">=18"}}"#),
        ],
        &[after],
        &[],
    );
}

#[test]
fn a_default_needs_its_own_name_beside_it() {
    let code = |size: &str, tree: &str, mode: &str| {
        format!(
            "package x\n\nvar defaults = Config{{\n\tBatchSize: {size},\n\tBatchSizeValues: 1000,\n\tShowTree: {tree},\n\tMode: \"{mode}\",\n}}\n"
        )
    };
    let readme = "- `--batch-size` (default `1000`)\n- `--batch-size-values` (default `1000`)\n\n| Option | Default |\n|---|---|\n\
                  | `showTree` | `false` |\n| `showIcons` | `false` |\n\n### `mode`\n\nDefault: `merge`\n\n```yaml\nshowTree: false\n```\n";
    leaves(
        &[
            ("config.go", &code("1000", "false", "merge")),
            ("README.md", readme),
        ],
        &[("config.go", &code("500", "true", "auto"))],
        &["018 README.md:1", "018 README.md:6", "018 README.md:11"],
    );
}

#[test]
fn the_help_for_a_value_binds_it() {
    let repo = leaves(
        &[("c.toml", "port = 8125\n"), ("a.md", "The port is 8125.\n")],
        &[("c.toml", "port = 9125\n")],
        &["018 a.md:1"],
    );
    let report = repo.report("--base HEAD^");
    let help = report["findings"][0]["help"].as_str().unwrap();
    repo.sh(help.split_once(": ").unwrap().1).ok();
    assert_eq!(
        repo.read("a.md"),
        format!("The port is {}.\n", span("port", "9125"))
    );

    // From then on it is the fact's own rules that speak.
    repo.commit(&[]);
    repo.commit(&[("c.toml", "port = 7125\n")]);
    assert_eq!(repo.findings("--base HEAD^"), ["FACT-002 port"]);
}

#[test]
fn a_copy_is_behind_only_if_it_is_a_copy() {
    let sample = "client = Client(retries=3)\nreply = client.get('/users')\nprint(reply.json())\n";
    let readme = format!(
        "```python\n{sample}```\n\n```python\nreply = client.get('/users')\n```\n\n```\n-v  print every file that was skipped\n```\n"
    );
    let before = [
        ("examples/a.py", sample),
        ("cli.py", "HELP = 'print every file that was skipped'\n"),
        ("README.md", &readme),
    ];
    leaves(
        &before,
        &[
            ("examples/a.py", &sample.replace("get(", "fetch(")),
            ("cli.py", "HELP = 'say more'\n"),
        ],
        &["019 README.md:3", "019 README.md:12"],
    );
    leaves(
        &before,
        &[
            ("examples/a.py", &sample.replace('\'', "\"")),
            (
                "cli.py",
                "HELP = ('print every file '\n  'that was skipped')\n",
            ),
        ],
        &[],
    );
}

#[test]
fn a_list_must_have_named_nearly_all() {
    let action = |names: &str| {
        names.split(' ').fold("inputs:\n".to_owned(), |all, name| {
            all + &format!("  {name}:\n    description: x\n")
        })
    };
    let table = |names: &str| {
        names
            .split(' ')
            .fold("| Input | Does |\n|---|---|\n".to_owned(), |all, name| {
                all + &format!("| {name} | x |\n")
            })
    };
    let all = "token timeout model branch label";
    let before = [
        ("action.yml", &*action(all)),
        ("all.md", &table(all)),
        ("some.md", &table("token timeout model")),
        ("de/all.md", &table(all)),
    ];
    leaves(
        &before,
        &[(
            "action.yml",
            &action("token timeout signing model branch label"),
        )],
        &["020 all.md:4"],
    );
    leaves(
        &before,
        &[("action.yml", &action("token timeout model label"))],
        &["020 all.md:6"],
    );

    let files = [
        ("tools/alpha.sh", "a"),
        ("tools/beta.sh", "b"),
        ("tools/gamma.sh", "c"),
        ("tools/omega.sh", "d"),
    ];
    let list = (
        "README.md",
        "- `alpha.sh`\n- `beta.sh`\n- `gamma.sh`\n- `omega.sh`\n",
    );
    leaves(
        &[&files[..], &[list]].concat(),
        &[("tools/delta.sh", "e")],
        &["020 README.md:2"],
    );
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
    .says("binary.md is binary, so it was passed over")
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
fn a_value_that_is_cited_with_no_marker_is_left_to_its_fact() {
    let repo = Repo::with(&[
        ("c.toml", "port = 8125\n"),
        ("a.rst", "The port is 8125.\n"),
    ]);
    repo.fact("add port --source c.toml --key port --used-in a.rst")
        .ok();
    repo.commit(&[("c.toml", "port = 9125\n")]);
    assert_eq!(repo.findings("--base HEAD^"), ["FACT-002 port"]);
    repo.fact("scan").ok().says("0 out of date");
}

#[test]
fn a_respelled_number_a_snapshot_and_a_modules_name_are_no_change() {
    let pom = |version: &str| {
        format!(
            "<project>\n<groupId>org.example</groupId>\n<artifactId>widget</artifactId>\n<version>{version}</version>\n</project>\n"
        )
    };
    let readme = "The default page limit is 10000.\n\n```python\nfrom widget.routes import Route\n```\n\n\
                  ```xml\n<groupId>org.example</groupId>\n<artifactId>widget</artifactId>\n<version>2.1.0</version>\n```\n";
    let code = |limit: &str, mark: &str| {
        format!(
            "DEFAULT_PAGE_LIMIT = {limit}\nclass Widget:\n{mark}    def routes(self):\n        pass\n"
        )
    };
    leaves(
        &[
            ("pom.xml", &pom("2.1.0")),
            ("app.py", &code("10000", "")),
            ("README.md", readme),
        ],
        &[
            ("pom.xml", &pom("2.2.0-SNAPSHOT")),
            ("app.py", &code("10_000", "    @deprecated\n")),
        ],
        &[],
    );
}
