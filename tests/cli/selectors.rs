use crate::support::Repo;

/// A file whose value is `3.10`, and the flags that read it.
const SOURCES: [(&str, &str, &str); 13] = [
    (
        "a.json",
        "{\n  \"é\": 1,\n  \"x\": {\"v\": 3.10}\n}\n",
        "--key x.v",
    ),
    ("a.toml", "# é\n[x]\n  v = 3.10\n", "--key x.v"),
    ("A.YML", "é: &b {v: 3.10}\nx: {<<: *b}\n", "--key x.v"),
    ("setup.cfg", "# é\n[x]\n  v = 3.10\n", "--key x.v"),
    (".env.example", "# é\nV=3.10\n", "--key V"),
    ("a.properties", "# é\n  x.v = 3.10\n", "--key x.v"),
    (
        "pom.xml",
        "<?xml version=\"1.0\"?>\n<x a=\"é\">\n  <v>3.10</v>\n</x>\n",
        "--key x.v",
    ),
    ("page.md", "---\nt: é\nv: 3.10\n---\n", "--key v"),
    ("go.mod", "// é\ngo 3.10\n", "--pattern '^go (.+)$'"),
    ("terms", "é\n3.10\n", "--lines 2"),
    ("a.py", "# é\nclass K:\n  V = '3.10'\n", "--symbol K.V"),
    ("a.rs", "// é\nconst V: f64 =\n  3.10;\n", "--symbol V"),
    (
        "a.go",
        "package é\nconst (\n  V = \"3.10\"\n)\n",
        "--symbol V",
    ),
];

#[test]
fn saving_a_source_another_way_changes_no_verdict() {
    let repo = Repo::with(&SOURCES.map(|(path, text, _)| (path, text)));
    for (at, (path, _, flags)) in SOURCES.iter().enumerate() {
        repo.fact(&format!("add f{at} --source {path} {flags}"))
            .ok()
            .says("= 3.10 ");
    }
    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(unit)
            .collect()
    }
    let ways: [fn(&str) -> Vec<u8>; 8] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
        |text| text.replace("  ", "\t").into(),
        |text| text.trim_end().into(),
        |text| format!("\n\n{text}\n\n").into(),
        |text| text.replace('é', "ü").into(),
    ];
    for save in ways {
        SOURCES
            .iter()
            .for_each(|(path, text, _)| repo.write(path, save(text)));
        assert_eq!(repo.findings("--worktree"), [""; 0], "{:?}", save("é\n"));
        SOURCES
            .iter()
            .for_each(|(path, text, _)| repo.write(path, save(&text.replace("3.10", "3.1"))));
        let findings = repo.findings("--worktree");
        assert_eq!(
            findings
                .iter()
                .filter(|found| found.starts_with("FACT-002"))
                .count(),
            SOURCES.len()
        );
    }
}

#[test]
fn a_table_is_watched_under_a_typed_value() {
    let repo = Repo::with(&[("a.toml", "[deps]\na = 1\nb = 2\n[other]\nc = 3\n")]);
    repo.refuses("add deps --source a.toml --key deps", "VALUE");
    repo.fact("add deps two --source a.toml --key deps --method counted")
        .ok();
    repo.commit(&[(
        "a.toml",
        "deps = { b = 2, a = 1 } # moved\n[other]\nc = 4\n",
    )]);
    repo.finds(&[]);
    repo.commit(&[("a.toml", "[deps]\na = 1\n")]);
    repo.finds(&["FACT-002 deps"]);
}

#[test]
fn a_selector_that_picks_nothing_or_too_much_is_refused() {
    let repo = Repo::with(&[
        ("a.yml", "port: 1\nhost: a\nhost: b\n"),
        ("a.py", "X = 1\nX = 2\n"),
        ("Makefile", "V = 1\n"),
    ]);
    repo.refuses("add f --source a.yml --key prot", "--key port");
    repo.refuses("add f --source a.yml --key host", "a (line 2), b (line 3)");
    repo.refuses("add f --source a.py --symbol X", "reassigned at line 2");
    repo.refuses("add f --source a.py --pattern '= (.)'", "--first");
    repo.refuses("add f --source a.py --pattern '('", "unclosed group");
    repo.refuses("add f --source Makefile --key V", "--pattern");
    repo.fact("add f --source a.yml --key port").ok();
    repo.commit(&[("a.yml", "port: 1\nport: 2\n")]);
    repo.finds(&["FACT-001 f"]);
}
