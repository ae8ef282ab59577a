//! Files of the work tree as git would store them: line ends, filters and LFS applied.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use gix::attrs::{State, StateRef};
use gix::index::entry::{Mode, Stat, stat::Options};
use gix::index::fs::Metadata;
use gix::worktree::stack::state::{attributes, ignore};

use super::git::Git;
use super::index::{Index, Staged, Tracking};
use super::{Node, NodeKind, Oid, Repo, locked, paths};
use crate::digest::Sha256;
use crate::error::Context;
use crate::text::FILE_LIMIT;
use crate::{Result, Str, parallel};

/// Nanoseconds are compared too, or every file of a fresh checkout would have to be read.
const STAT: Options = Options {
    trust_ctime: true,
    check_stat: true,
    use_nsec: true,
    use_stdev: false,
};

type Converter = (gix::filter::plumbing::Pipeline, gix::worktree::Stack);

#[derive(Default)]
pub(super) struct Worktree {
    /// Each path is looked at once, so that one command sees one state of it.
    seen: Mutex<HashMap<Str, Option<Node>>>,
    /// Once every tracked file has been looked at: those that may have changed, in order.
    suspects: OnceLock<Vec<Str>>,
    /// The new files under each directory that was walked.
    new_files: Mutex<HashMap<Str, Arc<[Str]>>>,
    filters: Mutex<Option<Converter>>,
    ignores: Mutex<Option<gix::worktree::Stack>>,
}

impl Worktree {
    pub fn get(
        &self,
        repo: &Repo,
        index: &Index,
        path: &str,
        staged: Option<Staged>,
    ) -> Result<Option<Node>> {
        if let Some(node) = locked(&self.seen).get(path) {
            return Ok(*node);
        }
        let node = match staged {
            Some(Staged {
                tracking: Tracking::Hidden(_),
                node,
                ..
            }) => Some(node),
            Some(file) if self.is_cleared(path) => return Ok(Some(file.node)),
            _ => self.look(repo, index, path, staged)?,
        };
        Ok(*locked(&self.seen).entry(path.into()).or_insert(node))
    }

    fn is_cleared(&self, path: &str) -> bool {
        let suspects = self.suspects.get();
        suspects.is_some_and(|all| all.binary_search_by_key(&path, |it| it).is_err())
    }

    /// Asks for the stat of every tracked file, and looks for new ones, as `git status` does.
    /// Returns the tracked files that may have changed.
    pub fn survey(&self, repo: &Repo, index: &Index) -> Result<&[Str]> {
        if let Some(suspects) = self.suspects.get() {
            return Ok(suspects);
        }
        let suspect = |(path, file): (Cow<str>, Staged)| {
            let metadata = || Metadata::from_path_no_follow(&repo.on_disk(&path).ok()?).ok();
            let is_clean = match file.tracking {
                Tracking::Hidden(_) => true,
                Tracking::Sparse => metadata().is_none(),
                _ => metadata().is_some_and(|now| is_as_staged(index, file, &now)),
            };
            (!is_clean).then(|| Str::from(path))
        };
        let entries = index.state.entries();
        let (new, tracked) = parallel::both(
            entries.len(),
            || self.new_files(repo, index, ""),
            || {
                parallel::runs(entries, |run| {
                    Ok(Vec::from_iter(index.files(run).filter_map(suspect)))
                })
            },
        );
        let mut suspects = new.and(tracked)?.concat();
        suspects.extend(index.folded_under("").filter_map(suspect));
        suspects.sort();
        suspects.dedup();
        Ok(self.suspects.get_or_init(|| suspects))
    }

    /// The paths at which the work tree may differ from the index, in no order.
    pub fn maybe_unstaged(&self, repo: &Repo, index: &Index) -> Result<Vec<Str>> {
        let mut paths = self.survey(repo, index)?.to_vec();
        paths.extend_from_slice(&self.new_files(repo, index, "")?);
        let seen = locked(&self.seen);
        let overlaid =
            (seen.iter()).filter(|(path, node)| **node != index.get(path).map(|it| it.node));
        paths.extend(overlaid.map(|(path, _)| path.clone()));
        Ok(paths)
    }

    /// Every new file under `folder`, which is empty or ends in a slash, and maybe others.
    pub fn new_files(&self, repo: &Repo, index: &Index, folder: &str) -> Result<Arc<[Str]>> {
        let mut walked = locked(&self.new_files);
        let mut above = folder
            .match_indices('/')
            .map(|(slash, _)| slash + 1)
            .chain([0]);
        if let Some(files) = above.find_map(|end| walked.get(&folder[..end])) {
            return Ok(files.clone());
        }
        let files: Arc<[Str]> = self.walk_new_files(repo, index, folder)?.into();
        walked.insert(folder.into(), files.clone());
        Ok(files)
    }

