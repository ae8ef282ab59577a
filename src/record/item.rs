//! One fact as `import` reads it and `export` writes it: a line of JSON, or an item of CASP's `facts.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::command::Command;
use crate::ledger::{Action, BasisKind, Source, SpelledAnchor};
use crate::marker::Anchor;
use crate::select::Selector;
use crate::text::{brief, line_of};
use crate::verify::Checked;
use crate::{Error, Result, Str};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    pub id: Str,
    /// Raw, so that `3.10` written as a number stays `3.10`.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<BasisKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expr: Option<Str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<Str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<Str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    first: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<[Count; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<Str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watched: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub estimate: bool,
    /// Its name is a number of a series, so it needs no TTL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub minted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ttl_days: Option<Count>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<Str>,
    /// The value that each input had, where the item is kept as it is.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<Str, Str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub used_in: Vec<Str>,
    /// The citations without a marker.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<SpelledAnchor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Str>,
}

/// A whole number, which a spreadsheet or a shell script may have written as text.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Count(pub u32);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = serde_json::Value::deserialize(from)?;
        let digits = written
            .as_str()
            .map_or_else(|| written.to_string(), |it| it.trim().to_owned());
        let count = digits.parse().map(Self);
        count.map_err(|_| serde::de::Error::custom(format!("{written} is not a whole number")))
    }
}

/// The content of a file to import.
#[derive(Debug, Default)]
pub struct Items {
    /// Each with the line that it starts on.
    pub facts: Vec<(u32, Item)>,
    /// CASP's extra traps: text that a method may not contain.
    pub traps: Vec<String>,
}

const SHAPE: &str = r#"give CASP's facts.json, or an array or a line for each fact like {"id":"rate","source":"pricing.json","key":"rate"}"#;

pub fn parse(text: &str) -> Result<Items> {
    #[derive(Deserialize)]
    struct Casp<'a> {
        #[serde(borrow)]
        facts: Vec<&'a RawValue>,
        #[serde(default)]
        traps: Vec<String>,
        schema_version: Option<u32>,
    }
    let malformed = |first_line: u32, error: serde_json::Error| {
        let cause = error.to_string();
        let cause = cause
            .rsplit_once(" at line ")
            .map_or(cause.as_str(), |(cause, _)| cause);
        Error::new(format!(
            "line {}: {}",
            first_line as usize + error.line().max(1) - 1,
            brief(cause)
        ))
        .with_help(SHAPE)
    };
    let mut lines = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty())
        .peekable();
    let is_casp = |line: &str| {
        serde_json::from_str::<BTreeMap<String, &RawValue>>(line).map_or(
            !line.contains("\"id\"") || line.contains("\"facts\""),
            |fields| fields.contains_key("facts"),
        )
    };
    let strictly = |(json, number): (&str, u32)| {
        let (mut reader, mut unknown) = (serde_json::Deserializer::from_str(json), None);
        let item =
            serde_ignored::deserialize(&mut reader, |field| unknown = Some(field.to_string()));
        let item = item
            .and_then(|item| reader.end().map(|()| item))
            .map_err(|error| malformed(number, error))?;
        match unknown {
            // A mistyped `ttl` would otherwise leave the fact unguarded without a word.
            Some(field) => Err(Error::new(format!(
                "line {number}: there is no field called {}",
                brief(&field)
            ))
            .suggest("this lists the fields", Command::ImportHelp)),
            None => Ok((number, item)),
        }
    };
    let only = |facts| Items {
        facts,
        traps: Vec::new(),
    };
    if text.trim_start().starts_with('[') {
        let all: Vec<&RawValue> =
            serde_json::from_str(text).map_err(|error| malformed(1, error))?;
        return numbered(text, &all)
            .map(strictly)
            .collect::<Result<_>>()
            .map(only);
    }
    if !lines.peek().is_some_and(|(line, _)| is_casp(line)) {
        return lines.map(strictly).collect::<Result<_>>().map(only);
    }
    let casp: Casp = serde_json::from_str(text).map_err(|error| malformed(1, error))?;
    if let Some(version) = casp.schema_version.filter(|version| *version > 1) {
        return Err(Error::new(format!(
            "this reads CASP's schema_version 1, and the file has {version}"
        ))
        .with_help("upgrade git-fact"));
    }
    let facts = numbered(text, &casp.facts).map(|(json, line)| {
        Ok((
            line,
            serde_json::from_str(json).map_err(|error| malformed(line, error))?,
        ))
    });
    Ok(Items {
        facts: facts.collect::<Result<_>>()?,
        traps: casp.traps,
    })
}

