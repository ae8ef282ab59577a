//! The hook, the remotes, the agent's settings and the manual.

use std::process::{self, Stdio};

use super::Diagnosis;
use crate::agent::adapters::{AGENTS, CLAUDE};
use crate::agent::{install, settings, setup};
use crate::command::Command;
use crate::hook::Listing;
use crate::hook::install::{Hook, HookState};
use crate::ledger::notes;
use crate::repo::Repo;
use crate::sync::{self, Peer};
use crate::text::{brief, quoted, visible};
use crate::{Error, Result};

pub fn hook(repo: &Repo) -> Result<Vec<Diagnosis>> {
    let hook = Hook::find(repo)?;
    let mut found = vec![match checker(repo, &hook) {
        Ok(what) => Diagnosis::ok("hook", format!("{what} checks each push")),
        Err(problem) => Diagnosis::warning("hook", problem.within("pushes are not checked")),
    }];
    if hook.has_lost_earlier() {
        let earlier = hook.earlier();
        let problem = Error::new(format!(
            "your earlier hook, {}, no longer runs",
            visible(&earlier.to_string_lossy())
        ));
        found.push(Diagnosis::warning(
            "hook",
            match hook.state {
                HookState::Ours | HookState::Absent => problem.suggest("", Command::Init),
                _ => problem.with_help(
                    "call it from the hook that git runs now, under another name, or delete it",
                ),
            },
        ));
    }
    Ok(found)
}

/// What checks each push, or why nothing does.
fn checker(repo: &Repo, hook: &Hook) -> Result<String> {
    let path = hook.path.to_string_lossy();
    let shown = visible(&path);
    let init = |message: String| Error::new(message).suggest("", Command::Init);
    Err(match &hook.state {
        HookState::Absent => init("there is no pre-push hook".into()),
        HookState::Foreign => init(format!("{shown} does not run git fact")),
        HookState::Configured(name) => {
            return Ok(format!("hook.{} in git's settings", brief(name)));
        }
        HookState::Ours if hook.is_damaged() => init(format!("{shown} has been changed")),
        HookState::Ours if hook.is_switched_off(repo) => {
            init(format!("{shown} is not turned on for this clone"))
        }
        HookState::Called(Listing::Broken(why)) => {
            Error::new(format!("{shown} calls git fact, but {why}")).with_help("fix the script")
        }
        HookState::Ours | HookState::Called(_) if hook.is_executable() => return Ok(shown.into()),
        HookState::Ours | HookState::Called(_) => Error::new(format!("{shown} is not executable"))
            .with_help(format!("chmod +x {}", quoted(&path))),
        HookState::Managed {
            manager,
            file,
            listing,
            active,
        } => {
            let unlisted =
                |message| Error::new(message).suggest("print the right lines", Command::Init);
            let (name, shown) = (manager.name(), visible(file));
            match (listing, manager.skipping_variable()) {
                (Listing::Absent, _) => unlisted(format!("{shown} does not run git fact")),
                (Listing::Broken(why), _) => {
                    unlisted(format!("{shown} has git fact's hook, but {why}"))
                }
                _ if !active => Error::new(format!("git does not run {name} on a push"))
                    .with_help(manager.activation(file)),
                (_, Some(variable)) => {
                    Error::new(format!("${variable} makes {name} skip the hook"))
                        .with_help(format!("unset {variable}"))
                }
                (_, None) => return Ok(name.into()),
            }
        }
    })
}

