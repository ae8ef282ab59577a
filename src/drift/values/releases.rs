//! The version of the project, of one of its packages, or of something that it pins.

use std::ops::Range;

use super::Update;
use super::version::{self, Version};
use crate::drift::change::Change;
use crate::drift::page::{Page, has_word};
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
    let own = own_names(change, update)?.filter(|_| !is_dependency);
    let is_own = own.is_some();
    // A release that is rolled back outdates nothing.
    if is_own && (new.numbers < old.numbers || only_catches_up(change, update)?) {
        return Ok(true);
    }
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
    let bump = Bump {
        old,
        new,
        is_own,
        is_dependency,
    };
    let mut places = Vec::new();
    for subject in &subjects {
        for page in change.now.pages_with(subject)? {
            let all = version::all_in(page);
            let stale = all.filter(|(span, written)| bump.outdates(page, span, written, subject));
            places.extend(stale.map(|(span, _)| (page, span)));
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

struct Bump<'a> {
    old: Version<'a>,
    new: Version<'a>,
    is_own: bool,
    is_dependency: bool,
}

impl Bump<'_> {
    /// Whether the version at `span` is given as that of `subject` today, and has ceased to be.
    fn outdates(&self, page: &Page, span: &Range<usize>, written: &Version, subject: &str) -> bool {
        let Self {
            old, new, is_own, ..
        } = self;
        let before = page.text[..span.start].trim_end_matches('v');
        // `tool/1.2` by itself is how a program introduces itself, released or not.
        let is_user_agent = before
            .strip_suffix('/')
            .and_then(|it| it.strip_suffix(subject))
            .is_some_and(|it| it.ends_with([' ', '`', '"']));
        let is_behind = match *is_own && !is_user_agent {
            true => written.is_current(old) && !written.is_current(new),
            false => written.stands_for(old) && !written.stands_for(new),
        };
        if !is_behind
            || version::dates_something(page, span.start)
            || is_illustration(page, span.start)
        {
            return false;
        }
        let is_full = written.numbers.len() >= old.numbers.len();
        let is_telling = written.numbers.len() > 1 || page.text[span.clone()].ends_with('x');
        const NEEDS: &str = "requires required require";
        let says = |cues| words::has(&page.text[page.sentence(span.start)], cues);
        match mention(page, span, subject) {
            Some(Mention::Range) => *is_own && !is_compatible(written, new),
            Some(Mention::Pin) if *is_own => is_telling || before.len() < span.start,
            Some(Mention::Pin) => {
                is_full
                    && !self.is_dependency
                    && (before.ends_with(':')
                        || before.ends_with(['@', '=']) && scope::is_for_contributors(&page.path))
            }
            Some(Mention::Nearby) => {
                *is_own && written.stands_for(old) && is_full && old.numbers.len() > 2
            }
            // The project's own minimum stays true, while that of a dependency is the manifest's.
            Some(Mention::Minimum) => {
                self.is_dependency
                    && is_telling
                    && (says(NEEDS)
                        || words::has(page.heading_over(span.start), "requirements prerequisites"))
            }
            Some(Mention::Prose) if *is_own => {
                is_telling && says("current currently latest covers")
            }
            Some(Mention::Prose) => {
                is_telling
                    && (says(NEEDS)
                        || says("uses bundles bundled pinned default defaults currently"))
            }
            None => false,
        }
    }
}

/// Whether the passage shows how to name or to release some version, for which any will do.
fn is_illustration(page: &Page, at: usize) -> bool {
    if words::has(&page.path, "release releasing packaging") {
        return true;
    }
    [&page.text[page.sentence(at)], page.introduction(at)]
        .iter()
        .any(|text| {
            words::has(text, "specific particular different preferred")
                || text.contains("something like")
        })
}

/// Whether a second copy of the version, such as a package manager's recipe, now says what the main
/// manifest has said since before the change.
fn only_catches_up(change: &Change, update: &Update) -> Result<bool> {
    let at_root = change.now.files_outside(|_| true)?;
    let mains = at_root.iter().filter(|it| is_manifest(&it.path));
    for file in
        mains.filter(|it| !is_manifest(&update.edit.path) && change.file(&it.path).is_none())
    {
        let all = change.now.settings(file)?;
        if all
            .iter()
            .any(|it| it.key() == "version" && it.value == update.new.value)
        {
            return Ok(true);
        }
    }
    Ok(false)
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

enum Mention {
    /// `tool@1.2`, `tool = "1.2"`, `tool/releases/download/1.2`, or in a Maven block.
    Pin,
    /// `tool ^1.2`, which a later version may still satisfy.
    Range,
    /// `tool >= 1.2`, "tool 1.2 or later".
    Minimum,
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
    let bare = before.trim_end_matches('v');
    // A link into an old tag is meant to stay as it is, and one to a heading only repeats it.
    let word = bare.rsplit(' ').next().unwrap_or(bare);
    if ["/blob/", "/tree/", "/compare/", "...", "<", "< "]
        .iter()
        .any(|end| bare.ends_with(end))
        || after.contains("a later")
        || page.text[line.clone()].contains("/releases/tag/")
        || after.starts_with("](#")
        || word.contains("](#")
    {
        return None;
    }
    const UPWARDS: [&str; 7] = [
        "+",
        "or later",
        "or newer",
        "or higher",
        "or above",
        "and later",
        "and above",
    ];
    let is_minimum = UPWARDS.iter().any(|it| after.starts_with(it))
        || bare.trim_end().ends_with(">=")
        || bare.ends_with(" > ");
    let Some(at) = before
        .rfind(subject)
        .filter(|at| !before[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '-'))
    else {
        // With no name beside it, a short version may be anything's.
        let is_full = page.text[span.clone()].matches('.').count() > 1;
        return (block.is_none() && is_full && !is_minimum && words::has(bare, "version release"))
            .then_some(Mention::Prose)
            .filter(|_| words::has(bare, "latest current"));
    };
    let between = &before[at + subject.len()..];
    let is_whole = has_word(&before[at..], subject) || between.len() <= 2;
    let joins =
        "v version releases download archive refs tags tag rev git artifactid package pre commit";
    let is_tight = words::split(between).all(|word| words::has(&word, joins))
        && !between.contains(|c: char| c.is_ascii_digit())
        && !between.contains("\n\n");
    let in_code = page.code_at(span.start).is_some();
    // After other words the version is theirs, as in `other = "1.2"`, or is some program's output.
    let own_line = between.rsplit('\n').next().unwrap_or(between);
    let mut others = own_line.split(' ').filter(|word| !word.starts_with('-'));
    let is_anothers = between.contains([' ', '\n'])
        && others.any(|it| !words::split(it).all(|word| words::has(&word, joins)));
    let opens_line =
        block.is_some() && (at == 0 || before[..at].trim_end_matches(' ').ends_with('\n'));
    let is_alone = before[..at].ends_with('`') || !in_code && before[..at].ends_with(' ');
    Some(match is_tight {
        _ if is_minimum => is_tight.then_some(Mention::Minimum)?,
        true if between.contains(['^', '~']) => Mention::Range,
        // The first line of `--help` or `--version`. Other output would do with any version.
        true if between == " " && opens_line => Mention::Nearby,
        true if matches!(between, " " | " v") => Mention::Prose,
        // With no command or path before it, `tool@1.2` is only what that release is called.
        true if between.starts_with('@') && block.is_none() && is_alone => Mention::Prose,
        true if in_code || !between.contains(' ') => Mention::Pin,
        true => Mention::Prose,
        false if is_whole && !is_anothers && (in_code || !between.contains(' ')) => Mention::Nearby,
        false => return None,
    })
}
