//! Which rows of a table a study looks at. They are the same for all its columns.

use std::ops::Range;

use crate::{Table, Wanted};

/// A file that is too large to read is read in this many places, evenly spread.
const WINDOWS: u64 = 16;
const WINDOW_ROWS: usize = 16 * 1024;
/// Up to this many rows, a look at all of them takes a few milliseconds.
pub(super) const FEW_ROWS: u64 = WINDOWS * WINDOW_ROWS as u64;
/// Many small row groups take many reads, and many pieces of wide rows take many bytes.
const FEW_PIECES: usize = 48;

/// Neighbouring rows of one piece.
#[derive(Clone, PartialEq)]
pub(super) struct Window {
    pub group: usize,
    pub piece: usize,
    pub rows: Range<usize>,
}

impl Window {
    pub fn wanted(&self, table: &Table) -> Wanted {
        let is_whole = self.rows.len() == table.groups[self.group].rows_in(self.piece);
        Wanted { piece: self.piece, runs: (!is_whole).then(|| Vec::from([self.rows.clone()])) }
    }
}

impl Table {
    /// Whether it has rows that are read from a Parquet file.
    pub fn is_in_file(&self) -> bool {
        self.segments.iter().any(|segment| segment.piece().is_none())
    }

    /// Whether a sample of it comes from a few places, and so has other rows than one of all rows.
    pub fn is_sampled_in_places(&self) -> bool {
        let pieces = || self.groups.iter().map(|group| group.pieces()).fold(0, usize::saturating_add);
        self.is_in_file() && (self.rows() > FEW_ROWS || pieces() > FEW_PIECES)
    }
}

/// The first piece at or after this place that has rows, all of it.
pub(super) fn whole_piece(table: &Table, group: usize, piece: usize) -> Option<Window> {
    let first = |later: usize| if later == group { piece } else { 0 };
    let group = (group..table.groups.len()).find(|&later| first(later) < table.groups[later].pieces())?;
    Some(Window { group, piece: first(group), rows: 0..table.groups[group].rows_in(first(group)) })
}

/// A window around the middle row of each of [`WINDOWS`] equal parts of the table, and at most one in a piece.
pub(super) fn spread(table: &Table) -> Vec<Window> {
    let (rows, mut windows) = (u128::from(table.rows()), Vec::<Window>::new());
    let (mut group, mut before) = (0, 0);
    for part in 0..u128::from(WINDOWS) {
        let middle = (rows * (2 * part + 1) / u128::from(2 * WINDOWS)) as u64;
        while table.groups.get(group).is_some_and(|shape| before + shape.rows <= middle) {
            before += table.groups[group].rows;
            group += 1;
        }
        let Some(shape) = table.groups.get(group) else { break };
        let piece = ((middle - before) / shape.piece_rows as u64) as usize;
        let (row, length) = ((middle - before - shape.span(piece).start) as usize, shape.rows_in(piece));
        let start = row.saturating_sub(WINDOW_ROWS / 2).min(length.saturating_sub(WINDOW_ROWS));
        if windows.last().is_none_or(|last| (last.group, last.piece) != (group, piece)) {
            windows.push(Window { group, piece, rows: start..length.min(start + WINDOW_ROWS) });
        }
    }
    windows
}
