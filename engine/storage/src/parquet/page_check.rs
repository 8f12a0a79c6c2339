//! Looking over a page for counts that would make the decoder panic, or allocate without bound.

use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

use super::thrift::Thrift;

/// The bytes that the decoder holds for one value, apart from those of a string.
pub(super) fn slot_bytes(column: &ColumnDescriptor) -> u64 {
    match column.physical_type() {
        Physical::BOOLEAN | Physical::INT32 | Physical::FLOAT => 4,
        Physical::INT64 | Physical::DOUBLE => 8,
        Physical::INT96 | Physical::BYTE_ARRAY => 16,
        Physical::FIXED_LEN_BYTE_ARRAY => column.type_length().unsigned_abs().into(),
    }
}

/// The bytes that decoding may take beyond the page itself and a slot for each row. None if it is corrupt.
pub(super) fn expansion(page: &Page, column: &ColumnDescriptor) -> Option<u64> {
    let count = u64::from(page.num_values());
    if page.is_dictionary_page() {
        return (count <= 8 * page.buffer().len() as u64).then(|| count * slot_bytes(column));
    }
    // One row of a list may have all the page's values.
    let items = if column.max_rep_level() > 0 { count * (slot_bytes(column) + 4) } else { 0 };
    // These encodings have the same variable-length integers as Thrift.
    let mut values = Thrift::new(after_levels(page, column)?);
    let strings = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 4 * DeltaRun::open(&mut values, count)?.count,
        Encoding::DELTA_BYTE_ARRAY => {
            let prefixes = DeltaRun::open(&mut values, count)?;
            if prefixes.count > MOST_SUMMED {
                return Some(u64::MAX);
            }
            prefixes.sum(&mut values)? + 8 * DeltaRun::open(&mut values, count)?.count
        }
        _ => 0,
    };
    Some(items.saturating_add(strings))
}

/// Far more strings than any writer puts in a page.
const MOST_SUMMED: u64 = 1 << 26;

fn after_levels<'a>(page: &'a Page, column: &ColumnDescriptor) -> Option<&'a [u8]> {
    let mut rest = &page.buffer()[..];
    match *page {
        Page::DataPage { rep_level_encoding, def_level_encoding, num_values, .. } => {
            let levels =
                [(column.max_rep_level(), rep_level_encoding), (column.max_def_level(), def_level_encoding)];
            for (most, encoding) in levels.into_iter().filter(|(most, _)| *most > 0) {
                let length = match encoding {
                    Encoding::RLE => u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?).into(),
                    _ => (u64::from(num_values) * u64::from(most.ilog2() + 1)).div_ceil(8),
                };
                rest = rest.get(usize::try_from(length).ok()?..)?;
            }
            Some(rest)
        }
        Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
            rest.get(rep_levels_byte_len as usize..)?.get(def_levels_byte_len as usize..)
        }
        Page::DictionaryPage { .. } => Some(rest),
    }
}

/// The header of some lengths in the encoding DELTA_BINARY_PACKED.
struct DeltaRun {
    miniblocks: u64,
    miniblock_values: u64,
    count: u64,
    first: i64,
}

impl DeltaRun {
    fn open(bytes: &mut Thrift, most_values: u64) -> Option<DeltaRun> {
        let (block_values, miniblocks) = (bytes.varint()?, bytes.varint()?);
        let miniblock_values = block_values.checked_div(miniblocks)?;
        let run = DeltaRun { miniblocks, miniblock_values, count: bytes.varint()?, first: bytes.signed()? };
        (run.count <= most_values && (1..1 << 24).contains(&block_values) && miniblock_values > 0)
            .then_some(run)
    }

    /// Reads on to the end of the run. None if a length is negative.
    fn sum(&self, bytes: &mut Thrift) -> Option<u64> {
        let mut length = self.first as i32;
        let mut sum = u64::try_from(length).ok()?;
        let mut left = self.count.saturating_sub(1);
        while left > 0 {
            let least_step = bytes.signed()? as i32;
            for &width in bytes.take(self.miniblocks)? {
                let (width, used) = (u64::from(width), left.min(self.miniblock_values));
                if used == 0 {
                    break;
                }
                let packed = bytes.take(self.miniblock_values * width / 8).filter(|_| width <= 32)?;
                for index in 0..used {
                    length = length
                        .wrapping_add(least_step)
                        .wrapping_add(bits(packed, index * width, width) as i32);
                    sum += u64::try_from(length).ok()?;
                }
                left -= used;
            }
        }
        Some(sum)
    }
}

fn bits(packed: &[u8], start: u64, width: u64) -> u64 {
    let bytes = packed.iter().skip((start / 8) as usize).take(5);
    let word = bytes.rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
    word >> (start % 8) & ((1 << width) - 1)
}
