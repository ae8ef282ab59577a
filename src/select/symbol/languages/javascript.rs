//! JavaScript and TypeScript.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{Header, Part, Place, Syntax, has_child, inside, rule};
use crate::select::symbol::variables::Rules;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("function_declaration", Function),
        rule("generator_function_declaration", Function),
        rule("method_definition", Function),
        rule("abstract_method_signature", Function),
        // Elsewhere these two are overloads of a definition that follows.
        rule("function_signature", Function).only_in("ambient_declaration"),
        rule("method_signature", Function).not_in("class_body"),
        rule("class_declaration", Type),
        rule("abstract_class_declaration", Type),
        rule("interface_declaration", Type),
        rule("enum_declaration", Type),
        rule("type_alias_declaration", Type),
        rule("internal_module", Module),
        rule("variable_declarator", Variable),
        rule("public_field_definition", Field),
        rule("property_signature", Field),
        rule("field_definition", Field).fields("property", "value"),
        rule("enum_assignment", Variant),
        rule("property_identifier", Variant)
            .name(Part::Itself)
            .only_in("enum_body"),
        rule("pair", Entry).fields("key", "value"),
        rule("assignment_expression", Variable).fields("left", "right"),
        rule("assignment_pattern", Variable).fields("left", "right"),
        rule("object_assignment_pattern", Variable).fields("left", "right"),
        rule("required_parameter", Variable).fields("pattern", "value"),
        rule("optional_parameter", Variable).fields("pattern", "value"),
    ],
    attributes: &["decorator"],
    wrappers: &[
        "lexical_declaration",
        "variable_declaration",
        "export_statement",
        "ambient_declaration",
        "expression_statement",
    ],
    parameter_lists: &["object_pattern"],
    is_public,
    visibility_statement,
    assigning_defines: true,
    exports: Some("exports"),
    deprecation_warnings: &["DeprecationWarning"],
    unwrap: |node, _| {
        inside(
            node,
            &[
                "parenthesized_expression",
                "as_expression",
                "satisfies_expression",
            ],
        )
    },
    strings: &["string", "template_string", "regex"],
    is_computed: |string, _| {
        string.kind() == "regex" || has_child(string, &["template_substitution"])
    },
    either_quote: true,
    ends_statement: |kind, _| {
        kind.ends_with("_statement")
            || kind.ends_with("field_definition")
            || kind.ends_with("_signature")
            || matches!(kind, "lexical_declaration" | "variable_declaration")
    },
    variables: Rules {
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
    },
    ..Syntax::new(|| tree_sitter_javascript::LANGUAGE.into())
};

pub const TYPESCRIPT: Syntax = Syntax {
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    ..SYNTAX
};

pub const TSX: Syntax = Syntax {
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..SYNTAX
};

fn is_public(header: &Header) -> bool {
    match header.outer {
        None | Some(Module) => header.has(&["export", "declare"]),
        _ => !header.has(&["private"]) && !header.name.starts_with(['#', '_']),
    }
}

/// `export { a }`, `export default a`, `exports.b = a` and `module.exports = { a, b: c }`.
fn visibility_statement<'a>(place: &Place<'a, '_, '_>) -> Vec<(&'a str, bool)> {
    let assigns_exports = |levels| {
        let node = place.above(levels);
        let left =
            (node.kind() == "assignment_expression").then(|| node.child_by_field_name("left"));
        left.flatten().is_some_and(|left| {
            let target = place.written(left);
            target.starts_with("module.exports") || target.starts_with("exports.")
        })
    };
    let is_exported = match place.node.kind() {
        "identifier" => match place.above(1).kind() {
            "export_specifier" | "export_statement" => true,
            "pair" => assigns_exports(3),
            _ => assigns_exports(1),
        },
        "shorthand_property_identifier" => assigns_exports(2),
        _ => false,
    };
    Vec::from_iter(is_exported.then(|| (place.written(place.node), true)))
}
