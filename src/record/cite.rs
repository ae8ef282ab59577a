//! `cite`: puts markers in a document, stamps them, or ends a citation.

use super::attest::{Pending, retired};
use super::weakening::Carrier;
use super::{Cite, Draft, Reason, Written, transact};
use crate::command::Command;
use crate::ledger::{Action, Op, Trace};
use crate::marker::{self, Binding};
use crate::repo::Repo;
use crate::text::brief;
use crate::verify::{Checked, Content, Verifier};
use crate::{Error, Result, Str};

pub fn cite(repo: &Repo, name: &str, cites: &[Cite], note: Option<&str>) -> Result<Written> {
    change_markers(repo, &[name], note, |draft, verifier, pending, _| {
        draft.place_all(verifier, pending, cites)
    })
}

/// Cites many facts in one write, in order.
pub fn cite_each(repo: &Repo, facts: &[(&str, Vec<Cite>)]) -> Result<Written> {
    let names: Vec<_> = facts.iter().map(|(name, _)| *name).collect();
    change_markers(repo, &names, None, |draft, verifier, pending, at| {
        draft.place_all(verifier, pending, &facts[at].1)
    })
}

/// Stamps the open markers in `docs`: the user has read the prose against the value.
pub fn confirm(repo: &Repo, name: &str, docs: &[Str], note: Option<&str>) -> Result<Written> {
    change_markers(repo, &[name], note, |draft, _, pending, _| {
        docs.iter().try_for_each(|doc| {
            draft.rewrite(doc, |text| {
                marker::confirm(doc, text, name, &pending.it.value)
            })
        })
    })
}

fn change_markers(
    repo: &Repo,
    names: &[&str],
    note: Option<&str>,
    change: impl Fn(&Draft, &Verifier, &mut Pending, usize) -> Result<()>,
) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        draft.checking(|verifier| {
            for (at, name) in names.iter().enumerate() {
                plan_cite(draft, verifier, name, note, |pending| {
                    change(draft, verifier, pending, at)
                })?;
            }
            Ok(())
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

/// Drafts what `change` does to the citations of `name`.
pub(super) fn plan_cite<'a>(
    draft: &Draft,
    verifier: &'a Verifier<'a>,
    name: &str,
    note: Option<&str>,
    change: impl FnOnce(&mut Pending) -> Result<()>,
) -> Result<()> {
    let mut pending = citable(draft, verifier, name)?;
    change(&mut pending)?;
    if pending.has_news_of_citations(draft) {
        draft.show(verifier, [&pending], false)?;
        pending.record(draft, verifier, &Reason::noting(note))?;
    }
    Ok(())
}

fn citable<'a>(draft: &Draft, verifier: &'a Verifier<'a>, name: &str) -> Result<Pending<'a>> {
    let before = verifier.named(name)?;
    if before.retired.is_some() {
        return Err(retired(name));
    }
    if let Content::Changed(_) = before.content {
        return Err(Error::new(format!(
            "the source of {name} has changed, so {} may no longer be its value",
            brief(&before.value)
        ))
        .suggest("first", Command::refresh(name)));
    }
    let mut pending = Pending::following(draft, verifier, before, Action::Cite)?;
    pending.compute(draft, verifier)?;
    Ok(pending)
}

/// Ends the citations, and takes the markers out of those documents that still have them. Given a
/// line that has lost its marker, it ends only that one.
pub fn uncite(repo: &Repo, name: &str, cites: &[Cite], reason: &Reason) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        draft.checking(|verifier| {
            let checked = verifier.named(name)?;
            for Cite { doc, placement } in cites {
                let ends_anchors = end_anchors(draft, checked, doc, placement.line, reason)?;
                let marked: Vec<_> = checked
                    .cited
                    .iter()
                    .filter(|cited| cited.doc.path == doc && cited.marker.has_comments())
                    .collect();
                let mut losses: Vec<_> = checked
                    .losses
                    .iter()
                    .take(checked.losses.len() - checked.anchored.lost.len())
                    .filter(|loss| loss.doc == doc)
                    .cloned()
                    .collect();
                let is_one_line = placement.line.is_some_and(|line| {
                    (checked.anchored.lost.iter())
                        .any(|(_, it)| it.doc == doc && it.line() == Some(line))
                });
                if ends_anchors && (is_one_line || marked.is_empty() && losses.is_empty()) {
                    continue;
                }
                if losses.is_empty() && (marked.is_empty() || placement.line.is_some()) {
                    losses = verifier.last_losses(checked, doc)?;
                }
                let is_lost = |line| {
                    losses
                        .iter()
                        .any(|loss| loss.passage().is_some_and(|it| it.line == line))
                };
                let unwraps = !marked.is_empty() && !placement.line.is_some_and(is_lost);
                if !unwraps
                    && losses.is_empty()
                    && !checked
                        .fact
                        .attestations()
                        .any(|it| it.used_in.contains(doc))
                {
                    return Err(Error::new(format!("{} does not cite {name}", brief(doc)))
                        .suggest(
                            "see the documents that do",
                            Command::Show { fact: name.into() },
                        ));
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
            }
            Ok(())
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

/// Ends the citations without a marker in `doc`, and says whether there were any. Given the line
/// of one that is lost, it ends only that one.
fn end_anchors(
    draft: &Draft,
    checked: &Checked,
    doc: &Str,
    line: Option<u32>,
    reason: &Reason,
) -> Result<bool> {
    let mut lost: Vec<_> = checked
        .anchored
        .lost
        .iter()
        .filter(|(it, _)| it.doc == doc)
        .collect();
    let is_lost_line = line.is_some()
        && checked
            .losses
            .iter()
            .any(|it| it.doc == doc && it.line() == line);
    lost.retain(|(_, loss)| !is_lost_line || loss.line() == line);
    let is_found = |it: &&crate::verify::Citation| {
        matches!(
            it.marker.binding,
            Binding::ExactAnchor | Binding::WideAnchor
        )
    };
    let stands = !is_lost_line
        && (checked.anchored.standing.iter().any(|it| it.doc == doc)
            || checked
                .cited
                .iter()
                .filter(is_found)
                .any(|it| it.doc.path == doc));
    if !stands && lost.is_empty() {
        return Ok(false);
    }
    let here = &draft.checkout()?.origin;
    // A branch may take back a citation that it made.
    let is_own = checked
        .anchored
        .standing
        .iter()
        .filter(|it| it.documents()(doc))
        .all(|anchor| {
            let first = checked
                .fact
                .attestations()
                .find(|it| it.anchors.iter().any(|it| it.id == anchor.id));
            first.is_some_and(|it| {
                here.branch.is_some()
                    && (&it.entry.origin.branch, it.entry.origin.base) == (&here.branch, here.base)
            })
        });
    let ids = lost.iter().map(|(anchor, _)| anchor.id.clone()).collect();
    let carrier = match stands {
        true => Carrier {
            traces: Vec::new(),
            is_branch_work: is_own,
        },
        false => vec![Trace::Unanchored {
            doc: doc.clone(),
            ids,
        }]
        .into(),
    };
    draft.weaken(
        checked.name(),
        reason,
        Op::Uncite { doc: doc.clone() },
        |_| Ok(carrier),
    )?;
    Ok(true)
}
