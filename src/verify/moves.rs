//! Where one change of the files took the passages that cite a fact.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::inquiry::{Inquiry, page};
use super::past::{Edge, Shared, shared};
use super::{View, rename};
use crate::marker::Passage;
use crate::repo::Snapshot;
use crate::{Result, Str, filetype};

/// Among more new pages than this, one that repeats a figure is no sign of a move.
const MOST_NEW_PAGES: usize = 20;

pub enum Whereabouts {
    /// In a document that then had this many markers.
    Marked(Str, usize),
    /// With whether a revert left it so.
    Unmarked(Str, Passage, bool),
    Gone(Str),
    /// It went with its marker, and is in the document again without one.
    Back(Str, Passage),
}

/// What each change did to the documents. It is worked out once for all facts, since a folder that
/// moves takes the citations of thousands with it.
#[derive(Default)]
pub struct ChangedDocs {
    by_fact: Shared<Edge, Arc<HashMap<Str, Vec<Str>>>>,
    new_text: Shared<Edge, Arc<NewText>>,
}

#[derive(Default)]
struct NewText {
    /// The documents that gained a line with each fingerprint.
    by_fingerprint: HashMap<Str, Vec<Str>>,
    pages: Vec<Str>,
}

/// The fact's passages that one change put into documents.
#[derive(Default)]
struct Gains {
    by_fingerprint: HashMap<Str, (Str, usize)>,
    any: Option<(Str, usize)>,
}

pub struct Moves<'t, 'a> {
    inquiry: &'t Inquiry<'a>,
    gains: HashMap<Edge, Rc<Gains>>,
}

impl View<'_> {
    /// For each fact, the documents that `edge` changed and that cite it on either side.
    fn changed_citing(&self, edge: Edge) -> Result<Arc<HashMap<Str, Vec<Str>>>> {
        shared(&self.changed_docs.by_fact, edge, || {
            let (past, mut by_fact) = (&self.past, HashMap::<Str, Vec<Str>>::default());
            past.across(edge, |before, after| {
                let changes = past.changes(edge)?;
                for path in changes
                    .iter()
                    .map(|it| &it.path)
                    .filter(|path| filetype::is_document(path))
                {
                    let (old, new) = (past.markers(before, path)?, past.markers(after, path)?);
                    for marker in old.iter().chain(new.iter()) {
                        let docs = by_fact.entry(marker.name.clone()).or_default();
                        docs.extend((docs.last() != Some(path)).then(|| path.clone()));
                    }
                }
                Ok(by_fact.into())
            })
        })
    }

    fn new_text(&self, edge: Edge) -> Result<Arc<NewText>> {
        shared(&self.changed_docs.new_text, edge, || {
            let mut new = NewText::default();
            self.past.across(edge, |before, after| {
                for change in self.past.changes(edge)?.iter() {
                    let path = &change.path;
                    if change.after.is_none() || !filetype::is_document(path) {
                        continue;
                    }
                    new.pages
                        .extend(change.before.is_none().then(|| path.clone()));
                    let page = |snapshot| page(snapshot, path, "", &[]);
                    for fingerprint in page(after)?.gained_since(&page(before)?) {
                        new.by_fingerprint
                            .entry(fingerprint)
                            .or_default()
                            .push(path.clone());
                    }
                }
                Ok(new.into())
            })
        })
    }

    /// The documents to which `edge` added a line with this fingerprint.
    pub(super) fn docs_that_gained(&self, edge: Edge, fingerprint: &str) -> Result<Vec<Str>> {
        let new = self.new_text(edge)?;
        Ok(new
            .by_fingerprint
            .get(fingerprint)
            .cloned()
            .unwrap_or_default())
    }
}

impl<'t, 'a> Moves<'t, 'a> {
    pub fn new(inquiry: &'t Inquiry<'a>) -> Self {
        Self {
            inquiry,
            gains: HashMap::default(),
        }
    }

    /// Where each passage went whose marker `edge` took out of `doc`.
    pub fn markers_lost(
        &mut self,
        edge: Edge,
        doc: &str,
        values: &[&str],
    ) -> Result<Vec<Whereabouts>> {
        let (inquiry, past) = (self.inquiry, &self.inquiry.view.past);
        let page = |snapshot: &Snapshot| inquiry.page(snapshot, doc, values);
        let (old, new) = past.across(edge, |before, after| Ok((page(before)?, page(after)?)))?;
        let mut lost = Vec::new();
        for passage in old.marked_beyond(&new) {
            lost.push(match self.next(edge, doc, passage)? {
                Whereabouts::Unmarked(now, stayed, _) => {
                    let is_revert =
                        stayed.fingerprint == passage.fingerprint && past.is_revert(edge, doc)?;
                    Whereabouts::Unmarked(now, stayed, is_revert)
                }
                other => other,
            });
        }
        Ok(lost)
    }

