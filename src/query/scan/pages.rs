//! Reads the documents, and finds their figures.

use aho_corasick::AhoCorasick;

use super::known::Known;
use super::mention::{self, Mention};
use super::{claim, files};
use crate::error::Context;
use crate::repo::Snapshot;
use crate::text::Text;
use crate::{Result, Str};

pub struct Page {
    pub path: Str,
    pub text: String,
    /// `cite` refuses a file that is not UTF-8 or UTF-16.
    pub is_writable: bool,
}

pub fn read(snapshot: &Snapshot, facts: &[Known]) -> Result<(Vec<Page>, Vec<Mention>)> {
    // Plain numbers are found in any case.
    let values = facts
        .iter()
        .flat_map(|fact| fact.former.iter().chain([&fact.value]));
    let values = values.filter(|value| claim::is_telling(value) && value.len() <= 200);
    let mut values: Vec<_> = values.filter(|value| !claim::is_number(value)).collect();
    values.sort_unstable();
    values.dedup();
    let values = AhoCorasick::new(values).context(|| "cannot search for the facts' values")?;

    let mut anchored: foldhash::HashMap<_, Vec<_>> = Default::default();
    for cited in facts
        .iter()
        .flat_map(|fact| fact.cited)
        .filter(|it| !it.marker.has_comments())
    {
        anchored
            .entry(&cited.doc.path)
            .or_default()
            .push(&cited.marker.range);
    }

    let (paths, ids) = files::list(snapshot, &files::is_current_document)?;
    let read = snapshot.repo.read_each(&ids, |at, bytes| {
        let file = Text::decode(bytes);
        let (is_writable, text) = (!file.is_lossy(), file.text.into_owned());
        let extra = values
            .find_overlapping_iter(&text)
            .map(|found| found.range())
            .collect();
        let mut figures = mention::find(at, &paths[at], &text, extra);
        let cited = anchored.get(&paths[at]).map_or(&[][..], Vec::as_slice);
        figures.retain(|it| {
            !cited
                .iter()
                .any(|place| place.start < it.span.end && it.span.start < place.end)
        });
        Ok((
            Page {
                path: paths[at].clone(),
                text,
                is_writable,
            },
            figures,
        ))
    })?;
    let (pages, figures): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    Ok((pages, figures.into_iter().flatten().collect()))
}
