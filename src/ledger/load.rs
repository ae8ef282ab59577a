//! Reads the notes into a [`Ledger`].

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::difference::Difference;
use super::line::{self, Fault};
use super::notes::{self, Bucket, Note, Tips};
use super::{Entry, HOUSEKEEPING, Ledger, Op, POLICY, Redactions, index};
use crate::digest::Digest;
use crate::repo::{Oid, Repo, locked};
use crate::{Result, Str};

/// Past this many in one note, its damaged lines are reported as one.
const MOST_DAMAGED: usize = 1000;
/// About the size of an entry, by which to weigh what is none.
const LINE_BYTES: usize = 1000;

/// A line that is not a sound entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Damaged {
    pub hash: Digest,
    /// The object whose note holds it.
    pub on: Oid,
    pub reason: String,
    /// Whether it stands for many lines, so that `hash` is that of none.
    pub is_many: bool,
}

#[derive(Default)]
struct Parsed {
    entries: Vec<Entry>,
    damaged: Vec<Damaged>,
    /// The format and hash of each line that a later version wrote.
    newer: Vec<(u64, Digest)>,
}

/// What some commits of the notes add to earlier ones.
#[derive(Default)]
pub(super) struct Growth {
    /// In order of name.
    pub entries: Vec<Entry>,
    /// How many lines it took to find them.
    pub lines_read: usize,
}

impl Ledger {
    /// The team's entries, with those of forks [offered](Ledger::offered) beside them.
    pub fn open(repo: &Repo) -> Result<Self> {
        Self::read(repo, &Tips::read(repo)?)?.of_known_format()
    }

    /// What writes build on: no fork's entry.
    pub fn open_trusted(repo: &Repo) -> Result<Self> {
        Self::open_in_any_format(repo)?.of_known_format()
    }

    /// The same, but passing over lines of a newer format. No verdict may rest on it.
    pub fn open_in_any_format(repo: &Repo) -> Result<Self> {
        let tips = Tips {
            forks: Vec::new(),
            ..Tips::read(repo)?
        };
        Self::read(repo, &tips)
    }

    fn read(repo: &Repo, tips: &Tips) -> Result<Self> {
        let mut trusted = tips.trusted();
        trusted.sort_unstable();
        trusted.dedup();
        let mut ledger = match index::open(repo, &trusted) {
            Some(ledger) => ledger,
            None => {
                let (ledger, lines) = whole(repo, &trusted)?;
                if lines >= index::WORTH_SAVING {
                    index::save(repo, &ledger, &trusted);
                }
                ledger
            }
        };
        if !tips.forks.is_empty() {
            // Its damage and its newer formats are a fork's own, and must not stop the team's checks.
            let (parsed, _) = parse_beyond(repo, &tips.forks, &trusted)?;
            let mut offered = Self::fold(parsed, ledger.redactions.clone()).held;
            let known: foldhash::HashSet<_> = (offered.chunk_by(|one, two| one.name == two.name))
                .flat_map(|same| ledger.named(&same[0].name))
                .map(|entry| entry.id)
                .collect();
            offered.retain(|entry| !known.contains(&entry.id));
            offered.iter_mut().for_each(|entry| entry.from_fork = true);
            ledger.offered = offered;
        }
        (ledger.tips, ledger.local_tip) = (Some(trusted), tips.local);
        Ok(ledger)
    }

    /// The commits of the notes, unless entries were added to what those hold.
    pub fn tips(&self) -> Option<&[Oid]> {
        self.tips.as_deref()
    }

    /// The names that have gained an entry since the notes were at `earlier`. `None` if more than
    /// that has happened.
    pub fn grown_since(&self, repo: &Repo, earlier: &[Oid]) -> Option<Vec<Str>> {
        let tips = self.tips()?;
        let names = |entries: &[Entry]| {
            let by_name = entries.chunk_by(|one, two| one.name == two.name);
            by_name.map(|same| same[0].name.clone()).collect()
        };
        if !earlier.is_empty() && earlier == self.index.tips {
            return Some(names(&self.held));
        }
        Some(names(&growth(repo, earlier, tips)?.entries))
    }

