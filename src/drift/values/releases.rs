//! The version of the project, of one of its packages, or of something that it pins.

use std::ops::Range;

use super::Update;
use super::version::{self, Version};
use crate::drift::change::Change;
use crate::drift::page::{Page, whole_words};
use crate::drift::project::{is_manifest, package_names};
use crate::drift::stale::Stale;
use crate::drift::{scope, words};
use crate::{Result, Str};

/// False if the update is not of a version.
pub fn check(change: &Change, update: &Update, found: &mut Vec<Stale>) -> Result<bool> {
    let (Some(old), Some(new)) = (
        Version::parse(&update.old.value),
        Version::parse(&update.new.value),
    ) else {
        return Ok(false);
    };
    let names = &update.new.names;
    let is_dependency = names
        .iter()
        .any(|name| name.to_lowercase().contains("dependenc") || name.starts_with("require"));
    if old.numbers.len() < 3 && !is_dependency && !words::has(&names[0], "version tag")
        || old.numbers.len() < 2
    {
        return Ok(false);
    }
    // While the next release is worked on, what is to be installed is still the last one.
    let starts_stage =
        old.stage.is_empty() && !new.stage.is_empty() || new.stage.ends_with("SNAPSHOT");
    let own = own_names(change, update)?.filter(|_| !is_dependency);
    let is_own = own.is_some();
    let subjects = own.unwrap_or_else(|| {
        let named = names.iter().find_map(|name| {
            let rest: Vec<_> = name
                .split(['_', '-'])
                .filter(|it| !words::has(it, "version default new tag"))
                .collect();
            (!rest.is_empty())
                .then(|| Str::from_str_to_lowercase(scope::file_name(&rest.join("-"))))
        });
        Vec::from_iter(named)
    });
    // A snapshot became a release, so the release before it, which the source no longer shows, is past.
    let ends_stage = is_own && !old.stage.is_empty() && new.stage.is_empty();
    let mut places = Vec::new();
    for subject in &subjects {
        for page in change.now.pages_with(subject)? {
            // A page may keep an older line for those who cannot upgrade.
            let installed = version::all_in(page).filter(|(span, _)| {
                ends_stage && is_installed(page, span) && mention(page, span, subject).is_some()
            });
            let installed: Vec<_> = installed.map(|(_, written)| written.numbers).collect();
            let has_new = installed.contains(&new.numbers);
            let earlier = installed.into_iter().filter(|it| *it < new.numbers);
            let latest = earlier
                .filter(|it| !has_new || it[0] == new.numbers[0])
                .max();
            for (span, written) in
                version::all_in(page).filter(|(_, written)| !written.stands_for(&new))
            {
                let was_true = written.stands_for(&old);
                let is_earlier = latest.as_ref() == Some(&written.numbers)
                    && written.numbers < new.numbers
                    && written.numbers.len() == new.numbers.len();
                if !(was_true || is_earlier) || version::dates_something(page, span.start) {
                    continue;
                }
                let before = page.text[..span.start].trim_end_matches('v');
                // `tool/1.2` by itself is how a program introduces itself.
                let is_user_agent = before
                    .strip_suffix('/')
                    .and_then(|it| it.strip_suffix(&**subject))
                    .is_some_and(|it| it.ends_with([' ', '`', '"']));
                if starts_stage && !is_user_agent || !was_true && !is_installed(page, &span) {
                    continue;
                }
                let is_full = written.numbers.len() >= old.numbers.len();
                let is_stale = match mention(page, &span, subject) {
                    Some(Mention::Range) => is_own && !is_compatible(&written, &new),
                    Some(Mention::Pin) if is_own => {
                        written.numbers.len() > 1
                            || page.text[..span.start].ends_with('v')
                            || page.text[span.clone()].ends_with('x')
                    }
                    Some(Mention::Pin) => {
                        is_full
                            && !is_dependency
                            && (before.ends_with(':') || scope::is_for_contributors(&page.path))
                    }
                    Some(Mention::Nearby) => is_own && was_true && is_full && old.numbers.len() > 2,
                    Some(Mention::Prose)
                        if was_true
                            && (is_full
                                || written.numbers.len() > 1
                                || page.text[span.clone()].ends_with('x')) =>
                    {
                        let sentence = &page.text[page.sentence(span.start)];
                        match is_own {
                            true => words::has(sentence, "current currently latest covers"),
                            false => words::has(
                                sentence,
                                "requires required require uses bundles bundled pinned default defaults currently",
                            ),
                        }
                    }
                    _ => false,
                };
                if is_stale {
                    places.push((page, span));
                }
            }
        }
    }
    let name = match subjects.first() {
        Some(subject) if !is_own || scope::folder_of(&update.edit.path).contains(&**subject) => {
            format!("{subject} version")
        }
        _ => "version".into(),
    };
    update.report(change, &name, places, found)?;
    Ok(true)
}

