//! The figures in a document, each with what the prose around it says of it.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use compact_str::CompactString;
use regex::Regex;

use super::claim;
use super::known::Known;
use crate::drift::page::{self, Page};
use crate::drift::scope;
use crate::drift::values::dates_something;
use crate::drift::words::{self, Bag, Name, Word};
use crate::error::Context;
use crate::{Result, marker, parallel};

/// How the prose introduces a figure.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cues {
    pub default: bool,
    pub limit: bool,
    /// "Requires", "at least", "or later".
    pub required: bool,
    /// "Since", "added in": the figure is meant to stay as it is.
    pub past: bool,
    pub example: bool,
    pub in_code: bool,
    /// It follows a currency's sign.
    pub money: bool,
    /// As in `tool@1.2`, `tool==1.2` or `download/v1.2`.
    pub pinned: bool,
    /// The document tells newcomers what to install.
    pub front: bool,
}

#[derive(Debug)]
pub struct Mention {
    pub page: usize,
    pub line: u32,
    pub span: Range<usize>,
    /// The figure without thousands separators.
    pub value: CompactString,
    pub cues: Cues,
    /// The few words that lead up to the figure.
    pub lead: Bag,
    /// The word after it: what it counts.
    pub unit: Option<Word>,
    /// Its sentence, list item or table row.
    pub near: Bag,
    /// The heading or term that it stands under.
    pub title: Bag,
    /// The option that its passage is an entry for.
    pub subject: Name,
}

/// A number or a version, with any pre-release or exponent.
pub const FIGURE: &str = r"[0-9]+(?:[.,][0-9]+)*(?:-?(?:alpha|beta|rc|dev|a|b|e)\.?[0-9]+)?";

/// Figures, figures with a unit, and the one quoted word that follows "default".
static TOKENS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let default = r#"(?i-u:defaults?)(?: to| is| value is|:|\*\*:|:\*\*|:\*|=)? ?[`"'*]{1,3}([!#-&(-)+-_a-~]{2,80})[`"'*]"#;
    [FIGURE, r"[0-9]+[a-zA-Z]{1,3}(?-u:\b)", default]
        .map(|pattern| Regex::new(pattern).expect("fixed"))
});

/// The unmarked figures in the pages, and the unmarked values of facts.
pub fn find_all(pages: &[&Page], facts: &[Known]) -> Result<Vec<Mention>> {
    let values = facts
        .iter()
        .flat_map(|fact| fact.former.iter().chain([&fact.value]));
    // Plain numbers are found in any case.
    let mut values: Vec<_> = values
        .filter(|value| claim::is_telling(value) && value.len() <= 200 && !claim::is_number(value))
        .collect();
    values.sort_unstable();
    values.dedup();
    let values = AhoCorasick::new(values).context(|| "cannot search for the facts' values")?;
    let numbered: Vec<_> = pages.iter().enumerate().collect();
    let found = parallel::map(&numbered, |(number, page)| {
        let extra = values
            .find_overlapping_iter(&page.text)
            .map(|found| found.range());
        Ok(find(*number, page, extra.collect()))
    })?;
    Ok(found.into_iter().flatten().collect())
}

fn find(number: usize, page: &Page, extra: Vec<Range<usize>>) -> Vec<Mention> {
    let text = &*page.text;
    let mut spans = extra;
    for regex in &*TOKENS {
        let found = regex.captures_iter(text);
        spans.extend(found.map(|groups| groups.get(1).unwrap_or(groups.get_match()).range()));
    }
    spans.retain(|span| {
        marker::is_whole_token(text, span.clone())
            && !is_reference(text, span)
            && !is_factor(text, span)
            && !is_output(page, span.start)
    });
    // A cell of a table's column of defaults may be a word.
    let rows = page::lines(text).filter(|(_, line)| line.starts_with('|'));
    let cells = rows
        .flat_map(|(_, row)| row.split('|'))
        .map(|cell| cell.trim().trim_matches(['`', '"', '\'']));
    let cells = cells
        .filter(|word| word.contains(char::is_alphanumeric) && !word.contains(char::is_whitespace));
    spans.extend(
        cells
            .map(|word| page::span_in(text, word))
            .filter(|span| is_in_default_column(page, span)),
    );
    spans.sort_by_key(|span| (span.start, span.end));
    spans.dedup();
    let markers = marker::find(&page.path, text);
    let (mut markers, mut marked_until) = (markers.iter().peekable(), 0);
    let (mut found, mut line, mut counted) = (Vec::new(), 1, 0);
    for span in spans {
        while let Some(marker) = markers.next_if(|marker| marker.range.start <= span.start) {
            marked_until = marker.range.end.max(marked_until);
        }
        line += text[std::mem::replace(&mut counted, span.start)..span.start]
            .matches('\n')
            .count() as u32;
        if span.start >= marked_until && !page.is_excused(span.start) {
            found.push(mention(page, number, line, span));
        }
    }
    found
}

