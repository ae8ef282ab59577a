//! JSON, with the comments and trailing commas that configuration files have, and JSON5.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::tree::{Id, KeyTree, Shape};
use crate::Result;

pub fn parse(tree: &mut KeyTree<'_>, json5: bool) -> Result<Id> {
    let file = tree.file;
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_missing_commas: false,
        // Python's json module writes NaN and Infinity.
        allow_non_finite_numbers: true,
        allow_loose_object_property_names: json5,
        allow_single_quoted_strings: json5,
        allow_hexadecimal_numbers: json5,
        allow_unary_plus_numbers: json5,
        allow_bare_decimal_point_numbers: json5,
        allow_extended_string_escapes: json5,
    };
    let parsed = parse_to_ast(file.text, &CollectOptions::default(), &options);
    let parsed = parsed.map_err(|error| match error.kind() {
        ParseErrorKind::NestingDepthExceeded => file.too_deep(),
        kind => file.invalid("JSON", error.range().start..error.range().end, kind),
    })?;
    match parsed.value {
        Some(value) => add(tree, value),
        None => Err(file.invalid("JSON", 0..0, "the file is empty")),
    }
}

/// The parser has bounded the depth.
fn add<'a>(tree: &mut KeyTree<'a>, value: Value<'a>) -> Result<Id> {
    let span = value.start()..value.end();
    let shape = match value {
        Value::StringLit(string) => return Ok(tree.scalar(string.value, span)),
        Value::Array(array) => {
            let mut items = Vec::with_capacity(array.elements.len());
            for item in array.elements {
                items.push(add(tree, item)?);
            }
            Shape::List(items)
        }
        Value::Object(object) => {
            let mut entries = Vec::with_capacity(object.properties.len());
            for property in object.properties {
                entries.push((
                    property.name.into_string().into(),
                    add(tree, property.value)?,
                ));
            }
            Shape::Table(entries)
        }
        _ => return Ok(tree.scalar(&tree.file.text[span.clone()], span)),
    };
    tree.container(shape, span)
}
