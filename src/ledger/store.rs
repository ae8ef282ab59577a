//! Makes the ledger's commits: new lines, merges, and the fresh history that follows a redaction.
//!
//! A write must cost what it adds, however old the ledger is. So a source's note keeps only each
//! fact's latest attestation. Every other attestation goes into a *batch*: a note that is written
//! once, on its own blob, and never changed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::difference::Difference;
use super::notes::{self, Bucket, WHOLE};
use super::{Entry, Fact, HOUSEKEEPING, Redactions, Source, Watch, line, load};
use crate::digest::Digest;
use crate::repo::{Batch, Node, NodeKind, Oid, Repo, Signature};
use crate::text::FILE_LIMIT;
use crate::{Result, Str};

/// Large enough to compress well, and small enough to be read in parallel.
const BATCH_BYTES: usize = 256 << 10;
/// How many versions of a source keep their notes. Without a bound, the notes tree of sources that
/// change daily would grow for ever, and each write stores part of that tree again.
const VERSIONS_NOTED: usize = 16;

/// A sealed entry's line, and where it goes.
#[derive(Debug, Clone)]
pub struct NewLine {
    /// `None` for a batch.
    on: Option<Oid>,
    pub text: String,
    name: Str,
    /// The objects whose notes give up their attestations of this fact.
    outdates: Vec<Oid>,
}

/// The blob or tree that a source was. A submodule's commit, which has no checksum, is not an object
/// of this repository.
fn own_object(watch: &Watch) -> Option<Oid> {
    let is_own = watch.checksum.is_some() || matches!(watch.source, Source::Directory(_));
    watch.object.filter(|_| is_own)
}

impl NewLine {
    /// Gives `entry` its id. `fact` is what it follows.
    pub fn seal(repo: &Repo, entry: &mut Entry, fact: Option<Fact>) -> Result<Self> {
        let mut line = Self {
            on: None,
            text: line::seal(entry),
            name: entry.name.clone(),
            outdates: Vec::new(),
        };
        let Some(it) = entry.attestation() else {
            line.on = Some(notes::anchor(repo, &entry.name, None)?);
            return Ok(line);
        };
        line.on = own_object(&it.watch);
        line.outdates.extend(line.on);
        let Some((fact, parent)) = fact.and_then(|fact| Some((fact, fact.claim(it.from?)?))) else {
            return Ok(line);
        };
        // Format 1 kept these on a note of their own, which would go on showing the old value.
        if line::version_of(parent.entry) == 1 && own_object(&parent.watch).is_none() {
            line.outdates
                .push(notes::anchor(repo, &entry.name, Some(parent.source()))?);
        }
        if line.on.is_some() && entry.origin.is_default_branch() {
            let mut seen: HashSet<Oid> = line.on.into_iter().collect();
            let objects = fact.lineage(parent).filter_map(|it| own_object(&it.watch));
            let mut versions = objects.filter(|object| seen.insert(*object));
            line.outdates.extend(versions.nth(VERSIONS_NOTED - 1));
        }
        Ok(line)
    }
}

/// Given each line's entry, or `None` for a line that is not one.
pub type Filter<'a> = &'a (dyn Fn(Option<&Entry>) -> bool + Sync);

/// What a commit is to hold.
#[derive(Default)]
pub struct Contents<'a> {
    /// Every line of these. The commit follows those whose history has nothing that is redacted.
    pub parents: &'a [Oid],
    /// Some lines of one more ledger, which the commit does not follow.
    pub picked: Option<(Oid, Filter<'a>)>,
    pub lines: &'a [NewLine],
}

