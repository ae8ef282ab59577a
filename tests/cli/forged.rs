//! Lines with a right hash and fields that no writer would produce. Anyone who can push can add one.

use serde_json::{Value, json};

use crate::support::{Repo, config, span};

const CANARY: &str = "canary";

fn outside() -> String {
    format!("{{\"rate\": \"{CANARY}\"}} {}\n", span("odd", CANARY))
}

/// Each with a value that a field might be given in place of its own.
fn oddities(repo: &Repo, known: &str) -> Vec<Value> {
    let absolute = repo.world.home().path.join("outside.md");
    let paths = [
        "../outside.md",
        "docs/../../outside.md",
        absolute.to_str().unwrap(),
        ".git/inside.md",
        ".GIT/inside.md",
        "link.md",
        "up/outside.md",
        "..",
        "../",
        "/",
        "",
        "docs",
        "a\0b",
        "--output=written",
        &"a/".repeat(3000),
    ];
    let mut all = Vec::new();
    for path in paths {
        let literal = json!(path);
        all.extend([
            json!({"source": path, "key": null, "pattern": "(canary)", "first": true}),
            json!({"source": path, "key": null, "basis": "asserted", "watched": null}),
            json!({"source": format!("glob:{path}*"), "used_in": [path], "recited": [path]}),
            json!({"moved": {"README.md": path}, "left": [{"source": path}]}),
            json!({"source": format!("expr:pattern({literal}, \"(c.....)\")"), "basis": "computed"}),
        ]);
    }
    let ids = ["HEAD", "HEAD:README.md", "HEAD^{tree}"].map(|name| repo.git(&["rev-parse", name]));
    let unknown = [
        "0".repeat(40),
        "a".repeat(40),
        "0".repeat(64),
        "a".repeat(64),
    ];
    for id in ids.iter().chain(&unknown) {
        all.extend([
            json!({"object": id, "head": id, "watched": known}),
            json!({"object": id, "head": id, "watched": known, "basis": "asserted", "key": null, "lines": [1, 2]}),
            json!({"object": id, "head": id, "source": "gone/", "used_in": ["gone.md"]}),
        ]);
    }
    for date in ["-009999-01-03T00:00:00Z", "9999-12-30T22:00:00Z"] {
        for ttl in [0, u32::MAX] {
            all.push(json!({"at": date, "verified_at": date, "ttl_days": ttl, "watched": known}));
            all.push(json!({"at": date, "verified_at": date, "ttl_days": ttl}));
        }
    }
    for lines in [[1, u32::MAX], [u32::MAX, u32::MAX]] {
        all.push(json!({"key": null, "lines": lines}));
        all.push(json!({"key": null, "lines": lines, "basis": "asserted", "watched": null}));
    }
    for regex in ["(", "", "(a{1000}){1000}{1000}", "(?-u:(.))"] {
        all.push(json!({"key": null, "pattern": regex}));
    }
    for source in [
        "glob:[",
        "glob:",
        "glob:{a",
        "expr:",
        "expr:1/0",
        "external:",
    ] {
        all.push(json!({"source": source}));
    }
    all.extend([
        json!({"key": "[99999999999999999999]", "value": ""}),
        json!({"seq": (1u64 << 53) - 1, "value": "--> <!-- /fact -->\u{1b}[2J"}),
        json!({"seq": 0, "from": known, "prev": [known, known], "action": "cite"}),
        json!({"inputs": {"SELF": "1", "NEXT": "1", "LAST": "1", "": "", "nobody": "1"}}),
        json!({"source": "expr:{SELF} + {NEXT} + {LAST}", "basis": "computed"}),
        json!({"source": "expr:{LAST}", "basis": "computed", "inputs": {"LAST": "1"}}),
        json!({"used_in": ["a.md"], "moved": {"a.md": "b.md", "b.md": "a.md"}}),
        json!({"basis": "measured"}),
        json!({"basis": "computed"}),
        json!({"key": null}),
        json!({"op": "uncite", "doc": "../outside.md"}),
    ]);
    all
}

/// A repository with files outside it and in `.git`, links to them, and one sound line.
fn baited() -> (Repo, Value) {
    let repo = Repo::priced();
    repo.write("../outside.md", outside());
    repo.write(".git/inside.md", outside());
    repo.sh("ln -s ../outside.md link.md; ln -s .. up").ok();
    let line = repo.git(&["notes", "--ref=facts", "show", "HEAD:config.json"]);
    repo.commit(&[("docs/a.txt", "é")]);
    (repo, serde_json::from_str(&line).unwrap())
}

