//! Edits of the user's documents: held in memory, then saved each in one step and in its own encoding.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use foldhash::HashMap;
use tempfile::{NamedTempFile, TempPath};

use super::Draft;
use crate::command::Command;
use crate::error::Context;
use crate::marker::{Anchor, Figure, Need, Rewriting, Update, Versions};
use crate::repo::{DiskEncoding, Repo};
use crate::text::{Text, brief, visible};
use crate::verify::{Finding, Verifier};
use crate::{Error, Result, Str};

#[derive(Default)]
pub(super) struct Documents {
    edited: BTreeMap<Str, Edited>,
    /// By fact, the anchors whose wording the edits have changed.
    pub reworded: HashMap<Str, Vec<Anchor>>,
}

struct Edited {
    before: Vec<u8>,
    after: Vec<u8>,
    /// Both, as `Text::decode` reads them.
    decoded: [Vec<u8>; 2],
    staged: Option<TempPath>,
}

/// A line of a document as it was and as it is. One side is missing for a line added or removed.
#[derive(Debug, Clone, PartialEq)]
pub struct LineEdit {
    pub path: Str,
    pub line: usize,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Something that a write could not do alone.
#[derive(Debug, Clone)]
pub enum Attention {
    /// `place` is the document and line, if it is about a marker.
    Failed {
        fact: Str,
        place: Option<(Str, u32)>,
        why: Error,
    },
    Found(Box<Finding>),
}

impl Attention {
    /// The fact, and the marker if it is about one.
    pub(super) fn subject(&self) -> (Option<Str>, Option<(Str, u32)>) {
        match self {
            Self::Failed { fact, place, .. } => (Some(fact.clone()), place.clone()),
            Self::Found(it) => (
                it.fact.clone(),
                it.path.clone().zip(it.line).filter(|_| !it.makes_stale()),
            ),
        }
    }
}

/// What a fact's markers are to show.
pub(super) struct Shown<'a> {
    pub value: Figure<'a>,
    pub former: Vec<&'a str>,
    /// Otherwise spans that disagree are only pointed out.
    pub rewrites_spans: bool,
    pub changed: bool,
    pub docs: Vec<&'a str>,
    pub anchors: &'a [Anchor],
}

