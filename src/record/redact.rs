//! `redact`: the one write that takes lines out, and starts the ledger's history afresh.

use super::draft::Signs;
use super::{Draft, Reason};
use crate::command::Command;
use crate::digest::Digest;
use crate::ledger::notes::{self, Tips};
use crate::ledger::{Entry, HOUSEKEEPING, Ledger, Op, Redaction, Redactions, Removed};
use crate::repo::Repo;
use crate::text::brief;
use crate::workspace::Workspace;
use crate::{Error, Result, Str};

/// As many digits as `log` shows.
const SHORTEST_ID: usize = 7;

#[derive(Debug)]
pub struct Redacted {
    pub record: Entry,
    /// Entries that stay and repeat a value that was removed, as their own or as an input's.
    pub repeats: Vec<Entry>,
    /// The documents that still cite a redacted fact.
    pub documents: Vec<Str>,
}

/// `targets` are names of facts and ids of lines.
pub fn redact(repo: &Repo, targets: &[String], why: &str) -> Result<Redacted> {
    if why.trim().is_empty() {
        return Err(Error::new("redacting needs a reason")
            .with_help("add -m WHY, without repeating the secret"));
    }
    let draft = Draft::over(repo, || Workspace::open_to_redact(repo))?;
    let (ledger, tips) = (&draft.workspace.ledger, Tips::read(repo)?);
    let mut redaction = Redaction::default();
    for target in targets {
        choose(ledger, target, &mut redaction)?;
    }
    let is_chosen = |id: &Digest| redaction.lines.iter().any(|line| line.id == *id);
    if !ledger.newer().iter().any(|(_, id)| is_chosen(id)) {
        ledger.require_known_format()?;
    }
    let mut documents = Vec::new();
    // Only advice, which a bare repository or a merge conflict must not make a reason to keep a secret.
    let _ = draft.checking(|verifier| {
        let cited = (redaction.facts.iter()).flat_map(|it| verifier.view.citations.of(it));
        documents.extend(cited.map(|cited| cited.doc.path.clone()));
        Ok(())
    });
    let latest =
        (redaction.facts.iter()).filter_map(|name| Some(ledger.fact(name)?.latest().get()));
    documents.extend(
        latest
            .flat_map(|it| &it.anchors)
            .map(|anchor| anchor.doc.clone()),
    );
    documents.sort_unstable();
    documents.dedup();
    let reason = Reason {
        note: Some(why.to_owned()),
        everywhere: true,
    };
    draft.append_carried(
        HOUSEKEEPING,
        &reason,
        Op::Redact(redaction.into()),
        Signs::default(),
    )?;
    let record = draft.last_entry().expect("it was just drafted");
    let repeats = repeats(ledger, &record);
    let parents = repo.independent(tips.trusted().into_iter())?;
    let commit = draft.commit(&parents)?.expect("an entry was drafted");
    let from = ledger.local_tip;
    notes::move_local(repo, from, commit, &draft.by, "nothing was redacted")?;
    tips.forget_former(repo)?;
    notes::forget_old_copies(repo)?;
    Ok(Redacted {
        record,
        repeats,
        documents,
    })
}

/// A name is taken for a name even where it could be an id.
fn choose(ledger: &Ledger, target: &str, redaction: &mut Redaction) -> Result<()> {
    if ledger.fact(target).is_some() {
        let is_new = !redaction.facts.iter().any(|fact| fact == target);
        redaction.facts.extend(is_new.then(|| target.into()));
        return Ok(());
    }
    let digits = target.strip_prefix("b3:").unwrap_or(target).to_lowercase();
    if digits.len() < SHORTEST_ID || !digits.bytes().all(|it| it.is_ascii_hexdigit()) {
        return ledger.require(target).map(drop);
    }
    let matches = |id: &Digest| id.hex().starts_with(&digits);
    let mut found = Vec::new();
    for entry in ledger.entries().filter(|entry| matches(&entry.id)) {
        if matches!(entry.op, Op::Redact(_)) {
            return Err(Error::new(format!(
                "{digits} is a redaction; removing it would bring back what it removed"
            )));
        }
        found.push(Removed {
            id: entry.id,
            prev: entry.prev.clone(),
            from: entry.attestation().and_then(|it| it.from),
        });
    }
    found.extend(ledger.unreadable_lines().filter(matches).map(|id| Removed {
        id,
        prev: Vec::new(),
        from: None,
    }));
    match found.len() {
        1 => redaction.lines.append(&mut found),
        0 => {
            let message = format!(
                "no fact is called {0}, and no entry's id starts with {0}",
                brief(target)
            );
            return Err(Error::new(message).suggest("fetch the team's ledger", Command::Sync));
        }
        count => {
            return Err(Error::new(format!("{count} ids start with {digits}"))
                .with_help("give more of it, as `git fact log --json` prints it"));
        }
    }
    Ok(())
}

fn repeats(ledger: &Ledger, record: &Entry) -> Vec<Entry> {
    let redactions = Redactions::among([record]);
    let (gone, kept): (Vec<_>, Vec<_>) =
        (ledger.entries()).partition(|entry| redactions.remove(entry));
    let values: foldhash::HashSet<(&Str, &Str)> = (gone.into_iter())
        .filter_map(|entry| Some((&entry.name, &entry.attestation()?.value)))
        .collect();
    let repeats = |entry: &&Entry| {
        entry.attestation().is_some_and(|it| {
            let inputs = it.inputs.iter().map(|(name, value)| (name, value));
            inputs
                .chain([(&entry.name, &it.value)])
                .any(|pair| values.contains(&pair))
        })
    };
    kept.into_iter().filter(repeats).cloned().collect()
}
