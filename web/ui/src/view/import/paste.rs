//! The dialog that makes a table of text.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use crate::reading::name_fault;
use crate::state::App;
use crate::view::overlays::modal;
use crate::view::widgets::{button, main_button};

const EXAMPLE: &str = "Cells from a spreadsheet, CSV or JSON:\n\ncity,people\nLisbon,545000\nPorto,232000";

pub fn paste_dialog(pasted: String) -> AnyView {
    let app = App::get();
    let (text, name) = (RwSignal::new(pasted.clone()), RwSignal::new(app.name_for_paste()));
    let fault = Memo::new(move |_| name_fault(name.read().trim(), &app.taken_names()));
    let is_ready = move || fault.get().is_none() && !text.read().trim().is_empty();
    let add = move || app.add_text(&text.get_untracked(), name.get_untracked().trim().to_owned());
    let key = move |event: KeyboardEvent, in_name: bool| {
        if event.key() == "Enter" && (in_name || event.ctrl_key() || event.meta_key()) && untrack(is_ready) {
            event.prevent_default();
            add();
        }
    };
    let body = view! {
        <textarea
            aria-label="Data"
            autofocus
            spellcheck="false"
            wrap="off"
            placeholder=EXAMPLE
            prop:value=pasted
            on:input=move |event| text.set(event_target_value(&event))
            on:keydown=move |event| key(event, false)
        ></textarea>
        <div class="dialog-foot">
            <label>
                "Table name"
                <input
                    class="field"
                    spellcheck="false"
                    value=name.get_untracked()
                    aria-describedby="name-fault"
                    aria-invalid=move || fault.get().is_some().to_string()
                    on:input=move |event| name.set(event_target_value(&event))
                    on:keydown=move |event| key(event, true)
                />
            </label>
            <p id="name-fault" class="caution" role="status">{move || fault.get()}</p>
            {button("button", "Cancel", move || app.dialog.set(None))}
            {main_button("Add table", is_ready, add)}
        </div>
    };
    modal("paste", "Paste data".to_owned(), String::new(), body.into_any())
}
