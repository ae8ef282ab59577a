//! Finds the places of a document that show a value, in whichever spelling.

use std::ops::Range;

use super::Citing;
use crate::marker::pair::scan;
use crate::marker::spelling::{self, Spelled};
use crate::marker::{Anchor, Figure, Form, SpanOptions, lines, list, token};
use crate::select::{Document, Selector};
use crate::text::brief;
use crate::{Error, Result};

impl Citing<'_> {
    /// The places in the best spelling that the document has. Never empty.
    pub(super) fn search(&self) -> Result<Vec<Spelled>> {
        let (text, value) = (self.text, self.value);
        for kind in self.candidates() {
            let mut places = self.visible(kind, |it| &it.0)?;
            places.sort_by_key(|(place, _)| place.start);
            places.dedup_by(|next, kept| next.0.start < kept.0.end);
            for (place, options) in &mut places {
                options.badge = token::is_in_badge(text, place.start) && options.list.is_none();
            }
            if !places.is_empty() {
                return Ok(places);
            }
        }
        Err(self.absent(self.placement.replace.as_deref().unwrap_or(value.text))?)
    }

    fn candidates(&self) -> Vec<Vec<Spelled>> {
        let (text, value, plain) = (self.text, self.value, SpanOptions::default());
        let within = self.placement.within;
        if let Some(old) = &self.placement.replace {
            let spelled = |place| {
                let options = spelling::like(text, &place, value);
                let at_least = within.is_some() && spelling::is_lower_bound(text, &place);
                (
                    place,
                    SpanOptions {
                        within,
                        at_least,
                        ..options
                    },
                )
            };
            // The sign is no part of the figure, and stays.
            let old = old
                .strip_suffix('%')
                .filter(|_| !value.text.ends_with('%'))
                .unwrap_or(old);
            return vec![
                token::spellings(text, old)
                    .into_iter()
                    .map(spelled)
                    .collect(),
            ];
        }
        if let Some(percent) = within {
            return vec![spelling::near(text, value, percent)];
        }
        let as_it_is =
            |places: Vec<Range<usize>>| places.into_iter().map(|it| (it, plain)).collect();
        let mut kinds: Vec<Vec<Spelled>> = vec![as_it_is(token::spellings(text, value.text))];
        if value.text.contains('\n') {
            kinds.push(as_it_is(Vec::from_iter(lines::block_like(
                text, value.text,
            ))));
        } else if self.is_list || value.text.contains(list::SEPARATOR) {
            let lists = list::find(text, &list::of_value(value.text)).into_iter();
            let lists = lists.map(|it| {
                (
                    it.place,
                    SpanOptions {
                        list: Some(it.layout),
                        ..plain
                    },
                )
            });
            kinds.truncate(usize::from(!self.is_list));
            kinds.push(lists.collect());
        } else {
            let is_narrow = self.placement.line.is_some() || self.placement.key.is_some();
            kinds.extend(spelling::others(text, value, is_narrow));
        }
        kinds
    }

    /// Those of `found` that are on the line or under the key that was asked for, and that are
    /// in no comment of Markdown and no marker.
    pub(super) fn visible<T>(
        &self,
        mut found: Vec<T>,
        place: impl Fn(&T) -> &Range<usize>,
    ) -> Result<Vec<T>> {
        let region = match &self.placement.key {
            Some(key) => {
                Document::new(self.path, self.text)
                    .select(&Selector::Key(key.clone()))?
                    .span
            }
            None => self.region()?,
        };
        let markers = scan(self.syntax(), self.text).into_iter();
        let mut hidden: Vec<_> = markers
            .flat_map(|it| [Some(it.opener), it.closer])
            .flatten()
            .collect();
        if self.syntax().is_markdown() && self.placement.line.is_none() {
            let code = crate::marker::markdown::code(self.text, self.text.len());
            let starts = self.text.match_indices("<!--").map(|it| it.0);
            let starts = starts.filter(|at| !token::is_within(&code, &(*at..at + 1)));
            hidden.extend(starts.filter_map(|at| Some(at..at + self.text[at..].find("-->")?)));
        }
        token::keep_outermost(&mut hidden);
        found.retain(|it| {
            let Range { start, end } = *place(it);
            start < region.end
                && region.start < end
                && !token::is_within(&hidden, &(start..start + 1))
        });
        Ok(found)
    }
}

/// The anchor of every place in `doc`, which may be a glob, that `template` matches. `pages` are
/// the paths and texts that it covers now, which say how the value is spelled.
pub fn template(
    doc: &str,
    template: &str,
    value: Figure,
    within: Option<u8>,
    pages: &[(&str, &str)],
) -> Result<Anchor> {
    let parts = template.split_once("{}").filter(|(before, after)| {
        !after.contains("{}") && [before, after].iter().any(|it| !it.trim().is_empty())
    });
    let (before, after) = parts.ok_or_else(|| {
        Error::new(format!("{} is not a template", brief(template))).with_help(
            "write the text around the value with one {} in its place, as in 'widget:v{}'",
        )
    })?;
    let plain = SpanOptions {
        within,
        ..SpanOptions::default()
    };
    let bare = SpanOptions {
        bare: spelling::has_prefix(value.text),
        ..plain
    };
    let spelled = |options: SpanOptions| Anchor {
        doc: doc.into(),
        form: Form::Match,
        before: before.into(),
        after: after.into(),
        sample: options.apply(value).unwrap_or_default().into(),
        options,
        ..Anchor::default()
    };
    let places = |anchor: &Anchor| -> Vec<_> {
        let each = pages
            .iter()
            .map(|(path, text)| (*text, anchor.find(path, text)));
        each.flat_map(|(text, all)| all.into_iter().map(move |place| (text, place)))
            .collect()
    };
    let is_shown = |anchor: &Anchor| {
        places(anchor)
            .into_iter()
            .any(|(text, at)| text[at] == anchor.sample)
    };
    let mut candidates = vec![spelled(plain), spelled(bare)];
    let any_number = Anchor {
        sample: "0".into(),
        ..spelled(plain)
    };
    if !candidates.iter().any(is_shown) {
        // Another spelling, if a page that is up to date shows one.
        for (text, place) in [places(&any_number), places(&candidates[0])]
            .concat()
            .into_iter()
            .take(20)
        {
            let line = crate::text::lines_around(text, place.clone());
            let all = spelling::others(&text[line.clone()], value, true).concat();
            let own = all
                .into_iter()
                .filter(|(it, _)| it.start + line.start == place.start);
            candidates.extend(own.map(|(_, options)| spelled(SpanOptions { within, ..options })));
        }
    }
    let best = candidates.iter().find(|it| is_shown(it));
    let best = best.or_else(|| candidates.iter().find(|it| !places(it).is_empty()));
    let mut best = best.cloned().ok_or_else(|| {
        Error::new(format!(
            "nothing in {} matches {}",
            brief(doc),
            brief(template)
        ))
        .with_help(format!(
            "the template must match a page as it is now, with something like {} for {{}}",
            brief(value.text)
        ))
    })?;
    if let Some((text, place)) = places(&best).first() {
        best.options.badge = token::is_in_badge(text, place.start);
        best.options.at_least = within.is_some() && spelling::is_lower_bound(text, place);
    }
    Ok(best)
}
