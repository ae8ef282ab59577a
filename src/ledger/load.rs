//! Reads the notes into a [`Ledger`], keeping what it parsed in the cache.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::line::{self, Fault};
use super::notes::{self, Bucket, Note, Tips};
use super::{Entry, Ledger, POLICY};
use crate::digest::Digest;
use crate::repo::{Oid, Repo, locked};
use crate::{Error, Result, parallel};

const CACHE: &str = "ledger";

/// A line that is not a sound entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Damaged {
    pub hash: Digest,
    /// The object whose note holds it.
    pub on: Oid,
    pub reason: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Parsed {
    entries: Vec<Entry>,
    damaged: Vec<Damaged>,
    newer: Option<u64>,
}

/// One bucket's [`Parsed`], still encoded, so that buckets decode in parallel and the unchanged
/// ones are written back as they are.
#[derive(Serialize, Deserialize)]
struct Encoded<'a>(Bucket, #[serde(serialize_with = "as_bytes")] &'a [u8]);

fn as_bytes<S: serde::Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(bytes)
}

impl Ledger {
    /// What `verify` goes by: the team's entries, and the attestations of forks.
    pub fn open(repo: &Repo) -> Result<Self> {
        Self::read(repo, &Tips::read(repo)?)
    }

    /// What writes build on: no fork's entry.
    pub fn open_trusted(repo: &Repo) -> Result<Self> {
        Self::read(
            repo,
            &Tips {
                forks: Vec::new(),
                ..Tips::read(repo)?
            },
        )
    }

    pub fn read(repo: &Repo, tips: &Tips) -> Result<Self> {
        let mut buckets = notes::buckets(repo, &tips.trusted())?;
        let trusted = buckets.len();
        let mut theirs = notes::buckets(repo, &tips.forks)?;
        theirs.retain(|bucket| buckets.binary_search(bucket).is_err());
        buckets.append(&mut theirs);
        let mut parsed = parse_buckets(repo, &buckets)?;
        for fork in &mut parsed[trusted..] {
            // A pull request must not waive its own failure, nor stop the team's checks.
            fork.entries.retain(|entry| entry.attestation().is_some());
            fork.entries
                .iter_mut()
                .for_each(|entry| entry.from_fork = true);
            (fork.damaged, fork.newer) = (Vec::new(), None);
        }
        Self::fold(parsed, tips.local)
    }

    /// The entries of `tips` that `known` lack. Reads only the notes that differ.
    pub fn beyond(repo: &Repo, tips: &[Oid], known: &[Oid]) -> Result<Self> {
        let (mut new, old) = (notes::buckets(repo, tips)?, notes::buckets(repo, known)?);
        new.retain(|bucket| old.binary_search(bucket).is_err());
        // A note may lie in the root of one ledger and in a directory of the other.
        let prefixes: HashSet<&str> = new.iter().map(|bucket| bucket.prefix.as_str()).collect();
        let is_near = |bucket: &&Bucket| {
            prefixes.contains("")
                || prefixes.contains(bucket.prefix.as_str())
                || bucket.prefix.is_empty() && !new.is_empty()
        };
        let notes_of = |buckets: Vec<&Bucket>| -> Result<HashSet<Note>> {
            Ok(parallel::map(&buckets, |bucket| bucket.notes(repo))?
                .into_iter()
                .flatten()
                .collect())
        };
        let old = notes_of(old.iter().filter(is_near).collect())?;
        let new: Vec<Note> = notes_of(new.iter().collect())?
            .difference(&old)
            .copied()
            .collect();
        let changed: HashSet<Oid> = new.iter().map(|note| note.on).collect();
        let old: Vec<Note> = old
            .into_iter()
            .filter(|note| changed.contains(&note.on))
            .collect();
        let parse = |notes: &[Note]| {
            let blobs: Vec<Oid> = notes.iter().map(|note| note.blob).collect();
            repo.read_each(&blobs, |at, bytes| Ok(parse_note(notes[at], bytes)))
        };
        let had: HashSet<Digest> = parse(&old)?
            .iter()
            .flat_map(|part| &part.entries)
            .map(|entry| entry.id)
            .collect();
        let mut beyond = Self::fold(parse(&new)?, None)?;
        beyond.entries.retain(|entry| !had.contains(&entry.id));
        Ok(beyond)
    }

