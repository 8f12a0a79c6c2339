//! The readers and writers that the engine does not link. A browser loads them on first use.

use std::sync::Arc;
use std::task::Poll;

use planlab_plan::{Result, Type};
use planlab_protocol::{ExportFormat, ImportOptions, ImportReport};

use crate::{ByteSource, DataFile, Piece};

/// Reads every kind of file but Parquet, and writes results.
pub trait Formats {
    /// Must have given `Ready(Ok(()))` before each reader or writer is asked for.
    fn load(&self) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// Does no work yet, and cannot fail: [`Reader::advance`] does both.
    fn reader(&self, request: ReadRequest) -> Box<dyn Reader>;

    fn writer(&self, format: ExportFormat, columns: Columns) -> Result<Box<dyn Writer>>;
}

/// Names and types.
pub type Columns = Vec<(String, Type)>;

#[derive(Clone)]
pub struct ReadRequest {
    /// The file, or the folder of parts.
    pub name: String,
    /// At least one. Several are the parts of one table.
    pub files: Vec<DataFile>,
    pub options: ImportOptions,
    /// For a preview: the reader stops soon after this many rows, and takes the types from those.
    pub most_rows: Option<u64>,
    /// The reader fails with a `Limit` error rather than hold, or hand over, more than this.
    pub most_bytes: u64,
}

impl ReadRequest {
    /// All of one file, with nothing chosen.
    pub fn of_file(path: &str, bytes: Arc<dyn ByteSource>) -> ReadRequest {
        ReadRequest::of_files(path, vec![DataFile { path: path.to_owned(), bytes }])
    }

    pub fn of_files(name: &str, files: Vec<DataFile>) -> ReadRequest {
        ReadRequest {
            name: name.to_owned(),
            files,
            options: ImportOptions::new(),
            most_rows: None,
            most_bytes: u64::MAX,
        }
    }
}

/// Drop it to cancel.
pub trait Reader {
    /// Works for a few milliseconds. An error begins "cannot read NAME: ", and ends the reading.
    fn advance(&mut self) -> Result<Reading>;

    /// How much is done, from 0 to 1.
    fn fraction(&self) -> f64;

    /// All that is known so far. It may be asked for after an error.
    fn report(&self) -> ImportReport;
}

pub enum Reading {
    Working,
    /// Comes once, before any rows. The names are unique: see [`crate::unique_names`].
    Columns(Columns),
    /// Rows of the request's file at this position.
    Rows {
        file: usize,
        piece: Piece,
    },
    Done,
}

/// Each call gives the next bytes of the file, which may be none.
pub trait Writer {
    fn write(&mut self, piece: &Piece) -> Result<Vec<u8>>;

    /// Keeps the rows so far apart from the next, in a format that has row groups.
    fn end_group(&mut self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }

    fn finish(&mut self) -> Result<Vec<u8>>;
}
