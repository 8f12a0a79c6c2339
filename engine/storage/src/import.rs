//! Turning files into a table, a little at a time.

use std::fmt::Display;

use planlab_plan::{ColumnDef, ColumnStats, Error, Result};
use planlab_protocol::{FORMAT_OPTION, ImportReport};

use crate::naming::is_named_parquet;
use crate::{Draft, Formats, ReadRequest, Reader, Reading, Table, parquet, read_up_to};

/// Files that are being read. Drop it to cancel.
pub struct Import(State);

enum State {
    Parquet(ReadRequest),
    Other { reader: Box<dyn Reader>, table: Option<Draft> },
}

impl Import {
    /// Goes by the option, the name or the first bytes. For any other file, [`Formats::load`] must come first.
    pub fn is_parquet(request: &ReadRequest) -> bool {
        if let Some(format) = request.options.get(FORMAT_OPTION) {
            return format.eq_ignore_ascii_case("parquet");
        }
        request.files.first().is_some_and(|file| {
            let head = read_up_to(&*file.bytes, 0, 4096).unwrap_or_default();
            // A CSV file's first column may well be called PARENT.
            is_named_parquet(&file.path) || (is_marked(&head) && head.contains(&0))
        })
    }

    pub fn start(request: ReadRequest, formats: &dyn Formats) -> Import {
        Import(match Import::is_parquet(&request) {
            true => State::Parquet(request),
            false => State::Other { reader: formats.reader(request), table: None },
        })
    }

    /// Works for a few milliseconds, and gives the table once it is complete.
    pub fn advance(&mut self) -> Result<Option<Table>> {
        let (reader, table) = match &mut self.0 {
            State::Other { reader, table } => (reader, table),
            State::Parquet(ReadRequest { name, files, .. }) => {
                let bytes = files[0].bytes.clone();
                if bytes.size() == 0 {
                    return Err(unreadable(name, "it is empty"));
                }
                let head = read_up_to(&*bytes, 0, 4).map_err(|error| unreadable(name, error))?;
                return parquet::open(name, bytes, is_marked(&head)).map(Some);
            }
        };
        match (reader.advance()?, table.as_mut()) {
            (Reading::Working, _) => {}
            (Reading::Columns(columns), _) => {
                let define =
                    |(name, ty)| ColumnDef { name, ty, not_null: false, stats: ColumnStats::default() };
                *table = Some(Draft::new(columns.into_iter().map(define).collect()));
            }
            (Reading::Rows { piece, .. }, Some(table)) => table.load(piece.rows(), piece.vectors().to_vec()),
            (Reading::Done, Some(_)) => return Ok(table.take().map(Draft::finish)),
            (_, None) => return Err(Error::internal("a reader gave no columns")),
        }
        Ok(None)
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        match &self.0 {
            State::Parquet(_) => 0.0,
            State::Other { reader, .. } => reader.fraction(),
        }
    }

    /// All that is known so far. It may be asked for after an error.
    pub fn report(&self) -> ImportReport {
        match &self.0 {
            State::Parquet(_) => ImportReport::default(),
            State::Other { reader, .. } => reader.report(),
        }
    }
}

fn is_marked(head: &[u8]) -> bool {
    head.starts_with(b"PAR1") || head.starts_with(b"PARE")
}

pub fn unreadable(file_name: &str, cause: impl Display) -> Error {
    Error::data(format!("cannot read {file_name}: {cause}"))
}
