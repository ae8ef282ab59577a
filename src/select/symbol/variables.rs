//! Which variables are assigned more than once, so that no one literal is their value.
//!
//! The walk reports scopes, declarations and assignments. Names are resolved at the end, because a
//! function may assign to a variable that is declared below it.

use std::ops::Range;

use foldhash::HashMap;
use tree_sitter::Node;

use super::target::{GLOBAL_OBJECT, targets};
use crate::select::{NESTING_LIMIT, span_in};

/// How a language binds names, as kinds of syntax node. A pair is a kind and the field that holds
/// the names; with an empty field they are all the node's children.
pub struct Rules {
    pub assignments: &'static [(&'static str, &'static str)],
    /// Nodes that assign to their operand if they start or end with one of `STEP_SIGNS`.
    pub steps: &'static [&'static str],
    /// What declares a name without being a definition, and so can hide an outer variable.
    pub bindings: &'static [(&'static str, &'static str)],
    /// Statements such as `global X`.
    pub globals: &'static [&'static str],
    /// Statements such as `nonlocal X`.
    pub nonlocals: &'static [&'static str],
    /// Declarations that belong to the whole function and not to their block: JavaScript's `var`.
    pub hoisted: &'static [&'static str],
    /// Definitions that a bare name never means, such as the members of a literal object.
    pub members: &'static [&'static str],
    /// Assigning to a parameter does not change its default.
    pub parameters: &'static [&'static str],
    /// Bodies of code that have no name.
    pub lambdas: &'static [&'static str],
    pub blocks: &'static [&'static str],
    /// Assigning to a bare name in a function makes a variable of that function.
    pub assigning_declares: bool,
}

impl Rules {
    pub const NONE: Self = Self {
        assignments: &[],
        steps: &[],
        bindings: &[],
        globals: &[],
        nonlocals: &[],
        hoisted: &[],
        members: &[],
        parameters: &[],
        lambdas: &[],
        blocks: &[],
        assigning_declares: false,
    };
}

const STEP_SIGNS: [&str; 4] = ["++", "--", "out", "ref"];
const OWN_OBJECT: [&str; 6] = ["self", "this", "cls", "Self", "static", "@"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    /// A type, a module or the file.
    Type,
    Function,
    Block,
}

struct Scope<'a> {
    kind: ScopeKind,
    parent: Option<usize>,
    /// What `self` and `this` mean here.
    owner: &'a str,
    /// The node that opened it, whose own block is no further scope.
    node: usize,
    /// It is a function or a block, or inside one.
    is_local: bool,
}

/// The scope of the whole file.
pub const FILE: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable<'a> {
    InScope(usize, &'a str),
    /// Told apart by its owner's name alone: in doubt, a value is refused.
    Member(&'a str, &'a str),
}

/// A place that gives a variable a value.
struct Store<'a> {
    scope: usize,
    owner: Option<&'a str>,
    name: &'a str,
    declares: bool,
    /// The owner was written as `self` or `this`.
    is_own: bool,
}

pub struct Variables<'a> {
    rules: &'static Rules,
    text: &'a str,
    scopes: Vec<Scope<'a>>,
    /// Where each variable is first declared.
    declared: HashMap<Variable<'a>, usize>,
    /// Names that `global` (true) or `nonlocal` (false) sends out of a scope.
    outer: HashMap<(usize, &'a str), bool>,
    /// By where the name ends, which is how a definition finds its own.
    stores: HashMap<usize, Store<'a>>,
}

impl<'a> Variables<'a> {
    pub fn new(rules: &'static Rules, text: &'a str) -> Self {
        let file = Scope {
            kind: ScopeKind::Type,
            parent: None,
            owner: "",
            node: 0,
            is_local: false,
        };
        Self {
            rules,
            text,
            scopes: vec![file],
            declared: HashMap::default(),
            outer: HashMap::default(),
            stores: HashMap::default(),
        }
    }

    pub fn open(
        &mut self,
        kind: ScopeKind,
        node: Node,
        parent: usize,
        owner: Option<&'a str>,
    ) -> usize {
        let owner = owner.unwrap_or(self.scopes[parent].owner);
        self.scopes.push(Scope {
            kind,
            parent: Some(parent),
            owner,
            node: node.id(),
            is_local: kind != ScopeKind::Type || self.scopes[parent].is_local,
        });
        self.scopes.len() - 1
    }

