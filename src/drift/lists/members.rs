//! The sets of siblings that gained or lost one: declarations, lines of a block, and files.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use super::FEWEST;
use crate::drift::change::{Change, Edit, Lines};
use crate::drift::names::declared;
use crate::drift::scope::{self, Purpose};
use crate::drift::stale::{Cause, Noun};
use crate::drift::tokens::{self, Token};
use crate::drift::{page, words};
use crate::filetype::{FileType, Language};
use crate::{Result, Str};

/// In a file that gained more lines than this, the diff no longer shows what joined what.
const REWRITTEN: usize = 1000;

/// One member that came or went, and the others, in the source's order.
pub struct Member {
    pub name: Str,
    pub is_new: bool,
    pub is_file: bool,
    pub siblings: Vec<Str>,
    /// How many of the siblings come before it.
    pub position: usize,
    pub cause: Cause,
}

pub fn of(change: &Change) -> Result<Vec<Member>> {
    let mut members = files(change)?;
    for edit in change.sources() {
        let is_edited = !edit.old.text.is_empty() && !edit.new.text.is_empty();
        if is_edited
            && !scope::is_generated(&edit.new.text)
            && edit.added().nth(REWRITTEN).is_none()
        {
            members.extend(in_code(edit, true));
            members.extend(in_code(edit, false));
            members.extend(declarations(change, edit));
        }
    }
    members.retain(|member| member.siblings.len() >= FEWEST);
    Ok(members)
}

impl Member {
    /// `all` are the names of the set in order, with this one, and `is_shared` tells those that both
    /// sides have.
    fn among(
        name: &str,
        all: &[&str],
        is_shared: impl Fn(&str) -> bool,
        is_new: bool,
        edit: &Edit,
        line: usize,
    ) -> Self {
        let before = all.iter().take_while(|other| **other != name);
        let mut seen = HashSet::default();
        let siblings = all
            .iter()
            .filter(|other| is_shared(other) && seen.insert(**other));
        let siblings: Vec<_> = siblings.map(|it| Str::from(*it)).collect();
        Self {
            name: name.into(),
            is_new,
            is_file: false,
            position: before
                .filter(|other| is_shared(other))
                .count()
                .min(siblings.len()),
            siblings,
            cause: match is_new {
                true => Cause::line(&edit.path, line),
                false => Cause::file(&edit.path),
            },
        }
    }
}

/// New flags, subcommands, variables and targets, whose siblings may stand anywhere in their file.
fn declarations(change: &Change, edit: &Edit) -> Vec<Member> {
    if edit.kind().keys.is_some() {
        return Vec::new();
    }
    let [old, mut new] = declared::on_both_sides(change, edit);
    new.retain(|(name, noun, line)| {
        matches!(
            noun,
            Noun::Flag | Noun::Subcommand | Noun::Variable | Noun::MakeTarget
        ) && !old.iter().any(|it| it.0 == *name)
            && !is_hidden(&edit.new, *line)
    });
    if new.is_empty() {
        return Vec::new();
    }
    let all = declared::in_file(&edit.path, &edit.new);
    let is_changed = |line: usize| edit.hunks.iter().any(|hunk| hunk.new.contains(&line));
    new.retain(|(name, ..)| all.iter().all(|it| it.0 != *name || is_changed(it.2)));
    let member = |(name, noun, line): &declared::Declared| {
        let alike: Vec<_> = all
            .iter()
            .filter(|it| it.1 == *noun)
            .map(|it| &*it.0)
            .collect();
        let is_shared = |other: &str| !new.iter().any(|it| it.0 == other);
        Member::among(name, &alike, is_shared, true, edit, *line)
    };
    new.iter().map(member).collect()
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
            members.push(Member::among(name, all, is_shared, is_new, edit, index));
        };
        let row = row(&tokens);
        if row.len() > FEWEST {
            row.iter()
                .filter(|name| !is_shared(name))
                .for_each(|name| add(name, &row));
        } else if let Some((shape, name)) = entry(&tokens, kind)
            // In a long diff, a new function's lines can pass for additions to its neighbour.
            && lines.parents(index).next().is_none_or(|parent| !is_changed.contains(&parent) && !is_command(lines, parent))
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

/// Whether the line opens a function whose options its decorators declare, and not its parameters.
fn is_command(lines: &Lines, index: usize) -> bool {
    let above = lines.span(index.saturating_sub(12)..index);
    lines.get(index).starts_with("def ")
        && above
            .rsplit("\n\n")
            .next()
            .is_some_and(|it| it.contains(".option("))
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
            .take_while(|token| !matches!(token, Token::Sign("]" | ")")))
            .filter_map(|token| token.name())
            .collect(),
        None => tokens::strings(tokens)
            .filter(|text| tokens::is_name(text))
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
