//! Selectors: the part of a file that a fact rests on. Text in, values and spans out.
//!
//! Ledgers keep selectors and digests for ever, so `docs/selectors.md` and `docs/format.md` define them and
//! the tests pin them.

mod env;
mod format;
mod front_matter;
mod ini;
mod json;
mod key;
mod lines;
mod pattern;
mod properties;
mod symbol;
#[cfg(test)]
mod tests;
mod toml;
mod tree;
mod xml;
mod yaml;

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::filetype::FileType;
use crate::text::{FILE_LIMIT, brief, is_lfs_pointer, line_of, quoted, span_in, visible};
use crate::{Error, Result};
pub use front_matter::front_matter_end;
use lines::Lines;
pub use pattern::captures;
use symbol::Symbols;
pub use symbol::{DEFINITIONS_LIMIT, Definition, Kind, Parameter, Value, definitions};
use tree::KeyTree;

pub const VALUE_LIMIT: usize = 64 << 10;
/// The most keys, values or matches to hold for one file, which keeps it under a gigabyte.
const ITEM_LIMIT: usize = 4_000_000;
pub const NESTING_LIMIT: usize = 128;
/// The longest key, pattern or symbol name.
pub const SELECTOR_LIMIT: usize = 16 << 10;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Selector {
    Key(CompactString),
    Pattern { regex: CompactString, first: bool },
    Lines { start: u32, end: u32 },
    Symbol(CompactString),
}

/// The flags that name this selector, ready to paste.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (flag, argument) = match self {
            Self::Lines { start, end } => return write!(f, "--lines {start}-{end}"),
            Self::Key(key) => ("--key", key),
            Self::Pattern { regex, .. } => ("--pattern", regex),
            Self::Symbol(name) => ("--symbol", name),
        };
        // After a space, a leading dash would be read as another flag.
        let gap = if argument.starts_with('-') { '=' } else { ' ' };
        write!(f, "{flag}{gap}{}", visible(&quoted(argument)))?;
        if matches!(self, Self::Pattern { first: true, .. }) {
            f.write_str(" --first")?;
        }
        Ok(())
    }
}

/// After a key or a symbol, it picks the items of a list or the names in a table.
const ITEMS: &str = "[]";
/// After a symbol, it picks the text of the definition.
const TEXT: &str = "{}";

impl Selector {
    /// Whether its value is a list, whose order does not count.
    pub fn is_list(&self) -> bool {
        matches!(self, Self::Key(name) | Self::Symbol(name) if name.contains(ITEMS))
    }

    /// The selectors that give a value for what `selector` picks, or for a whole file.
    pub fn with_values(selector: Option<&Self>) -> Vec<Self> {
        match selector {
            None => vec![Self::Pattern {
                regex: r"(?s).*\S".into(),
                first: false,
            }],
            Some(Self::Key(key)) => vec![Self::Key(format!("{key}{ITEMS}").into())],
            Some(Self::Symbol(name)) => [TEXT, ITEMS]
                .map(|it| Self::Symbol(format!("{name}{it}").into()))
                .into(),
            Some(_) => Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selection {
    /// What a read fact records. A table, an array and a definition with no literal have none.
    pub value: Option<String>,
    /// BLAKE3 of the watched content in its canonical form.
    pub digest: [u8; 32],
    pub span: Range<usize>,
}

/// What the expression function `key()` reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum KeyItem {
    Text(String),
    List(Vec<String>),
}

/// A value that a file spells out, with the selector that names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Literal {
    pub selector: Selector,
    pub value: String,
    pub span: Range<usize>,
    /// It is in the body of a function.
    pub local: bool,
}

/// Whether `--key` knows the format of a file with this name.
pub fn has_keys(path: &str) -> bool {
    FileType::of(path).keys.is_some()
}

/// Whether `--symbol` knows the language of a file with this name.
pub fn has_symbols(path: &str) -> bool {
    FileType::of(path).language.is_some()
}

/// A file under selectors. It is parsed on first use and once, however many are asked.
pub struct Document<'a> {
    file: File<'a>,
    tree: OnceLock<Result<KeyTree<'a>>>,
    symbols: OnceLock<Result<Symbols<'a>>>,
    lines: OnceLock<Result<Lines<'a>>>,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self {
            file: File { path, text },
            tree: OnceLock::new(),
            symbols: OnceLock::new(),
            lines: OnceLock::new(),
        }
    }

    pub fn select(&self, selector: &Selector) -> Result<Selection> {
        match selector {
            Selector::Key(key) => {
                let tree = self.tree()?;
                match key::pick(tree, within_limit(key)?)? {
                    key::Picked::One(id) => tree.selection(id),
                    key::Picked::Items(items, span) => self.file.list(items, span),
                }
            }
            Selector::Pattern { regex, first } => pattern::select(self.lines()?, regex, *first),
            Selector::Lines { start, end } => self.lines()?.select(*start, *end),
            Selector::Symbol(name) => self.symbols()?.select(within_limit(name)?),
        }
    }

    /// Where `count` consecutive lines with this digest stand now, nearest to line `near`.
    pub fn find_lines(&self, count: u32, digest: &[u8; 32], near: u32) -> Option<(u32, Selection)> {
        self.lines().ok()?.find(count, digest, near)
    }

    /// A scalar, or an array of scalars.
    pub fn key_item(&self, key: &str) -> Result<KeyItem> {
        let tree = self.tree()?;
        match key::pick(tree, within_limit(key)?)? {
            key::Picked::One(id) => tree.item(id, key),
            key::Picked::Items(items, _) => Ok(KeyItem::List(items)),
        }
    }

    /// What the value of the symbol `name` counts, or is a variant of. Empty for a plain one.
    pub fn unit(&self, name: &str) -> Option<String> {
        self.symbols().ok()?.unit(name)
    }

    /// Every scalar key or literal constant, in the file's order. A duplicate is listed though
    /// `select` refuses it.
    pub fn literals(&self) -> Result<Vec<Literal>> {
        if has_symbols(self.file.path) {
            Ok(self.symbols()?.literals())
        } else {
            Ok(key::literals(self.tree()?))
        }
    }

    fn tree(&self) -> Result<&KeyTree<'a>> {
        let parse = || format::parse(self.file.readable()?);
        self.tree.get_or_init(parse).as_ref().map_err(Error::clone)
    }

    fn symbols(&self) -> Result<&Symbols<'a>> {
        let parse = || Symbols::parse(self.file.readable()?.in_lines()?);
        let symbols = self.symbols.get_or_init(parse);
        symbols.as_ref().map_err(Error::clone)
    }

    fn lines(&self) -> Result<&Lines<'a>> {
        let read = || Ok(Lines::new(self.file.readable()?.in_lines()?));
        self.lines.get_or_init(read).as_ref().map_err(Error::clone)
    }
}

