//! The ways in: dropping, choosing and pasting.

use leptos::ev::{self, DragEvent, Event};
use leptos::html::Input;
use leptos::prelude::*;
use web_sys::{ClipboardEvent, DataTransfer};

use crate::browser::{files_of, happened_in};
use crate::state::{App, Dialog};
use crate::view::icons::{self, icon};
use crate::view::widgets::button;

const FORMATS: &str = "Parquet, CSV, JSON, Arrow or Excel";

fn choose(app: App, event: &Event) {
    app.add_files(app.host.read_value().chosen_files(&event_target(event)));
}

fn add_transferred(app: App, data: &DataTransfer) {
    app.add_files(app.host.read_value().dropped_files(data));
}

pub fn file_button() -> AnyView {
    let app = App::get();
    view! {
        <label class="button file-picker" title=format!("Choose {FORMATS} files, or drop them anywhere")>
            {icon(icons::PLUS)}
            "Add files"
            <input type="file" multiple data-testid="file-input" on:change=move |event| choose(app, &event) />
        </label>
    }
    .into_any()
}

pub fn other_ways() -> AnyView {
    let app = App::get();
    let folder = NodeRef::<Input>::new();
    folder.on_load(|input| input.set_webkitdirectory(true));
    view! {
        <div class="drop-hint">
            <span>"Drop files, or"</span>
            {button("link", "Add a folder", move || _ = folder.get_untracked().inspect(|input| input.click()))}
            {button("link", "Paste data", move || app.dialog.set(Some(Dialog::Paste(String::new()))))}
            {button("link", "Make up a table", move || app.dialog.set(Some(Dialog::TableOfStatistics)))}
            <input node_ref=folder type="file" hidden on:change=move |event| choose(app, &event) />
        </div>
    }
    .into_any()
}

/// Also takes what is pasted anywhere outside a field.
pub fn drop_target() -> AnyView {
    let app = App::get();
    let hovering = RwSignal::new(false);
    // An embedded page stores nothing, and a dropped workspace or lesson would be stored.
    let with_files = move |event: &DragEvent| {
        event
            .data_transfer()
            .filter(|data| !app.journey.is_embedded() && data.types().includes(&"Files".into(), 0))
    };
    for dragging in [ev::Custom::<DragEvent>::new("dragenter"), ev::Custom::new("dragover")] {
        window_event_listener(dragging, move |event| {
            if with_files(&event).is_some() {
                event.prevent_default();
                hovering.set(true);
            }
        });
    }
    window_event_listener(ev::drop, move |event| {
        hovering.set(false);
        if let Some(data) = with_files(&event) {
            event.prevent_default();
            add_transferred(app, &data);
        }
    });
    window_event_listener(ev::Custom::<ClipboardEvent>::new("paste"), move |event| paste(app, &event));
    view! {
        <div class="drop-target" hidden=move || !hovering.get() on:dragleave=move |_| hovering.set(false)>
            <p>
                {icon(icons::TABLE)}
                <strong>"Drop files or folders to make tables of them"</strong>
                <span class="quiet">{format!("{FORMATS}. Nothing is uploaded.")}</span>
            </p>
        </div>
    }
    .into_any()
}

fn paste(app: App, event: &ClipboardEvent) {
    let fields = "dialog, textarea, input:not([type=file]), [contenteditable=true]";
    let is_taken = app.journey.is_embedded() || event.default_prevented() || happened_in(event, fields);
    let Some(data) = event.clipboard_data().filter(|_| !is_taken) else { return };
    let text = data.get_data("text/plain").unwrap_or_default();
    // A spreadsheet copies a picture of its cells along with their text.
    if files_of(data.files()).iter().any(|file| !file.type_().starts_with("image/")) {
        add_transferred(app, &data);
    } else if !text.trim().is_empty() {
        app.paste(text);
    }
    event.prevent_default();
}
