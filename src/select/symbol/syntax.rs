//! The table that describes a language. It lists kinds of syntax node and is not a tree-sitter
//! query, since compiling even a trivial one costs a process about 10 ms for each large grammar.

use tree_sitter::Node;

use super::Kind;
use super::variables::Rules;

pub struct Syntax {
    pub grammar: fn() -> tree_sitter::Language,
    /// What a step of the parser counts for. Some lexers keep up to 1 KiB of state in each token.
    pub step_cost: usize,
    pub definitions: &'static [Rule],
    /// Finds the definitions whose shape no `Rule` can describe.
    pub irregular: for<'a, 't> fn(&Place<'a, 't, '_>) -> Vec<Found<'a, 't>>,
    pub variables: Rules,

    /// What stands between the parts of a qualified name.
    pub separators: &'static [char],
    /// Signs before a name that are no part of it.
    pub sigils: &'static [char],
    /// What a name may hold besides letters and digits.
    pub name_signs: &'static str,

    /// Attributes and decorators that stand before a definition's node, and belong to it.
    pub attributes: &'static [&'static str],
    /// Nodes around a definition that hold its modifiers, or that its comment stands above.
    pub wrappers: &'static [&'static str],
    /// A function's parameters, where the grammar has no field `parameters`.
    pub parameter_lists: &'static [&'static str],
    pub is_public: fn(&Header) -> bool,
    /// Reads a line such as `private:`: whether the members that follow are public.
    pub section: fn(&Place) -> Option<bool>,
    /// Reads a statement such as `export { a }`: the names, and whether it makes them public.
    pub visibility_statement: for<'a> fn(&Place<'a, '_, '_>) -> Vec<(&'a str, bool)>,
    /// An assignment outside any function, or to a member of `self`, is a definition.
    pub assigning_defines: bool,
    /// The object whose members are what the file exports.
    pub exports: Option<&'static str>,
    /// The function whose literal gives the defaults of its type's fields.
    pub defaults: Option<&'static str>,
    /// A function is deprecated if it always runs a statement that holds one of these.
    pub deprecation_warnings: &'static [&'static str],

    /// The value inside a node that adds nothing to it, such as parentheses.
    pub unwrap: for<'t> fn(Node<'t>, &str) -> Option<Node<'t>>,
    pub strings: &'static [&'static str],
    /// Whether a string has code inside it, or is no text at all.
    pub is_computed: fn(Node, &str) -> bool,
    /// What may follow a number to give its type, longest first. `literal` has the usual ones.
    pub number_suffixes: &'static [&'static str],
    /// Parts of the names of functions that make a duration. `literal` has the usual ones.
    pub durations: &'static [&'static str],

    /// Blocks are made by indentation, and may open with a docstring.
    pub indented: bool,
    /// `'a'` and `"a"` always mean the same.
    pub either_quote: bool,
    /// Whether a node of this kind, in a parent of that kind, ends in a `;`, written or not.
    pub ends_statement: fn(&str, &str) -> bool,
    /// Nodes whose comma makes a tuple when they have this many children.
    pub tuples: &'static [(&'static str, usize)],
    /// Code that the grammar leaves in one piece: the body of a `#define`.
    pub unparsed: Option<&'static str>,
    /// The opening of a here document, and its text, which lies after the end of the statement.
    pub heredoc: Option<(&'static str, &'static str)>,
}

impl Syntax {
    pub const fn new(grammar: fn() -> tree_sitter::Language) -> Self {
        Self {
            grammar,
            step_cost: 1,
            definitions: &[],
            irregular: |_| Vec::new(),
            variables: Rules::NONE,
            separators: &['.', ':'],
            sigils: &[],
            name_signs: "_$#-",
            attributes: &[],
            wrappers: &[],
            parameter_lists: &[],
            is_public: |_| true,
            section: |_| None,
            visibility_statement: |_| Vec::new(),
            assigning_defines: false,
            exports: None,
            defaults: None,
            deprecation_warnings: &[],
            unwrap: |node, _| inside(node, &["parenthesized_expression"]),
            strings: &[],
            is_computed: |_, _| false,
            number_suffixes: &[],
            durations: &[],
            indented: false,
            either_quote: false,
            ends_statement: |_, _| false,
            tuples: &[],
            unparsed: None,
            heredoc: None,
        }
    }
}

