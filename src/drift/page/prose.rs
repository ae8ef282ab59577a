//! What the words around a place say of it. The cues are English.

use std::ops::Range;

use super::Page;
use crate::drift::{scope, words};
use crate::text::lines_around;

/// How far a paragraph is followed each way, so that a page of one long line costs no more.
const REACH: usize = 600;

/// Whether the line starts a list item, a table row or a heading.
pub fn opens_item(line: &str) -> bool {
    let line = line.trim_start();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", "|", "#", "<li", "<tr", ".. "]
        .iter()
        .any(|sign| line.starts_with(sign))
        || numbered.len() < line.len() && numbered.starts_with(". ")
}

impl Page {
    /// The paragraph, list item or table row at `at`. In a block of code it is the line, with the
    /// comments above it.
    pub fn paragraph(&self, at: usize) -> Range<usize> {
        let (text, in_block) = (&*self.text, self.block_at(at).is_some());
        let mut range = self.line_at(at);
        let is_break = |line: &str| line.trim().is_empty() || line.trim_start().starts_with("```");
        while range.start > 0 && at - range.start < REACH {
            let above = lines_around(text, range.start - 1..range.start - 1);
            let line = text[above.start..range.start].trim();
            let continues = match in_block {
                true => line.starts_with('#') || line.starts_with("//"),
                false => {
                    !is_break(line) && !line.starts_with('#') && !opens_item(&text[range.clone()])
                }
            };
            if !continues {
                break;
            }
            range.start = above.start;
        }
        for line in text[range.end..].split_inclusive('\n').skip(1) {
            if in_block || is_break(line) || opens_item(line) || range.end > at + REACH {
                break;
            }
            range.end = super::span_in(text, line.trim_end()).end;
        }
        let start = text.ceil_char_boundary(range.start.max(at.saturating_sub(REACH)));
        start..text.floor_char_boundary(range.end.min(at + REACH)).max(at)
    }

    pub fn sentence(&self, at: usize) -> Range<usize> {
        let paragraph = self.paragraph(at);
        let bytes = self.text.as_bytes();
        let ends_here = |dot: &usize| {
            bytes[*dot] == b'.'
                && bytes.get(dot + 1).is_some_and(u8::is_ascii_whitespace)
                && !bytes[..*dot].ends_with(b"e.g")
                && !bytes[..*dot].ends_with(b"i.e")
        };
        let start = (paragraph.start..at)
            .rfind(ends_here)
            .map_or(paragraph.start, |dot| dot + 1);
        start..(at..paragraph.end).find(ends_here).unwrap_or(paragraph.end)
    }

    /// The paragraph before the block of code at `at`, which says what the block shows.
    pub fn introduction(&self, at: usize) -> &str {
        let Some(block) = self.block_at(at) else {
            return "";
        };
        let mut above = self.text[..block.range.start].lines().rev();
        let line = above.find(|line| {
            line.split_whitespace().count() > 1 && !line.trim_start().starts_with(['`', '.', '~'])
        });
        line.map_or("", |line| {
            &self.text[self.paragraph(super::span_in(&self.text, line).start)]
        })
    }

    pub fn heading_over(&self, at: usize) -> &str {
        self.outline()
            .headings_over(at)
            .next()
            .map_or("", |heading| &heading.text)
    }

    /// Whether the passage at `at` says what used to be so, or says itself that something is gone.
    pub fn tells_of_the_past(&self, at: usize) -> bool {
        const GONE: &str = "removed deprecated deprecation deprecates renamed formerly previously legacy obsolete \
            replaced replaces superseded dropped migrate migrating migration historically originally \
            versionchanged older retired moved happened introduced";
        const PHRASES: [&str; 9] = [
            "` instead",
            "no longer",
            "used to be",
            "prior to",
            "before v",
            "earlier version",
            "previous version",
            "the old ",
            "in the past",
        ];
        let says_so = |text: &str| {
            let lower = text.to_lowercase();
            words::has(text, GONE) || PHRASES.iter().any(|phrase| lower.contains(phrase))
        };
        says_so(&self.text[self.paragraph(at)])
            || says_so(self.introduction(at))
            || self.is_in_past_section(at)
            || self.is_in_version_note(at)
    }

    /// Whether `at` is indented under Sphinx's `versionchanged` or the like.
    fn is_in_version_note(&self, at: usize) -> bool {
        let line = self.line_at(at);
        let depth = super::indent(&self.text[line.clone()]);
        let mut above = self.text[..line.start]
            .lines()
            .rev()
            .take(if depth > 0 { 20 } else { 0 });
        let parent = above.find(|it| !it.trim().is_empty() && super::indent(it) < depth);
        parent.is_some_and(|it| it.contains(".. version") || it.contains(".. deprecated"))
    }

    /// Whether the page opens with the trail of links that Dokka writes. Such a reference is
    /// made again at each release, and describes the last one until then.
    fn is_made_at_release(&self) -> bool {
        let first = self.text.lines().next().unwrap_or_default();
        first.trim_start_matches('/').starts_with('[')
            && (first.contains(".md) / ") || first.contains(".md)/"))
    }

