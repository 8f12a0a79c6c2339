//! The same module in the role of a helper, as `js/helper.ts` sees it.

use std::sync::Arc;

use planlab_bridge::host::{self, Blob, keep_headroom};
use planlab_session::ByteSource;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "planlab-worker/helper")]
extern "C" {
    #[wasm_bindgen(js_name = postLetter)]
    fn post_letter(worker: usize, letter: &[u8]);
}

#[wasm_bindgen]
pub struct Helper(planlab_session::Helper);

#[wasm_bindgen]
impl Helper {
    #[wasm_bindgen(constructor)]
    pub fn new(number: usize) -> Helper {
        Helper(planlab_session::Helper::new(number, host::now, crate::later::load))
    }

    pub fn attach(&mut self, key: u32, files: Vec<Blob>) {
        self.0.attach(key, files.into_iter().map(|file| Arc::new(file) as Arc<dyn ByteSource>).collect());
    }

    pub fn receive(&mut self, letter: Vec<u8>) {
        self.0.receive(letter);
    }

    /// Works for one turn and posts its letters. Tells whether it could go on without a further letter.
    pub fn work(&mut self) -> bool {
        keep_headroom();
        self.0.work(&mut |worker, letter| post_letter(worker, &letter))
    }

    #[wasm_bindgen(js_name = hasJob)]
    pub fn has_job(&self) -> bool {
        self.0.has_job()
    }
}