fn is_in_default_column(page: &Page, span: &Range<usize>) -> bool {
    words::has(page.column_title(span.start), "default defaults")
}

/// `1024` is no value in `1024 * 10`.
fn is_factor(text: &str, span: &Range<usize>) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    [" * ", " × ", " << "].iter().any(|sign| {
        (text[..span.start].strip_suffix(sign)).is_some_and(|it| it.ends_with(is_digit))
            || (text[span.end..].strip_prefix(sign)).is_some_and(|it| it.starts_with(is_digit))
    })
}

/// Whether `at` is in what a sample session printed on its author's machine.
fn is_output(page: &Page, at: usize) -> bool {
    let Some(block) = page.block_at(at) else {
        return false;
    };
    let above = &page.text[block.range.start..at];
    let above = &above[above.ceil_char_boundary(above.len().saturating_sub(2000))..];
    let mut lines = above.rsplit('\n').map(str::trim);
    let is_typed = |line: &str| line.starts_with("$ ") || line.starts_with(">>> ");
    !lines.next().is_some_and(is_typed)
        && !lines
            .clone()
            .next()
            .is_some_and(|line| line.ends_with('\\'))
        && lines.any(is_typed)
        && !above.contains("--help")
}

/// The option that a paragraph is about, if its first line is that name and only decoration.
fn opening_name(page: &Page, at: usize) -> Option<&str> {
    // Each step goes only so far back, and such an entry may be long.
    let start = (0..3).fold(at, |at, _| page.paragraph(at).start);
    let first = page.line_at(start);
    let first = Some(&page.text[first.clone()]).filter(|it| it.len() < 100 && first.end < at)?;
    let (before, rest) = first.split_once('`')?;
    let (name, after) = rest.trim_start_matches('`').split_once('`')?;
    let is_bare = |text: &str| !text.replace("<br", "").contains(char::is_alphabetic);
    (is_bare(before) && is_bare(after) && !name.contains(' ')).then_some(name)
}

/// A list's numbering, an issue, a percent-escape or a part of a date.
fn is_reference(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let is_whole = text[span.clone()].bytes().all(|byte| byte.is_ascii_digit());
    let joins = |c: Option<char>, d: Option<char>| {
        matches!(c, Some('-' | '/')) && d.is_some_and(|d| d.is_ascii_digit())
    };
    let (mut back, mut on) = (before.chars().rev(), after.chars());
    let opens_line = || {
        before
            .trim_end_matches(' ')
            .chars()
            .next_back()
            .is_none_or(|c| c == '\n')
    };
    is_whole
        && (before.ends_with(['#', '%'])
            || ["issues/", "pull/", "RFC ", "PEP "]
                .iter()
                .any(|word| before.ends_with(word))
            || joins(back.next(), back.next())
            || joins(on.next(), on.next())
            || after.starts_with(". ") && opens_line())
}