/// Where a definition's name or value is, from its node.
#[derive(Clone, Copy)]
pub enum Part {
    Nowhere,
    Itself,
    Field(&'static str),
    /// The first child of each kind in turn.
    Child(&'static [&'static str]),
    AfterEquals,
}

impl Part {
    pub fn of(self, node: Node) -> Option<Node> {
        match self {
            Self::Nowhere => None,
            Self::Itself => Some(node),
            Self::Field(field) => node.child_by_field_name(field),
            Self::Child(kinds) => kinds.iter().try_fold(node, |node, kind| {
                children(node).find(|child| child.kind() == *kind)
            }),
            Self::AfterEquals => children(node)
                .skip_while(|child| child.kind() != "=")
                .nth(1),
        }
    }
}

/// A kind of node that defines one name.
pub struct Rule {
    node: &'static str,
    kind: Option<Kind>,
    name: Part,
    value: Part,
    /// A kind of parent, and whether the rule holds only there or only elsewhere.
    parent: Option<(&'static str, bool)>,
    levels_up: usize,
    qualified: bool,
}

/// A rule for a node whose fields are `name` and, if it is given a value, `value`.
pub const fn rule(node: &'static str, kind: Kind) -> Rule {
    Rule {
        node,
        kind: Some(kind),
        name: Part::Field("name"),
        value: match kind.holds_value() {
            true => Part::Field("value"),
            false => Part::Nowhere,
        },
        parent: None,
        levels_up: 0,
        qualified: false,
    }
}

impl Rule {
    pub const fn name(self, name: Part) -> Self {
        Self { name, ..self }
    }

    pub const fn value(self, value: Part) -> Self {
        Self { value, ..self }
    }

    pub const fn fields(self, name: &'static str, value: &'static str) -> Self {
        self.name(Part::Field(name)).value(Part::Field(value))
    }

    pub const fn only_in(self, parent: &'static str) -> Self {
        Self {
            parent: Some((parent, true)),
            ..self
        }
    }

    pub const fn not_in(self, parent: &'static str) -> Self {
        Self {
            parent: Some((parent, false)),
            ..self
        }
    }

    /// The type and the modifiers are on a node this far above, which is what is watched.
    pub const fn declared_above(self, levels_up: usize) -> Self {
        Self { levels_up, ..self }
    }

    /// In `A::B`, `A` qualifies the name.
    pub const fn qualified(self) -> Self {
        Self {
            qualified: true,
            ..self
        }
    }

    /// The node qualifies its members and defines nothing itself, like an `impl` block.
    pub const fn only_qualifies(self) -> Self {
        Self { kind: None, ..self }
    }
}

/// A name that a node defines. With no `kind` it only qualifies the next one, or what is inside.
pub struct Found<'a, 't> {
    pub name: &'a str,
    pub kind: Option<Kind>,
    pub extent: Node<'t>,
    pub value: Option<Node<'t>>,
    /// The node that holds the parameters, if it is not the definition's own.
    pub signature: Option<Node<'t>>,
    /// A prototype or an `extern`, which gives way to the definition itself.
    pub is_forward: bool,
    pub is_deprecated: bool,
}

/// What decides whether a definition is public.
pub struct Header<'h> {
    pub name: &'h str,
    pub kind: Kind,
    /// The words before the name, such as `pub` or `static`.
    pub modifiers: &'h [&'h str],
    /// The kind of the definition that it is in.
    pub outer: Option<Kind>,
    /// What the last `Syntax::section` in the same body said.
    pub section: Option<bool>,
    pub place: &'h Place<'h, 'h, 'h>,
}

impl Header<'_> {
    pub fn has(&self, modifiers: &[&str]) -> bool {
        self.modifiers.iter().any(|word| modifiers.contains(word))
    }
}

/// A node that the walk has reached. It is never the root.
pub struct Place<'a, 't, 'w> {
    pub syntax: &'static Syntax,
    pub text: &'a str,
    pub node: Node<'t>,
    /// From the root down. `Node::parent` would search from the root each time.
    pub ancestors: &'w [Node<'t>],
}

