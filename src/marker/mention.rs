//! Tells a marker in source code from a string or an example that only mentions one.
//!
//! No language is parsed, so this decides only whether a file is worth checking unasked.

use super::{Kind, Marker};
use crate::filetype::{FileType, Layout};
use crate::text::lines_around;

/// How far a line is read on each side of a marker, so that a minified file stays cheap.
const REACH: usize = 400;

impl Marker {
    /// Whether it is well formed, in a comment of the kind that such a file has.
    pub fn is_in_own_comment(&self, kind: FileType, text: &str) -> bool {
        let from = &text[self.range.start..];
        kind.layout != Layout::Unknown
            && !matches!(self.kind, Kind::Malformed { .. })
            && kind.comments.iter().any(|it| from.starts_with(it.open))
    }

    /// Whether its line puts it in a string, or in backticks in a comment.
    pub fn is_quoted(&self, kind: FileType, text: &str) -> bool {
        let at = self.range.start;
        let from = text.floor_char_boundary(at.saturating_sub(REACH));
        let near = &text[from..text.floor_char_boundary(at + REACH)];
        let line = lines_around(near, at - from..at - from);
        let (mut rest, after) = (&near[line.start..at - from], &near[at - from..line.end]);
        let (mut quote, mut in_comment) = (None, false);
        while let Some(c) = rest.chars().next() {
            let next = &rest[c.len_utf8()..];
            // A docstring is as good as a comment.
            let docstring = rest.strip_prefix("\"\"\"").filter(|_| quote.is_none());
            in_comment |= docstring.is_some()
                || quote.is_none() && kind.comments.iter().any(|it| rest.starts_with(it.open));
            rest = docstring.unwrap_or(next);
            match (quote, c) {
                (Some(_), '\\') => rest = &rest[rest.ceil_char_boundary(1)..],
                (Some(open), _) if open == c => quote = None,
                (None, '`') => quote = Some(c),
                (None, '"') if !in_comment => quote = Some(c),
                // A lone one is an apostrophe or a lifetime.
                (None, '\'') if !in_comment && (next.contains(c) || after.contains(c)) => {
                    quote = Some(c);
                }
                _ => {}
            }
        }
        quote.is_some()
    }
}
