//! The ways in which links name the headings of a page.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::lines;
use crate::filetype::{FileType, Layout};

/// How a link names each heading of `old` that `new` lacks, and the heading in its place. What starts
/// with `#` is a fragment, which other pages can use too.
pub fn lost_headings(path: &str, old: &str, new: &str) -> Vec<(String, String)> {
    let names = |text| match FileType::of(path).layout {
        Layout::Markdown | Layout::Mdx => {
            fragments(text).iter().map(|it| format!("#{it}")).collect()
        }
        Layout::Rst => rest_names(text),
        Layout::AsciiDoc => asciidoc_names(text),
        _ => Vec::new(),
    };
    let (old, new) = (names(old), names(new));
    let changed = old
        .into_iter()
        .zip(&new)
        .filter(|(old, _)| !new.contains(old));
    changed.map(|(old, new)| (old, new.clone())).collect()
}

/// The words of `title` in lower case, with `joint` between them.
fn id(title: &str, joint: &str) -> String {
    let words = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty());
    words.collect::<Vec<_>>().join(joint).to_lowercase()
}

fn rest_names(text: &str) -> Vec<String> {
    let pairs = text.lines().zip(text.lines().skip(1));
    let titles = pairs
        .filter(|(_, under)| lines::is_adornment(under))
        .map(|it| it.0.trim());
    (titles.filter(|title| title.contains(char::is_alphanumeric)))
        .flat_map(|title| [format!("`{title}`_"), format!("#{}", id(title, "-"))])
        .collect()
}

fn asciidoc_names(text: &str) -> Vec<String> {
    let titles = text.lines().filter_map(|line| {
        line.strip_prefix('=')?
            .trim_start_matches('=')
            .strip_prefix(' ')
    });
    let names = |title: &str| {
        let id = id(title, "_");
        [
            format!("<<{}", title.trim()),
            format!("<<_{id}"),
            format!("#_{id}"),
        ]
    };
    titles.flat_map(names).collect()
}

/// As GitHub makes them, and for the words and numbers of most headings, the site generators too.
fn fragments(text: &str) -> Vec<String> {
    let (mut all, mut open) = (Vec::new(), None);
    let options = super::markdown::OPTIONS | Options::ENABLE_HEADING_ATTRIBUTES;
    for event in Parser::new_ext(text, options) {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { id: Some(id), .. }), _) => all.push(id.to_string()),
            (Event::Start(Tag::Heading { .. }), _) => open = Some(String::new()),
            (Event::End(TagEnd::Heading(_)), _) => all.extend(open.take()),
            (Event::Text(words) | Event::Code(words), Some(fragment)) => {
                let words = words.to_lowercase().replace(' ', "-");
                fragment.extend(
                    words
                        .chars()
                        .filter(|c| c.is_alphanumeric() || "-_".contains(*c)),
                );
            }
            _ => {}
        }
    }
    all
}
