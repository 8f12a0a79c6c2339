//! The engine as the worker's script sees it: calls go in and events come out, both as JSON.

mod formats;
mod helper;
mod later;
mod pool;

use std::rc::Rc;
use std::sync::Arc;

use planlab_bridge::Remote;
use planlab_bridge::host::{self, keep_headroom};
use planlab_session::{ExportPart, Service};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    host::report_panics();
}

/// Rows that a statement wrote, for the page to hold.
#[wasm_bindgen]
pub struct SavedRows {
    pub id: u32,
    bytes: Vec<u8>,
}

#[wasm_bindgen]
impl SavedRows {
    #[wasm_bindgen(js_name = intoBytes)]
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// The next bytes of an exported file, or its end.
#[wasm_bindgen]
pub struct FilePart(ExportPart);

#[wasm_bindgen]
impl FilePart {
    #[wasm_bindgen(getter, js_name = endsWholeFile)]
    pub fn ends_whole_file(&self) -> bool {
        self.0 == ExportPart::End { is_whole: true }
    }

    /// None at an end.
    #[wasm_bindgen(js_name = intoBytes)]
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        match self.0 {
            ExportPart::Bytes(bytes) => Some(bytes),
            ExportPart::End { .. } => None,
        }
    }
}

#[wasm_bindgen]
pub struct Engine(Service);

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        keep_headroom();
        let service = Service::new(host::now, Rc::new(Remote(formats::LazyModule)), later::load);
        Self(service.with_workers(pool::WebWorkers))
    }

    #[wasm_bindgen(js_name = attachFile)]
    pub fn attach_file(&mut self, id: u32, file: host::Blob) {
        self.0.attach_file(id, Arc::new(file));
    }

    #[wasm_bindgen(js_name = attachSavedRows)]
    pub fn attach_saved_rows(&mut self, id: u32, rows: host::Blob) {
        self.0.attach_saved_rows(id, Arc::new(rows));
    }

    #[wasm_bindgen(js_name = takeSavedRows)]
    pub fn take_saved_rows(&mut self) -> Option<SavedRows> {
        self.0.take_saved_rows().map(|(id, bytes)| SavedRows { id, bytes })
    }

    #[wasm_bindgen(js_name = takeReleased)]
    pub fn take_released(&mut self) -> Vec<u32> {
        self.0.take_released()
    }

    #[wasm_bindgen(js_name = takeExportPart)]
    pub fn take_export_part(&mut self) -> Option<FilePart> {
        self.0.take_export_part().map(FilePart)
    }

    pub fn receive(&mut self, call_json: &str) -> Result<(), JsError> {
        self.0.receive(serde_json::from_str(call_json)?);
        Ok(())
    }

    /// Works for one slice of time, and tells whether more is left.
    pub fn work(&mut self) -> bool {
        keep_headroom();
        self.0.work()
    }

    #[wasm_bindgen(js_name = takeEvents)]
    pub fn take_events(&mut self) -> Result<Vec<String>, JsError> {
        Ok(self.0.take_events().iter().map(serde_json::to_string).collect::<Result<_, _>>()?)
    }
}
