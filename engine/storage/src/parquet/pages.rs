//! The pages of one column chunk: found, checked and unpacked for the decoder.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use parquet::basic::{Encoding, PageType};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::page_index::offset_index::PageLocation;
use parquet::schema::types::ColumnDescPtr;

use super::cause::{over_cap, over_limit, read_failed};
use super::codec::Codec;
use super::page_check::{expansion, slot_bytes};
use super::page_header::PageHeader;

const MOST_HEADER_BYTES: usize = 16 << 20;
const MOST_ROW_BYTES: u64 = 128 << 20;
/// The pages of ordinary files fit in this. A query that has less room left still gets it, so that the
/// operator that took the memory is the one that is named.
const ORDINARY_BYTES: u64 = 32 << 20;

/// Where the bytes of a column chunk come from.
pub(super) trait ChunkBytes: Send {
    /// At least `length` bytes from this place in the file. `UnexpectedEof` if the file ends before.
    fn starting_at(&mut self, start: u64, length: usize) -> io::Result<Bytes>;
}

/// The memory that decoding one piece of a column may take. The column's leaves share it.
#[derive(Clone)]
pub(super) struct Allowance {
    most_bytes: u64,
    spent: Arc<AtomicU64>,
}

impl Allowance {
    pub fn new(most_bytes: u64) -> Allowance {
        Allowance { most_bytes: most_bytes.clamp(ORDINARY_BYTES, i32::MAX as u64), spent: Arc::default() }
    }

    /// To be called before each piece.
    pub fn renew(&self) {
        self.spent.store(0, Ordering::Relaxed);
    }

    fn spend(&self, bytes: u64) -> Result<()> {
        let bytes = bytes.min(1 << 50);
        let spent = self.spent.fetch_add(bytes, Ordering::Relaxed) + bytes;
        if spent > self.most_bytes {
            Err(ParquetError::General(over_limit("its pages", spent)))
        } else {
            Ok(())
        }
    }
}

/// None if the footer's numbers make no range.
pub(super) fn byte_range(chunk: &ColumnChunkMetaData) -> Option<Range<u64>> {
    // Some writers give offset 0 for a page that is not there.
    let offsets = chunk.dictionary_page_offset().into_iter().chain([chunk.data_page_offset()]);
    let start = offsets.filter(|offset| *offset > 0).min()? as u64;
    Some(start..start + u64::try_from(chunk.compressed_size()).ok()?)
}

pub(super) struct Pages {
    bytes: Box<dyn ChunkBytes>,
    column: ColumnDescPtr,
    codec: Option<Codec>,
    allowance: Allowance,
    most_page_bytes: u64,
    /// From the next page's header to the chunk's end.
    left: Range<u64>,
    /// With an offset index: where each page that is left begins, and what it holds.
    located: Option<VecDeque<(u64, PageMetadata)>>,
    /// Where a dictionary begins that was skipped, and may yet be needed.
    skipped_dictionary: Option<u64>,
    has_dictionary: bool,
}

impl Pages {
    /// With `locations`, a page that is skipped is never fetched.
    pub fn new(
        bytes: Box<dyn ChunkBytes>,
        chunk: &ColumnChunkMetaData,
        rows: u64,
        locations: Option<Vec<PageLocation>>,
        allowance: Allowance,
    ) -> Result<Pages> {
        let left = byte_range(chunk).ok_or_else(|| wrong("a column chunk lies outside the file"))?;
        let unpacked_bytes = chunk.uncompressed_size().unsigned_abs();
        let row_bytes = (unpacked_bytes / rows.max(1)).max(slot_bytes(chunk.column_descr()));
        if row_bytes > MOST_ROW_BYTES {
            return Err(ParquetError::General(over_cap("each of its values", MOST_ROW_BYTES)));
        }
        let locate = |locations: Vec<_>| locate(&locations, &left, rows).ok_or_else(|| wrong(INDEX_IS_WRONG));
        Ok(Pages {
            bytes,
            column: chunk.column_descr_ptr(),
            codec: Codec::of(chunk.compression_codec()).map_err(ParquetError::General)?,
            allowance,
            most_page_bytes: unpacked_bytes.max(ORDINARY_BYTES),
            located: locations.map(locate).transpose()?,
            left,
            skipped_dictionary: None,
            has_dictionary: false,
        })
    }

