//! A span's options, which say how the document writes the value.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Figure;
use crate::number::Number;
use crate::text::brief;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct SpanOptions {
    round: Option<u8>,
    percent: bool,
    pub(super) thousands: Option<char>,
    decimal: Option<char>,
    parts: Option<u8>,
}

impl SpanOptions {
    /// Takes in one option, such as `round=2`, or says what is wrong with it.
    pub(super) fn set(&mut self, option: &str) -> Result<(), String> {
        let (key, argument) = option.split_once('=').unwrap_or((option, ""));
        let count = |least: u8| {
            let count = argument.parse().ok().filter(|n| (least..=30).contains(n));
            count.ok_or_else(|| format!("`{key}=` takes a number from {least} to 30"))
        };
        let separator = || match argument.parse() {
            Ok(c @ (',' | '.' | '\'' | '’' | '_' | '·')) => Ok(c),
            _ if argument == "space" && key == "thousands" => Ok(' '),
            _ => Err(format!("`{key}=` takes a separator, such as `{key}=,`")),
        };
        let repeated = match key {
            "percent" if option == key => std::mem::replace(&mut self.percent, true),
            "round" => self.round.replace(count(0)?).is_some(),
            "parts" => self.parts.replace(count(1)?).is_some(),
            "thousands" => self.thousands.replace(separator()?).is_some(),
            "decimal" => self.decimal.replace(separator()?).is_some(),
            _ => {
                return Err(format!(
                    "`{}` is not an option; there are round=N, percent, thousands=, decimal=, and parts=N",
                    brief(option)
                ));
            }
        };
        if repeated {
            Err(format!("`{key}` is given twice"))
        } else if self.parts.is_some() && self.is_numeric() {
            Err("`parts=` is for versions, and goes with no other option".into())
        } else if self.thousands.is_some() && self.thousands == self.decimal {
            Err("`thousands=` and `decimal=` are the same".into())
        } else {
            Ok(())
        }
    }

    fn is_numeric(self) -> bool {
        Self {
            parts: None,
            ..self
        } != Self::default()
    }

    /// The decimal separator. Whoever groups thousands with points writes a decimal comma.
    pub(super) fn point(self) -> char {
        self.decimal.unwrap_or(if self.thousands == Some('.') {
            ','
        } else {
            '.'
        })
    }

    /// `value` as a span with these options writes it, or why it cannot.
    pub fn apply<'a>(self, value: Figure<'a>) -> Result<Cow<'a, str>, String> {
        let unsuited = |kind| {
            format!(
                "the marker's options need a {kind}, and the value is {}",
                brief(value.text)
            )
        };
        let written = match self.parts {
            Some(parts) => version(value.text, parts).ok_or_else(|| unsuited("version"))?,
            None if self.is_numeric() => self.number(value).ok_or_else(|| unsuited("number"))?,
            None => return Ok(value.text.into()),
        };
        Ok(written.into())
    }

    fn number(self, value: Figure) -> Option<String> {
        let number = value.exact.cloned().or_else(|| Number::parse(value.text))?;
        let number = if self.percent {
            number.percent()
        } else {
            number
        };
        let plain = match (self.round, value.text.trim().split_once('.')) {
            (Some(places), _) => number.fixed(places.into()),
            // A price of 3.10 keeps its zero.
            (None, Some((_, places)))
                if !self.percent && places.bytes().all(|b| b.is_ascii_digit()) =>
            {
                number.fixed(places.len() as u32)
            }
            (None, _) => number.to_string(),
        };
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
        Some(written)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn format(options: &str) -> Result<SpanOptions, String> {
        let mut format = SpanOptions::default();
        options
            .split_whitespace()
            .try_for_each(|option| format.set(option))?;
        Ok(format)
    }

    #[test]
    fn options_shape_the_value() {
        for (options, value, written) in [
            ("", "3.10", "3.10"),
            ("round=2", "3", "3.00"),
            ("round=0", "2.5", "3"),
            ("percent", "0.125", "12.5"),
            ("percent round=1 decimal=,", "0.5", "50,0"),
            ("thousands=,", "-123456.10", "-123,456.10"),
            ("thousands=.", "1234.5", "1.234,5"),
            ("thousands=space", "1e6", "1 000 000"),
            ("parts=3", "1.96", "1.96.0"),
            ("parts=2", "v1.96.1", "v1.96"),
        ] {
            assert_eq!(
                format(options).unwrap().apply(Figure::new(value)).unwrap(),
                written
            );
        }
    }

    #[test]
    fn a_computed_value_is_rounded_once() {
        let third = Number::from(1).over(&Number::from(3)).unwrap();
        let value = Figure {
            text: "0.333333",
            exact: Some(&third),
        };
        assert_eq!(
            format("percent round=6").unwrap().apply(value).unwrap(),
            "33.333333"
        );
    }

    #[test]
    fn unsuitable_options_are_named() {
        for options in [
            "roud=1",
            "round",
            "round=-1",
            "parts=0",
            "percent=1",
            "round=1 round=2",
            "parts=2 percent",
            "thousands=, decimal=,",
            "decimal=x",
        ] {
            assert!(format(options).is_err(), "{options}");
        }
        let reason = |options| {
            format(options)
                .unwrap()
                .apply(Figure::new("soon"))
                .unwrap_err()
        };
        assert!(reason("round=1").contains("need a number, and the value is soon"));
        assert!(reason("parts=1").contains("need a version"));
    }
}
