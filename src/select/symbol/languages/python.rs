//! Python.

use crate::select::symbol::variables::Rules;

pub const VARIABLES: Rules = Rules {
    assignments: &[
        ("assignment", "left"),
        ("augmented_assignment", "left"),
        ("named_expression", "name"),
        ("for_statement", "left"),
        ("as_pattern", "alias"),
        ("delete_statement", ""),
        ("aliased_import", "alias"),
    ],
    globals: &["global_statement"],
    nonlocals: &["nonlocal_statement"],
    members: &["pair", "keyword_argument"],
    parameters: &["default_parameter", "typed_default_parameter"],
    lambdas: &["lambda"],
    assigning_declares: true,
    ..Rules::NONE
};
