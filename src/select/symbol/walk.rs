//! One walk of the syntax tree, which collects the definitions, the variables, and the marks from
//! which `tokens` reads any definition. The tree is then dropped.

use std::collections::VecDeque;
use std::time::Instant;

use foldhash::HashMap;
use tree_sitter::Node;

use super::deprecation::Notices;
use super::parse::{self, Budget};
use super::syntax::{Found, Place, Syntax};
use super::tokens::Marks;
use super::variables::{self, ScopeKind, Variables};
use super::{Kind, Symbol, Symbols, details, literal};
use crate::Result;
use crate::select::{File, NESTING_LIMIT};

/// Where a node stands: in which symbol, and in which scope of variables.
#[derive(Clone, Copy)]
struct Inside {
    symbol: Option<usize>,
    scope: usize,
}

/// A node that the walk is inside.
struct Level {
    inside: Inside,
    /// Where the attributes or decorators before the next child begin.
    attributes: Option<usize>,
    /// Whether the members from here on are public, after a line such as `private:`.
    section: Option<bool>,
}

struct Walk<'a> {
    symbols: Symbols<'a>,
    notices: Notices,
    /// For each here document whose text is still to come, the symbol that it is in.
    heredocs: VecDeque<Option<usize>>,
}

pub fn symbols<'a>(file: File<'a>, syntax: &'static Syntax, budget: Budget) -> Result<Symbols<'a>> {
    let started = Instant::now();
    let tree = parse::tree(file, syntax, budget, started)?;
    let mut walk = Walk {
        symbols: Symbols {
            file,
            syntax,
            all: Vec::new(),
            by_name: HashMap::default(),
            marks: Marks::new(syntax),
            first_error: None,
            variables: Variables::new(&syntax.variables, file.text),
            reassignments: HashMap::default(),
            visibility: HashMap::default(),
        },
        notices: Notices::default(),
        heredocs: VecDeque::new(),
    };
    // A cursor and no recursion: a long chain of `+` is as deep as it is long.
    let mut cursor = tree.walk();
    let (mut ancestors, mut levels): (Vec<Node>, Vec<Level>) = Default::default();
    loop {
        let (node, parent) = (cursor.node(), ancestors.last().copied());
        if cursor.descendant_index().is_multiple_of(1 << 10) && started.elapsed() > budget.time {
            return Err(budget.out_of_time(file));
        }
        if node.is_error() || node.is_missing() {
            walk.symbols.first_error.get_or_insert(node.start_byte());
        }
        let place = Place {
            syntax,
            text: file.text,
            node,
            ancestors: &ancestors,
        };
        let inside = match levels.last_mut() {
            Some(level) if node.is_named() => walk.visit(&place, level)?,
            Some(level) => level.inside,
            None => Inside {
                symbol: None,
                scope: variables::FILE,
            },
        };
        let marks = &mut walk.symbols.marks;
        if marks.enter(node, parent, file.text) && cursor.goto_first_child() {
            let is_wrapper = || syntax.wrappers.contains(&node.kind());
            let section = levels
                .last()
                .and_then(|level| level.section)
                .filter(|_| is_wrapper());
            ancestors.push(node);
            levels.push(Level {
                inside,
                attributes: None,
                section,
            });
            continue;
        }
        marks.pass(node, parent);
        while !cursor.goto_next_sibling() {
            let Some(done) = ancestors.pop() else {
                walk.symbols.reassignments = walk.symbols.variables.reassignments();
                return Ok(walk.symbols);
            };
            levels.pop();
            cursor.goto_parent();
            marks.leave(done, ancestors.last().copied());
        }
    }
}

