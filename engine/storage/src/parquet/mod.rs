//! Parquet files, read in place. Opening one reads only its footer.

mod arrow_types;
mod cause;
mod chunk;
mod codec;
mod convert;
mod footer;
mod inspect;
mod json;
mod opening;
mod page_check;
mod page_header;
mod pages;
mod remarks;
mod schema;
mod statistics;
mod strings;
mod thrift;
mod variant;

use std::sync::Arc;

use parquet::file::metadata::ParquetMetaData;
use planlab_plan::{Error, Result, Type, Value};

pub use arrow_types::{arrow_remarks, arrow_type};
use cause::{Cause, corrupt, guarded, refusal};
pub(crate) use chunk::ChunkDecoder;
pub use convert::arrow_vector;
pub(crate) use opening::Opening;
use schema::FileColumn;

use crate::cache::{PieceId, Shelf};
use crate::{ByteSource, RowGroup, ValueRange, Vector};

/// One file, or all the parts of a folder. Its row groups are numbered through.
pub(crate) struct ParquetFile {
    parts: Vec<Part>,
    /// For each row group: its part, and its number there.
    groups: Vec<(usize, usize)>,
    columns: Vec<TableColumn>,
    /// For each schema that a part has: where each of `columns` is in it.
    schemas: Vec<Vec<Option<FileColumn>>>,
    shelf: Shelf,
}

struct Part {
    path: String,
    source: Arc<dyn ByteSource>,
    metadata: ParquetMetaData,
    schema: usize,
}

struct TableColumn {
    name: String,
    ty: Type,
    /// If folders are named after it: its value for each part.
    partition: Option<Vec<Value>>,
}

/// Where the values of one column of one row group are.
enum Place<'a> {
    /// From a folder's name, or NULL for a column that the part lacks.
    Constant(&'a Value),
    Stored(Stored<'a>),
}

#[derive(Clone, Copy)]
struct Stored<'a> {
    part: &'a Part,
    /// Within the part.
    group: usize,
    column: &'a FileColumn,
}

impl ParquetFile {
    fn place(&self, group: usize, column: usize) -> Place<'_> {
        let (part, group) = self.groups[group];
        match &self.schemas[self.parts[part].schema][column] {
            Some(column) => Place::Stored(Stored { part: &self.parts[part], group, column }),
            None => Place::Constant(self.constant(part, column)),
        }
    }

    fn constant(&self, part: usize, column: usize) -> &Value {
        self.columns[column].partition.as_ref().map_or(&Value::Null, |values| &values[part])
    }

    /// The part that holds a row group, and the group's number there.
    fn part_of(&self, group: usize) -> (&Part, usize) {
        let (part, group) = self.groups[group];
        (&self.parts[part], group)
    }

    pub fn range(&self, group: usize, column: usize) -> ValueRange {
        match self.place(group, column) {
            Place::Constant(Value::Null) => ValueRange::default(),
            Place::Constant(value) => ValueRange { low: Some(value.clone()), high: Some(value.clone()) },
            Place::Stored(stored) if stored.column.is_converted => ValueRange::default(),
            Place::Stored(Stored { part, group, column }) => {
                statistics::certain_range(&part.metadata, group, column)
            }
        }
    }

    pub fn cached(&self, group: usize, column: usize, piece: usize) -> Option<Vector> {
        match self.place(group, column) {
            Place::Stored(_) => self.shelf.get(PieceId { column, group, piece }),
            Place::Constant(value) => {
                let (part, group) = self.part_of(group);
                let rows = opening::shape(part.metadata.row_group(group)).rows_in(piece);
                Some(Vector::repeat(value, self.columns[column].ty, rows))
            }
        }
    }

    pub fn decoder(&self, group: usize, shape: RowGroup, column: usize) -> Result<ChunkDecoder> {
        let first = PieceId { column, group, piece: 0 };
        let stored = self.stored(first)?;
        guarded(|| ChunkDecoder::open(stored, first, shape)).map_err(|cause| self.fault(first, cause))
    }

    /// Gives the number of the piece that it decoded, and its rows.
    pub fn decode_next(&self, decoder: &mut ChunkDecoder) -> Result<(usize, Vector)> {
        let id = decoder.next_piece();
        let column = self.stored(id)?.column;
        let vector = guarded(|| decoder.decode(column)).map_err(|cause| self.fault(id, cause))?;
        self.shelf.put(id, vector.clone());
        Ok((id.piece, vector))
    }

    fn stored(&self, at: PieceId) -> Result<Stored<'_>> {
        match self.place(at.group, at.column) {
            Place::Stored(stored) => Ok(stored),
            Place::Constant(_) => Err(Error::internal("a constant column was to be decoded")),
        }
    }

    fn fault(&self, at: PieceId, cause: Cause) -> Error {
        let (column, (part, group)) = (&self.columns[at.column].name, self.part_of(at.group));
        refusal(&format!("column {column} in row group {} of {}", group + 1, part.path), cause)
    }
}
