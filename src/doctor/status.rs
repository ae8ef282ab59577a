//! `status`: what needs attention in the facts and in the set-up, on one screen.

use jiff::civil::Date;
use serde::Serialize;

use super::{Diagnosis, Health, diagnose};
use crate::repo::Repo;
use crate::sync::{self, Peer};
use crate::verify::{self, Expiry, FactStatus, Finding, Notice, Request, Status, Summary};
use crate::workspace::{Checkout, Purpose, Workspace};
use crate::{Result, Str};

const MOST_EXPIRING: usize = 5;

/// Serialised, it is the output of `status --json`. Fields may be added.
#[derive(Debug, Default, Serialize)]
pub struct Overview {
    version: u32,
    /// `None` where the facts could not be checked, which `setup` then explains.
    pub summary: Option<Summary>,
    /// In the work tree, errors first.
    pub findings: Vec<Finding>,
    /// The fresh facts that expire soonest.
    pub expiring: Vec<Expiring>,
    pub unpublished: Vec<Unpublished>,
    /// The checks of `doctor` that fail.
    pub setup: Vec<Diagnosis>,
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize)]
pub struct Expiring {
    pub id: Str,
    pub value: Str,
    pub days_left: i64,
    #[serde(flatten)]
    pub expiry: Expiry,
}

#[derive(Debug, Serialize)]
pub struct Unpublished {
    pub remote: String,
    pub entries: usize,
    pub facts: Vec<Str>,
}

pub fn overview(repo: &Repo) -> Overview {
    let mut overview = Overview {
        version: 1,
        ..Overview::default()
    };
    let facts = overview.check_facts(repo);
    overview.setup = diagnose(repo, Some(facts.as_deref().unwrap_or_default()));
    // What is unpublished has a part of its own.
    (overview.setup).retain(|check| check.health != Health::Ok && check.name != "published");
    let results = [facts.map(drop), overview.check_remotes(repo)];
    for error in results.into_iter().filter_map(Result::err) {
        let check = Diagnosis::error("facts", error);
        let says_the_same = |it: &Diagnosis| {
            it.message == check.message || it.help.is_some() && it.help == check.help
        };
        if !overview.setup.iter().any(says_the_same) {
            overview.setup.push(check);
        }
    }
    overview
}

impl Overview {
    fn check_facts(&mut self, repo: &Repo) -> Result<Vec<FactStatus>> {
        let workspace = &Workspace::open(repo, Purpose::Verdict)?;
        let request = Request {
            bases: Vec::from_iter(Checkout::read(repo)?.start),
            ..Request::new(repo.current())
        };
        let report = verify::verify(workspace, &request)?;
        self.expiring = expiring(&report.facts, request.today);
        (self.summary, self.findings, self.notices) =
            (Some(report.summary), report.findings, report.notices);
        self.findings.sort_by_key(|finding| finding.severity);
        Ok(report.facts)
    }

    fn check_remotes(&mut self, repo: &Repo) -> Result<()> {
        for remote in sync::synced_remotes(repo)? {
            let entries = sync::unpublished(repo, &Peer::remote(&remote))?;
            let mut facts: Vec<Str> = entries
                .iter()
                .map(|it| it.name.trim_start_matches(':').into())
                .collect();
            facts.dedup();
            if !entries.is_empty() {
                self.unpublished.push(Unpublished {
                    remote,
                    entries: entries.len(),
                    facts,
                });
            }
        }
        Ok(())
    }
}

/// Those of `facts` that are fresh and expire soonest.
fn expiring(facts: &[FactStatus], today: Date) -> Vec<Expiring> {
    let fresh = facts.iter().filter(|fact| fact.status == Status::Fresh);
    let mut soonest = Vec::from_iter(fresh.filter_map(|it| Some((it.expiry.as_ref()?, it))));
    soonest.sort_by_key(|(expiry, fact)| (expiry.fresh_through, &fact.id));
    let soonest = soonest.into_iter().take(MOST_EXPIRING);
    Vec::from_iter(soonest.map(|(expiry, fact)| Expiring {
        id: fact.id.clone(),
        value: fact.value.clone(),
        days_left: expiry.fresh_through.duration_since(today).as_hours() / 24,
        expiry: expiry.clone(),
    }))
}
