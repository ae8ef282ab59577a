//! Cites a pending fact in a document, with a marker or without.

use std::cell::OnceCell;

use super::Draft;
use super::attest::Pending;
use crate::digest::Digest;
use crate::error::ErrorKind;
use crate::expr::Value;
use crate::filetype::FileType;
use crate::marker::{self, Anchor, Citing, Form, Obstacle, Placed, Placement, Site};
use crate::repo::{Oid, Snapshot};
use crate::select::Selector;
use crate::text::{Text, brief};
use crate::verify::Verifier;
use crate::{Error, Result, Str, glob};

/// A document as stored, and what in it is cited.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cite {
    pub doc: Str,
    pub placement: Placement,
}

impl Draft<'_> {
    /// Makes each citation, or accepts the one that is there.
    pub(super) fn place_all(
        &self,
        verifier: &Verifier,
        pending: &mut Pending,
        cites: &[Cite],
    ) -> Result<()> {
        // An open marker may add a line, and the user's line numbers are of the file as it was.
        let mut cites: Vec<_> = cites.iter().collect();
        cites.sort_by_key(|it| std::cmp::Reverse(it.placement.line.filter(|_| it.placement.open)));
        cites
            .into_iter()
            .try_for_each(|cite| match &cite.placement.template {
                Some(template) => self.place_template(verifier, pending, cite, template),
                None => self.place(pending, cite),
            })
    }

    fn place(&self, pending: &mut Pending, Cite { doc, placement }: &Cite) -> Result<()> {
        // No marker would be seen in a file that is skipped, but the ledger can still name it.
        let skipped = super::source::check_document(&self.snapshot, doc).err();
        if let Some(why) = skipped
            .clone()
            .filter(|why| placement.open || why.kind() == ErrorKind::CouldNotLook)
        {
            return Err(why);
        }
        if glob::is_glob(doc) && self.snapshot.get(doc)?.is_none() {
            return Err(Error::new(format!("{} is not a file", brief(doc)))
                .with_help("a glob goes with --match, as in --match 'widget:v{}'"));
        }
        let covers = |anchor: &&Anchor| anchor.documents()(doc);
        let anchors: Vec<_> = pending.it.anchors.iter().filter(covers).cloned().collect();
        let (typed, mut site) = (
            self.repo.typed_path(doc),
            site_of(&self.snapshot, &self.settings, doc)?,
        );
        site.obstacle = skipped
            .as_ref()
            .map(|_| Obstacle::Skipped)
            .or(site.obstacle);
        let is_list = matches!(pending.computed, Some(Value::List(_)))
            || pending
                .it
                .watch
                .source
                .selector()
                .is_some_and(Selector::is_list);
        let (mut new, mut has_marker) = (Vec::new(), false);
        self.rewrite(doc, |text| {
            let citing = Citing::new(doc, text, &pending.name, pending.figure(), placement);
            let cited = Citing {
                shown: &typed,
                is_list,
                site,
                anchors: &anchors,
                ..citing
            }
            .cite()?;
            has_marker = marker::find(doc, &cited.text)
                .iter()
                .any(|it| it.name == pending.name);
            new = cited.anchors;
            self.placed.borrow_mut().extend(cited.placed);
            Ok(cited.text)
        })?;
        if let Some(why) = skipped.filter(|_| has_marker) {
            return Err(why);
        }
        pending.named.extend(has_marker.then(|| doc.clone()));
        for anchor in new {
            pending.add_anchor(self, anchor);
        }
        Ok(())
    }

    fn place_template(
        &self,
        verifier: &Verifier,
        pending: &mut Pending,
        cite: &Cite,
        template: &str,
    ) -> Result<()> {
        let (view, Cite { doc, placement }) = (verifier.view, cite);
        if placement.line.is_some() {
            return Err(Error::new("a template cites every line that it matches")
                .with_help("leave the line out"));
        }
        let scope = Anchor {
            doc: doc.clone(),
            form: Form::Match,
            ..Anchor::default()
        };
        match scope.is_glob() {
            true => drop(glob::compile(doc)?),
            false if self.snapshot.get(doc)?.is_none() => {
                return Err(super::source::absent(&self.snapshot, doc)?);
            }
            false => {}
        }
        let files = view.documents_of(&self.snapshot, &scope)?;
        let texts = files
            .iter()
            .map(|(_, blob)| view.text(*blob))
            .collect::<Result<Vec<_>>>()?;
        let pages: Vec<_> = files
            .iter()
            .zip(&texts)
            .map(|((path, _), text)| (path.as_str(), text.as_str()))
            .collect();
        let anchor = marker::template(doc, template, pending.figure(), placement.within, &pages)?;
        let is_same = |it: &Anchor| {
            (&it.doc, it.form, &it.before, &it.after)
                == (doc, Form::Match, &anchor.before, &anchor.after)
        };
        if pending.it.anchors.iter().any(is_same) {
            return Ok(());
        }
        for (path, text) in pages {
            let placed = anchor
                .markers(&pending.name, path, text)
                .into_iter()
                .map(|it| Placed {
                    path: path.into(),
                    line: it.line,
                    shown: text[it.range].into(),
                    options: anchor.options,
                    obstacle: Some(Obstacle::Asked),
                });
            let mut all = self.placed.borrow_mut();
            let count = all.len();
            all.extend(placed);
            pending
                .anchored_in
                .extend((all.len() > count).then(|| path.into()));
        }
        pending.add_anchor(self, anchor);
        Ok(())
    }
}

/// What the project's settings say about markers in `doc`. `settings` keeps the list of their files.
pub fn site_of(
    snapshot: &Snapshot,
    settings: &OnceCell<Vec<(Str, Oid)>>,
    doc: &str,
) -> Result<Site> {
    let mut site = Site::default();
    if !FileType::of(doc).is_markdown() {
        return Ok(site);
    }
    if settings.get().is_none() {
        let files = snapshot.list("", &Site::is_setting)?.into_iter();
        let files = files.filter(|(_, node)| node.is_file());
        settings.get_or_init(|| files.map(|(path, node)| (path, node.id)).collect());
    }
    for (path, blob) in settings.get().into_iter().flatten() {
        site.learn(doc, path, || {
            snapshot.repo.want([*blob])?;
            (snapshot.repo.read_document(*blob)).map(|bytes| Text::decode(&bytes).text.into_owned())
        })?;
    }
    Ok(site)
}

impl Pending<'_> {
    /// Gives `anchor` an id. It takes the place of a citation that its document has lost, if any.
    pub(super) fn add_anchor(&mut self, draft: &Draft, anchor: Anchor) {
        let lost = self
            .before
            .iter()
            .flat_map(|before| &before.anchored.lost)
            .map(|it| &it.0);
        let mut lost = lost.filter(|it| {
            it.doc == anchor.doc && (it.form == Form::Match) == (anchor.form == Form::Match)
        });
        let replaced = lost.find_map(|lost| self.it.anchors.iter().position(|it| it == lost));
        let id = match replaced {
            Some(at) => self.it.anchors.remove(at).id,
            // To cite a place again is a new citation, which earlier removals do not end.
            None => Digest::of(format!(
                "{anchor:?} {}",
                draft.workspace.ledger.named(&self.name).len()
            ))
            .short(),
        };
        self.anchored_in
            .extend((!anchor.is_glob()).then(|| anchor.doc.clone()));
        self.it.anchors.push(Anchor { id, ..anchor });
    }
}
