//! Finds the new files of the work tree: neither tracked nor ignored.

use std::io::ErrorKind;

use super::index::Index;
use super::worktree::Worktree;
use super::{Node, NodeKind, Repo, paths};
use crate::error::Context;
use crate::filetype::is_document;
use crate::text::FILE_LIMIT;
use crate::{Result, Str};

impl Worktree {
    /// A new file as a listing gives it. Dumps and logs lie about in work trees, and must neither
    /// slow every command nor stop it.
    pub fn get_new(&self, repo: &Repo, index: &Index, path: &str) -> Result<Option<Node>> {
        let on_disk = repo.on_disk(path)?;
        if let Some(metadata) = on_disk.symlink_metadata().ok().filter(|it| it.is_file()) {
            if metadata.len() > FILE_LIMIT as u64 {
                let id = repo.remember_unread(path, metadata.len())?;
                return Ok(Some(Node {
                    id,
                    kind: NodeKind::File,
                }));
            }
            if !is_document(path) && std::fs::File::open(on_disk).is_err() {
                return Ok(None);
            }
        }
        self.get(repo, index, path, None)
    }

    /// Those under `folder`, which is empty or ends in a slash, in no order.
    pub fn walk_new_files(&self, repo: &Repo, index: &Index, folder: &str) -> Result<Vec<Str>> {
        let mut found = Vec::new();
        // Paths come from the ledger, and may lead out of the work tree.
        let start = folder.trim_end_matches('/');
        let is_inside =
            start.is_empty() || paths::is_plain(start) && paths::is_real(&repo.on_disk(start)?);
        if !is_inside {
            return Ok(found);
        }
        let precompose = repo.config_is_on("core.precomposeUnicode");
        let any_case = repo.config_is_on("core.ignoreCase");
        let any_case = any_case.then(|| index.state.prepare_icase_backing());
        let mut waiting = vec![Str::from(folder)];
        while let Some(folder) = waiting.pop() {
            let on_disk = repo.on_disk(&folder)?;
            let tracked = index.starting(index.state.entries(), &paths::to_bytes(&folder));
            let name = folder.trim_end_matches('/');
            let is_submodule = || {
                index
                    .get(name)
                    .is_some_and(|it| it.node.kind == NodeKind::Submodule)
            };
            if index.under(&folder).next().is_none()
                && !name.is_empty()
                && (is_submodule()
                    || on_disk.join(".git").exists()
                    || self.is_ignored(repo, index, &folder)?)
            {
                continue;
            }
            let doing = || format!("cannot read {}", on_disk.display());
            let entries = match std::fs::read_dir(&on_disk) {
                // Git too passes over a directory that it may not read, and could add nothing in it.
                Err(error) if NOTHING_TO_ADD.contains(&error.kind()) => continue,
                entries => entries.context(doing)?,
            };
            for entry in entries {
                let entry = entry.context(doing)?;
                let mut name = entry.file_name();
                if precompose {
                    name = gix::utils::str::precompose_os_string(name.into()).into_owned();
                }
                let path = folder.clone() + &paths::to_text(name.as_encoded_bytes());
                if name.eq_ignore_ascii_case(".git") {
                    continue;
                } else if entry.file_type().context(doing)?.is_dir() {
                    waiting.push(path + "/");
                    continue;
                }
                let is_tracked = index.find(tracked, &path).is_some()
                    || any_case.as_ref().is_some_and(|lookup| {
                        let path = path.as_str().into();
                        index
                            .state
                            .entry_by_path_icase(path, true, lookup)
                            .is_some()
                    });
                if !is_tracked && !self.is_ignored(repo, index, &path)? {
                    found.push(path);
                }
            }
        }
        Ok(found)
    }
}

const NOTHING_TO_ADD: [ErrorKind; 3] = [
    ErrorKind::NotFound,
    ErrorKind::NotADirectory,
    ErrorKind::PermissionDenied,
];
