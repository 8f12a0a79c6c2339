//! The cells of one sheet that are not empty.

use std::collections::HashSet;

use calamine::Dimensions;
use planlab_plan::Result;
use planlab_storage::{Interner, Pool};

use super::book::{Book, damaged};
use super::cell::Content;
use super::range::Range;
use crate::stream::too_large;
use crate::task::Outlet;

pub(super) const CELLS_IN_STEP: usize = 10_000;
const MOST_COLUMNS: u32 = 16_384;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub row: u32,
    pub column: u32,
    pub content: Content,
}

pub(super) struct Grid {
    /// Row by row, with each place at most once.
    cells: Vec<Cell>,
    texts: Interner,
    /// Whether the sheet goes on below these.
    pub is_partial: bool,
    /// Whether the file lists a cell without a value, which may be a formula.
    pub lists_empty_cells: bool,
}

impl Grid {
    /// Reads the cells within `range`, up to `most_rows` rows that have any.
    pub async fn read(
        book: &mut Book,
        sheet: &str,
        range: Range,
        (mut most_rows, most_bytes): (u64, u64),
        outlet: &Outlet,
    ) -> Result<Grid> {
        let (cells, texts) = (Vec::new(), Interner::default());
        let mut grid = Grid { cells, texts, is_partial: false, lists_empty_cells: false };
        let counts_from_1904 = book.counts_from_1904();
        let cells = book.cells(sheet)?;
        for (listed, raw) in cells.all.enumerate() {
            let raw = raw?;
            let (row, column) = (raw.row, raw.column);
            if (listed + 1).is_multiple_of(CELLS_IN_STEP) {
                outlet.pause(f64::from(row) / f64::from(cells.last_row.max(1))).await;
            }
            if !range.contains(row, column) {
                continue;
            }
            let Some(content) = Content::of(&raw, counts_from_1904, &mut grid.texts) else {
                grid.lists_empty_cells = true;
                continue;
            };
            if column >= MOST_COLUMNS {
                return Err(damaged("a cell lies beyond the last column"));
            }
            if grid.cells.last().is_none_or(|last| last.row != row) {
                grid.is_partial = most_rows == 0;
                if grid.is_partial {
                    break;
                }
                most_rows -= 1;
            }
            grid.cells.push(Cell { row, column, content });
            grid.check_size(most_bytes)?;
        }
        grid.put_in_order();
        Ok(grid)
    }

    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Those that have cells.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[Cell]> + Clone {
        self.cells.chunk_by(|left, right| left.row == right.row)
    }

    pub fn texts(&self) -> &Pool {
        self.texts.pool()
    }

    pub fn get(&self, place: (u32, u32)) -> Option<Content> {
        let found = self.cells.binary_search_by_key(&place, |cell| (cell.row, cell.column));
        found.ok().map(|at| self.cells[at].content)
    }

    pub fn keep(&mut self, range: Range) {
        self.cells.retain(|cell| range.contains(cell.row, cell.column));
    }

    /// Gives each cell of a merged area the content of its first, in the rows and columns that have cells.
    pub fn spread(&mut self, areas: &[(Dimensions, Content)], most_bytes: u64) -> Result<()> {
        let rows: Vec<u32> = self.rows().map(|row| row[0].row).collect();
        let columns: HashSet<u32> = self.cells.iter().map(|cell| cell.column).collect();
        for &(Dimensions { start, end }, content) in areas {
            for &row in
                rows[rows.partition_point(|row| *row < start.0)..].iter().take_while(|row| **row <= end.0)
            {
                let covered = (start.1..=end.1.min(MOST_COLUMNS)).filter(|column| columns.contains(column));
                self.cells.extend(covered.map(|column| Cell { row, column, content }));
                self.check_size(most_bytes)?;
            }
        }
        self.put_in_order();
        Ok(())
    }

    fn put_in_order(&mut self) {
        self.cells.sort_by_key(|cell| (cell.row, cell.column));
        self.cells.dedup_by_key(|cell| (cell.row, cell.column));
    }

    fn check_size(&self, most_bytes: u64) -> Result<()> {
        let held = size_of_val(self.cells.as_slice()) as u64 + self.texts.memory() as u64;
        // A vector doubles as it grows.
        if held > most_bytes.min(isize::MAX as u64 / 3) { Err(too_large(most_bytes)) } else { Ok(()) }
    }
}
