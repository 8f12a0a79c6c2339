//! The header that each page of a column chunk begins with.

use bytes::Bytes;
use parquet::basic::{Encoding, PageType};
use parquet::column::page::{Page, PageMetadata};

use super::thrift::Thrift;

pub(super) struct PageHeader {
    pub kind: PageType,
    /// Of the header itself.
    pub length: usize,
    pub packed_bytes: usize,
    pub unpacked_bytes: usize,
    pub checksum: Option<u32>,
    /// The numbers in the struct that is particular to the kind, by their field numbers.
    details: [Option<u32>; 8],
}

impl PageHeader {
    /// None if it is malformed, or goes on after `bytes`.
    pub fn parse(bytes: &[u8]) -> Option<PageHeader> {
        let (mut common, mut details) = ([None; 5], [None; 8]);
        let mut thrift = Thrift::new(bytes);
        thrift.fields(&mut |thrift, field| match field.number {
            1..=4 => thrift.integer(field).map(|number| common[field.number as usize] = Some(number)),
            5 | 7 | 8 if field.is_struct() => thrift.fields(&mut |thrift, field| match field.number {
                1..=7 if !field.is_struct() => {
                    details[field.number as usize] = Some(count(thrift.integer(field))?);
                    Some(())
                }
                _ => thrift.skip(field),
            }),
            _ => thrift.skip(field),
        })?;
        Some(PageHeader {
            kind: *PageType::VARIANTS.iter().find(|kind| Some(**kind as i64) == common[1])?,
            length: thrift.position(),
            unpacked_bytes: count(common[2])? as usize,
            packed_bytes: count(common[3])? as usize,
            checksum: common[4].map(|checksum| checksum as u32),
            details,
        })
    }

    /// The bytes from the header's start to the next page.
    pub fn extent(&self) -> u64 {
        self.length as u64 + self.packed_bytes as u64
    }

    pub fn metadata(&self) -> PageMetadata {
        let detail = |number: usize| self.details[number].map(|count| count as usize);
        let is_dict = self.kind == PageType::DICTIONARY_PAGE;
        PageMetadata {
            num_rows: detail(3).filter(|_| self.kind == PageType::DATA_PAGE_V2),
            num_levels: detail(1).filter(|_| !is_dict),
            is_dict,
        }
    }

    /// How many bytes at the start of the body are never compressed. None if the rest is not either.
    pub fn plain_start(&self) -> Option<usize> {
        let length = |number: usize| self.details[number].unwrap_or(0) as usize;
        match self.kind {
            PageType::DATA_PAGE_V2 => (self.details[7] != Some(0)).then(|| length(5) + length(6)),
            _ => Some(0),
        }
    }

    /// Takes the unpacked body. None if the header lacks something.
    pub fn page(&self, buf: Bytes) -> Option<Page> {
        let details = &self.details;
        let encoding = |number: usize| {
            Encoding::VARIANTS.iter().copied().find(|encoding| Some(*encoding as u32) == details[number])
        };
        let num_values = details[1]?;
        Some(match self.kind {
            PageType::DICTIONARY_PAGE => {
                Page::DictionaryPage { buf, num_values, encoding: encoding(2)?, is_sorted: false }
            }
            PageType::DATA_PAGE => Page::DataPage {
                buf,
                num_values,
                encoding: encoding(2)?,
                def_level_encoding: encoding(3)?,
                rep_level_encoding: encoding(4)?,
                statistics: None,
            },
            PageType::DATA_PAGE_V2 => Page::DataPageV2 {
                buf,
                num_values,
                num_nulls: details[2]?,
                num_rows: details[3]?,
                encoding: encoding(4)?,
                def_levels_byte_len: details[5]?,
                rep_levels_byte_len: details[6]?,
                is_compressed: false,
                statistics: None,
            },
            PageType::INDEX_PAGE => return None,
        })
    }
}

/// A Thrift `i32` that may not be negative.
fn count(number: Option<i64>) -> Option<u32> {
    u32::try_from(i32::try_from(number?).ok()?).ok()
}