    /// The entries of `tips` that `known` lack and have not redacted. Reads only the notes that differ.
    pub fn beyond(repo: &Repo, tips: &[Oid], known: &[Oid]) -> Result<Self> {
        let (parsed, _) = parse_beyond(repo, tips, known)?;
        Self::fold(parsed, redactions(repo, &[tips, known].concat())?).of_known_format()
    }

    fn fold(parsed: Vec<Parsed>, redactions: Redactions) -> Self {
        let mut ledger = Self::default();
        for part in parsed {
            match ledger.held.is_empty() {
                true => ledger.held = part.entries,
                false => ledger.held.extend(part.entries),
            }
            ledger.damaged.extend(part.damaged);
            ledger.newer.extend(part.newer);
        }
        redactions.apply(&mut ledger.held);
        ledger
            .damaged
            .retain(|line| !redactions.remove_line(&line.hash));
        ledger.damaged.sort_by_key(|line| (line.hash, line.on));
        ledger.damaged.dedup_by_key(|line| line.hash);
        ledger.newer.retain(|(_, id)| !redactions.remove_line(id));
        ledger.newer.sort_unstable();
        ledger.newer.dedup();
        ledger.redactions = redactions;
        ledger.add([]);
        ledger
    }

    fn of_known_format(self) -> Result<Self> {
        self.require_known_format().map(|()| self)
    }
}

/// A ledger of the team's policy entries alone, found by reading two notes whatever the size of the rest.
pub fn policy_only(repo: &Repo) -> Result<Ledger> {
    let tips = Tips::read(repo)?;
    let buckets = notes::buckets(repo, &tips.trusted())?;
    let others = parse_named(repo, &buckets, HOUSEKEEPING)?;
    let redactions = Redactions::among(others.iter().flat_map(|part| &part.entries));
    let ledger = Ledger {
        local_tip: tips.local,
        ..Ledger::fold(parse_named(repo, &buckets, POLICY)?, redactions)
    };
    ledger.of_known_format()
}

/// The entries of `tips` that are about the ledger itself, likewise.
pub(super) fn housekeeping(repo: &Repo, tips: &[Oid]) -> Result<Vec<Entry>> {
    let parsed = parse_named(repo, &notes::buckets(repo, tips)?, HOUSEKEEPING)?;
    Ok(parsed.into_iter().flat_map(|part| part.entries).collect())
}

pub fn redactions(repo: &Repo, tips: &[Oid]) -> Result<Redactions> {
    Ok(Redactions::among(&housekeeping(repo, tips)?))
}

fn parse_named(repo: &Repo, buckets: &[Bucket], name: &str) -> Result<Vec<Parsed>> {
    let on = notes::anchor(repo, name, None)?;
    let hex = on.to_string();
    let near = buckets
        .iter()
        .filter(|it| hex.starts_with(it.prefix.as_str()));
    let mut found = notes::list_all(repo, &near.collect::<Vec<_>>())?;
    found.retain(|note| note.on == on);
    notes::read_each(repo, &found, |at, bytes| {
        Ok(parse_note(found[at], bytes, |_| true))
    })
}

/// The lines of `tips` that `known` lack, and how many lines were read.
fn parse_beyond(repo: &Repo, tips: &[Oid], known: &[Oid]) -> Result<(Vec<Parsed>, usize)> {
    let (mut parsed, mut lines) = (Vec::new(), 0);
    let tips = Vec::from_iter(tips.iter().filter(|tip| !known.contains(tip)));
    if tips.is_empty() {
        return Ok((parsed, lines));
    }
    let known = notes::buckets(repo, known)?;
    for tip in tips {
        let new = Difference::new(repo, *tip, &known)?;
        lines += new.shared_lines();
        parsed.extend(notes::read_each(repo, &new.notes, |at, bytes| {
            Ok(parse_note(new.notes[at], bytes, |text| new.is_new(text)))
        })?);
    }
    Ok((parsed, lines))
}

