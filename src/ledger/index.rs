//! The ledger as the cache keeps it, so that a call reads only the facts that it touches. Entries
//! that were written since it was saved are read from the notes, and laid over it.

use serde::{Deserialize, Serialize};

use super::links::{self, Link};
use super::load::{self, Damaged};
use super::{Entry, HOUSEKEEPING, Ledger, Redactions};
use crate::digest::Digest;
use crate::repo::{Blocks, Oid, Repo, Row, Table};
use crate::{Result, Str, parallel};

const CACHE: &str = "ledger";
/// Fewer lines than this are read from the notes faster than a file is written.
pub(super) const WORTH_SAVING: usize = 32;

#[derive(Default)]
pub(super) struct Index {
    /// The commits whose entries these are.
    pub tips: Vec<Oid>,
    pub entries: Table<Entry>,
    pub names: Table<FactName>,
    pub links: Table<Link>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    tips: Vec<Oid>,
    damaged: Vec<Damaged>,
    newer: Vec<(u64, Digest)>,
    entries: Blocks,
    names: Blocks,
    links: Blocks,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FactName(pub Str);

impl Row for FactName {
    const PER_BLOCK: usize = 1024;

    fn key(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Row for Entry {
    const PER_BLOCK: usize = 32;

    fn key(&self) -> &[u8] {
        self.name.as_bytes()
    }
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the index of {:?}", self.tips)
    }
}

/// The ledger of `tips`, if the cache has that of the same commits or of earlier ones.
pub(super) fn open(repo: &Repo, tips: &[Oid]) -> Option<Ledger> {
    let (header, file): (Header, _) = repo.open_cache(CACHE)?;
    let growth = load::growth(repo, &header.tips, tips)?;
    let index = Index {
        entries: Table::new(
            &file,
            header.entries,
            from_notes(repo, &header.tips, |it| it.held),
        ),
        names: Table::new(
            &file,
            header.names,
            from_notes(repo, &header.tips, |it| names(&it)),
        ),
        links: Table::new(
            &file,
            header.links,
            from_notes(repo, &header.tips, |it| links::among(&it.held)),
        ),
        tips: header.tips,
    };
    let mut ledger = Ledger {
        redactions: Redactions::among(index.entries.get(HOUSEKEEPING.as_bytes()).1),
        damaged: header.damaged,
        newer: header.newer,
        ..Ledger::default()
    };
    let mut new = growth.entries;
    ledger.redactions.apply(&mut new);
    // Counted in lines read. Each call pays it again, until the index is saved anew.
    let limit = 2 * WORTH_SAVING + index.entries.count() / 50;
    let mut cost = growth.lines_read + 8 * new.len();
    for same in new.chunk_by(|one, two| one.name == two.name) {
        if cost < limit {
            cost += index.entries.get(same[0].key()).1.len();
        }
    }
    if cost < limit {
        ledger.index = index.into();
        ledger.add(new);
    } else {
        ledger.held = index.entries.into_rows()?;
        ledger.add(new);
        save(repo, &ledger, tips);
    }
    Some(ledger)
}

fn from_notes<R>(
    repo: &Repo,
    tips: &[Oid],
    rows: fn(Ledger) -> Vec<R>,
) -> impl Fn() -> Result<Vec<R>> + use<R> {
    let (repo, tips) = (repo.clone(), tips.to_vec());
    move || Ok(rows(load::whole(&repo, &tips)?.0))
}

fn names(ledger: &Ledger) -> Vec<FactName> {
    let names = ledger.names().into_iter();
    names.map(|name| FactName(name.into())).collect()
}

/// `ledger` holds all of its entries in memory.
pub(super) fn save(repo: &Repo, ledger: &Ledger, tips: &[Oid]) {
    repo.write_cache(CACHE, |file| {
        let (entries, (links, names)) = parallel::both(
            ledger.held.len(),
            || file.table(&ledger.held),
            || (file.table(ledger.held_links()), file.table(&names(ledger))),
        );
        Some(Header {
            tips: tips.to_vec(),
            damaged: ledger.damaged.clone(),
            newer: ledger.newer.clone(),
            entries: entries?,
            names: names?,
            links: links?,
        })
    });
}
