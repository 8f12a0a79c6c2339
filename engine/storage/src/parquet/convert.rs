//! From Arrow arrays, as the Parquet decoder gives them or an Arrow file holds them, to vectors.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, Float16Type};
use arrow_array::{Array, ArrayRef, make_array};
use arrow_buffer::{ArrowNativeType, IntervalDayTime, IntervalMonthDayNano, NullBuffer, ScalarBuffer};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::{Interval, Type, Value};

use super::arrow_types::decimal_digits;
use super::cause::{Cause, corrupt, unsupported};
use super::strings::strings;
use crate::{Data, Vector};

/// `ty` is what [`super::arrow_type`] gave for the array's field. A timestamp can also be had as a BIGINT in
/// its own unit, and a decimal as text. The error is to follow "cannot read FILE: ".
pub fn arrow_vector(array: &ArrayRef, ty: Type) -> Result<Vector, String> {
    let data = match (array.data_type(), ty) {
        (DataType::Null, _) => return Ok(Vector::repeat(&Value::Null, ty, array.len())),
        (DataType::Dictionary(..), _) => return from_dictionary(array, ty),
        (DataType::RunEndEncoded(..), _) => return from_runs(array, ty),
        (other, _) if decimal_digits(other).is_some() => return decimals(array, ty),
        (_, Type::Interval) => return intervals(array),
        _ if ty.is_pooled() => strings(array, ty)?,
        (DataType::Float16, _) => {
            Data::Float(array.as_primitive::<Float16Type>().values().iter().map(|x| x.to_f64()).collect())
        }
        (DataType::Float32, _) => Data::Float(mapped::<f32, _>(array, f64::from)),
        (DataType::Float64, _) => Data::Float(slots(array)),
        _ => integers(array, ty),
    };
    Ok(Vector::new(data, array.nulls().cloned()))
}

/// The slots of a primitive array, whatever they mean.
fn slots<T: ArrowNativeType>(array: &dyn Array) -> ScalarBuffer<T> {
    let data = array.to_data();
    ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len())
}

fn mapped<T: ArrowNativeType, U: ArrowNativeType>(
    array: &dyn Array,
    map: impl Fn(T) -> U,
) -> ScalarBuffer<U> {
    slots(array).iter().map(|&slot| map(slot)).collect::<Vec<U>>().into()
}

