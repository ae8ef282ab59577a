//! Looks for each of a fact's anchors, and follows through history those whose text has changed.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Anchored, MOST_REWORDINGS, Wordings, wordings};
use crate::digest::Digest;
use crate::filetype::is_document;
use crate::ledger::{Claim, Op, Trace, Watch};
use crate::marker::{Anchor, Binding, Figure, Followed, Form, Marker};
use crate::repo::Snapshot;
use crate::text::line_of;
use crate::verify::inquiry::Inquiry;
use crate::verify::past::{Edge, Question};
use crate::verify::{Doc, Fate, Loss, rename};
use crate::{Result, Str, glob};

pub(super) struct Search<'s, 'a> {
    pub inquiry: &'s Inquiry<'a>,
    /// The values that the fact is known to have had, its value here first.
    pub values: Vec<Figure<'s>>,
    /// The source of a read fact, which has had values that nobody recorded.
    pub read: Option<Watch>,
}

enum Outcome {
    Standing(Anchor, Vec<Doc>),
    /// With the places where its figure may still be.
    Lost(Anchor, Vec<Doc>),
    NeverHere,
}

impl Search<'_, '_> {
    pub fn all(&self) -> Result<Anchored> {
        let mut found = Anchored::default();
        for wordings in wordings(self.inquiry.fact) {
            self.one(wordings, &mut found)?;
        }
        // A page that a template has lost, and that is cited in some other way, is still in sight.
        let standing = found.places.iter().filter(|it| !is_lost(it));
        let in_sight: HashSet<Str> = standing
            .chain(self.inquiry.cited.iter().map(|it| it.doc))
            .map(|doc| doc.path.clone())
            .collect();
        let Anchored { lost, places, .. } = &mut found;
        lost.retain(|(it, loss)| {
            it.form != Form::Match || it.doc == loss.cited_in || !in_sight.contains(&it.doc)
        });
        places.retain(|place| {
            !is_lost(place) || (lost.iter()).any(|(it, _)| it.is_glob() || it.doc == place.path)
        });
        Ok(found)
    }

    /// Adds what has become of one citation to `found`.
    fn one(&self, Wordings { first, all }: Wordings, found: &mut Anchored) -> Result<()> {
        let (view, fact) = (self.inquiry.view, self.inquiry.fact);
        let later = &fact.entries[first.place..];
        let is_ended = |path: &Str| {
            let ends = |op: &Op| matches!(op, Op::Uncite { doc } if doc == path);
            (later.iter()).any(|it| it.carried_by.is_empty() && ends(&it.op))
        };
        let is_given_up = |anchor: &Anchor| {
            let mut traces = later.iter().flat_map(|it| &it.carried_by);
            traces.any(|it| matches!(it, Trace::Unanchored { ids, .. } if ids.contains(&anchor.id)))
        };
        if all.iter().any(|it| is_ended(&it.doc)) {
            return Ok(());
        }
        let outcome = match view.first_standing(view.snapshot, fact.name(), all.iter().copied())? {
            Some((anchor, places)) => Outcome::Standing(self.confirmed(anchor, &all)?, places),
            None => self.follow(first, all.iter().copied().cloned().collect())?,
        };
        let pages = match &outcome {
            Outcome::Standing(anchor, places) if anchor.is_glob() => {
                self.pages_left(first, anchor, places)?
            }
            _ => Vec::new(),
        };
        for outcome in [outcome].into_iter().chain(pages) {
            match outcome {
                Outcome::Standing(anchor, _) | Outcome::Lost(anchor, _)
                    if is_ended(&anchor.doc) => {}
                Outcome::Standing(anchor, _)
                    if is_given_up(&anchor)
                        && !view.lines_in_doubt(view.snapshot, &anchor)?.is_empty() => {}
                Outcome::Standing(anchor, places) => {
                    (found.places).extend(places.into_iter().filter(|it| !is_ended(&it.path)));
                    found.standing.push(anchor);
                }
                Outcome::Lost(anchor, places) if !is_given_up(&anchor) => {
                    let fate = match places.first() {
                        Some(place) => Fate::Reworded(place.markers[0].line),
                        None if view.documents_of(view.snapshot, &anchor)?.is_empty() => {
                            Fate::PageDeleted
                        }
                        None => Fate::PassageDeleted,
                    };
                    let loss = Loss {
                        cited_in: all[0].doc.clone(),
                        doc: anchor.doc.clone(),
                        fate,
                    };
                    found.places.extend(places);
                    found.lost.push((anchor, loss));
                }
                Outcome::Lost(..) | Outcome::NeverHere => {}
            }
        }
        Ok(())
    }

