//! The values in a source file that a document might quote, and what each would be called there.

use std::ops::Range;
use std::sync::LazyLock;

use compact_str::CompactString;
use foldhash::HashMap;
use regex::Regex;

use super::chosen::Choosers;
use super::mention::FIGURE;
use crate::drift::words::{self, Name};
use crate::select::{Document, Literal, Selector};
use crate::text::lines_around;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The version of the project, or of one of its packages.
    Release,
    /// The version of a language or tool that the project needs.
    Toolchain,
    /// The version of something else.
    Version,
    /// A default, port or limit.
    Setting,
}

#[derive(Debug, Clone)]
pub struct Claim {
    pub kind: Kind,
    pub value: CompactString,
    pub name: Name,
    /// What a fact for it could be called.
    pub label: String,
    /// What tells it from its namesakes in the same file, such as one provider among several.
    pub qualifier: Name,
    /// Its whole key, as a table of options may spell it.
    pub key: Name,
    /// How much the source itself suggests that this is the value that counts.
    pub standing: i32,
}

/// A claim that a selector can read.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub claim: Claim,
    pub selector: Selector,
}

/// Keys that give a toolchain's version, by how they end.
const TOOLCHAIN_KEYS: [(&str, &str); 17] = [
    ("package.rust-version", "rust"),
    ("toolchain.channel", "rust"),
    ("project.requires-python", "python"),
    ("options.python_requires", "python"),
    ("setup.python_requires", "python"),
    ("poetry.dependencies.python", "python"),
    ("engines.node", "node"),
    ("engines.npm", "npm"),
    ("engines.pnpm", "pnpm"),
    ("engines.vscode", "code"),
    ("require.php", "php"),
    ("maven.compiler.release", "java"),
    ("maven.compiler.source", "java"),
    ("maven.compiler.target", "java"),
    ("java.version", "java"),
    ("environment.sdk", "dart"),
    ("sdk.version", "net"),
];

const RELEASE_KEYS: [&str; 9] = [
    "version",
    "package.version",
    "workspace.package.version",
    "project.version",
    "tool.poetry.version",
    "metadata.version",
    "__version__",
    "appVersion",
    "VERSION_NAME",
];

/// A file that does not parse has none: scanning is advice, and `add` would say what is wrong.
pub fn candidates(text: &str, document: &Document) -> Vec<Candidate> {
    let literals = document.literals().unwrap_or_default();
    let mut namesakes: HashMap<&str, Vec<&str>> = HashMap::default();
    for literal in &literals {
        namesakes
            .entry(last_steps(literal).1)
            .or_default()
            .push(&literal.value);
    }
    let qualified = |literal| {
        let (mut candidate, (owner, name)) = (candidate(text, literal)?, last_steps(literal));
        if candidate.claim.kind == Kind::Setting
            && namesakes[name].iter().any(|value| *value != literal.value)
        {
            candidate.claim.qualifier = Name::of(owner);
        }
        Some(candidate)
    };
    let mut all: Vec<_> = literals.iter().filter_map(qualified).collect();
    let choosers = Choosers::among(&literals);
    let chosen = all.iter().filter_map(|it| choosers.candidate(it));
    all.extend(chosen.collect::<Vec<_>>());
    all
}

/// What the literal is in, and its own name.
fn last_steps(literal: &Literal) -> (&str, &str) {
    let (Selector::Key(key) | Selector::Symbol(key)) = &literal.selector else {
        return ("", "");
    };
    let mut steps = key.rsplit(['.', '=']);
    let name = steps.next().unwrap_or_default();
    (steps.next().unwrap_or_default(), name)
}

/// A guess at a code file's claims from its lines alone. Parsing code is slow, and only worth
/// it if a document may quote one of these.
pub fn rough(text: &str) -> impl Iterator<Item = Claim> + '_ {
    static BINDING: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"(?:(?:const|var|let|val) )?([A-Za-z_][A-Za-z0-9_-]*)["']?(?:: [^=\n,]{1,40}| [a-z][a-zA-Z0-9.]*)? *[=:] *"#;
        let value = r#"(?:[A-Za-z:.]*?(?:Duration|timedelta|S\.to)[A-Za-z_:.]*\((?:[a-z]+=)?)?(?:([0-9][0-9_.]*)|["']([^"' \n]{2,80})["'])"#;
        Regex::new(&[name, value].concat()).expect("fixed")
    });
    BINDING.captures_iter(text).filter_map(|groups| {
        let value = groups.get(2).or(groups.get(3))?.as_str();
        let (kind, subject) = classify(&groups[1], value);
        let claim = Claim::new(kind, subject, value);
        // What the name stands in may yet speak for it.
        is_telling(value).then_some(Claim {
            standing: 9,
            ..claim
        })
    })
}

