//! The dialog that makes a table of statistics alone.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::fault;
use crate::state::{App, constant};
use crate::view::overlays::modal;
use crate::view::widgets::{button, main_button};

const HEADINGS: [&str; 5] = ["Column", "Type", "Distinct values", "Minimum", "Maximum"];

/// What is typed under each heading.
type Line = [RwSignal<String>; 5];

pub fn new_table_dialog() -> AnyView {
    let app = App::get();
    let (name, rows) = (RwSignal::new("r".to_owned()), RwSignal::new("1000".to_owned()));
    let line = |name: &str| [name, "INTEGER", "", "", ""].map(|text| RwSignal::new(text.to_owned()));
    let (lines, refusal) = (RwSignal::new(vec![line("a"), line("b")]), RwSignal::new(None::<String>));
    let sql = Memo::new(move |_| {
        let columns: Vec<String> = lines.read().iter().filter_map(|line| column(app, line)).collect();
        let (name, rows) = (app.sql_name(name.read().trim()), constant(rows.read().trim()));
        format!("CREATE TABLE {name} ({}) STATISTICS (rows = {rows})", columns.join(", "))
    });
    let create = move || {
        let (sql, name) = (sql.get_untracked(), name.get_untracked().trim().to_owned());
        spawn_local(async move {
            match app.alter_and_replan(sql).await {
                Ok(_) => {
                    app.newest_table.set(Some(name));
                    app.dialog.set(None);
                }
                Err(failure) => _ = refusal.try_set(Some(failure.message)),
            }
        });
    };
    let fields = move || {
        let cells = lines.get().into_iter().zip(1..).flat_map(|(line, number)| {
            line.into_iter()
                .zip(HEADINGS)
                .map(move |(text, heading)| field(format!("{heading} {number}"), text))
        });
        cells.collect_view()
    };
    let body = view! {
        <div class="table-figures">
            <label>"Table name"{field("Table name".to_owned(), name)}</label>
            <label>"Rows"{field("Rows".to_owned(), rows)}</label>
        </div>
        <div class="new-columns">
            {HEADINGS.map(|heading| view! { <span class="quiet">{heading}</span> }).to_vec()}
            {fields}
            {button("link", "Add a column", move || lines.write().push(line("")))}
        </div>
        <p class="statement">{sql}</p>
        <div class="dialog-foot">
            {move || match refusal.get() {
                Some(cause) => fault(&cause),
                None => view! { <p class="quiet">"Queries are planned by these figures, and find no rows."</p> }.into_any(),
            }}
            {main_button("Create table", || true, create)}
        </div>
    };
    modal("new-table", "Table of statistics alone".to_owned(), String::new(), body.into_any())
}

/// As CREATE TABLE lists it. A line without a name is left out.
fn column(app: App, line: &Line) -> Option<String> {
    let [name, ty, figures @ ..] = line.map(|text| text.read().trim().to_owned());
    let given = ["distinct", "min", "max"].into_iter().zip(figures).filter(|(_, typed)| !typed.is_empty());
    let given: Vec<String> =
        given.map(|(figure, typed)| format!("{figure} = {}", constant(&typed))).collect();
    let clause = if given.is_empty() { String::new() } else { format!(" STATISTICS ({})", given.join(", ")) };
    (!name.is_empty()).then(|| format!("{} {ty}{clause}", app.sql_name(&name)))
}

fn field(label: String, text: RwSignal<String>) -> AnyView {
    view! {
        <input
            class="field"
            spellcheck="false"
            aria-label=label
            prop:value=text.get_untracked()
            on:input=move |event| text.set(event_target_value(&event))
        />
    }
    .into_any()
}
