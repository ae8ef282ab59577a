//! Turns what the user typed as a source or a document into what is stored.

use crate::ledger::Source;
use crate::repo::{Attributes, NodeKind, Snapshot};
use crate::select::Selector;
use crate::text::{brief, nearest, quoted, visible};
use crate::{Error, Result, Str, glob};

/// `store` makes a path relative to the root.
pub fn resolve(
    snapshot: &Snapshot,
    typed: &str,
    selector: Option<Selector>,
    store: &dyn Fn(&str) -> Result<Str>,
) -> Result<Source> {
    let source = match typed.strip_prefix("external:") {
        Some(label) if label.trim().is_empty() => {
            return Err(Error::new("an external source needs a label")
                .with_help("say where the value is from: --source external:billing-console"));
        }
        Some(label) => Source::External(label.trim().into()),
        None if typed.is_empty() => {
            return Err(Error::new("the source is empty")
                .with_help("name a file, a directory, a glob or external:LABEL"));
        }
        None => {
            let path = store(typed)?;
            if selector.is_some() && snapshot.is_huge(&path).unwrap_or(false) {
                return Err(crate::verify::too_large(&path));
            }
            if snapshot.get(&path)?.is_some() {
                return Ok(Source::File { path, selector });
            }
            if let Some(refusal) = in_submodule(snapshot, &path)? {
                return Err(refusal);
            }
            // A sparse checkout may leave it off the disk.
            if snapshot.repo.root()?.join(&path).is_dir()
                || !snapshot.list(&path, &|_| true)?.is_empty()
            {
                Source::Directory(path)
            } else if glob::is_glob(&path) {
                Source::Glob(path)
            } else {
                return Err(absent(snapshot, &path)?);
            }
        }
    };
    match selector {
        None => Ok(source),
        Some(selector) => Err(Error::new(format!(
            "{selector} needs one file, and {} is not one",
            brief(typed)
        ))
        .with_help("name the file with --source, or leave the selector out")),
    }
}

/// Why there is no file at `path`.
pub fn absent(snapshot: &Snapshot, path: &str) -> Result<Error> {
    let on_disk = snapshot.repo.root()?.join(path);
    if let Some(refusal) = in_submodule(snapshot, path)? {
        return Ok(refusal);
    }
    if on_disk.is_dir() {
        return Ok(
            Error::new(format!("{} is a directory", brief(path))).with_help("name a file in it")
        );
    }
    if on_disk.exists() && snapshot.is_ignored(path)? {
        return Ok(Error::new(format!(
            "{} is ignored by git, so no other clone could check it",
            brief(path)
        ))
        .with_help("name a tracked file, or use --source external:LABEL"));
    }
    fn name(path: &str) -> &str {
        path.rsplit('/').next().unwrap_or(path)
    }
    let files = snapshot.list("", &|_| true)?;
    let paths = files.iter().map(|(other, _)| other.as_str());
    let alike = nearest(name(path), paths.clone().map(name));
    let mut alike = paths.filter(|other| Some(name(other)) == alike);
    let meant = nearest(path, alike.clone()).or(alike.next());
    Ok(
        Error::new(format!("{} does not exist", brief(path))).with_help(match meant {
            Some(other) => format!(
                "did you mean {}?",
                visible(&quoted(&snapshot.repo.typed_path(other)))
            ),
            None => "check the path".to_owned(),
        }),
    )
}

/// A commit holds a submodule's id and none of its files.
fn in_submodule(snapshot: &Snapshot, path: &str) -> Result<Option<Error>> {
    for folder in path.match_indices('/').map(|(slash, _)| &path[..slash]) {
        if snapshot
            .get(folder)?
            .is_some_and(|node| node.kind == NodeKind::Submodule)
        {
            let typed = snapshot.repo.typed_path(folder);
            let error = Error::new(format!(
                "{} is in the submodule {}, whose files are in no commit of this repository",
                brief(path),
                brief(folder)
            ));
            return Ok(Some(error.with_help(format!(
                "watch its commit with --source {}, or add the fact inside it",
                visible(&quoted(&typed))
            ))));
        }
    }
    Ok(None)
}

/// Refuses a document in which no marker would ever be seen.
pub fn check_document(snapshot: &Snapshot, path: &str) -> Result<()> {
    if Attributes::new(snapshot).skips(path)? {
        return Err(Error::new(format!(
            "{} is skipped, as `-fact` or `linguist-vendored` in .gitattributes",
            brief(path)
        ))
        .with_help("give it the attribute `fact` there"));
    }
    Ok(())
}
