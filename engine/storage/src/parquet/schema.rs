//! A Parquet schema as SQL columns, each with its own plan for decoding.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type as SchemaNode, TypePtr};
use planlab_plan::Type;

use super::arrow_types::{self, EXTENSION_KEY, arrow_type, decimal_digits, has_nanoseconds, leaves};
use super::cause::{Cause, corrupt};
use super::convert::arrow_vector;
use crate::retype::retype;
use crate::{Vector, unique_names};

/// A top-level field of one file.
pub(super) struct FileColumn {
    /// Of the table's column.
    pub ty: Type,
    /// Whether its values change on their way into the table, so that statistics say nothing of them.
    pub is_converted: bool,
    pub not_null: bool,
    /// What the decoder gives, under a name that is unique in the file.
    pub field: FieldRef,
    pub decoded: DataType,
    pub levels: FieldLevels,
    /// Its first column chunk in each row group. A nested field has several.
    pub first_leaf: usize,
    pub leaves: usize,
    written_as: Type,
    /// What `decoded` is first made into.
    read_as: Type,
}

impl FileColumn {
    pub fn vector(&self, array: &ArrayRef) -> Result<Vector, Cause> {
        retype(&arrow_vector(array, self.read_as)?, self.read_as, self.ty)
    }

    /// None if it holds only NULLs, which suit any type.
    pub fn own_type(&self) -> Option<Type> {
        (self.decoded != DataType::Null).then_some(self.written_as)
    }

    /// Gives it the type of the table's column, if its values can be converted to that.
    pub fn convert_to(&mut self, ty: Type) -> bool {
        let own = self.own_type().unwrap_or(ty);
        self.read_as = match ty {
            Type::Text if own == Type::Json && !self.decoded.is_nested() => ty,
            Type::BigInt if has_nanoseconds(&self.decoded) => ty,
            _ if own != ty && own == Type::Double && decimal_digits(&self.decoded).is_some() => Type::Text,
            _ => own,
        };
        self.ty = ty;
        self.is_converted |= own != ty && !(own.is_integer() && ty.is_integer() && own.widens_to(ty));
        self.read_as.can_cast_to(ty)
    }
}

/// The text of a column is read as bytes if `wants_bytes` says so of its name.
pub(super) fn columns(
    file: &FileMetaData,
    wants_bytes: &dyn Fn(&str) -> bool,
) -> Result<Vec<FileColumn>, Cause> {
    let nodes = file.schema().get_fields();
    let names = unique_names(nodes.iter().map(|node| node.name().to_owned()).collect());
    let hints = stored_leaves(file).unwrap_or_default();
    let mut columns: Vec<FileColumn> = Vec::new();
    for (node, name) in nodes.iter().zip(names) {
        let first_leaf = columns.last().map_or(0, |last| last.first_leaf + last.leaves);
        let hints = hints.get(first_leaf..).unwrap_or_default();
        let column = column(node, &name, hints, wants_bytes(&name))?;
        columns.extend(column.map(|column| FileColumn { first_leaf, ..column }));
    }
    if columns.is_empty() { Err("it has no columns".into()) } else { Ok(columns) }
}

/// One column chunk's values as a column of their own, even if they are a leaf of a nested one.
pub(super) fn of_leaf(leaf: &ColumnDescriptor) -> Option<FileColumn> {
    let info = leaf.self_type().get_basic_info();
    let node = SchemaNode::primitive_type_builder(leaf.name(), leaf.physical_type())
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(info.logical_type_ref().cloned())
        .with_converted_type(info.converted_type())
        .with_length(leaf.type_length())
        .with_precision(leaf.type_precision())
        .with_scale(leaf.type_scale());
    column(&Arc::new(node.build().ok()?), leaf.name(), &[], false).ok()?
}

/// Each leaf by the schema that Arrow writers store. Empty if there is none, and None if it cannot be read.
pub(super) fn stored_leaves(file: &FileMetaData) -> Option<Vec<Field>> {
    if stored_schema(file).is_none() {
        return Some(Vec::new());
    }
    let schema = parquet_to_arrow_schema(file.schema_descr(), file.key_value_metadata()).ok()?;
    let fields: Vec<Field> = schema.fields().iter().flat_map(|field| leaves(field)).cloned().collect();
    (fields.len() == file.schema_descr().num_columns()).then_some(fields)
}

pub(super) fn stored_schema(file: &FileMetaData) -> Option<&String> {
    file.key_value_metadata()?.iter().find(|pair| pair.key == "ARROW:schema")?.value.as_ref()
}

/// None for a group without any leaf.
fn column(node: &TypePtr, name: &str, hints: &[Field], as_bytes: bool) -> Result<Option<FileColumn>, Cause> {
    let wrong = |error: ParquetError| corrupt(format!("{error}, in the column {name}"));
    let alone = |node| {
        let root = SchemaNode::group_type_builder("schema").with_fields(vec![node]).build();
        root.map(|root| SchemaDescriptor::new(Arc::new(root))).map_err(wrong)
    };
    let (written, schema) = (alone(node.clone())?, alone(decodable(node, as_bytes).map_err(wrong)?)?);
    let Some(natural) = parquet_to_arrow_schema(&schema, None).map_err(wrong)?.fields().first().cloned()
    else {
        return Ok(None);
    };
    let mut leaves = written.columns().iter().enumerate().map(|(index, leaf)| (&**leaf, hints.get(index)));
    let field = preferred(&natural, &mut leaves, has_variant(node));
    let hint = Fields::from(vec![field.clone()]);
    let (ty, decoded) = (
        arrow_type(&field).map_err(|cause| format!("in the column {name}, {cause}"))?,
        field.data_type().clone(),
    );
    let is_rounded = ty == Type::Double && decimal_digits(&decoded).is_some();
    Ok(Some(FileColumn {
        ty,
        written_as: ty,
        read_as: ty,
        is_converted: is_rounded || matches!(decoded, DataType::Duration(_) | DataType::Date64),
        not_null: !field.is_nullable() && decoded != DataType::Null,
        field: Arc::new(field.with_name(name)),
        decoded,
        levels: parquet_to_arrow_field_levels(&schema, ProjectionMask::all(), Some(&hint)).map_err(wrong)?,
        first_leaf: 0,
        leaves: schema.num_columns(),
    }))
}

