//! Reads sources in any snapshot, parsing each version of a file once for all of its facts.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::memo::Memo;
use super::past::Shared;
use crate::digest::{Digest, Sha256};
use crate::ledger::{Ledger, Source, State, Watch};
use crate::repo::{Node, NodeKind, Oid, Repo, Snapshot, locked};
use crate::select::{Document, Selector};
use crate::text::{FILE_LIMIT, Text, brief};
use crate::{Error, Result, Str, glob};

/// What a source holds now. The error says why it holds nothing, which is a finding; a failure
/// to look is the outer `Result`'s.
pub type Seen = Result<Reading, Error>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The file's blob or the submodule's commit.
    pub object: Option<Oid>,
    pub picked: Option<Digest>,
    pub value: Option<Str>,
    /// The line and bytes that a selector picked.
    pub place: Option<(u32, Range<usize>)>,
}

impl Reading {
    pub fn state(&self) -> State {
        self.picked
            .map(State::Picked)
            .or(self.object.map(State::Object))
            .unwrap_or(State::Absent)
    }
}

/// A selector, and for `--lines` the content to follow.
type Asked<'a> = (&'a Selector, Option<Digest>);

pub struct Sources<'a> {
    repo: &'a Repo,
    ledger: &'a Ledger,
    /// By path, each selector that the ledger has for that file.
    asked: Shared<Str, Arc<[Asked<'a>]>>,
    found: Memo<'a, Reading>,
    /// Failures, and listings of uncommitted files: good for this run only.
    for_this_run: Mutex<HashMap<Digest, Seen>>,
    checksums: Mutex<HashMap<Oid, Sha256>>,
}

fn asked(watch: &Watch) -> Option<Asked<'_>> {
    let selector = watch.source.selector()?;
    Some((
        selector,
        watch
            .picked
            .filter(|_| matches!(selector, Selector::Lines { .. })),
    ))
}

fn key(path: &str, blob: Oid, asked: Asked) -> Digest {
    Digest::of(postcard::to_stdvec(&(path, blob, asked)).unwrap_or_default())
}

impl<'a> Sources<'a> {
    pub fn new(repo: &'a Repo, ledger: &'a Ledger) -> Self {
        Self {
            repo,
            ledger,
            asked: Mutex::default(),
            found: Memo::new(repo, "sources"),
            for_this_run: Mutex::default(),
            checksums: Mutex::default(),
        }
    }

    pub fn save(&self) {
        self.found.save();
    }

    /// Whether the source is in the state that `watch` recorded. What git cannot watch always is.
    pub fn holds(&self, snapshot: &Snapshot, watch: &Watch) -> Result<bool> {
        let object = match &watch.source {
            Source::File { path, .. } => snapshot.get(path)?.map(|node| node.id),
            Source::Directory(path) => snapshot.tree(path)?,
            Source::Glob(_) => None,
            _ => return Ok(true),
        };
        Ok(match (watch.state(), &watch.source, object) {
            _ if object.is_some() && object == watch.object => true,
            (State::Object(_), ..) | (State::Checksum(_), _, None) => false,
            (State::Checksum(sum), Source::File { path, .. }, Some(id)) => {
                snapshot.get(path)?.is_some_and(|node| node.is_file())
                    && self.checksum(snapshot, path, id)? == sum
            }
            (state, ..) => self.state(snapshot, watch)? == state,
        })
    }

    fn checksum(&self, snapshot: &Snapshot, path: &str, blob: Oid) -> Result<Sha256> {
        if let Some(known) = locked(&self.checksums).get(&blob) {
            return Ok(*known);
        }
        let sum = snapshot.sha256(path, blob)?;
        locked(&self.checksums).insert(blob, sum);
        Ok(sum)
    }

    /// For after the work tree has been edited.
    pub fn forget_listings(&self) {
        locked(&self.for_this_run).clear();
    }

    pub fn state(&self, snapshot: &Snapshot, watch: &Watch) -> Result<State> {
        Ok(self
            .read(snapshot, watch)?
            .map_or(State::Absent, |reading| reading.state()))
    }

    /// The source of `watch` as it is now. Its hashes serve only to follow lines that moved.
    pub fn read(&self, snapshot: &Snapshot, watch: &Watch) -> Result<Seen> {
        let path = match &watch.source {
            Source::File { path, .. } => path,
            Source::Directory(_) | Source::Glob(_) => return self.listing(snapshot, &watch.source),
            Source::External(label) if label.trim().is_empty() => {
                return Ok(Err(Error::new("its external source has no label")));
            }
            Source::External(_) | Source::Expression(_) => return Ok(Ok(Reading::default())),
            Source::Unknown => return Ok(Err(Error::new("it has no source"))),
        };
        let Some(node) = snapshot.get(path)? else {
            return Ok(Err(Error::new(format!("{} does not exist", brief(path)))));
        };
        let Some(asked) = asked(watch) else {
            return Ok(Ok(Reading {
                object: Some(node.id),
                ..Reading::default()
            }));
        };
        if !node.is_file() {
            let what = if node.kind == NodeKind::Link {
                "a symbolic link"
            } else {
                "a submodule"
            };
            return Ok(Err(Error::new(format!(
                "{} is {what}, which a selector cannot read",
                brief(path)
            ))));
        }
        if let Some(seen) = self.known(&key(path, node.id, asked)) {
            return Ok(seen);
        }
        if snapshot.is_huge(path)? {
            return Ok(Err(too_large(path)));
        }
        self.parse(path, node.id, &self.repo.read(node.id)?, [asked]);
        Ok(self
            .known(&key(path, node.id, asked))
            .expect("parsing answers what is asked"))
    }

