//! `--symbol`: a constant's literal, or a definition's tokens. `list` gives all the definitions.

mod deprecation;
mod derived;
mod details;
mod languages;
mod list;
mod literal;
mod parse;
mod syntax;
mod target;
mod tokens;
mod variables;
mod walk;

use std::ops::Range;
use std::time::Duration;

use foldhash::HashMap;

use super::{File, ITEMS, Literal, Selection, Selector, TEXT, span_in};
use crate::filetype::FileType;
use crate::text::{brief, line_of, nearest};
use crate::{Error, Result};
pub use list::{DEFINITIONS_LIMIT, Definition, Parameter, Value, definitions};
use parse::Budget;
use syntax::Syntax;
use tokens::Marks;
use variables::Variables;

const BUDGET: Budget = Budget {
    steps: 4_000_000,
    time: Duration::from_secs(60),
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Function,
    /// A function of a type.
    Method,
    /// A macro that takes arguments. A plain `#define` is a constant.
    Macro,
    Type,
    /// A module or a namespace.
    Module,
    Constant,
    Variable,
    /// A field or property of a type, or an attribute in HCL.
    Field,
    /// A variant of an enum.
    Variant,
    /// A member of the literal, or a named argument of the call, that is a definition's value.
    Entry,
    /// HCL's `variable` block. Its value is its `default`.
    Input,
    /// HCL's `output` block.
    Output,
    /// Any other block in HCL.
    Block,
}

impl Kind {
    const fn holds_value(self) -> bool {
        matches!(
            self,
            Self::Constant | Self::Variable | Self::Field | Self::Variant | Self::Entry
        )
    }
}

/// Anything that `--symbol` can name, locals and default arguments included.
struct Symbol<'a> {
    name: &'a str,
    /// None for an `impl` block or a receiver, which only qualifies its members.
    kind: Option<Kind>,
    parent: Option<usize>,
    /// Its scope in `Variables`.
    scope: usize,
    depth: usize,
    /// Inside a function or a value, where a bare name finds it only if nothing else has the name.
    inner: bool,
    /// In the body of a named function.
    in_body: bool,
    span: Range<usize>,
    literal: Option<literal::Found>,
    /// What it is given as, literal or not.
    expression: Option<Range<usize>>,
    broken: bool,
    is_parameter: bool,
    is_forward: bool,
    /// None for a local.
    details: Option<Box<details::Details>>,
}

impl Symbol<'_> {
    fn is_function(&self) -> bool {
        matches!(self.kind, Some(Kind::Function | Kind::Macro))
    }

    fn holds_value(&self) -> bool {
        self.kind.is_some_and(Kind::holds_value)
    }
}

pub struct Symbols<'a> {
    file: File<'a>,
    syntax: &'static Syntax,
    all: Vec<Symbol<'a>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    marks: Marks,
    first_error: Option<usize>,
    variables: Variables<'a>,
    reassignments: HashMap<usize, Range<usize>>,
    /// By scope and name, what statements such as `export { a }` make public or private.
    visibility: HashMap<(usize, &'a str), bool>,
}

impl<'a> Symbols<'a> {
    pub fn parse(file: File<'a>) -> Result<Self> {
        Self::parse_within(file, BUDGET)
    }

    fn parse_within(file: File<'a>, budget: Budget) -> Result<Self> {
        let Some(language) = FileType::of(file.path).language else {
            return Err(Error::new(format!(
                "--symbol cannot tell the language of {file} from its name; it reads {}",
                languages::NAMES
            ))
            .with_help("pick the value with --key, --pattern or --lines"));
        };
        walk::symbols(file, languages::syntax(language), budget)
    }

