//! The engine's helpers as Web Workers, as `js/pool.ts` provides them.

use std::any::Any;
use std::sync::Arc;

use planlab_bridge::host::Blob;
use planlab_session::{Arrival, ByteSource, Workers};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "planlab-worker/pool")]
extern "C" {
    #[wasm_bindgen(js_name = automaticWorkers)]
    fn automatic_workers() -> u32;

    #[wasm_bindgen(js_name = startHelper)]
    fn start_helper(helper: usize);

    #[wasm_bindgen(js_name = stopHelper)]
    fn stop_helper(helper: usize);

    #[wasm_bindgen(js_name = shareFiles)]
    fn share_files(helper: usize, key: u32, files: Vec<Blob>);

    #[wasm_bindgen(js_name = sendLetter)]
    fn send_letter(helper: usize, letter: &[u8]);

    #[wasm_bindgen(js_name = takeLetter)]
    fn take_letter() -> Option<Vec<u8>>;

    #[wasm_bindgen(js_name = takeDeath)]
    fn take_death() -> Option<String>;

    #[wasm_bindgen(js_name = awaitMail)]
    fn await_mail();
}

pub struct WebWorkers;

impl Workers for WebWorkers {
    fn automatic_count(&self) -> u32 {
        automatic_workers()
    }

    fn blocks(&self) -> bool {
        false
    }

    fn start(&self, helper: usize) {
        start_helper(helper);
    }

    fn stop(&self, helper: usize) {
        stop_helper(helper);
    }

    fn share(&self, helper: usize, key: u32, files: Vec<Arc<dyn ByteSource>>) {
        // Every file that a user gives is a blob, which another worker can read by itself.
        let blobs = files.iter().filter_map(|file| (&**file as &dyn Any).downcast_ref::<Blob>().cloned());
        share_files(helper, key, blobs.collect());
    }

    fn send(&self, helper: usize, letter: Vec<u8>) {
        send_letter(helper, &letter);
    }

    fn receive(&self) -> Option<Arrival> {
        take_letter().map(Arrival::Letter).or_else(|| {
            let death = take_death()?;
            let (helper, cause) = death.split_once(' ')?;
            Some(Arrival::Death { helper: helper.parse().ok()?, cause: cause.to_owned() })
        })
    }

    fn wait(&self) {
        await_mail();
    }
}
