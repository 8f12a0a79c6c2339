//! An Arrow IPC file, with a batch for each piece.

use arrow_ipc::writer::FileWriter;
use arrow_schema::ArrowError;
use planlab_plan::{Error, Result};
use planlab_storage::{Columns, Piece, Writer};

use super::arrays::Target;

pub(super) struct ArrowWriter {
    file: FileWriter<Vec<u8>>,
    columns: Columns,
}

impl ArrowWriter {
    pub fn new(columns: Columns) -> Result<ArrowWriter> {
        let schema = Target::Arrow.schema(&columns)?;
        Ok(ArrowWriter { file: FileWriter::try_new(Vec::new(), &schema).map_err(failed)?, columns })
    }
}

impl Writer for ArrowWriter {
    fn write(&mut self, piece: &Piece) -> Result<Vec<u8>> {
        let batch = Target::Arrow.batch(piece, &self.columns, self.file.schema())?;
        self.file.write(&batch).map_err(failed)?;
        Ok(std::mem::take(self.file.get_mut()))
    }

    fn finish(&mut self) -> Result<Vec<u8>> {
        self.file.finish().map_err(failed)?;
        Ok(std::mem::take(self.file.get_mut()))
    }
}

fn failed(cause: ArrowError) -> Error {
    Target::Arrow.failed(cause)
}
