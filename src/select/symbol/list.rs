//! Every definition in a file, for those who compare one version of it with another.

use std::ops::Range;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::parse::Budget;
use super::target::owner_and_name;
use super::{Kind, Symbol, Symbols};
use crate::select::{File, span_in};
use crate::{Error, Result, Str};

/// The largest file whose definitions are listed. Larger ones are generated or bundled.
pub const DEFINITIONS_LIMIT: usize = 2 << 20;
/// A qualifier is copied for each member, so long names could multiply the file's size.
const NAMES_LIMIT: usize = 1 << 20;
const BUDGET: Budget = Budget {
    steps: 1_000_000,
    time: Duration::from_secs(10),
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    /// Without a sigil such as PHP's `$` or Ruby's `@`.
    pub name: Str,
    /// The types, modules, blocks or literals around it in this file, outermost first.
    pub qualifier: Vec<Str>,
    pub kind: Kind,
    /// The line of the name, from 1.
    pub line: u32,
    /// The whole definition, with its attributes and without the comment above it.
    pub span: Range<usize>,
    /// It is exported or visible from outside, and so is each type around it.
    pub is_public: bool,
    /// It is marked as deprecated, or something around it is.
    pub is_deprecated: bool,
    /// Its literal value or default.
    pub value: Option<Value>,
    /// The file assigns to it again, so `value` is only how it starts and `--symbol` refuses it.
    pub is_reassigned: bool,
    /// Without `self`. The members of a destructured object count as parameters.
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub name: Str,
    pub default: Option<Value>,
}

/// A literal as `--symbol` reads it: a string without its quotes, a number without its suffix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Value {
    pub text: String,
    pub span: Range<usize>,
}

impl Definition {
    /// The qualifier and the name, joined by dots.
    pub fn full_name(&self) -> String {
        let names: Vec<&str> = self
            .qualifier
            .iter()
            .chain([&self.name])
            .map(Str::as_str)
            .collect();
        names.join(".")
    }
}

/// Lists a file's definitions in its order, from one parse. Locals are left out. Overloads and
/// prototypes are listed one by one. A syntax error loses only what the parser cannot recover.
///
/// Fails for a language that `has_symbols` does not know, and for a file past the limits.
pub fn definitions(path: &str, text: &str) -> Result<Vec<Definition>> {
    let file = File { path, text };
    if text.len() > DEFINITIONS_LIMIT {
        return Err(Error::new(format!(
            "{file} is larger than the limit of 2 MiB for a list of definitions"
        )));
    }
    if text.contains('\0') {
        return Err(Error::new(format!("{file} is binary")));
    }
    let symbols = Symbols::parse_within(file.readable()?.in_lines()?, BUDGET)?;
    let mut list = List {
        symbols: &symbols,
        line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        all: Vec::new(),
        listed_at: Vec::new(),
        defaults: HashMap::default(),
    };
    let mut names = 0;
    for (at, symbol) in symbols.all.iter().enumerate() {
        list.note_default(at);
        let definition = list.definition(at, symbol);
        names += definition.as_ref().map_or(0, |it| {
            it.qualifier.iter().map(|name| 1 + name.len() / 32).sum()
        });
        if names > NAMES_LIMIT {
            return Err(Error::new(format!(
                "{file} has more nested names than the limit of a million"
            )));
        }
        list.listed_at
            .push(definition.is_some().then_some(list.all.len()));
        list.all
            .extend(definition.map(|definition| (at, definition)));
    }
    Ok(list.finish())
}

struct List<'s, 'a> {
    symbols: &'s Symbols<'a>,
    line_ends: Vec<usize>,
    /// Each with the index of its symbol.
    all: Vec<(usize, Definition)>,
    /// For each symbol so far, its place in `all`.
    listed_at: Vec<Option<usize>>,
    /// By type and field, the values in the function that `Syntax::defaults` names.
    defaults: HashMap<(&'a str, &'a str), Value>,
}

