//! Turning files into a table, a little at a time.

use std::fmt::Display;

use planlab_plan::{Error, Result};
use planlab_protocol::{Choice, FORMAT_OPTION, ImportReport};

use crate::loading::Loading;
use crate::naming::is_named_parquet;
use crate::parquet::Opening;
use crate::table_log::{Replay, has_table_log};
use crate::{Formats, ReadRequest, Table, read_up_to};

/// Files that are being read. Drop it to cancel.
pub struct Import(Box<dyn Importer>);

/// [`Import`] says what each method does.
pub(crate) trait Importer {
    fn advance(&mut self) -> Result<Option<Table>>;

    fn fraction(&self) -> f64;

    fn report(&self) -> ImportReport;
}

enum ParquetImport {
    /// Finding out which of a folder's files are still a part of its table.
    Log(Replay),
    Files(Opening),
}

impl Import {
    /// Goes by the option, the name or the first bytes. For any other file, [`Formats::load`] must come first.
    pub fn is_parquet(request: &ReadRequest) -> bool {
        if has_table_log(request) {
            return true;
        } else if let Some(format) = request.options.get(FORMAT_OPTION) {
            return format.eq_ignore_ascii_case("parquet");
        }
        request.files.first().is_some_and(|file| {
            let head = || read_up_to(&*file.bytes, 0, 4096).unwrap_or_default();
            is_named_parquet(&file.path) || is_marked(&head())
        })
    }

    pub fn start(request: ReadRequest, formats: &dyn Formats) -> Import {
        if Import::is_parquet(&request) {
            Import::of_parquet(request)
        } else {
            Import::of_other(request, formats)
        }
    }

    /// The only way into the Parquet reader.
    pub fn of_parquet(request: ReadRequest) -> Import {
        Import(Box::new(match has_table_log(&request) {
            true => ParquetImport::Log(Replay::new(request)),
            false => ParquetImport::Files(Opening::new(request)),
        }))
    }

    pub fn of_other(request: ReadRequest, formats: &dyn Formats) -> Import {
        Import(Box::new(Loading::new(request, formats)))
    }

    /// Works for a few milliseconds, and gives the table once it is complete.
    pub fn advance(&mut self) -> Result<Option<Table>> {
        self.0.advance()
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        self.0.fraction()
    }

    /// All that is known so far. It may be asked for after an error.
    pub fn report(&self) -> ImportReport {
        self.0.report()
    }
}

impl Importer for ParquetImport {
    fn advance(&mut self) -> Result<Option<Table>> {
        match self {
            ParquetImport::Log(replay) => {
                if let Some(request) = replay.advance()? {
                    *self = ParquetImport::Files(Opening::new(request));
                }
                Ok(None)
            }
            ParquetImport::Files(opening) => opening.advance(),
        }
    }

    fn fraction(&self) -> f64 {
        match self {
            ParquetImport::Log(_) => 0.0,
            ParquetImport::Files(opening) => opening.fraction(),
        }
    }

    fn report(&self) -> ImportReport {
        match self {
            ParquetImport::Log(_) => {
                ImportReport { choices: vec![Choice::format("parquet")], ..ImportReport::default() }
            }
            ParquetImport::Files(opening) => opening.report(),
        }
    }
}

/// A CSV file's first column may well be called PARENT, but text has no control characters.
fn is_marked(head: &[u8]) -> bool {
    (head.starts_with(b"PAR1") || head.starts_with(b"PARE")) && head.iter().any(|byte| *byte < b'\t')
}

pub fn unreadable(file_name: &str, cause: impl Display) -> Error {
    Error::data(format!("cannot read {file_name}: {cause}"))
}
