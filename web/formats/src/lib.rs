//! The readers and writers as the worker's script sees them: orders go in and answers come out.

use std::sync::Arc;

use planlab_bridge::Server;
use planlab_bridge::host::{self, Blob};
use planlab_formats::AllFormats;
use planlab_storage::ByteSource;
use wasm_bindgen::prelude::*;

/// One file that is read or written.
#[wasm_bindgen]
pub struct Job {
    server: Server,
    bytes: Vec<u8>,
}

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new(files: Vec<Blob>) -> Job {
        host::report_panics();
        let files = files.into_iter().map(|file| Arc::new(file) as Arc<dyn ByteSource>);
        Job { server: Server::new(&AllFormats, files.collect()), bytes: Vec::new() }
    }

    pub fn obey(&mut self, order_json: &str, bytes: &[u8]) -> String {
        host::keep_headroom();
        let answer;
        (answer, self.bytes) = self.server.obey(order_json, bytes);
        answer
    }

    #[wasm_bindgen(js_name = takeBytes)]
    pub fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }
}
