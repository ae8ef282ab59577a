//! Rust.

use crate::select::symbol::variables::Rules;

pub const VARIABLES: Rules = Rules {
    assignments: &[
        ("assignment_expression", "left"),
        ("compound_assignment_expr", "left"),
    ],
    bindings: &[("parameter", "pattern"), ("mut_pattern", "")],
    members: &["field_initializer", "field_declaration", "enum_variant"],
    lambdas: &["closure_expression"],
    blocks: &["block", "match_arm", "for_expression", "if_expression"],
    ..Rules::NONE
};
