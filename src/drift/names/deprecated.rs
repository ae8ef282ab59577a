//! Names that a new message calls deprecated, as in "`tool old` is deprecated".

use super::mentions::{self, is_code};
use super::owners::is_qualified;
use super::{Lost, Places, declared};
use crate::Result;
use crate::drift::change::{Change, Edit};
use crate::drift::page::{Page, has_word};
use crate::drift::stale::{Cause, Fate, Noun, Stale};
use crate::drift::{tokens, words};
use crate::select::Definition;

pub fn check(change: &Change, edit: &Edit, found: &mut Vec<Stale>) -> Result<()> {
    let lines = edit
        .added()
        .filter(|(_, line)| line.contains("eprecated") || line.contains("DEPRECATED"));
    for (index, line) in lines {
        flags(change, edit, index, found)?;
        let Some(written) = tokens::strings(&tokens::of(line, edit.kind())).find_map(subject)
        else {
            continue;
        };
        let was_deprecated = |edit: &Edit| {
            edit.old
                .text
                .lines()
                .any(|line| line.contains("eprecated") && line.contains(written))
        };
        if change.sources().any(was_deprecated) {
            continue;
        }
        let (name, is_call) = written
            .strip_suffix("()")
            .map_or((written, false), |name| (name, true));
        let places = mentions::matching(change, name, |page, span| {
            is_code(page, span)
                && (!is_call || page.text[span.end..].starts_with('('))
                && !mentions::is_own_of_sample(page, span)
        })?;
        report(
            written,
            Noun::Other,
            Cause::line(&edit.path, index),
            places,
            found,
        );
    }
    Ok(())
}

/// A flag whose declaration, or help text, now calls it deprecated.
fn flags(change: &Change, edit: &Edit, index: usize, found: &mut Vec<Stale>) -> Result<()> {
    let (lines, line) = (&edit.new, edit.new.get(index));
    let flag_at = |at| {
        declared::on_line(&edit.path, lines, at)
            .into_iter()
            .find(|it| it.1 == Noun::Flag)
            .map(|it| it.0)
    };
    let opens_help = ["\"", "'", "/// ", "(", "["]
        .iter()
        .any(|sign| line.to_lowercase().contains(&format!("{sign}deprecated")));
    if !opens_help
        && !line.contains("MarkDeprecated")
        && !line
            .replace(' ', "")
            .to_lowercase()
            .contains("deprecated=true")
    {
        return Ok(());
    }
    // A doc comment stands before its field, and an argument after the start of its call.
    let around = match line.trim_start().starts_with("///") {
        true => {
            index
                ..(index..index + 12)
                    .find(|at| !lines.get(*at).trim_start().starts_with(['/', '#']))
                    .map_or(index, |at| at + 1)
        }
        false => {
            lines
                .parents(index)
                .next()
                .filter(|at| index - at < 12 && lines.get(*at).ends_with('('))
                .unwrap_or(index)..index + 1
        }
    };
    let Some(flag) = around.rev().find_map(flag_at) else {
        return Ok(());
    };
    let bare = flag.trim_start_matches('-');
    let mut old = (0..edit.old.len())
        .filter(|at| words::folded(edit.old.get(*at)).contains(&*words::folded(bare)));
    if old.any(|at| words::has(edit.old.span(at.saturating_sub(3)..at + 4), "deprecated")) {
        return Ok(());
    }
    let lost = Lost {
        name: (&*flag).into(),
        noun: Noun::Flag,
        edit,
        line: index,
    };
    let mut places = mentions::of(change, &lost)?;
    places.retain(|(page, span)| words::is_distinctive(bare) || lost.is_of_command(page, span));
    report(
        &flag,
        Noun::Flag,
        Cause::line(&edit.path, index),
        places,
        found,
    );
    Ok(())
}