    /// Makes `path` read as `node`, whatever is on disk.
    pub fn overlay_file(&self, path: &str, node: Node) {
        locked(&self.seen).insert(path.into(), Some(node));
    }

    /// What is on disk, even where git is told not to look.
    pub fn look(
        &self,
        repo: &Repo,
        index: &Index,
        path: &str,
        staged: Option<Staged>,
    ) -> Result<Option<Node>> {
        // Paths come from the ledger, which anyone who can push may have written.
        if !paths::is_plain(path) {
            return Ok(None);
        }
        let on_disk = repo.on_disk(path)?;
        let metadata = match Metadata::from_path_no_follow(&on_disk) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
                ) =>
            {
                return Ok(staged
                    .filter(|file| file.tracking == Tracking::Sparse)
                    .map(|file| file.node));
            }
            other => other.context(|| format!("cannot read {path}"))?,
        };
        match staged {
            Some(file) if file.node.kind == NodeKind::Submodule => {
                let checked_out = submodule_head(&on_disk);
                return Ok(Some(Node {
                    id: checked_out.unwrap_or(file.node.id),
                    ..file.node
                }));
            }
            Some(file) if is_as_staged(index, file, &metadata) => return Ok(Some(file.node)),
            None if is_in_submodule(index, path) || self.is_ignored(repo, index, path)? => {
                return Ok(None);
            }
            _ => {}
        }
        if metadata.is_dir() || !on_disk.parent().is_some_and(paths::is_real) {
            return Ok(None);
        }
        if metadata.is_symlink() {
            let target = std::fs::read_link(&on_disk).context(|| format!("cannot read {path}"))?;
            let id = repo.remember(target.into_os_string().into_encoded_bytes())?;
            return Ok(Some(Node {
                id,
                kind: NodeKind::Link,
            }));
        }
        if !metadata.is_file() {
            return Ok(None);
        }
        let (mut file, doing) = (open(&on_disk)?, || format!("cannot read {path}"));
        let id = if metadata.len() > FILE_LIMIT as u64 && self.is_stored_raw(repo, index, path)? {
            repo.remember_size(&mut file, metadata.len())
                .context(doing)?
        } else {
            self.cleaned(repo, index, path, file, |content| {
                let mut bytes = Vec::new();
                content.read_to_end(&mut bytes).context(doing)?;
                repo.remember(bytes)
            })?
        };
        let kind = match staged {
            Some(file)
                if file.node.kind == NodeKind::Link
                    && repo.config("core.symlinks").as_deref() == Some("false") =>
            {
                NodeKind::Link
            }
            _ if metadata.is_executable() => NodeKind::Executable,
            _ => NodeKind::File,
        };
        Ok(Some(Node { id, kind }))
    }

    /// For files too large to hold in memory.
    pub fn sha256(&self, repo: &Repo, index: &Index, path: &str) -> Result<Sha256> {
        let sum =
            |content: &mut dyn Read| Sha256::of(content).context(|| format!("cannot read {path}"));
        let mut file = open(&repo.on_disk(path)?)?;
        if self.is_stored_raw(repo, index, path)? {
            sum(&mut file)
        } else {
            self.cleaned(repo, index, path, file, sum)
        }
    }

    /// Whether git is sure to store the file as it is. To convert line ends gix holds a whole file,
    /// even one with none to convert, and `* text=auto` asks that of every file.
    fn is_stored_raw(&self, repo: &Repo, index: &Index, path: &str) -> Result<bool> {
        let doing = || format!("cannot read {path}");
        for name in ["filter", "ident", "working-tree-encoding"] {
            if !matches!(
                self.attribute(repo, index, path, name)?,
                State::Unset | State::Unspecified
            ) {
                return Ok(false);
            }
        }
        // Only line ends are left, so a few bytes that git treats alike can stand in for the file.
        let (mut cr, mut nul) = (false, false);
        let mut file = BufReader::with_capacity(1 << 16, open(&repo.on_disk(path)?)?);
        while !(cr && nul)
            && let part @ [_, ..] = file.fill_buf().context(doing)?
        {
            cr |= memchr::memchr(b'\r', part).is_some();
            nul |= memchr::memchr(0, part).is_some();
            let length = part.len();
            file.consume(length);
        }
        let sample = if nul { "\r\n\0" } else { "\r\n" };
        let stored = || {
            self.cleaned(repo, index, path, sample.as_bytes(), |content| {
                std::io::read_to_string(content).context(doing)
            })
        };
        Ok(!cr || stored().is_ok_and(|stored| stored == sample))
    }

    /// Gives `consume` the filtered content.
    pub fn cleaned<T>(
        &self,
        repo: &Repo,
        index: &Index,
        path: &str,
        mut raw: impl Read,
        consume: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let doing = || format!("cannot apply git's filters to {path}");
        let native = paths::to_native(path)?;
        if self.encoding(repo, index, path)?.is_some() {
            let mut bytes = Vec::new();
            raw.read_to_end(&mut bytes).context(doing)?;
            return consume(&mut &repo.converted_by_git(&native, bytes)?[..]);
        }
        let mut slot = locked(&self.filters);
        let (pipeline, stack) = converter(&mut slot, repo, index)?;
        let attributes = stack
            .at_path(&*native, None, &repo.gix().objects)
            .context(doing)?;
        let outcome = pipeline.convert_to_git(
            raw,
            &native,
            &mut |_, found| {
                attributes.matching_attributes(found);
            },
            // Git leaves CRLF alone in a file that was committed with it.
            &mut |buffer| {
                let staged = index
                    .get(path)
                    .and_then(|file| repo.read(file.node.id).ok());
                Ok(staged.map(|bytes| *buffer = bytes))
            },
        );
        consume(&mut outcome.context(doing)?)
    }

    /// The file's `working-tree-encoding`, unless that is git's own.
    pub fn encoding(&self, repo: &Repo, index: &Index, path: &str) -> Result<Option<String>> {
        Ok(
            match self
                .attribute(repo, index, path, "working-tree-encoding")?
                .as_ref()
            {
                StateRef::Value(name) if !name.as_bstr().eq_ignore_ascii_case(b"UTF-8") => {
                    Some(name.as_bstr().to_string())
                }
                _ => None,
            },
        )
    }

    fn attribute(&self, repo: &Repo, index: &Index, path: &str, name: &str) -> Result<State> {
        let mut slot = locked(&self.filters);
        let (_, stack) = converter(&mut slot, repo, index)?;
        let mut found = stack.selected_attribute_matches([name]);
        let at = stack.at_path(&*paths::to_native(path)?, None, &repo.gix().objects);
        at.context(|| format!("cannot read the attributes of {path}"))?
            .matching_attributes(&mut found);
        let state = found
            .iter_selected()
            .next()
            .map(|it| it.assignment.state.to_owned());
        Ok(state.unwrap_or(State::Unspecified))
    }

    /// A directory's `path` ends in a slash.
    pub fn is_ignored(&self, repo: &Repo, index: &Index, path: &str) -> Result<bool> {
        let doing = || "cannot read git's ignore rules";
        let mut slot = locked(&self.ignores);
        let stack = match &mut *slot {
            Some(stack) => stack,
            empty => {
                let source = ignore::Source::WorktreeThenIdMappingIfNotSkipped;
                empty.insert(
                    repo.gix()
                        .excludes(&index.state, None, source)
                        .context(doing)?
                        .detach(),
                )
            }
        };
        let mode = path.ends_with('/').then_some(Mode::DIR);
        Ok(stack
            .at_path(
                &*paths::to_native(path.trim_end_matches('/'))?,
                mode,
                &repo.gix().objects,
            )
            .context(doing)?
            .is_excluded())
    }
}

