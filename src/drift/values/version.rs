//! Versions, and the shortened ways in which documents write them.

use std::ops::Range;

use crate::drift::page::Page;
use crate::drift::words;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version<'a> {
    /// Without any `.x` at the end.
    pub numbers: Vec<u64>,
    /// `rc1`, `-SNAPSHOT`. Empty for a release.
    pub stage: &'a str,
}

const STAGES: &str = "a b rc alpha beta dev pre preview snapshot canary next nightly m";

impl<'a> Version<'a> {
    /// The version that `text` starts with, and its length.
    fn read(text: &'a str) -> Option<(Self, usize)> {
        let (mut numbers, mut end) = (Vec::new(), 0);
        for part in text.split('.').take(4) {
            let digits = part.bytes().take_while(u8::is_ascii_digit).count();
            let Ok(number) = part[..digits].parse() else {
                break;
            };
            end += digits + usize::from(!numbers.is_empty());
            numbers.push(number);
            if digits < part.len() {
                break;
            }
        }
        let rest = &text[end..];
        if rest.starts_with(".x") || rest.starts_with(".*") {
            return (end > 0).then_some((Self { numbers, stage: "" }, end + 2));
        }
        let named = rest.strip_prefix(['-', '.']).unwrap_or(rest);
        let letters = named.bytes().take_while(u8::is_ascii_alphabetic).count();
        let mut length = 0;
        if words::has(&named[..letters].to_lowercase(), STAGES) {
            let tail = named
                .bytes()
                .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'.')
                .count();
            length = rest.len() - named.len() + named[..tail].trim_end_matches('.').len();
        }
        (end > 0).then_some((
            Self {
                numbers,
                stage: &rest[..length],
            },
            end + length,
        ))
    }

    /// A value that is a version and nothing else, but for a sign such as `^` or `>=`.
    pub fn parse(value: &'a str) -> Option<Self> {
        let value = value.trim_start_matches(['v', '^', '~', '>', '=', ' ']);
        let (version, length) = Self::read(value)?;
        (value[length..]
            .chars()
            .next()
            .is_none_or(|c| matches!(c, ',' | ' ' | '+')))
        .then_some(version)
    }

    /// Whether the two are alike as far as both go: `1.2` is a fair way to write `1.2.3`.
    pub fn agrees(&self, other: &Self) -> bool {
        self.numbers
            .iter()
            .zip(&other.numbers)
            .all(|(one, two)| one == two)
    }

    /// Whether this may be the last release before `next`, as 1.9.3 is before 1.10.0 and 2.0.0.
    fn precedes(&self, next: &Self) -> bool {
        let step = next.numbers.iter().rposition(|number| *number > 0);
        step.is_some_and(|at| {
            self.stage.is_empty()
                && self.numbers.get(at) == Some(&(next.numbers[at] - 1))
                && self.numbers[..at] == next.numbers[..at]
        })
    }

    /// Whether this is the version to install while a manifest says `declared`. As long as the next
    /// release is worked on, that is still the last one.
    pub fn is_current(&self, declared: &Self) -> bool {
        self.stands_for(declared) || !declared.stage.is_empty() && self.precedes(declared)
    }

    /// Whether this is `full`, or a shorter way to write it.
    pub fn stands_for(&self, full: &Self) -> bool {
        let is_shorter = self.numbers.len() < full.numbers.len() && self.stage.is_empty();
        let extra = self.numbers.get(full.numbers.len()..).unwrap_or_default();
        self.agrees(full)
            && extra.iter().all(|number| *number == 0)
            && (is_shorter || self.stage == full.stage)
    }
}

/// Every version, or number that may be one, in the page.
pub fn all_in(page: &Page) -> impl Iterator<Item = (Range<usize>, Version<'_>)> {
    let (text, mut at) = (&*page.text, 0);
    std::iter::from_fn(move || {
        loop {
            let start = at + text.as_bytes()[at..].iter().position(u8::is_ascii_digit)?;
            let read = Version::read(&text[start..text.floor_char_boundary(start + 60)]);
            at = start + read.as_ref().map_or(1, |it| it.1);
            let before = text[..start].trim_end_matches(['v', 'V']);
            let is_inside = before.ends_with(|c: char| c.is_alphanumeric() || c == '.')
                && !before.ends_with("go")
                && !before.ends_with("ython");
            if let Some((version, _)) = read.filter(|_| {
                !is_inside && !text[at..].starts_with(|c: char| c.is_alphanumeric() || c == '%')
            }) {
                return Some((start..at, version));
            }
        }
    })
}

/// Whether the words before the version at `at` date something by it, as "since 1.2" does.
pub fn dates_something(page: &Page, at: usize) -> bool {
    const DATING: &str = "since added introduced starting beginning before until after prior released fixed \
        versionadded versionchanged changed landed was were from below";
    let before = page.text[page.sentence(at).start..at].to_lowercase();
    // `FROM tool:1.2` and "download from example.com/1.2" date nothing.
    let reach =
        if page.block_at(at).is_some() && !before.contains(['#']) || before.ends_with(['/', ':']) {
            0
        } else {
            5
        };
    let last: Vec<_> = before.split_whitespace().rev().take(reach).collect();
    let last: Vec<_> = last.into_iter().rev().collect();
    let last = last.join(" ");
    words::has(&last, DATING)
        || ["as of", "new in", "available in", "supported in"]
            .iter()
            .any(|it| last.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shorter_version_stands_for_a_longer() {
        let stands = |short, full| {
            Version::parse(short)
                .unwrap()
                .stands_for(&Version::parse(full).unwrap())
        };
        assert!(
            stands("0.3", "0.3.1")
                && stands("3.x", "v3.2.0")
                && stands("1.70.0", ">=1.70")
                && stands("1.0rc1", "1.0rc1")
        );
        assert!(!stands("0.3", "0.30") && !stands("1.70.1", "1.70") && !stands("1.0", "1.0rc1"));
        assert_eq!(Version::parse("30s"), None);
    }
}
