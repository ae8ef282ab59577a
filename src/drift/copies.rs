//! FACT-019: a document copies lines of code, or a message, that the change edited.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::change::{Change, Edit};
use super::page::{self, Page};
use super::scope::{self, Purpose};
use super::stale::{Cause, Kind, Stale};
use super::tokens::{self, Token};
use super::words;
use crate::Result;

pub fn find(change: &Change) -> Result<Vec<Stale>> {
    let mut found = Vec::new();
    // What became of a removed file's text is for the rules on names and paths to say.
    for edit in change
        .edits
        .iter()
        .filter(|edit| !edit.new.text.is_empty() && edit.removed().next().is_some())
    {
        // A manifest moves on to the next snapshot, while a sample rightly keeps the release.
        if !super::project::is_manifest(&edit.path) {
            samples(change, edit, &mut found)?;
        }
        if edit.purpose == Purpose::Source {
            messages(change, edit, &mut found)?;
        }
    }
    Ok(found)
}

/// Only what a formatter leaves alone: no spaces, quotes, commas or semicolons.
fn essence(text: &str) -> String {
    text.chars()
        .filter(|c| !c.is_whitespace() && !"\"'`,;\\".contains(*c))
        .collect()
}

fn is_substantial(essence: &str) -> bool {
    essence.bytes().filter(u8::is_ascii_alphanumeric).count() >= 8
}

/// A line's essence without any comment after the code, which a sample often adds.
fn code_of(line: &str) -> String {
    let line = line.trim();
    essence([" // ", " # "].iter().fold(line, |line, opener| {
        line.split(opener).next().unwrap_or(line)
    }))
}

/// Blocks of code that are mostly one stretch of the old file, and have a line that it lost.
fn samples(change: &Change, edit: &Edit, found: &mut Vec<Stale>) -> Result<()> {
    let (mut lost, mut pages, mut new) = (HashMap::default(), Vec::<&Page>::new(), None);
    for (index, line) in edit.removed() {
        let code = code_of(line);
        // A sample that pins an older action, or sorts its imports otherwise, still works.
        if !is_substantial(&code)
            || line.contains("uses: ")
            || line.contains("import ")
            || tokens::of(line, edit.kind()).is_empty()
        {
            continue;
        }
        let quoting = change.now.pages_with(line)?;
        if !quoting.is_empty()
            && !new
                .get_or_insert_with(|| essence(&edit.new.text))
                .contains(&code)
        {
            lost.insert(code, index);
            pages.extend(quoting);
        }
    }
    pages.sort_by_key(|page| &page.path);
    pages.dedup_by_key(|page| &page.path);
    // Everyone's workflows and tool settings are alike.
    pages.retain(|page| edit.purpose != Purpose::Tooling || page.text.contains(&*edit.path));
    for page in pages {
        for block in page.outline().code.iter().filter(|code| code.is_block) {
            let lines = page::lines(&page.text[block.range.clone()])
                .map(|(_, line)| (line.trim(), code_of(line)));
            let lines: Vec<_> = lines
                .filter(|(line, code)| is_substantial(code) && !line.starts_with(['#', '/']))
                .collect();
            for (line, code) in &lines {
                let Some(&index) = lost.get(code) else {
                    continue;
                };
                let reach = lines.len() * 3 + 10;
                let stretch: HashSet<_> = edit
                    .old
                    .span(index.saturating_sub(reach)..index + reach)
                    .lines()
                    .map(code_of)
                    .collect();
                let shared: HashSet<_> = lines
                    .iter()
                    .map(|it| &it.1)
                    .filter(|code| stretch.contains(*code))
                    .collect();
                let distinct: HashSet<_> = lines.iter().map(|it| &it.1).collect();
                let span = page::span_in(&page.text, line);
                // A sample that differs from an example was adapted, and need not follow it, unless
                // the page gives that file as its source.
                let is_source = edit.purpose == Purpose::Source
                    || page.text.contains(scope::file_name(&edit.path));
                let others = if is_source { distinct.len() / 6 } else { 0 };
                if shared.len() >= 3
                    && distinct.len() - shared.len() <= others
                    && is_rewritten(change, edit, index)?
                    && !has_moved(change, edit, code)
                    && change.is_left_behind(page, &span)?
                {
                    // The whole block is to be copied again.
                    found.push(stale(page, span, edit, index));
                    break;
                }
            }
        }
    }
    Ok(())
}

/// Whether the line gave way to one with another value, or without a name that nothing has any more.
/// A sample stays right when its source gains something, drops what the sample shows, renames a
/// local, or does the same thing in another way.
fn is_rewritten(change: &Change, edit: &Edit, index: usize) -> Result<bool> {
    let Some(at) = successor(edit, index) else {
        return Ok(false);
    };
    // The line may have been wrapped.
    let new = edit.new.span(at..at + 3);
    let (old, kind) = (tokens::of(edit.old.get(index), edit.kind()), edit.kind());
    let new_tokens: Vec<_> = new
        .lines()
        .flat_map(|line| tokens::of(line, kind))
        .collect();
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let sign = |at: usize, signs: &str| matches!(old.get(at), Some(Token::Sign(sign)) if signs.contains(sign));
    // An example that now does the step in another way leaves its copy a working one.
    let dropped = old
        .iter()
        .filter(|it| !matches!(it, Token::Sign(_)) && !letters(new).contains(&letters(it.text())));
    if edit.purpose == Purpose::Example && dropped.count() > 1 {
        return Ok(false);
    }
    for (at, token) in old.iter().enumerate() {
        let is_lost = match *token {
            Token::Sign(_) => false,
            Token::Number(number) => !new_tokens
                .iter()
                .any(|it| digits(it.text()) == digits(number)),
            Token::Quoted(text) => !letters(new).contains(&letters(text)),
            Token::Word("true" | "false" | "True" | "False") => !new_tokens.contains(token),
            Token::Word(word) => {
                (sign(at + 1, "( = :") || sign(at.wrapping_sub(1), ". - = :"))
                    && !new_tokens.contains(token)
                    && (edit.purpose == Purpose::Source || !change.now.is_used(word)?)
            }
        };
        if is_lost {
            return Ok(true);
        }
    }
    Ok(false)
}

