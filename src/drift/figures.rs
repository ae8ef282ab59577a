//! FACT-021: new text gives a fact another figure, or spreads a figure that no fact holds.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use super::change::Change;
use super::page::{self, Page};
use super::scope::{self, Purpose};
use super::stale::{Kind, Stale};
use super::values::dates_something;
use super::words;
use crate::{Result, Str, marker};

/// A fact, as far as new text can contradict it.
#[derive(Debug, Clone)]
pub struct KnownValue {
    pub fact: Str,
    pub value: Str,
    pub former: Vec<Str>,
}

const WIDESPREAD: usize = 3;

/// `facts` is asked for the facts whose names pass the test that it is given, and only if the
/// change added a figure.
pub type Facts<'a> = &'a dyn Fn(&dyn Fn(&str) -> bool) -> Result<Vec<KnownValue>>;

pub fn find(change: &Change, facts: Facts) -> Result<Vec<Stale>> {
    let figures = new_figures(change)?;
    if figures.is_empty() {
        return Ok(Vec::new());
    }
    let leads: Vec<_> = figures
        .iter()
        .map(|(page, span)| lead(page, span))
        .collect();
    let ends: HashSet<_> = leads
        .iter()
        .flat_map(|(lead, _)| (0..lead.len()).map(|at| lead[at..].concat()))
        .collect();
    let key = |name: &str| {
        words::split(name)
            .map(|word| Str::from(words::stem(&word)))
            .collect::<Vec<_>>()
    };
    let facts = facts(&|name| ends.contains(&key(name).concat()))?;
    let keys: Vec<_> = facts.iter().map(|fact| key(&fact.fact)).collect();
    let (mut found, mut unbound) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for ((page, span), (lead, is_stated)) in figures.into_iter().zip(leads) {
        let written = &page.text[span.clone()];
        let named = || {
            facts
                .iter()
                .zip(&keys)
                .filter(|(_, key)| !key.is_empty() && lead.ends_with(key))
        };
        let Some((fact, key)) = named().max_by_key(|(_, key)| key.len()) else {
            if is_notable(page, &span) {
                unbound.entry(written).or_default().push((page, span));
            }
            continue;
        };
        let is_former = fact.former.iter().any(|value| agrees(written, value));
        // "Port 3000" may be any port, while "the port is 3000" is a claim.
        let is_claim = is_former
            || is_stated
                && (key.len() > 1
                    || lead.len() == 1
                    || words::has(&lead[lead.len() - 2], "the our its default"));
        let is_comparable = fact
            .value
            .trim_start_matches(['$', 'v'])
            .starts_with(|c: char| c.is_ascii_digit());
        if is_claim && is_comparable && !named().any(|(fact, _)| agrees(written, &fact.value)) {
            let kind = Kind::FigureContradicts {
                fact: fact.fact.clone(),
                value: fact.value.clone(),
                is_former,
            };
            found.push(page.stale(span, kind, None));
        }
    }
    for (written, mut places) in unbound {
        // Translations have one name, or one stem.
        places.sort_by_key(|(page, _)| stem(page));
        places.dedup_by_key(|(page, _)| stem(page));
        if places.len() >= WIDESPREAD && !was_anywhere(change, written)? {
            let kind = Kind::FigureRepeated {
                documents: places.len(),
            };
            found.extend(
                places
                    .into_iter()
                    .map(|(page, span)| page.stale(span, kind.clone(), None)),
            );
        }
    }
    Ok(found)
}

fn stem(page: &Page) -> &str {
    let name = scope::file_name(&page.path);
    name.split(['.', '_']).next().unwrap_or(name)
}

/// The figures in the prose that the change wrote.
fn new_figures<'c>(change: &'c Change) -> Result<Vec<(&'c Page, Range<usize>)>> {
    let mut figures = Vec::new();
    for page in change.pages(Purpose::Document)? {
        let markers = marker::find(&page.path, &page.text);
        let is_marked = |at: usize| {
            let next = markers.get(markers.partition_point(|it| it.range.end <= at));
            next.is_some_and(|it| {
                it.range.contains(&at) && matches!(it.kind, marker::Kind::Span { .. })
            })
        };
        let old = change.earlier(page)?;
        let old: HashSet<_> = old
            .iter()
            .flat_map(|old| old.text.lines())
            .map(str::trim)
            .collect();
        for (_, line) in page::lines(&page.text).filter(|(_, line)| !old.contains(line.trim())) {
            for run in line.split(|c: char| !c.is_ascii_digit() && !".,%".contains(c)) {
                let span = page::span_in(&page.text, run.trim_matches(['.', ',']));
                if page.text[span.clone()].starts_with(|c: char| c.is_ascii_digit())
                    && marker::is_whole_token(&page.text, span.clone())
                    && !is_marked(span.start)
                    && page.block_at(span.start).is_none()
                    && !dates_something(page, span.start)
                    && !words::has(
                        &page.text[page.sentence(span.start)],
                        "if example suppose would could target goal",
                    )
                    && !page.tells_of_the_past(span.start)
                {
                    figures.push((page, span));
                }
            }
        }
    }
    Ok(figures)
}

