//! The parts of the page that are written in TypeScript, as `js/page.ts` hands them over.

use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use web_sys::{DataTransfer, File, HtmlElement, HtmlInputElement};

use crate::store::{LessonShelf, Shelf};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;
    #[wasm_bindgen(method, js_name = startWorker)]
    pub fn start_worker(this: &Host, on_event: &JsValue) -> EngineWorker;
    #[wasm_bindgen(method, js_name = createEditor)]
    pub fn create_editor(
        this: &Host,
        on_run: &Function,
        on_edit: &Function,
        on_point: &Function,
        on_change: &Function,
    ) -> SqlEditor;
    #[wasm_bindgen(method, js_name = renderSql)]
    pub fn render_sql(this: &Host, parent: &HtmlElement, sql: &str);
    #[wasm_bindgen(method, js_name = sqlName)]
    pub fn sql_name(this: &Host, name: &str) -> String;
    #[wasm_bindgen(method, js_name = chosenFiles)]
    pub fn chosen_files(this: &Host, input: &HtmlInputElement) -> Promise;
    #[wasm_bindgen(method, js_name = droppedFiles)]
    pub fn dropped_files(this: &Host, data: &DataTransfer) -> Promise;
    #[wasm_bindgen(method, js_name = takeExport)]
    pub fn take_export(this: &Host) -> Option<web_sys::Blob>;
    #[wasm_bindgen(method, js_name = saveExport)]
    pub fn save_export(this: &Host, name: &str);
    #[wasm_bindgen(method, js_name = toggleTheme)]
    pub fn toggle_theme(this: &Host);
    #[wasm_bindgen(method, js_name = holdLightTheme)]
    pub fn hold_light_theme(this: &Host, holds: bool);
    #[wasm_bindgen(method, js_name = saveText)]
    pub fn save_text(this: &Host, name: &str, text: &str);
    #[wasm_bindgen(method, js_name = savePng)]
    pub fn save_png(this: &Host, name: &str, svg: &str) -> Promise;
    #[wasm_bindgen(method, js_name = fontFaces)]
    pub fn font_faces(this: &Host, with_symbols: bool) -> Promise;
    #[wasm_bindgen(method)]
    pub fn recall(this: &Host, name: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    pub fn remember(this: &Host, name: &str, value: Option<&str>);
    #[wasm_bindgen(method, js_name = keepOffline)]
    pub fn keep_offline(this: &Host, on_state: &JsValue);
    #[wasm_bindgen(method, getter)]
    pub fn lessons(this: &Host) -> LessonShelf;
    #[wasm_bindgen(method, js_name = formatTime)]
    pub fn format_time(this: &Host, milliseconds: f64) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn shelf(this: &Host) -> Shelf;

    pub type EngineWorker;
    #[wasm_bindgen(method)]
    pub fn send(this: &EngineWorker, call_json: &str, files: &Array);
    #[wasm_bindgen(method)]
    pub fn terminate(this: &EngineWorker);

    pub type PickedFile;
    #[wasm_bindgen(method, getter)]
    pub fn path(this: &PickedFile) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn file(this: &PickedFile) -> File;

    #[derive(Clone)]
    pub type SqlEditor;
    #[wasm_bindgen(method, getter)]
    pub fn dom(this: &SqlEditor) -> HtmlElement;
    #[wasm_bindgen(method)]
    pub fn focus(this: &SqlEditor);
    #[wasm_bindgen(method, js_name = scrollToStart)]
    pub fn scroll_to_start(this: &SqlEditor);
    #[wasm_bindgen(method)]
    pub fn revision(this: &SqlEditor) -> Revision;
    #[wasm_bindgen(method, js_name = showTab)]
    pub fn show_tab(this: &SqlEditor, id: u32, text: &str);
    #[wasm_bindgen(method, js_name = forgetTab)]
    pub fn forget_tab(this: &SqlEditor, id: u32);
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &SqlEditor, text: &str);
    #[wasm_bindgen(method)]
    pub fn replace(this: &SqlEditor, revision: &Revision, from: u32, to: u32, text: &str) -> bool;
    #[wasm_bindgen(method, js_name = setTables)]
    pub fn set_tables(this: &SqlEditor, tables_json: &str);
    #[wasm_bindgen(method)]
    pub fn mark(this: &SqlEditor, revision: &Revision, from: u32, to: u32, reveal: bool);
    #[wasm_bindgen(method, js_name = clearMark)]
    pub fn clear_mark(this: &SqlEditor);
    #[wasm_bindgen(method)]
    pub fn underline(this: &SqlEditor, revision: &Revision, from: u32, to: u32, message: &str);
    #[wasm_bindgen(method, js_name = clearUnderline)]
    pub fn clear_underline(this: &SqlEditor);

    /// The editor's text at one moment, which can follow its ranges through later edits.
    #[derive(Clone)]
    pub type Revision;
    #[wasm_bindgen(method, getter)]
    pub fn text(this: &Revision) -> String;
    #[wasm_bindgen(method)]
    pub fn origin(this: &Revision, position: u32) -> Option<u32>;
}
