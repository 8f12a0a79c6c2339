//! The page indexes and Bloom filters of one column chunk. They are read when first asked for, and
//! ignored if they make no sense: the rows can be read without them.

use std::ops::Range;

use bytes::Bytes;
use parquet::bloom_filter::Sbbf;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};
use parquet::file::page_index::offset_index::PageLocation;
use planlab_plan::{Arrange, Value};

use super::page_header::PageHeader;
use super::pages::byte_range;
use super::{Stored, guarded, statistics};
use crate::Summary;
use crate::cache::{Item, Shelf};
use crate::reader::overlaps;
use crate::source::read_up_to;

const MOST_INDEX_BYTES: u64 = 16 << 20;
/// Reading this much takes less time than one more read.
const CHEAP_BYTES: u64 = 64 << 10;

/// A header with statistics may be longer, and then ends the walk.
const HEADER_BYTES: u64 = 4 << 10;
const HEADERS_PER_TURN: usize = 64;

/// How far a walk from page header to page header has come.
#[derive(Default)]
struct Walk {
    pages: Vec<PageLocation>,
    bytes: u64,
    rows: u64,
    has_failed: bool,
}

/// Where the data pages of each leaf are.
pub(super) struct Locations {
    leaves: Vec<Vec<PageLocation>>,
    rows: u64,
}

impl Locations {
    pub fn of_leaf(&self, leaf: usize) -> &[PageLocation] {
        &self.leaves[leaf]
    }

    /// The rows and the bytes of each page.
    pub fn pages(&self, leaf: usize) -> impl Iterator<Item = (Range<u64>, Range<u64>)> {
        let pages = &self.leaves[leaf];
        pages.iter().enumerate().map(|(number, page)| {
            let end = pages.get(number + 1).map_or(self.rows, |next| next.first_row_index as u64);
            let start = page.offset as u64;
            (page.first_row_index as u64..end, start..start + page.compressed_page_size as u64)
        })
    }
}

pub(super) struct Indexes<'a> {
    stored: Stored<'a>,
    shelf: &'a Shelf,
    /// None unless they have been looked for, and found.
    pub locations: Option<Locations>,
    walk: Walk,
    pub reads: u64,
    pub bytes_read: u64,
}

