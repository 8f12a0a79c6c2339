//! A Parquet schema as SQL columns, each with its own plan for decoding.

use std::sync::Arc;

use arrow_schema::{DataType, Fields, TimeUnit};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::ParquetError;
use parquet::schema::types::{SchemaDescriptor, Type as SchemaNode, TypePtr};
use planlab_plan::Type;

use super::{Cause, corrupt, json};

/// A top-level field of the file.
pub(super) struct FileColumn {
    pub name: String,
    pub ty: Type,
    pub not_null: bool,
    /// What the decoder gives.
    pub decoded: DataType,
    pub levels: FieldLevels,
    /// Its first column chunk in each row group. A nested field has several.
    pub first_leaf: usize,
    pub leaves: usize,
}

pub(super) fn columns(schema: &SchemaDescriptor) -> Result<Vec<FileColumn>, Cause> {
    let mut columns: Vec<FileColumn> = Vec::new();
    for field in schema.root_schema().get_fields() {
        let first_leaf = columns.last().map_or(0, |last| last.first_leaf + last.leaves);
        columns.extend(column(field, first_leaf).map_err(corrupt)?);
    }
    if columns.is_empty() { Err("it has no columns".into()) } else { Ok(columns) }
}

/// None for a group without any leaf.
fn column(field: &TypePtr, first_leaf: usize) -> Result<Option<FileColumn>, ParquetError> {
    let info = field.get_basic_info();
    let is_interval = field.is_primitive() && info.converted_type() == ConvertedType::INTERVAL;
    let node = if is_interval { plain_interval(field)? } else { field.clone() };
    let root = SchemaNode::group_type_builder("schema").with_fields(vec![node]).build()?;
    let schema = SchemaDescriptor::new(Arc::new(root));
    let Some(natural) = parquet_to_arrow_schema(&schema, None)?.fields().first().cloned() else {
        return Ok(None);
    };
    let decoded = preferred(natural.data_type(), field);
    let hint = Fields::from(vec![natural.as_ref().clone().with_data_type(decoded.clone())]);
    let hint = (&decoded != natural.data_type()).then_some(&hint);
    let ty = match info.logical_type_ref() {
        _ if is_interval => Type::Interval,
        Some(LogicalType::Uuid) => Type::Text,
        _ if decoded.is_nested() => {
            json::nested_type(&natural, &|leaf| sql_type(leaf.data_type())).map_err(ParquetError::General)?
        }
        _ => sql_type(&decoded),
    };
    Ok(Some(FileColumn {
        name: field.name().to_owned(),
        ty,
        not_null: !natural.is_nullable() && decoded != DataType::Null,
        levels: parquet_to_arrow_field_levels(&schema, ProjectionMask::all(), hint)?,
        decoded,
        first_leaf,
        leaves: schema.num_columns(),
    }))
}

/// An interval as its twelve bytes, because the Arrow decoder would drop the months.
fn plain_interval(field: &SchemaNode) -> Result<TypePtr, ParquetError> {
    let bytes = SchemaNode::primitive_type_builder(field.name(), Physical::FIXED_LEN_BYTE_ARRAY);
    Ok(Arc::new(bytes.with_length(12).with_repetition(field.get_basic_info().repetition()).build()?))
}

/// The form that is cheapest to decode to, or that loses least.
fn preferred(natural: &DataType, field: &SchemaNode) -> DataType {
    match (natural, field.is_primitive().then(|| field.get_physical_type())) {
        (DataType::Utf8, _) => DataType::Utf8View,
        (DataType::Binary, _) => DataType::BinaryView,
        (DataType::Timestamp(..), Some(Physical::INT96)) => DataType::Timestamp(TimeUnit::Microsecond, None),
        (DataType::Decimal128(precision @ ..=18, scale), Some(Physical::INT32 | Physical::INT64)) => {
            DataType::Decimal64(*precision, *scale)
        }
        _ => natural.clone(),
    }
}

fn sql_type(decoded: &DataType) -> Type {
    match decoded {
        DataType::Null => Type::Integer,
        DataType::Boolean => Type::Boolean,
        DataType::Int8 => Type::TinyInt,
        DataType::Int16 | DataType::UInt8 => Type::SmallInt,
        DataType::Int32 | DataType::UInt16 => Type::Integer,
        DataType::Int64 | DataType::UInt32 => Type::BigInt,
        DataType::UInt64 => Type::HugeInt,
        DataType::Float16 | DataType::Float32 => Type::Real,
        DataType::Float64 | DataType::Decimal256(..) => Type::Double,
        DataType::Decimal64(precision, scale) | DataType::Decimal128(precision, scale) => {
            Type::Decimal { precision: *precision, scale: scale.unsigned_abs() }
        }
        DataType::Date32 => Type::Date,
        DataType::Time32(_) | DataType::Time64(_) => Type::Time,
        DataType::Timestamp(..) => Type::Timestamp,
        DataType::Binary | DataType::BinaryView | DataType::FixedSizeBinary(_) => Type::Blob,
        _ => Type::Text,
    }
}
