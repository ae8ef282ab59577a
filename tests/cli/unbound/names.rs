//! FACT-017: names that were removed, renamed or deprecated.

use super::{GONE, edit_leaves, leaves};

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
fn each_manifest_declares_dependencies() {
    let manifests = [
        (
            "go.mod",
            "module x\n\nrequire (\n\tgithub.com/acme/quickjson/v2 v2.1.0\n)\n",
        ),
        ("Gemfile", "gem 'quickjson', '~> 2.1'\n"),
        (
            "x.gemspec",
            "Gem::Specification.new do |s|\n  s.add_dependency 'quickjson'\nend\n",
        ),
        (
            "build.gradle.kts",
            "dependencies {\n  api(\"org.acme:quickjson:2.1\")\n}\n",
        ),
        ("requirements.txt", "quickjson>=2.1\n"),
        (
            "setup.py",
            "setup(\n    install_requires=[\n        'quickjson',\n    ],\n)\n",
        ),
        (
            "pyproject.toml",
            "[project]\ndependencies = [\"quickjson>=2\"]\n",
        ),
        ("Cargo.toml", "[dependencies]\nquickjson = \"2\"\n"),
        ("composer.json", r#"{"require": {"quickjson": "^2"}}"#),
        (
            "pom.xml",
            "<project><dependencies><dependency><artifactId>quickjson</artifactId></dependency></dependencies></project>\n",
        ),
        (
            "x.csproj",
            "<Project><ItemGroup>\n<PackageReference Include=\"quickjson\" Version=\"2.1\" />\n</ItemGroup></Project>\n",
        ),
    ];
    for manifest in manifests {
        let readme = "It uses `quickjson` to parse.\n\nYou can try `quickjson` too.\n";
        edit_leaves(
            manifest,
            ["quickjson", "other"],
            readme,
            &["017 README.md:1"],
        );
    }
}

#[test]
fn each_runner_has_its_own_targets() {
    let readme = "`task lint`\n\n`make lint`\n\n`composer lint`\n\n`task docs:lint`\n";
    let rename = ["lint", "check"];
    edit_leaves(
        ("Taskfile.yml", "tasks:\n  lint:\n    cmds: [a]\n"),
        rename,
        readme,
        &["017 README.md:1"],
    );
    edit_leaves(
        ("Makefile", "lint:\n\ta\n"),
        rename,
        readme,
        &["017 README.md:3"],
    );
    edit_leaves(
        ("composer.json", r#"{"scripts": {"lint": "a"}}"#),
        rename,
        readme,
        &["017 README.md:5"],
    );
}

#[test]
fn inputs_keys_and_build_options_are_names_too() {
    let readme =
        "Set `max_depth`.\n\nBuild with `WIDGET_TESTS`.\n\n*Introduced in 1.2 as `max_depth`*\n";
    for file in [
        ("action.yml", "inputs:\n  max_depth:\n    default: 1\n"),
        (
            "variables.tf",
            "variable \"max_depth\" {\n  default = 1\n}\n",
        ),
        ("config/default.toml", "max_depth = 1\n"),
        (
            "config.go",
            "package x\n\ntype C struct {\n\tD int `yaml:\"max_depth\"`\n}\n",
        ),
    ] {
        edit_leaves(file, ["max_depth", "levels"], readme, &["017 README.md:1"]);
    }
    let cmake = ("CMakeLists.txt", "option(WIDGET_TESTS \"a\" ON)\n");
    edit_leaves(cmake, ["TESTS", "CHECKS"], readme, &["017 README.md:3"]);
}

#[test]
fn a_definition_is_missed_in_every_language() {
    for file in [
        ("a.c", "int loadAll(void) { return 0; }\n"),
        ("a.cpp", "namespace w {\nint loadAll() { return 0; }\n}\n"),
        ("A.cs", "public class A {\n  public void loadAll() {}\n}\n"),
        (
            "A.java",
            "public class A {\n  public void loadAll() {}\n}\n",
        ),
        ("a.kt", "fun loadAll() {}\n"),
        ("a.php", "<?php\nfunction loadAll() {}\n"),
        ("a.rb", "def loadAll\nend\n"),
        ("a.ts", "export function loadAll() {}\n"),
    ] {
        edit_leaves(
            file,
            ["loadAll", "readAll"],
            "Call `loadAll()`.\n",
            &["017 README.md:1"],
        );
    }
}

#[test]
fn a_subcommand_loses_a_flag_that_another_keeps() {
    let code = "package cmd\n\nfunc f() {\n\tc.Flags().Bool(\"force\", false, \"\")\n}\n";
    leaves(
        &[
            ("go.mod", "module example.org/widget\n"),
            ("cmd/push.go", code),
            ("cmd/pull.go", code),
            (
                "README.md",
                "`widget push --force`\n\n`widget pull --force`\n",
            ),
        ],
        &[("cmd/push.go", "package cmd\n\nfunc f() {\n}\n")],
        &["017 README.md:1"],
    );
}

#[test]
fn a_name_that_moved_out_of_the_repository_is_not_gone() {
    let readme = ("README.md", "Use `RedisStore`.\n");
    let class = "class RedisStore\nend\n";
    leaves(
        &[readme, ("lib/redis_store.rb", class)],
        &[("lib/redis_store.rb", GONE)],
        &["017 README.md:1"],
    );
    leaves(
        &[readme, ("lib/redis_store.rb", class)],
        &[
            ("lib/redis_store.rb", GONE),
            ("Gemfile", "gem 'widget-redis_store'\n"),
        ],
        &[],
    );
    leaves(
        &[
            readme,
            ("extra/lib/a.rb", class),
            ("extra/extra.gemspec", "x\n"),
        ],
        &[("extra/lib/a.rb", GONE), ("extra/extra.gemspec", GONE)],
        &[],
    );
}

#[test]
fn a_namesake_from_elsewhere_outlives_the_projects_own() {
    let alias =
        "import { RedisStore as Base } from 'cache'\nexport class RedisStore extends Base {}\n";
    edit_leaves(
        ("a.ts", alias),
        [alias, "let x\n"],
        "Use `RedisStore`.\n",
        &[],
    );
    let wrapper = "class RedisStore(cache.RedisStore):\n    pass\n";
    edit_leaves(
        ("a.py", wrapper),
        [wrapper, "x = 1\n"],
        "Use `RedisStore`.\n",
        &[],
    );
    edit_leaves(
        (
            "a.php",
            "<?php\nnamespace W;\n\nfunction json_encode($a) {\n  return \\json_encode($a);\n}\n",
        ),
        ["\nfunction", "\n/** @deprecated */\nfunction"],
        "PHP has `json_encode()`.\n\nCall `W\\json_encode()`.\n",
        &["017 README.md:3"],
    );
}

#[test]
fn a_key_that_became_a_field_is_still_read() {
    let code = (
        "a.rs",
        "fn f() {\n    config.get(\"output.index-page\");\n}\n",
    );
    let (readme, lookup) = ("Set `output.index-page`.\n", "get(\"output.index-page\")");
    edit_leaves(code, [lookup, "output.index_page"], readme, &[]);
    edit_leaves(code, [lookup, "output"], readme, &["017 README.md:1"]);
}

#[test]
fn a_deprecated_type_speaks_for_its_members() {
    edit_leaves(
        (
            "A.java",
            "public class OldFactory {\n  public static void create() {}\n}\n",
        ),
        ["public", "@Deprecated public"],
        "`OldFactory.create()`\n",
        &["017 README.md:1"],
    );
}

#[test]
fn a_dependency_counts_only_where_todays_project_is_said_to_use_it() {
    let manifest = (
        "package.json",
        r#"{"name": "widget", "dependencies": {"quick-json": "1"}}"#,
    );
    let readme = "It uses `quick-json`.\n\nWidget 3 uses `quick-json`.\n\nIt goes well with [quick-json](https://example.org).\n";
    edit_leaves(
        manifest,
        ["quick-json", "other"],
        readme,
        &["017 README.md:1"],
    );
}

#[test]
fn a_flag_that_was_passed_on_or_a_patched_method_is_not_the_projects() {
    let passed = "start(opts.color ? '--color' : '')\n";
    edit_leaves(
        ("a.js", passed),
        [passed, "start()\n"],
        "Pass `--color`.\n",
        &[],
    );
    let patch = "module Process\n  def self.spawn\n  end\nend\n";
    edit_leaves(
        ("a.rb", patch),
        ["spawn", "other"],
        "Call `Process.spawn`.\n",
        &[],
    );
}

#[test]
fn a_name_may_be_built_at_run_time() {
    let code = "def sequel_save_all\nend\n";
    edit_leaves(
        ("a.rb", code),
        [code, "define_method(\"#{orm}_save_all\") {}\n"],
        "Call `sequel_save_all`.\n",
        &[],
    );
}

#[test]
fn a_parameter_stays_while_a_namesake_takes_it() {
    let code = "class A:\n    def find_all(self, limit):\n        pass\n\nclass B:\n    def find_all(self, query, limit):\n        pass\n";
    edit_leaves(
        ("a.py", code),
        ["(self, limit)", "(self)"],
        "`find_all(limit=3)`\n",
        &[],
    );
    edit_leaves(
        ("a.py", code),
        [", limit", ""],
        "`find_all(limit=3)`\n",
        &["017 README.md:1"],
    );
}

#[test]
fn a_reference_that_is_made_at_release_describes_that_release() {
    let page = "[core](../index.md) / [widget](./index.md)\n\n`fun loadAll()`\n";
    edit_leaves(
        ("a.kt", "fun loadAll() {}\n"),
        ["loadAll", "readAll"],
        page,
        &[],
    );
}

#[test]
fn a_deprecated_type_may_hand_its_name_on() {
    let class = "public class BadKey {}\n";
    leaves(
        &[("a/BadKey.java", class), ("README.md", "Catch `BadKey`.\n")],
        &[
            ("a/BadKey.java", &format!("@Deprecated\n{class}")),
            ("b/BadKey.java", &format!("package b;\n{class}")),
        ],
        &[],
    );
}
