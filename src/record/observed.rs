//! Values that `git fact` has measured by itself, kept as external facts.

use super::attest::Pending;
use super::{Draft, Reason, Written, transact, ttl};
use crate::ledger::{Action, Basis, Source};
use crate::repo::Repo;
use crate::verify::Verifier;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub struct Observation {
    pub name: String,
    pub value: String,
    /// The label of the external source.
    pub label: &'static str,
    pub method: String,
}

/// Adds or renews each fact in one write, and rewrites the documents that cite them.
pub fn observe(repo: &Repo, observations: &[Observation]) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        draft.checking(|verifier| {
            let planned = observations
                .iter()
                .map(|seen| pending(draft, verifier, seen));
            let planned: Vec<_> = planned
                .filter_map(Result::transpose)
                .collect::<Result<_>>()?;
            draft.show(verifier, &planned, true)?;
            let mut planned = planned.into_iter();
            planned.try_for_each(|pending| pending.record(draft, verifier, &Reason::default()))
        })
    };
    Ok(transact(repo, false, plan)?.1)
}

/// `None` for a fact that someone retired.
fn pending<'a>(
    draft: &Draft,
    verifier: &'a Verifier<'a>,
    seen: &Observation,
) -> Result<Option<Pending<'a>>> {
    let (name, source) = (&seen.name, Source::External(seen.label.into()));
    let mut pending = match verifier.view.ledger.fact(name) {
        None => {
            draft.claim(name, Action::Add)?;
            Pending::new(draft, name, Action::Add, source)
        }
        Some(fact) if verifier.of(fact)?.retired.is_some() => return Ok(None),
        Some(fact) if *fact.latest().source() == source => {
            Pending::following(draft, verifier, verifier.of(fact)?, Action::Refresh)?
        }
        Some(_) => {
            return Err(Error::new(format!("{name} is a fact with another source"))
                .with_help("rename the rule that is measured, or retire the fact"));
        }
    };
    let it = &mut pending.it;
    (it.value, it.method) = (
        seen.value.as_str().into(),
        Some(seen.method.as_str().into()),
    );
    (it.basis, it.verified_at) = (
        Basis::Measured {
            run: None,
            target: None,
        },
        draft.by.when,
    );
    it.ttl_days.get_or_insert(ttl::EXTERNAL_DEFAULT);
    pending.read(verifier)?;
    Ok(Some(pending))
}