/// `None` unless `tips` hold every line of `earlier`, and add only sound entries that redact nothing.
/// It is a short cut, so a failure to look is left for the long way to report.
pub(super) fn growth(repo: &Repo, earlier: &[Oid], tips: &[Oid]) -> Option<Growth> {
    let mut growth = Growth::default();
    for (one, other, may_add) in [(earlier, tips, false), (tips, earlier, true)] {
        let (parsed, lines) = parse_beyond(repo, one, other).ok()?;
        growth.lines_read += lines;
        for part in parsed {
            let is_plain = |entry: &Entry| may_add && !matches!(entry.op, Op::Redact(_));
            if !part.damaged.is_empty()
                || !part.newer.is_empty()
                || !part.entries.iter().all(is_plain)
            {
                return None;
            }
            growth.entries.extend(part.entries);
        }
    }
    growth.entries.sort_by(|one, two| one.name.cmp(&two.name));
    Some(growth)
}

fn parse_note(note: Note, bytes: Option<&[u8]>, is_wanted: impl Fn(&[u8]) -> bool) -> Parsed {
    let mut parsed = Parsed {
        entries: Vec::with_capacity(1),
        ..Parsed::default()
    };
    let damaged = |hash, reason, is_many| Damaged {
        hash,
        on: note.on,
        reason,
        is_many,
    };
    let Some(bytes) = bytes else {
        let reason = format!("the note is over {} MiB", notes::NOTE_LIMIT >> 20);
        let hash = Digest::of(note.blob.to_string());
        parsed.damaged.push(damaged(hash, reason, false));
        return parsed;
    };
    // The highest hash is the same in any order, and a merge sorts a note.
    let (mut count, mut highest) = (0, Digest::default());
    for text in line::split(bytes).filter(|text| is_wanted(text)) {
        match line::parse(text) {
            Ok(entry) => parsed.entries.push(entry),
            Err(Fault::Newer(version)) => parsed.newer.push((version, Digest::of(text))),
            Err(Fault::Damaged(reason)) => {
                let hash = Digest::of(text);
                count += 1;
                highest = highest.max(hash);
                if count <= MOST_DAMAGED {
                    parsed.damaged.push(damaged(hash, reason, false));
                }
            }
        }
    }
    if count > MOST_DAMAGED {
        let reason = format!("the note has over {MOST_DAMAGED} lines that are not entries");
        parsed.damaged = vec![damaged(Digest::of(highest.0), reason, true)];
    }
    parsed
}

/// The ledger of `tips` from the notes alone, and about how many lines those have.
pub(super) fn whole(repo: &Repo, tips: &[Oid]) -> Result<(Ledger, usize)> {
    let buckets = notes::buckets(repo, tips)?;
    let notes = notes::list_all(repo, &Vec::from_iter(&buckets))?;
    let all = Mutex::new(Parsed {
        entries: Vec::with_capacity(notes.len()),
        ..Parsed::default()
    });
    let counts = notes::read_each(repo, &notes, |at, bytes| {
        let mut read = parse_note(notes[at], bytes, |_| true);
        let count = (read.entries.len()).max(bytes.map_or(0, <[u8]>::len) / LINE_BYTES);
        let mut all = locked(&all);
        all.entries.append(&mut read.entries);
        all.damaged.append(&mut read.damaged);
        all.newer.append(&mut read.newer);
        Ok(count)
    })?;
    let all = std::mem::take(&mut *locked(&all));
    let redactions = Redactions::among(&all.entries);
    Ok((
        Ledger::fold(vec![all], redactions),
        counts.into_iter().sum(),
    ))
}
