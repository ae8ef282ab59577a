//! The hook, the remotes, the agent's settings and the manual.

use std::process::{self, Stdio};

use super::Diagnosis;
use crate::agent::settings::{self, LOCAL_FILE, PROJECT_FILE};
use crate::command::Command;
use crate::hook::install::{Hook, HookState};
use crate::ledger::notes;
use crate::repo::Repo;
use crate::sync::{self, Peer};
use crate::text::{Text, brief, quoted, visible};
use crate::{Error, Result};

pub fn hook(repo: &Repo) -> Result<Diagnosis> {
    let hook = Hook::find(repo)?;
    let path = hook.path.to_string_lossy();
    let shown = visible(&path);
    let working = |what: &str| Ok(Diagnosis::ok("hook", format!("{what} checks each push")));
    let problem = match hook.state {
        HookState::Absent => Error::new("there is no pre-push hook").suggest("", Command::Init),
        HookState::Foreign => {
            Error::new(format!("{shown} does not run git fact")).suggest("", Command::Init)
        }
        HookState::Ours | HookState::Called if hook.is_executable() => return working(&shown),
        HookState::Ours | HookState::Called => Error::new(format!("{shown} is not executable"))
            .with_help(format!("chmod +x {}", quoted(&path))),
        HookState::Managed { file, listed, .. } if !listed => {
            Error::new(format!("{file} does not run git fact"))
                .suggest("print the lines to add", Command::Init)
        }
        HookState::Managed {
            manager, active, ..
        } if active => return working(manager.name()),
        HookState::Managed { manager, .. } => {
            Error::new(format!("git does not run {} on a push", manager.name()))
                .with_help(manager.activation())
        }
    };
    let problem = problem.within("pushes are not checked");
    Ok(Diagnosis::warning("hook", problem))
}

pub fn remotes(repo: &Repo) -> Result<Vec<Diagnosis>> {
    let (mut found, synced) = (Vec::new(), sync::synced_remotes(repo)?);
    if repo.remotes().is_empty() {
        let message = "there is none, so the ledger is this clone's alone";
        found.push(Diagnosis::ok("remote", message));
    } else if synced.is_empty() {
        let problem = Error::new("its ledger has never been read, so facts may be missing");
        found.push(Diagnosis::error(
            "remote",
            problem.suggest("", Command::Sync),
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
    let user = settings::user_folder().map(|folder| folder.join("settings.json"));
    let files = [PROJECT_FILE, LOCAL_FILE].map(|file| root.join(file));
    let (mut found, mut guarded) = (Vec::new(), false);
    for file in files.iter().chain(&user) {
        let name = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
        let name = visible(&name);
        let read = crate::agent::install::read(file).and_then(|bytes| {
            let text = Text::decode(&bytes).text;
            Ok((settings::has_guard(&text)?, settings::deny_rules(&text)?))
        });
        match read {
            Ok((has_guard, denied)) => {
                guarded |= has_guard;
                let guard = has_guard.then(|| format!("{name} runs the guard"));
                let rules = denied.iter().map(|rule| {
                    format!("{name} denies {}, which no `pass` can lift", visible(rule))
                });
                let messages = guard.into_iter().chain(rules);
                found.extend(messages.map(|message| Diagnosis::ok("agent", message)));
            }
            Err(error) => {
                let problem = Error::new(format!("{name}: {}", visible(error.message())));
                found.push(Diagnosis::warning(
                    "agent",
                    problem.with_help("fix the file"),
                ));
            }
        }
    }
    if !guarded && files.iter().any(|file| file.exists()) {
        let problem = Error::new("the project has agent settings, and they do not run the guard")
            .suggest("", Command::InitAgent);
        found.push(Diagnosis::warning("agent", problem));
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
        "git turns `git fact --help` into `man git-fact`, which finds no page; `{short}` works"
    ));
    Diagnosis::warning("manual", problem.suggest("", Command::ManInstall))
}
