//! The dialogs that lie over the page, one at a time.

use leptos::ev::{self, MouseEvent};
use leptos::html;
use leptos::prelude::*;

use super::elsewhere::elsewhere_dialog;
use super::grid::grid;
use super::help::help_dialog;
use super::icons;
use super::import::{import_panel, paste_dialog};
use super::inspector::inspector;
use super::later::deferred;
use super::lesson::lessons_dialog;
use super::program::program_dialog;
use super::reflections::reflections_panel;
use super::share::share_dialog;
use super::statistics::{new_table_dialog, statistics_dialog};
use super::widgets::icon_button;
use crate::format::counted;
use crate::state::{App, Dialog, Preview};

pub fn dialog() -> AnyView {
    let app = App::get();
    (move || app.dialog.get().map(|dialog| deferred(move |later| (later.dialog)(dialog.clone())))).into_any()
}

pub fn opened(dialog: Dialog) -> AnyView {
    match dialog {
        Dialog::Preview(rows) => preview(&rows),
        Dialog::Import(import) => import_panel(import),
        Dialog::Paste(text) => paste_dialog(text),
        Dialog::Inspector(table) => inspector(table),
        Dialog::Statistics(table) => statistics_dialog(table),
        Dialog::TableOfStatistics => new_table_dialog(),
        Dialog::Reflections(anchor) => reflections_panel(anchor),
        Dialog::Lessons => lessons_dialog(),
        Dialog::Share => share_dialog(),
        Dialog::Elsewhere => elsewhere_dialog(),
        Dialog::Program => program_dialog(),
        Dialog::Help => help_dialog(),
    }
}

pub fn modal(class: &'static str, title: String, subject: String, body: AnyView) -> AnyView {
    let app = App::get();
    let node = NodeRef::<html::Dialog>::new();
    node.on_load(|dialog| _ = dialog.show_modal());
    // Closing it, and not only removing it, gives the focus back.
    on_cleanup(move || node.try_get_untracked().flatten().into_iter().for_each(|dialog| dialog.close()));
    let close = move || {
        if !node.is_disposed() {
            app.dialog.set(None);
        }
    };
    // A slip of the pointer must not lose what was typed.
    let is_read_only = matches!(
        *app.dialog.read_untracked(),
        Some(Dialog::Preview(_) | Dialog::Inspector(_) | Dialog::Lessons | Dialog::Share | Dialog::Help)
    );
    let click = move |event: MouseEvent| {
        if is_read_only && event.target() == event.current_target() {
            close();
        }
    };
    view! {
        <dialog
            node_ref=node
            class=format!("modal {class}")
            aria-label=title.clone()
            on:close=move |_: ev::Event| close()
            on:click=click
        >
            <div class="bar">
                <h2>{title.clone()}</h2>
                <span class="quiet grow">{subject}</span>
                {icon_button(icons::CLOSE, "Close", close)}
            </div>
            {body}
        </dialog>
    }
    .into_any()
}

fn preview(preview: &Preview) -> AnyView {
    let (shown, total) = (preview.rows.rows, counted(preview.table.rows, "row"));
    let extent = if shown < preview.table.rows { format!("The first {shown} of {total}") } else { total };
    modal("preview", format!("Preview of {}", preview.table.name), extent, grid(preview.rows.clone(), None))
}
