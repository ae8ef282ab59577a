//! Runs `git`, for what gix cannot do: the network, reftable, and writing config.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::Repo;
use crate::error::Context;
use crate::{Error, Result};

/// A version of git, as its major and minor number.
type GitVersion = (u32, u32);

/// docs/install.md states it.
const OLDEST: GitVersion = (2, 30);
/// The exit status with which git refuses an option that it does not know.
const USAGE: i32 = 129;

pub(super) struct Git {
    command: Command,
    input: Vec<u8>,
    needs: (GitVersion, &'static str),
}

impl Repo {
    /// A call of `git ARGS…` in this repository.
    pub(super) fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Git {
        // The caller's own may be relative to another directory.
        let mut git = Git::in_folder(self.top(), args).env("GIT_DIR", &self.git_dir);
        if let Some(root) = &self.root {
            git = git.env("GIT_WORK_TREE", root);
        }
        // Only `sync` may use the network, and it asks for objects by name.
        git.env("GIT_NO_LAZY_FETCH", "1")
    }

    /// The `sh` that git itself would use, which on Windows is the one that it ships.
    pub fn shell() -> &'static OsStr {
        gix::path::env::shell()
    }
}

impl Git {
    pub fn new(command: Command) -> Self {
        Self {
            command,
            input: Vec::new(),
            needs: (OLDEST, "git fact"),
        }
    }

    /// A call that finds the repository as the user's own would.
    pub fn in_folder<S: AsRef<OsStr>>(folder: &Path, args: impl IntoIterator<Item = S>) -> Self {
        let mut command = Command::new("git");
        command.args(args).current_dir(folder);
        Self::new(command)
    }

    #[must_use]
    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// For a call with an option that is newer than the oldest git. `what` names its purpose.
    #[must_use]
    pub fn needs(mut self, version: GitVersion, what: &'static str) -> Self {
        self.needs = (version, what);
        self
    }

    /// Whatever its exit status, unless git is too old for the call.
    pub fn output(mut self) -> Result<Output> {
        self.command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = self.command.spawn().context(|| "cannot run git")?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin.filter(|_| !self.input.is_empty()) {
                // If git stops reading, its exit status says why.
                scope.spawn(move || stdin.write_all(&self.input));
            }
            child.wait_with_output().context(|| "cannot run git")
        })?;
        let (needed @ (major, minor), what) = self.needs;
        if output.status.code() == Some(USAGE)
            && let Some(found) = installed().filter(|found| *found < needed)
        {
            return Err(Error::could_not_look(format!(
                "{what} needs git {major}.{minor} or newer, and this is git {}.{}",
                found.0, found.1
            ))
            .with_help("upgrade git"));
        }
        Ok(output)
    }

    /// What `consume` makes of output that may be too large to hold.
    pub fn stream<T>(mut self, consume: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> Result<T> {
        self.command.stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = self.command.spawn().context(|| "cannot run git")?;
        let made = consume(&mut child.stdout.take().expect("it is piped"));
        match child.wait().context(|| "cannot run git")? {
            status if status.success() => made.context(|| "cannot read git's output"),
            status => Err(Error::could_not_look(format!("git failed ({status})"))),
        }
    }

    /// What it printed, or git's own reason for failing.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let output = self.output()?;
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(failure(&output)),
        }
    }

    /// The same as text, without the last line end.
    pub fn run(self) -> Result<String> {
        self.bytes().map(|bytes| text(&bytes))
    }

    /// The same, for a command that says "there is none" by exiting with 1.
    pub fn ask(self) -> Result<Option<String>> {
        let output = self.output()?;
        match output.status.code() {
            Some(0) => Ok(Some(text(&output.stdout))),
            Some(1) => Ok(None),
            _ => Err(failure(&output)),
        }
    }
}

pub(super) fn text(printed: &[u8]) -> String {
    String::from_utf8_lossy(printed).trim_end().to_owned()
}

pub(super) fn failure(output: &Output) -> Error {
    Error::could_not_look(text(&output.stderr)).within("git failed")
}

pub(super) fn installed() -> Option<GitVersion> {
    let printed = Command::new("git").arg("--version").output().ok()?.stdout;
    let number = str::from_utf8(&printed).ok()?.split_whitespace().nth(2)?;
    let mut parts = number.split('.').map(|part| part.parse().ok());
    Some((parts.next()??, parts.next()??))
}
