//! Trees, indexed for lookup by name.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use gix::objs::tree::{Entry, EntryKind, EntryMode};
use gix::objs::{Kind, TreeRefIter, WriteTo};
use thread_local::ThreadLocal;

use super::{Oid, Repo, locked, paths};
use crate::error::Context;
use crate::{Error, Result, Str, parallel};

const RECENT_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Node {
    pub id: Oid,
    pub kind: NodeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    File,
    Executable,
    Link,
    Submodule,
    Tree,
}

impl From<EntryKind> for NodeKind {
    fn from(kind: EntryKind) -> Self {
        match kind {
            EntryKind::Blob => Self::File,
            EntryKind::BlobExecutable => Self::Executable,
            EntryKind::Link => Self::Link,
            EntryKind::Commit => Self::Submodule,
            EntryKind::Tree => Self::Tree,
        }
    }
}

impl Node {
    pub fn is_tree(&self) -> bool {
        self.kind == NodeKind::Tree
    }

    /// Whether it is a regular file, whose content is text that people wrote.
    pub fn is_file(&self) -> bool {
        matches!(self.kind, NodeKind::File | NodeKind::Executable)
    }
}

pub struct Tree {
    bytes: Vec<u8>,
    /// Where each entry's name starts and ends; its id follows.
    entries: Vec<(u32, u32, NodeKind)>,
    id_length: usize,
}

impl Tree {
    fn parse(bytes: Vec<u8>, hash: gix::hash::Kind) -> Option<Self> {
        let mut entries = Vec::with_capacity(bytes.len() / 32);
        u32::try_from(bytes.len()).ok()?;
        for entry in TreeRefIter::from_bytes(&bytes, hash) {
            let entry = entry.ok()?;
            let start = (entry.filename.as_ptr().addr() - bytes.as_ptr().addr()) as u32;
            entries.push((
                start,
                start + entry.filename.len() as u32,
                entry.mode.kind().into(),
            ));
        }
        Some(Self {
            bytes,
            entries,
            id_length: hash.len_in_bytes(),
        })
    }

    fn name(&self, entry: &(u32, u32, NodeKind)) -> &[u8] {
        &self.bytes[entry.0 as usize..entry.1 as usize]
    }

    fn node(&self, entry: &(u32, u32, NodeKind)) -> Node {
        let id = &self.bytes[entry.1 as usize + 1..][..self.id_length];
        Node {
            id: Oid(gix::ObjectId::from_bytes_or_panic(id)),
            kind: entry.2,
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&[u8], Node)> {
        self.entries
            .iter()
            .map(|entry| (self.name(entry), self.node(entry)))
    }

    pub fn get(&self, name: &[u8]) -> Option<Node> {
        [false, true].into_iter().find_map(|is_tree| {
            let found = self.entries.binary_search_by(|entry| {
                order(
                    (self.name(entry), entry.2 == NodeKind::Tree),
                    (name, is_tree),
                )
            });
            found.ok().map(|at| self.node(&self.entries[at]))
        })
    }

    /// Calls `changed` with each name that differs between the two, once or twice.
    pub(super) fn diff(old: &Self, new: &Self, mut changed: impl FnMut(&[u8])) {
        let (mut olds, mut news) = (old.entries.iter().peekable(), new.entries.iter().peekable());
        while let (Some(&left), Some(&right)) = (olds.peek(), news.peek()) {
            let whole = |tree: &'_ Self, entry: &(u32, u32, NodeKind)| {
                entry.0 as usize..entry.1 as usize + 1 + tree.id_length
            };
            if old.bytes[whole(old, left)] == new.bytes[whole(new, right)] {
                olds.next();
                news.next();
                continue;
            }
            let side = order(
                (old.name(left), left.2 == NodeKind::Tree),
                (new.name(right), right.2 == NodeKind::Tree),
            );
            changed(if side.is_le() {
                old.name(left)
            } else {
                new.name(right)
            });
            olds.next_if(|_| side.is_le());
            news.next_if(|_| side.is_ge());
        }
        olds.for_each(|entry| changed(old.name(entry)));
        news.for_each(|entry| changed(new.name(entry)));
    }
}

/// Git sorts a tree as if its name ended in a slash.
fn order(one: (&[u8], bool), two: (&[u8], bool)) -> Ordering {
    let shared = one.0.len().min(two.0.len());
    let next =
        |(name, is_tree): (&[u8], bool)| name.get(shared).copied().or(is_tree.then_some(b'/'));
    one.0[..shared]
        .cmp(&two.0[..shared])
        .then_with(|| next(one).cmp(&next(two)))
}

/// `entries` are in git's order.
pub(super) fn encode<'a>(entries: impl Iterator<Item = (&'a str, Node)>) -> Result<Vec<u8>> {
    let entries = entries.map(|(name, node)| Entry {
        mode: EntryMode::from(match node.kind {
            NodeKind::File => EntryKind::Blob,
            NodeKind::Executable => EntryKind::BlobExecutable,
            NodeKind::Link => EntryKind::Link,
            NodeKind::Submodule => EntryKind::Commit,
            NodeKind::Tree => EntryKind::Tree,
        }),
        filename: paths::to_bytes(name).into_owned().into(),
        oid: node.id.0,
    });
    let (entries, mut bytes) = (entries.collect(), Vec::new());
    let written = gix::objs::Tree { entries }.write_to(&mut bytes);
    written.map(|()| bytes).context(|| "cannot make a tree")
}

