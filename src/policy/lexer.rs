//! The words, strings and lists of a policy, one rule at a time.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{brief, line_of, nearest};
use crate::{Error, Result};

const RULE_LIMIT: usize = 16 * 1024;

pub(super) struct Lexer<'a> {
    file: &'a str,
    text: &'a str,
    at: usize,
    rule_start: usize,
    rule_line: u32,
    /// The end of the last token.
    end: usize,
}

#[derive(Debug)]
pub(super) struct Token<'a> {
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    pub quoted: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        Self {
            file,
            text: text.trim_start_matches('\u{feff}'),
            at: 0,
            rule_start: 0,
            rule_line: 1,
            end: 0,
        }
    }

    /// Moves to the next rule and gives its line.
    pub fn next_rule(&mut self) -> Option<u32> {
        while self.peek().is_none() {
            self.at += self.rest().chars().next()?.len_utf8();
        }
        self.rule_line += line_of(&self.text[self.rule_start..], self.at - self.rule_start) - 1;
        self.rule_start = self.at;
        Some(self.rule_line)
    }

    /// The rule as far as it has been read.
    pub fn rule(&self) -> Range<usize> {
        self.rule_start..self.end
    }

    /// `None` at the end of the rule.
    pub fn token(&mut self) -> Result<Option<Token<'a>>> {
        self.token_until(|c| c == '"' || c == '~')
    }

    /// The token that must follow; `wanted` describes it.
    pub fn operand(&mut self, wanted: &str) -> Result<Token<'a>> {
        let before = self.end;
        match self.token()? {
            Some(token) if !token.text.is_empty() => Ok(token),
            Some(token) => Err(self.error(token.span, format!("expected {wanted}, not nothing"))),
            None => Err(self.error(
                self.rule_start..before,
                format!("the rule ends where {wanted} should follow"),
            )),
        }
    }

    /// One operand, or several in braces.
    pub fn list(&mut self, wanted: &str) -> Result<Vec<Token<'a>>> {
        if self.peek() != Some('{') {
            return Ok(vec![self.operand(wanted)?]);
        }
        let start = self.at;
        self.at += 1;
        let mut items = Vec::new();
        loop {
            match self.token_until(|c| matches!(c, '"' | ',' | '}'))? {
                Some(item) if item.quoted || !matches!(&*item.text, "," | "}") => items.push(item),
                Some(comma) if comma.text == "," => {}
                Some(_) if !items.is_empty() => return Ok(items),
                Some(_) => return Err(self.error(start..self.at, "the list is empty")),
                None => return Err(self.error(start..self.at, "the list has no closing `}`")),
            }
        }
    }

    /// Which of `words` `token` is, in any letter case.
    pub fn keyword(&self, token: &Token, words: &[&'static str]) -> Result<&'static str> {
        let same = |word: &&&str| !token.quoted && word.eq_ignore_ascii_case(&token.text);
        words.iter().find(same).copied().ok_or_else(|| {
            let message = format!("`{}` does not belong here", brief(&token.text));
            let help = match nearest(&token.text, words.iter().copied()) {
                Some(word) => format!("did you mean `{word}`?"),
                None => format!(
                    "expected one of: {}. To go on with a rule, end the line before with \\",
                    words.join(", ")
                ),
            };
            self.error(token.span.clone(), message).with_help(help)
        })
    }

    pub fn error(&self, span: Range<usize>, message: impl std::fmt::Display) -> Error {
        let line = line_of(self.text, span.start);
        Error::new(format!("line {line}: {message}")).at(self.file, self.text, span)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next token's first character, past blanks, comments and continued lines.
    fn peek(&mut self) -> Option<char> {
        loop {
            let rest = self.rest().trim_start_matches(is_blank);
            self.at = self.text.len() - rest.len();
            match rest.chars().next()? {
                '\n' => return None,
                '#' => self.at += rest.find('\n').unwrap_or(rest.len()),
                c => match continuation(rest) {
                    Some(length) => self.at += length,
                    None => return Some(c),
                },
            }
        }
    }

    /// A character that `stops` a word is a token of its own.
    fn token_until(&mut self, stops: impl Fn(char) -> bool) -> Result<Option<Token<'a>>> {
        let Some(first) = self.peek() else {
            return Ok(None);
        };
        let (start, rest) = (self.at, self.rest());
        let text = if first == '"' {
            self.string()?
        } else {
            let ends = |&(at, c): &(usize, char)| {
                c.is_whitespace() || stops(c) || (c == '\\' && continuation(&rest[at..]).is_some())
            };
            let end = rest.char_indices().find(ends);
            let length = end.map_or(rest.len(), |(at, _)| at).max(first.len_utf8());
            self.at += length;
            Cow::Borrowed(&rest[..length])
        };
        self.end = self.at;
        if self.rule().len() > RULE_LIMIT {
            let line = self.rule_line;
            let message = format!("line {line}: the rule is longer than the limit of 16 KiB");
            return Err(Error::new(message).with_help("split it into several rules"));
        }
        Ok(Some(Token {
            text,
            span: start..self.at,
            quoted: first == '"',
        }))
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        let body = &self.rest()[1..];
        let bytes = body.as_bytes();
        let (mut unescaped, mut copied, mut at) = (String::new(), 0, 0);
        loop {
            let next = memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]);
            at = next.map_or(bytes.len(), |found| at + found);
            match bytes[at..] {
                [b'\\', b'"' | b'\\', ..] => {
                    unescaped.push_str(&body[copied..at]);
                    copied = at + 1;
                    at += 2;
                }
                [b'\\', ..] => at += 1,
                [b'"', ..] => break,
                _ => {
                    let error = self.error(self.at..self.at + 1 + at, "the string is not closed");
                    return Err(error.with_help("end it with \" on the same line"));
                }
            }
        }
        self.at += at + 2;
        Ok(match copied {
            0 => Cow::Borrowed(&body[..at]),
            _ => Cow::Owned(unescaped + &body[copied..at]),
        })
    }
}

fn is_blank(c: char) -> bool {
    c != '\n' && c.is_whitespace()
}

/// The length of a backslash that ends its line, with the line end.
fn continuation(text: &str) -> Option<usize> {
    let after = text.strip_prefix('\\')?.trim_start_matches(is_blank);
    let next = after
        .strip_prefix('\n')
        .or(after.is_empty().then_some(""))?;
    Some(text.len() - next.len())
}
