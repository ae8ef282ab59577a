//! Recognises how a document spells a value, as the options that write it that way.

use std::num::NonZeroU64;
use std::ops::Range;

use super::options::{Case, WORDS};
use super::{Figure, SpanOptions, token};

/// A place that shows the value, with the options under which it does.
pub(super) type Spelled = (Range<usize>, SpanOptions);

const SECOND: u64 = 1_000_000_000;

/// Units of time in nanoseconds. The first word of each is its full name.
const TIMES: [(&str, u64); 8] = [
    ("nanosecond ns", 1),
    ("microsecond us µs", 1_000),
    ("millisecond ms msec", 1_000_000),
    ("second s sec", SECOND),
    ("minute m min", 60 * SECOND),
    ("hour h hr", 3_600 * SECOND),
    ("day d", 86_400 * SECOND),
    ("week w", 604_800 * SECOND),
];

/// Sizes and counts, each with its power of 1000 or 1024.
const SIZES: [(&str, u32); 5] = [
    ("byte b", 0),
    ("kilobyte kibibyte kb kib ki k thousand", 1),
    ("megabyte mebibyte mb mib mi m million", 2),
    ("gigabyte gibibyte gb gib gi g billion", 3),
    ("terabyte tebibyte tb tib ti", 4),
];

/// Whether `word` is a unit of time or size as prose writes it out.
pub(super) fn is_unit_in_full(word: &str) -> bool {
    let names = TIMES
        .iter()
        .map(|it| it.0)
        .chain(SIZES.iter().map(|it| it.0));
    names
        .filter_map(|it| it.split(' ').next())
        .any(|it| it == word)
}

/// The places that show `value` in another spelling, the most certain kind first. With `is_narrow`,
/// the user has named the line, so that less will do to tell a place.
pub(super) fn others(text: &str, value: Figure, is_narrow: bool) -> Vec<Vec<Spelled>> {
    let written = |options: SpanOptions| -> Vec<Spelled> {
        let spelled = options.apply(value).ok().filter(|it| *it != value.text);
        let places = spelled
            .map(|it| token::spellings(text, &it))
            .unwrap_or_default();
        places.into_iter().map(|place| (place, options)).collect()
    };
    let (plain, bare) = (SpanOptions::default(), has_prefix(value.text));
    let cased = |options| {
        let cases = [Case::Lower, Case::Title, Case::Upper].into_iter();
        cases.flat_map(move |case| {
            written(SpanOptions {
                case: Some(case),
                ..options
            })
        })
    };
    let parts = |count| {
        written(SpanOptions {
            parts: Some(count),
            bare,
            ..plain
        })
    };
    let is_version = token::dots(token::unprefixed(value.text));
    let mut major = if is_version > 1 { parts(1) } else { Vec::new() };
    major.retain(|(at, _)| is_narrow || text[..at.start].ends_with(['v', '@', '^', '~']));
    let words = SpanOptions {
        words: true,
        ..plain
    };
    let is_word = |(place, _): &Spelled| text[place.clone()].starts_with(char::is_alphabetic);
    let shows_it = |place: Range<usize>| {
        let mut options = numeric(text, &place, value).into_iter();
        let shown = text[place.clone()].replace(char::is_whitespace, " ");
        Some((
            place,
            options.find(|it| it.apply(value).is_ok_and(|it| it == shown))?,
        ))
    };
    vec![
        written(SpanOptions { bare, ..plain }),
        numbers(text).filter_map(shows_it).collect(),
        match is_version {
            1 if !value.text.starts_with("0.0") => parts(3),
            2.. => parts(2),
            _ => Vec::new(),
        },
        major,
        cased(plain).collect(),
        written(words)
            .into_iter()
            .chain(cased(words))
            .filter(is_word)
            .collect(),
    ]
}

/// Whether `value` is a version after a prefix, as a tag is.
pub(super) fn has_prefix(value: &str) -> bool {
    let version = token::unprefixed(value);
    version.len() < value.len()
        && token::is_number(version)
        && (token::dots(version) > 0 || &value[..value.len() - version.len()] == "v")
        && !value.starts_with(['-', '+', '.'])
}

