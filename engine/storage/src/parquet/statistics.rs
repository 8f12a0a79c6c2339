//! What a Parquet file says of a column's values, and how much of that can be trusted.

use arrow_schema::DataType;
use parquet::basic::{ColumnOrder, Type as Physical};
use parquet::data_type::AsBytes;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::statistics::Statistics;
use planlab_plan::{ColumnStats, Type, Value};

use super::Stored;
use super::convert::to_micros;
use super::schema::FileColumn;
use crate::stats::widen;
use crate::{Summary, ValueRange};

/// What a writer stated of a column chunk or a page.
struct Claims<'a> {
    min: Option<&'a [u8]>,
    max: Option<&'a [u8]>,
    max_is_exact: bool,
    /// In the old fields, everything was compared as if it were signed.
    is_deprecated: bool,
    rows: u64,
    nulls: Option<u64>,
    nans: Option<u64>,
}

/// For estimates.
pub(super) fn of_column(metadata: &ParquetMetaData, column: &FileColumn) -> ColumnStats {
    let groups = (0..metadata.num_row_groups()).filter(|&group| metadata.row_group(group).num_rows() > 0);
    let Some(chunks) = groups.map(|group| of_chunk(metadata, group, column)).collect::<Option<Vec<_>>>()
    else {
        return ColumnStats { nulls: column.not_null.then_some(0), ..ColumnStats::default() };
    };
    let mut stats = ColumnStats::default();
    for chunk in &chunks {
        let ValueRange { low, high } = stated_range(chunk, column);
        widen(&mut stats, low, high);
    }
    let nulls = chunks.iter().try_fold(0_u64, |total, chunk| total.checked_add(chunk.null_count_opt()?));
    stats.nulls = if column.not_null { Some(0) } else { nulls };
    stats.distinct = match chunks[..] {
        [only] => only.distinct_count_opt().filter(|distinct| *distinct > 0),
        _ => None,
    };
    stats
}

/// The chunk of a column whose values in the table are those that its statistics speak of.
pub(super) fn described_leaf(stored: Stored<'_>) -> Option<&ColumnChunkMetaData> {
    let column = stored.column;
    let is_plain = !column.is_converted && !column.decoded.is_nested() && !column.ty.holds_json();
    stored.leaves().first().filter(|_| is_plain)
}

pub(super) fn of_group(stored: Stored) -> Summary {
    let Some(stated) = described_leaf(stored).and_then(ColumnChunkMetaData::statistics) else {
        return Summary { may_be_null: !stored.column.not_null, ..Summary::unknown(stored.column.ty) };
    };
    let claims = Claims {
        min: stated.min_bytes_opt(),
        max: stated.max_bytes_opt(),
        max_is_exact: stated.max_is_exact(),
        is_deprecated: stated.is_min_max_deprecated(),
        rows: stored.rows(),
        nulls: stated.null_count_opt(),
        nans: stated.nan_count_opt(),
    };
    trusted(&claims, stated.physical_type(), stored)
}

pub(super) fn of_page(stored: Stored, index: &ColumnIndexMetaData, page: usize, rows: u64) -> Summary {
    fn bytes<'a, T: AsBytes>(min: Option<&'a T>, max: Option<&'a T>) -> [Option<&'a [u8]>; 2] {
        [min.map(T::as_bytes), max.map(T::as_bytes)]
    }
    use ColumnIndexMetaData as Index;
    let (physical, [min, max]) = match index {
        Index::BOOLEAN(index) => (Physical::BOOLEAN, bytes(index.min_value(page), index.max_value(page))),
        Index::INT32(index) => (Physical::INT32, bytes(index.min_value(page), index.max_value(page))),
        Index::INT64(index) => (Physical::INT64, bytes(index.min_value(page), index.max_value(page))),
        Index::FLOAT(index) => (Physical::FLOAT, bytes(index.min_value(page), index.max_value(page))),
        Index::DOUBLE(index) => (Physical::DOUBLE, bytes(index.min_value(page), index.max_value(page))),
        Index::INT96(_) => (Physical::INT96, [None, None]),
        Index::BYTE_ARRAY(index) => (Physical::BYTE_ARRAY, [index.min_value(page), index.max_value(page)]),
        Index::FIXED_LEN_BYTE_ARRAY(index) => {
            (Physical::FIXED_LEN_BYTE_ARRAY, [index.min_value(page), index.max_value(page)])
        }
    };
    // Some writers mark each page that has no bounds as all NULL, so only the count is believed.
    let count = |counts: Option<&Vec<i64>>| u64::try_from(*counts?.get(page)?).ok();
    let (nulls, nans) = (count(index.null_counts()), count(index.nan_counts()));
    trusted(
        &Claims { min, max, max_is_exact: false, is_deprecated: false, rows, nulls, nans },
        physical,
        stored,
    )
}

/// Leaves out whatever a writer may have got wrong.
fn trusted(claims: &Claims, physical: Physical, stored: Stored) -> Summary {
    let column = stored.column;
    let nulls = if column.not_null { Some(0) } else { claims.nulls.filter(|nulls| *nulls <= claims.rows) };
    let mut range = Some(ValueRange::default());
    if nulls == Some(claims.rows) && claims.min.is_none() {
        range = None;
    } else if is_in_our_order(claims, physical, stored) {
        let both = bounds(claims.min, claims.max, physical, column);
        // A writer that let a NaN into one bound has compared the other with it too.
        range = Some(both)
            .filter(|both| !column.ty.is_float() || both.low.is_some() == both.high.is_some())
            .or(range);
    }
    Summary {
        // NaN is the largest number, and writers leave it out of the bounds.
        may_be_nan: column.ty.is_float() && claims.nans != Some(0) && range.is_some(),
        may_be_null: nulls != Some(0),
        // A maximum that was cut short may or may not have been rounded up.
        high_is_prefix: !claims.max_is_exact && column.ty.is_pooled(),
        range,
        constant: None,
    }
}