    pub fn is_in_past_section(&self, at: usize) -> bool {
        const PAST: &str = "changelog changes history news migration migrating migrate upgrading deprecated \
            deprecations removed breaking legacy announcements";
        self.is_made_at_release()
            || self.outline().headings_over(at).any(|heading| {
                let title = heading
                    .text
                    .trim_start_matches(['v', '['])
                    .trim_start_matches("Version ");
                let number = title.split([' ', ']']).next().unwrap_or_default();
                // "2.1 Setting up" is a numbered section.
                let is_release = number.starts_with(|c: char| c.is_ascii_digit())
                    && number.contains('.')
                    && (number == title || title != heading.text || title.contains('('));
                is_release
                    || scope::has_date(title)
                    || words::has(title, PAST) && !words::has(title, "making make submitting your")
                    || title.to_lowercase().contains("s new")
                    || title.to_lowercase().contains("release notes")
            })
    }

    /// Whether a `fact-ignore` comment is on the line at `at`, or alone before its block.
    pub fn is_excused(&self, at: usize) -> bool {
        self.text.match_indices("fact-ignore").any(|(found, word)| {
            let line = self.line_at(found);
            let (before, after) = (
                self.text[line.start..found].trim(),
                &self.text[found + word.len()..line.end],
            );
            let opener = ["<!--", "{/*", "/*", "//", "#", ".."]
                .iter()
                .find_map(|it| before.strip_suffix(it));
            let Some(beside) =
                opener.filter(|_| self.code_at(found).is_none_or(|code| code.is_block))
            else {
                return false;
            };
            let is_alone = beside.is_empty()
                && after
                    .split_once("-->")
                    .is_none_or(|it| it.1.trim().is_empty());
            (line.start..=line.end).contains(&at)
                || is_alone && self.block_after(line.end).contains(&at)
        })
    }

    /// The lines after `at` up to a blank one, and the whole of any block of code that starts there.
    fn block_after(&self, at: usize) -> Range<usize> {
        let lines = super::lines(&self.text[at..]).skip_while(|(_, line)| line.trim().is_empty());
        let last = lines.take_while(|(_, line)| !line.trim().is_empty()).last();
        let end = at + last.map_or(0, |(start, line)| start + line.len());
        let code = self
            .outline()
            .code
            .iter()
            .filter(|code| code.range.start > at && code.range.start <= end + 2);
        at..code.map(|code| code.range.end).fold(end, usize::max)
    }

    /// The option that the passage at `at` is an entry for: the name that its row or item starts
    /// with, or the term or heading that it stands under.
    pub fn subject(&self, at: usize) -> Option<&str> {
        let (paragraph, section) = (
            self.paragraph(at),
            self.outline().section(at, self.text.len()),
        );
        let is_label = |name: &&str| {
            words::has(name, "default defaults type required note") && !words::is_distinctive(name)
        };
        let own = term(&self.text[paragraph.clone()]).filter(|name| !is_label(name));
        let above = self.text[section.start.min(paragraph.start)..paragraph.start]
            .lines()
            .rev()
            .take(12);
        let mut above = above.filter(|line| {
            line.split_whitespace().count() <= 4
                || super::indent(line) < super::indent(&self.text[paragraph.clone()])
        });
        let heading = self.heading_over(at);
        own.or_else(|| above.find_map(|line| term(line).filter(|name| !is_label(name))))
            .or_else(|| (heading.split_whitespace().count() == 1).then_some(heading))
    }

    /// The heading of the table's column that `at` is in.
    pub fn column_title(&self, at: usize) -> &str {
        let line = self.line_at(at);
        let cells = |row: &str| {
            row.trim_start()
                .trim_start_matches('|')
                .replace("\\|", "")
                .matches('|')
                .count()
        };
        let rows = self.text[..line.start]
            .lines()
            .rev()
            .take_while(|row| row.contains('|'));
        let header = rows
            .last()
            .filter(|_| self.text[line.clone()].contains('|'))
            .unwrap_or_default();
        let mut titles = header.trim_start().trim_start_matches('|').split('|');
        titles
            .nth(cells(&self.text[line.start..at]))
            .unwrap_or_default()
    }
}

/// What follows the empty `<a name="…"></a>` with which a generator starts an entry.
pub fn after_anchor(entry: &str) -> &str {
    entry.split_once("></a>").map_or(entry, |it| it.1)
}

/// The name that `entry` starts with, if it is set off as one: in code, in bold, or as a flag.
pub fn term(entry: &str) -> Option<&str> {
    let entry = after_anchor(entry).trim_start();
    let entry = entry
        .strip_prefix(".. ")
        .and_then(|it| it.split_once(":: "))
        .map_or(entry, |it| it.1);
    let entry = if opens_item(entry) {
        entry
            .trim_start_matches(['#', '|', '+'])
            .trim_start_matches("- ")
            .trim_start_matches("* ")
    } else {
        entry
    };
    let mut names = entry
        .split([',', ' '])
        .filter(|part| !part.is_empty())
        .map(|part| {
            let bare = part.trim_start_matches(['`', '*', '[']);
            let length = bare
                .find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c))
                .unwrap_or(bare.len());
            (
                bare.len() < part.len(),
                bare[..length].trim_end_matches('.'),
            )
        });
    // `-p, --port` is known by its long name.
    let (is_marked, name) = names.find(|(_, name)| !(name.len() == 2 && name.starts_with('-')))?;
    (!name.is_empty()
        && (is_marked
            || name.starts_with("--")
            || words::is_distinctive(name) && !name.contains('-')))
    .then_some(name)
}
