//! Citations without a marker. An anchor is the text around a value, kept in the ledger, by which
//! the value is found again in a document that was never edited.

mod find;
mod follow;
mod make;
mod sentence;
#[cfg(test)]
mod tests;

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use find::past_markers;
pub use follow::Followed;

use super::{Binding, Kind, Marker, SpanOptions};
use crate::filetype::is_history;
use crate::text::line_of;
use crate::{Str, glob};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// Shared by all the wordings that one citation has had.
    pub id: Str,
    /// A path from the root. For a template it may be a glob.
    pub doc: Str,
    pub form: Form,
    /// For [`Form::Key`].
    pub key: Str,
    pub before: Str,
    pub after: Str,
    /// What stood in the place, which says what else could. Of a block, the first line.
    pub sample: Str,
    pub options: SpanOptions,
    /// Numbers in `before` and `after` stand for any number, since they may be other facts'.
    pub any_numbers: bool,
    /// A block holds more than the value.
    pub is_partial: bool,
    /// Where no wording sets the place apart: which one it is, from 1, and of how many.
    pub nth: Option<[u32; 2]>,
    /// A digest of the sentence that the place was cited in. Only [`Form::Text`] has one.
    pub sentence: Str,
    /// It was followed into text that may be about something else, and nobody has confirmed it.
    pub is_guess: bool,
}

/// How a citation without a marker finds its place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// The one place between `before` and `after`. An empty one stands for the edge of the line.
    #[default]
    Text,
    /// Every place between `before` and `after`.
    Match,
    /// The value of `key`, less `before` and `after`.
    Key,
    /// The lines that follow `before` and start with `sample`, up to the line `after`, or with
    /// none, up to a line that is indented less.
    Block,
    /// The items of the list, or the rows of the table, that follow `before`.
    Rows,
}

impl Anchor {
    pub fn is_glob(&self) -> bool {
        self.form == Form::Match && glob::is_glob(&self.doc)
    }

    /// Says whether a path is one of its documents. A glob passes over changelogs and frozen
    /// copies, unless it names their folder.
    pub fn documents(&self) -> impl Fn(&str) -> bool {
        let matcher = self.is_glob().then(|| glob::compile(&self.doc).ok());
        let names_history = self.is_glob() && is_history(&format!("{}/", glob::folder(&self.doc)));
        move |path| {
            path == self.doc
                || matches!(&matcher, Some(Some(glob)) if glob.is_match(path))
                    && (names_history || !is_history(path))
        }
    }

    /// Each of its places in `text`, as a span of the fact called `name`.
    pub fn markers(&self, name: &str, path: &str, text: &str) -> Vec<Marker> {
        let (mut line, mut counted) = (1, 0);
        let marker = |place: Range<usize>| {
            line += line_of(&text[counted..], place.start - counted) - 1;
            counted = place.start;
            self.marker(name, line, &text[place.clone()], place)
        };
        self.find(path, text).into_iter().map(marker).collect()
    }

    pub fn marker(&self, name: &str, line: u32, shown: &str, place: Range<usize>) -> Marker {
        let is_exact = match self.form {
            Form::Block => !self.is_partial,
            Form::Key => true,
            _ => !shown.contains(char::is_whitespace),
        };
        Marker {
            name: name.into(),
            line,
            range: place.clone(),
            binding: if is_exact {
                Binding::ExactAnchor
            } else {
                Binding::WideAnchor
            },
            kind: Kind::Span {
                text: shown.into(),
                inner: place,
                format: self.options,
            },
        }
    }

    /// All the words of the document that it keeps.
    pub fn wording(&self) -> String {
        [&*self.before, &self.sample, &self.after].concat()
    }
}
