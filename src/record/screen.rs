//! What may not enter a ledger that is published.

use crate::ledger::{Attestation, Entry, Op};
use crate::policy::{Policy, Rule, Verdict};
use crate::select::VALUE_LIMIT;
use crate::text::brief;
use crate::{Error, Result};

/// Every entry passes here, whichever command drafted it.
pub fn entry(policy: &Policy, entry: &Entry) -> Result<()> {
    entry
        .note
        .iter()
        .try_for_each(|note| text(policy, "note", note))?;
    match &entry.op {
        Op::Attest(it) if it.contradicts_its_digest() => Err(Error::new(format!(
            "{} is recorded as read from its source, but its value does not match its digest",
            entry.name
        ))
        .with_help("correct the value, or make it an asserted fact")),
        Op::Attest(it) => value(policy, &entry.name, it).and_then(|()| besides_value(policy, it)),
        _ => Ok(()),
    }
}

/// Refuses a value that has the shape of a credential, or stands under the name of one.
pub fn value(policy: &Policy, name: &str, it: &Attestation) -> Result<()> {
    text(policy, "value", &it.value)?;
    super::secret::name_of(name, it).map_or(Ok(()), |under| {
        Err(Error::new(format!(
            "the value is refused: the name {} suggests a secret, and the ledger is published",
            brief(&under)
        ))
        .with_help("record something about it instead, such as that it is set; if it is no secret, pick it with a --pattern that leaves the name out, and call the fact something else"))
    })
}

pub fn texts(policy: &Policy, it: &Attestation) -> Result<()> {
    text(policy, "value", &it.value)?;
    besides_value(policy, it)
}

fn besides_value(policy: &Policy, it: &Attestation) -> Result<()> {
    (it.anchors.iter()).try_for_each(|anchor| text(policy, "cited text", &anchor.wording()))?;
    text(policy, "source", &it.watch.source.to_string())?;
    it.method
        .iter()
        .try_for_each(|method| text(policy, "method", method))?;
    it.basis
        .run()
        .iter()
        .try_for_each(|command| text(policy, "command", command))
}

/// The error never repeats the text.
pub fn text(policy: &Policy, what: &str, text: &str) -> Result<()> {
    if text.len() > VALUE_LIMIT {
        return Err(Error::new(format!(
            "the {what} is over the limit of {} KiB",
            VALUE_LIMIT >> 10
        ))
        .with_help("record something shorter, such as a count or a checksum"));
    }
    policy
        .credential_in(text)
        .map_or(Ok(()), |rule| Err(refusal(what, rule, "")))
}

/// Refuses a method or command that the policy blocks, unless the value is declared an estimate.
pub fn methods(policy: &Policy, name: &str, it: &Attestation) -> Result<()> {
    texts(policy, it)?;
    for method in it
        .method
        .iter()
        .chain(it.basis.run())
        .filter(|_| !it.estimate)
    {
        let decision = policy.judge_method(name, method);
        if let (Verdict::Block, Some(rule)) = (decision.verdict, decision.rule) {
            return Err(
                refusal("method", rule, "; or declare the value an --estimate")
                    .within("FACT-006 method-trap"),
            );
        }
    }
    Ok(())
}

fn refusal(what: &str, rule: &Rule, other_way: &str) -> Error {
    Error::new(format!(
        "the {what} is refused by the rule {}: {}",
        rule.name(),
        rule.because()
    ))
    .with_help(format!("{}{other_way}", rule.instead().unwrap_or_default()))
}
