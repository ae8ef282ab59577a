//! HCL, the language of Terraform.

use crate::select::symbol::Kind::*;
use crate::select::symbol::deprecation::line_says_so;
use crate::select::symbol::syntax::{Found, Part, Place, Syntax, named_children, only_child, rule};
use tree_sitter::Node;

pub const SYNTAX: Syntax = Syntax {
    step_cost: 3,
    definitions: &[rule("attribute", Field).name(NAME).value(Part::AfterEquals)],
    irregular,
    unwrap: |node, _| unwrap(node),
    strings: &["string_lit", "quoted_template", "heredoc_template"],
    is_computed: |string, _| string.kind() != "string_lit",
    ends_statement: |_, parent| parent == "body",
    ..Syntax::new(|| tree_sitter_hcl::LANGUAGE.into())
};

const NAME: Part = Part::Child(&["identifier"]);

fn unwrap(node: Node) -> Option<Node> {
    only_child(node, &["expression", "literal_value"])
}

fn irregular<'a, 't>(place: &Place<'a, 't, '_>) -> Vec<Found<'a, 't>> {
    match place.node.kind() {
        "block" => block(place),
        "object_elem" => {
            let key = std::iter::successors(place.field("key"), |key| unwrap(*key)).last();
            let found = place.found(
                Some(Entry),
                key.filter(|it| matches!(it.kind(), "string_lit" | "variable_expr")),
            );
            Vec::from_iter(found.map(|found| Found {
                value: place.field("val"),
                ..found
            }))
        }
        _ => Vec::new(),
    }
}

/// A block is named by its last label, and qualified by its type and its other labels.
fn block<'a, 't>(place: &Place<'a, 't, '_>) -> Vec<Found<'a, 't>> {
    let words = named_children(place.node).take_while(|it| it.kind() != "block_start");
    // A label such as "registry.io/a/b" is no plain name, but the block must still have one.
    let mut all: Vec<_> = words
        .map(|word| place.named(None, place.written(word).trim_matches('"')))
        .collect();
    let is_top = place.above(2).kind() == "config_file" && all.len() == 2;
    let kind = match all.first().map(|first| first.name) {
        Some("variable") if is_top => Input,
        Some("output") if is_top => Output,
        _ => Block,
    };
    let attribute = |name: &str| {
        let mut parts = named_children(Part::Child(&["body"]).of(place.node)?);
        let is_it = |it: &Node| {
            it.kind() == "attribute" && NAME.of(*it).is_some_and(|it| place.written(it) == name)
        };
        Part::AfterEquals.of(parts.find(is_it)?)
    };
    if let Some(last) = all.last_mut() {
        last.kind = Some(kind);
        if kind != Block {
            last.value = attribute("default");
            let description = attribute("description").map(|it| place.written(it));
            last.is_deprecated =
                attribute("deprecated").is_some() || description.is_some_and(line_says_so);
        }
    }
    all
}
