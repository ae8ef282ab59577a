//! Text to a tree, by recursive descent.

use std::ops::Range;

use super::{Expr, Function, Operator, Subexpression, Term, Value, located};
use crate::marker::is_name;
use crate::number::{MAX_DIGITS, Number};
use crate::text::{brief, line_of, lines_around};
use crate::{Error, Result};

const MAX_LENGTH: usize = 16 * 1024;
const MAX_NESTING: usize = 128;

/// From the loosest to the tightest. A longer spelling comes before its prefix.
const LEVELS: [&[(&str, Operator)]; 5] = [
    &[("or", Operator::Or)],
    &[("and", Operator::And)],
    &[
        ("==", Operator::Equal),
        ("!=", Operator::Unequal),
        ("<=", Operator::AtMost),
        (">=", Operator::AtLeast),
        ("<", Operator::Less),
        (">", Operator::Greater),
    ],
    &[("+", Operator::Plus), ("-", Operator::Minus)],
    &[("*", Operator::Times), ("/", Operator::Over)],
];
const COMPARISON: usize = 2;

pub(super) fn parse(source: &str) -> Result<Expr> {
    if source.len() > MAX_LENGTH {
        return Err(Error::new("the expression is past the limit of 16 KiB")
            .with_help("split it into several facts"));
    }
    let mut parser = ExprParser {
        source,
        at: 0,
        depth: 0,
        facts: Vec::new(),
    };
    let root = parser.level(0)?;
    if !parser.rest().is_empty() {
        return Err(parser.expected("an operator"));
    }
    Ok(Expr {
        source: source.to_owned(),
        root,
        facts: parser.facts,
    })
}

