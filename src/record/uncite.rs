//! `cite --remove`: ends a document's citations of a fact.

use super::weakening::Carrier;
use super::{Cite, Draft, Reason, Written, transact};
use crate::command::Command;
use crate::ledger::{Op, Trace};
use crate::marker::{self, Anchor, Binding};
use crate::repo::Repo;
use crate::text::brief;
use crate::verify::{Checked, Citation, Loss, Verifier};
use crate::{Error, Result, Str};

/// Ends the citations, and takes the markers out of those documents that still have them. Given a
/// line whose citation is lost or in doubt, it ends only that one.
pub fn uncite(repo: &Repo, name: &str, cites: &[Cite], reason: &Reason) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        draft.checking(|verifier| {
            let checked = verifier.named(name)?;
            cites.iter().try_for_each(|cite| {
                Removal {
                    draft,
                    verifier,
                    checked,
                    doc: &cite.doc,
                    reason,
                }
                .plan(cite.placement.line)
            })
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

struct Removal<'r, 'a> {
    draft: &'r Draft<'r>,
    verifier: &'a Verifier<'a>,
    checked: &'a Checked<'a>,
    doc: &'r Str,
    reason: &'r Reason,
}

impl Removal<'_, '_> {
    fn plan(&self, line: Option<u32>) -> Result<()> {
        let (doc, checked) = (self.doc, self.checked);
        let lost = &checked.anchored.lost;
        let mut on_line = Vec::new();
        if let Some(line) = line {
            let there = lost
                .iter()
                .filter(|(_, it)| it.doc == doc && it.line() == Some(line));
            on_line.extend(there.map(|(anchor, _)| anchor));
            for anchor in checked.anchored.standing.iter().filter(|it| it.doc == doc) {
                let lines = (self.verifier.view).lines_in_doubt(&self.draft.snapshot, anchor)?;
                on_line.extend(lines.contains(&line).then_some(anchor));
            }
        }
        if !on_line.is_empty() {
            return self.give_up(on_line);
        }
        // The losses of anchors come last.
        let of_markers = &checked.losses[..checked.losses.len() - lost.len()];
        let losses: Vec<_> = of_markers
            .iter()
            .filter(|it| it.doc == doc)
            .cloned()
            .collect();
        let is_lost_marker = line.is_some() && losses.iter().any(|it| it.line() == line);
        let had_anchors = !is_lost_marker && self.end_anchors()?;
        if had_anchors && losses.is_empty() && !self.has(|it| it == Binding::Comments) {
            return Ok(());
        }
        self.end_markers(line, losses)
    }

    /// Whether the document has a citation that is bound in such a way.
    fn has(&self, is_it: fn(Binding) -> bool) -> bool {
        let is_here = |it: &Citation| it.doc.path == self.doc && is_it(it.marker.binding);
        self.checked.cited.iter().any(is_here)
    }

    fn weaken(&self, carrier: Carrier) -> Result<()> {
        let op = Op::Uncite {
            doc: self.doc.clone(),
        };
        (self.draft).weaken(self.checked.name(), self.reason, op, |_| Ok(carrier))
    }

    /// Ends these citations wherever their text is gone or reworded.
    fn give_up(&self, anchors: Vec<&Anchor>) -> Result<()> {
        let trace = Trace::Unanchored {
            doc: self.doc.clone(),
            ids: anchors.iter().map(|it| it.id.clone()).collect(),
        };
        self.weaken(vec![trace].into())
    }

    /// Ends the citations without a marker, and says whether there were any.
    fn end_anchors(&self) -> Result<bool> {
        let (doc, Checked { anchored, fact, .. }) = (self.doc, self.checked);
        let stands = anchored.standing.iter().any(|it| it.doc == doc)
            || self.has(|it| matches!(it, Binding::ExactAnchor | Binding::WideAnchor));
        if !stands {
            let lost = anchored.lost.iter().map(|(anchor, _)| anchor);
            let lost: Vec<_> = lost.filter(|it| it.doc == doc).collect();
            return match lost.is_empty() {
                true => Ok(false),
                false => self.give_up(lost).map(|()| true),
            };
        }
        let here = &self.draft.checkout()?.origin;
        // A branch may take back a citation that it made.
        let is_own = |anchor: &Anchor| {
            let mut all = fact.attestations();
            let first = all.find(|it| it.anchors.iter().any(|it| it.id == anchor.id));
            first.map(|it| &it.entry.origin).is_some_and(|made| {
                here.branch.is_some() && (&made.branch, made.base) == (&here.branch, here.base)
            })
        };
        let mut standing = anchored.standing.iter().filter(|it| it.documents()(doc));
        self.weaken(Carrier {
            traces: Vec::new(),
            is_branch_work: standing.all(is_own),
        })?;
        Ok(true)
    }

    /// `losses` are the markers that the document is known to have lost.
    fn end_markers(&self, line: Option<u32>, mut losses: Vec<Loss>) -> Result<()> {
        let Self {
            draft,
            verifier,
            checked,
            doc,
            reason,
        } = *self;
        let (name, is_marked) = (checked.name(), self.has(|it| it == Binding::Comments));
        if losses.is_empty() && (!is_marked || line.is_some()) {
            losses = verifier.last_losses(checked, doc)?;
        }
        let is_lost = |line| (losses.iter().filter_map(Loss::passage)).any(|it| it.line == line);
        let unwraps = is_marked && !line.is_some_and(is_lost);
        let is_listed = || {
            checked
                .fact
                .attestations()
                .any(|it| it.used_in.contains(doc))
        };
        if !unwraps && losses.is_empty() && !is_listed() {
            return Err(
                Error::new(format!("{} does not cite {name}", brief(doc))).suggest(
                    "see the documents that do",
                    Command::Show { fact: name.into() },
                ),
            );
        }
        draft.weaken(name, reason, Op::Uncite { doc: doc.clone() }, |work| {
            let was_lost = work.then.losses.iter().any(|loss| loss.doc == doc);
            let was_marked = work.then.cited.iter().any(|cited| cited.doc.path == doc);
            Ok(Carrier {
                traces: vec![
                    verifier
                        .view
                        .unmarking(name, doc, unwraps, &losses, work.start)?,
                ],
                is_branch_work: unwraps || was_marked || !was_lost && !losses.is_empty(),
            })
        })?;
        if unwraps {
            draft.rewrite(doc, |text| Ok(marker::unwrap(doc, text, name)))?;
        }
        Ok(())
    }
}
