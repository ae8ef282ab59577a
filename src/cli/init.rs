use git_fact::Result;
use git_fact::agent::{self, settings::PROJECT_FILE};
use git_fact::hook::install::{Hook, HookState};
use git_fact::repo::Repo;
use git_fact::sync;
use git_fact::text::visible;

use super::{Exit, output};

/// Set this clone up: fetch the ledger, and install the pre-push hook
///
/// A hook that is there is kept, and runs first. Under husky, lefthook or pre-commit, this prints the
/// lines to add instead. Running it again changes nothing.
#[derive(clap::Args)]
pub struct Args {
    /// Also add `git fact guard` to the project's Claude Code settings
    #[arg(long)]
    agent: bool,
    /// Take the hook, the guard and the fetch refspec away again; the ledger stays
    #[arg(long)]
    remove: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = super::repo()?;
    if args.remove {
        if agent::install::remove(repo)? {
            output::line(format!("took the guard out of {PROJECT_FILE}"))?;
        }
        remove(repo)?;
    } else {
        if args.agent {
            output::line(match agent::install::install(repo)? {
                true => format!("added the guard to {PROJECT_FILE}; commit that file to share it"),
                false => format!("the guard is in {PROJECT_FILE} already"),
            })?;
        }
        // The hook first, so that being offline does not leave pushes unchecked.
        install(repo)?;
        super::sync::print(&sync::sync(repo, &sync::SyncOptions::default())?, false)?;
    }
    Ok(Exit::Clean)
}

fn shown(path: &std::path::Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    visible(&path.strip_prefix(here).unwrap_or(path).to_string_lossy()).into_owned()
}

fn install(repo: &Repo) -> Result<()> {
    let hook = Hook::find(repo)?;
    let (changed, path) = (hook.install(repo)?, shown(&hook.path));
    output::line(match hook.state {
        HookState::Managed {
            manager,
            file,
            listed: false,
            ..
        } => format!(
            "{} manages this project's hooks, so none was installed. Add this to {file}, then run `{}`:\n\n{}",
            manager.name(),
            manager.activation(),
            manager.lines()
        ),
        HookState::Managed {
            manager,
            file,
            active: false,
            ..
        } => {
            format!(
                "{file} has the pre-push hook, which is off until you run `{}`",
                manager.activation()
            )
        }
        HookState::Managed { file, .. } => format!("the pre-push hook is in {file} already"),
        HookState::Foreign => {
            format!(
                "installed {path}; the hook that was there is now {}, and runs first",
                shown(&hook.earlier())
            )
        }
        _ if changed => format!("installed {path}"),
        _ => format!("the pre-push hook is in {path} already"),
    })
}

fn remove(repo: &Repo) -> Result<()> {
    let hook = Hook::find(repo)?;
    let (had_earlier, path) = (hook.earlier().exists(), shown(&hook.path));
    output::line(match (hook.remove(repo)?, hook.state) {
        (true, _) if had_earlier => format!("put the earlier hook back at {path}"),
        (true, _) => format!("removed {path}"),
        (_, HookState::Ours) => {
            format!("{path} is a file of the project, and stays until you `git rm` it")
        }
        (_, HookState::Called) => {
            format!("{path} is your own: take `git fact hook pre-push` out of it")
        }
        (
            _,
            HookState::Managed {
                file, listed: true, ..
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