impl<'a> Walk<'a> {
    /// Records what a node defines, and says where its children stand.
    fn visit(&mut self, place: &Place<'a, '_, '_>, level: &mut Level) -> Result<Inside> {
        let (syntax, node, kind) = (place.syntax, place.node, place.node.kind());
        match syntax.heredoc {
            Some((opening, _)) if kind == opening => self.heredocs.push_back(level.inside.symbol),
            Some((_, body)) if kind == body => self.take_in_heredoc(node),
            _ => {}
        }
        if kind.ends_with("comment") {
            self.notices.comment(node, place.text);
        }
        if node.is_extra() {
            return Ok(level.inside);
        }
        if syntax.attributes.contains(&kind) {
            self.notices.attribute(node, place.text);
            level.attributes.get_or_insert(node.start_byte());
            return Ok(level.inside);
        }
        let start = level.attributes.take().unwrap_or(node.start_byte());
        level.section = (syntax.section)(place).or(level.section);
        for (name, is_public) in (syntax.visibility_statement)(place) {
            self.symbols
                .visibility
                .insert((level.inside.scope, name), is_public);
        }
        let mut around = level.inside;
        around.scope = self
            .symbols
            .variables
            .visit(node, place.above(1), around.scope);
        let mut inside = around;
        for found in place.definitions() {
            inside = self.define(place, &found, around, start, level.section)?;
            if found.kind.is_none() {
                around = inside;
            }
        }
        Ok(inside)
    }

    fn define(
        &mut self,
        place: &Place<'a, '_, '_>,
        found: &Found<'a, '_>,
        around: Inside,
        start: usize,
        section: Option<bool>,
    ) -> Result<Inside> {
        let (symbols, node, parent) = (&mut self.symbols, place.node, place.above(1));
        let outer = around.symbol.map(|at| &symbols.all[at]);
        let depth = outer.map_or(1, |outer| outer.depth + 1);
        if depth > NESTING_LIMIT {
            return Err(symbols.file.too_deep());
        }
        let variables = &mut symbols.variables;
        let owner = outer
            .filter(|outer| !outer.is_function())
            .map(|outer| outer.name);
        let mut scope = around.scope;
        match found.kind {
            Some(kind) if kind.holds_value() => {
                variables.define(
                    [node, parent],
                    scope,
                    owner,
                    found.name,
                    found.value.is_some(),
                );
            }
            Some(Kind::Function | Kind::Macro) => {
                scope = variables.open(ScopeKind::Function, node, scope, owner);
            }
            _ => scope = variables.open(ScopeKind::Type, node, scope, Some(found.name)),
        }
        let is_parameter = place.syntax.variables.parameters.contains(&node.kind());
        let is_local = variables.is_local(around.scope) || is_parameter;
        // `self.limit = 1` and `constructor(private limit = 1)` define a field from inside a method.
        let is_field = variables.is_own_member(found.name) || found.kind == Some(Kind::Field);
        // A member of a literal or of a type that has no name cannot be referred to.
        let is_stray = outer.is_none() && place.syntax.variables.members.contains(&node.kind());
        let details = ((!is_local || is_field) && !is_stray).then(|| {
            details::of(
                place,
                found,
                outer.and_then(|it| it.kind),
                section,
                &self.notices,
            )
        });
        let symbol = Symbol {
            name: found.name,
            kind: found.kind,
            parent: around.symbol,
            scope: around.scope,
            depth,
            inner: outer
                .is_some_and(|outer| outer.inner || outer.is_function() || outer.holds_value()),
            in_body: outer.is_some_and(|outer| {
                outer.in_body || outer.is_function() && !parent.kind().contains("parameter")
            }),
            span: start.min(found.extent.start_byte())
                ..found.extent.end_byte().min(place.text.len()),
            literal: found
                .value
                .and_then(|value| literal::of(place.syntax, value, place.text)),
            expression: found
                .value
                .and_then(|value| literal::expression(place.syntax, value, place.text)),
            broken: found.extent.has_error(),
            is_parameter,
            is_forward: found.is_forward,
            details: details.flatten().map(Box::new),
        };
        let at = symbols.all.len();
        if found.kind.is_some() {
            symbols.by_name.entry(found.name).or_default().push(at);
        }
        symbols.all.push(symbol);
        Ok(Inside {
            symbol: Some(at),
            scope,
        })
    }

    /// Makes the text of a here document part of the symbols in which it was opened.
    fn take_in_heredoc(&mut self, body: Node) {
        let mut next = self.heredocs.pop_front().flatten();
        while let Some(at) = next {
            let symbol = &mut self.symbols.all[at];
            symbol.span.end = symbol.span.end.max(body.end_byte());
            next = symbol.parent;
        }
    }
}