    /// Where `edge` took a passage of `doc`.
    pub fn next(&mut self, edge: Edge, doc: &str, passage: &Passage) -> Result<Whereabouts> {
        let (inquiry, view) = (self.inquiry, self.inquiry.view);
        view.past.across(edge, |before, after| {
            let renamed = match (before.get(doc)?, after.get(doc)?) {
                (Some(node), None) => rename::new_path(view, edge, doc, node)?,
                _ => None,
            };
            let own = renamed.as_deref().unwrap_or(doc);
            let (old, new) = (
                inquiry.page(before, doc, &[])?,
                inquiry.page(after, own, &[])?,
            );
            // A page that was renamed with its markers has lost none.
            if renamed.is_some() && new.marked.len() >= old.marked.len().max(1) {
                return Ok(Whereabouts::Marked(own.into(), new.marked.len()));
            }
            if let Some(stayed) = new.remains(&old, passage, true) {
                return Ok(Whereabouts::Unmarked(own.into(), stayed, false));
            }
            let gains = self.gains(edge)?;
            let marked = |(doc, count): &(Str, usize)| Whereabouts::Marked(doc.clone(), *count);
            if let Some(first) = gains.by_fingerprint.get(&passage.fingerprint) {
                return Ok(marked(first));
            }
            for other in view.docs_that_gained(edge, &passage.fingerprint)? {
                let (old, new) = (
                    inquiry.page(before, &other, &[])?,
                    inquiry.page(after, &other, &[])?,
                );
                if let Some(stayed) = new.remains(&old, passage, false).filter(|_| other != own) {
                    return Ok(Whereabouts::Unmarked(other, stayed, false));
                }
            }
            // A short page that was moved and reworded at once is too unlike itself to be a rename.
            let pages = &view.new_text(edge)?.pages;
            if pages.len() <= MOST_NEW_PAGES && after.get(own)?.is_none() {
                for other in pages {
                    if let Some(stayed) = inquiry.page(after, other, &[])?.reworded(passage) {
                        return Ok(Whereabouts::Unmarked(other.clone(), stayed, false));
                    }
                }
            }
            // A merge or a paste may have brought it back since, without its marker.
            if edge.after.is_some() && passage.is_distinctive() && !new.has(passage) {
                let now = inquiry.page(view.snapshot, own, &[])?;
                if let Some(back) = now.find(passage).filter(|it| it.figure().is_some()) {
                    return Ok(Whereabouts::Back(own.into(), back));
                }
            }
            Ok(gains
                .any
                .as_ref()
                .map_or_else(|| Whereabouts::Gone(own.into()), marked))
        })
    }

    fn gains(&mut self, edge: Edge) -> Result<Rc<Gains>> {
        if let Some(known) = self.gains.get(&edge) {
            return Ok(known.clone());
        }
        let (inquiry, view) = (self.inquiry, self.inquiry.view);
        let (citing, mut gains) = (view.changed_citing(edge)?, Gains::default());
        let by_file = inquiry
            .cited
            .chunk_by(|one, two| one.doc.path == two.doc.path);
        let sources = by_file
            .map(|same| &same[0].doc.path)
            .filter(|path| !filetype::is_document(path));
        let (mut had, mut has) = (0, 0);
        view.past.across(edge, |before, after| {
            for path in citing
                .get(inquiry.fact.name())
                .into_iter()
                .flatten()
                .chain(sources)
            {
                let (old, new) = (
                    inquiry.page(before, path, &[])?,
                    inquiry.page(after, path, &[])?,
                );
                let (was, is) = (old.marked.len(), new.marked.len());
                for passage in new.marked_beyond(&old) {
                    let place = gains.by_fingerprint.entry(passage.fingerprint.clone());
                    place.or_insert((path.clone(), is));
                }
                if is > was {
                    gains.any.get_or_insert((path.clone(), is));
                }
                (had, has) = (had + was, has + is);
            }
            Ok(())
        })?;
        // One new marker stands for one that was lost.
        gains.any.take_if(|_| has < had);
        Ok(self.gains.entry(edge).or_insert(gains.into()).clone())
    }
}
