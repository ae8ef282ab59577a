//! Facts and candidates compete for the documents' figures.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::claim::{self, Claim, Kind};
use super::known::Known;
use super::mention::Mention;
use super::pages::Page;
use super::score::{self, LIKELY, Mentions};
use super::sources::Found;

/// Who claims a figure: a fact or a candidate, by position. On equal scores the earlier wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Copy(usize),
    Former(usize),
    Candidate(usize),
}

#[derive(Clone, Copy)]
pub struct Bid {
    owner: Owner,
    pub mention: usize,
    pub score: i32,
    pub outdated: bool,
}

/// The figures that each owner has won, in the documents' order.
pub fn settle(
    facts: &[Known],
    found: &[Found],
    pages: &[Page],
    mentions: &Mentions,
) -> BTreeMap<Owner, Vec<Bid>> {
    let mut bids = Vec::new();
    for (at, fact) in facts.iter().enumerate().filter(|(_, fact)| fact.is_here) {
        bid_for_fact(at, fact, pages, mentions, &mut bids);
    }
    for (at, found) in found.iter().enumerate() {
        bid_for_candidate(at, found, pages, mentions, &mut bids);
    }
    winners(bids, &mentions.all)
}

fn bid_for_fact(at: usize, fact: &Known, pages: &[Page], mentions: &Mentions, bids: &mut Vec<Bid>) {
    let mut claims = vec![Claim::new(Kind::Setting, fact.fact.name(), fact.value)];
    let (kind, subject) = claim::classify(fact.key(), fact.value);
    claims.push(Claim::new(kind, subject, fact.value));
    let current = score::plain(&claims[0].value);
    let former = fact.former.iter().map(|value| (*value, Owner::Former(at)));
    for (value, owner) in former.chain([(fact.value, Owner::Copy(at))]) {
        let (value, outdated) = (claim::normal(value), owner == Owner::Former(at));
        if !claim::is_telling(&value) || outdated && score::plain(&value) == current {
            continue;
        }
        for mention in mentions.of(&value) {
            let (figure, page) = (&mentions.all[mention], &pages[mentions.all[mention].page]);
            let is_quoted = page.text[figure.span.end..].starts_with(['`', '"', '\'']);
            let path = &*page.path;
            let score = mentions.score_for_fact(&claims, mention, is_quoted);
            if score >= LIKELY
                && fact.source.path() != Some(path)
                && !fact.fact.is_uncited_last(path)
            {
                bids.push(Bid {
                    owner,
                    mention,
                    score,
                    outdated,
                });
            }
        }
    }
}

fn bid_for_candidate(
    at: usize,
    found: &Found,
    pages: &[Page],
    mentions: &Mentions,
    bids: &mut Vec<Bid>,
) {
    let folder = found.path.rfind('/').map(|end| &found.path[..=end]);
    // An old value beside the present one is a row in a table of versions.
    let is_beside_current = |old: &Mention| {
        let mut current = found.quoting.iter().map(|(at, _)| &mentions.all[*at]);
        current
            .any(|new| new.page == old.page && new.line.abs_diff(old.line) <= 5 && !new.cues.pinned)
    };
    for (places, outdated) in [(&found.quoting, false), (&found.contradicting, true)] {
        for &(mention, score) in places {
            let figure = &mentions.all[mention];
            let is_own_page =
                folder.is_some_and(|folder| pages[figure.page].path.starts_with(folder));
            if !(outdated && is_beside_current(figure)) {
                let score = score + 4 * i32::from(is_own_page);
                bids.push(Bid {
                    owner: Owner::Candidate(at),
                    mention,
                    score,
                    outdated,
                });
            }
        }
    }
}

/// Gives each figure to its best bid. A figure that is right for one claim is not reported as out
/// of date for another, unless that one fits it much better.
fn winners(mut bids: Vec<Bid>, mentions: &[Mention]) -> BTreeMap<Owner, Vec<Bid>> {
    // `12` and `12h` are one figure.
    let place = |bid: &Bid| (mentions[bid.mention].page, mentions[bid.mention].span.start);
    bids.sort_by_key(|bid| {
        (
            place(bid),
            Reverse(bid.score - 10 * i32::from(bid.outdated)),
            bid.owner,
        )
    });
    bids.dedup_by_key(|bid| place(bid));
    let mut won: BTreeMap<Owner, Vec<Bid>> = BTreeMap::new();
    for bid in bids {
        won.entry(bid.owner).or_default().push(bid);
    }
    won
}
