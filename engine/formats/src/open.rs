//! Choosing the reader for a file.

use planlab_plan::Result;
use planlab_protocol::ImportReport;
use planlab_storage::{ReadRequest, Reader, Reading};

use crate::csv::CsvImport;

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
            return reader.advance();
        }
        self.chosen =
            Some(Box::new(CsvImport::start(&self.request.name, self.request.files[0].bytes.clone())?));
        Ok(Reading::Working)
    }

    fn fraction(&self) -> f64 {
        self.chosen.as_ref().map_or(0.0, |reader| reader.fraction())
    }

    fn report(&self) -> ImportReport {
        self.chosen.as_ref().map(|reader| reader.report()).unwrap_or_default()
    }
}
