//! Runs `git`, for what gix cannot do: the network, reftable, and writing config.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{Command, Output, Stdio};

use super::Repo;
use crate::error::Context;
use crate::{Error, Result};

pub struct Git {
    command: Command,
    input: Vec<u8>,
}

impl Repo {
    /// A call of `git ARGS…` in this repository.
    pub fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Git {
        let mut command = Command::new("git");
        command
            .args(args)
            .current_dir(self.root.as_ref().unwrap_or(&self.git_dir));
        // The caller's own may be relative to another directory.
        command.env("GIT_DIR", &self.git_dir);
        if let Some(root) = &self.root {
            command.env("GIT_WORK_TREE", root);
        }
        // Only `sync` may use the network, and it asks for objects by name.
        command.env("GIT_NO_LAZY_FETCH", "1");
        Git {
            command,
            input: Vec::new(),
        }
    }
}

impl Repo {
    /// The `sh` that git itself would use, which on Windows is the one that it ships.
    pub fn shell() -> &'static OsStr {
        gix::path::env::shell()
    }

    /// Runs git in `folder` with none of the user's settings, for a scratch repository.
    pub fn isolated(program: impl AsRef<OsStr>, folder: &std::path::Path) -> Command {
        let mut command = Command::new(program);
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
        {
            command.env_remove(name);
        }
        command
            .current_dir(folder)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", folder.join(".git/no-such-file"));
        command
    }
}

impl Git {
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

    /// Whatever its exit status.
    pub fn output(mut self) -> Result<Output> {
        self.command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = self.command.spawn().context(|| "cannot run git")?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin.filter(|_| !self.input.is_empty()) {
                // If git stops reading, its exit status says why.
                scope.spawn(move || stdin.write_all(&self.input));
            }
            child.wait_with_output().context(|| "cannot run git")
        })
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
    pub fn run(self) -> Result<String> {
        let output = self.output()?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if output.status.success() {
            Ok(text(&output.stdout))
        } else {
            Err(Error::could_not_look(text(&output.stderr)).within("git failed"))
        }
    }
}
