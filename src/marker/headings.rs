//! The fragments by which links reach the headings of a Markdown page.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The fragment of each heading of `old` that `new` lacks, with that of the heading in its place.
pub fn lost_headings(old: &str, new: &str) -> Vec<(String, String)> {
    let (old, new) = (fragments(old), fragments(new));
    let changed = old
        .into_iter()
        .zip(&new)
        .filter(|(old, _)| !new.contains(old));
    changed.map(|(old, new)| (old, new.clone())).collect()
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
