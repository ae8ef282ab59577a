use std::io::IsTerminal;

use git_fact::Result;
use git_fact::record::{self, Refresh, Renewal};
use git_fact::text::visible;

use super::flags::{Note, Timeout};
use super::{Exit, output, written};

/// Read or measure facts again, and fix the documents that quote them
///
/// With no name, it refreshes every fact that it can. Exit 1 if something is left for you to fix. A
/// value that was typed in (an asserted fact) needs --value or --confirm; without them you are shown
/// what has changed.
#[derive(clap::Args)]
pub struct Args {
    /// The facts [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The new value of an asserted fact
    #[arg(long, value_name = "NEW", allow_hyphen_values = true)]
    value: Option<String>,
    /// The asserted value still holds; say how you know with -m
    #[arg(long, conflicts_with = "value", requires = "message")]
    confirm: bool,
    /// Show what would change; approved commands still run
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Approve commands that someone else wrote
    #[arg(long, short)]
    yes: bool,
    /// Let exactly this command run, this once (repeatable); in CI, use this and not --yes
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    trust: Vec<String>,
    /// Accept a measurement against another database than last time
    #[arg(long)]
    retarget: bool,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    note: Note,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = super::repo()?;
    let approver = |name: &str, command: &str| args.yes || ask(name, command);
    let mut runner = args.timeout.runner(&approver);
    (runner.retarget, runner.trusted) = (args.retarget, &args.trust);
    let renewal = args
        .value
        .map(Renewal::Value)
        .or(args.confirm.then_some(Renewal::Confirm));
    let request = Refresh {
        names: args.names,
        renewal,
        note: args.note.text,
        dry_run: args.dry_run,
    };
    let done = record::refresh(repo, &request, &runner)?;
    written::print(&done)?;
    if done.entries.is_empty() && done.edits.is_empty() && done.attention.is_empty() {
        output::line("nothing to refresh")?;
    } else if args.dry_run {
        output::note("this was a dry run, and nothing was written");
    }
    Ok(Exit::failing_if(!done.attention.is_empty()))
}

fn ask(name: &str, command: &str) -> bool {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return false;
    }
    output::agrees(&format!(
        "{name} is measured by a command that you have not approved:\n\n  {}\n\nRun it?",
        visible(command)
    ))
}
