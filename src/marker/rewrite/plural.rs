//! Keeps a unit in step with its figure: "1 minute", "2 minutes".

use crate::filetype::{FileType, Layout};
use crate::marker::anchor::past_markers;
use crate::marker::edit::Edit;
use crate::marker::{blocks, spelling};

/// The edit of the unit after the figure that `edit` replaces, if that goes to or from one.
pub(super) fn unit_after(kind: FileType, text: &str, edit: &Edit) -> Option<Edit> {
    let is_one = |figure: &str| figure == "1" || figure.eq_ignore_ascii_case("one");
    let becomes_one = is_one(&edit.with);
    if is_one(&text[edit.range.clone()]) == becomes_one {
        return None;
    }
    let after = past_markers(&text[edit.range.end..]);
    let unit = Some(after.trim_start()).filter(|unit| unit.len() < after.len())?;
    let rest = unit.trim_start_matches(|c: char| c.is_alphanumeric() || "-_".contains(c));
    let (unit, end) = (&unit[..unit.len() - rest.len()], text.len() - rest.len());
    let singular = match becomes_one {
        true => unit.strip_suffix('s')?,
        false => unit,
    };
    if !spelling::is_unit_in_full(singular) {
        return None;
    }
    let line = text[..edit.range.start].rsplit('\n').next()?;
    let lead = line.rsplit_once("<!--").filter(|_| line.ends_with("-->"));
    let word = lead.map_or(line, |it| it.0).split_whitespace().next_back();
    // "A 1 minute timeout" is "a 2 minute timeout", and a program may take only one spelling.
    let is_adjective = word.is_some_and(|word| {
        let articles = ["a", "an", "the", "its", "this", "default"];
        articles.contains(&word.to_lowercase().as_str())
    }) && rest
        .trim_start_matches(' ')
        .starts_with(char::is_alphabetic);
    let unquoted = line.replace("\"\"\"", "");
    let is_code = match kind.layout {
        // There prose is in comments and docstrings.
        Layout::Code => kind.keys.is_some() || unquoted.contains(['"', '\'', '=', '(']),
        _ => blocks::is_verbatim(kind, text, &edit.range),
    } || line.matches('`').count() % 2 == 1;
    (!is_code && (becomes_one || !is_adjective)).then(|| Edit {
        range: end - usize::from(becomes_one)..end,
        with: if becomes_one { "" } else { "s" }.into(),
    })
}
