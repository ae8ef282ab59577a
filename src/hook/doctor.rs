//! `doctor`: what is amiss with this clone's set-up or the ledger, each with its mend. No network.

use std::process::{Command, Stdio};

use serde::Serialize;

use super::install::{Hook, Standing};
use crate::ledger::notes::{self, Tips};
use crate::ledger::{Ledger, utc_day};
use crate::repo::{Repo, Revision};
use crate::sync::{self, Peer};
use crate::text::{brief, counted, quoted, visible};
use crate::verify::{self, Request, Status};
use crate::{Error, Result};

/// A branch that has gone this long without a merge or a new entry has likely been abandoned.
const LONG_ELSEWHERE_DAYS: i32 = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    /// Verdicts may be wrong, or entries lost.
    Error,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub health: Health,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

impl Check {
    pub fn ok(name: &'static str, message: impl Into<String>) -> Self {
        Self {
            name,
            health: Health::Ok,
            message: message.into(),
            help: None,
        }
    }

    pub fn warning(
        name: &'static str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            health: Health::Warning,
            help: Some(help.into()),
            ..Self::ok(name, message)
        }
    }

    pub fn error(name: &'static str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            health: Health::Error,
            ..Self::warning(name, message, help)
        }
    }
}

pub fn examine(repo: &Repo) -> Vec<Check> {
    let ledger = Ledger::open(repo);
    let of_ledger = |check: fn(&Repo, &Ledger) -> Result<Vec<Check>>| match &ledger {
        Ok(ledger) => check(repo, ledger),
        Err(error) => Err(error.clone()),
    };
    let results = [
        ("hook", hook(repo).map(|check| vec![check])),
        ("remote", remotes(repo)),
        ("ledger", of_ledger(lines)),
        ("forks", forks(repo)),
        ("branches", of_ledger(elsewhere)),
        ("locks", Ok(locks(repo))),
        ("agent", Ok(crate::agent::install::checks(repo))),
        ("manual", Ok(vec![manual()])),
    ];
    // One check that cannot run must not hide the others.
    let failed = |name, error: Error| {
        vec![Check {
            help: crate::report::command::help(error.help()),
            ..Check::error(name, error.message(), "")
        }]
    };
    let all = results
        .into_iter()
        .flat_map(|(name, result)| result.unwrap_or_else(|error| failed(name, error)));
    all.collect()
}

fn hook(repo: &Repo) -> Result<Check> {
    let hook = Hook::find(repo)?;
    let path = hook.path.to_string_lossy();
    let unchecked = |why: String, help: &str| {
        Check::warning("hook", format!("pushes are not checked: {why}"), help)
    };
    Ok(match hook.standing {
        Standing::Absent => unchecked("there is no pre-push hook".to_owned(), "git fact init"),
        Standing::Foreign => unchecked(
            format!("{} does not run git fact", visible(&path)),
            "git fact init",
        ),
        Standing::Ours | Standing::Called if !hook.is_executable() => unchecked(
            format!("{} is not executable", visible(&path)),
            &format!("chmod +x {}", quoted(&path)),
        ),
        Standing::Ours | Standing::Called => {
            Check::ok("hook", format!("{} checks each push", visible(&path)))
        }
        Standing::Managed {
            file,
            listed: false,
            ..
        } => unchecked(
            format!("{file} does not run git fact"),
            "`git fact init` prints the lines to add",
        ),
        Standing::Managed {
            manager,
            active: false,
            ..
        } => unchecked(
            format!("git does not run {} on a push", manager.name()),
            manager.activation(),
        ),
        Standing::Managed { manager, .. } => {
            Check::ok("hook", format!("{} checks each push", manager.name()))
        }
    })
}

