//! Why a marker was not placed, and exactly what to type instead.

use std::ops::Range;

use super::{Citing, MAX_PLACES};
use crate::Error;
use crate::command::{CiteFlag, Command};
use crate::error::Way;
use crate::marker::occurrences;
use crate::text::{brief, line_of, visible};

fn way(advice: impl Into<String>, command: Option<Command>) -> Way {
    Way {
        advice: advice.into(),
        command,
    }
}

impl Citing<'_> {
    pub(super) fn command(
        &self,
        line: Option<u32>,
        replace: Option<&str>,
        flag: Option<CiteFlag>,
    ) -> Command {
        Command::CiteWith {
            fact: self.name.into(),
            doc: self.shown.into(),
            line,
            replace: replace.map(Into::into),
            flag,
        }
    }

    fn example(&self, shown: &str) -> String {
        let style = self.syntax.written();
        let (opener, closer) = (
            style.around(&format!("fact:{}", self.name)),
            style.around("/fact"),
        );
        if style.takes_line() {
            format!("`{opener}` on the line before it and `{closer}` on the line after")
        } else {
            format!("{opener}{}{closer}", brief(shown))
        }
    }

    pub(super) fn absent(&self, sought: &str) -> Error {
        let line = self.placement.line;
        let place = line.map_or(String::new(), |line| format!(":{line}"));
        let mut message = format!(
            "{}{place} does not show {}",
            visible(self.shown),
            brief(sought)
        );
        if line.is_none() && !occurrences(self.text, sought).is_empty() {
            message += ", except in a comment or a header, where no marker can go";
        }
        if self.placement.replace.is_some() {
            return Error::new(message)
                .with_help("give --replace the outdated value as the document spells it");
        }
        let replace = self.command(None, Some("OLD"), None);
        let open = self.command(line, None, Some(CiteFlag::Open));
        let typed = format!(
            "or type the marker, with options such as round=1 or percent if it needs them: {}",
            self.example(sought)
        );
        Error::new(message).with_ways(vec![
            way("if it shows an outdated value", Some(replace)),
            way(
                "if a passage rests on the fact without spelling it",
                Some(open),
            ),
            way(typed, None),
        ])
    }

    pub(super) fn ambiguous(&self, sought: &str, places: &[Range<usize>]) -> Error {
        let mut lines: Vec<_> = places
            .iter()
            .take(10)
            .map(|place| line_of(self.text, place.start))
            .collect();
        lines.dedup();
        let command = |line, flag| Some(self.command(line, self.placement.replace, flag));
        let mut ways = if self.placement.line.is_none() && lines.len() > 1 {
            let each = |line| way(format!("for line {line}"), command(Some(line), None));
            lines.into_iter().map(each).collect()
        } else {
            let example = self.example(sought);
            vec![way(
                format!("for one of them, type the marker: {example}"),
                None,
            )]
        };
        ways.push(if places.len() > MAX_PLACES {
            way(
                format!("cite fewer: --all wraps up to the limit of {MAX_PLACES}"),
                None,
            )
        } else {
            way(
                "for all of them",
                command(self.placement.line, Some(CiteFlag::All)),
            )
        });
        Error::new(format!(
            "{} shows {} in {} places",
            visible(self.shown),
            brief(sought),
            places.len()
        ))
        .with_ways(ways)
    }

    pub(super) fn no_room(&self, place: Range<usize>) -> Error {
        // Edits further on have not moved it.
        let line = line_of(self.text, place.start);
        Error::new(format!(
            "a marker at {}:{line} would change how the page renders",
            visible(self.shown)
        ))
        .with_help(format!(
            "type the marker around a wider passage: {}",
            self.example("…")
        ))
    }
}
