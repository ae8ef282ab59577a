//! Reads the project's settings and code, and keeps the values that documents may quote.

use foldhash::{HashMap, HashSet};

use super::claim::{self, Candidate, Claim, Kind};
use super::known::Known;
use super::mention::Mention;
use super::score::Mentions;
use super::{Origin, patterns};
use crate::drift::change::without_tests;
use crate::drift::page::Page;
use crate::drift::present::Present;
use crate::drift::scope::{self, Purpose};
use crate::drift::stale::{self, Stale};
use crate::drift::words;
use crate::select::{self, Document, Selector};
use crate::text::line_of;
use crate::{Result, Str};

/// A value in a source, with the figures that may be it, as (mention, score).
pub struct Found {
    pub path: Str,
    pub line: u32,
    pub selector: Selector,
    /// As the selector reads it.
    pub value: String,
    pub claim: Claim,
    pub quoting: Vec<(usize, i32)>,
    /// The figures that history shows to be its former values.
    pub outdated: Vec<usize>,
}

impl Found {
    pub fn origin(&self) -> Origin {
        Origin {
            source: self.path.clone(),
            line: self.line,
            selector: self.selector.clone(),
        }
    }
}

/// The figures that the audit found stale. Another file that has the same figure is as stale, and
/// no source for it.
pub struct Outdated<'a> {
    /// By the file that has the new value: its line, that value, and the mention.
    by_source: HashMap<&'a str, Vec<(u32, &'a str, usize)>>,
    all: HashSet<usize>,
}

impl<'a> Outdated<'a> {
    pub fn new(stale: &'a [Stale], pages: &[&Page], mentions: &[Mention]) -> Self {
        let (mut by_source, mut all) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
        let by_line: HashMap<_, _> = stale
            .chunk_by(|one, two| (&one.path, one.line) == (&two.path, two.line))
            .map(|all| ((&all[0].path, all[0].line), all))
            .collect();
        for (at, mention) in mentions.iter().enumerate() {
            let on_line = by_line
                .get(&(&pages[mention.page].path, mention.line))
                .copied()
                .unwrap_or_default();
            for stale in on_line
                .iter()
                .filter(|it| it.span.start < mention.span.end && mention.span.start < it.span.end)
            {
                all.insert(at);
                if let (stale::Kind::ValueLeftBehind { old, new, .. }, Some(cause)) =
                    (&stale.kind, &stale.cause)
                    && stale.span == mention.span
                    && (stale.written.contains('.') || !old.contains('.'))
                {
                    by_source
                        .entry(&*cause.path)
                        .or_default()
                        .extend(cause.line.map(|line| (line, &**new, at)));
                }
            }
        }
        Self { by_source, all }
    }
}

pub fn read(now: &Present, mentions: &Mentions, outdated: &Outdated) -> Result<Vec<Found>> {
    let mut files = now.files_for(Purpose::Source)?;
    files.retain(|file| {
        let path = &*file.path;
        (select::has_keys(path) || select::has_symbols(path) || patterns::may_apply(path))
            && !words::has(
                path,
                "scripts integration compose schema jsonschema generated migrations packaging",
            )
    });
    let found = now.read_each(&files, |file, text| {
        in_file(&file.path, text, mentions, outdated)
    })?;
    Ok(found.into_iter().flatten().collect())
}

fn in_file(path: &Str, text: &str, mentions: &Mentions, outdated: &Outdated) -> Vec<Found> {
    // A schema repeats the defaults of the code, and is most often written by it.
    let is_schema = text[..text.floor_char_boundary(300)].contains("//json-schema.org/");
    if is_schema || scope::is_generated(text) {
        return Vec::new();
    }
    let document = Document::new(path, text);
    let left_behind = outdated
        .by_source
        .get(&**path)
        .map_or(&[][..], Vec::as_slice);
    let is_quoted = |claim: Claim| !mentions.quoting(&claim).is_empty();
    let mut candidates = Vec::new();
    if select::has_keys(path)
        || select::has_symbols(path)
            && (!left_behind.is_empty() || claim::rough(without_tests(text)).any(is_quoted))
    {
        candidates = claim::candidates(text, &document);
    }
    candidates.extend(patterns::find(path, text).into_iter().filter_map(|found| {
        let selector = Selector::Pattern {
            regex: found.regex.into(),
            first: false,
        };
        let read = || document.select(&selector).ok()?.value;
        let value = found.value.map(str::to_owned).or_else(read)?;
        let mut claim = Claim::new(found.kind, found.subject, &value);
        claim.standing += 6;
        Some(Candidate { claim, selector })
    }));
    let found = candidates.into_iter().filter_map(
        |Candidate {
             mut claim,
             selector,
         }| {
            // A protocol's constant stands for many things in one project.
            if !claim::is_telling(&claim.value) || claim.label.ends_with("status-code") {
                return None;
            }
            place(&mut claim, path);
            let mut quoting = mentions.quoting(&claim);
            quoting.retain(|(at, _)| !outdated.all.contains(at));
            if quoting.is_empty() && left_behind.is_empty() {
                return None;
            }
            // A duplicate is listed, but `add` would refuse it.
            let read = document.select(&selector).ok()?;
            let (value, line) = (read.value?, line_of(text, read.span.start));
            // One line may hold several settings, and a selector may read only the `22` of `>=22`.
            let has = |text: &str, part: &str| !crate::marker::occurrences(text, part).is_empty();
            let outdated: Vec<_> = left_behind
                .iter()
                .filter(|(on, new, _)| *on == line && (has(new, &value) || has(&value, new)))
                .map(|(.., at)| *at)
                .collect();
            (!quoting.is_empty() || !outdated.is_empty()).then(|| Found {
                path: path.clone(),
                line,
                selector,
                value,
                claim,
                quoting,
                outdated,
            })
        },
    );
    found.collect()
}

/// Takes account of where the claim's file is. The root's manifest speaks for the project.
fn place(claim: &mut Claim, path: &str) {
    let depth = path.matches('/').count().min(3) as i32;
    claim.standing -= if claim.kind == Kind::Toolchain {
        8 * depth
    } else {
        depth
    };
    if let (Kind::Release, 2..) = (claim.kind, depth) {
        let folder = path.rsplit('/').nth(1).unwrap_or_default();
        claim.label = Claim::new(Kind::Release, folder, "").label;
    }
}

/// Drops what a fact already reads, under this selector or another.
pub fn drop_known(found: &mut Vec<Found>, facts: &[Known]) {
    let mut by_path: HashMap<&str, Vec<&Known>> = HashMap::default();
    for fact in facts {
        by_path
            .entry(fact.source.path().unwrap_or_default())
            .or_default()
            .push(fact);
    }
    found.retain(|found| {
        !by_path.get(&*found.path).into_iter().flatten().any(|fact| {
            fact.source.selector() == Some(&found.selector)
                || found.claim.kind != Kind::Setting && fact.value == found.value
        })
    });
}