    pub fn select(&self, name: &str) -> Result<Selection> {
        let asked = name;
        let name = [ITEMS, TEXT]
            .iter()
            .find_map(|it| asked.strip_suffix(it))
            .unwrap_or(asked);
        let at = self.find(name)?;
        self.refuse_reassigned(at, name)?;
        let (file, found) = (self.file, &self.all[at]);
        if found.broken {
            let message = format!("{} in {file} has a syntax error", brief(name));
            return Err(file
                .error_at(found.span.clone(), message)
                .with_help("fix the file, or pick the value with --pattern or --lines"));
        }
        let tokens = || self.marks.digest(file.text, found.span.clone());
        if asked.ends_with(TEXT) {
            return file.value(&self.text(at), found.span.clone());
        } else if asked.ends_with(ITEMS) {
            self.refuse_changed_items(at, name)?;
            return file.list(self.items(at, name)?, found.span.clone());
        }
        let Some(literal) = &found.literal else {
            let derived = self.expression(at).and_then(derived::value).map(|it| it.0);
            let span = found
                .expression
                .clone()
                .filter(|_| derived.is_some())
                .unwrap_or(found.span.clone());
            return Ok(Selection {
                value: derived,
                digest: tokens(),
                span,
            });
        };
        let mut selection = file.value(&literal.value(file.text).text, literal.span.clone())?;
        if literal.has_unit {
            selection.digest = tokens();
        }
        Ok(selection)
    }

