//! Where documents speak of a name, and not of a word that is spelled like it.

use std::ops::Range;

use super::{Lost, Places, declared};
use crate::Result;
use crate::drift::change::Change;
use crate::drift::page::Page;
use crate::drift::stale::Noun;
use crate::drift::{scope, words};

/// The mentions of `name` that `is_meant` accepts and that are left behind.
pub fn matching<'c>(
    change: &'c Change,
    name: &str,
    is_meant: impl Fn(&Page, &Range<usize>) -> bool,
) -> Result<Places<'c>> {
    let mut places = Vec::new();
    for page in change.now.pages_with(name)? {
        for span in page.mentions(name) {
            let word = page
                .before(span.start)
                .rsplit(char::is_whitespace)
                .next()
                .unwrap_or_default();
            // The rule on links speaks for a URL or an anchor.
            let is_in_link = word.contains("://")
                || word.contains("](")
                || word.ends_with('#') && page.code_at(span.start).is_none();
            // Sphinx fills such an entry in from the code.
            let is_generated =
                page.before(span.start).contains(".. auto") && page.block_at(span.start).is_some();
            if !is_in_link
                && !is_generated
                && is_meant(page, &span)
                && !change
                    .now
                    .project()?
                    .is_release_in(&page.text[page.sentence(span.start).start..span.start])
                && change.is_left_behind(page, &span)?
            {
                places.push((page, span));
            }
        }
    }
    Ok(places)
}

pub fn of<'c>(change: &'c Change, lost: &Lost) -> Result<Places<'c>> {
    let project = change.now.project()?;
    let folder = scope::folder_of(&lost.edit.path);
    matching(change, &lost.name, |page, span| {
        let command = command_before(page, span.start);
        let is_near = scope::is_under(&page.path, folder) || scope::is_for_contributors(&page.path);
        match lost.noun {
            Noun::Script => {
                let runs = matches!(
                    command[..],
                    [
                        "npm" | "pnpm" | "yarn" | "bun" | "composer",
                        ..,
                        "run" | "run-script"
                    ] | ["pnpm" | "yarn" | "composer"]
                );
                runs && is_near
                    && is_about_this_repository(page, span)
                    && !page.text[span.end..].starts_with(':')
            }
            Noun::MakeTarget => {
                // `task docs:build` is not `task build`.
                let is_part = page.text[..span.start].ends_with(':')
                    || page.text[span.end..].starts_with(':');
                command.first().copied() == declared::runner(&lost.edit.path) && is_near && !is_part
            }
            Noun::Subcommand => {
                command
                    .first()
                    .is_some_and(|program| project.is_called(scope::file_name(program)))
                    && command.len() == 1
            }
            Noun::Flag => match command.first().filter(|program| !program.starts_with('-')) {
                Some(_)
                    if command
                        .iter()
                        .any(|word| project.is_called(scope::file_name(word))) =>
                {
                    true
                }
                Some(program) => {
                    !words::has(program, OTHER_PROGRAMS) && words::is_distinctive(&lost.name)
                }
                None => true,
            },
            Noun::Input => {
                is_near && (is_code(page, span) || page.text[span.end..].starts_with(':')) && {
                    let is_whole = page
                        .code_at(span.start)
                        .is_some_and(|code| code.range == *span);
                    words::is_distinctive(&lost.name)
                        || is_whole
                            && page.subject(span.start) == Some(&*lost.name)
                            && words::has(
                                page.heading_over(span.start),
                                "input inputs output outputs parameters options",
                            )
                }
            }
            Noun::Package => is_installed(page, span, &command),
            Noun::Tool if !scope::is_for_contributors(&page.path) => false,
            Noun::Dependency | Noun::Tool => is_near_dependency(page, span, folder, &command),
            Noun::Variable => true,
            _ if page.block_at(span.start).is_some()
                && !page.text[span.end..]
                    .trim_start_matches([' ', ']'])
                    .starts_with([':', '=', '"', '\'']) =>
            {
                false
            }
            _ => is_code(page, span) && !is_own_of_sample(page, span),
        }
    })
}

const OTHER_PROGRAMS: &str = "git docker podman npm npx pnpm yarn cargo rustup pip pipx uv python go curl wget kubectl \
    helm brew apt gh aws gcloud az terraform make node gem bundle mvn gradle dotnet composer systemctl";

