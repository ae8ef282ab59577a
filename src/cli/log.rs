use git_fact::Result;
use git_fact::query::{self, Logged};
use git_fact::text::{brief, visible};

use super::output::FAINT;
use super::{Exit, output, written};

/// Show the ledger's entries, from every branch, newest first
#[derive(clap::Args)]
pub struct Args {
    /// Only this fact's
    name: Option<String>,
    /// Print JSON: a list of the notes' lines
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut ledger = &super::workspace(git_fact::workspace::Purpose::Advice)?.ledger;
    let with_forks;
    if !ledger.offered().is_empty() {
        with_forks = ledger.with(ledger.offered().iter().cloned());
        ledger = &with_forks;
    }
    let entries = query::log(ledger, args.name.as_deref())?;
    if args.json {
        return output::json(&entries).map(|()| Exit::Clean);
    }
    let lines = entries.iter().map(|Logged(entry)| {
        let fork = if entry.from_fork { " (in a fork)" } else { "" };
        let note: String = entry
            .note
            .iter()
            .flat_map(|note| note.lines())
            .map(|line| format!("    {}\n", visible(line)))
            .collect();
        format!(
            "{FAINT}{} {}{FAINT:#} {}{fork} {}\n{note}",
            entry.id.abbreviated(),
            entry.day(),
            brief(entry.author()),
            written::entry(entry)
        )
    });
    output::print(lines.collect::<String>())?;
    Ok(Exit::Clean)
}
