//! The last search for markers, as the cache keeps it, and which files it no longer speaks for.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::search::{self, Doc, Unread};
use super::{Citations, NamedMarker, Reach, by_name};
use crate::repo::{Attributes, Blocks, Node, Oid, Revision, Snapshot, Table};
use crate::{Result, Str};

const CACHE: &str = "documents";
/// Searching this many files takes longer than saving them all.
const WORTH_SAVING: usize = 32;

/// Files by path, and `None` for one that is not there.
pub(super) type Files = Vec<(Str, Option<Node>)>;

#[derive(Default)]
pub(super) struct Saved {
    pub docs: Table<Doc>,
    pub names: Table<NamedMarker>,
    flawed: Vec<usize>,
}

/// What was searched.
#[derive(Clone, Serialize, Deserialize)]
struct Searched {
    commit: Oid,
    /// The paths at which the work tree differed from it. Nothing is saved of those.
    except: Vec<Str>,
    unusual: Vec<Str>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    searched: Searched,
    docs: Blocks,
    names: Blocks,
    flawed: Vec<usize>,
}

impl Saved {
    pub fn flawed(&self) -> impl Iterator<Item = &Doc> {
        self.flawed.iter().map(|at| self.docs.at(*at))
    }
}

/// What the cache knows, and the files that must be searched besides.
pub(super) fn plan(snapshot: &Snapshot, unusual: &[&str], reach: Reach) -> Result<(Saved, Files)> {
    let files = match reach {
        Reach::Only(paths) => look_up(snapshot, paths.iter().map(Str::as_str), Files::new())?,
        _ => match open(snapshot, unusual, reach)? {
            Some(planned) => return Ok(planned),
            None => all_files(snapshot)?,
        },
    };
    let files = look_up(snapshot, unusual.iter().copied(), files)?;
    Ok((Saved::default(), files))
}

fn all_files(snapshot: &Snapshot) -> Result<Files> {
    let listed = snapshot.list("", &search::may_be_text)?.into_iter();
    Ok(listed.map(|(path, node)| (path, Some(node))).collect())
}

/// `files`, which are sorted, and the files at `paths`.
fn look_up<'p>(
    snapshot: &Snapshot,
    paths: impl Iterator<Item = &'p str>,
    mut files: Files,
) -> Result<Files> {
    let mut more = BTreeMap::new();
    for path in paths {
        if files.binary_search_by_key(&path, |it| &it.0).is_err() {
            more.insert(Str::from(path), snapshot.as_it_stands(path)?);
        }
    }
    if !more.is_empty() {
        files.extend(more);
        files.sort_by(|one, two| one.0.cmp(&two.0));
    }
    Ok(files)
}

fn open(snapshot: &Snapshot, unusual: &[&str], reach: Reach) -> Result<Option<(Saved, Files)>> {
    let repo = snapshot.repo;
    let Some((header, file)) = repo.open_cache::<Header>(CACHE) else {
        return Ok(None);
    };
    let searched = header.searched;
    let again = |searched: Searched| {
        let repo = repo.clone();
        move || {
            let snapshot = repo.snapshot(Revision::Commit(searched.commit))?;
            let unusual = Vec::from_iter(searched.unusual.iter().map(Str::as_str));
            let mut files = look_up(&snapshot, unusual.iter().copied(), all_files(&snapshot)?)?;
            files.retain(|(path, _)| searched.except.binary_search(path).is_err());
            search::files(&snapshot, &unusual, &files)
        }
    };
    let docs = again(searched.clone());
    let saved = Saved {
        docs: Table::new(&file, header.docs, again(searched.clone())),
        names: Table::new(&file, header.names, move || Ok(by_name(&docs()?))),
        flawed: header.flawed,
    };
    // The commit may have been pruned since, and a partial clone may lack its trees.
    let Ok(then) = repo.snapshot(Revision::Commit(searched.commit)) else {
        return Ok(None);
    };
    let Ok(changed) = changed_since(snapshot, &then, &saved, reach) else {
        return Ok(None);
    };
    let gained = (unusual.iter().copied()).filter(|path| {
        searched
            .unusual
            .binary_search_by_key(path, |it| it)
            .is_err()
    });
    let lost = (searched.unusual.iter().map(Str::as_str))
        .filter(|path| unusual.binary_search(path).is_err());
    let changed = Vec::from_iter(changed.iter().chain(&searched.except).map(Str::as_str));
    if changed.iter().any(|path| Attributes::are_in(path)) {
        return Ok(None);
    }
    let changed = (changed.into_iter())
        .filter(|path| search::may_be_text(path) || unusual.binary_search(path).is_ok());
    let files = look_up(snapshot, changed.chain(gained).chain(lost), Files::new())?;
    Ok(Some((saved, files)))
}