/// A definition that an attribute or a doc comment now marks.
pub fn definition(
    change: &Change,
    edit: &Edit,
    marked: &Definition,
    found: &mut Vec<Stale>,
) -> Result<()> {
    let name = &*marked.name;
    // Its successor may have the same name in another package.
    let kinds = ["class", "interface", "enum", "struct"];
    if kinds.iter().any(|kind| {
        has_word(change.added_code(), &format!("{kind} {name}"))
            && !edit.added().any(|(_, line)| has_word(line, name))
    }) {
        return Ok(());
    }
    let mut places = mentions::matching(change, name, |page, span| {
        let is_unique = words::is_distinctive(name)
            && marked.qualifier.is_empty()
            && !page.text[..span.start].ends_with('.');
        is_code(page, span) && (is_unique || is_qualified(page, span, marked))
    })?;
    // PHP writes the language's own with a leading backslash, where a project has a namesake.
    let global = format!(" \\{name}");
    if !places.is_empty()
        && edit.path.ends_with(".php")
        && change
            .now
            .any_code(name, |_, text| text.contains(&global))?
    {
        places.retain(|(page, span)| {
            page.text[..span.start]
                .strip_suffix('\\')
                .is_some_and(|it| it.ends_with(char::is_alphabetic))
        });
    }
    let cause = Cause::line(&edit.path, marked.line as usize - 1);
    report(name, Noun::Definition, cause, places, found);
    Ok(())
}

fn report(name: &str, noun: Noun, cause: Cause, mut places: Places, found: &mut Vec<Stale>) {
    places.retain(|(page, span)| !is_acknowledged(page, &page.text[span.clone()]));
    super::report(name, noun, Fate::Deprecated, cause, places, found);
}

/// What the message deprecates as a whole. "Passing a list to `f` is deprecated" has no such subject.
fn subject(message: &str) -> Option<&str> {
    const VERBS: [&str; 4] = [
        " is deprecated",
        " is now deprecated",
        " has been deprecated",
        " was deprecated",
    ];
    const NOUNS: [&str; 9] = [
        " option",
        " flag",
        " command",
        " method",
        " function",
        " property",
        " setting",
        " parameter",
        " variable",
    ];
    let adjective = || {
        let (_, rest) = message.split_once("the deprecated ")?;
        rest.split_once(' ').filter(|(_, after)| {
            NOUNS
                .iter()
                .any(|noun| after.starts_with(noun.trim_start()))
        })
    };
    let (before, after) = VERBS
        .iter()
        .find_map(|verb| message.split_once(verb))
        .or_else(adjective)?;
    let before = before
        .rsplit(": ")
        .next()?
        .trim_start_matches("The ")
        .trim_start_matches("the ");
    let before = NOUNS
        .iter()
        .fold(before, |before, noun| before.trim_end_matches(noun));
    let name = before.trim_matches(['`', '\'', '"', '\\']);
    let is_quoted = name.len() < before.len();
    let is_plain = name.trim_end_matches("()").split(' ').all(tokens::is_name);
    let is_telling = match name.contains(' ') {
        true => is_quoted,
        false => {
            name.starts_with("--")
                || name.ends_with("()")
                || name.contains('.')
                || words::is_distinctive(name)
        }
    };
    let is_conditional = [" for ", " when ", " with ", " as ", " on "]
        .iter()
        .any(|word| after.starts_with(word));
    (is_plain && is_telling && !is_conditional).then_some(name)
}

/// Whether the page says by one of the name's mentions, or soon after, that it is deprecated.
fn is_acknowledged(page: &Page, name: &str) -> bool {
    page.mentions(name).any(|span| {
        let end = page
            .outline()
            .section(span.start, page.text.len())
            .end
            .min(page.text.floor_char_boundary(span.end + 600));
        words::has(
            &page.text[page.paragraph(span.start).start..end.max(span.end)],
            "deprecated",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::subject;

    #[test]
    fn only_a_whole_name_is_a_subject() {
        assert_eq!(
            subject("warning: `tool old` is deprecated; use `tool new`"),
            Some("tool old")
        );
        assert_eq!(
            subject("The --sort option has been deprecated"),
            Some("--sort")
        );
        for message in [
            "Passing a list to `f()` is deprecated",
            "This is deprecated",
            "{name} is deprecated",
            "`--a` is deprecated for b",
        ] {
            assert_eq!(subject(message), None, "{message}");
        }
    }
}
