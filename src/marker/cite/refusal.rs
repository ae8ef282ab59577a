//! Why nothing was cited, what was found, and exactly what to type instead.

use std::ops::Range;

use super::{Citing, MAX_PLACES};
use crate::command::{CiteFlag, Command};
use crate::error::Way;
use crate::marker::spelling::{self, Spelled};
use crate::marker::{occurrences, token};
use crate::text::{brief, line_of, lines_around, visible};
use crate::{Error, Result};

/// How many places a refusal lists.
const LISTED: usize = 10;

fn way(advice: impl Into<String>, command: Option<Command>) -> Way {
    Way {
        advice: advice.into(),
        command,
    }
}

impl Citing<'_> {
    /// The command that was refused, with these changes.
    fn command(&self, line: Option<u32>, replace: Option<&str>, flag: Option<CiteFlag>) -> Command {
        let kept = [
            self.placement.no_marker.then_some(CiteFlag::NoMarker),
            self.placement.within.map(CiteFlag::Within),
            self.placement.key.clone().map(CiteFlag::Key),
        ];
        let kept = kept
            .into_iter()
            .flatten()
            .filter(|_| flag != Some(CiteFlag::Open));
        Command::CiteWith {
            fact: self.name.into(),
            doc: self.shown.into(),
            line,
            replace: replace.map(Into::into),
            flags: kept.chain(flag.clone()).collect(),
        }
    }

    /// A line of a message that shows `place` in its own line.
    fn found(&self, place: &Range<usize>) -> String {
        let line = lines_around(self.text, place.start..place.start);
        let from = self
            .text
            .floor_char_boundary(line.start.max(place.start.saturating_sub(60)));
        let number = line_of(self.text, place.start);
        format!(
            "\n  {number}: {}",
            brief(self.text[from..line.end.max(from)].trim())
        )
    }

    /// The figures that might be an outdated `value`, those beside a word of the fact's name first.
    fn look_alikes(&self) -> Result<Vec<Range<usize>>> {
        let value = self.value.text.trim_start_matches('v');
        let kind = |number: &str| token::dots(number).min(2);
        let starts = spelling::numbers(self.text).chain(token::word_starts(self.text).map(|at| {
            let at = at + usize::from(self.text[at..].starts_with('v'));
            at..at + token::number(&self.text[at..])
        }));
        let mut places: Vec<_> = starts
            .filter(|it| token::is_whole_token(self.text, it.clone()))
            .collect();
        token::keep_outermost(&mut places);
        let mut places = self.visible(places, |it| it)?;
        let is_narrow = self.placement.line.is_some() || self.placement.key.is_some();
        places.retain(|it| {
            let is_percent = self.text[it.end..].starts_with('%') && kind(value) == 1;
            token::is_number(value)
                && (is_narrow || is_percent || kind(&self.text[it.clone()]) == kind(value))
        });
        places.sort_by_cached_key(|place| {
            let line = self.text[lines_around(self.text, place.clone())].to_lowercase();
            let words = self
                .name
                .split(|c: char| !c.is_alphabetic())
                .filter(|it| it.len() > 2);
            std::cmp::Reverse(
                words
                    .filter(|word| line.contains(&word.to_lowercase()))
                    .count(),
            )
        });
        places.truncate(3);
        Ok(places)
    }

    pub(super) fn absent(&self, sought: &str) -> Result<Error> {
        let line = self.placement.line;
        let place = match &self.placement.key {
            Some(key) => format!(" under {}", brief(key)),
            None => line.map_or(String::new(), |line| format!(":{line}")),
        };
        let sought_as = match (self.placement.within, sought.lines().count()) {
            (Some(percent), _) => format!("a number within {percent}% of {}", brief(sought)),
            (_, count @ 2..) => format!("the {count} lines of {}", self.name),
            _ => brief(sought).into_owned(),
        };
        let mut message = format!("{}{place} does not show {sought_as}", visible(self.shown));
        if place.is_empty() && !occurrences(self.text, sought).is_empty() && !self.is_list {
            message += ", except in a comment, which is cited only by its line";
        }
        if self.placement.replace.is_some() {
            return Ok(Error::new(message)
                .with_help("give --replace the outdated value as the document spells it"));
        }
        let (alike, mut ways) = (self.look_alikes()?, Vec::new());
        message += if alike.is_empty() { "" } else { "; it has" };
        for place in &alike {
            let (old, line) = (&self.text[place.clone()], line_of(self.text, place.start));
            let on_its_line = occurrences(&self.text[lines_around(self.text, place.clone())], old);
            let all = (on_its_line.len() > 1).then_some(CiteFlag::All);
            let command = self.command(
                Some(line).filter(|_| self.placement.key.is_none()),
                Some(old),
                all,
            );
            message += &self.found(place);
            ways.push(way(
                format!("if {old} is its outdated value"),
                Some(command),
            ));
        }
        if alike.is_empty() && !self.is_list && !sought.contains('\n') {
            ways.push(way(
                "if it shows an outdated value",
                Some(self.command(line, Some("OLD"), None)),
            ));
        }
        let open = self.command(line, None, Some(CiteFlag::Open));
        ways.push(way(
            "if a passage depends on the fact without quoting it",
            Some(open),
        ));
        Ok(Error::new(message).with_ways(ways))
    }

    pub(super) fn ambiguous(&self, places: &[Spelled]) -> Error {
        let line = |place: &Spelled| line_of(self.text, place.0.start);
        let by_line: Vec<_> = places
            .chunk_by(|one, two| line(one) == line(two))
            .take(LISTED)
            .collect();
        let command =
            |line, flag| Some(self.command(line, self.placement.replace.as_deref(), flag));
        let mut ways = Vec::new();
        for same in by_line.iter().filter(|_| by_line.len() > 1) {
            let (line, all) = (line(&same[0]), (same.len() > 1).then_some(CiteFlag::All));
            ways.push(way(format!("for line {line}"), command(Some(line), all)));
        }
        ways.push(match places.len() > MAX_PLACES {
            true => way(
                format!(
                    "--all has a limit of {MAX_PLACES} places, and --match 'TEXT {{}}' has none"
                ),
                None,
            ),
            false => way(
                "for all of them",
                command(self.placement.line, Some(CiteFlag::All)),
            ),
        });
        if by_line.len() == 1 {
            ways.push(way(
                "for one of them, give the text beside it with --match 'TEXT {}'",
                None,
            ));
        }
        let found: String = by_line.iter().map(|same| self.found(&same[0].0)).collect();
        let (doc, figure) = (visible(self.shown), brief(&self.text[places[0].0.clone()]));
        Error::new(format!(
            "{doc} shows {figure} in {} places{found}",
            places.len()
        ))
        .with_ways(ways)
    }

    pub(super) fn cited_already(&self) -> Error {
        let (fact, doc) = (self.name.into(), self.shown.into());
        Error::new(format!(
            "{} cites {} there already",
            visible(self.shown),
            self.name
        ))
        .suggest(
            "to cite it in another way, first",
            Command::CiteRemove {
                fact,
                doc,
                line: None,
            },
        )
    }

    pub(super) fn has_no_comments(&self) -> Error {
        let shown = visible(self.shown);
        Error::new(format!(
            "{shown} is not a kind of file that is known to have comments"
        ))
        .suggest(
            format!(
                "if it has, type `fact:{}` in a comment beside the passage, then",
                self.name
            ),
            self.command(None, None, None),
        )
    }

    pub(super) fn no_room(&self, place: Range<usize>) -> Error {
        let (shown, line) = (visible(self.shown), line_of(self.text, place.start));
        Error::new(format!("{shown}:{line} cannot be cited as it is written"))
            .at(self.shown, self.text, place)
            .with_help("cite another line, or type a marker where it does no harm")
    }
}
