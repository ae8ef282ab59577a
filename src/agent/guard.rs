//! What the guard has to say to an agent: at its start, about each call, and at its stop.

use std::path::{Path, PathBuf};

use super::adapters::Payload;
use super::protocol::{Answer, Effect, Event, Moment, Objection};
use super::session::Session;
use super::tool::{self, ToolUse};
use super::{briefing, log, warnings, weakening};
use crate::ledger::{Ledger, policy_only};
use crate::policy::{Call, Input, Policy, Verdict, shell};
use crate::repo::Repo;
use crate::text::visible;
use crate::{Error, Result};

/// The reply to the JSON that an agent's hook was given, in that agent's own format.
///
/// `project` is where the agent was started. Its rules still hold after a `cd` to a place that has
/// none, such as `/tmp` or a submodule.
pub fn reply(json: &str, here: &Path, project: Option<&Path>) -> Result<Option<String>> {
    let payload = Payload::parse(json)?;
    let request = payload.request();
    let guard = Guard {
        cwd: here.join(request.cwd.as_deref().unwrap_or(here)),
        project,
        session: request.session.as_deref(),
    };
    let answer = match &request.event {
        Event::Start { is_mid_turn } => {
            let said = guard.in_each_repo(|session, repo| {
                let (workspace, report) = session.start(repo, *is_mid_turn)?;
                briefing::text(&workspace, report)
            });
            let text = said.unwrap_or_else(|error| Some(unchecked(&error)));
            text.map(|text| Answer::new(Effect::Inform, text))
        }
        Event::Stop { was_sent_back } => {
            // A failure here must not hold the agent, nor pass for a clean result.
            match guard.in_each_repo(|session, repo| session.stop(repo, *was_sent_back)) {
                Ok(text) => text.map(|text| Answer::new(Effect::SendBack, text)),
                Err(error) => Some(Answer::new(Effect::TellUser, unchecked(&error))),
            }
        }
        Event::Call { uses, moment } => match guard.review(uses, *moment) {
            Err(error) if *moment == Moment::After => {
                Some(Answer::new(Effect::Inform, unchecked(&error)))
            }
            answer => answer?,
        },
        Event::Other => None,
    };
    Ok(answer.and_then(|answer| payload.reply(answer)))
}

fn unchecked(error: &Error) -> String {
    format!(
        "git fact could not check this repository: {}",
        visible(error.message())
    )
}

struct Guard<'a> {
    cwd: PathBuf,
    project: Option<&'a Path>,
    session: Option<&'a str>,
}

/// The repositories that have a say in one call.
#[derive(Default)]
struct Around {
    nearest: Option<Repo>,
    /// The nearest that has a policy, with that part of its ledger.
    governing: Option<(Repo, Result<Ledger>)>,
    /// Why git refuses one of them.
    refusal: Option<Error>,
}

