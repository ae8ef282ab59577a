use serde_json::Value;

use crate::support::{Repo, config, span};

/// Each quote of one list of `scan --json`, as "rate README.md:3 0.04".
fn quotes(repo: &Repo, list: &str) -> Vec<String> {
    let found = repo.fact("scan --json").ok().json();
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let mut quotes = Vec::new();
    for lead in found[list].as_array().unwrap() {
        for quote in lead["quotes"].as_array().unwrap() {
            let old = if quote["outdated"] == true {
                " outdated"
            } else {
                ""
            };
            let (id, path, text) = (
                word(&lead["id"]),
                word(&quote["path"]),
                word(&quote["text"]),
            );
            quotes.push(format!("{id} {path}:{} {text}{old}", quote["line"]));
        }
    }
    quotes.sort();
    quotes
}

/// Runs the report as a script. Afterwards all is fresh, and nothing is left to find.
fn paste(repo: &Repo) {
    repo.sh(&repo.fact("scan").ok().stdout).ok();
    repo.commit(&[]);
    repo.finds(&[]);
    repo.fact("scan")
        .ok()
        .says("0 out of date, 0 unmarked, 0 facts proposed");
}

fn manifest(version: &str, rust: &str) -> String {
    format!("[package]\nname = \"widget\"\nversion = \"{version}\"\nrust-version = \"{rust}\"\n")
}

#[test]
fn with_no_ledger_it_proposes_commands_that_work() {
    let readme = "# Widget\n\n```sh\ncargo install widget@2.4.1\n```\n\nIt requires Rust 1.85 or later, and Python 3.10+.\n\n\
                  The server listens on port 8125 by default.\n\n| Option | Default |\n|---|---|\n\
                  | `max_connections` | 10,000 |\n| `retry-delay` | 30 |\n\nWe have 30 users.\n";
    let repo = Repo::with(&[
        ("Cargo.toml", &manifest("2.4.1", "1.85.0")),
        (
            "pyproject.toml",
            "[project]\nrequires-python = \">=3.10\"\n",
        ),
        (
            "src/net.rs",
            "const DEFAULT_PORT: u16 = 8125;\nconst MAX_CONNECTIONS: u32 = 10_000;\n",
        ),
        (
            "cli.py",
            "parser.add_argument('--retry-delay', type=int, default=30)\n",
        ),
        ("README.md", readme),
    ]);
    assert_eq!(
        quotes(&repo, "proposals"),
        [
            "max-connections README.md:13 10,000",
            "port README.md:9 8125",
            "python-version README.md:7 3.10",
            "retry-delay README.md:14 30",
            "rust-version README.md:7 1.85",
            "version README.md:4 2.4.1",
        ]
    );
    assert_eq!(
        (repo.ledger(), repo.git(&["status", "-s"])),
        Default::default()
    );
    repo.fact("scan --limit 2")
        .says("2 facts proposed (and 4 past --limit)");
    paste(&repo.at("src"));
    assert!(repo.read("README.md").ends_with("We have 30 users.\n"));
    repo.commit(&[(
        "src/net.rs",
        "const DEFAULT_PORT: u16 = 9000;\nconst MAX_CONNECTIONS: u32 = 10_000;\n",
    )]);
    repo.finds(&["FACT-002 port"]);
}

#[test]
fn history_tells_an_old_value_from_another_one() {
    let readme = "You need Rust 1.76 or newer.\n\nThe default timeout is 45 seconds.\n\nThe default page size is 250.\n";
    let code = |timeout| format!("DEFAULT_TIMEOUT = {timeout}\nDEFAULT_PAGE_SIZE = 100\n");
    let repo = Repo::with(&[
        ("Cargo.toml", &manifest("1.0.0", "1.76")),
        ("a.py", &code(45)),
        ("README.md", readme),
    ]);
    repo.commit(&[
        ("Cargo.toml", &manifest("1.0.0", "1.80")),
        ("a.py", &code(60)),
    ]);
    repo.commit(&[("Cargo.toml", &manifest("1.0.0", "1.88"))]);
    let wanted = [
        "rust-version README.md:1 1.76 outdated",
        "timeout README.md:3 45 outdated",
    ];
    assert_eq!(quotes(&repo, "proposals"), wanted);

    let clone = repo.world.clone_of(&repo, "clone", &[]);
    clone
        .fact("scan")
        .ok()
        .says("README.md:1 still says 1.76")
        .says("before you add a fact, run `git fact init`")
        .never_says("ledger");
    let shallow = repo.world.clone_of(&repo, "shallow", &["--depth=1"]);
    assert!(quotes(&shallow, "proposals").is_empty());
    paste(&repo);
    assert!(
        repo.read("README.md")
            .contains(&span("rust-version", "1.88"))
    );
}

