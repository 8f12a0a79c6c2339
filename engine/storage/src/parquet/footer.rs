//! Reading the footer of a Parquet file.

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};

use super::{Cause, corrupt};
use crate::ByteSource;
use crate::source::read_up_to;

const MOST_FOOTER_BYTES: usize = 256 << 20;

pub(super) fn read(source: &dyn ByteSource) -> Result<ParquetMetaData, Cause> {
    let read = |offset, length| read_up_to(source, offset, length).map_err(|error| error.to_string());
    let end = source.size().saturating_sub(8).max(4);
    let length = match read(end, 8)?[..] {
        [a, b, c, d, b'P', b'A', b'R', b'1'] => u32::from_le_bytes([a, b, c, d]) as usize,
        [.., b'P', b'A', b'R', b'E'] => return Err("it is encrypted".into()),
        _ => return Err("it is cut off, as the footer that ends a Parquet file is missing".into()),
    };
    let start = end.checked_sub(length as u64).filter(|_| length <= MOST_FOOTER_BYTES);
    let mut footer = read(start.ok_or_else(|| corrupt("the footer's length is wrong"))?, length)?;
    let metadata = ParquetMetaDataReader::decode_metadata(&footer).or_else(|error| {
        hide_private_fields(&mut footer).ok_or(error)?;
        ParquetMetaDataReader::decode_metadata(&footer)
    });
    let metadata = metadata.map_err(corrupt)?;
    let mut chunks = metadata.row_groups().iter().flat_map(RowGroupMetaData::columns);
    match chunks.any(|chunk| chunk.file_path().is_some_and(|path| !path.is_empty())) {
        true => Err("it only describes rows that are in other files".into()),
        false => Ok(metadata),
    }
}

/// Dremio wrote a list of its own as field 15 of each column chunk's metadata, which the format later
/// gave to an integer. This gives such lists a number that the decoder does not know, so it skips them.
fn hide_private_fields(footer: &mut [u8]) -> Option<()> {
    const ROW_GROUPS_COLUMNS_METADATA_15: [u64; 4] = [4, 1, 3, 15];
    Thrift { bytes: footer, position: 0 }.value(STRUCT, &ROW_GROUPS_COLUMNS_METADATA_15, 0)
}

const LIST: u8 = 9;
const STRUCT: u8 = 12;
const DEEPEST: usize = 32;

/// A walk over Thrift's compact encoding. Each step gives None if the bytes are malformed.
struct Thrift<'a> {
    bytes: &'a mut [u8],
    position: usize,
}

impl Thrift<'_> {
    /// `path` has the field numbers that lead from here to the field to hide, if it is in this value.
    fn value(&mut self, kind: u8, path: &[u64], depth: usize) -> Option<()> {
        match kind {
            _ if depth > DEEPEST => None,
            1..=3 => self.skip(1),
            4..=6 => self.varint().map(drop),
            7 => self.skip(8),
            8 => self.varint().and_then(|length| self.skip(length)),
            LIST => {
                let header = self.byte()?;
                let length = if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() };
                (0..length).try_for_each(|_| self.value(header & 15, path, depth + 1))
            }
            STRUCT => self.fields(path, depth),
            _ => None,
        }
    }

    fn fields(&mut self, path: &[u64], depth: usize) -> Option<()> {
        let mut number = 0_u64;
        loop {
            let header = self.byte()?;
            let (step, kind) = (header >> 4, header & 15);
            number = match step {
                0 if kind == 0 => return Some(()),
                0 => self.varint()? >> 1,
                _ => number + u64::from(step),
            };
            if path == [number] && kind == LIST && step > 0 {
                self.bytes[self.position - 1] = 0xF0 | LIST;
            }
            // A boolean field has its value in its header.
            if kind > 2 {
                self.value(kind, path.strip_prefix(&[number]).unwrap_or_default(), depth + 1)?;
            }
        }
    }

    fn byte(&mut self) -> Option<u8> {
        self.skip(1).map(|()| self.bytes[self.position - 1])
    }

    fn skip(&mut self, length: u64) -> Option<()> {
        let left = self.bytes.len() - self.position;
        self.position += usize::try_from(length).ok().filter(|length| *length <= left)?;
        Some(())
    }

    fn varint(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One row group of one column chunk, whose metadata has a field 13 and then this one.
    fn footer_with(field: &[u8]) -> Vec<u8> {
        [&[0x49, 0x1C, 0x19, 0x1C, 0x3C, 0xD5, 0x02], field, &[0; 4]].concat()
    }

    #[test]
    fn only_a_list_is_renumbered() {
        let (mut list, mut integer) = (footer_with(&[0x29, 0x15, 0x02]), footer_with(&[0x25, 0x02]));
        assert_eq!((hide_private_fields(&mut list), hide_private_fields(&mut integer)), (Some(()), Some(())));
        assert_eq!((list, integer), (footer_with(&[0xF9, 0x15, 0x02]), footer_with(&[0x25, 0x02])));
    }
}
