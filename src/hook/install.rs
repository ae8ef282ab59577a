//! Puts the pre-push hook in place beside whatever is there, and takes it away again.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::{Listing, Manager, calls};
use crate::command::Command;
use crate::error::Context;
use crate::repo::Repo;
use crate::text::{quoted, visible};
use crate::{Error, Result};

const SCRIPT: &str = include_str!("../../.githooks/pre-push");
/// In the script of every version.
const SIGNATURE: &str = "# git-fact's pre-push hook";
/// The setting by which a clone turns on a hook that other repositories share.
const SWITCH: &str = "fact.hook";

/// What stands where git looks for the pre-push hook.
#[derive(Debug)]
pub struct Hook {
    pub path: PathBuf,
    pub state: HookState,
    /// Whether it is outside the repository, as under a global `core.hooksPath`.
    pub is_shared: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum HookState {
    Absent,
    /// Someone else's hook, which does not run ours.
    Foreign,
    /// Our script, though it may be an older one.
    Ours,
    /// The user's own script runs `git fact hook pre-push`.
    Called(Listing),
    /// Git's own `hook.NAME.command` runs it.
    Configured(String),
    Managed {
        manager: Manager,
        /// The manager's file, from the root.
        file: String,
        /// Whether that file runs ours.
        listing: Listing,
        /// Whether git runs the manager.
        active: bool,
    },
}

impl Hook {
    pub fn find(repo: &Repo) -> Result<Self> {
        let top = repo.root().unwrap_or(repo.common_dir());
        let folder = repo.git_path("hooks")?;
        let mut path = folder.join("pre-push");
        let mut text = read(&path);
        // `pre-commit install` renames the hook that it finds, and goes on running it.
        let renamed = folder.join("pre-push.legacy");
        if Manager::PreCommit.wrote(&folder, &text) && read(&renamed).contains(SIGNATURE) {
            (text, path) = (read(&renamed), renamed);
        }
        let mut configured = repo.configured_hooks("pre-push").into_iter();
        let state = if text.contains(SIGNATURE) {
            HookState::Ours
        } else if let Some((name, _)) =
            configured.find(|(_, it)| calls::in_script(it, false) == Listing::Working)
        {
            HookState::Configured(name)
        } else if let listing = calls::in_hook(&text, Manager::Husky.wrote(&folder, &text))
            && listing != Listing::Absent
        {
            HookState::Called(listing)
        } else if let Some(manager) = Manager::detect(top, &folder, &text) {
            let files = manager.files(top, &folder).into_iter().map(|file| {
                let name = file
                    .strip_prefix(top)
                    .unwrap_or(&file)
                    .to_string_lossy()
                    .replace('\\', "/");
                (
                    manager.listing(top, &name, &read(&file)),
                    file.exists(),
                    name,
                )
            });
            let (listing, _, file) = files
                .min_by_key(|(listing, exists, _)| (*listing == Listing::Absent, !exists))
                .expect("each manager has a file");
            HookState::Managed {
                manager,
                file,
                listing,
                active: manager.wrote(&folder, &text) && is_executable(&path),
            }
        } else if path.symlink_metadata().is_ok() {
            HookState::Foreign
        } else {
            HookState::Absent
        };
        let real = dunce::canonicalize(&folder).unwrap_or_else(|_| folder.clone());
        let mut own = repo.work_trees();
        own.extend([top, repo.common_dir()].map(Path::to_owned));
        // A link out of `.git/hooks` is this clone's own choice, and `..` may lead anywhere.
        let is_plain = !folder
            .components()
            .any(|part| part == std::path::Component::ParentDir);
        let is_shared = !own
            .iter()
            .any(|it| real.starts_with(it) || is_plain && folder.starts_with(it));
        Ok(Self {
            path,
            state,
            is_shared,
        })
    }

    /// Whether the script is ours, and has been changed so that it would let a push through.
    pub fn is_damaged(&self) -> bool {
        self.state == HookState::Ours
            && calls::in_hook(&read(&self.path), false) != Listing::Working
    }

    /// Whether our script is in a shared folder and passes this repository over.
    pub fn is_switched_off(&self, repo: &Repo) -> bool {
        read(&self.path).contains(SWITCH) && !repo.config_is_on(SWITCH)
    }

    /// Whether the user's earlier hook is still kept aside, though ours no longer runs it.
    pub fn has_lost_earlier(&self) -> bool {
        let is_renamed = self.path.ends_with("pre-push.legacy");
        self.earlier().exists()
            && (self.state != HookState::Ours
                || is_renamed && !read(&self.path).contains(".legacy"))
    }

    fn script(&self) -> String {
        // A checkout of this project may have given the script CRLF, which no shell reads.
        let script = SCRIPT.replace('\r', "");
        let check = "if ! command -v git-fact";
        let switch = format!(
            "# Other repositories use this folder too. `git fact init` turns the rest on for one.\n\
             [ \"$(git config --bool {SWITCH})\" = true ] || exit 0\n\n{check}"
        );
        if self.is_shared {
            script.replace(check, &switch)
        } else {
            script
        }
    }

    /// Where the hook that was there before ours is kept.
    pub fn earlier(&self) -> PathBuf {
        self.path.with_extension("before-fact")
    }

    pub fn is_executable(&self) -> bool {
        is_executable(&self.path)
    }

    /// Whether it changed anything. A manager's hooks and the user's own call are left alone.
    pub fn install(&self, repo: &Repo) -> Result<bool> {
        if !matches!(
            self.state,
            HookState::Ours | HookState::Absent | HookState::Foreign
        ) {
            return Ok(false);
        }
        let turns_on = self.is_shared && !repo.config_is_on(SWITCH);
        if turns_on {
            repo.replace_config(SWITCH, "", "true")?;
        }
        let script = self.script();
        if self.state == HookState::Ours
            && self.is_executable()
            && (read(&self.path) == script || !self.is_damaged() && self.is_tracked(repo)?)
        {
            return Ok(turns_on);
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
        if self.is_shared {
            // Other clones may rely on the script, so it is only turned off for this one.
            let was_on = !self.is_switched_off(repo);
            self.install(repo)?;
            repo.replace_config(SWITCH, "", "false")?;
            return Ok(was_on);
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

/// Git skips a hook that is not executable.
fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|metadata| {
        std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0
    });
    #[cfg(not(unix))]
    path.exists()
}
