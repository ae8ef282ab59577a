//! `--pattern`. The engine never backtracks, so no pattern from a ledger takes exponential time.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use regex::{Regex, RegexBuilder};

use super::lines::Lines;
use super::{File, Selection, within_limit};
use crate::text::brief;
use crate::{Error, Result};

/// Every match's first group, or the whole match if the regex has no group.
pub fn captures(regex: &str, text: &str) -> Result<Vec<String>> {
    let regex = compiled(regex)?;
    let lines = Lines::new(File { path: "", text });
    let found = spans(&regex, &lines.text).map(|span| lines.text[span].to_owned());
    Ok(found.collect())
}

pub fn select(lines: &Lines, pattern: &str, first: bool) -> Result<Selection> {
    let (file, text) = (lines.file, &*lines.text);
    let regex = compiled(pattern)?;
    let mut found = spans(&regex, text);
    let Some(span) = found.next() else {
        return Err(
            Error::new(format!("nothing in {file} matches {}", brief(pattern))).with_help(
                "the first (group) is the value; ^ and $ match at lines; (?i) ignores case",
            ),
        );
    };
    let value = &text[span.clone()];
    let mut others = found
        .filter(|other| text[other.clone()] != *value)
        .peekable();
    if !first && others.peek().is_some() {
        let all = std::iter::once(span).chain(others);
        let candidates = all.map(|span| (text[span.clone()].to_owned(), lines.in_file(span)));
        return Err(file
            .ambiguous(&format!("pattern {}", brief(pattern)), candidates)
            .with_help(
                "the matches disagree: narrow the pattern, or take the first with --first",
            ));
    }
    file.value(value, lines.in_file(span))
}

/// In `a=(\d+)|b=(\d+)` the first group is the first that took part in the match.
fn spans<'t>(regex: &'t Regex, text: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    regex.captures_iter(text).filter_map(move |groups| {
        let whole = groups.get_match().range();
        let span = match groups.iter().skip(1).flatten().next() {
            Some(group) => group.range(),
            None if groups.len() == 1 => whole.clone(),
            None => whole.start..whole.start,
        };
        // No line follows the last line end, though `^` matches there.
        (whole.start < text.len()).then_some(span)
    })
}

fn compiled(pattern: &str) -> Result<Arc<Regex>> {
    /// Enough for any ledger's repeated patterns, and little memory if all differ.
    const KEPT: usize = 256;
    static MEMO: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);
    let memo = || MEMO.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(regex) = memo().get(pattern) {
        return Ok(Arc::clone(regex));
    }
    let built = RegexBuilder::new(within_limit(pattern)?)
        .multi_line(true)
        .build();
    let regex = Arc::new(built.map_err(|_| refusal(pattern))?);
    let mut memo = memo();
    if memo.len() == KEPT {
        memo.clear();
    }
    memo.insert(pattern.to_owned(), Arc::clone(&regex));
    Ok(regex)
}

/// `regex` gives its errors as finished text; its parser gives the cause and the place.
fn refusal(pattern: &str) -> Error {
    let (cause, span) = match regex_syntax::parse(pattern) {
        Err(regex_syntax::Error::Parse(error)) => (error.kind().to_string(), *error.span()),
        Err(regex_syntax::Error::Translate(error)) => (error.kind().to_string(), *error.span()),
        _ => {
            return Error::new("the pattern compiles to more than the limit of 10 MiB")
                .with_help("use smaller counts in {n}, or [0-9] and [a-z] for \\d and \\w");
        }
    };
    Error::new(format!(
        "{} is not a valid pattern: {cause}",
        brief(pattern)
    ))
    .at("pattern", pattern, span.start.offset..span.end.offset)
    .with_help("put \\ before a literal ( [ { . * + or ?, and a (group) around the value")
}
