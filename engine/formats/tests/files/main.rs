//! Files of every kind, good and bad, read through the public interface.

mod arrow_files;
mod csv_doubts;
mod csv_files;
mod csv_fuzz;
mod csv_types;
mod excel_files;
mod exports;
mod fuzz;
mod json_files;
mod parquet_files;
mod parquet_folders;
mod parquet_refusals;
mod parquet_tools;
mod parquet_types;
mod reading;
mod sniffing;
mod workbooks;

use std::sync::Arc;

use planlab_formats::AllFormats;
use planlab_plan::{ErrorKind, Result, Value};
use planlab_storage::{ByteSource, Import, ReadRequest, Table};

fn import(name: &str, bytes: impl ByteSource + 'static) -> Result<Table> {
    let mut import = Import::start(ReadRequest::of_file(name, Arc::new(bytes)), &AllFormats);
    loop {
        let before = import.fraction();
        if let Some(table) = import.advance()? {
            return Ok(table);
        }
        assert!((before..=1.0).contains(&import.fraction()));
    }
}

fn column(table: &Table, column: usize) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for (group, shape) in table.row_groups().iter().enumerate() {
        let mut reader = table.reader(group, column);
        for piece in 0..shape.pieces() {
            let mut vector = reader.ready(piece);
            while vector.is_none() {
                vector = reader.decode_towards(piece)?;
            }
            let vector = vector.unwrap();
            values.extend((0..vector.len()).map(|row| vector.value(row, table.columns()[column].ty)));
        }
    }
    Ok(values)
}

/// Each column as `name TYPE: value | value`.
fn describe(table: &Table) -> Vec<String> {
    let line = |(position, def): (usize, &planlab_plan::ColumnDef)| {
        let values: Vec<String> = column(table, position).unwrap().iter().map(Value::to_string).collect();
        format!("{} {}: {}", def.name, def.ty, values.join(" | "))
    };
    table.columns().iter().enumerate().map(line).collect()
}

#[track_caller]
fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    let error = import(name, bytes.into()).map(|table| table.rows()).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Data);
    error.message.strip_prefix(&format!("cannot read {name}: ")).unwrap().to_owned()
}
