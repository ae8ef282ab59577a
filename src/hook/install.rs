//! Puts the pre-push hook in place beside whatever is there, and takes it away again.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Manager;
use crate::command::Command;
use crate::error::Context;
use crate::repo::Repo;
use crate::text::{quoted, visible};
use crate::{Error, Result};

const SCRIPT: &str = include_str!("../../.githooks/pre-push");
/// In the script of every version.
const SIGNATURE: &str = "# git-fact's pre-push hook";

/// What stands where git looks for the pre-push hook.
#[derive(Debug)]
pub struct Hook {
    pub path: PathBuf,
    pub state: HookState,
}

#[derive(Debug, Clone, PartialEq)]
pub enum HookState {
    Absent,
    /// Someone else's hook, which does not run ours.
    Foreign,
    /// Our script, though it may be an older one.
    Ours,
    /// The user's own script runs `git fact hook pre-push`.
    Called,
    Managed {
        manager: Manager,
        /// The manager's file, from the root.
        file: &'static str,
        /// Whether that file runs ours.
        listed: bool,
        /// Whether git runs the manager.
        active: bool,
    },
}

impl Hook {
    pub fn find(repo: &Repo) -> Result<Self> {
        let top = repo.root().unwrap_or(repo.common_dir());
        let folder = repo.git_path("hooks")?;
        let path = folder.join("pre-push");
        let text = read(&path);
        let state = if text.contains(SIGNATURE) {
            HookState::Ours
        } else if calls_us(&text) {
            HookState::Called
        } else if let Some(manager) = Manager::detect(top, &folder, &text) {
            let mut files = manager.files().iter().copied();
            let listing = files.clone().find(|file| calls_us(&read(&top.join(file))));
            let existing = files.find(|file| top.join(file).exists());
            HookState::Managed {
                manager,
                file: listing.or(existing).unwrap_or(manager.files()[0]),
                listed: listing.is_some(),
                active: manager.wrote(&folder, &text) && path.exists(),
            }
        } else if path.symlink_metadata().is_ok() {
            HookState::Foreign
        } else {
            HookState::Absent
        };
        Ok(Self { path, state })
    }

    /// Where the hook that was there before ours is kept.
    pub fn earlier(&self) -> PathBuf {
        self.path.with_extension("before-fact")
    }

    /// Git skips a hook that is not executable.
    pub fn is_executable(&self) -> bool {
        #[cfg(unix)]
        return self.path.metadata().is_ok_and(|metadata| {
            std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0
        });
        #[cfg(not(unix))]
        self.path.exists()
    }

    /// Whether it changed anything. A manager's hooks and the user's own call are left alone.
    pub fn install(&self, repo: &Repo) -> Result<bool> {
        // A checkout of this project may have given the script CRLF, which no shell reads.
        let script = SCRIPT.replace('\r', "");
        match self.state {
            HookState::Called | HookState::Managed { .. } => return Ok(false),
            HookState::Ours if self.is_executable() => {
                if read(&self.path) == script || self.is_tracked(repo)? {
                    return Ok(false);
                }
            }
            HookState::Ours | HookState::Absent | HookState::Foreign => {}
        }
        let doing = || format!("cannot write {}", self.path.display());
        let folder = self.path.parent().unwrap_or(&self.path);
        std::fs::create_dir_all(folder)
            .context(doing)
            .map_err(|error| {
                error.with_help(
                    "`git config --show-origin core.hooksPath` shows where hooks are looked for",
                )
            })?;
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o777));
        let mut file = builder.tempfile_in(folder).context(doing)?;
        file.write_all(script.as_bytes()).context(doing)?;
        if self.state == HookState::Foreign {
            self.move_aside()?;
        }
        file.persist(&self.path).context(doing)?;
        Ok(true)
    }

    fn move_aside(&self) -> Result<()> {
        let earlier = self.earlier();
        if earlier.symlink_metadata().is_ok()
            && std::fs::read(&earlier).ok() != std::fs::read(&self.path).ok()
        {
            let [path, earlier] = [&self.path, &earlier].map(|path| path.to_string_lossy());
            return Err(Error::new(format!(
                "{} and {} are two different hooks, and only one can be kept beside ours",
                visible(&path),
                visible(&earlier)
            ))
            .suggest(
                format!(
                    "merge them into the first, `rm {}`, and run",
                    quoted(&earlier)
                ),
                Command::Init,
            ));
        }
        std::fs::rename(&self.path, &earlier)
            .context(|| format!("cannot move {}", self.path.display()))
    }

    /// Puts back the hook that was there before. False if ours is not there, or is the project's own file.
    pub fn remove(&self, repo: &Repo) -> Result<bool> {
        if self.state != HookState::Ours || self.is_tracked(repo)? {
            return Ok(false);
        }
        let removed = match self.earlier().symlink_metadata() {
            Ok(_) => std::fs::rename(self.earlier(), &self.path),
            Err(_) => std::fs::remove_file(&self.path),
        };
        removed.context(|| format!("cannot remove {}", self.path.display()))?;
        Ok(true)
    }

    /// Whether the committed file is our script.
    fn is_tracked(&self, repo: &Repo) -> Result<bool> {
        let Some(inside) = repo
            .root()
            .ok()
            .and_then(|root| self.path.strip_prefix(root).ok())
        else {
            return Ok(false);
        };
        let staged = repo.staged_content(&inside.to_string_lossy().replace('\\', "/"))?;
        Ok(staged.is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains(SIGNATURE)))
    }
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

fn calls_us(text: &str) -> bool {
    let mut lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    lines.any(|line| line.contains("fact hook pre-push") || line.contains("id: git-fact"))
}
