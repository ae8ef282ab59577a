//! The functions, and how a value is taken as the kind that one needs.

use std::collections::BTreeSet;
use std::fmt;

use super::{Reader, Value, Version};
use crate::number::{Number, Undefined};
use crate::text::{brief, counted, nearest};
use crate::{Error, Result};

/// The limit of any value. Without it, nested `replace` calls would take all memory.
const MAX_TEXT: usize = 64 * 1024;
const MAX_LIST: usize = 16 * 1024 * 1024;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Function {
    Round,
    Min,
    Max,
    Abs,
    Sum,
    Key,
    Pattern,
    Exists,
    Files,
    Stems,
    Matches,
    LatestTag,
    LatestRelease,
    Replace,
    Without,
    Join,
    Count,
    Contains,
    Same,
    InHistory,
    Version,
}

const SIGNATURES: [(Function, &str, &str); 21] = [
    (Function::Round, "round", "x, places"),
    (Function::Min, "min", "x…"),
    (Function::Max, "max", "x…"),
    (Function::Abs, "abs", "x"),
    (Function::Sum, "sum", "x…"),
    (Function::Key, "key", "path, key"),
    (Function::Pattern, "pattern", "path, regex"),
    (Function::Exists, "exists", "path"),
    (Function::Files, "files", "glob"),
    (Function::Stems, "stems", "glob"),
    (Function::Matches, "matches", "glob, regex"),
    (Function::LatestTag, "latest_tag", "glob"),
    (Function::LatestRelease, "latest_release", "glob"),
    (Function::Replace, "replace", "x, old, new"),
    (Function::Without, "without", "list, x…"),
    (Function::Join, "join", "list, separator"),
    (Function::Count, "count", "list"),
    (Function::Contains, "contains", "list, x"),
    (Function::Same, "same", "a, b"),
    (Function::InHistory, "in_history", "commit"),
    (Function::Version, "version", "x"),
];

pub(super) struct Prototype {
    pub function: Function,
    name: &'static str,
    /// A last one that ends in `…` may be repeated.
    parameters: &'static str,
}

impl Prototype {
    pub fn takes(&self, count: usize) -> bool {
        let least = self.parameters.split(',').count();
        count == least || (count > least && self.parameters.ends_with('…'))
    }
}

impl fmt::Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.name, self.parameters)
    }
}

impl Function {
    pub fn named(wanted: &str) -> Option<Prototype> {
        let (function, name, parameters) = SIGNATURES
            .into_iter()
            .find(|(_, name, _)| *name == wanted)?;
        Some(Prototype {
            function,
            name,
            parameters,
        })
    }

