//! Input past each stated limit is refused by name, and in little memory.

use crate::support::{BINARY, Ran, Repo};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// `git fact LINE` under `ulimit CAP`, in KiB.
fn under(cap: &str, repo: &Repo, line: &str) -> Ran {
    let script = format!("ulimit {cap}; exec \"$0\" \"$@\"");
    let words = shlex::split(line).expect("balanced quotes");
    let mut args = vec!["-ec", &script, BINARY];
    args.extend(words.iter().map(String::as_str));
    // Each thread reserves address space that it never uses, so a machine's cores must not count.
    repo.with_env("RAYON_NUM_THREADS", "4").run("sh", &args, "")
}

/// With 1 GB of address space, in which the program and each mapped pack count too.
fn capped(repo: &Repo, line: &str) -> Ran {
    under("-v 1000000", repo, line)
}

#[track_caller]
fn refused(repo: &Repo, line: &str, limit: &str) {
    let before = repo.ledger();
    capped(repo, line).exits(2).says("limit").says(limit);
    assert_eq!(repo.ledger(), before);
}

/// Pads a file with a hole, which takes no room on disk.
fn grow(repo: &Repo, name: &str, length: usize) {
    let file = std::fs::File::options()
        .append(true)
        .open(repo.path.join(name));
    file.unwrap().set_len(length as u64).unwrap();
}

#[test]
fn a_value_stops_at_64_kib() {
    let (most, over) = ("x".repeat(64 * KIB), "x".repeat(64 * KIB + 1));
    let repo = Repo::with(&[("a.json", &format!("[\n\"{most}\",\n\"{over}\"\n]"))]);
    let external = "--source external:x --method m";
    capped(&repo, &format!("add typed {most} {external}")).ok();
    capped(&repo, "add read --source a.json --key /0").ok();
    repo.write(
        "import.jsonl",
        format!(r#"{{"id":"a","source":"external:x","value":"{over}"}}"#),
    );
    for line in [
        &format!("add a {over} {external}"),
        &format!("add a 1 {external} -m {over}"),
        &format!("add a 1 --source external:x --method {over}"),
        &format!("refresh typed --value {over}"),
        "add a --source a.json --key /1",
        "add a --source a.json --pattern 'x{2}\"(\\n.*\\n|,\\n.*)' --first",
        "add a 1 --source a.json --lines 3-3",
        "add a --source external:x --run 'cat a.json'",
        "add a --expr '{read} + \"x\"'",
        "import import.jsonl",
    ] {
        refused(&repo, line, "64 KiB");
    }
}

#[test]
fn a_command_that_never_stops_printing_is_stopped_at_1_mib() {
    refused(&Repo::new(), "add a --source external:x --run yes", "1 MiB");
}

#[test]
fn a_file_larger_than_the_cap_is_refused_unread() {
    let repo = Repo::with(&[("a.json", "[1]")]);
    grow(&repo, "a.json", 2048 * MIB);
    for flags in [
        "--source a.json --key /0",
        "--source a.json --pattern 1",
        "1 --source a.json --lines 1-1",
        "--source a.json --symbol a",
        r#"--expr 'key("a.json", "/0")'"#,
        r#"--expr 'pattern("a.json", "1")'"#,
    ] {
        refused(&repo, &format!("add a {flags}"), "64 MiB");
    }
}

#[test]
fn a_source_that_grows_past_64_mib_is_a_finding_in_every_snapshot() {
    let repo = Repo::with(&[("a.json", "[1]")]);
    repo.fact("add key --source a.json --key /0").ok();
    repo.fact("add lines 1 --source a.json --lines 1-1 --method m")
        .ok();
    repo.fact(r#"add expr --expr 'count(matches("*.json", "1")) == 1'"#)
        .ok();
    let finds_the_limit = |flags: &str| {
        let report = capped(&repo, &format!("verify --json {flags}")).exits(1);
        let report = report.json();
        let findings = report["findings"].as_array().unwrap();
        let named =
            |finding: &&serde_json::Value| finding["message"].as_str().unwrap().contains("64 MiB");
        assert_eq!(findings.iter().filter(named).count(), 3, "{report:#}");
    };
    grow(&repo, "a.json", 64 * MIB + 1);
    finds_the_limit("--worktree");
    repo.git(&["add", "a.json"]);
    finds_the_limit("--staged");
    repo.commit(&[]);
    finds_the_limit("");
}

#[test]
fn nesting_stops_in_every_format() {
    let repo = Repo::new();
    let nested = |open: &str, close: &str| open.repeat(100_000) + "1" + &close.repeat(100_000);
    let indented: String = (0..200).map(|n| " ".repeat(n) + "a:\n").collect();
    for (path, text, limit) in [
        ("a.json", nested("[", "]"), "128"),
        ("a.json", nested("{\"a\":", "}"), "128"),
        ("a.json5", nested("{a:", "}"), "128"),
        ("a.yml", nested("[", "]"), "128"),
        ("a.yml", nested("- ", ""), "128"),
        ("a.yml", indented.clone(), "128"),
        ("a.md", format!("---\n{indented}---\n"), "128"),
        ("a.xml", nested("<a>", "</a>"), "128"),
        ("a.xml", "<a>".repeat(3 * MIB), "128"),
        ("a.xml", "<a>".repeat(20 * MIB), "4 million"),
        ("a.toml", format!("a = {}", nested("[", "]")), "80"),
        ("a.toml", format!("a = {}", nested("{a = ", "}")), "80"),
        ("a.toml", format!("[{}]", nested("a.", "")), "80"),
    ] {
        repo.write(path, text);
        refused(&repo, &format!("add a --source {path} --key a"), limit);
    }
    repo.write("a.rs", "mod a {".repeat(200) + &"}".repeat(200));
    refused(&repo, "add a 1 --source a.rs --symbol a", "128");
}

#[test]
fn an_expression_stops_at_128_deep_and_16_kib() {
    let repo = Repo::new();
    let nested = |open: &str, close: &str, depth| {
        format!(
            "add a '--expr={}1{}'",
            open.repeat(depth),
            close.repeat(depth)
        )
    };
    for (open, close) in [("(", ")"), ("abs(", ")"), ("-", ""), ("not ", "")] {
        refused(&repo, &nested(open, close, 129), "128");
        refused(&repo, &nested(open, close, 3000), "128");
    }
    refused(&repo, &nested("1+", "", 8 * KIB), "16 KiB");
    capped(&repo, &nested("(", ")", 127)).ok();
}

#[test]
fn a_rule_and_a_selector_stop_at_16_kib() {
    let (repo, long) = (Repo::with(&[("a.json", "{}")]), "a".repeat(16 * KIB + 1));
    repo.write("policy", format!("match call text ~ \"{long}\" tag a\n"));
    refused(&repo, "policy set policy", "16 KiB");
    let continued = "not program a \\\n".repeat(2 * KIB);
    repo.write("policy", format!("match call {continued} tag a\n"));
    refused(&repo, "policy set policy", "16 KiB");
    for flag in ["key", "pattern"] {
        let line = format!("add a --source a.json --{flag} {long}");
        refused(&repo, &line, "16 KiB");
    }
}

#[test]
fn yaml_aliases_are_never_expanded_past_the_limit() {
    let repo = Repo::new();
    let laughs: String = (0..40)
        .map(|n| format!("a{}: &a{0} [*a{n}, *a{n}, *a{n}]\n", n + 1))
        .collect();
    repo.write("a.yml", format!("a0: &a0 ha\n{laughs}"));
    capped(&repo, "add laughs many --source a.yml --key a40").ok();
    let (key, merges) = ("k".repeat(60_000), "- <<: *a\n".repeat(100_000));
    repo.write("b.yml", format!("a: &a\n  ? {key}\n  : 1\nb:\n{merges}"));
    refused(&repo, "add a --source b.yml --key a", "64 MiB");
    let keys: String = (0..20_000).map(|n| format!("  k{n}: 1\n")).collect();
    repo.write("c.yml", format!("a: &a\n{keys}b:\n{merges}"));
    refused(&repo, "add a --source c.yml --key a", "64 MiB");
}

#[test]
fn xml_entities_are_never_expanded_past_the_limit() {
    let repo = Repo::new();
    let laughs: String = (0..9)
        .map(|n| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10)))
        .collect();
    let wide = format!("<!ENTITY e '{}'>", "x".repeat(50_000));
    for (entities, body, limit) in [
        (format!("<!ENTITY e0 'ha'>{laughs}"), "&e9;".into(), "255"),
        (wide, "&e;".repeat(50_000), "64 MiB"),
    ] {
        repo.write("a.xml", format!("<!DOCTYPE a [{entities}]><a>{body}</a>"));
        refused(&repo, "add a --source a.xml --key a", limit);
    }
}

