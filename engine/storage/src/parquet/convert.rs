//! From the Arrow arrays that the Parquet decoder gives to vectors.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, Float16Type};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{ArrowNativeType, ScalarBuffer};
use arrow_schema::{DataType, TimeUnit};
use planlab_plan::{Interval, Type, Value};

use super::{Cause, json};
use crate::vector::TextEncoder;
use crate::{Data, Vector};

const MOST_TEXT_BYTES: usize = 256 << 20;

/// `ty` is the type that the schema gave the array's column.
pub(super) fn to_vector(array: &ArrayRef, ty: Type) -> Result<Vector, Cause> {
    let data = match (array.data_type(), ty) {
        (DataType::Null, _) => return Ok(Vector::repeat(&Value::Null, ty, array.len())),
        (DataType::FixedSizeBinary(_), Type::Interval) => return Ok(intervals(array)),
        _ if ty.is_pooled() => strings(array, ty)?,
        (_, Type::Real | Type::Double) => Data::Float(floats(array)),
        _ => integers(array),
    };
    Ok(Vector::new(data, array.nulls().cloned()))
}

/// The slots of a primitive array, whatever they mean.
fn slots<T: ArrowNativeType>(array: &ArrayRef) -> ScalarBuffer<T> {
    let data = array.to_data();
    ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len())
}

fn mapped<T: ArrowNativeType, U: ArrowNativeType>(array: &ArrayRef, map: impl Fn(T) -> U) -> ScalarBuffer<U> {
    slots(array).iter().map(|&slot| map(slot)).collect::<Vec<U>>().into()
}

fn integers(array: &ArrayRef) -> Data {
    match *array.data_type() {
        DataType::Boolean => Data::from_truths(array.as_boolean().values().iter().map(i32::from).collect()),
        DataType::Int8 => Data::from_i32(mapped::<i8, _>(array, i32::from)),
        DataType::Int16 => Data::from_i32(mapped::<i16, _>(array, i32::from)),
        DataType::UInt8 => Data::from_i32(mapped::<u8, _>(array, i32::from)),
        DataType::UInt16 => Data::from_i32(mapped::<u16, _>(array, i32::from)),
        DataType::Int32 | DataType::Date32 => Data::from_i32(slots(array)),
        DataType::UInt32 => Data::from_i64(mapped::<u32, _>(array, i64::from)),
        DataType::UInt64 => Data::from_i128(mapped::<u64, _>(array, i128::from)),
        DataType::Decimal128(..) => Data::from_i128(slots(array)),
        DataType::Time32(unit) => Data::from_i64(mapped(array, |count: i32| to_micros(count.into(), unit))),
        DataType::Time64(unit) | DataType::Timestamp(unit, _) => {
            Data::from_i64(mapped(array, |count| to_micros(count, unit)))
        }
        _ => Data::from_i64(slots(array)),
    }
}

/// Rounds down, and stops at the ends of the range.
pub(super) fn to_micros(count: i64, unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => count.saturating_mul(1_000_000),
        TimeUnit::Millisecond => count.saturating_mul(1000),
        TimeUnit::Microsecond => count,
        TimeUnit::Nanosecond => count.div_euclid(1000),
    }
}

fn floats(array: &ArrayRef) -> ScalarBuffer<f64> {
    match *array.data_type() {
        DataType::Float16 => {
            array.as_primitive::<Float16Type>().values().iter().map(|x| x.to_f64()).collect()
        }
        DataType::Float32 => mapped::<f32, _>(array, f64::from),
        DataType::Decimal256(_, scale) => {
            let units = array.as_primitive::<Decimal256Type>().values().iter();
            units.map(|units| format!("{units}e-{scale}").parse().unwrap_or(f64::NAN)).collect()
        }
        _ => slots(array),
    }
}

fn intervals(array: &ArrayRef) -> Vector {
    let interval = |bytes: &[u8]| {
        let part = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        let micros = i64::from(part(2)) * 1000;
        Value::Interval(Interval { months: part(0) as i32, days: part(1) as i32, micros })
    };
    let values = array.as_fixed_size_binary().iter().map(|bytes| bytes.map_or(Value::Null, interval));
    Vector::from_values(&values.collect::<Vec<_>>(), Type::Interval)
}

fn strings(array: &ArrayRef, ty: Type) -> Result<Data, Cause> {
    match array.data_type() {
        DataType::Utf8View => {
            let texts = array.as_string_view();
            encode(array, |row, encoder| encoder.push(texts.value(row).as_bytes()))
        }
        DataType::BinaryView => {
            let blobs = array.as_binary_view();
            encode(array, |row, encoder| encoder.push(blobs.value(row)))
        }
        DataType::Utf8 => {
            encode(array, |row, encoder| encoder.push(array.as_string::<i32>().value(row).as_bytes()))
        }
        DataType::Binary => encode(array, |row, encoder| encoder.push(array.as_binary::<i32>().value(row))),
        DataType::FixedSizeBinary(_) if ty == Type::Text => encode(array, |row, encoder| {
            encoder.push(uuid(array.as_fixed_size_binary().value(row)).as_bytes())
        }),
        DataType::FixedSizeBinary(_) => {
            encode(array, |row, encoder| encoder.push(array.as_fixed_size_binary().value(row)))
        }
        _ if ty.is_nested() => {
            let values = json::Nested::new(array, ty)?;
            encode(array, |row, encoder| {
                let mut text = String::new();
                values.write(&mut text, row, MOST_TEXT_BYTES);
                encoder.push(text.as_bytes());
            })
        }
        other => Err(format!("values of type {other} are not supported inside a list, a struct or a map")),
    }
}

fn encode(array: &ArrayRef, push: impl Fn(usize, &mut TextEncoder)) -> Result<Data, Cause> {
    let mut encoder = TextEncoder::default();
    let nulls = array.nulls();
    for row in 0..array.len() {
        if nulls.is_some_and(|nulls| nulls.is_null(row)) {
            encoder.push_null()
        } else {
            push(row, &mut encoder)
        }
        if encoder.memory() > MOST_TEXT_BYTES {
            return Err(format!(
                "its values are too large, at over {} MB for {row} rows",
                MOST_TEXT_BYTES >> 20
            ));
        }
    }
    Ok(encoder.finish())
}

fn uuid(bytes: &[u8]) -> String {
    let spell =
        |(index, byte)| format!("{}{byte:02x}", if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" });
    bytes.iter().enumerate().map(spell).collect()
}
