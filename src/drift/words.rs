//! Names and prose reduced to comparable words: `MAX_RETRIES` is in "the maximum retry count".

use std::hash::BuildHasher;

use compact_str::CompactString;

/// A word's hash. A collision costs one wrong suggestion.
pub type Word = u32;

/// The words of `text`, in lower case, with `camelCase` taken apart.
pub fn split(text: &str) -> impl Iterator<Item = CompactString> + '_ {
    parts(text).map(lower)
}

fn lower(text: &str) -> CompactString {
    if !text.is_ascii() {
        return CompactString::from_str_to_lowercase(text);
    }
    let mut lower = CompactString::from(text);
    lower.make_ascii_lowercase();
    lower
}

/// The words as they are written. Every path and line goes through here, so it works on bytes.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let is_letter = move |at: usize| match bytes[at] {
        0..0x80 => bytes[at].is_ascii_alphabetic(),
        _ => text[text.floor_char_boundary(at)..].starts_with(char::is_alphabetic),
    };
    let starts_word = move |at: usize| {
        let lower_follows = || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase()
                || bytes[at - 1].is_ascii_uppercase() && lower_follows())
    };
    std::iter::from_fn(move || {
        let start = (at..bytes.len()).find(|at| is_letter(*at))?;
        at = (start + 1..bytes.len())
            .find(|at| !is_letter(*at) || starts_word(*at))
            .unwrap_or(bytes.len());
        Some(&text[start..at])
    })
}

/// Whether one of the words of `text` is among `wanted`, which are in lower case, between spaces.
pub fn has(text: &str, wanted: &str) -> bool {
    // A bit for each word's length and first letter rules out most of the wanted ones at once.
    let bit = |word: &[u8]| {
        1u128 << ((usize::from(word.first().unwrap_or(&0) | 0x20) + 26 * word.len()) % 128)
    };
    let present = parts(text).fold(0, |bits, word| bits | bit(word.as_bytes()));
    let mut wanted = wanted.as_bytes().split(|byte| *byte == b' ');
    present != 0
        && wanted.any(|word| {
            present & bit(word) != 0
                && parts(text).any(|own| own.as_bytes().eq_ignore_ascii_case(word))
        })
}

/// One spelling for `max-size`, `max_size` and `MaxSize`.
pub fn folded(name: &str) -> CompactString {
    lower(
        &name
            .split(|c: char| !c.is_alphanumeric())
            .collect::<CompactString>(),
    )
}

/// The ways in which code and settings write a name of several words, with `name` itself first.
pub fn spellings(name: &str) -> Vec<String> {
    let parts: Vec<_> = match name.contains(['-', '_']) {
        true => name
            .split(['-', '_'])
            .filter(|part| !part.is_empty())
            .map(CompactString::from_str_to_lowercase)
            .collect(),
        false if name.contains(|c: char| !c.is_alphabetic()) => vec![name.into()],
        false => split(name).collect(),
    };
    let capital = |part: &CompactString| {
        let (first, rest) = part.split_at(part.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    let pascal: String = parts.iter().map(capital).collect();
    let camel = parts
        .iter()
        .take(1)
        .map(ToString::to_string)
        .chain(parts.iter().skip(1).map(capital));
    let mut all = vec![name.to_owned()];
    for spelling in [
        parts.join("-"),
        parts.join("_"),
        camel.collect(),
        pascal,
        parts.join("_").to_uppercase(),
    ] {
        if !all.contains(&spelling) {
            all.push(spelling);
        }
    }
    all
}

/// Whether `name` could not be taken for a word of prose: `max_size`, `maxSize`, `E0425`.
pub fn is_distinctive(name: &str) -> bool {
    let inner = name.trim_matches(['-', '_']);
    inner.len() >= 6
        && inner.contains(char::is_alphabetic)
        && (inner.contains(['_', '-'])
            || parts(inner).nth(1).is_some()
            || inner.contains(|c: char| c.is_ascii_digit()) && !inner.contains(char::is_lowercase))
}

/// One form for a word's plural and its usual abbreviation.
pub fn stem(word: &str) -> &str {
    match word {
        "maximum" => "max",
        "minimum" => "min",
        "retries" => "retry",
        "entries" => "entry",
        "len" => "length",
        "num" => "number",
        "dir" => "directory",
        "addr" => "address",
        "rustc" | "msrv" => "rust",
        "nodejs" => "node",
        "golang" => "go",
        "jdk" => "java",
        _ if word.len() > 3 => word.strip_suffix('s').unwrap_or(word),
        _ => word,
    }
}

pub fn hash(word: &str) -> Word {
    foldhash::fast::FixedState::default().hash_one(stem(word)) as Word
}

fn pair(first: &str, second: &str) -> Word {
    hash(&(CompactString::from(first) + second))
}

/// The words of a passage, and each two neighbours joined, since `keepalive` is `keep-alive`.
#[derive(Debug, Default)]
pub struct Bag(Vec<Word>);

impl Bag {
    pub fn of(text: &str) -> Self {
        let words: Vec<_> = split(text).collect();
        let mut all: Vec<Word> = words.iter().map(|word| hash(word)).collect();
        all.extend(
            words
                .array_windows()
                .map(|[first, second]| pair(first, second)),
        );
        all.sort_unstable();
        all.dedup();
        Self(all)
    }

    pub fn has(&self, word: Word) -> bool {
        self.0.binary_search(&word).is_ok()
    }
}

/// What a value is called, without the words that could be in any name.
#[derive(Debug, Clone, Default)]
pub struct Name {
    pub words: Vec<Word>,
    /// Each word joined with the next.
    pairs: Vec<Word>,
}

impl Name {
    pub fn of(text: &str) -> Self {
        let words: Vec<_> = split(text)
            .filter(|word| !is_filler(word))
            .take(8)
            .collect();
        Self {
            words: words.iter().map(|word| hash(word)).collect(),
            pairs: words
                .array_windows()
                .map(|[first, second]| pair(first, second))
                .collect(),
        }
    }

    /// How many of the words are in one of `bags`.
    pub fn found_in(&self, bags: &[&Bag]) -> usize {
        let has = |word: &Word| bags.iter().any(|bag| bag.has(*word));
        let joined = |at: usize| {
            self.pairs
                .iter()
                .take(at + 1)
                .skip(at.saturating_sub(1))
                .any(has)
        };
        let words = self.words.iter().enumerate();
        words.filter(|(at, word)| has(word) || joined(*at)).count()
    }

    pub fn is_whole_in(&self, bag: &Bag) -> bool {
        !self.words.is_empty() && self.found_in(&[bag]) == self.words.len()
    }

    /// Whether the words stand side by side, as when the name itself is quoted.
    pub fn is_spelled_in(&self, bag: &Bag) -> bool {
        !self.pairs.is_empty() && self.pairs.iter().all(|pair| bag.has(*pair))
    }
}

fn is_filler(word: &str) -> bool {
    const FILLERS: [&str; 26] = [
        "default", "defaults", "value", "val", "const", "config", "version", "ver", "the", "of",
        "in", "to", "for", "is", "on", "ms", "millis", "sec", "secs", "seconds", "bytes", "num",
        "opt", "opts", "self", "this",
    ];
    word.len() < 2 || FILLERS.contains(&word)
}
