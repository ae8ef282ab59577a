//! A value for each fact of a ledger, set once. Room is made only near the facts that get one.

use std::sync::OnceLock;

use crate::ledger::{Fact, Ledger};

const PER_PAGE: usize = 128;

type Page<T> = [OnceLock<Box<T>>; PER_PAGE];

pub struct Slots<T>(Vec<OnceLock<Box<Page<T>>>>);

impl<T> Slots<T> {
    pub fn new(ledger: &Ledger) -> Self {
        let pages = 0..ledger.positions().div_ceil(PER_PAGE);
        Self(pages.map(|_| OnceLock::new()).collect())
    }

    pub fn get(&self, fact: Fact) -> Option<&T> {
        let page = self.0[fact.position / PER_PAGE].get()?;
        page[fact.position % PER_PAGE].get().map(Box::as_ref)
    }

    /// Returns the value that was set first.
    pub fn set(&self, fact: Fact, value: T) -> &T {
        let empty = || Box::new([const { OnceLock::new() }; PER_PAGE]);
        let page = self.0[fact.position / PER_PAGE].get_or_init(empty);
        page[fact.position % PER_PAGE].get_or_init(|| value.into())
    }
}
