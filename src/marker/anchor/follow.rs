//! Follows a citation without a marker through a change of its document.
//!
//! Where the figure went is a matter of likeness, which is enough to go on checking it. Whether
//! `refresh` may still rewrite it is a separate question, and only certain evidence answers that.

use std::ops::Range;

use foldhash::HashSet;

use super::{Anchor, Form, sentence};
use crate::diff::{self, Run};
use crate::marker::{Figure, blocks, lines, list, token};
use crate::text::{line_of, lines_around};

#[derive(Debug, Clone, PartialEq)]
pub enum Followed {
    To(Box<Anchor>),
    /// Something took its place at this line, in which the figure cannot be told.
    Reworded(u32),
    Deleted,
}

/// How many words on each side say whether two places are the same.
const NEIGHBOURS: usize = 6;

/// Where a place that was at line `line` of the old text has to be looked for.
struct Change<'t> {
    old: &'t str,
    new: &'t str,
    place: Range<usize>,
    runs: Vec<Run>,
    /// The run that holds the place's first line.
    own: usize,
}

impl Anchor {
    /// What became of `place` when `old` became `new`, which is the text of `path`. `values` are
    /// those that the fact is known to have had.
    pub fn follow(
        &self,
        old: &str,
        place: Range<usize>,
        path: &str,
        new: &str,
        values: &[Figure],
    ) -> Followed {
        let (runs, line) = (diff::runs(old, new), line_of(old, place.start) as usize - 1);
        let Some(own) = runs.iter().position(|run| run.old.contains(&line)) else {
            return Followed::Deleted;
        };
        let change = Change {
            old,
            new,
            place,
            runs,
            own,
        };
        let shown = &old[change.place.clone()];
        let exact = self.showing(new, shown, values);
        let mut candidates = exact.clone();
        let found = match self.form {
            Form::Match => None,
            _ if shown.contains('\n') && self.options.list.is_none() => {
                candidates.extend(lines::block_like(new, shown));
                change.nearest(&candidates)
            }
            _ if self.options.list.is_some() => change.nearest(&candidates),
            _ => change.unmoved().or_else(|| change.reworded(&candidates)),
        };
        let moved = |place: Range<usize>| {
            let is_same = match self.form {
                // Several lines are not the fact's by chance, but a block like them may be.
                Form::Block => exact.contains(&place),
                _ => change.keeps_subject(self, path, &place),
            };
            let is_certain = is_same && self.is_certain(path, old, &change.place);
            self.moved_to(path, new, place, is_certain)
        };
        if let Some(anchor) = found.and_then(moved) {
            return Followed::To(anchor.into());
        }
        let run = &change.runs[own];
        let mut is_new = candidates
            .iter()
            .filter(|it| change.run_of(it).is_some_and(|run| run.changed));
        match is_new.next() {
            _ if !run.new.is_empty() && self.form != Form::Match => {
                Followed::Reworded(change.new_line() as u32 + 1)
            }
            Some(elsewhere) => Followed::Reworded(line_of(new, elsewhere.start)),
            None => Followed::Deleted,
        }
    }

    /// Where `text` shows `shown`, or one of `values` as this citation spells it.
    pub fn showing(&self, text: &str, shown: &str, values: &[Figure]) -> Vec<Range<usize>> {
        if let Some(layout) = self.options.list {
            let lists = list::find(text, &list::items(shown, layout)).into_iter();
            return lists
                .filter(|it| it.layout == layout)
                .map(|it| it.place)
                .collect();
        }
        let spelled = values
            .iter()
            .filter_map(|value| self.options.apply(*value).ok());
        let mut places: Vec<_> = (spelled.chain([shown.into()]))
            .flat_map(|spelled| token::spellings(text, &spelled))
            .collect();
        token::keep_outermost(&mut places);
        places
    }

    /// The line of `new` that looks most like its wording and that `old` lacks. It is for a
    /// citation that was reworded before any commit here had it.
    pub fn resembling(&self, old: &str, new: &str, shown: &str) -> Option<u32> {
        let wording = [&*self.before, shown, &self.after].concat();
        let place = self.before.len()..self.before.len() + shown.len();
        let known: HashSet<&str> = old.lines().map(str::trim).collect();
        let is_it = |other: &Range<usize>| {
            !known.contains(new[lines_around(new, other.clone())].trim())
                && likeness(&wording, &place, new, other) >= 0.3
        };
        let found = token::spellings(new, shown).into_iter().find(is_it)?;
        Some(line_of(new, found.start))
    }
}