impl Draft<'_> {
    /// Leaves something to a person.
    pub(super) fn leave(&self, fact: &str, place: Option<(Str, u32)>, why: Error) {
        self.attention.borrow_mut().push(Attention::Failed {
            fact: fact.into(),
            place,
            why,
        });
    }

    /// Replaces the text of the document at `path` with what `change` makes of it.
    pub(super) fn rewrite(
        &self,
        path: &str,
        change: impl FnOnce(&str) -> Result<String>,
    ) -> Result<()> {
        let mut documents = self.documents.borrow_mut();
        let (bytes, encoding) = self.read_document(path)?;
        let in_file = |error: Error| error.within(brief(path));
        let decoded = match (documents.edited.get(path), &encoding) {
            (Some(edited), _) => edited.decoded[1].clone(),
            (None, Some(encoding)) => encoding.decode(&bytes).map_err(in_file)?,
            (None, None) => bytes.clone(),
        };
        let file = Text::decode(&decoded);
        let text = change(&file.text)?;
        if text == file.text {
            return Ok(());
        }
        let changed = file.encode(&text).ok_or_else(|| {
            Error::new(format!(
                "{} is not valid UTF-8 or UTF-16, so rewriting it would lose characters",
                brief(path)
            ))
            .with_help("save it as UTF-8, or edit the marker by hand")
        })?;
        let after = match encoding {
            Some(encoding) => encoding.encode(&changed).map_err(in_file)?,
            None => changed.clone(),
        };
        self.snapshot.overlay_file(path, &after)?;
        let edited = documents.edited.entry(path.into()).or_insert(Edited {
            before: bytes,
            after: Vec::new(),
            decoded: [decoded, Vec::new()],
            staged: None,
        });
        (edited.after, edited.decoded[1]) = (after, changed);
        Ok(())
    }

    fn read_document(&self, path: &str) -> Result<(Vec<u8>, Option<DiskEncoding>)> {
        if self.snapshot.is_huge(path)? {
            return Err(
                crate::verify::too_large(path).with_help("cite the fact in a smaller document")
            );
        }
        // The snapshot refuses links and paths that leave the work tree.
        if !self.snapshot.get(path)?.is_some_and(|node| node.is_file()) {
            return Err(super::source::absent(&self.snapshot, path)?);
        }
        // Git may still take a file for unchanged whose directory has become a link.
        let on_disk = self.repo.on_disk(path)?;
        if dunce::canonicalize(&on_disk)
            .is_ok_and(|real| self.repo.root().is_ok_and(|root| !real.starts_with(root)))
        {
            return Err(Error::new(format!(
                "{} leads out of the work tree, through a link",
                brief(path)
            ))
            .with_help("put a directory in place of the link"));
        }
        self.snapshot.read_for_editing(path)
    }

    /// Brings the markers of many facts up to date, reading each document once.
    pub(super) fn update_citations(
        &self,
        verifier: &Verifier,
        facts: &HashMap<&str, Shown>,
    ) -> Result<()> {
        let mut docs: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (name, shown) in facts {
            for doc in &shown.docs {
                docs.entry(doc).or_default().insert(name);
            }
        }
        let update = |name: &str| {
            let (name, shown) = facts.get_key_value(name)?;
            Some(Update {
                name,
                value: shown.value,
                former: &shown.former,
                rewrites_spans: shown.rewrites_spans,
                changed: shown.changed,
            })
        };
        for (doc, names) in docs {
            let anchors = names
                .iter()
                .flat_map(|name| facts[name].anchors.iter().map(|it| (*name, it)));
            let anchors: Vec<_> = anchors
                .filter(|(_, anchor)| anchor.documents()(doc))
                .collect();
            let a_fact = names.first().copied().unwrap_or_default();
            let (mut left, mut reworded, mut texts) =
                (Vec::new(), Vec::new(), <[String; 2]>::default());
            let done = self.rewrite(doc, |text| {
                // Without its history, a span that is in doubt goes to a person.
                let (known, unknown) = (
                    OnceCell::new(),
                    Versions {
                        texts: Vec::new(),
                        is_cut: true,
                    },
                );
                let versions = || {
                    known
                        .get_or_init(|| verifier.view.versions(doc))
                        .as_ref()
                        .unwrap_or(&unknown)
                };
                let rewritten = Rewriting {
                    path: doc,
                    text,
                    anchors: &anchors,
                    versions: &versions,
                }
                .rewrite(&|name| update(name));
                (left, reworded, texts) = (
                    rewritten.left,
                    rewritten.anchors,
                    [text.to_owned(), rewritten.text],
                );
                Ok(texts[1].clone())
            });
            if done.is_ok() && texts[0] != texts[1] {
                for (name, anchor) in reworded {
                    self.documents
                        .borrow_mut()
                        .reworded
                        .entry(name)
                        .or_default()
                        .push(anchor);
                }
                self.report_broken_links(verifier, a_fact, doc, [&texts[0], &texts[1]])?;
            }
            match done {
                Err(why) if why.help().is_empty() => {
                    self.leave(a_fact, None, why.with_help("edit it by hand"))
                }
                Err(why) => self.leave(a_fact, None, why),
                Ok(()) => {}
            }
            for left in left {
                let (fact, typed) = (left.name.clone(), self.repo.typed_path(doc).into());
                let why = Error::new(format!(
                    "{}:{}: {}",
                    visible(doc),
                    left.line,
                    visible(&left.reason)
                ));
                let confirm = Command::CiteConfirm {
                    fact: fact.clone(),
                    doc: Str::clone(&typed),
                };
                let why = match (left.need, facts.get(fact.as_str())) {
                    (Need::Review, _) => why.suggest("read it, then", confirm),
                    (Need::Confirmation, _) => {
                        let (doc, line) = (typed, Some(left.line));
                        why.suggest(format!("if it is still {fact}"), confirm)
                            .suggest("if not", Command::CiteRemove { fact, doc, line })
                    }
                    (_, Some(shown)) if !shown.rewrites_spans => {
                        why.suggest("", Command::refresh(&fact))
                    }
                    _ => why.with_help("edit it by hand"),
                };
                self.leave(&left.name, Some((doc.into(), left.line)), why);
            }
        }
        Ok(())
    }
}

