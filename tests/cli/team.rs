//! A bare remote and its clones, for the tests of what passes between them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::{BINARY, Repo, World};

/// A bare remote, and a clone that has published `rate` to it.
pub fn team() -> (Repo, Repo) {
    team_of(&[])
}

pub fn team_of(flags: &[&str]) -> (Repo, Repo) {
    let world = World::new();
    let origin = world.init("origin.git", &[&["--bare"], flags].concat());
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let work = world.init("work", flags).price();
    work.git(&["remote", "add", "origin", &origin.url()]);
    work.git(&["push", "-qu", "origin", "main"]);
    work.fact("sync").ok().says("origin: sent 1 entry");
    (origin, work)
}

/// A line as docs/format.md defines it, from the fields after `entry`.
pub fn sealed(version: u32, rest: &str) -> String {
    let hash = blake3::hash(rest.as_bytes());
    format!(r#"{{"v":{version},"entry":"b3:{hash}",{rest}"#)
}

/// A line that a later version wrote.
pub fn newer_line() -> String {
    sealed(3, r#""op":"attest"}"#)
}

/// Takes every note away with plain git.
pub const REMOVE_NOTES: &str =
    "git notes --ref=facts list | cut -d' ' -f2 | git notes --ref=facts remove --stdin";

/// `work` on each of `0..count`, all at once.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(count), &work);
    std::thread::scope(|scope| {
        let spawn = |at| {
            scope.spawn(move || {
                start.wait();
                work(at)
            })
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    })
}

impl Repo {
    pub fn cloned(&self, name: &str, flags: &[&str]) -> Repo {
        self.world.clone_of(self, name, flags)
    }

    /// A clone that has run `sync --no-push`.
    pub fn synced(&self, name: &str, flags: &[&str]) -> Repo {
        let clone = self.cloned(name, flags);
        clone.fact("sync --no-push").ok();
        clone
    }

    /// Adds a fact that rests on no file.
    pub fn claim(&self, name: &str) {
        self.fact(&format!(
            "add {name} 1 --source external:desk --method asked"
        ))
        .ok();
    }

    /// The lines of `refs/notes/facts` itself, as plain git sees them.
    pub fn note_lines(&self) -> BTreeSet<String> {
        let lines = self.run("git", &["grep", "-h", "", "refs/notes/facts", "--"], "");
        lines.stdout.lines().map(str::to_owned).collect()
    }

    /// The names in those lines, sorted.
    pub fn noted(&self) -> Vec<String> {
        let name = |line: &String| {
            let entry: serde_json::Value = serde_json::from_str(line).unwrap();
            entry["id"].as_str().unwrap().to_owned()
        };
        let names: BTreeSet<_> = self.note_lines().iter().map(name).collect();
        names.into_iter().collect()
    }

    /// Whether any object that a ref of the ledger reaches holds `text`.
    pub fn reaches(&self, text: &str) -> bool {
        let objects =
            "git rev-list --objects --glob=refs/notes | cut -d' ' -f1 | git cat-file --batch";
        self.sh(objects).ok().stdout.contains(text)
    }

    /// Writes an executable shell script.
    pub fn script(&self, name: &str, body: &str) {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        self.run("chmod", &["+x", name], "").ok();
    }

    /// `git push FLAGS`, whatever its exit code.
    pub fn push(&self, flags: &str) -> crate::support::Ran {
        self.sh(&format!("git push {flags}"))
    }

    /// Appends `line` to the note on the blob `fact:NAME`, with plain git.
    pub fn plant(&self, name: &str, line: &str) {
        let blob = self.run(
            "git",
            &["hash-object", "-w", "--stdin"],
            format!("fact:{name}\n"),
        );
        let args = [
            "notes",
            "--ref=facts",
            "append",
            "-F",
            "-",
            blob.stdout.trim(),
        ];
        self.run("git", &args, line).ok();
    }

    /// The same place, where the shell runs `body` before each `git` that is started.
    pub fn before_git(&self, body: &str) -> Repo {
        let (home, ours) = (self.world.home(), Path::new(BINARY).parent().unwrap());
        home.script(
            "wrapper/git",
            &format!("PATH=${{PATH#*:}}\n{body}\nexec git \"$@\""),
        );
        let (wrapper, rest) = (home.path.join("wrapper"), std::env::var("PATH").unwrap());
        self.with_env(
            "PATH",
            &format!("{}:{}:{rest}", wrapper.display(), ours.display()),
        )
    }

    /// Appends a line to the note on `HEAD:config.json` with plain git.
    pub fn scribble(&self, line: &str) {
        self.git(&[
            "notes",
            "--ref=facts",
            "append",
            "-m",
            line,
            "HEAD:config.json",
        ]);
    }
}