#[test]
fn it_keeps_quiet_about_coincidences_and_the_past() {
    let said = "widget 2.4.1 has a default timeout of 45.\n";
    let repo = Repo::with(&[
        ("Cargo.toml", &manifest("2.4.1", "1.85")),
        (
            "app.yml",
            "workers: 1\ndebug: true\ntimeout: 45\npassword: hunter2\n",
        ),
        ("tests/limits.py", "DEFAULT_DEPTH = 64\n"),
        (
            "README.md",
            "Workers default to 1, and debug to `true`.\n\nIt takes 45 minutes and costs $1.85.\n\n\
                       Added in widget 2.4.1.\n\nThe default depth is 64.\n\nThe password defaults to `hunter2`.\n\n\
                       ```\ntimeout = 45\n```\n",
        ),
        ("CHANGELOG.md", said),
        ("blog/launch.md", said),
        ("other/a.md", said),
        (".gitattributes", "other/** -fact\n"),
        ("broken.json", "{"),
    ]);
    assert_eq!(quotes(&repo, "proposals"), [""; 0]);
    repo.commit(&[("docs/a.md", said)]);
    assert_eq!(
        quotes(&repo, "proposals"),
        ["timeout docs/a.md:1 45", "version docs/a.md:1 2.4.1"]
    );
}

#[test]
fn write_marks_current_copies_and_leaves_former_values_to_a_person() {
    let repo = Repo::priced();
    repo.write("config.json", config("0.01", "a"));
    repo.fact("refresh").ok();
    repo.fact("add region eu-central-west --source external:cloud --method console")
        .ok();
    let page = "We pay 0.04 a minute, not 10.04.\r\n\r\nNow 0.01, in eu-central-west.\r\n";
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    repo.write("docs/it's.md", utf16(page));
    repo.commit(&[]);
    assert_eq!(
        quotes(&repo, "former"),
        ["rate docs/it's.md:1 0.04 outdated"]
    );
    assert_eq!(
        quotes(&repo, "copies"),
        [
            "rate docs/it's.md:3 0.01",
            "region docs/it's.md:3 eu-central-west"
        ]
    );

    repo.fact("scan --write")
        .ok()
        .says("1 out of date, 2 marked, 0 unmarked");
    let marked = page
        .replace("0.01", &span("rate", "0.01"))
        .replace("eu-central-west", &span("region", "eu-central-west"));
    assert_eq!(
        std::fs::read(repo.path.join("docs/it's.md")).unwrap(),
        utf16(&marked)
    );
    paste(&repo);
    repo.remove("docs/it's.md");
    repo.commit(&[]);
    repo.finds(&["FACT-004 rate", "FACT-004 region"]);
}

#[test]
fn what_someone_ended_is_not_offered_again() {
    let repo = Repo::with(&[
        ("a.py", "DEFAULT_PORT = 8125\n"),
        ("README.md", "The default port is 8125.\n"),
    ]);
    paste(&repo);
    repo.fact("cite --remove port README.md").ok();
    repo.fact("scan").says("0 unmarked, 0 facts proposed");
    repo.fact("retire port -m unwanted").ok();
    repo.fact("scan").says("0 unmarked, 0 facts proposed");
}