impl Change<'_> {
    fn run_of(&self, place: &Range<usize>) -> Option<&Run> {
        let line = line_of(self.new, place.start) as usize - 1;
        self.runs.iter().find(|run| run.new.contains(&line))
    }

    /// The line, from 0, that stands where the place's did.
    fn new_line(&self) -> usize {
        let run = &self.runs[self.own];
        let down = line_of(self.old, self.place.start) as usize - 1 - run.old.start;
        run.new.start + down.min(run.new.len().saturating_sub(1))
    }

    /// The place, if its own line is as it was.
    fn unmoved(&self) -> Option<Range<usize>> {
        let column = self.place.start - lines::from(self.old, self.place.start).next()?.start;
        let start = lines::from(self.new, 0).nth(self.new_line())?.start + column;
        let place = start..start + self.place.len();
        let is_same = self.new.get(place.clone()) == self.old.get(self.place.clone());
        (!self.runs[self.own].changed && is_same).then_some(place)
    }

    /// Of blocks or lists, the one that is where the place was, or else the only new one.
    fn nearest(&self, candidates: &[Range<usize>]) -> Option<Range<usize>> {
        let (run, line) = (&self.runs[self.own], self.new_line());
        let near = if run.changed {
            run.new.start..run.new.end + 1
        } else {
            line..line + 1
        };
        let is_near = |it: &&Range<usize>| {
            let [first, last] = [it.start, it.end].map(|at| line_of(self.new, at) as usize - 1);
            first < near.end && near.start <= last
        };
        let is_new = |it: &&Range<usize>| self.run_of(it).is_some_and(|run| run.changed);
        let moved: Vec<_> = candidates.iter().filter(is_new).collect();
        let only = Some(&moved).filter(|all| all.len() == 1).map(|all| all[0]);
        candidates.iter().find(is_near).or(only).cloned()
    }

    /// Whether all that said what the place was about is still there, around `place`.
    fn keeps_subject(&self, anchor: &Anchor, path: &str, place: &Range<usize>) -> bool {
        // An anchor spells out its numbers where the words of its line did not tell it from others.
        // Then a number, or a line above, is the subject.
        let [first, last] = [
            self.place.start.saturating_sub(anchor.before.len()),
            self.place.start,
        ]
        .map(|at| line_of(self.old, at) as usize - 1);
        let is_edited = |run: &Run| {
            run.changed && !run.old.is_empty() && run.old.start <= last && first < run.old.end
        };
        (anchor.any_numbers || !self.runs.iter().any(is_edited))
            && sentence::digest(path, self.old, &self.place)
                == sentence::digest(path, self.new, place)
    }

    fn reworded(&self, candidates: &[Range<usize>]) -> Option<Range<usize>> {
        let (run, shown) = (&self.runs[self.own], &self.old[self.place.clone()]);
        let was_history = token::tells_history(self.old, self.place.start);
        let mut scored: Vec<_> = (candidates.iter())
            .filter(|it| self.run_of(it).is_some_and(|run| run.changed))
            .filter(|it| was_history || !token::tells_history(self.new, it.start))
            .map(|it| (likeness(self.old, &self.place, self.new, it), it))
            .collect();
        scored.sort_by(|one, two| two.0.total_cmp(&one.0));
        // The same figure in other passages that changed, any of which a candidate may come from.
        let mut twins = token::spellings(self.old, shown);
        let run_of_twin = |twin: &Range<usize>| {
            let line = line_of(self.old, twin.start) as usize - 1;
            self.runs.iter().find(|run| run.old.contains(&line))
        };
        twins.retain(|twin| *twin != self.place && run_of_twin(twin).is_some_and(|it| it.changed));
        let &(best, place) = scored.first()?;
        let is_clear = best >= 0.6
            && scored.get(1).is_none_or(|(second, _)| *second < best)
            && (twins.iter()).all(|twin| likeness(self.old, twin, self.new, place) < best);
        if is_clear {
            return Some(place.clone());
        }
        scored.retain(|(_, it)| self.run_of(it) == Some(run));
        let has_twin = twins.iter().any(|twin| run_of_twin(twin) == Some(run));
        match scored[..] {
            // A version is seldom there by chance, as a small number is.
            [(score, only)] if !has_twin && (score >= 0.25 || token::dots(shown) > 1) => {
                let is_prose = |text, place| neighbours(text, place, true).concat().len() > 2;
                (score > 0.0 || is_prose(self.new, only)).then(|| only.clone())
            }
            _ => None,
        }
    }
}

/// The words before and after `place` in its paragraph, or its line, each from the nearest.
fn neighbours(text: &str, place: &Range<usize>, in_line: bool) -> [Vec<String>; 2] {
    let around = match in_line {
        true => lines_around(text, place.clone()),
        false => blocks::paragraph(text, place.clone()),
    };
    let apart = |c: char| !c.is_alphabetic();
    let nearest = |words: &mut dyn Iterator<Item = &str>| -> Vec<String> {
        let words = words.filter(|word| !word.is_empty()).take(NEIGHBOURS);
        words.map(str::to_lowercase).collect()
    };
    [
        nearest(&mut text[around.start.min(place.start)..place.start].rsplit(apart)),
        nearest(&mut text[place.end..around.end.max(place.end)].split(apart)),
    ]
}

/// From 0 to 1, how far two places have the same words around them. Their own lines count as much
/// as their paragraphs, since in code the next line is about something else.
fn likeness(old: &str, was: &Range<usize>, new: &str, is: &Range<usize>) -> f64 {
    let within = |in_line| {
        let (old, new) = (neighbours(old, was, in_line), neighbours(new, is, in_line));
        let sides = || old.iter().zip(&new);
        let shared = sides().map(|(old, new)| old.iter().filter(|it| new.contains(it)).count());
        let all = sides().map(|(old, new)| old.len() + new.len());
        2.0 * shared.sum::<usize>() as f64 / all.sum::<usize>().max(1) as f64
    };
    (within(true) + within(false)) / 2.0
}
