//! What the guard has to say about one call: the policy's verdict, then the ledger's warnings.

use std::path::Path;

use super::hook::{HookInput, Objection};
use super::{log, tool, warnings};
use crate::Result;
use crate::ledger::{Ledger, policy_only};
use crate::policy::{Call, Input, Policy, Verdict, shell};
use crate::repo::Repo;

/// The objections to `request`, the strictest first. They are logged too.
///
/// `project` is where the agent was started. Its rules still hold after a `cd` to a place that has
/// none, such as `/tmp` or a submodule.
pub fn review(request: &HookInput, here: &Path, project: Option<&Path>) -> Result<Vec<Objection>> {
    let cwd = here.join(request.cwd.as_deref().unwrap_or(here));
    let mut found = open(&cwd)?;
    let has_policy = |(_, ledger): &(Repo, Result<Ledger>)| {
        !ledger.as_ref().is_ok_and(|it| it.entries().is_empty())
    };
    if let Some(project) = project.filter(|project| *project != cwd)
        && !found.as_ref().is_some_and(has_policy)
    {
        let started_in = open(project)?;
        found = started_in
            .filter(|it| found.is_none() || has_policy(it))
            .or(found);
    }
    let Some((repo, ledger)) = found else {
        let call = request.call(&|path| tool::relative(&cwd.join(path), &[&cwd]))?;
        return Ok(judged(&Policy::load(&[])?, &call));
    };

    let call = request.call(&|path| locate(&repo, &cwd.join(path)))?;
    let policy = match ledger.and_then(|ledger| ledger.policy()) {
        Err(_) if is_repair(&call) => Policy::load(&[])?,
        policy => policy?,
    };
    let mut objections = judged(&policy, &call);
    if objections.iter().all(|one| one.verdict < Verdict::Block) {
        objections.extend(warnings::about(&repo, &call));
    }
    if !objections.is_empty() {
        // A read-only `.git` must not change the answer.
        let _ = log::append(&repo.state_dir(), jiff::Timestamp::now(), &objections);
    }
    Ok(objections)
}

/// The repository around `folder` and its policy entries. One that is there but cannot be opened
/// is an error, since its policy might have blocked the call.
fn open(folder: &Path) -> Result<Option<(Repo, Result<Ledger>)>> {
    // The agent may have deleted the folder that it stands in.
    let existing = folder.ancestors().find(|it| it.is_dir()).unwrap_or(folder);
    match Repo::discover(existing) {
        Ok(repo) => {
            let ledger = policy_only(&repo);
            Ok(Some((repo, ledger)))
        }
        Err(error) if existing.ancestors().any(|it| it.join(".git/HEAD").exists()) => Err(error),
        Err(_) => Ok(None),
    }
}

fn locate(repo: &Repo, path: &Path) -> String {
    match repo.stored_path(path) {
        Ok(stored) => stored.into(),
        Err(_) => tool::relative(path, &Vec::from_iter(repo.root().ok())),
    }
}

fn judged(policy: &Policy, call: &Call) -> Vec<Objection> {
    let decisions = policy.judge_call(call);
    decisions
        .iter()
        .filter_map(Objection::from_decision)
        .collect()
}

/// Whether the call does nothing but what fixes a policy that cannot be read.
fn is_repair(call: &Call) -> bool {
    let repairs = |command: &shell::Command| {
        let words: Vec<_> = command.text.split(' ').collect();
        matches!(words[..], ["git", "fact", "sync" | "doctor", ..])
    };
    matches!(&call.input, Input::Shell(line) if shell::split(line).iter().all(repairs))
}
