//! A span's options, which say how the document writes the value.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::Figure;
use crate::number::Number;
use crate::text::brief;

/// The numbers that `words` spells out.
#[rustfmt::skip]
pub(super) const WORDS: [&str; 21] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct SpanOptions {
    pub(super) round: Option<u8>,
    pub(super) percent: bool,
    pub(super) thousands: Option<char>,
    pub(super) decimal: Option<char>,
    pub(super) parts: Option<u8>,
    pub(super) per: Option<NonZeroU64>,
    pub(super) times: Option<NonZeroU64>,
    pub(super) words: bool,
    pub(super) case: Option<Case>,
    pub(super) bare: bool,
    pub(super) badge: bool,
    pub(super) within: Option<u8>,
    pub(super) at_least: bool,
    pub(super) list: Option<ListLayout>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Case {
    Lower,
    Title,
    Upper,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum ListLayout {
    Sentence,
    Items,
    /// From 1.
    Column(u8),
}

/// As a marker has them, and as [`SpanOptions::parse`] reads them.
impl fmt::Display for SpanOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = |is_set: bool, name: &str| is_set.then(|| name.to_owned());
        let all = [
            flag(self.percent, "percent"),
            self.per.map(|it| format!("per={it}")),
            self.times.map(|it| format!("times={it}")),
            self.round.map(|it| format!("round={it}")),
            (self.thousands).map(|it| format!("thousands={it}").replace(' ', "space")),
            self.decimal.map(|it| format!("decimal={it}")),
            self.parts.map(|it| format!("parts={it}")),
            flag(self.words, "words"),
            self.case.map(|it| format!("case={it:?}").to_lowercase()),
            flag(self.bare, "bare"),
            flag(self.badge, "badge"),
            self.within.map(|it| format!("within={it}%")),
            flag(self.at_least, "at-least"),
            self.list.map(|layout| match layout {
                ListLayout::Sentence => "list".into(),
                ListLayout::Items => "items".into(),
                ListLayout::Column(column) => format!("column={column}"),
            }),
        ];
        f.write_str(&all.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// Reads a tolerance such as `20%`.
pub fn percentage(typed: &str) -> Option<u8> {
    let percent = typed.strip_suffix('%')?.parse().ok();
    percent.filter(|percent| (1..100).contains(percent))
}

impl SpanOptions {
    pub fn parse(options: &str) -> Result<Self, String> {
        let mut all = Self::default();
        (options.split_whitespace()).try_for_each(|option| all.set(option))?;
        Ok(all)
    }

    /// Takes in one option, such as `round=2`, or says what is wrong with it.
    pub(super) fn set(&mut self, option: &str) -> Result<(), String> {
        let (key, argument) = option.split_once('=').unwrap_or((option, ""));
        let takes = |what: &str| format!("`{key}=` takes {what}");
        let count = |least: u8| {
            let count = argument.parse().ok().filter(|n| (least..=30).contains(n));
            count.ok_or_else(|| takes(&format!("a number from {least} to 30")))
        };
        let factor = || {
            argument
                .parse()
                .map_err(|_| takes("a whole number above 0"))
        };
        let separator = || match argument.parse() {
            Ok(c @ (',' | '.' | '\'' | '’' | '_' | '·')) => Ok(c),
            _ if argument == "space" && key == "thousands" => Ok(' '),
            _ => Err(takes(&format!("a separator, such as `{key}=,`"))),
        };
        let case = || match argument {
            "lower" => Ok(Case::Lower),
            "title" => Ok(Case::Title),
            "upper" => Ok(Case::Upper),
            _ => Err(takes("lower, title or upper")),
        };
        let within = || percentage(argument).ok_or_else(|| takes("a percentage from 1% to 99%"));
        let raise = |flag: &mut bool| std::mem::replace(flag, true);
        let repeated = match (key, option == key) {
            ("percent", true) => raise(&mut self.percent),
            ("words", true) => raise(&mut self.words),
            ("bare", true) => raise(&mut self.bare),
            ("badge", true) => raise(&mut self.badge),
            ("at-least", true) => raise(&mut self.at_least),
            ("list", true) => self.list.replace(ListLayout::Sentence).is_some(),
            ("items", true) => self.list.replace(ListLayout::Items).is_some(),
            ("column", _) => self.list.replace(ListLayout::Column(count(1)?)).is_some(),
            ("round", _) => self.round.replace(count(0)?).is_some(),
            ("parts", _) => self.parts.replace(count(1)?).is_some(),
            ("per", _) => self.per.replace(factor()?).is_some(),
            ("times", _) => self.times.replace(factor()?).is_some(),
            ("thousands", _) => self.thousands.replace(separator()?).is_some(),
            ("decimal", _) => self.decimal.replace(separator()?).is_some(),
            ("case", _) => self.case.replace(case()?).is_some(),
            ("within", _) => self.within.replace(within()?).is_some(),
            _ => {
                return Err(format!(
                    "`{}` is not an option; there are round=N, percent, per=N, times=N, thousands=, decimal=, \
                     parts=N, bare, badge, words, case=, within=N%, at-least, list, items and column=N",
                    brief(option)
                ));
            }
        };
        if repeated {
            Err(format!("`{key}` is given twice"))
        } else if self.parts.is_some() && self.is_numeric() {
            Err("`parts=` is for versions, and goes with no option for numbers".into())
        } else if self.list.is_some()
            && (Self {
                list: None,
                ..*self
            }) != Self::default()
        {
            Err("a list takes no other option".into())
        } else if self.thousands.is_some() && self.thousands == self.decimal {
            Err("`thousands=` and `decimal=` are the same".into())
        } else {
            Ok(())
        }
    }

    fn is_numeric(self) -> bool {
        let rest = Self {
            parts: None,
            case: None,
            bare: false,
            badge: false,
            list: None,
            ..self
        };
        rest != Self::default()
    }

    /// Whether a figure near the value will do.
    pub(super) fn is_rough(self) -> bool {
        self.within.is_some() || self.at_least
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
        if self == Self::default() {
            return Ok(value.text.into());
        }
        let text = match self.bare {
            true => value.text.trim_start_matches(|c: char| !c.is_ascii_digit()),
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
            super::token::for_badge(&written)
        } else {
            written
        }
        .into())
    }

    /// `number` in the unit that the document uses.
    pub(super) fn scaled(self, number: &Number) -> Option<Number> {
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
    pub(super) fn is_awkward(self, value: Figure) -> bool {
        let scaled = value.number().and_then(|it| self.scaled(&it));
        self.per.is_some_and(|per| per.get() > 1)
            && self.round.is_none()
            && !self.is_rough()
            && scaled.is_some_and(|it| it.rounded(3) != it)
    }

    /// The number that `shown` spells with these separators.
    pub(super) fn read(self, shown: &str) -> Option<Number> {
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
    pub(super) fn is_near(self, shown: &str, value: Figure) -> bool {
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
    pub(super) fn roughly(self, shown: &str, value: Figure) -> Option<String> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn format(options: &str) -> Result<SpanOptions, String> {
        let format = SpanOptions::parse(options)?;
        assert_eq!(SpanOptions::parse(&format.to_string()), Ok(format));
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
            ("parts=2 bare", "v1.96.1", "1.96"),
            ("per=1000", "30_500", "30.5"),
            ("times=1000", "0.25", "250"),
            ("words case=title", "4", "Four"),
            ("words", "21", "21"),
            ("case=upper", "info", "INFO"),
            ("badge", "1.0.0-rc.1", "1.0.0--rc.1"),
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
            "per=0",
            "within=20",
            "case=camel",
            "list round=1",
            "column=0",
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
