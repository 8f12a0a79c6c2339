//! Which rows and columns of a large grid are in sight.

use std::ops::Range;

use planlab_protocol::ResultInfo;
use unicode_width::UnicodeWidthStr;

use crate::format::count;
use crate::scene::Size;

/// These match `grid.css`.
pub const ROW_HEIGHT: f64 = 24.0;
pub const HEADER_HEIGHT: f64 = 28.0;
const CHARACTER_WIDTH: f64 = 7.2;
const CELL_PADDING: f64 = 24.0;
const WIDEST_CELL: usize = 48;
/// A nested type can be far longer than its values.
const WIDEST_TYPE: usize = 24;
/// Browsers cap an element's height, so beyond this one pixel of scrolling stands for several.
const TALLEST: f64 = 4_000_000.0;
/// Drawn beyond what is in sight, so that scrolling shows no gap.
const SPARE_ROWS: u64 = 12;
const SPARE_WIDTH: f64 = 1200.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    pub rows: u64,
    /// Where each column starts, and where the last ends. Row numbers come before the first.
    pub edges: Vec<f64>,
}

impl Metrics {
    /// Sizes the columns to their headings and first rows.
    pub fn new(result: &ResultInfo) -> Metrics {
        let width = |characters: usize| (characters as f64 * CHARACTER_WIDTH + CELL_PADDING).ceil();
        let widest = if result.columns.len() == 1 { 3 * WIDEST_CELL } else { WIDEST_CELL };
        // Later rows may hold longer numbers than the first.
        let slack = if result.rows > result.first_rows.len() as u64 { 3 } else { 0 };
        let mut edges = vec![width(count(result.rows).len())];
        for (index, column) in result.columns.iter().enumerate() {
            let cells = result.first_rows.iter().filter_map(|row| row.get(index)?.as_deref()).map(str::width);
            let heading = column.name.width() + 1 + column.type_name.width().min(WIDEST_TYPE);
            edges.push(edges[index] + width((cells.max().unwrap_or(0) + slack).max(heading).min(widest)));
        }
        Metrics { rows: result.rows, edges }
    }

    pub fn width(&self) -> f64 {
        self.edges[self.edges.len() - 1]
    }

    fn full_height(&self) -> f64 {
        HEADER_HEIGHT + self.rows as f64 * ROW_HEIGHT
    }

    /// The height of the element that scrolls.
    pub fn height(&self) -> f64 {
        self.full_height().min(TALLEST)
    }

    /// How many pixels of rows one pixel of scrolling stands for.
    pub fn stretch(&self, view: Size) -> f64 {
        if self.full_height() <= TALLEST { 1.0 } else { self.last_offset(view) / (TALLEST - view.height) }
    }

    /// How far the rows can be moved up.
    pub fn last_offset(&self, view: Size) -> f64 {
        (self.full_height() - view.height).max(0.0)
    }

    pub fn rows_at(&self, offset: f64, view: Size) -> Range<u64> {
        let first = ((offset / ROW_HEIGHT) as u64).saturating_sub(SPARE_ROWS);
        let end = ((offset + view.height) / ROW_HEIGHT) as u64 + SPARE_ROWS;
        first.min(self.rows)..end.min(self.rows)
    }

    pub fn columns_at(&self, left: f64, view: Size) -> Range<usize> {
        // Rounding keeps the range the same through small scrolls.
        let start = (left / SPARE_WIDTH).floor() * SPARE_WIDTH;
        let first = self.edges[1..].partition_point(|end| *end < start);
        let starts = &self.edges[..self.edges.len() - 1];
        first..starts.partition_point(|edge| *edge < start + SPARE_WIDTH + view.width)
    }

    /// The offset nearest to this one at which a row is in sight.
    pub fn offset_showing(&self, row: u64, offset: f64, view: Size) -> f64 {
        let top = row as f64 * ROW_HEIGHT;
        offset.max(top + ROW_HEIGHT + HEADER_HEIGHT - view.height).min(top)
    }

    pub fn left_showing(&self, column: usize, left: f64, view: Size) -> f64 {
        left.max(self.edges[column + 1] - view.width).min(self.edges[column] - self.edges[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEW: Size = Size { width: 800.0, height: 240.0 };

    fn metrics(rows: u64, columns: u32) -> Metrics {
        Metrics { rows, edges: (0..=columns).map(|index| 50.0 + 100.0 * f64::from(index)).collect() }
    }

    #[test]
    fn the_end_of_the_scrollbar_is_the_last_of_a_hundred_million_rows() {
        let metrics = metrics(100_000_000, 1);
        let offset = (metrics.height() - VIEW.height) * metrics.stretch(VIEW);
        assert!((offset - metrics.offset_showing(99_999_999, 0.0, VIEW)).abs() < 0.01);
        let rows = metrics.rows_at(offset, VIEW);
        assert_eq!(rows.end, 100_000_000);
        assert!(rows.count() < 40);
    }

    #[test]
    fn small_results_scroll_pixel_for_pixel() {
        assert_eq!((metrics(1000, 1).stretch(VIEW), metrics(0, 1).rows_at(0.0, VIEW)), (1.0, 0..0));
    }

    #[test]
    fn only_the_columns_near_the_view_are_drawn() {
        let columns = metrics(1, 2000).columns_at(100_000.0, VIEW);
        assert!(columns.contains(&999) && columns.contains(&1007) && columns.len() < 25, "{columns:?}");
    }
}
