//! What a place is about, as the words of its sentence.
//!
//! A few words are enough to find a place, and a diff to follow it. Neither shows that its figure
//! is still the fact's: "the read timeout is 30" may have become "the write timeout is 30". So a
//! place is rewritten only while its sentence has the words that it had when a person cited it.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::Anchor;
use super::make::tidy;
use crate::Str;
use crate::digest::Digest;
use crate::filetype::FileType;
use crate::marker::{blocks, lines, list, spelling};
use crate::text::lines_around;

/// How many words count on each side, and how far they are looked for.
const WORDS: usize = 20;
const REACH: usize = 1000;

/// Words that cannot change what a figure is about.
const FILLERS: &str = "a an the our your its it this that is are to of and so then also now \
                       currently just simply please";

impl Anchor {
    /// Whether the figure at `place`, which it finds, is known to be the one that was cited.
    pub fn is_certain(&self, path: &str, text: &str, place: &Range<usize>) -> bool {
        !self.is_guess && (self.sentence.is_empty() || self.sentence == digest(path, text, place))
    }

    /// What takes its place once a person has read `text`, if it stands there and is in doubt.
    pub fn confirmed(&self, text: &str) -> Option<Self> {
        let place = self.find(&self.doc, text).pop();
        let place = place.filter(|place| !self.is_certain(&self.doc, text, place))?;
        self.moved_to(&self.doc, text, place, true)
    }
}

/// The same for a sentence that differs only in numbers, markup, wrapping, plurals and fillers.
pub(super) fn digest(path: &str, text: &str, place: &Range<usize>) -> Str {
    let from = text.ceil_char_boundary(place.start.saturating_sub(REACH));
    let near = &text[from..text.floor_char_boundary(place.end + REACH)];
    let inside = place.start - from..place.end - from;
    let mut around = lines_around(near, inside.clone());
    if !blocks::is_verbatim(FileType::of(path), text, place) {
        around = blocks::grow(near, around, is_wrapped);
    }
    let before = tidy(&near[around.start..inside.start], false, false);
    let after = tidy(&near[inside.end..around.end.max(inside.end)], false, true);
    let start = sentence_ends(&before).last().unwrap_or(0);
    let after = words(&after[..sentence_ends(&after).next().unwrap_or(after.len())]);
    let mut lead = words(&before[start..]);
    // An item names its subject first. "It is 30" leaves it to the text before, or to the title.
    let is_vague = |lead: &[String]| {
        lead.iter()
            .chain(&after)
            .filter(|it| is_telling(it))
            .count()
            < 2
    };
    if starts_item(&near[around.clone()]) || is_vague(&lead) {
        lead = words(&before);
    }
    let title = is_vague(&lead).then(|| title_above(text, from + around.start));
    let parts = [
        &words(&tidy(title.flatten().unwrap_or_default(), false, false)),
        &lead[lead.len().saturating_sub(WORDS)..],
        &after[..after.len().min(WORDS)],
    ];
    Digest::of_parts(parts.map(|words| words.join(" "))).short()
}

/// Whether `word` could tell one setting from another.
fn is_telling(word: &str) -> bool {
    word.len() > 2
        && !["default", "value", "version"].contains(&word)
        && !spelling::is_unit_in_full(word)
}

/// The nearest heading, term or parent key above the line that starts at `start`.
fn title_above(text: &str, start: usize) -> Option<&str> {
    let indent = lines::from(text, start).next()?.indent();
    let mut is_underlined = false;
    text[..start].lines().rev().take(100).find(|line| {
        let (bare, has_words) = (line.trim_start(), line.contains(char::is_alphabetic));
        let is_title =
            is_underlined || bare.starts_with(['#', '=']) || line.len() - bare.len() < indent;
        is_underlined = lines::is_adornment(line) && !line.starts_with('`');
        has_words && is_title
    })
}

fn starts_item(line: &str) -> bool {
    list::bullet(line).is_some() || line.trim_start().starts_with('|')
}

/// Whether `lower` goes on with the text of `upper`.
fn is_wrapped(upper: &str, lower: &str) -> bool {
    let is_prose = |line: &str| {
        let line = line.trim_start();
        line.contains(char::is_alphanumeric)
            && !lines::is_delimiter(line)
            && !["#", "|", "[![", "![", ".. ", "= ", "=="]
                .iter()
                .any(|start| line.starts_with(start))
    };
    is_prose(upper) && is_prose(lower) && !starts_item(lower)
}

fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    let marks = text.match_indices(['.', '!', '?', '。']);
    let ends = marks.map(|(at, mark)| (at + mark.len(), mark));
    ends.filter(|(end, mark)| !mark.is_ascii() || text[*end..].starts_with(' '))
        .map(|(end, _)| end)
}

fn words(text: &str) -> Vec<String> {
    let text = text.nfc().collect::<String>().to_lowercase();
    let all = text.split(|c: char| !c.is_alphabetic());
    all.filter(|word| !word.is_empty() && !FILLERS.split(' ').any(|it| it == *word))
        .map(|word| word.strip_suffix('s').unwrap_or(word).to_owned())
        .collect()
}
