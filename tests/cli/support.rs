//! Scratch repositories with a home of their own, and a clock that ticks a minute a command.

// Each test file uses some of this.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use jiff::Timestamp;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-fact");
pub const DAY: i64 = 24 * 60 * 60;

pub fn span(name: &str, value: &str) -> String {
    format!("<!-- fact:{name} -->{value}<!-- /fact -->")
}

/// A config whose two keys are far enough apart for git to merge edits of both.
pub fn config(rate: &str, other: &str) -> String {
    format!(
        "{{\n  \"rate\": {rate},\n  \"a\": 1,\n  \"b\": 2,\n  \"c\": 3,\n  \"other\": \"{other}\"\n}}\n"
    )
}

/// A temporary home directory, in which repositories are made.
#[derive(Clone)]
pub struct World {
    folder: Arc<tempfile::TempDir>,
    clock: Arc<AtomicI64>,
}

#[derive(Clone)]
pub struct Repo {
    pub world: World,
    pub path: PathBuf,
    env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    command: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    /// Its clock starts at 01:00 UTC, five days ago.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let settings = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
                        [gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nfsync = none\n";
        std::fs::write(folder.path().join(".gitconfig"), settings).unwrap();
        let start = (Timestamp::now().as_second() / DAY - 5) * DAY + 3600;
        Self {
            folder: Arc::new(folder),
            clock: Arc::new(start.into()),
        }
    }

    /// The home directory, as a place to run commands.
    pub fn home(&self) -> Repo {
        Repo {
            world: self.clone(),
            path: dunce::canonicalize(self.folder.path()).unwrap(),
            env: Vec::new(),
        }
    }

    /// Moves the clock, backwards too.
    pub fn wait(&self, seconds: i64) {
        self.clock.fetch_add(seconds, SeqCst);
    }

    /// The date `offset` days from the clock's.
    pub fn day(&self, offset: i64) -> String {
        Timestamp::from_second(self.clock.load(SeqCst) + offset * DAY)
            .unwrap()
            .to_string()[..10]
            .to_owned()
    }

    pub fn init(&self, name: &str, flags: &[&str]) -> Repo {
        self.home().git(&[&["init", "-q"], flags, &[name]].concat());
        self.home().at(name)
    }

    pub fn clone_of(&self, origin: &Repo, name: &str, flags: &[&str]) -> Repo {
        self.home()
            .git(&[&["clone", "-q"], flags, &[&origin.url(), name]].concat());
        self.home().at(name)
    }
}

impl Repo {
    /// An empty repository in a world of its own.
    pub fn new() -> Self {
        World::new().init("work", &[])
    }

