//! Parquet files, read in place. Opening one reads only its footer.

mod chunk;
mod convert;
mod footer;
mod json;
mod schema;
mod statistics;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use planlab_plan::{ColumnDef, Error, Result};

pub(crate) use chunk::ChunkDecoder;
use schema::FileColumn;

use crate::cache::{PieceId, Shelf};
use crate::import::unreadable;
use crate::table::PIECE_ROWS;
use crate::{ByteSource, RowGroup, Table, ValueRange, Vector};

/// About the most that one column of one piece takes in the file, before compression.
const PIECE_BYTES: u64 = 2 << 20;

/// Why something cannot be read, to follow the file's name.
type Cause = String;

pub(crate) struct ParquetFile {
    name: String,
    source: Arc<dyn ByteSource>,
    metadata: ParquetMetaData,
    columns: Vec<FileColumn>,
    shelf: Shelf,
}

/// `marked` says whether the file begins as Parquet files do.
pub(crate) fn open(name: &str, source: Arc<dyn ByteSource>, marked: bool) -> Result<Table> {
    if !marked {
        return Err(unreadable(name, "it is not a Parquet file, as it does not begin with PAR1"));
    }
    let opened = guarded(|| {
        let metadata = footer::read(&*source)?;
        let columns = schema::columns(metadata.file_metadata().schema_descr())?;
        let groups = metadata.row_groups().iter().map(row_group).collect::<Option<Vec<_>>>();
        let groups =
            groups.filter(|groups| has_sane_size(groups)).ok_or_else(|| corrupt("a row count is wrong"))?;
        let file = ParquetFile { name: name.to_owned(), source, metadata, columns, shelf: Shelf::new() };
        Ok(Table::of_file(file.definitions(), groups, file))
    });
    opened.map_err(|cause| unreadable(name, cause))
}

/// Wide values and very many columns make for shorter pieces.
fn row_group(metadata: &RowGroupMetaData) -> Option<RowGroup> {
    let rows = u64::try_from(metadata.num_rows()).ok()?;
    let widest = metadata.columns().iter().map(|chunk| chunk.uncompressed_size().unsigned_abs()).max();
    let row_bytes = (widest.unwrap_or(0) / rows.max(1)).max(metadata.num_columns() as u64 / 2).max(1);
    Some(RowGroup { rows, piece_rows: (PIECE_BYTES / row_bytes).clamp(1, PIECE_ROWS as u64) as usize })
}

fn has_sane_size(groups: &[RowGroup]) -> bool {
    groups.iter().all(|group| group.rows < 1 << 40 && group.rows / (group.piece_rows as u64) < 1 << 31)
}

fn corrupt(detail: impl ToString) -> Cause {
    let detail = detail.to_string();
    format!("it is corrupt ({})", detail.rsplit("error: ").next().unwrap_or(&detail))
}

/// The decoder panics on some corrupt input.
fn guarded<T>(work: impl FnOnce() -> std::result::Result<T, Cause>) -> std::result::Result<T, Cause> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(corrupt("its bytes do not decode")))
}

impl ParquetFile {
    fn definitions(&self) -> Vec<ColumnDef> {
        let define = |column: &FileColumn| ColumnDef {
            name: column.name.clone(),
            ty: column.ty,
            not_null: column.not_null,
            stats: statistics::of_column(&self.metadata, column),
        };
        self.columns.iter().map(define).collect()
    }

    pub fn range(&self, group: usize, column: usize) -> ValueRange {
        statistics::certain_range(&self.metadata, group, &self.columns[column])
    }

    pub fn cached(&self, group: usize, column: usize, piece: usize) -> Option<Vector> {
        self.shelf.get(PieceId { column, group, piece })
    }

    pub fn decoder(&self, group: usize, shape: RowGroup, column: usize) -> Result<ChunkDecoder> {
        let first = PieceId { column, group, piece: 0 };
        guarded(|| ChunkDecoder::open(self, first, shape)).map_err(|cause| self.fault(first, cause))
    }

    /// Gives the number of the piece that it decoded, and its rows.
    pub fn decode_next(&self, decoder: &mut ChunkDecoder) -> Result<(usize, Vector)> {
        let id = decoder.next_piece();
        let vector =
            guarded(|| decoder.decode(&self.columns[id.column])).map_err(|cause| self.fault(id, cause))?;
        self.shelf.put(id, vector.clone());
        Ok((id.piece, vector))
    }

    fn fault(&self, at: PieceId, cause: Cause) -> Error {
        let column = &self.columns[at.column].name;
        unreadable(&format!("column {column} in row group {} of {}", at.group + 1, self.name), cause)
    }
}
