//! What the left side of an assignment names.

use tree_sitter::Node;

use super::syntax::named_children;

/// Objects whose members are the variables of the whole file.
pub const GLOBAL_OBJECT: [&str; 4] = ["globalThis", "window", "GLOBALS", "globals()"];

/// The owners and names in a target such as `X`, `self.x`, `D['k']` or `(a, [b, c])`.
pub fn targets<'a>(node: Node, field: &str, text: &'a str) -> Vec<(Option<&'a str>, &'a str)> {
    let mut pending = match field {
        "" => named_children(node).collect(),
        _ => Vec::from_iter(node.child_by_field_name(field)),
    };
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        let lists = [
            "pattern",
            "list",
            "list_literal",
            "tuple",
            "tuple_expression",
            "array_expression",
            "parenthesized_expression",
            "argument",
            "target",
        ];
        if let Some(path) = text.get(node.byte_range()).and_then(owner_and_name) {
            // Ruby's `$x`, which would look like a local without its sigil.
            let is_global = node.kind() == "global_variable";
            found.push(if is_global {
                (Some(GLOBAL_OBJECT[0]), path.1)
            } else {
                path
            });
        } else if lists.iter().any(|list| node.kind().ends_with(list)) {
            // In `{ key: a = b }` only `a` is assigned.
            match ["left", "value"]
                .iter()
                .find_map(|field| node.child_by_field_name(field))
            {
                Some(only) => pending.push(only),
                None => pending.extend(named_children(node)),
            }
        }
    }
    found
}

/// The last two names of `a.b.c`, `a::b`, `$a->b` or `a['b']`. Ruby's `@b` has the owner `@`.
pub fn owner_and_name(written: &str) -> Option<(Option<&str>, &str)> {
    if written.len() > 256 {
        return None;
    }
    let in_name = |c: char| c.is_alphanumeric() || "_$#".contains(c);
    let (before, name) = match written.strip_suffix(']') {
        Some(rest) => {
            let (before, key) = rest.rsplit_once('[')?;
            let key = key.strip_prefix(['"', '\'', ':'])?;
            (before, key.trim_end_matches(['"', '\'']))
        }
        None => {
            let (before, name) = written.split_at(written.trim_end_matches(in_name).len());
            let joined = before.is_empty()
                || [".", "::", "->", "@"]
                    .iter()
                    .any(|sign| before.ends_with(sign));
            Some((before.trim_end_matches(['.', ':', '-', '>']), name)).filter(|_| joined)?
        }
    };
    if name.is_empty() || before.contains([',', '=', '{']) {
        return None;
    }
    let owner = match before.trim_end_matches([']', '"', '\'']) {
        "" => None,
        "@" | "@@" => Some("@"),
        call @ "globals()" => Some(call),
        path => Some(path[path.trim_end_matches(in_name).len()..].trim_start_matches('$')),
    };
    Some((owner, name.trim_start_matches('$')))
}
