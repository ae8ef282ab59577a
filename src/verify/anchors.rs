//! Finds a fact's citations without a marker in a revision, and follows those whose text changed.

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::check::Checked;
use super::citations::{Citation, Doc};
use super::inquiry::Inquiry;
use super::losses::{Fate, Loss};
use super::memo::Memo;
use super::past::{Edge, Question, shared};
use super::resolve::Cited;
use super::{View, rename};
use crate::digest::Digest;
use crate::expr::Value;
use crate::filetype::is_document;
use crate::ledger::{Basis, Claim, Fact, Op, Source, Trace, Watch};
use crate::marker::{Anchor, Binding, Figure, Followed, Form, Marker, Verdict};
use crate::repo::{Oid, Repo, Snapshot};
use crate::text::{Text, line_of};
use crate::{Result, Str, glob};

/// How many rewordings of one citation are followed. A write records the latest, so few pile up.
const MOST_REWORDINGS: usize = 64;

/// A fact's citations without a marker, at one revision.
#[derive(Debug, Default)]
pub struct Anchored {
    /// Each has one place, as its only marker.
    places: Vec<Doc>,
    /// The wording that each has here.
    pub standing: Vec<Anchor>,
    /// Those that were here and cannot be found, and what became of each.
    pub lost: Vec<(Anchor, Loss)>,
}

pub static NONE: Anchored = Anchored {
    places: Vec::new(),
    standing: Vec::new(),
    lost: Vec::new(),
};

/// What a view has learned of anchors. It is filled only for the facts that are asked about.
pub struct Anchors<'a> {
    /// By the position of the fact in the ledger.
    found: OnceLock<Vec<OnceLock<Box<Anchored>>>>,
    texts: Mutex<HashMap<Oid, Arc<String>>>,
    pub(super) places: Memo<'a, Vec<Marker>>,
}

impl<'a> Anchors<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self {
            found: OnceLock::new(),
            texts: Mutex::default(),
            places: Memo::new(repo, "anchors"),
        }
    }
}

/// One citation: the attestation that brought it in, and its wordings, the latest first.
struct Wordings<'a> {
    first: Claim<'a>,
    all: Vec<&'a Anchor>,
}

