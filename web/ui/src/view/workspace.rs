//! The workspace's menu, the sign that all is saved, the tables that wait, and the question before a loss.

use leptos::ev::{self, Event};
use leptos::html::Dialog;
use leptos::prelude::*;
use planlab_protocol::Waiting;
use web_sys::HtmlInputElement;

use super::icons::{self, icon};
use super::widgets::button;
use crate::format::sentence;
use crate::state::{App, OtherWorkspace, Question, Saving};

pub fn indicator() -> AnyView {
    let workspaces = App::get().workspaces;
    let state = Memo::new(move |_| workspaces.status.read().state);
    let text = move || {
        workspaces.activity.get().unwrap_or(match state.get() {
            Saving::Untouched => "",
            Saving::AtWork => "Saving…",
            Saving::Saved => "Saved",
            Saving::Partly => "Partly saved",
            Saving::Failed => "Not saved",
        })
    };
    let is_troubled = move || matches!(state.get(), Saving::Partly | Saving::Failed);
    view! { <span class="saving" class:troubled=is_troubled data-testid="saving">{text}</span> }.into_any()
}

pub fn workspace_menu(open: RwSignal<bool>) -> AnyView {
    let app = App::get();
    let status = app.workspaces.status;
    app.list_workspaces();
    let action = move |label: &'static str, act: fn(App)| {
        button("button", label, move || {
            open.set(false);
            act(app);
        })
    };
    let pick = move |event: Event| {
        let file = event_target::<HtmlInputElement>(&event).files().and_then(|files| files.get(0));
        open.set(false);
        file.into_iter().for_each(|file| app.import_workspace(file));
    };
    let troubles = move || {
        let troubles = status.read().troubles.join("\n");
        let again = action("Try again", App::save_again);
        (!troubles.is_empty())
            .then(|| view! { <div class="troubles"><p>{troubles}</p>{again}</div> }.into_any())
    };
    let others = move || {
        let others: Vec<_> = app.workspaces.others.get().into_iter().map(|one| other(one, open)).collect();
        (!others.is_empty()).then(|| view! { <h3>"Other workspaces"</h3><ul>{others}</ul> }.into_any())
    };
    view! {
        <div class="menu narrow workspace-menu" role="dialog" aria-label="Workspace">
            <h2>{move || status.read().name.clone()}</h2>
            <p class="quiet">
                "Tables, query tabs, history and settings are saved in this browser as you work. \
                 Export them to keep them anywhere else."
            </p>
            {troubles}
            <div class="actions">
                {action("Export to a file", App::export_workspace)}
                <label class="button file-picker">
                    "Import a file"
                    <input type="file" accept=".planlab" data-testid="workspace-input" on:change=pick />
                </label>
                {action("Start another", App::start_workspace)}
                {action("Clear…", App::clear_workspace)}
            </div>
            {others}
        </div>
    }
    .into_any()
}

fn other(other: OtherWorkspace, open: RwSignal<bool>) -> AnyView {
    let app = App::get();
    let time = (other.saved_at > 0.0).then(|| app.host.read_value().format_time(other.saved_at));
    let (name, gist, id) = (other.name.clone(), other.gist.clone(), other.id.clone());
    let switch = move || {
        open.set(false);
        app.open_other_workspace(id.clone());
    };
    let switch = other.is_readable.then(|| button("link", "Open", switch));
    let delete = move || {
        open.set(false);
        app.delete_workspace(other.clone());
    };
    view! {
        <li data-testid="other-workspace">
            <strong>{name}</strong>
            " "
            <span class="grow">{time}</span>
            {switch}
            {button("link", "Delete", delete)}
            <span class="gist">{gist}</span>
        </li>
    }
    .into_any()
}

pub fn waiting_tables() -> AnyView {
    let app = App::get();
    let waiting = Memo::new(move |_| app.engine.workspace.read().waiting.clone());
    let items = move || waiting.get().into_iter().map(waiting_table).collect::<Vec<_>>();
    view! {
        <ul class="waiting" aria-label="Waiting tables" hidden=move || waiting.read().is_empty()>{items}</ul>
    }
    .into_any()
}

fn waiting_table(Waiting { table, reason, .. }: Waiting) -> AnyView {
    let app = App::get();
    let name = StoredValue::new(table.name.clone());
    let (why, again) = match table.file_source().filter(|_| app.engine.lacks_files_of(&table)) {
        Some(source) => (format!("Drop {} again: it was not kept.", source.name), None),
        None => (
            format!("Not restored: {}", sentence(&reason)),
            Some(button("link", "Try again", move || app.resume_table(name.get_value()))),
        ),
    };
    view! {
        <li data-testid="waiting-table">
            {icon(icons::WARNING)}
            <code class="grow">{table.name}</code>
            {again}
            {button("link", "Remove", move || app.remove_waiting(name.get_value()))}
            <p>{why}</p>
        </li>
    }
    .into_any()
}

pub fn question() -> AnyView {
    let asked = App::get().workspaces.question;
    let dialog = move |Question { text, verb, action }| {
        let node = NodeRef::<Dialog>::new();
        node.on_load(|dialog| _ = dialog.show_modal());
        let close = move || node.get_untracked().into_iter().for_each(|dialog| dialog.close());
        let agree = move || {
            close();
            action();
        };
        view! {
            <dialog
                node_ref=node
                class="question"
                role="alertdialog"
                aria-label=text.clone()
                on:close=move |_: ev::Event| asked.set(None)
            >
                <p>{text.clone()}</p>
                <div class="actions">{button("button", "Cancel", close)}{button("button primary", verb, agree)}</div>
            </dialog>
        }
        .into_any()
    };
    (move || asked.get().map(dialog)).into_any()
}
