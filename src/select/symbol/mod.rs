//! `--symbol`: a constant's literal, or a definition's tokens.
//!
//! One walk of the syntax tree collects the definitions, and the marks from which `tokens` reads
//! any of them. The tree is then dropped.

mod definition;
mod language;
mod languages;
mod literal;
mod tokens;
mod variables;

use std::ops::Range;

use foldhash::HashMap;
use tree_sitter::{Node, Parser};

use super::{File, Literal, NESTING_LIMIT, Selection, Selector, span_in};
use crate::text::{brief, line_of, nearest};
use crate::{Error, Result};
use definition::Role;
pub use language::Language;
use tokens::Marks;
use variables::{ScopeKind, Variables};

struct Definition<'a> {
    name: &'a str,
    role: Role,
    parent: Option<usize>,
    depth: usize,
    /// Inside a function or a value, where a bare name finds it only if nothing else has the name.
    inner: bool,
    local: bool,
    span: Range<usize>,
    literal: Option<literal::Found>,
    broken: bool,
    is_parameter: bool,
}

pub struct Symbols<'a> {
    file: File<'a>,
    definitions: Vec<Definition<'a>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    marks: Marks,
    first_error: Option<usize>,
    reassignments: HashMap<usize, Range<usize>>,
}

/// A node that the walk is inside.
struct Level<'t> {
    node: Node<'t>,
    scope: Option<usize>,
    variables: usize,
    /// Where the attributes or decorators before the next child begin.
    attributes: Option<usize>,
}

impl<'a> Symbols<'a> {
    pub fn parse(file: File<'a>) -> Result<Self> {
        let Some(language) = Language::of(file.path) else {
            return Err(Error::new(format!(
                "--symbol cannot tell the language of {file} from its name; it reads Rust, \
                 Python, JavaScript, TypeScript, Go and Java"
            ))
            .with_help("pick the value with --key, --pattern or --lines"));
        };
        let mut parser = Parser::new();
        let tree = (parser.set_language(&language.grammar()).ok())
            .and_then(|()| parser.parse(file.text, None))
            .ok_or_else(|| Error::new(format!("could not parse {file}")))?;
        let mut symbols = Self {
            file,
            definitions: Vec::new(),
            by_name: HashMap::default(),
            marks: Marks::new(language),
            first_error: None,
            reassignments: HashMap::default(),
        };
        let mut variables = Variables::new(language.variables(), file.text);
        // A cursor and no recursion: a long chain of `+` is as deep as it is long.
        let mut cursor = tree.walk();
        let mut levels: Vec<Level> = Vec::new();
        loop {
            let node = cursor.node();
            let parent = levels.last().map(|level| level.node);
            let (scope, inside) =
                symbols.visit(language, node, levels.last_mut(), &mut variables)?;
            if symbols.marks.enter(node, parent) && cursor.goto_first_child() {
                levels.push(Level {
                    node,
                    scope,
                    variables: inside,
                    attributes: None,
                });
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(done) = levels.pop() else {
                    symbols.reassignments = variables.reassignments();
                    return Ok(symbols);
                };
                cursor.goto_parent();
                symbols
                    .marks
                    .leave(done.node, levels.last().map(|level| level.node));
            }
        }
    }

    /// Records what `node` defines, and gives the scope of its children.
    fn visit(
        &mut self,
        language: Language,
        node: Node,
        level: Option<&mut Level>,
        variables: &mut Variables<'a>,
    ) -> Result<(Option<usize>, usize)> {
        if node.is_error() || node.is_missing() {
            self.first_error.get_or_insert(node.start_byte());
        }
        let Some(level) = level else {
            return Ok((None, variables::FILE));
        };
        if !node.is_named() || node.is_extra() {
            return Ok((level.scope, level.variables));
        }
        if matches!(node.kind(), "attribute_item" | "decorator") {
            level.attributes.get_or_insert(node.start_byte());
            return Ok((level.scope, level.variables));
        }
        let start = level.attributes.take().unwrap_or(node.start_byte());
        let text = self.file.text;
        let mut scope = level.scope;
        let mut inside = variables.visit(node, level.node, level.variables);
        for found in definition::at(language, node, level.node, text) {
            // A Go method is written outside its type: the receiver comes first, as its scope.
            let in_receiver = scope.filter(|at| self.definitions[*at].role == Role::Scope);
            let parent = in_receiver.or(level.scope);
            let outer = parent.map(|at| &self.definitions[at]);
            let depth = outer.map_or(1, |outer| outer.depth + 1);
            if depth > NESTING_LIMIT {
                return Err(self.file.too_deep());
            }
            let inner = outer.is_some_and(|outer| {
                outer.inner || matches!(outer.role, Role::Function | Role::Value)
            });
            let local = outer.is_some_and(|outer| {
                outer.local
                    || outer.role == Role::Function && !level.node.kind().contains("parameter")
            });
            let owner = outer
                .filter(|outer| outer.role != Role::Function)
                .map(|outer| outer.name);
            match found.role {
                Role::Value => variables.define(
                    [node, level.node],
                    inside,
                    owner,
                    found.name,
                    found.value.is_some(),
                ),
                Role::Function => inside = variables.open(ScopeKind::Function, node, inside, owner),
                _ => inside = variables.open(ScopeKind::Type, node, inside, Some(found.name)),
            }
            scope = Some(self.definitions.len());
            if found.role != Role::Scope {
                self.by_name.entry(found.name).or_default().extend(scope);
            }
            self.definitions.push(Definition {
                name: found.name,
                role: found.role,
                parent,
                depth,
                inner,
                local,
                span: start.min(found.extent.start_byte())..found.extent.end_byte(),
                literal: found.value.and_then(|value| literal::of(value, text)),
                broken: found.extent.has_error(),
                is_parameter: language.variables().parameters.contains(&node.kind()),
            });
        }
        Ok((scope, inside))
    }

