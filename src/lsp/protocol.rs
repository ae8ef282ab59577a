//! The part of the Language Server Protocol that is used here: places, and the parameters of messages.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::report::url_path;

/// From 0. `character` counts UTF-16 units.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub start: Position,
    pub end: Position,
}

#[derive(Debug, Serialize)]
pub struct Location {
    pub uri: String,
    pub range: Region,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    pub range: Region,
    pub new_text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diagnostic {
    pub range: Region,
    /// 1 for an error, and 2 for a warning.
    pub severity: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    pub source: &'static str,
    pub message: String,
}

/// The fields of every message about one document. Each message has some of them.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: TextDocument,
    pub content_changes: Vec<TextDocument>,
    pub position: Position,
    pub range: Region,
    pub context: RequestContext,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    pub text: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestContext {
    pub trigger_kind: Option<u8>,
    pub include_declaration: bool,
}

impl Region {
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

/// A text, and the translation between its offsets and the editor's positions.
pub struct Lines {
    pub text: String,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: String) -> Self {
        let bytes = text.as_bytes();
        // To an editor a lone CR ends a line too.
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|at| !bytes[*at..].starts_with(b"\r\n"));
        let starts = [0].into_iter().chain(ends.map(|end| end + 1)).collect();
        Self { text, starts }
    }

    /// Without its line end. Past the last line it is empty.
    pub fn line(&self, index: u32) -> Range<usize> {
        let start_of = |index: usize| self.starts.get(index).copied().unwrap_or(self.text.len());
        let (start, next) = (start_of(index as usize), start_of(index as usize + 1));
        start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let before = &self.text[self.starts[line]..offset];
        Position {
            line: line as u32,
            character: before.encode_utf16().count() as u32,
        }
    }

    pub fn region(&self, span: Range<usize>) -> Region {
        Region {
            start: self.position(span.start),
            end: self.position(span.end),
        }
    }

    pub fn offset(&self, position: Position) -> usize {
        let (line, mut units) = (self.line(position.line), 0);
        let found = self.text[line.clone()].char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > position.character as usize
        });
        found.map_or(line.end, |(at, _)| line.start + at)
    }

    /// Whether the lines that `region` touches are the same in `other`.
    pub fn agrees(&self, other: &Self, region: Region) -> bool {
        (region.start.line..=region.end.line)
            .all(|at| self.text[self.line(at)] == other.text[other.line(at)])
    }
}

/// The bytes of `old` that changed, and the bytes of `new` that stand in their place.
pub fn difference(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    let same = |(one, two): (char, char)| (one == two).then_some(one.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(same).sum();
    let ends = old[start..].chars().rev().zip(new[start..].chars().rev());
    let end: usize = ends.map_while(same).sum();
    (start..old.len() - end, start..new.len() - end)
}

pub fn path_of(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?;
    let path = percent_encoding::percent_decode_str(path.trim_start_matches("localhost"));
    let path = path.decode_utf8().ok()?;
    // `/C:/work` is `C:/work`.
    let is_drive = cfg!(windows) && path.get(2..3) == Some(":");
    path.starts_with('/')
        .then(|| path[usize::from(is_drive)..].into())
}

pub fn uri_of(path: &Path) -> String {
    let path = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", url_path(path.trim_start_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_and_every_kind_of_line_end() {
        let lines = Lines::new("a\r\n😀é x\rb\n".into());
        let at = |line, character| Position { line, character };
        for (offset, position) in [
            (0, at(0, 0)),
            (10, at(1, 4)),
            (12, at(2, 0)),
            (14, at(3, 0)),
        ] {
            assert_eq!(
                (lines.position(offset), lines.offset(position)),
                (position, offset)
            );
        }
        assert_eq!(
            [at(1, 1), at(0, 99), at(u32::MAX, 0)].map(|it| lines.offset(it)),
            [3, 1, 14]
        );
        assert_eq!([4, 999].map(|it| lines.position(it)), [at(1, 0), at(3, 0)]);
        assert_eq!(difference("aéa", "aèéa"), (1..1, 1..3));
    }

    #[test]
    fn a_path_survives_being_a_uri() {
        let path = Path::new("/a b/año#1%.md");
        assert_eq!(path_of(&uri_of(path)).as_deref(), Some(path));
        assert_eq!(path_of("untitled:1"), None);
    }
}
