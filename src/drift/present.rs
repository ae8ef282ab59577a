//! The files as they are now. Each is read when a detector first needs it, and once for all the
//! bases that it is compared with.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use elsa::sync::FrozenMap;
use foldhash::{HashMap, HashSet};

use super::catalog::Catalog;
use super::change::Lines;
use super::filter::{Query, WordFilter};
use super::page::Page;
use super::project::Project;
use super::scope::{self, Purpose};
use super::settings::{self, Setting};
use super::stale::{Skipped, Unreadable};
use super::tokens;
use crate::filetype::FileType;
use crate::repo::{Attributes, Node, Oid, Snapshot, locked};
use crate::text::Text;
use crate::{Error, Result, Str, parallel};

/// Larger files are data or generated.
pub const SIZE_LIMIT: usize = 2 << 20;
const MOST_READ_APART: usize = 200;

pub struct Present<'a> {
    pub snapshot: &'a Snapshot<'a>,
    /// Which documents are read, by path, if not all are.
    pub only: Option<fn(&str) -> bool>,
    files: OnceLock<Result<Vec<File>>>,
    pages: Group<Page>,
    past_pages: Group<Page>,
    /// Those that were asked for before their whole group was. `None` for a path with no document.
    single_pages: FrozenMap<Str, Box<Option<Page>>>,
    code: Group<(File, WordFilter)>,
    project: OnceLock<Result<Project>>,
    used: Mutex<HashMap<Str, bool>>,
    skipped: Mutex<BTreeSet<Skipped>>,
}

/// Files that are searched together.
struct Group<T> {
    /// Of its catalog.
    name: &'static str,
    all: OnceLock<Result<Vec<T>>>,
    catalog: OnceLock<Option<Catalog>>,
}

impl<T> Group<T> {
    fn called(name: &'static str) -> Self {
        Self {
            name,
            all: OnceLock::new(),
            catalog: OnceLock::new(),
        }
    }

    fn catalog(&self, now: &Snapshot) -> Option<&Catalog> {
        self.catalog
            .get_or_init(|| Catalog::open(now, self.name))
            .as_ref()
    }

    /// The paths to read for `queries`, unless the whole group is read already or has to be.
    fn paths_with(&self, now: &Snapshot, queries: &[Query]) -> Option<Vec<Str>> {
        match self.all.get() {
            None => self.catalog(now)?.paths_with(queries),
            Some(_) => None,
        }
    }

    /// Saves the words of `read`, those of `files` that could be read, if a search had no catalog.
    fn remember(
        &self,
        now: &Snapshot,
        files: &[&File],
        read: &[T],
        words: impl Fn(&T) -> (&str, &WordFilter) + Sync,
    ) where
        T: Sync,
    {
        if let Some(None) = self.catalog.get() {
            let read = parallel::each(&Vec::from_iter(read), |it| words(it));
            let known = HashSet::from_iter(read.iter().map(|it| it.0));
            let unread = files.iter().filter(|file| !known.contains(&*file.path));
            Catalog::save(
                now,
                self.name,
                &read,
                unread.map(|it| it.path.clone()).collect(),
            );
        }
    }
}

#[derive(Clone)]
pub struct File {
    pub path: Str,
    pub blob: Oid,
    pub purpose: Purpose,
}

impl File {
    /// `None` for an unrelated file, and for what is no regular file.
    fn new(path: Str, node: Node) -> Option<Self> {
        let purpose = Purpose::of(&path);
        (node.is_file() && purpose != Purpose::Unrelated).then_some(Self {
            path,
            blob: node.id,
            purpose,
        })
    }
}

pub fn once<T>(cell: &OnceLock<Result<T>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(make).as_ref().map_err(Error::clone)
}