#[test]
fn what_cannot_be_cited_does_not_stop_write() {
    let repo = Repo::priced();
    repo.write("latin.md", b"Caf\xe9 costs 0.04.\n");
    repo.commit(&[("a.md", "It is 0.04.\x1b[2J\n")]);
    repo.write("config.json", config("0.01", "a"));
    repo.fact("scan --write")
        .ok()
        .says("git fact refresh rate")
        .says("0 marked")
        .never_says("\x1b");
    repo.write("config.json", config("0.04", "a"));
    repo.fact("scan --write")
        .ok()
        .says("1 marked, 1 unmarked")
        .says("latin.md:1");
}

#[test]
fn options_are_found_as_reference_pages_list_them() {
    let page = format!(
        "| Flag | Description | Default |\n|---|---|---|\n| `--ping-path` | the endpoint {} | `\"/ping\"` |\n\n\
         ### `idleTimeout`\n\n**Type: `number`**\n\n*Default: 600000 (10 minutes)*\n\n\
         See [widget](https://example.com/widget/blob/v2.4.1/a).\n",
        " ".repeat(500)
    );
    let repo = Repo::with(&[
        ("Cargo.toml", &manifest("2.4.1", "1.85")),
        (
            "main.go",
            "package main\nfunc f() { flag.String(\"ping-path\", \"/ping\", \"help\") }\n",
        ),
        (
            "Pool.java",
            "class Pool { static final long IDLE_TIMEOUT = MINUTES.toMillis(10); }\n",
        ),
        ("README.md", &page),
    ]);
    assert_eq!(
        quotes(&repo, "proposals"),
        ["idle-timeout README.md:9 10", "ping-path README.md:3 /ping"]
    );
    paste(&repo);
}

#[test]
fn the_place_that_was_shown_is_the_one_that_gets_marked() {
    let page = "The default queue size is 10,000.\n\nIssue 10000 was fun.\n";
    let repo = Repo::with(&[
        ("a.py", "DEFAULT_QUEUE_SIZE = 10000\n"),
        ("README.md", page),
    ]);
    paste(&repo);
    assert!(
        repo.read("README.md")
            .ends_with("10,000<!-- /fact -->.\n\nIssue 10000 was fun.\n")
    );
}

