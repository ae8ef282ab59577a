//! A file's text with every line ending in LF, which `--lines` and `--pattern` both read.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::{File, Selection, VALUE_LIMIT};
use crate::text::counted;
use crate::{Error, Result};

/// The first lines of runs of one length, by the start of their digest.
type Runs = Vec<(u64, u32)>;

/// Only a digest is known of lines that have moved, so each run of as many lines has to be hashed.
/// This is how many bytes that may take, which decides how far they are looked for.
const HASH_LIMIT: usize = 512 << 20;

pub struct Lines<'a> {
    pub file: File<'a>,
    pub text: Cow<'a, str>,
    /// The offset in `text` of each LF that lost its CR.
    shortened: Vec<usize>,
    /// Where each line starts, and then where the last one ends.
    starts: OnceLock<Vec<u32>>,
    /// By their length, and the lines at which they may start.
    runs: Mutex<HashMap<(u32, Range<u32>), Runs>>,
}

impl<'a> Lines<'a> {
    pub fn new(file: File<'a>) -> Self {
        let pairs = memchr::memmem::find_iter(file.text.as_bytes(), "\r\n");
        let shortened: Vec<usize> = pairs.enumerate().map(|(lost, at)| at - lost).collect();
        let mut text = Cow::Borrowed(file.text);
        if !shortened.is_empty() {
            text = text.replace("\r\n", "\n").into();
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.to_mut().push('\n');
        }
        Self {
            file,
            text,
            shortened,
            starts: OnceLock::new(),
            runs: Mutex::default(),
        }
    }

    /// Where a span of `text` lies in the file.
    pub fn in_file(&self, span: Range<usize>) -> Range<usize> {
        let moved = |at| at + self.shortened.partition_point(|lf| *lf < at);
        let length = self.file.text.len();
        moved(span.start).min(length)..moved(span.end).min(length)
    }

    pub fn select(&self, start: u32, end: u32) -> Result<Selection> {
        if start == 0 || end < start {
            return Err(Error::new(format!("{start}-{end} is not a range of lines"))
                .with_help("lines count from 1, and the first comes first, as in --lines 10-14"));
        }
        let Some(span) = self.run(start, end - start + 1) else {
            let has = counted(self.starts().len() - 1, "line");
            return Err(Error::new(format!("{} has no line {end}", self.file))
                .with_help(format!("it has {has}")));
        };
        let value = span.start..span.end - 1;
        Ok(Selection {
            digest: blake3::hash(self.text[span].as_bytes()).into(),
            ..self
                .file
                .value(&self.text[value.clone()], self.in_file(value))?
        })
    }

    pub fn find(&self, count: u32, digest: &[u8; 32], near: u32) -> Option<(u32, Selection)> {
        let at = |start: u32| {
            let selection = self
                .select(start, start.checked_add(count.checked_sub(1)?)?)
                .ok()?;
            (selection.digest == *digest).then_some((start, selection))
        };
        at(near).or_else(|| {
            let mut runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
            let within = self.reach(count, near);
            let runs =
                (runs.entry((count, within.clone()))).or_insert_with(|| self.index(count, within));
            let wanted = prefix(digest);
            let next = runs.partition_point(|run| *run < (wanted, near));
            let around = runs.iter().skip(next.saturating_sub(1)).take(2);
            let same = around.filter(|(prefix, _)| *prefix == wanted);
            at(same.min_by_key(|(_, start)| start.abs_diff(near))?.1)
        })
    }

    /// The lines around `near` at which runs of `count` are looked for: in most files, all.
    fn reach(&self, count: u32, near: u32) -> Range<u32> {
        let starts = self.starts();
        // In steps, so that facts which are close to each other share an index.
        let step = (HASH_LIMIT / count.max(64) as usize / 4).max(1);
        let at = starts[(near as usize).min(starts.len() - 1)] as usize / step * step;
        let line = |at: usize| starts.partition_point(|start| (*start as usize) < at) as u32 + 1;
        match self.text.len() <= 4 * step {
            true => 1..u32::MAX,
            false => line(at.saturating_sub(2 * step))..line(at + 3 * step),
        }
    }

    fn index(&self, count: u32, within: Range<u32>) -> Runs {
        let mut runs: Runs = within
            .map_while(|start| Some((self.run(start, count)?, start)))
            .filter(|(span, _)| span.len() <= VALUE_LIMIT + 1)
            .map(|(span, start)| {
                (
                    prefix(blake3::hash(self.text[span].as_bytes()).as_bytes()),
                    start,
                )
            })
            .collect();
        runs.sort_unstable();
        runs
    }

    fn run(&self, start: u32, count: u32) -> Option<Range<usize>> {
        let first = start as usize - 1;
        let start = |line: usize| Some(*self.starts().get(line)? as usize);
        Some(start(first)?..start(first + count as usize)?)
    }

    fn starts(&self) -> &[u32] {
        self.starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(ends).collect()
        })
    }
}

fn prefix(digest: &[u8; 32]) -> u64 {
    u64::from_le_bytes(digest.as_chunks().0[0])
}
