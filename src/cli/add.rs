use git_fact::{Error, Result, record, sync};

use super::flags::{Declaration, as_one_command};
use super::{Exit, output, written};

/// Declare a fact: bind a value to its source
///
/// The value is read from the source (--key, --pattern, --lines or --symbol), measured by --run,
/// computed by --expr, or typed as VALUE. Files are read from the work tree, committed or not.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fact add msrv --source Cargo.toml --key package.rust-version --used-in README.md"
)]
pub struct Args {
    /// Letters, digits, `.`, `_`, `-` and `/`; NAME@CONTEXT for one measurement in one place
    #[arg(required_unless_present = "mint", allow_negative_numbers = true)]
    name: Option<String>,
    /// The value, if nothing can read or measure it
    #[arg(allow_negative_numbers = true)]
    value: Option<String>,
    /// In place of NAME: take the next number of this series from the remote, as in BUG-125
    #[arg(long, value_name = "SERIES")]
    mint: Option<String>,
    #[command(flatten)]
    declaration: Declaration,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = super::repo()?;
    let runner = args.declaration.timeout.runner(&|_, _| false);
    let Some(series) = args.mint else {
        let (name, spec) = (
            args.name.unwrap_or_default(),
            args.declaration.spec(repo, args.value)?,
        );
        let done =
            record::add(repo, &name, &spec, &runner).map_err(|why| as_one_command(repo, why))?;
        written::print(&done)?;
        if done.entries.is_empty() && done.edits.is_empty() {
            output::line("nothing to change: the fact and its citations are there already")?;
        }
        return Ok(Exit::Clean);
    };
    if args.value.is_some() {
        return Err(Error::new("a minted fact gets its name from the series")
            .with_help("leave out NAME, and quote a VALUE of several words"));
    }
    // With no NAME, the first word is the value.
    let minted = sync::mint(
        repo,
        &series,
        &args.declaration.spec(repo, args.name)?,
        &runner,
    )?;
    if minted.recovered {
        output::note("an earlier run of this command got its number, so no new one was taken");
    }
    written::print(&minted.written)?;
    Ok(Exit::Clean)
}
