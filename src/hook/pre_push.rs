//! The pre-push hook: checks the commits being pushed, then publishes the ledger.

use super::bases::Published;
use super::invocation;
use crate::command::Command;
use crate::ledger::notes;
use crate::repo::{Oid, Repo, Revision};
use crate::sync::{self, Peer, PlainPush, Sent};
use crate::text::brief;
use crate::verify::{self, Report, Request};
use crate::workspace::{self, Purpose, Workspace};
use crate::{Error, Result};

#[derive(Debug, Default)]
pub struct Push {
    /// A remote's name or a URL.
    pub remote: Option<String>,
    pub updates: Vec<PushedRef>,
    /// Whether refs after the first are withheld, as pre-commit does.
    pub first_only: bool,
}

#[derive(Debug)]
pub struct PushedRef {
    /// The ref on the remote.
    pub name: String,
    /// `None` for a deletion.
    pub new: Option<Oid>,
    pub old: Option<Oid>,
}

#[derive(Debug, Default)]
pub struct PushReport {
    /// Each pushed ref that has a finding, with its report.
    pub reports: Vec<(String, Report)>,
    /// What was not checked or not published, though the push may go on.
    pub warnings: Vec<Error>,
    pub published: Option<(Peer, Sent)>,
    /// What the push carries itself, where it names the ledger.
    pub carried: Sent,
}

impl PushReport {
    pub fn blocks(&self) -> bool {
        self.reports.iter().any(|(_, report)| report.fails(false))
    }
}

impl Push {
    /// From the lines that git gives a hook: `LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID`.
    pub fn from_git(remote: Option<String>, input: &str) -> Result<Self> {
        let update = |line: &str| {
            // The first field is what the user typed, which may hold spaces: `HEAD@{1 day ago}`.
            let mut fields = line.split_ascii_whitespace().rev();
            let (old, name, new) = (fields.next()?, fields.next()?, fields.next()?);
            let id = |hex| Oid::parse(hex).map(|id| Some(id).filter(|id| !id.is_null()));
            Some(PushedRef {
                name: name.to_owned(),
                new: id(new)?,
                old: id(old)?,
            })
        };
        let updates = input
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| {
                update(line).ok_or_else(|| {
                    Error::new(format!(
                        "could not check: \"{}\" is not what git gives a pre-push hook",
                        brief(line)
                    ))
                    .with_help("pass the hook's standard input on unchanged")
                })
            });
        Ok(Self {
            remote,
            updates: updates.collect::<Result<_>>()?,
            first_only: false,
        })
    }

    /// From the variables that pre-commit sets in place of git's input. It gives no ids for a push that
    /// includes the root commit, and no ref at all under `pre-commit run`.
    pub fn from_pre_commit(repo: &Repo, variable: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let new = variable("PRE_COMMIT_TO_REF").or_else(|| variable("PRE_COMMIT_LOCAL_BRANCH"));
        let new = new.as_deref().unwrap_or("HEAD");
        let old = variable("PRE_COMMIT_FROM_REF").map(|old| repo.resolve(&old));
        let update = PushedRef {
            name: variable("PRE_COMMIT_REMOTE_BRANCH").unwrap_or_else(|| new.to_owned()),
            new: repo.find_commit(new)?,
            old: old.transpose()?,
        };
        Ok(Self {
            remote: variable("PRE_COMMIT_REMOTE_NAME"),
            updates: vec![update],
            first_only: true,
        })
    }
}