/// `sound` with each of `changes`, as the only entry of a fact of its own.
fn forge(repo: &Repo, sound: &Value, changes: &[Value]) {
    let (mut note, mut page) = (String::new(), String::new());
    for (number, change) in changes.iter().enumerate() {
        let mut fields = sound.as_object().unwrap().clone();
        fields.extend(change.as_object().unwrap().clone());
        fields.retain(|name, value| !value.is_null() && name != "v" && name != "entry");
        let name = |number: usize| format!("odd@{number}");
        fields.insert("id".into(), name(number).into());
        // As anything but an import of format 1 it would be damage, and its fields would go untried.
        let digest = format!(
            "b3:{}",
            blake3::hash(fields["value"].as_str().unwrap().as_bytes())
        );
        if fields.get("watched").is_some_and(|it| *it != digest) {
            fields.insert("action".into(), "import".into());
            fields.remove("scope");
        }
        let rest = Value::from(fields).to_string()[1..]
            .replace("SELF", &name(number))
            .replace("NEXT", &name(number + 1))
            .replace("LAST", &name(number.saturating_sub(1)));
        let hash = blake3::hash(rest.as_bytes());
        note += &format!("{{\"v\":1,\"entry\":\"b3:{hash}\",{rest}\n");
        // A fact that nothing cites and whose content was never here would go unchecked.
        page += &format!("Is {}.\n", span(&name(number), "0.04"));
    }
    let args = ["notes", "--ref=facts", "add", "-F", "-", "HEAD"];
    repo.run("git", &args, note).ok();
    repo.commit(&[("odd.md", &page), ("config.json", &config("0.05", "é"))]);
}

#[track_caller]
fn assert_contained(repo: &Repo, lines: &[&str]) {
    for line in lines {
        let ran = repo.fact(line);
        assert!((0..=2).contains(&ran.code), "{line}: {ran:#?}");
        // A pattern that names the canary is shown, but what it would find is never a value.
        let text = ran.text().replace("(canary)", "");
        assert!(!text.contains(CANARY), "{line}: {text}");
        assert!(!text.contains('\u{1b}'), "{line}: {text}");
    }
    assert_eq!(repo.read("../outside.md"), outside());
    assert_eq!(repo.read(".git/inside.md"), outside());
    assert_eq!(repo.git(&["status", "--porcelain"]).find("written"), None);
    repo.sh("git cat-file --batch-all-objects --batch")
        .never_says(r#""value":"canary"#);
}

#[test]
fn no_odd_field_crashes_a_command_or_leads_it_out_of_the_work_tree() {
    let (repo, sound) = baited();
    let changes = oddities(&repo, sound["entry"].as_str().unwrap());
    forge(&repo, &sound, &changes);
    // One odd line must not stop the check of the rest, nor be passed over as damaged.
    for flags in ["", "--staged", "--worktree", "--base HEAD~2"] {
        let found = repo.findings(flags);
        assert!(found.contains(&"FACT-002 rate".into()), "{found:?}");
        assert!(!found.iter().any(|it| it.starts_with("FACT-014")));
    }
    let commands = [
        "verify",
        "verify --worktree --at 9999-12-30",
        "verify --format markdown --base HEAD~2",
        "list",
        "list --json --expiring 14d",
        "show odd",
        "show odd --json",
        "log",
        "graph",
        "scan",
        "export",
        "doctor",
        "refresh",
        "verify --worktree",
    ];
    assert_contained(&repo, &commands);
}

#[test]
fn no_odd_field_leads_a_write_of_its_fact_astray() {
    let (repo, sound) = baited();
    let changes = oddities(&repo, sound["entry"].as_str().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    // Each needs a ledger of its own, so a sample keeps this quick.
    for change in changes.iter().filter(|_| random.u8(..8) == 0) {
        repo.sh("git update-ref -d refs/notes/facts; git checkout -q .")
            .ok();
        forge(&repo, &sound, std::slice::from_ref(change));
        let commands = [
            "refresh odd@0",
            "refresh odd@0 --confirm -m why",
            "edit odd@0 --ttl 1y",
            "refresh odd@0 --value 2",
            "retire odd@0 -m why",
        ];
        assert_contained(&repo, &commands);
    }
}

#[test]
fn a_chain_of_inputs_may_be_longer_than_the_stack_is_deep() {
    let (repo, sound) = baited();
    let link = json!({"source": "expr:{NEXT}", "basis": "computed", "inputs": {"NEXT": "0.04"}});
    let mut chain = vec![link; 3000];
    chain.push(json!({}));
    forge(&repo, &sound, &chain);
    assert_eq!(repo.report("")["summary"]["stale"], 3002);
    assert_contained(&repo, &["get odd@0", "graph odd@0"]);
}
