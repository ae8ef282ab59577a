//! `scan`: what is stale today, the unmarked copies of facts, and the facts that could be added.

use serde::Serialize;

use crate::drift::propose::{Known, Leads, Options};
use crate::drift::{self, Stale};
use crate::marker::Placement;
use crate::record::Cite;
use crate::repo::Revision;
use crate::verify::{self, Content, Finding, Notice, Reach, Severity, Status, Verifier, View};
use crate::workspace::Workspace;
use crate::{Result, Str};

#[derive(Debug, Serialize)]
pub struct Scan {
    /// But for those that the policy passes.
    pub stale: Vec<Finding>,
    #[serde(flatten)]
    pub leads: Leads,
    pub notices: Vec<Notice>,
}

pub fn scan(workspace: &Workspace, revision: Revision, options: &Options) -> Result<Scan> {
    let (snapshot, ledger) = (workspace.snapshot(revision)?, &workspace.ledger);
    // With no facts, no marker needs to be found.
    let reach = if ledger.has_facts() {
        Reach::Everything
    } else {
        Reach::Only(&[])
    };
    let view = View::among(
        ledger,
        workspace.policy()?,
        &snapshot,
        verify::today(),
        reach,
    )?;
    let verifier = Verifier::new(&view);
    let audit = drift::audit(
        &snapshot,
        &known(&verifier)?,
        &verify::cited(&verifier, &Vec::from_iter(ledger.facts()))?,
        options,
    )?;
    let findings = audit
        .drift
        .stale
        .into_iter()
        .map(|stale| verify::unbound_finding(&view, stale));
    let skipped = audit.drift.skipped.into_iter().map(Notice::Skipped);
    Ok(Scan {
        stale: findings
            .filter(|finding| finding.severity != Severity::Waived)
            .collect(),
        leads: audit.leads,
        notices: skipped
            .chain(audit.lacks_history.then_some(Notice::LittleHistory))
            .collect(),
    })
}

fn known<'a>(verifier: &'a Verifier<'a>) -> Result<Vec<Known<'a>>> {
    let facts: Vec<_> = verifier.view.ledger.facts().collect();
    // Checks them in parallel.
    verifier.live(&facts)?;
    let known = facts.into_iter().map(|fact| {
        let checked = verifier.of(fact)?;
        let lineage = fact.lineage(checked.claim);
        let mut former: Vec<_> = lineage.map(|claim| &*claim.get().value).collect();
        former.retain(|value| *value != checked.value);
        former.sort_unstable();
        former.dedup();
        Ok(Known {
            fact,
            value: &checked.value,
            former,
            source: checked.source(),
            is_here: checked.status != Status::Elsewhere && checked.retired.is_none(),
            has_moved: matches!(checked.content, Content::Changed(_)),
        })
    });
    known.collect()
}

impl Scan {
    /// What `--fix` would replace.
    pub fn fixable(&self) -> Vec<&Stale> {
        let stale = self.stale.iter().filter_map(Finding::stale);
        stale.filter(|stale| stale.replacement.is_some()).collect()
    }

    /// What marks the copies of current values.
    pub fn citations(&self) -> Vec<(&str, Vec<Cite>)> {
        let cite = |(doc, line, all): &(Str, Option<u32>, bool)| Cite {
            doc: doc.clone(),
            placement: Placement {
                line: *line,
                all: *all,
                ..Placement::default()
            },
        };
        let leads = self.leads.copies.iter().filter(|lead| lead.is_citable());
        leads
            .map(|lead| (&*lead.id, lead.places.iter().map(cite).collect()))
            .collect()
    }
}
