//! Absolute URLs that lead back into the repository: through its forge, or through its docs site.

use std::ops::Range;

use super::links::split;
use super::resolve;
use crate::drift::change::Change;
use crate::drift::page::span_in;
use crate::drift::project::{FORGES, Project, repository_in};
use crate::drift::scope::{self, Purpose};
use crate::drift::words;
use crate::{Result, Str};

/// The URL that `text` starts with, without the punctuation of the sentence around it.
fn url(text: &str) -> &str {
    let end = text.find(|c: char| c.is_whitespace() || "\"'`()<>[]|\\".contains(c));
    text[..end.unwrap_or(text.len())].trim_end_matches(['.', ',', ';', ':', '*'])
}

/// Each URL of a file on a repository's main branch: the repository, and the path from its `/`.
pub fn forge_urls(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let starts = FORGES.iter().flat_map(|forge| text.match_indices(forge));
    starts.filter_map(|(at, _)| {
        let (repository, rest) = repository_in(url(&text[at..]))?;
        let steps = [
            "/-",
            "/blob",
            "/tree",
            "/raw",
            "/src",
            "/branch",
            "/refs/heads",
        ];
        let rest = steps
            .iter()
            .fold(rest, |rest, step| rest.strip_prefix(step).unwrap_or(rest));
        let mut branches = ["/main", "/master", "/HEAD", "/trunk", "/develop"].iter();
        let path = branches.find_map(|branch| {
            rest.strip_prefix(branch)
                .filter(|path| path.starts_with('/'))
        })?;
        Some((repository, span_in(text, path)))
    })
}

pub fn is_own(change: &Change, repository: &str) -> Result<bool> {
    let known = &change.now.project()?.repositories;
    if known.iter().any(|own| own.eq_ignore_ascii_case(repository)) {
        return Ok(true);
    }
    // Any project has a README.md. Few share several files in folders.
    let (mut here, mut elsewhere) = (Vec::new(), 0);
    for page in change.now.pages_with(repository)? {
        for (_, span) in forge_urls(&page.text).filter(|(other, _)| *other == repository) {
            let path = split(&page.text[span]).0.trim_matches('/');
            if !resolve::exists(change.base, path)? {
                elsewhere += 1;
            } else if !super::paths::is_conventional(path)
                && path.contains('/')
                && !here.contains(&path)
            {
                here.push(path);
            }
        }
    }
    Ok(here.len() > elsewhere && (known.is_empty() || here.len() > 2))
}

/// Each URL of a page of the project's site: the span from the `/` after the host, and the route
/// without the steps that only choose a language or the newest version.
pub fn site_urls<'t>(project: &Project, text: &'t str) -> Vec<(Range<usize>, &'t str)> {
    let urls = text.match_indices("://").filter_map(|(at, sign)| {
        let url = url(&text[at + sign.len()..]);
        let (host, path) = url.split_at(url.find('/')?);
        let mut route = split(path).0.trim_matches('/');
        let mut is_own = project.owns_host(host) && !host.ends_with(".github.io");
        while let Some((step, rest)) = route.split_once('/')
            && (project.is_called(step)
                || words::has(step, "en latest stable docs") && !step.contains(['-', '_', '.']))
        {
            is_own |= project.is_called(step)
                && (host.ends_with(".github.io") || host.starts_with("docs."));
            route = rest;
        }
        let route = route.trim_end_matches(".html").trim_end_matches("/index");
        (is_own && !route.is_empty()).then(|| (span_in(text, path), route))
    });
    urls.collect()
}

/// The folder from which a site would serve the page at `path` as `route`.
pub fn site_root<'p>(path: &'p str, route: &str) -> Option<&'p str> {
    let page = path.rsplit_once('.')?.0;
    let page = ["/index", "/_index", "/README"]
        .iter()
        .fold(page, |page, end| page.trim_end_matches(end));
    page.strip_suffix(route)?.strip_suffix('/')
}

/// The page that the base served as `route`, if the change touched it and kept the site.
pub fn changed_page(change: &Change, route: &str) -> Result<Option<Str>> {
    for file in change.files.iter().filter(|file| file.before.is_some()) {
        if let Some(root) = site_root(&file.path, route)
            && words::has(
                scope::file_name(root),
                "doc docs documentation content src source pages en",
            )
            && Purpose::of(&file.path) == Purpose::Document
            && change
                .now
                .pages()?
                .iter()
                .any(|page| scope::is_under(&page.path, root))
        {
            return Ok(Some(file.path.clone()));
        }
    }
    Ok(None)
}