fn wordings(fact: Fact<'_>) -> Vec<Wordings<'_>> {
    let (mut all, mut by_id) = (Vec::<Wordings>::new(), HashMap::default());
    for claim in fact.attestations() {
        for anchor in &claim.get().anchors {
            let at = *by_id.entry(&anchor.id).or_insert(all.len());
            match all.get_mut(at) {
                None => all.push(Wordings {
                    first: claim,
                    all: vec![anchor],
                }),
                // A fork may add a citation, and may not turn one of ours to another place.
                Some(known)
                    if known.all.contains(&anchor)
                        || claim.entry.from_fork && !known.first.entry.from_fork => {}
                Some(known) => known.all.insert(0, anchor),
            }
        }
    }
    all
}

impl View<'_> {
    pub fn text(&self, blob: Oid) -> Result<Arc<String>> {
        shared(&self.anchors.texts, blob, || {
            Ok(Text::decode(&self.repo.read_document(blob)?)
                .text
                .into_owned()
                .into())
        })
    }

    /// The files that `anchor` is looked for in.
    pub fn documents_of(&self, snapshot: &Snapshot, anchor: &Anchor) -> Result<Vec<(Str, Oid)>> {
        let named = snapshot
            .get(&anchor.doc)?
            .map(|node| (anchor.doc.clone(), node));
        let mut files = Vec::from_iter(named);
        if files.is_empty() && anchor.is_glob() {
            let (covers, mut attributes) =
                (anchor.documents(), crate::repo::Attributes::new(snapshot));
            for (path, node) in snapshot.list(glob::folder(&anchor.doc), &covers)? {
                files.extend((!attributes.skips(&path)?).then_some((path, node)));
            }
        }
        files.retain(|(_, node)| node.is_file());
        self.repo.want(files.iter().map(|(_, node)| node.id))?;
        Ok(files
            .into_iter()
            .map(|(path, node)| (path, node.id))
            .collect())
    }

    pub(super) fn places(
        &self,
        snapshot: &Snapshot,
        name: &str,
        anchor: &Anchor,
    ) -> Result<Vec<Doc>> {
        let mut places = Vec::new();
        for (path, blob) in self.documents_of(snapshot, anchor)? {
            let key =
                Digest::of(postcard::to_stdvec(&(name, &path, blob, anchor)).unwrap_or_default());
            let markers = match self.anchors.places.get(&key) {
                Some(known) => known,
                None => {
                    let text = self.text(blob)?;
                    let markers = anchor.markers(name, &path, &text);
                    self.anchors
                        .places
                        .insert(key, markers.clone(), 20 + text.len() / 500);
                    markers
                }
            };
            places.extend(
                markers
                    .into_iter()
                    .map(|it| Doc::with_only(path.clone(), blob, it)),
            );
        }
        Ok(places)
    }

    /// Whether any wording of the citations with these `ids` is in `snapshot`.
    pub fn has_anchor(&self, snapshot: &Snapshot, fact: Fact, ids: &[Str]) -> Result<bool> {
        let all = wordings(fact).into_iter().flat_map(|it| it.all);
        Ok(self
            .first_standing(snapshot, fact.name(), all.filter(|it| ids.contains(&it.id)))?
            .is_some())
    }

    /// Whether an anchor of `claim` shows its value in `snapshot`.
    pub(super) fn anchors_show(&self, snapshot: &Snapshot, claim: Claim) -> Result<bool> {
        let shows =
            |doc: &Doc| doc.markers[0].check(Figure::new(&claim.value), &[]) == Verdict::Agrees;
        for anchor in &claim.anchors {
            if self
                .places(snapshot, &claim.entry.name, anchor)?
                .iter()
                .any(shows)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn first_standing<'w>(
        &self,
        snapshot: &Snapshot,
        name: &str,
        anchors: impl IntoIterator<Item = &'w Anchor>,
    ) -> Result<Option<(&'w Anchor, Vec<Doc>)>> {
        for anchor in anchors {
            let places = self.places(snapshot, name, anchor)?;
            if !places.is_empty() {
                return Ok(Some((anchor, places)));
            }
        }
        Ok(None)
    }
}

/// Adds the fact's citations without a marker to those of `inquiry`. `cited` is what became of its
/// markers, and the result takes in both.
pub(super) fn attach<'a>(
    inquiry: &mut Inquiry<'a>,
    checked: &mut Checked<'a>,
    cited: Cited,
    computed: Option<&Value>,
) -> Result<Cited> {
    let (view, fact) = (inquiry.view, inquiry.fact);
    if checked.retired.is_some() || fact.attestations().all(|it| it.anchors.is_empty()) {
        return Ok(cited);
    }
    let reading = match checked.claim.basis {
        Basis::Read => view.sources.read(view.snapshot, &checked.watch())?.ok(),
        _ => None,
    };
    let here = computed.map(Value::to_string).or(reading
        .as_ref()
        .and_then(|it| Some(it.value.as_ref()?.to_string())));
    let mut values = Vec::from_iter(here.as_deref().map(|text| super::figure(text, computed)));
    values.extend(
        checked
            .declared
            .claims
            .iter()
            .take(MOST_REWORDINGS)
            .map(|it| Figure::new(&it.get().value)),
    );

    let found = Search {
        inquiry,
        values,
        subject: format!(
            "{} {}",
            fact.name(),
            checked
                .source()
                .selector()
                .map(ToString::to_string)
                .unwrap_or_default()
        ),
        read: (checked.claim.basis == Basis::Read).then(|| checked.watch()),
    }
    .all()?;
    let slots = view.anchors.found.get_or_init(|| {
        view.ledger
            .entries()
            .iter()
            .map(|_| OnceLock::new())
            .collect()
    });
    let anchored = &**slots[view.ledger.position(fact)].get_or_init(|| found.into());
    checked.anchored = anchored;
    for doc in &anchored.places {
        let marker = &doc.markers[0];
        let is_same = |other: &Citation| {
            other.doc.path == doc.path
                && other.marker.range.contains(&marker.range.start)
                && marker.binding != Binding::LostAnchor
        };
        // A marker that was taken out in favour of an anchor is no loss.
        (checked.losses).retain(|it| {
            it.doc != doc.path || it.passage().is_none_or(|it| it.line != marker.line)
        });
        if !inquiry.cited.iter().any(is_same) {
            inquiry.cited.push(Citation { doc, marker });
        }
    }
    inquiry
        .cited
        .sort_by_key(|it| (&it.doc.path, it.marker.line));
    checked
        .losses
        .extend(anchored.lost.iter().map(|(_, loss)| loss.clone()));

    // The text may be older than the source. Then only the source can say that the fact is here.
    let has_value_here = checked.claim.inputs.is_empty()
        && (reading.is_some() || matches!(checked.claim.source(), Source::External(_)));
    Ok(match cited {
        Cited::Here | Cited::Unguarded => cited,
        _ if anchored.places.is_empty() && anchored.lost.is_empty() => cited,
        _ if anchored.places.is_empty() => Cited::Deleted,
        _ if has_value_here => Cited::Here,
        _ => Cited::Ended,
    })
}

