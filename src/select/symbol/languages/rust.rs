//! Rust.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{Header, Part, Syntax, rule};
use crate::select::symbol::variables::Rules;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("function_item", Function),
        rule("function_signature_item", Function),
        rule("macro_definition", Macro),
        rule("struct_item", Type),
        rule("enum_item", Type),
        rule("union_item", Type),
        rule("trait_item", Type),
        rule("type_item", Type),
        rule("mod_item", Module),
        rule("const_item", Constant),
        rule("static_item", Variable),
        rule("enum_variant", Variant),
        rule("field_declaration", Field),
        rule("field_initializer", Entry).fields("field", "value"),
        rule("let_declaration", Variable).fields("pattern", "value"),
        rule("impl_item", Type)
            .name(Part::Field("type"))
            .only_qualifies(),
    ],
    attributes: &["attribute_item"],
    is_public,
    defaults: Some("default"),
    strings: &["string_literal", "raw_string_literal", "char_literal"],
    tuples: &[
        ("tuple_expression", 1),
        ("tuple_type", 1),
        ("tuple_pattern", 1),
    ],
    variables: Rules {
        assignments: &[
            ("assignment_expression", "left"),
            ("compound_assignment_expr", "left"),
        ],
        bindings: &[("parameter", "pattern"), ("mut_pattern", "")],
        members: &["field_initializer", "field_declaration", "enum_variant"],
        lambdas: &["closure_expression"],
        blocks: &["block", "match_arm", "for_expression", "if_expression"],
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_rust::LANGUAGE.into())
};

fn is_public(header: &Header) -> bool {
    let (place, holder) = (header.place, header.place.above(2));
    let is_exported = || {
        let before = &place.text[..place.node.start_byte()];
        before[before.floor_char_boundary(before.len().saturating_sub(200))..]
            .contains("#[macro_export")
    };
    header.has(&["pub"])
        || matches!(header.kind, Variant | Entry)
        || matches!(holder.kind(), "trait_item" | "enum_variant")
        || holder.kind() == "impl_item" && holder.child_by_field_name("trait").is_some()
        || header.kind == Macro && is_exported()
}
