//! Figures in documents that no marker guards, and the facts that they could rest on.
//!
//! Every figure in the documents is indexed once. Facts, and values read from the project's
//! settings and code, then compete for the figures, and each figure goes to its best claim.

mod bids;
mod chosen;
mod claim;
mod commands;
mod history;
mod known;
mod mention;
mod patterns;
mod score;
mod sources;

use std::cmp::Reverse;

use foldhash::HashSet;
use serde::Serialize;

use super::page::Page;
use super::present::Present;
use super::scope::{self, Purpose};
use super::stale::Stale;
use super::words::Name;
use crate::command::Command;
use crate::repo::Commit;
use crate::select::Selector;
use crate::{Result, Str};
use bids::{Bid, Owner};
use claim::Kind;
use commands::Planner;
pub use commands::free_name;
pub use known::Known;
use score::{Mentions, SURE};

pub struct Options {
    /// The most proposals to make.
    pub limit: usize,
    /// Whether the caller will mark the copies, which moves the lines that commands name.
    pub write: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Leads {
    /// Unmarked values that a fact no longer has.
    pub former: Vec<Lead>,
    /// Unmarked copies of a fact's value.
    pub copies: Vec<Lead>,
    pub proposals: Vec<Lead>,
    /// How many proposals were past the limit.
    pub more: usize,
    pub documents: usize,
}

/// A fact, or one that could be, with the places that quote it.
#[derive(Debug, Serialize)]
pub struct Lead {
    pub id: String,
    pub value: String,
    pub confidence: Confidence,
    /// Only a proposal has one.
    #[serde(flatten)]
    pub origin: Option<Origin>,
    pub quotes: Vec<Quote>,
    /// To be run in order, from the current directory.
    pub commands: Vec<Command>,
    #[serde(skip)]
    score: i32,
    /// What the commands cite.
    #[serde(skip)]
    pub places: Vec<(Str, Option<u32>, bool)>,
}

#[derive(Debug, Serialize)]
pub struct Origin {
    pub source: Str,
    pub line: u32,
    #[serde(serialize_with = "as_flags")]
    pub selector: Selector,
}

#[derive(Debug, Serialize)]
pub struct Quote {
    pub path: Str,
    pub line: u32,
    /// The figure as the document writes it.
    pub text: String,
    /// It is a value that was true once.
    pub outdated: bool,
    pub excerpt: String,
    /// Whether a command, or `--write`, can put a marker there.
    pub citable: bool,
    #[serde(skip)]
    mention: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    High,
    Medium,
}

fn as_flags<S: serde::Serializer>(selector: &Selector, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(selector)
}

impl Lead {
    pub fn is_citable(&self) -> bool {
        !self.places.is_empty()
    }
}

/// `stale` is what the audit found, and `bases` are the commits that it compared with.
pub(super) fn search(
    now: &Present,
    facts: &[Known],
    cited: &super::Cited,
    stale: &[Stale],
    bases: &[Commit],
    options: &Options,
) -> Result<Leads> {
    let others = now.read_pages(&now.files_for(Purpose::OtherDocument)?)?;
    let mut pages: Vec<&Page> = now.pages()?.iter().chain(&others).collect();
    let mut scan = Leads {
        documents: pages.len(),
        ..Leads::default()
    };
    // A marker in a generated page would not outlive the next run of its generator.
    pages.retain(|page| !scope::is_generated(&page.text));
    let mut figures = mention::find_all(&pages, facts)?;
    figures.retain(|figure| !cited.covers(&pages[figure.page].path, &figure.span));
    if figures.is_empty() {
        return Ok(scan);
    }
    let mentions = Mentions::new(
        figures,
        now.project()?
            .names
            .iter()
            .map(|name| Name::of(name))
            .collect(),
    );
    let outdated = sources::Outdated::new(stale, &pages, &mentions.all);
    let mut found = sources::read(now, &mentions, &outdated)?;
    sources::drop_known(&mut found, facts);
    let following =
        |found: &sources::Found, page: &Page| history::following(now, bases, found, page);
    for (owner, bids) in bids::settle(facts, &found, &pages, &mentions, &following)? {
        let (list, id, value, origin) = match owner {
            Owner::Copy(at) | Owner::Former(at) => {
                let list = if owner == Owner::Copy(at) {
                    &mut scan.copies
                } else {
                    &mut scan.former
                };
                (list, facts[at].fact.name(), facts[at].value, None)
            }
            Owner::Candidate(at) => {
                let found = &found[at];
                (
                    &mut scan.proposals,
                    &*found.claim.label,
                    &*found.value,
                    Some(found.origin()),
                )
            }
        };
        let refresh = matches!(owner, Owner::Copy(at) | Owner::Former(at) if facts[at].has_moved);
        let refresh = refresh.then(|| Command::refresh(id));
        let best = bids.iter().map(|bid| bid.score).max().unwrap_or(0);
        let is_dependency =
            matches!(owner, Owner::Candidate(at) if found[at].claim.kind == Kind::Version);
        let outdated = bids.iter().any(|bid| bid.outdated);
        list.push(Lead {
            id: id.to_owned(),
            value: value.to_owned(),
            confidence: if best >= SURE {
                Confidence::High
            } else {
                Confidence::Medium
            },
            origin,
            quotes: bids
                .iter()
                .map(|bid| quote(bid, &pages, &mentions))
                .collect(),
            commands: Vec::from_iter(refresh),
            places: Vec::new(),
            score: best + 2 * bids.len().min(6) as i32 + 40 * i32::from(outdated)
                - 12 * i32::from(is_dependency),
        });
    }
    for list in [&mut scan.former, &mut scan.copies, &mut scan.proposals] {
        list.sort_by_key(|lead| (lead.confidence != Confidence::High, Reverse(lead.score)));
    }
    // A workspace's packages at one version would otherwise fill the list.
    let mut versions = HashSet::default();
    scan.proposals.sort_by_cached_key(|lead| {
        lead.id.ends_with("version") && !versions.insert(lead.value.clone())
    });
    scan.more = scan.proposals.len().saturating_sub(options.limit);
    scan.proposals.truncate(options.limit);
    commands::name(&mut scan.proposals, facts);

    // In the order in which the documents will be edited.
    let mut planner = Planner::new(now.snapshot.repo, &pages, &mentions.all);
    if options.write {
        planner.plan(&mut scan.copies);
    }
    planner.plan(&mut scan.former);
    if !options.write {
        planner.plan(&mut scan.copies);
    }
    planner.plan(&mut scan.proposals);
    Ok(scan)
}

fn quote(bid: &Bid, pages: &[&Page], mentions: &Mentions) -> Quote {
    let mention = &mentions.all[bid.mention];
    let page = &pages[mention.page];
    Quote {
        path: page.path.clone(),
        line: mention.line,
        text: page.text[mention.span.clone()].to_owned(),
        outdated: bid.outdated,
        excerpt: page.excerpt(&mention.span),
        citable: false,
        mention: bid.mention,
    }
}
