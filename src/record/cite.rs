//! `cite`: ties a fact to places in documents, or confirms those that a person has read.

use super::attest::{Pending, retired};
use super::{Cite, Draft, Reason, Written, transact};
use crate::command::Command;
use crate::ledger::Action;
use crate::repo::Repo;
use crate::text::brief;
use crate::verify::{Content, Verifier};
use crate::{Error, Result, Str, marker};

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

/// The user has read `docs` against the value. Stamps their open markers, and takes the places
/// that were reworded for the fact's own again, which brings them up to date.
pub fn confirm(repo: &Repo, name: &str, docs: &[Str], note: Option<&str>) -> Result<Written> {
    change_markers(repo, &[name], note, |draft, _, pending, _| {
        docs.iter().try_for_each(|doc| {
            draft.rewrite(doc, |text| {
                let mut is_news = false;
                for anchor in pending.it.anchors.iter_mut().filter(|it| it.doc == doc) {
                    if let Some(confirmed) = anchor.confirmed(text) {
                        (*anchor, is_news) = (confirmed, true);
                    }
                }
                pending.is_confirmed |= is_news;
                match marker::confirm(doc, text, name, &pending.it.value) {
                    Err(_) if is_news => Ok(text.to_owned()),
                    stamped => stamped,
                }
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
        draft.show(verifier, [&pending], pending.is_confirmed)?;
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
