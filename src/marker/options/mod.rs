//! A span's options, which say how the document writes the value.

#[cfg(test)]
mod tests;
mod write;

use std::fmt;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use crate::text::brief;
pub(super) use write::WORDS;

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
}
