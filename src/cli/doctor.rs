use git_fact::doctor::{self, Diagnosis, Health};
use git_fact::ledger::Ledger;
use git_fact::{Result, record, sync};

use super::output::{self, BAD, GOOD, STRONG};
use super::{Exit, written};

/// Check this clone's set-up and the ledger's health
///
/// Uses no network. Exits 1 only for what could give a wrong result or lose an entry.
#[derive(clap::Args)]
pub struct Args {
    /// Set damaged lines aside, and put back lines that plain git removed
    #[arg(long)]
    fix: bool,
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = super::repo()?;
    if args.fix {
        sync::absorb(repo)?;
        // Only an entry needs an identity.
        if !Ledger::open_trusted(repo)?.damaged().is_empty() {
            let written = record::set_aside(repo)?;
            if !args.json {
                written::print(&written)?;
            }
        }
    }
    let checks = doctor::examine(repo);
    if args.json {
        output::json(&checks)?;
    } else {
        output::print(checks.iter().map(shown).collect::<String>())?;
    }
    Ok(Exit::failing_if(
        checks.iter().any(|check| check.health == Health::Error),
    ))
}

fn shown(check: &Diagnosis) -> String {
    let (style, word) = match check.health {
        Health::Ok => (GOOD, "ok"),
        Health::Warning => (STRONG, "warning"),
        Health::Error => (BAD, "error"),
    };
    let help = check
        .help
        .as_ref()
        .map(|help| format!("{:19}help: {help}\n", ""));
    format!(
        "{style}{word:8}{style:#}{:11}{}\n{}",
        check.name,
        check.message,
        help.unwrap_or_default()
    )
}
