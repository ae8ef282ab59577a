use std::io::{IsTerminal, Read};

use git_fact::command::Command;
use git_fact::error::Context;
use git_fact::hook::pre_push::{self, Push};
use git_fact::repo::Repo;
use git_fact::report::diagnostic::Diagnostic;
use git_fact::report::text;
use git_fact::text::{brief, visible};
use git_fact::{Error, Result, sync};

use super::output::{self, BAD};
use super::{Exit, variable};

/// Run as one of git's hooks
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    hook: HookName,
}

#[derive(clap::Subcommand)]
enum HookName {
    /// Check the commits being pushed, then publish the ledger
    ///
    /// Reads the refs from standard input as git gives them, or from pre-commit's variables. Only errors
    /// that the push introduces block it.
    PrePush {
        /// The remote's name, as git gives it
        remote: Option<String>,
        /// The remote's URL, as git gives it
        url: Option<String>,
    },
}

pub fn run(
    Args {
        hook: HookName::PrePush { remote, .. },
    }: Args,
) -> Result<Exit> {
    let repo = super::repo()?;
    let outcome = pre_push::run(repo, &push(repo, remote)?)?;
    let color = output::stderr_has_color();
    // All on stderr: the hook shares its stdout with `git push --porcelain`.
    for (name, report) in &outcome.reports {
        output::aside(text::findings(repo, &report.findings, color));
        report.notices.iter().for_each(output::note);
        output::aside(format!(
            "git fact: {} at {}\n",
            visible(name),
            text::summary(report)
        ));
    }
    for warning in &outcome.warnings {
        let diagnostic = Diagnostic {
            severity: miette::Severity::Warning,
            ..Diagnostic::from(warning)
        };
        output::aside(diagnostic.render(color));
    }
    if let Some((peer, sync::Sent { entries, .. })) = &outcome.published
        && !entries.is_empty()
    {
        let mut names: Vec<_> = entries
            .iter()
            .map(|entry| entry.name.trim_start_matches(':'))
            .collect();
        names.dedup();
        let (count, names) = (sync::entries(entries.len()), names.join(", "));
        output::aside(format!(
            "git fact: published {count} to {}: {}\n",
            peer.label,
            brief(&names)
        ));
    }
    if let Some((_, sent)) = &outcome.published {
        output::aside(super::sync::details(sent));
    }
    if !outcome.carried.weakenings.is_empty() {
        let details = super::sync::details(&outcome.carried);
        output::aside(format!("git fact: the ledger in this push has:\n{details}"));
    }
    if outcome.blocks() {
        output::aside(format!(
            "{BAD}git fact: this push introduces errors.{BAD:#} Fix them and commit, or push unchecked with --no-verify.\n"
        ));
    }
    Ok(Exit::failing_if(outcome.blocks()))
}

fn push(repo: &Repo, remote: Option<String>) -> Result<Push> {
    let mut input = Vec::new();
    let is_typed = std::io::stdin().is_terminal();
    if !is_typed {
        std::io::stdin()
            .read_to_end(&mut input)
            .context(|| "cannot read the refs being pushed")?;
    }
    let under_pre_commit = ["PRE_COMMIT", "PRE_COMMIT_TO_REF", "PRE_COMMIT_LOCAL_BRANCH"]
        .into_iter()
        .any(|name| variable(name).is_some());
    if input.is_empty() && remote.is_none() && under_pre_commit {
        Push::from_pre_commit(repo, &variable)
    } else if is_typed {
        Err(Error::new(
            "could not check: the hook was given a terminal, and not the refs being pushed",
        )
        .suggest(
            "git runs this command; to check by hand",
            Command::Verify { fact: None },
        ))
    } else {
        Push::from_git(remote, &String::from_utf8_lossy(&input))
    }
}
