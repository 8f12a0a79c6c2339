//! What a module needs from the browser, as `worker/js/host.ts` provides it.

use std::io;

use planlab_storage::ByteSource;
use wasm_bindgen::prelude::*;

const HEADROOM_BYTES: usize = 64 << 20;

#[wasm_bindgen]
extern "C" {
    /// A file that the user gave. Its bytes stay on disk until they are read.
    #[derive(Clone)]
    pub type Blob;

    #[wasm_bindgen(method, getter, js_name = size)]
    fn length(this: &Blob) -> f64;

    pub type Thrown;

    #[wasm_bindgen(method, getter)]
    pub fn message(this: &Thrown) -> String;
}

#[wasm_bindgen(raw_module = "planlab-worker/host")]
extern "C" {
    pub fn now() -> f64;

    #[wasm_bindgen(js_name = notePanic)]
    fn note_panic(message: &str);

    #[wasm_bindgen(catch, js_name = readBlob)]
    fn read_blob(blob: &Blob, offset: f64, buffer: &mut [u8]) -> Result<(), Thrown>;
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

/// Leaves the message of a panic with the host, which then sees only a trap.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
}

/// Grows the memory in one large step. The allocator would grow it 64 KB at a time, and each step can make
/// the browser collect garbage. The block is freed untouched, so it takes only address space.
pub fn keep_headroom() {
    let mut block = Vec::<u8>::new();
    if block.try_reserve_exact(HEADROOM_BYTES).is_ok() {
        std::hint::black_box(block);
    }
}
