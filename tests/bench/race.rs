//! Times commands in turns, so that a busy machine slows them all alike.

use std::fs::File;
use std::process::Stdio;
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::workload::Scratch;

pub struct Entrant<'a> {
    repo: &'a Scratch,
    line: String,
    input: Option<String>,
    /// Runs before each turn, off the clock.
    prepare: Box<dyn Fn() + 'a>,
    times: Vec<Duration>,
    peak: u64,
}

impl<'a> Entrant<'a> {
    pub fn new(repo: &'a Scratch, line: &str) -> Self {
        Self {
            repo,
            line: line.to_owned(),
            input: None,
            prepare: Box::new(|| ()),
            times: Vec::new(),
            peak: 0,
        }
    }

    pub fn after(self, prepare: impl Fn() + 'a) -> Self {
        Self {
            prepare: Box::new(prepare),
            ..self
        }
    }

    pub fn fed(self, file: &str) -> Self {
        Self {
            input: Some(file.to_owned()),
            ..self
        }
    }

    fn turn(&mut self) {
        (self.prepare)();
        let mut words = self.line.split(' ');
        let mut command = self.repo.command(words.next().unwrap());
        let input = self.input.as_ref().map_or(Stdio::null(), |file| {
            File::open(self.repo.path.join(file)).unwrap().into()
        });
        command
            .args(words)
            .stdin(input)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let started = Instant::now();
        let ended = command.spawn().and_then(Wait4::wait4).unwrap();
        self.times.push(started.elapsed());
        // A refusal is quick, and would make a fine figure.
        assert!(
            matches!(ended.status.code(), Some(0 | 1)),
            "{}: {}",
            self.line,
            ended.status
        );
        self.peak = self.peak.max(ended.rusage.maxrss);
    }

    fn median_ms(&mut self) -> f64 {
        self.times.sort();
        self.times[self.times.len() / 2].as_secs_f64() * 1000.0
    }
}

/// Prints a table row for each of ours: the median of 7 to 101 turns, after one that is not counted.
pub fn race(mut peer: Entrant, mut ours: Vec<(String, Entrant)>) {
    let started = Instant::now();
    for round in (0..=101).take_while(|round| *round <= 7 || started.elapsed().as_secs() < 8) {
        for entrant in ours.iter_mut().map(|(_, entrant)| entrant) {
            entrant.turn();
            entrant.times.truncate(round);
        }
        peer.turn();
        peer.times.truncate(round);
    }
    let theirs = peer.median_ms();
    for (case, entrant) in &mut ours {
        let (ms, peak) = (entrant.median_ms(), entrant.peak >> 20);
        println!(
            "| {case} | {ms:.1} | {theirs:.1} | {:.2}× | {:.2}× | {peak} |",
            theirs / ms,
            ms / theirs
        );
    }
}

/// The wall and CPU seconds of one `git-fact ARGS` in `folder`, which must succeed.
pub fn once(repo: &Scratch, folder: &str, args: &[&str]) -> [f64; 2] {
    let mut command = repo.command("git-fact");
    command.args(args).current_dir(repo.path.join(folder));
    let started = Instant::now();
    let child = command.stdout(Stdio::null()).spawn();
    let ended = child.and_then(Wait4::wait4).unwrap();
    assert!(ended.status.success(), "{args:?}: {}", ended.status);
    [started.elapsed(), ended.rusage.utime + ended.rusage.stime].map(|time| time.as_secs_f64())
}
