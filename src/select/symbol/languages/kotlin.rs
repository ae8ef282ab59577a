//! Kotlin.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{Found, Part, Place, Syntax, children, has_child, rule};
use crate::select::symbol::variables::Rules;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("class_declaration", Type),
        rule("object_declaration", Type),
        rule("type_alias", Type).name(Part::Field("type")),
        rule("function_declaration", Function),
        rule("secondary_constructor", Function).name(Part::Child(&["constructor"])),
        rule("property_declaration", Variable)
            .name(Part::Child(&["variable_declaration", "identifier"]))
            .value(Part::AfterEquals),
        rule("enum_entry", Variant).name(NAME),
        rule("assignment", Variable).fields("left", "right"),
    ],
    irregular,
    parameter_lists: &["function_value_parameters", "primary_constructor"],
    is_public: |header| !header.has(&["private", "internal"]),
    strings: &[
        "string_literal",
        "multiline_string_literal",
        "character_literal",
    ],
    // The grammar reads `$name` as text.
    is_computed: |_, written| {
        let opens_code =
            |after: &str| after.starts_with(|c: char| c.is_alphabetic() || "_{`".contains(c));
        written.split('$').skip(1).any(opens_code)
    },
    number_suffixes: &["UL", "uL", "U", "u"],
    ends_statement: |kind, parent| {
        kind != "lambda_parameters" && matches!(parent, "block" | "class_body" | "lambda_literal")
    },
    variables: Rules {
        assignments: &[("assignment", "left")],
        steps: &["unary_expression"],
        parameters: &["class_parameter", "function_value_parameters"],
        lambdas: &[
            "lambda_literal",
            "anonymous_function",
            "anonymous_initializer",
            "getter",
            "setter",
        ],
        blocks: &["block"],
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_kotlin_ng::LANGUAGE.into())
};

const NAME: Part = Part::Child(&["identifier"]);

fn irregular<'a, 't>(place: &Place<'a, 't, '_>) -> Vec<Found<'a, 't>> {
    let node = place.node;
    match node.kind() {
        "class_parameter" => {
            let kind = if has_child(node, &["val", "var"]) {
                Field
            } else {
                Variable
            };
            let found = place.found(Some(kind), NAME.of(node));
            Vec::from_iter(found.map(|found| Found {
                value: Part::AfterEquals.of(node),
                ..found
            }))
        }
        // A default stands beside its parameter, so one that is no literal is watched with the list.
        "function_value_parameters" => {
            let parts: Vec<_> = children(node).collect();
            let defaults = parts.windows(3).filter(|three| three[1].kind() == "=");
            let each = defaults.filter_map(|three| {
                Some(Found {
                    value: Some(three[2]),
                    ..place.found(Some(Variable), NAME.of(three[0]))?
                })
            });
            each.collect()
        }
        _ => Vec::new(),
    }
}
