//! PHP.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{Found, Part, Place, Syntax, has_child, named_children, rule};
use crate::select::symbol::variables::Rules;
use tree_sitter::Node;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("namespace_definition", Module).qualified(),
        rule("class_declaration", Type),
        rule("interface_declaration", Type),
        rule("trait_declaration", Type),
        rule("enum_declaration", Type),
        rule("function_definition", Function),
        rule("method_declaration", Function),
        rule("const_element", Constant)
            .name(Part::Child(&["name"]))
            .value(Part::AfterEquals),
        rule("property_element", Field)
            .fields("name", "default_value")
            .declared_above(1),
        rule("property_promotion_parameter", Field).fields("name", "default_value"),
        rule("simple_parameter", Variable).fields("name", "default_value"),
        rule("enum_case", Variant),
        rule("static_variable_declaration", Variable),
        rule("assignment_expression", Variable).fields("left", "right"),
    ],
    irregular,
    separators: &[':', '>', '\\'],
    sigils: &['$'],
    wrappers: &[
        "const_declaration",
        "property_declaration",
        "expression_statement",
    ],
    is_public: |header| !header.has(&["private"]),
    assigning_defines: true,
    deprecation_warnings: &["E_USER_DEPRECATED", "trigger_deprecation("],
    strings: &[
        "string",
        "encapsed_string",
        "heredoc",
        "nowdoc",
        "shell_command_expression",
        "text",
    ],
    is_computed: |string, written| {
        let is_text = |part: Node| matches!(part.kind(), "string_content" | "escape_sequence");
        written.starts_with('`') || !named_children(string).all(is_text)
    },
    variables: Rules {
        assignments: &[
            ("assignment_expression", "left"),
            ("augmented_assignment_expression", "left"),
            ("reference_assignment_expression", "left"),
            ("unset_statement", ""),
        ],
        steps: &["update_expression"],
        globals: &["global_declaration"],
        nonlocals: &["by_ref"],
        members: &["array_element_initializer"],
        parameters: &["simple_parameter", "property_promotion_parameter"],
        lambdas: &["anonymous_function", "arrow_function"],
        assigning_declares: true,
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_php::LANGUAGE_PHP.into())
};

/// `'key' => value` and `define('NAME', value)`.
fn irregular<'a, 't>(place: &Place<'a, 't, '_>) -> Vec<Found<'a, 't>> {
    let is_define = |name| {
        place
            .written(name)
            .trim_start_matches('\\')
            .eq_ignore_ascii_case("define")
    };
    let (kind, parts): (_, Vec<Node>) = match place.node.kind() {
        "array_element_initializer" if has_child(place.node, &["=>"]) => {
            (Entry, named_children(place.node).collect())
        }
        "function_call_expression" if place.field("function").is_some_and(is_define) => {
            let arguments = place
                .field("arguments")
                .into_iter()
                .flat_map(named_children);
            (
                Constant,
                arguments
                    .filter_map(|it| named_children(it).last())
                    .collect(),
            )
        }
        _ => return Vec::new(),
    };
    let name = parts
        .first()
        .filter(|name| name.kind().contains("string") && !place.written(**name).contains('$'));
    let found = place.found(Some(kind), name.copied());
    Vec::from_iter(found.map(|found| Found {
        value: parts.get(1).copied(),
        ..found
    }))
}
