//! The command line: one file per command, which parses, calls the library, prints and chooses the
//! exit code.

mod add;
mod adherence;
mod cite;
mod completions;
mod demo;
mod doctor;
mod edit;
mod explain;
mod export;
mod flags;
mod get;
mod graph;
mod guard;
mod help;
mod hook;
mod import;
mod init;
mod list;
mod log;
mod lsp;
mod man;
mod output;
mod policy;
mod progress;
mod redact;
#[cfg(test)]
mod reference;
mod refresh;
mod retire;
mod scan;
mod show;
mod status;
mod sync;
mod verify;
mod written;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use git_fact::Result;
use git_fact::error::Context;
use git_fact::repo::Repo;
use git_fact::workspace::{Purpose, Workspace};

/// Catches facts that used to be true
///
/// `scan` finds stale links, names and values with no set-up. `add` binds a value to its source as a
/// fact, kept in a ledger of git notes. `verify` then reports when the source changes, and names every
/// document that quotes the value.
///
/// Exit status: 0 clean, 1 findings of error severity, 2 refused or could not check.
#[derive(Parser)]
#[command(
    name = "git-fact",
    bin_name = "git fact",
    version,
    max_term_width = 100
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 900
    )]
    color: clap::ColorChoice,
}

// In the order of the help, where `help::GROUPS` puts headings between them.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Status(status::Args),
    Scan(scan::Args),
    Add(add::Args),
    Verify(verify::Args),
    Refresh(refresh::Args),
    Cite(cite::Args),
    Edit(edit::Args),
    Retire(retire::Retire),
    Restore(retire::Restore),
    Import(import::Args),
    Redact(redact::Args),
    Get(get::Args),
    List(list::Args),
    Show(show::Args),
    Log(log::Args),
    Graph(graph::Args),
    Export(export::Args),
    Init(init::Args),
    Sync(sync::Args),
    Hook(hook::Args),
    Doctor(doctor::Args),
    Policy(policy::Args),
    Guard(guard::Args),
    Adherence(adherence::Args),
    Lsp(lsp::Args),
    Explain(explain::Args),
    Demo(demo::Args),
    Man(man::Args),
    Completions(completions::Args),
}

/// How a command ends, unless it is refused.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Exit {
    Clean,
    Findings,
}

impl Exit {
    fn failing_if(failed: bool) -> Self {
        if failed { Self::Findings } else { Self::Clean }
    }
}

pub fn run() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        // The groups are drawn only when they are wanted, to keep them out of every other start.
        if let ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =
            error.kind()
        {
            help::grouped(Cli::command()).get_matches();
        }
        error.exit()
    });
    output::choose_color(cli.color);
    progress::show_on_a_terminal();
    let ended = match cli.command {
        Command::Status(args) => status::run(args),
        Command::Add(args) => add::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Refresh(args) => refresh::run(args),
        Command::Cite(args) => cite::run(args),
        Command::Edit(args) => edit::run(args),
        Command::Retire(args) => retire::retire(args),
        Command::Restore(args) => retire::restore(args),
        Command::Redact(args) => redact::run(args),
        Command::Get(args) => get::run(args),
        Command::List(args) => list::run(args),
        Command::Show(args) => show::run(args),
        Command::Log(args) => log::run(args),
        Command::Scan(args) => scan::run(args),
        Command::Graph(args) => graph::run(args),
        Command::Import(args) => import::run(args),
        Command::Export(args) => export::run(args),
        Command::Init(args) => init::run(args),
        Command::Sync(args) => sync::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Policy(args) => policy::run(args),
        Command::Guard(args) => guard::run(args),
        Command::Adherence(args) => adherence::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Man(args) => man::run(args),
        Command::Completions(args) => completions::run(args),
    };
    match ended {
        Ok(Exit::Clean) => ExitCode::SUCCESS,
        Ok(Exit::Findings) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

/// Of the environment. An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The repository of the current directory. It lasts as long as the process: freeing it is wasted time.
fn repo() -> Result<&'static Repo> {
    let cwd = std::env::current_dir().context(|| "the current directory cannot be read")?;
    Ok(Box::leak(Box::new(Repo::discover(&cwd)?)))
}

/// It too lasts as long as the process: freeing 100,000 entries one by one takes a while.
fn workspace(purpose: Purpose) -> Result<&'static Workspace> {
    Ok(noticed(Workspace::open(repo()?, purpose)?))
}

fn noticed(workspace: Workspace) -> &'static Workspace {
    if workspace.is_unfetched {
        output::note(git_fact::verify::Notice::Unfetched);
    }
    Box::leak(workspace.into())
}

/// The text of a file, or of standard input for `-`.
fn read_input(path: &std::path::Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes).map(drop),
        _ => std::fs::read(path).map(|content| bytes = content),
    };
    read.context(|| format!("cannot read {}", path.display()))
        .map_err(|error| error.with_help("name a file, or - for standard input"))?;
    let file = git_fact::text::Text::decode(&bytes);
    if file.is_lossy() {
        return Err(
            git_fact::Error::new(format!("{} is not UTF-8 or UTF-16", path.display()))
                .with_help("save it as UTF-8"),
        );
    }
    Ok(file.text.into_owned())
}
