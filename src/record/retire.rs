//! The entries that attest nothing: retiring, restoring, the policy, and setting damage aside.

use super::{Draft, Written, transact};
use crate::ledger::{HOUSEKEEPING, Op, POLICY};
use crate::repo::Repo;
use crate::{Error, Result, marker};

/// Also takes the fact's markers out of the work tree's documents.
pub fn retire(repo: &Repo, name: &str, why: &str) -> Result<Written> {
    if why.trim().is_empty() {
        return Err(Error::new("retiring a fact needs a reason")
            .with_help(format!("git fact retire {name} -m WHY")));
    }
    let plan =
        |draft: &mut Draft| {
            draft.checking(|checks| {
                let ledger = checks.verifier.ledger;
                let (fact, cited) = (ledger.require(name)?, checks.verifier.citations.of(name));
                if fact.retired().is_some() && cited.is_empty() {
                    return Err(Error::new(format!("{name} is retired already"))
                        .with_help(format!("`git fact log {name}` says by whom and why")));
                }
                let mut live = ledger.facts().filter(|other| other.retired().is_none());
                if let Some(other) =
                    live.find(|other| other.latest().inputs.iter().any(|(input, _)| input == name))
                {
                    let other = other.name();
                    return Err(Error::new(format!("{other} depends on {name}")).with_help(
                        format!("first: git fact edit {other}, or git fact retire {other} -m WHY"),
                    ));
                }
                for path in cited.iter().map(|cited| &cited.doc.path) {
                    draft.rewrite(path, |text| Ok(marker::unwrap(path, text, name)))?;
                }
                draft.append(name, Some(why), Op::Retire)
            })
        };
    Ok(transact(repo, false, plan)?.1)
}

pub fn restore(repo: &Repo, name: &str, note: Option<&str>) -> Result<Written> {
    let plan =
        |draft: &mut Draft| match draft.ledger.require(name)?.retired() {
            Some(_) => draft.append(name, note, Op::Restore),
            None => Err(Error::new(format!("{name} is not retired"))
                .with_help(format!("git fact show {name}"))),
        };
    Ok(transact(repo, false, plan)?.1)
}

/// Writes nothing if no line is damaged.
pub fn set_aside(repo: &Repo) -> Result<Written> {
    let plan = |draft: &mut Draft| {
        let lines: Vec<_> = draft
            .ledger
            .damaged()
            .iter()
            .map(|line| line.hash)
            .collect();
        if lines.is_empty() {
            Ok(())
        } else {
            draft.append(HOUSEKEEPING, None, Op::SetAside { lines })
        }
    };
    Ok(transact(repo, false, plan)?.1)
}

/// Drafts `text` as the policy, unless it is the policy already. One that does not parse is refused.
pub fn set_policy(draft: &Draft, text: &str, note: Option<&str>) -> Result<()> {
    crate::policy::Policy::check(text)?;
    match draft.ledger.policies()[..] {
        [(_, current)] if current == text => Ok(()),
        _ => draft.append(POLICY, note, Op::Policy { text: text.into() }),
    }
}
