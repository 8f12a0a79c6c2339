//! The engine as the worker's script sees it: calls go in and events come out, both as JSON.

mod host;

use std::sync::Arc;

use planlab_session::Service;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| host::note_panic(&panic.to_string())));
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
        Self(Service::new(host::now))
    }

    #[wasm_bindgen(js_name = attachFile)]
    pub fn attach_file(&mut self, id: u32, file: host::Blob) {
        self.0.attach_file(id, Arc::new(file));
    }

    pub fn receive(&mut self, call_json: &str) -> Result<(), JsError> {
        self.0.receive(serde_json::from_str(call_json)?);
        Ok(())
    }

    /// Works for one slice of time, and tells whether more is left.
    pub fn work(&mut self) -> bool {
        self.0.work()
    }

    #[wasm_bindgen(js_name = takeEvents)]
    pub fn take_events(&mut self) -> Result<Vec<String>, JsError> {
        Ok(self.0.take_events().iter().map(serde_json::to_string).collect::<Result<_, _>>()?)
    }
}
