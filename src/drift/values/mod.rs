//! FACT-018: a version, toolchain, default or limit changed, and a document gives the old value.

mod defaults;
mod releases;
mod toolchains;
mod version;

use std::collections::BTreeMap;
use std::ops::Range;

use super::change::{Change, Edit};
use super::page::Page;
use super::scope::Purpose;
use super::settings::{self, Setting};
use super::stale::{Cause, Kind, Stale};
use crate::Result;
pub use version::dates_something;

/// A setting that had one value, and has another.
struct Update<'a> {
    edit: &'a Edit,
    old: &'a Setting,
    new: &'a Setting,
}

pub fn find(change: &Change) -> Result<Vec<Stale>> {
    let mut found = Vec::new();
    // A manifest is the better cause to name, where CI follows it.
    for edit in change.sources().chain(
        change
            .edits
            .iter()
            .filter(|edit| edit.purpose == Purpose::Tooling),
    ) {
        if edit.old.text.is_empty() || edit.new.text.is_empty() {
            continue;
        }
        let [old, new] = edit.settings(change.now);
        toolchains::check(change, edit, old, new, &mut found)?;
        if edit.purpose == Purpose::Tooling {
            continue;
        }
        for update in updates(edit, old, new) {
            // `[tool.*]` sets up other people's tools, of which Poetry holds the project's own data.
            let is_foreign = matches!(&update.new.names[..], [.., name, table] if table == "tool" && name != "poetry");
            if !is_foreign
                && toolchains::tool(&edit.path, update.new).is_none()
                && !releases::check(change, &update, &mut found)?
            {
                defaults::check(change, &update, &mut found)?;
            }
        }
    }
    Ok(found)
}

/// The names that lost one value and gained one. Where more changed, nothing says which became which.
fn updates<'a>(edit: &'a Edit, old: &'a [Setting], new: &'a [Setting]) -> Vec<Update<'a>> {
    let mut by_name: BTreeMap<_, [Vec<&Setting>; 2]> = BTreeMap::new();
    for (side, settings) in [old, new].into_iter().enumerate() {
        for setting in settings {
            by_name.entry(&setting.names).or_default()[side].push(setting);
        }
    }
    let single = |[mut old, mut new]: [Vec<&'a Setting>; 2]| {
        for side in [&mut old, &mut new] {
            side.dedup_by_key(|setting| &setting.value);
        }
        match (&old[..], &new[..]) {
            ([old], [new]) if old.value.replace('_', "") != new.value.replace('_', "") => {
                Some(Update { edit, old, new })
            }
            _ => None,
        }
    };
    by_name.into_values().filter_map(single).collect()
}

impl Update<'_> {
    /// Reports each of `places` that is left behind. `name` is what a reader would call the value.
    fn report(
        &self,
        change: &Change,
        name: &str,
        places: Vec<(&Page, Range<usize>)>,
        found: &mut Vec<Stale>,
    ) -> Result<()> {
        let mut selector = None;
        for (page, span) in places {
            if !change.is_left_behind(page, &span)? {
                continue;
            }
            // A marker keeps the value as the source spells it, which `3.x` and `>=3.9` are not.
            let is_copy = page.text[span.clone()] == self.old.value
                && !super::scope::is_generated(&page.text);
            let kind = Kind::ValueLeftBehind {
                name: name.into(),
                old: self.old.value.clone(),
                new: self.new.value.clone(),
                selector: is_copy
                    .then(|| {
                        selector
                            .get_or_insert_with(|| settings::selector(self.edit, self.new))
                            .clone()
                    })
                    .flatten(),
            };
            found.push(page.stale(
                span,
                kind,
                Some(Cause::line(&self.edit.path, self.new.line)),
            ));
        }
        Ok(())
    }
}
