use git_fact::command::Command;
use git_fact::{Result, record};

use super::flags::{Declaration, Everywhere};
use super::{Exit, written};

/// Change a fact's source, TTL or method; a stale fact stays stale
///
/// Takes the flags of `add`; what you leave out stays as it is. --depends-on replaces the list. On a
/// branch, change the files first: a new source, selector or expression then applies wherever that
/// change is merged. Without such a change, and for a TTL, an estimate or a dropped input, run it on
/// the default branch or pass --everywhere.
#[derive(clap::Args)]
pub struct Args {
    /// The fact
    name: String,
    /// Use this typed value from now on
    #[arg(allow_negative_numbers = true)]
    value: Option<String>,
    #[command(flatten)]
    declaration: Declaration,
    /// Watch the whole file, with no selector
    #[arg(long, group = "selector")]
    whole: bool,
    /// It is not an estimate
    #[arg(long, conflicts_with = "estimate")]
    no_estimate: bool,
    /// It depends on no other fact
    #[arg(long, conflicts_with = "depends_on")]
    no_depends_on: bool,
    #[command(flatten)]
    everywhere: Everywhere,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = super::repo()?;
    let mut spec = args.declaration.spec(repo, args.value)?;
    spec.selector = spec.selector.or(args.whole.then_some(None));
    spec.estimate = spec.estimate.or(args.no_estimate.then_some(false));
    spec.depends_on = spec.depends_on.or(args.no_depends_on.then(Vec::new));
    if spec == record::Spec::default() {
        return Err(git_fact::Error::new("there is nothing to change").suggest(
            "list the flags",
            Command::Help {
                command: Some("edit"),
            },
        ));
    }
    spec.reason.everywhere = args.everywhere.everywhere;
    written::print(&record::edit(
        repo,
        &args.name,
        &spec,
        &args.declaration.timeout.runner(&|_, _| false),
    )?)?;
    Ok(Exit::Clean)
}
