//! The part of a sheet that holds its table, and whether that begins with a header.

use std::fmt;

use super::cell::{Content, cell_name, cell_named};
use super::grid::{Cell, Grid};

/// How many rows are looked at to find where the table begins.
pub(super) const SAMPLE_ROWS: usize = 100;
const MOST_TITLE_ROWS: usize = 25;
const MOST_NOTE_ROWS: usize = 25;
const YEARS: std::ops::RangeInclusive<f64> = 1800.0..=2200.0;

/// Written `A3`, `A3:F` or `A3:F90`.
#[derive(Clone, Copy, Default)]
pub(super) struct Range {
    pub top: u32,
    left: u32,
    pub bottom: Option<u32>,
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
    pub fn detect(grid: &Grid) -> Range {
        let sample: Vec<&[Cell]> = grid.rows().take(SAMPLE_ROWS).collect();
        let Some(first) = sample.get(title_rows(&sample)) else { return Range::default() };
        let bottom = if grid.is_partial { None } else { row_above_notes(grid, first) };
        let right = bottom.and_then(|_| grid.cells().iter().map(|cell| cell.column).max());
        Range { top: first[0].row, left: 0, bottom, right }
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

fn is_all_text(row: &[Cell]) -> bool {
    row.iter().all(|cell| matches!(cell.content, Content::Text(_) | Content::Missing(_)))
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
    let start = header.unwrap_or(first);
    let is_lone_title = |row: &&[Cell]| row.len() == 1 && row[0].column <= sample[start][0].column;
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

/// Notes are lone cells of text, below a gap, under a table of several columns.
fn row_above_notes(grid: &Grid, first: &[Cell]) -> Option<u32> {
    let is_note = |row: &&[Cell]| row.len() == 1 && is_all_text(row) && row[0].column <= first[0].column;
    let notes = grid.rows().rev().take(MOST_NOTE_ROWS).take_while(is_note).count();
    let mut last_rows: Vec<u32> = grid.rows().rev().take(notes + 1).map(|row| row[0].row).collect();
    last_rows.reverse();
    let above_gap = last_rows.windows(2).find(|pair| pair[1] > pair[0] + 1).map(|pair| pair[0]);
    above_gap.filter(|row| first.len() > 1 && *row > first[0].row)
}

/// Whether the first of the rows names the columns. `if_alike` is the answer where all of them are text.
pub(super) fn has_header(rows: &[&[Cell]], if_alike: bool) -> bool {
    let Some((first, rest)) = rows.split_first() else { return false };
    let below = |cell: &Cell| {
        let column = cell.column;
        let find = move |row: &&[Cell]| {
            row.binary_search_by_key(&column, |it| it.column).ok().map(|at| row[at].content)
        };
        rest.iter().filter_map(find).filter(|content| !content.is_missing())
    };
    let stands_out = |cell: &Cell| {
        let is_alike =
            |content: &Content| std::mem::discriminant(content) == std::mem::discriminant(&cell.content);
        !cell.content.is_missing() && 4 * below(cell).filter(is_alike).count() < below(cell).count()
    };
    if is_all_text(first) {
        return if_alike || first.iter().any(stands_out);
    }
    let numbers: Vec<f64> = first
        .iter()
        .filter_map(|cell| if let Content::Number(number) = cell.content { Some(number) } else { None })
        .collect();
    let are_years = |numbers: &[f64]| numbers.iter().all(|it| it.fract() == 0.0 && YEARS.contains(it));
    let is_year_over_amounts = |cell: &Cell| match cell.content {
        Content::Number(_) => {
            !below(cell).any(|it| matches!(it, Content::Number(number) if are_years(&[number])))
        }
        _ => false,
    };
    let is_series =
        numbers.len() > 1 && (numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b));
    // One word among numbers stands out too, so words have to be the larger part of the row.
    let labels = first.iter().filter(|cell| cell.content.is_text() || stands_out(cell)).count();
    (2 * labels > first.len() && first.iter().any(stands_out))
        || (is_series && are_years(&numbers) && first.iter().any(is_year_over_amounts))
}
