//! C and C++.

use crate::select::symbol::Kind::*;
use crate::select::symbol::deprecation::attribute_says_so;
use crate::select::symbol::syntax::{
    Found, Header, Part, Place, Syntax, children, named_children, only_child, rule,
};
use crate::select::symbol::variables::Rules;
use tree_sitter::Node;

pub const SYNTAX: Syntax = Syntax {
    definitions: &[
        rule("preproc_def", Constant),
        rule("preproc_function_def", Macro),
        rule("enumerator", Variant),
        rule("namespace_definition", Module).qualified(),
        rule("alias_declaration", Type),
        rule("concept_definition", Type),
        rule("initializer_pair", Entry).fields("designator", "value"),
        rule("optional_parameter_declaration", Variable)
            .fields("declarator", "default_value")
            .not_in("template_parameter_list"),
    ],
    irregular,
    name_signs: "_$~",
    wrappers: &[
        "declaration",
        "field_declaration",
        "type_definition",
        "template_declaration",
    ],
    parameter_lists: &["parameter_list", "preproc_params"],
    is_public,
    section: |place| {
        (place.node.kind() == "access_specifier" && place.above(1).kind() != "base_class_clause")
            .then(|| place.written(place.node) != "private")
    },
    strings: &["string_literal", "raw_string_literal", "char_literal"],
    is_computed: |string, _| string.kind() == "raw_string_literal",
    number_suffixes: &[
        "ULL", "ull", "LLU", "llu", "UL", "ul", "LU", "lu", "LL", "ll", "U", "u",
    ],
    durations: &["chrono::"],
    unparsed: Some("preproc_arg"),
    variables: Rules {
        assignments: &[("assignment_expression", "left")],
        steps: &["update_expression"],
        bindings: &[
            ("parameter_declaration", "declarator"),
            ("for_range_loop", "declarator"),
        ],
        members: &["initializer_pair"],
        parameters: &["optional_parameter_declaration"],
        lambdas: &["lambda_expression"],
        blocks: &["compound_statement", "for_statement", "for_range_loop"],
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_c::LANGUAGE.into())
};

pub const CPP: Syntax = Syntax {
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    ..SYNTAX
};

fn is_public(header: &Header) -> bool {
    let mut around = (1..=4).map(|levels| header.place.above(levels).kind());
    let holder = around.find(|kind| kind.ends_with("_specifier"));
    match header.outer {
        Some(Type) => header.section.unwrap_or(holder != Some("class_specifier")),
        _ => !header.has(&["static"]),
    }
}

fn irregular<'a, 't>(place: &Place<'a, 't, '_>) -> Vec<Found<'a, 't>> {
    let (node, parent) = (place.node, place.above(1));
    match node.kind() {
        "struct_specifier" | "union_specifier" | "enum_specifier" | "class_specifier" => {
            // In `typedef struct T {…} T` the typedef has given the name already.
            let alias = (parent.kind() == "type_definition")
                .then(|| parent.child_by_field_name("declarator"));
            let alias = alias.flatten().map(|alias| place.written(alias));
            let found = place
                .field("body")
                .and_then(|_| place.found(Some(Type), place.field("name")));
            Vec::from_iter(
                found
                    .filter(|found| Some(found.name) != alias)
                    .map(|found| Found {
                        extent: with_template(place, 0),
                        ..found
                    }),
            )
        }
        "init_declarator" => declared(place, node, 1, place.field("value")),
        "declaration" | "field_declaration" | "type_definition" | "function_definition" => {
            let mut cursor = node.walk();
            let declarators = node.children_by_field_name("declarator", &mut cursor);
            let declarators: Vec<_> = declarators
                .filter(|it| it.kind() != "init_declarator")
                .collect();
            // A field's default follows its name, and which name is only certain if there is one.
            let value = place
                .field("default_value")
                .filter(|_| declarators.len() == 1);
            declarators
                .into_iter()
                .flat_map(|it| declared(place, it, 0, value))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// What a declarator such as `*name[2]` or `K::name(int a)` declares. The declaration itself is
/// `levels_up` from the place.
fn declared<'a, 't>(
    place: &Place<'a, 't, '_>,
    declarator: Node<'t>,
    levels_up: usize,
    value: Option<Node<'t>>,
) -> Vec<Found<'a, 't>> {
    let declaration = place.above(levels_up);
    let (mut name, mut function, mut is_deprecated) = (declarator, None, false);
    while name.kind().ends_with("declarator") {
        function = match name.kind() {
            "function_declarator" => Some(name),
            // `(*name)(int)` is a variable that points to a function.
            "pointer_declarator" => None,
            _ => function,
        };
        is_deprecated |= says_deprecated(place, name, declarator.end_byte());
        let inner = name.child_by_field_name("declarator");
        let Some(inner) = inner.or_else(|| named_children(name).next()) else {
            break;
        };
        name = inner;
    }
    let declared_type = declaration.child_by_field_name("type").map(|it| it.kind());
    let kind = match declaration.kind() {
        "type_definition" => Type,
        _ if function.is_some() => Function,
        // `class API Name {…}`, where a macro makes the grammar see a function.
        "function_definition" if declared_type.is_some_and(|it| it.ends_with("_specifier")) => Type,
        "function_definition" => Module,
        "field_declaration" => Field,
        _ => Variable,
    };
    let Some(found) = place.found(Some(kind), Some(name)) else {
        return Vec::new();
    };
    let is_extern = || {
        children(declaration)
            .take(4)
            .any(|it| place.written(it) == "extern")
    };
    // `int n{3}` is 3, but the braces of an array or a class mean something else.
    let is_scalar = matches!(
        declared_type,
        Some("primitive_type" | "sized_type_specifier")
    ) && Part::Field("declarator")
        .of(declarator)
        .is_none_or(|it| it == name)
        && declarator.kind() != "array_declarator";
    let braced = value.and_then(|it| only_child(it, &["initializer_list", "argument_list"]));
    let found = Found {
        extent: with_template(place, levels_up),
        value: braced
            .filter(|_| is_scalar)
            .or(value)
            .filter(|_| kind != Function),
        signature: function,
        is_forward: match kind {
            Function => declaration.kind() != "function_definition",
            _ => value.is_none() && is_extern(),
        },
        is_deprecated: is_deprecated
            || says_deprecated(place, declaration, declarator.start_byte()),
        ..found
    };
    place.with_qualifiers(name, found)
}

/// Whether a child that starts before `end` is such an attribute, or a macro like `LIB_DEPRECATED`.
fn says_deprecated(place: &Place, node: Node, end: usize) -> bool {
    let mut parts = children(node)
        .take(8)
        .filter(|part| part.start_byte() < end);
    parts.any(|part| {
        let written = place.written(part);
        let is_name = Part::Field("declarator").of(node) == Some(part);
        let word = &written[..written.floor_char_boundary(80)];
        let word = word
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next();
        part.kind().starts_with("attribute") && attribute_says_so(written)
            || !is_name && word.is_some_and(|word| word.contains("DEPRECATED"))
    })
}

fn with_template<'t>(place: &Place<'_, 't, '_>, levels_up: usize) -> Node<'t> {
    let is_template = place.above(levels_up + 1).kind() == "template_declaration";
    place.above(levels_up + usize::from(is_template))
}
