//! The ledger's lines and refs, and facts that no check reaches.

use super::Diagnosis;
use crate::command::Command;
use crate::ledger::notes::{self, Tips};
use crate::ledger::utc_day;
use crate::repo::{Repo, Revision};
use crate::text::{brief, counted, quoted};
use crate::verify::{self, FactStatus, Request, Status};
use crate::workspace::Workspace;
use crate::{Error, Result, sync};

/// A branch that has gone this long without a merge or a new entry has likely been abandoned.
const LONG_ELSEWHERE_DAYS: i32 = 30;

pub fn lines(Workspace { repo, ledger, .. }: &Workspace) -> Result<Vec<Diagnosis>> {
    let fixable = |message: &str| Error::new(message).suggest("", Command::DoctorFix);
    let mut found = vec![match &ledger.damaged()[..] {
        [] => {
            let facts = counted(ledger.names().len(), "fact");
            let entries = sync::entries(ledger.entry_count());
            Diagnosis::ok("ledger", format!("{facts}, {entries}, no damaged line"))
        }
        damaged @ [first, ..] => {
            let message = format!(
                "{}, the first in the note on {}, with the id {}: {}",
                counted(damaged.len(), "damaged line"),
                first.on.short(),
                first.hash.short(),
                brief(&first.reason)
            );
            Diagnosis::error("ledger", fixable(&message))
        }
    }];
    if let Err(why) = ledger.policy() {
        found.push(Diagnosis::error("ledger", why));
    }
    if let Some(tip) = ledger.local_tip
        && !notes::is_whole(repo, tip)?
    {
        let message = "the ledger was last changed by git itself and not by git fact, so `git notes` may not show every line";
        found.push(Diagnosis::warning("ledger", fixable(message)));
    }
    Ok(found)
}

pub fn forks(repo: &Repo) -> Result<Vec<Diagnosis>> {
    let tips = Tips::read(repo)?;
    let refs = repo.refs("refs/notes/forks/")?.into_iter();
    let forks = refs.filter(|(_, id)| tips.forks.contains(id));
    let found = forks.map(|(name, _)| {
        let problem = Error::new("a fork's entries count in this clone, and in no other")
            .with_help(format!("drop them: git update-ref -d {}", quoted(&name)))
            .suggest("keep them", Command::SyncAdopt);
        Diagnosis::warning("forks", problem)
    });
    Ok(found.collect())
}

pub fn elsewhere(workspace: &Workspace, facts: Option<&[FactStatus]>) -> Result<Vec<Diagnosis>> {
    let ledger = &workspace.ledger;
    let request = Request::new(Revision::Head);
    let is_old = |name: &&str| {
        let last = ledger.named(name).iter().map(|entry| entry.at).max();
        last.is_some_and(|last| (request.today - utc_day(last)).get_days() > LONG_ELSEWHERE_DAYS)
    };
    let checked;
    let facts = match facts {
        None if ledger.has_facts() => {
            checked = verify::verify(workspace, &request)?.facts;
            &checked
        }
        known => known.unwrap_or_default(),
    };
    let away = facts.iter().filter(|fact| fact.status == Status::Elsewhere);
    let old: Vec<&str> = away.map(|fact| fact.id.as_str()).filter(is_old).collect();
    let Some(&first) = old.first() else {
        let message = "no fact has waited long for its branch to be merged";
        return Ok(vec![Diagnosis::ok("branches", message)]);
    };
    let problem = Error::new(format!(
        "{} declared over {LONG_ELSEWHERE_DAYS} days ago in work that is not merged here, and so not checked: {}",
        counted(old.len(), "fact"),
        brief(&old.join(", "))
    ))
    .with_help("merge its branch")
    .suggest("retire it", Command::Retire { fact: first.into() });
    Ok(vec![Diagnosis::warning("branches", problem)])
}

pub fn locks(repo: &Repo) -> Vec<Diagnosis> {
    let remotes = repo.remotes();
    let tracking = remotes.iter().map(|remote| notes::tracking_ref(remote));
    let refs = tracking.chain([notes::LOCAL.to_owned()]);
    let mut errors: Vec<Error> = refs.filter_map(|name| repo.leftover_lock(&name)).collect();
    // Reftable has one lock for all refs.
    errors.dedup_by(|one, two| one.help() == two.help());
    let found = errors.into_iter();
    found
        .map(|error| Diagnosis::error("locks", error))
        .collect()
}