fn letters(text: &str) -> String {
    let text = text.replace("\\n", "");
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The new line that is most like the old one at `index`, among those that replaced it.
fn successor(edit: &Edit, index: usize) -> Option<usize> {
    let (old, lines) = (edit.old.get(index).trim(), edit.replacing(index));
    let likeness =
        |at: &usize| (strsim::sorensen_dice(old, edit.new.get(*at).trim()) * 100.0) as u32;
    lines
        .clone()
        .take(200)
        .max_by_key(likeness)
        .filter(|at| likeness(at) >= if lines.len() == 1 { 25 } else { 50 })
}

/// Whether another file gained the text.
fn has_moved(change: &Change, from: &Edit, wanted: &str) -> bool {
    let mut others = change.edits.iter().filter(|edit| edit.path != from.path);
    others.any(|edit| {
        edit.added()
            .any(|(_, line)| line.len() >= wanted.len() && essence(line).contains(wanted))
    })
}

/// Sentences that the program prints, or gives as help, and that no source has any more.
fn messages(change: &Change, edit: &Edit, found: &mut Vec<Stale>) -> Result<()> {
    let (mut new, prints_comments) = (None, prints_comments(&edit.new.text));
    for (index, line) in edit.removed() {
        for (message, is_comment) in sentences(line, edit) {
            if is_comment && !prints_comments {
                continue;
            }
            let mut places = Vec::new();
            for page in change
                .now
                .pages_with(message)?
                .into_iter()
                .filter(|page| page.has_phrase(message))
            {
                let spans = crate::marker::occurrences(&page.text, message).into_iter();
                // Prose shares short phrases with code by chance, and long ones with its comments.
                let may_be_prose = !is_comment && message.split_whitespace().count() >= 8;
                places.extend(
                    spans
                        .filter(|span| may_be_prose || page.code_at(span.start).is_some())
                        .map(|span| (page, span)),
                );
            }
            if places.is_empty() {
                continue;
            }
            let placeholders = |line: &str| line.matches(['{', '%']).count();
            match successor(edit, index) {
                // The new placeholder may well be filled with the old words.
                Some(at) if placeholders(edit.new.get(at)) > placeholders(line) => continue,
                Some(_) => {}
                // A short text may have been a command, or may now be put together from parts.
                None if message.split_whitespace().count() < 6 => continue,
                // In quotes it is a sample's own string.
                None => places.retain(|(page, span)| {
                    page.code_at(span.start).is_some()
                        && !page.before(span.start).ends_with(['"', '\''])
                }),
            }
            let wanted = letters(message);
            if new
                .get_or_insert_with(|| letters(&edit.new.text))
                .contains(&wanted)
                || change
                    .now
                    .any_code(message, |_, text| letters(text).contains(&wanted))?
            {
                continue;
            }
            for (page, span) in places {
                if change.is_left_behind(page, &span)? {
                    found.push(stale(page, span, edit, index));
                }
            }
        }
    }
    Ok(())
}

/// Whether a library makes help text of the file's doc comments.
fn prints_comments(code: &str) -> bool {
    code.lines().map(str::trim_start).any(|line| {
        line.starts_with("#[derive(") && words::has(line, "parser args subcommand opt clap bpaf")
            || line.starts_with('@') && line.contains(".command(")
    })
}

/// The runs of words in a line's strings, between placeholders, and whether each is from a doc
/// comment.
fn sentences<'a>(line: &'a str, edit: &Edit) -> Vec<(&'a str, bool)> {
    let help = line
        .trim_start()
        .strip_prefix("/// ")
        .or_else(|| line.trim_start().strip_prefix("\"\"\""));
    let texts: Vec<_> = match help {
        Some(text) => vec![(text.trim_end_matches('"'), true)],
        None => tokens::strings(&tokens::of(line, edit.kind()))
            .map(|text| (text, false))
            .collect(),
    };
    let runs = texts.into_iter().flat_map(|(text, is_comment)| {
        let runs = text
            .split(['{', '}', '%', '\\', '$'])
            .enumerate()
            .map(move |(at, run)| {
                // The first word may be the rest of a placeholder or an escape.
                let run = if at > 0 {
                    run.split_once(' ').map_or("", |it| it.1)
                } else {
                    run
                };
                (run.trim().trim_end_matches(['.', ':']), is_comment)
            });
        runs.filter(|(run, _)| {
            run.len() >= 20
                && run
                    .split_whitespace()
                    .filter(|word| word.chars().all(char::is_alphabetic))
                    .count()
                    >= 4
        })
    });
    runs.collect()
}

fn stale(page: &Page, span: Range<usize>, edit: &Edit, index: usize) -> Stale {
    let successor = successor(edit, index);
    let kind = Kind::CopyLeftBehind {
        new: successor.map(|at| edit.new.get(at).trim().to_owned()),
    };
    page.stale(
        span,
        kind,
        Some(successor.map_or(Cause::file(&edit.path), |at| Cause::line(&edit.path, at))),
    )
}
