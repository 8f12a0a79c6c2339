//! From Arrow arrays of text and bytes to pools.

use std::collections::BTreeMap;

use arrow_array::cast::AsArray;
use arrow_array::types::ByteViewType;
use arrow_array::{Array, ArrayRef, GenericByteViewArray};
use arrow_schema::DataType;
use planlab_plan::key_layout::MIX_FACTORS;
use planlab_plan::{Type, Value};

use super::cause::{Cause, over_cap, unsupported};
use super::json;
use super::variant::Variants;
use crate::vector::TextEncoder;
use crate::{Data, Vector};

const MOST_TEXT_BYTES: usize = 256 << 20;
/// Views that add up to more than this mostly point at the same few long strings.
const MOST_VIEWED_BYTES: u64 = 16 << 20;
const MOST_RECENT_VIEWS: usize = 1024;

pub(super) fn strings(array: &ArrayRef, ty: Type) -> Result<Data, Cause> {
    match array.data_type() {
        DataType::Struct(_) if ty == Type::Json => variants(array),
        _ if ty == Type::Json => checked_json(strings(array, Type::Text)?, array),
        DataType::Utf8View => viewed(array.as_string_view()),
        DataType::BinaryView => viewed(array.as_binary_view()),
        DataType::Utf8 => each(array, &|row| array.as_string::<i32>().value(row).as_bytes()),
        DataType::LargeUtf8 => each(array, &|row| array.as_string::<i64>().value(row).as_bytes()),
        DataType::Binary => each(array, &|row| array.as_binary::<i32>().value(row)),
        DataType::LargeBinary => each(array, &|row| array.as_binary::<i64>().value(row)),
        DataType::FixedSizeBinary(16) if ty == Type::Text => encode(array, |row, encoder| {
            encoder.push(uuid(array.as_fixed_size_binary().value(row)).as_bytes())
        }),
        DataType::FixedSizeBinary(_) => each(array, &|row| array.as_fixed_size_binary().value(row)),
        _ if ty.is_nested() => {
            let values = json::Nested::new(array, ty)?;
            encode(array, |row, encoder| {
                let mut text = String::new();
                values.write(&mut text, row, MOST_TEXT_BYTES);
                encoder.push(text.as_bytes());
            })
        }
        other => Err(unsupported(format!("values of the type {other}"))),
    }
}

fn variants(array: &ArrayRef) -> Result<Data, Cause> {
    let (variants, mut encoder) = (Variants::new(array.as_struct())?, TextEncoder::default());
    for row in 0..array.len() {
        match array.is_valid(row) {
            true => encoder.push(variants.text(row, MOST_TEXT_BYTES)?.as_bytes()),
            false => encoder.push_null(),
        }
        within_limit(encoder.memory())?;
    }
    Ok(encoder.finish())
}

fn checked_json(data: Data, array: &dyn Array) -> Result<Data, Cause> {
    if let Data::Text(codes, pool) = &data {
        let mut is_checked = vec![false; pool.len()];
        for (_, &code) in codes.iter().enumerate().filter(|(row, _)| array.is_valid(*row)) {
            if !std::mem::replace(&mut is_checked[code as usize], true) {
                Value::parse(&String::from_utf8_lossy(pool.get(code)), Type::Json)
                    .map_err(|error| format!("{error}; give the column the type VARCHAR"))?;
            }
        }
    }
    Ok(data)
}

fn viewed<T: ByteViewType>(array: &GenericByteViewArray<T>) -> Result<Data, Cause> {
    let bytes = |row| AsRef::<[u8]>::as_ref(array.value(row));
    if array.lengths().map(u64::from).sum::<u64>() <= MOST_VIEWED_BYTES {
        return Ok(by_recent_views(array, array.views(), bytes));
    }
    each_view_once(array, array.views(), &bytes)
}

/// The rows of a dictionary page repeat the views of its entries, so most get their code without a look at their text.
fn by_recent_views<'a>(array: &dyn Array, views: &[u128], bytes: impl Fn(usize) -> &'a [u8]) -> Data {
    let (mut encoder, nulls) = (TextEncoder::default(), array.nulls());
    // No view has all of its bits set, since that would be four gigabytes long.
    let mut recent = vec![(u128::MAX, 0); views.len().next_power_of_two().min(MOST_RECENT_VIEWS)];
    let last = recent.len() - 1;
    for (row, &view) in views.iter().enumerate() {
        let folded = (view as u64 ^ ((view >> 64) as u64).rotate_left(17)).wrapping_mul(MIX_FACTORS[0]);
        match &mut recent[(folded >> 48) as usize & last] {
            _ if nulls.is_some_and(|nulls| nulls.is_null(row)) => encoder.push_null(),
            (own, code) if *own == view => encoder.repeat(*code),
            other => {
                encoder.push(bytes(row));
                *other = (view, encoder.last_code());
            }
        }
    }
    encoder.finish()
}

fn each_view_once<'a>(
    array: &dyn Array,
    views: &[u128],
    bytes: &dyn Fn(usize) -> &'a [u8],
) -> Result<Data, Cause> {
    let (mut encoder, mut known, mut entries) = (TextEncoder::default(), BTreeMap::new(), Vec::new());
    for (row, view) in views.iter().enumerate() {
        let next = known.len() as u32;
        let entry = *known.entry(array.is_valid(row).then_some(*view)).or_insert(next);
        if entry == next {
            encoder.push(if array.is_valid(row) { bytes(row) } else { &[] });
            within_limit(encoder.memory())?;
        }
        entries.push(entry);
    }
    Ok(Vector::new(encoder.finish(), None).take(&entries).data().clone())
}

fn each<'a>(array: &dyn Array, bytes: &dyn Fn(usize) -> &'a [u8]) -> Result<Data, Cause> {
    encode(array, |row, encoder| encoder.push(bytes(row)))
}

fn encode(array: &dyn Array, push: impl Fn(usize, &mut TextEncoder)) -> Result<Data, Cause> {
    let mut encoder = TextEncoder::default();
    let nulls = array.nulls();
    for row in 0..array.len() {
        if nulls.is_some_and(|nulls| nulls.is_null(row)) {
            encoder.push_null()
        } else {
            push(row, &mut encoder)
        }
        within_limit(encoder.memory())?;
    }
    Ok(encoder.finish())
}

#[inline]
pub(super) fn within_limit(text_bytes: usize) -> Result<(), Cause> {
    match text_bytes {
        ..=MOST_TEXT_BYTES => Ok(()),
        _ => Err(over_cap("one batch of its text", MOST_TEXT_BYTES as u64)),
    }
}

pub(super) fn uuid(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(36);
    for (index, byte) in bytes.iter().enumerate() {
        text.extend(matches!(index, 4 | 6 | 8 | 10).then_some('-'));
        text.extend([byte >> 4, byte & 15].map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])));
    }
    text
}
