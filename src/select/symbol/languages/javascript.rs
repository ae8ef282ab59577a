//! JavaScript and TypeScript.

use crate::select::symbol::variables::Rules;

pub const VARIABLES: Rules = Rules {
    assignments: &[
        ("assignment_expression", "left"),
        ("augmented_assignment_expression", "left"),
        ("for_in_statement", "left"),
    ],
    steps: &["update_expression"],
    bindings: &[
        ("formal_parameters", ""),
        ("arrow_function", "parameter"),
        ("catch_clause", "parameter"),
    ],
    hoisted: &["variable_declaration"],
    members: &[
        "pair",
        "field_definition",
        "public_field_definition",
        "property_signature",
    ],
    parameters: &[
        "assignment_pattern",
        "object_assignment_pattern",
        "required_parameter",
        "optional_parameter",
    ],
    lambdas: &[
        "arrow_function",
        "function_expression",
        "generator_function",
        "class_static_block",
    ],
    blocks: &[
        "statement_block",
        "for_statement",
        "for_in_statement",
        "catch_clause",
        "switch_body",
    ],
    ..Rules::NONE
};
