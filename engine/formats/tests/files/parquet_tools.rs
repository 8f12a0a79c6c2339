//! Writing Parquet files, and opening them with options.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::{
    ColumnChunkMetaData, ColumnChunkMetaDataBuilder, ParquetMetaDataReader, ParquetMetaDataWriter,
};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use planlab_formats::AllFormats;
use planlab_plan::{Result, Value};
use planlab_protocol::ImportReport;
use planlab_storage::{Import, ReadRequest, Table};

use crate::column;
use crate::reading::Outcome;

pub fn write(columns: Vec<(&str, ArrayRef)>, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let field = |(name, values): (_, ArrayRef)| (name, values.clone(), values.logical_null_count() > 0);
    let batch = RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(field)).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn array(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

pub fn numbers_and_names(rows: i64, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let names = StringArray::from_iter((0..rows).map(|n| (n % 5 != 0).then(|| format!("name {}", n % 3000))));
    write(vec![("n", array(Int64Array::from_iter_values(0..rows))), ("name", array(names))], properties)
}

pub fn plain(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    write(columns, WriterProperties::builder())
}

/// The same pages under a footer that says other things of each column chunk.
pub fn with_chunks(
    file: &[u8],
    change: impl Fn(ColumnChunkMetaData) -> ColumnChunkMetaDataBuilder,
) -> Vec<u8> {
    let start = footer_start(file);
    let mut metadata =
        ParquetMetaDataReader::decode_metadata(&file[start..file.len() - 8]).unwrap().into_builder();
    let mut groups = metadata.take_row_groups();
    for chunk in groups.iter_mut().flat_map(|group| group.columns_mut()) {
        *chunk = change(chunk.clone()).build().unwrap();
    }
    let mut bytes = file[..start].to_vec();
    ParquetMetaDataWriter::new(&mut bytes, &metadata.set_row_groups(groups).build()).finish().unwrap();
    bytes
}

pub fn footer_start(file: &[u8]) -> usize {
    file.len() - 8 - u32::from_le_bytes(*file[file.len() - 8..].first_chunk().unwrap()) as usize
}

pub fn open(request: ReadRequest) -> (Result<Table>, ImportReport) {
    let mut import = Import::start(request, &AllFormats);
    loop {
        if let Some(table) = import.advance().transpose() {
            return (table, import.report());
        }
    }
}

/// Loads twice: the choices of the first time, given as options, must make the same table.
pub fn load(request: ReadRequest) -> Outcome {
    let (table, report) = open(request.clone());
    let columns = table.and_then(|table| lines(&table));
    if columns.is_ok() {
        let (again, _) = open(ReadRequest { options: report.as_options(), ..request });
        assert_eq!(again.and_then(|table| lines(&table)), columns);
    }
    Outcome { columns, report }
}

fn lines(table: &Table) -> Result<Vec<String>> {
    let line = |(position, def): (usize, &planlab_plan::ColumnDef)| {
        let values: Vec<String> = column(table, position)?.iter().map(Value::to_string).collect();
        Ok(format!("{} {}: {}", def.name, def.ty, values.join(" | ")))
    };
    table.columns().iter().enumerate().map(line).collect()
}
