//! Exporting a result. The file's bytes go to the worker as they are made, and the engine never holds them all.

use std::cell::RefCell;

use planlab_plan::Result;
use planlab_protocol::{ExportFormat, Reply};

use super::long_calls::LongCall;
use super::state::State;

/// Exports take turns, so the parts of two files never mix.
#[derive(Debug, PartialEq)]
pub enum ExportPart {
    Bytes(Vec<u8>),
    /// The bytes since the last end are a whole file, or those of an export that failed or was canceled.
    End {
        is_whole: bool,
    },
}

/// Tells of the file's end, even if the call is dropped.
struct OpenFile<'a> {
    state: &'a RefCell<State>,
    is_whole: bool,
}

impl OpenFile<'_> {
    fn send(&self, part: ExportPart) {
        self.state.borrow_mut().exported.push_back(part);
    }

    fn close(mut self) {
        self.is_whole = true;
    }
}

impl Drop for OpenFile<'_> {
    fn drop(&mut self) {
        self.send(ExportPart::End { is_whole: self.is_whole });
    }
}

impl LongCall<'_> {
    pub(super) async fn export(&self, result: u32, format: ExportFormat) -> Result<Reply> {
        let rows = self.state.borrow().result(result)?;
        self.loader().load_formats().await?;
        let (file, mut size) = (OpenFile { state: self.state, is_whole: false }, 0);
        for written in rows.export(format, self.formats)? {
            let written = written?;
            size += written.bytes.len() as u64;
            if !written.bytes.is_empty() {
                file.send(ExportPart::Bytes(written.bytes));
            }
            let fraction = written.rows as f64 / rows.count().max(1) as f64;
            self.monitor.pause("Exporting", written.rows as u64, Some(fraction)).await;
        }
        file.close();
        Ok(Reply::Exported(size))
    }
}