    /// Branches may have the same few words in different sentences, each of them confirmed. This
    /// is the one of `all` that has the words of `standing` and the sentence that is here.
    fn confirmed(&self, standing: &Anchor, all: &[&Anchor]) -> Result<Anchor> {
        let (view, name) = (self.inquiry.view, self.inquiry.fact.name());
        let is_twin = |it: &&&Anchor| {
            (&it.doc, &it.before, &it.after) == (&standing.doc, &standing.before, &standing.after)
                && (&it.sentence, it.is_guess) != (&standing.sentence, standing.is_guess)
        };
        for twin in all.iter().filter(is_twin) {
            if !view.places(view.snapshot, name, twin)?.is_empty()
                && view.lines_in_doubt(view.snapshot, twin)?.is_empty()
            {
                return Ok(Anchor::clone(twin));
            }
        }
        Ok(standing.clone())
    }

    /// The pages that a glob's template has stopped matching, and that still show a value of the fact.
    fn pages_left(&self, first: Claim, anchor: &Anchor, places: &[Doc]) -> Result<Vec<Outcome>> {
        let (view, mut left) = (self.inquiry.view, Vec::new());
        let Some(fork) = view.past.fork(first.entry.origin.since())? else {
            return Ok(left);
        };
        let then = view.past.at(fork)?;
        for (path, blob) in view.documents_of(view.snapshot, anchor)? {
            if places.binary_search_by(|it| it.path.cmp(&path)).is_ok()
                || then.get(&path)?.is_some_and(|node| node.id == blob)
                || anchor
                    .showing(&view.text(blob)?, "", &self.values)
                    .is_empty()
            {
                continue;
            }
            let id = Digest::of_parts([&anchor.id, &path]).short();
            let outcome = self.follow(
                first,
                vec![Anchor {
                    id,
                    doc: path,
                    ..anchor.clone()
                }],
            )?;
            left.extend(
                Some(outcome)
                    .filter(|it| matches!(it, Outcome::Lost(_, places) if !places.is_empty())),
            );
        }
        Ok(left)
    }

    /// Takes a citation whose `anchors` are not here through each change that reworded it.
    fn follow(&self, first: Claim, mut anchors: Vec<Anchor>) -> Result<Outcome> {
        let (view, name) = (self.inquiry.view, self.inquiry.fact.name());
        for step in 0..MOST_REWORDINGS {
            let question = Question::new(
                ("anchored", &anchors),
                anchors.iter().map(|it| glob::scope(&it.doc)),
                first.entry.origin.since(),
            );
            let stands =
                |snapshot: &Snapshot| Ok(view.first_standing(snapshot, name, &anchors)?.is_some());
            let answer = view.past.last_loss(question, &stands)?;
            let last = match self.inquiry.edge(answer) {
                Some(edge) => view
                    .first_standing(&view.past.at(edge.before)?, name, &anchors)?
                    .map(|it| (edge, it)),
                None => None,
            };
            let Some((edge, (anchor, places))) = last else {
                return self.never_seen(first, anchors.swap_remove(0), answer.cut || step > 0);
            };
            let (mut next, mut left) = (None, Vec::new());
            for place in &places {
                match self.across(edge, anchor, place)? {
                    (_, Followed::To(reworded)) => next = Some(*reworded),
                    (path, Followed::Reworded(line)) => {
                        left.extend(self.last_seen(&path, line, anchor, shown(place))?)
                    }
                    (_, Followed::Deleted) => {}
                }
            }
            let Some(next) = next else {
                let doc = left
                    .first()
                    .filter(|_| !anchor.is_glob())
                    .map_or(&anchor.doc, |it| &it.path);
                return Ok(Outcome::Lost(
                    Anchor {
                        doc: doc.clone(),
                        ..anchor.clone()
                    },
                    left,
                ));
            };
            match view.places(view.snapshot, name, &next)? {
                places if places.is_empty() => anchors = vec![next],
                places => return Ok(Outcome::Standing(next, places)),
            }
        }
        self.never_seen(first, anchors.swap_remove(0), true)
    }

