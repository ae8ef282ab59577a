//! `cite`: puts markers in a document, stamps them, or ends a citation.

use super::attest::Pending;
use super::{Draft, Written, transact};
use crate::ledger::{Action, Op};
use crate::marker::{self, Placement};
use crate::repo::Repo;
use crate::text::brief;
use crate::verify::{Checks, Content};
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
        draft.checking(|checks| {
            for (at, name) in names.iter().enumerate() {
                let mut pending = citable(checks, name)?;
                change(draft, &mut pending, at)?;
                if pending.has_news_of_citations(checks) {
                    draft.show(checks, &[&pending], |_| false)?;
                    pending.record(draft, checks, note)?;
                }
            }
            Ok(())
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

fn citable<'a>(checks: &'a Checks<'a>, name: &str) -> Result<Pending<'a>> {
    let before = checks.of(checks.verifier.ledger.require(name)?)?;
    if before.fact.retired().is_some() {
        return Err(
            Error::new(format!("{name} is retired")).with_help(format!("git fact restore {name}"))
        );
    }
    if let Content::Changed(_) = before.content {
        return Err(Error::new(format!(
            "the source of {name} has changed, so {} may no longer be its value",
            brief(&before.value)
        ))
        .with_help(format!("first: git fact refresh {name}")));
    }
    let mut pending = Pending::following(checks, before, Action::Cite)?;
    pending.compute(checks)?;
    Ok(pending)
}

/// Ends the citations, and takes the markers out of those documents that still have them.
pub fn uncite(repo: &Repo, name: &str, docs: &[Str], note: Option<&str>) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        draft.checking(|checks| {
            let fact = checks.verifier.ledger.require(name)?;
            let (recorded, cited) = (fact.citations(), checks.verifier.citations.of(name));
            for doc in docs {
                if cited.iter().any(|cited| cited.doc.path == doc) {
                    draft.rewrite(doc, |text| Ok(marker::unwrap(doc, text, name)))?;
                } else if !recorded.iter().any(|(known, _)| known == doc)
                    && !cited_before(checks, name, doc)?
                {
                    return Err(Error::new(format!("{} does not cite {name}", brief(doc)))
                        .with_help(format!(
                            "`git fact show {name}` lists the documents that do"
                        )));
                }
                draft.append(name, note, Op::Uncite { doc: doc.clone() })?;
            }
            Ok(())
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

/// `--base` misses a marker that no entry records, so its removal must be possible to record.
fn cited_before(checks: &Checks, name: &str, doc: &str) -> Result<bool> {
    checks.verifier.repo.ever_mentioned(name, doc)
}
