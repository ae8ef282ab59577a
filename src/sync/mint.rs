//! `add --mint`: the next number of a series. The remote's compare-and-swap decides who gets it, so
//! the entry reaches the local ref only by way of the remote.

use std::fs::File;
use std::io::{Read, Write};

use super::exchange::{RACES, absorb, crowded, fetch, offer, pause};
use super::withhold::Unpublished;
use super::{Peer, default_remote, synced_remotes};
use crate::command::Command;
use crate::digest::Digest;
use crate::error::Context;
use crate::ledger::notes::Tips;
use crate::ledger::{Action, Ledger, name};
use crate::record::{Attention, Draft, Runner, Spec, Written, cite, plan_add, series_of, transact};
use crate::repo::{Oid, Repo};
use crate::text::brief;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Minted {
    pub written: Written,
    /// An earlier run of the same command got this number and never heard so.
    pub recovered: bool,
}

pub fn mint(repo: &Repo, series: &str, spec: &Spec, runner: &Runner) -> Result<Minted> {
    if !name::is_valid(series) || series.contains('@') {
        return Err(
            Error::new(format!("\"{}\" cannot name a series", brief(series)))
                .with_help("use letters, digits, `.`, `_`, `-` and `/`: --mint BUG"),
        );
    }
    let plan = |draft: &mut Draft| {
        let name = next_name(&draft.workspace.ledger, series)?;
        plan_add(draft, &name, Action::Mint, spec, runner)
    };
    let synced = synced_remotes(repo)?;
    if synced.len() > 1 && repo.config("fact.remote").is_none() {
        // A fork and its upstream would each give out the same numbers.
        let message = format!(
            "numbers must come from one remote, and this clone syncs with {}",
            brief(&synced.join(", "))
        );
        return Err(Error::new(message).with_help("name the team's: git config fact.remote REMOTE"));
    }
    let mut recovered = false;
    let written = match default_remote(repo)? {
        None => transact(repo, false, plan)?.1,
        Some(peer) => {
            let mut offers = Offers::open(repo, Digest::of(format!("{series} {spec:?}")))?;
            fetch(repo, &peer).map_err(|error| {
                error.with_help("a number comes from the remote, so none was taken: fix what git says, and run this again")
            })?;
            let repo = &repo.reopen()?;
            let earlier = offers.accepted(repo)?;
            recovered = earlier.is_some();
            let mut written = match earlier {
                Some(written) => written,
                None => {
                    // The number's commit carries every other entry with it.
                    Unpublished::withhold_retired(repo)?
                        .publish_rest(repo, || race(repo, &peer, &mut offers, plan))?
                }
            };
            if written.edits.is_empty() {
                place_markers(repo, spec, &mut written);
            }
            offers.forget()?;
            written
        }
    };
    Ok(Minted { written, recovered })
}

/// For a fact that got its number without its edits. It has that number whatever happens here.
fn place_markers(repo: &Repo, spec: &Spec, written: &mut Written) {
    let Some(name) = written.entries.first().map(|entry| entry.name.clone()) else {
        return;
    };
    for citation in &spec.used_in {
        let doc = &citation.doc;
        match cite(repo, &name, std::slice::from_ref(citation), None) {
            Ok(cited) => written.edits.extend(cited.edits),
            Err(why) => {
                let again = Command::Cite {
                    fact: name.clone(),
                    doc: repo.typed_path(doc).into(),
                    line: None,
                };
                let why = Error::new(why.message()).suggest("", again);
                written.attention.push(Attention::Failed {
                    fact: name.clone(),
                    place: None,
                    why,
                });
            }
        }
    }
}

fn race(
    repo: &Repo,
    peer: &Peer,
    offers: &mut Offers,
    plan: impl Fn(&mut Draft) -> Result<()>,
) -> Result<Written> {
    for attempt in 0..RACES {
        // Read before the draft reads the ledger: a commit must not follow entries that the
        // choice of its number did not see.
        let theirs = repo.reference(&peer.tracking)?;
        let parents = repo.independent(Tips::read(repo)?.trusted().into_iter())?;
        let mut draft = Draft::open(repo)?;
        plan(&mut draft)?;
        // Two clones may write the same entry in the same second. Equal commits would both be accepted.
        let remark = format!("Mint-Attempt: {:032x}", fastrand::u128(..));
        let Some(commit) = draft.commit_saying(&parents, &remark)? else {
            return draft.finish();
        };
        if !draft.stage()? {
            continue;
        }
        offers.note(commit)?;
        let accepted = draft.unlocked(|| offer(repo, peer, theirs, commit)).map_err(|error| {
            error.with_help("run this same command again: if the remote did take a number for it, you get that one")
        })?;
        if accepted {
            // Another writer may have saved a document during the push.
            let written = if draft.stage()? {
                draft.finish()?
            } else {
                draft.forget_edits()
            };
            absorb(repo)?;
            return Ok(written);
        }
        drop(draft);
        pause(attempt);
    }
    Err(crowded(peer))
}

/// One past the highest, counting retired and redacted facts, and numbers that were typed before the series began.
fn next_name(ledger: &Ledger, series: &str) -> Result<String> {
    let lower = series.to_lowercase();
    let numbered = ledger
        .names()
        .into_iter()
        .chain(ledger.redactions.facts())
        .filter_map(|name| series_of(name::family(name)));
    let (spelled, last) = numbered
        .filter(|(known, _)| known.to_lowercase() == lower)
        .max_by_key(|(_, number)| *number)
        .unwrap_or((series, 0));
    let next = last.checked_add(1).ok_or_else(|| {
        Error::new(format!("the series {spelled} has no number after {last}"))
            .with_help("start another series")
    })?;
    Ok(format!("{spelled}-{next}"))
}

/// The commits that were pushed with no answer yet, each with the command that made it, so that a
/// kill or a dropped connection does not give one fact two numbers. Holding it queues this clone's mints.
struct Offers {
    file: File,
    command: String,
    others: String,
    ours: Vec<Oid>,
}

impl Offers {
    fn open(repo: &Repo, command: Digest) -> Result<Self> {
        let (mut file, mut text) = (repo.lock("minting")?, String::new());
        file.read_to_string(&mut text).context(|| DOING)?;
        let command = command.hex() + " ";
        let ours = text
            .lines()
            .filter_map(|line| Oid::parse(line.strip_prefix(&command)?));
        let others = text
            .split_inclusive('\n')
            .filter(|line| !line.starts_with(&command));
        Ok(Self {
            ours: ours.collect(),
            others: others.collect(),
            file,
            command,
        })
    }

    fn note(&mut self, commit: Oid) -> Result<()> {
        let line = format!("{}{commit}\n", self.command);
        self.file.write_all(line.as_bytes()).context(|| DOING)
    }

    /// What an earlier run offered and the ledger now holds.
    fn accepted(&self, repo: &Repo) -> Result<Option<Written>> {
        let Some(tip) = Tips::read(repo)?.local else {
            return Ok(None);
        };
        for commit in self.ours.iter().filter(|commit| repo.has(**commit)) {
            if repo.is_ancestor(*commit, tip)? {
                let added = Ledger::beyond(repo, &[*commit], &repo.commit(*commit)?.parents)?;
                return Ok(Some(Written {
                    entries: added.into_entries(),
                    ..Written::default()
                }));
            }
        }
        Ok(None)
    }

    fn forget(&mut self) -> Result<()> {
        self.file.set_len(0).context(|| DOING)?;
        self.file
            .write_all(self.others.as_bytes())
            .context(|| DOING)
    }
}

const DOING: &str = "cannot keep track of the numbers being minted";
