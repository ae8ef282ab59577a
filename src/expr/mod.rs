//! Expressions: facts that follow from other facts and from the repository's files.
//!
//! The language is pure. All that it knows of the world comes through a [`Reader`].

mod evaluate;
mod function;
mod parse;
mod version;

#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

use crate::number::Number;
use crate::{Error, Result};
use function::Function;
pub use version::Version;

/// What an expression can ask of the ledger and of one revision.
pub trait Reader {
    /// A computed number should come as [`Value::Number`], so that it stays exact.
    fn fact(&self, name: &str) -> Result<Value>;
    fn key(&self, path: &str, key: &str) -> Result<Value>;
    fn pattern(&self, path: &str, regex: &str) -> Result<String>;
    fn exists(&self, path: &str) -> Result<bool>;
    fn files(&self, glob: &str) -> Result<Vec<String>>;
    fn matches(&self, glob: &str, regex: &str) -> Result<Vec<String>>;
    fn latest_tag(&self, glob: &str) -> Result<String>;
    /// The tags in the revision's history that match `glob`. Never empty.
    fn tags(&self, glob: &str) -> Result<Vec<String>>;
    fn in_history(&self, commit: &str) -> Result<bool>;
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Text(String),
    Number(Number),
    Version(Box<Version>),
    Bool(bool),
    List(Vec<String>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Number(number) => number.fmt(f),
            Self::Version(version) => f.write_str(&version.spelling),
            Self::Bool(truth) => truth.fmt(f),
            Self::List(items) => f.write_str(&items.join(", ")),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub value: Value,
    /// For a false invariant, lines such as `{a} = 3`. They are safe to print.
    pub operands: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub error: Error,
    /// What had been read by then.
    pub operands: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Expr {
    source: String,
    root: Subexpression,
    /// Where the names of facts are in `source`.
    facts: Vec<Range<usize>>,
}

impl Expr {
    pub fn parse(source: &str) -> Result<Self> {
        parse::parse(source)
    }

    /// The facts that it names, each once, in order.
    pub fn facts(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        let names = self.facts.iter().map(|name| &self.source[name.clone()]);
        names.filter(|name| seen.insert(*name)).collect()
    }

    pub fn evaluate(&self, reader: &dyn Reader) -> Result<Outcome, Failure> {
        evaluate::evaluate(self, reader)
    }
}

#[derive(Debug, Clone)]
struct Subexpression {
    range: Range<usize>,
    term: Term,
}

#[derive(Debug, Clone)]
enum Term {
    Literal(Value),
    Fact(String),
    Call(Function, Vec<Subexpression>),
    Not(Box<Subexpression>),
    Negate(Box<Subexpression>),
    /// Operators of one precedence. It is flat, so that a long sum needs no deep recursion.
    Chain(Box<Subexpression>, Vec<(Operator, Subexpression)>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Plus,
    Minus,
    Times,
    Over,
}

/// `error`, pointing at `range` of the expression.
fn located(error: Error, source: &str, range: Range<usize>) -> Error {
    error.at("expression", source, range)
}