/// Stores a whole commit of `contents`, less what is redacted. If a parent is just that, returns
/// it instead. No ref moves.
pub fn commit(repo: &Repo, contents: &Contents, by: &Signature, subject: &str) -> Result<Oid> {
    let redactions = contents.redactions(repo)?;
    let (mut followed, mut base) = (Vec::new(), None);
    for &parent in contents.parents {
        let is_whole = notes::is_whole(repo, parent)?;
        // Only this function makes whole commits, so one that holds a redaction has a clean history.
        if redactions.is_empty()
            || is_whole && load::redactions(repo, &[parent])?.ids == redactions.ids
        {
            followed.push(parent);
            base = base.or(is_whole.then_some(parent));
        }
    }
    let mut buckets = notes::buckets(repo, base.as_slice())?;
    let is_usual = buckets.iter().all(|bucket| !bucket.prefix.is_empty())
        && buckets.is_sorted_by(|one, two| one.prefix < two.prefix);
    if !is_usual {
        (base, buckets) = (None, Vec::new());
    }
    let mut editor = Editor::new(repo, &buckets);
    let others = contents.parents.iter().filter(|it| Some(**it) != base);
    let others = others.map(|parent| (*parent, None));
    for (tip, filter) in others.chain(contents.picked.map(|(tip, it)| (tip, Some(it)))) {
        let keeps = |text: &[u8]| {
            if redactions.is_empty() && filter.is_none() {
                return true;
            }
            let entry = line::parse(text).ok();
            let is_removed = match &entry {
                Some(entry) => redactions.remove(entry),
                None => redactions.remove_line(&Digest::of(text)),
            };
            !is_removed && filter.is_none_or(|filter| filter(entry.as_ref()))
        };
        editor.take(&Difference::new(repo, tip, &buckets)?, &keeps)?;
    }
    contents.lines.iter().for_each(|line| editor.add(line));
    if let Some(base) = base.filter(|base| followed == [*base] && editor.is_untouched()) {
        return Ok(base);
    }
    let mut batch = Batch::new(repo);
    let tree = editor.finish(&mut batch)?;
    let message = format!("{subject}\n\n{WHOLE}{tree}\n");
    let id = batch.commit(tree, &followed, by, &message)?;
    batch.store()?;
    Ok(id)
}

impl Contents<'_> {
    fn redactions(&self, repo: &Repo) -> Result<Redactions> {
        let mut entries = load::housekeeping(repo, self.parents)?;
        if let Some((tip, filter)) = self.picked {
            let theirs = load::housekeeping(repo, &[tip])?.into_iter();
            entries.extend(theirs.filter(|entry| filter(Some(entry))));
        }
        let new = self.lines.iter().filter(|line| line.name == HOUSEKEEPING);
        entries.extend(new.filter_map(|it| line::parse(it.text.as_bytes()).ok()));
        Ok(Redactions::among(&entries))
    }
}

/// The parts that one note is to be made of.
#[derive(Default)]
struct Parts {
    blobs: BTreeSet<Oid>,
    lines: BTreeSet<Vec<u8>>,
    /// The facts whose attestations in `blobs` move to a batch.
    outdated: HashSet<Str>,
}

/// A notes tree that is being changed.
struct Editor<'a> {
    repo: &'a Repo,
    /// The directories that have not been opened, by name.
    closed: BTreeMap<&'a str, &'a Bucket>,
    notes: BTreeMap<Oid, Parts>,
    /// Lines that wait to be put into batches.
    unplaced: BTreeSet<Vec<u8>>,
    /// So that a line which several ledgers give is taken once.
    taken: HashSet<Digest>,
}

fn directory(object: Oid) -> String {
    format!("{:02x}", object.as_bytes()[0])
}

fn joined<'a>(lines: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<u8> {
    let parts = lines.into_iter().flat_map(|line| [&line[..], b"\n"]);
    parts.collect::<Vec<_>>().concat()
}

/// Takes lines from the start of `lines` until they come to `bytes`.
fn split_off(lines: &mut BTreeSet<Vec<u8>>, bytes: usize) -> BTreeSet<Vec<u8>> {
    let (mut first, mut size) = (BTreeSet::new(), 0);
    while size < bytes
        && let Some(line) = lines.pop_first()
    {
        size += line.len() + 1;
        first.insert(line);
    }
    first
}

impl<'a> Editor<'a> {
    fn new(repo: &'a Repo, buckets: &'a [Bucket]) -> Self {
        Self {
            repo,
            closed: buckets.iter().map(|it| (it.prefix.as_str(), it)).collect(),
            notes: BTreeMap::new(),
            unplaced: BTreeSet::new(),
            taken: HashSet::default(),
        }
    }

    fn is_untouched(&self) -> bool {
        self.notes.is_empty() && self.unplaced.is_empty()
    }

    fn add(&mut self, line: &NewLine) {
        for object in &line.outdates {
            let note = self.notes.entry(*object).or_default();
            note.outdated.insert(line.name.clone());
        }
        let lines = match line.on {
            Some(object) => &mut self.notes.entry(object).or_default().lines,
            None => &mut self.unplaced,
        };
        lines.insert(line.text.clone().into_bytes());
    }