struct ExprParser<'a> {
    source: &'a str,
    at: usize,
    depth: usize,
    facts: Vec<Range<usize>>,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> ExprParser<'a> {
    /// Skips white space, and gives what is left.
    fn rest(&mut self) -> &'a str {
        let rest = self.source[self.at..].trim_start();
        self.at = self.source.len() - rest.len();
        rest
    }

    /// Takes `token` if it is next. If it is not, nothing is skipped, so `at` stays the end of a term.
    fn eat(&mut self, token: &str) -> bool {
        let after = self.source[self.at..].trim_start().strip_prefix(token);
        let after = after.filter(|after| !(token.ends_with(is_word) && after.starts_with(is_word)));
        after
            .inspect(|after| self.at = self.source.len() - after.len())
            .is_some()
    }

    fn error(&self, range: Range<usize>, message: &str) -> Error {
        let line = lines_around(self.source, range.start..range.start).start;
        let column = self.source[line..range.start].chars().count() + 1;
        let place = match line_of(self.source, range.start) {
            1 => format!("column {column}"),
            line => format!("line {line}, column {column}"),
        };
        located(
            Error::new(format!("{message}, at {place} of the expression")),
            self.source,
            range,
        )
    }

    fn expected(&mut self, what: &str) -> Error {
        let rest = self.rest();
        let Some(first) = rest.chars().next() else {
            return self.error(
                self.at..self.at,
                &format!("expected {what} and found the end"),
            );
        };
        let length = rest
            .find(|c| !is_word(c))
            .unwrap_or(rest.len())
            .max(first.len_utf8());
        let error = self.error(
            self.at..self.at + length,
            &format!("expected {what} and found `{}`", brief(&rest[..length])),
        );
        match first {
            '=' => error.with_help("compare with `==`"),
            '&' | '|' | '!' => error.with_help("the logical operators are `and`, `or` and `not`"),
            '\'' | '“' | '”' => error.with_help("text goes in straight double quotes"),
            '%' => error.with_help("write 80% as 0.8; a marker's `percent` option shows it as 80"),
            _ => error,
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.error(
                self.at..self.at,
                &format!("nesting is past the limit of {MAX_NESTING}"),
            ));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn level(&mut self, level: usize) -> Result<Subexpression> {
        self.rest();
        let start = self.at;
        let term = if level == COMPARISON && self.eat("not") {
            Term::Not(self.nested(|parser| parser.level(level))?.into())
        } else if let Some(operators) = LEVELS.get(level) {
            let first = self.level(level + 1)?;
            let mut others = Vec::new();
            while let Some(&(token, operator)) = operators.iter().find(|(token, _)| self.eat(token))
            {
                if level == COMPARISON && !others.is_empty() {
                    let error = self.error(
                        self.at - token.len()..self.at,
                        "comparisons cannot be chained",
                    );
                    return Err(error.with_help("write `a < b and b < c`"));
                }
                others.push((operator, self.level(level + 1)?));
            }
            if others.is_empty() {
                return Ok(first);
            }
            Term::Chain(first.into(), others)
        } else if self.eat("-") {
            Term::Negate(self.nested(|parser| parser.level(level))?.into())
        } else {
            self.operand()?
        };
        Ok(Subexpression {
            range: start..self.at,
            term,
        })
    }

    fn operand(&mut self) -> Result<Term> {
        match self.rest().chars().next() {
            Some('(') => {
                self.at += 1;
                let inner = self.nested(|parser| parser.level(0))?;
                if self.eat(")") {
                    Ok(inner.term)
                } else {
                    Err(self.expected("`)`"))
                }
            }
            Some('{') => self.fact(),
            Some('"') => self.text(),
            Some('0'..='9' | '.') => self.number(),
            _ if self.eat("true") => Ok(Term::Literal(Value::Bool(true))),
            _ if self.eat("false") => Ok(Term::Literal(Value::Bool(false))),
            Some(c) if is_word(c) => self.call(),
            _ => Err(self.expected("a value")),
        }
    }

    fn fact(&mut self) -> Result<Term> {
        let start = self.at;
        self.at += 1;
        let Some((name, _)) = self.rest().split_once('}') else {
            return Err(self.error(start..start + 1, "`{` is not closed"));
        };
        let (end, name) = (self.at + name.len() + 1, name.trim_end());
        if !is_name(name) {
            let error = self.error(
                start..end,
                &format!("`{}` is not the name of a fact", brief(name)),
            );
            return Err(error.with_help("each fact has braces of its own, as in `{a} + {b}`"));
        }
        self.facts.push(self.at..self.at + name.len());
        self.at = end;
        Ok(Term::Fact(name.to_owned()))
    }

    /// Other backslashes stay as they are, so that a regex needs no doubling.
    fn text(&mut self) -> Result<Term> {
        let mut text = String::new();
        let mut chars = self.rest().char_indices().skip(1).peekable();
        while let Some((at, c)) = chars.next() {
            if c == '"' {
                self.at += at + 1;
                return Ok(Term::Literal(Value::Text(text)));
            }
            let escaped = chars.next_if(|&(_, next)| c == '\\' && matches!(next, '"' | '\\'));
            text.push(escaped.map_or(c, |(_, next)| next));
        }
        Err(self.error(self.at..self.at + 1, "the text has no closing `\"`"))
    }

    fn number(&mut self) -> Result<Term> {
        let rest = self.rest();
        let is_sign =
            |at: usize, c: char| matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E']);
        let end = rest
            .char_indices()
            .find(|&(at, c)| !(is_word(c) || c == '.' || is_sign(at, c)));
        let word = &rest[..end.map_or(rest.len(), |(at, _)| at)];
        let range = self.at..self.at + word.len();
        self.at = range.end;
        let number = Number::parse(word).ok_or_else(|| {
            let help = format!("a version is text, and goes in double quotes; a number has up to {MAX_DIGITS} digits");
            self.error(range, &format!("`{}` is not a number", brief(word))).with_help(help)
        })?;
        Ok(Term::Literal(Value::Number(number)))
    }

    fn call(&mut self) -> Result<Term> {
        let rest = self.rest();
        let name = &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())];
        let range = self.at..self.at + name.len();
        self.at = range.end;
        if !self.eat("(") {
            let name = brief(name);
            let error = self.error(range, &format!("`{name}` is a bare word"));
            return Err(
                error.with_help(format!("a fact is written {{{name}}}, and text \"{name}\""))
            );
        }
        let Some(signature) = Function::named(name) else {
            let error = self.error(range, &format!("there is no function `{}`", brief(name)));
            return Err(error.with_help(Function::suggestion(name)));
        };
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.nested(|parser| parser.level(0))?);
        }
        if !signature.takes(arguments.len()) {
            return Err(self.error(
                range.start..self.at,
                &format!("the call does not match `{signature}`"),
            ));
        }
        Ok(Term::Call(signature.function, arguments))
    }
}
