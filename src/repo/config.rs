//! Git's settings: read through gix, written through git.

use std::path::PathBuf;

use super::Repo;
use crate::Result;

impl Repo {
    pub fn config(&self, key: &str) -> Option<String> {
        self.gix()
            .config_snapshot()
            .string(key)
            .map(|value| value.to_string())
    }

    pub(super) fn config_is_on(&self, key: &str) -> bool {
        self.gix().config_snapshot().boolean(key) == Some(true)
    }

    /// Every value of a key that may be given several times.
    pub fn config_all(&self, key: &str) -> Vec<String> {
        let values = self.gix().config_snapshot().plumbing().strings(key);
        values.iter().flatten().map(ToString::to_string).collect()
    }

    /// In this clone's own config, puts `value` in place of the values of `key` that match `regex`.
    pub fn replace_config(&self, key: &str, regex: &str, value: &str) -> Result<()> {
        let args = ["config", "--local", "--replace-all", key, value, regex];
        self.git(args).run().map(drop)
    }

    pub fn unset_config(&self, key: &str, regex: &str) -> Result<()> {
        let args = ["config", "--local", "--unset-all", key, regex];
        self.git(args).run().map(drop)
    }

    pub fn remotes(&self) -> Vec<String> {
        let names = self.gix().remote_names();
        names.iter().map(ToString::to_string).collect()
    }

    /// Where git keeps `name`, such as `hooks`, which the config or the environment may have moved.
    pub fn git_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.git(["rev-parse", "--git-path", name]).run()?;
        Ok(self.top().join(path))
    }

    /// The user's editor, as a shell command.
    pub fn editor(&self) -> Result<String> {
        self.git(["var", "GIT_EDITOR"]).run()
    }
}
