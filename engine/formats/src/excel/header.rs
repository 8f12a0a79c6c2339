//! Telling a header from data.

use calamine::Dimensions;

use super::cell::Content;
use super::grid::Cell;

const YEARS: std::ops::RangeInclusive<f64> = 1800.0..=2200.0;

pub(super) fn is_all_text(row: &[Cell]) -> bool {
    row.iter().all(|cell| matches!(cell.content, Content::Text(_) | Content::Missing(_)))
}

pub(super) fn left_edge(rows: &[&[Cell]]) -> u32 {
    rows.iter().map(|row| row[0].column).min().unwrap_or(0)
}

fn content_at(row: &[Cell], column: u32) -> Option<Content> {
    row.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| row[at].content)
}

/// Whether the second row only names the columns to the left of the first's, as pandas does for an index.
pub(super) fn is_above_index_names(rows: &[&[Cell]]) -> bool {
    let [upper, lower, data, ..] = rows else { return false };
    lower[0].row == upper[0].row + 1
        && is_all_text(lower)
        && lower.iter().all(|cell| cell.column < upper[0].column)
        && content_at(data, upper[0].column).is_some()
}

/// Whether the first row may be data whose numbers or dates are missing. An index at the left has no name either.
pub(super) fn may_lack_values(rows: &[&[Cell]]) -> bool {
    let Some((first, rest)) = rows.split_first() else { return false };
    let edge = left_edge(rows);
    let is_unnamed_value = |cell: &Cell| {
        let is_unnamed = content_at(first, cell.column).map_or(cell.column > edge, |name| name.is_missing());
        is_unnamed && !cell.content.is_text() && !cell.content.is_missing()
    };
    !has_header(rows, false) && rest.iter().copied().flatten().any(is_unnamed_value)
}

/// Whether the rows are names above values of another kind.
pub(super) fn is_table(rows: &[&[Cell]]) -> bool {
    rows.first().is_some_and(|first| is_all_text(first)) && has_header(rows, false)
}

/// Whether the first row has merged cells that each stand over several cells of the next, and is no title.
pub(super) fn groups_next_row(rows: &[&[Cell]], merged: &[Dimensions]) -> bool {
    let [upper, lower, ..] = rows else { return false };
    let is_group = |area: &Dimensions| {
        let covered = lower.iter().filter(|cell| (area.start.1..=area.end.1).contains(&cell.column));
        area.start.0 == upper[0].row && area.end.0 + 1 == lower[0].row && covered.count() > 1
    };
    let is_title = upper.len() == 1 && upper[0].column <= left_edge(&rows[1..]);
    !is_title && merged.iter().filter(|area| area.end.0 < lower[0].row).any(is_group)
}

/// Whether the first of the rows names the columns. `if_alike` is the answer where all of them are text.
pub(super) fn has_header(rows: &[&[Cell]], if_alike: bool) -> bool {
    let Some((first, rest)) = rows.split_first() else { return false };
    let below = |cell: &Cell| {
        let column = cell.column;
        rest.iter().filter_map(move |row| content_at(row, column)).filter(|content| !content.is_missing())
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
