//! Writes a value as a span's options say, and reads a figure that is written so.

use std::borrow::Cow;
use std::num::NonZeroU64;

use super::{Case, SpanOptions};
use crate::marker::{Figure, token};
use crate::number::Number;
use crate::text::brief;

/// The numbers that `words` spells out.
#[rustfmt::skip]
pub(in crate::marker) const WORDS: [&str; 21] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
];

impl SpanOptions {
    /// `value` as a span with these options writes it, or why it cannot.
    pub fn apply<'a>(self, value: Figure<'a>) -> Result<Cow<'a, str>, String> {
        let unsuited = |kind| {
            format!(
                "the marker's options need a {kind}, and the value is {}",
                brief(value.text)
            )
        };
        if self == Self::default() {
            return Ok(value.text.into());
        }
        let text = match self.bare {
            true => token::unprefixed(value.text),
            false => value.text,
        };
        let written = match self.parts {
            _ if self.bare && text.is_empty() => return Err(unsuited("version")),
            Some(parts) => version(text, parts).ok_or_else(|| unsuited("version"))?,
            None if self.is_numeric() => self.number(value).ok_or_else(|| unsuited("number"))?,
            None => text.to_owned(),
        };
        let written = match self.case {
            None => written,
            Some(Case::Lower) => written.to_lowercase(),
            Some(Case::Upper) => written.to_uppercase(),
            Some(Case::Title) => {
                let (first, rest) = written.split_at(written.ceil_char_boundary(1));
                first.to_uppercase() + &rest.to_lowercase()
            }
        };
        Ok(if self.badge {
            token::for_badge(&written)
        } else {
            written
        }
        .into())
    }

    /// `number` in the unit that the document uses.
    pub(in crate::marker) fn scaled(self, number: &Number) -> Option<Number> {
        let factor = |factor: Option<NonZeroU64>| Number::whole(factor.map_or(1, NonZeroU64::get));
        let number = number
            .times(&factor(self.times))
            .ok()?
            .over(&factor(self.per))
            .ok()?;
        Some(if self.percent {
            number.percent()
        } else {
            number
        })
    }

    /// Whether `value` would take a string of decimals in the document's unit, as 100 seconds do in minutes.
    pub(in crate::marker) fn is_awkward(self, value: Figure) -> bool {
        let scaled = value.number().and_then(|it| self.scaled(&it));
        self.per.is_some_and(|per| per.get() > 1)
            && self.round.is_none()
            && !self.is_rough()
            && scaled.is_some_and(|it| it.rounded(3) != it)
    }

    /// The number that `shown` spells with these separators.
    pub(in crate::marker) fn read(self, shown: &str) -> Option<Number> {
        let digits = shown
            .chars()
            .filter(|c| Some(*c) != self.thousands && !c.is_whitespace());
        let digits = digits.map(|c| {
            if c == self.point() {
                '.'
            } else if c == '.' {
                ','
            } else {
                c
            }
        });
        Number::parse(&digits.collect::<String>())
    }

    /// Whether the rough figure `shown` will do for `value`.
    pub(in crate::marker) fn is_near(self, shown: &str, value: Figure) -> bool {
        let is_near = || {
            let (shown, value) = (self.read(shown)?, self.scaled(&value.number()?)?);
            let allowed = self
                .within
                .map(|it| value.abs().times(&Number::whole(it.into())));
            let error = shown.minus(&value).ok()?.abs().percent();
            Some(
                (!self.at_least || shown <= value)
                    && allowed.is_none_or(|it| it.is_ok_and(|it| error <= it)),
            )
        };
        is_near() == Some(true)
    }

    /// A figure that will do for `value`, and is as round as `shown` if that can be.
    pub(in crate::marker) fn roughly(self, shown: &str, value: Figure) -> Option<String> {
        let number = self.scaled(&value.number()?)?;
        let digits: String = shown.chars().filter(char::is_ascii_digit).collect();
        let size = number.abs().fixed(0).trim_start_matches('0').len() as i16;
        let first = digits.trim_matches('0').len().clamp(1, 30) as i16 - size;
        let rounded = |places| match self.at_least {
            true => number.rounded_down(places),
            false => number.rounded(places),
        };
        let mut figures = (first..=30).map(|places| self.separated(&rounded(places).to_string()));
        figures.find(|figure| self.is_near(figure, value))
    }

    fn number(self, value: Figure) -> Option<String> {
        let number = self.scaled(&value.number()?)?;
        let word = number
            .to_i16()
            .and_then(|it| WORDS.get(usize::try_from(it).ok()?));
        if let Some(word) = word.filter(|_| self.words) {
            return Some((*word).to_owned());
        }
        let is_scaled = self.percent || self.per.is_some() || self.times.is_some();
        Some(
            self.separated(&match (self.round, value.text.trim().split_once('.')) {
                (Some(places), _) => number.fixed(places.into()),
                // A price of 3.10 keeps its zero.
                (None, Some((_, places)))
                    if !is_scaled && places.bytes().all(|b| b.is_ascii_digit()) =>
                {
                    number.fixed(places.len() as u32)
                }
                (None, _) => number.to_string(),
            }),
        )
    }

    fn separated(self, plain: &str) -> String {
        let whole = plain.find('.').unwrap_or(plain.len());
        let mut written = String::new();
        for (at, c) in plain.char_indices() {
            if at < whole
                && (whole - at).is_multiple_of(3)
                && written.ends_with(|c: char| c.is_ascii_digit())
            {
                written.extend(self.thousands);
            }
            written.push(if c == '.' { self.point() } else { c });
        }
        written
    }
}

/// A version cut, or padded with zeros, to `count` parts.
fn version(text: &str, count: u8) -> Option<String> {
    let text = text.trim();
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let parts = text
        .split('.')
        .chain(std::iter::repeat("0"))
        .take(count.into());
    let cut = parts.collect::<Vec<_>>().join(".");
    let digits = cut.strip_prefix('v').unwrap_or(&cut);
    digits.split('.').all(is_number).then_some(cut)
}
