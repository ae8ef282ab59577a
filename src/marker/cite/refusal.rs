//! Why a marker was not placed, and exactly what to type instead.

use std::ops::Range;

use super::{Citation, MAX_PLACES};
use crate::Error;
use crate::marker::occurrences;
use crate::text::{brief, line_of, quoted, visible};

impl Citation<'_> {
    pub(super) fn command(&self, line: Option<&dyn std::fmt::Display>) -> String {
        let place = line.map_or(self.shown.to_owned(), |line| {
            format!("{}:{line}", self.shown)
        });
        let replace = self
            .placement
            .replace
            .map(|old| format!(" --replace {}", quoted(old)));
        visible(&format!(
            "git fact cite {} {}{}",
            quoted(self.name),
            quoted(&place),
            replace.unwrap_or_default()
        ))
        .into_owned()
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
        let line = line.map_or("LINE".into(), |line| line.to_string());
        Error::new(message).with_help(format!(
            "if it shows an outdated value: {} --replace OLD\n\
             if a passage rests on the fact without spelling it: {} --open\n\
             or type the marker, with options such as round=1 or percent if it needs them: {}",
            self.command(None),
            self.command(Some(&line)),
            self.example(sought)
        ))
    }

    pub(super) fn ambiguous(&self, sought: &str, places: &[Range<usize>]) -> Error {
        let mut lines: Vec<_> = places
            .iter()
            .take(10)
            .map(|place| line_of(self.text, place.start))
            .collect();
        lines.dedup();
        let mut help = Vec::new();
        if self.placement.line.is_none() && lines.len() > 1 {
            help.extend(
                lines
                    .iter()
                    .map(|line| format!("for line {line}: {}", self.command(Some(line)))),
            );
        } else {
            help.push(format!(
                "for one of them, type the marker: {}",
                self.example(sought)
            ));
        }
        help.push(if places.len() > MAX_PLACES {
            format!("--all wraps up to the limit of {MAX_PLACES}")
        } else {
            format!(
                "for all of them: {} --all",
                self.command(self.placement.line.as_ref().map(|line| line as _))
            )
        });
        Error::new(format!(
            "{} shows {} in {} places",
            visible(self.shown),
            brief(sought),
            places.len()
        ))
        .with_help(help.join("\n"))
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
