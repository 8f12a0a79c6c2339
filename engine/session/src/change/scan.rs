//! Reading a table's rows without a plan. No rule has a say here, since rules trust what is being checked.

use planlab_plan::{Result, Type, Value};
use planlab_storage::{ColumnReader, Table, Vector};

use super::Work;

pub(super) struct Scanner<'a> {
    table: &'a Table,
    columns: &'a [usize],
    /// Rows before this one are left out.
    from: u64,
    group: usize,
    piece: usize,
    /// The number of that piece's first row.
    row: u64,
    readers: Vec<ColumnReader<'a>>,
}

/// Some rows of the chosen columns.
pub(super) struct Chunk {
    /// The number of its first row in the table.
    pub first: u64,
    pub rows: usize,
    pub columns: Vec<(Vector, Type)>,
}

impl<'a> Scanner<'a> {
    pub fn new(table: &'a Table, columns: &'a [usize], from: u64) -> Scanner<'a> {
        Scanner { table, columns, from, group: 0, piece: 0, row: 0, readers: Vec::new() }
    }

    pub async fn next(&mut self, work: &Work<'_>) -> Result<Option<Chunk>> {
        while let Some(shape) = self.table.row_groups().get(self.group) {
            if self.piece == shape.pieces() {
                (self.group, self.piece) = (self.group + 1, 0);
                self.readers.clear();
                continue;
            }
            let (piece, start, length) = (self.piece, self.row, shape.rows_in(self.piece));
            (self.piece, self.row) = (piece + 1, start + length as u64);
            if self.row > self.from {
                let first = start.max(self.from);
                let rows = (self.row - first) as usize;
                let wanted = |(vector, ty): (Vector, Type)| (vector.slice(length - rows, rows), ty);
                let columns = self.read(piece, work).await?.into_iter().map(wanted).collect();
                work.pause(rows).await?;
                return Ok(Some(Chunk { first, rows, columns }));
            }
        }
        Ok(None)
    }

    async fn read(&mut self, piece: usize, work: &Work<'_>) -> Result<Vec<(Vector, Type)>> {
        if self.readers.is_empty() {
            self.readers = self.columns.iter().map(|&column| self.table.reader(self.group, column)).collect();
        }
        let mut vectors = Vec::new();
        for (reader, &column) in self.readers.iter_mut().zip(self.columns) {
            let mut vector = reader.ready(piece);
            while vector.is_none() {
                vector = reader.decode_towards(piece)?;
                work.pause(0).await?;
            }
            vectors.extend(vector.map(|vector| (vector, self.table.columns()[column].ty)));
        }
        Ok(vectors)
    }
}

impl Chunk {
    pub fn values(&self, row: usize) -> Vec<Value> {
        self.columns.iter().map(|(vector, ty)| vector.value(row, *ty)).collect()
    }
}