    pub fn suggestion(typed: &str) -> String {
        let names = SIGNATURES.map(|(_, name, _)| name);
        match nearest(typed, names) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the functions are {}", names.join(", ")),
        }
    }

    /// The parser has checked how many `arguments` there are.
    pub fn call(self, arguments: &[Value], reader: &dyn Reader) -> Result<Value> {
        let text = |at: usize| arguments[at].text();
        let list = |at: usize| arguments[at].list();
        let numbers = || items(arguments, Value::number);
        let empty = || Error::new("the list is empty");
        Ok(match self {
            Self::Round => {
                let places = arguments[1]
                    .number()?
                    .to_i16()
                    .filter(|places| (-30..=30).contains(places));
                let places =
                    places.ok_or_else(|| Error::new("places are a whole number from -30 to 30"))?;
                Value::Number(arguments[0].number()?.rounded(places))
            }
            Self::Version => Value::Version(arguments[0].version()?),
            Self::Min | Self::Max if arguments.iter().any(Value::is_version) => {
                let mut versions = items(arguments, Value::version)?;
                versions.sort();
                let at = if self == Self::Min {
                    0
                } else {
                    versions.len() - 1
                };
                Value::Version(versions.swap_remove(at))
            }
            Self::Min => Value::Number(numbers()?.into_iter().min().ok_or_else(empty)?),
            Self::Max => Value::Number(numbers()?.into_iter().max().ok_or_else(empty)?),
            Self::Abs => Value::Number(arguments[0].number()?.abs()),
            Self::Sum => Value::Number(
                numbers()?
                    .iter()
                    .try_fold(Number::whole(0), |sum, x| sum.plus(x))?,
            ),
            Self::Key => reader.key(&text(0)?, &text(1)?)?,
            Self::Pattern => Value::Text(reader.pattern(&text(0)?, &text(1)?)?),
            Self::Exists => Value::Bool(reader.exists(&text(0)?)?),
            Self::Files => Value::List(reader.files(&text(0)?)?),
            Self::Stems => Value::List(
                reader
                    .files(&text(0)?)?
                    .iter()
                    .map(|path| stem(path).into())
                    .collect(),
            ),
            Self::Matches => Value::List(reader.matches(&text(0)?, &text(1)?)?),
            Self::LatestTag => Value::Text(reader.latest_tag(&text(0)?)?),
            Self::LatestRelease => latest_release(&text(0)?, reader)?,
            Self::InHistory => Value::Bool(reader.in_history(&text(0)?)?),
            Self::Replace => replace(&arguments[0], &text(1)?, &text(2)?)?,
            Self::Without => {
                let unwanted = Members::of(&arguments[1..]);
                Value::List(
                    list(0)?
                        .iter()
                        .filter(|item| !unwanted.has(item))
                        .cloned()
                        .collect(),
                )
            }
            Self::Join => {
                let (items, separator) = (list(0)?, text(1)?);
                let separators = items
                    .len()
                    .saturating_sub(1)
                    .saturating_mul(separator.len());
                fits(separators.saturating_add(items.iter().map(String::len).sum()))?;
                Value::Text(items.join(&separator))
            }
            Self::Count => Value::Number(Number::whole(list(0)?.len() as u64)),
            Self::Contains => {
                text(1)?;
                let wanted = Members::of(&arguments[1..]);
                Value::Bool(list(0)?.iter().any(|item| wanted.has(item)))
            }
            Self::Same => Value::Bool(
                missing(list(0)?, list(1)?).is_empty() && missing(list(1)?, list(0)?).is_empty(),
            ),
        })
    }
}

/// The tag of the highest version that is no pre-release. What `glob` spells before its first
/// wildcard, and any letters after that, are no part of the version.
fn latest_release(glob: &str, reader: &dyn Reader) -> Result<Value> {
    let prefix = glob.split(['*', '?', '[']).next().unwrap_or_default();
    let prefix = prefix.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let releases = reader.tags(glob)?.into_iter().filter_map(|tag| {
        let version = tag
            .strip_prefix(prefix)?
            .trim_start_matches(|c: char| !c.is_ascii_digit());
        Some((Version::parse(version).filter(Version::is_released)?, tag))
    });
    let (_, tag) = releases.max().ok_or_else(|| {
        Error::new(format!("no tag that matches {} is a release", brief(glob)))
            .with_help("latest_tag() takes pre-releases too")
    })?;
    Ok(Value::Text(tag))
}

/// Values to look items up in. As with `==`, only a number matches another spelling of itself.
#[derive(Default)]
struct Members {
    texts: BTreeSet<String>,
    numbers: BTreeSet<Number>,
}

impl Members {
    fn of(values: &[Value]) -> Self {
        let mut members = Self::default();
        for value in values {
            match value {
                Value::List(items) => members.texts.extend(items.iter().cloned()),
                Value::Number(number) => members.numbers.extend([number.clone()]),
                other => members.texts.extend([other.to_string()]),
            }
        }
        members
    }

    fn has(&self, item: &str) -> bool {
        self.texts.contains(item)
            || (!self.numbers.is_empty()
                && Number::parse(item).is_some_and(|number| self.numbers.contains(&number)))
    }
}

/// The items of `list` that `other` lacks, sorted.
pub(super) fn missing(list: &[String], other: &[String]) -> Vec<String> {
    let (list, other): (BTreeSet<_>, BTreeSet<_>) = (list.iter().collect(), other.iter().collect());
    list.difference(&other).map(|&item| item.clone()).collect()
}

fn stem(path: &str) -> &str {
    let name = crate::path::file_name(path);
    name.rsplit_once('.')
        .map(|(stem, _)| stem)
        .filter(|stem| !stem.is_empty())
        .unwrap_or(name)
}