fn within_limit(selector: &str) -> Result<&str> {
    if selector.len() > SELECTOR_LIMIT {
        return Err(Error::new(
            "the selector is longer than the limit of 16 KiB",
        ));
    }
    Ok(selector)
}

/// A file's name and text, and the refusals that every selector shares.
#[derive(Clone, Copy)]
struct File<'a> {
    path: &'a str,
    text: &'a str,
}

impl File<'_> {
    fn readable(self) -> Result<Self> {
        if is_lfs_pointer(self.text.as_bytes()) {
            return Err(Error::new(format!(
                "{} is kept in LFS, so a commit holds only its pointer, which a selector cannot read",
                crate::text::brief(self.path)
            ))
            .with_help("watch the whole file, and measure the value with --run or give the VALUE yourself"));
        }
        if self.text.len() > FILE_LIMIT {
            let message = format!("{self} is larger than the limit of 64 MiB for a selector");
            return Err(
                Error::new(message).with_help("watch the whole file: leave the selector out")
            );
        }
        Ok(self)
    }

    /// With a bare CR for a line end, one value would run on to the end of the file.
    fn in_lines(self) -> Result<Self> {
        if !self.text.contains('\n') && self.text.trim_end().contains('\r') {
            return Err(Error::new(format!(
                "the lines of {self} end in CR alone, which git reads as one line"
            ))
            .with_help("save it with LF or CRLF line ends"));
        }
        Ok(self)
    }

    /// The selection whose watched content is just `value`.
    fn value(self, value: &str, span: Range<usize>) -> Result<Selection> {
        if value.len() > VALUE_LIMIT {
            let line = line_of(self.text, span.start);
            let message = format!("the value at {self}:{line} is longer than the limit of 64 KiB");
            return Err(Error::new(message).with_help("select less, or watch the whole file"));
        }
        Ok(Selection {
            value: Some(value.to_owned()),
            digest: blake3::hash(value.as_bytes()).into(),
            span,
        })
    }

    /// The selection of a list. Its digest is of the sorted items, so that reordering changes nothing.
    fn list(self, mut items: Vec<String>, span: Range<usize>) -> Result<Selection> {
        if let Some(item) = items
            .iter()
            .find(|it| it.contains(", ") || it.contains('\n'))
        {
            let message = format!(
                "the item {} in {self} has a comma or a line end, so a list cannot show it",
                brief(item)
            );
            return Err(self
                .error_at(span, message)
                .with_help("cite each item by its own key"));
        }
        let selection = self.value(&items.join(", "), span)?;
        items.sort_unstable();
        items.dedup();
        Ok(Selection {
            digest: blake3::hash(items.join(", ").as_bytes()).into(),
            ..selection
        })
    }

    fn error_at(self, span: Range<usize>, message: String) -> Error {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.ceil_char_boundary(span.end.max(start));
        Error::new(message).at(self.path, self.text, start..end)
    }

    fn invalid(self, format: &str, span: Range<usize>, cause: impl fmt::Display) -> Error {
        let (line, cause) = (line_of(self.text, span.start), cause.to_string());
        let cause = brief(&cause);
        let message = format!("{self} is not valid {format}: line {line}: {cause}");
        self.error_at(span, message)
            .with_help("correct the file, or pick the value with --pattern")
    }

    fn too_many(self, limit: usize) -> Error {
        Error::new(format!(
            "{self} is too large to read by keys: it passes the limit of {} million separators",
            limit / 1_000_000
        ))
        .with_help("pick the value with --pattern")
    }

    fn too_deep(self) -> Error {
        Error::new(format!(
            "{self} nests deeper than the limit of {NESTING_LIMIT}"
        ))
        .with_help("pick the value with --pattern")
    }

    /// Refuses `what`, listing each candidate with its line.
    fn ambiguous(self, what: &str, found: impl Iterator<Item = (String, Range<usize>)>) -> Error {
        const SHOWN: usize = 8;
        let found: Vec<_> = found.take(SHOWN + 1).collect();
        let mut listed: Vec<String> = (found.iter().take(SHOWN))
            .map(|(label, at)| format!("{} (line {})", brief(label), line_of(self.text, at.start)))
            .collect();
        if found.len() > SHOWN {
            listed.push("and more".into());
        }
        let span = found.get(1).map_or(0..0, |(_, span)| span.clone());
        let listed = listed.join(", ");
        self.error_at(span, format!("{what} is ambiguous in {self}: {listed}"))
    }
}

impl fmt::Display for File<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&visible(self.path))
    }
}