impl<'a> List<'_, 'a> {
    fn definition(&mut self, at: usize, symbol: &Symbol<'a>) -> Option<Definition> {
        let (symbols, details) = (self.symbols, symbol.details.as_ref()?);
        let (text, exports) = (symbols.file.text, symbols.syntax.exports);
        let mut around: Vec<usize> = symbols.outwards(at).skip(1).collect();
        let (mut kind, mut is_public) = (details.kind, details.is_public);
        let is_own = symbols.variables.is_own_member(symbol.name);
        if is_own || symbol.is_parameter {
            // It belongs to the type, not to the method that it is written in.
            let method = around.first().filter(|it| symbols.all[**it].is_function());
            if method.is_some() {
                around.remove(0);
            }
            around
                .first()
                .filter(|it| !symbols.all[**it].holds_value())?;
        }
        let outer = around.first().map(|it| &symbols.all[*it]);
        // The members of an argument or of a local type are nobody's definitions.
        let is_listed =
            |it: &usize| symbols.all[*it].kind.is_none() || self.listed_at[*it].is_some();
        let is_exports = |it: &usize| Some(symbols.all[*it].name) == exports;
        let is_in_function = outer.is_some_and(Symbol::is_function);
        if is_in_function || !around.iter().all(|it| is_listed(it) || is_exports(it)) {
            return None;
        }
        if kind == Kind::Entry && !outer.is_some_and(Symbol::holds_value) {
            return None;
        }
        is_public |= around.first().is_some_and(is_exports);
        let names = around.iter().rev().filter(|it| !is_exports(it));
        let mut qualifier: Vec<Str> = names.map(|it| symbols.all[*it].name.into()).collect();
        let mut is_member =
            outer.is_some_and(|outer| matches!(outer.kind, None | Some(Kind::Type)));

        if symbols.variables.is_assigned(symbol.name) {
            if !symbols.syntax.assigning_defines || Some(symbol.name) == exports {
                return None;
            }
            match symbols.variables.owner_of(symbol.name).filter(|_| !is_own) {
                None => {}
                Some(owner) if Some(owner) == exports => is_public = true,
                // `app.listen = function` defines a method; `app.port = 80` only sets a value.
                Some(owner) if kind == Kind::Function => {
                    qualifier.push(class_of_prototype(text, owner).into());
                    (is_member, is_public) = (true, !symbol.name.starts_with('_'));
                }
                Some(_) => return None,
            }
        }
        kind = match kind {
            Kind::Function if is_member => Kind::Method,
            Kind::Variable if is_member || is_own => Kind::Field,
            kind => kind,
        };
        is_public = symbols
            .visibility
            .get(&(symbol.scope, symbol.name))
            .copied()
            .unwrap_or(is_public);
        let mut is_deprecated = details.is_deprecated;
        if let Some(outer) = around.iter().find_map(|it| self.listed_at[*it]) {
            let outer = &mut self.all[outer].1;
            // What a private module defines may be exported from another.
            is_public &= outer.is_public || outer.kind == Kind::Module;
            outer.is_deprecated |= is_deprecated && symbol.name == "__init__";
            is_deprecated |= outer.is_deprecated;
        }
        let start = span_in(text, symbol.name).start;
        Some(Definition {
            name: symbol.name.into(),
            qualifier,
            kind,
            line: self.line_ends.partition_point(|end| *end < start) as u32 + 1,
            span: symbol.span.clone(),
            is_public,
            is_deprecated,
            value: symbol.literal.as_ref().map(|literal| literal.value(text)),
            is_reassigned: symbols.reassignment(at).is_some(),
            parameters: details.parameters.clone(),
        })
    }

    fn note_default(&mut self, at: usize) {
        let symbols = self.symbols;
        let mut outwards = symbols.outwards(at).map(|at| &symbols.all[at]);
        if let (Some(field), Some(function), Some(owner)) =
            (outwards.next(), outwards.next(), outwards.next())
            && field.kind == Some(Kind::Entry)
            && Some(function.name) == symbols.syntax.defaults
            && let Some(literal) = &field.literal
        {
            self.defaults
                .insert((owner.name, field.name), literal.value(symbols.file.text));
        }
    }

    /// Keeps an assignment only where it is all that defines its name, and fills in the defaults.
    fn finish(self) -> Vec<Definition> {
        let symbols = self.symbols;
        let is_assigned = |at: usize| symbols.variables.is_assigned(symbols.all[at].name);
        let declared = self.all.iter().filter(|(at, _)| !is_assigned(*at));
        let mut seen: HashSet<String> = declared.map(|(_, it)| it.full_name()).collect();
        let mut kept = Vec::new();
        for (at, mut definition) in self.all {
            if is_assigned(at) && !seen.insert(definition.full_name()) {
                continue;
            }
            if let (Kind::Field, Some(owner)) = (definition.kind, symbols.all[at].parent) {
                let default = self
                    .defaults
                    .get(&(symbols.all[owner].name, symbols.all[at].name));
                definition.value = definition.value.or(default.cloned());
            }
            kept.push(definition);
        }
        kept
    }
}

/// The `Pool` of `Pool.prototype`, or any other owner as it is.
fn class_of_prototype<'a>(text: &'a str, owner: &'a str) -> &'a str {
    let start = span_in(text, owner).start;
    let before = text[text.floor_char_boundary(start.saturating_sub(256))..start].strip_suffix('.');
    let path = before
        .filter(|_| owner == "prototype")
        .and_then(|it| it.split_whitespace().next_back());
    path.and_then(owner_and_name)
        .map_or(owner, |(_, name)| name)
}
