//! Walks an expression's tree, and keeps what a person needs to see why it came out false.

use std::ops::Range;

use super::function::{fits, missing};
use super::{
    Expr, Failure, Function, Operator, Outcome, Reader, Subexpression, Term, Value, located,
};
use crate::Result;
use crate::text::brief;

/// More lines than this would bury a finding.
const MAX_OPERANDS: usize = 24;

pub(super) fn evaluate(expr: &Expr, reader: &dyn Reader) -> Result<Outcome, Failure> {
    let mut run = Evaluator {
        source: &expr.source,
        reader,
        operands: Vec::new(),
    };
    match run.value(&expr.root) {
        Ok(value @ Value::Bool(false)) => Ok(Outcome {
            value,
            operands: run.operands,
        }),
        Ok(value) => Ok(Outcome {
            value,
            operands: Vec::new(),
        }),
        Err(error) => Err(Failure {
            error,
            operands: run.operands,
        }),
    }
}

struct Evaluator<'a> {
    source: &'a str,
    reader: &'a dyn Reader,
    operands: Vec<String>,
}

impl Evaluator<'_> {
    /// Points a fault at `range`, unless the reader has pointed it at a file.
    fn at<T>(&self, range: &Range<usize>, result: Result<T>) -> Result<T> {
        result.map_err(|error| match error.excerpt() {
            Some(_) => error,
            None => located(error, self.source, range.clone()),
        })
    }

    fn spelling(&self, node: &Subexpression) -> String {
        let words: Vec<_> = self.source[node.range.clone()].split_whitespace().collect();
        brief(&words.join(" ")).into_owned()
    }

    fn note(&mut self, line: String) {
        if self.operands.len() < MAX_OPERANDS && !self.operands.contains(&line) {
            self.operands.push(line);
        }
    }

    /// Evaluates `node`, and notes its value unless the expression spells it.
    fn operand(&mut self, node: &Subexpression) -> Result<Value> {
        let value = self.value(node)?;
        if !is_literal(node) && self.operands.len() < MAX_OPERANDS {
            self.note(format!("{} = {}", self.spelling(node), value.described()));
        }
        Ok(value)
    }

    fn value(&mut self, node: &Subexpression) -> Result<Value> {
        match &node.term {
            Term::Literal(value) => Ok(value.clone()),
            Term::Fact(name) => self.at(&node.range, self.reader.fact(name)),
            Term::Call(function, arguments) => self.call(node, *function, arguments),
            Term::Not(inner) => {
                let value = self.operand(inner)?;
                Ok(Value::Bool(!self.at(&inner.range, value.truth())?))
            }
            Term::Negate(inner) => {
                let value = self.operand(inner)?;
                Ok(Value::Number(
                    self.at(&inner.range, value.number())?.negated(),
                ))
            }
            Term::Chain(first, others) => self.chain(first, others),
        }
    }

    fn call(
        &mut self,
        node: &Subexpression,
        function: Function,
        arguments: &[Subexpression],
    ) -> Result<Value> {
        let mut values = Vec::new();
        for argument in arguments {
            values.push(self.operand(argument)?);
        }
        if let (Function::Same, [Value::List(a), Value::List(b)]) = (function, &values[..]) {
            for (argument, only) in arguments.iter().zip([missing(a, b), missing(b, a)]) {
                if !only.is_empty() {
                    self.note(format!(
                        "only in {}: {}",
                        self.spelling(argument),
                        Value::List(only).described()
                    ));
                }
            }
        }
        self.at(&node.range, function.call(&values, self.reader))
    }

    fn chain(
        &mut self,
        first: &Subexpression,
        others: &[(Operator, Subexpression)],
    ) -> Result<Value> {
        let mut left = Side {
            value: self.operand(first)?,
            range: first.range.clone(),
            is_quoted: is_quoted(first),
        };
        for (operator, node) in others {
            // `exists(p) and key(p, k) == 1` must not read a file that is not there.
            if matches!(operator, Operator::And | Operator::Or) {
                let truth = self.at(&left.range, left.value.truth())?;
                if truth == (*operator == Operator::Or) {
                    return Ok(Value::Bool(truth));
                }
            }
            let right = Side {
                value: self.operand(node)?,
                range: node.range.clone(),
                is_quoted: is_quoted(node),
            };
            left = Side {
                value: self.combine(*operator, &left, &right)?,
                range: left.range.start..right.range.end,
                is_quoted: *operator == Operator::Plus && (left.is_quoted || right.is_quoted),
            };
        }
        Ok(left.value)
    }

    fn combine(&self, operator: Operator, left: &Side, right: &Side) -> Result<Value> {
        let whole = left.range.start..right.range.end;
        let number = |side: &Side| self.at(&side.range, side.value.number());
        let text = |side: &Side| self.at(&side.range, side.value.text());
        let truth = |side: &Side| self.at(&side.range, side.value.truth());
        let is_word =
            |side: &Side| matches!(side.value, Value::Text(_)) && side.value.number().is_err();
        let version = |side: &Side| self.at(&side.range, side.value.version());
        let has_version = left.value.is_version() || right.value.is_version();
        let order = || -> Result<_> {
            Ok(match has_version {
                true => version(left)?.cmp(&version(right)?),
                false => number(left)?.cmp(&number(right)?),
            })
        };
        let is_equal = || -> Result<bool> {
            Ok(match (&left.value, &right.value) {
                _ if has_version => order()?.is_eq(),
                (Value::List(a), Value::List(b)) => a == b,
                (Value::Number(_), _) | (_, Value::Number(_)) => number(left)? == number(right)?,
                (Value::Bool(_), _) | (_, Value::Bool(_)) => truth(left)? == truth(right)?,
                _ => text(left)? == text(right)?,
            })
        };
        let result = match operator {
            Operator::And | Operator::Or => return truth(right).map(Value::Bool),
            Operator::Equal => return is_equal().map(Value::Bool),
            Operator::Unequal => return Ok(Value::Bool(!is_equal()?)),
            Operator::Less => return Ok(Value::Bool(order()?.is_lt())),
            Operator::AtMost => return Ok(Value::Bool(order()?.is_le())),
            Operator::Greater => return Ok(Value::Bool(order()?.is_gt())),
            Operator::AtLeast => return Ok(Value::Bool(order()?.is_ge())),
            // A number beside a word is an error: a cost that became "n/a" must not be joined on.
            Operator::Plus
                if left.is_quoted || right.is_quoted || (is_word(left) && is_word(right)) =>
            {
                let joined = text(left)? + &text(right)?;
                self.at(&whole, fits(joined.len()))?;
                return Ok(Value::Text(joined));
            }
            Operator::Plus => number(left)?.plus(&number(right)?),
            Operator::Minus => number(left)?.minus(&number(right)?),
            Operator::Times => number(left)?.times(&number(right)?),
            Operator::Over => number(left)?.over(&number(right)?),
        };
        self.at(&whole, result.map(Value::Number).map_err(Into::into))
    }
}

struct Side {
    value: Value,
    range: Range<usize>,
    /// It is text in quotes, or was joined to some: `+` joins it even if it reads as a number.
    is_quoted: bool,
}

fn is_quoted(node: &Subexpression) -> bool {
    match &node.term {
        Term::Literal(value) => matches!(value, Value::Text(_)),
        Term::Chain(first, others) => {
            matches!(others.last(), Some((Operator::Plus, _)))
                && (is_quoted(first) || others.iter().any(|(_, node)| is_quoted(node)))
        }
        _ => false,
    }
}

fn is_literal(node: &Subexpression) -> bool {
    match &node.term {
        Term::Negate(inner) => is_literal(inner),
        term => matches!(term, Term::Literal(_)),
    }
}
