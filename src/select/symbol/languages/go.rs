//! Go.

use crate::select::symbol::variables::Rules;

pub const VARIABLES: Rules = Rules {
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
};
