//! The way to the module with the readers and writers, as `js/formats.ts` provides it.

use std::any::Any;
use std::task::Poll;

use planlab_bridge::host::{Blob, Thrown};
use planlab_bridge::{Line, Module};
use planlab_session::DataFile;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "planlab-worker/formats")]
extern "C" {
    #[wasm_bindgen(catch, js_name = loadFormats)]
    fn load_formats() -> Result<bool, Thrown>;

    type FormatsJob;

    #[wasm_bindgen(constructor)]
    fn new(files: Vec<Blob>) -> FormatsJob;

    #[wasm_bindgen(method, catch)]
    fn ask(this: &FormatsJob, order_json: &str, bytes: &[u8]) -> Result<String, Thrown>;

    #[wasm_bindgen(method, js_name = takeBytes)]
    fn take_bytes(this: &FormatsJob) -> Vec<u8>;

    #[wasm_bindgen(method)]
    fn end(this: &FormatsJob);
}

pub struct LazyModule;

impl Module for LazyModule {
    fn load(&self) -> Poll<Result<(), String>> {
        match load_formats() {
            Ok(true) => Poll::Ready(Ok(())),
            Ok(false) => Poll::Pending,
            Err(error) => Poll::Ready(Err(error.message())),
        }
    }

    fn connect(&self, files: &[DataFile]) -> Box<dyn Line> {
        // Every file of this worker is a blob, which the other module can read by itself.
        let blobs =
            files.iter().filter_map(|file| (&*file.bytes as &dyn Any).downcast_ref::<Blob>().cloned());
        Box::new(OpenJob(FormatsJob::new(blobs.collect())))
    }
}

struct OpenJob(FormatsJob);

impl Line for OpenJob {
    fn ask(&self, order_json: &str, bytes: &[u8]) -> Result<(String, Vec<u8>), String> {
        let answer = self.0.ask(order_json, bytes).map_err(|trap| trap.message())?;
        Ok((answer, self.0.take_bytes()))
    }
}

impl Drop for OpenJob {
    fn drop(&mut self) {
        self.0.end();
    }
}
