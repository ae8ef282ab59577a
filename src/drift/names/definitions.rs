//! Functions, types, fields and parameters. A word outlives its definition in comments, locals and
//! other modules, so the qualifier that a document gives decides which one it means.

use std::ops::Range;

use foldhash::HashSet;

use super::mentions::{self, is_code, is_own_of_sample};
use super::owners::{callee, is_qualified, is_tied_to_file, owner, qualifier};
use super::{Lost, deprecated, is_used, is_used_in_any_spelling, survival};
use crate::Result;
use crate::drift::change::{Change, Edit};
use crate::drift::page::{Page, has_word, whole_words};
use crate::drift::stale::{Noun, Stale, Unreadable};
use crate::drift::tokens::{self, Token};
use crate::drift::{scope, words};
use crate::filetype::Language;
use crate::select::{Definition, definitions};

const RUBY_CORE: &str =
    "Array Class File Hash Integer IO Kernel Module Object Process String Symbol Thread Time";

pub fn check(change: &Change, edit: &Edit, found: &mut Vec<Stale>) -> Result<()> {
    if edit.kind().language.is_none()
        || edit.old.text.is_empty()
        || scope::is_generated(&edit.old.text)
    {
        return Ok(());
    }
    let suspects = suspects(change, edit)?;
    let may_deprecate = edit
        .added()
        .any(|(_, line)| line.contains("eprecat") || line.contains("Obsolete"));
    if suspects.is_empty() && !may_deprecate {
        return Ok(());
    }
    let read = |text| {
        definitions(&edit.path, text)
            .inspect_err(|_| change.now.skip(&edit.path, Unreadable::Unparsable))
            .ok()
    };
    let Some(mut old) = read(&edit.old.text) else {
        return Ok(());
    };
    let is_suspect = |it: &Definition| {
        suspects.contains(&*it.name) || it.parameters.iter().any(|it| suspects.contains(&*it.name))
    };
    old.retain(|it| may_deprecate || is_suspect(it));
    let Some(new) = (!old.is_empty()).then(|| read(&edit.new.text)).flatten() else {
        return Ok(());
    };
    for was in &old {
        let same: Vec<_> = new
            .iter()
            .filter(|it| it.name == was.name && it.qualifier.last() == was.qualifier.last())
            .collect();
        if same.is_empty() {
            // A file of types spells out other libraries' options too.
            let is_borrowed = edit.path.ends_with(".d.ts") && !was.qualifier.is_empty();
            // Ruby can reopen the language's own classes, which keep their methods.
            let is_patch = edit.kind().language == Some(Language::Ruby)
                && matches!(&was.qualifier[..], [only] if RUBY_CORE.split(' ').any(|it| it == only));
            if suspects.contains(&*was.name) && !is_borrowed && !is_patch {
                removed(change, edit, was, found)?;
            }
        } else if was.is_public && !was.is_deprecated && same.len() == 1 && same[0].is_deprecated {
            // The type's own finding speaks for its members.
            let has_type = new
                .iter()
                .any(|it| it.is_deprecated && Some(&*it.name) == owner(was));
            if !has_type {
                deprecated::definition(change, edit, same[0], found)?;
            }
        } else if was.is_public {
            for parameter in was
                .parameters
                .iter()
                .filter(|it| suspects.contains(&*it.name))
            {
                let has = |it: &Definition| {
                    tokens::uses(
                        &edit.new.text[it.span.clone()],
                        edit.kind(),
                        &parameter.name,
                    )
                };
                // A document's call may be of any function of that name.
                if !new.iter().filter(|it| it.name == was.name).any(has) {
                    removed_parameter(change, edit, was, &parameter.name, found)?;
                }
            }
        }
    }
    Ok(())
}

