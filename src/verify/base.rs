//! `--base`: which findings a change introduces.

use foldhash::HashMap;

use super::citations::{Citation, Citations};
use super::{Checks, Finding, Report, Verifier, changes, rules};
use crate::repo::{Oid, Revision};
use crate::{Error, Result};

impl crate::repo::Repo {
    /// The merge base of `base` and the commit that `revision` is or follows.
    pub fn base_of(&self, revision: Revision, base: &str) -> Result<Oid> {
        let tip = match revision {
            Revision::Commit(commit) => commit,
            _ => self.resolve("HEAD")?,
        };
        self.merge_base(self.resolve(base)?, tip)?.ok_or_else(|| {
            let base = crate::text::quoted(base);
            Error::new(format!(
                "could not check: {base} and the revision have no common ancestor in this clone"
            ))
            .with_help(format!(
                "in a shallow clone: git fact sync --no-push --base {base}"
            ))
        })
    }
}

pub fn compare(report: &mut Report, head: &Checks, base: Oid, names: &[String]) -> Result<()> {
    let Verifier {
        repo,
        ledger,
        policy,
        today,
        ..
    } = *head.verifier;
    // A fork's entries belong to its pull request, even those that would hold everywhere.
    let trusted = ledger.without_forks();
    let (base_ledger, snapshot) = (
        trusted.as_ref().unwrap_or(ledger),
        repo.snapshot(Revision::Commit(base))?,
    );
    let verifier = Verifier::new(base_ledger, policy, &snapshot, today)?;
    let checks = Checks::new(&verifier);
    let facts = ledger.select(names)?;
    let known: Vec<_> = facts
        .iter()
        .filter_map(|fact| base_ledger.fact(fact.name()))
        .collect();
    let before = checks.live(&known)?;
    report.history_cut |= before.iter().any(|fact| fact.history_cut);

    let (now, then) = (&head.verifier.citations, &verifier.citations);
    for fact in facts.iter().filter(|fact| fact.retired().is_none()) {
        let gone = |path: &str| matches!(head.verifier.snapshot.get(path), Ok(None));
        for doc in dropped(&then.of(fact.name()), &now.of(fact.name()), gone) {
            let finding = rules::marker_vanished::finding(head.verifier, *fact, doc)?;
            let same = |other: &Finding| {
                (other.rule, &other.fact, &other.path)
                    == (finding.rule, &finding.fact, &finding.path)
            };
            if !fact.is_removed(doc) && !report.findings.iter().any(same) {
                report.findings.push(finding);
            }
        }
    }

    // Counted, not keyed by path: moving a document introduces nothing, and copying a fault does.
    let of_the_ledger = rules::check_ledger(&verifier);
    let mut inherited: HashMap<_, usize> = HashMap::default();
    for finding in before
        .iter()
        .flat_map(|fact| &fact.findings)
        .chain(&of_the_ledger)
    {
        *inherited
            .entry((finding.rule, finding.fact.clone(), finding.passage))
            .or_default() += 1;
    }
    // Of two alike, the one in a document that the change left alone is the inherited one.
    let touched = |finding: &Finding| {
        let blob = |citations: &Citations| Some(citations.doc(finding.path.as_deref()?)?.blob);
        blob(now) != blob(then)
    };
    report.findings.sort_by_cached_key(touched);
    for finding in &mut report.findings {
        let left = inherited.get_mut(&(finding.rule, finding.fact.clone(), finding.passage));
        let is_new = left
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_none();
        let spreads = finding.makes_stale()
            && finding
                .fact
                .as_ref()
                .is_some_and(|name| now.of(name).len() > then.of(name).len());
        finding.introduced = Some(is_new || spreads);
    }
    report.base = Some(base);
    report.changes = changes::between(
        &before,
        &head.live(&facts)?,
        ledger,
        repo.commit(base)?.time,
    );
    Ok(())
}

/// The documents that lost their markers. Each marker in a document that had none stands for one
/// that moved, first for those whose document is `gone`.
fn dropped<'a>(
    then: &[Citation<'a>],
    now: &[Citation],
    gone: impl Fn(&str) -> bool,
) -> Vec<&'a str> {
    let cites = |list: &[Citation], path: &str| list.iter().any(|cited| cited.doc.path == path);
    let moved = now
        .iter()
        .filter(|cited| !cites(then, &cited.doc.path))
        .count();
    let mut dropped: Vec<&str> = then
        .iter()
        .map(|cited| cited.doc.path.as_str())
        .filter(|path| !cites(now, path))
        .collect();
    dropped.dedup();
    dropped.sort_by_cached_key(|path| !gone(path));
    dropped.split_off(moved.min(dropped.len()))
}
