//! Java.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{Syntax, rule};
use crate::select::symbol::variables::Rules;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("method_declaration", Function),
        rule("constructor_declaration", Function),
        rule("class_declaration", Type),
        rule("interface_declaration", Type),
        rule("enum_declaration", Type),
        rule("record_declaration", Type),
        rule("annotation_type_declaration", Type),
        rule("variable_declarator", Variable).declared_above(1),
        rule("enum_constant", Variant),
        rule("annotation_type_element_declaration", Field),
        rule("assignment_expression", Variable).fields("left", "right"),
    ],
    wrappers: &["field_declaration", "constant_declaration"],
    is_public: |header| {
        let mut bodies = [1, 2]
            .into_iter()
            .map(|levels| header.place.above(levels).kind());
        let in_interface =
            bodies.any(|kind| matches!(kind, "interface_body" | "annotation_type_body"));
        header.has(&["public", "protected"])
            || header.kind == Variant
            || in_interface && !header.has(&["private"])
    },
    strings: &["string_literal", "character_literal"],
    variables: Rules {
        assignments: &[("assignment_expression", "left")],
        steps: &["update_expression"],
        bindings: &[
            ("formal_parameter", "name"),
            ("enhanced_for_statement", "name"),
        ],
        lambdas: &[
            "lambda_expression",
            "static_initializer",
            "compact_constructor_declaration",
        ],
        blocks: &[
            "block",
            "for_statement",
            "enhanced_for_statement",
            "switch_block",
        ],
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_java::LANGUAGE.into())
};
