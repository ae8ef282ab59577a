//! What a fact rests on, and the state in which it was seen.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Str;
use crate::digest::{Digest, Sha256};
use crate::path::is_within;
use crate::repo::Oid;
use crate::select::Selector;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    /// A file or submodule, or the part of a file that a selector picks.
    File {
        path: Str,
        selector: Option<Selector>,
    },
    /// Empty for the root.
    Directory(Str),
    Glob(Str),
    External(Str),
    Expression(Str),
    /// Only an import that is kept as it is can lack a source.
    Unknown,
}

/// The watched content, by whichever hash stands for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Picked(Digest),
    Object(Oid),
    Checksum(Sha256),
    Absent,
}

/// A source, and its hashes at the time of a write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub source: Source,
    pub object: Option<Oid>,
    pub checksum: Option<Sha256>,
    pub picked: Option<Digest>,
}

impl Watch {
    /// For a source that was absent, or that git cannot watch.
    pub fn bare(source: Source) -> Self {
        Self {
            source,
            object: None,
            checksum: None,
            picked: None,
        }
    }

    /// The same content, looked for at the path of `source`.
    pub fn at(&self, source: &Source) -> Self {
        Self {
            source: self.source.moved_to(source.path().unwrap_or_default()),
            ..self.clone()
        }
    }

    pub fn state(&self) -> State {
        let picked = self.picked.map(State::Picked);
        picked
            .or(self.object.map(State::Object))
            .or(self.checksum.map(State::Checksum))
            .unwrap_or(State::Absent)
    }
}

impl Source {
    pub fn file(path: &str) -> Self {
        Self::File {
            path: path.into(),
            selector: None,
        }
    }

    /// The reverse of [`Source::spelled`].
    pub fn from_spelling(spelled: &str, selector: Option<Selector>) -> Self {
        let path = spelled.strip_prefix("./").unwrap_or(spelled);
        match (spelled.split_once(':'), path.strip_suffix('/')) {
            (Some(("external", label)), _) => Self::External(label.into()),
            (Some(("expr", expression)), _) => Self::Expression(expression.into()),
            (Some(("glob", glob)), _) => Self::Glob(glob.into()),
            _ if spelled.is_empty() => Self::Unknown,
            (_, Some(folder)) => Self::Directory(folder.into()),
            _ if path.is_empty() => Self::Directory(Str::default()),
            _ => Self::File {
                path: path.into(),
                selector,
            },
        }
    }

    /// As in a note's `source` field.
    pub fn spelled(&self) -> String {
        let guarded = |path: &str| {
            let misread = matches!(path, "" | ".")
                || path.starts_with("./")
                || matches!(
                    path.split_once(':'),
                    Some(("external" | "expr" | "glob", _))
                );
            format!("{}{path}", if misread { "./" } else { "" })
        };
        match self {
            Self::File { path, .. } => guarded(path),
            Self::Directory(path) if path.is_empty() => guarded(path),
            Self::Directory(path) => guarded(path) + "/",
            Self::Glob(glob) => format!("glob:{glob}"),
            Self::External(label) => format!("external:{label}"),
            Self::Expression(expression) => format!("expr:{expression}"),
            Self::Unknown => String::new(),
        }
    }

    pub fn selector(&self) -> Option<&Selector> {
        match self {
            Self::File { selector, .. } => selector.as_ref(),
            _ => None,
        }
    }

    /// The file or directory that holds all of the watched content, if the repository has it.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::File { path, .. } | Self::Directory(path) => Some(path),
            Self::Glob(glob) => Some(crate::glob::folder(glob)),
            _ => None,
        }
    }

    /// The same kind of source, read the same way, at another path.
    pub fn moved_to(&self, path: &str) -> Self {
        match self {
            Self::File { selector, .. } => Self::File {
                path: path.into(),
                selector: selector.clone(),
            },
            Self::Directory(_) => Self::Directory(path.into()),
            other => other.clone(),
        }
    }

    pub fn is_expression(&self) -> bool {
        matches!(self, Self::Expression(_))
    }

    pub fn is_by_lines(&self) -> bool {
        matches!(self.selector(), Some(Selector::Lines { .. }))
    }

    /// Whether a change to the file at `path` is a change to this source's files.
    pub fn covers(&self, file: &str) -> bool {
        match self {
            Self::File { path, .. } => path == file,
            Self::Directory(path) => is_within(file, path),
            Self::Glob(glob) => crate::glob::compile(glob).is_ok_and(|glob| glob.is_match(file)),
            _ => false,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File {
                path,
                selector: Some(selector),
            } => write!(f, "{path} {selector}"),
            Self::Glob(text) | Self::Expression(text) => f.write_str(text),
            Self::Unknown => f.write_str("no source"),
            other => f.write_str(&other.spelled()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_is_read_back_as_another_kind_of_source() {
        let sources = [
            Source::file("a/b.json"),
            Source::file("external:odd"),
            Source::file("./odd"),
            Source::Directory(".".into()),
            Source::Directory("glob:odd".into()),
            Source::Directory("".into()),
            Source::Directory("src".into()),
            Source::Glob("src/*/".into()),
            Source::External("a: b/".into()),
            Source::Expression("1 / 2".into()),
            Source::Unknown,
        ];
        for source in sources {
            assert_eq!(Source::from_spelling(&source.spelled(), None), source);
        }
    }
}
