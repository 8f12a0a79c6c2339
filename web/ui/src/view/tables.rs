//! The list of tables and views, with their columns and constraints.

use leptos::ev::{Event, KeyboardEvent};
use leptos::html::{Input, Li};
use leptos::prelude::*;
use planlab_protocol::{ColumnInfo, Constraint, Request, TableInfo, TableSource};
use web_sys::HtmlInputElement;

use super::icons::{self, icon};
use super::widgets::{button, chip_style, folding_heading, icon_button};
use crate::browser::{files_of, reveal};
use crate::format::{count, counted};
use crate::state::App;

pub fn tables() -> AnyView {
    let app = App::get();
    let pane = app.panes.tables;
    let own_first = move || {
        let mut tables = app.engine.workspace.read().tables.clone();
        tables.sort_by_key(|table| matches!(table.source, TableSource::Sample { .. }));
        tables
    };
    let pick = move |event: Event| {
        let input: HtmlInputElement = event_target(&event);
        app.add_files(files_of(input.files()));
        // Otherwise the same file could not be picked twice.
        input.set_value("");
    };
    view! {
        <section
            class="tables"
            class:folded=move || !pane.open.get()
            aria-label="Tables"
            style=move || pane.style()
        >
            <div class="bar">
                {folding_heading(pane, "Tables")}
                <label class="button file-picker" title="Pick Parquet or CSV files, or drop them anywhere">
                    {icon(icons::PLUS)}
                    "Add files"
                    <input type="file" multiple data-testid="file-input" on:change=pick />
                </label>
            </div>
            <ul>
                <For
                    each=own_first
                    key=|table| format!("{table:?}")
                    children=table
                />
            </ul>
            <p class="drop-hint">"Drop Parquet or CSV files anywhere"</p>
        </section>
    }
    .into_any()
}

fn table(table: TableInfo) -> AnyView {
    let app = App::get();
    let name = table.name.clone();
    let (size, spelt_out) = match table.source {
        TableSource::View { .. } => ("view".to_owned(), "a view".to_owned()),
        _ => (count(table.rows), counted(table.rows, "row")),
    };
    let table = StoredValue::new(table);
    let (open, renaming) = (RwSignal::new(false), RwSignal::new(false));
    let node = NodeRef::<Li>::new();
    Effect::new(move || {
        let is_newest = app.newest_table.read().as_ref() == Some(&table.read_value().name);
        node.get().filter(|_| is_newest || open.get()).inspect(|item| reveal(item));
    });
    view! {
        <li node_ref=node data-testid="table" style=move || chip_style(app, &table.read_value().name)>
            <div class="table-row">
                <button
                    class="table-name"
                    title=format!("{name}: {spelt_out}")
                    aria-expanded=move || open.get().to_string()
                    on:click=move |_| open.update(|open| *open = !*open)
                >
                    <span class="chip"></span>
                    <span class="name">{name.clone()}</span>
                    " "
                    <span class="quiet">{size}</span>
                </button>
                {icon_button(icons::TABLE, "Preview", move || app.open_preview(table.get_value()))}
            </div>
            {move || open.get().then(|| contents(table.get_value(), renaming))}
        </li>
    }
    .into_any()
}

fn contents(table: TableInfo, renaming: RwSignal<bool>) -> AnyView {
    let app = App::get();
    let changed = if table.version > 1 { ", changed" } else { "" };
    let source = match table.source {
        TableSource::Sample { .. } => format!("Sample data{changed}"),
        TableSource::File { source, .. } => format!("{}{changed}", source.name),
        TableSource::Created => "Made by SQL".to_owned(),
        TableSource::View { sql, .. } => sql,
    };
    let name = StoredValue::new(table.name);
    let actions = move || {
        let remove = move || app.change_table(Request::RemoveTable { table: name.get_value() });
        view! {
            <span class="quiet source" title=source.clone()>{source.clone()}</span>
            {button("link", "Rename", move || renaming.set(true))}
            {button("link", "Remove", remove)}
        }
        .into_any()
    };
    view! {
        <div class="table-actions">
            {move || if renaming.get() { rename_field(name.get_value(), renaming) } else { actions() }}
        </div>
        <ul class="table-columns">
            {table.columns.into_iter().map(column).collect_view()}
            {table.constraints.into_iter().map(constraint).collect_view()}
        </ul>
    }
    .into_any()
}

fn rename_field(table: String, renaming: RwSignal<bool>) -> AnyView {
    let app = App::get();
    let node = NodeRef::<Input>::new();
    node.on_load(|input| {
        _ = input.focus();
        input.select();
    });
    let current = table.clone();
    let key = move |event: KeyboardEvent| {
        let new_name = event_target_value(&event).trim().to_owned();
        if event.key() == "Enter" && new_name != table {
            app.change_table(Request::RenameTable { table: table.clone(), new_name });
        }
        if matches!(event.key().as_str(), "Enter" | "Escape") {
            renaming.set(false);
        }
    };
    view! {
        <input
            node_ref=node
            class="field"
            aria-label="New name"
            spellcheck="false"
            value=current
            on:keydown=key
        />
        <kbd>"Enter"</kbd>
    }
    .into_any()
}

fn column(column: ColumnInfo) -> AnyView {
    let note = match (column.in_key, column.not_null) {
        (true, _) => Some("key"),
        (false, true) => Some("not null"),
        (false, false) => None,
    };
    view! {
        <li>
            <span class="name" title=column.name.clone()>{column.name.clone()}</span>
            {note.map(|note| view! { " " <span class="tag">{note}</span> })}
            " "
            <span class="quiet type">{column.type_name}</span>
        </li>
    }
    .into_any()
}

fn constraint(constraint: Constraint) -> AnyView {
    let text = constraint.to_string();
    view! { <li class="constraint quiet" title=constraint.name>{text}</li> }.into_any()
}
