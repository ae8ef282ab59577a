//! Go.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{Found, Place, Syntax, named_children, rule};
use crate::select::symbol::variables::Rules;
use tree_sitter::Node;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("function_declaration", Function),
        rule("method_elem", Function),
        rule("type_spec", Type),
        rule("type_alias", Type),
    ],
    irregular,
    wrappers: &[
        "const_declaration",
        "var_declaration",
        "var_spec_list",
        "type_declaration",
    ],
    parameter_lists: &["parameter_list"],
    is_public: |header| header.kind == Entry || header.name.starts_with(char::is_uppercase),
    strings: &[
        "raw_string_literal",
        "interpreted_string_literal",
        "rune_literal",
    ],
    ends_statement: |kind, parent| parent == "statement_list" || kind == "field_declaration",
    variables: Rules {
        assignments: &[
            ("assignment_statement", "left"),
            ("range_clause", "left"),
            ("receive_statement", "left"),
        ],
        steps: &["inc_statement", "dec_statement"],
        bindings: &[
            ("parameter_declaration", "name"),
            ("short_var_declaration", "left"),
        ],
        members: &["keyed_element", "field_declaration"],
        lambdas: &["func_literal", "function_type"],
        blocks: &[
            "block",
            "if_statement",
            "for_statement",
            "expression_switch_statement",
            "expression_case",
            "communication_case",
        ],
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_go::LANGUAGE.into())
};

fn irregular<'a, 't>(place: &Place<'a, 't, '_>) -> Vec<Found<'a, 't>> {
    let parts = |field| place.field(field).into_iter().flat_map(named_children);
    let kind = match place.node.kind() {
        "method_declaration" => {
            let receiver = parts("receiver")
                .last()
                .and_then(|it| it.child_by_field_name("type"));
            let both = [
                place.found(None, receiver),
                place.found(Some(Function), place.field("name")),
            ];
            return both.into_iter().flatten().collect();
        }
        "keyed_element" => {
            let inside = |field| {
                place
                    .field(field)
                    .and_then(|element| element.named_child(0))
            };
            let found = place.found(Some(Entry), inside("key"));
            return Vec::from_iter(found.map(|found| Found {
                value: inside("value"),
                ..found
            }));
        }
        "const_spec" => Constant,
        "var_spec" => Variable,
        "field_declaration" => Field,
        _ => return Vec::new(),
    };
    let values: Vec<_> = parts("value").collect();
    // With iota a constant's value depends on its place, so its whole group is watched.
    let counted =
        kind == Constant && (values.is_empty() || place.written(place.node).contains("iota"));
    let mut cursor = place.node.walk();
    let names = place
        .node
        .children_by_field_name("name", &mut cursor)
        .filter(Node::is_named);
    let each = names.enumerate().filter_map(|(at, name)| {
        Some(Found {
            extent: place.above(usize::from(counted)),
            value: values.get(at).copied(),
            ..place.found(Some(kind), Some(name))?
        })
    });
    each.collect()
}
