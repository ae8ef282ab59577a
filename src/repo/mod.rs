//! The only code that touches gix or runs git.

mod attributes;
mod branch;
mod cache;
mod changes;
mod config;
mod encoding;
mod folders;
mod git;
mod history;
mod id;
mod identity;
mod index;
mod lock;
mod log;
mod loose;
mod objects;
mod open;
mod pack;
mod packed;
mod paths;
mod reflog;
mod refs;
mod remote;
mod renames;
mod scratch;
mod snapshot;
mod state;
mod table;
mod tree;
mod untracked;
mod url;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashSet;
use gix::odb::store::init::Slots;
use thread_local::ThreadLocal;

pub use attributes::Attributes;
pub use branch::DefaultBranch;
pub use cache::{CacheFile, Part};
pub use changes::FileChange;
pub use encoding::DiskEncoding;
pub use history::{History, Search, Step};
pub use id::Oid;
pub use identity::Signature;
pub use log::Pathspec;
pub use objects::Commit;
pub use pack::Batch;
pub use remote::{Extent, FailedTransfer, Gaps, RefKind, Transfer};
pub use scratch::Scratch;
pub use snapshot::{Revision, Snapshot};
pub use state::LocalSet;
pub use table::{Blocks, Row, Table, rows_with};
pub use tree::{Node, NodeKind, Tree};

use crate::error::Context;
use crate::{Error, Result};

/// Without one, gix decodes each delta chain from its base again for every object.
const PACK_CACHE: usize = 24 << 20;

/// A handle that is cheap to clone.
#[derive(Clone)]
pub struct Repo(std::sync::Arc<Opened>);

impl std::ops::Deref for Repo {
    type Target = Opened;

    fn deref(&self) -> &Opened {
        &self.0
    }
}

pub struct Opened {
    shared: gix::ThreadSafeRepository,
    /// `gix::Repository` is not `Sync`, so each thread has its own.
    handles: ThreadLocal<gix::Repository>,
    root: Option<PathBuf>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    cwd: PathBuf,
    objects: objects::Unstored,
    trees: tree::Recent,
    shallow: OnceLock<HashSet<Oid>>,
}

impl Repo {
    /// The repository that git would use in `cwd`, `GIT_DIR` and the like included.
    pub fn discover(cwd: &Path) -> Result<Self> {
        Self::open(cwd, Slots::default())
    }

    fn open(cwd: &Path, slots: Slots) -> Result<Self> {
        let shared = open::discover(cwd, slots)?;
        let real = |path: &Path| {
            dunce::canonicalize(path).context(|| format!("cannot resolve {}", path.display()))
        };
        let opened = Opened {
            root: shared.work_dir().map(real).transpose()?,
            git_dir: real(shared.git_dir())?,
            common_dir: real(shared.common_dir.as_deref().unwrap_or(shared.git_dir()))?,
            cwd: real(cwd)?,
            shared,
            handles: ThreadLocal::new(),
            objects: objects::Unstored::default(),
            trees: tree::Recent::default(),
            shallow: OnceLock::new(),
        };
        let mut repo = Self(opened.into());
        if open::has_object_overrides() {
            let objects = repo.overridden_objects(slots)?.into();
            std::sync::Arc::get_mut(&mut repo.0)
                .expect("it has no other handle yet")
                .shared
                .objects = objects;
        }
        Ok(repo)
    }

    /// The same repository, with the config, packs and shallow boundary that it has now.
    pub fn reopen(&self) -> Result<Self> {
        // gix sets the number of packs that it can hold once, and each fetch may add one.
        Self::open(
            &self.cwd,
            Slots::AsNeededByDiskState {
                multiplier: 2.0,
                minimum: 4096,
            },
        )
    }

    fn gix(&self) -> &gix::Repository {
        self.handles.get_or(|| {
            let mut handle = self.shared.to_thread_local();
            // Replacements are local to a clone, and a verdict is not.
            handle.objects.ignore_replacements = true;
            handle.objects.set_pack_cache(|| {
                Box::new(gix::odb::pack::cache::lru::MemoryCappedHashmap::new(
                    PACK_CACHE,
                ))
            });
            handle
        })
    }

    pub fn is_bare(&self) -> bool {
        self.root.is_none()
    }

    /// The top of the work tree.
    pub fn root(&self) -> Result<&Path> {
        self.root.as_deref().ok_or_else(|| {
            Error::could_not_look("this needs a work tree, and the repository is bare")
                .with_help("run it in a clone, or name a commit with --rev")
        })
    }

    /// Where git runs.
    fn top(&self) -> &Path {
        self.root.as_ref().unwrap_or(&self.git_dir)
    }

    /// The git directory that all linked work trees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Local state, `.git/fact/`. It may not exist yet.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("fact")
    }
}

/// No lock here guards state that a panicking thread could leave half made.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
