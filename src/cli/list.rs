use std::path::PathBuf;

use git_fact::Result;
use git_fact::command::Command;
use git_fact::query::{self, Described, Filter};
use git_fact::record::ttl;
use git_fact::text::brief;
use git_fact::verify::Status;
use git_fact::workspace::Purpose;

use super::flags::Where;
use super::output::{BAD, FAINT, GOOD};
use super::{Exit, output};

/// List the facts, as they stand in the work tree
#[derive(clap::Args)]
pub struct Args {
    /// Only facts whose source or documents are this file, or in this directory
    path: Option<PathBuf>,
    /// Only the stale ones
    #[arg(long)]
    stale: bool,
    /// Only those whose TTL has run out or will within this long, such as 14d
    #[arg(long, value_name = "DAYS")]
    expiring: Option<String>,
    /// Retired ones too
    #[arg(long)]
    retired: bool,
    #[command(flatten)]
    place: Where,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let workspace = super::workspace(Purpose::Verdict)?;
    let repo = &workspace.repo;
    let filter = Filter {
        stale: args.stale,
        expiring: args.expiring.as_deref().map(ttl::parse).transpose()?,
        path: args.path.map(|path| repo.stored_path(path)).transpose()?,
        retired: args.retired,
    };
    let facts = query::describe(
        workspace,
        &args.place.request(repo, repo.current(), Vec::new())?,
        &filter,
    )?;
    if args.json {
        return output::json(&facts).map(|()| Exit::Clean);
    }
    if facts.is_empty() {
        output::note(format_args!(
            "no facts to list; `{}` proposes some",
            Command::Scan
        ));
    }
    let width = |cell: fn(&Described) -> &str| {
        facts
            .iter()
            .map(|fact| cell(fact).chars().count())
            .filter(|width| *width <= 32)
            .max()
            .unwrap_or(0)
    };
    let (names, values) = (
        width(|fact| &fact.standing.id),
        width(|fact| &fact.standing.value),
    );
    let rows = facts.iter().map(|fact| {
        let (name, value, basis) = (
            &fact.standing.id,
            brief(&fact.standing.value),
            fact.standing.basis.word(),
        );
        let until = fact
            .fresh_through
            .map(|last| format!(", through {last}"))
            .unwrap_or_default();
        format!(
            "{}  {name:names$}  {value:values$}  {FAINT}{basis:8}  {}{until}{FAINT:#}\n",
            status(fact, 9),
            brief(&fact.source)
        )
    });
    output::print(rows.collect::<String>())?;
    Ok(Exit::Clean)
}

pub fn status(fact: &Described, width: usize) -> String {
    let (word, style) = match fact.standing.status {
        _ if fact.retired.is_some() && fact.cited_in.is_empty() => ("retired", FAINT),
        status @ Status::Fresh => (status.word(), GOOD),
        status @ Status::Stale => (status.word(), BAD),
        status @ Status::Elsewhere => (status.word(), FAINT),
    };
    format!("{style}{word:width$}{style:#}")
}
