//! FACT-016: a document links to, or names, a file, directory, heading or label that is gone.
//!
//! Nothing is reported for being absent. It must resolve in the base, and not resolve now.

mod links;
mod paths;
mod resolve;
mod urls;

use foldhash::HashSet;

use super::change::Change;
use super::filter::Query;
use super::page::Page;
use super::scope::{self, Purpose};
use super::stale::Stale;
use crate::{Result, Str};

pub fn find(change: &Change) -> Result<Vec<Stale>> {
    let documents = change
        .files
        .iter()
        .filter(|file| Purpose::of(&file.path).is_document());
    let documents: Vec<_> = documents.map(|file| file.path.clone()).collect();
    if documents.is_empty() && change.removed().is_empty() {
        return Ok(Vec::new());
    }
    let (mut gone, mut lost_anchors) = (gone_names(change)?, false);
    for path in &documents {
        let (Some(old), Some(new)) = (change.old_page(path)?, change.now.snapshot.get(path)?)
        else {
            lost_anchors |= change.file(path).is_some_and(|file| file.after.is_none());
            continue;
        };
        let new = Page::new(path, new.id, change.now.text(path, new.id)?);
        let (old, new) = (old.outline(), new.outline());
        let titles: HashSet<_> = new.headings.iter().map(|heading| &heading.text).collect();
        let lost_label = old.labels.iter().any(|label| !new.labels.contains(label));
        lost_anchors |= lost_label;
        if lost_label
            || old.headings.len() > new.headings.len()
            || old
                .headings
                .iter()
                .any(|heading| !titles.contains(&heading.text))
            || old.ids.iter().any(|id| !new.ids.contains(id))
        {
            gone.extend(link_words(path));
        }
    }
    let queries: Vec<_> = gone.iter().map(|name| Query::new(name)).collect();
    let mut found = Vec::new();
    for purpose in [Purpose::Document, Purpose::PastDocument] {
        let all = lost_anchors
            .then(|| change.now.all_pages(purpose))
            .transpose()?;
        let linking = all
            .into_iter()
            .flatten()
            .filter(|it| !it.outline().links.is_empty());
        let mut pages = change.now.pages_with_any(purpose, &queries)?;
        pages.extend(linking.chain(change.pages(purpose)?));
        pages.sort_by_key(|page| &page.path);
        pages.dedup_by_key(|page| &page.path);
        for page in pages {
            links::check(change, page, &mut found)?;
            if purpose == Purpose::Document && !change.removed().is_empty() {
                paths::check(change, page, &mut found)?;
            }
        }
    }
    Ok(found)
}

/// Words of which a reference to a removed file or directory must have one.
fn gone_names(change: &Change) -> Result<HashSet<Str>> {
    let (mut names, mut folders) = (HashSet::default(), HashSet::default());
    for (path, _) in change.removed() {
        names.extend(link_words(path));
        for folder in scope::folders_above(path) {
            if !folders.insert(folder) || resolve::exists(change.now.snapshot, folder)? {
                break;
            }
            names.extend(link_words(folder));
        }
    }
    Ok(names)
}

/// A link may leave out the extension, or name a folder for its index, or escape a space.
fn link_words(path: &str) -> impl Iterator<Item = Str> {
    let stem = |path| {
        let name = scope::file_name(path).trim_start_matches('.');
        Str::from(
            name.split(|c: char| c == '.' || c == ' ' || !c.is_ascii())
                .next()
                .unwrap_or(name),
        )
    };
    let is_index = matches!(&*stem(path), "index" | "_index" | "README");
    [
        Some(stem(path)),
        is_index.then(|| stem(scope::folder_of(path))),
    ]
    .into_iter()
    .flatten()
}
