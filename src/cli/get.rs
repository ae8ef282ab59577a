use std::io::IsTerminal;

use git_fact::command::Command;
use git_fact::query;
use git_fact::report::text;
use git_fact::text::visible;
use git_fact::verify::Status;
use git_fact::workspace::Purpose;
use git_fact::{Error, Result};

use super::flags::Where;
use super::{Exit, output};

/// Print a fact's value, as it stands in the work tree
///
/// Exit 1, with the reason on stderr, if it cannot be relied on. For facts called NAME@CONTEXT, the
/// bare NAME prints a line for each context.
#[derive(clap::Args)]
pub struct Args {
    /// The fact
    name: String,
    #[command(flatten)]
    place: Where,
}

pub fn run(args: Args) -> Result<Exit> {
    let workspace = super::workspace(Purpose::Verdict)?;
    let repo = &workspace.repo;
    let request = args
        .place
        .request(repo, repo.current(), vec![args.name.clone()])?;
    let facts = query::glance(workspace, &request, &[])?;
    match &facts[..] {
        [] => {
            return Err(Error::new(format!("{} is retired", args.name)).suggest(
                "",
                Command::Log {
                    fact: args.name.into(),
                },
            ));
        }
        [only] if only.standing.id == args.name && std::io::stdout().is_terminal() => {
            only.standing
                .value
                .lines()
                .try_for_each(|line| output::line(visible(line)))?;
        }
        [only] if only.standing.id == args.name => {
            output::raw(format!("{}\n", only.standing.value))?
        }
        many => many.iter().try_for_each(|fact| {
            output::line(format_args!(
                "{}\t{}",
                fact.standing.id,
                visible(&fact.standing.value)
            ))
        })?,
    }
    for fact in &facts {
        let name = &fact.standing.id;
        if let Some(label) = &fact.standing.external {
            output::note(format_args!("{name} is from external:{}", visible(label)));
        }
        if fact.estimate {
            output::note(format_args!("{name} is an estimate"));
        }
        if fact.standing.status == Status::Elsewhere {
            output::note(format_args!(
                "{name} was declared in work that is not merged here, so it has not been checked"
            ));
        }
        let reasons: Vec<_> = fact
            .findings
            .iter()
            .filter(|finding| finding.makes_stale())
            .cloned()
            .collect();
        output::aside(text::findings(repo, &reasons, output::stderr_has_color()));
    }
    Ok(Exit::failing_if(
        facts
            .iter()
            .any(|fact| fact.standing.status != Status::Fresh),
    ))
}
