//! What the user should know of a Parquet table.

use std::sync::Arc;

use arrow_schema::FieldRef;
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use planlab_plan::Type;
use planlab_protocol::Remark;

use super::arrow_types::{arrow_remarks, some_of};
use super::cause::guarded;
use super::schema::{FileColumn, stored_leaves};
use super::{ParquetFile, Part};
use crate::choices::remark;

pub(super) fn of(file: &ParquetFile) -> Vec<Remark> {
    let stored = |column: usize| file.schemas.iter().filter_map(move |schema| schema[column].as_ref());
    // A column that was given another type is shown as the user asked.
    let as_written = (0..file.columns.len())
        .filter_map(|column| stored(column).find(|own| own.own_type() == Some(own.ty)));
    let fields: Vec<FieldRef> = as_written.map(|column| Arc::clone(&column.field)).collect();
    let mut remarks = arrow_remarks(&fields);
    let mut say = |applies: &dyn Fn(usize) -> bool, before: &str, after: &str| {
        let columns = (0..file.columns.len()).filter(|column| applies(*column));
        let names: Vec<&str> = columns.map(|column| file.columns[column].name.as_str()).collect();
        remarks.extend((!names.is_empty()).then(|| remark(format!("{before} {}{after}.", some_of(&names)))));
    };
    say(
        &|column| file.columns[column].partition.is_none() && stored(column).count() < file.schemas.len(),
        "Some files lack",
        ", and their rows have NULL there",
    );
    say(
        &|column| {
            let mut types = stored(column).filter_map(FileColumn::own_type);
            types.next().is_some_and(|first| types.any(|other| other != first))
        },
        "The files differ in the type of",
        ", so their values are converted",
    );
    let Some(first) = file.parts.first() else { return remarks };
    let leaf = |column: usize| {
        let own = file.schemas[first.schema][column].as_ref().filter(|own| !own.decoded.is_nested())?;
        first.metadata.file_metadata().schema_descr().columns().get(own.first_leaf)
    };
    say(
        &|column| leaf(column).is_some_and(|leaf| leaf.physical_type() == Physical::INT96),
        "The old INT96 timestamps of",
        " are shown as stored, to the microsecond. Spark and Hive store them in UTC",
    );
    say(
        &|column| {
            leaf(column)
                .is_some_and(|leaf| matches!(leaf.logical_type_ref(), Some(LogicalType::_Unknown { .. })))
        },
        "The type of",
        " is newer than planlab, so the values are shown as they are stored",
    );
    say(
        &|column| {
            leaf(column).is_some_and(|leaf| {
                let is_plain =
                    leaf.converted_type() == ConvertedType::NONE && leaf.logical_type_ref().is_none();
                is_plain
                    && leaf.physical_type() == Physical::BYTE_ARRAY
                    && file.columns[column].ty == Type::Blob
            })
        },
        "The file does not mark the bytes of",
        " as text. If they are, choose the type VARCHAR",
    );
    say(
        &|column| {
            ["__index_level_", "__null_dask_index__"]
                .iter()
                .any(|start| file.columns[column].name.starts_with(start))
        },
        "The index of the pandas data frame is in",
        "",
    );
    if guarded(|| Ok(stored_leaves(first.metadata.file_metadata()).is_some())) != Ok(true) {
        remarks
            .push(remark("The file's Arrow schema cannot be read, so any durations are shown as numbers."));
    }
    remarks.extend(unstored_index(first).map(|name| {
        remark(format!(
            "The pandas index {name} is a range of numbers that the file does not hold as a column."
        ))
    }));
    remarks
}

/// The name of a RangeIndex, of which pandas writes only the ends.
fn unstored_index(part: &Part) -> Option<&str> {
    let pandas =
        part.metadata.file_metadata().key_value_metadata()?.iter().find(|pair| pair.key == "pandas")?;
    pandas.value.as_ref()?.split_once(r#"{"kind": "range", "name": ""#)?.1.split('"').next()
}
