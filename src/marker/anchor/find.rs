//! Where an anchor stands in a text. White space, marker comments and the length of a table's
//! rules make no difference, since formatters and other citations change those.

use std::ops::Range;

use memchr::memmem;

use super::{Anchor, Form};
use crate::marker::lines::{self, Line};
use crate::marker::{list, spelling, token};
use crate::select::{Document, Selector};

/// The most that a value of several words may grow by, and still be found.
const GROWTH: usize = 200;

impl Anchor {
    /// Its places, in order. Only a template has more than one: a wording that was copied no
    /// longer says which place is meant.
    pub fn find(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        let all = self.matches(path, text);
        let [nth, of] = self.nth.unwrap_or([1, 1]).map(|count| count as usize);
        match self.form {
            Form::Match => all,
            _ if all.len() == of => Vec::from_iter(all.into_iter().nth(nth.saturating_sub(1))),
            _ => Vec::new(),
        }
    }

    pub(super) fn matches(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        if self.form == Form::Key {
            return Vec::from_iter(self.in_key(path, text));
        }
        let place = |at: usize| match self.form {
            Form::Block => self.block(text, at),
            Form::Rows => list::rows(text, next_line(text, at)?.start),
            _ => self.value(text, at),
        };
        let mut places: Vec<_> = self.starts(text).into_iter().filter_map(place).collect();
        places.retain(|place| self.form != Form::Match || !self.is_of_the_past(text, place));
        token::keep_outermost(&mut places);
        places
    }

    /// Nobody has read each place of a template, and "upgrading from widget:v1.2" is to stay.
    fn is_of_the_past(&self, text: &str, place: &Range<usize>) -> bool {
        let start = text.floor_char_boundary(place.start.saturating_sub(self.before.len()));
        let near = text.floor_char_boundary(start.saturating_sub(100));
        let word = text[near..start].trim_end_matches(|c: char| !c.is_whitespace());
        token::tells_history(text, near + word.len())
    }

    fn in_key(&self, path: &str, text: &str) -> Option<Range<usize>> {
        let place = scalar(&Document::new(path, text), text, &self.key)?;
        let inner = text[place.clone()]
            .strip_prefix(&*self.before)?
            .strip_suffix(&*self.after)?;
        let start = place.start + self.before.len();
        Some(start..start + inner.len())
    }

    /// Where each occurrence of `before` ends.
    fn starts(&self, text: &str) -> Vec<usize> {
        let words = self.before.trim_start();
        let Some(first) = words.chars().next() else {
            return match self.form {
                Form::Match => token::word_starts(text).collect(),
                Form::Text => lines::from(text, 0).map(|it| it.indented()).collect(),
                _ => vec![0],
            };
        };
        let head = match words.find(|c: char| !c.is_alphabetic()) {
            Some(0) => &words[..first.len_utf8()],
            end => &words[..end.unwrap_or(words.len())],
        };
        let heads: Vec<usize> = if self.any_numbers && first.is_ascii_digit() {
            let digits = text.match_indices(|c: char| c.is_ascii_digit());
            digits.map(|(at, _)| at).collect()
        } else {
            memmem::find_iter(text.as_bytes(), head).collect()
        };
        let is_apart = |at: &usize| {
            let before = &text[..*at];
            if words.len() < self.before.len() {
                before.is_empty()
                    || before.ends_with(char::is_whitespace)
                    || before.ends_with("-->")
            } else {
                // `widget:v` is not in `my-widget:v`.
                let stem = before.strip_suffix(['-', '_']).unwrap_or(before);
                self.form != Form::Match
                    || !(token::is_word(first) && stem.ends_with(token::is_word))
            }
        };
        let apart = heads.into_iter().filter(is_apart);
        apart.filter_map(|at| self.read(words, text, at)).collect()
    }

    /// Where `pattern` ends, if `text` has it at `at`.
    fn read(&self, mut pattern: &str, text: &str, at: usize) -> Option<usize> {
        let mut rest = &text[at..];
        while let Some(c) = pattern.chars().next() {
            rest = past_markers(rest);
            if c.is_whitespace() {
                if !rest.is_empty() && !rest.starts_with(char::is_whitespace) {
                    return None;
                }
                (pattern, rest) = (pattern.trim_start(), past_blanks(rest));
            } else if c.is_ascii_digit() && self.any_numbers {
                rest = &rest[Some(token::digits(rest)).filter(|length| *length > 0)?..];
                pattern = &pattern[token::digits(pattern)..];
            } else if pattern.starts_with("---") || pattern.starts_with("===") {
                rest = rest.strip_prefix(c)?.trim_start_matches(c);
                pattern = pattern.trim_start_matches(c);
            } else {
                (pattern, rest) = (&pattern[c.len_utf8()..], rest.strip_prefix(c)?);
            }
        }
        Some(text.len() - rest.len())
    }

