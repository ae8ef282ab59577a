//! From what a link says to the file that it leads to, and back.

use std::ops::Range;

use crate::drift::change::Change;
use crate::drift::page::Page;
use crate::drift::scope;
use crate::drift::stale::{Cause, Kind, Stale};
use crate::repo::Snapshot;
use crate::{Result, Str, glob};

/// Whether `path` is a file or a directory. Behind a symbolic link or a submodule anything may be.
pub fn exists(snapshot: &Snapshot, path: &str) -> Result<bool> {
    if snapshot.get(path)?.is_some() || snapshot.has_folder(path)? {
        return Ok(true);
    }
    for folder in scope::folders_above(path).filter(|folder| !folder.is_empty()) {
        if snapshot.get(folder)?.is_some_and(|node| !node.is_file()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `None` if it leads out of the repository.
pub fn join(folder: &str, relative: &str) -> Option<Str> {
    let mut steps = Vec::new();
    for step in folder.split('/').chain(relative.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            _ => steps.push(step),
        }
    }
    Some(steps.join("/").into())
}

/// How a page in `folder` writes `target`.
pub fn relative(folder: &str, target: &str) -> String {
    let [from, to] = [folder, target].map(|path| path.split_terminator('/').collect::<Vec<_>>());
    let shared = from
        .iter()
        .zip(&to)
        .take_while(|(one, two)| one == two)
        .count();
    let steps: Vec<_> = std::iter::repeat_n("..", from.len() - shared)
        .chain(to[shared..].iter().copied())
        .collect();
    if steps.is_empty() {
        ".".into()
    } else {
        steps.join("/")
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub path: Str,
    /// The link spells out the file's path. Otherwise it is a route of a docs site.
    pub is_literal: bool,
}

/// What `address`, which has no anchor, leads to from the page at `from`.
pub fn resolve(snapshot: &Snapshot, from: &str, address: &str) -> Result<Option<Target>> {
    if address.is_empty() {
        return Ok(Some(Target {
            path: from.into(),
            is_literal: true,
        }));
    }
    let literal = join(
        if address.starts_with('/') {
            ""
        } else {
            scope::folder_of(from)
        },
        address,
    );
    if let Some(path) = literal
        && exists(snapshot, &path)?
    {
        return Ok(Some(Target {
            path,
            is_literal: true,
        }));
    }
    for path in routes(from, address) {
        if snapshot.get(&path)?.is_some() {
            return Ok(Some(Target {
                path,
                is_literal: false,
            }));
        }
    }
    Ok(None)
}

/// The files that a docs site might serve at `address`.
fn routes(from: &str, address: &str) -> Vec<Str> {
    const PAGES: [&str; 9] = [
        ".md",
        ".mdx",
        ".rst",
        ".adoc",
        ".txt",
        "/index.md",
        "/index.mdx",
        "/_index.md",
        "/README.md",
    ];
    let route = address.trim_end_matches('/').trim_end_matches(".html");
    let extension = scope::file_name(route).rsplit_once('.').map(|it| it.1);
    let is_file = extension.is_some_and(|it| it.starts_with(char::is_alphabetic) && it.len() <= 4);
    let mut places = Vec::new();
    if let Some(rooted) = route.strip_prefix('/') {
        // The site's root is some folder above the page, and may be served under a prefix.
        let unprefixed = rooted.split_once('/').map(|it| it.1);
        for root in scope::folders_above(from) {
            places.extend(join(root, route));
            places.extend(
                ["public", "static"]
                    .iter()
                    .filter_map(|it| join(root, &format!("{it}{route}"))),
            );
            places.extend(
                unprefixed
                    .filter(|_| !root.is_empty())
                    .and_then(|route| join(root, route)),
            );
        }
    } else {
        places.extend(join(scope::folder_of(from), route));
        // A page `a/b.md` is served at `a/b/`, from where its links start.
        if !route.ends_with(".md") && !route.ends_with(".mdx") {
            places.extend(
                from.rsplit_once('.')
                    .and_then(|(stem, _)| join(stem, route)),
            );
        }
    }
    let endings = if is_file { &[""][..] } else { &PAGES };
    let files = places
        .iter()
        .flat_map(|place| endings.iter().map(move |end| place.clone() + end));
    files.collect()
}

/// The finding for a reference to the removed `path`, and its new path if that is certain.
pub fn path_gone(
    change: &Change,
    page: &Page,
    span: Range<usize>,
    path: &str,
) -> Result<Option<(Stale, Option<Str>)>> {
    if is_still_served(change, path)? {
        return Ok(None);
    }
    let moved = destination(change, path)?;
    let kind = Kind::PathGone {
        path: path.into(),
        moved_to: moved.clone().map(|it| it.0),
    };
    let certain = moved.filter(|(_, is_certain)| *is_certain).map(|it| it.0);
    Ok(Some((
        page.stale(span, kind, Some(Cause::file(path))),
        certain,
    )))
}

/// Where a removed file or directory has gone, and whether that is certain.
fn destination(change: &Change, path: &str) -> Result<Option<(Str, bool)>> {
    if change.file(path).is_some() {
        // Two files that were merged into one did not both move there.
        let Some(new) = change.other_name(path)? else {
            return Ok(None);
        };
        let is_mutual = change.other_name(&new)?.is_some_and(|old| old == path);
        return Ok(Some((new, is_mutual)));
    }
    let inside: Vec<_> = change
        .removed()
        .iter()
        .filter(|(file, _)| scope::is_under(file, path))
        .collect();
    // Small files, such as `__init__.py`, are alike in every directory.
    let sizes = inside
        .iter()
        .filter(|(_, node)| node.is_file())
        .take(50)
        .map(|(file, node)| (change.base.repo.size(node.id).ok(), file));
    let Some((_, largest)) = sizes.max() else {
        return Ok(None);
    };
    let Some((new, is_mutual)) = destination(change, largest)? else {
        return Ok(None);
    };
    let Some(folder) = new.strip_suffix(&largest[path.len()..]) else {
        return Ok(None);
    };
    let there = inside.iter().filter(|(file, _)| {
        change
            .file(&format!("{folder}{}", &file[path.len()..]))
            .is_some_and(|file| file.after.is_some())
    });
    let there = there.count();
    Ok((there * 2 > inside.len()).then(|| (folder.into(), is_mutual && there == inside.len())))
}

/// Whether `path` left git without ceasing to exist for a reader: it is now built and ignored, or
/// it was a translation, in whose place a site serves the original.
fn is_still_served(change: &Change, path: &str) -> Result<bool> {
    for folder in scope::folders_above(path) {
        let file = join(folder, ".gitignore").unwrap_or_default();
        let Some(node) = change
            .now
            .snapshot
            .get(&file)?
            .filter(|node| node.is_file())
        else {
            continue;
        };
        let rules = change.now.text(&file, node.id)?;
        let inner = path[folder.len()..].trim_start_matches('/');
        let rules = rules.lines().map(|rule| rule.trim().trim_matches('/'));
        // A rule with no word of the path is about something else, or like `*` has exceptions.
        let mut rules = rules.filter(|rule| {
            let mut words = rule.split(|c: char| !c.is_alphanumeric());
            !rule.starts_with(['#', '!'])
                && words.any(|word| !word.is_empty() && inner.contains(word))
        });
        let ignores = |rule: &str| {
            let mut paths = scope::folders_above(inner)
                .chain([inner])
                .filter(|it| !it.is_empty());
            glob::compile(rule).is_ok_and(|glob| {
                paths.any(|path| {
                    glob.is_match(path)
                        || !rule.contains('/') && glob.is_match(scope::file_name(path))
                })
            })
        };
        if rules.any(ignores) {
            return Ok(true);
        }
    }
    for original in scope::originals(path).filter(|original| original.contains("en/")) {
        if change.now.snapshot.get(&original)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_path_leads_back_to_its_target() {
        for (folder, target, written) in [
            ("", "a/b.md", "a/b.md"),
            ("a/c", "a/b.md", "../b.md"),
            ("a", "a", "."),
            ("a/b", "x", "../../x"),
        ] {
            assert_eq!(relative(folder, target), written);
            assert_eq!(join(folder, written).unwrap(), target);
        }
        assert_eq!(join("a", "../../b"), None);
    }
}
