//! Steps in, occasions out. Only a window's worth of steps is ever held.

use std::collections::{BTreeMap, VecDeque};

use jiff::civil::Date;

use super::rate::Count;
use super::step::AgentStep;
use crate::policy::{Expectation, Order};

/// The arbitrary choices that change what counts as a step or a response.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Choices {
    pub collapse: bool,
    pub scoped_response: bool,
}

/// Transcripts with fewer occasions than each of these are left out, to see how much they matter.
pub(super) const TRANSCRIPT_MINIMUMS: [u64; 3] = [1, 5, 10];

/// One expectation's occasions, in enough detail for every view.
#[derive(Debug, Default, Clone)]
pub(super) struct Tally {
    /// By day, and by the steps to the nearest response if there is one within the horizon.
    occasions: BTreeMap<(Date, Option<usize>), u64>,
    pub by_minimum: [Count; TRANSCRIPT_MINIMUMS.len()],
    pub response_seen: bool,
}

/// Counts one transcript under one set of choices.
pub(super) struct Counter<'a> {
    choices: Choices,
    watches: Vec<Follower<'a>>,
    /// The latest step, which the next may yet join.
    open: Option<AgentStep>,
    steps: usize,
}

struct Follower<'a> {
    expectation: &'a Expectation,
    tally: Tally,
    last_response: Option<usize>,
    /// Triggers that a later response could still answer.
    waiting: VecDeque<(usize, Date)>,
}

/// The widest window that any view asks about.
pub(super) fn horizon(expectation: &Expectation) -> usize {
    expectation.within.saturating_mul(2).max(10)
}

impl<'a> Counter<'a> {
    pub fn new(expectations: &'a [Expectation], choices: Choices) -> Self {
        let watch = |expectation| Follower {
            expectation,
            tally: Tally::default(),
            last_response: None,
            waiting: VecDeque::new(),
        };
        Self {
            choices,
            watches: expectations.iter().map(watch).collect(),
            open: None,
            steps: 0,
        }
    }

    pub fn push(&mut self, step: AgentStep) {
        match &mut self.open {
            Some(open) if self.choices.collapse && open.tags == step.tags => {
                open.day = open.day.max(step.day);
                let both = open.in_scope.iter_mut().zip(step.in_scope);
                both.for_each(|(held, new)| *held |= new);
            }
            _ => {
                self.close();
                self.open = Some(step);
            }
        }
    }

    /// One tally for each expectation.
    pub fn finish(mut self) -> impl Iterator<Item = Tally> {
        self.close();
        self.watches.into_iter().map(Follower::finish)
    }

    fn close(&mut self) {
        let Some(step) = self.open.take() else { return };
        self.steps += 1;
        for (watch, in_scope) in self.watches.iter_mut().zip(&step.in_scope) {
            watch.see(&step, self.steps, *in_scope, self.choices);
        }
    }
}

impl Follower<'_> {
    fn see(&mut self, step: &AgentStep, now: usize, in_scope: bool, choices: Choices) {
        let rule = self.expectation;
        let has = |tag| step.tags.contains(&tag);
        let responds = has(rule.response) && (in_scope || !choices.scoped_response);
        let triggers = has(rule.trigger) && in_scope && step.day >= rule.since && !step.is_copy;
        let near = |then: usize| Some(now - then).filter(|steps| *steps <= horizon(rule));
        while let Some(&(then, day)) = self.waiting.front()
            && (responds || near(then).is_none())
        {
            self.tally.note(day, near(then));
            self.waiting.pop_front();
        }
        if triggers {
            match rule.order {
                _ if responds && answers_itself(step, rule) => self.tally.note(step.day, Some(0)),
                Order::Before => self.tally.note(step.day, self.last_response.and_then(near)),
                Order::After => self.waiting.push_back((now, step.day)),
            }
        }
        if responds {
            self.tally.response_seen = true;
            self.last_response = Some(now);
        }
    }

    fn finish(mut self) -> Tally {
        for (_, day) in self.waiting {
            self.tally.note(day, None);
        }
        let count = self.tally.within(self.expectation.within);
        let kept = |minimum| Some(count).filter(|count| count.occasions >= minimum);
        self.tally.by_minimum = TRANSCRIPT_MINIMUMS.map(|at| kept(at).unwrap_or_default());
        self.tally
    }
}

