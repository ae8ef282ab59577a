//! Cites a fact in a document: with a marker where that is known to be harmless, and else without.

mod harmless;
mod open;
mod refusal;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use harmless::{Obstacle, Site};
pub use search::template;

use super::edit::{Edit, apply};
use super::pair::{Located, scan};
use super::{Anchor, Figure, Kind, Need, Rewriting, SpanOptions, Update, markdown, token};
use crate::filetype::{FileType, HTML};
use crate::text::{brief, line_of, lines_around, visible};
use crate::{Error, Result, Str};

/// The page is parsed again for each place, and a value that is this common is no citation.
const MAX_PLACES: usize = 200;

/// Where and how to cite. By default: the citation that is there, or the value's one occurrence.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Placement {
    pub line: Option<u32>,
    /// Cite every occurrence.
    pub all: bool,
    /// Add an open marker, at the end of the line or else of the document.
    pub open: bool,
    /// Cite this outdated value, and put the current one in its place.
    pub replace: Option<Str>,
    pub no_marker: bool,
    /// Cite each place that this matches, with `{}` for the value.
    pub template: Option<Str>,
    /// Cite the value of this key.
    pub key: Option<Str>,
    /// A figure within so many percent of the value will do.
    pub within: Option<u8>,
}

/// A fact that is to be cited in a document.
#[derive(Clone, Copy)]
pub struct Citing<'a> {
    pub path: &'a str,
    /// The path as the user would type it.
    pub shown: &'a str,
    pub text: &'a str,
    pub name: &'a str,
    pub value: Figure<'a>,
    pub is_list: bool,
    pub placement: &'a Placement,
    pub site: Site,
    /// The fact's citations without a marker in this document.
    pub anchors: &'a [Anchor],
}

#[derive(Debug, Default)]
pub struct Cited {
    pub text: String,
    /// New ones, which have no id yet.
    pub anchors: Vec<Anchor>,
    pub placed: Vec<Placed>,
}

/// A new citation, as it is told to the user.
#[derive(Debug, Clone, PartialEq)]
pub struct Placed {
    pub path: Str,
    pub line: u32,
    pub shown: Str,
    pub options: SpanOptions,
    /// Why it has no marker, if it has none.
    pub obstacle: Option<Obstacle>,
}

impl<'a> Citing<'a> {
    /// In a project that has no site generator, and no citation without a marker.
    pub fn new(
        path: &'a str,
        text: &'a str,
        name: &'a str,
        value: Figure<'a>,
        placement: &'a Placement,
    ) -> Self {
        let site = Site::default();
        Self {
            path,
            shown: path,
            text,
            name,
            value,
            is_list: false,
            placement,
            site,
            anchors: &[],
        }
    }

    pub fn cite(&self) -> Result<Cited> {
        let own = self.own();
        for Located { marker, .. } in &own {
            if let Kind::Malformed { reason } = &marker.kind {
                let (name, shown, line) = (self.name, visible(self.shown), marker.line);
                return Err(Error::new(format!(
                    "the marker of {name} in {shown}:{line} is malformed: {reason}"
                ))
                .at(self.shown, self.text, marker.range.clone())
                .with_help("correct the marker, then try again"));
            }
        }
        let only = |text| Cited {
            text,
            ..Cited::default()
        };
        if self.placement.open {
            return self.add_open().map(only);
        }
        let mut taken: Vec<_> = self
            .anchors
            .iter()
            .flat_map(|it| it.find(self.path, self.text))
            .collect();
        let is_plain = Placement {
            no_marker: false,
            ..self.placement.clone()
        } == Placement::default();
        if is_plain && (!taken.is_empty() || !own.is_empty() && !self.placement.no_marker) {
            return Ok(only(self.text.to_owned()));
        }
        taken.extend(
            own.into_iter()
                .filter(|it| it.closer.is_some())
                .map(|it| it.marker.range),
        );
        token::keep_outermost(&mut taken);
        let mut places = self.search()?;
        let is_taken =
            |place: &Range<usize>| token::is_within(&taken, &(place.start..place.start + 1));
        if self.placement.within.is_some() && places.iter().all(|(place, _)| is_taken(place)) {
            return Err(self.cited_already());
        }
        places.retain(|(place, _)| !is_taken(place));
        if places.len() > MAX_PLACES || (places.len() > 1 && !self.placement.all) {
            return Err(self.ambiguous(&places));
        }
        let cited = self.bind(places)?;
        match &self.placement.replace {
            Some(old) => self.replace(cited, old),
            None => Ok(cited),
        }
    }

    fn syntax(&self) -> FileType {
        FileType::of(self.path)
    }

