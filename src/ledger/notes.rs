//! The notes refs and their trees: which notes there are, and reading them within limits.

use std::sync::Mutex;

use foldhash::HashSet;

use super::Source;
use crate::command::Command;
use crate::repo::{Node, Oid, Repo, Signature, locked};
use crate::text::{quoted, visible};
use crate::{Error, Result, Str, parallel};

pub const LOCAL: &str = "refs/notes/facts";
pub(super) const WHOLE: &str = "Fact-Ledger-Whole: ";
/// A larger note is not read. Writers stop at half of it.
pub(super) const NOTE_LIMIT: u64 = 128 << 20;

pub fn tracking_ref(remote: &str) -> String {
    format!("refs/notes/remotes/{remote}/facts")
}

pub fn fork_ref(id: &str) -> String {
    format!("refs/notes/forks/{id}/facts")
}

fn seen_ref(tip: Oid) -> String {
    format!("refs/notes/seen/{tip}")
}

/// Without the `*`, every fetch would fail while the remote has no ledger.
pub fn refspec(tracking: &str) -> String {
    format!("+{LOCAL}*:{tracking}*")
}

/// Where each ledger that this clone knows of stands.
#[derive(Debug, Default)]
pub struct Tips {
    pub local: Option<Oid>,
    pub tracking: Vec<Oid>,
    /// Where a tracking ref stood before plain git moved it back or aside, by its reflog, with that
    /// ref. What was only ever pulled may be nowhere else.
    pub replaced: Vec<(String, Oid)>,
    /// Where one stood when it was read, for as long as the local ref has not taken that in.
    pub seen: Vec<Oid>,
    pub forks: Vec<Oid>,
}

impl Tips {
    /// Also gives a ref of its own to each remote's ledger that only plain git has fetched. The next
    /// `git pull` may take the tracking ref away from it, and a reflog may be off or expire.
    pub fn read(repo: &Repo) -> Result<Self> {
        let mut tips = Self::list(repo)?;
        for tip in tips.tracking.clone() {
            // No verdict depends on this, and a repository that is read-only must still give one.
            let _ = tips.keep(repo, tip);
        }
        Ok(tips)
    }

    fn keep(&mut self, repo: &Repo, tip: Oid) -> Result<()> {
        if self.seen.contains(&tip) || self.local == Some(tip) {
            return Ok(());
        }
        if let Some(local) = self.local
            && repo.is_ancestor(tip, local)?
        {
            return Ok(());
        }
        repo.create_ref(&seen_ref(tip), tip)?;
        for older in std::mem::replace(&mut self.seen, vec![tip]) {
            let is_followed = repo.is_ancestor(older, tip).unwrap_or(false);
            if !is_followed || repo.delete_ref(&seen_ref(older), older).is_err() {
                self.seen.push(older);
            }
        }
        Ok(())
    }

    /// Changes no ref, for a caller that is about to take the remotes' ledgers in.
    pub fn list(repo: &Repo) -> Result<Self> {
        let mut tips = Self::default();
        for (name, id) in repo.refs("refs/notes/")? {
            if name == LOCAL {
                tips.local = Some(id);
            } else if let Some(remote) = tracked_remote(repo, &name) {
                if !repo.is_commit(id)? {
                    return Err(not_a_ledger(remote));
                }
                tips.tracking.push(id);
                let replaced = repo.replaced_tips(&name)?.into_iter();
                tips.replaced.extend(replaced.map(|id| (name.clone(), id)));
            } else if owner(&name, "refs/notes/forks/").is_some_and(|id| !id.contains('/')) {
                tips.forks.push(id);
            } else if name == seen_ref(id) {
                tips.seen.push(id);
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
        self.local.into_iter().chain(self.of_remotes()).collect()
    }

    /// All that the team's remotes are known to have had.
    pub fn of_remotes(&self) -> Vec<Oid> {
        (self.tracking.iter().copied().chain(self.former())).collect()
    }

    /// Those of them that no tracking ref names any more.
    pub fn former(&self) -> impl Iterator<Item = Oid> {
        let replaced = self.replaced.iter().map(|(_, id)| id);
        let all = replaced.chain(&self.seen).copied();
        all.filter(|id| !self.tracking.contains(id))
    }

    /// Lets go of those that were replaced or seen, once the local ref has their lines.
    pub fn forget_former(&self, repo: &Repo) -> Result<()> {
        for same_ref in self.replaced.chunk_by(|one, two| one.0 == two.0) {
            repo.clear_reflog(&same_ref[0].0)?;
        }
        for id in &self.seen {
            let name = seen_ref(*id);
            let deleted = repo.delete_ref(&name, *id);
            // A reader takes no lock, and may have got there first.
            if repo.reference(&name)?.is_some() {
                deleted?;
            }
        }
        Ok(())
    }
}

/// What stands between `start` and `/facts` in the name of a ref.
fn owner<'a>(name: &'a str, start: &str) -> Option<&'a str> {
    name.strip_prefix(start)?.strip_suffix("/facts")
}

