//! The result of a statement.

use std::ops::Range;

use planlab_exec::ResultSet;
use planlab_plan::{Op, Plan, Type, Value};
use planlab_protocol::{Cell, ResultColumn};
use planlab_storage::{Columns, PIECE_ROWS, Piece, Vector};

/// A piece of a result is a few milliseconds of work, however wide its rows or long its texts.
const PIECE_CELLS: usize = PIECE_ROWS;
const PIECE_TEXT_BYTES: usize = 1 << 20;

pub struct Rows {
    columns: Vec<ResultColumn>,
    content: Content,
}

enum Content {
    Executed(ResultSet),
    /// Rows of text that no plan computed.
    Listed(Vec<Vec<Value>>),
}

pub(crate) fn result_column(name: &str, ty: Type) -> ResultColumn {
    ResultColumn { name: name.to_owned(), type_name: ty.to_string(), numeric: ty.is_numeric() }
}

impl Rows {
    pub(crate) fn executed(plan: &Plan, result: ResultSet) -> Rows {
        let columns = match plan.op() {
            Op::Output(output) => {
                output.columns.iter().map(|named| result_column(&named.name, named.column.ty())).collect()
            }
            _ => Vec::new(),
        };
        Rows { columns, content: Content::Executed(result) }
    }

    pub(crate) fn lines(column: &str, text: &str) -> Rows {
        Rows::listed(&[column], text.lines().map(|line| vec![Value::text(line)]).collect())
    }

    pub(crate) fn listed(columns: &[&str], rows: Vec<Vec<Value>>) -> Rows {
        let columns = columns.iter().map(|name| result_column(name, Type::Text)).collect();
        Rows { columns, content: Content::Listed(rows) }
    }

    pub fn columns(&self) -> &[ResultColumn] {
        &self.columns
    }

    pub fn count(&self) -> usize {
        match &self.content {
            Content::Executed(result) => result.len(),
            Content::Listed(rows) => rows.len(),
        }
    }

    /// The rows from `offset` on, as exact text.
    pub fn cells_from(&self, offset: usize) -> impl Iterator<Item = Vec<Cell>> {
        let cell = |value: Value| (!value.is_null()).then(|| value.to_string());
        (offset..self.count()).map(move |index| self.values(index).into_iter().map(cell).collect())
    }

    pub(crate) fn values(&self, index: usize) -> Vec<Value> {
        match &self.content {
            Content::Executed(result) => result.row(index),
            Content::Listed(rows) => rows[index].clone(),
        }
    }

    pub(crate) fn typed_columns(&self) -> Columns {
        self.columns
            .iter()
            .zip(self.vectors(0, 0))
            .map(|(column, (_, ty))| (column.name.clone(), ty))
            .collect()
    }

    /// All rows in order, in pieces that hold no more than their own text.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.pieces_of(0..self.count(), self.columns.len())
    }

    /// The same for some of the rows, and the first `width` columns.
    pub(crate) fn pieces_of(
        &self,
        Range { mut start, end }: Range<usize>,
        width: usize,
    ) -> impl Iterator<Item = Piece> {
        let most = (PIECE_CELLS / width.max(1)).max(1);
        std::iter::from_fn(move || {
            let offered = Some(most.min(end - start)).filter(|rows| *rows > 0)?;
            let mut vectors = self.vectors(start, offered);
            vectors.truncate(width);
            let mut bytes = 0;
            let is_full = |row: &usize| {
                bytes += vectors.iter().map(|(vector, _)| vector.bytes(*row).len()).sum::<usize>();
                bytes > PIECE_TEXT_BYTES
            };
            let rows = (0..offered).find(is_full).map_or(offered, |last| last + 1);
            start += rows;
            Some(Piece::new(
                rows,
                vectors.iter().map(|(vector, ty)| vector.slice(0, rows).compact(*ty)).collect(),
            ))
        })
    }

    /// Some rows, column by column.
    pub(crate) fn vectors(&self, start: usize, rows: usize) -> Vec<(Vector, Type)> {
        match &self.content {
            Content::Executed(result) => result.vectors(start, rows),
            Content::Listed(all) => {
                let vector = |column: usize| {
                    Vector::from_values(all[start..start + rows].iter().map(|row| &row[column]), Type::Text)
                };
                (0..self.columns.len()).map(|column| (vector(column), Type::Text)).collect()
            }
        }
    }
}
