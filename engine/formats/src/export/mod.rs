//! The writers of results.

mod arrays;
mod arrow;
mod csv;
mod json;
mod markdown;
mod parquet;
mod text;

use planlab_plan::Result;
use planlab_protocol::ExportFormat;
use planlab_storage::{Columns, Writer, unique_names};

use self::arrow::ArrowWriter;
use self::csv::Csv;
use self::json::Json;
use self::markdown::Markdown;
use self::parquet::ParquetWriter;
use self::text::TextWriter;

pub(crate) fn writer(format: ExportFormat, columns: Columns) -> Result<Box<dyn Writer>> {
    Ok(match format {
        ExportFormat::Csv => Box::new(TextWriter::new(Csv::Exact, columns)),
        ExportFormat::SpreadsheetCsv => Box::new(TextWriter::new(Csv::ForSpreadsheets, columns)),
        ExportFormat::Markdown => Box::new(TextWriter::new(Markdown, columns)),
        ExportFormat::Json => Box::new(TextWriter::new(Json::default(), named_apart(columns))),
        ExportFormat::Parquet => Box::new(ParquetWriter::new(named_apart(columns))?),
        ExportFormat::Arrow => Box::new(ArrowWriter::new(named_apart(columns))?),
    })
}

/// Programs that find columns by name would lose one of two with the same name.
fn named_apart(columns: Columns) -> Columns {
    let (names, types): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    unique_names(names).into_iter().zip(types).collect()
}
