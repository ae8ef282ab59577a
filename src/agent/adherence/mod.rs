//! How often each `expect` of the policy held in agents' transcripts.

mod count;
mod rate;
mod report;
mod step;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use count::Choices;
pub use rate::{MINIMUM_SAMPLE, Rate};
pub use report::{ActionCount, AdherenceReport, Habit, HabitStatus, Sensitivity};

use super::transcript::{self, Coverage};
use crate::Result;
use crate::error::Context;
use crate::policy::{Ruleset, Tag};
use crate::text::visible;
use count::{Counter, Tally};
use step::Steps;

/// Each holds a line in memory, so their number bounds the total.
const MOST_READERS: usize = 4;
const SAMPLE_PATHS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub struct AdherenceOptions<'a> {
    pub transcripts: &'a Path,
    /// What the transcripts' paths are made relative to.
    pub root: Option<&'a Path>,
    pub subagents: bool,
    pub choices: Choices,
    pub views: Views,
}

/// What is wanted beyond the table.
#[derive(Debug, Default, Clone, Copy)]
pub struct Views {
    pub curve: bool,
    pub last_days: Option<usize>,
    pub sensitivity: bool,
    pub actions: bool,
}

#[derive(Default)]
struct Totals {
    coverage: Coverage,
    /// By the place of the variant and of the expectation.
    tallies: BTreeMap<(usize, usize), Tally>,
    uses: BTreeMap<Tag, Uses>,
}

#[derive(Default)]
struct Uses {
    calls: u64,
    paths: BTreeSet<String>,
}

/// `blocks` are the guard's, by rule. They are shown beside the rates and never enter one.
pub fn measure(
    rules: &Ruleset,
    options: AdherenceOptions,
    blocks: BTreeMap<String, u64>,
) -> Result<AdherenceReport> {
    let mut totals = Totals::default();
    let folder = options.transcripts;
    let files = transcript::files(folder, options.subagents, &mut totals.coverage)
        .context(|| format!("cannot read {}", visible(&folder.to_string_lossy())))
        .map_err(|error| {
            error.with_help("name the folder of transcripts with --transcripts DIR")
        })?;

    let next = AtomicUsize::new(0);
    let stage = crate::progress::Stage::new("reading transcripts", files.len());
    let reader = || {
        let mut totals = Totals::default();
        while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            stage.tick();
            totals.absorb(read(file, rules, &options));
        }
        totals
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let count = cores.min(MOST_READERS).min(files.len());
        let readers: Vec<_> = (0..count).map(|_| scope.spawn(reader)).collect();
        for reader in readers {
            totals.absorb(
                reader
                    .join()
                    .unwrap_or_else(|p| std::panic::resume_unwind(p)),
            );
        }
    });
    Ok(report::build(rules, &options, totals, blocks))
}

impl AdherenceOptions<'_> {
    /// The choices as made; for the sensitivity view, then each of the two reversed.
    fn variants(&self) -> Vec<Choices> {
        let mut variants = vec![self.choices; if self.views.sensitivity { 3 } else { 1 }];
        if let [_, collapsing, scope] = &mut variants[..] {
            collapsing.collapse ^= true;
            scope.scoped_response ^= true;
        }
        variants
    }
}

fn read(file: &Path, rules: &Ruleset, options: &AdherenceOptions) -> Totals {
    let counter = |choices| Counter::new(rules.expectations(), choices);
    let mut counters: Vec<_> = options.variants().into_iter().map(counter).collect();
    let mut totals = Totals::default();
    let mut steps = Steps::new(rules);
    totals.coverage = transcript::read(file, options.root, options.subagents, |day, call| {
        let Some(step) = steps.of(day, call) else {
            return;
        };
        if options.views.actions {
            for tag in step.tags.iter() {
                let uses = totals.uses.entry(*tag).or_default();
                uses.add(1, call.path().map(str::to_owned));
            }
        }
        let copies = std::iter::repeat_n(step, counters.len());
        let pairs = counters.iter_mut().zip(copies);
        pairs.for_each(|(counter, step)| counter.push(step));
    });
    for (variant, counter) in counters.into_iter().enumerate() {
        let tallies = counter.finish().enumerate();
        let keyed = tallies.map(|(rule, tally)| ((variant, rule), tally));
        totals.tallies.extend(keyed);
    }
    totals
}

impl Totals {
    fn absorb(&mut self, other: Self) {
        self.coverage += other.coverage;
        for (key, tally) in other.tallies {
            self.tallies.entry(key).or_default().absorb(tally);
        }
        for (tag, uses) in other.uses {
            self.uses
                .entry(tag)
                .or_default()
                .add(uses.calls, uses.paths);
        }
    }
}

impl Uses {
    /// The samples are the first in order, so that they do not depend on which file came first.
    fn add(&mut self, calls: u64, paths: impl IntoIterator<Item = String>) {
        self.calls += calls;
        self.paths.extend(paths);
        while self.paths.len() > SAMPLE_PATHS {
            self.paths.pop_last();
        }
    }
}
