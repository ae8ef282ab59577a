//! Where a text shows a value as a whole token: `1.2` is in `v1.2` and `1.2.`, not in `1.2.3`.

#[cfg(test)]
mod tests;

use std::ops::Range;

use memchr::memmem;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The places where `text` holds `value` as a whole token, in order. Any run of white space
/// matches any other, since prose gets wrapped again and line ends differ, and an accent matches
/// whether it is saved with its letter or after it.
pub fn occurrences(text: &str, value: &str) -> Vec<Range<usize>> {
    let mut places = occurrences_as_saved(text, value);
    if !value.is_ascii() {
        for form in [value.nfc().collect::<String>(), value.nfd().collect()] {
            if form != value {
                places.extend(occurrences_as_saved(text, &form));
            }
        }
        keep_outermost(&mut places);
    }
    places
}

fn occurrences_as_saved(text: &str, value: &str) -> Vec<Range<usize>> {
    let value = value.trim();
    let mut places: Vec<_> = if value.is_empty() {
        Vec::new()
    } else if value.contains(char::is_whitespace) {
        let (value, _) = squeezed(value);
        let (text, origin) = squeezed(text);
        memmem::find_iter(text.as_bytes(), &value)
            .map(|at| origin[at]..origin[at + value.len() - 1] + 1)
            .collect()
    } else {
        memmem::find_iter(text.as_bytes(), value)
            .map(|at| at..at + value.len())
            .collect()
    };
    places.retain(|place| is_whole_token(text, place.clone()));
    places
}

/// `text` with one space for each run of white space, and where each of its bytes came from.
fn squeezed(text: &str) -> (String, Vec<usize>) {
    let (mut short, mut origin) = (String::new(), Vec::new());
    for (at, c) in text.char_indices() {
        if !c.is_whitespace() {
            short.push(c);
            origin.extend(at..at + c.len_utf8());
        } else if !short.ends_with(' ') {
            short.push(' ');
            origin.push(at);
        }
    }
    (short, origin)
}

pub(super) fn html_escaped(value: &str) -> String {
    value
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// In the address of a static badge, a single dash or underscore is punctuation.
pub(super) fn for_badge(value: &str) -> String {
    value
        .replace('-', "--")
        .replace('_', "__")
        .replace(' ', "%20")
}

const BADGE: &str = "shields.io/badge/";

/// Whether `at` is in the path of a static badge's address.
pub(super) fn is_in_badge(text: &str, at: usize) -> bool {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(300))..at];
    let mut words = near.rsplit(|c: char| c.is_whitespace() || "?)\"'>".contains(c));
    words.next().is_some_and(|word| word.contains(BADGE))
}

/// The occurrences of `value`, as it is or as HTML or a badge has to write it.
pub(super) fn spellings(text: &str, value: &str) -> Vec<Range<usize>> {
    let mut places = occurrences(text, value);
    if value.contains(['&', '<', '>']) {
        places.extend(occurrences(text, &html_escaped(value)));
    }
    if value.contains(['-', '_', ' ']) && !value.contains("--") && text.contains(BADGE) {
        let escaped = occurrences(text, &for_badge(value));
        places.retain(|place| !is_in_badge(text, place.start));
        places.extend(escaped.into_iter().filter(|it| is_in_badge(text, it.start)));
    }
    keep_outermost(&mut places);
    places
}

/// The length of the digits that `text` starts with, with the separators between them.
pub(super) fn digits(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let is_part =
        |at: &usize| is_digit(*at) || *at > 0 && b".,_".contains(&bytes[*at]) && is_digit(at + 1);
    let end = (0..bytes.len()).take_while(is_part).count();
    match group_gap(&text[..end], &text[end..]) {
        Some(gap) => end + gap + digits(&text[end + gap..]),
        None => end,
    }
}

