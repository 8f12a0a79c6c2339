//! The way to the engine's later module, as `js/later.ts` provides it.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use planlab_bridge::host::Thrown;
use planlab_session::{Error, ErrorKind, Later, Result};
use wasm_bindgen::prelude::*;
use wasm_split_helpers::wasm_split;

#[wasm_bindgen(raw_module = "planlab-worker/later")]
extern "C" {
    #[wasm_bindgen(catch, js_name = loadLater)]
    fn load_later() -> std::result::Result<bool, Thrown>;
}

/// The build moves all that only this function reaches into `split_engine.wasm`.
#[wasm_split(engine)]
fn table() -> &'static Later {
    Later::TABLE
}

pub fn load() -> Poll<Result<&'static Later>> {
    match load_later() {
        Ok(true) => Poll::Ready(Ok(linked_table())),
        Ok(false) => Poll::Pending,
        Err(error) => {
            let cause = error.message();
            let message = format!(
                "a part of the engine could not be downloaded ({cause}); check the connection and try again"
            );
            Poll::Ready(Err(Error::new(ErrorKind::Data, message)))
        }
    }
}

/// wasm-split makes `table` asynchronous, but once the module is linked it has nothing to wait for.
fn linked_table() -> &'static Later {
    let mut asked = pin!(table());
    loop {
        if let Poll::Ready(later) = asked.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return later;
        }
    }
}