/// The node without the annotations that the decoder would mishandle. It drops an interval's months,
/// does not check that an enum or JSON is UTF-8, and refuses most types that are newer than itself.
fn decodable(node: &TypePtr, as_bytes: bool) -> Result<TypePtr, ParquetError> {
    let (info, physical, length) = match &**node {
        SchemaNode::GroupType { basic_info, fields } => {
            let fields = fields.iter().map(|field| decodable(field, false)).collect::<Result<_, _>>()?;
            return Ok(Arc::new(SchemaNode::GroupType { basic_info: basic_info.clone(), fields }));
        }
        SchemaNode::PrimitiveType { basic_info, physical_type, type_length, .. } => {
            (basic_info, *physical_type, *type_length)
        }
    };
    if physical == Physical::FIXED_LEN_BYTE_ARRAY && length <= 0 {
        return Err(ParquetError::General("a column's values have no length".into()));
    }
    let logical = match (info.converted_type(), info.logical_type_ref()) {
        (ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::JSON, _) => {
            (!as_bytes).then_some(LogicalType::String)
        }
        (ConvertedType::INTERVAL, _) | (_, Some(LogicalType::_Unknown { .. })) => None,
        _ => return Ok(node.clone()),
    };
    let plain = SchemaNode::primitive_type_builder(node.name(), physical).with_length(length);
    Ok(Arc::new(plain.with_repetition(info.repetition()).with_logical_type(logical).build()?))
}

/// Each leaf as it was written, and as it is in the stored Arrow schema.
type Leaves<'a> = dyn Iterator<Item = (&'a ColumnDescriptor, Option<&'a Field>)> + 'a;

/// The field with each leaf in the form that is cheapest to decode to, or that loses least.
fn preferred(natural: &Field, leaves: &mut Leaves, has_variant: bool) -> Field {
    let data_type = match natural.data_type() {
        DataType::Struct(members) => {
            DataType::Struct(members.iter().map(|member| preferred(member, leaves, has_variant)).collect())
        }
        DataType::List(item) => DataType::List(Arc::new(preferred(item, leaves, has_variant))),
        DataType::Map(entry, sorted) => {
            DataType::Map(Arc::new(preferred(entry, leaves, has_variant)), *sorted)
        }
        _ => {
            return leaves
                .next()
                .map_or_else(|| natural.clone(), |(leaf, hint)| preferred_leaf(natural, leaf, hint));
        }
    };
    // The decoder drops the annotation, so a variant is known by the member that it must have.
    let is_variant = has_variant
        && matches!(&data_type, DataType::Struct(members) if members.find("metadata").is_some()
            && members.iter().all(|member| ["metadata", "value", "typed_value"].contains(&member.name().as_str())));
    let field = natural.clone().with_data_type(data_type);
    if is_variant { marked(field, arrow_types::VARIANT) } else { field }
}

fn has_variant(node: &TypePtr) -> bool {
    let is_variant = matches!(node.get_basic_info().logical_type_ref(), Some(LogicalType::Variant(_)));
    node.is_group() && (is_variant || node.get_fields().iter().any(has_variant))
}

fn preferred_leaf(natural: &Field, leaf: &ColumnDescriptor, hint: Option<&Field>) -> Field {
    let data_type = match (natural.data_type(), leaf.physical_type(), hint.map(Field::data_type)) {
        (DataType::Utf8, ..) => DataType::Utf8View,
        (DataType::Binary, ..) => DataType::BinaryView,
        // In nanoseconds it would reach only from the year 1677 to 2262.
        (DataType::Timestamp(..), Physical::INT96, _) => DataType::Timestamp(TimeUnit::Microsecond, None),
        (DataType::Decimal128(precision @ ..=18, scale), Physical::INT32 | Physical::INT64, _) => {
            DataType::Decimal64(*precision, *scale)
        }
        (
            DataType::Int64,
            _,
            Some(hint @ (DataType::Duration(_) | DataType::Timestamp(..) | DataType::Date64)),
        )
        | (DataType::Int32, _, Some(hint @ DataType::Time32(_))) => hint.clone(),
        (other, ..) => other.clone(),
    };
    let field = natural.clone().with_data_type(data_type);
    match (leaf.logical_type_ref(), leaf.converted_type()) {
        (Some(LogicalType::Uuid), _) => marked(field, arrow_types::UUID),
        (Some(LogicalType::Geometry(_) | LogicalType::Geography(_)), _) => {
            marked(field, arrow_types::GEOMETRY)
        }
        (_, ConvertedType::INTERVAL) => marked(field, arrow_types::INTERVAL),
        (_, ConvertedType::JSON) => marked(field, arrow_types::JSON),
        _ => match hint.and_then(Field::extension_type_name) {
            Some(extension) => marked(field, extension),
            None => field,
        },
    }
}

fn marked(mut field: Field, extension: &str) -> Field {
    field.metadata_mut().insert(EXTENSION_KEY.to_owned(), extension.to_owned());
    field
}