/// The length of the space that `after` starts with, if it groups the thousands of one number.
/// An ordinary space may also part two numbers, but no number starts with a zero.
fn group_gap(before: &str, after: &str) -> Option<usize> {
    let gap = after
        .chars()
        .next()
        .filter(|c| " \u{a0}\u{2009}\u{202f}".contains(*c))?;
    let (head, group) = (before.trim_end_matches(is_digit), &after[gap.len_utf8()..]);
    let is_group = group.len() - group.trim_start_matches(is_digit).len() == 3;
    let can_lead = (1..=3).contains(&(before.len() - head.len())) && !head.ends_with(['.', ',']);
    (is_group && can_lead && (gap != ' ' || group.starts_with('0'))).then_some(gap.len_utf8())
}

/// The length of the number or version that `text` starts with, with its sign and any pre-release.
pub(super) fn number(text: &str) -> usize {
    let sign = usize::from(text.starts_with('-'));
    match sign + digits(&text[sign..]) {
        end if end == sign => 0,
        end if text[..end].contains('.') => end + pre_release(&text[end..]),
        end => end,
    }
}

/// `text` from its first digit on, as the version of the tag `v1.2`.
pub(super) fn unprefixed(text: &str) -> &str {
    text.trim_start_matches(|c| !is_digit(c))
}

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && number(text) == text.len()
}

/// How many dots the number that `text` starts with has, before any pre-release.
pub(super) fn dots(text: &str) -> usize {
    text[..digits(text)].matches('.').count()
}

/// The length of the `-rc.1`, `-SNAPSHOT` or `.dev0` that `after` starts with. A suffix such as
/// `-alpine` or `-linux` names a build of the same version.
fn pre_release(after: &str) -> usize {
    const PHASES: [&str; 12] = [
        "alpha",
        "beta",
        "rc",
        "pre",
        "preview",
        "dev",
        "snapshot",
        "nightly",
        "canary",
        "next",
        "post",
        "milestone",
    ];
    let word = after.trim_start_matches(['-', '.']);
    let rest = word.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let (joint, phase) = (
        &after[..after.len() - word.len()],
        &word[..word.len() - rest.len()],
    );
    let count = match rest.strip_prefix('.').map(digits) {
        Some(count @ 1..) => count + 1,
        _ => digits(rest),
    };
    let is_phase = PHASES.iter().any(|it| it.eq_ignore_ascii_case(phase))
        || rest.starts_with(is_digit) && matches!((joint, phase), ("", "a" | "b") | ("-", "M"));
    match joint {
        "" | "." | "-" | "--" if is_phase => after.len() - rest.len() + count,
        _ => 0,
    }
}

/// Where each word or number of `text` starts.
pub(super) fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let starts = text
        .char_indices()
        .filter(|(at, c)| c.is_alphanumeric() && !text[..*at].ends_with(is_word));
    starts.map(|(at, _)| at)
}

