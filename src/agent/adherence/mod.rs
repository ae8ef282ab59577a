//! How often each `expect` of the policy held in agents' transcripts.

mod count;
mod coverage;
mod folders;
mod rate;
mod report;
mod step;
mod transcript;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

pub use count::Choices;
pub use coverage::Coverage;
pub use folders::default_folders;
pub use rate::{MINIMUM_SAMPLE, Rate};
pub use report::{ActionCount, AdherenceReport, Habit, HabitStatus, Sensitivity};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::Result;
use crate::error::Context;
use crate::policy::{Ruleset, Tag};
use crate::text::visible;
use count::{Counter, Tally};
use step::Steps;
use transcript::PastCall;

/// Each holds a line in memory, so their number bounds the total.
const MOST_READERS: usize = 4;
const SAMPLE_PATHS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub struct AdherenceOptions<'a> {
    pub transcripts: &'a [PathBuf],
    /// What the transcripts' paths are made relative to: the first that holds one.
    pub roots: &'a [PathBuf],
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
    let mut files = Vec::new();
    for folder in options.transcripts {
        let found = transcript::files(folder, options.subagents, &mut totals.coverage)
            .context(|| format!("cannot read {}", visible(&folder.to_string_lossy())));
        files.extend(found.map_err(|error| {
            error.with_help("name the folder of transcripts with --transcripts DIR")
        })?);
    }
    // Of a transcript and its copy, the longer is the one that counts the calls that they share.
    files.sort_by_cached_key(|file| {
        (
            std::cmp::Reverse(file.metadata().map_or(0, |it| it.len())),
            file.clone(),
        )
    });

    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let readers = rayon::ThreadPoolBuilder::new().num_threads(cores.min(MOST_READERS));
    let readers = readers.build().context(|| "cannot start threads")?;
    for part in readers.install(|| read_all(&files, rules, &options)) {
        totals.absorb(part);
    }
    Ok(report::build(rules, &options, totals, blocks))
}

/// The totals of each transcript, or of each family of those that share calls.
fn read_all(files: &[PathBuf], rules: &Ruleset, options: &AdherenceOptions) -> Vec<Totals> {
    // A copy starts with a call of its original. Holding only each file's first id keeps memory small.
    let first_ids: Vec<_> = (files.par_iter().map(|it| transcript::first_id(it))).collect();
    let mut starts: HashMap<u64, Vec<usize>> = HashMap::default();
    for (at, id) in first_ids.into_iter().enumerate() {
        if let Some(id) = id {
            starts.entry(id).or_default().push(at);
        }
    }
    let stage = crate::progress::Stage::new("reading transcripts", files.len());
    let read_apart = |file: &PathBuf| {
        stage.tick();
        let mut copies: Vec<usize> = Vec::new();
        let totals = read(file, rules, options, |past| {
            copies.extend(past.id.and_then(|id| starts.get(&id)).into_iter().flatten());
            true
        });
        (totals, copies)
    };
    let read_together = |family: Vec<usize>| {
        let (mut totals, mut seen) = (Totals::default(), HashSet::default());
        let hasher = foldhash::quality::FixedState::default();
        for at in family {
            totals.absorb(read(&files[at], rules, options, |past| {
                (past.id).is_none_or(|id| seen.insert(hasher.hash_one((id, &past.call))))
            }));
        }
        totals
    };
    let (mut apart, copies): (Vec<_>, Vec<_>) = files.par_iter().map(read_apart).unzip();
    let (alone, related): (Vec<_>, Vec<_>) =
        families(&copies).into_iter().partition(|it| it.len() == 1);
    let mut all: Vec<_> = related.into_par_iter().map(read_together).collect();
    all.extend(alone.iter().map(|it| std::mem::take(&mut apart[it[0]])));
    all
}

/// The places of the files that share calls, given the copies of each file.
fn families(copies: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut parents: Vec<usize> = (0..copies.len()).collect();
    let eldest = |parents: &[usize], mut at: usize| {
        while parents[at] != at {
            at = parents[at];
        }
        at
    };
    for (file, copies) in copies.iter().enumerate() {
        for copy in copies {
            let (one, two) = (eldest(&parents, file), eldest(&parents, *copy));
            parents[one.max(two)] = one.min(two);
        }
    }
    let mut families: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..copies.len()).for_each(|at| families.entry(eldest(&parents, at)).or_default().push(at));
    families.into_values().collect()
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

/// A call that `is_new` rejects was counted in another transcript. It can still be a response here.
fn read(
    file: &Path,
    rules: &Ruleset,
    options: &AdherenceOptions,
    mut is_new: impl FnMut(&PastCall) -> bool,
) -> Totals {
    let counter = |choices| Counter::new(rules.expectations(), choices);
    let mut counters: Vec<_> = options.variants().into_iter().map(counter).collect();
    let mut totals = Totals::default();
    let mut steps = Steps::new(rules);
    let coverage = transcript::read(file, options.roots, options.subagents, |past| {
        let (is_new, call) = (is_new(&past), &past.call);
        if is_new {
            totals.coverage.count_call(past.day);
        }
        let Some(mut step) = steps.of(past.day, call) else {
            return;
        };
        step.is_copy = !is_new;
        if options.views.actions && is_new {
            for tag in step.tags.iter() {
                let uses = totals.uses.entry(*tag).or_default();
                uses.add(1, call.path().map(str::to_owned));
            }
        }
        let copies = std::iter::repeat_n(step, counters.len());
        let pairs = counters.iter_mut().zip(copies);
        pairs.for_each(|(counter, step)| counter.push(step));
    });
    totals.coverage += coverage;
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
