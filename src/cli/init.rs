use git_fact::Result;
use git_fact::agent::adapters::{AGENTS, Agent};
use git_fact::agent::install as guard;
use git_fact::hook::Listing;
use git_fact::hook::install::{Hook, HookState};
use git_fact::repo::Repo;
use git_fact::sync;
use git_fact::text::visible;

use super::{Exit, output};

/// Set this clone up: fetch the ledger, and install the pre-push hook
///
/// An existing hook is kept, and runs first. Under husky, lefthook or pre-commit, this prints the
/// lines to add instead. Running it again changes nothing.
#[derive(clap::Args)]
pub struct Args {
    /// Also add `git fact guard` to these coding agents' settings [default: those that the project
    /// uses, else claude]
    #[arg(long, value_name = "NAME", num_args = 0.., value_parser = AGENTS.map(|agent| agent.name))]
    agent: Option<Vec<String>>,
    /// Undo `init`, or with --agent NAME, only that agent's hooks; the ledger stays
    #[arg(long)]
    remove: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = super::repo()?;
    let is_named = |agent: &&Agent| args.agent.iter().flatten().any(|name| name == agent.name);
    let named: Vec<_> = AGENTS.into_iter().filter(is_named).collect();
    if args.remove {
        for agent in if named.is_empty() {
            &AGENTS[..]
        } else {
            &named
        } {
            if guard::remove(repo, agent)? {
                output::line(format!("took the guard out of {}", agent.file))?;
            } else if !named.is_empty() {
                output::line(format!("the guard was not in {}", agent.file))?;
            }
        }
        if named.is_empty() {
            remove(repo)?;
        }
    } else {
        let agents = match args.agent {
            Some(_) if named.is_empty() => guard::agents_in_use(repo.root()?),
            _ => named,
        };
        agents
            .into_iter()
            .try_for_each(|agent| add_guard(repo, agent))?;
        // The hook first, so that being offline does not leave pushes unchecked.
        install(repo)?;
        super::sync::print(&sync::sync(repo, &sync::SyncOptions::default())?, false)?;
    }
    Ok(Exit::Clean)
}

fn add_guard(repo: &Repo, agent: &Agent) -> Result<()> {
    let file = agent.file;
    output::line(match guard::install(repo, agent)? {
        true => format!(
            "added hooks that run `git fact guard` to {file}; commit that file to share them"
        ),
        false => format!("the guard is in {file} already"),
    })?;
    if let Err(problem) = git_fact::agent::setup::examine(repo.root()?, agent) {
        let help = git_fact::report::command::help(problem.help()).unwrap_or_default();
        output::note(format_args!("{problem}: {help}"));
    }
    Ok(())
}

fn shown(path: &std::path::Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    visible(&path.strip_prefix(here).unwrap_or(path).to_string_lossy()).into_owned()
}

fn install(repo: &Repo) -> Result<()> {
    let hook = Hook::find(repo)?;
    let (changed, path) = (hook.install(repo)?, shown(&hook.path));
    output::line(match &hook.state {
        HookState::Managed {
            manager,
            file,
            listing: Listing::Absent,
            ..
        } => format!(
            "{} manages this project's hooks, so none was installed. Add this to {file}, then run `{}`:\n\n{}",
            manager.name(),
            manager.activation(file),
            manager.lines(file)
        ),
        HookState::Managed {
            manager,
            file,
            listing: Listing::Broken(why),
            ..
        } => format!(
            "{file} has the pre-push hook, but {why}. Put this in its place:\n\n{}",
            manager.lines(file)
        ),
        HookState::Called(Listing::Broken(why)) => format!("{path} calls git fact, but {why}"),
        HookState::Configured(name) => format!(
            "hook.{} in git's settings runs the pre-push hook already",
            visible(name)
        ),
        HookState::Managed {
            manager,
            file,
            active: false,
            ..
        } => {
            format!(
                "{file} has the pre-push hook, which is off until you run `{}`",
                manager.activation(file)
            )
        }
        HookState::Managed { file, .. } => format!("the pre-push hook is in {file} already"),
        HookState::Foreign => {
            format!(
                "installed {path}; the hook that was there is now {}, and runs first",
                shown(&hook.earlier())
            )
        }
        HookState::Ours if changed && hook.is_shared => format!("turned {path} on for this clone"),
        _ if changed => format!("installed {path}"),
        _ => format!("the pre-push hook is in {path} already"),
    })?;
    if changed && hook.is_shared {
        output::note(
            "that folder is shared, and the hook checks no other repository until it is set up there too",
        );
    }
    Ok(())
}

fn remove(repo: &Repo) -> Result<()> {
    let hook = Hook::find(repo)?;
    let (had_earlier, path) = (hook.earlier().exists(), shown(&hook.path));
    output::line(match (hook.remove(repo)?, hook.state) {
        (true, _) if hook.is_shared => {
            format!("turned {path} off for this clone; others may still use it")
        }
        (false, HookState::Ours) if hook.is_shared => {
            format!("{path} is off for this clone already")
        }
        (_, HookState::Configured(name)) => format!(
            "hook.{} in git's settings is your own: take it out",
            visible(&name)
        ),
        (true, _) if had_earlier => format!("put the earlier hook back at {path}"),
        (true, _) => format!("removed {path}"),
        (_, HookState::Ours) => {
            format!("{path} is a file of the project, and stays until you `git rm` it")
        }
        (_, HookState::Called(_)) => {
            format!("{path} is your own: take `git fact hook pre-push` out of it")
        }
        (
            _,
            HookState::Managed {
                file,
                listing: Listing::Working | Listing::Broken(_),
                ..
            },
        ) => format!("{file} is your own: take git fact's hook out of it"),
        _ => "the pre-push hook was not installed".to_owned(),
    })?;
    for remote in sync::forget_remotes(repo)? {
        output::line(format!(
            "`git pull` no longer brings the ledger of {}",
            visible(&remote)
        ))?;
    }
    Ok(())
}