/// The numbers of `text` that are within `percent` of `value`.
pub(super) fn near(text: &str, value: Figure, percent: u8) -> Vec<Spelled> {
    let fits = |place: Range<usize>| {
        let mut options = styles(text, &place).into_iter().map(|style| SpanOptions {
            within: Some(percent),
            at_least: is_lower_bound(text, &place),
            round: None,
            ..style
        });
        let found = options.find(|it| it.is_near(&text[place.clone()], value))?;
        Some((place, found))
    };
    numbers(text).filter_map(fits).collect()
}

/// Whether the page says "300+" or "over 300".
pub(super) fn is_lower_bound(text: &str, place: &Range<usize>) -> bool {
    let before = text[..place.start].trim_end();
    let before =
        before[before.floor_char_boundary(before.len().saturating_sub(12))..].to_lowercase();
    text[place.end..]
        .trim_start_matches(['k', 'K', 'M'])
        .starts_with('+')
        || [" over", "more than", "at least"]
            .iter()
            .any(|it| format!(" {before}").ends_with(it))
}

/// The options that write `value` as the outdated figure at `place` is written.
pub(super) fn like(text: &str, place: &Range<usize>, value: Figure) -> SpanOptions {
    let (old, plain) = (&text[place.clone()], SpanOptions::default());
    let bare = has_prefix(value.text) && !has_prefix(old);
    let version = token::unprefixed(value.text);
    if token::dots(version) > 1 || bare {
        let dots = token::dots(old.trim_start_matches('v'));
        let is_cut = token::is_number(old.trim_start_matches('v')) && dots < token::dots(version);
        return SpanOptions {
            parts: is_cut.then_some(dots as u8 + 1),
            bare,
            ..plain
        };
    }
    let Some(number) = value.number() else {
        return plain;
    };
    if WORDS.iter().any(|word| word.eq_ignore_ascii_case(old)) {
        let case = old.starts_with(char::is_uppercase).then_some(Case::Title);
        return SpanOptions {
            words: true,
            case,
            ..plain
        };
    }
    // Of the units that the source could be in, the one that moves the figure least.
    let distance = |options: &SpanOptions| {
        let (old, new) = (options.read(old)?.abs(), options.scaled(&number)?.abs());
        old.clone().max(new.clone()).over(&old.min(new)).ok()
    };
    let styles = styles(text, place).into_iter();
    let nearest = styles
        .filter_map(|it| Some((distance(&it)?, it)))
        .min_by(|a, b| a.0.cmp(&b.0));
    let options = nearest.map_or(plain, |(_, options)| options);
    let is_endless = options
        .scaled(&number)
        .is_some_and(|it| it.rounded(3) != it);
    let keeps_places = options.percent || value.exact.is_some();
    let round = options.round.filter(|_| is_endless && keeps_places);
    SpanOptions { round, ..options }
}

/// The whole numbers and decimals of `text`, with any separators.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = text
        .match_indices(|c: char| c.is_ascii_digit())
        .map(|it| it.0);
    let starts = starts.filter(|at| !text[..*at].ends_with(|c: char| c.is_ascii_digit()));
    let places = starts.map(|at| {
        let is_negative =
            token::is_whole_token(text, at.saturating_sub(1)..at + token::digits(&text[at..]))
                && text[..at].ends_with('-');
        at - usize::from(is_negative)..at + token::digits(&text[at..])
    });
    places.filter(|place| token::is_whole_token(text, place.clone()))
}

/// The options under which the number at `place` might be `value`, the plainest first.
fn numeric(text: &str, place: &Range<usize>, value: Figure) -> Vec<SpanOptions> {
    let Some(number) = value.number() else {
        return Vec::new();
    };
    let shown = &text[place.clone()];
    let digits = shown.trim_start_matches(['-', '0', '.', ',']).len();
    let mut all = Vec::new();
    for style in styles(text, place) {
        let unrounded = SpanOptions {
            round: None,
            ..style
        };
        // `3.1` is no way to write the version `3.10`, but `30` is one to write `30.0`.
        let is_whole = number.rounded(0) == number && !shown.contains(['.', ',']);
        let shortest =
            (is_whole && style.per.is_none() && style.times.is_none()).then_some(SpanOptions {
                per: NonZeroU64::new(1),
                ..unrounded
            });
        let Some(scaled) = style.scaled(&number) else {
            continue;
        };
        let is_padded =
            style.read(shown).as_ref() == Some(&scaled) && shown.len() > value.text.len();
        let is_long = value.exact.is_some() || scaled.rounded(3) != scaled;
        let is_rounded = (is_long && digits > 1 || style.percent && digits > 0) && !is_whole;
        all.push(unrounded);
        all.extend(
            (is_padded
                || is_rounded
                || value.text.contains('_') && is_whole && style.per.is_none())
            .then_some(style),
        );
        all.extend(shortest);
    }
    all
}

