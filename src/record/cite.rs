//! `cite`: puts markers in a document, stamps them, or ends a citation.

use super::attest::{Pending, retired};
use super::weakening::Carrier;
use super::{Draft, Reason, Written, transact};
use crate::command::Command;
use crate::ledger::{Action, Op};
use crate::marker::{self, Placement};
use crate::repo::Repo;
use crate::text::brief;
use crate::verify::{Content, Verifier};
use crate::{Error, Result, Str};

/// A document as stored, and where in it the marker goes.
pub struct Cite<'a> {
    pub doc: Str,
    pub placement: Placement<'a>,
}

pub fn cite(repo: &Repo, name: &str, cites: &[Cite], note: Option<&str>) -> Result<Written> {
    change_markers(repo, &[name], note, |draft, pending, _| {
        place_all(draft, pending, cites)
    })
}

/// Cites many facts in one write, in order.
pub fn cite_each(repo: &Repo, facts: &[(&str, Vec<Cite>)]) -> Result<Written> {
    let names: Vec<_> = facts.iter().map(|(name, _)| *name).collect();
    change_markers(repo, &names, None, |draft, pending, at| {
        place_all(draft, pending, &facts[at].1)
    })
}

fn place_all(draft: &Draft, pending: &mut Pending, cites: &[Cite]) -> Result<()> {
    (cites.iter()).try_for_each(|cite| draft.place(pending, &cite.doc, &cite.placement))
}

/// Stamps the open markers in `docs`: the user has read the prose against the value.
pub fn confirm(repo: &Repo, name: &str, docs: &[Str], note: Option<&str>) -> Result<Written> {
    change_markers(repo, &[name], note, |draft, pending, _| {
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
    change: impl Fn(&Draft, &mut Pending, usize) -> Result<()>,
) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        draft.checking(|verifier| {
            for (at, name) in names.iter().enumerate() {
                let mut pending = citable(draft, verifier, name)?;
                change(draft, &mut pending, at)?;
                if pending.has_news_of_citations(draft) {
                    draft.show(verifier, [&pending], false)?;
                    pending.record(draft, verifier, &Reason::noting(note))?;
                }
            }
            Ok(())
        })
    };
    Ok(transact(repo, false, plan)?.1)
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
                let marked: Vec<_> = checked
                    .cited
                    .iter()
                    .filter(|cited| cited.doc.path == doc)
                    .collect();
                let mut losses: Vec<_> = checked
                    .losses
                    .iter()
                    .filter(|loss| loss.doc == doc)
                    .cloned()
                    .collect();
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
