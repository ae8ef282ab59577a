//! Versions, in the order in which they are released.

use std::cmp::Ordering;

/// Two spellings of one version, such as `v1.2` and `1.2.0`, are equal.
#[derive(Debug, Clone)]
pub struct Version {
    pub(super) spelling: String,
    /// Without trailing zeros.
    numbers: Vec<u64>,
    phase: Phase,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Development(u64),
    PreRelease(Vec<Part>),
    Release,
    PostRelease(u64),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Number(u64),
    Word(String),
}

impl Version {
    pub(super) fn is_released(&self) -> bool {
        self.phase >= Phase::Release
    }

    pub(super) fn parse(spelling: &str) -> Option<Self> {
        let lower = spelling.trim().to_ascii_lowercase();
        let text = lower.strip_prefix('v').unwrap_or(&lower);
        let (text, build) = text.split_once('+').unwrap_or((text, "0"));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-".contains(c);
        if build.is_empty() || !text.chars().chain(build.chars()).all(is_plain) {
            return None;
        }
        let suffix = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let release = &text[..text.len() - suffix.len()];
        let release = match release.strip_suffix('.') {
            Some(release) if !suffix.is_empty() => release,
            _ => release,
        };
        let numbers = release.split('.').map(|number| number.parse().ok());
        let mut numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
        while numbers.pop_if(|number| *number == 0).is_some() {}
        Some(Self {
            spelling: spelling.to_owned(),
            numbers,
            phase: phase(suffix)?,
        })
    }
}

/// After a dash anything is a pre-release, as in SemVer. With none, only Python's words are known.
fn phase(suffix: &str) -> Option<Phase> {
    // `rc10` is split like `rc.10`, so that it follows `rc9`.
    let runs = suffix.split(['.', '-']).flat_map(|part| {
        let bytes = part.as_bytes();
        bytes.chunk_by(|one, two| one.is_ascii_digit() == two.is_ascii_digit())
    });
    let parts = runs.map(|run| match str::from_utf8(run).ok()? {
        digits if run[0].is_ascii_digit() => digits.parse().ok().map(Part::Number),
        "a" => Some(Part::Word("alpha".into())),
        "b" => Some(Part::Word("beta".into())),
        word => Some(Part::Word(word.into())),
    });
    let parts: Vec<Part> = parts.collect::<Option<_>>()?;
    let (word, number) = match &parts[..] {
        [] => return suffix.is_empty().then_some(Phase::Release),
        _ if suffix.starts_with('-') => return Some(Phase::PreRelease(parts)),
        [Part::Word(word)] => (word, 0),
        [Part::Word(word), Part::Number(number)] => (word, *number),
        _ => return None,
    };
    match word.as_str() {
        "dev" => Some(Phase::Development(number)),
        "alpha" | "beta" | "rc" => Some(Phase::PreRelease(parts)),
        "post" => Some(Phase::PostRelease(number)),
        _ => None,
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.numbers, &self.phase).cmp(&(&other.numbers, &other.phase))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}
