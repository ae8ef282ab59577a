//! The measurement as typed views. Serialised, it is the output of `adherence --json`.
//!
//! Only [`ActionCount::sample_paths`] holds text from a transcript.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::Serialize;

use super::Coverage;
use super::count::{TRANSCRIPT_MINIMUMS, Tally, horizon};
use super::rate::{Rate, rounded};
use super::{AdherenceOptions, Choices, Totals, Views};
use crate::policy::{Expectation, Order, Ruleset};
use crate::record::Observation;

const MOST_CURVE_POINTS: usize = 40;

#[derive(Debug, Serialize)]
pub struct AdherenceReport {
    version: u32,
    pub rules: Vec<Habit>,
    pub transcripts: Coverage,
    pub collapse: bool,
    pub scoped_response: bool,
    pub subagents: bool,
    pub guard_blocks: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<Vec<ActionCount>>,
}

#[derive(Debug, Serialize)]
pub struct Habit {
    pub name: String,
    #[serde(flatten)]
    pub rate: Rate,
    pub status: HabitStatus,
    /// Such as "test after write-code within 6".
    pub expects: String,
    pub because: String,
    pub window: usize,
    pub since: Date,
    /// The days of the first and the last occasion.
    pub dates: Option<[Date; 2]>,
    pub min: Option<f64>,
    pub caveat: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub curve: Option<Vec<Window>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_day: Option<Vec<Day>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensitivity: Option<Vec<Sensitivity>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HabitStatus {
    Measured,
    UnderMin,
    NoOccasions,
    ResponseNeverSeen,
}

#[derive(Debug, Serialize)]
pub struct Window {
    pub window: usize,
    #[serde(flatten)]
    pub rate: Rate,
}

#[derive(Debug, Serialize)]
pub struct Day {
    pub day: Date,
    #[serde(flatten)]
    pub rate: Rate,
}

/// What the rate would be had one choice been made otherwise.
#[derive(Debug, Serialize)]
pub struct Sensitivity {
    pub choice: &'static str,
    /// From the lowest rate to the highest, in percentage points.
    pub spread: Option<f64>,
    pub settings: Vec<Variation>,
}

#[derive(Debug, Serialize)]
pub struct Variation {
    pub setting: String,
    #[serde(flatten)]
    pub rate: Rate,
}

#[derive(Debug, Serialize)]
pub struct ActionCount {
    pub tag: String,
    pub calls: u64,
    pub sample_paths: Vec<String>,
}

impl AdherenceReport {
    /// Each rate that is known, with all that is needed to read it rightly.
    pub fn observations(&self) -> Vec<Observation> {
        let choices = [
            (!self.collapse, " --no-collapse"),
            (self.scoped_response, " --scoped-response"),
            (self.subagents, " --subagents"),
        ];
        let flags: String = choices
            .iter()
            .filter(|(made, _)| *made)
            .map(|(_, flag)| *flag)
            .collect();
        let observation = |habit: &Habit| {
            let Rate {
                occasions,
                followed,
                anecdote,
                ..
            } = habit.rate;
            let (rate, [low, high], [first, last]) =
                (habit.rate.rate?, habit.rate.interval?, habit.dates?);
            let mut method = format!(
                "git fact adherence{flags} --record: the percentage of {} steps, since {}; \
                 {followed} of {occasions} occasions from {first} to {last}; \
                 95% interval {low} to {high}",
                habit.expects, habit.since
            );
            method.extend(anecdote.then_some("; an anecdote"));
            method.extend(
                habit
                    .caveat
                    .iter()
                    .map(|caveat| format!("; caveat: {caveat}")),
            );
            Some(Observation {
                name: format!("adherence/{}", habit.name),
                value: rate.to_string(),
                label: "agent transcripts",
                method,
            })
        };
        self.rules.iter().filter_map(observation).collect()
    }
}

pub(super) fn build(
    rules: &Ruleset,
    options: &AdherenceOptions,
    mut totals: Totals,
    guard_blocks: BTreeMap<String, u64>,
) -> AdherenceReport {
    let habits = rules.expectations().iter().enumerate().map(|(at, rule)| {
        let variants = options.variants().into_iter().enumerate();
        let mut take = |variant| totals.tallies.remove(&(variant, at)).unwrap_or_default();
        let tallies: Vec<_> = variants.map(|(n, choices)| (choices, take(n))).collect();
        habit(rules, rule, &tallies, options.views)
    });
    let habits = habits.collect();
    let actions = totals.uses.into_iter().map(|(tag, uses)| ActionCount {
        tag: rules.tag_name(tag).to_owned(),
        calls: uses.calls,
        sample_paths: uses.paths.into_iter().collect(),
    });
    let mut actions: Vec<_> = actions.collect();
    actions.sort_by_key(|action| std::cmp::Reverse(action.calls));
    AdherenceReport {
        version: 1,
        rules: habits,
        transcripts: totals.coverage,
        collapse: options.choices.collapse,
        scoped_response: options.choices.scoped_response,
        subagents: options.subagents,
        guard_blocks,
        actions: options.views.actions.then_some(actions),
    }
}

/// The first of `tallies` is under the choices as made.
fn habit(rules: &Ruleset, rule: &Expectation, tallies: &[(Choices, Tally)], views: Views) -> Habit {
    let tally = &tallies[0].1;
    let rate = rate_within(tally, rule.within);
    let days = tally.by_day(rule.within);
    let dates = days.keys().next().zip(days.keys().next_back());
    Habit {
        name: rule.name.clone(),
        rate,
        status: match rule.min {
            _ if rate.occasions == 0 => HabitStatus::NoOccasions,
            Some(min) if rate.is_under(min) => HabitStatus::UnderMin,
            _ if !tally.response_seen => HabitStatus::ResponseNeverSeen,
            _ => HabitStatus::Measured,
        },
        expects: spelled(rules, rule),
        because: rule.because.clone(),
        window: rule.within,
        since: rule.since,
        dates: dates.map(|(first, last)| [*first, *last]),
        min: rule.min,
        caveat: rule.caveat.clone(),
        curve: views.curve.then(|| curve(rule, tally)),
        by_day: views.last_days.map(|wanted| {
            let last = days.iter().skip(days.len().saturating_sub(wanted));
            let day = |(day, count): (&Date, &super::rate::Count)| Day {
                day: *day,
                rate: count.rate(tally.response_seen),
            };
            last.map(day).collect()
        }),
        sensitivity: sensitivities(rule, tallies),
    }
}

fn rate_within(tally: &Tally, window: usize) -> Rate {
    tally.within(window).rate(tally.response_seen)
}

fn spelled(rules: &Ruleset, rule: &Expectation) -> String {
    let order = match rule.order {
        Order::After => "after",
        Order::Before => "before",
    };
    let (response, trigger) = (rules.tag_name(rule.response), rules.tag_name(rule.trigger));
    let scope = rule.scope.as_ref();
    let scope = scope.map_or_else(String::new, |glob| format!(" in {}", glob.source()));
    format!("{response} {order} {trigger}{scope} within {}", rule.within)
}

fn curve(rule: &Expectation, tally: &Tally) -> Vec<Window> {
    let widest = horizon(rule);
    let stride = widest.div_ceil(MOST_CURVE_POINTS);
    let windows = (1..=widest).step_by(stride).chain([rule.within]);
    let point = |window| Window {
        window,
        rate: rate_within(tally, window),
    };
    let windows = std::collections::BTreeSet::from_iter(windows);
    windows.into_iter().map(point).collect()
}

fn sensitivities(rule: &Expectation, tallies: &[(Choices, Tally)]) -> Option<Vec<Sensitivity>> {
    let [chosen, other_collapsing, other_scope] = tallies else {
        return None;
    };
    let tally = &chosen.1;
    let mut windows = vec![
        rule.within.div_ceil(2),
        rule.within,
        rule.within.saturating_mul(2),
    ];
    windows.dedup();
    let windows = windows.into_iter();
    let windows = windows.map(|window| (format!("within {window}"), rate_within(tally, window)));
    let collapsing = [chosen, other_collapsing].map(|(choices, tally)| {
        let word = if choices.collapse { "on" } else { "off" };
        (word.to_owned(), rate_within(tally, rule.within))
    });
    let scope = [chosen, other_scope].map(|(choices, tally)| {
        let word = if choices.scoped_response {
            "scoped"
        } else {
            "anywhere"
        };
        (word.to_owned(), rate_within(tally, rule.within))
    });
    let samples = TRANSCRIPT_MINIMUMS.iter().zip(tally.by_minimum);
    let samples = samples.map(|(minimum, count)| {
        (
            format!("{minimum} a transcript"),
            count.rate(tally.response_seen),
        )
    });
    Some(vec![
        sensitivity("window", windows),
        sensitivity("collapsing", collapsing),
        sensitivity("response scope", scope),
        sensitivity("minimum sample", samples),
    ])
}

fn sensitivity(
    choice: &'static str,
    rates: impl IntoIterator<Item = (String, Rate)>,
) -> Sensitivity {
    let settings = rates
        .into_iter()
        .map(|(setting, rate)| Variation { setting, rate });
    let settings: Vec<_> = settings.collect();
    let known = || settings.iter().filter_map(|setting| setting.rate.rate);
    let ends = known().reduce(f64::max).zip(known().reduce(f64::min));
    Sensitivity {
        choice,
        spread: ends.map(|(highest, lowest)| rounded(highest - lowest)),
        settings,
    }
}
