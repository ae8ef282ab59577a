//! `scan --fix`: the replacements that are certain. The ledger is not touched.

use super::{Written, transact};
use crate::drift::Stale;
use crate::repo::Repo;
use crate::text::visible;
use crate::{Error, Result};

/// `stale` is in the order of paths and lines, as `drift` gives it.
pub fn fix(repo: &Repo, stale: &[&Stale]) -> Result<Written> {
    let ((), written) = transact(repo, false, |draft| {
        let mut documents = stale.chunk_by(|one, two| one.path == two.path);
        documents.try_for_each(|all| draft.rewrite(&all[0].path, |text| replaced(text, all)))
    })?;
    Ok(written)
}

/// Places are found by line and column, since the file on disk may have other line ends than git stores.
fn replaced(text: &str, stale: &[&Stale]) -> Result<String> {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(Into::into).collect();
    let mut stale = stale.to_vec();
    stale.sort_by_key(|it| std::cmp::Reverse(it.column));
    for it in stale {
        let Some(replacement) = &it.replacement else {
            continue;
        };
        let place = lines.get_mut(it.line as usize - 1).and_then(|line| {
            let mut starts = line.match_indices(&it.written).map(|(at, _)| at);
            let start =
                starts.find(|at| line[..*at].encode_utf16().count() == it.column as usize)?;
            Some((line, start))
        });
        let (line, start) = place.ok_or_else(|| {
            Error::new(format!(
                "{} changed during the scan, so nothing was written",
                visible(&it.path)
            ))
            .with_help("try again")
        })?;
        line.replace_range(start..start + it.written.len(), replacement);
    }
    Ok(lines.concat())
}
