//! The watched content beside what was attested, and the values that it has had.

use super::check::{Checked, Inputs};
use super::citations::Citation;
use super::inquiry::Inquiry;
use super::past::Question;
use super::rename;
use super::resolve::{self, Evidence};
use super::sources::Reading;
use crate::ledger::{Basis, Claim, Source, State};
use crate::marker::{Figure, Kind, Verdict};
use crate::repo::{Node, Snapshot};
use crate::{Error, Result, Str};

#[derive(Debug, Clone)]
pub enum Content {
    Intact,
    /// A read fact's source has changed, and no document is behind.
    Unrecorded(Reading),
    Changed(Reading),
    /// Why, and the path that the source seems to have gone to.
    Missing(Error, Option<Str>),
}

/// Picks the attestation for the content that is here. With `is_unguarded`, no passage is left that
/// could disagree with a read fact's source.
pub fn settle<'a>(
    inquiry: &Inquiry<'a>,
    checked: &mut Checked<'a>,
    inputs: &Inputs<'_, 'a>,
    is_unguarded: bool,
) -> Result<()> {
    let (view, declared) = (inquiry.view, checked.declared.origin.source());
    let mut matching = matching(inquiry, &checked.declared.claims, declared)?;
    if matching.is_empty() {
        let mut seen = view.sources.read(view.snapshot, &checked.watch())?;
        // Watched lines that are past the end of a file that is still there have changed, not gone missing.
        if let Some(path) = declared
            .path()
            .filter(|_| seen.is_err() && declared.is_by_lines())
            && !view.snapshot.is_huge(path)?
            && let Some(node) = view.snapshot.get(path)?.filter(Node::is_file)
        {
            seen = Ok(Reading {
                object: Some(node.id),
                ..Reading::default()
            });
        }
        let Err(why) = seen.clone() else {
            return changed(inquiry, checked, seen?, is_unguarded);
        };
        let renamed = rename::new_source(inquiry, checked.source(), checked.declared.origin)?;
        if let Some(renamed) = &renamed {
            matching = self::matching(inquiry, &checked.declared.claims, renamed)?;
            checked.renamed_to = Some(renamed.clone());
            if let (true, Ok(reading)) = (
                matching.is_empty(),
                view.sources.read(view.snapshot, &checked.watch())?,
            ) {
                changed(inquiry, checked, reading, is_unguarded)?;
                if let Content::Unrecorded(_) = checked.content {
                    return Ok(());
                }
            }
        }
        if matching.is_empty() {
            checked.renamed_to = None;
            checked.content =
                Content::Missing(why, renamed.and_then(|source| source.path().map(Str::from)));
            let claim = last_known(inquiry, checked)?;
            checked.apply(claim);
            return Ok(());
        }
    }
    // The inputs' values are part of what was attested.
    let is_current = |claim: &Claim| {
        let same = |(name, input): &(&Str, Option<&Checked>)| {
            input.is_some_and(|it| claim.input(name) == Some(&it.value))
        };
        claim.source().is_expression() || inputs.iter().all(same)
    };
    if matching.len() > 1 && matching.iter().any(is_current) {
        matching.retain(is_current);
    }
    let choice = resolve::choose(checked.fact, &matching, inquiry)?;
    (checked.later, checked.rival) = (choice.later, choice.rival);
    checked.apply(choice.claim);
    Ok(())
}

impl<'a> Checked<'a> {
    fn apply(&mut self, claim: Claim<'a>) {
        (self.claim, self.value) = (claim, claim.value.clone());
    }
}

/// Those of `claims` that attest what `source` holds here.
fn matching<'a>(
    inquiry: &Inquiry,
    claims: &[Claim<'a>],
    source: &Source,
) -> Result<Vec<Claim<'a>>> {
    let mut matching = Vec::new();
    for claim in claims {
        matching.extend(attests(inquiry, inquiry.view.snapshot, *claim, source)?.then_some(*claim));
    }
    Ok(matching)
}

fn attests(inquiry: &Inquiry, snapshot: &Snapshot, claim: Claim, source: &Source) -> Result<bool> {
    let sources = &inquiry.view.sources;
    match source.path() {
        None => Ok(sources.read(snapshot, &claim.watch)?.is_ok()),
        Some(_) if claim.watch.state() == State::Absent => Ok(false),
        path if path == claim.source().path() => sources.holds(snapshot, &claim.watch),
        _ => sources.holds(snapshot, &claim.watch.at(source)),
    }
}