fn mention(page: &Page, number: usize, line: u32, span: Range<usize>) -> Mention {
    let (text, within, paragraph) = (
        &*page.text,
        page.line_at(span.start),
        page.paragraph(span.start),
    );
    let (heading, subject) = (
        page.heading_over(span.start),
        (opening_name(page, span.start).or_else(|| page.subject(span.start))).unwrap_or_default(),
    );
    let back = |bytes: usize| {
        let from = span.start.saturating_sub(bytes).max(paragraph.start);
        &text[text.ceil_char_boundary(from)..span.start]
    };
    let on = |bytes: usize| {
        let to = (span.end + bytes).min(within.end).max(span.end);
        &text[span.end..text.floor_char_boundary(to)]
    };
    // A cue belongs to the first figure after it, and to none in the next sentence.
    let clause = back(70).rsplit(". ").next().unwrap_or_default();
    let own = clause
        .rsplit(|c: char| c.is_ascii_digit())
        .next()
        .unwrap_or_default();
    // "Default: 30000 (30 seconds)" gives the default twice.
    let is_restated = own == " (" && clause.contains("efault");
    let tail = on(28)
        .split(['.', ',', ';', '|'])
        .next()
        .unwrap_or_default();
    let tail = tail
        .split(|c: char| c.is_ascii_digit())
        .next()
        .unwrap_or_default();
    let says = |text: &str, cues: &[&str]| words::split(text).any(|word| cues.contains(&&*word));
    let last_words: Vec<_> = words::split(own).collect();
    let lead = last_words[last_words.len().saturating_sub(4)..].join(" ");
    let cues = Cues {
        default: is_in_default_column(page, &span)
            || is_restated
            || says(own, &DEFAULT) && !own.contains("default=")
            || tail.contains("by default")
            || tail.contains("(default)"),
        limit: says(own, &LIMIT),
        required: says(back(120), &REQUIRED)
            || says(heading, &REQUIRED)
            || says(tail, &LATER)
            || tail.starts_with('+')
            || own.trim_end().ends_with(">="),
        past: dates_something(page, span.start)
            || says(&lead, &PAST)
            || page.is_in_past_section(span.start)
            || own.ends_with("<sup>")
            || own.ends_with("/blob/v")
            || own.ends_with("/tree/v"),
        example: own.ends_with('=') && own.contains("--")
            || own
                .split_whitespace()
                .next_back()
                .is_some_and(|it| it.trim_start_matches('`').starts_with("--"))
            || says(clause, &EXAMPLE)
            || back(70).contains("e.g."),
        in_code: page.block_at(span.start).is_some(),
        money: own.ends_with(['$', '€', '£', '¥']),
        pinned: is_pinned(clause),
        front: scope::is_front(&page.path),
    };
    let written = &text[span.clone()];
    let is_grouped = written.split(',').skip(1).all(|group| {
        group
            .split('.')
            .next()
            .is_some_and(|digits| digits.len() == 3)
    }) && written.bytes().all(|byte| b"0123456789,.".contains(&byte));
    Mention {
        page: number,
        line,
        value: if is_grouped {
            written.replace(',', "").into()
        } else {
            written.into()
        },
        cues,
        unit: words::split(tail).next().map(|word| words::hash(&word)),
        lead: Bag::of(&lead),
        near: Bag::of(&[back(400), on(80)].join(" ")),
        title: Bag::of(&[&heading[..heading.floor_char_boundary(200)], subject].join(" ")),
        subject: Name::of(subject),
        span,
    }
}

fn is_pinned(before: &str) -> bool {
    let before = before.trim_end_matches(['v', '^', '~']);
    before.ends_with(['@', '=', ':', '/', '_', '-', '"', '\''])
        || before.ends_with("ersion>")
        || before.ends_with("rev: ")
}

const DEFAULT: [&str; 3] = ["default", "defaults", "defaulting"];
const LIMIT: [&str; 12] = [
    "max", "maximum", "limit", "limits", "limited", "capped", "most", "up", "minimum", "least",
    "port", "exceed",
];
const REQUIRED: [&str; 17] = [
    "require",
    "requires",
    "required",
    "requirements",
    "requirement",
    "need",
    "needs",
    "minimum",
    "least",
    "msrv",
    "supports",
    "supported",
    "prerequisites",
    "prerequisite",
    "must",
    "install",
    "installed",
];
const LATER: [&str; 6] = ["later", "newer", "higher", "above", "greater", "required"];
const PAST: [&str; 9] = [
    "dropped",
    "last",
    "deprecated",
    "removed",
    "previously",
    "older",
    "earlier",
    "formerly",
    "legacy",
];
const EXAMPLE: [&str; 6] = ["example", "instance", "suppose", "say", "imagine", "if"];
