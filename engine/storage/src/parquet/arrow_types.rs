//! The SQL type of an Arrow field, and what the user should know of it.

use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use planlab_plan::Type;
use planlab_plan::decimal::MAX_PRECISION;
use planlab_protocol::Remark;

use super::json::nested_type;
use crate::choices::{listed, remark};

pub(super) const EXTENSION_KEY: &str = "ARROW:extension:name";
pub(super) const UUID: &str = "arrow.uuid";
/// Parquet's twelve bytes of months, days and milliseconds.
pub(super) const INTERVAL: &str = "parquet.interval";
pub(super) const JSON: &str = "arrow.json";
pub(super) const GEOMETRY: &str = "geoarrow.wkb";
pub(super) const VARIANT: &str = "arrow.parquet.variant";

/// The error is to follow "cannot read FILE: ".
pub fn arrow_type(field: &Field) -> Result<Type, String> {
    match (field.extension_type_name(), field.data_type()) {
        (Some(VARIANT), DataType::Struct(_)) => Ok(Type::Json),
        (_, DataType::Dictionary(_, values)) => arrow_type(&field.clone().with_data_type((**values).clone())),
        (_, DataType::RunEndEncoded(_, values)) => arrow_type(values),
        _ => nested_type(field),
    }
}

pub(super) fn flat_type(field: &Field) -> Type {
    match (field.extension_type_name(), field.data_type()) {
        (Some(UUID), DataType::FixedSizeBinary(16)) => Type::Text,
        (Some(INTERVAL), DataType::FixedSizeBinary(12)) => Type::Interval,
        (Some(JSON), DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View) => Type::Json,
        (Some("arrow.bool8"), DataType::Int8) | (_, DataType::Boolean) => Type::Boolean,
        (_, data_type) => sql_type(data_type),
    }
}

fn sql_type(data_type: &DataType) -> Type {
    if let Some((precision, scale)) = decimal_digits(data_type) {
        // A negative scale stands for zeros before the point.
        let digits = precision.saturating_add(scale.min(0).unsigned_abs());
        let scale = scale.max(0).unsigned_abs();
        let precision = digits.max(scale).max(1);
        return if precision <= MAX_PRECISION { Type::Decimal { precision, scale } } else { Type::Double };
    }
    match data_type {
        DataType::Int8 => Type::TinyInt,
        DataType::Int16 | DataType::UInt8 => Type::SmallInt,
        DataType::Null | DataType::Int32 | DataType::UInt16 => Type::Integer,
        DataType::Int64 | DataType::UInt32 => Type::BigInt,
        DataType::UInt64 => Type::HugeInt,
        DataType::Float16 | DataType::Float32 => Type::Real,
        DataType::Float64 => Type::Double,
        DataType::Date32 | DataType::Date64 => Type::Date,
        DataType::Time32(_) | DataType::Time64(_) => Type::Time,
        DataType::Timestamp(..) => Type::Timestamp,
        DataType::Duration(_) | DataType::Interval(_) => Type::Interval,
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_) => {
            Type::Blob
        }
        _ => Type::Text,
    }
}

/// Without a dictionary or runs around it.
fn plain(data_type: &DataType) -> &DataType {
    match data_type {
        DataType::Dictionary(_, values) => plain(values),
        DataType::RunEndEncoded(_, values) => plain(values.data_type()),
        _ => data_type,
    }
}

/// The precision and the scale.
pub(super) fn decimal_digits(data_type: &DataType) -> Option<(u8, i8)> {
    match *data_type {
        DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale)
        | DataType::Decimal256(precision, scale) => Some((precision, scale)),
        _ => None,
    }
}

/// The field itself if it is flat, or the flat fields in it, in order.
pub(super) fn leaves(field: &Field) -> Vec<&Field> {
    match plain(field.data_type()) {
        DataType::Struct(members) => members.iter().flat_map(|member| leaves(member)).collect(),
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _)
        | DataType::Map(item, _) => leaves(item),
        _ => vec![field],
    }
}

/// Says which of these columns are not shown just as they were written.
pub fn arrow_remarks(columns: &[FieldRef]) -> Vec<Remark> {
    type Test = fn(&Field, &DataType) -> bool;
    let cases: [(Test, &str, &str); 5] = [
        (
            |_, ty| matches!(ty, DataType::Timestamp(_, Some(_))),
            "The times in",
            "have a zone, and are shown in UTC",
        ),
        (|_, ty| has_nanoseconds(ty), "Any nanoseconds in", "are cut to microseconds"),
        (
            |_, ty| decimal_digits(ty).is_some() && sql_type(ty) == Type::Double,
            "The decimals in",
            "may have over 38 digits, and are rounded to DOUBLE. The type VARCHAR keeps all digits",
        ),
        (|field, _| field.extension_type_name() == Some(GEOMETRY), "The shapes in", "are shown as WKB bytes"),
        (
            |field, _| field.extension_type_name() == Some("pandas.period"),
            "The pandas periods in",
            "are shown as the number of periods since 1970",
        ),
    ];
    let say = |(applies, before, after): (Test, &str, &str)| {
        let within =
            |column: &Field| leaves(column).into_iter().any(|field| applies(field, plain(field.data_type())));
        let names: Vec<&str> =
            columns.iter().filter(|column| within(column)).map(|column| column.name().as_str()).collect();
        (!names.is_empty()).then(|| remark(format!("{before} {} {after}.", some_of(&names))))
    };
    cases.into_iter().filter_map(say).collect()
}

/// The first few names, for a sentence.
pub(super) fn some_of(names: &[&str]) -> String {
    match names.split_at_checked(5) {
        Some((first, rest @ [_, _, ..])) => format!("{} and {} other columns", first.join(", "), rest.len()),
        _ => listed(names.iter().copied(), "and"),
    }
}

pub(super) fn has_nanoseconds(data_type: &DataType) -> bool {
    use TimeUnit::Nanosecond;
    matches!(
        data_type,
        DataType::Timestamp(Nanosecond, _) | DataType::Time64(Nanosecond) | DataType::Duration(Nanosecond)
    )
}