impl Claim {
    pub fn new(kind: Kind, subject: &str, value: &str) -> Self {
        let words: Vec<_> = words::split(subject).collect();
        let says_default = words.iter().any(|word| word.starts_with("default"));
        let is_constant = subject.contains('_') && !subject.contains(char::is_lowercase);
        let mut label = label(subject);
        if kind != Kind::Setting && !label.contains("version") {
            label = [&label, "version"]
                .join("-")
                .trim_start_matches('-')
                .to_owned();
        }
        Self {
            kind,
            value: normal(value),
            name: Name::of(subject),
            label,
            qualifier: Name::default(),
            key: Name::default(),
            standing: 6 * i32::from(says_default) + 3 * i32::from(is_constant),
        }
    }
}

/// `DefaultHttp2Timeout` as `http2-timeout`.
pub fn label(subject: &str) -> String {
    let (mut label, mut previous) = (String::new(), ' ');
    for (at, c) in subject.char_indices() {
        // `CSRFExpire` is two words, and `IPv4` is one.
        let mut next = subject[at..]
            .chars()
            .skip(1)
            .take(2)
            .filter(|c| c.is_lowercase());
        let ends_acronym = previous.is_uppercase() && next.nth(1).is_some();
        if c.is_uppercase() && (previous.is_lowercase() || previous.is_numeric() || ends_acronym) {
            label.push('-');
        }
        label.push(if c.is_ascii_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            '-'
        });
        previous = c;
    }
    let parts = label
        .split('-')
        .filter(|part| !part.is_empty() && !part.starts_with("default"));
    parts.collect::<Vec<_>>().join("-")
}

pub fn is_number(value: &str) -> bool {
    value.bytes().all(|byte| b"0123456789_.".contains(&byte))
}

/// A value as prose would write it: `10_000` is `10000`.
pub fn normal(value: &str) -> CompactString {
    if is_number(value) {
        value.replace('_', "").into()
    } else {
        value.into()
    }
}

/// `1` and `true` are in every document.
pub fn is_telling(value: &str) -> bool {
    const EVERYWHERE: [&str; 17] = [
        "", "0", "1", "-1", "0.0", "1.0", "0.0.0", "true", "false", "yes", "no", "on", "off",
        "null", "none", "nil", "default",
    ];
    !EVERYWHERE
        .iter()
        .any(|common| value.eq_ignore_ascii_case(common))
}

pub fn is_version(value: &str) -> bool {
    let core = value
        .split(|c: char| c != '.' && !c.is_ascii_digit())
        .next()
        .unwrap_or_default();
    (2..=3).contains(&core.split('.').count()) && core.split('.').all(|part| !part.is_empty())
}

/// What kind of value a key or symbol holds, and the part of its name that says what it is of.
pub fn classify<'a>(key: &'a str, value: &str) -> (Kind, &'a str) {
    if let Some((_, tool)) = TOOLCHAIN_KEYS.iter().find(|(end, _)| key.ends_with(end)) {
        return (Kind::Toolchain, tool);
    }
    let is_release = RELEASE_KEYS
        .iter()
        .any(|known| key.eq_ignore_ascii_case(known))
        || key.starts_with("Project.PropertyGroup") && key.ends_with(".Version");
    let figure = value.trim_start_matches(['v', '^', '~', '>', '=', ' ']);
    if is_release && is_version(figure) {
        return (Kind::Release, "");
    }
    // `timeout.default` and `dependency[artifactId=junit].version` are named by what comes before.
    let mut parts = key
        .rsplit(['.', '[', '='])
        .filter(|part| !Name::of(part).words.is_empty());
    let last = parts.next().unwrap_or_default();
    let mut start = last.as_ptr().addr().saturating_sub(key.as_ptr().addr());
    let is_vague = [
        "max", "min", "size", "limit", "count", "name", "type", "path",
    ]
    .contains(&last);
    if let Some(parent) = parts.next().filter(|_| is_vague) {
        start = parent.as_ptr().addr() - key.as_ptr().addr();
    }
    let lower = key.to_lowercase();
    let is_dependency = lower.contains("version")
        || lower.contains("dependenc")
        || figure.matches('.').count() == 2;
    let kind = if is_version(figure) && is_dependency {
        Kind::Version
    } else {
        Kind::Setting
    };
    (kind, if last.is_empty() { "" } else { &key[start..] })
}

