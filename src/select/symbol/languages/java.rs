//! Java.

use crate::select::symbol::variables::Rules;

pub const VARIABLES: Rules = Rules {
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
};
