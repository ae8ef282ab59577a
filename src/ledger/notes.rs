//! The notes refs and their trees: which notes there are, and committing more.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{Entry, Source, line};
use crate::repo::{Batch, Node, NodeKind, Oid, Repo, Signature};
use crate::{Result, Str};

pub const LOCAL: &str = "refs/notes/facts";
const WHOLE: &str = "Fact-Ledger-Whole: ";

pub fn tracking_ref(remote: &str) -> String {
    format!("refs/notes/remotes/{remote}/facts")
}

pub fn fork_ref(id: &str) -> String {
    format!("refs/notes/forks/{id}/facts")
}

/// Without the `*`, every fetch would fail while the remote has no ledger.
pub fn refspec(remote: &str) -> String {
    format!("+{LOCAL}*:{}*", tracking_ref(remote))
}

/// Where each ledger that this clone knows of stands.
#[derive(Debug, Default)]
pub struct Tips {
    pub local: Option<Oid>,
    pub tracking: Vec<Oid>,
    pub forks: Vec<Oid>,
}

impl Tips {
    pub fn read(repo: &Repo) -> Result<Self> {
        let mut tips = Self::default();
        for (name, id) in repo.refs("refs/notes/")? {
            if name == LOCAL {
                tips.local = Some(id);
            } else if name.ends_with("/facts") && name.starts_with("refs/notes/remotes/") {
                tips.tracking.push(id);
            } else if name.ends_with("/facts") && name.starts_with("refs/notes/forks/") {
                tips.forks.push(id);
            }
        }
        if tips.local.is_none() {
            // A symbolic ref that leads nowhere may be in no listing, and is no empty ledger.
            tips.local = repo.reference(LOCAL)?;
        }
        Ok(tips)
    }

    /// The team's own.
    pub fn trusted(&self) -> Vec<Oid> {
        self.local.iter().chain(&self.tracking).copied().collect()
    }
}

/// Whether `remote` has the refspec, which after `git remote rename` still holds its old name.
pub fn is_fetched_by_git(repo: &Repo, remote: &str) -> bool {
    let start = format!("+{LOCAL}*:refs/notes/remotes/");
    repo.config_all(&format!("remote.{remote}.fetch"))
        .iter()
        .any(|refspec| refspec.starts_with(&start))
}

/// A part of a notes tree that is read, cached and reused as one: a directory of the fan-out,
/// or, with no prefix, the notes that lie directly in the root.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Bucket {
    pub prefix: Str,
    tree: Oid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Note {
    pub on: Oid,
    pub blob: Oid,
}

/// Whether `commit` was written by `git fact` and so holds every line of its history.
pub fn is_whole(repo: &Repo, commit: Oid) -> Result<bool> {
    let (commit, message) = repo.commit_with_message(commit)?;
    Ok(says_whole(&message, commit.tree))
}

fn says_whole(message: &[u8], tree: Oid) -> bool {
    message
        .trim_ascii_end()
        .ends_with(format!("\n{WHOLE}{tree}").as_bytes())
}