/// The remote whose ledger `name` tracks. The refspec's `*` also brings any ref such as
/// `refs/notes/facts-old/facts`, which is no ledger.
fn tracked_remote<'a>(repo: &Repo, name: &'a str) -> Option<&'a str> {
    let is_remote = |it: &str| repo.remotes().iter().any(|remote| remote == it);
    owner(name, "refs/notes/remotes/").filter(|it| !it.contains("/facts") || is_remote(it))
}

fn not_a_ledger(remote: &str) -> Error {
    let remote = quoted(remote);
    let remote = visible(&remote);
    Error::new(format!(
        "the ledger on {remote} was replaced by something that is not a commit"
    ))
    .with_help(format!(
        "put it back from a clone that has it: git push --force --no-verify {remote} {LOCAL}"
    ))
    .suggest("once that is done", Command::Sync)
}

/// Moves the local ref, for a writer that cannot simply start again. `undone` is what a failure means.
pub fn move_local(
    repo: &Repo,
    from: Option<Oid>,
    to: Oid,
    by: &Signature,
    undone: &str,
) -> Result<()> {
    match repo.swap_ref(LOCAL, from, to, by)? {
        true => Ok(()),
        false => Err(
            Error::new(format!("the ledger changed meanwhile, so {undone}")).with_help("try again"),
        ),
    }
}

pub fn forget_forks(repo: &Repo) -> Result<()> {
    let forks = repo.refs("refs/notes/forks/")?;
    (forks.iter()).try_for_each(|(name, id)| repo.delete_ref(name, *id))
}

/// After a redaction: lets go of all that this clone keeps, but for its remotes' own ledgers.
pub fn forget_old_copies(repo: &Repo) -> Result<()> {
    forget_forks(repo)?;
    repo.clear_reflog(LOCAL)?;
    for (name, _) in repo.refs("refs/notes/remotes/")? {
        if tracked_remote(repo, &name).is_some() {
            repo.clear_reflog(&name)?;
        }
    }
    repo.clear_cache()
}

/// Whether `remote` has the refspec, which after `git remote rename` still holds its old name.
pub fn is_fetched_by_git(repo: &Repo, remote: &str) -> bool {
    let start = format!("+{LOCAL}*:refs/notes/remotes/");
    repo.config_all(&format!("remote.{remote}.fetch"))
        .iter()
        .any(|refspec| refspec.starts_with(&start))
}

/// A part of a notes tree that is read and reused as one: a directory of the fan-out,
/// or, with no prefix, the notes that lie directly in the root.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bucket {
    pub prefix: Str,
    pub tree: Oid,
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
        let (mut has_notes, mut trees) = (false, HashSet::default());
        for (name, node) in repo.tree_once(commit.tree)?.entries() {
            if is_fan_out(name, node) && trees.insert(node.id) {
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

/// Each tree and blob is taken once, however often it is named: a few small trees that repeat each
/// other would spell billions of notes. No line is missed, since it does not matter where one hangs.
pub(super) fn list_all(repo: &Repo, buckets: &[&Bucket]) -> Result<Vec<Note>> {
    let trees = Mutex::new(HashSet::default());
    let listings = parallel::map(buckets, |bucket| {
        let mut notes = Vec::new();
        let mut waiting = vec![(bucket.prefix.as_bytes().to_vec(), bucket.tree)];
        while let Some((mut hex, tree)) = waiting.pop() {
            let depth = hex.len();
            for (name, node) in repo.tree_once(tree)?.entries() {
                hex.truncate(depth);
                hex.extend(name);
                if node.is_file() {
                    notes.extend(Oid::parse(&hex).map(|on| Note { on, blob: node.id }));
                } else if is_fan_out(name, node)
                    && (1..64).contains(&depth)
                    && locked(&trees).insert(node.id)
                {
                    waiting.push((hex.clone(), node.id));
                }
            }
        }
        Ok(notes)
    })?;
    let (mut notes, mut blobs) = (listings.concat(), HashSet::default());
    notes.retain(|note| blobs.insert(note.blob));
    Ok(notes)
}

/// `None` for a note that is over the limit.
pub(super) fn read(repo: &Repo, blob: Oid) -> Result<Option<Vec<u8>>> {
    (repo.size(blob)? <= NOTE_LIMIT)
        .then(|| repo.read(blob))
        .transpose()
}

/// `work` on the position and content of each of `notes`, read as [`read`] does.
pub(super) fn read_each<R: Send>(
    repo: &Repo,
    notes: &[Note],
    work: impl Fn(usize, Option<&[u8]>) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let blobs: Vec<Oid> = notes.iter().map(|note| note.blob).collect();
    repo.read_each_document(&blobs, |at, bytes| match bytes {
        // Or too large for a document.
        [] => work(at, read(repo, blobs[at])?.as_deref()),
        _ => work(at, Some(bytes)),
    })
}

/// The blob, which need not exist, that an entry with no object of its own hangs on.
pub(super) fn anchor(repo: &Repo, name: &str, source: Option<&Source>) -> Result<Oid> {
    let source = source
        .map(|source| source.spelled() + "\n")
        .unwrap_or_default();
    repo.blob_id(format!("{source}fact:{name}\n").as_bytes())
}
