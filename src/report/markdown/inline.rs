//! Users' text inside Markdown: it must not become markup, a link, or a mention that notifies someone.

use crate::text::visible;

/// Longer than this, one message would crowd out the others.
const MOST_CHARACTERS: usize = 600;

/// Forges find `@team` and `#12` after rendering, so no backslash stops them. This does, unseen.
const WORD_JOINER: &str = "&#8288;";

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((at, _)) => format!("{}…", visible(&text[..at])),
        None => visible(text).into_owned(),
    }
}

pub fn prose(text: &str) -> String {
    escaped(&shortened(text), WORD_JOINER)
}

fn escaped(text: &str, joiner: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '|' => escaped += "&#124;",
            // Two of them would enclose a formula.
            '$' => escaped += "<span>$</span>",
            '@' | '#' | '!' => escaped.extend([&text[at..=at], joiner]),
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' => escaped.extend(['\\', c]),
            ':' if after.starts_with(|c: char| !c.is_whitespace()) => escaped += "&#58;",
            '.' if before.ends_with("www") => escaped += "&#46;",
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn code(text: &str) -> String {
    let text = shortened(text);
    // A backtick would end a code span, and a bar its table cell.
    if text.contains(['`', '|']) || text.trim().is_empty() {
        format!("<code>{}</code>", escaped(&text, ""))
    } else {
        format!("`{text}`")
    }
}

/// A block of its own, in a fence that no line of it can close.
pub fn diff(lines: &str) -> String {
    let runs = lines.split(|c| c != '`').map(str::len);
    let fence = "`".repeat(runs.max().unwrap_or(0).max(2) + 1);
    format!("{fence}diff\n{lines}\n{fence}\n\n")
}

/// A finding's help, with its commands as code.
pub fn help(mut text: &str) -> String {
    let mut marked = String::new();
    while let Some(start) = text.find("git fact ") {
        let (before, rest) = text.split_at(start);
        let ends = [", or ", "; ", "`"]
            .into_iter()
            .filter_map(|end| rest.find(end));
        let (command, after) = rest.split_at(ends.min().unwrap_or(rest.len()));
        marked += &prose(before.trim_end_matches('`'));
        marked += &code(command);
        text = after.trim_start_matches('`');
    }
    marked + &prose(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_in_help_are_code() {
        assert_eq!(
            help("check it, then: git fact refresh a --value NEW, or git fact retire a_b"),
            "check it, then: `git fact refresh a --value NEW`, or `git fact retire a_b`"
        );
    }

    #[test]
    fn nothing_links_or_notifies() {
        assert_eq!(
            prose("@team #1 www.a http://b"),
            "@&#8288;team #&#8288;1 www&#46;a http&#58;//b"
        );
        assert_eq!(code("a`|"), "<code>a\\`&#124;</code>");
    }
}