/// No attestation has this content.
fn changed<'a>(
    inquiry: &Inquiry<'a>,
    checked: &mut Checked<'a>,
    mut reading: Reading,
    is_unguarded: bool,
) -> Result<()> {
    let is_exact = |value: &Str| inquiry.cited.iter().all(|cited| shows_only(cited, value));
    let is_symbol = matches!(
        checked.source().selector(),
        Some(crate::select::Selector::Symbol(_))
    );
    // A value that a bot keeps right stays unrecorded for good, so the usual case must need no history.
    let is_plain =
        reading.value.as_ref().is_some_and(is_exact) && (is_unguarded || !inquiry.cited.is_empty());
    if !is_plain || is_symbol || checked.claim.basis != Basis::Read {
        let claim = last_known(inquiry, checked)?;
        checked.apply(claim);
    }
    let claim = checked.claim;
    // A symbol's unit is compared with an old blob, if this clone has it.
    checked.is_settled &= !is_symbol;
    if claim.basis == Basis::Read
        && inquiry
            .view
            .sources
            .has_other_unit(&checked.watch(), &claim.value, &reading)?
    {
        reading.value = None;
    }
    checked.content = Content::Changed(reading.clone());
    let Some(now) = checked.current().map(Str::from) else {
        return Ok(());
    };
    let mut former = former_values(inquiry, checked)?;
    former.push(checked.value.clone());
    let former: Vec<&str> = former.iter().map(Str::as_str).collect();
    let agrees =
        |cited: &Citation| cited.marker.check(Figure::new(&now), &former) == Verdict::Agrees;
    if is_unguarded || !inquiry.cited.is_empty() && inquiry.cited.iter().all(agrees) {
        (checked.content, checked.value) = (Content::Unrecorded(reading), now);
    }
    Ok(())
}

fn shows_only(cited: &Citation, value: &str) -> bool {
    matches!(&cited.marker.kind, Kind::Span { text, format, .. } if format.apply(Figure::new(value)).is_ok_and(|wanted| text.trim() == wanted))
}

/// The attestation that the content has moved away from.
fn last_known<'a>(inquiry: &Inquiry<'a>, checked: &Checked<'a>) -> Result<Claim<'a>> {
    let (origin, mut claims) = (checked.declared.origin, checked.declared.claims.clone());
    let is_shown = |claim: &Claim<'a>| inquiry.markers_showing(*claim) > 0;
    if claims.iter().any(is_shown) {
        claims.retain(is_shown);
    }
    if let [only] = claims[..] {
        return Ok(only);
    }
    let test = |snapshot: &Snapshot, claim| attests(inquiry, snapshot, claim, origin.source());
    let last = inquiry.last_passing("attested", &claims, origin.source().path(), &test)?;
    Ok(last.map_or(claims[claims.len() - 1], |(claim, _)| claim))
}

/// The values that the fact has had here and that a marker still shows. One that only an unmerged
/// branch has had is not among them.
pub fn former_values<'a>(inquiry: &Inquiry<'a>, checked: &Checked<'a>) -> Result<Vec<Str>> {
    let (mut former, now) = (Vec::new(), checked.current().unwrap_or(&checked.value));
    let others: Vec<_> = inquiry
        .cited
        .iter()
        .filter(|cited| !shows_only(cited, &checked.value) && !shows_only(cited, now))
        .collect();
    if others.is_empty() {
        return Ok(former);
    }
    let is_shown = |value: &Str, former: &[Str]| {
        let shows = |cited: &&Citation| {
            matches!(cited.marker.kind, Kind::Span { .. })
                && cited.marker.check(Figure::new(value), &[]) == Verdict::Agrees
        };
        *value != checked.value
            && value != now
            && !former.contains(value)
            && others.iter().any(shows)
    };
    for other in checked.fact.attestations().rev() {
        if is_shown(&other.value, &former)
            && (checked
                .fact
                .lineage(checked.claim)
                .any(|earlier| earlier == other)
                || inquiry.was_shown(other)?)
        {
            former.push(other.value.clone());
        }
    }
    // A value that was changed by hand twice was never attested in between, and only history knows it.
    let (Some(_), Some(path)) = (checked.current(), checked.source().path()) else {
        return Ok(former);
    };
    let (view, watch) = (inquiry.view, checked.watch());
    let markers: Vec<_> = others.iter().map(|cited| cited.marker).collect();
    loop {
        let value_in = |snapshot: &Snapshot| -> Result<Option<Str>> {
            let reading = view.sources.read(snapshot, &watch)?.ok();
            Ok(reading
                .and_then(|reading| reading.value)
                .filter(|value| is_shown(value, &former)))
        };
        let entry = checked.claim.entry;
        let question = Question::new(
            ("passed", entry.id, now, &markers, &former),
            [path],
            entry.origin.since(),
        );
        let answer = view
            .past
            .last_loss(question, &|snapshot| Ok(value_in(snapshot)?.is_some()))?;
        let value = inquiry
            .edge(answer)
            .map(|edge| value_in(&view.past.at(edge.before)?));
        match value.transpose()?.flatten() {
            Some(value) => former.push(value),
            None => return Ok(former),
        }
    }
}
