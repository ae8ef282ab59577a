//! The files as they are now. Each group is read when a detector first needs it, and once for
//! all the bases that it is compared with.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;

use super::change::Lines;
use super::filter::{Query, WordFilter};
use super::page::Page;
use super::project::Project;
use super::scope::{self, Purpose};
use super::settings::{self, Setting};
use super::stale::{Skipped, Unreadable};
use super::tokens;
use crate::filetype::FileType;
use crate::repo::{Attributes, Oid, Snapshot, locked};
use crate::text::Text;
use crate::{Error, Result, Str};

/// Larger files are data or generated.
pub const SIZE_LIMIT: usize = 2 << 20;

pub struct Present<'a> {
    pub snapshot: &'a Snapshot<'a>,
    /// Which documents are read, by path.
    pub is_wanted: fn(&str) -> bool,
    files: OnceLock<Result<Vec<File>>>,
    pages: OnceLock<Result<Vec<Page>>>,
    past_pages: OnceLock<Result<Vec<Page>>>,
    code: OnceLock<Result<Vec<(File, WordFilter)>>>,
    project: OnceLock<Result<Project>>,
    used: Mutex<HashMap<Str, bool>>,
    skipped: Mutex<BTreeSet<Skipped>>,
}

#[derive(Clone)]
pub struct File {
    pub path: Str,
    pub blob: Oid,
    pub purpose: Purpose,
}

pub fn once<T>(cell: &OnceLock<Result<T>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(make).as_ref().map_err(Error::clone)
}

