//! A fact's citations without a marker, as they stand in a revision.

mod search;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::View;
use super::check::Checked;
use super::citations::{Citation, Doc};
use super::inquiry::Inquiry;
use super::losses::Loss;
use super::memo::Memo;
use super::past::shared;
use super::resolve::Cited;
use super::slots::Slots;
use crate::digest::Digest;
use crate::expr::Value;
use crate::ledger::{Basis, Claim, Fact, Ledger, Source};
use crate::marker::{Anchor, Binding, Figure, Marker, Verdict};
use crate::repo::{Oid, Repo, Snapshot};
use crate::text::Text;
use crate::{Result, Str, glob};
use search::Search;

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
    found: Slots<Anchored>,
    texts: Mutex<HashMap<Oid, Arc<String>>>,
    pub(super) places: Memo<'a, Vec<Marker>>,
}

impl<'a> Anchors<'a> {
    pub fn new(repo: &'a Repo, ledger: &Ledger) -> Self {
        Self {
            found: Slots::new(ledger),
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

    /// The lines at which `anchor` stands in text that has been reworded since it was cited.
    pub fn lines_in_doubt(&self, snapshot: &Snapshot, anchor: &Anchor) -> Result<Vec<u32>> {
        let mut lines = Vec::new();
        for place in self.places(snapshot, "", anchor)? {
            let (marker, text) = (&place.markers[0], self.text(place.blob)?);
            let is_certain = anchor.is_certain(&place.path, &text, &marker.range);
            lines.extend((!is_certain).then_some(marker.line));
        }
        Ok(lines)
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
        read: (checked.claim.basis == Basis::Read).then(|| checked.watch()),
    }
    .all()?;
    let anchored = view.anchors.found.set(fact, found);
    checked.anchored = anchored;
    // Where each citation ends, by its document and start.
    let place = |it: &Citation<'a>| ((&it.doc.path, it.marker.range.start), it.marker.range.end);
    let mut taken: BTreeMap<_, _> = inquiry.cited.iter().map(place).collect();
    for doc in &anchored.places {
        let marker = &doc.markers[0];
        let (start, end) = place(&Citation { doc, marker });
        let before = taken.range((&doc.path, 0)..=start).next_back();
        let is_taken = before.is_some_and(|(_, end)| start.1 < *end);
        // A marker that was taken out in favour of an anchor is no loss.
        (checked.losses).retain(|it| {
            it.doc != doc.path || it.passage().is_none_or(|it| it.line != marker.line)
        });
        if !is_taken || marker.binding == Binding::LostAnchor {
            taken.entry(start).or_insert(end);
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
