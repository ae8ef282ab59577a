//! Programs that own a project's hooks, and would overwrite one installed behind their back.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::calls::{self, Listing};
use crate::text::quoted;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manager {
    Husky,
    Lefthook,
    PreCommit,
}

const LEFTHOOK_RUN: &str = "git fact hook pre-push {1} # {files}";
const LEFTHOOK_FILES: [&str; 10] = [
    "lefthook.yml",
    "lefthook.yaml",
    "lefthook.toml",
    "lefthook.json",
    ".lefthook.yml",
    ".lefthook.yaml",
    ".lefthook.toml",
    ".lefthook.json",
    ".config/lefthook.yml",
    "lefthook-local.yml",
];

impl Manager {
    const ALL: [Self; 3] = [Self::Husky, Self::Lefthook, Self::PreCommit];

    /// The one that wrote `hook`, the pre-push hook in `folder`, or else one that the project has settings for.
    pub(super) fn detect(root: &Path, folder: &Path, hook: &str) -> Option<Self> {
        let wrote = |manager: &Self| manager.wrote(folder, hook);
        let is_used = |manager: &Self| match manager {
            Self::Husky => root.join(".husky").is_dir(),
            _ => manager.files(root, folder).iter().any(|file| file.exists()),
        };
        (Self::ALL.into_iter().find(wrote)).or_else(|| Self::ALL.into_iter().find(is_used))
    }

    /// Whether git will hand a push to it.
    pub(super) fn wrote(self, folder: &Path, hook: &str) -> bool {
        match self {
            Self::Husky => husky_folder(folder).is_some(),
            Self::Lefthook => hook.contains("call_lefthook"),
            Self::PreCommit => hook.contains("hook-impl"),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Husky => "husky",
            Self::Lefthook => "lefthook",
            Self::PreCommit => "pre-commit",
        }
    }

    /// The files that it reads, the usual one first. `folder` is where git looks for hooks.
    pub(super) fn files(self, root: &Path, folder: &Path) -> Vec<PathBuf> {
        match self {
            Self::Husky => vec![
                husky_folder(folder)
                    .unwrap_or(&root.join(".husky"))
                    .join("pre-push"),
            ],
            Self::Lefthook => LEFTHOOK_FILES.map(|file| root.join(file)).into(),
            Self::PreCommit => vec![root.join(".pre-commit-config.yaml")],
        }
    }

    pub(super) fn listing(self, root: &Path, file: &str, text: &str) -> Listing {
        match self {
            // husky runs its scripts with `sh -e`.
            Self::Husky => calls::in_script(text, true),
            Self::Lefthook => calls::in_lefthook(root, file, text),
            Self::PreCommit => calls::in_pre_commit(file, text),
        }
    }

    /// What to add to its file, which is `file` from the root.
    pub fn lines(self, file: &str) -> String {
        match self {
            Self::Husky => "git fact hook pre-push \"$@\"\n".into(),
            Self::Lefthook if file.ends_with(".toml") => format!(
                "[pre-push.commands.git-fact]\nrun = '{LEFTHOOK_RUN}'\nuse_stdin = true\nfiles = 'echo {file}'\n"
            ),
            Self::Lefthook if file.ends_with(".json") => {
                let job = json!({ "run": LEFTHOOK_RUN, "use_stdin": true, "files": format!("echo {file}") });
                format!(
                    "{:#}\n",
                    json!({ "pre-push": { "commands": { "git-fact": job } } })
                )
            }
            Self::Lefthook => format!(
                "pre-push:
  commands:
    git-fact:
      run: '{LEFTHOOK_RUN}'
      use_stdin: true
      # Any file will do: with none, lefthook skips a push of another branch than HEAD.
      files: echo {file}
"
            ),
            Self::PreCommit => concat!(
                "repos:\n",
                "  - repo: local\n",
                "    hooks:\n",
                "      - id: git-fact\n",
                "        name: git fact\n",
                "        entry: git fact hook pre-push\n",
                "        language: system\n",
                "        stages: [pre-push]\n",
                "        always_run: true\n",
                "        pass_filenames: false\n",
                "        verbose: true\n",
            )
            .into(),
        }
    }

    /// What makes git run it on a push, from the root.
    pub fn activation(self, file: &str) -> String {
        match (self, file.rsplit_once('/')) {
            (Self::Husky, Some((folder, _))) if folder != ".husky" => {
                format!("npx husky {}", quoted(folder))
            }
            (Self::Husky, _) => "npx husky".into(),
            (Self::Lefthook, _) => "lefthook install".into(),
            (Self::PreCommit, _) => "pre-commit install --hook-type pre-push".into(),
        }
    }

    /// The variable of this process's environment that makes it skip our hook, if there is one.
    pub fn skipping_variable(self) -> Option<&'static str> {
        let switches: &[(&str, &str)] = match self {
            Self::Husky => &[("HUSKY", "0")],
            Self::Lefthook => &[
                ("LEFTHOOK", "0"),
                ("LEFTHOOK", "false"),
                ("LEFTHOOK_EXCLUDE", "git-fact"),
            ],
            Self::PreCommit => &[("SKIP", "git-fact"), ("SKIP", "git-fact-system")],
        };
        let is_set = |(name, off): &&(&str, &str)| {
            std::env::var(name).is_ok_and(|list| list.split(',').any(|it| it.trim() == *off))
        };
        switches.iter().find(is_set).map(|(name, _)| *name)
    }
}

/// Where husky looks for the project's scripts, if `hooks` is its folder. It may have any name and
/// be at any depth.
fn husky_folder(hooks: &Path) -> Option<&Path> {
    if hooks.ends_with(".husky/_") || hooks.ends_with("_") && hooks.join("h").is_file() {
        hooks.parent()
    } else {
        hooks.ends_with(".husky").then_some(hooks)
    }
}