impl<'a> Present<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>) -> Self {
        Self {
            snapshot,
            is_wanted: |_| true,
            files: OnceLock::new(),
            pages: OnceLock::new(),
            past_pages: OnceLock::new(),
            code: OnceLock::new(),
            project: OnceLock::new(),
            used: Mutex::default(),
            skipped: Mutex::default(),
        }
    }

    /// All but the unrelated ones.
    pub fn files(&self) -> Result<&[File]> {
        let list = || {
            let listed = self.snapshot.list_outside(&scope::is_unrelated_folder)?;
            let files = listed.into_iter().filter(|(_, node)| node.is_file());
            let files = files.map(|(path, node)| File {
                purpose: Purpose::of(&path),
                path,
                blob: node.id,
            });
            Ok(files
                .filter(|file| file.purpose != Purpose::Unrelated)
                .collect())
        };
        once(&self.files, list).map(Vec::as_slice)
    }

    /// The files for one purpose that `.gitattributes` does not set aside.
    pub fn files_for(&self, purpose: Purpose) -> Result<Vec<&File>> {
        let (mut attributes, mut kept) = (Attributes::new(self.snapshot), Vec::new());
        for file in self.files()? {
            if file.purpose == purpose && !attributes.skips(&file.path)? {
                kept.push(file);
            }
        }
        Ok(kept)
    }

    /// The documents that describe the project as it is.
    pub fn pages(&self) -> Result<&[Page]> {
        once(&self.pages, || self.read_pages(Purpose::Document)).map(Vec::as_slice)
    }

    pub fn past_pages(&self) -> Result<&[Page]> {
        once(&self.past_pages, || self.read_pages(Purpose::PastDocument)).map(Vec::as_slice)
    }

    pub fn page(&self, path: &str) -> Result<Option<&Page>> {
        let pages = match Purpose::of(path) {
            Purpose::Document => self.pages()?,
            Purpose::PastDocument => self.past_pages()?,
            _ => return Ok(None),
        };
        Ok(pages.iter().find(|page| page.path == path))
    }

    /// The current documents that may have every word of `text`.
    pub fn pages_with(&self, text: &str) -> Result<Vec<&Page>> {
        let query = Query::new(text);
        Ok(self
            .pages()?
            .iter()
            .filter(|page| page.may_have(&query))
            .collect())
    }

    pub fn project(&self) -> Result<&Project> {
        once(&self.project, || Project::read(self))
    }

    pub fn read_pages(&self, purpose: Purpose) -> Result<Vec<Page>> {
        let mut files = self.files_for(purpose)?;
        files.retain(|file| (self.is_wanted)(&file.path));
        self.read_each(&files, |file, text| {
            Page::new(&file.path, file.blob, text.to_owned())
        })
    }

    /// `work` on the text of each file that has one.
    pub fn read_each<R: Send>(
        &self,
        files: &[&File],
        work: impl Fn(&File, &str) -> R + Sync,
    ) -> Result<Vec<R>> {
        let files: Vec<_> = files
            .iter()
            .filter(|file| !self.is_lost(&file.path, file.blob))
            .collect();
        let ids: Vec<_> = files.iter().map(|file| file.blob).collect();
        let read = self.snapshot.repo.read_each_document(&ids, |at, bytes| {
            let file = files[at];
            Ok(match self.decode(file.blob, bytes)? {
                Ok(text) => Some(work(file, &text.text)),
                Err(reason) => {
                    if file.purpose == Purpose::Document {
                        self.skip(&file.path, reason);
                    }
                    None
                }
            })
        })?;
        Ok(read.into_iter().flatten().collect())
    }

    /// Whether the blob is missing for good, which is then noted. What a partial clone lacks can be
    /// fetched, so reading that is an error that says how.
    pub fn is_lost(&self, path: &str, blob: Oid) -> bool {
        let repo = self.snapshot.repo;
        let is_lost = !repo.has(blob) && repo.promisor().is_none() && repo.size(blob).is_err();
        if is_lost {
            self.skip(path, Unreadable::Missing);
        }
        is_lost
    }

    /// `bytes` are as `Repo::read_document` gives them: none for a huge file.
    pub fn decode<'b>(&self, blob: Oid, bytes: &'b [u8]) -> Result<Result<Text<'b>, Unreadable>> {
        if bytes.len() > SIZE_LIMIT || bytes.is_empty() && self.snapshot.repo.size(blob)? > 0 {
            return Ok(Err(Unreadable::TooLarge));
        }
        let text = Text::decode(bytes);
        Ok(if text.text.contains('\0') {
            Err(Unreadable::Binary)
        } else {
            Ok(text)
        })
    }

    /// Empty if the file is no text.
    pub fn text(&self, path: &str, blob: Oid) -> Result<String> {
        if self.is_lost(path, blob) {
            return Ok(String::new());
        }
        let bytes = self.snapshot.repo.read_document(blob)?;
        Ok(self
            .decode(blob, &bytes)?
            .map(|it| it.text.into_owned())
            .unwrap_or_default())
    }

    /// None if the file does not parse.
    pub fn settings(&self, file: &File) -> Result<Vec<Setting>> {
        let lines = Lines::new(&self.text(&file.path, file.blob)?);
        Ok(settings::of_file(&file.path, &lines).unwrap_or_default())
    }

    /// Whether `test` accepts the path and text of any source or tooling file. It is asked only
    /// about those that may have every word of `words`.
    pub fn any_code(&self, words: &str, mut test: impl FnMut(&str, &str) -> bool) -> Result<bool> {
        let index = || {
            let files = self.files()?.iter();
            let files: Vec<_> = files
                .filter(|it| matches!(it.purpose, Purpose::Source | Purpose::Tooling))
                .collect();
            self.read_each(&files, |file, text| (file.clone(), WordFilter::of(text)))
        };
        let query = Query::new(words);
        for (file, filter) in once(&self.code, index)? {
            if filter.may_have(&query) && test(&file.path, &self.text(&file.path, file.blob)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether any code has `name`, outside its comments.
    pub fn is_used(&self, name: &str) -> Result<bool> {
        if let Some(known) = locked(&self.used).get(name) {
            return Ok(*known);
        }
        let is_used = self.any_code(name, |path, text| {
            tokens::uses(text, FileType::of(path), name)
        })?;
        locked(&self.used).insert(name.into(), is_used);
        Ok(is_used)
    }

    pub fn skip(&self, path: &str, reason: Unreadable) {
        locked(&self.skipped).insert(Skipped {
            path: path.into(),
            reason,
        });
    }

    pub fn skipped(&self) -> Vec<Skipped> {
        locked(&self.skipped).iter().cloned().collect()
    }
}