impl Documents {
    pub fn any(&self, test: impl Fn(&str) -> bool) -> bool {
        self.edited.keys().any(|path| test(path))
    }

    pub fn has(&self, path: &str) -> bool {
        self.edited.contains_key(path)
    }

    /// Writes each new text aside, so that a full disk or a read-only file stops the write before
    /// the ledger has it. False if someone changed a document since it was read.
    pub fn stage(&mut self, repo: &Repo) -> Result<bool> {
        for (path, edited) in &mut self.edited {
            let (target, doing) = (repo.on_disk(path)?, || {
                format!("cannot write {}", brief(path))
            });
            if std::fs::read(&target).context(doing)? != edited.before {
                return Ok(false);
            }
            if edited.staged.is_some() {
                continue;
            }
            std::fs::File::options()
                .append(true)
                .open(&target)
                .context(doing)?;
            // Inside `.git`, a file that a killed writer leaves is in nobody's way.
            edited.staged = Some(aside(&repo.state_dir(), &target, &edited.after).context(doing)?);
        }
        Ok(true)
    }

    pub fn save(&mut self, repo: &Repo) -> Result<()> {
        for (path, edited) in &mut self.edited {
            let target = repo.on_disk(path)?;
            if edited
                .staged
                .take()
                .is_some_and(|staged| staged.persist(&target).is_ok())
            {
                continue;
            }
            // A linked work tree may be on another file system than `.git`.
            let beside = aside(target.parent().unwrap_or(&target), &target, &edited.after);
            let saved = beside.and_then(|beside| Ok(beside.persist(&target)?));
            saved
                .context(|| format!("the ledger was updated, but {} was not", brief(path)))
                .map_err(|error| {
                    error.suggest(
                        "",
                        Command::Refresh {
                            fact: None,
                            flag: None,
                        },
                    )
                })?;
        }
        Ok(())
    }

    pub fn edits(self) -> Vec<LineEdit> {
        let mut edits = Vec::new();
        for (path, edited) in self.edited {
            let [before, after] = edited.decoded.each_ref().map(|it| Text::decode(it).text);
            let (old, new): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
            let mut push = |line: usize, before: Option<&&str>, after: Option<&&str>| {
                let [before, after] = [before, after].map(|text| text.map(ToString::to_string));
                edits.extend((before != after).then(|| LineEdit {
                    path: path.clone(),
                    line: line + 1,
                    before,
                    after,
                }));
            };
            if old.len() == new.len() {
                (0..old.len()).for_each(|line| push(line, old.get(line), new.get(line)));
                continue;
            }
            for change in crate::diff::runs(&before, &after) {
                let (old, start, new) = (&old[change.old], change.new.start, &new[change.new]);
                (0..old.len().max(new.len()))
                    .for_each(|at| push(start + at.min(new.len()), old.get(at), new.get(at)));
            }
        }
        edits
    }
}

fn aside(folder: &Path, target: &Path, bytes: &[u8]) -> std::io::Result<TempPath> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    let metadata = target.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. Anyone else keeps its group, if they belong to it.
        let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| fchown(file.as_file(), None, Some(metadata.gid())));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    Ok(file.into_temp_path())
}
