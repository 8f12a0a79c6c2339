//! Choosing the reader for a file.

use planlab_plan::{Error, Result};
use planlab_protocol::ImportReport;
use planlab_storage::{ReadRequest, Reader, Reading, unreadable};

use crate::csv;
use crate::task::Task;

pub(crate) struct AnyReader {
    request: ReadRequest,
    chosen: Option<Box<dyn Reader>>,
}

impl AnyReader {
    pub fn new(request: ReadRequest) -> AnyReader {
        AnyReader { request, chosen: None }
    }
}

impl Reader for AnyReader {
    fn advance(&mut self) -> Result<Reading> {
        if let Some(reader) = &mut self.chosen {
            return reader.advance().map_err(|error| in_file(&self.request.name, error));
        }
        self.chosen = Some(Box::new(Task::new(self.request.clone(), csv::read)));
        Ok(Reading::Working)
    }

    fn fraction(&self) -> f64 {
        self.chosen.as_ref().map_or(0.0, |reader| reader.fraction())
    }

    fn report(&self) -> ImportReport {
        self.chosen.as_ref().map(|reader| reader.report()).unwrap_or_default()
    }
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