pub fn remotes(repo: &Repo) -> Result<Vec<Diagnosis>> {
    let (mut found, synced) = (Vec::new(), sync::synced_remotes(repo)?);
    if repo.remotes().is_empty() {
        let message = "there is no remote, so the ledger stays in this clone";
        found.push(Diagnosis::ok("remote", message));
    } else if synced.is_empty() {
        let problem =
            Error::new("the remote's ledger has never been fetched, so facts may be missing");
        found.push(Diagnosis::error(
            "remote",
            problem.with_ways(crate::workspace::unfetched().help().to_vec()),
        ));
    }
    for remote in repo.remotes() {
        let (shown, key) = (brief(&remote), format!("remote.{remote}.fetch"));
        let refspecs = repo.config_all(&key);
        for refspec in refspecs.iter().filter(|it| overwrites_ledger(it)) {
            let problem = Error::new(format!(
                "{} makes `git fetch {shown}` overwrite entries that are not published yet",
                brief(refspec)
            ));
            let help = format!(
                "git config --unset --fixed-value {} {}, and name the other refs that you fetch",
                quoted(&key),
                quoted(refspec)
            );
            found.push(Diagnosis::error("refspec", problem.with_help(help)));
        }
        if !synced.contains(&remote) {
            continue;
        }
        let needs_sync = |name, message: String| {
            let remote = remote.as_str().into();
            let problem = Error::new(message).suggest("", Command::SyncWith { remote });
            Diagnosis::warning(name, problem)
        };
        found.push(if notes::is_fetched_by_git(repo, &remote) {
            let message = format!("`git pull` brings the ledger of {shown}");
            Diagnosis::ok("refspec", message)
        } else {
            let message = format!("`git pull` does not bring the ledger of {shown}");
            needs_sync("refspec", message)
        });
        let unpublished = sync::unpublished(repo, &Peer::remote(&remote))?.len();
        found.push(if unpublished == 0 {
            let message = format!("{shown} had every entry when it was last fetched");
            Diagnosis::ok("published", message)
        } else {
            let message = format!("{} not pushed to {shown} yet", sync::entries(unpublished));
            needs_sync("published", message)
        });
    }
    Ok(found)
}

/// Whether a fetch refspec is forced, and has the local ledger among its destinations.
fn overwrites_ledger(refspec: &str) -> bool {
    let destination = refspec
        .strip_prefix('+')
        .and_then(|forced| forced.split_once(':'));
    destination.is_some_and(|(_, to)| match to.split_once('*') {
        Some((start, end)) => notes::LOCAL
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => to == notes::LOCAL,
    })
}

/// Where the guard is installed, and the agent's own deny rules.
pub fn agent(repo: &Repo) -> Vec<Diagnosis> {
    let Ok(root) = repo.root() else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for agent in AGENTS {
        found.extend(match setup::examine(root, agent) {
            Ok(file) => file
                .map(|file| Diagnosis::ok("agent", format!("{} runs the guard", visible(&file)))),
            Err(problem) => Some(Diagnosis::warning("agent", problem)),
        });
    }
    for file in setup::files(root, &CLAUDE) {
        let name = file.strip_prefix(root).unwrap_or(&file).to_string_lossy();
        let rules = install::text_of(&file).and_then(|text| settings::deny_rules(&text));
        found.extend(rules.unwrap_or_default().iter().map(|rule| {
            let message = format!(
                "{} denies {}, whatever the policy says",
                visible(&name),
                visible(rule)
            );
            Diagnosis::ok("agent", message)
        }));
    }
    found
}

/// The page that `git fact --help` would show.
pub fn manual_page() -> Option<std::path::PathBuf> {
    let mut man = process::Command::new("man");
    let found = man.args(["-w", "git-fact"]).stdin(Stdio::null()).output();
    let printed = String::from_utf8(found.ok()?.stdout).ok()?;
    // The stand-in for `man` in minimal images succeeds, and prints advice instead of a path.
    let path = printed.lines().find(|line| line.contains("git-fact"))?;
    Some(path.into())
}

pub fn manual() -> Diagnosis {
    let short = Command::Help { command: None };
    if cfg!(windows) {
        return Diagnosis::ok(
            "manual",
            format!("Git for Windows has no man: use `{short}`"),
        );
    }
    if manual_page().is_some() {
        return Diagnosis::ok("manual", "`git fact --help` finds the man page");
    }
    let problem = Error::new(format!(
        "`git fact --help` needs the man page, which is not installed; `{short}` works without it"
    ));
    Diagnosis::warning("manual", problem.suggest("", Command::ManInstall))
}
