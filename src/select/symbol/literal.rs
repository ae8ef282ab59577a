//! Whether a constant is given as a literal, and what value that spells.

use std::ops::Range;

use tree_sitter::Node;

use super::Value;
use super::syntax::Syntax;
use super::tokens::before_comment;
use crate::select::{NESTING_LIMIT, span_in};

pub struct Found {
    pub span: Range<usize>,
    /// The number stands in a duration, whose unit must be watched too.
    pub has_unit: bool,
}

impl Found {
    pub fn value(&self, text: &str) -> Value {
        Value {
            text: text[self.span.clone()].replace("\r\n", "\n"),
            span: self.span.clone(),
        }
    }
}

/// `node` without the parentheses, casts and the like around it.
fn unwrapped<'t>(syntax: &Syntax, node: Node<'t>, text: &str) -> Node<'t> {
    // The bound keeps `A = B = C = …` from being followed to its end once for each name.
    let unwrapped = std::iter::successors(Some(node), |node| (syntax.unwrap)(*node, text));
    unwrapped.take(NESTING_LIMIT).last().unwrap_or(node)
}

/// Where the expression at `node` is written. The arguments of `vector<int> v(7)` are none.
pub fn expression(syntax: &Syntax, node: Node, text: &str) -> Option<Range<usize>> {
    let node = unwrapped(syntax, node, text);
    match node.kind() {
        "argument_list" => None,
        kind if syntax.unparsed == Some(kind) => {
            macro_body(text, node).map(|_| span_in(text, before_comment(text, node.byte_range())))
        }
        _ => Some(node.byte_range()),
    }
}

pub fn of(syntax: &Syntax, node: Node, text: &str) -> Option<Found> {
    let node = unwrapped(syntax, node, text);
    let is_unparsed = syntax.unparsed == Some(node.kind());
    let written = match is_unparsed {
        true => macro_body(text, node)?,
        false => text.get(node.byte_range())?,
    };
    let plain = match written {
        "true" | "false" | "True" | "False" => Some(written),
        _ if node.kind() == "boolean" => Some(written),
        _ if node.kind() == "simple_symbol" => written.strip_prefix(':'),
        _ if syntax.strings.contains(&node.kind()) => {
            unquoted(node, written).filter(|_| !(syntax.is_computed)(node, written))
        }
        _ if is_unparsed && written.ends_with(['"', '\'']) => {
            unquoted(node, written).filter(|inner| {
                // `"a" B "c"` is computed.
                let bare = inner.replace("\\\\", "").replace("\\\"", "");
                written.starts_with(['"', '\''])
                    && !bare.contains('"')
                    && (written.ends_with('"') || inner.len() <= 2)
            })
        }
        _ => number(syntax, written),
    };
    let value = plain.or_else(|| duration(syntax, written))?;
    Some(Found {
        span: span_in(text, value),
        has_unit: plain.is_none(),
    })
}

/// The `30` of `#define X (30) // seconds`.
fn macro_body<'a>(text: &'a str, node: Node) -> Option<&'a str> {
    // The grammar ends the body at a `/*`, and what follows the comment is lost to it.
    let rest = text.get(node.end_byte()..)?;
    let rest = rest[..rest.floor_char_boundary(1 << 10)]
        .lines()
        .next()
        .unwrap_or_default();
    if rest
        .split_once("*/")
        .is_some_and(|(_, after)| !after.trim().is_empty())
    {
        return None;
    }
    let mut body = before_comment(text, node.byte_range());
    while let Some(inner) = body.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
        body = inner.trim();
    }
    Some(body)
}

/// A string's content with its escapes as written. A here document or `%q(…)` gives none.
fn unquoted<'a>(node: Node, written: &'a str) -> Option<&'a str> {
    let (prefix, quoted) = written.split_at(written.find(['"', '\'', '`'])?);
    let quoted = quoted.trim_end_matches('#');
    if !prefix
        .chars()
        .all(|c| c.is_alphanumeric() || "#@".contains(c))
        || !quoted.ends_with(&quoted[..1])
    {
        return None;
    }
    // Rust's `r#""""#` and C#'s `@""""` open with one quote.
    let is_raw = node.kind() == "raw_string_literal" && !prefix.is_empty() || prefix == "@";
    let triple =
        !is_raw && quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
    let width = if triple { 3 } else { 1 };
    quoted.get(width..quoted.len().checked_sub(width)?)
}

/// A number as it is spelled, without the suffix that only gives its type.
fn number<'a>(syntax: &Syntax, written: &'a str) -> Option<&'a str> {
    const SUFFIXES: [&str; 21] = [
        "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
        "L", "l", "n", "f32", "f64", "f", "F", "d", "D",
    ];
    let digits = written.strip_prefix(['-', '+']).unwrap_or(written);
    if !digits
        .trim_start_matches('.')
        .starts_with(|c: char| c.is_ascii_digit())
    {
        return None;
    }
    let hex = digits.starts_with("0x") || digits.starts_with("0X");
    let mut suffixes = (syntax.number_suffixes.iter().chain(&SUFFIXES))
        .filter(|suffix| !hex || !suffix.starts_with(['f', 'F', 'd', 'D']));
    let suffix = suffixes
        .find(|suffix| digits.ends_with(**suffix))
        .map_or(0, |suffix| suffix.len());
    let bare = digits[..digits.len() - suffix].replace(['_', '\''], "");
    let valid = match bare.get(..2) {
        Some("0x" | "0X" | "0o" | "0O" | "0b" | "0B") => {
            bare[2..].chars().all(|c| c.is_ascii_hexdigit())
        }
        _ => bare.parse::<f64>().is_ok(),
    };
    valid.then(|| written[..written.len() - suffix].trim_end_matches('_'))
}

/// The 30 of `Duration::from_secs(30)`, `timedelta(seconds=30)` or `30 * time.Second`.
fn duration<'a>(syntax: &Syntax, written: &'a str) -> Option<&'a str> {
    if written.len() > 80 {
        return None;
    }
    let is_path = |text: &str| {
        text.chars()
            .all(|c| c.is_alphanumeric() || "_.:".contains(c))
    };
    if let Some((left, right)) = written.split_once('*') {
        let (left, right) = (left.trim(), right.trim());
        let is_unit = |text: &str| text.starts_with("time.") && is_path(text);
        let amount = if is_unit(right) {
            left
        } else {
            Some(right).filter(|_| is_unit(left))?
        };
        return number(syntax, amount).or_else(|| duration(syntax, amount));
    }
    let (callee, argument) = written.strip_suffix(')')?.split_once('(')?;
    let argument = match argument.split_once('=') {
        Some((unit, amount)) if is_path(unit.trim()) => amount,
        _ => argument,
    };
    let kinds = [
        "Duration",
        "timedelta",
        "SECONDS.to",
        "MINUTES.to",
        "HOURS.to",
        "DAYS.to",
    ];
    let known = is_path(callee)
        && kinds
            .iter()
            .chain(syntax.durations)
            .any(|kind| callee.contains(kind));
    number(syntax, argument.trim().trim_end_matches(',')).filter(|_| known)
}
