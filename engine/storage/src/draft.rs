//! Making a table: from nothing, or from another whose unchanged row groups it shares.

use std::sync::Arc;

use planlab_plan::{ColumnDef, Type, Value};

use crate::cache::Shelf;
use crate::stats::{Findings, Survey};
use crate::{PIECE_ROWS, Piece, RowGroup, Segment, Table, Vector, VectorBuilder};

/// A piece up to this size takes in the next, however small that is.
const SMALL_BYTES: usize = 2 << 10;
/// No two are joined into one above this size, which bounds the copying that one row can cause.
const LARGE_BYTES: usize = 8 << 20;

/// A table whose statistics follow the rows that it is given.
pub struct Draft(Table);

impl Draft {
    pub(crate) fn new(columns: Vec<ColumnDef>) -> Draft {
        Draft(Table::empty(columns))
    }

    /// Begins with all rows of `table`.
    pub fn after(table: &Table) -> Draft {
        Draft(Table { findings: Findings::default(), ..table.clone() })
    }

    /// Begins with no rows, and can keep row groups of `table`.
    pub fn instead_of(table: &Table) -> Draft {
        let surveys = vec![Survey::default(); table.columns.len()];
        let (columns, file, indexes) = (table.columns.clone(), table.file.clone(), table.indexes.clone());
        Draft(Table {
            columns,
            groups: Vec::new(),
            segments: Vec::new(),
            surveys,
            findings: Findings::default(),
            file,
            numbering: None,
            indexes,
        })
    }

    /// Shares a row group of the table that this one is made instead of.
    pub fn keep(&mut self, table: &Table, group: usize) {
        self.add(table.groups[group], table.segments[group].clone());
    }

    /// Adds rows as a row group of their own.
    pub fn push_apart(&mut self, piece: Arc<Piece>) {
        self.add(shape_of(&piece), Segment::Changed(piece));
    }

    /// Adds rows. Pieces of a like size are joined, so a table that grows row by row has few row groups,
    /// and each row is copied only a few times.
    pub fn push(&mut self, mut piece: Piece) {
        if piece.rows() == 0 {
            return;
        }
        self.survey(&piece);
        let types: Vec<Type> = self.0.columns.iter().map(|column| column.ty).collect();
        while let Some(Segment::Changed(last)) = self.0.segments.last()
            && last.rows() + piece.rows() <= PIECE_ROWS
            && last.memory() <= SMALL_BYTES.max(2 * piece.memory())
            && last.memory() + piece.memory() <= LARGE_BYTES
        {
            piece = last.followed_by(&piece, &types);
            self.0.segments.pop();
            self.0.groups.pop();
        }
        self.0.groups.push(shape_of(&piece));
        self.0.segments.push(Segment::Changed(Arc::new(piece)));
    }

    /// Adds rows of the file or the sample that the table is made of.
    pub(crate) fn load(&mut self, rows: usize, vectors: Vec<Vector>) {
        let piece = Piece::new(rows, vectors);
        self.add(shape_of(&piece), Segment::Loaded(self.0.groups.len(), Arc::new(piece)));
    }

    pub fn finish(self) -> Table {
        let mut table = self.0;
        let in_file =
            table.segments.iter().zip(&table.groups).filter(|(segment, _)| segment.piece().is_none());
        let file_rows: u64 = in_file.map(|(_, group)| group.rows).sum();
        let rows = table.rows();
        for (index, (column, survey)) in table.columns.iter_mut().zip(&table.surveys).enumerate() {
            column.stats = match &table.file {
                Some(file) if file_rows > 0 => {
                    survey.stats_with(&file.stats[index], file_rows as f64 / file.rows as f64)
                }
                _ => survey.stats(),
            };
            column.stats.distinct = column.stats.distinct.map(|distinct| distinct.min(rows));
        }
        table
    }

    fn add(&mut self, shape: RowGroup, segment: Segment) {
        if let Some(piece) = segment.piece() {
            self.survey(piece);
        }
        self.0.groups.push(shape);
        self.0.segments.push(segment);
    }

    fn survey(&mut self, piece: &Piece) {
        for ((survey, column), vector) in self.0.surveys.iter_mut().zip(&self.0.columns).zip(piece.vectors())
        {
            survey.add(vector, column.ty);
        }
    }
}

impl Table {
    /// Without its first rows. None if they end inside a row group of its file.
    pub fn rows_from(&self, first: u64) -> Option<Table> {
        let (mut draft, mut start) = (Draft::instead_of(self), 0);
        for (group, shape) in self.groups.iter().enumerate() {
            if start >= first {
                draft.keep(self, group);
            } else if start + shape.rows > first {
                let (skipped, rows) = ((first - start) as usize, (start + shape.rows - first) as usize);
                let vectors = self.segments[group].piece()?.vectors().iter().zip(&self.columns);
                let vectors = vectors.map(|(vector, column)| vector.slice(skipped, rows).compact(column.ty));
                draft.push_apart(Arc::new(Piece::new(rows, vectors.collect())));
            }
            start += shape.rows;
        }
        Some(Table { indexes: Arc::new(Shelf::new()), ..draft.finish() })
    }
}

fn shape_of(piece: &Piece) -> RowGroup {
    RowGroup { rows: piece.rows() as u64, piece_rows: PIECE_ROWS }
}

/// Makes a table in memory, row by row.
pub struct TableBuilder {
    table: Draft,
    piece: Vec<VectorBuilder>,
    piece_rows: usize,
}

impl TableBuilder {
    pub fn new(columns: Vec<ColumnDef>) -> TableBuilder {
        let piece = columns.iter().map(|column| VectorBuilder::new(column.ty)).collect();
        TableBuilder { table: Draft::new(columns), piece, piece_rows: 0 }
    }

    /// Takes a value of each column's type.
    pub fn push_row(&mut self, row: &[Value]) {
        assert_eq!(row.len(), self.piece.len(), "a row must have a value for each column");
        self.piece.iter_mut().zip(row).for_each(|(builder, value)| builder.push(value));
        self.piece_rows += 1;
        if self.piece_rows == PIECE_ROWS {
            self.end_piece();
        }
    }

    pub fn finish(mut self) -> Table {
        if self.piece_rows > 0 {
            self.end_piece();
        }
        self.table.finish()
    }

    fn end_piece(&mut self) {
        let vectors = self.piece.iter_mut().zip(&self.table.0.columns).map(|(builder, column)| {
            std::mem::replace(builder, VectorBuilder::new(column.ty)).finish().as_dictionary()
        });
        let vectors = vectors.collect();
        self.table.load(std::mem::take(&mut self.piece_rows), vectors);
    }
}

#[cfg(test)]
mod tests {
    use planlab_plan::ColumnStats;

    use super::*;

    #[test]
    fn a_table_that_grows_row_by_row_has_few_groups_and_true_statistics() {
        let column =
            ColumnDef { name: "n".into(), ty: Type::BigInt, not_null: true, stats: ColumnStats::default() };
        let mut table = Table::empty(vec![column]);
        for n in 0..20_000 {
            let mut draft = Draft::after(&table);
            draft.push(Piece::new(1, vec![Vector::repeat(&Value::Integer(n % 100), Type::BigInt, 1)]));
            table = draft.finish();
        }
        assert!(table.rows() == 20_000 && table.row_groups().len() <= 8);
        let stats = &table.columns()[0].stats;
        assert_eq!((stats.distinct, &stats.max), (Some(100), &Some(Value::Integer(99))));
    }
}
