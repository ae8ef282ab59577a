//! A citation without a marker, as a line of the ledger and an item of an import spell it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::marker::{Anchor, Form, SpanOptions};

/// A citation without a marker: the text by which its place is found.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Anchor")]
pub struct SpelledAnchor {
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    doc: String,
    form: Form,
    #[serde(skip_serializing_if = "String::is_empty")]
    key: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    before: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    after: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    sample: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    options: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    any_numbers: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    nth: Option<[u32; 2]>,
    #[serde(skip_serializing_if = "String::is_empty")]
    sentence: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    guess: bool,
}

impl From<&Anchor> for SpelledAnchor {
    fn from(it: &Anchor) -> Self {
        Self {
            id: it.id.to_string(),
            doc: it.doc.to_string(),
            form: it.form,
            key: it.key.to_string(),
            before: it.before.to_string(),
            after: it.after.to_string(),
            sample: it.sample.to_string(),
            options: it.options.to_string(),
            any_numbers: it.any_numbers,
            partial: it.is_partial,
            nth: it.nth,
            sentence: it.sentence.to_string(),
            guess: it.is_guess,
        }
    }
}

impl SpelledAnchor {
    /// Fails with what is wrong with its options.
    pub fn read(&self) -> Result<Anchor, String> {
        Ok(Anchor {
            id: self.id.as_str().into(),
            doc: self.doc.as_str().into(),
            form: self.form,
            key: self.key.as_str().into(),
            before: self.before.as_str().into(),
            after: self.after.as_str().into(),
            sample: self.sample.as_str().into(),
            options: SpanOptions::parse(&self.options)?,
            any_numbers: self.any_numbers,
            is_partial: self.partial,
            nth: self.nth,
            sentence: self.sentence.as_str().into(),
            is_guess: self.guess,
        })
    }
}
