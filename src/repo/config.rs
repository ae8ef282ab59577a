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

    pub fn config_is_on(&self, key: &str) -> bool {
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

    /// The name and command of each hook that git's settings give `event`, which git 2.54 was the
    /// first to run.
    pub fn configured_hooks(&self, event: &str) -> Vec<(String, String)> {
        let config = self.gix().config_snapshot();
        let sections = config
            .plumbing()
            .sections_by_name("hook")
            .into_iter()
            .flatten();
        let names = sections.filter_map(|it| Some(it.header().subsection_name()?.to_string()));
        let is_on =
            |name: &str| config.boolean(format!("hook.{name}.enabled").as_str()) != Some(false);
        let hooks = names.filter_map(|name| {
            let events = self.config_all(&format!("hook.{name}.event"));
            // An empty value clears those before it.
            let mut events = events.iter().rev().take_while(|it| !it.is_empty());
            let command = self.config(&format!("hook.{name}.command"))?;
            (events.any(|it| it == event) && is_on(&name) && is_on(event))
                .then_some((name, command))
        });
        hooks
            .filter(|_| super::git::installed() >= Some((2, 54)))
            .collect()
    }

    /// The top of the main work tree, and of each linked one.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        let main = self
            .common_dir
            .parent()
            .filter(|_| self.common_dir.ends_with(".git"));
        let linked = self.gix().worktrees().unwrap_or_default();
        let linked = linked.iter().filter_map(|tree| tree.base().ok());
        let mut all: Vec<_> = linked
            .chain(main.map(Into::into))
            .chain(self.root.clone())
            .collect();
        all.sort();
        all.dedup();
        all
    }

    /// The user's editor, as a shell command.
    pub fn editor(&self) -> Result<String> {
        self.git(["var", "GIT_EDITOR"]).run()
    }
}
