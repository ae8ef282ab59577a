//! What a document says a name belongs to: the qualifier before it, or the call around it.

use std::ops::Range;

use crate::drift::change::Edit;
use crate::drift::page::{Page, has_word};
use crate::drift::{scope, tokens, words};
use crate::select::Definition;

/// Whether the name stands beside another that the file has: its owner's, or its function's.
pub fn is_tied_to_file(page: &Page, span: &Range<usize>, edit: &Edit) -> bool {
    let has = |name: &str| name.len() > 2 && has_word(&edit.old.text, name);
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
            _ => has_type(word) || scope::stem(&edit.path) == word,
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
pub fn callee<'p>(page: &'p Page, span: &Range<usize>) -> Option<&'p str> {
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

pub fn owner(definition: &Definition) -> Option<&str> {
    let names = definition.qualifier.iter().rev().map(|name| &**name);
    names
        .into_iter()
        .find(|name| !matches!(*name, "prototype" | "exports" | "module"))
}

/// The word before the `.`, `::`, `#` or `->` that `span` follows. Empty if nothing is before that.
pub fn qualifier<'p>(page: &'p Page, span: &Range<usize>) -> Option<&'p str> {
    let before = page.before(span.start);
    let before = [".", "::", "#", "->"]
        .iter()
        .find_map(|sign| before.strip_suffix(sign))?;
    before
        .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
}

/// Whether the page gives the name as a member of the definition's owner.
pub fn is_qualified(page: &Page, span: &Range<usize>, definition: &Definition) -> bool {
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
