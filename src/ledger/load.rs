//! Reads the notes into a [`Ledger`], keeping what it parsed in the cache.

use std::sync::Mutex;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::difference::Difference;
use super::line::{self, Fault};
use super::notes::{self, Bucket, Note, Tips};
use super::{Entry, HOUSEKEEPING, Ledger, POLICY, Redactions};
use crate::digest::Digest;
use crate::repo::{Oid, Repo, locked};
use crate::{Result, parallel};

const CACHE: &str = "ledger";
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

#[derive(Default, Serialize, Deserialize)]
struct Parsed {
    entries: Vec<Entry>,
    damaged: Vec<Damaged>,
    /// The format and hash of each line that a later version wrote.
    newer: Vec<(u64, Digest)>,
}

/// One bucket's [`Parsed`], still encoded, so that buckets decode in parallel and the unchanged
/// ones are written back as they are.
#[derive(Serialize, Deserialize)]
struct Encoded<'a>(Bucket, #[serde(serialize_with = "as_bytes")] &'a [u8]);

fn as_bytes<S: serde::Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(bytes)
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
        let buckets = notes::buckets(repo, &tips.trusted())?;
        let parsed = parse_buckets(repo, &buckets)?;
        let redactions = Redactions::among(parsed.iter().flat_map(|part| &part.entries));
        let mut ledger = Self::fold(parsed, redactions, tips.local);
        if !tips.forks.is_empty() {
            // Its damage and its newer formats are a fork's own, and must not stop the team's checks.
            let parsed = parse_beyond(repo, &tips.forks, &buckets)?;
            let mut offered = Self::fold(parsed, ledger.redactions.clone(), None).entries;
            let known: foldhash::HashSet<_> = ledger.entries.iter().map(|it| it.id).collect();
            offered.retain(|entry| !known.contains(&entry.id));
            offered.iter_mut().for_each(|entry| entry.from_fork = true);
            ledger.offered = offered;
        }
        Ok(ledger)
    }

    /// The entries of `tips` that `known` lack and have not redacted. Reads only the notes that differ.
    pub fn beyond(repo: &Repo, tips: &[Oid], known: &[Oid]) -> Result<Self> {
        let parsed = parse_beyond(repo, tips, &notes::buckets(repo, known)?)?;
        Self::fold(parsed, redactions(repo, &[tips, known].concat())?, None).of_known_format()
    }

    fn fold(parsed: Vec<Parsed>, redactions: Redactions, local_tip: Option<Oid>) -> Self {
        let mut ledger = Self {
            entries: Vec::with_capacity(parsed.iter().map(|part| part.entries.len()).sum()),
            local_tip,
            ..Self::default()
        };
        for part in parsed {
            ledger.entries.extend(part.entries);
            ledger.damaged.extend(part.damaged);
            ledger.newer.extend(part.newer);
        }
        redactions.apply(&mut ledger.entries);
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
    Ledger::fold(parse_named(repo, &buckets, POLICY)?, redactions, tips.local).of_known_format()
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

fn parse_beyond(repo: &Repo, tips: &[Oid], known: &[Bucket]) -> Result<Vec<Parsed>> {
    let mut parsed = Vec::new();
    for tip in tips {
        let new = Difference::new(repo, *tip, known)?;
        parsed.extend(notes::read_each(repo, &new.notes, |at, bytes| {
            Ok(parse_note(new.notes[at], bytes, |text| new.is_new(text)))
        })?);
    }
    Ok(parsed)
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
        let reason = format!("it is one of over {MOST_DAMAGED} there that are no entries");
        parsed.damaged = vec![damaged(Digest::of(highest.0), reason, true)];
    }
    parsed
}

fn parse_buckets(repo: &Repo, buckets: &[Bucket]) -> Result<Vec<Parsed>> {
    let bytes = repo.cached_bytes(CACHE).unwrap_or_default();
    let cached: Vec<Encoded> = postcard::from_bytes(&bytes).unwrap_or_default();
    let cached: HashMap<&Bucket, &[u8]> = cached
        .iter()
        .map(|encoded| (&encoded.0, encoded.1))
        .collect();
    let found: Vec<Option<Parsed>> = parallel::map(buckets, |bucket| {
        let bytes = cached.get(bucket);
        Ok(bytes.and_then(|bytes| postcard::from_bytes(bytes).ok()))
    })?;
    let unread: Vec<usize> = (0..buckets.len())
        .filter(|at| found[*at].is_none())
        .collect();
    let mut parsed: Vec<Parsed> = found.into_iter().map(Option::unwrap_or_default).collect();
    let listings = notes::list(repo, &Vec::from_iter(unread.iter().map(|at| &buckets[*at])))?;
    let (mut notes, mut owners) = (Vec::new(), Vec::new());
    let mut is_complete = vec![true; buckets.len()];
    for (at, listing) in unread.into_iter().zip(listings) {
        parsed[at].entries.reserve(listing.notes.len());
        is_complete[at] = listing.is_complete;
        notes.extend(listing.notes);
        owners.resize(notes.len(), at);
    }
    let filling: Vec<Mutex<&mut Parsed>> = parsed.iter_mut().map(Mutex::new).collect();
    let counts = notes::read_each(repo, &notes, |at, bytes| {
        let mut read = parse_note(notes[at], bytes, |_| true);
        let count = (read.entries.len()).max(bytes.map_or(0, <[u8]>::len) / LINE_BYTES);
        let mut bucket = locked(&filling[owners[at]]);
        bucket.entries.append(&mut read.entries);
        bucket.damaged.append(&mut read.damaged);
        bucket.newer.append(&mut read.newer);
        Ok(if is_complete[owners[at]] { count } else { 0 })
    })?;
    let missed: usize = counts.into_iter().sum();
    // Writing the cache costs about as much as reading a fiftieth of the notes again.
    if missed >= 32.max(parsed.iter().map(|part| part.entries.len()).sum::<usize>() / 50) {
        let pairs = buckets.iter().zip(&parsed).zip(is_complete);
        let pairs: Vec<_> = pairs.filter_map(|(pair, is)| is.then_some(pair)).collect();
        let fresh = parallel::map(&pairs, |(bucket, parsed)| {
            Ok(if cached.contains_key(bucket) {
                Vec::new()
            } else {
                postcard::to_stdvec(parsed).unwrap_or_default()
            })
        })?;
        let encoded = pairs.iter().zip(&fresh).map(|((bucket, _), fresh)| {
            Encoded(
                (*bucket).clone(),
                cached.get(bucket).copied().unwrap_or(fresh),
            )
        });
        repo.cache(CACHE, &encoded.collect::<Vec<_>>());
    }
    Ok(parsed)
}