fn remotes(repo: &Repo) -> Result<Vec<Check>> {
    let (mut checks, synced) = (Vec::new(), sync::synced_remotes(repo)?);
    if repo.remotes().is_empty() {
        checks.push(Check::ok(
            "remote",
            "there is none, so the ledger is this clone's alone",
        ));
    } else if synced.is_empty() {
        checks.push(Check::error(
            "remote",
            "its ledger has never been read, so facts may be missing",
            "git fact sync",
        ));
    }
    for remote in repo.remotes() {
        let (shown, key) = (brief(&remote), format!("remote.{remote}.fetch"));
        for refspec in repo
            .config_all(&key)
            .iter()
            .filter(|refspec| overwrites_ledger(refspec))
        {
            checks.push(Check::error(
                "refspec",
                format!("{} makes `git fetch {shown}` overwrite entries that are not published yet", brief(refspec)),
                format!(
                    "git config --unset --fixed-value {} {}, and name the other refs that you fetch",
                    quoted(&key),
                    quoted(refspec)
                ),
            ));
        }
        if !synced.contains(&remote) {
            continue;
        }
        let mend = format!("git fact sync {}", quoted(&remote));
        checks.push(match notes::is_fetched_by_git(repo, &remote) {
            true => Check::ok(
                "refspec",
                format!("`git pull` brings the ledger of {shown}"),
            ),
            false => Check::warning(
                "refspec",
                format!("`git pull` does not bring the ledger of {shown}"),
                &mend,
            ),
        });
        checks.push(
            match sync::unpublished(repo, &Peer::remote(&remote))?.len() {
                0 => Check::ok(
                    "published",
                    format!("{shown} had every entry when it was last fetched"),
                ),
                count => Check::warning(
                    "published",
                    format!("{} not pushed to {shown} yet", sync::entries(count)),
                    mend,
                ),
            },
        );
    }
    Ok(checks)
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

fn lines(repo: &Repo, ledger: &Ledger) -> Result<Vec<Check>> {
    let damaged = ledger.damaged();
    let mut checks = vec![match damaged.first() {
        None => Check::ok(
            "ledger",
            format!(
                "{}, {}, no damaged line",
                counted(ledger.facts().count(), "fact"),
                sync::entries(ledger.entries().len())
            ),
        ),
        Some(first) => Check::error(
            "ledger",
            format!(
                "{}, the first in the note on {}: {}",
                counted(damaged.len(), "damaged line"),
                first.on.short(),
                brief(&first.reason)
            ),
            "git fact doctor --fix",
        ),
    }];
    if let Some(tip) = ledger.local_tip
        && !notes::is_whole(repo, tip)?
    {
        let message = "plain git wrote the ledger last, so `git notes` may not show every line";
        checks.push(Check::warning("ledger", message, "git fact doctor --fix"));
    }
    Ok(checks)
}

fn forks(repo: &Repo) -> Result<Vec<Check>> {
    let tips = Tips::read(repo)?;
    let refs = repo
        .refs("refs/notes/forks/")?
        .into_iter()
        .filter(|(_, id)| tips.forks.contains(id));
    let checks = refs.map(|(name, _)| {
        Check::warning(
            "forks",
            "a fork's attestations count in this clone, and in no other",
            format!(
                "git fact sync --adopt URL, or drop them: git update-ref -d {}",
                quoted(&name)
            ),
        )
    });
    Ok(checks.collect())
}

fn elsewhere(repo: &Repo, ledger: &Ledger) -> Result<Vec<Check>> {
    let request = Request::new(Revision::Head);
    let report = verify::verify(repo, ledger, &request)?;
    let is_old = |name: &&str| {
        let last = ledger.named(name).iter().map(|entry| entry.at).max();
        last.is_some_and(|last| (request.today - utc_day(last)).get_days() > LONG_ELSEWHERE_DAYS)
    };
    let away = report
        .facts
        .iter()
        .filter(|fact| fact.status == Status::Elsewhere);
    let old: Vec<&str> = away.map(|fact| fact.id.as_str()).filter(is_old).collect();
    Ok(vec![match old.first() {
        None => Check::ok("branches", "no fact has waited long on another branch"),
        Some(first) => Check::warning(
            "branches",
            format!(
                "{} elsewhere for over {LONG_ELSEWHERE_DAYS} days, and so unchecked here: {}",
                counted(old.len(), "fact"),
                brief(&old.join(", "))
            ),
            format!(
                "merge its branch, or: git fact retire {} -m 'never merged'",
                quoted(first)
            ),
        ),
    }])
}

fn locks(repo: &Repo) -> Vec<Check> {
    let tracking = repo
        .remotes()
        .into_iter()
        .map(|remote| notes::tracking_ref(&remote));
    let refs = tracking.chain([notes::LOCAL.to_owned()]);
    let mut errors: Vec<Error> = refs.filter_map(|name| repo.leftover_lock(&name)).collect();
    // Reftable has one lock for all refs.
    errors.dedup_by(|one, two| one.help() == two.help());
    let check = |error: &Error| {
        Check::error(
            "locks",
            error.message(),
            crate::report::command::help(error.help()).unwrap_or_default(),
        )
    };
    errors.iter().map(check).collect()
}

/// The page that `git fact --help` would show.
pub fn manual_page() -> Option<std::path::PathBuf> {
    let mut man = Command::new("man");
    let found = man.args(["-w", "git-fact"]).stdin(Stdio::null()).output();
    let printed = String::from_utf8(found.ok()?.stdout).ok()?;
    // The stand-in for `man` in minimal images succeeds, and prints advice instead of a path.
    let path = printed.lines().find(|line| line.contains("git-fact"))?;
    Some(path.into())
}

fn manual() -> Check {
    if cfg!(windows) {
        return Check::ok("manual", "Git for Windows has no man: use `git fact -h`");
    }
    if manual_page().is_some() {
        return Check::ok("manual", "`git fact --help` finds the man page");
    }
    Check::warning(
        "manual",
        "git turns `git fact --help` into `man git-fact`, which finds no page; `git fact -h` works",
        "git fact man --install",
    )
}
