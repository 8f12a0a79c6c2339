//! What the engine needs from the browser, as `js/host.ts` provides it.

use std::io;

use planlab_session::ByteSource;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// A file that the user gave. Its bytes stay on disk until they are read.
    pub type Blob;

    #[wasm_bindgen(method, getter, js_name = size)]
    fn length(this: &Blob) -> f64;

    type Error;

    #[wasm_bindgen(method, getter)]
    fn message(this: &Error) -> String;
}

#[wasm_bindgen(raw_module = "planlab-worker/host")]
extern "C" {
    pub(crate) fn now() -> f64;

    #[wasm_bindgen(js_name = notePanic)]
    pub(crate) fn note_panic(message: &str);

    #[wasm_bindgen(catch, js_name = readBlob)]
    fn read_blob(blob: &Blob, offset: f64, buffer: &mut [u8]) -> Result<(), Error>;
}

// Sizes and offsets cross as doubles, which are exact far beyond wasm32's 4 GB.
impl ByteSource for Blob {
    fn size(&self) -> u64 {
        self.length() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        read_blob(self, offset as f64, buffer).map_err(|error| io::Error::other(error.message()))
    }
}
