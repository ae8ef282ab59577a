//! The rows and cells of a table in Markdown, reST or AsciiDoc.

use super::lines::{self, Line};

const ASCIIDOC: &str = "|===";

/// The border of a simple table in reST, whose cells only spaces set apart.
pub(super) fn is_border(line: &str) -> bool {
    line.trim().contains("= ") && line.chars().all(|c| "= ".contains(c))
}

pub(super) fn is_grid_rule(line: &str) -> bool {
    line.trim_start().starts_with("+-")
}

/// Whether the rows start after `line`, which is below the line `above`.
pub(super) fn ends_head(above: &str, line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
        || line.trim_start().starts_with("+=")
        || is_border(line) && !above.trim().is_empty()
        || above.trim() == ASCIIDOC && line.starts_with('|')
}

/// The last of the rows that start at `start`.
pub(super) fn last_row(text: &str, start: usize) -> Option<Line<'_>> {
    let all = || lines::from(text, start);
    let has_bars = all().next()?.text.contains('|');
    let is_end = |line: &Line| match has_bars {
        true => line.text.trim() == ASCIIDOC || !line.is_blank() && !line.text.starts_with('|'),
        false => is_border(line.text),
    };
    // A table that a line closes may hold blank ones.
    let end = all()
        .find(is_end)
        .filter(|it| !has_bars || it.text.trim() == ASCIIDOC);
    let is_inside = |line: &Line| match end {
        Some(end) => line.start < end.start,
        None => line.text.contains('|') || is_grid_rule(line.text),
    };
    let rows = all().take_while(is_inside);
    rows.filter(|line| !line.is_blank() && !is_grid_rule(line.text))
        .last()
}

/// The cells of `rows` in the column `at`, from 0. Of a table with no bars, only the first is known.
pub(super) fn column(rows: &str, at: usize) -> impl Iterator<Item = &str> {
    let has_bars = rows.lines().next().is_some_and(|row| row.contains('|'));
    // The first line has lost its indentation, and deeper ones go on with the cell of another column.
    let below = lines::from(rows, 0).skip(1).filter(|line| !line.is_blank());
    let level = below.map(|line| line.indent()).min();
    lines::from(rows, 0).filter_map(move |line| {
        let row = line.text.trim();
        match has_bars {
            true if is_grid_rule(row) => None,
            true => row.strip_prefix('|').unwrap_or(row).split('|').nth(at),
            false => row
                .split_whitespace()
                .next()
                .filter(|_| at == 0 && (line.start == 0 || Some(line.indent()) == level)),
        }
    })
}
