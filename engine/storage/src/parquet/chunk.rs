//! Decoding one column of one row group, from a few large reads.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::schema::FileColumn;
use super::{Cause, ParquetFile, convert, corrupt};
use crate::cache::PieceId;
use crate::source::read_up_to;
use crate::{ByteSource, RowGroup, Vector};

/// A column chunk of up to this size is read in one call.
const WINDOW_BYTES: u64 = 8 << 20;
/// A scan may have a window open on every column, so in a very wide file they are smaller.
const ALL_WINDOWS_BYTES: u64 = 256 << 20;
const MOST_ROW_BYTES: u64 = 128 << 20;

pub(crate) struct ChunkDecoder {
    reader: ParquetRecordBatchReader,
    shape: RowGroup,
    next: PieceId,
}

impl ChunkDecoder {
    pub(super) fn open(file: &ParquetFile, first: PieceId, shape: RowGroup) -> Result<ChunkDecoder, Cause> {
        let column = &file.columns[first.column];
        let group = file.metadata.row_group(first.group);
        let leaves = group.columns().get(column.first_leaf..column.first_leaf + column.leaves);
        let leaves = leaves.ok_or_else(|| corrupt("a column chunk is missing"))?;
        if leaves.iter().any(|leaf| leaf.uncompressed_size().unsigned_abs() / shape.rows > MOST_ROW_BYTES) {
            return Err(format!("its values are too large, at over {} MB each", MOST_ROW_BYTES >> 20));
        }
        let chunks = Chunks { file, group, leaves };
        let batch_rows = shape.rows_in(0);
        let reader =
            ParquetRecordBatchReader::try_new_with_row_groups(&column.levels, &chunks, batch_rows, None);
        Ok(ChunkDecoder { reader: reader.map_err(explain)?, shape, next: first })
    }

    pub(super) fn next_piece(&self) -> PieceId {
        self.next
    }

    pub(super) fn decode(&mut self, column: &FileColumn) -> Result<Vector, Cause> {
        let batch = self.reader.next().transpose().map_err(explain)?;
        let rows = self.shape.rows_in(self.next.piece);
        let batch = batch.filter(|batch| batch.num_rows() >= rows);
        let batch = batch.ok_or_else(|| corrupt("it has fewer rows than the footer says"))?;
        self.next.piece += 1;
        convert::to_vector(&batch.column(0).slice(0, rows), column.ty)
    }
}

/// Tells a source that failed from bytes that are wrong.
fn explain(error: impl ToString) -> Cause {
    let text = error.to_string();
    match text.split_once(READ_FAILED) {
        Some((_, cause)) => format!("{READ_FAILED}{cause}"),
        None => corrupt(text),
    }
}

const READ_FAILED: &str = "the file has changed or is gone: ";

/// The column chunks of one top-level field, as the Arrow decoder asks for them.
struct Chunks<'a> {
    file: &'a ParquetFile,
    group: &'a RowGroupMetaData,
    leaves: &'a [ColumnChunkMetaData],
}

impl RowGroups for Chunks<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        // Some writers give offset 0 for a dictionary that is not there.
        let dictionary = self.leaves[leaf].dictionary_page_offset().filter(|offset| *offset > 0);
        let chunk =
            &self.leaves[leaf].clone().into_builder().set_dictionary_page_offset(dictionary).build()?;
        let start = dictionary.unwrap_or(chunk.data_page_offset());
        let end = u64::try_from(start).ok().zip(u64::try_from(chunk.compressed_size()).ok());
        let end = end.map(|(start, length)| start + length).filter(|end| *end <= self.file.source.size());
        let end = end.ok_or_else(|| ParquetError::General("a column chunk lies outside the file".into()))?;
        let size = WINDOW_BYTES.min(ALL_WINDOWS_BYTES / self.group.num_columns() as u64);
        let window = Window { source: self.file.source.clone(), size, end, held: Arc::default() };
        let pages = SerializedPageReader::new(Arc::new(window), chunk, self.num_rows(), None)?;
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
#[derive(Clone)]
struct Window {
    source: Arc<dyn ByteSource>,
    size: u64,
    /// Where the column chunk ends.
    end: u64,
    held: Arc<Mutex<(u64, Bytes)>>,
}

impl Window {
    /// All that is held from `start` on, which is at least `length` bytes.
    fn starting_at(&self, start: u64, length: usize) -> io::Result<Bytes> {
        if start.saturating_add(length as u64) > self.source.size() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        if start < held.0 || start + length as u64 > held.0 + held.1.len() as u64 {
            let wanted = length.max(self.end.saturating_sub(start).min(self.size) as usize);
            let bytes = read_up_to(&*self.source, start, wanted);
            *held = (start, bytes.map_err(|error| io::Error::other(format!("{READ_FAILED}{error}")))?.into());
        }
        Ok(held.1.slice((start - held.0) as usize..))
    }
}

impl Length for Window {
    fn len(&self) -> u64 {
        self.source.size()
    }
}

impl ChunkReader for Window {
    type T = WindowCursor;

    fn get_read(&self, start: u64) -> Result<WindowCursor, ParquetError> {
        Ok(WindowCursor { window: self.clone(), position: start, ahead: self.starting_at(start, 1)? })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        Ok(self.starting_at(start, length)?.slice(..length))
    }
}

struct WindowCursor {
    window: Window,
    position: u64,
    ahead: Bytes,
}

impl Read for WindowCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ahead.is_empty() {
            self.ahead = self.window.starting_at(self.position, 1)?;
        }
        let length = buffer.len().min(self.ahead.len());
        buffer[..length].copy_from_slice(&self.ahead.split_to(length));
        self.position += length as u64;
        Ok(length)
    }
}
