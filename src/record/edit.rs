//! `edit`: changes how a fact is declared, and never renews it.

use super::attest::Pending;
use super::{Attention, Runner, Spec, Written, transact};
use crate::ledger::{Action, Basis, Source, Watch};
use crate::repo::Repo;
use crate::verify::Problem;
use crate::{Error, Result};

pub fn edit(repo: &Repo, name: &str, spec: &Spec, runner: &Runner) -> Result<Written> {
    let plan = |draft: &mut super::Draft| {
        draft.checking(|verifier| {
            let before = verifier.named(name)?;
            let mut pending = Pending::following(draft, verifier, before, Action::Edit)?;
            pending.is_typed = spec.source.is_some() || spec.expr.is_some();
            let old = before.source();
            let source = match (
                spec.source(draft, spec.selector.clone().flatten())?,
                old,
                &spec.selector,
            ) {
                // A file that takes another's place is read the same way unless the user says otherwise.
                (Some(Source::File { path, .. }), _, None) => Source::File {
                    path,
                    selector: old.selector().cloned(),
                },
                (Some(source), ..) => source,
                (None, Source::File { path, .. }, Some(selector)) => Source::File {
                    path: path.clone(),
                    selector: selector.clone(),
                },
                (None, _, Some(Some(selector))) => {
                    return Err(Error::new(format!(
                        "{selector} needs a file, and the source of {name} is not one"
                    ))
                    .with_help("give --source FILE too"));
                }
                (None, ..) => old.clone(),
            };
            let it = &mut pending.it;
            if old.is_expression() && !source.is_expression() {
                (it.basis, it.inputs) = (Basis::Read, Vec::new());
            }
            // Narrowing a claim keeps the claim. Only a selector that reads that very value takes it over.
            if it.basis == Basis::Asserted && matches!(spec.selector, Some(Some(_))) {
                let reading = verifier
                    .view
                    .sources
                    .read(&draft.snapshot, &Watch::bare(source.clone()))?;
                if reading.is_ok_and(|reading| reading.value.as_ref() == Some(&it.value)) {
                    it.basis = Basis::Read;
                }
            }
            // Naming the same source again must not vouch for content that nobody has looked at.
            let is_read = it.basis == Basis::Read && spec.value.is_none() && spec.run.is_none();
            let reread = source != *old
                || spec.run.is_some()
                || is_read && (spec.source.is_some() || spec.selector.is_some());
            let (verified, was_intact) = (it.watch.clone(), pending.intact);
            if reread {
                (it.watch, pending.intact) = (Watch::bare(source), false);
            }
            spec.apply(draft, verifier, &mut pending, runner, reread)?;
            // Nor must naming another: a claim that was stale stays so until it is verified again.
            let is_unchecked = pending.it.basis != Basis::Read && spec.run.is_none();
            let is_stale = !was_intact && verified.source.path().is_some();
            if reread && is_unchecked && is_stale && pending.it.watch.source.path().is_some() {
                pending.it.watch = Watch {
                    source: pending.it.watch.source,
                    ..verified
                };
                pending.intact = false;
            }
            let changed = pending.it.value != before.value;
            if changed || !before.unsettled {
                draft.show(verifier, [&pending], changed)?;
            }
            if spec.ttl_days.is_some() && spec.run.is_none() {
                let expired = before
                    .findings
                    .iter()
                    .filter(|it| matches!(it.problem, Problem::Expired { .. }));
                draft
                    .attention
                    .borrow_mut()
                    .extend(expired.map(|it| Attention::Found(it.clone().into())));
            }
            pending.record(draft, verifier, &spec.reason)
        })
    };
    Ok(transact(repo, false, plan)?.1)
}
