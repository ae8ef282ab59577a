//! Keys that another key chooses, as `"active": "new"` does among `providers.*.rate`.

use foldhash::HashMap;

use super::claim::{Candidate, Claim, Kind};
use crate::drift::words::{self, Name};
use crate::select::{Literal, Selector};

/// What a key that chooses may be called, if not after the table that it chooses in.
const CHOOSING: &str = "active current selected default primary chosen use";

/// The keys of a file, by their values.
pub struct Choosers<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Choosers<'a> {
    pub fn among(literals: &'a [Literal]) -> Self {
        let mut by_value: HashMap<_, Vec<_>> = HashMap::default();
        for literal in literals {
            if let Selector::Key(key) = &literal.selector {
                by_value.entry(&*literal.value).or_default().push(&**key);
            }
        }
        Self(by_value)
    }

    /// The same value by way of the key that chooses it, if one does. A document that does not
    /// say which entry it means, means that one.
    pub fn candidate(&self, fixed: &Candidate) -> Option<Candidate> {
        let (Selector::Key(key), Kind::Setting) = (&fixed.selector, fixed.claim.kind) else {
            return None;
        };
        let steps: Vec<_> = key.split('.').collect();
        let (at, chooser) = (1..steps.len().saturating_sub(1)).find_map(|at| {
            let (entry, table) = (steps[..=at].join(".") + ".", Name::of(steps[at - 1]));
            let chooses = |other: &&&str| {
                let name = other.rsplit('.').next().unwrap_or_default();
                !other.starts_with(&entry)
                    && !other.contains(['[', '{'])
                    && (words::has(name, CHOOSING) || Name::of(name).words == table.words)
            };
            Some((at, *self.0.get(steps[at])?.iter().take(50).find(chooses)?))
        })?;
        let [table, rest] = [&steps[..at], &steps[at + 1..]].map(|steps| steps.join("."));
        // Where the document names the entry, the fixed key is the better one.
        let is_named = !fixed.claim.qualifier.words.is_empty();
        Some(Candidate {
            selector: Selector::Key(format!("{table}.{{{chooser}}}.{rest}").into()),
            claim: Claim {
                qualifier: Name::default(),
                standing: fixed.claim.standing + i32::from(!is_named),
                ..fixed.claim.clone()
            },
        })
    }
}
