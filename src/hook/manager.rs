//! Programs that own a project's hooks, and would overwrite one installed behind their back.

use std::path::{Path, PathBuf};

use super::calls::{self, Listing};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manager {
    Husky,
    Lefthook,
    PreCommit,
}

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

    pub(super) fn listing(self, file: &str, text: &str) -> Listing {
        match self {
            // husky runs its scripts with `sh -e`.
            Self::Husky => calls::in_script(text, true),
            Self::Lefthook => calls::in_lefthook(file, text),
            Self::PreCommit => calls::in_pre_commit(file, text),
        }
    }

    /// What to add to its file, which is `file` from the root.
    pub fn lines(self, file: &str) -> String {
        match self {
            Self::Husky => "git fact hook pre-push \"$@\"\n".into(),
            Self::Lefthook => format!(
                "pre-push:
  commands:
    git-fact:
      run: 'git fact hook pre-push {{1}} # {{files}}'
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

    /// What makes git run it on a push.
    pub fn activation(self) -> &'static str {
        match self {
            Self::Husky => "npx husky",
            Self::Lefthook => "lefthook install",
            Self::PreCommit => "pre-commit install --hook-type pre-push",
        }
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
