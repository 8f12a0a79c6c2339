//! The list of tables and views, with their columns and constraints.

use leptos::ev::KeyboardEvent;
use leptos::html::{Input, Li};
use leptos::prelude::*;
use planlab_protocol::{ColumnInfo, Constraint, Request, TableInfo, TableSource};

use super::icons;
use super::import::{file_button, other_ways};
use super::statistics::edited_tag;
use super::widgets::{button, chip_style, folding_heading, icon_button};
use crate::browser::reveal;
use crate::format::{count, counted};
use crate::reading::{doubts, file_of, is_parquet};
use crate::state::{App, Dialog, toggle};

pub fn tables() -> AnyView {
    let app = App::get();
    let pane = app.panes.tables;
    let own_first = move || {
        let mut tables = app.engine.workspace.read().tables.clone();
        tables.sort_by_key(|table| matches!(table.source, TableSource::Sample { .. }));
        tables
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
                {file_button()}
            </div>
            <ul>
                <For
                    each=own_first
                    key=key
                    children=table
                />
            </ul>
            {other_ways()}
        </section>
    }
    .into_any()
}

/// An entry stays as it is while its figures are edited, so that it stays unfolded.
fn key(table: &TableInfo) -> String {
    format!("{:?}", TableInfo { statistics: Default::default(), stamp: 0, ..table.clone() })
}

fn table(table: TableInfo) -> AnyView {
    let app = App::get();
    let name = table.name.clone();
    let (size, spelt_out) = match table.source {
        TableSource::View { .. } => ("view".to_owned(), "a view".to_owned()),
        _ if table.is_made_up() => (String::new(), "statistics alone".to_owned()),
        _ => (count(table.rows), counted(table.rows, "row")),
    };
    let edited = edited_tag(name.clone());
    let is_in_doubt =
        file_of(&table).is_some_and(|(source, report)| !doubts(report, &source.options).is_empty());
    let is_table = !matches!(table.source, TableSource::View { .. });
    let table = StoredValue::new(table);
    let statistics = move || app.dialog.set(Some(Dialog::Statistics(table.read_value().name.clone())));
    let ask = move || app.imports.ask_about(table.read_value().name.clone());
    let doubt = is_in_doubt
        .then(|| view! { <span class="in-doubt">{icon_button(icons::WARNING, "May be misread: choose how", ask)}</span> });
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
                    on:click=move |_| toggle(open)
                >
                    <span class="chip"></span>
                    <span class="name">{name.clone()}</span>
                    " "
                    {edited}
                    <span class="quiet">{size}</span>
                </button>
                {doubt}
                {is_table.then(|| icon_button(icons::BARS, "Statistics", statistics))}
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
    let (is_file, has_footer) =
        file_of(&table).map_or((false, false), |(_, report)| (true, is_parquet(report)));
    let source = match table.source {
        TableSource::Sample { .. } => format!("Sample data{changed}"),
        TableSource::File { source, .. } => format!("{}{changed}", source.name),
        TableSource::Created => "Made by SQL".to_owned(),
        TableSource::View { sql, .. } => sql,
    };
    let name = StoredValue::new(table.name);
    let actions = move || {
        let inspect = move || app.dialog.set(Some(Dialog::Inspector(name.get_value())));
        let remove = move || app.change_table(Request::RemoveTable { table: name.get_value() });
        view! {
            <span class="quiet source" title=source.clone()>{source.clone()}</span>
            {is_file.then(|| button("link", "Settings", move || app.open_import_panel(&name.get_value())))}
            {has_footer.then(|| button("link", "Inspect", inspect))}
            <span class="line-break"></span>
            {button("link", "Query", move || app.query_table(&name.get_value()))}
            {button("link", "Reflect", move || app.dialog.set(Some(Dialog::Reflections(Some(name.get_value())))))}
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
            <span class="quiet type" title=column.type_name.clone()>{column.type_name.clone()}</span>
        </li>
    }
    .into_any()
}

fn constraint(constraint: Constraint) -> AnyView {
    let text = constraint.to_string();
    view! { <li class="constraint quiet" title=constraint.name>{text}</li> }.into_any()
}