    fn fetch(&mut self, start: u64, length: usize) -> Result<Bytes> {
        self.bytes.starting_at(start, length).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => wrong("a page lies outside the file"),
            _ => ParquetError::General(read_failed(error)),
        })
    }

    /// A header does not say how long it is, so more is fetched until it parses.
    fn header_at(&mut self, start: u64) -> Result<PageHeader> {
        let most = self.left.end.saturating_sub(start).min(MOST_HEADER_BYTES as u64) as usize;
        let mut bytes = self.fetch(start, 1)?;
        loop {
            match PageHeader::parse(&bytes) {
                Some(header) => return Ok(header),
                None if bytes.len() >= most => return Err(wrong("a page header does not decode")),
                None => bytes = self.fetch(start, bytes.len().saturating_mul(4).max(1024).min(most))?,
            }
        }
    }

    /// Where the next page begins, what it holds, and where it ends if that has been read.
    fn upcoming(&mut self) -> Result<Option<(Range<u64>, PageMetadata)>> {
        if let Some(located) = &self.located {
            return Ok(located.front().map(|(start, metadata)| (*start..*start, metadata.clone())));
        }
        while !self.left.is_empty() {
            let start = self.left.start;
            let header = self.header_at(start)?;
            if header.kind != PageType::INDEX_PAGE {
                return Ok(Some((start..start + header.extent(), header.metadata())));
            }
            self.left.start += header.extent();
        }
        Ok(None)
    }

    fn pass(&mut self) -> Result<Option<(u64, PageMetadata)>> {
        let Some((place, metadata)) = self.upcoming()? else { return Ok(None) };
        self.left.start = place.end;
        self.has_dictionary |= metadata.is_dict;
        self.located.as_mut().and_then(VecDeque::pop_front);
        Ok(Some((place.start, metadata)))
    }

    fn page_at(&mut self, start: u64) -> Result<Page> {
        let header = self.header_at(start)?;
        let bytes = header.packed_bytes.max(header.unpacked_bytes) as u64;
        if bytes > self.most_page_bytes.max(self.left.end.saturating_sub(start)) {
            return Err(wrong("a page is larger than its column chunk"));
        }
        self.allowance.spend(bytes)?;
        let body =
            self.fetch(start + header.length as u64, header.packed_bytes)?.slice(..header.packed_bytes);
        if header.checksum.is_some_and(|stated| stated != checksum(&body)) {
            return Err(wrong("a page's checksum does not match"));
        }
        let body = self.unpack(&header, body).ok_or_else(|| wrong("a page does not decompress"))?;
        let page = header.page(body).ok_or_else(|| wrong("a page header is incomplete"))?;
        let more = expansion(&page, &self.column).ok_or_else(|| wrong("a page's counts are wrong"))?;
        self.allowance.spend(more)?;
        Ok(page)
    }

    fn unpack(&mut self, header: &PageHeader, body: Bytes) -> Option<Bytes> {
        let (Some(codec), Some(plain)) = (&mut self.codec, header.plain_start()) else { return Some(body) };
        let mut unpacked = vec![0; header.unpacked_bytes];
        let (levels, values) = unpacked.split_at_mut_checked(plain)?;
        levels.copy_from_slice(body.get(..plain)?);
        (values.is_empty() || codec.unpack(&body[plain..], values)).then(|| unpacked.into())
    }
}

const INDEX_IS_WRONG: &str = "its page index does not match its pages";

/// None unless the pages follow each other within the chunk, and share out its rows.
fn locate(
    locations: &[PageLocation],
    chunk: &Range<u64>,
    rows: u64,
) -> Option<VecDeque<(u64, PageMetadata)>> {
    let mut pages = VecDeque::new();
    let (mut next_start, mut next_row) = (chunk.end, rows);
    for location in locations.iter().rev() {
        let start =
            u64::try_from(location.offset).ok().filter(|start| (chunk.start..next_start).contains(start))?;
        let first_row = u64::try_from(location.first_row_index).ok()?;
        let num_rows = Some(usize::try_from(next_row.checked_sub(first_row)?).ok()?);
        pages.push_front((start, PageMetadata { num_rows, num_levels: None, is_dict: false }));
        (next_start, next_row) = (start, first_row);
    }
    if next_start > chunk.start {
        pages.push_front((chunk.start, PageMetadata { num_rows: None, num_levels: None, is_dict: true }));
    }
    (next_row == 0).then_some(pages)
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

fn wrong(detail: &str) -> ParquetError {
    ParquetError::General(detail.to_owned())
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some((start, expected)) = self.pass()? else { return Ok(None) };
        let page = self.page_at(start)?;
        let is_flat = self.column.max_rep_level() == 0;
        let uses_dictionary =
            matches!(page.encoding(), Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY);
        if is_flat && expected.num_rows.is_some_and(|rows| rows != page.num_values() as usize) {
            return Err(wrong("a page's row count is wrong"));
        } else if expected.is_dict != page.is_dictionary_page() {
            return Err(wrong(INDEX_IS_WRONG));
        } else if uses_dictionary && !self.has_dictionary {
            return Err(wrong("a page needs a dictionary that is not there"));
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        Ok(self.upcoming()?.map(|(_, metadata)| metadata))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        if let Some((start, PageMetadata { is_dict: true, .. })) = self.pass()? {
            self.skipped_dictionary = Some(start);
        }
        Ok(())
    }

    fn supports_deferred_dictionary(&self) -> bool {
        true
    }

    fn take_deferred_dictionary(&mut self) -> Result<Option<Page>> {
        self.skipped_dictionary.take().map(|start| self.page_at(start)).transpose()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
