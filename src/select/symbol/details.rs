//! What a list of definitions needs to know about one, read while its node is at hand.

use tree_sitter::Node;

use super::deprecation::{self, Notices};
use super::syntax::{Found, Header, Part, Place, children, named_children};
use super::{Kind, Parameter, literal};
use crate::select::span_in;

pub struct Details {
    pub kind: Kind,
    pub is_public: bool,
    pub is_deprecated: bool,
    pub parameters: Vec<Parameter>,
}

/// `outer` is the kind of the definition that this one is in.
pub fn of(
    place: &Place,
    found: &Found,
    outer: Option<Kind>,
    section: Option<bool>,
    notices: &Notices,
) -> Option<Details> {
    let syntax = place.syntax;
    let wrappers = place.ancestors.iter().rev().take(4);
    let wrappers = wrappers.take_while(|node| syntax.wrappers.contains(&node.kind()));
    let declarations = || std::iter::once(place.node).chain(wrappers.clone().copied());
    let name_start = span_in(place.text, found.name).start;

    let mut is_deprecated =
        found.is_deprecated || declarations().any(|node| notices.is_above(node));
    let mut modifiers = Vec::new();
    for declaration in declarations() {
        let before_name = |node: &Node| node.end_byte() <= name_start;
        for part in children(declaration).take(12).take_while(before_name) {
            let (kind, written) = (part.kind(), place.written(part));
            if kind == "modifiers" {
                modifiers.extend(children(part).take(24).map(|word| place.written(word)));
            } else if !(kind == place.node.kind() || kind.ends_with("declarator")) {
                modifiers.push(written);
            }
        }
    }
    is_deprecated |= modifiers
        .iter()
        .any(|word| word.starts_with(['@', '[', '#', '_']) && deprecation::attribute_says_so(word));

    let lambda = found
        .value
        .filter(|value| syntax.variables.lambdas.contains(&value.kind()));
    let function = lambda.or(found.signature).unwrap_or(place.node);
    let body = function.child_by_field_name("body");
    is_deprecated |= body.is_some_and(|body| deprecation::body_says_so(place, body));

    let mut header = Header {
        name: found.name,
        kind: found.kind?,
        modifiers: &modifiers,
        outer,
        section,
        place,
    };
    header.kind = match header.kind {
        _ if lambda.is_some() => Kind::Function,
        // In C, the `const` of a field is about what it points to.
        Kind::Field if found.value.is_none() => Kind::Field,
        Kind::Variable | Kind::Field if is_constant(&header) => Kind::Constant,
        kind => kind,
    };
    let is_list = |node: &Node| syntax.parameter_lists.contains(&node.kind());
    let list = match header.kind {
        Kind::Function | Kind::Macro | Kind::Type => (function.child_by_field_name("parameters"))
            .or_else(|| function.child_by_field_name("parameter"))
            .or_else(|| children(function).take(12).find(is_list)),
        _ => None,
    };
    let mut parameters = Vec::new();
    if let Some(list) = list {
        add_parameters(place, list, 0, &mut parameters);
    }
    Some(Details {
        kind: header.kind,
        is_public: (syntax.is_public)(&header),
        is_deprecated,
        parameters,
    })
}

fn is_constant(header: &Header) -> bool {
    let in_capitals =
        header.name.contains(char::is_uppercase) && !header.name.contains(char::is_lowercase);
    header.has(&["const", "constexpr"])
        || header.has(&["static"]) && header.has(&["final", "readonly"])
        || in_capitals && header.kind == Kind::Variable && !header.has(&["let", "var", "mut"])
}

/// Adds what `node` declares, be it one parameter or a list. The grammars name its parts alike.
fn add_parameters(place: &Place, node: Node, depth: usize, all: &mut Vec<Parameter>) {
    let kind = node.kind();
    if depth > 8 {
        return;
    }
    if matches!(
        kind,
        "identifier" | "variable_name" | "shorthand_property_identifier_pattern"
    ) {
        let name = place
            .name_in(node)
            .filter(|name| !matches!(*name, "self" | "cls"));
        all.extend(name.map(|name| Parameter {
            name: name.into(),
            default: None,
        }));
        return;
    }
    let is_list = kind.ends_with("parameters") || place.syntax.parameter_lists.contains(&kind);
    let fields = ["name", "pattern", "left", "declarator", "key"];
    let mut cursor = node.walk();
    let parts: Vec<Node> = match fields
        .iter()
        .find(|it| node.child_by_field_name(it).is_some())
    {
        Some(field) if !is_list => node.children_by_field_name(field, &mut cursor).collect(),
        _ => {
            let declared_type = node.child_by_field_name("type");
            let is_name = |part: &Node| {
                let words = ["type", "modifier", "attribute", "annotation", "decorator"];
                Some(*part) != declared_type && !words.iter().any(|it| part.kind().contains(it))
            };
            let is_parameter = |part: &Node| part.kind().ends_with("parameter") || is_name(part);
            match is_list {
                true => children(node).filter(is_parameter).collect(),
                false => named_children(node).filter(is_name).take(1).collect(),
            }
        }
    };
    let first = all.len();
    let set_default = |all: &mut Vec<Parameter>, value| {
        if let Some(last) = all[first..].last_mut() {
            last.default =
                literal::of(place.syntax, value, place.text).map(|it| it.value(place.text));
        }
    };
    let mut parts = parts.into_iter();
    while let Some(part) = parts.next() {
        // Kotlin puts a default beside its parameter, not inside it.
        if part.kind() != "=" {
            add_parameters(place, part, depth + 1, all);
        } else if let Some(value) = parts.next() {
            set_default(all, value);
        }
    }
    let value = || {
        Part::AfterEquals
            .of(node)
            .or(node.child_by_field_name("value"))
    };
    if let Some(value) = (!is_list && all.len() == first + 1).then(value).flatten() {
        // In `{ key: name = 1 }` the default is one level down.
        let inner = Part::AfterEquals
            .of(value)
            .filter(|_| value.kind().ends_with("pattern"));
        let is_whole = node
            .named_child(0)
            .is_some_and(|it| it.kind() == "object_pattern");
        if !is_whole {
            set_default(all, inner.unwrap_or(value));
        }
    }
}
