//! `doctor`: what is wrong with this clone's set-up or the ledger, each with its fix. No network.

mod ledger;
mod setup;
pub mod status;

use serde::Serialize;

pub use setup::manual_page;

use crate::repo::Repo;
use crate::verify::FactStatus;
use crate::workspace::{Purpose, Workspace};
use crate::{Error, Result, report};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    /// Verdicts may be wrong, or entries lost.
    Error,
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub name: &'static str,
    pub health: Health,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

impl Diagnosis {
    fn ok(name: &'static str, message: impl Into<String>) -> Self {
        Self {
            name,
            health: Health::Ok,
            message: message.into(),
            help: None,
        }
    }

    fn warning(name: &'static str, problem: Error) -> Self {
        Self {
            health: Health::Warning,
            help: report::command::help(problem.help()),
            ..Self::ok(name, problem.message())
        }
    }

    fn error(name: &'static str, problem: Error) -> Self {
        Self {
            health: Health::Error,
            ..Self::warning(name, problem)
        }
    }
}

pub fn examine(repo: &Repo) -> Vec<Diagnosis> {
    let mut all = diagnose(repo, None);
    all.push(setup::manual());
    all
}

/// The checks of the repository itself. `facts` are their results, if they have been checked.
fn diagnose(repo: &Repo, facts: Option<&[FactStatus]>) -> Vec<Diagnosis> {
    let opened = Workspace::open(repo, Purpose::Advice);
    let of_ledger = |check: &dyn Fn(&Workspace) -> Result<Vec<Diagnosis>>| {
        check(opened.as_ref().map_err(Error::clone)?)
    };
    let results = [
        ("hook", setup::hook(repo)),
        ("remote", setup::remotes(repo)),
        ("ledger", of_ledger(&ledger::lines)),
        ("forks", ledger::forks(repo)),
        ("branches", of_ledger(&|it| ledger::elsewhere(it, facts))),
        ("locks", Ok(ledger::locks(repo))),
        ("agent", Ok(setup::agent(repo))),
    ];
    // One check that cannot run must not hide the others.
    let all = results.into_iter().flat_map(|(name, result)| {
        result.unwrap_or_else(|error| vec![Diagnosis::error(name, error)])
    });
    all.collect()
}
