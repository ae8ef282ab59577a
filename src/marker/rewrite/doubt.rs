//! Whether the figures of a wide span are the fact's own, told from what the span used to say.
//!
//! A block may name another package that has reached the same version, or gain a note on what
//! the value used to be. Neither has always changed along with the rest.

use std::ops::Range;

use foldhash::HashMap;

use crate::filetype::FileType;
use crate::marker::pair::scan;
use crate::marker::{Figure, Kind, SpanOptions, Update, token};
use crate::text::lines_around;

/// The committed texts of a document, the latest first.
#[derive(Debug, Default)]
pub struct Versions {
    pub texts: Vec<String>,
    /// There may be more, which this clone lacks.
    pub is_cut: bool,
}

/// What tells a figure from the others of its span, whatever the numbers are: the words before it
/// and after it on its line.
#[derive(PartialEq, Eq, Hash)]
struct Setting([String; 2]);

impl Setting {
    fn of(text: &str, place: &Range<usize>) -> Self {
        let line = lines_around(text, place.clone());
        let sides = [line.start..place.start, place.end..line.end.max(place.end)];
        Self(sides.map(|side| text[side].chars().filter(|c| c.is_alphabetic()).collect()))
    }
}

fn tally(settings: impl IntoIterator<Item = Setting>) -> HashMap<Setting, usize> {
    let mut counts = HashMap::default();
    for setting in settings {
        *counts.entry(setting).or_default() += 1;
    }
    counts
}

pub(super) struct Witness<'a> {
    pub syntax: FileType,
    pub format: SpanOptions,
    pub update: Update<'a>,
    pub versions: &'a dyn Fn() -> &'a Versions,
}

impl Witness<'_> {
    /// The settings in which `span` shows `value`.
    fn settings(&self, span: &str, value: Figure) -> Vec<Setting> {
        let spelled = self.format.apply(value).unwrap_or_default();
        let places = token::spellings(span, &spelled);
        places
            .iter()
            .map(|place| Setting::of(span, place))
            .collect()
    }

    fn earlier_spans(&self) -> impl Iterator<Item = crate::Str> {
        let texts = (self.versions)().texts.iter();
        let markers = texts.flat_map(|text| scan(self.syntax, text));
        markers.filter_map(|found| match found.marker.kind {
            Kind::Span { text, .. } if found.marker.name == self.update.name => Some(text),
            _ => None,
        })
    }

    /// Of the `outdated` places of `shown`, one that has not always changed with the others and
    /// with the `current` ones.
    pub fn stranger(
        &self,
        shown: &str,
        outdated: &[Range<usize>],
        current: &[Range<usize>],
    ) -> Option<Range<usize>> {
        let all: Vec<_> = outdated.iter().chain(current).collect();
        // One address or file name is about one thing.
        let (start, end) = (
            all.iter().map(|it| it.start).min()?,
            all.iter().map(|it| it.end).max()?,
        );
        if all.len() == 1 || !shown[start..end].contains(char::is_whitespace) {
            return None;
        }
        let last = outdated.last()?;
        if (self.versions)().is_cut
            || outdated
                .iter()
                .any(|it| shown[it.clone()] != shown[last.clone()])
        {
            return Some(last.clone());
        }
        let spelled = |it: &&&str| {
            let spelled = self.format.apply(Figure::new(it)).unwrap_or_default();
            token::spellings(shown, &spelled).contains(last)
        };
        let former = Figure::new(self.update.former.iter().find(spelled)?);
        let settings = tally(all.iter().map(|place| Setting::of(shown, place)));
        let differs = |span: crate::Str| {
            let [had, has] = [former, self.update.value].map(|it| tally(self.settings(&span, it)));
            let then = |it| had.get(it).unwrap_or(&0) + has.get(it).unwrap_or(&0);
            settings.keys().any(|it| had.contains_key(it))
                && settings.iter().any(|(it, count)| then(it) < *count)
        };
        self.earlier_spans().any(differs).then(|| last.clone())
    }

    /// Whether `place`, which shows no value that the fact has had, is not where its value stood.
    pub fn is_elsewhere(&self, shown: &str, place: &Range<usize>) -> bool {
        let values = self
            .update
            .former
            .iter()
            .map(|it| Figure::new(it))
            .chain([self.update.value]);
        let is_wide = |span: &crate::Str| span.trim().contains('\n') == shown.trim().contains('\n');
        let stood: Vec<_> = (self.earlier_spans().filter(is_wide))
            .flat_map(|span| {
                values
                    .clone()
                    .flat_map(|it| self.settings(&span, it))
                    .collect::<Vec<_>>()
            })
            .collect();
        !stood.is_empty() && !stood.contains(&Setting::of(shown, place))
    }
}