    pub fn select(&self, name: &str) -> Result<Selection> {
        let at = self.find(name)?;
        self.refuse_reassigned(at, name)?;
        let (file, found) = (self.file, &self.definitions[at]);
        if found.broken {
            let message = format!("{} in {file} has a syntax error", brief(name));
            return Err(file
                .error_at(found.span.clone(), message)
                .with_help("mend the file, or pick the value with --pattern or --lines"));
        }
        let tokens = || self.marks.digest(file.text, found.span.clone());
        let Some(literal) = &found.literal else {
            let span = found.span.clone();
            return Ok(Selection {
                value: None,
                digest: tokens(),
                span,
            });
        };
        let mut selection = file.value(&literal.value(file.text), literal.span.clone())?;
        if literal.has_unit {
            selection.digest = tokens();
        }
        Ok(selection)
    }

    /// Another place that assigns to this variable, or to the one whose literal it is a member of.
    fn reassignment(&self, at: usize) -> Option<Range<usize>> {
        std::iter::successors(Some(at), |at| self.definitions[*at].parent)
            .map(|at| &self.definitions[at])
            .take_while(|it| it.role == Role::Value && !it.is_parameter)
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
            "{} in {file} is reassigned at line {line}, so it has no one value",
            brief(name)
        );
        Err(file
            .error_at(other, message)
            .with_help("pick one assignment with --pattern, or measure the value with --run"))
    }

    pub fn literals(&self) -> Vec<Literal> {
        let definitions = self.definitions.iter().enumerate();
        let literals = definitions.filter_map(|(at, definition)| {
            let literal = definition
                .literal
                .as_ref()
                .filter(|_| self.reassignment(at).is_none())?;
            Some(Literal {
                selector: Selector::Symbol(self.full_name(at).into()),
                value: literal.value(self.file.text),
                span: literal.span.clone(),
                local: definition.local,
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
        let rank = |at: &usize| match &self.definitions[*at] {
            whole if whole.depth == parts.len() => 0,
            tail => 1 + u8::from(tail.inner),
        };
        let best = found.iter().map(rank).min();
        found.retain(|at| Some(rank(at)) == best);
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
                    .map(|(index, at)| (label(index, *at), self.definitions[*at].span.clone()));
                Err((self.file)
                    .ambiguous(&format!("symbol {}", brief(asked)), candidates)
                    .with_help(format!("name one of them, as in {example}")))
            }
        }
    }

    fn missing(&self, asked: &str, last: &str) -> Error {
        let names = self
            .definitions
            .iter()
            .take(2000)
            .map(|definition| definition.name);
        let near = self
            .by_name
            .get(last)
            .or_else(|| self.by_name.get(nearest(last, names)?));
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
            _ => "name a constant, function or type, or a member as Type.member".into(),
        };
        Error::new(format!("{} defines no symbol {}", self.file, brief(asked))).with_help(help)
    }

    /// A definition's name, then those of the scopes around it.
    fn names(&self, at: usize) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(at), |at| self.definitions[*at].parent)
            .map(|at| self.definitions[at].name)
    }

    fn full_name(&self, at: usize) -> String {
        let mut names: Vec<_> = self.names(at).collect();
        names.reverse();
        names.join(".")
    }
}
