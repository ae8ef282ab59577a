//! In reST the width of a value matters: a title's underline and a table's borders must follow it.

use std::collections::BTreeMap;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::marker::edit::Edit;
use crate::marker::lines::{self, Line};
use crate::marker::table;

/// The further edits that keep `text` valid under `edits`, if that can be done.
pub(super) fn realign(text: &str, edits: &[Edit]) -> Option<Vec<Edit>> {
    let all: Vec<Line> = lines::from(text, 0).collect();
    let (tables, mut titles) = (Table::all(&all), BTreeMap::new());
    // By table and border, what each row's cell grows by.
    let mut columns: BTreeMap<_, BTreeMap<usize, isize>> = BTreeMap::new();
    for edit in edits {
        let old = &text[edit.range.clone()];
        let growth = edit.with.width() as isize - old.width() as isize;
        let row = all.partition_point(|line| line.start <= edit.range.start) - 1;
        if growth == 0 || old.contains('\n') || edit.with.contains('\n') {
            continue;
        }
        let column = text[all[row].start..edit.range.start].width();
        let at = tables.partition_point(|table| table.rows.end <= row);
        match tables.get(at).filter(|table| table.rows.contains(&row)) {
            Some(table) => {
                if let Some(border) = table.border_after(&all[row], column) {
                    *columns
                        .entry((at, border))
                        .or_default()
                        .entry(row)
                        .or_default() += growth;
                }
            }
            None => *titles.entry(row).or_default() += growth,
        }
    }
    let mut more = Vec::new();
    for (row, growth) in titles {
        more.extend(underline(&all, row, growth));
    }
    for ((at, border), cells) in &columns {
        more.extend(tables[*at].widen(&all, *border, cells)?);
    }
    Some(more)
}

/// If `row` is a title, keeps its lines as long as it is, or long enough.
fn underline(all: &[Line], row: usize, growth: isize) -> Vec<Edit> {
    let Some(under) = all
        .get(row + 1)
        .filter(|line| lines::is_adornment(line.text))
    else {
        return Vec::new();
    };
    let (rule, old) = (under.text.trim_end(), all[row].text.trim_end().width());
    let new = old.saturating_add_signed(growth);
    if rule.len() < old || rule.len() > old && rule.len() >= new {
        return Vec::new();
    }
    let over = all[..row]
        .last()
        .filter(|line| line.text.trim_end() == rule);
    let resized = |line: &Line| Edit {
        range: line.start..line.end(),
        with: rule[..1].repeat(new),
    };
    over.into_iter().chain([under]).map(resized).collect()
}

struct Table {
    rows: Range<usize>,
    /// For a simple table, the columns at which its cells end, but for the last, which may overflow.
    /// A grid has its borders in each row.
    ends: Option<Vec<usize>>,
}

impl Table {
    /// Those of the page, in order.
    fn all(all: &[Line]) -> Vec<Self> {
        let is_grid = |line: &Line| line.text.trim_start().starts_with(['|', '+']);
        let (mut tables, mut top, mut at) = (Vec::new(), None, 0);
        while let Some(line) = all.get(at) {
            if top.is_none() && table::is_grid_rule(line.text) {
                let rows = at..at + all[at..].iter().take_while(|it| is_grid(it)).count();
                at = rows.end;
                tables.push(Self { rows, ends: None });
                continue;
            }
            at += 1;
            match top {
                _ if !table::is_border(line.text) => {}
                None => top = Some(at - 1),
                Some(first) if all.get(at).is_none_or(Line::is_blank) => {
                    let ends = all[first].text.trim_end().match_indices("= ");
                    let ends = Some(ends.map(|(at, _)| at + 1).collect());
                    tables.push(Self {
                        rows: first..at,
                        ends,
                    });
                    top = None;
                }
                Some(_) => {}
            }
        }
        tables
    }

    /// The column at which the cell of `line` that holds `column` ends.
    fn border_after(&self, line: &Line, column: usize) -> Option<usize> {
        if let Some(ends) = &self.ends {
            return ends.iter().copied().find(|end| *end > column);
        }
        let bars = line.text.match_indices('|');
        bars.map(|(at, _)| line.text[..at].width())
            .find(|bar| *bar > column)
    }

    /// Pads the `cells` that end at `border`, each by row with what its text grows by, and if one
    /// has no room left, widens the column.
    fn widen(
        &self,
        all: &[Line],
        border: usize,
        cells: &BTreeMap<usize, isize>,
    ) -> Option<Vec<Edit>> {
        // Where the row reaches the border, and the blanks that it can spare before it.
        let end_of = |line: &Line| {
            let mut starts = line.text.char_indices().map(|(at, _)| at);
            let end = starts.find(|at| line.text[..*at].width() >= border)?;
            let blanks = end - line.text[..end].trim_end_matches(' ').len();
            Some((
                end,
                blanks.saturating_sub(usize::from(self.ends.is_none())) as isize,
            ))
        };
        let lack = |(row, growth): (&usize, &isize)| {
            let line = &all[*row];
            growth - end_of(line).map_or(border as isize - line.text.width() as isize, |it| it.1)
        };
        let wider = cells.iter().map(lack).max().unwrap_or(0).max(0);
        let mut edits = Vec::new();
        for row in self.rows.clone() {
            let (line, padding) = (&all[row], wider - cells.get(&row).unwrap_or(&0));
            let Some((end, _)) = end_of(line).filter(|_| padding != 0) else {
                continue;
            };
            let (at, before, after) = (line.start + end, &line.text[..end], &line.text[end..]);
            let is_rule = line.text.chars().all(|c| "+-= ".contains(c));
            let is_clear = match self.ends {
                None => after.starts_with(['|', '+']),
                Some(_) => after.starts_with(' '),
            };
            // A cell that spans columns is in the way.
            if !is_rule && !is_clear {
                return None;
            }
            let fill = before
                .chars()
                .next_back()
                .filter(|_| is_rule)
                .unwrap_or(' ');
            edits.push(Edit {
                range: at - (-padding).max(0) as usize..at,
                with: fill.to_string().repeat(padding.max(0) as usize),
            });
        }
        Some(edits)
    }
}
