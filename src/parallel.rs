//! Threads for large jobs only: starting them costs more than a small ledger takes in all.

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::Result;
use crate::error::Context;

const WORTH_THREADS: usize = 128;

/// `work` on each item, in order.
pub fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < WORTH_THREADS {
        items.iter().map(&work).collect()
    } else {
        spread(items, work)
    }
}

fn spread<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let items = items.par_iter().with_max_len(share(items.len()));
    items.map(&work).collect()
}

/// How many items a thread takes at once. Left to rayon, one thread may end long after the others.
fn share(items: usize) -> usize {
    items.div_ceil(rayon::current_num_threads() * 32)
}

/// The same for work that may fail. The error does not depend on which thread was first.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    each(items, work).into_iter().collect()
}

/// The same for items that each take long, and that any job may ask for. A worker that waited for
/// others would take up another job meanwhile, and that one might need a lock which the first holds.
pub fn map_unless_nested<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if items.len() < WORTH_THREADS / 4 || rayon::current_thread_index().is_some() {
        return items.iter().map(work).collect();
    }
    spread(items, work).into_iter().collect()
}

/// A stable sort.
pub fn sort<T: Send>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering + Sync) {
    match items.len() < WORTH_THREADS {
        true => items.sort_by(order),
        false => items.par_sort_by(order),
    }
}

/// Both at once, if a job of `size` items is worth it.
pub fn both<A: Send, B: Send>(
    size: usize,
    one: impl FnOnce() -> A + Send,
    two: impl FnOnce() -> B + Send,
) -> (A, B) {
    if size < WORTH_THREADS {
        (one(), two())
    } else {
        rayon::join(one, two)
    }
}

/// `work` on threads of its own, for a caller that holds a lock for which the usual ones may be waiting.
pub fn apart<R: Send>(work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
    let pool = rayon::ThreadPoolBuilder::new().build();
    let pool = pool.context(|| "cannot start threads")?;
    // A worker that waited for the pool itself would take up other jobs meanwhile.
    let ended = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// `work` on a few long runs of neighbouring items, for jobs that gain from locality.
pub fn runs<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&[T]) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if items.len() < WORTH_THREADS {
        return Ok(vec![work(items)?]);
    }
    let runs = Vec::from_iter(items.chunks(share(items.len())));
    spread(&runs, |run| work(run)).into_iter().collect()
}
