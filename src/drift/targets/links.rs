//! Links, images, includes, labels, and URLs of the project's own files on its forge.

use std::ops::Range;
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::resolve::{self, Target};
use super::urls;
use crate::drift::change::Change;
use crate::drift::filter::Query;
use crate::drift::page::{LinkKind, Page};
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
    for (repository, span) in urls::forge_urls(&page.text) {
        if let Some(stale) = address(change, page, span)?
            && urls::is_own(change, repository)?
        {
            found.push(stale);
        }
    }
    // A changelog's URLs are of sites long since rearranged, of which the files tell nothing.
    if Purpose::of(&page.path) == Purpose::Document && page.text.contains("://") {
        for (span, route) in urls::site_urls(change.now.project()?, &page.text) {
            found.extend(site_page(change, page, span, route)?);
        }
    }
    Ok(())
}

fn site_page(
    change: &Change,
    page: &Page,
    span: Range<usize>,
    route: &str,
) -> Result<Option<Stale>> {
    let Some(old) = urls::changed_page(change, route)? else {
        return Ok(None);
    };
    let anchor = percent_decode_str(split(&page.text[span.clone()]).1).decode_utf8_lossy();
    // The site may serve the route from a released version's copy, or from a page in another format.
    let pages = change
        .now
        .pages()?
        .iter()
        .chain(change.now.all_pages(Purpose::PastDocument)?);
    let served: Vec<_> = pages
        .filter(|it| urls::site_root(&it.path, route).is_some())
        .collect();
    let has_anchor = |page: &Page| anchor.is_empty() || page.outline().has_anchor(&anchor);
    if served.iter().any(|it| has_anchor(it)) {
        return Ok(None);
    }
    if let Some(target) = served.iter().find(|it| it.path == old) {
        return match change.old_page(&old)?.is_some_and(|it| has_anchor(&it)) {
            true => anchor_gone(change, page, span, &anchor, target),
            false => Ok(None),
        };
    }
    if !served.is_empty() || is_redirected(change, route)? {
        return Ok(None);
    }
    Ok(resolve::path_gone(change, page, span, &old)?.map(|it| it.0))
}

fn anchor_gone(
    change: &Change,
    page: &Page,
    span: Range<usize>,
    anchor: &str,
    target: &Page,
) -> Result<Option<Stale>> {
    if redirects(change, &format!("#{anchor}")) {
        return Ok(None);
    }
    let moved_to = page_that_gained(change, anchor)?;
    // A page that includes another shows its headings too.
    let includes = |line: &str| {
        ["include", "--8<--", "import "]
            .iter()
            .any(|sign| line.contains(sign))
    };
    let is_included = moved_to.as_ref().is_some_and(|other| {
        let mut lines = target.text.lines();
        lines.any(|line| line.contains(scope::file_name(other)) && includes(line))
    });
    let kind = Kind::AnchorGone {
        anchor: anchor.into(),
        moved_to,
    };
    Ok((!is_included).then(|| page.stale(span, kind, Some(Cause::file(&target.path)))))
}

/// The path, without any query, and the anchor.
pub fn split(written: &str) -> (&str, &str) {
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
        return anchor_gone(change, page, span, &anchor, target);
    }
    let gone = if resolve::exists(change.now.snapshot, old)? {
        // A symbolic link serves the page from where it was.
        if change
            .now
            .snapshot
            .get(&former.from)?
            .is_some_and(|node| !node.is_file())
        {
            return Ok(None);
        }
        let kind = Kind::LinkMoved {
            from: former.from,
            target: old.clone(),
        };
        Some((page.stale(span.clone(), kind, None), Some(old.clone())))
    } else if !former.target.is_literal && is_redirected(change, &path)? {
        None
    } else {
        resolve::path_gone(change, page, span.clone(), old)?
    };
    let Some((mut stale, new)) = gone else {
        return Ok(None);
    };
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
    for page in change.pages(Purpose::Document)? {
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

/// Whether a changed file that sets up redirects has `name`.
fn redirects(change: &Change, name: &str) -> bool {
    change.edits.iter().any(|edit| {
        (edit.path.contains("redirect") || edit.new.text.contains("edirect"))
            && edit.new.text.contains(name)
    })
}

/// Whether a site's settings, or a page's front matter, may keep an old route alive.
fn is_redirected(change: &Change, route: &str) -> Result<bool> {
    let name = scope::file_name(route.trim_end_matches('/').trim_end_matches(".html"));
    let mut front_matter = change
        .now
        .pages_with(name)?
        .into_iter()
        .filter_map(|page| page.text.strip_prefix("---")?.split_once("\n---"));
    Ok(redirects(change, name)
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
    let query = [Query::new(label)];
    let pages_with = |purpose| change.now.pages_with_any(purpose, &query);
    for page in [
        pages_with(Purpose::Document)?,
        pages_with(Purpose::PastDocument)?,
    ]
    .concat()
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
        .find(|old| old.may_have(&query[0]) && defines(old))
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
