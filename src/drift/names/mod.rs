//! FACT-017: a document names something that the change removed, renamed or deprecated.
//!
//! A name counts only if the old code declared it. One that it merely mentioned may be anyone's.

mod declared;
mod definitions;
mod deprecated;
mod mentions;

use std::ops::Range;

use foldhash::HashSet;

use super::change::{Change, Edit};
use super::page::{Page, whole_words};
use super::stale::{Cause, Fate, Kind, Noun, Stale};
use super::{tokens, words};
use crate::{Result, Str};

/// A name that one file no longer declares. Another may.
struct Lost<'a> {
    name: Str,
    noun: Noun,
    edit: &'a Edit,
    /// In the old file, from 0.
    line: usize,
}

type Places<'p> = Vec<(&'p Page, Range<usize>)>;

pub fn find(change: &Change) -> Result<Vec<Stale>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    for edit in change.sources() {
        for lost in declared::lost(change, edit) {
            // A program that left the repository whole may live on elsewhere, with its options.
            let left_whole =
                edit.new.text.is_empty() && matches!(lost.noun, Noun::Flag | Noun::Key);
            if !left_whole && seen.insert((lost.name.clone(), lost.noun)) {
                let places = mentions::of(change, &lost)?;
                let is_prose = || tokens::is_in_docstring(edit.old.span(0..lost.line), edit.kind());
                if !places.is_empty() && !is_prose() && !declared::survives(change, &lost)? {
                    lost.report(places, &mut found);
                }
            }
        }
        definitions::check(change, edit, &mut found)?;
        deprecated::check(change, edit, &mut found)?;
    }
    definitions::check_modules(change, &mut found)?;
    Ok(found)
}

impl Lost<'_> {
    fn report(&self, places: Places, found: &mut Vec<Stale>) {
        let (fate, cause) = match self.successor() {
            Some((line, name)) => (
                Fate::Renamed(name.into()),
                Cause::line(&self.edit.path, line),
            ),
            None => (Fate::Removed, Cause::file(&self.edit.path)),
        };
        report(&self.name, self.noun, fate, cause, places, found);
    }

    /// A new line that is the old one but for the name, and the name that it has.
    fn successor(&self) -> Option<(usize, &str)> {
        let (edit, bare) = (self.edit, self.name.trim_start_matches('-'));
        let line = edit.old.get(self.line);
        let at = whole_words(line, &self.name)
            .chain(whole_words(line, bare))
            .next()?;
        let lines = edit.replacing(self.line).take(200);
        let mut names = lines.filter_map(|index| {
            let name = edit
                .new
                .get(index)
                .strip_prefix(&line[..at.start])?
                .strip_suffix(&line[at.end..])?;
            (tokens::is_name(name) && whole_words(&edit.old.text, name).next().is_none())
                .then_some((index, name))
        });
        names.next().filter(|_| names.next().is_none())
    }
}

fn report(
    name: &str,
    noun: Noun,
    fate: Fate,
    cause: Cause,
    places: Places,
    found: &mut Vec<Stale>,
) {
    let kind = Kind::NameGone {
        name: name.into(),
        noun,
        fate,
    };
    found.extend(
        places
            .into_iter()
            .map(|(page, span)| page.stale(span, kind.clone(), Some(cause.clone()))),
    );
}

/// Whether any code of the project still has `name`, as it is spelled.
fn is_used(change: &Change, name: &str) -> Result<bool> {
    Ok(change.is_in_edits(name) || change.now.is_used(name)?)
}

/// The same, in any spelling from which a library could derive the name.
fn is_used_in_any_spelling(change: &Change, name: &str) -> Result<bool> {
    let spellings = words::spellings(name);
    // What moved is in a changed file, which spares reading the rest.
    if spellings
        .iter()
        .any(|spelling| change.is_in_edits(spelling))
    {
        return Ok(true);
    }
    for spelling in &spellings {
        if change.now.is_used(spelling)? {
            return Ok(true);
        }
    }
    Ok(false)
}
