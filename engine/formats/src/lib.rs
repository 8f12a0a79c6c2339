//! Readers for CSV, JSON, Arrow and Excel files, and writers for results.

mod arrow;
mod columns;
mod csv;
mod excel;
mod export;
mod json;
mod open;
mod read_ahead;
mod rows;
mod sniff;
mod stream;
mod task;
mod text;
mod text_dates;
mod typing;

use planlab_plan::Result;
use planlab_protocol::ExportFormat;
use planlab_storage::{Columns, Formats, ReadRequest, Reader, Writer, choices};

/// Every reader and writer of this crate.
pub struct AllFormats;

impl Formats for AllFormats {
    fn reader(&self, request: ReadRequest) -> Box<dyn Reader> {
        Box::new(open::AnyReader::new(request))
    }

    fn writer(&self, format: ExportFormat, columns: Columns) -> Result<Box<dyn Writer>> {
        export::writer(format, columns)
    }
}
