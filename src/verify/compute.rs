//! Evaluates an expression over a snapshot, noting the files that it reads.

use std::cell::{Cell, RefCell};

use super::sources;
use crate::error::ErrorKind;
use crate::expr::{Expr, Failure, Outcome, Reader, Value};
use crate::ledger::{Claim, Source, Watch};
use crate::repo::{Node, Snapshot};
use crate::select::{self, Document, KeyItem, Selector};
use crate::text::{Text, brief};
use crate::{Error, Result, Str};

pub struct Computed {
    pub result: Result<Outcome, Failure>,
    pub reads: Vec<Watch>,
    /// Each call of `matches` that gave a list, once, in the order of evaluation.
    pub matches: Vec<MatchesCall>,
    /// Whether it asked about commits that this shallow clone may lack.
    pub cut: bool,
    /// Whether it asked about tags or commits.
    pub asks_git: bool,
}

impl Computed {
    /// Whether the result follows from its inputs, and from files that `claim` records as read.
    pub fn reads_only_what(&self, claim: Claim) -> bool {
        let is_recorded = |watch: &Watch| {
            (claim.basis.reads().iter()).any(|it| it.source.path() == watch.source.path())
        };
        !self.asks_git && self.reads.iter().all(is_recorded)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MatchesCall {
    pub glob: Str,
    pub regex: Str,
    pub hits: usize,
    /// The first few files with a hit.
    pub found_in: Vec<Str>,
}

impl MatchesCall {
    pub fn fingerprint(&self) -> Str {
        crate::digest::Digest::of_parts([&self.glob, &self.regex]).short()
    }
}

struct SnapshotReader<'f> {
    snapshot: &'f Snapshot<'f>,
    facts: &'f dyn Fn(&str) -> Result<Value>,
    reads: RefCell<Vec<Watch>>,
    matches: RefCell<Vec<MatchesCall>>,
    cut: Cell<bool>,
    asks_git: Cell<bool>,
}

/// `facts` gives the value of each fact that `expression` names. Only a failure to look is an
/// `Err`: any other is the expression's result, and may become a finding.
pub fn compute(
    snapshot: &Snapshot,
    expression: &Expr,
    facts: &dyn Fn(&str) -> Result<Value>,
) -> Result<Computed> {
    let reader = SnapshotReader {
        snapshot,
        facts,
        reads: RefCell::default(),
        matches: RefCell::default(),
        cut: Cell::new(false),
        asks_git: Cell::new(false),
    };
    match expression.evaluate(&reader) {
        Err(failure) if failure.error.kind() == ErrorKind::CouldNotLook => Err(failure.error),
        result => Ok(Computed {
            result,
            reads: reader.reads.into_inner(),
            matches: reader.matches.into_inner(),
            cut: reader.cut.get(),
            asks_git: reader.asks_git.get(),
        }),
    }
}

fn plain(path: &str) -> &str {
    path.trim_start_matches("./").trim_end_matches('/')
}

impl SnapshotReader<'_> {
    fn note(&self, source: Source) {
        let (watch, mut reads) = (Watch::bare(source), self.reads.borrow_mut());
        if !reads.contains(&watch) {
            reads.push(watch);
        }
    }

    /// `selector` narrows what counts as read, so that an edit elsewhere in the file is no change.
    fn with_text<T>(
        &self,
        path: &str,
        selector: Selector,
        read: impl FnOnce(&str) -> Result<T>,
    ) -> Result<T> {
        self.note(Source::File {
            path: path.into(),
            selector: Some(selector),
        });
        if self.snapshot.is_huge(path)? {
            return Err(sources::too_large(path));
        }
        let node = self.snapshot.get(path)?.filter(Node::is_file);
        let node = node.ok_or_else(|| {
            Error::new(format!("{} does not exist", brief(path)))
                .with_help("paths in an expression start at the root of the repository")
        })?;
        read(&Text::decode(&self.snapshot.repo.read(node.id)?).text)
    }

    fn matching(&self, glob: &str) -> Result<Vec<(Str, Node)>> {
        let glob = plain(glob);
        let matcher = crate::glob::compile(glob)?;
        self.note(Source::Glob(glob.into()));
        self.snapshot
            .list_source(crate::glob::folder(glob), &|path| matcher.is_match(path))
    }

    fn no_tag(&self, glob: &str) -> Error {
        self.doubt_if_shallow();
        Error::new(format!("no tag in this history matches {}", brief(glob)))
            .with_help("`git fetch --tags` brings the tags")
    }