impl<'a, 't> Place<'a, 't, '_> {
    /// The node this many levels up, or the root.
    pub fn above(&self, levels: usize) -> Node<'t> {
        let at = self.ancestors.len().saturating_sub(levels);
        self.ancestors.get(at).copied().unwrap_or(self.node)
    }

    pub fn field(&self, name: &str) -> Option<Node<'t>> {
        self.node.child_by_field_name(name)
    }

    pub fn written(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The names that the node defines.
    pub fn definitions(&self) -> Vec<Found<'a, 't>> {
        let (node, kind) = (self.node, self.node.kind());
        let in_parent = |(parent, only): (&str, bool)| (self.above(1).kind() == parent) == only;
        let mut rules = self.syntax.definitions.iter();
        let Some(rule) = rules.find(|rule| rule.node == kind && rule.parent.is_none_or(in_parent))
        else {
            return (self.syntax.irregular)(self);
        };
        let Some(found) = self.found(rule.kind, rule.name.of(node)) else {
            return Vec::new();
        };
        // After `x += 1`, the 1 is not the value.
        let is_plain = |_: &Node| self.field("operator").is_none_or(|sign| sign.kind() == "=");
        let found = Found {
            extent: self.above(rule.levels_up),
            value: rule.value.of(node).filter(is_plain),
            ..found
        };
        match rule.name.of(node).filter(|_| rule.qualified) {
            Some(name) => self.with_qualifiers(name, found),
            None => vec![found],
        }
    }

    pub fn found(&self, kind: Option<Kind>, name: Option<Node>) -> Option<Found<'a, 't>> {
        Some(self.named(kind, self.name_in(name?)?))
    }

    pub fn named(&self, kind: Option<Kind>, name: &'a str) -> Found<'a, 't> {
        Found {
            name,
            kind,
            extent: self.node,
            value: None,
            signature: None,
            is_forward: false,
            is_deprecated: false,
        }
    }

    /// `found`, after the `A` and `B` of its name `A::B<T>::c`.
    pub fn with_qualifiers(&self, name: Node, found: Found<'a, 't>) -> Vec<Found<'a, 't>> {
        let parts = self.written(name).split(self.syntax.separators);
        let parts = parts.filter_map(|part| self.plain(part.split('<').next()?));
        let qualifiers = parts.take_while(|part| part.as_ptr() < found.name.as_ptr());
        let mut all: Vec<_> = qualifiers.map(|part| self.named(None, part)).collect();
        all.push(found);
        all
    }

    /// The plain name in `Stack<T>`, `*Server`, `self.limit`, `crate::Config` or `"timeout"`.
    pub fn name_in(&self, node: Node) -> Option<&'a str> {
        let mut name = Some(self.written(node)).filter(|written| written.len() <= 256)?;
        if node.kind().contains("type") {
            name = name.split(['<', '[']).next()?;
        }
        name = name.trim_matches(['"', '\'', '*', '&']);
        if !node.kind().contains("string") {
            name = name.rsplit(self.syntax.separators).next()?;
        }
        self.plain(name.trim_start_matches(self.syntax.sigils))
    }

    fn plain(&self, name: &'a str) -> Option<&'a str> {
        let allowed = |c: char| c.is_alphanumeric() || self.syntax.name_signs.contains(c);
        (!name.is_empty() && name.chars().all(allowed)).then_some(name)
    }
}

/// A node's children, signs included, without comments.
pub fn children(node: Node) -> impl Iterator<Item = Node> {
    let (mut cursor, mut started) = (node.walk(), false);
    let all = std::iter::from_fn(move || {
        let moved = match std::mem::replace(&mut started, true) {
            true => cursor.goto_next_sibling(),
            false => cursor.goto_first_child(),
        };
        moved.then(|| cursor.node())
    });
    all.fuse().filter(|child| !child.is_extra())
}

pub fn named_children(node: Node) -> impl Iterator<Item = Node> {
    children(node).filter(Node::is_named)
}

pub fn has_child(node: Node, kinds: &[&str]) -> bool {
    children(node).any(|child| kinds.contains(&child.kind()))
}

/// The first child of a node of one of these kinds.
pub fn inside<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    kinds.contains(&node.kind()).then(|| node.named_child(0))?
}

/// The child of a node of one of these kinds, if it has no other.
pub fn only_child<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    inside(node, kinds).filter(|_| node.named_child_count() == 1)
}
