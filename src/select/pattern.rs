//! `--pattern`. The engine never backtracks, so no pattern from a ledger takes exponential time.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use regex::{Regex, RegexBuilder};
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

use super::lines::Lines;
use super::{File, ITEM_LIMIT, Selection, within_limit};
use crate::text::brief;
use crate::{Error, Result};

/// Matches are as many as bytes at most, and finding each may take reading all the rest, as with
/// `.*x|a`. This is how much of that reading one pattern may cause.
const REREAD_LIMIT: usize = 128 << 20;
/// One search in so many is measured, once there have been that many.
const SAMPLE: usize = 256;

/// Every match's first group, or the whole match if the regex has no group.
pub fn captures(regex: &str, text: &str) -> Result<Vec<String>> {
    let regex = compiled(regex)?;
    let lines = Lines::new(File { path: "", text });
    let (mut found, mut room) = (Vec::new(), ITEM_LIMIT);
    for span in spans(&regex, &lines.text) {
        room = room.checked_sub(1).ok_or_else(|| {
            Error::new("the pattern matches one file more than the limit of 4 million times")
                .with_help("narrow the pattern")
        })?;
        found.push(lines.text[span?].to_owned());
    }
    Ok(found)
}

pub fn select(lines: &Lines, pattern: &str, first: bool) -> Result<Selection> {
    let (file, text) = (lines.file, &*lines.text);
    let regex = compiled(pattern)?;
    let mut found = spans(&regex, text);
    let Some(span) = found.next().transpose()? else {
        return Err(Error::new(format!(
            "nothing in {file} matches {}",
            brief(pattern)
        )));
    };
    let value = &text[span.clone()];
    let mut others =
        found.filter(|other| !other.as_ref().is_ok_and(|it| text[it.clone()] == *value));
    if !first && let Some(other) = others.next().transpose()? {
        let all = [span, other]
            .into_iter()
            .chain(others.map_while(Result::ok));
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
fn spans<'t>(regex: &'t Regex, text: &'t str) -> impl Iterator<Item = Result<Range<usize>>> + 't {
    let (mut meter, mut reread) = (None, 0);
    let matches = regex.captures_iter(text).zip(1..);
    matches.filter_map(move |(groups, count): (_, usize)| {
        let whole = groups.get_match().range();
        if count.is_multiple_of(SAMPLE) {
            let meter = meter.get_or_insert_with(|| Meter::new(regex));
            let read = meter.as_mut().map_or(0, |it| it.read_from(text, whole.start));
            reread += SAMPLE * read.saturating_sub(whole.len());
            if reread > REREAD_LIMIT + 8 * text.len() {
                let pattern = brief(regex.as_str());
                return Some(Err(Error::new(format!(
                    "{pattern} reads far past each of its many matches, and passes the limit of 128 MiB for that"
                ))
                .with_help("put something narrower in place of its .* or .+")));
            }
        }
        let span = match groups.iter().skip(1).flatten().next() {
            Some(group) => group.range(),
            None if groups.len() == 1 => whole.clone(),
            None => whole.start..whole.start,
        };
        // No line follows the last line end, though `^` matches there.
        (whole.start < text.len()).then_some(Ok(span))
    })
}

/// The engine inside `regex`, which unlike it says how much a search has read.
struct Meter(DFA, Cache);

impl Meter {
    fn new(regex: &Regex) -> Option<Self> {
        let config = DFA::config()
            .unicode_word_boundary(true)
            .skip_cache_capacity_check(true);
        let dfa = DFA::builder()
            .configure(config)
            .syntax(syntax::Config::new().multi_line(true))
            .build(regex.as_str())
            .ok()?;
        let cache = dfa.create_cache();
        Some(Self(dfa, cache))
    }

    fn read_from(&mut self, text: &str, start: usize) -> usize {
        let Self(dfa, cache) = self;
        let before = cache.search_total_len();
        // A search that gives up, at a word boundary outside ASCII, counts as far as it got.
        let _ = dfa.try_search_fwd(
            cache,
            &Input::new(text).range(start..).anchored(Anchored::Yes),
        );
        cache.search_total_len().saturating_sub(before)
    }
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
