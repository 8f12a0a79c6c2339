//! Telling a header from data.

use calamine::Dimensions;

use super::cell::Content;
use super::grid::Cell;

const YEARS: std::ops::RangeInclusive<f64> = 1800.0..=2200.0;

pub(super) fn is_all_text(row: &[Cell]) -> bool {
    row.iter().all(|cell| matches!(cell.content, Content::Text(_) | Content::Missing(_)))
}

/// Whether the first row has merged cells that each stand over several cells of the next, and is no title.
pub(super) fn groups_next_row(rows: &[&[Cell]], merged: &[Dimensions]) -> bool {
    let [upper, lower, ..] = rows else { return false };
    let is_group = |area: &Dimensions| {
        let covered = lower.iter().filter(|cell| (area.start.1..=area.end.1).contains(&cell.column));
        area.start.0 == upper[0].row && area.end.0 + 1 == lower[0].row && covered.count() > 1
    };
    let is_title = upper.len() == 1 && upper[0].column <= lower[0].column;
    !is_title && merged.iter().filter(|area| area.end.0 < lower[0].row).any(is_group)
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
