//! Ruby.

use crate::select::symbol::Kind::*;
use crate::select::symbol::syntax::{
    Found, Header, Place, Syntax, has_child, named_children, only_child, rule,
};
use crate::select::symbol::variables::Rules;
use tree_sitter::Node;

pub const SYNTAX: Syntax = Syntax {
    step_cost: 2,
    definitions: &[
        rule("module", Module).qualified(),
        rule("class", Type).qualified(),
        rule("method", Function),
        rule("singleton_method", Function),
        rule("alias", Function),
        rule("assignment", Variable).fields("left", "right"),
        rule("optional_parameter", Variable),
        rule("keyword_parameter", Variable),
        rule("pair", Entry).fields("key", "value"),
    ],
    irregular,
    sigils: &['@', '$'],
    name_signs: "_-?!=",
    is_public,
    section: |place| match place.above(1).kind() {
        "body_statement" if place.node.kind() == "identifier" => {
            makes_public(place.written(place.node))
        }
        _ => None,
    },
    visibility_statement: |place| {
        let is_public = called(place, place.node).and_then(makes_public);
        let each = is_public.map(|is_public| symbols(place).map(move |name| (name, is_public)));
        each.into_iter().flatten().collect()
    },
    assigning_defines: true,
    deprecation_warnings: &[
        "Deprecation.warn",
        "deprecator.warn",
        "[DEPRECAT",
        "category: :deprecated",
    ],
    unwrap: |node, text| match node.kind() {
        "call" if text.get(node.child_by_field_name("method")?.byte_range()) == Some("freeze") => {
            node.child_by_field_name("receiver")
        }
        _ => only_child(node, &["parenthesized_statements"]),
    },
    strings: &[
        "string",
        "heredoc_body",
        "regex",
        "subshell",
        "string_array",
        "delimited_symbol",
        "character",
    ],
    is_computed: |string, _| string.kind() != "string" || has_child(string, &["interpolation"]),
    ends_statement: |_, parent| {
        matches!(
            parent,
            "body_statement" | "block_body" | "then" | "else" | "begin" | "ensure" | "do"
        )
    },
    heredoc: Some(("heredoc_beginning", "heredoc_body")),
    variables: Rules {
        assignments: &[
            ("assignment", "left"),
            ("operator_assignment", "left"),
            ("for", "pattern"),
        ],
        members: &["pair"],
        parameters: &["optional_parameter", "keyword_parameter"],
        blocks: &["block", "do_block"],
        assigning_declares: true,
        ..Rules::NONE
    },
    ..Syntax::new(|| tree_sitter_ruby::LANGUAGE.into())
};

fn is_public(header: &Header) -> bool {
    let place = header.place;
    match place.node.kind() {
        "method" | "call" | "alias" => {
            let in_call = called(place, place.above(2)).and_then(makes_public);
            in_call.or(header.section).unwrap_or(true)
        }
        "assignment" => header.name.starts_with(char::is_uppercase),
        _ => true,
    }
}

fn makes_public(word: &str) -> Option<bool> {
    match word {
        "public" | "protected" => Some(true),
        "private" | "private_constant" | "private_class_method" => Some(false),
        _ => None,
    }
}

/// `attr_reader :a, :b` and the like.
fn irregular<'a, 't>(place: &Place<'a, 't, '_>) -> Vec<Found<'a, 't>> {
    let (kind, most) = match called(place, place.node) {
        Some("attr" | "attr_reader" | "attr_writer" | "attr_accessor") => (Field, usize::MAX),
        Some("alias_method" | "define_method") => (Function, 1),
        _ => return Vec::new(),
    };
    symbols(place)
        .take(most)
        .map(|name| place.named(Some(kind), name))
        .collect()
}

/// The method that `node` calls with no receiver.
fn called<'a>(place: &Place<'a, '_, '_>, node: Node) -> Option<&'a str> {
    let is_plain = node.kind() == "call" && node.child_by_field_name("receiver").is_none();
    is_plain
        .then(|| node.child_by_field_name("method"))?
        .map(|name| place.written(name))
}

/// The `:symbols` among a call's arguments.
fn symbols<'a>(place: &Place<'a, '_, '_>) -> impl Iterator<Item = &'a str> {
    let arguments = place
        .field("arguments")
        .into_iter()
        .flat_map(named_children);
    arguments
        .filter(|it| it.kind() == "simple_symbol")
        .filter_map(|it| place.name_in(it))
}
