//! FACT-020: a set of siblings gained or lost one, and a list that named nearly all of them did not.

mod members;

use std::ops::Range;

use foldhash::HashSet;

use super::change::Change;
use super::filter::Query;
use super::page::{self, Page};
use super::scope::Purpose;
use super::stale::{Kind, Stale};
use super::{scope, words};
use crate::{Result, Str};
use members::Member;

/// Fewer names than this are together by chance.
const FEWEST: usize = 4;

pub fn find(change: &Change) -> Result<Vec<Stale>> {
    let members = members::of(change)?;
    let (mut found, mut reported) = (Vec::new(), HashSet::default());
    for member in &members {
        let queries = |name: &Str| {
            words::spellings(name)
                .iter()
                .map(|it| Query::new(it))
                .collect::<Vec<_>>()
        };
        let siblings: Vec<_> = member.siblings.iter().map(queries).collect();
        let own = queries(&member.name);
        // A page may lack a fifth of the siblings, so it has one of any more than that.
        let telling = member.siblings.iter().take(siblings.len() / 5 + 1);
        let telling = Vec::from_iter(telling.flat_map(queries));
        for page in change.now.pages_with_any(Purpose::Document, &telling)? {
            let has = |queries: &Vec<Query>| queries.iter().any(|query| page.may_have(query));
            let mut lacking = siblings.iter().filter(|queries| !has(queries));
            if lacking.nth(siblings.len() / 5).is_none()
                && (member.is_new || has(&own))
                && !is_translation(change, page)?
            {
                // A schema and the code that it is made from gain the same member.
                found.extend(
                    check(change, page, member)?
                        .filter(|_| reported.insert((&page.path, words::folded(&member.name)))),
                );
            }
        }
    }
    Ok(found)
}

/// A translation is always a little behind, and gets a new item from its original.
fn is_translation(change: &Change, page: &Page) -> Result<bool> {
    let originals = Vec::from_iter(scope::originals(&page.path).map(Str::from));
    Ok(!change
        .now
        .pages_at(Purpose::Document, &originals)?
        .is_empty())
}

fn check(change: &Change, page: &Page, member: &Member) -> Result<Option<Stale>> {
    let own = words::folded(&member.name);
    if member.is_new
        && words::spellings(&member.name)
            .iter()
            .any(|name| page.mentions(name).next().is_some())
        && words::is_distinctive(&member.name)
    {
        return Ok(None);
    }
    let siblings: Vec<_> = member
        .siblings
        .iter()
        .map(|name| words::folded(name))
        .collect();
    for list in page.lists() {
        let place = |name: &Str| {
            list.iter()
                .find(|item| item.name == *name)
                .map(|item| item.span.clone())
        };
        let listed = siblings.iter().filter_map(place).count();
        // A short sample sets the few options that it needs.
        let fewest = if page.block_at(list[0].span.start).is_some() && !member.is_file {
            2 * FEWEST
        } else {
            FEWEST
        };
        if listed < fewest || listed * 10 < siblings.len() * 9 || listed * 10 < list.len() * 8 {
            continue;
        }
        // A directory of providers is not a table of providers: it has helpers too.
        let extension = scope::file_name(&member.cause.path)
            .split_once('.')
            .map(|it| it.1);
        let is_path = |item: &&page::Item| {
            let line = &page.text[page.line_at(item.span.start)];
            let name = &page.text[item.span.clone()];
            match extension {
                Some(extension) => line.contains(&format!("{name}.{extension}")),
                None => line.contains(&format!("/{name})")) || line.contains(&format!("{name}/")),
            }
        };
        if member.is_file && list.iter().filter(is_path).count() * 2 < list.len() {
            continue;
        }
        let whole = list[0].span.start..page.line_at(list[list.len() - 1].span.end).end;
        let (kind, span) = if member.is_new {
            if words::folded(&page.text[whole.clone()]).contains(&*own)
                || member.name.contains('.') && !member.is_file
                || is_partial(page, &whole)
                || was_revised(change, page, list)?
                || was_placed(change, page, member, listed)?
                || was_known(change, member)?
            {
                return Ok(None);
            }
            // Where the new item would go.
            let before = match list.is_sorted_by_key(|item| &item.name) {
                true => list
                    .iter()
                    .rfind(|item| item.name < own)
                    .map(|item| item.span.clone()),
                false => siblings[..member.position].iter().rev().find_map(place),
            };
            (
                Kind::ListLacks {
                    item: member.name.clone(),
                    listed,
                },
                before.unwrap_or(list[0].span.clone()),
            )
        } else {
            let Some(span) = place(&own) else { continue };
            (
                Kind::ListKeeps {
                    item: member.name.clone(),
                },
                span,
            )
        };
        let is_current = if member.is_new {
            !page.is_in_past_section(span.start)
        } else {
            !page.tells_of_the_past(span.start)
        };
        if is_current && change.was_said(page, &span)? {
            return Ok(Some(page.stale(span, kind, Some(member.cause.clone()))));
        }
    }
    Ok(None)
}

/// Whether the list has gained other items, so that someone has chosen what it holds.
fn was_revised(change: &Change, page: &Page, list: &[page::Item]) -> Result<bool> {
    for item in list {
        if !change.was_said(page, &item.span)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the change wrote of the new member somewhere else, and so has chosen its place. Only a
/// long list on another page is still likely to have been forgotten.
fn was_placed(change: &Change, page: &Page, member: &Member, listed: usize) -> Result<bool> {
    let spellings = words::spellings(member.name.trim_start_matches('-'));
    let count =
        |page: &Page| -> usize { spellings.iter().map(|it| page.mentions(it).count()).sum() };
    for other in change.pages(Purpose::Document)? {
        if (other.path == page.path || listed < 2 * FEWEST)
            && count(other) > change.earlier(other)?.map_or(0, |old| count(&old))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a file that did not change has the member, so that a schema, say, has only caught up.
fn was_known(change: &Change, member: &Member) -> Result<bool> {
    let name = &*member.name;
    let has = |path: &str, text: &str| change.file(path).is_none() && page::has_word(text, name);
    Ok(words::is_distinctive(name) && !member.is_file && change.now.any_code(name, has)?)
}

/// Whether the list says that it gives only some.
fn is_partial(page: &Page, list: &Range<usize>) -> bool {
    let above = page.text[..page.line_at(list.start).start]
        .lines()
        .rev()
        .find(|line| line.contains(char::is_alphabetic));
    let (above, last) = (
        above.unwrap_or_default(),
        &page.text[page.line_at(list.end)],
    );
    let first = &page.text[page.line_at(list.start).start..list.start];
    [above, first].iter().any(|text| {
        words::has(text, "example examples such some including common key main")
            || text.contains("e.g.")
    }) || last.contains("etc")
        || last.contains("...")
        || last.contains("and more")
}