    /// The value that starts at `at`, if it looks like the sample and `after` follows it.
    fn value(&self, text: &str, at: usize) -> Option<Range<usize>> {
        let rest = past_markers(&text[at..]);
        let (start, sample) = (text.len() - rest.len(), &*self.sample);
        let is_followed = |length: &usize| match (&*self.after, self.form) {
            ("", Form::Match) => true,
            ("", _) => ends_line(&rest[*length..]),
            (after, _) => self.read(after, text, start + length).is_some(),
        };
        let is_whole = |length: &usize| token::is_whole_token(text, start..start + length);
        let is_list = self.options.list.is_some();
        // The `v` of a tag is as it is, and `v0.x` is no version.
        let version = match spelling::has_prefix(sample) && self.form == Form::Match {
            true => token::unprefixed(sample),
            false => sample,
        };
        let length = if !is_list && token::is_number(version) {
            let prefix = &sample[..sample.len() - version.len()];
            let number = rest.strip_prefix(prefix)?;
            let number = Some(&number[..token::number(number)]).filter(|it| !it.is_empty())?;
            // A template may meet a floating tag such as `v2`, which is another claim.
            let [dots, wanted] = [number, version].map(token::dots);
            Some(prefix.len() + number.len())
                .filter(|_| self.form != Form::Match || wanted < 2 || dots == wanted)
                .filter(is_whole)
                .filter(is_followed)?
        } else if is_list || sample.contains(char::is_whitespace) {
            let reach = &rest[..rest.floor_char_boundary(sample.len() * 2 + GROWTH)];
            let ends = reach.char_indices().filter(|(_, c)| !c.is_whitespace());
            let ends = ends.map(|(at, c)| at + c.len_utf8());
            let length = ends.filter(is_whole).find(is_followed)?;
            Some(length).filter(|_| !lines::has_blank(&rest[..length]))?
        } else {
            let is_part = |c: char| c.is_alphanumeric() || "._-+".contains(c) || sample.contains(c);
            let word = &rest[..rest.find(|c| !is_part(c)).unwrap_or(rest.len())];
            let mut ends = word.char_indices().map(|(at, c)| at + c.len_utf8());
            match (&*self.after, self.form) {
                ("", Form::Match) => word.trim_end_matches(['.', '-', '_']).len(),
                _ => ends.find(|end| is_whole(end) && is_followed(end))?,
            }
        };
        let kind = |text: &str| {
            let first = text.chars().next()?;
            Some((
                first.is_ascii_digit(),
                first.is_alphabetic(),
                first.is_whitespace(),
            ))
        };
        let shown = &rest[..length];
        let is_alike = token::is_number(sample) || !shown.is_empty() && kind(shown) == kind(sample);
        is_alike.then_some(start..start + length)
    }

    /// The block whose first line is the next after `at`.
    fn block(&self, text: &str, at: usize) -> Option<Range<usize>> {
        let first = next_line(text, at)?;
        let head = self.read(&self.sample, text, first.indented())?;
        ends_line(&text[head..]).then(|| lines::block(text, first.indented(), &self.after))
    }
}

/// The text of the value that `key` names, without its quotes.
pub(super) fn scalar(document: &Document, text: &str, key: &str) -> Option<Range<usize>> {
    let picked = document.select(&Selector::Key(key.into())).ok()?;
    let value = picked.value.filter(|value| !value.is_empty())?;
    let start = picked.span.start + text.get(picked.span)?.find(&value)?;
    Some(start..start + value.len())
}

/// The first line with any text that starts at `at` or after it, if only blanks come between.
fn next_line(text: &str, at: usize) -> Option<Line<'_>> {
    let start = text.len() - past_blanks(&text[at..]).len();
    let line = lines::from(text, start).next()?;
    (line.indented() == start && !line.is_blank()).then_some(line)
}

fn ends_line(rest: &str) -> bool {
    let blanks = &rest[..rest.len() - past_blanks(rest).len()];
    blanks.len() == rest.len() || blanks.contains('\n')
}

fn past_blanks(mut rest: &str) -> &str {
    loop {
        match past_markers(rest.trim_start()) {
            shorter if shorter.len() < rest.len() => rest = shorter,
            _ => return rest,
        }
    }
}

/// `rest` without the marker comments that it starts with.
pub fn past_markers(mut rest: &str) -> &str {
    while let Some(body) = rest.strip_prefix("<!--")
        && let words = body.trim_start()
        && (words.starts_with("fact:") || words.starts_with("/fact"))
        && let Some((_, after)) = words.split_once("-->")
    {
        rest = after;
    }
    rest
}
