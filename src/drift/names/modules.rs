//! A module of Python or a class of Java is imported by its file's path, with dots.

use super::is_used;
use super::mentions::{self, is_code};
use crate::Result;
use crate::drift::change::Change;
use crate::drift::stale::{Cause, Fate, Noun, Stale};
use crate::drift::{scope, words};

pub fn check(change: &Change, found: &mut Vec<Stale>) -> Result<()> {
    let dotted = |path: &str| {
        let stem = [".py", ".java", ".kt"]
            .iter()
            .find_map(|end| path.strip_suffix(end))?
            .trim_end_matches("/__init__");
        let inner = ["/java/", "/kotlin/", "src/"]
            .iter()
            .find_map(|root| stem.rsplit_once(root))
            .map_or(stem, |it| it.1);
        inner.contains('/').then(|| inner.replace('/', "."))
    };
    for (path, _) in change
        .removed()
        .iter()
        .filter(|(path, _)| scope::Purpose::of(path) == scope::Purpose::Source)
    {
        let Some(name) = dotted(path) else { continue };
        let places = mentions::matching(change, &name, |page, span| {
            // `package.word` may as well be a function that the package exports.
            let is_module = page.text[span.end..].starts_with('.')
                || words::has(page.before(span.start), "import from automodule mod");
            is_module
                && !page.text[..span.start].ends_with('.')
                && (is_code(page, span) || page.before(span.start).contains("::"))
        })?;
        if places.is_empty()
            || is_used(change, &name)?
            || change.now.files()?.iter().any(|file| {
                dotted(&file.path)
                    .is_some_and(|other| other == name || other.starts_with(&format!("{name}.")))
            })
        {
            continue;
        }
        let fate = change
            .other_name(path)?
            .and_then(|new| dotted(&new))
            .map_or(Fate::Removed, |new| Fate::Renamed(new.into()));
        super::report(&name, Noun::Module, fate, Cause::file(path), places, found);
    }
    Ok(())
}
