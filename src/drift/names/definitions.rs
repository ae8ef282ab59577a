//! Functions, types, fields and parameters. A word outlives its definition in comments, locals and
//! other modules, so the qualifier that a document gives decides which one it means.

use std::ops::Range;

use foldhash::HashSet;

use super::mentions::{self, is_code, is_own_of_sample};
use super::{Lost, is_used, is_used_in_any_spelling};
use crate::Result;
use crate::drift::change::{Change, Edit};
use crate::drift::page::{Page, whole_words};
use crate::drift::stale::{Cause, Fate, Noun, Stale, Unreadable};
use crate::drift::tokens::{self, Token};
use crate::drift::{scope, words};
use crate::filetype::Language;
use crate::select::{Definition, definitions};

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
            if suspects.contains(&*was.name) && !is_borrowed {
                removed(change, edit, was, found)?;
            }
        } else if was.is_public && !was.is_deprecated && same.len() == 1 && same[0].is_deprecated {
            let mut places = mentions::matching(change, &was.name, |page, span| {
                let is_unique = || {
                    words::is_distinctive(&was.name)
                        && was.qualifier.is_empty()
                        && !page.text[..span.start].ends_with('.')
                };
                is_code(page, span) && (is_qualified(page, span, was) || is_unique())
            })?;
            places.retain(|(page, _)| !super::deprecated::is_acknowledged(page, &was.name));
            let cause = Cause::line(&edit.path, same[0].line as usize - 1);
            super::report(
                &was.name,
                Noun::Definition,
                Fate::Deprecated,
                cause,
                places,
                found,
            );
        } else if was.is_public {
            for parameter in was
                .parameters
                .iter()
                .filter(|it| suspects.contains(&*it.name))
            {
                let has = |it: &&Definition| {
                    tokens::uses(
                        &edit.new.text[it.span.clone()],
                        edit.kind(),
                        &parameter.name,
                    )
                };
                if !same.iter().any(has) {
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

/// Whether the name stands beside another that the file has: its owner's, or its function's.
fn is_tied_to_file(page: &Page, span: &Range<usize>, edit: &Edit) -> bool {
    let has = |name: &str| name.len() > 2 && whole_words(&edit.old.text, name).next().is_some();
    let has_type = |word: &str| {
        words::spellings(word)
            .iter()
            .any(|it| it.starts_with(char::is_uppercase) && has(it))
    };
    let (before, after) = (&page.text[..span.start], &page.text[span.end..]);
    if before.ends_with(['.', ':', '#', '>']) {
        return qualifier(page, span).is_some_and(|word| match word {
            "" => page
                .outline()
                .headings_over(span.start)
                .take(2)
                .any(|it| tokens::is_name(&it.text) && has_type(&it.text)),
            _ => has_type(word) || scope::file_name(&edit.path).split('.').next() == Some(word),
        });
    }
    callee(page, span).is_some_and(has)
        || before.ends_with('`') && after.starts_with('`') && {
            let sentence = &page.text[page.sentence(span.start)];
            words::has(sentence, "parameter argument keyword")
                && sentence.split('`').any(|it| {
                    words::is_distinctive(it) && *it != page.text[span.clone()] && has(it)
                })
        }
}

/// The function that the name at `span` is a named argument of.
fn callee<'p>(page: &'p Page, span: &Range<usize>) -> Option<&'p str> {
    page.text[span.end..]
        .starts_with(['=', ':'])
        .then_some(())?;
    let (before, mut depth) = (
        &page.text[page.code_at(span.start)?.range.start..span.start],
        0,
    );
    let open = before.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth < 0
    })?;
    before[..open]
        .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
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

fn owner(definition: &Definition) -> Option<&str> {
    let names = definition.qualifier.iter().rev().map(|name| &**name);
    names
        .into_iter()
        .find(|name| !matches!(*name, "prototype" | "exports" | "module"))
}

/// The word before the `.`, `::`, `#` or `->` that `span` follows. Empty if nothing is before that.
fn qualifier<'p>(page: &'p Page, span: &Range<usize>) -> Option<&'p str> {
    let before = page.before(span.start);
    let before = [".", "::", "#", "->"]
        .iter()
        .find_map(|sign| before.strip_suffix(sign))?;
    before
        .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
}