/// The arguments as one kind of value, with a list standing for its items.
fn items<T>(arguments: &[Value], read: fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    let each = arguments.iter().flat_map(|argument| match argument {
        Value::List(items) => items.iter().cloned().map(Value::Text).collect(),
        other => vec![other.clone()],
    });
    each.map(|value| read(&value)).collect()
}

fn replace(value: &Value, old: &str, new: &str) -> Result<Value> {
    if old.is_empty() {
        return Err(Error::new("the text to replace is empty"));
    }
    let mut total = 0;
    let mut replaced = |text: &str| {
        let count = text.matches(old).count();
        let length =
            (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()));
        fits(length)?;
        total += length;
        if total > MAX_LIST {
            return Err(Error::new("the list is past the limit of 16 MiB"));
        }
        Ok(text.replace(old, new))
    };
    Ok(match value {
        Value::List(items) => Value::List(
            items
                .iter()
                .map(|item| replaced(item))
                .collect::<Result<_>>()?,
        ),
        other => Value::Text(replaced(&other.text()?)?),
    })
}

pub(super) fn fits(length: usize) -> Result<()> {
    if length > MAX_TEXT {
        return Err(Error::new("the text is past the limit of 64 KiB"));
    }
    Ok(())
}

impl From<Undefined> for Error {
    fn from(undefined: Undefined) -> Self {
        Self::new(undefined.to_string())
    }
}

impl Value {
    /// The value in a message: short, and with nothing that a terminal would act on.
    pub(super) fn described(&self) -> String {
        match self {
            Self::Text(text) if Number::parse(text).is_none() => format!("\"{}\"", brief(text)),
            Self::List(items) => {
                let first: Vec<_> = items.iter().take(10).map(|item| brief(item)).collect();
                match items.len() - first.len() {
                    0 => format!("[{}]", first.join(", ")),
                    more => format!("[{}, and {}]", first.join(", "), counted(more, "other")),
                }
            }
            other => brief(&other.to_string()).into_owned(),
        }
    }

    fn is_not(&self, kind: &str) -> Error {
        Error::new(format!("{} is not {kind}", self.described()))
    }

    pub(super) fn number(&self) -> Result<Number> {
        match self {
            Self::Number(number) => Ok(number.clone()),
            Self::Text(text) => Number::parse(text).ok_or_else(|| self.is_not("a number")),
            Self::List(_) => Err(self
                .is_not("a number")
                .with_help("count() gives a list's size, and sum() its total")),
            Self::Bool(_) | Self::Version(_) => Err(self.is_not("a number")),
        }
    }

    pub(super) fn is_version(&self) -> bool {
        matches!(self, Self::Version(_))
    }

    pub(super) fn version(&self) -> Result<Box<Version>> {
        let text = self.text()?;
        if matches!(self, Self::Number(_)) && text.contains('.') {
            return Err(
                Error::new(format!("{text} is a number, and as one 1.10 equals 1.1"))
                    .with_help("put a version in quotes"),
            );
        }
        Version::parse(&text).map(Box::new).ok_or_else(|| {
            self.is_not("a version").with_help(
                "a version is like 1.2, v1.2.3, 1.2.3-rc.1 or 1.2rc1; replace() can remove other text",
            )
        })
    }

    pub(super) fn text(&self) -> Result<String> {
        match self {
            Self::List(_) => Err(self
                .is_not("one value")
                .with_help("use contains(), same() or join() on a list")),
            other => Ok(other.to_string()),
        }
    }

    /// A config's `true` comes as text, and YAML and Python also spell it `True`.
    pub(super) fn truth(&self) -> Result<bool> {
        match self {
            Self::Bool(truth) => Ok(*truth),
            Self::Text(text) if text.eq_ignore_ascii_case("true") => Ok(true),
            Self::Text(text) if text.eq_ignore_ascii_case("false") => Ok(false),
            _ => Err(self.is_not("true or false")),
        }
    }

    fn list(&self) -> Result<&[String]> {
        match self {
            Self::List(items) => Ok(items),
            _ => Err(self.is_not("a list")),
        }
    }
}