fn candidate(text: &str, literal: &Literal) -> Option<Candidate> {
    let (Selector::Key(key) | Selector::Symbol(key)) = &literal.selector else {
        return None;
    };
    let value = literal.value.as_str();
    // An enumeration's `READ_WRITE = "read-write"` only names itself.
    // So does the name by which an item of a list is picked.
    if key.starts_with("tests.")
        || key.contains(&format!("={value}]"))
        || label(key).ends_with(&label(value)) && !is_number(value)
    {
        return None;
    }
    let is_secret = words::split(key)
        .any(|word| matches!(&*word, "password" | "secret" | "token" | "pass" | "key"));
    // The position of a value in a list says nothing of its meaning.
    if value.len() > 80 || key.ends_with(']') || is_secret && value.parse::<u32>().is_err() {
        return None;
    }
    let (kind, subject) = classify(key, value);
    let mut selector = literal.selector.clone();
    let mut claim = Claim::new(kind, subject, value);
    if kind != Kind::Setting && !value.starts_with(|c: char| c.is_ascii_digit())
        || value.contains([',', ' '])
    {
        let figure = FIGURES.find(value).filter(|_| kind != Kind::Setting)?;
        selector = pattern_for(text, &literal.span, &value[..figure.end()], figure.len())?;
        claim.value = figure.as_str().into();
        // The lower end of a range is a requirement, and not the version that is installed.
        claim.standing -= 6 * i32::from(kind == Kind::Version && !value.starts_with(['v', '=']));
    }
    claim.key = Name::of(key);
    if !subject.to_lowercase().contains("default") && key.to_lowercase().contains("default") {
        claim.standing += 6;
    }
    let sets_up = |word: CompactString| {
        ["default", "new", "init", "config", "option", "setting"].contains(&words::stem(&word))
    };
    match (words::split(key).any(sets_up), literal.local) {
        (true, false) => claim.standing += 2,
        (false, true) => claim.standing -= 30,
        _ => {}
    }
    Some(Candidate { claim, selector })
}

static FIGURES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&FIGURE.replace("[.,]", r"\.")).expect("fixed"));

static DOTTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]+(\.[0-9]+)+").expect("fixed"));

/// A pattern for the last `length` bytes of `start`, with which the value at `span` starts:
/// documents quote the `3.10` of `>=3.10`.
fn pattern_for(text: &str, span: &Range<usize>, start: &str, length: usize) -> Option<Selector> {
    let line = lines_around(text, span.start..span.start);
    let figure = span.start + text.get(span.start..line.end)?.find(start)? + start.len() - length;
    let before = text[line.start..figure].trim_start();
    let is_plain = start[start.len() - length..]
        .bytes()
        .all(|byte| b"0123456789.".contains(&byte));
    let group = if is_plain {
        "([0-9.]+)"
    } else {
        "([0-9a-z.-]+)"
    };
    // Another version on the line changes on its own, and must not break the pattern.
    let parts = DOTTED
        .split(before)
        .map(|part| regex::escape(part).replace(r"\-", "-"));
    let regex = parts.collect::<Vec<_>>().join("[0-9.]+") + group;
    (before.len() < 80).then(|| Selector::Pattern {
        regex: regex.into(),
        first: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_outlives_the_other_versions_on_its_line() {
        let text = r#"{"version": "1.2.3", "engines": {"node": ">=18"}}"#;
        let at = text.find(">=").unwrap();
        let Some(Selector::Pattern { regex, .. }) = pattern_for(text, &(at..at + 4), ">=18", 2)
        else {
            panic!("no pattern");
        };
        let later = text.replace("1.2.3", "2.0.10").replace("18", "22");
        let found = Regex::new(&regex).unwrap().captures(&later).unwrap();
        assert_eq!(&found[1], "22");
    }
}
