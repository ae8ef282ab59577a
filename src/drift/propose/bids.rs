//! Facts and candidates compete for the documents' figures.

use std::cmp::Reverse;
use std::collections::btree_map::{BTreeMap, Entry};

use super::claim::{self, Claim, Kind};
use super::known::Known;
use super::mention::Mention;
use super::score::{self, LIKELY, Mentions, SURE};
use super::sources::Found;
use crate::Result;
use crate::drift::page::Page;
use crate::drift::words::{Bag, Name};

/// Scores that differ by no more than this say nothing of which source is meant.
const CLOSE: i32 = 12;
/// What one more folder in a path takes off a score.
const DRAW: i32 = 1;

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
    pages: &[&Page],
    mentions: &Mentions,
    following: &dyn Fn(&Found, &Page) -> Result<i32>,
) -> Result<BTreeMap<Owner, Vec<Bid>>> {
    let mut bids = Vec::new();
    for (at, fact) in facts.iter().enumerate().filter(|(_, fact)| fact.is_here) {
        bid_for_fact(at, fact, pages, mentions, &mut bids);
    }
    for (at, found) in found.iter().enumerate() {
        bid_for_candidate(at, found, pages, mentions, &mut bids);
    }
    // Where the wording cannot tell two sources apart, history may.
    bids.sort_by_key(|bid| (bid.mention, Reverse(bid.score)));
    let mut known = BTreeMap::new();
    for rivals in bids.chunk_by_mut(|one, two| one.mention == two.mention) {
        let close = rivals
            .iter()
            .take(4)
            .take_while(|bid| bid.score + CLOSE >= rivals[0].score)
            .count();
        for bid in rivals
            .iter_mut()
            .take(close)
            .filter(|bid| close > 1 && !bid.outdated)
        {
            let (Owner::Candidate(at), page) = (bid.owner, mentions.all[bid.mention].page) else {
                continue;
            };
            let sign = match known.entry((at, page)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => *entry.insert(following(&found[at], pages[page])?),
            };
            bid.score += sign * (CLOSE + 1);
        }
    }
    let mut won = winners(without_draws(bids, found), &mentions.all);
    for (owner, bids) in &mut won {
        // Many things have a `level`. If one entry is about it, the others are about those.
        let Owner::Candidate(at) = *owner else {
            continue;
        };
        let name = &found[at].claim.name.words;
        let is_entry = |bid: &Bid| mentions.all[bid.mention].subject.words == *name;
        if name.len() == 1 && found[at].claim.kind == Kind::Setting && bids.iter().any(is_entry) {
            bids.retain(|bid| bid.outdated || is_entry(bid));
        }
    }
    Ok(won)
}

/// Drops the figures that settings in two files fit equally well. To pick one would be a guess.
fn without_draws(mut bids: Vec<Bid>, found: &[Found]) -> Vec<Bid> {
    let file = |bid: &Bid| match bid.owner {
        Owner::Candidate(at) if !bid.outdated && found[at].claim.kind == Kind::Setting => {
            Some(&found[at].path)
        }
        _ => None,
    };
    bids.sort_by_key(|bid| (bid.mention, Reverse(bid.score), bid.owner));
    let is_draw = |rivals: &[Bid]| {
        let mut level = rivals
            .iter()
            .take_while(|it| it.score + DRAW >= rivals[0].score);
        file(&rivals[0]).is_some_and(|best| level.any(|it| file(it).is_some_and(|it| it != best)))
    };
    let by_figure = bids.chunk_by(|one, two| one.mention == two.mention);
    by_figure
        .filter(|rivals| !is_draw(rivals))
        .flatten()
        .copied()
        .collect()
}

fn bid_for_fact(
    at: usize,
    fact: &Known,
    pages: &[&Page],
    mentions: &Mentions,
    bids: &mut Vec<Bid>,
) {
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
    pages: &[&Page],
    mentions: &Mentions,
    bids: &mut Vec<Bid>,
) {
    let folder = found.path.rfind('/').map(|end| &found.path[..=end]);
    let home = Name::of(found.path.rsplit('/').nth(1).unwrap_or_default());
    let bid = |mention, score, outdated| Bid {
        owner: Owner::Candidate(at),
        mention,
        score,
        outdated,
    };
    bids.extend(
        found
            .outdated
            .iter()
            .map(|mention| bid(*mention, SURE, true)),
    );
    for &(mention, score) in &found.quoting {
        let path = &pages[mentions.all[mention].page].path;
        let is_own_page = folder.is_some_and(|folder| path.starts_with(folder));
        // A script's or a subproject's toolchain is not the project's.
        if is_own_page || folder.is_none() || found.claim.kind != Kind::Toolchain {
            // `aws.md` and a section on AWS are about `provider/aws/`.
            let is_named = !home.words.is_empty()
                && home.found_in(&[&Bag::of(path), &mentions.all[mention].title]) > 0;
            let nearness = CLOSE * i32::from(is_own_page) + 4 * i32::from(is_named);
            bids.push(bid(mention, score + nearness, false));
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