impl<'a> Indexes<'a> {
    pub fn new(stored: Stored<'a>, shelf: &'a Shelf) -> Indexes<'a> {
        Indexes { stored, shelf, locations: None, walk: Walk::default(), reads: 0, bytes_read: 0 }
    }

    pub fn locate(&mut self) -> Option<&Locations> {
        if self.locations.is_none() {
            let leaves =
                self.stored.leaves().iter().map(|leaf| self.locate_leaf(leaf)).collect::<Option<_>>()?;
            self.locations = Some(Locations { leaves, rows: self.stored.rows() });
        }
        self.locations.as_ref()
    }

    fn locate_leaf(&mut self, leaf: &ColumnChunkMetaData) -> Option<Vec<PageLocation>> {
        let bytes = self.fetch(leaf.offset_index_offset()?, leaf.offset_index_length()?)?;
        let index = guarded(|| Ok(decode_offset_index(&bytes).ok())).ok()??;
        let (mut left, mut first_rows) = (byte_range(leaf)?, 0..1);
        for page in index.page_locations() {
            let (start, row) = (u64::try_from(page.offset).ok()?, u64::try_from(page.first_row_index).ok()?);
            let end = start + u64::try_from(page.compressed_page_size).ok()?;
            if !left.contains(&start) || end > left.end || !first_rows.contains(&row) {
                return None;
            }
            (left.start, first_rows) = (end, row + 1..self.stored.rows());
        }
        (first_rows.start > 0).then(|| index.page_locations().clone())
    }

    /// Goes some way towards finding the pages of a flat column that has no offset index, by their headers.
    /// True once there is no more to do.
    pub fn walk(&mut self) -> bool {
        for _ in 0..HEADERS_PER_TURN {
            if self.locations.is_some() || self.walk.has_failed {
                return true;
            }
            self.walk.has_failed = self.pass_page().is_none();
        }
        false
    }

    fn pass_page(&mut self) -> Option<()> {
        let [leaf] = self.stored.leaves() else { return None };
        let chunk = byte_range(leaf).filter(|_| leaf.column_descr().max_rep_level() == 0)?;
        let start = chunk.start + self.walk.bytes;
        let header =
            PageHeader::parse(&self.read(start, chunk.end.checked_sub(start)?.min(HEADER_BYTES) as usize)?)?;
        let (walk, page) = (&mut self.walk, header.metadata());
        walk.bytes += header.extent();
        if !page.is_dict {
            let compressed_page_size = header.extent().try_into().ok()?;
            walk.pages.push(PageLocation {
                offset: start as i64,
                compressed_page_size,
                first_row_index: walk.rows as i64,
            });
            walk.rows += page.num_levels? as u64;
        }
        if walk.rows == self.stored.rows() {
            self.locations =
                Some(Locations { leaves: vec![std::mem::take(&mut walk.pages)], rows: walk.rows });
        }
        Some(())
    }

    pub fn page_summaries(&mut self) -> Option<Vec<(u64, Summary)>> {
        let (stored, leaf) = (self.stored, statistics::described_leaf(self.stored)?);
        let bytes = self.fetch(leaf.column_index_offset()?, leaf.column_index_length()?)?;
        let index = guarded(|| Ok(decode_column_index(&bytes, leaf.column_type()).ok())).ok()??;
        let pages = index.num_pages() as usize;
        if pages < 2 {
            return None;
        }
        let locations = self.locate().filter(|locations| locations.of_leaf(0).len() == pages)?;
        let summarize = |(page, (rows, _)): (usize, (Range<u64>, _))| {
            (rows.start, statistics::of_page(stored, &index, page, rows.end - rows.start))
        };
        Some(locations.pages(0).enumerate().map(summarize).collect())
    }

    pub fn lacks_all(&mut self, values: &[Value]) -> Option<bool> {
        let leaf = statistics::described_leaf(self.stored)?;
        let (offset, length) = (leaf.bloom_filter_offset()?, leaf.bloom_filter_length()?);
        let plain = |value| statistics::plain_bytes(value, leaf.column_type(), self.stored.column);
        let values = values.iter().map(plain).collect::<Option<Vec<_>>>()?;
        let bytes = self.fetch(offset, length)?;
        let filter = guarded(|| Ok(Sbbf::from_bytes(&bytes).ok())).ok()??;
        Some(filter.num_blocks() > 0 && !values.iter().any(|value| filter.check(value.as_slice())))
    }

    /// The parts of the file that hold these rows, in order. Without locations it is a guess.
    pub fn bytes_of(&self, spans: &[Range<u64>]) -> Vec<Range<u64>> {
        let mut found: Vec<Range<u64>> = Vec::new();
        for (leaf, chunk) in self.stored.leaves().iter().enumerate() {
            let Some(chunk) = byte_range(chunk) else { continue };
            let size = chunk.end - chunk.start;
            let mut add = |range: Range<u64>| match found.last_mut() {
                Some(last)
                    if chunk.contains(&last.start)
                        && range.start <= last.end + CHEAP_BYTES.min(size / 32) =>
                {
                    last.end = range.end;
                }
                _ => found.push(range),
            };
            match &self.locations {
                Some(locations) => {
                    add(chunk.start..locations.of_leaf(leaf)[0].offset as u64);
                    locations
                        .pages(leaf)
                        .filter(|(rows, _)| overlaps(spans, rows))
                        .for_each(|(_, bytes)| add(bytes));
                }
                None if size <= CHEAP_BYTES => add(chunk.clone()),
                None => {
                    let rows = u128::from(self.stored.rows().max(1));
                    let place = |row: u64| chunk.start + (u128::from(row) * u128::from(size) / rows) as u64;
                    spans.iter().for_each(|span| add(place(span.start)..place(span.end)));
                }
            }
        }
        found.arrange_by_key(|range| range.end);
        found
    }

    fn fetch(&mut self, offset: i64, length: i32) -> Option<Bytes> {
        let (offset, length) = (u64::try_from(offset).ok()?, usize::try_from(length).ok()?);
        let source = &*self.stored.part.source;
        if length as u64 > MOST_INDEX_BYTES || offset + length as u64 > source.size() {
            return None;
        }
        let item = Item::Index { part: self.stored.part_number, offset };
        self.shelf.bytes(item).or_else(|| {
            let bytes = self.read(offset, length)?;
            self.shelf.put_bytes(item, bytes.clone());
            Some(bytes)
        })
    }

    fn read(&mut self, offset: u64, length: usize) -> Option<Bytes> {
        let bytes = read_up_to(&*self.stored.part.source, offset, length).ok()?;
        self.reads += 1;
        self.bytes_read += bytes.len() as u64;
        Some(bytes.into())
    }
}