/// The words of the removed lines that may have been defined there, and that a document has as code.
fn suspects<'a>(change: &Change, edit: &'a Edit) -> Result<HashSet<&'a str>> {
    let declared = |lines: &mut dyn Iterator<Item = (usize, &'a str)>| -> HashSet<&'a str> {
        lines
            .flat_map(|(_, line)| may_define(&tokens::of(line, edit.kind())))
            .collect()
    };
    let (removed, added) = (declared(&mut edit.removed()), declared(&mut edit.added()));
    let has_named_arguments = !matches!(
        edit.kind().language,
        Some(Language::Rust | Language::Go | Language::Java | Language::C | Language::Cpp)
    );
    let mut suspects = HashSet::default();
    for name in removed.difference(&added).filter(|name| name.len() > 2) {
        // A member that the file still uses is not reported, and a plain word is nothing but a member
        // or a parameter.
        if !words::is_distinctive(name)
            && !has_named_arguments
            && tokens::uses(&edit.new.text, edit.kind(), name)
        {
            continue;
        }
        let pages = change.now.pages_with(name)?;
        let (mut is_named, mut is_tied) = (false, false);
        for (page, span) in pages
            .iter()
            .flat_map(|page| page.mentions(name).map(move |span| (*page, span)))
        {
            is_tied = is_tied_to_file(page, &span, edit) && is_code(page, &span);
            is_named = is_named || words::is_distinctive(name) && is_code(page, &span);
            if is_tied {
                break;
            }
        }
        if is_tied || is_named && !is_used_in_any_spelling(change, name)? {
            suspects.insert(*name);
        }
    }
    Ok(suspects)
}

/// The words that stand where a line's definitions and parameters would.
fn may_define<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    const USES: &str =
        "let return if for while match use import from else await assert raise throw";
    if matches!(tokens.first(), Some(Token::Word(word)) if USES.split(' ').any(|it| it == *word)) {
        return Vec::new();
    }
    let is_signature = tokens.iter().take(4).any(|it| {
        matches!(
            it.text(),
            "def" | "fn" | "func" | "function" | "fun" | "public" | "constructor"
        )
    });
    let end = tokens
        .iter()
        .position(|it| matches!(it, Token::Sign("(" | "=" | "{" | ":")))
        .filter(|_| !is_signature);
    let head = &tokens[..end.unwrap_or(tokens.len())];
    // `a.b(c)` is a call, while `a.b = c` may define `b`.
    let is_call =
        head.contains(&Token::Sign(".")) && end.is_some_and(|end| tokens[end] == Token::Sign("("));
    head.iter()
        .filter(|_| !is_call)
        .filter_map(|token| token.name())
        .collect()
}

fn removed(change: &Change, edit: &Edit, was: &Definition, found: &mut Vec<Stale>) -> Result<()> {
    let name = &*was.name;
    if wraps_namesake(edit, name) {
        return Ok(());
    }
    // A property makes its own accessors.
    let property = name.strip_prefix("get").or(name.strip_prefix("set"));
    let is_added = |name: &String| {
        let code = change.added_code();
        code.contains(&format!("val {name}:")) || code.contains(&format!("var {name}:"))
    };
    if property.is_some_and(|rest| words::spellings(rest).iter().any(is_added)) {
        return Ok(());
    }
    let module = scope::stem(&edit.path);
    let is_of_module = |page: &Page, span: &Range<usize>| {
        was.qualifier.is_empty()
            && was.is_public
            && words::is_distinctive(name)
            && qualifier(page, span) == Some(module)
    };
    // `params.name` is as much any other object's.
    let is_qualified = |page: &Page, span: &Range<usize>, was| {
        owner(was).is_some_and(|it| it.starts_with(char::is_uppercase))
            && is_qualified(page, span, was)
    };
    let mut places = mentions::matching(change, name, |page, span| {
        let is_meant = words::is_distinctive(name) && !is_own_of_sample(page, span)
            || is_qualified(page, span, was);
        is_meant
            && is_code(page, span)
            && (was.is_public
                || page.block_at(span.start).is_none()
                || is_qualified(page, span, was))
    })?;
    if places.is_empty() || survival::moved_to_dependency(change, edit, name) {
        return Ok(());
    }
    if is_used_in_any_spelling(change, name)? {
        let is_member = places
            .iter()
            .any(|(page, span)| is_qualified(page, span, was))
            && !is_still_member(change, edit, was)?;
        let has_left_module = !edit.new.text.is_empty()
            && !tokens::uses(&edit.new.text, edit.kind(), name)
            && !edit.new.text.contains(" *")
            && edit.path.ends_with(".py");
        places.retain(|(page, span)| {
            is_member && is_qualified(page, span, was)
                || has_left_module && is_of_module(page, span)
        });
    }
    Lost {
        name: name.into(),
        noun: Noun::Definition,
        edit,
        line: was.line as usize - 1,
    }
    .report(places, found);
    Ok(())
}