    /// One with these files committed.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        repo.commit(files);
        repo
    }

    /// One where `rate`, 0.04, is read from config.json and quoted in README.md.
    pub fn priced() -> Self {
        Self::new().price()
    }

    pub fn price(self) -> Self {
        self.commit(&[
            ("config.json", &config("0.04", "a")),
            (
                "README.md",
                &format!("It costs {} a minute.\n", span("rate", "0.04")),
            ),
        ]);
        self.fact("add rate --source config.json --key rate --used-in README.md")
            .ok();
        self
    }

    /// The same place, or one below it, to run commands in.
    pub fn at(&self, folder: &str) -> Self {
        Self {
            path: self.path.join(folder),
            ..self.clone()
        }
    }

    pub fn with_env(&self, name: &str, value: &str) -> Self {
        let mut repo = self.clone();
        repo.env.push((name.to_owned(), value.to_owned()));
        repo
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.path.display())
    }

    /// `program` with nothing of the real user's environment but `PATH`, led by the binary under test.
    pub fn command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = Path::new(BINARY)
            .parent()
            .map(Path::to_owned)
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        let date = format!("{} +0000", self.world.clock.fetch_add(60, SeqCst) + 60);
        let mut command = Command::new(program);
        command
            .current_dir(&self.path)
            .env_clear()
            .env("PATH", std::env::join_paths(folders).unwrap());
        command
            .env("HOME", self.world.folder.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("NO_COLOR", "1");
        command
            .env("LC_ALL", "C.UTF-8")
            .env("TZ", "UTC")
            .env("GIT_AUTHOR_DATE", &date)
            .env("GIT_COMMITTER_DATE", &date);
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn run(&self, program: &str, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut command = self.command(program);
        command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .unwrap_or_else(|error| panic!("{program}: {error}"));
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let ran = Ran {
            command: format!("{program} {args:?}"),
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        };
        assert!(!ran.stderr.contains("panicked at"), "{ran:#?}");
        ran
    }

    /// `git fact LINE`, split as a shell would.
    pub fn fact(&self, line: &str) -> Ran {
        self.fact_with_input(line, "")
    }

    pub fn fact_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let args = shlex::split(line).expect("balanced quotes");
        self.run(
            BINARY,
            &args.iter().map(String::as_str).collect::<Vec<_>>(),
            input,
        )
    }

    /// What git printed. It must succeed.
    pub fn git(&self, args: &[&str]) -> String {
        self.run("git", args, "").ok().stdout.trim_end().to_owned()
    }

    pub fn sh(&self, script: &str) -> Ran {
        self.run("sh", &["-ec", script], "")
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path.join(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn remove(&self, name: &str) {
        std::fs::remove_file(self.path.join(name)).unwrap();
    }

    /// Writes `files`, and commits the whole work tree.
    pub fn commit(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(name, text)| self.write(name, text));
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "Change", "--allow-empty"]);
    }

    pub fn branch(&self, name: &str) {
        self.git(&["switch", "-qc", name]);
    }

    pub fn switch(&self, name: &str) {
        self.git(&["switch", "-q", name]);
    }

    /// Squash-merges a branch and forgets its commits, as a forge does.
    pub fn squash(&self, name: &str) {
        self.git(&["merge", "--squash", name]);
        self.commit(&[]);
        self.sh(&format!(
            "git branch -qD {name}; git reflog expire --expire=now --all; git gc -q --prune=now"
        ))
        .ok();
    }

    /// Where `refs/notes/facts` is, or nothing.
    pub fn ledger(&self) -> String {
        self.run(
            "git",
            &["rev-parse", "-q", "--verify", "refs/notes/facts"],
            "",
        )
        .stdout
    }

    /// `verify --json FLAGS`, whose exit code must follow from its findings.
    #[track_caller]
    pub fn report(&self, flags: &str) -> Value {
        let ran = self.fact(&format!("verify --json {flags}"));
        let report = ran.json();
        let fails =
            |finding: &Value| finding["severity"] == "error" && finding["introduced"] != false;
        ran.exits(
            report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .any(fails)
                .into(),
        );
        report
    }

    /// Each distinct finding, as "FACT-002 rate", sorted.
    #[track_caller]
    pub fn findings(&self, flags: &str) -> Vec<String> {
        let report = self.report(flags);
        let word = |finding: &Value| {
            format!(
                "{} {}",
                finding["rule"].as_str().unwrap(),
                finding["fact"].as_str().unwrap_or("-")
            )
        };
        let found: std::collections::BTreeSet<_> = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(word)
            .collect();
        found.into_iter().collect()
    }

    /// Asserts exactly these findings at `HEAD`.
    #[track_caller]
    pub fn finds(&self, wanted: &[&str]) {
        assert_eq!(self.findings(""), wanted, "{}", self.fact("verify").text());
    }

    /// Each fact at `HEAD`, as "rate fresh".
    #[track_caller]
    pub fn statuses(&self) -> Vec<String> {
        let word = |fact: &Value| {
            format!(
                "{} {}",
                fact["id"].as_str().unwrap(),
                fact["status"].as_str().unwrap()
            )
        };
        self.report("")["facts"]
            .as_array()
            .unwrap()
            .iter()
            .map(word)
            .collect()
    }

    /// The value of a fact that must be fresh.
    #[track_caller]
    pub fn value(&self, name: &str) -> String {
        self.fact(&format!("get {name}"))
            .ok()
            .stdout
            .trim_end()
            .to_owned()
    }

    /// Asserts that the command exits 2 saying `cause`, and changes neither the ledger nor a file.
    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) -> Ran {
        let state = || {
            (
                self.ledger(),
                self.sh("git status --porcelain; git diff").stdout,
            )
        };
        let before = state();
        let ran = self.fact(line).exits(2).says(cause);
        assert_eq!(state(), before, "{line} wrote something");
        ran
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.command, self.text());
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.text().contains(words),
            "{} did not say {words:?}:\n{}",
            self.command,
            self.text()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(
            !self.text().contains(words),
            "{} said {words:?}:\n{}",
            self.command,
            self.text()
        );
        self
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{}: {error}\n{}", self.command, self.text()))
    }
}

/// Whether a test that needs `program` can run. In CI, which installs it, it must.
pub fn has_program(program: &str) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&folders).any(|folder| folder.join(program).is_file());
    if !found {
        skip(&format!("{program} is not installed"));
    }
    found
}

/// Says why a test, or part of one, does not run. In CI nothing may be left out, so there it fails.
pub fn skip(why: &str) {
    let in_ci = std::env::var("CI").is_ok_and(|ci| ci == "true");
    assert!(!in_ci, "CI must run every test, but {why}; see .ci/run");
    // The harness hides what `eprintln!` prints in a test that passes.
    let _ = writeln!(std::io::stderr(), "skipped: {why}");
}