/// Whether one line holds trigger and response in the right order, as `make lint && git push` does.
fn answers_itself(step: &AgentStep, rule: &Expectation) -> bool {
    let first = |tag| step.parts.iter().position(|part| part.contains(&tag));
    let last = |tag| step.parts.iter().rposition(|part| part.contains(&tag));
    match rule.order {
        Order::Before => first(rule.response) < first(rule.trigger),
        Order::After => last(rule.response) > last(rule.trigger),
    }
}

impl Tally {
    fn note(&mut self, day: Date, steps: Option<usize>) {
        *self.occasions.entry((day, steps)).or_default() += 1;
    }

    pub fn absorb(&mut self, other: Self) {
        for (key, count) in other.occasions {
            *self.occasions.entry(key).or_default() += count;
        }
        let both = self.by_minimum.iter_mut().zip(other.by_minimum);
        both.for_each(|(held, new)| *held += new);
        self.response_seen |= other.response_seen;
    }

    pub fn by_day(&self, window: usize) -> BTreeMap<Date, Count> {
        let mut days = BTreeMap::<Date, Count>::new();
        for (&(day, steps), &occasions) in &self.occasions {
            let count = days.entry(day).or_default();
            count.occasions += occasions;
            if steps.is_some_and(|steps| steps <= window) {
                count.followed += occasions;
            }
        }
        days
    }

    pub fn within(&self, window: usize) -> Count {
        let mut total = Count::default();
        self.by_day(window)
            .into_values()
            .for_each(|day| total += day);
        total
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Policy;

    /// The definition, with every step in memory.
    fn by_definition(
        steps: &[AgentStep],
        rule: &Expectation,
        choices: Choices,
        window: usize,
    ) -> Count {
        let runs: Vec<_> = steps
            .chunk_by(|a, b| choices.collapse && a.tags == b.tags)
            .collect();
        let scoped = |run: &[AgentStep]| run.iter().any(|step| step.in_scope[0]);
        let mut count = Count::default();
        for (at, run) in runs.iter().enumerate() {
            let recent = run.iter().any(|step| step.day >= rule.since);
            if *run[0].tags == [rule.trigger] && scoped(run) && recent {
                let near = match rule.order {
                    Order::Before => &runs[at.saturating_sub(window)..at],
                    Order::After => &runs[at + 1..runs.len().min(at + 1 + window)],
                };
                let responds = |run: &&[AgentStep]| {
                    *run[0].tags == [rule.response] && (scoped(run) || !choices.scoped_response)
                };
                count.occasions += 1;
                count.followed += u64::from(near.iter().any(responds));
            }
        }
        count
    }

    #[test]
    fn counting_as_a_stream_agrees_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(5);
        for order in ["after", "before"] {
            let text = format!(
                "expect test {order} search within 3 since 2026-07-02 name a because \"x\""
            );
            let policy = Policy::check(&text).unwrap();
            let rules = policy.settled().unwrap();
            let tags =
                ["test", "search", "search", "shell", "git-add"].map(|t| rules.tag(t).unwrap());
            for _ in 0..200 {
                let step = |at: i8| AgentStep {
                    day: jiff::civil::date(2026, 7, 1 + at / 10),
                    tags: [tags[random.usize(..tags.len())]].into(),
                    parts: [].into(),
                    in_scope: vec![random.bool()],
                    is_copy: false,
                };
                let steps: Vec<_> = (0..60).map(step).collect();
                let choices = Choices {
                    collapse: random.bool(),
                    scoped_response: random.bool(),
                };
                let mut counter = Counter::new(rules.expectations(), choices);
                steps.iter().for_each(|step| counter.push(step.clone()));
                let tally = counter.finish().next().unwrap();
                let rule = &rules.expectations()[0];
                for window in [1, 3, horizon(rule)] {
                    assert_eq!(
                        tally.within(window),
                        by_definition(&steps, rule, choices, window)
                    );
                }
            }
        }
    }
}
