//! What became of a source since it was attested: its diff, its commits, and where watched lines went.

use crate::command::{Command, RefreshFlag};
use crate::ledger::{Claim, Source};
use crate::repo::{Pathspec, Snapshot};
use crate::select::Selector;
use crate::text::{FILE_LIMIT, Text, brief};
use crate::verify::Checked;
use crate::{Error, Result, diff};

const MOST_LINES: usize = 120;

/// The attested and the present text of a file, if this clone has both.
fn versions(snapshot: &Snapshot, attested: Claim) -> Result<Option<[String; 2]>> {
    let (repo, Source::File { path, .. }) = (snapshot.repo, attested.source()) else {
        return Ok(None);
    };
    let (Some(old), Some(new)) = (
        attested.watch.object.filter(|id| repo.has(*id)),
        snapshot.get(path)?,
    ) else {
        return Ok(None);
    };
    if !new.is_file() || snapshot.is_huge(path)? || repo.size(old)? > FILE_LIMIT as u64 {
        return Ok(None);
    }
    let text = |id| {
        repo.read(id)
            .map(|bytes| Text::decode(&bytes).text.replace("\r\n", "\n"))
    };
    Ok(Some([text(old)?, text(new.id)?]))
}

/// The refusal to renew an asserted fact unseen, with what a person needs to judge it.
pub fn case_for_review(snapshot: &Snapshot, checked: &Checked) -> Result<Error> {
    let (name, attested) = (checked.name(), checked.claim);
    let mut text = format!(
        "{name} was typed in by hand, so only a person can check it\n\nclaim:  {}",
        brief(&attested.value)
    );
    text += &format!("\nsource: {}", brief(&attested.source().to_string()));
    text += &attested
        .method
        .as_deref()
        .map(|method| format!("\nmethod: {}", brief(method)))
        .unwrap_or_default();
    text += &format!(
        "\nverified by {} on {}",
        brief(attested.entry.author()),
        attested.verified_on()
    );
    let files = match attested.source() {
        Source::Glob(glob) => Some(Pathspec::Glob(glob)),
        source => source.path().map(Pathspec::Path),
    };
    if let Some(files) = files {
        // Failures leave these out: the refusal stands without them.
        let repo = snapshot.repo;
        let diff = match (versions(snapshot, attested)?, attested.entry.origin.head) {
            (Some([old, new]), _) => diff::unified(&old, &new),
            (None, Some(head)) => repo.diff_since(head, files).unwrap_or_default(),
            (None, None) => String::new(),
        };
        let commits = repo
            .log_since(attested.verified_at, files)
            .unwrap_or_default();
        for (title, lines) in [("the source since then", diff), ("commits since", commits)]
            .iter()
            .filter(|(_, lines)| !lines.is_empty())
        {
            text += &format!("\n\n{title}:");
            lines
                .lines()
                .take(MOST_LINES)
                .for_each(|line| text += &format!("\n{line}"));
            text += if lines.lines().nth(MOST_LINES).is_some() {
                "\n…"
            } else {
                ""
            };
        }
    }
    Ok(Error::new(text)
        .suggest(
            "if it has changed",
            Command::refresh_with(name, RefreshFlag::Value),
        )
        .suggest(
            "if it still holds",
            Command::refresh_with(name, RefreshFlag::Confirm),
        ))
}

/// Where the watched lines stand now that they have changed, told from a diff of their file.
pub fn changed_lines(snapshot: &Snapshot, attested: Claim) -> Result<Option<Selector>> {
    let (Some(Selector::Lines { start, end }), Some([old, new])) =
        (attested.source().selector(), versions(snapshot, attested)?)
    else {
        return Ok(None);
    };

    let (watched, mut now) = (*start as usize - 1..*end as usize, None::<(usize, usize)>);
    for change in diff::runs(&old, &new) {
        let (was, is) = (change.old, change.new);
        let shared = was.start.max(watched.start)..was.end.min(watched.end);
        let part = if shared.is_empty() || is.is_empty() {
            continue;
        } else if was.len() == is.len() {
            is.start + (shared.start - was.start)..is.start + (shared.end - was.start)
        } else if shared == was {
            is
        } else {
            // The change runs past the watched lines, and which of the new ones are theirs is a guess.
            return Ok(None);
        };
        now = Some((now.map_or(part.start, |(first, _)| first), part.end));
    }
    Ok(now.map(|(first, end)| Selector::Lines {
        start: first as u32 + 1,
        end: end as u32,
    }))
}