/// The last words before the figure, without those that only tie it to them, and whether any does.
fn lead(page: &Page, span: &Range<usize>) -> (Vec<Str>, bool) {
    let whole = &page.text[page.sentence(span.start).start..span.start];
    let before = whole
        .rsplit(|c: char| c.is_ascii_digit())
        .next()
        .unwrap_or(whole);
    // In "100 rules: 2.5", the word says what the first figure counts, and is no label.
    let is_counted = before.len() < whole.len()
        && (before.strip_prefix(' ')).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let mut all: Vec<_> = words::split(before).collect();
    let count = all.len();
    while all
        .pop_if(|word| {
            words::has(
                word,
                "is are of at now currently about around roughly approximately stands equals v",
            )
        })
        .is_some()
    {}
    let is_stated = all.len() < count
        || !is_counted
            && before
                .trim_end_matches([' ', '*', '`', '$', '€', '£'])
                .ends_with([':', '=', '|']);
    (
        all[all.len().saturating_sub(8)..]
            .iter()
            .map(|word| words::stem(word).into())
            .collect(),
        is_stated,
    )
}

/// Whether `written` is `value`, perhaps rounded, shortened, or in another unit such as percent or
/// thousands.
fn agrees(written: &str, value: &str) -> bool {
    let figure = written.trim_end_matches('%').replace(',', "");
    let value = value.trim_start_matches(['$', 'v']).replace([',', '_'], "");
    let number = value.trim_end_matches(|c: char| !c.is_ascii_digit());
    let (Ok(shown), Ok(actual)) = (figure.parse::<f64>(), number.parse::<f64>()) else {
        return value
            .strip_prefix(&figure)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    };
    let places = match figure.split_once('.') {
        Some((_, decimals)) => decimals.len() as i32,
        None => {
            figure.trim_end_matches('0').len().max(2).min(figure.len()) as i32 - figure.len() as i32
        }
    };
    let scales = if written.ends_with('%') {
        &[1.0, 0.01][..]
    } else {
        &[1.0, 1e3, 1e6, 1e9, 1024.0, 1_048_576.0, 60.0, 3600.0]
    };
    scales.iter().any(|scale| {
        (actual / scale - shown).abs() <= 0.5001 * 10f64.powi(-places)
            && (shown != 0.0 || *scale == 1.0)
    })
}

/// A price, a share or a count, and not a version, a year or a small number.
fn is_notable(page: &Page, span: &Range<usize>) -> bool {
    let written = &page.text[span.clone()];
    let is_money = page.text[..span.start].ends_with(['$', '€', '£']);
    let is_in_markup = page
        .before(span.start)
        .rsplit(' ')
        .next()
        .is_some_and(|word| word.contains(['/', '=']));
    page.code_at(span.start).is_none()
        && !is_in_markup
        && written != "100%"
        && (is_money || written.ends_with('%') || written.contains(',') && written.len() > 4)
}

fn was_anywhere(change: &Change, written: &str) -> Result<bool> {
    let has = |page: &Page| !marker::occurrences(&page.text, written).is_empty();
    for page in change.now.pages_with(written)? {
        if change.file(&page.path).is_none() && has(page) {
            return Ok(true);
        }
    }
    for file in change
        .files
        .iter()
        .filter(|file| Purpose::of(&file.path).is_document())
    {
        if change.old_page(&file.path)?.is_some_and(|old| has(&old)) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::agrees;

    #[test]
    fn a_figure_may_round_its_value() {
        for (written, value) in [
            ("33%", "0.333333"),
            ("1.2", "1234567"),
            ("12,000", "12340"),
            ("1.85", "1.85.0"),
            ("30", "30s"),
        ] {
            assert!(agrees(written, value), "{written} {value}");
        }
        for (written, value) in [
            ("82%", "0.333333"),
            ("8080", "8125"),
            ("1.8", "1.85.0"),
            ("40", "44"),
        ] {
            assert!(!agrees(written, value), "{written} {value}");
        }
    }
}
