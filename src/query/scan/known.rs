//! What a scan needs to know of the facts that exist.

use crate::Result;
use crate::ledger::{Fact, Source};
use crate::select::Selector;
use crate::verify::{Citation, Content, Status, Verifier};

pub struct Known<'a> {
    pub fact: Fact<'a>,
    pub value: &'a str,
    pub former: Vec<&'a str>,
    pub source: &'a Source,
    /// Otherwise it is retired or on another branch, and only keeps its source from being proposed.
    pub is_here: bool,
    /// Its source has moved, and `cite` refuses it until it is refreshed.
    pub has_moved: bool,
    pub cited: &'a [Citation<'a>],
}

impl<'a> Known<'a> {
    pub fn all(verifier: &'a Verifier<'a>) -> Result<Vec<Self>> {
        let facts: Vec<_> = verifier.view.ledger.facts().collect();
        // Verifier them in parallel.
        verifier.live(&facts)?;
        let known = facts.into_iter().map(|fact| {
            let checked = verifier.of(fact)?;
            let lineage = fact.lineage(checked.claim);
            let mut former: Vec<_> = lineage.map(|attested| &*attested.get().value).collect();
            former.retain(|value| *value != checked.value);
            former.sort_unstable();
            former.dedup();
            Ok(Self {
                fact,
                value: &checked.value,
                former,
                cited: &checked.cited,
                source: checked.source(),
                is_here: checked.status != Status::Elsewhere && checked.retired.is_none(),
                has_moved: matches!(checked.content, Content::Changed(_)),
            })
        });
        known.collect()
    }

    /// The key or symbol that it reads, or else its name.
    pub fn key(&self) -> &str {
        match self.source.selector() {
            Some(Selector::Key(key) | Selector::Symbol(key)) => key,
            _ => self.fact.name(),
        }
    }
}