#[test]
fn a_common_word_or_number_is_no_copy() {
    let page = "See the public directory, which is public by default.\n\nA KiB is 1024 bytes.\n\n\
                The default directory is `public`.\n";
    let repo = Repo::with(&[
        ("a.json", r#"{"dir": "public", "slots": 1024}"#),
        ("README.md", page),
    ]);
    repo.fact("add dir --source a.json --key dir").ok();
    repo.fact("add slots --source a.json --key slots").ok();
    assert_eq!(quotes(&repo, "copies"), ["dir README.md:5 public"]);
}

#[test]
fn a_figure_is_bound_only_to_the_setting_that_it_is_of() {
    let readme = "- `--batch-size` (default `1000`)\n- `--batch-size-values` (default `1000`)\n\
                  - `--sync-interval=5m` (default `5s`)\n\nThe default cost per minute is 0.085.\n";
    let repo = Repo::with(&[
        (
            "a.go",
            "package x\nvar defaults = Config{\n\tBatchSize: 1000,\n\tBatchSizeValues: 1000,\n\tSyncInterval: 5 * time.Second,\n}\n",
        ),
        (
            "p.json",
            r#"{"twilio": {"cost_per_minute": 0.085}, "plivo": {"cost_per_minute": 0.021}}"#,
        ),
        ("README.md", readme),
        ("logs/2026-09-01.md", readme),
        ("generated.md", &format!("<!-- Do not edit. -->\n{readme}")),
    ]);
    let found = quotes(&repo, "proposals");
    assert_eq!(
        found[..2],
        [
            "batch-size README.md:1 1000",
            "batch-size-values README.md:2 1000"
        ]
    );
    assert!(
        found[2..]
            .iter()
            .all(|quote| quote.starts_with("sync-interval README.md:3")),
        "{found:?}"
    );
    repo.sh(&repo.fact("scan").ok().stdout).ok();
    assert!(
        repo.read("README.md")
            .contains("\n- `--sync-interval=5m` (default")
    );
}

#[test]
fn the_source_is_the_one_that_the_document_has_followed() {
    let (code, said) = (
        |value| format!("DEFAULT_TIMEOUT = {value}\n"),
        |value| format!("The default timeout is {value}.\n"),
    );
    let repo = Repo::with(&[
        ("a.py", &code(45)),
        ("b.py", &code(30)),
        ("README.md", &said(30)),
    ]);
    repo.commit(&[("b.py", &code(45)), ("README.md", &said(45))]);
    repo.fact("scan").says("--source b.py").never_says("a.py");

    // Now a.py is as stale as the document.
    repo.commit(&[("b.py", &code(60))]);
    repo.fact("scan")
        .says("--source b.py")
        .says("--replace 45")
        .never_says("a.py");
}

#[test]
fn a_key_that_another_chooses_is_proposed_by_way_of_it() {
    let config = |active| {
        format!(
            r#"{{"active": "{active}", "providers": {{"acme": {{"rate": 0.085}}, "zed": {{"rate": 0.021}}}}}}"#
        )
    };
    let repo = Repo::with(&[
        ("pricing.json", &config("acme")),
        ("a.md", "A minute costs $0.085.\n"),
    ]);
    repo.fact("scan")
        .ok()
        .says("--key 'providers.{active}.rate'");
    paste(&repo);
    repo.commit(&[("pricing.json", &config("zed"))]);
    repo.fact("refresh").ok();
    assert!(repo.read("a.md").contains("0.021"));

    let named = Repo::with(&[
        ("pricing.json", &config("acme")),
        ("a.md", "Acme's rate is $0.085.\n"),
    ]);
    named.fact("scan").ok().says("--key providers.acme.rate");
}

#[test]
fn a_guess_at_a_source_is_not_proposed() {
    let schema = r#"{"$schema": "https://json-schema.org/draft/2020-12/schema", "queue_size": {"default": 4711}}"#;
    let page = "Tool.\n\nThe max length is `1024 * 10` by default.\n\nThe default queue size is 4711.\n\n\
                The default TTL is 3600.\n\n`parse_it()`<sup>1.15.0</sup> parses it.\n\n\
                ```console\n$ tool info\nThe default port is 8125\n```\n";
    let repo = Repo::with(&[
        ("src/a.py", "MAX_LENGTH = 1024\nDEFAULT_PORT = 8125\n"),
        ("src/aws/dns.py", "DEFAULT_TTL = 3600\n"),
        ("src/azure/dns.py", "DEFAULT_TTL = 3600\n"),
        ("config.json", schema),
        ("Cargo.toml", "[dependencies]\nparse_it = \"1.15.0\"\n"),
        ("README.md", page),
        ("docs/azure.md", "The default TTL is 3600.\n"),
    ]);
    assert_eq!(quotes(&repo, "proposals"), ["ttl docs/azure.md:1 3600"]);
    repo.fact("scan").ok().says("--source src/azure/dns.py");
}

#[test]
fn many_copies_are_all_reported() {
    let repo = Repo::with(&[("k.yml", "newTag: v0.21.0\n")]);
    (0..20).for_each(|page| repo.write(&format!("d{page}.md"), "Run `image:v0.21.0`.\n"));
    repo.commit(&[]);
    repo.fact("add tag --source k.yml --key newTag").ok();
    repo.fact("scan").says(" 20 unmarked");
}

#[test]
fn a_stale_figure_is_not_bound_to_another_setting_on_its_sources_line() {
    let manifest =
        |node| format!(r#"{{"name":"shop","version":"1.4.0","engines":{{"node":">={node}"}}}}"#);
    let repo = Repo::with(&[
        ("package.json", &manifest(18)),
        ("README.md", "You need Node.js 18 or later.\n"),
    ]);
    repo.commit(&[("package.json", &manifest(22))]);
    paste(&repo);
    assert!(
        repo.read("README.md").contains(">22<"),
        "{}",
        repo.read("README.md")
    );
}
