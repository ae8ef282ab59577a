//! The ways in which code says that a definition is deprecated.

use foldhash::HashSet;
use tree_sitter::Node;

use super::syntax::{Place, named_children};
use super::tokens::is_docstring;

/// Where code starts that has a deprecating comment or attribute right above it.
#[derive(Default)]
pub struct Notices(HashSet<usize>);

impl Notices {
    pub fn comment(&mut self, node: Node, text: &str) {
        let written = text.get(node.byte_range()).unwrap_or_default().trim_end();
        if !self.is_above(node) && !written.lines().any(line_says_so) {
            return;
        }
        let before = text
            .get(..node.start_byte())
            .unwrap_or_default()
            .trim_end_matches([' ', '\t']);
        // After code on its line, a comment is about that code.
        let trails = !before.is_empty() && !before.ends_with(['\n', '{']) && !self.is_above(node);
        let (next, line_ends) = next_code(text, node.start_byte() + written.len());
        if line_ends == 0 || line_ends == 1 && !trails {
            self.0.insert(next);
        }
    }

    pub fn attribute(&mut self, node: Node, text: &str) {
        if self.is_above(node) || text.get(node.byte_range()).is_some_and(attribute_says_so) {
            self.0.insert(next_code(text, node.end_byte()).0);
        }
    }

    pub fn is_above(&self, node: Node) -> bool {
        self.0.contains(&node.start_byte())
    }
}

/// Where the white space at `at` ends, and how many line ends it holds.
fn next_code(text: &str, at: usize) -> (usize, usize) {
    let rest = text.get(at..).unwrap_or_default();
    let gap = &rest[..rest.len() - rest.trim_start().len()];
    (at + gap.len(), gap.matches('\n').count())
}

/// Whether a line of a comment or description deprecates what it describes.
pub fn line_says_so(line: &str) -> bool {
    let words = line.trim_start_matches([' ', '\t', '/', '*', '#', '!', '"', '\'', '[', '(']);
    let opens_with = |mark: &&str| {
        words
            .get(..mark.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(mark))
    };
    let marks = [
        "deprecated:",
        "deprecated.",
        "deprecated)",
        "deprecated]",
        "deprecated*",
        "@deprecated",
        "\\deprecated",
        ".. deprecated::",
    ];
    marks.iter().any(opens_with) || line.contains(" @deprecated")
}

/// `@Deprecated`, `#[deprecated]`, `[Obsolete]` and the like, but not `#[allow(deprecated)]`.
pub fn attribute_says_so(written: &str) -> bool {
    let written = &written[..written.floor_char_boundary(2 << 10)];
    let names = [
        "deprecated",
        "Deprecated",
        "Obsolete",
        "ObsoleteAttribute",
        "__deprecated__",
    ];
    let mut found = names.iter().flat_map(|name| written.match_indices(name));
    found.any(|(at, name)| {
        let (before, after) = (&written[..at], &written[at + name.len()..]);
        let lead = before.trim_end();
        let is_argument = after.trim_start().starts_with('=') && !lead.ends_with('[');
        let is_lint = ["allow(", "expect(", "warn(", "deny("]
            .iter()
            .any(|lint| before.contains(lint));
        (lead.ends_with(['@', '[', '.', ',', '\\', ':']) || lead.ends_with("(("))
            && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && !is_argument
            && before.matches('"').count() % 2 == 0
            && !is_lint
    })
}

/// Whether a body opens with a docstring that says so, or always warns. A warning under an `if`
/// is about one way of calling the function, and so is a notice indented under a parameter.
pub fn body_says_so(place: &Place, body: Node) -> bool {
    let warnings = place.syntax.deprecation_warnings;
    if warnings.is_empty() {
        return false;
    }
    named_children(body).take(8).any(|statement| {
        let written = place.written(statement);
        if place.syntax.indented && is_docstring(statement) {
            let margin = statement.start_position().column;
            let at_margin = |line: &&str| line.len() - line.trim_start().len() <= margin;
            return written.lines().filter(at_margin).any(line_says_so);
        }
        matches!(statement.kind(), "expression_statement" | "call")
            && written.len() < 2 << 10
            && warnings.iter().any(|warning| written.contains(warning))
    })
}
