//! Says which links a rewritten heading breaks.

use super::Draft;
use crate::marker::lost_headings;
use crate::text::{brief, line_of, visible};
use crate::verify::Verifier;
use crate::{Error, Result};

impl Draft<'_> {
    /// `fact` has changed the text of `doc` from `old` to `new`.
    pub(super) fn report_broken_links(
        &self,
        verifier: &Verifier,
        fact: &str,
        doc: &str,
        [old, new]: [&str; 2],
    ) -> Result<()> {
        for (fragment, is) in lost_headings(doc, old, new) {
            for page in verifier.view.citations.docs() {
                let text = verifier.view.text(page.blob)?;
                for (at, _) in text.match_indices(&fragment) {
                    let goes_on = text[at + fragment.len()..]
                        .starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c));
                    let target = text[..at]
                        .rsplit(|c: char| c.is_whitespace() || "(<\"'".contains(c))
                        .next()
                        .filter(|_| fragment.starts_with('#'));
                    if goes_on || !leads_to(&page.path, target.unwrap_or_default(), doc) {
                        continue;
                    }
                    let (path, line) = (visible(&page.path), line_of(&text, at));
                    let why = format!(
                        "{path}:{line} links to {}, a heading of {} that has changed",
                        brief(&fragment),
                        visible(doc)
                    );
                    self.leave(
                        fact,
                        Some((page.path.clone(), line)),
                        Error::new(why).with_help(format!("link to {}", brief(&is))),
                    );
                }
            }
        }
        Ok(())
    }
}

/// Whether the address `target` in `page` is that of `doc`. Sites drop extensions and index pages
/// from addresses, so only the last name is compared.
fn leads_to(page: &str, target: &str, doc: &str) -> bool {
    let name = |path: &str| {
        let parts = path
            .rsplit('/')
            .map(|part| part.rsplit_once('.').map_or(part, |it| it.0).to_lowercase());
        parts
            .into_iter()
            .find(|part| !["", ".", "index", "_index", "readme"].contains(&part.as_str()))
    };
    match target {
        "" => page == doc,
        _ => name(target).is_none_or(|target| Some(target) == name(doc)),
    }
}
