//! Parquet files, read in place. Opening one reads only its footer.

mod arrow_types;
mod cause;
mod chunk;
mod codec;
mod convert;
mod footer;
mod index;
mod inspect;
mod json;
mod ledger;
mod opening;
mod page_check;
mod page_header;
mod pages;
mod reading;
mod remarks;
mod schema;
mod statistics;
mod strings;
mod thrift;
mod variant;
mod window;

use std::sync::Arc;

use parquet::file::metadata::ParquetMetaData;
use planlab_plan::{Type, Value};
use planlab_protocol::{FileLayout, LayoutWindow};

pub use arrow_types::{arrow_remarks, arrow_type};
use cause::{Cause, corrupt, guarded, refusal};
pub use convert::arrow_vector;
pub(crate) use opening::Opening;
use schema::FileColumn;

use crate::cache::Shelf;
use crate::stored::{StoredChunk, StoredFile};
use crate::{ByteSource, RowGroup, Summary};

/// One file, or all the parts of a folder. Its row groups are numbered through.
struct ParquetFile {
    parts: Vec<Part>,
    /// For each row group: its part, and its number there.
    groups: Vec<(usize, usize)>,
    columns: Vec<TableColumn>,
    /// For each schema that a part has: where each of `columns` is in it.
    schemas: Vec<Vec<Option<FileColumn>>>,
    shelf: Shelf,
    /// For reads that no scan is to notice, so that its figures are the same whatever the planner has read.
    side_shelf: Shelf,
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
    part_number: usize,
    /// Within the part.
    group: usize,
    column: &'a FileColumn,
}

impl ParquetFile {
    fn place(&self, group: usize, column: usize) -> Place<'_> {
        let (part, group) = self.groups[group];
        match &self.schemas[self.parts[part].schema][column] {
            Some(column) => {
                Place::Stored(Stored { part: &self.parts[part], part_number: part, group, column })
            }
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
}

impl StoredFile for ParquetFile {
    fn summary(&self, group: usize, column: usize) -> Summary {
        match self.place(group, column) {
            Place::Constant(value) => Summary::of_constant(value),
            Place::Stored(stored) => statistics::of_group(stored),
        }
    }

    fn is_partition(&self, column: usize) -> bool {
        self.columns[column].partition.is_some()
    }

    fn group_place(&self, group: usize) -> (usize, u64) {
        let (part, within) = self.part_of(group);
        let chunks = part.metadata.row_group(within).columns().iter();
        let bytes = chunks.map(|chunk| chunk.compressed_size().unsigned_abs()).fold(0, u64::saturating_add);
        (self.groups[group].0, bytes)
    }

    fn chunk_bytes(&self, group: usize, column: usize) -> (u64, u64) {
        let Place::Stored(stored) = self.place(group, column) else { return (0, 0) };
        let unpacked = stored.leaves().iter().map(|leaf| leaf.uncompressed_size().unsigned_abs());
        (stored.bytes(), unpacked.fold(0, u64::saturating_add).max(stored.rows().saturating_mul(4)))
    }

    fn chunk(
        &self,
        group: usize,
        column: usize,
        shape: RowGroup,
        is_aside: bool,
    ) -> Option<Box<dyn StoredChunk + '_>> {
        Some(Box::new(self.reading(group, column, shape, is_aside)?))
    }

    fn layout(&self, window: LayoutWindow) -> FileLayout {
        self.file_layout(window)
    }
}
