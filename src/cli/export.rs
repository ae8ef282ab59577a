use git_fact::error::Context;
use git_fact::workspace::Purpose;
use git_fact::{Result, query};

use super::flags::Where;
use super::{Exit, output};

/// Print the facts of the work tree as JSON Lines, which `import` reads
#[derive(clap::Args)]
pub struct Args {
    /// The facts [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    place: Where,
}

pub fn run(args: Args) -> Result<Exit> {
    let workspace = super::workspace(Purpose::Verdict)?;
    let repo = &workspace.repo;
    let mut lines = Vec::new();
    for item in query::export(
        workspace,
        &args.place.request(repo, repo.current(), args.names)?,
    )? {
        serde_json::to_writer(&mut lines, &item).context(|| "cannot make JSON")?;
        lines.push(b'\n');
    }
    output::raw(lines)?;
    Ok(Exit::Clean)
}