/// Whether the words before `at` say that the figure there is one of the past.
pub(super) fn tells_history(text: &str, at: usize) -> bool {
    let near = &text[text.floor_char_boundary(at.saturating_sub(60))..at];
    let near = near
        .rsplit(['\n', ',', ';'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let words = near
        .rsplit(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty());
    let mut words = words.skip_while(|word| matches!(*word, "v" | "version" | "release"));
    let is_change = |word: &str| {
        let verbs = "raised lowered changed increased decreased reduced bumped up down added \
                     removed introduced deprecated fixed new upgrading upgrade migrating";
        verbs.split_whitespace().any(|verb| verb == word)
    };
    match (words.next(), words.next()) {
        (Some("from" | "in"), Some(verb)) => is_change(verb),
        (Some("to"), Some("prior")) | (Some("be"), Some("to")) => {
            near.contains("used to be") || near.contains("prior to")
        }
        (Some(word), _) => [
            "was",
            "previously",
            "formerly",
            "since",
            "before",
            "until",
            "versionadded",
            "versionchanged",
        ]
        .contains(&word),
        (None, _) => false,
    }
}

/// Sorts `places`, and drops each that overlaps an earlier or a longer one.
pub(super) fn keep_outermost(places: &mut Vec<Range<usize>>) {
    places.sort_by_key(|place| (place.start, std::cmp::Reverse(place.end)));
    places.dedup_by(|next, kept| next.start < kept.end);
}

/// Whether one of `sorted`, which do not overlap, holds all of `place`.
pub(super) fn is_within(sorted: &[Range<usize>], place: &Range<usize>) -> bool {
    let after = sorted.partition_point(|range| range.start <= place.start);
    sorted[..after]
        .last()
        .is_some_and(|range| place.end <= range.end)
}

/// Whether the text at `place` stands by itself, and is no part of a longer number or word.
pub fn is_whole_token(text: &str, place: Range<usize>) -> bool {
    let (Some(before), Some(token), Some(after)) = (
        text.get(..place.start),
        text.get(place.clone()),
        text.get(place.end..),
    ) else {
        return false;
    };
    let starts = match token.chars().next() {
        Some('0'..='9') => !continues_number(before.chars().rev()) && starts_number(before, token),
        Some('-' | '.') if token[1..].starts_with(is_digit) => !before.ends_with(is_word),
        Some(first) => !(is_word(first) && before.ends_with(is_word)),
        None => false,
    };
    let gap = before.char_indices().next_back().map_or(0, |(at, _)| at);
    starts
        && group_gap(&text[..gap], &text[gap..]).is_none()
        && group_gap(&text[..place.end], after).is_none()
        && if token.ends_with(is_digit) {
            // Go prints one minute as `1m0s`.
            (!continues_number(after.chars())
                || ["m0s", "h0m0s"].iter().any(|it| after.starts_with(it)))
                && (!token.contains('.') || pre_release(after) == 0)
        } else {
            !(token.ends_with(is_word) && after.starts_with(is_word))
        }
}

/// Whether a reader sees the number at an edge of `inner` go on into the text around it. The minor
/// part of a version may stand alone, and a `.0` changes nothing.
pub(super) fn cuts_a_number([before, after]: [&str; 2], inner: &str) -> bool {
    let ends_in_digit = |text: Option<&str>| text.is_some_and(|it| it.ends_with(is_digit));
    let starts_earlier =
        before.ends_with(is_digit) || ends_in_digit(before.strip_suffix('.')) && dots(inner) > 0;
    let more = &after[..after.ceil_char_boundary(40)];
    let more = ["0", more].concat();
    let goes_on = !matches!(&more[1..digits(&more)], "" | ".0")
        || inner.contains('.') && pre_release(after) > 0;
    inner.starts_with(is_digit) && starts_earlier || inner.ends_with(is_digit) && goes_on
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// Thai, Chinese, Japanese and Korean put no space between a word and its neighbour.
pub(super) fn is_word(c: char) -> bool {
    (c.is_alphanumeric() || is_combining_mark(c))
        && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{d7ff}')
}

/// Whether the characters leading away from a digit reach another: `.3`, `,000`, or the
/// `rc1` of a pre-release and the `f3` of a hash. The `x` of `1920x1080` parts two numbers.
fn continues_number(mut away: impl Iterator<Item = char>) -> bool {
    match away.next() {
        Some('0'..='9') => true,
        Some('.' | ',') => away.next().is_some_and(is_digit),
        Some('x') | None => false,
        Some(c) if c.is_ascii_alphabetic() => away
            .take(8)
            .find(|c| !c.is_ascii_alphabetic())
            .is_some_and(is_digit),
        Some(_) => false,
    }
}

/// Rules out `-5` and `.5` for `5`, and the `8` of `utf8`. A version may follow a name (`go1.21`).
fn starts_number(before: &str, token: &str) -> bool {
    let mut back = before.chars().rev();
    let (previous, earlier) = (back.next(), back.next());
    let dots = token.bytes().filter(|&b| b == b'.').take(2).count();
    match previous {
        Some('-' | '−' | '.') if dots < 2 => {
            earlier.is_some_and(|c| !c.is_whitespace() && !"([=$€£*`>|~".contains(c))
        }
        Some(letter) if letter.is_ascii_alphabetic() && dots == 0 => match letter {
            'v' | 'V' => !earlier.is_some_and(is_word),
            'x' => earlier.is_some_and(is_digit),
            // A short option with its argument, as in `make -j8`.
            _ => earlier == Some('-') && back.next().is_none_or(char::is_whitespace),
        },
        _ => true,
    }
}