    fn known(&self, key: &Digest) -> Option<Seen> {
        self.found
            .get(key)
            .map(Ok)
            .or_else(|| locked(&self.for_this_run).get(key).cloned())
    }

    /// Answers `wanted`, and every other selector that the ledger has for this file.
    fn parse<'w>(
        &'w self,
        path: &str,
        blob: Oid,
        bytes: &[u8],
        wanted: impl IntoIterator<Item = Asked<'w>>,
    ) {
        let file = Text::decode(bytes);
        let document = Document::new(path, &file.text);
        let mut line_starts = None;
        let mut done = foldhash::HashSet::default();
        let others = self.selectors_of(path);
        for asked in wanted
            .into_iter()
            .chain(others.iter().copied())
            .filter(|asked| done.insert(*asked))
        {
            let followed = match asked {
                (Selector::Lines { start, end }, Some(digest)) => {
                    document.find_lines(end - start + 1, &digest.0, *start)
                }
                _ => None,
            };
            let selection =
                followed.map_or_else(|| document.select(asked.0), |(_, selection)| Ok(selection));
            let seen = selection.map(|selection| {
                let ends: &Vec<usize> = line_starts.get_or_insert_with(|| {
                    memchr::memchr_iter(b'\n', file.text.as_bytes()).collect()
                });
                let line = ends.partition_point(|end| *end < selection.span.start) as u32 + 1;
                Reading {
                    object: Some(blob),
                    picked: Some(Digest(selection.digest)),
                    value: selection.value.map(Str::from),
                    place: Some((line, selection.span)),
                }
            });
            match seen {
                Ok(reading) => {
                    self.found
                        .insert(key(path, blob, asked), reading, 10 + bytes.len() / 20)
                }
                Err(why) => {
                    drop(locked(&self.for_this_run).insert(key(path, blob, asked), Err(why)))
                }
            }
        }
    }

    fn selectors_of(&self, path: &str) -> Arc<[Asked<'a>]> {
        if let Some(known) = locked(&self.asked).get(path) {
            return known.clone();
        }
        let claims = self.ledger.called(self.ledger.reading(path));
        let watches = (claims.into_iter().flat_map(|fact| fact.attestations()))
            .map(|claim| &claim.get().watch)
            .filter(|watch| watch.source.path() == Some(path));
        let mut distinct = foldhash::HashSet::default();
        let all: Arc<[_]> = (watches.filter_map(asked).filter(|it| distinct.insert(*it))).collect();
        locked(&self.asked).insert(path.into(), all.clone());
        all
    }

    /// Whether its file has changed since `watch` saw it, and has yet to be parsed.
    pub fn needs_parsing(&self, snapshot: &Snapshot, watch: &Watch) -> Result<bool> {
        Ok(self.unparsed(snapshot, watch)?.is_some())
    }

    fn unparsed<'w>(
        &self,
        snapshot: &Snapshot,
        watch: &'w Watch,
    ) -> Result<Option<(&'w str, Oid, Asked<'w>)>> {
        let (Some(path), Some(asked)) = (watch.source.path(), asked(watch)) else {
            return Ok(None);
        };
        let node = snapshot
            .get(path)?
            .filter(|node| node.is_file() && Some(node.id) != watch.object);
        let unread = node.filter(|node| self.known(&key(path, node.id, asked)).is_none());
        Ok(unread.map(|node| (path, node.id, asked)))
    }

    /// Parses, in one sweep of the packs, the files that have changed since `watches` saw them.
    pub fn prepare(&self, snapshot: &Snapshot, watches: &[&Watch]) -> Result<()> {
        let changed = crate::parallel::map(watches, |watch| self.unparsed(snapshot, watch))?;
        let mut changed: Vec<_> = changed.into_iter().flatten().collect();
        changed.sort_by_key(|(path, ..)| *path);
        self.repo.want(changed.iter().map(|(_, id, _)| *id))?;
        let files: Vec<_> = changed.chunk_by(|one, two| one.0 == two.0).collect();
        let huge = crate::parallel::map(&files, |file| snapshot.is_huge(file[0].0))?;
        let files: Vec<_> = files
            .into_iter()
            .zip(huge)
            .filter_map(|(file, huge)| (!huge).then_some(file))
            .collect();
        let blobs: Vec<Oid> = files.iter().map(|file| file[0].1).collect();
        self.repo.read_each(&blobs, |at, bytes| {
            self.parse(
                files[at][0].0,
                blobs[at],
                bytes,
                files[at].iter().map(|(.., asked)| *asked),
            );
            Ok(())
        })?;
        Ok(())
    }

    fn listing(&self, snapshot: &Snapshot, source: &Source) -> Result<Seen> {
        let tree = snapshot.tree(source.path().unwrap_or_default())?;
        let key = Digest::of(
            postcard::to_stdvec(&(source, tree, snapshot.is_committed())).unwrap_or_default(),
        );
        if let Some(seen) = self.known(&key) {
            return Ok(seen);
        }
        let seen = files(snapshot, source)?.map(|(files, skip)| {
            let parts = files
                .iter()
                .flat_map(|(path, node)| [&path.as_bytes()[skip..], node.id.as_bytes()]);
            (
                Reading {
                    picked: Some(Digest::of_parts(parts)),
                    ..Reading::default()
                },
                files.len(),
            )
        });
        match seen {
            Ok((reading, count)) if tree.is_some() => {
                self.found.insert(key, reading.clone(), count);
                Ok(Ok(reading))
            }
            other => {
                let seen = other.map(|(reading, _)| reading);
                locked(&self.for_this_run).insert(key, seen.clone());
                Ok(seen)
            }
        }
    }

    /// Whether `now` differs from what `watch` saw in more than its value, which was `value`. A constant's
    /// unit is watched with it, and `10 * time.Minute` must not rewrite a page that says `10s`.
    pub fn has_other_unit(&self, watch: &Watch, value: &str, now: &Reading) -> Result<bool> {
        let (
            Source::File {
                path,
                selector: Some(selector @ Selector::Symbol(name)),
            },
            Some(blob),
            Some((_, span)),
        ) = (&watch.source, now.object, &now.place)
        else {
            return Ok(false);
        };
        let is_plain = now.picked == now.value.as_ref().map(Digest::of);
        if selector.is_list() || is_plain && watch.picked == Some(Digest::of(value)) {
            return Ok(false);
        }
        let mut text = Text::decode(&self.repo.read(blob)?).text.into_owned();
        let unit = Document::new(path, &text).unit(name);
        if let Some(old) = watch.object.filter(|old| self.repo.has(*old)) {
            let old = self.repo.read_document(old)?;
            return Ok(Document::new(path, &Text::decode(&old).text).unit(name) != unit);
        }
        // Without the old text, only putting the old value back can tell, and not for arithmetic.
        if !is_plain && unit.as_deref() == Some("") {
            return Ok(false);
        }
        text.replace_range(span.clone(), value);
        let restored = Document::new(path, &text).select(selector);
        Ok(restored.ok().map(|selection| Digest(selection.digest)) != watch.picked)
    }

    /// The source of `like` with every hash that a new attestation records, and what it reads as.
    pub fn attest(
        &self,
        snapshot: &Snapshot,
        like: &Watch,
    ) -> Result<Result<(Watch, Reading), Error>> {
        let reading = match self.read(snapshot, like)? {
            Ok(reading) => reading,
            Err(why) => return Ok(Err(why)),
        };
        let mut watch = Watch {
            source: like.source.clone(),
            object: reading.object,
            checksum: None,
            picked: reading.picked,
        };
        match (&mut watch.source, &reading) {
            (
                Source::File { path, selector },
                Reading {
                    object: Some(id),
                    place,
                    ..
                },
            ) => {
                if snapshot
                    .get(path)?
                    .is_some_and(|node| node.kind != NodeKind::Submodule)
                {
                    watch.checksum = Some(self.checksum(snapshot, path, *id)?);
                }
                if let (Some(Selector::Lines { start, end }), Some((line, _))) = (selector, place) {
                    (*start, *end) = (*line, *line + (*end - *start));
                }
            }
            (Source::Directory(_), _) => {
                let (files, skip) = files(snapshot, &like.source)?.unwrap_or_default();
                watch.object = Some(self.repo.tree_id(&files, skip)?);
            }
            _ => {}
        }
        Ok(Ok((watch, reading)))
    }
}

pub fn too_large(path: &str) -> Error {
    Error::new(format!(
        "{} is over {} MiB, the limit for a file that is parsed",
        brief(path),
        FILE_LIMIT >> 20
    ))
    .with_help("watch the whole file, which has no limit, and give the VALUE yourself")
}

/// A directory's or glob's files, and the length of the prefix that is no part of their names.
type Listing = (Vec<(Str, Node)>, usize);

fn files(snapshot: &Snapshot, source: &Source) -> Result<Result<Listing, Error>> {
    let folder = source.path().unwrap_or_default();
    let listing = match source {
        Source::Glob(pattern) => match glob::compile(pattern) {
            Ok(matcher) => (
                snapshot.list_source(folder, &|path| matcher.is_match(path))?,
                0,
            ),
            Err(why) => return Ok(Err(why)),
        },
        _ => (
            snapshot.list_source(folder, &|_| true)?,
            if folder.is_empty() {
                0
            } else {
                folder.len() + 1
            },
        ),
    };
    if listing.0.is_empty() {
        return Ok(Err(Error::new(format!(
            "{} has no tracked file",
            brief(&source.to_string())
        ))
        .with_help(
            "check the path, and `git add` the files first if they are new",
        )));
    }
    Ok(Ok(listing))
}
