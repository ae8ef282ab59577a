//! Which files of a group have which words, as the cache keeps it, so that a search in a large
//! project opens only the files that may match and those that have changed since.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::filter::{Query, WordFilter, WordHash};
use crate::Str;
use crate::repo::{Attributes, CacheFile, Oid, Part, Revision, Snapshot};

/// Fewer files than this are read faster than a catalog is written.
const WORTH_SAVING: usize = 256;
/// The words are saved in this many parts, by their hash, and the paths in parts of this many.
const PARTS: usize = 256;

pub struct Catalog {
    file: Arc<CacheFile>,
    words: Vec<(Part, OnceLock<Option<Words>>)>,
    paths: Vec<(Part, OnceLock<Option<Vec<Str>>>)>,
    /// The files of which the saved words say nothing.
    unknown: Vec<Str>,
}

/// In order, each with the numbers of the files that have it.
type Words = Vec<(WordHash, Vec<u32>)>;

#[derive(Serialize, Deserialize)]
struct SavedCatalog {
    commit: Oid,
    words: Vec<Part>,
    paths: Vec<Part>,
    unknown: Vec<Str>,
}

impl Catalog {
    /// `None` if there is none that is near enough to `now` to be of use.
    pub fn open(now: &Snapshot, name: &str) -> Option<Self> {
        let (saved, file): (SavedCatalog, _) = now.repo.open_cache(name)?;
        let then = now.repo.snapshot(Revision::Commit(saved.commit)).ok()?;
        let mut unknown = now.paths_changed_since(&then).ok()?;
        // Each call reads them again, until the catalog is saved anew.
        if unknown.len() > 64 + saved.paths.len() * PARTS / 50
            || unknown.iter().any(|path| Attributes::are_in(path))
        {
            return None;
        }
        unknown.extend(saved.unknown);
        Some(Self {
            file,
            words: Vec::from_iter(saved.words.into_iter().map(|it| (it, OnceLock::new()))),
            paths: Vec::from_iter(saved.paths.into_iter().map(|it| (it, OnceLock::new()))),
            unknown,
        })
    }

    /// `files` are those of the group that were read, and `unread` its others.
    pub fn save(now: &Snapshot, name: &str, files: &[(&str, &WordFilter)], unread: Vec<Str>) {
        // An old revision must not take the place of the one that is worked on.
        let commit = now.commit.filter(|_| files.len() >= WORTH_SAVING);
        let Some(commit) = commit.filter(|it| now.repo.head().is_ok_and(|head| head == Some(*it)))
        else {
            return;
        };
        // The next run starts from the commit, and would not see that uncommitted work was undone.
        let uncommitted = now.uncommitted().ok();
        let Some(mut unknown) =
            uncommitted.filter(|all| !all.iter().any(|it| Attributes::are_in(it)))
        else {
            return;
        };
        unknown.extend(unread);
        let mut holders: HashMap<WordHash, Vec<u32>> = HashMap::default();
        for (number, (_, words)) in (0..).zip(files) {
            (words.hashes()).for_each(|word| holders.entry(word).or_default().push(number));
        }
        let mut parts = vec![Words::new(); PARTS];
        (holders.into_iter()).for_each(|it| parts[it.0 as usize % PARTS].push(it));
        now.repo.write_cache(name, |file| {
            let words = parts.iter_mut().map(|words| {
                words.sort_unstable_by_key(|it| it.0);
                file.part(words)
            });
            let words = words.collect::<Option<_>>()?;
            let paths = files.chunks(PARTS);
            let paths = paths.map(|some| file.part(&Vec::from_iter(some.iter().map(|it| it.0))));
            Some(SavedCatalog {
                commit,
                words,
                paths: paths.collect::<Option<_>>()?,
                unknown,
            })
        });
    }

    /// Every file of the group that has all the words of one of `queries`, and some other paths, in
    /// order. `None` if a query has no words, or the cache is damaged.
    pub fn paths_with(&self, queries: &[Query]) -> Option<Vec<Str>> {
        let mut numbers = Vec::new();
        for query in queries {
            let holders = query.hashes().iter().map(|word| self.holders(*word));
            let holders: Vec<_> = holders.collect::<Option<_>>()?;
            let fewest = holders.iter().min_by_key(|all| all.len())?;
            let has_all =
                |number: &&u32| holders.iter().all(|all| all.binary_search(number).is_ok());
            numbers.extend(fewest.iter().filter(has_all).map(|it| *it as usize));
        }
        let mut paths = self.unknown.clone();
        for number in numbers {
            let (part, read) = &self.paths[number / PARTS];
            paths
                .push(read.get_or_init(|| self.file.read(*part)).as_ref()?[number % PARTS].clone());
        }
        paths.sort();
        paths.dedup();
        Some(paths)
    }

    fn holders(&self, word: WordHash) -> Option<&[u32]> {
        let (part, read) = &self.words[word as usize % PARTS];
        let words = read.get_or_init(|| self.file.read(*part)).as_ref()?;
        let found = words.binary_search_by_key(&word, |it| it.0);
        Some(found.map_or(&[], |at| &words[at].1))
    }
}
