//! Which bytes of one span to replace, and when that is for a person to decide.

use std::ops::Range;

use regex::Regex;

use super::edit::{Edit, apply};
use super::{SpanOptions, Update, Verdict, check_span, outdated, token};
use crate::filetype::{FileType, Layout};
use crate::text::{brief, is_hidden};

pub(super) struct Span<'a> {
    pub shown: &'a str,
    pub format: SpanOptions,
    pub update: Update<'a>,
    pub syntax: FileType,
    pub newline: &'static str,
}

impl Span<'_> {
    /// What makes the span agree, or why that needs a person.
    pub fn edits(&self) -> Result<Vec<Edit>, String> {
        let Update {
            value,
            former,
            mend_spans,
            ..
        } = self.update;
        let verdict = |shown| check_span(shown, self.format, value, former);
        let wanted = self.format.apply(value)?;
        let wanted = wanted.trim();
        let fault = match verdict(self.shown) {
            Verdict::Agrees => return Ok(Vec::new()),
            Verdict::HoldsFormer { former } => format!("the span still shows {}", brief(&former)),
            _ => format!("the span does not show {}", brief(wanted)),
        };
        if !mend_spans {
            return Err(fault);
        }
        let mut places = outdated(
            self.shown,
            self.format,
            &token::spellings(self.shown, wanted),
            former,
        );
        if places.is_empty() {
            places = self.of_shape(wanted).unwrap_or_default();
        }
        let mut edits = Vec::new();
        for range in places {
            let old = &self.shown[range.clone()];
            let is_escaped = ["&amp;", "&lt;", "&gt;"]
                .iter()
                .any(|entity| old.contains(entity));
            let with = if is_escaped {
                token::html_escaped(wanted)
            } else {
                wanted.to_owned()
            };
            if let Some(markup) = self.markup(&with, old) {
                return Err(format!(
                    "{fault}, and the value's `{}` could be taken for markup",
                    brief(&markup)
                ));
            }
            edits.push(Edit {
                range,
                with: with.lines().collect::<Vec<_>>().join(self.newline),
            });
        }
        if wanted.is_empty() || verdict(&apply(self.shown, edits.clone())) != Verdict::Agrees {
            return Err(format!(
                "{fault}, and it is not clear which part to replace"
            ));
        }
        Ok(edits)
    }

    /// What in `value` could end a comment, code or a string, or start a tag, a link or a command.
    /// What the `old` value also had, the author has made room for.
    fn markup(&self, value: &str, old: &str) -> Option<String> {
        let own: &[&str] = match self.syntax.layout {
            Layout::Markdown => &["`", "~~~", "](", "|", "\"", "{{", "{%"],
            Layout::Mdx => &["`", "~~~", "](", "|", "\"", "{", "<"],
            Layout::Html => &["\"", "'", "{{", "{%"],
            Layout::Tex => &["\\", "%", "{", "}", "$"],
            Layout::Code | Layout::Unknown => {
                &["\"", "'", "`", "\\", "$", ";", "&", "|", "(", "<", ">"]
            }
            Layout::Rst | Layout::AsciiDoc | Layout::Org | Layout::Plain => &["`"],
        };
        let tags = value
            .match_indices('<')
            .filter_map(|(at, _)| value.get(at..at + 2));
        let tags = tags
            .filter(|tag| tag.ends_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)));
        let hidden = value.matches(|c| is_hidden(c) && !"\t\r".contains(c));
        let marks = own
            .iter()
            .copied()
            .chain(["-->", "*/"])
            .filter(|mark| value.contains(mark));
        marks
            .chain(tags)
            .chain(hidden)
            .find(|mark| !old.contains(mark))
            .map(str::to_owned)
    }

    /// The one token that looks like `wanted`, for a span that shows no value that the fact ever had.
    fn of_shape(&self, wanted: &str) -> Option<Vec<Range<usize>>> {
        let shape = Regex::new(&self.shape(wanted)?).ok()?;
        let places = shape.find_iter(self.shown).map(|found| found.range());
        let places: Vec<_> = places
            .filter(|place| token::is_whole_token(self.shown, place.clone()))
            .collect();
        let first = &self.shown[places.first()?.clone()];
        // Two equal versions are one version. Two equal counts may be chance.
        let is_one = places.len() == 1
            || (first.matches('.').count() > 1
                && places
                    .iter()
                    .all(|place| self.shown[place.clone()] == *first));
        is_one.then_some(places)
    }

    fn shape(&self, wanted: &str) -> Option<String> {
        let is_digit = |c: char| c.is_ascii_digit();
        let core = self.shown.trim_matches(|c: char| !c.is_alphanumeric());
        if !wanted.contains(is_digit) {
            return core
                .chars()
                .all(char::is_alphabetic)
                .then(|| regex::escape(core));
        }
        if wanted.len() >= 7
            && wanted.chars().all(|c| c.is_ascii_hexdigit())
            && !wanted.chars().all(is_digit)
        {
            return Some(format!("[0-9a-fA-F]{{{}}}", wanted.len()));
        }
        let point = self.format.point();
        let is_numeric = |c| is_digit(c) || c == point || Some(c) == self.format.thousands;
        let unsigned = wanted.strip_prefix('-').unwrap_or(wanted);
        if !unsigned.chars().all(is_numeric) {
            let literals: Vec<_> = wanted.split(is_digit).map(regex::escape).collect();
            let mut shape = String::new();
            for literal in literals {
                shape += &literal;
                if !shape.ends_with("[0-9]+") {
                    shape += "[0-9]+";
                }
            }
            return Some(if wanted.ends_with(is_digit) {
                shape
            } else {
                shape.strip_suffix("[0-9]+")?.to_owned()
            });
        }
        let escaped = |c: char| regex::escape(&c.to_string());
        let groups = self
            .format
            .thousands
            .map(|c| format!("(?:{}[0-9]{{3}})*", escaped(c)));
        // A span that is a number and nothing else is that number, however many places it has.
        let points = if core.chars().all(is_numeric) {
            core
        } else {
            unsigned
        }
        .matches(point)
        .count();
        Some(format!(
            r"(?:\B-)?[0-9]+{}(?:{}[0-9]+){{{points}}}",
            groups.unwrap_or_default(),
            escaped(point)
        ))
    }
}
