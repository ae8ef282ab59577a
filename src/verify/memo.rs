//! Answers that follow from object ids alone, kept from one run to the next.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::repo::{Repo, Row, Table, locked};

/// Work that took about this many microseconds is worth a file.
const WORTH_SAVING: usize = 500;

pub trait Answered: Clone + Serialize + DeserializeOwned + Send + Sync {}
impl<V: Clone + Serialize + DeserializeOwned + Send + Sync> Answered for V {}

pub struct Memo<'r, V> {
    repo: &'r Repo,
    name: &'static str,
    /// Opened on first use.
    saved: OnceLock<Table<Answer<V>>>,
    /// The answers that this run has given.
    used: Mutex<HashMap<Digest, V>>,
    effort: AtomicUsize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Answer<V>(Digest, V);

impl<V: Answered> Row for Answer<V> {
    const PER_BLOCK: usize = 64;

    fn key(&self) -> &[u8] {
        &self.0.0
    }
}

impl<'r, V: Answered> Memo<'r, V> {
    pub fn new(repo: &'r Repo, name: &'static str) -> Self {
        Self {
            repo,
            name,
            saved: OnceLock::new(),
            used: Mutex::default(),
            effort: AtomicUsize::new(0),
        }
    }

    fn saved(&self) -> &Table<Answer<V>> {
        self.saved
            .get_or_init(|| match self.repo.open_cache(self.name) {
                // An answer that is lost is only worked out again.
                Some((blocks, file)) => Table::new(&file, blocks, || Ok(Vec::new())),
                None => Table::default(),
            })
    }

    pub fn get(&self, key: &Digest) -> Option<V> {
        if let Some(answer) = locked(&self.used).get(key) {
            return Some(answer.clone());
        }
        let answer = self.peek(key)?;
        locked(&self.used).insert(*key, answer.clone());
        Some(answer)
    }

    /// An answer of an earlier run, which need not be kept for later ones.
    pub fn peek(&self, key: &Digest) -> Option<V> {
        Some(self.saved().get(&key.0).1.first()?.1.clone())
    }

    pub fn has_saved(&self) -> bool {
        self.saved().count() > 0
    }

    /// `effort` is a rough guess at the microseconds that the answer took.
    pub fn insert(&self, key: Digest, answer: V, effort: usize) {
        locked(&self.used).insert(key, answer);
        self.effort.fetch_add(effort, Relaxed);
    }

    pub fn save(&self) {
        let effort = self.effort.swap(0, Relaxed);
        if effort < WORTH_SAVING || effort < self.saved().count() / 2 {
            return;
        }
        let used = locked(&self.used).clone();
        // Room for a few other branches' answers, and no growth without end.
        let unused = self.saved().rows().filter(|it| !used.contains_key(&it.0));
        let mut kept = Vec::from_iter(unused.take(2 * used.len() + 1000).cloned());
        kept.extend(used.into_iter().map(|(key, answer)| Answer(key, answer)));
        kept.sort_unstable_by_key(|answer| answer.0);
        self.repo.write_cache(self.name, |file| file.table(&kept));
    }
}
