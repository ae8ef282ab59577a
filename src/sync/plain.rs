//! A plain `git push` of the ledger's own ref. Git has chosen the commit before the hook runs, so
//! what `sync` would leave out can only be refused.

use super::exchange::{Sent, fetch};
use super::{Peer, entries, withhold};
use crate::command::Command;
use crate::ledger::notes::Tips;
use crate::ledger::{self, Ledger};
use crate::repo::{Oid, Repo};
use crate::text::brief;
use crate::{Error, Result};

#[derive(Debug, Default)]
pub struct PlainPush {
    /// What the remote gains.
    pub sent: Sent,
    /// Why it must not go on.
    pub refusal: Option<Error>,
    /// That the remote loses entries.
    pub warning: Option<Error>,
}

impl PlainPush {
    /// Of a push that moves a remote's ledger from `old` to `new`. `team` is that remote, if it is the team's.
    pub fn review(
        repo: &Repo,
        team: Option<&Peer>,
        old: Option<Oid>,
        new: Option<Oid>,
    ) -> Result<Self> {
        let is_forward = match (old, new) {
            (None, _) => true,
            (Some(old), Some(new)) => repo.has(old) && repo.is_ancestor(old, new)?,
            (Some(_), None) => false,
        };
        if let Some(peer) = team.filter(|_| !is_forward) {
            // The remote may have the only copy of an entry, or a redaction that is news here.
            fetch(repo, peer)?;
        }
        let repo = &repo.reopen()?;
        let old = old.filter(|old| repo.has(*old));
        let gained = Ledger::beyond(repo, new.as_slice(), old.as_slice())?;
        let lost = ledger::new_ids(repo, old.as_slice(), new.as_slice())?.len();
        let warning = team.filter(|_| lost > 0).map(|peer| {
            let message = format!("this push removes {} from {}", entries(lost), peer.label);
            Error::new(message).suggest("this clone has them; put them back", Command::Sync)
        });
        Ok(Self {
            refusal: new.map_or(Ok(None), |new| refusal(repo, new, &gained))?,
            sent: Sent::of(repo, gained.into_entries())?,
            warning,
        })
    }
}

fn refusal(repo: &Repo, pushed: Oid, gained: &Ledger) -> Result<Option<Error>> {
    let known = ledger::redactions(repo, &Tips::read(repo)?.trusted())?.ids;
    let mut retired = withhold::retired_unpublished(repo)?;
    retired.retain(|name| !gained.named(name).is_empty());
    let what = if !known.is_subset(&ledger::redactions(repo, &[pushed])?.ids) {
        "entries that have been redacted".to_owned()
    } else if !retired.is_empty() {
        let names = retired.join(", ");
        format!(
            "facts that were retired before they were ever published: {}",
            brief(&names)
        )
    } else {
        return Ok(None);
    };
    let error = Error::new(format!("this push of the ledger would publish {what}"));
    Ok(Some(error.suggest(
        "publish the rest, and then push again",
        Command::Sync,
    )))
}
