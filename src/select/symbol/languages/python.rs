//! Python.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{Part, Syntax, has_child, inside, rule};
use crate::select::symbol::variables::Rules;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("function_definition", Function),
        rule("class_definition", Type),
        rule("assignment", Variable).fields("left", "right"),
        rule("augmented_assignment", Variable).name(Part::Field("left")),
        rule("type_alias_statement", Variable).name(Part::Field("left")),
        rule("default_parameter", Variable),
        rule("typed_default_parameter", Variable),
        rule("keyword_argument", Entry),
        rule("pair", Entry).fields("key", "value"),
    ],
    attributes: &["decorator"],
    is_public: |header| !header.name.starts_with('_') || header.name.ends_with("__"),
    assigning_defines: true,
    deprecation_warnings: &["DeprecationWarning"],
    unwrap: |node, _| match node.kind() {
        "assignment" => node.child_by_field_name("right"),
        _ => inside(node, &["parenthesized_expression"]),
    },
    strings: &["string"],
    is_computed: |string, _| has_child(string, &["interpolation"]),
    indented: true,
    either_quote: true,
    ends_statement: |_, parent| parent == "block",
    tuples: &[("tuple", 1), ("tuple_pattern", 1), ("subscript", 2)],
    variables: Rules {
        assignments: &[
            ("assignment", "left"),
            ("augmented_assignment", "left"),
            ("named_expression", "name"),
            ("for_statement", "left"),
            ("as_pattern", "alias"),
            ("delete_statement", ""),
            ("aliased_import", "alias"),
            ("import_from_statement", ""),
        ],
        globals: &["global_statement"],
        nonlocals: &["nonlocal_statement"],
        members: &["pair", "keyword_argument"],
        parameters: &["default_parameter", "typed_default_parameter"],
        lambdas: &["lambda"],
        assigning_declares: true,
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_python::LANGUAGE.into())
};
