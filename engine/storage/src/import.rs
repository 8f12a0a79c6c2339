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
pub struct Import(State);

enum State {
    /// Finding out which of a folder's files are still a part of its table.
    Log(Replay),
    Parquet(Opening),
    Other(Loading),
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
        match Import::is_parquet(&request) {
            true => Import::of_parquet(request),
            false => Import(State::Other(Loading::new(request, formats))),
        }
    }

    pub fn of_parquet(request: ReadRequest) -> Import {
        Import(match has_table_log(&request) {
            true => State::Log(Replay::new(request)),
            false => State::Parquet(Opening::new(request)),
        })
    }

    /// Works for a few milliseconds, and gives the table once it is complete.
    pub fn advance(&mut self) -> Result<Option<Table>> {
        match &mut self.0 {
            State::Log(replay) => {
                if let Some(request) = replay.advance()? {
                    self.0 = State::Parquet(Opening::new(request));
                }
                Ok(None)
            }
            State::Parquet(opening) => opening.advance(),
            State::Other(loading) => loading.advance(),
        }
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        match &self.0 {
            State::Log(_) => 0.0,
            State::Parquet(opening) => opening.fraction(),
            State::Other(loading) => loading.fraction(),
        }
    }

    /// All that is known so far. It may be asked for after an error.
    pub fn report(&self) -> ImportReport {
        match &self.0 {
            State::Log(_) => {
                ImportReport { choices: vec![Choice::format("parquet")], ..ImportReport::default() }
            }
            State::Parquet(opening) => opening.report(),
            State::Other(loading) => loading.report(),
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