fn changed_since(
    snapshot: &Snapshot,
    then: &Snapshot,
    saved: &Saved,
    reach: Reach,
) -> Result<Vec<Str>> {
    let Reach::Around(facts, also) = reach else {
        return snapshot.paths_changed_since(then);
    };
    let committed = (snapshot.repo.snapshot(Revision::Head)?).paths_changed_since(then)?;
    // After many changes, a whole look is the one that can be saved.
    if committed.len() >= WORTH_SAVING {
        return snapshot.paths_changed_since(then);
    }
    let mut paths = BTreeSet::from_iter(committed.iter().chain(also));
    for fact in facts {
        let markers = saved.names.get(fact.name().as_bytes()).1.iter();
        paths.extend(markers.map(|it| &saved.docs.at(it.1 as usize).path));
        paths.extend(fact.attestations().flat_map(|it| &it.get().used_in));
    }
    let is_as_saved = |path: &Str| {
        let blob = snapshot.get(path).ok()??.id;
        Some(saved.docs.get(path.as_bytes()).1.first()?.blob == blob)
    };
    paths.retain(|path| is_as_saved(path) != Some(true));
    Ok(paths.into_iter().cloned().collect())
}

/// Saves what was found, if that spares later runs enough work.
pub(super) fn save(citations: &Citations, snapshot: &Snapshot) -> Result<()> {
    let (repo, saved) = (snapshot.repo, citations.saved.docs.count());
    let is_much = |files: usize| files >= WORTH_SAVING + saved / 200;
    let Some(commit) = snapshot.commit.filter(|_| is_much(citations.changed.len())) else {
        return Ok(());
    };
    // A base or an old revision must not take the place of the one that is worked on.
    if saved > 0 && Some(commit) != repo.head()? {
        return Ok(());
    }
    let Ok(except) = snapshot.uncommitted() else {
        return Ok(());
    };
    let is_whole = (citations.docs.iter()).all(|doc| doc.unread != Some(Unread::NotFetched));
    let committed = (citations.changed.iter()).filter(|path| except.binary_search(path).is_err());
    if !is_whole
        || !is_much(committed.count())
        || except.iter().any(|path| Attributes::are_in(path))
    {
        return Ok(());
    }
    let (merged, merged_names): (Vec<Doc>, _);
    let (mut docs, mut names) = (&citations.docs, &citations.by_name);
    if saved > 0 || !except.is_empty() {
        let all = citations
            .merged(citations.saved.docs.rows(), citations.docs.iter())
            .into_iter();
        merged = (all
            .filter(|doc| except.binary_search(&doc.path).is_err())
            .cloned())
        .collect();
        merged_names = by_name(&merged);
        (docs, names) = (&merged, &merged_names);
    }
    repo.write_cache(CACHE, |file| {
        Some(Header {
            searched: Searched {
                commit,
                except,
                unusual: citations.unusual.iter().copied().map(Str::from).collect(),
            },
            docs: file.table(docs)?,
            names: file.table(names)?,
            flawed: (0..docs.len()).filter(|at| docs[*at].is_flawed()).collect(),
        })
    });
    Ok(())
}