fn integers(array: &dyn Array, ty: Type) -> Data {
    match *array.data_type() {
        DataType::Boolean => Data::from_truths(array.as_boolean().values().iter().map(i32::from).collect()),
        DataType::Int8 if ty == Type::Boolean => Data::from_i32(mapped(array, |byte: i8| (byte != 0).into())),
        DataType::Int8 => Data::from_i32(mapped::<i8, _>(array, i32::from)),
        DataType::Int16 => Data::from_i32(mapped::<i16, _>(array, i32::from)),
        DataType::UInt8 => Data::from_i32(mapped::<u8, _>(array, i32::from)),
        DataType::UInt16 => Data::from_i32(mapped::<u16, _>(array, i32::from)),
        DataType::Int32 | DataType::Date32 | DataType::Decimal32(..) => Data::from_i32(slots(array)),
        DataType::UInt32 => Data::from_i64(mapped::<u32, _>(array, i64::from)),
        DataType::UInt64 => Data::from_i128(mapped::<u64, _>(array, i128::from)),
        DataType::Decimal128(..) => Data::from_i128(slots(array)),
        DataType::Date64 => Data::from_i32(mapped(array, |millis| {
            to_micros(millis, TimeUnit::Millisecond).div_euclid(MICROS_PER_DAY) as i32
        })),
        DataType::Time32(unit) => Data::from_i64(mapped(array, |count: i32| to_micros(count.into(), unit))),
        DataType::Time64(unit) | DataType::Timestamp(unit, _) if ty != Type::BigInt => {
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

fn decimals(array: &ArrayRef, ty: Type) -> Result<Vector, Cause> {
    let scale = decimal_digits(array.data_type()).map_or(0, |(_, scale)| scale);
    let wide = array.as_primitive_opt::<Decimal256Type>();
    let narrow = wide.is_none().then(|| Vector::new(integers(array, ty), array.nulls().cloned()));
    let units = |row| match (&narrow, wide) {
        (Some(narrow), _) => narrow.integer(row).to_string(),
        (_, wide) => wide.map_or_else(String::new, |wide| wide.value(row).to_string()),
    };
    match &narrow {
        Some(narrow) if ty.is_decimal() && scale >= 0 => Ok(narrow.clone()),
        _ => by_row(array, ty, &|row| {
            Value::parse(&with_point(&units(row), scale), ty).map_err(|error| corrupt(error.message))
        }),
    }
}

/// The digits of `units` divided by ten to the power of `scale`.
fn with_point(units: &str, scale: i8) -> String {
    let places = usize::from(scale.unsigned_abs());
    if scale <= 0 {
        return format!("{units}{}", "0".repeat(places));
    }
    let (sign, digits) = units.split_at(units.starts_with('-').into());
    let digits = format!("{digits:0>0$}", places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{sign}{whole}.{fraction}")
}

fn intervals(array: &ArrayRef) -> Result<Vector, Cause> {
    let of = |interval: &dyn Fn(usize) -> (i32, i32, i64)| {
        by_row(array, Type::Interval, &|row| {
            let (months, days, micros) = interval(row);
            Ok(Value::Interval(Interval { months, days, micros }))
        })
    };
    match *array.data_type() {
        DataType::FixedSizeBinary(12) => of(&|row| {
            let parts = array.as_fixed_size_binary().value(row).as_chunks().0;
            let part = |index: usize| u32::from_le_bytes(parts[index]);
            (part(0) as i32, part(1) as i32, i64::from(part(2)) * 1000)
        }),
        DataType::Duration(unit) => {
            let micros = mapped(array, |count| to_micros(count, unit));
            of(&|row| (0, (micros[row] / MICROS_PER_DAY) as i32, micros[row] % MICROS_PER_DAY))
        }
        DataType::Interval(IntervalUnit::YearMonth) => {
            let months = slots::<i32>(array);
            of(&|row| (months[row], 0, 0))
        }
        DataType::Interval(IntervalUnit::DayTime) => {
            let spans = slots::<IntervalDayTime>(array);
            of(&|row| (0, spans[row].days, i64::from(spans[row].milliseconds) * 1000))
        }
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            let spans = slots::<IntervalMonthDayNano>(array);
            of(&|row| (spans[row].months, spans[row].days, spans[row].nanoseconds / 1000))
        }
        ref other => Err(unsupported(format!("intervals of the type {other}"))),
    }
}

fn by_row(
    array: &ArrayRef,
    ty: Type,
    value: &dyn Fn(usize) -> Result<Value, Cause>,
) -> Result<Vector, Cause> {
    let values = (0..array.len()).map(|row| if array.is_null(row) { Ok(Value::Null) } else { value(row) });
    Ok(Vector::from_values(&values.collect::<Result<Vec<_>, _>>()?, ty))
}

fn from_dictionary(array: &ArrayRef, ty: Type) -> Result<Vector, Cause> {
    let dictionary = array.as_any_dictionary();
    let keys = Vector::new(integers(dictionary.keys(), Type::BigInt), None);
    let entries = (0..array.len()).map(|row| if array.is_null(row) { 0 } else { keys.integer(row) as u32 });
    let picked = pick(dictionary.values(), entries.collect(), ty)?;
    Ok(Vector::new(picked.data().clone(), NullBuffer::union(picked.nulls(), array.nulls())))
}

fn from_runs(array: &ArrayRef, ty: Type) -> Result<Vector, Cause> {
    let data = array.to_data();
    let [ends, values] = [0, 1].map(|child| make_array(data.child_data()[child].clone()));
    let ends = Vector::new(integers(&ends, Type::BigInt), None);
    let mut run = 0;
    let run_of = |row: usize| {
        while run < ends.len() && ends.integer(run) <= row as i128 {
            run += 1;
        }
        run as u32
    };
    pick(&values, (data.offset()..data.offset() + data.len()).map(run_of).collect(), ty)
}

/// Converts only the stretch of `values` that the entries point into.
fn pick(values: &ArrayRef, mut entries: Vec<u32>, ty: Type) -> Result<Vector, Cause> {
    let (Some(&first), Some(&last), false) = (entries.iter().min(), entries.iter().max(), values.is_empty())
    else {
        return Ok(Vector::repeat(&Value::Null, ty, entries.len()));
    };
    if last as usize >= values.len() {
        return Err(corrupt("a row points outside its dictionary"));
    }
    entries.iter_mut().for_each(|entry| *entry -= first);
    Ok(arrow_vector(&values.slice(first as usize, (last - first) as usize + 1), ty)?.take(&entries))
}