/// Other code follows a path's folders on the stack.
const LONGEST_PATH: usize = 4096;

/// A question about a path, which any thread may ask.
pub type PathTest<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Trees read lately, and their total size.
#[derive(Default)]
pub(super) struct Recent(
    Mutex<(HashMap<Oid, Arc<Tree>>, usize)>,
    ThreadLocal<RefCell<Option<LastFolder>>>,
);

/// The directory that a thread looked into last. The next path is usually in it too, and going
/// back to the root for each would have the threads queue at one lock.
struct LastFolder {
    root: Oid,
    path: Str,
    tree: Arc<Tree>,
}

impl Repo {
    /// For trees that are looked into many times.
    pub fn tree(&self, id: Oid) -> Result<Arc<Tree>> {
        if let Some(tree) = locked(&self.trees.0).0.get(&id) {
            return Ok(tree.clone());
        }
        let tree = Arc::new(self.tree_once(id)?);
        let (trees, size) = &mut *locked(&self.trees.0);
        if *size > RECENT_BYTES {
            trees.clear();
            *size = 0;
        }
        *size += tree.bytes.len();
        trees.insert(id, tree.clone());
        Ok(tree)
    }

    /// For trees that are walked once.
    pub fn tree_once(&self, id: Oid) -> Result<Tree> {
        Tree::parse(self.read(id)?, id.0.kind()).ok_or_else(|| {
            Error::could_not_look(format!("{id} is not a readable tree"))
                .with_help("run `git fsck`")
        })
    }

    pub(super) fn empty_tree(&self) -> Oid {
        Oid(self.gix().object_hash().empty_tree())
    }

    /// The id of the tree that would hold `files`, which are sorted and lose their first `skip` bytes.
    pub fn tree_id<P: AsRef<str>>(&self, files: &[(P, Node)], skip: usize) -> Result<Oid> {
        let folder = |path: &P| path.as_ref()[skip..].find('/').map(|slash| skip + slash);
        let together = |one: &(P, Node), two: &(P, Node)| {
            folder(&one.0)
                .is_some_and(|slash| two.0.as_ref().starts_with(&one.0.as_ref()[..=slash]))
        };
        let mut entries = Vec::new();
        for group in files.chunk_by(together) {
            let (path, node) = &group[0];
            entries.push(match folder(path) {
                None => (&path.as_ref()[skip..], *node),
                Some(slash) => {
                    let id = self.tree_id(group, slash + 1)?;
                    (
                        &path.as_ref()[skip..slash],
                        Node {
                            id,
                            kind: NodeKind::Tree,
                        },
                    )
                }
            });
        }
        self.hash(Kind::Tree, &encode(entries.into_iter())?)
    }

    /// Every file under `tree` that `keep` accepts, in order of path. `folder` is the tree's path:
    /// empty, or ending in a slash.
    pub(super) fn walk(&self, tree: Oid, folder: &str, keep: PathTest) -> Result<Vec<(Str, Node)>> {
        let (mut level, mut files) = (vec![(folder.to_owned(), tree)], Vec::new());
        while !level.is_empty() {
            let listings = parallel::map_unless_nested(&level, |(folder, tree)| {
                if folder.len() > LONGEST_PATH {
                    return Err(Error::could_not_look(format!(
                        "a path in this commit is longer than {LONGEST_PATH} bytes"
                    )));
                }
                let (mut path, mut folders, mut files) = (folder.clone(), Vec::new(), Vec::new());
                for (name, node) in self.tree(*tree)?.entries() {
                    path.truncate(folder.len());
                    path.push_str(&paths::to_text(name));
                    if node.is_tree() {
                        folders.push((format!("{path}/"), node.id));
                    } else if keep(&path) {
                        files.push((Str::from(path.as_str()), node));
                    }
                }
                Ok((folders, files))
            })?;
            level.clear();
            files.reserve(listings.iter().map(|(_, found)| found.len()).sum());
            for (folders, found) in listings {
                level.extend(folders);
                files.extend(found);
            }
        }
        files.sort_by(|one, two| one.0.cmp(&two.0));
        Ok(files)
    }

    /// What stands at `path` under `root`.
    pub(super) fn lookup(&self, root: Oid, path: &str) -> Result<Option<Node>> {
        let path = path.trim_end_matches('/');
        if path.is_empty() {
            return Ok(Some(Node {
                id: root,
                kind: NodeKind::Tree,
            }));
        }
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut last = self.trees.1.get_or_default().borrow_mut();
        if let Some(last) = last
            .as_ref()
            .filter(|last| last.root == root && last.path == folder)
        {
            return Ok(last.tree.get(&paths::to_bytes(name)));
        }
        let mut tree = self.tree(root)?;
        for step in folder.split_terminator('/') {
            let Some(node) = tree.get(&paths::to_bytes(step)).filter(Node::is_tree) else {
                return Ok(None);
            };
            tree = self.tree(node.id)?;
        }
        Ok(last
            .insert(LastFolder {
                root,
                path: folder.into(),
                tree,
            })
            .tree
            .get(&paths::to_bytes(name)))
    }
}
