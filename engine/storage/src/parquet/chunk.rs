//! Decoding chosen rows of one column of one row group.

use std::ops::Range;

use arrow_array::{Array, ArrayRef};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelection};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};

use super::cause::explain;
use super::index::Locations;
use super::pages::{Allowance, Pages, byte_range};
use super::window::{CountedPages, Traffic, Window};
use super::{Cause, Stored, corrupt};

pub(super) struct ChunkDecoder {
    reader: ParquetRecordBatchReader,
    allowance: Allowance,
    /// Rows that were decoded and not yet asked for.
    rest: Option<ArrayRef>,
}

/// The column chunks of one top-level field, as the Arrow decoder asks for them.
pub(super) struct Chunks<'a> {
    pub stored: Stored<'a>,
    pub locations: Option<&'a Locations>,
    pub allowance: Allowance,
    pub traffic: &'a Traffic,
}

impl<'a> Stored<'a> {
    pub(super) fn row_group(self) -> &'a RowGroupMetaData {
        self.part.metadata.row_group(self.group)
    }

    /// Empty if the row group lacks them.
    pub(super) fn leaves(self) -> &'a [ColumnChunkMetaData] {
        let first = self.column.first_leaf;
        self.row_group().columns().get(first..first + self.column.leaves).unwrap_or_default()
    }

    pub(super) fn rows(self) -> u64 {
        self.row_group().num_rows().unsigned_abs()
    }

    pub(super) fn bytes(self) -> u64 {
        let sizes = self.leaves().iter().map(|leaf| leaf.compressed_size().unsigned_abs());
        sizes.fold(0, u64::saturating_add)
    }
}

impl ChunkDecoder {
    /// It decodes the rows of `spans`, `batch_rows` at a time.
    pub fn open(chunks: Chunks, spans: &[Range<u64>], batch_rows: usize) -> Result<ChunkDecoder, Cause> {
        let stored = chunks.stored;
        if stored.leaves().is_empty() {
            return Err(corrupt("a column chunk is missing"));
        }
        let is_all = matches!(spans, [only] if *only == (0..stored.rows()));
        let selection = match usize::try_from(stored.rows()) {
            _ if is_all => None,
            Ok(rows) => {
                let spans = spans.iter().map(|span| span.start as usize..span.end as usize);
                Some(RowSelection::from_consecutive_ranges(spans, rows))
            }
            Err(_) => return Err(corrupt("a row count is wrong")),
        };
        let levels = &stored.column.levels;
        let reader =
            ParquetRecordBatchReader::try_new_with_row_groups(levels, &chunks, batch_rows, selection);
        chunks.traffic.log().bytes_held = 0;
        Ok(ChunkDecoder { reader: reader.map_err(explain)?, allowance: chunks.allowance, rest: None })
    }

    /// At least one row, and at most `rows`.
    pub fn next(&mut self, rows: usize) -> Result<ArrayRef, Cause> {
        let array = match self.rest.take() {
            Some(rest) => rest,
            None => {
                self.allowance.renew();
                let batch = self.reader.next().transpose().map_err(explain)?;
                batch.ok_or_else(|| corrupt("it has fewer rows than the footer says"))?.column(0).clone()
            }
        };
        if array.len() <= rows {
            return Ok(array);
        }
        self.rest = Some(array.slice(rows, array.len() - rows));
        Ok(array.slice(0, rows))
    }
}

impl RowGroups for Chunks<'_> {
    fn num_rows(&self) -> usize {
        self.stored.rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let chunk = &self.stored.leaves()[leaf];
        let end = byte_range(chunk).map_or(0, |range| range.end);
        let window = Window::new(self.stored.part.source.clone(), end, self.traffic.clone());
        let locations = self.locations.map(|locations| locations.of_leaf(leaf).to_vec());
        let pages =
            Pages::new(Box::new(window), chunk, self.stored.rows(), locations, self.allowance.clone())?;
        Ok(Box::new(OneChunk(Some(Box::new(CountedPages::new(pages, self.traffic.clone()))))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.stored.row_group()))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.stored.part.metadata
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