struct Search<'s, 'a> {
    inquiry: &'s Inquiry<'a>,
    /// The values that the fact is known to have had, its value here first.
    values: Vec<Figure<'s>>,
    subject: String,
    /// The source of a read fact, which has had values that nobody recorded.
    read: Option<Watch>,
}

enum Outcome {
    Standing(Anchor, Vec<Doc>),
    /// With the places where its figure may still be.
    Lost(Anchor, Vec<Doc>),
    NeverHere,
}

impl Search<'_, '_> {
    fn all(&self) -> Result<Anchored> {
        let (view, fact) = (self.inquiry.view, self.inquiry.fact);
        let mut found = Anchored::default();
        for Wordings { first, all } in wordings(fact) {
            let later = &fact.entries[first.place..];
            let is_ended = |path: &Str| {
                let ends = |op: &Op| matches!(op, Op::Uncite { doc } if doc == path);
                later
                    .iter()
                    .any(|it| it.carried_by.is_empty() && ends(&it.op))
            };
            if all.iter().any(|it| is_ended(&it.doc)) {
                continue;
            }
            let outcome =
                match view.first_standing(view.snapshot, fact.name(), all.iter().copied())? {
                    Some((anchor, places)) => Outcome::Standing(anchor.clone(), places),
                    None => self.follow(first, all.iter().copied().cloned().collect())?,
                };
            let is_accepted = |anchor: &Anchor| {
                let mut traces = later.iter().flat_map(|it| &it.carried_by);
                traces.any(
                    |it| matches!(it, Trace::Unanchored { ids, .. } if ids.contains(&anchor.id)),
                )
            };
            let mut outcomes = vec![outcome];
            if let Outcome::Standing(anchor, places) = &outcomes[0]
                && anchor.is_glob()
            {
                outcomes.extend(self.pages_left(first, anchor, places)?);
            }
            for outcome in outcomes {
                match outcome {
                    Outcome::Standing(anchor, _) | Outcome::Lost(anchor, _)
                        if is_ended(&anchor.doc) => {}
                    Outcome::Standing(anchor, places) => {
                        found
                            .places
                            .extend(places.into_iter().filter(|it| !is_ended(&it.path)));
                        found.standing.push(anchor);
                    }
                    Outcome::Lost(anchor, places) if !is_accepted(&anchor) => {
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
        }
        // A page that is cited in some other way has not been lost from sight.
        let is_cited = |path: &Str| {
            let found = found
                .places
                .iter()
                .filter(|it| it.markers[0].binding != Binding::LostAnchor);
            found
                .chain(self.inquiry.cited.iter().map(|it| it.doc))
                .any(|doc| doc.path == path)
        };
        let pages = found
            .lost
            .iter()
            .filter(|(it, loss)| it.form == Form::Match && it.doc != loss.cited_in);
        let seen: Vec<Str> = pages
            .map(|(it, _)| it.doc.clone())
            .filter(is_cited)
            .collect();
        found
            .lost
            .retain(|(it, _)| it.form != Form::Match || !seen.contains(&it.doc));
        let is_kept = |it: &Doc| {
            it.markers[0].binding != Binding::LostAnchor
                || found
                    .lost
                    .iter()
                    .any(|(lost, _)| lost.is_glob() || lost.doc == it.path)
        };
        found.places = found
            .places
            .iter()
            .filter(|it| is_kept(it))
            .cloned()
            .collect();
        Ok(found)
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
                    &self.subject,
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

fn shown(place: &Doc) -> &str {
    match &place.markers[0].kind {
        crate::marker::Kind::Span { text, .. } => text,
        _ => "",
    }
}
