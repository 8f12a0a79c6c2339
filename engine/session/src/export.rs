//! Writing a whole result as a file.

use planlab_plan::Result;
use planlab_protocol::ExportFormat;
use planlab_storage::Formats;

use crate::Rows;

/// The next bytes of a file, which may be none.
pub struct Written {
    pub bytes: Vec<u8>,
    /// How many rows have gone to the writer so far.
    pub rows: usize,
}

impl Rows {
    /// Each step is a few milliseconds of work. An error ends the file. `formats` must be loaded.
    pub fn export(
        &self,
        format: ExportFormat,
        formats: &dyn Formats,
    ) -> Result<impl Iterator<Item = Result<Written>>> {
        let (mut writer, mut rows) = (formats.writer(format, self.typed_columns())?, 0);
        Ok(self.pieces().map(Some).chain([None]).map(move |piece| {
            let bytes = match piece {
                Some(piece) => {
                    rows += piece.rows();
                    writer.write(&piece)?
                }
                None => writer.finish()?,
            };
            Ok(Written { bytes, rows })
        }))
    }
}
