//! The browser's storage, as `js/store/` offers it.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File};

#[wasm_bindgen]
extern "C" {
    /// All workspaces.
    pub type Shelf;
    #[wasm_bindgen(method, getter)]
    pub fn current(this: &Shelf) -> Kept;
    #[wasm_bindgen(method)]
    pub fn listen(this: &Shelf, on_status: &Function, on_notice: &Function);
    #[wasm_bindgen(method)]
    pub fn adopt(this: &Shelf, workspace: &Kept);
    #[wasm_bindgen(method)]
    pub fn blank(this: &Shelf) -> Kept;
    #[wasm_bindgen(method)]
    pub fn open(this: &Shelf, id: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn list(this: &Shelf) -> Promise;
    #[wasm_bindgen(method)]
    pub fn remove(this: &Shelf, id: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn clear(this: &Shelf) -> Promise;
    #[wasm_bindgen(method, js_name = isExported)]
    pub fn is_exported(this: &Shelf, file: &File) -> Promise;
    #[wasm_bindgen(method)]
    pub fn import(this: &Shelf, file: &File) -> Promise;
    #[wasm_bindgen(method)]
    pub fn export(this: &Shelf) -> Promise;

    /// One workspace.
    #[derive(Clone)]
    pub type Kept;
    #[wasm_bindgen(method, getter)]
    pub fn files(this: &Kept) -> Files;
    #[wasm_bindgen(method)]
    pub fn section(this: &Kept, name: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    pub fn note(this: &Kept, section: &str, text: &str, outline_json: &str);
    #[wasm_bindgen(method)]
    pub fn save(this: &Kept, section: &str, text: &str, outline_json: &str);
    #[wasm_bindgen(method, js_name = saveAll)]
    pub fn save_all(this: &Kept);
    #[wasm_bindgen(method)]
    pub fn written(this: &Kept) -> Promise;
    #[wasm_bindgen(method)]
    pub fn settled(this: &Kept) -> Promise;
    #[wasm_bindgen(method, js_name = leaveStored)]
    pub fn leave_stored(this: &Kept);
    #[wasm_bindgen(method, getter)]
    pub fn unfinished(this: &Kept) -> Option<String>;
    #[wasm_bindgen(method, setter)]
    pub fn set_unfinished(this: &Kept, stage: Option<&str>);

    pub type Files;
    #[wasm_bindgen(method)]
    pub fn hold(this: &Files, file: &File) -> u32;
    #[wasm_bindgen(method)]
    pub fn blob(this: &Files, id: u32) -> Option<Blob>;
    #[wasm_bindgen(method)]
    pub fn recognize(this: &Files, old_ids: Vec<u32>, new_ids: Vec<u32>) -> Promise;
}

/// Fails with the message of what the promise threw.
pub async fn outcome<T: JsCast>(promise: Promise) -> Result<T, String> {
    let message = |error: JsValue| error.unchecked_into::<js_sys::Error>().message().into();
    JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(message)
}

pub async fn is_true(promise: Promise) -> bool {
    outcome::<JsValue>(promise).await.is_ok_and(|value| value.is_truthy())
}