/// The words of the command that `at` is in, up to there. None in prose.
pub fn command_before(page: &Page, at: usize) -> Vec<&str> {
    let Some(code) = page.code_at(at) else {
        return Vec::new();
    };
    let mut start = page.line_at(at).start.max(code.range.start);
    while start > code.range.start && page.text[..start].trim_end().ends_with('\\') {
        start = page
            .line_at(page.text[..start].trim_end().len() - 1)
            .start
            .max(code.range.start);
    }
    let command = page.text[start..at]
        .rsplit(['|', ';', '&', '('])
        .next()
        .unwrap_or_default();
    let is_preamble = |word: &&str| {
        matches!(*word, "$" | ">" | "%" | "sudo" | "run:" | "-")
            || word.contains('=') && !word.starts_with('-')
    };
    command.split_whitespace().skip_while(is_preamble).collect()
}

/// Whether the name is set off as code, or is an entry or a heading by itself.
pub fn is_code(page: &Page, span: &Range<usize>) -> bool {
    page.code_at(span.start).is_some()
        || !page.before(span.start).contains(char::is_alphabetic)
            && !page.text[span.clone()].contains('-')
}

/// Whether a sample on the page declares the name for itself.
pub fn is_own_of_sample(page: &Page, span: &Range<usize>) -> bool {
    let name = &page.text[span.clone()];
    let places: Vec<_> = page.mentions(name).collect();
    let is_declared = |place: &Range<usize>| {
        let (before, after) = (page.before(place.start), &page.text[place.end..]);
        let keyword = before.split_whitespace().next_back().unwrap_or_default();
        page.block_at(place.start).is_some()
            && (matches!(
                keyword,
                "const"
                    | "let"
                    | "var"
                    | "def"
                    | "function"
                    | "fn"
                    | "func"
                    | "class"
                    | "as"
                    | "val"
            ) || after.starts_with(" := ")
                || before.trim().is_empty()
                    && after.starts_with(" = ")
                    && page.block_at(place.start).is_some_and(|it| {
                        matches!(
                            &*it.language,
                            "python" | "py" | "ruby" | "hcl" | "terraform"
                        )
                    }))
    };
    // A reference page shows a signature once, and a sample goes on to use what it declares.
    places.iter().any(is_declared)
        && (places
            .iter()
            .filter(|it| page.block_at(it.start).is_some())
            .count()
            > 1
            || page.subject(span.start) != Some(name))
}

/// A manual's `npm run build` is as a rule the reader's own script.
fn is_about_this_repository(page: &Page, span: &Range<usize>) -> bool {
    scope::is_for_contributors(&page.path)
        || scope::file_name(&page.path).starts_with("README") && !page.text.contains("\"scripts\"")
        || words::has(
            page.heading_over(span.start),
            "development developing contributing",
        )
}

/// Whether the passage says that the project uses the package, or runs it.
fn is_near_dependency(page: &Page, span: &Range<usize>, folder: &str, command: &[&str]) -> bool {
    if !scope::is_under(&page.path, folder)
        || page.text[span.end..].starts_with('/')
        || page.text[..span.start].ends_with(['/', '.'])
    {
        return false;
    }
    if page.block_at(span.start).is_some() || !command.is_empty() {
        return matches!(command, ["npx"] | ["uv" | "poetry", "run"])
            && scope::is_for_contributors(&page.path);
    }
    let is_set_off = page
        .code_at(span.start)
        .is_some_and(|code| code.range == *span)
        || page.text[..span.start].ends_with('[')
            && page.text[span.end..].starts_with(']')
            && !page.text[span.end..].starts_with("]:");
    let before = &page.text[page.sentence(span.start).start..span.start];
    let says_so = words::has(
        before,
        "uses using internally internal depends handled powered built relies",
    ) || before.contains("e use ");
    let line = page.text[page.line_at(span.start)].trim_start();
    // A link in running prose credits the package. One in a list only recommends it.
    let is_credited = page.text[span.end..].starts_with("](")
        && words::is_distinctive(&page.text[span.clone()])
        && line.starts_with(char::is_alphabetic)
        && words::has(&page.text[page.sentence(span.start)], "use uses used using")
        && !words::has(before, "can could may recommend like such see example");
    is_credited
        || is_set_off
            && (says_so && !words::has(before, "you your if example")
                || words::has(page.heading_over(span.start), "dependencies"))
}

/// Whether a command installs the package, or a sample manifest depends on it.
fn is_installed(page: &Page, span: &Range<usize>, command: &[&str]) -> bool {
    let is_whole = page.text[..span.start].ends_with([' ', '\n'])
        && !page.text[span.end..].starts_with(['/', '.']);
    let installs = matches!(
        command,
        [
            "cargo" | "npm" | "pnpm" | "yarn" | "pip" | "pipx" | "uv" | "composer",
            "install" | "add" | "i" | "require",
            ..
        ]
    );
    let is_entry = command.is_empty()
        && page
            .block_at(span.start)
            .is_some_and(|it| it.language == "toml")
        && page.text[span.end..].starts_with(" = ");
    is_whole && (installs && command.last() != Some(&"--bin") || is_entry)
}
