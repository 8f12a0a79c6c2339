//! Copy on write: a table with some rows deleted or set, which shares the row groups that have none of them.

use std::sync::Arc;

use planlab_plan::{Result, Type};
use planlab_storage::{Draft, Piece, Table, Vector, VectorBuilder};

use super::Work;
use super::scan::{Chunk, Scanner};
use crate::tables::Entry;

pub(super) struct Edit {
    /// The numbers of the rows, rising.
    pub rows: Vec<u64>,
    /// The columns to set, each with a value for each of `rows`. If there are none, the rows are deleted.
    pub values: Vec<(usize, Vector)>,
}

impl Work<'_> {
    /// Gives a table its next version. The caller checks its constraints.
    pub(super) fn replace_rows(&mut self, table: &str, data: Arc<Table>) -> Result<&mut Entry> {
        let entry = self.session.tables.edit(table)?;
        entry.def_mut().version += 1;
        entry.stamp = 0;
        entry.hold(data);
        Ok(entry)
    }

    pub(super) async fn edited(&self, table: &Table, edit: &Edit) -> Result<Table> {
        let columns: Vec<usize> = (0..table.columns().len()).collect();
        let (mut draft, mut start) = (Draft::instead_of(table), 0);
        for (group, shape) in table.row_groups().iter().enumerate() {
            let end = start + shape.rows();
            let touched = edit.within(start, end).len() as u64;
            if touched == 0 {
                draft.keep(table, group);
                self.pause(0).await?;
            } else if touched < shape.rows() || !edit.values.is_empty() {
                let mut scanner = Scanner::new(table, &columns, start);
                for _ in 0..shape.pieces() {
                    let Some(chunk) = scanner.next(self).await? else { break };
                    self.push(&mut draft, edit.applied_to(&chunk)).await?;
                }
            }
            start = end;
        }
        Ok(draft.finish())
    }
}

impl Edit {
    /// The positions in `rows` of those from `start` up to `end`.
    fn within(&self, start: u64, end: u64) -> std::ops::Range<usize> {
        self.rows.partition_point(|&row| row < start)..self.rows.partition_point(|&row| row < end)
    }

    fn applied_to(&self, chunk: &Chunk) -> Piece {
        let range = self.within(chunk.first, chunk.first + chunk.rows as u64);
        // Each row's place among the chunk's values followed by the new ones.
        let mut picks: Vec<u32> = (0..chunk.rows as u32).collect();
        for (place, row) in (chunk.rows as u32..).zip(&self.rows[range.clone()]) {
            picks[(row - chunk.first) as usize] = place;
        }
        if self.values.is_empty() {
            picks.retain(|&place| (place as usize) < chunk.rows);
        }
        let column = |(index, (vector, ty)): (usize, &(Vector, Type))| {
            let kept = match self.values.iter().find(|(set, _)| *set == index) {
                Some((_, values)) => {
                    let mut both = VectorBuilder::new(*ty);
                    both.append(vector);
                    both.append(&values.slice(range.start, range.len()));
                    both.finish().take(&picks)
                }
                None if self.values.is_empty() => vector.take(&picks),
                None => vector.clone(),
            };
            kept.compact(*ty)
        };
        Piece::new(picks.len(), chunk.columns.iter().enumerate().map(column).collect())
    }
}
