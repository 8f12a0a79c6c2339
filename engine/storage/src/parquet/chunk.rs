//! Decoding one column of one row group, from a few large reads.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};

use super::cause::explain;
use super::pages::{Allowance, ChunkBytes, Pages, byte_range};
use super::schema::FileColumn;
use super::{Cause, Part, Stored, corrupt};
use crate::cache::PieceId;
use crate::source::read_up_to;
use crate::{ByteSource, RowGroup, Vector};

/// A column chunk of up to this size is read in one call.
const WINDOW_BYTES: u64 = 8 << 20;
/// A scan may have a window open on every column, so in a very wide file they are smaller.
const ALL_WINDOWS_BYTES: u64 = 256 << 20;
const MOST_PAGE_BYTES: u64 = 1 << 30;

pub(crate) struct ChunkDecoder {
    reader: ParquetRecordBatchReader,
    shape: RowGroup,
    next: PieceId,
    allowance: Allowance,
}

impl ChunkDecoder {
    pub(super) fn open(stored: Stored, first: PieceId, shape: RowGroup) -> Result<ChunkDecoder, Cause> {
        let Stored { part: file, group, column } = stored;
        let group = file.metadata.row_group(group);
        let leaves = group.columns().get(column.first_leaf..column.first_leaf + column.leaves);
        let leaves = leaves.ok_or_else(|| corrupt("a column chunk is missing"))?;
        let allowance = Allowance::new(MOST_PAGE_BYTES);
        let chunks = Chunks { file, group, leaves, allowance: &allowance };
        let batch_rows = shape.rows_in(0);
        let reader =
            ParquetRecordBatchReader::try_new_with_row_groups(&column.levels, &chunks, batch_rows, None);
        Ok(ChunkDecoder { reader: reader.map_err(explain)?, shape, next: first, allowance })
    }

    pub(super) fn next_piece(&self) -> PieceId {
        self.next
    }

    pub(super) fn decode(&mut self, column: &FileColumn) -> Result<Vector, Cause> {
        self.allowance.renew();
        let batch = self.reader.next().transpose().map_err(explain)?;
        let rows = self.shape.rows_in(self.next.piece);
        let batch = batch.filter(|batch| batch.num_rows() >= rows);
        let batch = batch.ok_or_else(|| corrupt("it has fewer rows than the footer says"))?;
        self.next.piece += 1;
        column.vector(&batch.column(0).slice(0, rows))
    }
}

/// The column chunks of one top-level field, as the Arrow decoder asks for them.
struct Chunks<'a> {
    file: &'a Part,
    allowance: &'a Allowance,
    group: &'a RowGroupMetaData,
    leaves: &'a [ColumnChunkMetaData],
}

impl RowGroups for Chunks<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let chunk = &self.leaves[leaf];
        let end = byte_range(chunk).map_or(0, |range| range.end);
        let size = WINDOW_BYTES.min(ALL_WINDOWS_BYTES / self.group.num_columns() as u64);
        let window = Window { source: self.file.source.clone(), size, end, held: Default::default() };
        let rows = self.group.num_rows().unsigned_abs();
        let pages = Pages::new(Box::new(window), chunk, rows, None, self.allowance.clone())?;
        Ok(Box::new(OneChunk(Some(Box::new(pages)))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.file.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

/// Serves the many small reads of a column chunk from a stretch of it that is held in memory.
struct Window {
    source: Arc<dyn ByteSource>,
    size: u64,
    /// Where the column chunk ends.
    end: u64,
    held: (u64, Bytes),
}

impl ChunkBytes for Window {
    fn starting_at(&mut self, start: u64, length: usize) -> io::Result<Bytes> {
        if start.saturating_add(length as u64) > self.source.size() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let held = &mut self.held;
        if start < held.0 || start + length as u64 > held.0 + held.1.len() as u64 {
            let wanted = length.max(self.end.saturating_sub(start).min(self.size) as usize);
            *held = (start, read_up_to(&*self.source, start, wanted)?.into());
        }
        Ok(held.1.slice((start - held.0) as usize..))
    }
}