    fn expression(&self, at: usize) -> Option<&'a str> {
        self.file
            .text
            .get(self.all[at].expression.clone()?)
            .map(str::trim)
    }

    /// What the value of `name` counts, or is a variant of. `None` if it has no value.
    pub fn unit(&self, name: &str) -> Option<String> {
        let at = self.find(name).ok()?;
        let written = self.expression(at)?;
        match (derived::value(written), &self.all[at].literal) {
            (Some((_, unit)), _) => Some(unit.to_owned()),
            (None, Some(literal)) if literal.has_unit => {
                let rest = written.replacen(&self.file.text[literal.span.clone()], "", 1);
                Some(rest.split_whitespace().collect())
            }
            (None, literal) => literal.as_ref().map(|_| String::new()),
        }
    }

    /// A definition as it is written, without the indentation of its first line.
    fn text(&self, at: usize) -> String {
        let (text, span) = (self.file.text, self.all[at].span.clone());
        let lines = &text[crate::text::lines_around(text, span.start..span.start).start..span.end];
        let margin = &lines[..lines.len() - lines.trim_start_matches([' ', '\t']).len()];
        let whole =
            crate::text::lines_around(text, span.start..span.start + text[span].trim_end().len());
        let lines = text[whole]
            .lines()
            .map(|line| line.strip_prefix(margin).unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The items of a list of literals, or the names of a type's or a table's members.
    fn items(&self, at: usize, name: &str) -> Result<Vec<String>> {
        let members = self
            .all
            .iter()
            .filter(|it| it.parent == Some(at) && it.holds_value());
        let members = Some(members.map(|it| it.name.to_owned()).collect::<Vec<_>>());
        let items = self.expression(at).and_then(derived::items);
        items
            .or(members.filter(|it| !it.is_empty()))
            .ok_or_else(|| {
                let message = format!(
                    "{} in {} is not a list of literals, and has no members",
                    brief(name),
                    self.file
                );
                self.file
                    .error_at(self.all[at].span.clone(), message)
                    .with_help("make the list with --expr and matches()")
            })
    }

    /// Another place that assigns to this variable, or to the one whose literal it is a member of.
    fn reassignment(&self, at: usize) -> Option<Range<usize>> {
        self.outwards(at)
            .map(|at| &self.all[at])
            .take_while(|it| it.holds_value() && !it.is_parameter)
            .find_map(|it| {
                self.reassignments
                    .get(&span_in(self.file.text, it.name).end)
            })
            .cloned()
    }

    fn refuse_reassigned(&self, at: usize, name: &str) -> Result<()> {
        let Some(other) = self.reassignment(at) else {
            return Ok(());
        };
        let (file, line) = (self.file, line_of(self.file.text, other.start));
        let message = format!(
            "{} in {file} is reassigned at line {line}, so it has no single value",
            brief(name)
        );
        Err(file
            .error_at(other, message)
            .with_help("pick one assignment with --pattern, or measure the value with --run"))
    }

    /// A namesake's items count too: in doubt, a value is refused.
    fn refuse_changed_items(&self, at: usize, name: &str) -> Result<()> {
        let (file, list) = (self.file, &self.all[at]);
        let mut uses = self.marks.places_of(file.text, list.name).into_iter();
        let changes = |place: &Range<usize>| {
            !list.span.contains(&place.start) && derived::changes_items(&file.text[place.end..])
        };
        let Some(place) = uses.find(changes).filter(|_| list.holds_value()) else {
            return Ok(());
        };
        let message = format!(
            "{} in {file} has its items changed at line {}, so it is no fixed list",
            brief(name),
            line_of(file.text, place.start)
        );
        Err(file
            .error_at(place, message)
            .with_help("make the list with --expr and matches(), or measure it with --run"))
    }

    pub fn literals(&self) -> Vec<Literal> {
        let definitions = self.all.iter().enumerate();
        let literals = definitions.filter_map(|(at, definition)| {
            let literal = definition
                .literal
                .as_ref()
                .filter(|_| self.reassignment(at).is_none())?;
            Some(Literal {
                selector: Selector::Symbol(self.full_name(at).into()),
                value: literal.value(self.file.text).text,
                span: literal.span.clone(),
                local: definition.in_body,
            })
        });
        literals.collect()
    }

    fn find(&self, asked: &str) -> Result<usize> {
        let indexed = asked
            .strip_suffix(']')
            .and_then(|rest| rest.rsplit_once('['));
        let (name, index) = match indexed.map(|(name, index)| (name, index.parse::<usize>())) {
            Some((name, Ok(index))) => (name, Some(index)),
            _ => (asked, None),
        };
        let name = name.replace("::", ".");
        let parts: Vec<&str> = name.rsplit('.').collect();
        let mut found = self.by_name.get(parts[0]).cloned().unwrap_or_default();
        found.retain(|at| self.names(*at).take(parts.len()).eq(parts.iter().copied()));
        // A full name beats the tail of a longer one, or an outer name could never be asked for.
        let rank = |at: &usize| match &self.all[*at] {
            whole if whole.depth == parts.len() => 0,
            tail => 1 + u8::from(tail.inner),
        };
        let best = found.iter().map(rank).min();
        found.retain(|at| Some(rank(at)) == best);
        if found.iter().any(|at| !self.all[*at].is_forward) {
            found.retain(|at| !self.all[*at].is_forward);
        }
        match (&found[..], index) {
            ([], _) => Err(self.missing(asked, parts[0])),
            ([only], None) => Ok(*only),
            (_, Some(index)) if index < found.len() => Ok(found[index]),
            _ => {
                // Naming one of several assignments would not help.
                if found.iter().all(|at| self.reassignment(*at).is_some()) {
                    self.refuse_reassigned(found[0], asked)?;
                }
                let distinct = found
                    .iter()
                    .skip(1)
                    .all(|at| !self.names(*at).eq(self.names(found[0])));
                let label = |index: usize, at: usize| match distinct {
                    true => self.full_name(at),
                    false => format!("{name}[{index}]"),
                };
                let example = Selector::Symbol(label(0, found[0]).into());
                let candidates = (found.iter().enumerate())
                    .map(|(index, at)| (label(index, *at), self.all[*at].span.clone()));
                Err((self.file)
                    .ambiguous(&format!("symbol {}", brief(asked)), candidates)
                    .with_help(format!("name one of them, as in {example}")))
            }
        }
    }

    fn missing(&self, asked: &str, last: &str) -> Error {
        let names = self.all.iter().take(2000).map(|definition| definition.name);
        let near = self
            .by_name
            .get(last)
            .or_else(|| self.by_name.get(nearest(last, names)?));
        let error = Error::new(format!("{} defines no symbol {}", self.file, brief(asked)));
        let help = match (self.first_error, near) {
            (Some(at), _) => {
                format!(
                    "a syntax error at line {} may hide it",
                    line_of(self.file.text, at)
                )
            }
            (_, Some(near)) => {
                format!(
                    "did you mean {}?",
                    Selector::Symbol(self.full_name(near[0]).into())
                )
            }
            _ => return error,
        };
        error.with_help(help)
    }

    /// A definition's name, then those of the scopes around it.
    fn names(&self, at: usize) -> impl Iterator<Item = &'a str> {
        self.outwards(at).map(|at| self.all[at].name)
    }

    /// A symbol, then those around it.
    fn outwards(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |at| self.all[*at].parent)
    }

    fn full_name(&self, at: usize) -> String {
        let mut names: Vec<_> = self.names(at).collect();
        names.reverse();
        names.join(".")
    }
}
