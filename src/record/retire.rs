//! The entries that attest nothing: retiring, restoring, the policy, and setting damage aside.

use super::draft::Signs;
use super::{Draft, Reason, Written, transact};
use crate::command::Command;
use crate::ledger::{HOUSEKEEPING, Op, POLICY, Source, Trace};
use crate::repo::Repo;
use crate::verify::Citation;
use crate::{Error, Result, marker};

fn documents<'c>(cited: &[Citation<'c>]) -> Vec<&'c str> {
    let mut docs: Vec<_> = cited
        .iter()
        .filter(|cited| cited.marker.has_comments())
        .map(|cited| cited.doc.path.as_str())
        .collect();
    docs.dedup();
    docs
}

/// Also takes the fact's markers out of the work tree's documents.
pub fn retire(repo: &Repo, name: &str, reason: &Reason) -> Result<Written> {
    if reason
        .note
        .as_deref()
        .is_none_or(|why| why.trim().is_empty())
    {
        return Err(Error::new("retiring a fact needs a reason")
            .suggest("", Command::Retire { fact: name.into() }));
    }
    let plan = |draft: &mut Draft| {
        draft.checking(|verifier| {
            let (view, checked) = (verifier.view, verifier.named(name)?);
            if checked.is_gone() {
                return Err(Error::new(format!("{name} is retired already"))
                    .suggest("see by whom and why", Command::Log { fact: name.into() }));
            }
            for other in view.ledger.called(view.ledger.dependents(name)) {
                let other = verifier.of(other)?;
                if other.retired.is_none() && other.claim.input(name).is_some() {
                    return Err(Error::new(format!("{} depends on {name}", other.name()))
                        .suggest(
                            "first",
                            Command::Edit {
                                fact: other.name().into(),
                                change: None,
                            },
                        )
                        .suggest(
                            "",
                            Command::Retire {
                                fact: other.name().into(),
                            },
                        ));
                }
            }
            draft.weaken(name, reason, Op::Retire, |work| {
                let mut traces = work.changes_under_the_fact()?;
                for doc in documents(&work.then.cited) {
                    traces.push(view.unmarking(name, doc, true, &checked.losses, work.start)?);
                }
                for (anchor, _) in &work.now.anchored.lost {
                    let was_there = work
                        .then
                        .anchored
                        .standing
                        .iter()
                        .any(|it| it.id == anchor.id);
                    let (doc, ids) = (anchor.doc.clone(), vec![anchor.id.clone()]);
                    traces.extend(was_there.then_some(Trace::Unanchored { doc, ids }));
                }
                Ok(traces.into())
            })?;
            let unwrap =
                |path: &str| draft.rewrite(path, |text| Ok(marker::unwrap(path, text, name)));
            documents(&checked.cited).into_iter().try_for_each(unwrap)
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

pub fn restore(repo: &Repo, name: &str, reason: &Reason) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        draft.checking(|verifier| {
            let checked = verifier.named(name)?;
            if checked.retired.is_none() && !checked.fact.was_retired_last() {
                return Err(Error::new(format!("{name} is not retired"))
                    .suggest("", Command::Show { fact: name.into() }));
            }
            draft.weaken(name, reason, Op::Restore, |work| {
                let had = documents(&work.then.cited);
                let docs = documents(&checked.cited)
                    .into_iter()
                    .filter(|doc| !had.contains(doc));
                let docs: Vec<Source> = docs.map(Source::file).collect();
                Ok(work
                    .changes_of(checked.claim.rests_on().chain(&docs))?
                    .into())
            })
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

/// Writes nothing if no line is damaged.
pub fn set_aside(repo: &Repo) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        let lines: Vec<_> = draft
            .workspace
            .ledger
            .damaged()
            .iter()
            .map(|line| line.hash)
            .collect();
        // So that no entry is over the limit for a line.
        lines.chunks(10_000).try_for_each(|lines| {
            let lines = lines.to_vec();
            draft.append(HOUSEKEEPING, None, Op::SetAside { lines })
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

/// Drafts `text` as the policy, unless it is the policy already. One that does not parse is refused.
pub fn set_policy(draft: &Draft, text: &str, reason: &Reason) -> Result<()> {
    crate::policy::Policy::check(text)?;
    if matches!(draft.workspace.ledger.policies()[..], [(_, current)] if current == text) {
        return Ok(());
    }
    draft.allow_everywhere(reason)?;
    draft.append_carried(
        POLICY,
        reason,
        Op::Policy { text: text.into() },
        Signs::default(),
    )
}