/// Each of `items`, which were read from `text`, with the line that it starts on.
fn numbered<'t>(text: &'t str, items: &[&'t RawValue]) -> impl Iterator<Item = (&'t str, u32)> {
    let (mut line, mut passed) = (1, 0);
    items.iter().map(move |raw| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        (line, passed) = (line + line_of(&text[passed..], start - passed) - 1, start);
        (raw.get(), line)
    })
}

impl Item {
    pub fn value(&self) -> Result<Option<Str>> {
        match self.value.as_deref().map(RawValue::get) {
            Some(raw) if raw.starts_with(['[', '{']) => {
                Err(Error::new("its value is a list or an object")
                    .with_help("write it as a string"))
            }
            raw => Ok(raw.map(|raw| serde_json::from_str(raw).unwrap_or_else(|_| raw.into()))),
        }
    }

    pub fn selector(&self) -> Result<Option<Selector>> {
        let mut given = [
            self.key.clone().map(Selector::Key),
            self.pattern.clone().map(|regex| Selector::Pattern {
                regex,
                first: self.first,
            }),
            self.lines
                .map(|[Count(start), Count(end)]| Selector::Lines { start, end }),
            self.symbol.clone().map(Selector::Symbol),
        ]
        .into_iter()
        .flatten();
        match (given.next(), given.next()) {
            (Some(Selector::Lines { start, end }), _) if start == 0 || end < start => {
                Err(Error::new("its lines are not a range")
                    .with_help("write [FIRST, LAST], counted from 1"))
            }
            (selector, None) => Ok(selector),
            _ => Err(Error::new("it has more than one selector")
                .with_help("keep one of key, pattern, lines and symbol")),
        }
    }
}

impl From<&Checked<'_>> for Item {
    fn from(checked: &Checked) -> Self {
        let it = checked.claim;
        // The value is the source's own, which the recorded hashes are not of.
        let is_recorded = !matches!(checked.content, crate::verify::Content::Unrecorded(_));
        let (source, expr) = match checked.source() {
            Source::Expression(text) => (None, Some(text.clone())),
            Source::Glob(glob) => (Some(glob.clone()), None),
            source => (Some(source.spelled().into()), None),
        };
        let item = Self {
            id: checked.name().into(),
            value: serde_json::value::to_raw_value(&checked.value).ok(),
            basis: Some(it.basis.kind()),
            source,
            source_hash: it
                .watch
                .checksum
                .filter(|_| is_recorded)
                .map(|sum| sum.to_string()),
            watched: it
                .watch
                .picked
                .filter(|_| is_recorded)
                .map(|digest| digest.to_string()),
            method: it.method.clone(),
            run: it.basis.run().cloned(),
            target: it.basis.target().cloned(),
            estimate: checked.declared.estimate,
            minted: checked.fact.first().action == Action::Mint,
            verified_at: Some(it.verified_at.to_string()),
            ttl_days: checked.declared.ttl_days.map(Count),
            inputs: it
                .inputs
                .iter()
                .filter(|_| expr.is_none())
                .cloned()
                .collect(),
            used_in: checked
                .cited
                .chunk_by(|one, two| one.doc.path == two.doc.path)
                .filter(|same| same.iter().any(|it| it.marker.has_comments()))
                .map(|same| same[0].doc.path.clone())
                .collect(),
            anchors: (checked.anchored.standing.iter())
                .map(|it| {
                    (&Anchor {
                        id: Str::default(),
                        ..it.clone()
                    })
                        .into()
                })
                .collect(),
            note: it.entry.note.clone(),
            expr,
            ..Self::default()
        };
        match checked.source().selector().cloned() {
            None => item,
            Some(Selector::Key(key)) => Self {
                key: Some(key),
                ..item
            },
            Some(Selector::Pattern { regex, first }) => Self {
                pattern: Some(regex),
                first,
                ..item
            },
            Some(Selector::Lines { start, end }) => Self {
                lines: Some([start, end].map(Count)),
                ..item
            },
            Some(Selector::Symbol(symbol)) => Self {
                symbol: Some(symbol),
                ..item
            },
        }
    }
}