impl<'a> Present<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>) -> Self {
        Self {
            snapshot,
            only: None,
            files: OnceLock::new(),
            pages: Group::called("words-of-documents"),
            past_pages: Group::called("words-of-past-documents"),
            single_pages: FrozenMap::new(),
            code: Group::called("words-of-code"),
            project: OnceLock::new(),
            used: Mutex::default(),
            skipped: Mutex::default(),
        }
    }

    /// All but the unrelated ones.
    pub fn files(&self) -> Result<&[File]> {
        once(&self.files, || self.files_outside(|_| false)).map(Vec::as_slice)
    }

    /// The same, without opening the folders that `skip` names.
    pub fn files_outside(&self, skip: fn(&str) -> bool) -> Result<Vec<File>> {
        let skip = |folder: &str| skip(folder) || scope::is_unrelated_folder(folder);
        let listed = self.snapshot.list_outside(&skip)?.into_iter();
        Ok(listed
            .filter_map(|(path, node)| File::new(path, node))
            .collect())
    }

    fn files_at<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Result<Vec<File>> {
        let mut files = Vec::new();
        for path in paths {
            let node = self.snapshot.as_it_stands(path)?;
            files.extend(node.and_then(|node| File::new(path.into(), node)));
        }
        Ok(files)
    }

    /// The files for one purpose that `.gitattributes` does not set aside.
    pub fn files_for(&self, purpose: Purpose) -> Result<Vec<&File>> {
        self.not_set_aside(self.files()?.iter().filter(|file| file.purpose == purpose))
    }

    fn not_set_aside<'f>(&self, files: impl Iterator<Item = &'f File>) -> Result<Vec<&'f File>> {
        let (mut attributes, mut kept) = (Attributes::new(self.snapshot), Vec::new());
        for file in files {
            let is_wanted =
                !file.purpose.is_document() || self.only.is_none_or(|it| it(&file.path));
            if is_wanted && !attributes.skips(&file.path)? {
                kept.push(file);
            }
        }
        Ok(kept)
    }

    fn group(&self, purpose: Purpose) -> &Group<Page> {
        match purpose {
            Purpose::PastDocument => &self.past_pages,
            _ => &self.pages,
        }
    }

    /// The documents that describe the project as it is. This reads every one.
    pub fn pages(&self) -> Result<&[Page]> {
        self.all_pages(Purpose::Document)
    }

    /// `purpose` is one of the two that documents have. They are in order of path.
    pub fn all_pages(&self, purpose: Purpose) -> Result<&[Page]> {
        let group = self.group(purpose);
        let read = || {
            let files = self.files_for(purpose)?;
            let pages = self.read_pages(&files)?;
            if self.only.is_none() {
                group.remember(self.snapshot, &files, &pages, |it| (&it.path, it.words()));
            }
            Ok(pages)
        };
        once(&group.all, read).map(Vec::as_slice)
    }

    pub fn page(&self, path: &str) -> Result<Option<&Page>> {
        let purpose = Purpose::of(path);
        match purpose.is_document() {
            true => Ok(self.pages_at(purpose, &[path.into()])?.pop()),
            false => Ok(None),
        }
    }

    /// The documents for `purpose` among `paths`, in their order.
    pub fn pages_at(&self, purpose: Purpose, paths: &[Str]) -> Result<Vec<&Page>> {
        if self.group(purpose).all.get().is_some() {
            let all = self.all_pages(purpose)?;
            let places = paths
                .iter()
                .filter_map(|path| all.binary_search_by_key(&path, |it| &it.path).ok());
            return Ok(places.map(|at| &all[at]).collect());
        }
        let paths = Vec::from_iter(paths.iter().filter(|path| Purpose::of(path) == purpose));
        let new = paths
            .iter()
            .filter(|path| self.single_pages.get(**path).is_none());
        let files = self.files_at(new.map(|path| path.as_str()))?;
        for page in self.read_pages(&self.not_set_aside(files.iter())?)? {
            self.single_pages
                .insert(page.path.clone(), Some(page).into());
        }
        let pages = paths
            .into_iter()
            .map(|path| self.single_pages.insert_with(path.clone(), Box::default));
        Ok(pages.flatten().collect())
    }

    /// The current documents that may have every word of `text`.
    pub fn pages_with(&self, text: &str) -> Result<Vec<&Page>> {
        self.pages_with_any(Purpose::Document, &[Query::new(text)])
    }

    /// The documents for `purpose` that may have every word of one of `queries`, in order of path.
    pub fn pages_with_any(&self, purpose: Purpose, queries: &[Query]) -> Result<Vec<&Page>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let mut pages = match self.group(purpose).paths_with(self.snapshot, queries) {
            Some(paths) => self.pages_at(purpose, &paths)?,
            None => self.all_pages(purpose)?.iter().collect(),
        };
        pages.retain(|page| queries.iter().any(|query| page.may_have(query)));
        Ok(pages)
    }

    pub fn project(&self) -> Result<&Project> {
        once(&self.project, || Project::read(self))
    }

    pub fn read_pages(&self, files: &[&File]) -> Result<Vec<Page>> {
        self.read_each(files, |file, text| {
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
        let is_code = |file: &&File| matches!(file.purpose, Purpose::Source | Purpose::Tooling);
        let read = |files: &[&File]| {
            self.read_each(files, |file, text| (file.clone(), WordFilter::of(text)))
        };
        let read_all = || {
            let files = Vec::from_iter(self.files()?.iter().filter(is_code));
            let all = read(&files)?;
            self.code
                .remember(self.snapshot, &files, &all, |(file, words)| {
                    (&file.path, words)
                });
            Ok(all)
        };
        let (query, some) = (Query::new(words), OnceLock::new());
        let paths = self
            .code
            .paths_with(self.snapshot, std::slice::from_ref(&query));
        // Reading many for each query would soon cost more than reading all for the first.
        let files = match paths.filter(|paths| paths.len() <= MOST_READ_APART) {
            Some(paths) => once(&some, || {
                let files = self.files_at(paths.iter().map(Str::as_str))?;
                read(&Vec::from_iter(files.iter().filter(is_code)))
            })?,
            None => once(&self.code.all, read_all)?,
        };
        for (file, filter) in files {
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
