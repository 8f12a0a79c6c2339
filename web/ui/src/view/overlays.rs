//! What lies over the page: a table's preview, and the sign that files can be dropped.

use std::sync::Arc;

use leptos::ev::{self, DragEvent};
use leptos::html::Dialog;
use leptos::prelude::*;

use super::grid::grid;
use super::icons::{self, icon};
use super::widgets::icon_button;
use crate::browser::files_of;
use crate::format::counted;
use crate::state::{App, Preview};

pub fn preview() -> AnyView {
    let app = App::get();
    let dialog = move |preview: Arc<Preview>| {
        let node = NodeRef::<Dialog>::new();
        node.on_load(|dialog| _ = dialog.show_modal());
        let close = move || node.get_untracked().into_iter().for_each(|dialog| dialog.close());
        let (shown, total) = (preview.rows.rows, counted(preview.table.rows, "row"));
        let extent = if shown < preview.table.rows { format!("The first {shown} of {total}") } else { total };
        view! {
            <dialog
                node_ref=node
                class="preview"
                aria-label=format!("Preview of {}", preview.table.name)
                on:close=move |_: ev::Event| app.preview.set(None)
                on:click=move |event| if event.target() == event.current_target() { close() }
            >
                <div class="bar">
                    <h2>{preview.table.name.clone()}</h2>
                    <span class="quiet grow">{extent}</span>
                    {icon_button(icons::CLOSE, "Close the preview", close)}
                </div>
                {grid(preview.rows.clone(), None)}
            </dialog>
        }
    };
    (move || app.preview.get().map(dialog)).into_any()
}

pub fn drop_target() -> AnyView {
    let app = App::get();
    let hovering = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    for dragging in [ev::Custom::<DragEvent>::new("dragenter"), ev::Custom::new("dragover")] {
        window_event_listener(dragging, move |event| {
            if has_files(&event) {
                event.prevent_default();
                hovering.set(true);
            }
        });
    }
    window_event_listener(ev::drop, move |event| {
        hovering.set(false);
        if has_files(&event) {
            event.prevent_default();
            app.add_files(files_of(event.data_transfer().and_then(|data| data.files())));
        }
    });
    view! {
        <div class="drop-target" hidden=move || !hovering.get() on:dragleave=move |_| hovering.set(false)>
            <p>{icon(icons::TABLE)}"Drop Parquet or CSV files to make tables of them"</p>
        </div>
    }
    .into_any()
}