impl Guard<'_> {
    /// The repositories around `file`, the current directory and the project, each once and opened
    /// only when its turn comes. An error is one that is there and that git refuses.
    fn repos(&self, file: Option<&Path>) -> impl Iterator<Item = Result<Repo>> {
        let mut seen = Vec::new();
        let places =
            [file, Some(&self.cwd), self.project].map(|place| place.and_then(nearest_folder));
        let here = places[1].clone();
        places.into_iter().flatten().filter_map(move |folder| {
            let top = top_of(&folder);
            if top.is_some() && seen.contains(&top) {
                return None;
            }
            seen.push(top.clone());
            // Paths in suggested commands are relative to where the repository was opened.
            let cwd = here
                .as_ref()
                .filter(|cwd| top.is_some() && top_of(cwd) == top);
            Some(Repo::discover(cwd.unwrap_or(&folder)))
                .filter(|opened| opened.is_ok() || top.is_some())
        })
    }

    fn in_each_repo(
        &self,
        work: impl Fn(&Session, &Repo) -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        let (mut said, mut seen) = (Vec::new(), Vec::new());
        for repo in self.repos(None) {
            let repo = repo?;
            // Linked work trees share a session.
            if !repo.is_bare() && !seen.contains(&repo.state_dir()) {
                seen.push(repo.state_dir());
                said.extend(work(&Session::new(&repo, self.session), &repo)?);
            }
        }
        Ok((!said.is_empty()).then(|| said.join("\n")))
    }

    fn review(&self, uses: &[ToolUse], moment: Moment) -> Result<Option<Answer>> {
        let mut objections: Vec<Objection> = Vec::new();
        for tool_use in uses {
            let mut more = self.objections(tool_use, moment)?;
            more.retain(|new| !objections.contains(new));
            objections.extend(more);
        }
        objections.sort_by_key(|objection| std::cmp::Reverse(objection.verdict));
        Ok(Answer::to(&objections))
    }

    fn around(&self, call: &Call) -> Around {
        let file = call.path().map(|path| self.cwd.join(path));
        let mut around = Around::default();
        for repo in self.repos(file.as_deref()) {
            let Ok(repo) = repo.map_err(|error| around.refusal = Some(error)) else {
                continue;
            };
            around.nearest.get_or_insert_with(|| repo.clone());
            let ledger = policy_only(&repo);
            if !ledger.as_ref().is_ok_and(|it| it.entry_count() == 0) {
                around.governing = Some((repo, ledger));
                break;
            }
        }
        around
    }

    /// They are logged too.
    fn objections(&self, tool_use: &ToolUse, moment: Moment) -> Result<Vec<Objection>> {
        let around = self.around(&tool_use.call);
        let (home, ledger) = around.governing.unzip();
        let home = home.or(around.nearest.clone());
        let seen_from = |repo: Option<&Repo>| {
            tool_use.located(&|path| locate(repo, &self.cwd.join(path), &self.cwd))
        };
        let call = seen_from(home.as_ref());
        let policy = match ledger.map(|ledger| ledger?.policy()) {
            Some(Err(_)) if is_repair(&call) => Policy::load(&[])?,
            policy => policy.unwrap_or_else(|| Policy::load(&[]))?,
        };
        let writes = tool::writes_file(&call.tool);
        let edit = Some(&tool_use.edit).filter(|_| moment != Moment::After);
        let work_tree = around.nearest.as_ref().filter(|repo| !repo.is_bare());
        let work_tree = work_tree.map(|repo| (repo, seen_from(Some(repo))));
        let tag = work_tree.as_ref().and_then(|(repo, call)| match writes {
            true => weakening::of_edit(repo, call.path()?, edit?),
            false => weakening::of_line(repo, &call.input, &self.cwd),
        });

        let decisions = policy.judge_call(&call, tag);
        let mut objections = Vec::from_iter(decisions.iter().filter_map(Objection::from_decision));
        objections.extend(around.refusal.map(|error| {
            let reason = format!("{}. Only its built-in rules apply.", unchecked(&error));
            Objection::warning("repository-refused", reason)
        }));
        objections.retain(|it| moment.takes(it.verdict));
        let may_run = objections.iter().all(|it| it.verdict < Verdict::Block);
        if let Some((repo, call)) = work_tree.filter(|_| may_run) {
            let may_write = writes || tool::runs_shell(&call.tool);
            if may_write && moment != Moment::After && self.session.is_some() {
                // Without a record the agent is not held at its stop, which is the safe side.
                let _ = Session::new(repo, self.session).enter(repo);
            }
            if moment.takes(Verdict::Warn) {
                objections.extend(warnings::about(repo, &call, edit));
            }
        }
        if let Some(repo) = home.filter(|_| !objections.is_empty()) {
            // A read-only `.git` must not change the answer.
            let _ = log::append(&repo.state_dir(), jiff::Timestamp::now(), &objections);
        }
        Ok(objections)
    }
}

/// The agent may name a file that it has yet to make, or stand in a folder that it has deleted.
fn nearest_folder(path: &Path) -> Option<PathBuf> {
    let real = path
        .ancestors()
        .find_map(|it| dunce::canonicalize(it).ok())?;
    real.ancestors().find(|it| it.is_dir()).map(Path::to_owned)
}

fn top_of(folder: &Path) -> Option<PathBuf> {
    folder
        .ancestors()
        .find(|it| it.join(".git").exists())
        .map(Path::to_owned)
}

fn locate(repo: Option<&Repo>, path: &Path, cwd: &Path) -> String {
    match repo.map(|repo| (repo.stored_path(path), repo.root().ok())) {
        Some((Ok(stored), _)) => stored.into(),
        Some((_, root)) => tool::relative(path, &Vec::from_iter(root)),
        None => tool::relative(path, &[cwd]),
    }
}

/// Whether the call does nothing but what fixes a policy that cannot be read.
fn is_repair(call: &Call) -> bool {
    let repairs = |command: &shell::Command| {
        let words: Vec<_> = command.text.split(' ').collect();
        matches!(words[..], ["git", "fact", "sync" | "doctor", ..])
    };
    matches!(&call.input, Input::Shell(line) if shell::split(line).iter().all(repairs))
}
