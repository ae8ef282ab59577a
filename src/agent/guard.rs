//! What the guard has to say to an agent: at its start, about each call, and at its stop.

use std::path::{Path, PathBuf};

use super::adapters::Payload;
use super::protocol::{Answer, Effect, Event, Objection};
use super::session::Session;
use super::tool::{self, ToolUse};
use super::{log, warnings};
use crate::ledger::{Ledger, policy_only};
use crate::policy::{Call, Input, Policy, Verdict, shell};
use crate::record::item;
use crate::repo::Repo;
use crate::text::visible;
use crate::{Error, Result};

/// The built-in rule that the guard drops where it can see that an import changes no fact.
const ASK_BEFORE_IMPORT: &str = "ask-before-import";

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
            let said = guard.in_each_repo(|session, repo| session.start(repo, *is_mid_turn));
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
        Event::BeforeCall {
            uses,
            takes_warnings,
        } => guard.review(
            uses,
            Moment::Before {
                takes_warnings: *takes_warnings,
            },
        )?,
        Event::AfterCall { uses } => (guard.review(uses, Moment::After))
            .unwrap_or_else(|error| Some(Answer::new(Effect::Inform, unchecked(&error)))),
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

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Before { takes_warnings: bool },
    After,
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

    /// They are logged too.
    fn objections(&self, tool_use: &ToolUse, moment: Moment) -> Result<Vec<Objection>> {
        let file = tool_use.call.path().map(|path| self.cwd.join(path));
        let (mut nearest, mut governing, mut refusal) = (None, None, None);
        for repo in self.repos(file.as_deref()) {
            let Ok(repo) = repo.map_err(|error| refusal = Some(error)) else {
                continue;
            };
            nearest.get_or_insert_with(|| repo.clone());
            let ledger = policy_only(&repo);
            if !ledger.as_ref().is_ok_and(|it| it.entry_count() == 0) {
                governing = Some((repo, ledger));
                break;
            }
        }
        let seen_from = |repo: Option<&Repo>| {
            tool_use.located(&|path| locate(repo, &self.cwd.join(path), &self.cwd))
        };
        let home = governing
            .as_ref()
            .map(|(repo, _)| repo.clone())
            .or(nearest.clone());
        let call = seen_from(home.as_ref());
        let policy = match governing.map(|(_, ledger)| ledger?.policy()) {
            Some(Err(_)) if is_repair(&call) => Policy::load(&[])?,
            policy => policy.unwrap_or_else(|| Policy::load(&[]))?,
        };
        let decisions = policy.judge_call(&call);
        let mut objections: Vec<_> = decisions
            .iter()
            .filter_map(Objection::from_decision)
            .collect();
        objections
            .retain(|it| it.rule != ASK_BEFORE_IMPORT || !self.only_adds(&call, nearest.as_ref()));
        objections.extend(refusal.map(|error| {
            let reason = format!("{}. Only its built-in rules apply.", unchecked(&error));
            Objection::warning("repository-refused", reason)
        }));
        objections.retain(|it| match moment {
            Moment::Before { takes_warnings } => takes_warnings || it.verdict > Verdict::Warn,
            Moment::After => it.verdict == Verdict::Warn,
        });
        let may_run = objections.iter().all(|it| it.verdict < Verdict::Block);
        if let Some(repo) = nearest.as_ref().filter(|repo| may_run && !repo.is_bare()) {
            let may_write = tool::writes_file(&call.tool) || tool::runs_shell(&call.tool);
            if may_write && moment != Moment::After && self.session.is_some() {
                // Without a record the agent is not held at its stop, which is the safe side.
                let _ = Session::new(repo, self.session).enter(repo);
            }
            if moment
                != (Moment::Before {
                    takes_warnings: false,
                })
            {
                let edit = Some(&tool_use.edit).filter(|_| moment != Moment::After);
                objections.extend(warnings::about(repo, &seen_from(Some(repo)), edit));
            }
        }
        if let Some(repo) = home.filter(|_| !objections.is_empty()) {
            // A read-only `.git` must not change the answer.
            let _ = log::append(&repo.state_dir(), jiff::Timestamp::now(), &objections);
        }
        Ok(objections)
    }

    /// Whether the call is one `import` of a file that names no fact of the ledger. Any other
    /// command on the line could write that file first.
    fn only_adds(&self, call: &Call, repo: Option<&Repo>) -> bool {
        let (Input::Shell(line), Some(repo)) = (&call.input, repo) else {
            return false;
        };
        let is_plain = |c: char| c.is_alphanumeric() || "./_-".contains(c);
        let words: Vec<_> = line.split_whitespace().collect();
        let file = match words[..] {
            ["git", "fact", "import", file] | ["git-fact", "import", file] => self.cwd.join(file),
            _ => return false,
        };
        let are_new = || {
            let items = item::parse(&super::install::text_of(&file)?)?;
            let ledger = Ledger::open(repo)?;
            Ok::<_, Error>(
                items
                    .facts
                    .iter()
                    .all(|(_, item)| ledger.fact(&item.id).is_none()),
            )
        };
        words.concat().chars().all(is_plain) && file.is_file() && are_new().unwrap_or(false)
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
