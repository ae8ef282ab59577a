//! Anyone who can push notes can point a fact at any path. What git does not track is private, so a
//! write records from it only for a source that was typed in this clone.

use super::Draft;
use crate::digest::Digest;
use crate::expr::Expr;
use crate::ledger::Source;
use crate::repo::LocalSet;
use crate::text::{brief, quoted, visible};
use crate::verify::{self, Checked, Verifier, inputs_first};
use crate::{Error, Result};

/// The selector is part of it: another pattern on the same file reads another secret.
pub(super) fn declaration(name: &str, source: &Source) -> Digest {
    let selector = source.selector().map(ToString::to_string);
    Digest::of_parts([name, &source.spelled(), &selector.unwrap_or_default()])
}

impl Draft<'_> {
    /// Whether the fact has the source that this clone gave it, or followed from there.
    pub(super) fn is_declared_here(&self, checked: &Checked) -> Result<bool> {
        let declared = match self.declared.get() {
            Some(known) => known,
            None => {
                let read = LocalSet::Declared.read(self.repo)?;
                self.declared.get_or_init(|| read)
            }
        };
        let has = |source| declared.contains(&declaration(checked.name(), source));
        let (origin, latest) = (checked.declared.origin.source(), checked.claim.source());
        Ok(has(origin) && (!origin.is_by_lines() || has(latest)))
    }

    /// Refuses if one of `sources`, which `checked` reads, is a file that it may not be recorded from.
    pub(super) fn require_shared<'s>(
        &self,
        checked: &Checked,
        sources: impl IntoIterator<Item = &'s Source>,
    ) -> Result<()> {
        for source in sources {
            if let Source::File { path, .. } = source
                && self.snapshot.is_untracked(path)
                && self.snapshot.get(path)?.is_some()
                && !self.is_declared_here(checked)?
            {
                let message = format!(
                    "{} reads {}, which git does not track, and this clone did not declare it",
                    checked.name(),
                    brief(path)
                );
                return Err(Error::new(message).with_help(format!(
                    "if the file is meant to be published, `git add {}`; if it is private, ignore it in .gitignore",
                    visible(&quoted(&self.repo.typed_path(path)))
                )));
            }
        }
        Ok(())
    }

    /// The same for all that the value of `input` was worked out from, unless it is recorded already.
    pub(super) fn require_shared_value(&self, verifier: &Verifier, input: &Checked) -> Result<()> {
        if input.value == input.claim.value {
            return Ok(());
        }
        let ledger = verifier.view.ledger;
        let unrecorded_inputs = |name| {
            let checked = verifier.named(name)?;
            let inputs = checked.claim.get().inputs.iter();
            Ok(inputs
                .map(|(name, _)| name.as_str())
                .filter(|name| checked.value != checked.claim.value && ledger.fact(name).is_some())
                .collect())
        };
        for name in inputs_first([input.name()], unrecorded_inputs)? {
            let checked = verifier.named(name)?;
            match checked.source() {
                _ if checked.value == checked.claim.value => {}
                // What the entry says that it reads is its writer's word.
                Source::Expression(text) => {
                    let operand = |name: &str| Ok(verifier.named(name)?.operand());
                    let reads =
                        verify::compute(&self.snapshot, &Expr::parse(text)?, &operand)?.reads;
                    self.require_shared(checked, reads.iter().map(|watch| &watch.source))?;
                }
                source => self.require_shared(checked, [source])?,
            }
        }
        Ok(())
    }
}
