//! Paths that a document names without linking to them: in code spans, commands and prose.

use std::ops::Range;

use super::resolve;
use crate::drift::change::Change;
use crate::drift::page::{Page, span_in};
use crate::drift::stale::Stale;
use crate::drift::{scope, words};
use crate::{Result, Str};

fn is_path_char(c: char) -> bool {
    c.is_alphanumeric() || "/._-@+".contains(c)
}

/// Whether the path can be written anywhere with no quotes or escapes.
pub fn is_plain(path: &str) -> bool {
    path.chars().all(is_path_char)
}

/// Whether many projects have a file at `path`, so that a manual may mean the reader's own.
pub fn is_conventional(path: &str) -> bool {
    const USUAL: &str = "src lib app apps bin build dist out target test tests spec docs doc config configs conf \
        scripts public static assets templates main index mod init utils types components pages routes server \
        client api data examples example settings cmd pkg internal packages readme resources java models \
        views include tmp vendor package setup requirements tools features support env helper helpers";
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    path.starts_with('.') || words::split(stem).all(|word| words::has(&word, USUAL))
}

pub fn check(change: &Change, page: &Page, found: &mut Vec<Stale>) -> Result<()> {
    let text = &*page.text;
    for word in text
        .split(|c| !is_path_char(c))
        .filter(|word| word.contains(['/', '.']))
    {
        // `@path` is how an agent's instructions include a file.
        let word = word
            .trim_end_matches("...")
            .trim_end_matches('.')
            .trim_start_matches('@');
        let span = span_in(text, word);
        // The rest of a URL, a variable, a glob or a placeholder.
        let is_partial = word.starts_with('/')
            || text[..span.start].ends_with(['$', '*', '>', '}', '~', '\\', ':'])
            || text[span.end..].starts_with(['{', '$', '<', '['])
            || text[span.end..].starts_with('*')
                && !word.ends_with('/')
                && !text[..span.start].ends_with('*');
        if word.len() < 4
            || word.len() > 300
            || is_partial
            || !word.contains('/') && !scope::is_for_contributors(&page.path)
        {
            continue;
        }
        let Some((root, old)) = gone(change, page, word)? else {
            continue;
        };
        if !is_meant(change, page, &span, root)? {
            continue;
        }
        let Some((mut stale, new)) = resolve::path_gone(change, page, span, &old)? else {
            continue;
        };
        if let Some(new) = new.filter(|new| scope::is_under(new, root) && is_plain(new)) {
            let start = if word.starts_with("./") { "./" } else { "" };
            let end = if word.ends_with('/') { "/" } else { "" };
            stale.replacement = Some([start, &resolve::relative(root, &new), end].concat());
        }
        found.push(stale);
    }
    Ok(())
}

/// The folder from which `written` led to something in the base, and that thing, if it now leads
/// nowhere from the page's folder or any above it.
fn gone<'p>(change: &Change, page: &'p Page, written: &str) -> Result<Option<(&'p str, Str)>> {
    let places = || {
        scope::folders_above(&page.path)
            .filter_map(|root| Some((root, resolve::join(root, written)?)))
    };
    let removed = change.removed();
    let was_removed = |path: &str| {
        let folder = Str::from(path) + "/";
        let next = removed.get(removed.partition_point(|(file, _)| *file < folder));
        change.file(path).is_some_and(|file| file.after.is_none())
            || next.is_some_and(|(file, _)| file.starts_with(&*folder))
    };
    let Some(old) = places().find(|(_, path)| was_removed(path)) else {
        return Ok(None);
    };
    for (_, path) in places() {
        if resolve::exists(change.now.snapshot, &path)? {
            return Ok(None);
        }
    }
    Ok(Some(old))
}

/// Whether the passage means the repository's file of that name, and says that it is there.
fn is_meant(change: &Change, page: &Page, span: &Range<usize>, root: &str) -> Result<bool> {
    let written = page.text[span.clone()].trim_start_matches("./");
    let line = &page.text[page.line_at(span.start)];
    let is_include = line.contains("#include ") && line.contains("{{") || line.contains("--8<--");
    let code = page.code_at(span.start);
    let is_ours = scope::is_for_contributors(&page.path)
        || !root.is_empty()
            && root == scope::folder_of(&page.path)
            && scope::file_name(&page.path).starts_with("README");
    if let Some(block) = code.filter(|code| code.is_block && !is_include) {
        const SHELLS: &str = "sh bash shell zsh console powershell fish";
        let is_shell = block.language.is_empty() || words::has(&block.language, SHELLS);
        // Beside lines with a prompt, one without is output.
        let has_prompt = |line: &str| line.trim_start().starts_with("$ ");
        let is_output = !has_prompt(line) && page.text[block.range.clone()].lines().any(has_prompt);
        let changes_folder = page.text[block.range.start..span.start]
            .split_whitespace()
            .any(|word| word == "cd");
        if !is_ours && (!is_shell || is_output)
            || changes_folder
                && !page.before(span.start).ends_with("cd ")
                && still_ends_a_path(change, written)?
        {
            return Ok(false);
        }
    }
    let has_extension = scope::file_name(written).contains('.');
    let is_bare =
        !written.trim_end_matches('/').contains('/') && !page.text[span.clone()].starts_with("./");
    let sentence = &page.text[page.sentence(span.start)];
    let is_illustration = words::has(sentence, "create creates your example generated generates")
        || sentence.contains("e.g.");
    if code.is_none() && !is_include && (is_bare || !has_extension)
        || is_conventional(written) && (!is_ours || is_illustration) && !is_include
        || is_bare && (!is_ours || still_ends_a_path(change, written)?)
    {
        return Ok(false);
    }
    change.is_left_behind(page, span)
}

/// A short name is a fair way to speak of a file that is now further down.
fn still_ends_a_path(change: &Change, written: &str) -> Result<bool> {
    let (end, folder) = (
        format!("/{written}"),
        format!("/{}/", written.trim_end_matches('/')),
    );
    let paths = change.now.files()?.iter().map(|file| &file.path);
    let mut paths = paths.chain(change.added().iter().map(|(path, _)| path));
    Ok(paths.any(|path| path.ends_with(&end) || path.contains(&folder)))
}
