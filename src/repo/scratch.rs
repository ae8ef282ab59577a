//! A throwaway repository, which none of the user's settings reach.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use super::git::Git;
use crate::Result;
use crate::error::Context;

pub struct Scratch<'a>(pub(super) &'a Path);

impl<'a> Scratch<'a> {
    pub fn init(folder: &'a Path) -> Result<Self> {
        let scratch = Self(folder);
        scratch.git(&["init", "--quiet"]).run()?;
        Ok(scratch)
    }

    pub fn set(&self, key: &str, value: &str) -> Result<()> {
        self.git(&["config", key, value]).run().map(drop)
    }

    pub(super) fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        let written = std::fs::create_dir_all(path.parent().unwrap_or(self.0))
            .and_then(|()| std::fs::write(&path, text));
        written.context(|| format!("cannot write {}", path.display()))
    }

    /// Writes `files`, and commits the whole work tree.
    pub fn commit(&self, files: &[(&str, &str)]) -> Result<()> {
        for (name, text) in files {
            self.write(name, text)?;
        }
        self.git(&["add", "--all"]).run()?;
        self.git(&["commit", "--quiet", "-m", "Change"])
            .run()
            .map(drop)
    }

    /// `program`, ready to run there.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"GIT_") {
                command.env_remove(name);
            }
        }
        command
            .current_dir(self.0)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", self.0.join(".git/no-such-file"));
        command
    }

    pub(super) fn git(&self, args: &[impl AsRef<OsStr>]) -> Git {
        let mut command = self.command("git");
        command.args(args);
        Git::new(command)
    }
}
