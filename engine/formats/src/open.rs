//! Choosing the reader for a file, and what is common to the reports and errors of all readers.

use planlab_plan::{Error, Result};
use planlab_protocol::{Choice, FORMAT_OPTION, ImportReport};
use planlab_storage::{ReadRequest, Reader, Reading, unreadable};

use crate::choices::{listed, remark};
use crate::sniff::{Format, sniff};
use crate::stream::ByteStream;
use crate::task::Task;
use crate::{arrow, csv, excel, json};

/// As much of a file as is looked at to tell its format.
const HEAD_BYTES: usize = 16 << 10;

pub(crate) struct AnyReader {
    request: ReadRequest,
    format: Format,
    /// Whether a file that is named as a workbook holds text.
    is_misnamed: bool,
    chosen: Option<Box<dyn Reader>>,
}

impl AnyReader {
    pub fn new(request: ReadRequest) -> AnyReader {
        AnyReader { format: Format::of_name(&request.name), request, is_misnamed: false, chosen: None }
    }

    fn choose(&mut self) -> Result<Reading> {
        let given = self.request.options.get(FORMAT_OPTION).map(|name| format_named(name)).transpose()?;
        self.format = given.unwrap_or(self.format);
        // A job that writes a table in parts may leave some of them empty.
        let first = self.request.files.iter().find(|file| file.bytes.size() > 0).ok_or_else(empty)?;
        let head = ByteStream::head(first, HEAD_BYTES).map_err(|error| in_file(&first.path, error))?;
        if head.is_empty() && self.request.files.len() == 1 {
            return Err(empty());
        }
        if given.is_none() {
            self.format = sniff(&first.path, &head)?;
            self.is_misnamed = self.format == Format::Csv && Format::of_name(&first.path) == Format::Excel;
        }
        let request = self.request.clone();
        self.chosen = Some(match self.format {
            Format::Csv => Box::new(Task::new(request, csv::read)),
            Format::Json => Box::new(Task::new(request, json::read)),
            Format::Arrow => Box::new(Task::new(request, arrow::read)),
            Format::Excel => Box::new(Task::new(request, excel::read)),
        });
        Ok(Reading::Working)
    }
}

impl Reader for AnyReader {
    fn advance(&mut self) -> Result<Reading> {
        let outcome = match &mut self.chosen {
            Some(reader) => reader.advance(),
            None => self.choose(),
        };
        outcome.map_err(|error| in_file(&self.request.name, error))
    }

    fn fraction(&self) -> f64 {
        self.chosen.as_ref().map_or(0.0, |reader| reader.fraction())
    }

    fn report(&self) -> ImportReport {
        let mut report = self.chosen.as_ref().map(|reader| reader.report()).unwrap_or_default();
        report.choices.insert(0, Choice::format(self.format.name()));
        if self.is_misnamed {
            report.remarks.insert(0, remark("The file is named as a workbook, but holds plain text."));
        }
        report
    }
}

fn format_named(name: &str) -> Result<Format> {
    Format::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let offers = Choice::format(name).offers;
        let names = listed(offers.iter().map(|offer| offer.value.as_str()), "or");
        Error::data(format!("the option {FORMAT_OPTION} cannot be '{name}'; it takes {names}"))
    })
}

pub(crate) fn empty() -> Error {
    Error::data("it is empty")
}

/// Makes a cause into "cannot read NAME: cause", unless it names a file already.
pub(crate) fn in_file(name: &str, error: Error) -> Error {
    match error.message.starts_with("cannot read ") {
        true => error,
        false => Error { message: unreadable(name, &error.message).message, ..error },
    }
}