/// What the package is called, if this is its own version.
fn own_names(change: &Change, update: &Update) -> Result<Option<Vec<Str>>> {
    let (path, project) = (&update.edit.path, change.now.project()?);
    let mut words = words::split(update.new.key());
    let is_own_key = words.all(|word| {
        words::has(&word, "version app name current string") || project.is_called(&word)
    });
    let tables = "package workspace project tool poetry metadata setup property group";
    let is_top = update.new.names[1..]
        .iter()
        .all(|name| words::has(name, tables));
    if !is_own_key
        || !words::has(update.new.key(), "version")
        || update.edit.kind().keys.is_some() && !is_top
    {
        return Ok(None);
    }
    let mut names = if is_manifest(path) {
        package_names(path, &update.edit.new.text)
    } else {
        Vec::new()
    };
    if names.is_empty() || !path.contains('/') {
        names.extend(project.names.iter().cloned());
    }
    names.sort();
    names.dedup();
    Ok(Some(names))
}

/// Whether the version is in what a newcomer is told to install.
fn is_installed(page: &Page, span: &Range<usize>) -> bool {
    let before = page.before(span.start);
    page.block_at(span.start).is_some()
        && (before.contains("<version>")
            || before.contains("rev: ")
            || before.contains("releases/download")
            || before.trim_end_matches('v').ends_with(['@', ':', '='])
            || before.ends_with("= \""))
}

enum Mention {
    /// `tool@1.2`, `tool = "1.2"`, `tool/releases/download/1.2`, or in a Maven block.
    Pin,
    /// `tool ^1.2`, which a later version may still satisfy.
    Range,
    /// In the same command or block of code as the name.
    Nearby,
    /// "Tool 1.2", "the latest version is 1.2".
    Prose,
}

fn is_compatible(written: &Version, new: &Version) -> bool {
    written.numbers[0] == new.numbers[0]
        && (new.numbers[0] > 0 || written.numbers.get(1) == new.numbers.get(1))
}

/// How the version at `span` is tied to the name `subject`.
fn mention(page: &Page, span: &Range<usize>, subject: &str) -> Option<Mention> {
    let line = page.line_at(span.start);
    let block = page.block_at(span.start);
    let lines_above = |from: usize| {
        page.text[from..line.start]
            .rmatch_indices('\n')
            .nth(3)
            .map_or(from, |it| from + it.0)
    };
    let start = block.map_or(line.start, |block| {
        lines_above(block.range.start.min(line.start))
    });
    let before = page.text[page
        .text
        .ceil_char_boundary(start.max(span.start.saturating_sub(300)))
        ..span.start]
        .to_ascii_lowercase();
    let after = page.text[span.end..line.end].trim_start_matches(['`', '*', ' ']);
    // A link into an old tag is meant to stay as it is, and a minimum stays true.
    let bare = before.trim_end_matches('v');
    if [
        "/blob/",
        "/tree/",
        "/compare/",
        "...",
        ">=",
        ">= ",
        "> ",
        "<",
        "< ",
    ]
    .iter()
    .any(|end| bare.ends_with(end))
        && !bare.trim_end().ends_with("~>")
        || after.contains("a later")
        || page.text[line.clone()].contains("/releases/tag/")
        || [
            "+",
            "or later",
            "or newer",
            "or higher",
            "or above",
            "and later",
            "and above",
        ]
        .iter()
        .any(|it| after.starts_with(it))
    {
        return None;
    }
    let Some(at) = before
        .rfind(subject)
        .filter(|at| !before[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '-'))
    else {
        return (block.is_none() && bare.contains("version"))
            .then_some(Mention::Prose)
            .filter(|_| bare.contains("latest") || bare.contains("current"));
    };
    let between = &before[at + subject.len()..];
    let is_whole = whole_words(&before[at..], subject).next().is_some() || between.len() <= 2;
    let joins =
        "v version releases download archive refs tags tag rev git artifactid package pre commit";
    let is_tight = words::split(between).all(|word| words::has(&word, joins))
        && !between.contains(|c: char| c.is_ascii_digit())
        && !between.contains("\n\n");
    let in_code = page.code_at(span.start).is_some();
    Some(match is_tight {
        true if between.contains(['^', '~']) => Mention::Range,
        true if in_code || !between.contains(' ') => Mention::Pin,
        true => Mention::Prose,
        false if is_whole && (in_code || !between.contains(' ')) => Mention::Nearby,
        false => return None,
    })
}
