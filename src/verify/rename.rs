//! Where a missing file or definition has gone, judged as git does: by what appeared, and how alike it is.

use std::sync::Arc;

use foldhash::HashMap;

use super::View;
use super::inquiry::Inquiry;
use super::past::{Edge, Question, shared};
use crate::digest::Digest;
use crate::filetype::FileType;
use crate::ledger::{Claim, Source, Watch};
use crate::repo::{Node, Oid, Snapshot};
use crate::select::Selector;
use crate::{Result, Str};

/// The files that a change added.
#[derive(Default)]
pub struct Added {
    by_blob: HashMap<Oid, Vec<(Str, Node)>>,
    files: Vec<(Str, Node)>,
}

fn added(view: &View, edge: Edge) -> Result<Arc<Added>> {
    shared(&view.additions, edge, || {
        let mut added = Added::default();
        for change in view.past.changes(edge)?.iter() {
            if let (None, Some(node)) = (change.before, change.after) {
                added
                    .by_blob
                    .entry(node.id)
                    .or_default()
                    .push((change.path.clone(), node));
                added.files.push((change.path.clone(), node));
            }
        }
        Ok(added.into())
    })
}

/// `source` under its new name, after any number of renames. Whether the watched content is intact
/// is not asked.
pub fn new_source(inquiry: &Inquiry, source: &Source, origin: Claim) -> Result<Option<Source>> {
    let View {
        snapshot,
        renames,
        past,
        ..
    } = inquiry.view;
    let commit = snapshot
        .commit
        .filter(|_| snapshot.is_committed() && past.is_lasting());
    let key = commit.map(|commit| Digest::of_parts([commit.as_bytes(), &origin.entry.id.0]));
    let path = match key.and_then(|key| renames.get(&key)) {
        Some(known) => known,
        None => {
            let found = match follow(inquiry, source, origin)? {
                None => follow_symbol(inquiry, source, origin)?,
                renamed => renamed,
            };
            key.inspect(|key| renames.insert(*key, found.clone(), 1000));
            found
        }
    };
    Ok(path.map(|path| source.moved_to(&path)))
}

fn follow(inquiry: &Inquiry, source: &Source, origin: Claim) -> Result<Option<Str>> {
    let (view, mut seen) = (inquiry.view, Vec::new());
    let (Source::File { path: start, .. } | Source::Directory(start)) = source else {
        return Ok(None);
    };
    let mut path = start.clone();
    loop {
        let a_file_of = |snapshot: &Snapshot| match source {
            Source::Directory(_) => Ok(snapshot
                .list(&path, &|_| true)?
                .into_iter()
                .max_by_key(|(_, node)| node.id)),
            _ => Ok(snapshot.get(&path)?.map(|node| (path.clone(), node))),
        };
        if a_file_of(view.snapshot)?.is_some() {
            return Ok(Some(path).filter(|path| path != start));
        }
        let question = Question::new(
            ("had", source),
            [path.as_str()],
            origin.entry.origin.since(),
        );
        let answer = view.past.last_loss(question, &|snapshot| {
            a_file_of(snapshot).map(|file| file.is_some())
        })?;
        let Some(edge) = inquiry.edge(answer).filter(|edge| !seen.contains(edge)) else {
            return Ok(None);
        };
        seen.push(edge);
        let Some((old, node)) = a_file_of(&view.past.at(edge.before)?)? else {
            return Ok(None);
        };
        // It may have been deleted in one commit, and added under its new name in a later one.
        let mut new = None;
        for edge in [
            edge,
            Edge {
                after: None,
                ..edge
            },
        ] {
            new = new.map_or_else(|| new_path(view, edge, &old, node), |found| Ok(Some(found)))?;
        }
        match new
            .as_deref()
            .and_then(|new| new.strip_suffix(&old[path.len()..]))
        {
            Some(new) => path = new.into(),
            None => return Ok(None),
        }
    }
}

/// The file that a definition has moved to: the only one that gained it in the change in which
/// its own file lost it.
fn follow_symbol(inquiry: &Inquiry, source: &Source, origin: Claim) -> Result<Option<Str>> {
    let (view, mut seen) = (inquiry.view, Vec::new());
    let Source::File {
        path: start,
        selector: Some(Selector::Symbol(name)),
    } = source
    else {
        return Ok(None);
    };
    let defines = |snapshot: &Snapshot, path: &str| {
        let watch = Watch::bare(source.moved_to(path));
        view.sources.read(snapshot, &watch).map(|seen| seen.is_ok())
    };
    let word = name
        .rsplit(['.', ':'])
        .next()
        .and_then(|it| it.split(['[', '{']).next())
        .unwrap_or(name);
    let mentions = |node: Option<Node>| match node.filter(Node::is_file) {
        Some(node) => view.text(node.id).map(|text| text.contains(word)),
        None => Ok(false),
    };
    let mut path = start.clone();
    while !defines(view.snapshot, &path)? {
        let question = Question::new(
            ("defined", source),
            [path.as_str()],
            origin.entry.origin.since(),
        );
        let answer = view
            .past
            .last_loss(question, &|snapshot| defines(snapshot, &path))?;
        let Some(edge) = inquiry.edge(answer).filter(|edge| !seen.contains(edge)) else {
            return Ok(None);
        };
        seen.push(edge);
        let (changes, mut gained) = (view.past.changes(edge)?, Vec::new());
        let alike = changes
            .iter()
            .filter(|it| FileType::of(&it.path).language == FileType::of(&path).language);
        view.past.across(edge, |before, after| {
            for change in alike {
                if mentions(change.after)?
                    && defines(after, &change.path)?
                    && !defines(before, &change.path)?
                {
                    gained.push(change.path.clone());
                }
            }
            Ok(())
        })?;
        match gained.pop().filter(|_| gained.is_empty()) {
            Some(only) => path = only,
            None => return Ok(None),
        }
    }
    Ok(Some(path).filter(|path| path != start))
}

/// The file that `edge` added in place of `old`, which it took away from `path`.
pub fn new_path(view: &View, edge: Edge, path: &str, old: Node) -> Result<Option<Str>> {
    let added = added(view, edge)?;
    let candidates = added.by_blob.get(&old.id).unwrap_or(&added.files);
    Ok(view.repo.most_alike(path, old, candidates)?.cloned())
}
