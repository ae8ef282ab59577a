//! Turns what the user typed as a source or a document into what is stored.

use super::Cite;
use crate::command::{Command, Setting};
use crate::error::Way;
use crate::ledger::{Source, Watch};
use crate::repo::{Attributes, NodeKind, Snapshot};
use crate::select::Selector;
use crate::text::{brief, nearest, quoted, visible};
use crate::verify::{Reading, Verifier};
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

/// For a source with no single value, the way to read it that gives what `cites` show: the items
/// of a list, or the text of a definition or of the file. Any other source stays as it is.
pub fn as_cited(verifier: &Verifier, source: Source, cites: &[Cite]) -> Result<Source> {
    let (view, Source::File { path, selector }) = (verifier.view, &source) else {
        return Ok(source);
    };
    let read = |source: &Source| {
        view.sources
            .read(view.snapshot, &Watch::bare(source.clone()))
    };
    if cites.is_empty() || !read(&source)?.is_ok_and(|reading| reading.value.is_none()) {
        return Ok(source);
    }
    let mut pages = String::new();
    for node in cites.iter().map(|cite| view.snapshot.get(&cite.doc)) {
        if let Some(node) = node?.filter(|node| node.is_file()) {
            pages += &view.text(node.id)?;
        }
    }
    for selector in Selector::with_values(selector.as_ref()) {
        let (is_list, path) = (selector.is_list(), path.clone());
        let other = Source::File {
            path,
            selector: Some(selector),
        };
        let value = read(&other)?.ok().and_then(|reading| reading.value);
        let is_shown = |value: &Str| {
            let lines: Vec<_> = value
                .lines()
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .collect();
            let is_word =
                !value.contains(char::is_whitespace) && !value.contains(['=', ':', '{', '[']);
            is_list
                || is_word
                || lines.iter().filter(|it| pages.contains(**it)).count() * 2 > lines.len()
        };
        if value.as_ref().is_some_and(is_shown) {
            return Ok(other);
        }
    }
    Ok(source)
}

/// Explains the selector to someone who has just typed one that finds nothing. When the same error
/// comes from `verify`, the selector was right and the file has changed, so it gets no such help.
pub fn with_syntax_help(why: Error, source: &Source) -> Error {
    match source.selector().filter(|_| why.help().is_empty()) {
        Some(Selector::Pattern { .. }) => why
            .with_help("the first (group) is the value; ^ and $ match at lines; (?i) ignores case"),
        Some(Selector::Symbol(_)) => {
            why.with_help("name a constant, function or type, or a member as Type.member")
        }
        _ => why,
    }
}

/// Says what `source` holds in place of a value. `known` is the fact, unless its source was just typed.
pub fn no_value(
    verifier: &Verifier,
    source: &Source,
    reading: &Reading,
    known: Option<&str>,
) -> Result<Error> {
    let view = verifier.view;
    let has_value = |selector: &Selector| {
        let watch = Watch::bare(Source::File {
            path: source.path().unwrap_or_default().into(),
            selector: Some(selector.clone()),
        });
        matches!(view.sources.read(view.snapshot, &watch), Ok(Ok(it)) if it.value.is_some())
    };
    let mut lists = Selector::with_values(source.selector())
        .into_iter()
        .filter(Selector::is_list);
    let (found, narrow) = match (source, source.selector()) {
        (_, Some(Selector::Key(_))) => ("it is a table or an array", Some("name a key inside it")),
        (_, Some(_)) => (
            "it is code, and not a number or a string",
            Some("pick the value out of it with --pattern"),
        ),
        (Source::File { .. }, None) => (
            "it is a whole file",
            Some("pick the value with --key, --pattern or --symbol"),
        ),
        (Source::External(_), _) => ("git cannot read it", None),
        _ => ("it is a set of files", None),
    };
    let error = Error::new(format!(
        "{} gives no single value: {found}",
        brief(&source.to_string())
    ));
    if let Some(name) = known {
        let pattern = Selector::Pattern {
            regex: "REGEX".into(),
            first: false,
        };
        return Ok(error
            .suggest(
                "to pick the value out of it",
                Command::edit(name, Setting::Selector(pattern.to_string())),
            )
            .suggest("to state it yourself", Command::edit(name, Setting::Value)));
    }
    let advice = [
        lists.find(has_value).map(|list| {
            format!(
                "read its items as a list with {}",
                visible(&list.to_string())
            )
        }),
        narrow.map(str::to_owned),
        Some("measure the value with --run COMMAND".into()),
        Some("type the VALUE yourself, after the fact's name".into()),
    ];
    let ways = advice.into_iter().flatten().map(|advice| Way {
        advice,
        command: None,
    });
    let error = error.with_ways(ways.collect());
    Ok(match (source.path(), reading.object, &reading.place) {
        (Some(path), Some(blob), Some((_, span))) => {
            error.at(path, &view.text(blob)?, span.clone())
        }
        _ => error,
    })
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
        crate::path::file_name(path)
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
            "{} is skipped, since .gitattributes marks it `-fact` or `linguist-vendored`",
            brief(path)
        ))
        .with_help("give it the attribute `fact` there"));
    }
    Ok(())
}
