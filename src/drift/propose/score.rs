//! How likely it is that a figure in a document is a claim's value and no coincidence.

use compact_str::CompactString;
use foldhash::HashMap;

use super::claim::{Claim, Kind};
use super::mention::Mention;
use crate::drift::words::{Name, hash};

/// Below this nothing is reported.
pub const LIKELY: i32 = 60;
pub const SURE: i32 = 80;

/// A value that is this common picks nothing out, and would make the scan quadratic.
const CROWD: usize = 2000;

const PRICES: [&str; 4] = ["price", "rate", "cost", "fee"];

/// Every document's figures, by value and by the words around them.
pub struct Mentions {
    pub all: Vec<Mention>,
    by_value: HashMap<CompactString, Vec<usize>>,
    /// What the project calls itself.
    project: Vec<Name>,
}

impl Mentions {
    pub fn new(all: Vec<Mention>, project: Vec<Name>) -> Self {
        let mut by_value: HashMap<_, Vec<_>> = HashMap::default();
        for (at, mention) in all
            .iter()
            .enumerate()
            .filter(|(_, mention)| !mention.cues.past)
        {
            by_value
                .entry(plain(&mention.value).into())
                .or_default()
                .push(at);
        }
        Self {
            all,
            by_value,
            project,
        }
    }

    /// The figures that equal `value`.
    pub fn of(&self, value: &str) -> impl Iterator<Item = usize> + '_ {
        self.by_value
            .get(plain(value))
            .into_iter()
            .flatten()
            .copied()
            .take(CROWD)
    }

    /// The figures that quote the claim, each with its score.
    pub fn quoting(&self, claim: &Claim) -> Vec<(usize, i32)> {
        let scored = self.of(&claim.value).map(|at| (at, self.score(claim, at)));
        scored.filter(|(_, score)| *score >= LIKELY).collect()
    }

    /// Someone has said that this value matters, so less will do, and a rare one needs no name.
    pub fn score_for_fact(&self, claims: &[Claim], at: usize, is_quoted: bool) -> i32 {
        let value = &*self.all[at].value;
        let named = claims
            .iter()
            .map(|claim| self.score(claim, at))
            .max()
            .unwrap_or(0);
        // A value such as `public` or `text` is also just a word.
        if value.chars().all(|c| c.is_lowercase()) || value.chars().all(|c| c.is_uppercase()) {
            return if is_quoted && self.all[at].cues.default {
                named
            } else {
                0
            };
        }
        let is_rare = match value.parse::<u64>() {
            Ok(number) => rarity(value) >= 20 && !number.is_power_of_two(),
            Err(_) if value.contains(|c: char| c.is_ascii_digit()) => rarity(value) >= 20,
            // A word that is everywhere is the project's vocabulary, and no copy.
            Err(_) => rarity(value) >= 20 && self.of(value).nth(10).is_none(),
        };
        let needs_name = claims.iter().any(|claim| claim.kind == Kind::Toolchain);
        let bonus = if value.len() > 2 { 16 } else { 4 };
        (named + bonus).max(if is_rare && !needs_name { LIKELY } else { 0 })
    }

    fn score(&self, claim: &Claim, at: usize) -> i32 {
        let mention = &self.all[at];
        let (cues, name) = (mention.cues, &claim.name);
        let points = |earned: bool, points: i32| if earned { points } else { 0 };
        let rarity = rarity(&mention.value);
        let score = match claim.kind {
            Kind::Release
                if self
                    .project
                    .iter()
                    .any(|name| name.is_whole_in(&mention.lead)) =>
            {
                46 + rarity + points(cues.pinned, 18)
            }
            Kind::Release
                if self
                    .project
                    .iter()
                    .any(|name| name.is_whole_in(&mention.near)) =>
            {
                44 + rarity
            }
            Kind::Release => 30 + rarity + points(mention.lead.has(hash("version")), 10),
            Kind::Toolchain if name.is_whole_in(&mention.lead) => {
                50 + rarity / 2
                    + points(cues.required, 24)
                    + points(cues.required && cues.front, 12)
                    - points(cues.in_code && !cues.front, 30)
            }
            Kind::Toolchain if name.is_whole_in(&mention.near) && !cues.in_code => {
                26 + rarity + points(cues.required, 20)
            }
            Kind::Version if name.is_whole_in(&mention.lead) => {
                38 + rarity + points(cues.required && !cues.in_code, 10)
            }
            Kind::Version if name.is_whole_in(&mention.near) => {
                36 + rarity + points(cues.pinned, 4)
            }
            Kind::Toolchain | Kind::Version => 0,
            Kind::Setting => {
                let bags = [&mention.near, &mention.title];
                let (found, all) = (name.found_in(&bags), name.words.len());
                // An entry about one option says nothing of another, however alike their names are.
                let is_about_another = mention.subject.words.len() > 1
                    && !mention.subject.words.ends_with(&name.words)
                    && !name.words.ends_with(&mention.subject.words);
                if is_about_another
                    || claim.qualifier.found_in(&bags) == 0 && !claim.qualifier.words.is_empty()
                {
                    return 0;
                }
                let spelled = bags.iter().any(|bag| name.is_spelled_in(bag));
                // The sign says what a sum of money is, as well as any word.
                let is_price = cues.money && PRICES.iter().any(|it| name.words.contains(&hash(it)));
                let naming = match found {
                    0 if is_price => 30,
                    0 => return 0,
                    1 if all == 1 => 30,
                    _ if found == all => 40 + points(spelled, 12),
                    2.. if found * 3 >= all * 2 => 28,
                    _ if found * 2 >= all => 14,
                    _ => 0,
                };
                let cue = if cues.default {
                    26
                } else {
                    points(cues.limit && !cues.in_code, 14)
                };
                let is_beside = name.is_whole_in(&mention.lead)
                    || mention.unit.is_some_and(|unit| name.words.contains(&unit));
                let is_its_entry =
                    claim.key.words.len() > 1 && mention.subject.words == claim.key.words;
                naming
                    + cue
                    + rarity
                    + points(is_beside, 6)
                    + points(is_price, 12)
                    + points(is_its_entry, 8)
                    - points(cues.in_code && !cues.default, 25)
                    - points(cues.example && !cues.default, 25)
            }
        };
        score + claim.standing
    }
}

/// `1.90.0` and `1.90` are one version.
pub fn plain(value: &str) -> &str {
    value
        .strip_suffix(".0")
        .filter(|short| short.matches('.').count() == 1)
        .unwrap_or(value)
}

/// How unlikely a value is to turn up by chance.
fn rarity(value: &str) -> i32 {
    if let (true, Ok(number)) = (value.contains('e'), value.parse::<f64>()) {
        return rarity(&number.to_string());
    }
    let digits = value.chars().filter(char::is_ascii_digit).count();
    let significant = value.trim_end_matches('0').len();
    match (value.matches('.').count(), value.parse::<f64>()) {
        (2, _) if digits > 0 => 24,
        (1, Ok(_)) if digits > 2 => 20,
        (1, Ok(_)) => 8,
        (_, Ok(year)) if (1990.0..2100.0).contains(&year) => 4,
        (_, Ok(_)) if significant > 3 => 20,
        (_, Ok(_)) if digits > 3 || significant > 2 => 12,
        (_, Ok(_)) if digits > 1 => 4,
        (_, Ok(_)) => -4,
        _ if value.len() > 11 => 20,
        _ => 8,
    }
}