fn is_as_staged(index: &Index, file: Staged, now: &Metadata) -> bool {
    // A submodule's directory does not change with its commit.
    file.node.kind != NodeKind::Submodule
        && matches!(file.tracking, Tracking::CheckedOut(stat)
            if Stat::from_fs(now).is_ok_and(|now| stat.matches(&now, STAT))
                && !stat.is_racy(index.state.timestamp(), STAT))
}

fn converter<'a>(
    slot: &'a mut Option<Converter>,
    repo: &Repo,
    index: &Index,
) -> Result<&'a mut Converter> {
    if let Some(converter) = slot {
        return Ok(converter);
    }
    let doing = || "cannot read git's attributes and filters";
    let source = attributes::Source::WorktreeThenIdMapping;
    let stack = repo
        .gix()
        .attributes_only(&index.state, source)
        .context(doing)?;
    let pipeline = gix::filter::Pipeline::new(repo.gix(), stack.detach()).context(doing)?;
    Ok(slot.insert(pipeline.into_parts()))
}

fn is_in_submodule(index: &Index, path: &str) -> bool {
    let mut folders = path
        .match_indices('/')
        .filter_map(|(slash, _)| index.get(&path[..slash]));
    folders.any(|folder| folder.node.kind == NodeKind::Submodule)
}

/// `None` where it is not checked out.
fn submodule_head(folder: &Path) -> Option<Oid> {
    let inner = gix::open(folder).ok()?;
    if let Ok(id) = inner.head_id() {
        return Some(Oid(id.detach()));
    }
    // gix cannot read reftable.
    let git = Git::in_folder(folder, ["rev-parse", "--quiet", "--verify", "HEAD"]);
    Oid::parse(git.env("GIT_DIR", inner.git_dir()).run().ok()?)
}

fn open(path: &Path) -> Result<File> {
    File::open(path).context(|| format!("cannot read {}", path.display()))
}