    fn doubt_if_shallow(&self) {
        self.cut
            .set(!self.snapshot.repo.shallow_boundary().is_empty());
    }
}

impl Reader for SnapshotReader<'_> {
    fn fact(&self, name: &str) -> Result<Value> {
        (self.facts)(name)
    }

    fn key(&self, path: &str, key: &str) -> Result<Value> {
        let path = plain(path);
        self.with_text(path, Selector::Key(key.into()), |text| {
            Ok(match Document::new(path, text).key_item(key)? {
                KeyItem::Text(text) => Value::Text(text),
                KeyItem::List(list) => Value::List(list),
            })
        })
    }

    fn pattern(&self, path: &str, regex: &str) -> Result<String> {
        let (path, selector) = (
            plain(path),
            Selector::Pattern {
                regex: regex.into(),
                first: true,
            },
        );
        self.with_text(path, selector.clone(), |text| {
            Ok(Document::new(path, text)
                .select(&selector)?
                .value
                .unwrap_or_default())
        })
    }

    fn exists(&self, path: &str) -> Result<bool> {
        let path = plain(path);
        let is_folder = !self.snapshot.list_source(path, &|_| true)?.is_empty();
        self.note(if is_folder {
            Source::Directory(path.into())
        } else {
            Source::file(path)
        });
        Ok(is_folder || self.snapshot.get(path)?.is_some())
    }

    fn files(&self, glob: &str) -> Result<Vec<String>> {
        Ok(self
            .matching(glob)?
            .into_iter()
            .map(|(path, _)| path.into())
            .collect())
    }

    fn matches(&self, glob: &str, regex: &str) -> Result<Vec<String>> {
        let files: Vec<_> = self
            .matching(glob)?
            .into_iter()
            .filter(|(_, node)| node.is_file())
            .collect();
        // "No match" in no file would stay true for ever after a typo or a move.
        if files.is_empty() {
            return Err(
                Error::new(format!("no tracked file matches {}", brief(glob)))
                    .with_help("correct the glob, which starts at the root of the repository"),
            );
        }
        let blobs: Vec<_> = files.iter().map(|(_, node)| node.id).collect();
        self.snapshot.repo.want(blobs.iter().copied())?;
        for (path, _) in &files {
            if self.snapshot.is_huge(path)? {
                return Err(sources::too_large(path));
            }
        }
        let found = self.snapshot.repo.read_each(&blobs, |_, bytes| {
            select::captures(regex, &Text::decode(bytes).text)
        })?;
        let with_hits = files
            .iter()
            .zip(&found)
            .filter(|(_, hits)| !hits.is_empty());
        let found_in = with_hits
            .take(3)
            .map(|((path, _), _)| path.clone())
            .collect();
        let found = found.concat();
        let call = MatchesCall {
            glob: glob.into(),
            regex: regex.into(),
            hits: found.len(),
            found_in,
        };
        if !self.matches.borrow().contains(&call) {
            self.matches.borrow_mut().push(call);
        }
        Ok(found)
    }

    fn latest_tag(&self, glob: &str) -> Result<String> {
        self.asks_git.set(true);
        let nearest = self
            .snapshot
            .commit
            .map(|commit| self.snapshot.repo.nearest_tag(commit, glob));
        nearest
            .transpose()?
            .flatten()
            .ok_or_else(|| self.no_tag(glob))
    }

    fn tags(&self, glob: &str) -> Result<Vec<String>> {
        self.asks_git.set(true);
        let tags =
            (self.snapshot.commit).map(|commit| self.snapshot.repo.tags_before(commit, glob));
        let tags = tags.transpose()?.filter(|tags| !tags.is_empty());
        tags.ok_or_else(|| self.no_tag(glob))
    }

    fn in_history(&self, commit: &str) -> Result<bool> {
        self.asks_git.set(true);
        let repo = self.snapshot.repo;
        let ancestor = repo.find_commit(commit)?.ok_or_else(|| {
            self.doubt_if_shallow();
            Error::new(format!("{} is not a commit in this clone", brief(commit)))
                .with_help("check its spelling, or bring it here with `git fetch`")
        })?;
        let found = match self.snapshot.commit {
            Some(tip) => repo.is_ancestor(ancestor, tip)?,
            None => false,
        };
        if !found {
            self.doubt_if_shallow();
        }
        Ok(found)
    }
}
