//! FACT-020: a set of siblings gained or lost one, and a list that named nearly all of them did not.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use super::change::{Change, Edit, Lines};
use super::filter::Query;
use super::page::{self, Page};
use super::scope::{self, Purpose};
use super::stale::{Cause, Kind, Stale};
use super::tokens::{self, Token};
use super::words;
use crate::filetype::{FileType, Language};
use crate::{Result, Str};

/// Fewer names than this are together by chance.
const FEWEST: usize = 4;

/// In a file that gained more lines than this, the diff no longer shows what joined what.
const REWRITTEN: usize = 1000;

/// One member that came or went, and the others, in the source's order.
struct Member {
    name: Str,
    is_new: bool,
    is_file: bool,
    siblings: Vec<Str>,
    /// How many of the siblings come before it.
    position: usize,
    cause: Cause,
}

pub fn find(change: &Change) -> Result<Vec<Stale>> {
    let mut members = files(change)?;
    for edit in change
        .sources()
        .filter(|edit| !edit.old.text.is_empty() && !edit.new.text.is_empty())
    {
        if !scope::is_generated(&edit.new.text) && edit.added().nth(REWRITTEN).is_none() {
            members.extend(in_code(edit, true));
            members.extend(in_code(edit, false));
        }
    }
    if members.iter().all(|member| member.siblings.len() < FEWEST) {
        return Ok(Vec::new());
    }
    let pages = originals(change.now.pages()?);
    let (mut found, mut reported) = (Vec::new(), HashSet::default());
    for member in members
        .iter()
        .filter(|member| member.siblings.len() >= FEWEST)
    {
        let queries = |name: &Str| {
            words::spellings(name)
                .iter()
                .map(|it| Query::new(it))
                .collect::<Vec<_>>()
        };
        let siblings: Vec<_> = member.siblings.iter().map(queries).collect();
        let own = queries(&member.name);
        for page in pages.iter().copied() {
            let has = |queries: &Vec<Query>| queries.iter().any(|query| page.may_have(query));
            let mut lacking = siblings.iter().filter(|queries| !has(queries));
            if lacking.nth(siblings.len() / 5).is_none() && (member.is_new || has(&own)) {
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
fn originals(pages: &[Page]) -> Vec<&Page> {
    let paths: HashSet<_> = pages.iter().map(|page| &*page.path).collect();
    let is_original =
        |page: &&Page| !scope::originals(&page.path).any(|path| paths.contains(&*path));
    pages.iter().filter(is_original).collect()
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
        let is_path = |item: &&page::Item| {
            let (line, name) = (
                &page.text[page.line_at(item.span.start)],
                &page.text[item.span.clone()],
            );
            line.contains(&format!("/{name}")) && line.contains("](")
                || line.contains(&format!("{name}/"))
                || line.contains(&format!("{name}."))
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

/// The names on the added lines that the old file lacks, or the other way round.
fn in_code(edit: &Edit, is_new: bool) -> Vec<Member> {
    let (lines, other) = if is_new {
        (&edit.new, &edit.old)
    } else {
        (&edit.old, &edit.new)
    };
    let changed: Vec<_> = if is_new {
        edit.added().collect()
    } else {
        edit.removed().collect()
    };
    let (kind, mut members) = (edit.kind(), Vec::new());
    let known = OnceCell::new();
    let is_shared = |name: &str| {
        let is_separator = |c: char| !c.is_alphanumeric() && c != '_' && c != '-';
        let known = known.get_or_init(|| other.text.split(is_separator).collect::<HashSet<_>>());
        if name.contains('.') {
            other.text.contains(name)
        } else {
            known.contains(name)
        }
    };
    let is_changed: HashSet<_> = changed.iter().map(|it| it.0).collect();
    for (index, line) in changed {
        let tokens = tokens::of(line, kind);
        let mut add = |name: &str, all: &[&str]| {
            let position = all
                .iter()
                .take_while(|other| **other != name)
                .filter(|other| is_shared(other))
                .count();
            let mut seen = HashSet::default();
            let siblings = all
                .iter()
                .filter(|other| seen.insert(**other) && is_shared(other))
                .map(|it| Str::from(*it))
                .collect();
            let cause = if is_new {
                Cause::line(&edit.path, index)
            } else {
                Cause::file(&edit.path)
            };
            members.push(Member {
                name: name.into(),
                is_new,
                is_file: false,
                siblings,
                position,
                cause,
            });
        };
        let row = row(&tokens);
        if row.len() > FEWEST {
            row.iter()
                .filter(|name| !is_shared(name))
                .for_each(|name| add(name, &row));
        } else if let Some((shape, name)) = entry(&tokens, kind)
            // In a long diff, a new function's lines can pass for additions to its neighbour.
            && lines.parents(index).next().is_none_or(|parent| !is_changed.contains(&parent))
            && !is_shared(name)
            && let block = block_of(lines, index)
            // All the members of a new block are new.
            && block.clone().filter(|at| !is_changed.contains(at)).nth(FEWEST).is_some()
            && !is_hidden(lines, index)
        {
            let level = block.filter(|at| page::indent(lines.get(*at)) == page::indent(line));
            let entries = level.filter_map(|at| entry(&tokens::of(lines.get(at), kind), kind));
            add(
                name,
                &entries
                    .filter(|(other, _)| *other == shape)
                    .map(|it| it.1)
                    .collect::<Vec<_>>(),
            );
        }
    }
    members
}

/// The lines around `index` that are indented at least as far.
fn block_of(lines: &Lines, index: usize) -> Range<usize> {
    /// Nobody keeps a list of more by hand.
    const REACH: usize = 600;
    let depth = page::indent(lines.get(index));
    let is_outside = |at: &usize| {
        !lines.get(*at).is_empty() && page::indent(lines.get(*at)) < depth
            || depth == 0 && lines.get(*at).starts_with('[')
    };
    let (first, last) = (index.saturating_sub(REACH), lines.len().min(index + REACH));
    (first..index).rfind(is_outside).map_or(first, |at| at + 1)
        ..(index..last).find(is_outside).unwrap_or(last)
}

/// Whether the member is marked as not meant for users.
fn is_hidden(lines: &Lines, index: usize) -> bool {
    words::has(
        lines.span(index.saturating_sub(2)..index + 2),
        "hidden hide internal experimental deprecated",
    )
}

/// The name that a line adds to its block, and what stands before the name, which siblings share.
fn entry<'a>(tokens: &[Token<'a>], kind: FileType) -> Option<(String, &'a str)> {
    let is_opener = |token: &Token| matches!(token, Token::Sign("=" | ":" | ":=" | "=>"));
    let call = tokens.iter().take_while(|token| {
        !is_opener(token) || tokens.contains(&Token::Sign("(")) && *token != &Token::Sign(":")
    });
    let quoted = call
        .filter(
            |token| matches!(token, Token::Quoted(text) if text.trim_start_matches('-').len() > 1),
        )
        .find_map(|token| token.name());
    let name = quoted.or_else(|| tokens::lead(tokens))?;
    let before = tokens
        .iter()
        .take_while(|token| token.text().as_ptr() != name.as_ptr());
    let shape: String = match quoted {
        // Calls that declare options differ in their type and their variable.
        Some(_) => before
            .take(1)
            .map(|token| token.text())
            .chain(["\""])
            .collect(),
        None => before
            .map(|token| token.text())
            .filter(|word| *word != "async")
            .collect(),
    };
    // A module has helpers and errors beside what it offers.
    let is_private = name.starts_with('_')
        || shape == "class"
        || words::has(&shape, "private protected crate let import use from")
        || words::has(name, "legacy")
        || quoted.is_none()
            && kind.language == Some(Language::Go)
            && name.starts_with(char::is_lowercase);
    (!is_private && name.len() > 1).then_some((shape, name))
}

/// The names of a list that is written on one line.
fn row<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    match tokens.iter().position(|token| *token == Token::Sign("%")) {
        // Ruby's `%w[a b c]`.
        Some(at) => tokens
            .iter()
            .skip(at + 2)
            .filter_map(|token| token.name())
            .collect(),
        None => tokens
            .iter()
            .filter(|token| matches!(token, Token::Quoted(_)))
            .filter_map(|token| token.name())
            .collect(),
    }
}

/// The files and directories that came to, or went from, a directory that has others.
fn files(change: &Change) -> Result<Vec<Member>> {
    let mut entries = BTreeMap::new();
    for (files, is_new, other) in [
        (change.added(), true, change.base),
        (change.removed(), false, change.now.snapshot),
    ] {
        for (path, _) in files
            .iter()
            .filter(|(path, _)| Purpose::of(path) != Purpose::Unrelated && path.contains('/'))
        {
            let mut entry = &**path;
            for folder in scope::folders_above(path) {
                if other.has_folder(folder)? {
                    break;
                }
                entry = folder;
            }
            entries.insert(entry, (is_new, entry != path));
        }
    }
    let mut members = Vec::new();
    for (entry, (is_new, is_folder)) in entries {
        let (folder, file) = (scope::folder_of(entry), scope::file_name(entry));
        let split = |name: &'_ str| -> (Str, Str) {
            let (stem, extension) = name
                .split_once('.')
                .filter(|_| !is_folder)
                .unwrap_or((name, ""));
            (stem.into(), extension.into())
        };
        let (name, extension) = split(file);
        let is_member = |stem: &str| {
            !stem.starts_with(['_', '.'])
                && !stem.ends_with("_test")
                && !["", "index", "mod", "README"].contains(&stem)
        };
        let Some(tree) = change
            .base
            .tree(folder)?
            .filter(|_| is_member(&name) && !folder.is_empty())
        else {
            continue;
        };
        let tree = change.base.repo.tree(tree)?;
        let alike = tree
            .entries()
            .filter(|(_, node)| node.is_tree() == is_folder)
            .map(|(other, _)| split(&String::from_utf8_lossy(other)));
        let siblings: Vec<_> = alike
            .filter(|(stem, own)| *own == extension && *stem != name && is_member(stem))
            .map(|it| it.0)
            .collect();
        let position = siblings.partition_point(|other| *other < name);
        members.push(Member {
            name,
            is_new,
            is_file: true,
            siblings,
            position,
            cause: Cause::file(entry),
        });
    }
    Ok(members)
}
