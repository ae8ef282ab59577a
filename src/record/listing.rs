//! Which citations an attestation lists, and whether any of them is news to the ledger.

use super::Draft;
use super::attest::Pending;
use crate::repo::Revision;
use crate::verify::{self, Citation, Verifier};
use crate::{Result, Str};

impl Pending<'_> {
    /// Whether there is a citation, or a move of one, that no entry records yet.
    pub fn has_news_of_citations(&self, draft: &Draft) -> bool {
        self.before.is_none_or(|before| {
            let mut listed = foldhash::HashMap::<&Str, usize>::default();
            for claim in before.fact.attestations().map(|it| it.get()) {
                let several = claim.marker_counts.iter().map(|it| (&it.0, it.1 as usize));
                for (doc, count) in claim.used_in.iter().map(|doc| (doc, 1)).chain(several) {
                    let most = listed.entry(doc).or_default();
                    *most = count.max(*most);
                }
            }
            let has_new_marker = |same: &[Citation]| {
                let doc = &same[0].doc.path;
                let markers = same.iter().filter(|it| it.marker.has_comments()).count();
                markers > listed.get(doc).copied().unwrap_or(0) && !draft.snapshot.is_untracked(doc)
            };
            let is_recorded = |anchor| {
                before
                    .fact
                    .attestations()
                    .rev()
                    .any(|it| it.anchors.contains(anchor))
            };
            !before.moved.is_empty()
                || !self.it.anchors.iter().all(is_recorded)
                || draft.documents.borrow().reworded.contains_key(&self.name)
                || (before
                    .cited
                    .chunk_by(|one, two| one.doc.path == two.doc.path))
                .any(has_new_marker)
                || self.named.iter().any(|doc| {
                    draft.documents.borrow().has(doc)
                        || before.fact.is_uncited_last(doc)
                        || !listed.contains_key(doc)
                })
        })
    }

    pub(super) fn list_citations(&mut self, draft: &Draft, verifier: &Verifier) -> Result<()> {
        let cited = verifier.view.citations.of(&self.name);
        let by_doc = cited.chunk_by(|one, two| one.doc.path == two.doc.path);
        let mut counts: std::collections::BTreeMap<Str, usize> = by_doc
            .map(|same| (same[0].doc.path.clone(), same.len()))
            .collect();
        // A new file that nobody named may be a scratch copy, which no commit will ever have.
        counts.retain(|doc, _| {
            !draft.snapshot.is_untracked(doc)
                || self.named.contains(doc)
                || self.it.used_in.contains(doc)
        });
        for reworded in draft
            .documents
            .borrow()
            .reworded
            .get(&self.name)
            .into_iter()
            .flatten()
        {
            let same = self.it.anchors.iter_mut().filter(|it| it.id == reworded.id);
            same.for_each(|anchor| anchor.clone_from(reworded));
        }
        self.it.new_passages.clear();
        for doc in &self.named {
            let count = counts.entry(doc.clone()).or_default();
            if draft.documents.borrow().has(doc) {
                let page = |snapshot| verify::page(snapshot, doc, &self.name, &[]);
                let head = draft.repo.snapshot(Revision::Head)?;
                let (now, then) = (page(&draft.snapshot)?, page(&head)?);
                *count = now.marked.len();
                let new = now
                    .marked
                    .into_iter()
                    .filter(|it| it.is_distinctive() && !then.has(it));
                self.it.new_passages.extend(new.map(|it| it.fingerprint));
            }
        }
        let is_again = |doc: &&Str| {
            self.before
                .is_some_and(|before| before.fact.is_uncited_last(doc))
        };
        self.it.recited = self.named.iter().filter(is_again).cloned().collect();
        self.it.moved = self
            .before
            .map(|before| before.moved.clone())
            .unwrap_or_default();
        let several = counts.iter().filter(|(_, count)| **count > 1);
        self.it.marker_counts = several
            .map(|(doc, count)| (doc.clone(), *count as u32))
            .collect();
        self.it.used_in = counts.into_keys().collect();
        Ok(())
    }
}
