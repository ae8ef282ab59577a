//! Links, images, includes, labels, and URLs of the project's own files on its forge.

use std::ops::Range;
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::resolve::{self, Target};
use crate::drift::change::Change;
use crate::drift::page::{LinkKind, Page, span_in};
use crate::drift::project::{FORGES, repository_in};
use crate::drift::scope::{self, Purpose};
use crate::drift::stale::{Cause, Kind, Stale};
use crate::{Result, Str};

pub fn check(change: &Change, page: &Page, found: &mut Vec<Stale>) -> Result<()> {
    for link in &page.outline().links {
        let written = &page.text[link.span.clone()];
        found.extend(match link.kind {
            LinkKind::Label => label(change, page, link.span.clone())?,
            LinkKind::Address if written.contains([':', '{']) || written.starts_with("//") => None,
            LinkKind::Address => address(change, page, link.span.clone())?,
        });
    }
    for (repository, span) in forge_urls(&page.text) {
        if let Some(stale) = address(change, page, span)?
            && is_own(change, repository)?
        {
            found.push(stale);
        }
    }
    Ok(())
}

/// Each URL of a file on a repository's main branch: the repository, and the path from its `/`.
fn forge_urls(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let starts = FORGES.iter().flat_map(|forge| text.match_indices(forge));
    starts.filter_map(|(at, _)| {
        let url = text[at..]
            .split(|c: char| c.is_whitespace() || "\"'`()<>[]|\\".contains(c))
            .next()?;
        let (repository, rest) = repository_in(url.trim_end_matches(['.', ',', ';', ':', '*']))?;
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

fn is_own(change: &Change, repository: &str) -> Result<bool> {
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

/// The path, without any query, and the anchor.
fn split(written: &str) -> (&str, &str) {
    let (path, anchor) = written.split_once('#').unwrap_or((written, ""));
    (path.split('?').next().unwrap_or(path), anchor)
}

/// A link that works in the base, from the page `from`.
struct Former {
    from: Str,
    target: Target,
}

fn address(change: &Change, page: &Page, span: Range<usize>) -> Result<Option<Stale>> {
    let (written_path, anchor) = split(&page.text[span.clone()]);
    let [path, anchor] =
        [written_path, anchor].map(|part| percent_decode_str(part).decode_utf8_lossy());
    let now = resolve::resolve(change.now.snapshot, &page.path, &path)?;
    let now_page = match &now {
        Some(_) if anchor.is_empty() => return Ok(None),
        Some(target) => match change.now.page(&target.path)? {
            Some(target) if !target.outline().has_anchor(&anchor) => Some(target),
            _ => return Ok(None),
        },
        None => None,
    };
    let Some(former) = former(change, page, &span, &path, now_page.map(|_| &*anchor))? else {
        return Ok(None);
    };
    let old = &former.target.path;
    if let Some(target) = now_page {
        let moved_to = page_that_gained(change, &anchor)?;
        // A page that includes another shows its headings too.
        let is_included = moved_to.as_ref().is_some_and(|other| {
            let mut lines = target
                .text
                .lines()
                .filter(|line| line.contains(scope::file_name(other)));
            lines.any(|line| {
                ["include", "--8<--", "import "]
                    .iter()
                    .any(|sign| line.contains(sign))
            })
        });
        let kind = Kind::AnchorGone {
            anchor: (&*anchor).into(),
            moved_to,
        };
        return Ok((!is_included).then(|| page.stale(span, kind, Some(Cause::file(&target.path)))));
    }
    let (kind, new) = if resolve::exists(change.now.snapshot, old)? {
        (
            Kind::LinkMoved {
                from: former.from,
                target: old.clone(),
            },
            Some(old.clone()),
        )
    } else {
        if resolve::is_still_served(change, old)?
            || !former.target.is_literal && is_redirected(change, &path)?
        {
            return Ok(None);
        }
        let moved = resolve::destination(change, old)?;
        let kind = Kind::PathGone {
            path: old.clone(),
            moved_to: moved.clone().map(|it| it.0),
        };
        (
            kind,
            moved.filter(|(_, is_certain)| *is_certain).map(|it| it.0),
        )
    };
    let cause = matches!(kind, Kind::PathGone { .. }).then(|| Cause::file(old));
    let mut stale = page.stale(span.clone(), kind, cause);
    if let Some(new) = new.filter(|_| former.target.is_literal)
        && (anchor.is_empty()
            || change
                .now
                .page(&new)?
                .is_some_and(|it| it.outline().has_anchor(&anchor)))
    {
        let rest = &page.text[span.start + written_path.len()..span.end];
        stale.replacement = rewritten(&page.path, written_path, &new).map(|path| path + rest);
    }
    Ok(Some(stale))
}

/// `new` in the style of the path that was `written`, unless it would need escapes.
fn rewritten(from: &str, written: &str, new: &str) -> Option<String> {
    let mut path = match written.starts_with('/') {
        true => format!("/{new}"),
        false => resolve::relative(scope::folder_of(from), new),
    };
    if written.starts_with("./") && !path.starts_with("../") {
        path.insert_str(0, "./");
    }
    if written.ends_with('/') {
        path.push('/');
    }
    super::paths::is_plain(&path).then_some(path)
}

/// How the link worked in the base: from this page, or from the one that its line was moved out of.
fn former(
    change: &Change,
    page: &Page,
    span: &Range<usize>,
    path: &str,
    anchor: Option<&str>,
) -> Result<Option<Former>> {
    let works_from = |from: &str| -> Result<Option<Former>> {
        let Some(target) = resolve::resolve(change.base, from, path)? else {
            return Ok(None);
        };
        let had_anchor = match anchor {
            Some(anchor) => change
                .old_page(&target.path)?
                .is_some_and(|it| it.outline().has_anchor(anchor)),
            None => true,
        };
        Ok(had_anchor.then(|| Former {
            from: from.into(),
            target,
        }))
    };
    if let found @ Some(_) = works_from(&page.path)? {
        return Ok(found);
    }
    if change.file(&page.path).is_none() {
        return Ok(None);
    }
    let (written, line) = (
        &page.text[span.clone()],
        page.text[page.line_at(span.start)].trim(),
    );
    if let Some(old) = change
        .earlier(page)?
        .filter(|old| old.text.contains(written))
    {
        return works_from(&old.path);
    }
    for old in changed_pages(change)? {
        let has_left = || {
            Ok::<_, crate::Error>(
                change
                    .now
                    .page(&old.path)?
                    .is_none_or(|it| !it.text.contains(line)),
            )
        };
        if old.text.contains(line)
            && has_left()?
            && let found @ Some(_) = works_from(&old.path)?
        {
            return Ok(found);
        }
    }
    Ok(None)
}

/// The documents that the change edited or removed, as the base has them.
fn changed_pages(change: &Change) -> Result<Vec<Arc<Page>>> {
    let files = change
        .files
        .iter()
        .filter(|file| file.before.is_some() && Purpose::of(&file.path).is_document());
    files
        .filter_map(|file| change.old_page(&file.path).transpose())
        .collect()
}

fn page_that_gained(change: &Change, anchor: &str) -> Result<Option<Str>> {
    for page in change
        .now
        .pages()?
        .iter()
        .filter(|page| change.file(&page.path).is_some())
    {
        if page.outline().has_anchor(anchor)
            && !change
                .old_page(&page.path)?
                .is_some_and(|old| old.outline().has_anchor(anchor))
        {
            return Ok(Some(page.path.clone()));
        }
    }
    Ok(None)
}

/// Whether a site's settings, or a page's front matter, may keep an old route alive.
fn is_redirected(change: &Change, route: &str) -> Result<bool> {
    let name = scope::file_name(route.trim_end_matches('/').trim_end_matches(".html"));
    let mut edits = change
        .edits
        .iter()
        .filter(|edit| edit.path.contains("redirect") || edit.new.text.contains("edirect"));
    let mut front_matter = change
        .now
        .pages_with(name)?
        .into_iter()
        .filter_map(|page| page.text.strip_prefix("---")?.split_once("\n---"));
    Ok(edits.any(|edit| edit.new.text.contains(name))
        || front_matter.any(|(keys, _)| {
            keys.contains(name)
                && ["slug", "alias", "redirect", "permalink", "id:", "url:"]
                    .iter()
                    .any(|key| keys.contains(key))
        }))
}

fn label(change: &Change, page: &Page, span: Range<usize>) -> Result<Option<Stale>> {
    let label = &page.text[span.clone()];
    let defines = |page: &Page| {
        page.outline()
            .labels
            .iter()
            .any(|own| own.eq_ignore_ascii_case(label))
    };
    let query = crate::drift::filter::Query::new(label);
    for page in change
        .now
        .pages()?
        .iter()
        .chain(change.now.past_pages()?)
        .filter(|page| page.may_have(&query))
    {
        // Sphinx can make a label of each heading.
        if defines(page)
            || page
                .outline()
                .headings
                .iter()
                .any(|it| it.text.eq_ignore_ascii_case(label))
        {
            return Ok(None);
        }
    }
    let Some(old) = changed_pages(change)?
        .into_iter()
        .find(|old| old.may_have(&query) && defines(old))
    else {
        return Ok(None);
    };
    // A docstring can hold a label too.
    if change.added_code().contains(&format!("_{label}:")) {
        return Ok(None);
    }
    Ok(Some(page.stale(
        span,
        Kind::LabelGone {
            label: label.into(),
        },
        Some(Cause::file(&old.path)),
    )))
}
