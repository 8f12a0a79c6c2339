//! The browser's storage, as `js/store/` offers it.

use js_sys::{Array, Function, Promise};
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
    #[wasm_bindgen(method)]
    pub fn guest(this: &Shelf, lesson: &str) -> Kept;
    #[wasm_bindgen(method, js_name = ownStatus)]
    pub fn own_status(this: &Shelf) -> Promise;
    #[wasm_bindgen(method)]
    pub fn own(this: &Shelf) -> Promise;
    #[wasm_bindgen(method, js_name = keepGuest)]
    pub fn keep_guest(this: &Shelf);
    #[wasm_bindgen(method, js_name = packLink)]
    pub fn pack_link(
        this: &Shelf,
        tables: &str,
        desk: &str,
        files: Vec<u32>,
        withheld: Vec<u32>,
        pieces: Vec<u32>,
    ) -> Promise;
    #[wasm_bindgen(method, js_name = unpackLink)]
    pub fn unpack_link(this: &Shelf, contents: &str) -> Promise;

    /// One workspace.
    #[derive(Clone)]
    pub type Kept;
    #[wasm_bindgen(method, getter)]
    pub fn files(this: &Kept) -> Files;
    #[wasm_bindgen(method, getter, js_name = isGuest)]
    pub fn is_guest(this: &Kept) -> bool;
    #[wasm_bindgen(method, getter)]
    pub fn token(this: &Kept) -> String;
    #[wasm_bindgen(method, js_name = answersTo)]
    pub fn answers_to(this: &Kept, token: &str) -> bool;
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
    #[wasm_bindgen(method, js_name = pieceBytes)]
    pub fn piece_bytes(this: &Kept, id: u32) -> f64;

    /// The site's lessons, and those that were dropped on the page.
    pub type LessonShelf;
    #[wasm_bindgen(method)]
    pub fn among(this: &LessonShelf, picked: &Array) -> Promise;
    #[wasm_bindgen(method)]
    pub fn names(this: &LessonShelf, of_own: bool) -> Promise;
    #[wasm_bindgen(method)]
    pub fn text(this: &LessonShelf, lesson: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn data(this: &LessonShelf, lesson: &str, file: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn keep(this: &LessonShelf, lesson: &str, text: &File, data: &Array) -> Promise;
    #[wasm_bindgen(method)]
    pub fn remove(this: &LessonShelf, lesson: &str) -> Promise;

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