    /// Takes the new lines that `keeps` accepts. What is over a limit is no line, and is left behind.
    fn take(&mut self, new: &Difference, keeps: &(dyn Fn(&[u8]) -> bool + Sync)) -> Result<()> {
        let read = notes::read_each(self.repo, &new.notes, |_, note| {
            let all = || line::split(note.unwrap_or_default());
            let kept = all().filter(|it| it.len() <= line::LIMIT && new.is_new(it) && keeps(it));
            let kept: Vec<_> = kept.map(|it| (Digest::of(it), it.to_vec())).collect();
            Ok((kept, all().count()))
        })?;
        for (note, (mut kept, count)) in new.notes.iter().zip(read) {
            kept.retain(|(id, _)| self.taken.insert(*id));
            if kept.is_empty() {
                continue;
            }
            if kept.len() == count {
                let parts = self.notes.entry(note.on).or_default();
                parts.blobs.insert(note.blob);
                continue;
            }
            let lines = match note.on == note.blob {
                true => &mut self.unplaced,
                false => &mut self.notes.entry(note.on).or_default().lines,
            };
            lines.extend(kept.into_iter().map(|(_, text)| text));
        }
        Ok(())
    }

    /// Lists the directories in which a note changes.
    fn open(&mut self) -> Result<()> {
        let buckets: Vec<_> = (self.notes.keys())
            .filter_map(|object| self.closed.remove(directory(*object).as_str()))
            .collect();
        for note in notes::list_all(self.repo, &buckets)? {
            let parts = self.notes.entry(note.on).or_default();
            parts.blobs.insert(note.blob);
        }
        Ok(())
    }

    /// Leaves each note with one blob, or with none if it is empty.
    fn join_parts(&mut self, batch: &mut Batch) -> Result<()> {
        for parts in self.notes.values_mut() {
            if parts.blobs.len() <= 1 && parts.lines.is_empty() && parts.outdated.is_empty() {
                continue;
            }
            let Parts {
                blobs,
                mut lines,
                outdated,
            } = std::mem::take(parts);
            for blob in blobs {
                let note = notes::read(self.repo, blob)?.unwrap_or_default();
                for text in line::split(&note).filter(|text| text.len() <= line::LIMIT) {
                    match line::attested_name(text).is_some_and(|name| outdated.contains(name)) {
                        true => self.unplaced.insert(text.to_vec()),
                        false => lines.insert(text.to_vec()),
                    };
                }
            }
            // No note may grow to where readers pass it over.
            let note = joined(&split_off(&mut lines, FILE_LIMIT));
            self.unplaced.extend(lines);
            if !note.is_empty() {
                parts.blobs.insert(batch.blob(note)?);
            }
        }
        Ok(())
    }

    /// Returns the root tree.
    fn finish(mut self, batch: &mut Batch) -> Result<Oid> {
        loop {
            self.open()?;
            self.join_parts(batch)?;
            if self.unplaced.is_empty() {
                break;
            }
            while !self.unplaced.is_empty() {
                let lines = split_off(&mut self.unplaced, BATCH_BYTES);
                let own_blob = self.repo.blob_id(&joined(&lines))?;
                self.notes.entry(own_blob).or_default().lines.extend(lines);
            }
        }
        let node = |id, kind| Node { id, kind };
        let mut directories: BTreeMap<String, Vec<(String, Node)>> = BTreeMap::new();
        for (object, parts) in &self.notes {
            if let Some(blob) = parts.blobs.first() {
                let name = object.to_string().split_off(2);
                let files = directories.entry(directory(*object)).or_default();
                files.push((name, node(*blob, NodeKind::File)));
            }
        }
        let mut root: Vec<_> = (self.closed.iter())
            .map(|(name, bucket)| (name.to_string(), node(bucket.tree, NodeKind::Tree)))
            .collect();
        for (name, mut files) in directories {
            // Ids of two lengths do not sort as their names do.
            files.sort_by(|one, two| one.0.cmp(&two.0));
            root.push((name, node(batch.tree(&files)?, NodeKind::Tree)));
        }
        root.sort_by(|one, two| one.0.cmp(&two.0));
        batch.tree(&root)
    }
}