/// Whether the page gives the name as a member of the definition's owner.
fn is_qualified(page: &Page, span: &Range<usize>, definition: &Definition) -> bool {
    let Some(owner) = owner(definition) else {
        return false;
    };
    match qualifier(page, span) {
        // What is imported from `widget.routes` is a module, and no member of the class `Widget`.
        Some(word)
            if word != owner
                && (page.text[page.line_at(span.start)].contains("import ")
                    || page.text[span.end..].starts_with('.')) =>
        {
            false
        }
        Some("") => page
            .outline()
            .headings_over(span.start)
            .take(2)
            .any(|it| words::folded(&it.text) == words::folded(owner)),
        Some(word) => {
            word == owner
                || words::folded(word) == words::folded(owner)
                    && (definition.is_public && definition.name.len() > 4)
        }
        None => false,
    }
}

fn removed(change: &Change, edit: &Edit, was: &Definition, found: &mut Vec<Stale>) -> Result<()> {
    let name = &*was.name;
    // A property makes its own accessors.
    let property = ["get", "set"]
        .iter()
        .find_map(|verb| name.strip_prefix(verb));
    if property.is_some_and(|rest| {
        words::spellings(rest).iter().any(|it| {
            ["var", "val"]
                .iter()
                .any(|word| change.added_code().contains(&format!("{word} {it}:")))
        })
    }) {
        return Ok(());
    }
    let module = scope::file_name(&edit.path)
        .split('.')
        .next()
        .unwrap_or_default();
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
    if !places.is_empty() && is_used_in_any_spelling(change, name)? {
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

/// Whether the owner may have the member from elsewhere: another file, a parent, or a wrapped type.
fn is_still_member(change: &Change, edit: &Edit, was: &Definition) -> Result<bool> {
    let (name, owner) = (&*was.name, owner(was).unwrap_or_default());
    let header = edit
        .new
        .text
        .lines()
        .find(|line| line.contains("class ") && whole_words(line, owner).next().is_some());
    let inherits = header.is_some_and(|line| {
        line.contains(['(', '<']) || line.contains("extends") || line.contains(" : ")
    });
    // An owner that left the file may have taken its members along.
    if inherits
        || whole_words(&edit.new.text, owner).next().is_none()
        || whole_words(change.added_code(), name).next().is_some()
        || tokens::uses(&edit.new.text, edit.kind(), name)
    {
        return Ok(true);
    }
    change.now.any_code(name, |path, text| {
        let defines = |it: &Definition| {
            it.name == name
                && self::owner(it).is_some_and(|other| {
                    words::folded(other) == words::folded(owner)
                        || whole_words(&edit.new.text, other).next().is_some()
                })
        };
        whole_words(text, name).next().is_some()
            && definitions(path, text).is_ok_and(|all| all.iter().any(defines))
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
            && whole_words(sentence, callee).next().is_some()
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
        .find(|(_, line)| whole_words(line, name).next().is_some())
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

/// A module of Python or a class of Java is imported by its file's path, with dots.
pub fn check_modules(change: &Change, found: &mut Vec<Stale>) -> Result<()> {
    let dotted = |path: &str| {
        let stem = [".py", ".java", ".kt"]
            .iter()
            .find_map(|end| path.strip_suffix(end))?
            .trim_end_matches("/__init__");
        let inner = ["/java/", "/kotlin/", "src/"]
            .iter()
            .find_map(|root| stem.rsplit_once(root))
            .map_or(stem, |it| it.1);
        inner.contains('/').then(|| inner.replace('/', "."))
    };
    for (path, _) in change
        .removed()
        .iter()
        .filter(|(path, _)| scope::Purpose::of(path) == scope::Purpose::Source)
    {
        let Some(name) = dotted(path) else { continue };
        let places = mentions::matching(change, &name, |page, span| {
            // `package.word` may as well be a function that the package exports.
            let is_module = page.text[span.end..].starts_with('.')
                || words::has(page.before(span.start), "import from automodule mod");
            is_module
                && !page.text[..span.start].ends_with('.')
                && (is_code(page, span) || page.before(span.start).contains("::"))
        })?;
        if places.is_empty()
            || is_used(change, &name)?
            || change.now.files()?.iter().any(|file| {
                dotted(&file.path)
                    .is_some_and(|other| other == name || other.starts_with(&format!("{name}.")))
            })
        {
            continue;
        }
        let fate = change
            .other_name(path)?
            .and_then(|new| dotted(&new))
            .map_or(Fate::Removed, |new| Fate::Renamed(new.into()));
        super::report(&name, Noun::Module, fate, Cause::file(path), places, found);
    }
    Ok(())
}