    fn own(&self) -> Vec<Located> {
        let mut found = scan(self.syntax(), self.text);
        found.retain(|found| found.marker.name == self.name);
        found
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

    fn bind(&self, places: Vec<(Range<usize>, SpanOptions)>) -> Result<Cited> {
        let mut cited = Cited {
            text: self.text.to_owned(),
            ..Cited::default()
        };
        let is_asked = self.placement.no_marker || self.placement.key.is_some();
        // From the last to the first, so that the places still to do stay where they are.
        for (place, options) in places.into_iter().rev() {
            let opener = format!("fact:{} {options}", self.name);
            let bodies = [opener.trim_end(), "/fact"];
            let edits = [(place.start, bodies[0]), (place.end, bodies[1])]
                .map(|(at, body)| Edit::insert(at, HTML.around(body)));
            let obstacle = (is_asked.then_some(Obstacle::Asked))
                .or_else(|| harmless::obstacle(self.syntax(), self.site, self.text, &place))
                .or_else(|| {
                    (!self.adds_only_a_marker(&cited.text, &edits, &edits, &bodies))
                        .then_some(Obstacle::Markup)
                });
            if obstacle.is_none() {
                cited.text = apply(&cited.text, edits.into());
            } else {
                let anchor = match &self.placement.key {
                    Some(key) => {
                        Anchor::in_key_at(self.path, self.text, key, place.clone(), options)
                    }
                    None => Anchor::at(self.path, self.text, place.clone(), options),
                };
                cited
                    .anchors
                    .insert(0, anchor.ok_or_else(|| self.no_room(place.clone()))?);
            }
            let (line, shown) = (line_of(self.text, place.start), self.text[place].into());
            cited.placed.insert(
                0,
                Placed {
                    path: self.path.into(),
                    line,
                    shown,
                    options,
                    obstacle,
                },
            );
        }
        Ok(cited)
    }

    /// Writes the value where the new citations show `old`.
    fn replace(&self, cited: Cited, old: &str) -> Result<Cited> {
        let update = Update {
            name: self.name,
            value: self.value,
            former: &[old],
            rewrites_spans: true,
            changed: false,
        };
        let anchors: Vec<_> = (cited.anchors.into_iter().zip(0..))
            .map(|(anchor, id): (_, u32)| Anchor {
                id: id.to_string().into(),
                ..anchor
            })
            .collect();
        let named: Vec<_> = anchors.iter().map(|anchor| (self.name, anchor)).collect();
        let page = Rewriting {
            anchors: &named,
            ..Rewriting::new(self.path, &cited.text)
        };
        let rewritten = page.rewrite(&|name| (name == self.name).then_some(update));
        if let Some(left) = rewritten.left.iter().find(|left| left.need != Need::Review) {
            let (old, shown) = (brief(old), visible(self.shown));
            return Err(
                Error::new(format!("cannot replace {old} in {shown}: {}", left.reason))
                    .with_help("write the value in yourself, then cite it without --replace"),
            );
        }
        let latest = |anchor: &Anchor| {
            let reworded = rewritten
                .anchors
                .iter()
                .map(|it| &it.1)
                .find(|it| it.id == anchor.id);
            Anchor {
                id: Str::default(),
                ..reworded.unwrap_or(anchor).clone()
            }
        };
        let anchors = anchors.iter().map(latest).collect();
        Ok(Cited {
            text: rewritten.text,
            anchors,
            placed: cited.placed,
        })
    }

    /// Whether `edits` add one marker, whose comments have these `bodies`, and leave the page and
    /// the other markers as they were. `probe` is the same with HTML comments.
    fn adds_only_a_marker(
        &self,
        text: &str,
        edits: &[Edit],
        probe: &[Edit],
        bodies: &[&str],
    ) -> bool {
        let outline = |text: &str| -> Vec<_> {
            let found = scan(self.syntax(), text).into_iter();
            let outline = |it: Located| {
                (
                    it.marker.name,
                    std::mem::discriminant(&it.marker.kind),
                    it.closer.is_some(),
                )
            };
            found.map(outline).collect()
        };
        let comments: Vec<_> = bodies.iter().map(|body| HTML.around(body)).collect();
        let comments: Vec<_> = comments.iter().map(String::as_str).collect();
        let rendering = |text: &str| {
            (self.syntax().is_markdown()).then(|| markdown::rendering(text, &comments))
        };
        let (before, mut now) = (outline(text), outline(&apply(text, edits.into())));
        let added = now
            .iter()
            .zip(&before)
            .take_while(|(now, before)| now == before)
            .count();
        added < now.len()
            && matches!(now.remove(added), (name, _, closed) if name == self.name && closed == (bodies.len() == 2))
            && now == before
            && rendering(&apply(text, probe.into())) == rendering(text)
    }
}
