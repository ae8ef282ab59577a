//! FACT-017: a document names something that the change removed, renamed or deprecated.
//!
//! A name counts only if the old code declared it. One that it merely mentioned may be anyone's.

pub mod declared;
mod definitions;
mod deprecated;
mod mentions;
mod modules;
mod owners;
mod survival;

use std::ops::Range;

use foldhash::HashSet;

use super::change::{Change, Edit};
use super::page::{Page, has_word, whole_words};
use super::stale::{Cause, Fate, Kind, Noun, Stale};
use super::{scope, tokens, words};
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
        if survival::left_with_package(change, edit) {
            continue;
        }
        for lost in declared::lost(change, edit) {
            // A program that left the repository whole may live on elsewhere, with its options.
            let left_whole =
                edit.new.text.is_empty() && matches!(lost.noun, Noun::Flag | Noun::Key);
            if left_whole || !seen.insert((lost.name.clone(), lost.noun)) {
                continue;
            }
            let mut places = mentions::of(change, &lost)?;
            if places.is_empty()
                || tokens::is_in_docstring(edit.old.span(0..lost.line), edit.kind())
            {
                continue;
            }
            if survival::survives(change, &lost)? {
                // Another subcommand may have a flag of the same name.
                let has_left =
                    lost.noun == Noun::Flag && !survival::is_kept_by_command(change, &lost);
                places.retain(|(page, span)| has_left && lost.is_of_command(page, span));
            }
            lost.report(places, &mut found);
        }
        definitions::check(change, edit, &mut found)?;
        deprecated::check(change, edit, &mut found)?;
    }
    modules::check(change, &mut found)?;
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

    /// Whether the flag at `span` is given to the subcommand that its file is called after.
    fn is_of_command(&self, page: &Page, span: &Range<usize>) -> bool {
        let command = mentions::command_before(page, span.start);
        let steps = command
            .iter()
            .skip(1)
            .take_while(|word| !word.starts_with('-'));
        let steps: Vec<_> = steps.copied().collect();
        steps
            .last()
            .is_some_and(|last| words::has(scope::stem(&self.edit.path), last))
            && steps.iter().all(|step| words::has(&self.edit.path, step))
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
            (tokens::is_name(name) && !has_word(&edit.old.text, name)).then_some((index, name))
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
    if is_built(change.added_code(), name)
        || spellings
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

/// Whether `code` may put the name together at run time, as in `"{kind}_save_all"`.
fn is_built(code: &str, name: &str) -> bool {
    name.match_indices('_').any(|(at, _)| {
        let (start, end) = (&name[..=at], &name[at..]);
        end.len() > 6 && code.contains(&format!("}}{end}"))
            || start.len() > 6
                && ["{", "#{", "${"]
                    .iter()
                    .any(|sign| code.contains(&format!("{start}{sign}")))
    })
}
