//! The text that a marker stands in, so that it can be recognised once the marker is gone.

#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::pair::scan;
use super::{Kind, comment, markdown, occurrences};
use crate::Str;
use crate::digest::Digest;
use crate::filetype::FileType;
use crate::text::line_of;

/// One line that rests on a fact, without any marker's comments.
#[derive(Debug, Clone, PartialEq)]
pub struct Passage {
    pub line: u32,
    /// The same for a line that differs only in its numbers, punctuation or spacing.
    pub fingerprint: Str,
    /// The line at which code starts that holds the passage and its marker, which is then an example.
    pub fence: Option<u32>,
    text: String,
    /// What a span showed. Empty for prose that spelled no value.
    figures: Vec<Str>,
}

/// A document as one fact sees it.
#[derive(Debug, Default)]
pub struct Page {
    lines: Vec<PageLine>,
    /// One for each of the fact's markers.
    pub marked: Vec<Passage>,
}

#[derive(Debug, Default)]
struct PageLine {
    text: String,
    /// Less what this fact's spans and other facts' short spans hold.
    unguarded: String,
    has_own_marker: bool,
    has_other_marker: bool,
    fence: Option<u32>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
}

/// Short words are left out, since any two sentences share one.
fn share_a_word(one: &str, other: &str) -> bool {
    let long = |text| words(text).filter(|word| word.len() > 3);
    let known: HashSet<String> = long(one).map(str::to_lowercase).collect();
    long(other).any(|word| known.contains(&word.to_lowercase()))
}

fn fingerprint(text: &str) -> Str {
    let has_number = if has_digit(text) { "0" } else { "" };
    Digest::of_parts(words(text).chain([has_number])).short()
}

/// The line of each marker of `name` that is inside a fence, with the line that opens the fence.
fn fenced_markers(path: &str, text: &str, name: &str) -> Vec<(u32, u32)> {
    let kind = FileType::of(path);
    let mut own = comment::comments(kind, text);
    own.retain(|it| kind.is_markdown() && it.words.split_whitespace().next() == Some(name));
    let code = own
        .last()
        .map(|last| markdown::code(text, last.range.start));
    let fenced = |at: usize| {
        let around = code.iter().flatten().find(|it| it.contains(&at))?;
        Some((line_of(text, at), line_of(text, around.start))).filter(|(line, fence)| fence < line)
    };
    own.iter().filter_map(|it| fenced(it.range.start)).collect()
}

