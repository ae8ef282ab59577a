//! Puts a fact's marker into a document, without changing how the page renders.

mod refusal;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::edit::{Edit, apply, newline};
use super::mend::mend_spans;
use super::pair::{Located, scan};
use super::{Figure, Kind, SpanOptions, Update, blocks, markdown, stamp, token};
use crate::command::CiteFlag;
use crate::filetype::{CommentStyle, FileType, HTML, Layout};
use crate::text::{brief, lines_around, visible};
use crate::{Error, Result};

/// The page is parsed again for each place, and a value that is this common is no citation.
const MAX_PLACES: usize = 200;

/// Where and how to cite. By default: the marker that is there, or the value's one occurrence.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Placement<'a> {
    pub line: Option<u32>,
    /// Wrap every occurrence.
    pub all: bool,
    /// Add an open marker, at the end of the line or else of the document.
    pub open: bool,
    /// Wrap this outdated value, and put the current one in its place.
    pub replace: Option<&'a str>,
}

/// `text` with a marker of `name` in it. `shown` is the path as the user would type it.
pub fn cite(
    path: &str,
    shown: &str,
    text: &str,
    name: &str,
    value: Figure,
    placement: &Placement,
) -> Result<String> {
    let syntax = FileType::of(path);
    let found = scan(syntax, text);
    let citation = Citing {
        syntax,
        shown,
        text,
        name,
        value,
        placement,
        found,
    };
    for Located { marker, .. } in citation.own() {
        if let Kind::Malformed { reason } = &marker.kind {
            let message = format!(
                "the marker of {name} in {}:{} is malformed: {reason}",
                visible(shown),
                marker.line
            );
            return Err(Error::new(message)
                .at(shown, text, marker.range.clone())
                .with_help("correct the marker, then try again"));
        }
    }
    if *placement == Placement::default() && citation.own().next().is_some() {
        return Ok(text.to_owned());
    }
    if syntax.layout == Layout::Unknown {
        return Err(Error::new(format!(
            "{} is not a kind of file that is known to have comments",
            visible(shown)
        ))
        .suggest(
            format!("if it has, type `fact:{name}` and `/fact` in comments around the value, then"),
            citation.command(None, None, None),
        ));
    }
    if placement.open {
        citation.add_open()
    } else {
        citation.add_spans()
    }
}

struct Citing<'a> {
    syntax: FileType,
    shown: &'a str,
    text: &'a str,
    name: &'a str,
    value: Figure<'a>,
    placement: &'a Placement<'a>,
    found: Vec<Located>,
}

