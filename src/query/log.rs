//! `log`: the entries themselves, from every branch.

use serde::Serialize;

use crate::Result;
use crate::ledger::line::Line;
use crate::ledger::{Entry, Ledger};

/// An entry, which serializes as its line in the note does.
#[derive(Debug, Clone, Copy)]
pub struct Logged<'a>(pub &'a Entry);

/// Newest first. A fact's own entries keep the ledger's order whatever their dates.
pub fn log<'a>(ledger: &'a Ledger, name: Option<&str>) -> Result<Vec<Logged<'a>>> {
    let groups: Vec<&[Entry]> = match name {
        Some(name) => ledger
            .family(name)?
            .iter()
            .map(|fact| fact.entries)
            .collect(),
        None => ledger
            .by_name()
            .into_iter()
            .map(|(_, entries)| entries)
            .collect(),
    };
    let mut dated = Vec::new();
    for entries in groups {
        dated.extend(entries.iter().scan(jiff::Timestamp::MIN, |latest, entry| {
            *latest = entry.at.max(*latest);
            Some((*latest, entry))
        }));
    }
    dated.sort_by_key(|(time, _)| *time);
    Ok(dated
        .into_iter()
        .rev()
        .map(|(_, entry)| Logged(entry))
        .collect())
}

impl Serialize for Logged<'_> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        crate::ledger::line::Sealed {
            v: crate::ledger::line::version_of(self.0),
            entry: self.0.id.to_string(),
            line: Line::from(self.0),
        }
        .serialize(to)
    }
}
