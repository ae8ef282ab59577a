//! Generated repositories. Each fact has its own source and its own document.

use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Scratch {
    home: tempfile::TempDir,
    pub path: PathBuf,
}

impl Scratch {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let settings = "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
        std::fs::write(home.path().join(".gitconfig"), settings).unwrap();
        let path = dunce::canonicalize(home.path()).unwrap().join("work");
        std::fs::create_dir(&path).unwrap();
        Self { home, path }
    }

    /// `GIT_FACT` names another build to time.
    pub fn command(&self, program: &str) -> Command {
        let binary = PathBuf::from(
            std::env::var_os("GIT_FACT").unwrap_or(env!("CARGO_BIN_EXE_git-fact").into()),
        );
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders: Vec<_> = binary
            .parent()
            .map(Path::to_owned)
            .into_iter()
            .chain(std::env::split_paths(&inherited))
            .collect();
        // Found here, or the search of PATH would be on the clock.
        let found = folders
            .iter()
            .map(|folder| folder.join(program))
            .find(|path| path.is_file());
        let mut command = Command::new(
            found.unwrap_or_else(|| panic!("{program} is not installed: see docs/performance.md")),
        );
        command
            .current_dir(&self.path)
            .env_clear()
            .env("PATH", std::env::join_paths(folders).unwrap());
        command
            .env("HOME", self.home.path())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn output(&self, script: &str) -> String {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        assert!(
            output.status.success(),
            "{script}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub fn sh(&self, script: &str) {
        self.output(script);
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn write_source(&self, n: usize, limit: usize, region: &str) {
        let text = format!(
            "{{\n  \"name\": \"service-{n}\",\n  \"region\": \"{region}\",\n  \"limits\": {{ \"requests\": {limit}, \"burst\": {} }},\n  \"tags\": [\"team-{}\", \"tier-{}\"]\n}}\n",
            n % 97,
            n % 13,
            n % 3,
        );
        self.write(&source(n), &text);
    }

    pub fn write_fact(&self, n: usize, limit: usize) {
        self.write_source(n, limit, "eu");
        let text = format!(
            "# Service {n}\n\nThe service accepts <!-- fact:f{n} -->{limit}<!-- /fact --> requests a minute from each client.\n\
             Past that it answers `429`, and says in a header when to try again.\n\n## Raising the limit\n\nAsk team {}.\n",
            n % 13,
        );
        self.write(&document(n), &text);
    }

    /// The files, committed, and `../facts.jsonl` to import them with.
    fn with_files(facts: usize) -> Self {
        let repo = Self::new();
        (0..facts).for_each(|n| repo.write_fact(n, 1000 + n * 7));
        let item = |n| {
            format!(
                r#"{{"id":"f{n}","source":"{}","key":"limits.requests","ttl_days":90,"used_in":["{}"]}}"#,
                source(n),
                document(n)
            )
        };
        repo.write(
            "../facts.jsonl",
            &(0..facts).map(item).collect::<Vec<_>>().join("\n"),
        );
        repo.sh("git init -q; git add -A; git commit -qm Start");
        repo
    }

    /// Publishes this repository, and puts a fresh, synced clone in its place.
    fn cloned(self, facts: usize) -> Self {
        self.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -q origin main; git-fact sync");
        self.sh("cd ..; mv work first; git clone -q \"file://$PWD/origin.git\" work; cd work; git-fact sync");
        self.with_peer(facts)
    }

    /// Declares the same pairs of files to outdatty.
    fn with_peer(self, facts: usize) -> Self {
        let group = |n| {
            format!(
                "  - name: f{n}\n    source: [{}]\n    dependents: [{}]\n",
                source(n),
                document(n)
            )
        };
        self.write(
            "outdatty.yaml",
            &format!("groups:\n{}", (0..facts).map(group).collect::<String>()),
        );
        // Otherwise its files would be part of every change in the work tree.
        self.write(".git/info/exclude", "outdatty.*\n");
        self.sh("outdatty update; outdatty check; git status --porcelain");
        assert!(
            self.output("git-fact verify")
                .contains(&format!("{facts} fresh"))
        );
        self
    }
}

pub fn source(n: usize) -> String {
    format!("config/{}/service-{n}.json", n / 100)
}

pub fn document(n: usize) -> String {
    format!("docs/{}/service-{n}.md", n / 100)
}

pub fn imported(facts: usize) -> Scratch {
    let repo = Scratch::with_files(facts);
    repo.sh("git-fact import ../facts.jsonl");
    repo
}

pub fn fresh_clone(facts: usize) -> Scratch {
    imported(facts).cloned(facts)
}

/// No blob is the attested one, so every source must be parsed.
pub fn edited() -> Scratch {
    let repo = imported(10_000);
    (0..10_000).for_each(|n| repo.write_source(n, 1000 + n * 7, "us"));
    repo.sh("git commit -qam Move");
    repo.cloned(10_000)
}

pub fn deep() -> Scratch {
    let repo = imported(1_000);
    for round in 1..100 {
        (0..1_000).for_each(|n| repo.write_source(n, 1000 + n * 7 + round, "eu"));
        repo.sh("git-fact refresh");
    }
    repo.sh("git commit -qam Raise");
    repo.cloned(1_000)
}

pub fn grown() -> Scratch {
    let repo = Scratch::with_files(5_000);
    repo.sh("git gc -q; git status");
    for n in 0..5_000 {
        repo.sh(&format!(
            "exec git-fact add f{n} --source {} --key limits.requests",
            source(n)
        ));
    }
    repo.with_peer(5_000)
}

/// 200 measured facts on one page, in a clone of `../origin.git`.
pub struct Nightly {
    pub repo: Scratch,
    nights: i64,
    first_night: i64,
}

impl Nightly {
    const DAY: i64 = 24 * 60 * 60;

    /// It starts far enough back for `nights` of them.
    pub fn new(nights: i64) -> Self {
        let ledger = Self {
            repo: Scratch::new(),
            nights: 0,
            first_night: jiff::Timestamp::now().as_second() - (nights + 1) * Self::DAY,
        };
        let last_value = format!("#!/bin/sh\necho $((1000 + $1 + {nights}))\n");
        ledger.repo.write("scripts/metric", &last_value);
        ledger.repo.write("package.json", r#"{"name": "metrics"}"#);
        ledger.repo.sh(
            "git init -q; git init -q --bare ../origin.git; git remote add origin ../origin.git
             chmod +x scripts/metric; git add .",
        );
        ledger.record(0);
        ledger
    }

    /// One write of new values, and one commit. `import` stores them as `refresh` would, without
    /// starting 200 shells a night.
    fn record(&self, night: i64) {
        let (mut page, mut items) = (String::new(), String::new());
        for n in 0..200 {
            let value = (1000 + n + night).to_string();
            page += &format!("Metric {n} is <!-- fact:m{n} -->{value}<!-- /fact -->.\n\n");
            let item = serde_json::json!({"id": format!("m{n}"), "value": value, "source": "external:db",
                "run": format!("scripts/metric {n}"), "ttl_days": 7, "used_in": ["README.md"]});
            items += &format!("{item}\n");
        }
        self.repo.write("README.md", &page);
        self.repo.write("../facts.jsonl", &items);
        let date = self.first_night + night * Self::DAY;
        self.repo.sh(&format!(
            "export GIT_COMMITTER_DATE='{date} +0000'
             git add README.md; git-fact import ../facts.jsonl; git commit -qm Night"
        ));
    }

    /// Goes on until it is `nights` old, and then publishes. The remote is repacked, as a forge's is:
    /// otherwise git's time to serve it depends on how many pushes brought it, more than on its size.
    pub fn grow_to(&mut self, nights: i64) {
        (self.nights + 1..=nights).for_each(|night| self.record(night));
        self.nights = nights;
        self.repo
            .sh("git push -q origin main; git-fact sync; git -C ../origin.git repack -adfq");
    }

    /// The day of the last write.
    pub fn today(&self) -> String {
        let time = jiff::Timestamp::from_second(self.first_night + self.nights * Self::DAY);
        time.unwrap().to_string()[..10].to_owned()
    }
}

/// A clone of `origin` with 50 facts declared 2,000 commits ago, so that some are stale by now.
/// Ten of them were declared on a branch that was never merged.
pub fn large(origin: &Path) -> Scratch {
    let repo = Scratch::new();
    let cloned = repo
        .command("git")
        .args(["clone", "-q"])
        .arg(origin)
        .arg(".")
        .status()
        .unwrap();
    assert!(cloned.success());
    repo.sh("git remote remove origin; git branch tip; git checkout -qf --detach tip~2000");
    let (files, date) = (
        repo.output("git ls-files '*.toml' '*.json' '*.md' '*.yml'"),
        repo.output("git log -1 --format=%cI"),
    );
    let files: Vec<_> = files
        .lines()
        .filter(|path| !repo.path.join(path).is_symlink())
        .collect();
    for (n, path) in files.iter().step_by(files.len() / 50).take(50).enumerate() {
        let path = shlex::try_quote(path).unwrap();
        let edit = if n % 5 == 0 {
            format!("echo >> {path};")
        } else {
            String::new()
        };
        repo.sh(&format!("{edit} GIT_COMMITTER_DATE={date} git-fact add f{n} reviewed --source {path} --method 'read it'"));
    }
    repo.sh("git checkout -qf tip; sleep 1; git status");
    println!("<!-- {} -->", repo.output("git-fact verify | tail -n 1"));
    repo
}

/// Fabricated sessions of 10 MB each, in which calls and their results take turns.
pub fn transcripts(result_bytes: usize) -> Scratch {
    use serde_json::json;
    let repo = Scratch::new();
    repo.write(
        "../policy",
        "expect test after write-code within 3 since 2026-01-01 name tests because \"b\"\n",
    );
    repo.sh("git init -q; git-fact policy set ../policy");
    let result = "test parser::case ... \"ok\"\n".repeat(result_bytes / 27);
    let (mut session, mut n) = (String::new(), 0);
    while session.len() < 10_000_000 {
        n += 1;
        let (tool, input) = match n % 4 {
            0 => (
                "Bash",
                json!({"command": format!("cargo test case_{n} | tail -n 20")}),
            ),
            1 => (
                "Edit",
                json!({"file_path": format!("/project/src/m{n}.rs"), "old_string": "a", "new_string": "b"}),
            ),
            2 => (
                "Read",
                json!({"file_path": format!("/project/src/m{n}.rs")}),
            ),
            _ => ("Bash", json!({"command": "git status --short"})),
        };
        let id = format!("toolu_{n:024}");
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        let answer = json!({"type": "tool_result", "tool_use_id": id, "content": result});
        for (role, block) in [("assistant", call), ("user", answer)] {
            let message = json!({"role": role, "content": [block]});
            let line = json!({"type": role, "uuid": format!("{n:036}"), "cwd": "/project", "timestamp": "2026-07-20T09:00:00.000Z", "message": message});
            session += &format!("{line}\n");
        }
    }
    for n in 0..100 {
        // With the same ids they would be copies of one session.
        let own = session.replace("toolu_00", &format!("toolu_{n:02}"));
        repo.write(&format!("../transcripts/{n}.jsonl"), &own);
    }
    repo
}
