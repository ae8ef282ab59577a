//! FACT-018: versions, toolchains and defaults.

use super::{edit_leaves, leaves};
use crate::support::{Repo, span};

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

#[test]
fn a_release_outdates_only_the_one_before_it() {
    let manifest = (
        "pyproject.toml",
        "[project]\nname = \"widget\"\nversion = \"2.4.0.dev0\"\n",
    );
    let readme = "```sh\npip install widget==2.3.1\npip install widget==2.0.0\n```\n";
    edit_leaves(manifest, [".dev0", ""], readme, &["018 README.md:2"]);
    edit_leaves(manifest, ["2.4.0", "2.5.0"], readme, &["018 README.md:2"]);
    edit_leaves(manifest, ["dev0", "rc1"], readme, &[]);
    edit_leaves(manifest, ["2.4.0", "2.2.0"], readme, &[]);
}

#[test]
fn a_version_that_only_illustrates_is_left_alone() {
    let readme = "The current release is 2.3.1.\n\n```\nwidget 2.3.1\n```\n\n```\nDEBUG started widget v2.3.1\n[log] widget thinks it is 2.3.1\n```\n\n\
                  ```toml\n[tool.widget]\nother = \"2.3.1\"\n```\n\nTo get a specific version:\n\n```sh\nnpm i widget@2.3.1\n```\n\n- [Widget v2](#widget-v2)\n\nWhat makes up `widget@2.3.1`?\n";
    edit_leaves(
        ("package.json", r#"{"name": "widget", "version": "2.3.1"}"#),
        ["2.3.1", "3.0.0"],
        readme,
        &["018 README.md:1", "018 README.md:4"],
    );
}

#[test]
fn a_file_that_catches_up_with_the_manifest_breaks_nothing() {
    leaves(
        &[
            (
                "Cargo.toml",
                "[package]\nname = \"widget\"\nversion = \"2.0.0\"\n",
            ),
            ("brew/widget.rb", "version '1.0.0'\n"),
            ("README.md", "`npm i widget@1.0.0`\n"),
        ],
        &[("brew/widget.rb", "version '2.0.0'\n")],
        &[],
    );
}

#[test]
fn a_dependencys_version_counts_where_it_is_required() {
    for manifest in [
        (
            "go.mod",
            "module x\n\nrequire github.com/acme/quickjson v1.4.0\n",
        ),
        ("Gemfile", "gem 'quickjson', '>= 1.4.0'\n"),
        ("Cargo.toml", "[dependencies]\nquickjson = \"1.4.0\"\n"),
    ] {
        let readme = "It requires quickjson 1.4.\n\nIt requires quickjson 1.4 or later.\n\nWe like quickjson 1.4.\n";
        edit_leaves(
            manifest,
            ["1.4.0", "1.6.0"],
            readme,
            &["018 README.md:1", "018 README.md:3"],
        );
    }
}

#[test]
fn a_toolchain_counts_only_as_todays_requirement() {
    let text = "Requires Go 1.21.\n\nWidget 2.x requires Go 1.21.\n\nRequires Go 1.22. Go 1.21 needs an earlier release.\n\n\
                For Go 1.21+, set the flag.\n\n```\ncompiled with go1.21\n```\n\n```sh\nmise install go@1.21\n```\n\nGo 1.21 and later supports it.\n";
    let module = |version: &str| format!("module example.org/widget\n\ngo {version}\n");
    let before = [("go.mod", &*module("1.21")), ("CONTRIBUTING.md", text)];
    leaves(
        &before,
        &[("go.mod", &module("1.22"))],
        &["018 CONTRIBUTING.md:1", "018 CONTRIBUTING.md:14"],
    );
    leaves(&before, &[("go.mod", &module("1.21.3"))], &[]);
}

#[test]
fn the_jdk_in_ci_is_what_contributors_need() {
    let (ci, text) = (".github/workflows/ci.yml", "Requires Java 11.\n");
    leaves(
        &[
            (ci, "java-version: 11\n"),
            ("README.md", text),
            ("CONTRIBUTING.md", text),
        ],
        &[(ci, "java-version: 17\n")],
        &["018 CONTRIBUTING.md:1"],
    );
}

#[test]
fn an_inputs_default_is_found_in_its_own_row() {
    let readme = "| Name | Default |\n|---|---|\n| <a name=\"input_timeout\"></a> [timeout](#input_timeout) | `4500` |\n\
                  | <a name=\"input_idle_timeout\"></a> [idle_timeout](#input_idle_timeout) | `4500` |\n";
    for file in [
        ("action.yml", "inputs:\n  timeout:\n    default: 4500\n"),
        (
            "variables.tf",
            "variable \"timeout\" {\n  default = 4500\n}\n",
        ),
    ] {
        edit_leaves(file, ["4500", "900"], readme, &["018 README.md:3"]);
    }
}

#[test]
fn a_default_is_found_with_its_unit_and_in_prose() {
    let found = &["018 README.md:1"];
    let go = (
        "a.go",
        "package a\n\nconst DefaultIdleTimeout = 30 * time.Second\n",
    );
    edit_leaves(
        go,
        ["30", "45"],
        "`--idle-timeout` defaults to 30s.\n",
        found,
    );
    edit_leaves(
        go,
        ["30", "45"],
        "The idle timeout is 30 seconds by default.\n",
        found,
    );
    let python = (
        "a.py",
        "def redirect(url: Union[str, URL], status_code: int = 302):\n    pass\n",
    );
    edit_leaves(
        python,
        ["302", "307"],
        "Uses a 302 status code by default.\n",
        found,
    );
    let limit = ("a.rs", "const MAX_FILE_COUNT: usize = 250;\n");
    edit_leaves(
        limit,
        ["250", "500"],
        "The maximum file count is 250.\n",
        found,
    );
    let csharp = (
        "A.cs",
        "class A {\n  public int MaxRetries { get; set; } = 3;\n}\n",
    );
    edit_leaves(
        csharp,
        ["3", "5"],
        "| Name | Default |\n|-|-|\n| `MaxRetries` | 3 |\n",
        &["018 README.md:3"],
    );
    let php = (
        "a.php",
        "<?php\n$defaults = [\n  'use-cache' => true,\n];\n",
    );
    edit_leaves(
        php,
        ["true", "false"],
        "## use-cache\n\nDefaults to `true`.\n",
        &["018 README.md:3"],
    );
}

#[test]
fn a_default_may_be_a_variant_or_a_product() {
    let found = &["018 README.md:3"];
    let rust = (
        "a.rs",
        "fn default() -> Self {\n    Self {\n        line_ending: LineEnding::NotSet,\n    }\n}\n",
    );
    let readme = "### `line-ending`\n\nDefault: `not-set`\n";
    edit_leaves(rust, ["NotSet", "Native"], readme, found);
    edit_leaves(
        ("a.rs", &rust.1.replace("default", "other")),
        ["NotSet", "Native"],
        readme,
        &[],
    );
    let ruby = ("a.rb", "DEFAULTS = {\n  log_level: :info,\n}\n");
    edit_leaves(
        ruby,
        ["info", "warn"],
        "## log_level\n\nDefaults to `:info`.\n",
        found,
    );
    let python = ("a.py", "MAX_BODY_SIZE = 128 * 1024\n");
    edit_leaves(
        python,
        ["128", "256"],
        "## max_body_size\n\nDefault: 131072\n",
        found,
    );
}

#[test]
fn a_schemas_version_and_the_steps_of_a_release_are_not_the_release() {
    let manifest =
        |version: &str| format!("[package]\nname = \"widget\"\nversion = \"{version}\"\n");
    leaves(
        &[
            ("Cargo.toml", &manifest("1.0.3")),
            (
                "docs/format.md",
                "Widget writes JSON.\n\nThe current version is 1.0.\n",
            ),
            ("docs/releasing.md", "Run `git tag widget@1.0.3`.\n"),
        ],
        &[("Cargo.toml", &manifest("1.1.0"))],
        &[],
    );
}

#[test]
fn another_tools_setting_is_not_the_projects() {
    let (readme, bump) = ("The default line length is 88.\n", ["88", "100"]);
    edit_leaves(
        ("pyproject.toml", "[tool.ruff]\nline-length = 88\n"),
        bump,
        readme,
        &[],
    );
    edit_leaves(
        ("config.toml", "[format]\nline-length = 88\n"),
        bump,
        readme,
        &["018 README.md:1"],
    );
}

#[test]
fn a_linters_minimum_only_follows_the_manifest() {
    leaves(
        &[
            ("Cargo.toml", "[package]\nrust-version = \"1.81\"\n"),
            ("clippy.toml", "msrv = \"1.70\"\n"),
            ("README.md", "Requires Rust 1.70.\n"),
        ],
        &[("clippy.toml", "msrv = \"1.81\"\n")],
        &[],
    );
}
