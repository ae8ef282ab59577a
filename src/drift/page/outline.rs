//! The one shape that every markup language is read into.

use std::ops::Range;

use super::{asciidoc, markdown, rst};
use crate::Str;
use crate::filetype::{FileType, Layout};

#[derive(Debug, Default)]
pub struct Outline {
    /// In order, and not overlapping.
    pub code: Vec<Code>,
    pub links: Vec<Link>,
    pub headings: Vec<Heading>,
    /// What may follow `#` in a link to this page, besides its headings.
    pub ids: Vec<Str>,
    /// Targets that any page may refer to without naming this one.
    pub labels: Vec<Str>,
    /// Comments, which readers do not see.
    pub hidden: Vec<Range<usize>>,
}

#[derive(Debug, Clone)]
pub struct Code {
    /// Without the backticks or the fence.
    pub range: Range<usize>,
    pub is_block: bool,
    pub language: Str,
}

#[derive(Debug, Clone)]
pub struct Link {
    /// The destination, as it is written.
    pub span: Range<usize>,
    pub kind: LinkKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LinkKind {
    /// A URL or a path, with or without an anchor.
    Address,
    Label,
}

#[derive(Debug, Clone)]
pub struct Heading {
    pub range: Range<usize>,
    pub level: usize,
    pub text: String,
}

impl Outline {
    pub fn of(path: &str, text: &str) -> Self {
        let mut outline = match FileType::of(path).layout {
            Layout::Rst => rst::read(text),
            // Sphinx projects often keep their pages in `.txt` files.
            Layout::Plain if text.contains("\n.. ") => rst::read(text),
            Layout::AsciiDoc => asciidoc::read(text),
            _ => markdown::read(text),
        };
        outline.code.sort_by_key(|code| code.range.start);
        outline
    }

    /// The headings that the byte at `at` stands under, from the nearest outwards.
    pub fn headings_over(&self, at: usize) -> impl Iterator<Item = &Heading> {
        let before = &self.headings[..self.headings.partition_point(|it| it.range.start <= at)];
        let mut level = usize::MAX;
        before.iter().rev().filter(move |heading| {
            let is_outer = heading.level < level;
            level = level.min(heading.level);
            is_outer
        })
    }

    /// From the heading over `at` to the next heading of any level.
    pub fn section(&self, at: usize, length: usize) -> Range<usize> {
        let next = self.headings.partition_point(|it| it.range.start <= at);
        let start = |at: usize| self.headings.get(at).map(|it| it.range.start);
        next.checked_sub(1).and_then(start).unwrap_or(0)..start(next).unwrap_or(length)
    }

    /// Whether a link to `#anchor` finds something. Each renderer makes anchors of headings in its
    /// own way, so only letters and digits are compared.
    pub fn has_anchor(&self, anchor: &str) -> bool {
        let bare = |text: &str| -> String {
            text.chars()
                .filter(|c| c.is_alphanumeric())
                .flat_map(char::to_lowercase)
                .collect()
        };
        let count = |wanted: &str| {
            self.headings
                .iter()
                .filter(|it| bare(&it.text) == wanted)
                .count()
        };
        let wanted = bare(anchor.trim_start_matches("user-content-"));
        // The second heading of one name is `name-1`, or `name_1`.
        let repeat = anchor
            .rsplit_once(['-', '_'])
            .and_then(|(name, number)| Some((name, number.parse().ok()?)));
        count(&wanted) > 0
            || self
                .ids
                .iter()
                .chain(&self.labels)
                .any(|id| bare(id) == wanted)
            || repeat.is_some_and(|(name, number): (_, usize)| count(&bare(name)) > number)
    }

    pub(super) fn link(&mut self, span: Range<usize>, kind: LinkKind) {
        if !span.is_empty() {
            self.links.push(Link { span, kind });
        }
    }

    /// A Sphinx role, whose content is `target` or `title <target>`. False if it is no link.
    pub(super) fn role(&mut self, text: &str, role: &str, content: Range<usize>) -> bool {
        let kind = match role {
            "ref" | "numref" => LinkKind::Label,
            "doc" | "download" => LinkKind::Address,
            _ => return false,
        };
        self.titled_link(text, content, kind);
        true
    }

    pub(super) fn titled_link(&mut self, text: &str, content: Range<usize>, kind: LinkKind) {
        let written = &text[content.clone()];
        let target = written
            .strip_suffix('>')
            .and_then(|rest| rest.rsplit_once('<'));
        self.link(
            super::span_in(text, target.map_or(written, |(_, target)| target)),
            kind,
        );
    }

    /// A Sphinx directive that takes a path as its argument, or a page on each line of its body.
    pub(super) fn directive(&mut self, text: &str, name: &str, argument: &str, body: &str) {
        if matches!(name, "include" | "literalinclude" | "image" | "figure")
            && !argument.trim().is_empty()
        {
            self.link(super::span_in(text, argument.trim()), LinkKind::Address);
        } else if name == "toctree" {
            let entries = body.lines().map(str::trim);
            for entry in
                entries.filter(|entry| !entry.starts_with([':', '-']) && !entry.contains(": "))
            {
                self.titled_link(text, super::span_in(text, entry), LinkKind::Address);
            }
        }
    }
}
