//! Makes the anchor of a place: the least wording that finds that place and no other.

use std::ops::Range;

use super::find::{past_markers, scalar};
use super::{Anchor, Form, sentence};
use crate::Str;
use crate::filetype::FileType;
use crate::marker::options::ListLayout;
use crate::marker::{SpanOptions, lines};
use crate::select::{Document, Selector, front_matter_end};
use crate::text::lines_around;

/// Each wording to try: how many words on each side, whether those may be on other lines, and
/// whether any number will do for theirs. Rows of a table often differ in their numbers alone.
const WORDINGS: [(usize, bool, bool); 4] = [
    (5, false, true),
    (5, false, false),
    (10, true, false),
    (30, true, false),
];

/// A minified file, or Chinese text, has few spaces to count words by.
const BYTES_PER_WORD: usize = 16;

impl Anchor {
    /// `None` where what stands at `place` cannot be told from the text next to it.
    pub fn at(path: &str, text: &str, place: Range<usize>, options: SpanOptions) -> Option<Self> {
        let bare = Self {
            doc: path.into(),
            sample: text[place.clone()].into(),
            options,
            ..Self::default()
        };
        if let Some(key) = key_of(path, text, &place) {
            return Some(Self {
                form: Form::Key,
                key,
                sample: Str::default(),
                ..bare
            });
        }
        let (bare, place) = match options.list {
            Some(ListLayout::Items | ListLayout::Column(_)) => (
                Self {
                    form: Form::Rows,
                    sample: Str::default(),
                    ..bare
                },
                place,
            ),
            None if lines::are_whole(text, &place) => bare.of_block(text, place),
            _ => {
                let sentence = sentence::digest(path, text, &place);
                (Self { sentence, ..bare }, place)
            }
        };
        let mut weak = None;
        for (words, crosses_lines, any_numbers) in WORDINGS {
            let anchor = bare.worded(text, &place, words, crosses_lines, any_numbers);
            let found = anchor.matches(path, text);
            let Some(at) = found.iter().position(|it| *it == place) else {
                continue;
            };
            if found.len() == 1 && anchor.is_distinctive() {
                return Some(anchor);
            }
            let nth = (found.len() > 1).then_some([at as u32 + 1, found.len() as u32]);
            if weak.as_ref().is_none_or(|weak: &Self| weak.nth.is_some()) {
                weak = Some(Self { nth, ..anchor });
            }
        }
        weak
    }

    /// The anchor of `place`, which is the value of `key` or a part of it.
    pub fn in_key_at(
        path: &str,
        text: &str,
        key: &str,
        place: Range<usize>,
        options: SpanOptions,
    ) -> Option<Self> {
        let whole = scalar(&Document::new(path, text), text, key)?;
        Some(Self {
            doc: path.into(),
            form: Form::Key,
            key: key.into(),
            before: text.get(whole.start..place.start)?.into(),
            after: text.get(place.end..whole.end)?.into(),
            options,
            ..Self::default()
        })
    }

    /// The same citation, at `place` of a text that has changed.
    pub fn moved_to(
        &self,
        path: &str,
        text: &str,
        place: Range<usize>,
        is_certain: bool,
    ) -> Option<Self> {
        let moved = match self.form {
            Form::Match => Self {
                sample: text[place].into(),
                ..self.clone()
            },
            _ => Self::at(path, text, place, self.options)?,
        };
        Some(Self {
            id: self.id.clone(),
            is_guess: !is_certain,
            ..moved
        })
    }

    fn of_block(self, text: &str, place: Range<usize>) -> (Self, Range<usize>) {
        let after = lines::closing(text, &place);
        let block = lines::block(text, place.start, after);
        let first = text[place.clone()].lines().next().unwrap_or_default();
        let anchor = Self {
            form: Form::Block,
            sample: first.trim().into(),
            after: after.into(),
            is_partial: block != place,
            ..self
        };
        (anchor, block)
    }

    fn worded(
        &self,
        text: &str,
        place: &Range<usize>,
        words: usize,
        crosses_lines: bool,
        any_numbers: bool,
    ) -> Self {
        let around = match self.form {
            _ if crosses_lines => 0..text.len(),
            Form::Text => lines_around(text, place.clone()),
            _ => {
                let above = text[..place.start].trim_end().len();
                lines_around(text, above..above).start..place.end
            }
        };
        let reach = words * BYTES_PER_WORD;
        let from = text.ceil_char_boundary(around.start.max(place.start.saturating_sub(reach)));
        let to = text.floor_char_boundary(around.end.min(place.end + reach));
        let before = tidy(&text[from..place.start], from == around.start, false);
        let after = tidy(&text[place.end..to.max(place.end)], false, to == around.end);
        let spaces = |text: &str| -> Vec<_> { text.match_indices(' ').map(|it| it.0).collect() };
        // A cut is at a space if there is one, so that no word is matched by a part of it.
        let start = spaces(before.trim_end());
        let start = start.get(start.len().saturating_sub(words)).copied();
        let lead = after.len() - after.trim_start().len();
        let end = spaces(&after[lead..]).into_iter().take(words).next_back();
        let blank_to_empty = |text: &str| Str::from(if text == " " { "" } else { text });
        Self {
            before: blank_to_empty(&before[start.unwrap_or(0)..]),
            after: match self.form {
                Form::Text => {
                    blank_to_empty(&after[..end.map_or(after.len(), |end| lead + end + 1)])
                }
                _ => self.after.clone(),
            },
            any_numbers,
            ..self.clone()
        }
    }

    /// One word may well stand beside another figure once this one is gone.
    fn is_distinctive(&self) -> bool {
        let head = if self.form == Form::Block {
            &self.sample
        } else {
            ""
        };
        let words = [&*self.before, head, &self.after]
            .into_iter()
            .flat_map(|text| {
                text.split(|c: char| !c.is_alphanumeric() || self.any_numbers && c.is_numeric())
            });
        words.filter(|word| !word.is_empty()).count() > 1
    }
}

/// `text` without marker comments, and with one space for any white space, and for each end of it
/// that is the edge of a line.
pub(super) fn tidy(mut text: &str, starts_line: bool, ends_line: bool) -> String {
    let mut tidy = String::from(if starts_line { " " } else { "" });
    loop {
        text = past_markers(text);
        match text.chars().next() {
            Some(c) if !c.is_whitespace() => tidy.push(c),
            _ if tidy.ends_with(' ') => {}
            None if !ends_line => {}
            _ => tidy.push(' '),
        }
        match text.chars().next() {
            Some(c) => text = &text[c.len_utf8()..],
            None => return tidy,
        }
    }
}

/// The key whose whole value is at `place`, unless it counts items, which get reordered.
fn key_of(path: &str, text: &str, place: &Range<usize>) -> Option<Str> {
    let kind = FileType::of(path);
    if kind.keys.is_none() || kind.is_markdown() && place.end > front_matter_end(text) {
        return None;
    }
    let document = Document::new(path, text);
    let mut literals = document.literals().ok()?.into_iter();
    let holder = literals.find(|it| it.span.start <= place.start && place.end <= it.span.end)?;
    let Selector::Key(key) = holder.selector else {
        return None;
    };
    let counts = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
    (!key.split('[').skip(1).any(counts) && scalar(&document, text, &key)? == *place).then_some(key)
}