    /// Records what `node` assigns or binds, and gives the scope of its children.
    pub fn visit(&mut self, node: Node, parent: Node, mut scope: usize) -> usize {
        let (rules, kind) = (self.rules, node.kind());
        if rules.lambdas.contains(&kind) {
            scope = self.open(ScopeKind::Function, node, scope, None);
        } else if rules.blocks.contains(&kind) && self.scopes[scope].node != parent.id() {
            scope = self.open(ScopeKind::Block, node, scope, None);
        }
        let field_in = |table: &[(&str, &'static str)]| {
            table.iter().find(|row| row.0 == kind).map(|row| row.1)
        };
        let is_sign = |at| {
            node.child(at)
                .is_some_and(|sign| STEP_SIGNS.contains(&sign.kind()))
        };
        // Python's `X: int` has the shape of an assignment, and assigns nothing.
        let is_annotation = || {
            node.child_by_field_name("type").is_some()
                && node.child_by_field_name("right").is_none()
        };
        // Go's `for i := range` and JavaScript's `for (let i of` have it too, and declare.
        let declares = || {
            (0..4).filter_map(|at| node.child(at)).any(|sign| {
                !rules.assigning_declares && matches!(sign.kind(), ":=" | "let" | "const")
            })
        };
        if let Some(field) = field_in(rules.assignments).filter(|_| !is_annotation()) {
            self.store_each(node, field, scope, declares());
        } else if rules.steps.contains(&kind) && (is_sign(0) || is_sign(1)) {
            self.store_each(node, "", scope, false);
        } else if let Some(field) = field_in(rules.bindings) {
            self.store_each(node, field, scope, true);
        } else if rules.globals.contains(&kind) || rules.nonlocals.contains(&kind) {
            for (_, name) in targets(node, "", self.text) {
                self.outer
                    .insert((scope, name), rules.globals.contains(&kind));
            }
        }
        scope
    }

    fn store_each(&mut self, node: Node, field: &str, scope: usize, declares: bool) {
        for (owner, name) in targets(node, field, self.text) {
            let is_own = owner.is_some_and(|owner| OWN_OBJECT.contains(&owner));
            let (scope, owner) = match owner {
                Some(_) if is_own => (scope, Some(self.scopes[scope].owner)),
                Some(owner) if GLOBAL_OBJECT.contains(&owner) => (FILE, None),
                _ => (scope, owner),
            };
            if declares {
                self.declare(scope, name);
            }
            let store = Store {
                scope,
                owner,
                name,
                declares,
                is_own,
            };
            self.stores.insert(self.end_of(name), store);
        }
    }

    /// Records a definition that is no function or type. `owner` is the value or type it is in.
    pub fn define(
        &mut self,
        [node, parent]: [Node; 2],
        mut scope: usize,
        owner: Option<&'a str>,
        name: &'a str,
        has_value: bool,
    ) {
        let end = self.end_of(name);
        if self.stores.contains_key(&end) {
            return;
        }
        let is_member = self.rules.members.contains(&node.kind());
        let mut declares = true;
        if self.rules.hoisted.contains(&parent.kind()) {
            let function = self
                .outwards(scope)
                .find(|at| self.scopes[*at].kind != ScopeKind::Block);
            scope = function.unwrap_or(FILE);
            // A second `var X = 2` is the same variable.
            declares = !self.declared.contains_key(&self.variable_in(scope, name));
        }
        if !is_member {
            self.declare(scope, name);
        }
        if has_value && (!is_member || owner.is_some()) {
            let owner = owner.filter(|_| is_member);
            self.stores.insert(
                end,
                Store {
                    scope,
                    owner,
                    name,
                    declares,
                    is_own: false,
                },
            );
        }
    }

    pub fn is_local(&self, scope: usize) -> bool {
        self.scopes[scope].is_local
    }

    /// Whether this name, which is a slice of the text, is the target of an assignment.
    pub fn is_assigned(&self, name: &str) -> bool {
        self.store_at(name).is_some_and(|store| !store.declares)
    }

    pub fn is_own_member(&self, name: &str) -> bool {
        self.store_at(name).is_some_and(|store| store.is_own)
    }

    pub fn owner_of(&self, name: &str) -> Option<&'a str> {
        self.store_at(name)?.owner
    }

    fn store_at(&self, name: &str) -> Option<&Store<'a>> {
        self.stores.get(&self.end_of(name))
    }

    fn declare(&mut self, scope: usize, name: &'a str) {
        let (variable, end) = (self.variable_in(scope, name), self.end_of(name));
        self.declared.entry(variable).or_insert(end);
    }

    /// For each name that is given a value, by where it ends: another place that gives it one.
    pub fn reassignments(&self) -> HashMap<usize, Range<usize>> {
        let mut by_variable: HashMap<Variable, Vec<(usize, &Store)>> = HashMap::default();
        for (end, store) in &self.stores {
            by_variable
                .entry(self.resolve(store))
                .or_default()
                .push((*end, store));
        }
        let mut found = HashMap::default();
        for mut stores in by_variable.into_values() {
            // Declarations alone are alternatives, such as one for each platform.
            if stores.iter().all(|(_, store)| store.declares) {
                continue;
            }
            stores.sort_unstable_by_key(|(end, store)| (store.declares, *end));
            for (end, _) in &stores {
                if let Some((_, other)) = stores.iter().find(|(other, _)| other != end) {
                    found.insert(*end, span_in(self.text, other.name));
                }
            }
        }
        found
    }

    fn resolve(&self, store: &Store<'a>) -> Variable<'a> {
        let name = store.name;
        if let Some(owner) = store.owner {
            return Variable::Member(owner, name);
        }
        for scope in self.outwards(store.scope) {
            let variable = self.variable_in(scope, name);
            let is_here = match self.outer.get(&(scope, name)) {
                Some(true) => break,
                Some(false) => false,
                None if self.rules.assigning_declares => {
                    self.scopes[scope].kind != ScopeKind::Block
                }
                None => self.declared.get(&variable).is_some_and(|at| {
                    self.scopes[scope].kind == ScopeKind::Type || *at <= self.end_of(name)
                }),
            };
            if is_here {
                return variable;
            }
        }
        Variable::InScope(FILE, name)
    }

    fn variable_in(&self, scope: usize, name: &'a str) -> Variable<'a> {
        match &self.scopes[scope] {
            found if found.kind == ScopeKind::Type && scope != FILE => {
                Variable::Member(found.owner, name)
            }
            _ => Variable::InScope(scope, name),
        }
    }

    fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |at| self.scopes[*at].parent).take(NESTING_LIMIT)
    }

    fn end_of(&self, name: &str) -> usize {
        span_in(self.text, name).end
    }
}