fn is_in_our_order(claims: &Claims, physical: Physical, stored: Stored) -> bool {
    let (file, column) = (stored.part.metadata.file_metadata(), stored.column);
    let order = file.column_orders().and_then(|orders| orders.get(column.first_leaf));
    let is_by_type = matches!(order, Some(ColumnOrder::TYPE_DEFINED_ORDER(_))) && !claims.is_deprecated;
    match physical {
        _ if order == Some(&ColumnOrder::UNKNOWN) || column.ty == Type::Interval => false,
        Physical::BOOLEAN | Physical::FLOAT | Physical::DOUBLE => true,
        Physical::INT32 | Physical::INT64 => is_by_type || !column.decoded.is_unsigned_integer(),
        Physical::BYTE_ARRAY => is_by_type && matches!(column.ty, Type::Text | Type::Blob),
        // Until it took Arrow's name, parquet-cpp compared all bytes of a decimal as signed.
        Physical::FIXED_LEN_BYTE_ARRAY => {
            let width = stored.leaves().first().map(|leaf| leaf.column_descr().type_length() as usize);
            is_by_type
                && [claims.min, claims.max].iter().all(|bound| bound.map(<[u8]>::len) == width)
                && !file.created_by().is_some_and(|writer| writer.starts_with("parquet-cpp version"))
        }
        Physical::INT96 => false,
    }
}

/// The bytes by which a Bloom filter knows a value. None where several stored values give it.
pub(super) fn plain_bytes(value: &Value, physical: Physical, column: &FileColumn) -> Option<Vec<u8>> {
    let integer = match value {
        Value::Date(days) if column.decoded == DataType::Date32 => Some(i128::from(*days)),
        _ => value.as_exact().map(|(units, _)| units),
    };
    match physical {
        Physical::INT32 => Some((integer? as i32).to_le_bytes().into()),
        Physical::INT64 => Some((integer? as i64).to_le_bytes().into()),
        Physical::BYTE_ARRAY => value.as_bytes().map(<[u8]>::to_vec),
        _ => None,
    }
}

fn of_chunk<'a>(metadata: &'a ParquetMetaData, group: usize, column: &FileColumn) -> Option<&'a Statistics> {
    let chunk = metadata.row_group(group).columns().get(column.first_leaf)?;
    chunk.statistics().filter(|_| !column.decoded.is_nested())
}

pub(super) fn stated_range(chunk: &Statistics, column: &FileColumn) -> ValueRange {
    bounds(chunk.min_bytes_opt(), chunk.max_bytes_opt(), chunk.physical_type(), column)
}

fn bounds(min: Option<&[u8]>, max: Option<&[u8]>, physical: Physical, column: &FileColumn) -> ValueRange {
    let value = |bytes: Option<&[u8]>| decode(bytes?, physical, column);
    match (value(min), value(max)) {
        (Some(low), Some(high)) if low.compare(&high).is_gt() => ValueRange::default(),
        (low, high) => ValueRange { low, high },
    }
}

fn decode(bytes: &[u8], physical: Physical, column: &FileColumn) -> Option<Value> {
    let unsigned = column.decoded.is_unsigned_integer();
    let integer: i128 = match (physical, column.ty) {
        (Physical::FLOAT, Type::Real) => {
            return Some(f32::from_le_bytes(bytes.try_into().ok()?)).filter(|x| !x.is_nan()).map(Value::Real);
        }
        (Physical::DOUBLE, Type::Double) => {
            return Some(f64::from_le_bytes(bytes.try_into().ok()?))
                .filter(|x| !x.is_nan())
                .map(Value::Double);
        }
        (Physical::BYTE_ARRAY, Type::Text) => return str::from_utf8(bytes).ok().map(Value::text),
        (Physical::BYTE_ARRAY, Type::Blob) => return Some(Value::Blob(bytes.into())),
        (Physical::BOOLEAN, _) => (*bytes.first()?).into(),
        (Physical::INT32, _) if unsigned => u32::from_le_bytes(bytes.try_into().ok()?).into(),
        (Physical::INT64, _) if unsigned => u64::from_le_bytes(bytes.try_into().ok()?).into(),
        (Physical::INT32, _) => i32::from_le_bytes(bytes.try_into().ok()?).into(),
        (Physical::INT64, _) => i64::from_le_bytes(bytes.try_into().ok()?).into(),
        (_, Type::Decimal { .. }) if bytes.len() <= 16 => {
            let (first, rest) = bytes.split_first()?;
            rest.iter().fold(i128::from(*first as i8), |units, byte| units << 8 | i128::from(*byte))
        }
        _ => return None,
    };
    let held = match column.decoded {
        DataType::Time32(unit) | DataType::Time64(unit) | DataType::Timestamp(unit, _) => {
            to_micros(integer as i64, unit).into()
        }
        _ => integer,
    };
    Some(Value::from_held(held, column.ty))
}
