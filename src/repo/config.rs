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

    /// Where git looks for hooks.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let folder = self.git(["rev-parse", "--git-path", "hooks"]).run()?;
        Ok(self.root.as_ref().unwrap_or(&self.git_dir).join(folder))
    }

    /// The user's editor, as a shell command.
    pub fn editor(&self) -> Result<String> {
        self.git(["var", "GIT_EDITOR"]).run()
    }
}