#[test]
fn the_size_of_a_file_outside_the_work_tree_is_not_told() {
    let repo = Repo::new();
    repo.write("../big.json", "");
    grow(&repo, "../big.json", 2048 * MIB);
    repo.sh("ln -s .. up").ok();
    for path in ["../big.json", "up/big.json"] {
        let line = format!(r#"add a --expr 'key("{path}", "a")'"#);
        repo.refuses(&line, "does not exist");
    }
}

/// A debug build takes minutes to hash a gigabyte, so here the cap comes down to meet the file.
#[test]
#[cfg(target_os = "linux")]
fn a_whole_file_larger_than_memory_is_added_and_verified() {
    // A name that makes it a document, and the attribute that makes every file a text to convert.
    let repo = Repo::with(&[(".gitattributes", "* text=auto\n")]);
    let small = |line: &str| under("-d 48000", &repo, line);
    repo.write("data.txt", "a\r\n");
    grow(&repo, "data.txt", 64 * MIB + 1);
    small("add rows 12 --source data.txt --method m").ok();
    repo.commit(&[]);
    let sum = format!("sha256:{}", &repo.sh("sha256sum data.txt").stdout[..64]);
    let note = repo.git(&["notes", "--ref=facts", "show", "HEAD:data.txt"]);
    assert!(note.contains(&sum), "{note}");
    small("verify").ok().says("1 fresh");
    small("cite rows data.txt").exits(2).says("64 MiB");

    // An imported fact may know its source by that sum alone.
    let item = serde_json::json!({"id": "old", "value": "12", "method": "m", "source": "data.txt",
        "source_hash": sum, "verified_at": repo.world.day(0)});
    repo.fact_with_input("import -", item.to_string()).ok();
    small("verify").ok().says("2 fresh");

    grow(&repo, "data.txt", 64 * MIB + 2);
    repo.commit(&[]);
    small("verify rows").exits(1).says("FACT-002");
}
