//! Names each value of a tree by a key.

use foldhash::{HashMap, HashSet};

use super::joined;
use crate::select::tree::{Id, KeyTree, Shape, TEXT};
use crate::select::{Literal, Selector};

/// Every value in the tree, under a key that survives reordering where the items have names.
pub fn literals(tree: &KeyTree) -> Vec<Literal> {
    const NAMES: [&str; 8] = [
        "name",
        "id",
        "artifactId",
        "repo",
        "kind",
        "@Include",
        "@name",
        "@key",
    ];
    let name_of = |item: Id| {
        NAMES.iter().find_map(|field| {
            let (value, _) = tree.value(tree.named(item, field).first()?.1)?;
            (value.len() < 100 && !value.contains([']', '"', '\n'])).then_some((*field, value))
        })
    };
    let mut found = Vec::new();
    let mut seen = HashSet::default();
    let mut pending = vec![(tree.root, String::new())];
    while let Some((id, key)) = pending.pop() {
        // Nobody would type a longer key, and one is copied for each value under it.
        if key.len() > 300 || !seen.insert(id) {
            continue;
        }
        if let Some((value, span)) = tree.value(id) {
            found.push(Literal {
                selector: Selector::Key(key.as_str().into()),
                value: value.to_owned(),
                span,
                local: false,
            });
        }
        match &tree.node(id).shape {
            Shape::Scalar(_) => {}
            Shape::Table(entries) => {
                let mut entries: Vec<_> = entries.iter().filter(|(name, _)| name != TEXT).collect();
                // In the file's order, so that an anchor is met before its aliases.
                entries.sort_by_key(|(_, id)| std::cmp::Reverse(*id));
                pending.extend(entries.iter().map(|(name, id)| (*id, joined(&key, name))));
            }
            Shape::List(items) | Shape::Repeated(items) => {
                let mut uses: HashMap<_, usize> = HashMap::default();
                for item in items {
                    *uses.entry(name_of(*item)).or_default() += 1;
                }
                for (index, item) in items.iter().enumerate().rev() {
                    pending.push(
                        match name_of(*item).filter(|name| uses[&Some(*name)] == 1) {
                            Some((field, value)) => (*item, format!("{key}[{field}={value}]")),
                            None => (*item, format!("{key}[{index}]")),
                        },
                    );
                }
            }
        }
    }
    found.sort_by_key(|literal| literal.span.start);
    found
}
