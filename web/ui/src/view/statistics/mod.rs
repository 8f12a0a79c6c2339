//! The dialog that shows and edits a table's statistics, one column at a time.

mod drawings;
mod new_table;

use leptos::prelude::*;
use leptos::task::spawn_local;
pub use new_table::new_table_dialog;
use planlab_protocol::{ColumnInfo, FailureKind, ShownStatistic, ShownStatistics, TableInfo};

use super::overlays::modal;
use super::widgets::{button, work_in_progress};
use crate::format::{counted, sentence};
use crate::state::App;

const LESSON: &str =
    "Type over a figure and press Enter to see what the planner would do. Answers never change.";

#[derive(Clone, Copy)]
struct Sheet {
    app: App,
    table: Memo<Option<TableInfo>>,
    column: RwSignal<usize>,
    /// With the position of its column.
    shown: RwSignal<Option<(usize, ShownStatistics)>>,
    /// The latest statement, or why it failed.
    outcome: RwSignal<Option<Result<String, String>>>,
    calls: RwSignal<u32>,
}

pub fn statistics_dialog(name: String) -> AnyView {
    let (app, wanted) = (App::get(), name.clone());
    let find = move |_: Option<&_>| {
        app.engine.workspace.read().tables.iter().find(|table| table.name == wanted).cloned()
    };
    let sheet = Sheet {
        app,
        table: Memo::new(find),
        column: RwSignal::new(0),
        shown: RwSignal::new(None),
        outcome: RwSignal::new(None),
        calls: RwSignal::new(0),
    };
    Effect::new(move || sheet.fetch());
    let quoted = app.sql_name(&name);
    let (analyze, reset) = (format!("ANALYZE {quoted}"), format!("ALTER TABLE {quoted} RESET STATISTICS"));
    let real_rows = move || {
        sheet.table.read().as_ref().map(|table| format!("It really has {}.", counted(table.rows, "row")))
    };
    // Fields are made anew only for another column, so that the focus stays where it is after an edit.
    let loaded =
        Memo::new(move |_| sheet.shown.read().as_ref().map(|(column, shown)| (*column, shown.figures.len())));
    let fields = move || {
        let (_, figures) = loaded.get()?;
        Some((0..figures).map(|index| sheet.field(Some(index))).collect_view())
    };
    let pictures = move || sheet.shown.read().as_ref().map(|(_, shown)| drawings::drawings(shown));
    let is_slow = Memo::new(move |_| sheet.calls.get() > 0 && app.engine.progress.read().is_some());
    let body = view! {
        <div class="table-figures">
            {sheet.field(None)}
            <span class="quiet grow">{real_rows}</span>
            {button("button", "Analyze", move || sheet.run(analyze.clone()))}
            {button("button", "Reset all", move || sheet.run(reset.clone()))}
        </div>
        <div class="column-figures" aria-busy=move || (sheet.calls.get() > 0).to_string()>
            {sheet.column_list()}
            <div class="column-sheet">{fields}{pictures}</div>
        </div>
        <div class="dialog-foot">
            {move || sheet.foot()}
            {move || is_slow.get().then(|| button("button", "Cancel", move || app.cancel()))}
        </div>
    };
    modal("statistics", "Statistics".to_owned(), name, body.into_any())
}

/// The tag of a table that the planner sees otherwise than it is.
pub fn edited_tag(table: String) -> AnyView {
    let (app, title) = (App::get(), "The planner uses statistics that were set by hand");
    let tag = move || view! { <span class="what-if" title=title>"what-if"</span>" " };
    (move || app.has_edited_statistics(&table).then(tag)).into_any()
}

impl Sheet {
    fn fetch(self) {
        let (Some(table), column) = (self.table.get(), self.column.get()) else { return };
        self.calls.update(|calls| *calls += 1);
        spawn_local(async move {
            match self.app.engine.statistics(table.name, column as u32).await {
                Ok(shown) => _ = self.shown.try_set(Some((column, shown))),
                Err(failure) if failure.kind == FailureKind::Canceled => {}
                Err(failure) => _ = self.outcome.try_set(Some(Err(failure.message))),
            }
            self.calls.try_update(|calls| *calls -= 1);
        });
    }

    fn run(self, sql: String) {
        // A field that is left by closing the dialog reports its change too late.
        if self.calls.try_update(|calls| *calls += 1).is_none() {
            return;
        }
        spawn_local(async move {
            let outcome = self.app.alter_and_replan(sql.clone()).await;
            self.outcome.try_set(Some(outcome.map(|_| sql).map_err(|failure| failure.message)));
            self.calls.try_update(|calls| *calls -= 1);
        });
    }

