//! A line of code as words, numbers, strings and signs, in any language.
//!
//! Parsing a large file takes longer than the whole check may. A line's tokens are enough to tell
//! whether a document could be concerned at all.

use super::filter::is_word_byte;
use crate::filetype::{FileType, Language};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Word(&'a str),
    /// With any suffix, or the further parts of a version.
    Number(&'a str),
    /// What stands between quotes.
    Quoted(&'a str),
    Sign(&'a str),
}

impl<'a> Token<'a> {
    pub fn text(self) -> &'a str {
        let (Self::Word(text) | Self::Number(text) | Self::Quoted(text) | Self::Sign(text)) = self;
        text
    }

    /// A word, or a string that could be a key.
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Word(word) => Some(word),
            Self::Quoted(text) if is_name(text) => Some(text),
            _ => None,
        }
    }
}

pub fn is_name(text: &str) -> bool {
    let text = text.trim_start_matches('-');
    text.len() <= 80
        && text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text
            .bytes()
            .all(|byte| is_word_byte(byte) || b"-.".contains(&byte))
}

/// The tokens of `line` up to any comment.
pub fn of(line: &str, kind: FileType) -> Vec<Token<'_>> {
    const PAIRS: [&str; 12] = [
        "::", ":=", "?=", "=>", "==", "!=", "<=", ">=", "+=", "-=", "||", "??",
    ];
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
    if rest.starts_with("* ") {
        return tokens;
    }
    let starts_comment = |rest: &str| {
        let mut openers = kind.comments.iter().map(|style| style.open);
        openers.any(|open| rest.starts_with(open) && matches!(open, "#" | "//" | "/*" | "<!--"))
    };
    while let Some(first) = rest.chars().next().filter(|_| !starts_comment(rest)) {
        let run = |also: fn(&[u8]) -> bool| {
            let bytes = rest.as_bytes();
            &rest[..(0..bytes.len())
                .find(|at| !is_word_byte(bytes[*at]) && !also(&bytes[*at..]))
                .unwrap_or(bytes.len())]
        };
        // Rust has lifetimes, and Go's raw strings hold tags that are worth reading.
        let is_quote = first == '"'
            || first == '\'' && kind.language != Some(Language::Rust)
            || first == '`' && kind.language != Some(Language::Go);
        let token = if let Some(text) = is_quote.then(|| quoted(rest)).flatten() {
            Token::Quoted(text)
        } else if rest
            .strip_prefix('v')
            .unwrap_or(rest)
            .starts_with(|c: char| c.is_ascii_digit())
        {
            Token::Number(run(
                |it| matches!(it, [b'.', b'0'..=b'9' | b'x', ..] | [b'-', b'a'..=b'z' | b'A'..=b'Z', ..]),
            ))
        } else if first.is_ascii_alphabetic() || first == '_' {
            Token::Word(run(|it| matches!(it, [b'-', b'a'..=b'z', ..])))
        } else {
            let length = if PAIRS.iter().any(|pair| rest.starts_with(pair)) {
                2
            } else {
                first.len_utf8()
            };
            Token::Sign(&rest[..length])
        };
        let quotes = if matches!(token, Token::Quoted(_)) {
            2
        } else {
            0
        };
        rest = rest[token.text().len() + quotes..].trim_start();
        tokens.push(token);
    }
    tokens
}

pub fn strings<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let quoted = tokens.iter().filter(|it| matches!(it, Token::Quoted(_)));
    quoted.map(|token| token.text())
}

/// What stands between the quote that `text` starts with and the one that closes it.
fn quoted(text: &str) -> Option<&str> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at)? != bytes[0] {
        at += 1 + usize::from(bytes[at] == b'\\');
    }
    Some(&text[1..at])
}

/// Whether `name` is in the code of `text`, and not only in comments and docstrings.
pub fn uses(text: &str, kind: FileType, name: &str) -> bool {
    let text = super::change::without_tests(text);
    super::page::whole_words(text, name).any(|span| {
        let line = &text[crate::text::lines_around(text, span.clone())];
        let end = |token: &Token| super::page::span_in(text, token.text()).end;
        (line.len() > 1000
            || of(line, kind)
                .last()
                .is_some_and(|last| end(last) >= span.end))
            && !is_in_docstring(&text[..span.start], kind)
    })
}

/// Whether what follows `before`, the start of a file, is in a docstring.
pub fn is_in_docstring(before: &str, kind: FileType) -> bool {
    kind.language == Some(Language::Python) && before.matches("\"\"\"").count() % 2 == 1
}

/// The name that a line starts with, after any keywords: what it declares, as a rule.
pub fn lead<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    const KEYWORDS: &str = "pub crate super const static let var val mut fn func def function async export \
        class struct enum type interface impl public private protected final readonly case when self this";
    let tokens = match tokens {
        [
            Token::Word("get" | "set"),
            Token::Word(_),
            Token::Sign("("),
            ..,
        ] => &tokens[1..],
        _ => tokens,
    };
    let mut names = tokens.iter().filter_map(|token| token.name());
    names.find(|name| !KEYWORDS.split_whitespace().any(|keyword| keyword == *name))
}

#[cfg(test)]
mod tests {
    use super::Token::*;
    use super::*;

    #[test]
    fn a_line_is_read_up_to_its_comment() {
        let tokens = of(
            r#"  max-size := f("a \" // b", v1.2.3) // c"#,
            FileType::of("a.go"),
        );
        let wanted = [
            Word("max-size"),
            Sign(":="),
            Word("f"),
            Sign("("),
            Quoted(r#"a \" // b"#),
            Sign(","),
            Number("v1.2.3"),
            Sign(")"),
        ];
        assert_eq!(tokens, wanted);
        assert_eq!(
            of("é 'open", FileType::of("a.py")),
            [Sign("é"), Sign("'"), Word("open")]
        );
    }

    #[test]
    fn a_comment_does_not_use_a_name() {
        let python = FileType::of("a.py");
        assert!(!uses(
            "x = 1  # old_name\n\"\"\"\nold_name\n\"\"\"\nmy_old_name()\n",
            python,
            "old_name"
        ));
        assert!(uses("get('old_name')\n", python, "old_name"));
    }
}