/// Whether the old file only adapted someone else's name, as in `class Cache(other.Cache)` or
/// `import { Cache as Base }`. Documents may mean that one.
fn wraps_namesake(edit: &Edit, name: &str) -> bool {
    let text = &edit.old.text;
    whole_words(text, name).any(|span| {
        let before = &text[crate::text::lines_around(text, span.clone()).start..span.start];
        let is_base = before.ends_with('.') && before.contains("class ") && has_word(before, name);
        is_base
            || text[span.end..].starts_with(" as ")
                && !before.contains("export")
                && !before.contains(['=', '/', '#', '*'])
    })
}

/// Whether the owner may have the member from elsewhere: another file, a parent, or a wrapped type.
fn is_still_member(change: &Change, edit: &Edit, was: &Definition) -> Result<bool> {
    let (name, owner) = (&*was.name, owner(was).unwrap_or_default());
    let header = edit
        .new
        .text
        .lines()
        .find(|line| line.contains("class ") && has_word(line, owner));
    let inherits = header.is_some_and(|line| {
        line.contains(['(', '<']) || line.contains("extends") || line.contains(" : ")
    });
    // An owner that left the file may have taken its members along.
    if inherits
        || !has_word(&edit.new.text, owner)
        || has_word(change.added_code(), name)
        || tokens::uses(&edit.new.text, edit.kind(), name)
    {
        return Ok(true);
    }
    change.now.any_code(name, |path, text| {
        let defines = |it: &Definition| {
            it.name == name
                && self::owner(it).is_some_and(|other| {
                    words::folded(other) == words::folded(owner) || has_word(&edit.new.text, other)
                })
        };
        has_word(text, name) && definitions(path, text).is_ok_and(|all| all.iter().any(defines))
    })
}

fn removed_parameter(
    change: &Change,
    edit: &Edit,
    function: &Definition,
    name: &str,
    found: &mut Vec<Stale>,
) -> Result<()> {
    let is_constructor = matches!(
        &*function.name,
        "__init__" | "initialize" | "constructor" | "__construct"
    );
    let callee = owner(function)
        .filter(|_| is_constructor)
        .unwrap_or(&function.name);
    let takes_any = edit.new.text.contains("**");
    let is_argument = |page: &Page, span: &Range<usize>| self::callee(page, span) == Some(callee);
    let is_beside = |page: &Page, span: &Range<usize>| {
        let sentence = &page.text[page.sentence(span.start)];
        page.code_at(span.start)
            .is_some_and(|code| code.range == *span)
            && words::has(sentence, "parameter argument keyword")
            && words::is_distinctive(callee)
            && has_word(sentence, callee)
    };
    let is_sure = |page: &Page, span: &Range<usize>| {
        !takes_any && (is_argument(page, span) || is_beside(page, span))
    };
    let mut places = mentions::matching(change, name, |page, span| {
        let is_alone = page
            .code_at(span.start)
            .is_some_and(|code| code.range == *span);
        is_sure(page, span)
            || words::is_distinctive(name) && (is_alone || self::callee(page, span).is_some())
    })?;
    if !places.is_empty() && is_used(change, name)? {
        places.retain(|(page, span)| {
            is_sure(page, span) && (is_constructor || words::is_distinctive(callee))
        });
    }
    let line = edit
        .removed()
        .find(|(_, line)| has_word(line, name))
        .map_or(0, |it| it.0);
    Lost {
        name: name.into(),
        noun: Noun::Parameter,
        edit,
        line,
    }
    .report(places, found);
    Ok(())
}
