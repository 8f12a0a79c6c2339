//! Looking over a page for counts that would make the decoder panic, hang, or allocate without bound.

use std::ops::RangeInclusive;

use parquet::basic::{ConvertedType, Encoding, Type as Physical};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

use super::thrift::Thrift;

/// Far more strings than any writer puts in a page.
const MOST_SUMMED: u64 = 1 << 26;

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
    let Body { repetitions, definitions, values } = split(page, column)?;
    let is_plain = page.is_dictionary_page() || page.encoding() == Encoding::PLAIN;
    if is_plain
        && column.physical_type() == Physical::BYTE_ARRAY
        && column.converted_type() == ConvertedType::DECIMAL
    {
        check_lengths(values, if column.type_precision() > 38 { 32 } else { 16 })?;
    }
    if page.is_dictionary_page() {
        return (count <= 8 * values.len() as u64).then(|| count * slot_bytes(column));
    }
    // Skipping rows would never end if these ran out.
    if let Some(levels) = repetitions {
        count_highest(levels, count, column.max_rep_level())?;
    }
    let present =
        || definitions.map_or(Some(count), |levels| count_highest(levels, count, column.max_def_level()));
    // These encodings have the same variable-length integers as Thrift.
    let mut runs = Thrift::new(values);
    let strings = match page.encoding() {
        Encoding::BYTE_STREAM_SPLIT => {
            (present()? * slot_bytes(column) <= values.len() as u64).then_some(0)?
        }
        Encoding::DELTA_BINARY_PACKED => DeltaRun::open(&mut runs, present()?..=count).map(|_| 0)?,
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 4 * DeltaRun::open(&mut runs, present()?..=count)?.count,
        Encoding::DELTA_BYTE_ARRAY => {
            let prefixes = DeltaRun::open(&mut runs, present()?..=count.min(MOST_SUMMED))?;
            prefixes.sum(&mut runs)? + 8 * DeltaRun::open(&mut runs, prefixes.count..=prefixes.count)?.count
        }
        _ => 0,
    };
    // One row of a list may have all the page's values.
    let items = if column.max_rep_level() > 0 { count * (slot_bytes(column) + 4) } else { 0 };
    Some(items.saturating_add(strings))
}

/// The parts of a page. Levels are None unless the column has them, and they are in runs.
struct Body<'a> {
    repetitions: Option<&'a [u8]>,
    definitions: Option<&'a [u8]>,
    values: &'a [u8],
}

fn split<'a>(page: &'a Page, column: &ColumnDescriptor) -> Option<Body<'a>> {
    // The second kind of page states the lengths in its header.
    let stated = match *page {
        Page::DataPage { rep_level_encoding, def_level_encoding, .. } => {
            [(rep_level_encoding, None), (def_level_encoding, None)]
        }
        Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
            [rep_levels_byte_len, def_levels_byte_len].map(|length| (Encoding::RLE, Some(length)))
        }
        Page::DictionaryPage { .. } => [(Encoding::PLAIN, Some(0)); 2],
    };
    let mut rest = &page.buffer()[..];
    let mut levels = |most: i16, (encoding, length): (Encoding, Option<u32>)| {
        let length = match (length, encoding) {
            (Some(length), _) => length.into(),
            _ if most == 0 => 0,
            (_, Encoding::RLE) => u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?).into(),
            _ => (u64::from(page.num_values()) * u64::from(most.ilog2() + 1)).div_ceil(8),
        };
        let bytes = rest.split_off(..usize::try_from(length).ok()?)?;
        Some((most > 0 && encoding == Encoding::RLE).then_some(bytes))
    };
    let repetitions = levels(column.max_rep_level(), stated[0])?;
    let definitions = levels(column.max_def_level(), stated[1])?;
    Some(Body { repetitions, definitions, values: rest })
}

/// How many of the first `count` levels are `most`. None if there are fewer levels.
fn count_highest(levels: &[u8], count: u64, most: i16) -> Option<u64> {
    let (width, most) = (u64::from(most.ilog2() + 1), u64::from(most.unsigned_abs()));
    let (mut runs, mut left, mut highest) = (Thrift::new(levels), count, 0);
    while left > 0 {
        let header = runs.varint().filter(|header| (1..1 << 32).contains(header))?;
        let is_packed = header & 1 == 1;
        let used = left.min(if is_packed { header / 2 * 8 } else { header / 2 });
        let bytes = runs.take(if is_packed { used * width } else { width }.div_ceil(8))?;
        highest += match is_packed {
            true => (0..used).filter(|index| bits(bytes, index * width, width) == most).count() as u64,
            false => used * u64::from(bits(bytes, 0, 16) >= most),
        };
        left -= used;
    }
    Some(highest)
}

/// Each of the strings comes after its length.
fn check_lengths(mut strings: &[u8], longest: usize) -> Option<()> {
    while let Some((length, rest)) = strings.split_first_chunk() {
        strings =
            rest.get(Some(u32::from_le_bytes(*length) as usize).filter(|length| *length <= longest)?..)?;
    }
    Some(())
}

/// The header of some numbers in the encoding DELTA_BINARY_PACKED.
#[derive(Default)]
struct DeltaRun {
    miniblocks: u64,
    miniblock_values: u64,
    count: u64,
    first: i64,
}

impl DeltaRun {
    fn open(bytes: &mut Thrift, counts: RangeInclusive<u64>) -> Option<DeltaRun> {
        // A page of only NULLs may hold nothing at all.
        if bytes.is_at_end() && counts.contains(&0) {
            return Some(DeltaRun::default());
        }
        let (block_values, miniblocks) = (bytes.varint()?, bytes.varint()?);
        let miniblock_values = block_values.checked_div(miniblocks)?;
        let run = DeltaRun { miniblocks, miniblock_values, count: bytes.varint()?, first: bytes.signed()? };
        (counts.contains(&run.count) && (1..1 << 24).contains(&block_values) && miniblock_values > 0)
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
