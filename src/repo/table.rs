//! Sorted rows in a file of the cache, read a block at a time, so that a lookup costs the same in a
//! table of any size.

use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cache::{CacheFile, CacheWriter, Part};
use crate::{Result, parallel};

pub trait Row: Serialize + DeserializeOwned + Send + Sync {
    /// About how many rows make a block of some kilobytes.
    const PER_BLOCK: usize;

    /// What rows are sorted by. Those that share a key share a block.
    fn key(&self) -> &[u8];
}

/// Where a table's blocks are. It goes into the header of its file.
#[derive(Default, Serialize, Deserialize)]
pub struct Blocks(Vec<Block>);

#[derive(Serialize, Deserialize)]
struct Block {
    first: Vec<u8>,
    last: Vec<u8>,
    /// The position that follows its last row.
    end: usize,
    part: Part,
}

type Rebuild<R> = Box<dyn Fn() -> Result<Vec<R>> + Send + Sync>;

pub struct Table<R> {
    blocks: Vec<(Block, OnceLock<Option<Vec<R>>>)>,
    source: Option<(Arc<CacheFile>, Rebuild<R>)>,
    rebuilt: OnceLock<Vec<R>>,
}

impl<R> Default for Table<R> {
    fn default() -> Self {
        Self {
            blocks: Vec::new(),
            source: None,
            rebuilt: OnceLock::new(),
        }
    }
}

/// The rows of sorted `rows` that have `key`, and the position of the first.
pub fn rows_with<'r, R: Row>(rows: &'r [R], key: &[u8]) -> (usize, &'r [R]) {
    let start = rows.partition_point(|row| row.key() < key);
    let rest = &rows[start..];
    // Most keys have few rows, and a comparison far away is a miss in the processor's cache.
    let mut near = 1;
    while rest.get(near).is_some_and(|row| row.key() == key) {
        near *= 2;
    }
    let near = &rest[..near.min(rest.len())];
    (start, &near[..near.partition_point(|row| row.key() == key)])
}

impl CacheWriter {
    /// `rows` are sorted.
    pub fn table<R: Row>(&self, rows: &[R]) -> Option<Blocks> {
        let (mut ranges, mut end) = (Vec::<std::ops::Range<usize>>::new(), 0);
        for same in rows.chunk_by(|one, two| one.key() == two.key()) {
            end += same.len();
            match ranges.last_mut() {
                Some(last) if end - last.start <= R::PER_BLOCK => last.end = end,
                _ => ranges.push(end - same.len()..end),
            }
        }
        let blocks = parallel::each(&ranges, |range| {
            Some(Block {
                first: rows[range.start].key().into(),
                last: rows[range.end - 1].key().into(),
                end: range.end,
                part: self.part(&&rows[range.clone()])?,
            })
        });
        blocks.into_iter().collect::<Option<_>>().map(Blocks)
    }
}

impl<R: Row> Table<R> {
    /// `rebuild` works out all the rows again, should a block turn out to be damaged.
    pub fn new(
        file: &Arc<CacheFile>,
        Blocks(blocks): Blocks,
        rebuild: impl Fn() -> Result<Vec<R>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            blocks: Vec::from_iter(blocks.into_iter().map(|block| (block, OnceLock::new()))),
            source: Some((file.clone(), Box::new(rebuild))),
            rebuilt: OnceLock::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.start(self.blocks.len())
    }

    fn start(&self, number: usize) -> usize {
        number.checked_sub(1).map_or(0, |it| self.blocks[it].0.end)
    }

    /// The rows that have `key`, and the position of the first.
    pub fn get(&self, key: &[u8]) -> (usize, &[R]) {
        let number = self.blocks.partition_point(|(block, _)| *block.last < *key);
        match self.blocks.get(number) {
            Some((block, _)) if *block.first <= *key => {
                let (offset, rows) = rows_with(self.block(number), key);
                (self.start(number) + offset, rows)
            }
            _ => (0, &[]),
        }
    }

    pub fn at(&self, position: usize) -> &R {
        let number = self.blocks.partition_point(|it| it.0.end <= position);
        &self.block(number)[position - self.start(number)]
    }

    /// The rows from `key` on, read only as far as they are taken.
    pub fn from<'t>(&'t self, key: &[u8]) -> impl Iterator<Item = &'t R> + use<'t, R> {
        let first = self.blocks.partition_point(|(block, _)| *block.last < *key);
        let earlier = match first < self.blocks.len() {
            true => rows_with(self.block(first), key).0,
            false => 0,
        };
        let blocks = (first..self.blocks.len()).flat_map(|number| self.block(number));
        blocks.skip(earlier)
    }

    /// Every block, with the position of its first row.
    pub fn blocks(&self) -> Vec<(usize, &[R])> {
        let numbers = Vec::from_iter(0..self.blocks.len());
        parallel::each(&numbers, |at| (self.start(*at), self.block(*at)))
    }

    pub fn rows(&self) -> impl Iterator<Item = &R> {
        self.blocks().into_iter().flat_map(|(_, rows)| rows)
    }

    /// `None` if a block is damaged.
    pub fn into_rows(self) -> Option<Vec<R>> {
        self.blocks();
        let mut all = Vec::with_capacity(self.count());
        for (_, rows) in self.blocks {
            all.extend(rows.into_inner()??);
        }
        Some(all)
    }

    fn block(&self, number: usize) -> &[R] {
        let ((block, rows), Some((file, rebuild))) = (&self.blocks[number], &self.source) else {
            return &[];
        };
        if let Some(rows) = rows.get_or_init(|| file.read(block.part)) {
            return rows;
        }
        // Only damage to the cache and to the repository at once can fail here. The cache is gone
        // by now, so the next run names the damage properly.
        let all = self.rebuilt.get_or_init(|| {
            parallel::apart(rebuild).unwrap_or_else(|error| panic!("{error}; run this again"))
        });
        let through = all.partition_point(|row| *row.key() <= *block.last);
        &all[rows_with(all, &block.first).0..through]
    }
}