/// Every bucket of `tips`, and of their history back to the last whole commits. Sorted.
pub(super) fn buckets(repo: &Repo, tips: &[Oid]) -> Result<Vec<Bucket>> {
    let (mut found, mut seen, mut waiting) = (Vec::new(), HashSet::default(), tips.to_vec());
    while let Some(id) = waiting.pop() {
        if !seen.insert(id) {
            continue;
        }
        let (commit, message) = repo.commit_with_message(id)?;
        if !says_whole(&message, commit.tree) {
            waiting.extend(commit.parents);
        }
        let mut has_notes = false;
        for (name, node) in repo.tree_once(commit.tree)?.entries() {
            if is_fan_out(name, node) {
                found.push(Bucket {
                    prefix: Str::from_utf8_lossy(name).to_ascii_lowercase(),
                    tree: node.id,
                });
            }
            has_notes |= node.is_file();
        }
        found.extend(has_notes.then(|| Bucket {
            prefix: Str::default(),
            tree: commit.tree,
        }));
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

fn is_fan_out(name: &[u8], node: Node) -> bool {
    node.is_tree() && name.len() == 2 && name.iter().all(u8::is_ascii_hexdigit)
}

impl Bucket {
    pub fn notes(&self, repo: &Repo) -> Result<Vec<Note>> {
        let (mut notes, mut waiting) = (
            Vec::new(),
            vec![(self.prefix.as_bytes().to_vec(), self.tree)],
        );
        while let Some((mut hex, tree)) = waiting.pop() {
            let depth = hex.len();
            for (name, node) in repo.tree_once(tree)?.entries() {
                hex.truncate(depth);
                hex.extend(name);
                if node.is_file() {
                    notes.extend(Oid::parse(&hex).map(|on| Note { on, blob: node.id }));
                } else if is_fan_out(name, node) && 0 < depth && depth < 64 {
                    waiting.push((hex.clone(), node.id));
                }
            }
        }
        Ok(notes)
    }
}

/// The content of the blob that an entry with no object of its own hangs on.
pub(super) fn anchor(name: &str, source: Option<&Source>) -> Vec<u8> {
    let source = source
        .map(|source| source.spelled() + "\n")
        .unwrap_or_default();
    format!("{source}fact:{name}\n").into_bytes()
}

/// A sealed entry's line, and the object that it is a note on.
#[derive(Debug, Clone)]
pub struct NewLine {
    on: Oid,
    text: String,
}

impl NewLine {
    /// Gives `entry` its id.
    pub fn seal(repo: &Repo, entry: &mut Entry) -> Result<Self> {
        let watch = entry.attestation().map(|attestation| &attestation.watch);
        // A submodule's commit, which has no checksum, is not an object of this repository.
        let own = watch.filter(|watch| {
            watch.checksum.is_some() || matches!(watch.source, Source::Directory(_))
        });
        let on = match own.and_then(|watch| watch.object) {
            Some(object) => object,
            None => repo.blob_id(&anchor(&entry.name, watch.map(|watch| &watch.source)))?,
        };
        Ok(Self {
            on,
            text: line::seal(entry),
        })
    }
}

#[derive(Default)]
struct Merged<'a> {
    blobs: BTreeSet<Oid>,
    lines: Vec<&'a str>,
}

/// Stores a commit that follows `parents` and holds every line of theirs, and `lines`.
/// No ref moves.
pub fn commit(
    repo: &Repo,
    parents: &[Oid],
    lines: &[NewLine],
    by: &Signature,
    subject: &str,
) -> Result<Oid> {
    let buckets = buckets(repo, parents)?;
    let mut changed: BTreeMap<String, BTreeMap<Oid, Merged>> = BTreeMap::new();
    let prefix = |on: Oid| format!("{:02x}", on.as_bytes()[0]);
    for line in lines {
        changed
            .entry(prefix(line.on))
            .or_default()
            .entry(line.on)
            .or_default()
            .lines
            .push(&line.text);
    }
    let mut root = Vec::new();
    // The root's own notes sort first, so by the time a directory comes up it is known to have changed.
    for group in buckets.chunk_by(|one, two| one.prefix == two.prefix) {
        if let [only] = group
            && !only.prefix.is_empty()
            && !changed.contains_key(only.prefix.as_str())
        {
            root.push((
                only.prefix.to_string(),
                Node {
                    id: only.tree,
                    kind: NodeKind::Tree,
                },
            ));
            continue;
        }
        for bucket in group {
            for note in bucket.notes(repo)? {
                changed
                    .entry(prefix(note.on))
                    .or_default()
                    .entry(note.on)
                    .or_default()
                    .blobs
                    .insert(note.blob);
            }
        }
    }
    let mut batch = Batch::new(repo);
    for (prefix, notes) in changed {
        let mut entries = Vec::new();
        for (on, merged) in notes {
            let id = merged.blob(repo, &mut batch)?;
            entries.push((
                on.to_string().split_off(2),
                Node {
                    id,
                    kind: NodeKind::File,
                },
            ));
        }
        root.push((
            prefix,
            Node {
                id: batch.tree(&entries)?,
                kind: NodeKind::Tree,
            },
        ));
    }
    root.sort_by(|one, two| one.0.cmp(&two.0));
    let tree = batch.tree(&root)?;
    let id = batch.commit(tree, parents, by, &format!("{subject}\n\n{WHOLE}{tree}\n"))?;
    batch.store()?;
    Ok(id)
}

impl Merged<'_> {
    fn blob(&self, repo: &Repo, batch: &mut Batch) -> Result<Oid> {
        if let (Some(only), 1, true) = (self.blobs.first(), self.blobs.len(), self.lines.is_empty())
        {
            return Ok(*only);
        }
        let notes = self
            .blobs
            .iter()
            .map(|blob| repo.read(*blob))
            .collect::<Result<Vec<_>>>()?;
        let old = notes.iter().flat_map(|note| line::split(note));
        let lines: BTreeSet<&[u8]> = old
            .chain(self.lines.iter().map(|line| line.as_bytes()))
            .collect();
        batch.blob(
            lines
                .into_iter()
                .flat_map(|line| [line, b"\n"])
                .collect::<Vec<_>>()
                .concat(),
        )
    }
}
