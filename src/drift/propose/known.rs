//! What a scan needs to know of the facts that exist.

use crate::ledger::{Fact, Source};
use crate::select::Selector;

pub struct Known<'a> {
    pub fact: Fact<'a>,
    pub value: &'a str,
    pub former: Vec<&'a str>,
    pub source: &'a Source,
    /// Otherwise it is retired or on another branch, and only keeps its source from being proposed.
    pub is_here: bool,
    /// Its source has moved, and `cite` refuses it until it is refreshed.
    pub has_moved: bool,
}

impl Known<'_> {
    /// The key or symbol that it reads, or else its name.
    pub fn key(&self) -> &str {
        match self.source.selector() {
            Some(Selector::Key(key) | Selector::Symbol(key)) => key,
            _ => self.fact.name(),
        }
    }
}
