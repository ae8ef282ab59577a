//! Which bytes of one span to replace, and when that is for a person to decide.

use std::cell::OnceCell;
use std::ops::Range;

use regex::Regex;

use super::doubt::{Versions, Witness};
use crate::filetype::{FileType, Layout};
use crate::marker::edit::{Edit, apply};
use crate::marker::options::ListLayout;
use crate::marker::{Binding, SpanOptions, Update, Verdict, check_span, outdated};
use crate::marker::{lines, list, markdown, spelling, token};
use crate::text::{brief, is_hidden, line_of, lines_around};

pub(super) struct Span<'a> {
    /// The whole document, and where in it `shown` starts.
    pub text: &'a str,
    pub start: usize,
    pub shown: &'a str,
    pub format: SpanOptions,
    pub binding: Binding,
    pub update: Update<'a>,
    pub syntax: FileType,
    pub versions: &'a dyn Fn() -> &'a Versions,
    /// The code of a Markdown page, found once for all of its spans.
    pub code: &'a OnceCell<Vec<Range<usize>>>,
}

impl Span<'_> {
    /// What makes the span agree, or why that needs a person.
    pub fn edits(&self) -> Result<Vec<Edit>, String> {
        let Update { value, former, .. } = self.update;
        let verdict = |shown| check_span(shown, self.format, self.binding, value, former);
        let wanted = self.format.apply(value)?;
        let subject = if self.binding == Binding::Comments {
            "the marked text"
        } else {
            "the cited text"
        };
        let fault = match verdict(self.shown) {
            Verdict::Agrees => return Ok(Vec::new()),
            Verdict::HoldsFormer { former } => format!("{subject} still shows {}", brief(&former)),
            Verdict::ListDiffers { missing, extra } => {
                format!("the list {}", list::difference(&missing, &extra))
            }
            _ if wanted.contains('\n') => {
                format!("{subject} differs from the text of {}", self.update.name)
            }
            _ => format!("{subject} does not show {}", brief(wanted.trim())),
        };
        if !self.update.rewrites_spans {
            return Err(fault);
        }
        if self.format.is_awkward(value) {
            return Err(format!("{fault}, and the value may need another unit"));
        }
        let unclear = || format!("{fault}, and it is not clear which part to replace");
        let replacements = match self.format.list {
            Some(layout) => self.of_list(layout, &wanted),
            None if self.format.is_rough() => self.of_rough_figure(),
            None => {
                let places = self
                    .places(wanted.trim())
                    .map_err(|doubt| format!("{fault}, and {doubt}"))?;
                Some(
                    places
                        .into_iter()
                        .map(|place| (place, wanted.to_string()))
                        .collect(),
                )
            }
        };
        let mut edits = Vec::new();
        for (range, value) in replacements.ok_or_else(unclear)? {
            let with = self.written(&range, &value);
            if let Some(markup) = self.markup(&with, &range) {
                return Err(format!(
                    "{fault}, and the value's `{}` could be taken for markup",
                    brief(&markup)
                ));
            }
            edits.push(Edit { range, with });
        }
        if wanted.trim().is_empty() || verdict(&apply(self.shown, edits.clone())) != Verdict::Agrees
        {
            return Err(unclear());
        }
        Ok(edits)
    }

    fn of_list(&self, layout: ListLayout, wanted: &str) -> Option<Vec<(Range<usize>, String)>> {
        let sentence = Some(self.shown.trim()).filter(|_| layout == ListLayout::Sentence)?;
        let start = self.shown.len() - self.shown.trim_start().len();
        let rewritten = list::rewritten(sentence, &list::of_value(wanted))?;
        Some(vec![(start..start + sentence.len(), rewritten)])
    }

    fn of_rough_figure(&self) -> Option<Vec<(Range<usize>, String)>> {
        let mut numbers = spelling::numbers(self.shown);
        let place = numbers.next().filter(|_| numbers.next().is_none())?;
        let figure = self
            .format
            .roughly(&self.shown[place.clone()], self.update.value)?;
        Some(vec![(place, figure)])
    }

    /// The places that are the value, or the doubt about one of them.
    fn places(&self, wanted: &str) -> Result<Vec<Range<usize>>, String> {
        if self.binding == Binding::ExactAnchor {
            return Ok(Vec::from([Range {
                start: 0,
                end: self.shown.len(),
            }]));
        }
        let witness = Witness {
            syntax: self.syntax,
            format: self.format,
            update: self.update,
            versions: self.versions,
        };
        let current = token::spellings(self.shown, wanted);
        let mut places = outdated(self.shown, self.format, &current, self.update.former);
        let doubted = if places.is_empty() {
            places = self.of_shape(wanted).unwrap_or_default();
            let is_wide =
                self.shown.trim().contains('\n') || self.shown.split_whitespace().count() > 3;
            places
                .first()
                .filter(|it| is_wide && witness.is_elsewhere(self.shown, it))
                .cloned()
        } else {
            witness.stranger(self.shown, &places, &current)
        };
        let Some(place) = doubted else {
            return Ok(places);
        };
        Err(format!(
            "some figures in it may not be this fact's: see line {}, `{}`",
            line_of(self.text, self.start + place.start),
            brief(self.shown[lines_around(self.shown, place)].trim())
        ))
    }

    /// `value` as it has to be written at `range`.
    fn written(&self, range: &Range<usize>, value: &str) -> String {
        let (old, at) = (&self.shown[range.clone()], self.start + range.start);
        let is_escaped = |entity: &&str| old.contains(entity) && !value.contains(entity);
        let value = if ["&amp;", "&lt;", "&gt;"].iter().any(is_escaped) {
            token::html_escaped(value)
        } else if token::is_in_badge(self.text, at) && !self.format.badge {
            token::for_badge(value)
        } else if let Some(gap) = old
            .matches(|c: char| c.is_whitespace() && !c.is_ascii())
            .next()
            && self.format.thousands == Some(' ')
        {
            value.replace(' ', gap)
        } else {
            value.to_owned()
        };
        if !value.contains('\n') {
            return value.trim().to_owned();
        }
        let is_shown = |former: &&str| former.split_whitespace().eq(old.split_whitespace());
        let former = self.update.former.iter().copied().find(is_shown);
        lines::indented(self.text, &(at..at + old.len()), &value, former)
    }

    /// The line that would end the verbatim block around `place`, if it is in one: there nothing
    /// else is markup.
    fn verbatim_until(&self, place: Range<usize>) -> Option<&str> {
        if self.syntax.is_markdown() {
            let code = (self.code).get_or_init(|| markdown::code(self.text, self.text.len()));
            let around = code[..code.partition_point(|it| it.start <= place.start)].last();
            let around = around.filter(|it| place.end <= it.end);
            let fence = around.map(|it| self.text[it.clone()].trim_start());
            if let Some(fence) = fence.filter(|it| it.contains('\n')) {
                let length = fence.len() - fence.trim_start_matches(['`', '~']).len();
                return Some(&fence[..length]).filter(|_| length > 2);
            }
        }
        let is_code = matches!(
            self.syntax.layout,
            Layout::Code | Layout::Unknown | Layout::Html
        );
        if is_code || !lines::are_whole(self.text, &place) {
            return None;
        }
        let indent = lines::from(self.text, place.start).next()?.indent();
        Some(lines::closing(self.text, &place)).filter(|it| indent > 0 || !it.is_empty())
    }

    /// What in `value` could end a comment, code or a string, or start a tag, a link or a command.
    /// What the `old` value also had, the author has made room for.
    fn markup(&self, value: &str, range: &Range<usize>) -> Option<String> {
        let old = &self.shown[range.clone()];
        if let Some(end) = self.verbatim_until(self.start + range.start..self.start + range.end) {
            let ends = |line: &str| !end.is_empty() && line.trim_start().starts_with(end);
            let hidden = value.matches(|c| is_hidden(c) && !"\t\r\n".contains(c));
            // Templates are filled in before the page is parsed.
            let tags = ["{{<", "{{%", "{%"]
                .into_iter()
                .filter(|it| value.contains(it));
            let mut marks = value
                .lines()
                .any(ends)
                .then_some(end)
                .into_iter()
                .chain(hidden)
                .chain(tags);
            return marks.find(|mark| !old.contains(mark)).map(str::to_owned);
        }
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
        let core = self.shown.trim();
        if token::is_number(core) && token::is_number(wanted) {
            let start = self.shown.len() - self.shown.trim_start().len();
            return Some(Vec::from([Range {
                start,
                end: start + core.len(),
            }]));
        }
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