    fn column_name(self, position: usize) -> Option<String> {
        Some(self.table.try_get_untracked()??.columns.get(position)?.name.clone())
    }

    fn column_list(self) -> AnyView {
        let columns = self.table.get_untracked().map(|table| table.columns).unwrap_or_default();
        let entry = |(position, column): (usize, ColumnInfo)| {
            let label = move || {
                let table = self.table.read();
                let mut edits = table.iter().flat_map(|table| &table.statistics.edits);
                let is_edited = edits.any(|edit| edit.column.as_ref() == Some(&column.name));
                format!("{}{}", column.name, if is_edited { " (what-if)" } else { "" })
            };
            view! { <option value=position selected=position == 0 title=column.type_name>{label}</option> }
        };
        view! {
            <select
                size="2"
                aria-label="Column"
                autofocus
                on:change=move |event| self.column.set(event_target_value(&event).parse().unwrap_or(0))
            >
                {columns.into_iter().enumerate().map(entry).collect_view()}
            </select>
        }
        .into_any()
    }

    /// One of the column's figures, or without an index, the table's rows.
    fn field(self, index: Option<usize>) -> AnyView {
        let figure = Memo::new(move |_| {
            let shown = self.shown.read();
            let (_, shown) = shown.as_ref()?;
            index.map_or(Some(&shown.rows), |index| shown.figures.get(index)).cloned()
        });
        let part = move |of: fn(ShownStatistic) -> String| move || figure.get().map(of).unwrap_or_default();
        let is_edited = move || figure.get().is_some_and(|figure| figure.is_edited);
        let column = index.and_then(|_| self.column_name(self.shown.read_untracked().as_ref()?.0));
        let column = StoredValue::new(column);
        let set = move |typed: String| {
            if let (Some(Some(table)), Some(Some(figure))) =
                (self.table.try_get_untracked(), figure.try_get_untracked())
            {
                self.run(self.app.edit_statement(
                    &table.name,
                    column.get_value().as_deref(),
                    &figure,
                    &typed,
                ));
            }
        };
        view! {
            <div class="statistic" class:edited=is_edited>
                <label>
                    <span>{part(|figure| wording(&figure.name).0.to_owned())}</span>
                    <input
                        class="field"
                        spellcheck="false"
                        placeholder=part(|figure| wording(&figure.name).1.to_owned())
                        prop:value=part(|figure| figure.value.unwrap_or_default())
                        on:change=move |event| set(event_target_value(&event))
                    />
                </label>
                <span class="origin">{part(|figure| origin(&figure.origin))}</span>
                <span class="undo">{move || is_edited().then(|| button("link", "Reset", move || set(String::new())))}</span>
            </div>
        }
        .into_any()
    }

    fn foot(self) -> AnyView {
        if self.calls.get() > 0 && self.app.engine.progress.read().is_some() {
            return work_in_progress();
        }
        match self.outcome.get() {
            Some(Ok(sql)) => view! { <p class="statement" role="status">{sql}</p> }.into_any(),
            Some(Err(cause)) => fault(&cause),
            None => view! { <p class="quiet">{LESSON}</p> }.into_any(),
        }
    }
}

fn fault(cause: &str) -> AnyView {
    view! { <p class="caution" role="alert">{sentence(cause)}</p> }.into_any()
}

/// Beside a number, "all rows" alone would read as part of it.
fn origin(words: &str) -> String {
    match words.split(' ').next() {
        Some("all" | "file") => format!("from {words}"),
        _ => words.to_owned(),
    }
}

/// A figure's label, and what its field says while it is empty.
fn wording(name: &str) -> (&str, &str) {
    match name {
        "rows" => ("Rows", ""),
        "distinct" => ("Distinct values", "unknown"),
        "nulls" => ("NULLs", "rows, or a share such as 5%"),
        "min" => ("Minimum", "unknown"),
        "max" => ("Maximum", "unknown"),
        "width" => ("Average bytes", "unknown"),
        "common" => ("Common values", "none; write as 'a' = 30%, 'b' = 200"),
        "histogram" => ("Histogram", "none; write as 0, 10, 100 or as 1 TO 10 = 50, 11 TO 20 = 200"),
        other => (other, ""),
    }
}