/// The ways to read the number at `place`: its separators, its places, and the unit after it.
fn styles(text: &str, place: &Range<usize>) -> Vec<SpanOptions> {
    let shown = &text[place.clone()].replace(char::is_whitespace, " ");
    let plain = SpanOptions::default();
    let marks = [
        (None, None),
        (Some(','), None),
        (None, Some(',')),
        (Some('.'), None),
        (Some('_'), None),
        (Some(' '), None),
        (Some(' '), Some(',')),
    ];
    let separated = marks.into_iter().filter_map(|(thousands, decimal)| {
        let options = SpanOptions {
            thousands,
            decimal,
            ..plain
        };
        let places = shown
            .split_once(options.point())
            .map_or(0, |(_, places)| places.len());
        let options = SpanOptions {
            round: u8::try_from(places).ok(),
            ..options
        };
        let number = options.read(shown)?.to_string();
        (options.apply(Figure::new(&number)).ok()? == *shown).then_some(options)
    });
    let mut separated: Vec<_> = separated.collect();
    // Where nothing says otherwise, a number has no separators and a point is a decimal point.
    if separated
        .first()
        .is_some_and(|it| it.thousands.is_none() && it.decimal.is_none())
    {
        separated
            .retain(|it| it.thousands.is_none() && it.decimal.is_none() || shown.contains('.'));
    }
    let after = text[place.end..].trim_start_matches([' ', '\u{a0}', '\n', '\r', '-', '`', '*']);
    let unit = after[..after
        .find(|c: char| !c.is_alphabetic())
        .unwrap_or(after.len())]
        .to_lowercase();
    let is_percent = after.starts_with('%') || unit == "percent";
    let ratios = ratios(&unit);
    let scaled = |style: SpanOptions| {
        let by_unit = ratios.iter().map(move |&(per, times)| SpanOptions {
            per: NonZeroU64::new(per).filter(|_| per > 1),
            times: NonZeroU64::new(times).filter(|_| times > 1),
            ..style
        });
        let percent = is_percent.then_some(SpanOptions {
            percent: true,
            ..style
        });
        [style].into_iter().chain(percent).chain(by_unit)
    };
    separated.into_iter().flat_map(scaled).collect()
}

/// What a value could be divided or multiplied by, to be shown in `unit`.
fn ratios(unit: &str) -> Vec<(u64, u64)> {
    let is_it = |names: &str| {
        names
            .split(' ')
            .any(|it| it == unit || it.len() > 1 && unit.strip_suffix('s') == Some(it))
    };
    let mut pairs = Vec::new();
    for (_, shown) in TIMES.iter().filter(|(names, _)| is_it(names)) {
        // Sources count in small units, and are seldom in a larger one than the page.
        let sources = TIMES[..6]
            .iter()
            .rev()
            .filter(|(_, source)| *source <= shown * 1000);
        pairs.extend(sources.map(|(_, source)| (*shown, *source)));
    }
    for (_, shown) in SIZES.iter().filter(|(names, _)| is_it(names)) {
        let bases: &[u64] = if unit.get(1..2) == Some("i") && unit.len() < 4 {
            &[1024]
        } else {
            &[1000, 1024]
        };
        let sources = |base: &u64| {
            (0..*shown)
                .map(|it| (base.pow(*shown), base.pow(it)))
                .collect::<Vec<_>>()
        };
        pairs.extend(bases.iter().flat_map(sources));
    }
    let ratio = |(shown, source): (u64, u64)| (shown / source, source / shown);
    pairs
        .into_iter()
        .filter(|(shown, source)| shown != source)
        .map(ratio)
        .collect()
}
