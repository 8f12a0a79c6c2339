//! The part of a sheet that holds its table.

use std::fmt;

use calamine::Dimensions;

use super::cell::{cell_name, cell_named};
use super::grid::{Cell, Grid};
use super::header::{groups_next_row, has_header, is_above_index_names, is_all_text, is_table};

/// How many rows are looked at to find where the table begins.
pub(super) const SAMPLE_ROWS: usize = 100;
const MOST_TITLE_ROWS: usize = 25;
const MOST_NOTE_ROWS: usize = 25;

/// Written `A3`, `A3:F` or `A3:F90`.
#[derive(Clone, Copy, Default)]
pub(super) struct Range {
    top: u32,
    left: u32,
    bottom: Option<u32>,
    right: Option<u32>,
}

impl Range {
    pub fn parse(text: &str) -> Option<Range> {
        let (start, end) = text.split_once(':').map_or((text, None), |(start, end)| (start, Some(end)));
        let (top, left) = cell_named(start)?;
        let mut range = Range { top: top.unwrap_or(0), left, ..Range::default() };
        if let Some(end) = end {
            let (bottom, right) = cell_named(end)?;
            (range.bottom, range.right) = (bottom, Some(right));
        }
        range.contains(range.top, range.left).then_some(range)
    }

    pub fn contains(&self, row: u32, column: u32) -> bool {
        (self.top..=self.bottom.unwrap_or(u32::MAX)).contains(&row)
            && (self.left..=self.right.unwrap_or(u32::MAX)).contains(&column)
    }

    /// All of the grid but the titles above its table, and the notes below it.
    pub fn detect(grid: &Grid, merged: &[Dimensions]) -> Range {
        let sample: Vec<&[Cell]> = grid.rows().take(SAMPLE_ROWS).collect();
        let mut titles = title_rows(&sample);
        if titles > 0 && is_above_index_names(&sample[titles - 1..]) {
            titles -= 1;
        }
        let Some(first) = sample.get(titles) else { return Range::default() };
        let has_groups = titles > 0
            && groups_next_row(&sample[titles - 1..], merged)
            && has_header(&sample[titles..], false);
        let range = Range { top: first[0].row - u32::from(has_groups), ..Range::default() };
        row_above_notes(grid, first)
            .filter(|_| !grid.is_partial)
            .map_or(range, |row| range.ending_at(row, grid))
    }

    pub fn starting_at(self, top: u32) -> Range {
        Range { top, ..self }
    }

    pub fn without_end(self) -> Range {
        Range { bottom: None, right: None, ..self }
    }

    pub fn ending_at(self, bottom: u32, grid: &Grid) -> Range {
        let right = self.right.or_else(|| grid.cells().iter().map(|cell| cell.column).max());
        Range { bottom: Some(bottom), right, ..self }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&cell_name(self.top, self.left))?;
        match (self.bottom, self.right) {
            (Some(bottom), Some(right)) => write!(f, ":{}", cell_name(bottom, right)),
            (None, Some(right)) => write!(f, ":{}", cell_name(0, right).trim_end_matches('1')),
            (_, None) => Ok(()),
        }
    }
}

/// Whether a row is one cell of text at the left edge of the table that begins with `first`.
fn is_remark(row: &[Cell], first: &[Cell]) -> bool {
    matches!(row, [only] if only.content.is_text() && only.column <= first[0].column)
}

/// Titles are narrower than the table, and stand above a header or a blank row.
fn title_rows(sample: &[&[Cell]]) -> usize {
    let mut widths: Vec<usize> = sample.iter().map(|row| row.len()).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let candidates = &sample[..sample.len().min(MOST_TITLE_ROWS + 1)];
    let width = candidates.iter().filter(|row| is_all_text(row)).map(|row| row.len()).fold(usual, usize::max);
    let follows_gap = |at: usize| at > 0 && sample[at][0].row > sample[at - 1][0].row + 1;
    let mut wide = (0..candidates.len()).filter(|at| 2 * candidates[*at].len() > width);
    let Some(first) = wide.next() else { return 0 };
    // Above a narrow table, a line such as "Date:", "1 May" is wide too, but a gap and a wider header follow.
    let header = (first + 1..candidates.len()).find(|at| follows_gap(*at)).filter(|&at| {
        is_all_text(sample[at])
            && sample[..at].iter().all(|row| row.len() < sample[at].len())
            && !has_header(&sample[first..at], false)
    });
    let below_pairs = || {
        (first + 1..candidates.len()).find(|&at| {
            let end = (at + 1..sample.len()).find(|at| follows_gap(*at)).unwrap_or(sample.len());
            sample[at].len() >= width && are_pairs_above(&sample[first..at], &sample[at..end])
        })
    };
    let start = header.or_else(below_pairs).unwrap_or(first);
    let is_lone_title = |row: &&[Cell]| is_remark(row, sample[start]);
    let is_certain = follows_gap(start)
        || has_header(&sample[start..], sample[..start].iter().all(is_lone_title))
        || (width > 2 && start > 0 && sample[..start].iter().all(is_lone_title));
    match is_certain {
        true => start,
        // The narrow row above is then the header, with gaps.
        false => {
            (0..start).rev().find(|at| *at == 0 || follows_gap(*at) || sample[*at].len() > 1).unwrap_or(0)
        }
    }
}

/// Whether `lines` are labels with their values, such as "Account", 123, and no part of the table below them.
fn are_pairs_above(lines: &[&[Cell]], table: &[&[Cell]]) -> bool {
    let ([first, ..], [.., last], [header, data, ..]) = (lines, lines, table) else { return false };
    if !lines.iter().all(|line| line.len() <= 2 && line[0].content.is_text()) || !is_table(table) {
        return false;
    }
    let is_wider = header.len() > 2;
    if header[0].row == last[0].row + 1 {
        return is_wider && data.len() > 2 && !is_all_text(first);
    }
    // A table of two columns may go on after a gap, with a word among its numbers.
    let may_begin_table = is_table(lines) || (lines.len() == 1 && is_all_text(first));
    is_wider || !may_begin_table || !data[0].content.is_text()
}

/// Notes are lone cells of text, below a gap, under a table of several columns.
fn row_above_notes(grid: &Grid, first: &[Cell]) -> Option<u32> {
    let is_note = |row: &&[Cell]| is_remark(row, first);
    let notes = grid.rows().rev().take(MOST_NOTE_ROWS).take_while(is_note).count();
    let mut last_rows: Vec<u32> = grid.rows().rev().take(notes + 1).map(|row| row[0].row).collect();
    last_rows.reverse();
    let above_gap = last_rows.windows(2).find(|pair| pair[1] > pair[0] + 1).map(|pair| pair[0]);
    above_gap.filter(|row| first.len() > 1 && *row > first[0].row)
}
