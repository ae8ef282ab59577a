//! Which paths `.gitattributes` keeps out of the search for markers.
//!
//! Only the snapshot's own files are read, so that every clone gives the same answer.

use std::path::Path;

use foldhash::HashSet;
use gix::attrs::search::{MetadataCollection, Outcome};
use gix::attrs::{Search, StateRef};

use super::Snapshot;
use crate::error::Context;
use crate::{Result, Str};

pub struct Attributes<'a> {
    snapshot: &'a Snapshot<'a>,
    folders: HashSet<Str>,
    search: Search,
    names: MetadataCollection,
    outcome: Outcome,
}

impl<'a> Attributes<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>) -> Self {
        Self {
            snapshot,
            folders: HashSet::default(),
            search: Search::default(),
            names: MetadataCollection::default(),
            outcome: Outcome::default(),
        }
    }

    /// Whether a change to the file at `path` may change what is skipped.
    pub fn are_in(path: &str) -> bool {
        crate::path::file_name(path) == ".gitattributes"
    }

    /// Whether `path` is `linguist-vendored` or `-fact`.
    pub fn skips(&mut self, path: &str) -> Result<bool> {
        let ends = std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1));
        for folder in ends.map(|end| &path[..end]) {
            if !self.folders.contains(folder) {
                self.folders.insert(folder.into());
                self.load(folder)?;
            }
        }
        if self.search.num_pattern_lists() == 0 {
            return Ok(false);
        }
        self.outcome.reset();
        let case = gix::glob::pattern::Case::Sensitive;
        self.search.pattern_matching_relative_path(
            path.into(),
            case,
            Some(false),
            &mut self.outcome,
        );
        let states: Vec<_> = self
            .outcome
            .iter_selected()
            .map(|found| found.assignment.state)
            .collect();
        let setting = |state: &StateRef| match state {
            StateRef::Set => Some(true),
            StateRef::Unset => Some(false),
            StateRef::Value(value) => Some(value.as_bstr() != "false"),
            StateRef::Unspecified => None,
        };
        let (fact, vendored) = (
            states.first().and_then(setting),
            states.get(1).and_then(setting),
        );
        Ok(fact.map_or(vendored == Some(true), |wanted| !wanted))
    }

    fn load(&mut self, folder: &str) -> Result<()> {
        let path = format!("{folder}.gitattributes");
        let Some(node) = self.snapshot.get(&path)?.filter(|node| node.is_file()) else {
            return Ok(());
        };
        let bytes = self.snapshot.repo.read(node.id)?;
        let added = self.search.add_patterns_buffer(
            &bytes,
            path.as_str().into(),
            Some(Path::new("")),
            &mut self.names,
            folder.is_empty(),
        );
        added.context(|| format!("cannot read {path}"))?;
        self.outcome
            .initialize_with_selection(&self.names, ["fact", "linguist-vendored"]);
        Ok(())
    }
}
