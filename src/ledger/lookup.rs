//! Finds facts: by name, by a file that they rest on, or by an input.

use super::links::{self, Link, Target};
use super::{Entry, Fact, Ledger, name};
use crate::command::Command;
use crate::repo::{Row, rows_with};
use crate::{Error, Result, text};

impl Ledger {
    /// The entries of `name`, and their position.
    fn find(&self, name: &str) -> (usize, &[Entry]) {
        match rows_with(&self.held, name.as_bytes()) {
            (_, []) => self.index.entries.get(name.as_bytes()),
            (position, entries) => (self.index.entries.count() + position, entries),
        }
    }

    /// How many values [`Fact::position`] can take.
    pub fn positions(&self) -> usize {
        self.index.entries.count() + self.held.len()
    }

    pub fn named(&self, name: &str) -> &[Entry] {
        self.find(name).1
    }

    pub fn fact(&self, name: &str) -> Option<Fact<'_>> {
        Fact::new(self.find(name))
    }

    /// The entries of each name with their position, in order of name.
    pub fn by_name(&self) -> Vec<(usize, &[Entry])> {
        let (mut all, held) = (Vec::new(), (self.index.entries.count(), &self.held[..]));
        for (mut position, block) in [held].into_iter().chain(self.index.entries.blocks()) {
            for same in block.chunk_by(|one, two| one.name == two.name) {
                all.push((position, same));
                position += same.len();
            }
        }
        if self.is_in_two_parts() {
            // The sort is stable, so what is held comes first and is kept.
            all.sort_by_key(|(_, same)| &same[0].name);
            all.dedup_by_key(|(_, same)| &same[0].name);
        }
        all
    }

    fn is_in_two_parts(&self) -> bool {
        !self.held.is_empty() && self.index.entries.count() > 0
    }

    /// This reads the whole ledger.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_name().into_iter().flat_map(|(_, same)| same)
    }

    pub fn into_entries(self) -> Vec<Entry> {
        match self.index.entries.count() {
            0 => self.held,
            _ => self.entries().cloned().collect(),
        }
    }

    pub fn entry_count(&self) -> usize {
        let held = self.held.chunk_by(|one, two| one.name == two.name);
        let twice = held.map(|same| self.index.entries.get(same[0].key()).1.len());
        self.positions() - twice.sum::<usize>()
    }

    /// In order of name, retired ones too. This reads the whole ledger.
    pub fn facts(&self) -> impl Iterator<Item = Fact<'_>> {
        self.by_name().into_iter().filter_map(Fact::new)
    }

    pub fn has_facts(&self) -> bool {
        self.index.names.count() > 0 || self.held_names().next().is_some()
    }

    fn held_names(&self) -> impl Iterator<Item = &str> {
        let attestations = self.held.iter().filter(|it| it.attestation().is_some());
        attestations.map(|entry| entry.name.as_str())
    }

    /// The names of the facts, in order. This reads no entry.
    pub fn names(&self) -> Vec<&str> {
        self.names_starting("")
    }

    fn names_starting(&self, prefix: &str) -> Vec<&str> {
        // Some processors take a slow path to compare with no bytes.
        let fits = |name: &str| prefix.is_empty() || name.starts_with(prefix);
        let indexed = self.index.names.from(prefix.as_bytes());
        let mut names = Vec::from_iter(indexed.map(|it| it.0.as_str()).take_while(|it| fits(it)));
        let later = &self.held[rows_with(&self.held, prefix.as_bytes()).0..];
        let held = later.iter().take_while(|it| fits(&it.name));
        names.extend(held.filter_map(|it| it.attestation().map(|_| it.name.as_str())));
        if self.is_in_two_parts() {
            names.sort();
        }
        names.dedup();
        names
    }

    /// The fact called `name`, or an error that suggests the nearest.
    pub fn require(&self, name: &str) -> Result<Fact<'_>> {
        self.fact(name).ok_or_else(|| {
            let error = Error::new(format!("there is no fact called {}", text::brief(name)));
            match self.nearest(name) {
                Some(near) => error.with_help(format!("did you mean {near}?")),
                None => error
                    .suggest("list the facts", Command::List)
                    .suggest("fetch the team's ledger", Command::Sync),
            }
        })
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        let names = self.names();
        let in_context = names.iter().find(|known| name::family(known) == name);
        (in_context.copied()).or_else(|| text::nearest(name, names.iter().copied()))
    }

    /// The fact called `name` and every context of it: `rows` stands for `rows@live` too.
    pub fn family(&self, name: &str) -> Result<Vec<Fact<'_>>> {
        let contexts = self.names_starting(&format!("{name}@"));
        let facts = self.called([name].into_iter().chain(contexts));
        if facts.is_empty() {
            self.require(name).map(|fact| vec![fact])
        } else {
            Ok(facts)
        }
    }

    /// The facts that `names` stand for, each once and in order, or all of them for no name.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Vec<Fact<'_>>> {
        if names.is_empty() {
            return Ok(self.facts().collect());
        }
        let mut facts = Vec::new();
        for name in names {
            facts.extend(self.family(name.as_ref())?);
        }
        Ok(self.called(facts.into_iter().map(Fact::name)))
    }

    /// The facts among those called exactly `names`, each once and in order.
    pub fn called<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<Fact<'_>> {
        let mut names = Vec::from_iter(names);
        names.sort();
        names.dedup();
        let facts = crate::parallel::each(&names, |name| self.fact(name));
        facts.into_iter().flatten().collect()
    }

    pub(super) fn held_links(&self) -> &[Link] {
        self.held_links.get_or_init(|| links::among(&self.held))
    }

    fn linked(&self, target: Target) -> impl Iterator<Item = &str> + use<'_> {
        let key = target.key();
        let indexed = self.index.links.get(key.as_bytes()).1;
        let held = rows_with(self.held_links(), key.as_bytes()).1;
        indexed.iter().chain(held).map(|link| link.fact.as_str())
    }

    /// The names of the facts whose check may read the file at `path`, on any branch, other than
    /// for its markers. A name may come twice.
    pub fn reading<'l>(&'l self, path: &str) -> impl Iterator<Item = &'l str> {
        let ends = path.match_indices('/').map(|(slash, _)| slash);
        (ends.chain([0, path.len()])).flat_map(|end| self.linked(Target::Path(&path[..end])))
    }

    /// The names of the facts that have had the one called `name` as an input.
    pub fn dependents(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.linked(Target::Input(name))
    }

    /// The files that entries list as citing a fact, and that are no documents or are frozen copies. Sorted.
    pub fn unusual_documents(&self) -> Vec<&str> {
        let kind = Target::UnusualDocument("").key();
        let (held, kind) = (self.held_links(), kind.as_bytes());
        let is_of_kind = |link: &&Link| link.key().starts_with(kind);
        let held = held[rows_with(held, kind).0..]
            .iter()
            .take_while(is_of_kind);
        let links = self
            .index
            .links
            .from(kind)
            .take_while(is_of_kind)
            .chain(held);
        let mut paths = Vec::from_iter(links.map(Link::target));
        paths.sort();
        paths.dedup();
        paths
    }
}
