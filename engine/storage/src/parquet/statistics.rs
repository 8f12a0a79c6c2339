//! What a Parquet footer says of a column's values.

use arrow_schema::DataType;
use parquet::basic::ColumnOrder;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::statistics::Statistics;
use planlab_plan::{ColumnStats, Type, Value};

use super::convert::to_micros;
use super::schema::FileColumn;
use crate::ValueRange;
use crate::stats::widen;
use crate::vector::integer_value;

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

/// For skipping a row group, so it leaves out whatever a writer may have got wrong.
pub(super) fn certain_range(metadata: &ParquetMetaData, group: usize, column: &FileColumn) -> ValueRange {
    let Some(chunk) = of_chunk(metadata, group, column) else { return ValueRange::default() };
    let order = metadata.file_metadata().column_order(column.first_leaf);
    let ordered = matches!(order, ColumnOrder::TYPE_DEFINED_ORDER(_)) && !chunk.is_min_max_deprecated();
    let stated = stated_range(chunk, column);
    match chunk {
        // NaN is the largest number, and writers leave it out of the maximum.
        Statistics::Float(_) | Statistics::Double(_) if order != ColumnOrder::UNKNOWN => {
            ValueRange { high: None, ..stated }
        }
        Statistics::Int32(_) | Statistics::Int64(_) if ordered || !column.decoded.is_unsigned_integer() => {
            stated
        }
        // A maximum that was cut short may or may not have been rounded up.
        Statistics::ByteArray(_) if ordered && matches!(column.ty, Type::Text | Type::Blob) => {
            let high = stated.high.filter(|_| chunk.max_is_exact());
            ValueRange { high, ..stated }
        }
        _ => ValueRange::default(),
    }
}

fn of_chunk<'a>(metadata: &'a ParquetMetaData, group: usize, column: &FileColumn) -> Option<&'a Statistics> {
    let chunk = metadata.row_group(group).columns().get(column.first_leaf)?;
    chunk.statistics().filter(|_| !column.decoded.is_nested())
}

pub(super) fn stated_range(chunk: &Statistics, column: &FileColumn) -> ValueRange {
    let value = |bytes: Option<&[u8]>| decode(bytes?, chunk, column);
    match (value(chunk.min_bytes_opt()), value(chunk.max_bytes_opt())) {
        (Some(low), Some(high)) if low.compare(&high).is_gt() => ValueRange::default(),
        (low, high) => ValueRange { low, high },
    }
}

fn decode(bytes: &[u8], chunk: &Statistics, column: &FileColumn) -> Option<Value> {
    let unsigned = column.decoded.is_unsigned_integer();
    let integer: i128 = match (chunk, column.ty) {
        (Statistics::Float(_), Type::Real) => {
            return Some(f32::from_le_bytes(bytes.try_into().ok()?)).filter(|x| !x.is_nan()).map(Value::Real);
        }
        (Statistics::Double(_), Type::Double) => {
            return Some(f64::from_le_bytes(bytes.try_into().ok()?))
                .filter(|x| !x.is_nan())
                .map(Value::Double);
        }
        (Statistics::ByteArray(_), Type::Text) => return str::from_utf8(bytes).ok().map(Value::text),
        (Statistics::ByteArray(_), Type::Blob) => return Some(Value::Blob(bytes.into())),
        (Statistics::Boolean(_), _) => (*bytes.first()?).into(),
        (Statistics::Int32(_), _) if unsigned => u32::from_le_bytes(bytes.try_into().ok()?).into(),
        (Statistics::Int64(_), _) if unsigned => u64::from_le_bytes(bytes.try_into().ok()?).into(),
        (Statistics::Int32(_), _) => i32::from_le_bytes(bytes.try_into().ok()?).into(),
        (Statistics::Int64(_), _) => i64::from_le_bytes(bytes.try_into().ok()?).into(),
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
    Some(integer_value(held, column.ty))
}