/// Whether `counts` had one of `key` left.
fn take_one(counts: &mut HashMap<&str, usize>, key: &str) -> bool {
    let left = counts.get_mut(key).filter(|count| **count > 0);
    left.map(|count| *count -= 1).is_some()
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

impl Passage {
    /// The first of the fact's values that it shows.
    pub fn figure(&self) -> Option<&Str> {
        self.figures
            .iter()
            .find(|figure| !occurrences(&self.text, figure).is_empty())
    }

    /// Whether it has words enough to be told from other people's.
    pub fn is_distinctive(&self) -> bool {
        words(&self.text).nth(2).is_some()
    }
}

impl Page {
    /// `values` are those that the fact is known to have or to have had.
    pub fn new(path: &str, text: &str, name: &str, values: &[&str]) -> Self {
        const COMMENT: u8 = 1;
        const GUARDED: u8 = 2;
        const OWN: u8 = 4;
        let mut found = scan(FileType::of(path), text);
        found.retain(|found| !matches!(found.marker.kind, Kind::Malformed { .. }));
        let mut roles = vec![0; text.len()];
        for found in &found {
            let own = if found.marker.name == name { OWN } else { 0 };
            let comments = [Some(found.opener.clone()), found.closer.clone()]
                .into_iter()
                .flatten();
            let mut parts: Vec<_> = comments.map(|range| (range, COMMENT)).collect();
            if let Kind::Span { inner, text, .. } = &found.marker.kind
                && (own > 0 || !text.trim().contains('\n'))
            {
                parts.push((inner.clone(), GUARDED));
            }
            for (range, role) in parts {
                roles[range]
                    .iter_mut()
                    .for_each(|known| *known |= role | own);
            }
        }
        let mut lines = vec![PageLine::default()];
        for (at, c) in text.char_indices() {
            let (line, role) = (lines.last_mut().expect("it starts with one"), roles[at]);
            if c == '\n' {
                lines.push(PageLine::default());
                continue;
            }
            line.has_own_marker |= role & OWN > 0;
            line.has_other_marker |= role > 0 && role & OWN == 0;
            line.text
                .extend((role & COMMENT == 0 && c != '\r').then_some(c));
            line.unguarded.extend((role == 0 && c != '\r').then_some(c));
        }
        for (line, fence) in fenced_markers(path, text, name) {
            lines[line as usize - 1].fence = Some(fence);
        }
        let mut page = Self {
            lines,
            marked: Vec::new(),
        };
        for found in found.iter().filter(|found| found.marker.name == name) {
            let opens = found.marker.line as usize - 1;
            let (at, figures) = match &found.marker.kind {
                Kind::Span {
                    text: shown, inner, ..
                } => {
                    let breaks = |text: &str| text.matches('\n').count();
                    let first = opens + breaks(&text[found.opener.start..inner.start]);
                    let inside = text[inner.clone()].split('\n').zip(first..);
                    let longest = inside.max_by_key(|(line, _)| line.trim().len());
                    let short = Some(shown.trim()).filter(|shown| !shown.contains('\n'));
                    let figures = short.into_iter().chain(values.iter().copied());
                    (
                        longest.map_or(first, |(_, at)| at),
                        figures.map(Str::from).collect(),
                    )
                }
                _ => (page.beside(opens), Vec::new()),
            };
            // A marker on a line of its own still guards the passage beside it.
            page.lines[at].has_own_marker = true;
            page.marked.push(page.passage(at, figures));
        }
        page
    }

    /// The line that an open marker on line `at` belongs to.
    fn beside(&self, at: usize) -> usize {
        let has_words = |at: &usize| {
            self.lines
                .get(*at)
                .is_some_and(|line| words(&line.text).next().is_some())
        };
        let near = [at, at + 1]
            .into_iter()
            .chain((0..at).rev())
            .chain(at + 2..self.lines.len());
        near.into_iter().find(has_words).unwrap_or(at)
    }

    fn passage(&self, at: usize, figures: Vec<Str>) -> Passage {
        let text = self.lines[at].text.clone();
        Passage {
            line: at as u32 + 1,
            fingerprint: fingerprint(&text),
            fence: self.lines[at].fence,
            text,
            figures,
        }
    }

    /// The first line with this fingerprint that no marker of the fact guards.
    pub fn unmarked(&self, wanted: &str, figures: &[&str]) -> Option<Passage> {
        let figures: Vec<Str> = figures.iter().map(|figure| (*figure).into()).collect();
        let is_it = |line: &PageLine| {
            (!line.has_own_marker || line.shows(&figures)) && fingerprint(&line.text) == wanted
        };
        self.lines
            .iter()
            .position(is_it)
            .map(|at| self.passage(at, figures))
    }

    /// A passage of which only the fingerprint is known. Sentences on other facts may differ from
    /// it in the number alone, so in any but its `own_page` it must show one of `figures`.
    pub fn recognise(&self, wanted: &str, figures: &[&str], own_page: bool) -> Option<Passage> {
        let figures: Vec<Str> = figures.iter().map(|figure| (*figure).into()).collect();
        let is_it = |line: &PageLine| {
            line.is_unguarded(wanted, &figures)
                && (own_page || line.shows(&figures) || !has_digit(&line.text))
        };
        let at = self.lines.iter().position(is_it)?;
        Some(self.passage(at, figures))
    }

    /// An unguarded line with the figure of `passage`, and one of its longer words.
    pub fn reworded(&self, passage: &Passage) -> Option<Passage> {
        let is_it = |line: &PageLine| {
            line.shows(&passage.figures) && share_a_word(&line.text, &passage.text)
        };
        let at = self.lines.iter().position(is_it)?;
        Some(self.passage(at, passage.figures.clone()))
    }

    /// The fingerprints of the lines that `old` lacked, but for those whose numbers are all in spans.
    pub fn gained_since(&self, old: &Page) -> HashSet<Str> {
        let mut known: HashMap<&str, usize> = HashMap::default();
        old.lines
            .iter()
            .for_each(|line| *known.entry(&line.unguarded).or_default() += 1);
        let is_new = |line: &&PageLine| !take_one(&mut known, &line.unguarded);
        let new = self.lines.iter().filter(is_new);
        new.filter(|line| has_digit(&line.unguarded) || !has_digit(&line.text))
            .map(|line| fingerprint(&line.text))
            .collect()
    }

    /// The marked passages that `other` lacks, repeats counted.
    pub fn marked_beyond(&self, other: &Page) -> Vec<&Passage> {
        let mut known: HashMap<&str, usize> = HashMap::default();
        other
            .marked
            .iter()
            .for_each(|it| *known.entry(&it.fingerprint).or_default() += 1);
        self.marked
            .iter()
            .filter(|it| !take_one(&mut known, &it.fingerprint))
            .collect()
    }

    /// Whether `passage` is here, marked or not.
    pub fn has(&self, passage: &Passage) -> bool {
        self.lines
            .iter()
            .any(|line| fingerprint(&line.text) == passage.fingerprint)
    }

    /// `passage`, word for word, with no marker.
    pub fn find(&self, passage: &Passage) -> Option<Passage> {
        self.unmarked(
            &passage.fingerprint,
            &passage.figures.iter().map(Str::as_str).collect::<Vec<_>>(),
        )
    }

    /// What is left unguarded here of a `passage` of `old`: the passage itself, or with `reworded`
    /// also its figure or most of its words. Lines that `old` had elsewhere do not count.
    pub fn remains(&self, old: &Page, passage: &Passage, reworded: bool) -> Option<Passage> {
        let mut known: HashMap<&str, usize> = HashMap::default();
        for line in old.lines.iter().filter(|line| {
            line.has_own_marker || fingerprint(&line.text) != passage.fingerprint || !reworded
        }) {
            *known.entry(&line.unguarded).or_default() +=
                usize::from(!line.has_own_marker || line.unguarded != line.text);
            // Nor is a line new that has only lost another fact's marker.
            if line.has_other_marker && !line.has_own_marker && line.unguarded != line.text {
                *known.entry(&line.text).or_default() += 1;
            }
        }
        let is_new = |at: &usize| !take_one(&mut known, &self.lines[*at].unguarded);
        let new: Vec<usize> = (0..self.lines.len()).filter(is_new).collect();
        let first = |test: &dyn Fn(usize, &PageLine) -> bool| {
            new.iter().copied().find(|at| test(*at, &self.lines[*at]))
        };
        let same = first(&|_, line| {
            line.is_unguarded(&passage.fingerprint, &passage.figures)
                && (reworded
                    || line.shows(&passage.figures)
                    || line.text.trim() == passage.text.trim())
        });
        let wanted: HashSet<&str> = words(&passage.text).collect();
        // A sentence that was reworded to do without its number has nothing left to go stale.
        let needs_number = passage
            .figures
            .first()
            .is_some_and(|figure| has_digit(figure));
        let is_alike = |at: usize, line: &PageLine| {
            // The paragraph may have been wrapped again.
            let next = self
                .lines
                .get(at + 1)
                .filter(|_| new.binary_search(&(at + 1)).is_ok());
            let here: HashSet<&str> = words(&line.text)
                .chain(next.iter().flat_map(|next| words(&next.text)))
                .collect();
            !(line.has_own_marker || line.has_other_marker)
                && words(&line.text).any(|word| wanted.contains(word))
                && (!needs_number || has_digit(&line.text))
                && wanted.len() >= 3
                && wanted.intersection(&here).count() * 10 >= wanted.len() * 7
        };
        // A figure such as 1 or 30 stands in many lines that have nothing to do with the fact.
        let is_telling = |figure: &&Str| figure.len() > 2;
        let telling: Vec<Str> = passage.figures.iter().filter(is_telling).cloned().collect();
        let its_place = LazyCell::new(|| self.in_place_of(old, passage));
        let has_figure = |at: usize, line: &PageLine| {
            line.shows(&telling)
                || line.shows(&passage.figures)
                    && (share_a_word(&line.text, &passage.text) || its_place.contains(&at))
        };
        let other = || first(&has_figure).or_else(|| first(&is_alike));
        let at = same.or_else(|| reworded.then(other)?)?;
        Some(self.passage(at, passage.figures.clone()))
    }

    /// The lines between the nearest ones around a `passage` of `old` that are still here.
    fn in_place_of(&self, old: &Page, passage: &Passage) -> Range<usize> {
        let mut here: HashMap<&str, Range<usize>> = HashMap::default();
        for (at, line) in self.lines.iter().enumerate() {
            if words(&line.unguarded).next().is_some() {
                here.entry(&line.unguarded).or_insert(at..at).end = at;
            }
        }
        let kept = |line: &PageLine| here.get(line.unguarded.as_str());
        let at = passage.line as usize;
        let above = old.lines.iter().take(at - 1).rev().find_map(kept);
        let below = old.lines.iter().skip(at).find_map(kept);
        above.map_or(0, |it| it.start)..below.map_or(self.lines.len(), |it| it.end)
    }
}

impl PageLine {
    /// Whether it is the passage with this fingerprint, and no marker of any fact guards its figure.
    fn is_unguarded(&self, wanted: &str, figures: &[Str]) -> bool {
        let has_figure = || figures.is_empty() || has_digit(&self.unguarded) || self.shows(figures);
        !self.has_own_marker
            && (!self.has_other_marker || has_figure())
            && fingerprint(&self.text) == wanted
    }

    fn shows(&self, figures: &[Str]) -> bool {
        figures
            .iter()
            .any(|figure| !occurrences(&self.unguarded, figure).is_empty())
    }
}
