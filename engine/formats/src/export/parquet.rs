//! A Parquet file, whose row groups are handed over as they fill.

use std::sync::Arc;

use arrow_schema::SchemaRef;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter};
use parquet::basic::{Compression, ConvertedType, LogicalType};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::schema::types::{SchemaDescriptor, Type as SchemaNode, TypePtr};
use planlab_plan::{Error, Result, Shape, Type};
use planlab_storage::{Columns, PIECE_ROWS, Piece, Writer};

use super::arrays::{PARQUET_INTERVAL_BYTES, Target};

const GROUP_ROWS: usize = 4 * PIECE_ROWS;
/// A row group is held until it is full.
const GROUP_BYTES: usize = 32 << 20;

pub(super) struct ParquetWriter {
    file: ArrowWriter<Vec<u8>>,
    columns: Columns,
    schema: SchemaRef,
}

impl ParquetWriter {
    pub fn new(columns: Columns) -> Result<ParquetWriter> {
        let schema = Target::Parquet.schema(&columns)?;
        let plain = ArrowSchemaConverter::new().schema_root("schema").convert(&schema).map_err(failed)?;
        let mut leaves = columns.iter().flat_map(|(_, ty)| leaves(*ty));
        let root = annotated(&plain.root_schema_ptr(), &mut leaves).map_err(failed)?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(GROUP_ROWS))
            .set_max_row_group_bytes(Some(GROUP_BYTES));
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_parquet_schema(SchemaDescriptor::new(root))
            .with_skip_arrow_metadata(true);
        let file = ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options).map_err(failed)?;
        Ok(ParquetWriter { file, columns, schema })
    }
}

impl Writer for ParquetWriter {
    fn write(&mut self, piece: &Piece) -> Result<Vec<u8>> {
        self.file.write(&Target::Parquet.batch(piece, &self.columns, &self.schema)?).map_err(failed)?;
        Ok(std::mem::take(self.file.inner_mut()))
    }

    fn end_group(&mut self) -> Result<Vec<u8>> {
        self.file.flush().map_err(failed)?;
        Ok(std::mem::take(self.file.inner_mut()))
    }

    fn finish(&mut self) -> Result<Vec<u8>> {
        self.file.finish().map_err(failed)?;
        Ok(std::mem::take(self.file.inner_mut()))
    }
}

fn failed(cause: ParquetError) -> Error {
    Target::Parquet.failed(cause)
}

/// The flat types in a type, in the order of their column chunks.
fn leaves(ty: Type) -> Vec<Type> {
    match ty.shape() {
        None => vec![ty],
        Some(Shape::List(item)) => leaves(*item),
        Some(Shape::Map(key, value)) => [leaves(*key), leaves(*value)].concat(),
        Some(Shape::Struct(fields)) => fields.iter().flat_map(|field| leaves(field.ty)).collect(),
    }
}

/// The node with its intervals and its JSON marked as such, which their Arrow types do not tell.
fn annotated(node: &TypePtr, leaves: &mut dyn Iterator<Item = Type>) -> parquet::errors::Result<TypePtr> {
    if let SchemaNode::GroupType { basic_info, fields } = &**node {
        let fields =
            fields.iter().map(|field| annotated(field, leaves)).collect::<parquet::errors::Result<_>>()?;
        return Ok(Arc::new(SchemaNode::GroupType { basic_info: basic_info.clone(), fields }));
    }
    let leaf = SchemaNode::primitive_type_builder(node.name(), node.get_physical_type())
        .with_repetition(node.get_basic_info().repetition());
    let leaf = match leaves.next() {
        Some(Type::Interval) => {
            leaf.with_length(PARQUET_INTERVAL_BYTES).with_converted_type(ConvertedType::INTERVAL)
        }
        Some(Type::Json) => leaf.with_logical_type(Some(LogicalType::Json)),
        _ => return Ok(node.clone()),
    };
    Ok(Arc::new(leaf.build()?))
}
