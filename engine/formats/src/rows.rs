//! Collecting values, row by row, into pieces.

use arrow_buffer::NullBufferBuilder;
use planlab_plan::{Result, Type, Value};
use planlab_storage::{Columns, PIECE_ROWS, Piece, TextEncoder, Vector, VectorBuilder};

use crate::task::Outlet;

/// A piece ends at about this many values or bytes of text, so that making it is quick.
const PIECE_VALUES: usize = 512 * 1024;
const PIECE_BYTES: usize = 8 << 20;
/// The least that a value takes in a table.
pub(crate) const BYTES_PER_VALUE: u64 = 4;

pub(crate) struct Rows {
    columns: Vec<Column>,
    rows: usize,
    text_bytes: usize,
}

struct Column {
    ty: Type,
    values: Values,
    rows: usize,
}

enum Values {
    Pooled(TextEncoder, NullBufferBuilder),
    Other(VectorBuilder),
}

/// How many rows a piece of this many columns should have at most.
pub(crate) fn rows_in_piece(columns: usize) -> usize {
    (PIECE_VALUES / columns.max(1)).clamp(1, PIECE_ROWS)
}

impl Rows {
    pub fn new(columns: &Columns) -> Rows {
        Rows { columns: columns.iter().map(|(_, ty)| Column::new(*ty)).collect(), rows: 0, text_bytes: 0 }
    }

    /// Takes a value of the column's type, at most once in a row.
    pub fn set(&mut self, column: usize, value: &Value) {
        self.text_bytes += value.as_bytes().map_or(0, <[u8]>::len);
        self.columns[column].push(value);
    }

    /// As [`Rows::set`], for a column whose values are held as text.
    pub fn set_text(&mut self, column: usize, text: &str) {
        self.text_bytes += text.len();
        self.columns[column].push_bytes(text.as_bytes());
    }

    /// Columns that were not set are NULL. Says whether it is time to [`Rows::flush`].
    pub fn end_row(&mut self) -> bool {
        self.rows += 1;
        for column in self.columns.iter_mut().filter(|column| column.rows < self.rows) {
            column.push(&Value::Null);
        }
        self.rows == rows_in_piece(self.columns.len()) || self.text_bytes >= PIECE_BYTES
    }

    /// Hands over the rows so far, as rows of the request's file at this position.
    pub async fn flush(&mut self, file: usize, outlet: &Outlet) -> Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        self.text_bytes = 0;
        let vectors = self.columns.iter_mut().map(Column::take).collect();
        outlet.rows(file, Piece::new(std::mem::take(&mut self.rows), vectors)).await
    }
}

impl Column {
    fn new(ty: Type) -> Column {
        let values = match ty.is_pooled() {
            true => Values::Pooled(TextEncoder::default(), NullBufferBuilder::new(0)),
            false => Values::Other(VectorBuilder::new(ty)),
        };
        Column { ty, values, rows: 0 }
    }

    fn push(&mut self, value: &Value) {
        match (&mut self.values, value.as_bytes()) {
            (Values::Pooled(..), Some(bytes)) => return self.push_bytes(bytes),
            (Values::Pooled(text, nulls), None) => {
                text.push_null();
                nulls.append_null();
            }
            (Values::Other(values), _) => values.push(value),
        }
        self.rows += 1;
    }

    fn push_bytes(&mut self, bytes: &[u8]) {
        if let Values::Pooled(text, nulls) = &mut self.values {
            text.push(bytes);
            nulls.append_non_null();
            self.rows += 1;
        }
    }

    fn take(&mut self) -> Vector {
        match std::mem::replace(self, Column::new(self.ty)).values {
            Values::Pooled(text, nulls) => Vector::new(text.finish(), nulls.build()),
            Values::Other(values) => values.finish(),
        }
    }
}