    fn fold(mut parsed: Vec<Parsed>, local_tip: Option<Oid>) -> Result<Self> {
        if let Some(version) = parsed.iter().filter_map(|part| part.newer).max() {
            let ours = line::VERSION;
            return Err(Error::new(format!(
                "the ledger has entries in format {version}, and this git-fact reads formats up to {ours}"
            ))
            .with_help("upgrade git-fact"));
        }
        let mut damaged: Vec<_> = parsed
            .iter_mut()
            .flat_map(|part| part.damaged.drain(..))
            .collect();
        damaged.sort_by_key(|line| (line.hash, line.on));
        damaged.dedup_by_key(|line| line.hash);
        let entries = Vec::with_capacity(parsed.iter().map(|part| part.entries.len()).sum());
        let mut ledger = Self {
            entries,
            damaged,
            local_tip,
        };
        ledger.add(parsed.into_iter().flat_map(|part| part.entries));
        Ok(ledger)
    }
}

/// A ledger of the team's policy entries alone, found by reading one note whatever the size of the rest.
pub fn policy_only(repo: &Repo) -> Result<Ledger> {
    let tips = Tips::read(repo)?;
    let on = repo.blob_id(&notes::anchor(POLICY, None))?;
    let hex = on.to_string();
    let mut parsed = Vec::new();
    for bucket in notes::buckets(repo, &tips.trusted())?
        .iter()
        .filter(|bucket| hex.starts_with(bucket.prefix.as_str()))
    {
        for note in bucket.notes(repo)?.into_iter().filter(|note| note.on == on) {
            parsed.push(parse_note(note, &repo.read(note.blob)?));
        }
    }
    Ledger::fold(parsed, tips.local)
}

fn parse_note(note: Note, bytes: &[u8]) -> Parsed {
    let mut parsed = Parsed {
        entries: Vec::with_capacity(1),
        ..Parsed::default()
    };
    for text in line::split(bytes) {
        match line::parse(text) {
            Ok(entry) => parsed.entries.push(entry),
            Err(Fault::Newer(version)) => parsed.newer = parsed.newer.max(Some(version)),
            Err(Fault::Damaged(reason)) => parsed.damaged.push(Damaged {
                hash: Digest::of(text),
                on: note.on,
                reason,
            }),
        }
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
    let found = parallel::map(buckets, |bucket| {
        match cached
            .get(bucket)
            .and_then(|bytes| postcard::from_bytes(bytes).ok())
        {
            Some(parsed) => Ok((parsed, Vec::new())),
            None => {
                let notes = bucket.notes(repo)?;
                let entries = Vec::with_capacity(notes.len());
                Ok((
                    Parsed {
                        entries,
                        ..Parsed::default()
                    },
                    notes,
                ))
            }
        }
    })?;
    let (mut parsed, unread): (Vec<Parsed>, Vec<Vec<Note>>) = found.into_iter().unzip();
    let notes: Vec<(usize, Note)> = (0..)
        .zip(&unread)
        .flat_map(|(at, notes)| notes.iter().map(move |note| (at, *note)))
        .collect();
    let blobs: Vec<Oid> = notes.iter().map(|(_, note)| note.blob).collect();
    let filling: Vec<Mutex<&mut Parsed>> = parsed.iter_mut().map(Mutex::new).collect();
    let counts = repo.read_each(&blobs, |at, bytes| {
        let (bucket, note) = notes[at];
        let mut read = parse_note(note, bytes);
        let (count, mut bucket) = (read.entries.len(), locked(&filling[bucket]));
        bucket.entries.append(&mut read.entries);
        bucket.damaged.append(&mut read.damaged);
        bucket.newer = bucket.newer.max(read.newer);
        Ok(count)
    })?;
    let missed: usize = counts.into_iter().sum();
    // Writing the cache costs about as much as reading a fiftieth of the notes again.
    if missed >= 32.max(parsed.iter().map(|part| part.entries.len()).sum::<usize>() / 50) {
        let pairs: Vec<_> = buckets.iter().zip(&parsed).collect();
        let fresh = parallel::map(&pairs, |(bucket, parsed)| {
            Ok(if cached.contains_key(bucket) {
                Vec::new()
            } else {
                postcard::to_stdvec(parsed).unwrap_or_default()
            })
        })?;
        let encoded = buckets.iter().zip(&fresh).map(|(bucket, fresh)| {
            Encoded(bucket.clone(), cached.get(bucket).copied().unwrap_or(fresh))
        });
        repo.cache(CACHE, &encoded.collect::<Vec<_>>());
    }
    Ok(parsed)
}