pub fn run(repo: &Repo, push: &Push) -> Result<PushReport> {
    let mut outcome = PushReport::default();
    let synced = sync::synced_remotes(repo)?;
    // A fresh clone with a committed hook. Only the remote knows whether the project has facts.
    let repo = &if workspace::is_unfetched(repo)? {
        let peer = sync::default_remote(repo);
        let fetched = peer.and_then(|peer| peer.map_or(Ok(()), |peer| sync::fetch(repo, &peer)));
        outcome.warnings.extend(
            fetched
                .err()
                .map(|error| error.within("the push was not checked against the team's facts")),
        );
        repo.reopen()?
    } else {
        repo.clone()
    };
    if push.first_only && invocation::of_the_push().is_some_and(|push| push.several) {
        let warning = Error::new(
            "pre-commit gives the hook only one ref of a push, so the others were not checked",
        );
        outcome.warnings.push(
            warning
                .with_help("push them one at a time")
                .suggest("run", Command::VerifyRev),
        );
    }
    let roomy;
    let repo = match repo.promisor() {
        // `sync` fetches for `HEAD` alone, and a push is using the network anyway.
        Some(promisor) => {
            roomy = repo.reopen()?;
            roomy.fetch_missing_from(&promisor);
            &roomy
        }
        None => repo,
    };
    let named = push
        .remote
        .as_deref()
        .and_then(|typed| Peer::named(repo, typed).ok());
    let remote = named.as_ref().and_then(|peer| peer.remote.as_deref());
    let team = named
        .as_ref()
        .filter(|_| synced.iter().any(|name| Some(name.as_str()) == remote));

    let published = Published::read(repo, remote, &synced)?;
    outcome.reports = check(repo, push, &published)?;
    if let Some(peer) = team.filter(|_| outcome.blocks()) {
        // The entry that vouches for these commits may be a teammate's, published since the last fetch.
        let before = repo.reference(&peer.tracking)?;
        if sync::fetch(repo, peer).is_ok() && repo.reference(&peer.tracking)? != before {
            outcome.reports = check(repo, push, &published)?;
        }
    }
    if outcome.blocks() {
        return Ok(outcome);
    }
    // To publish now would move the remote's ref, and make that push fail.
    if let Some(update) = push.updates.iter().find(|it| it.name == notes::LOCAL) {
        review_plain_push(repo, update, team, &mut outcome)?;
    } else if let Some(peer) = team {
        match publish(repo, peer) {
            Ok(sent) => outcome.published = Some((peer.clone(), sent)),
            Err(error) => outcome.warnings.push(error),
        }
    }
    Ok(outcome)
}

fn check(repo: &Repo, push: &Push, published: &Published) -> Result<Vec<(String, Report)>> {
    let commit_of = |id: Oid| repo.find_commit(&id.to_string());
    let (mut reports, mut opened, mut seen) = (Vec::new(), None, Vec::new());
    for update in push
        .updates
        .iter()
        .filter(|update| !update.name.starts_with("refs/notes/"))
    {
        let Some(new) = update.new else { continue };
        // Unlike a tag of a blob, an object that is not here is no reason to pass.
        repo.size(new)?;
        let Some(commit) = commit_of(new)? else {
            continue;
        };
        let old = update
            .old
            .filter(|old| repo.has(*old))
            .map(commit_of)
            .transpose()?
            .flatten();
        let mut bases = published.ancestors(update, commit, old)?;
        // Published commits cannot block, and `--tags` may push hundreds: one report of them is enough.
        let key = (bases != [commit]).then(|| (commit, bases.clone()));
        if seen.contains(&key) {
            continue;
        }
        seen.push(key);
        // A fork's entries are not published, so CI will not see them.
        let workspace = match &mut opened {
            Some(workspace) => workspace,
            empty => empty.insert(Workspace::open_without_forks(repo, Purpose::Advice)?),
        };
        // The old tip counts even where the push rewrites it, and so is no ancestor.
        let stand_in = old.or_else(|| published.any_tip().filter(|_| bases.is_empty()));
        bases.extend(stand_in.filter(|id| !bases.contains(id)));
        let mut report = verify::verify(
            workspace,
            &Request {
                bases,
                ..Request::new(Revision::Commit(commit))
            },
        )?;
        // Where nobody keeps a ledger, what looks like a marker is only an example.
        if notes::Tips::read(repo)?.trusted().is_empty() {
            report = report.without_the_ledger();
        }
        if !report.findings.is_empty() || !report.notices.is_empty() {
            reports.push((update.name.clone(), report));
        }
    }
    Ok(reports)
}

fn review_plain_push(
    repo: &Repo,
    update: &PushedRef,
    team: Option<&Peer>,
    outcome: &mut PushReport,
) -> Result<()> {
    let plain = PlainPush::review(repo, team, update.old, update.new).unwrap_or_else(|error| {
        // Such a push may be what repairs the ledger.
        PlainPush {
            warning: Some(error.within("the ledger in this push was not checked")),
            ..PlainPush::default()
        }
    });
    plain.refusal.map_or(Ok(()), Err)?;
    if !invocation::of_the_push().is_some_and(|it| it.dry_run) && team.is_some() {
        sync::count_as_published(repo, &plain.sent.entries.iter().map(|it| it.id).collect())?;
    }
    outcome.warnings.extend(plain.warning);
    outcome.carried = plain.sent;
    Ok(())
}

fn publish(repo: &Repo, peer: &Peer) -> Result<Sent> {
    if sync::unpublished(repo, peer)?.is_empty() {
        return Ok(Sent::default());
    }
    let invocation = invocation::of_the_push().ok_or_else(|| {
        Error::new("the ledger was not published, since this push may be a dry run")
            .suggest("", Command::Sync)
    })?;
    if invocation.dry_run || invocation.names_notes {
        return Ok(Sent::default());
    }
    sync::publish(repo, peer)
}
