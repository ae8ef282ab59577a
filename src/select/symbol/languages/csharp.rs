//! C#.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{Part, Syntax, inside, rule};
use crate::select::symbol::variables::Rules;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("namespace_declaration", Module).qualified(),
        rule("file_scoped_namespace_declaration", Module).qualified(),
        rule("class_declaration", Type),
        rule("struct_declaration", Type),
        rule("interface_declaration", Type),
        rule("enum_declaration", Type),
        rule("record_declaration", Type),
        rule("delegate_declaration", Type),
        rule("method_declaration", Function),
        rule("constructor_declaration", Function),
        rule("local_function_statement", Function),
        rule("variable_declarator", Variable)
            .value(Part::AfterEquals)
            .declared_above(2),
        rule("property_declaration", Field),
        rule("event_declaration", Field),
        rule("enum_member_declaration", Variant),
        rule("parameter", Variable).value(Part::AfterEquals),
        rule("assignment_expression", Entry)
            .fields("left", "right")
            .only_in("initializer_expression"),
        rule("assignment_expression", Variable).fields("left", "right"),
    ],
    sigils: &['@'],
    wrappers: &[
        "variable_declaration",
        "field_declaration",
        "event_field_declaration",
    ],
    parameter_lists: &["parameter_list"],
    is_public: |header| {
        let in_interface = header.place.above(2).kind() == "interface_declaration";
        (header.has(&["public", "protected"])
            || in_interface
            || matches!(header.kind, Variant | Module))
            && !header.has(&["private"])
    },
    unwrap: |node, _| {
        inside(
            node,
            &["parenthesized_expression", "arrow_expression_clause"],
        )
    },
    strings: &[
        "string_literal",
        "verbatim_string_literal",
        "raw_string_literal",
        "character_literal",
        "interpolated_string_expression",
    ],
    is_computed: |_, written| {
        written.starts_with("\"\"\"\"")
            || written.starts_with(['$', '@']) && !written.starts_with("@\"")
    },
    number_suffixes: &["UL", "ul", "U", "u", "M", "m"],
    durations: &["TimeSpan.From"],
    variables: Rules {
        assignments: &[("assignment_expression", "left")],
        steps: &[
            "prefix_unary_expression",
            "postfix_unary_expression",
            "argument",
        ],
        bindings: &[
            ("foreach_statement", "left"),
            ("declaration_expression", "name"),
        ],
        parameters: &["parameter"],
        lambdas: &[
            "lambda_expression",
            "anonymous_method_expression",
            "accessor_declaration",
        ],
        blocks: &["block", "for_statement", "foreach_statement", "switch_body"],
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_c_sharp::LANGUAGE.into())
};
