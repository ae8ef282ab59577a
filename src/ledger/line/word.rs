//! The strings of a line, to and from typed values.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Str;
use crate::digest::Digest;

/// Borrows from the line unless it has escapes, which `Option<Cow<str>>` would not.
#[derive(Default, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Word<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn word(text: &Str) -> Word<'_> {
    Word(Cow::Borrowed(text))
}

pub fn spelled<'a>(value: impl ToString) -> Word<'a> {
    Word(Cow::Owned(value.to_string()))
}

pub fn owned(word: Word) -> Str {
    word.0.as_ref().into()
}

/// `None` if the field is there and malformed.
pub fn parsed<T>(field: Option<Word>, parse: impl Fn(&str) -> Option<T>) -> Option<Option<T>> {
    field.map_or(Some(None), |word| parse(&word.0).map(Some))
}

pub fn words(list: &[Str]) -> Vec<Word<'_>> {
    list.iter().map(word).collect()
}

pub fn all_owned(list: Vec<Word>) -> Vec<Str> {
    list.into_iter().map(owned).collect()
}

pub fn digests(words: Vec<Word>) -> Option<Vec<Digest>> {
    words.iter().map(|word| Digest::parse(&word.0)).collect()
}