    /// What `edge` did with `place`, and in which document.
    fn across(&self, edge: Edge, anchor: &Anchor, place: &Doc) -> Result<(Str, Followed)> {
        let (view, range) = (self.inquiry.view, place.markers[0].range.clone());
        view.past.across(edge, |before, after| {
            let renamed = match (before.get(&place.path)?, after.get(&place.path)?) {
                (Some(node), None) => rename::new_path(view, edge, &place.path, node)?,
                _ => None,
            };
            let path = renamed.unwrap_or_else(|| place.path.clone());
            let in_doc = |doc: &Str| Anchor {
                doc: doc.clone(),
                ..anchor.clone()
            };
            let stands = |snapshot: &Snapshot, doc: &Str| {
                view.places(snapshot, "", &in_doc(doc))
                    .map(|it| !it.is_empty())
            };
            if !anchor.is_glob() && stands(after, &path)? {
                return Ok((path.clone(), Followed::To(in_doc(&path).into())));
            }
            let reading = self
                .read
                .as_ref()
                .map(|watch| view.sources.read(after, watch))
                .transpose()?;
            let then = reading.and_then(|seen| seen.ok()?.value);
            let values: Vec<_> = then
                .as_deref()
                .map(Figure::new)
                .into_iter()
                .chain(self.values.iter().copied())
                .collect();
            let followed = match after.get(&path)?.filter(|node| node.is_file()) {
                Some(node) => anchor.follow(
                    &view.text(place.blob)?,
                    range,
                    &path,
                    &view.text(node.id)?,
                    &values,
                ),
                None => Followed::Deleted,
            };
            if matches!(followed, Followed::To(_)) || anchor.form == Form::Match {
                return Ok((path, followed));
            }
            // The passage may have gone to another page, word for word.
            let changes = view.past.changes(edge)?;
            for other in changes
                .iter()
                .map(|it| &it.path)
                .filter(|it| is_document(it) && !crate::filetype::is_history(it))
            {
                if stands(after, other)? && !stands(before, other)? {
                    return Ok((other.clone(), Followed::To(in_doc(other).into())));
                }
            }
            Ok((path, followed))
        })
    }

    /// Stands for a lost citation, so that its page is reported when the value changes.
    fn last_seen(
        &self,
        path: &Str,
        line: u32,
        anchor: &Anchor,
        shown: &str,
    ) -> Result<Option<Doc>> {
        let view = self.inquiry.view;
        let Some(node) = view.snapshot.get(path)?.filter(|node| node.is_file()) else {
            return Ok(None);
        };
        let text = view.text(node.id)?;
        // Someone who has replaced the figure throughout the page has done what was to be done.
        let now = anchor.options.apply(self.values[0]).unwrap_or_default();
        let has = |figure: &str| anchor.showing(&text, figure, &[]).into_iter().next();
        let shown = match (has(shown), has(&now)) {
            (None, Some(place)) => &text[place],
            _ => shown,
        };
        let line = line.min(line_of(&text, text.trim_end().len()));
        let marker = anchor.marker(self.inquiry.fact.name(), line, shown, 0..0);
        Ok(Some(Doc::with_only(
            path.clone(),
            node.id,
            Marker {
                binding: Binding::LostAnchor,
                ..marker
            },
        )))
    }

    /// No commit that could be searched has the citation. Most such are on other branches, but a
    /// squash may hide one. With `is_unsure`, not all were searched.
    fn never_seen(&self, first: Claim, anchor: Anchor, is_unsure: bool) -> Result<Outcome> {
        let view = self.inquiry.view;
        let text =
            |snapshot: &Snapshot| match snapshot.get(&anchor.doc)?.filter(|node| node.is_file()) {
                Some(node) => view.text(node.id),
                None => Ok(Arc::default()),
            };
        let fork = view.past.fork(first.entry.origin.since())?;
        let then = fork.map(|fork| text(&view.past.at(fork)?)).transpose()?;
        if then.is_none() && !is_unsure || !first.anchors.iter().any(|it| it.id == anchor.id) {
            return Ok(Outcome::NeverHere);
        }
        let (then, now) = (then.unwrap_or_default(), text(view.snapshot)?);
        let spelled = |value: &Figure| {
            anchor
                .options
                .apply(*value)
                .unwrap_or_default()
                .into_owned()
        };
        let alike = self
            .values
            .iter()
            .map(spelled)
            .find_map(|it| Some((anchor.resembling(&then, &now, &it)?, it)));
        let unsure = (is_unsure && first.entry.origin.is_default_branch())
            .then(|| (1, spelled(&Figure::new(&first.value))));
        Ok(match alike.or(unsure) {
            Some((line, shown)) => {
                let place = self.last_seen(&anchor.doc, line, &anchor, &shown)?;
                Outcome::Lost(anchor, Vec::from_iter(place))
            }
            None => Outcome::NeverHere,
        })
    }
}

fn is_lost(place: &Doc) -> bool {
    place.markers[0].binding == Binding::LostAnchor
}

fn shown(place: &Doc) -> &str {
    match &place.markers[0].kind {
        crate::marker::Kind::Span { text, .. } => text,
        _ => "",
    }
}