impl Citing<'_> {
    fn own(&self) -> impl Iterator<Item = &Located> {
        self.found
            .iter()
            .filter(|found| found.marker.name == self.name)
    }

    /// The line that was asked for, or else the whole text.
    fn region(&self) -> Result<Range<usize>> {
        let Some(line) = self.placement.line else {
            return Ok(0..self.text.len());
        };
        let count = self.text.lines().count();
        if line == 0 || line as usize > count {
            return Err(
                Error::new(format!("{} has no line {line}", visible(self.shown)))
                    .with_help(format!("its lines are 1 to {count}")),
            );
        }
        let start = self
            .text
            .split_inclusive('\n')
            .take(line as usize - 1)
            .map(str::len)
            .sum();
        Ok(lines_around(self.text, start..start))
    }

    /// Where a comment cannot go, or the reader does not look, in order.
    fn hidden(&self) -> Vec<Range<usize>> {
        let mut hidden: Vec<_> = self
            .found
            .iter()
            .flat_map(|found| [Some(found.opener.clone()), found.closer.clone()])
            .flatten()
            .collect();
        if self.syntax.is_markdown() {
            hidden.push(0..markdown::front_matter(self.text));
        }
        if self.text.starts_with("#!") || self.text.starts_with("<?") {
            hidden.push(0..self.text.find(['\n', '>']).unwrap_or(self.text.len()));
        }
        let style = self.syntax.written();
        if self.syntax.layout != Layout::Code && !style.takes_line() {
            let mut from = 0;
            while let Some(start) = self.text[from..].find(style.open).map(|at| from + at)
                && let Some(length) = self.text[start..].find(style.close)
            {
                from = start + length + style.close.len();
                hidden.push(start..from);
            }
        }
        token::keep_outermost(&mut hidden);
        hidden
    }

    fn places(&self, sought: &str) -> Result<Vec<Range<usize>>> {
        let (region, hidden) = (self.region()?, self.hidden());
        let mut places = token::spellings(self.text, sought);
        places.retain(|place| {
            region.contains(&place.start)
                && !token::is_within(&hidden, &(place.start..place.start + 1))
        });
        Ok(places)
    }

    fn add_spans(&self) -> Result<String> {
        let sought = self.placement.replace.unwrap_or(self.value.text);
        let (mut places, mut option) = (self.places(sought)?, "");
        // Other spellings of the same value: 10,000 or 10000 for 10_000, 1.90 for 1.90.0 and back.
        let exact = match sought.matches('.').count() {
            0 if sought.contains('_') => " round=0",
            1 if !sought.starts_with("0.0") => " parts=3",
            2 if sought.ends_with(".0") => " parts=2",
            _ => "",
        };
        for other in [" thousands=,", exact] {
            let mut format = SpanOptions::default();
            if places.is_empty()
                && format.set(other.trim()).is_ok()
                && let Ok(sought) = format.apply(Figure::new(sought))
            {
                (places, option) = (self.places(&sought)?, other);
            }
        }
        if places.is_empty() {
            return Err(self.absent(sought));
        }
        let mut spans: Vec<_> = self
            .own()
            .filter(|found| found.closer.is_some())
            .map(|found| found.marker.range.clone())
            .collect();
        token::keep_outermost(&mut spans);
        places.retain(|place| !token::is_within(&spans, place));
        if places.len() > MAX_PLACES || (places.len() > 1 && !self.placement.all) {
            return Err(self.ambiguous(sought, &places));
        }

        // From the last to the first, so that the places still to do stay where they are.
        let (mut text, mut done) = (self.text.to_owned(), usize::MAX);
        for place in places.into_iter().rev() {
            if place.end <= done {
                let opener = format!("fact:{}{option}", self.name);
                // A bare closer would take an unstamped open marker inside the span for its own.
                let edits = self
                    .wrap(&text, &place, &opener, "/fact")
                    .or_else(|| self.wrap(&text, &place, &opener, &format!("/fact:{}", self.name)))
                    .ok_or_else(|| self.no_room(place.clone()))?;
                done = edits
                    .iter()
                    .map(|edit| edit.range.start)
                    .min()
                    .unwrap_or(done);
                self.refuse_bystanders(&edits, &place, sought)?;
                text = apply(&text, edits);
            }
        }
        let Some(old) = self.placement.replace else {
            return Ok(text);
        };
        let update = Update {
            name: self.name,
            value: self.value,
            former: &[old],
            mend_spans: true,
            changed: false,
        };
        let mended = mend_spans(self.syntax, &text, &|name| {
            (name == self.name).then_some(update)
        });
        match mended.left.first() {
            None => Ok(mended.text),
            Some(left) => Err(Error::new(format!(
                "cannot replace {} in {}: {}",
                brief(old),
                visible(self.shown),
                left.reason
            ))
            .with_help("write the value in yourself, then cite it without --replace")),
        }
    }

    /// A span around a block takes in all of its lines, and mending would change the same figure
    /// on one that the user did not name.
    fn refuse_bystanders(&self, edits: &[Edit], place: &Range<usize>, sought: &str) -> Result<()> {
        let starts = || edits.iter().map(|edit| edit.range.start);
        let (Some(_), Some(start), Some(end)) =
            (self.placement.line, starts().min(), starts().max())
        else {
            return Ok(());
        };
        let line = lines_around(self.text, place.clone());
        let mut others = token::spellings(self.text, sought).into_iter();
        let Some(other) = others
            .find(|other| (start..end).contains(&other.start) && !line.contains(&other.start))
        else {
            return Ok(());
        };
        Err(Error::new(format!(
            "the marker must go around the whole block, which has {} on another line too",
            brief(sought)
        ))
        .at(self.shown, self.text, other)
        .with_help("split the block, or give the other an example value")
        .suggest(
            "if each is this fact",
            self.command(None, self.placement.replace, Some(CiteFlag::All)),
        ))
    }

    fn wrap(
        &self,
        text: &str,
        place: &Range<usize>,
        opener: &str,
        closer: &str,
    ) -> Option<Vec<Edit>> {
        let ways = |style: CommentStyle| {
            let (opener, closer) = (style.around(opener), style.around(closer));
            let inline = |range: Range<usize>| {
                vec![vec![
                    Edit::insert(range.start, &opener),
                    Edit::insert(range.end, &closer),
                ]]
            };
            match self.syntax.layout {
                Layout::Markdown | Layout::Mdx => {
                    markdown::wrappings(text, place.clone(), &opener, &closer)
                }
                Layout::Html => inline(blocks::with_tag(text, place.clone())),
                Layout::Plain => inline(blocks::with_address(text, place.clone())),
                layout => {
                    let lines = blocks::lines(layout, text, place.clone());
                    let (indent, gap) = self.setting(text, &lines);
                    vec![vec![
                        Edit::insert(lines.start, format!("{indent}{opener}{gap}")),
                        Edit::insert(lines.end, format!("{gap}{indent}{closer}")),
                    ]]
                }
            }
        };
        self.choose(text, &ways, &[opener, closer])
    }

    /// The indentation of a comment line beside `lines`, and what parts it from them.
    fn setting<'t>(&self, text: &'t str, lines: &Range<usize>) -> (&'t str, String) {
        let block = &text[lines.clone()];
        let indent = &block[..block.len() - block.trim_start_matches([' ', '\t']).len()];
        match self.syntax.layout {
            Layout::Rst => ("", newline(text).repeat(2)),
            Layout::AsciiDoc => ("", newline(text).into()),
            _ => (indent, newline(text).into()),
        }
    }

    /// The first of `ways` that adds one marker, and leaves the page and the other markers as they were.
    fn choose(
        &self,
        text: &str,
        ways: &dyn Fn(CommentStyle) -> Vec<Vec<Edit>>,
        bodies: &[&str],
    ) -> Option<Vec<Edit>> {
        let outline = |text: &str| -> Vec<_> {
            let found = scan(self.syntax, text).into_iter();
            found
                .map(|found| {
                    (
                        found.marker.name,
                        std::mem::discriminant(&found.marker.kind),
                        found.closer.is_some(),
                    )
                })
                .collect()
        };
        let comments: Vec<_> = bodies.iter().map(|body| HTML.around(body)).collect();
        let comments: Vec<_> = comments.iter().map(String::as_str).collect();
        let rendering = |text: &str| {
            self.syntax
                .is_markdown()
                .then(|| markdown::rendering(text, &comments))
        };
        let (markers, page) = (outline(text), rendering(text));
        let found = scan(self.syntax, text);
        let crosses = |edits: &[Edit]| {
            found.iter().any(|Located { marker, .. }| {
                let is_inside = |edit: &Edit| {
                    marker.range.start < edit.range.start && edit.range.start < marker.range.end
                };
                edits.iter().any(is_inside) && !edits.iter().all(is_inside)
            })
        };
        // The parser knows no MDX, so it is shown HTML comments in the same places.
        let mut ways = ways(self.syntax.written()).into_iter().zip(ways(HTML));
        let (edits, _) = ways.find(|(edits, probe)| {
            let mut now = outline(&apply(text, edits.clone()));
            let added = now.iter().zip(&markers).take_while(|(now, before)| now == before).count();
            !crosses(edits) && added < now.len()
                && matches!(now.remove(added), (name, _, closed) if name == self.name && closed == (bodies.len() == 2))
                && now == markers
                && rendering(&apply(text, probe.clone())) == page
        })?;
        Some(edits)
    }

    fn add_open(&self) -> Result<String> {
        let (text, region) = (self.text, self.region()?);
        let is_open = |found: &&Located| matches!(found.marker.kind, Kind::Open { .. });
        if self
            .own()
            .filter(is_open)
            .any(|found| region.contains(&found.opener.start))
        {
            return Ok(text.to_owned());
        }
        let end = match (
            self.placement.line,
            self.places(self.value.text)?.as_slice(),
        ) {
            (None, [place]) => place.end,
            _ => text[..region.end].trim_end().len(),
        };
        let line = lines_around(text, end..end);
        let body = format!("fact:{} @{}", self.name, stamp(self.value.text));
        let ways = |style: CommentStyle| {
            let comment = style.around(&body);
            match self.syntax.layout {
                Layout::Markdown | Layout::Mdx => {
                    let matter = text[..markdown::front_matter(text)].trim_end().len();
                    if line.start < matter {
                        let end = lines_around(text, matter..matter).end;
                        return vec![vec![Edit::insert(
                            end,
                            format!("{}{comment}", newline(text)),
                        )]];
                    }
                    markdown::endings(text, line.clone(), &comment)
                }
                Layout::Html | Layout::Plain => {
                    let end = blocks::with_tag(text, line.end..line.end).end;
                    vec![vec![Edit::insert(end, format!(" {comment}"))]]
                }
                layout => {
                    let lines = blocks::lines(layout, text, line.clone());
                    let (indent, gap) = self.setting(text, &lines);
                    vec![vec![Edit::insert(
                        lines.end,
                        format!("{gap}{indent}{comment}"),
                    )]]
                }
            }
        };
        let edits = self
            .choose(text, &ways, &[&body])
            .ok_or_else(|| self.no_room(line.clone()))?;
        Ok(apply(text, edits))
    }
}
