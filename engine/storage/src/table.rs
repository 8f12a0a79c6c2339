//! A table: row groups, each cut into pieces that are read one column at a time.

use std::collections::HashSet;

use planlab_plan::{ColumnDef, Result, Value};

use crate::parquet::{ChunkDecoder, ParquetFile};
use crate::stats::Survey;
use crate::vector::TextEncoder;
use crate::{Data, Vector, VectorBuilder};

/// The most rows in a piece: few enough that one column of them decodes in a few milliseconds.
pub(crate) const PIECE_ROWS: usize = 32 * 1024;

pub struct Table {
    columns: Vec<ColumnDef>,
    groups: Vec<RowGroup>,
    contents: Contents,
}

pub(crate) enum Contents {
    /// For each row group, its one piece of each column.
    Memory(Vec<Vec<Vector>>),
    Parquet(ParquetFile),
}

#[derive(Clone, Copy, Debug)]
pub struct RowGroup {
    pub(crate) rows: u64,
    pub(crate) piece_rows: usize,
}

/// What is certain of the values of one column in one row group, NULLs apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValueRange {
    /// No value is less than this.
    pub low: Option<Value>,
    /// No value is greater than this.
    pub high: Option<Value>,
}

impl RowGroup {
    pub fn rows(self) -> u64 {
        self.rows
    }

    pub fn pieces(self) -> usize {
        self.rows.div_ceil(self.piece_rows as u64) as usize
    }

    pub fn rows_in(self, piece: usize) -> usize {
        (self.rows - piece as u64 * self.piece_rows as u64).min(self.piece_rows as u64) as usize
    }
}

impl Table {
    /// Names that repeat get `_2`, `_3` and so on.
    pub(crate) fn new(mut columns: Vec<ColumnDef>, groups: Vec<RowGroup>, contents: Contents) -> Table {
        make_names_unique(&mut columns);
        Table { columns, groups, contents }
    }

    pub fn columns(&self) -> &[ColumnDef] {
        &self.columns
    }

    pub fn rows(&self) -> u64 {
        self.groups.iter().map(|group| group.rows).sum()
    }

    pub fn row_groups(&self) -> &[RowGroup] {
        &self.groups
    }

    pub fn range(&self, group: usize, column: usize) -> ValueRange {
        match &self.contents {
            Contents::Memory(_) => ValueRange::default(),
            Contents::Parquet(file) => file.range(group, column),
        }
    }

    pub fn reader(&self, group: usize, column: usize) -> ColumnReader<'_> {
        ColumnReader { table: self, group, column, decoder: None }
    }
}

fn make_names_unique(columns: &mut [ColumnDef]) {
    let written: HashSet<String> = columns.iter().map(|column| column.name.to_lowercase()).collect();
    let mut given = HashSet::new();
    for (position, column) in columns.iter_mut().enumerate() {
        let stem =
            if column.name.is_empty() { format!("column{}", position + 1) } else { column.name.clone() };
        let mut name = stem.clone();
        for suffix in 2.. {
            let key = name.to_lowercase();
            if (name == column.name || !written.contains(&key)) && given.insert(key) {
                break;
            }
            name = format!("{stem}_{suffix}");
        }
        column.name = name;
    }
}

/// Reads the pieces of one column of one row group, in order.
pub struct ColumnReader<'a> {
    table: &'a Table,
    group: usize,
    column: usize,
    decoder: Option<ChunkDecoder>,
}

impl ColumnReader<'_> {
    /// The piece, if it is in memory.
    pub fn ready(&self, piece: usize) -> Option<Vector> {
        match &self.table.contents {
            Contents::Memory(groups) => Some(groups[self.group][self.column].clone()),
            Contents::Parquet(file) => file.cached(self.group, self.column, piece),
        }
    }

    /// Decodes one more piece, which takes a few milliseconds. None if that was one before `piece`.
    pub fn decode_towards(&mut self, piece: usize) -> Result<Option<Vector>> {
        let Contents::Parquet(file) = &self.table.contents else { return Ok(self.ready(piece)) };
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            unopened => {
                unopened.insert(file.decoder(self.group, self.table.groups[self.group], self.column)?)
            }
        };
        let (decoded, vector) = file.decode_next(decoder)?;
        Ok((decoded == piece).then_some(vector))
    }
}

/// Makes a table in memory from finished pieces, and works out its statistics.
pub(crate) struct MemoryTable {
    columns: Vec<(ColumnDef, Survey)>,
    groups: Vec<RowGroup>,
    pieces: Vec<Vec<Vector>>,
}

impl MemoryTable {
    pub fn new(columns: Vec<ColumnDef>) -> MemoryTable {
        let columns = columns.into_iter().map(|column| (column, Survey::default())).collect();
        MemoryTable { columns, groups: Vec::new(), pieces: Vec::new() }
    }

    pub fn push(&mut self, rows: usize, vectors: Vec<Vector>) {
        self.columns
            .iter_mut()
            .zip(&vectors)
            .for_each(|((column, survey), vector)| survey.add(vector, column.ty));
        self.groups.push(RowGroup { rows: rows as u64, piece_rows: PIECE_ROWS });
        self.pieces.push(vectors);
    }

    pub fn finish(self) -> Table {
        let surveyed = |(column, survey): (ColumnDef, Survey)| ColumnDef { stats: survey.finish(), ..column };
        Table::new(
            self.columns.into_iter().map(surveyed).collect(),
            self.groups,
            Contents::Memory(self.pieces),
        )
    }
}

/// Makes a table in memory, row by row.
pub struct TableBuilder {
    table: MemoryTable,
    piece: Vec<VectorBuilder>,
    piece_rows: usize,
}

impl TableBuilder {
    pub fn new(columns: Vec<ColumnDef>) -> TableBuilder {
        let piece = columns.iter().map(|column| VectorBuilder::new(column.ty)).collect();
        TableBuilder { table: MemoryTable::new(columns), piece, piece_rows: 0 }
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
        let vectors = self.piece.iter_mut().zip(&self.table.columns).map(|(builder, (column, _))| {
            as_dictionary(std::mem::replace(builder, VectorBuilder::new(column.ty)).finish())
        });
        let vectors = vectors.collect();
        self.table.push(std::mem::take(&mut self.piece_rows), vectors);
    }
}

fn as_dictionary(vector: Vector) -> Vector {
    if !matches!(vector.data(), Data::Text(..)) {
        return vector;
    }
    let mut encoder = TextEncoder::default();
    (0..vector.len()).for_each(|row| encoder.push(vector.bytes(row)));
    vector.with_data(encoder.finish())
}
