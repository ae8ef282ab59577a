//! The lines that one ledger has and another lacks, found by reading only the notes that differ.

use foldhash::HashSet;

use super::notes::{self, Bucket, Note};
use super::{Ledger, line, redactions};
use crate::Result;
use crate::digest::Digest;
use crate::repo::{Oid, Repo};

/// The ids of what [`Ledger::beyond`] would give. No entry is held, so a fresh clone's sync needs little memory.
pub fn new_ids(repo: &Repo, tips: &[Oid], known: &[Oid]) -> Result<HashSet<Digest>> {
    let redactions = redactions(repo, &[tips, known].concat())?;
    pick_new(repo, tips, known, |text| {
        let entry = line::parse(text).ok()?;
        (!redactions.remove(&entry)).then_some(entry.id)
    })
}

/// Fails if `tips` bring a line of a newer format, in which a union might not be the way to merge.
pub fn refuse_newer_format(repo: &Repo, tips: &[Oid], known: &[Oid]) -> Result<()> {
    let suspects = pick_new(repo, tips, known, |text| {
        line::claims_newer_format(text).then_some(())
    })?;
    match suspects.is_empty() {
        true => Ok(()),
        // The line may yet be damaged, or redacted.
        false => Ledger::beyond(repo, tips, known).map(drop),
    }
}

/// What `pick` makes of each line that `tips` have and `known` lack.
fn pick_new<R: Send + Eq + std::hash::Hash>(
    repo: &Repo,
    tips: &[Oid],
    known: &[Oid],
    pick: impl Fn(&[u8]) -> Option<R> + Sync,
) -> Result<HashSet<R>> {
    let (known, mut picked) = (notes::buckets(repo, known)?, HashSet::default());
    for tip in tips {
        let new = Difference::new(repo, *tip, &known)?;
        let by_note = notes::read_each(repo, &new.notes, |_, note| {
            let lines = line::split(note.unwrap_or_default()).filter(|text| new.is_new(text));
            Ok(lines.filter_map(&pick).collect::<Vec<_>>())
        })?;
        picked.reserve(by_note.iter().map(Vec::len).sum());
        picked.extend(by_note.into_iter().flatten());
    }
    Ok(picked)
}

pub(super) struct Difference {
    /// Those that may hold a new line.
    pub notes: Vec<Note>,
    /// The lines in them that the other ledger has, in the same note or moved to another.
    shared: HashSet<Digest>,
}

impl Difference {
    /// `known` is sorted.
    pub fn new(repo: &Repo, tip: Oid, known: &[Bucket]) -> Result<Self> {
        let all = notes::buckets(repo, &[tip])?;
        let changed: Vec<_> = (all.iter())
            .filter(|bucket| known.binary_search(bucket).is_err())
            .collect();
        // A note may lie in the root of one ledger and in a directory of the other.
        let prefixes: HashSet<&str> = changed.iter().map(|it| it.prefix.as_str()).collect();
        let is_near = |bucket: &&Bucket| {
            all.binary_search(bucket).is_err()
                || bucket.prefix.is_empty()
                || prefixes.contains("")
                || prefixes.contains(bucket.prefix.as_str())
        };
        let near: Vec<_> = known.iter().filter(is_near).collect();
        let mut new = notes::list_all(repo, &changed)?;
        let mut old = match new.is_empty() {
            true => Vec::new(),
            false => notes::list_all(repo, &near)?,
        };
        let blobs = |notes: &[Note]| notes.iter().map(|note| note.blob).collect::<HashSet<_>>();
        let (new_blobs, old_blobs) = (blobs(&new), blobs(&old));
        new.retain(|note| !old_blobs.contains(&note.blob));
        let objects: HashSet<Oid> = new.iter().map(|note| note.on).collect();
        old.retain(|note| {
            !new.is_empty() && (objects.contains(&note.on) || !new_blobs.contains(&note.blob))
        });
        let shared = notes::read_each(repo, &old, |_, note| {
            let lines = line::split(note.unwrap_or_default());
            Ok(lines.map(Digest::of).collect::<Vec<_>>())
        })?;
        Ok(Self {
            notes: new,
            shared: shared.into_iter().flatten().collect(),
        })
    }

    pub fn shared_lines(&self) -> usize {
        self.shared.len()
    }

    pub fn is_new(&self, line: &[u8]) -> bool {
        self.shared.is_empty() || !self.shared.contains(&Digest::of(line))
    }
}
