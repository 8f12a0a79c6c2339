//! The file inspector: what a Parquet table's footers say, for one column through all row groups, or for all
//! columns of one.

mod chunks;
mod spread;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{FileLayout, LayoutWindow};

use super::overlays::modal;
use super::pager::Pager;
use super::widgets::button;
use crate::format::{bytes, count, counted, sentence};
use crate::state::App;

const ROWS_AT_ONCE: u32 = 50;
const LESSON: &str =
    "A scan skips a row group when no value between its minimum and maximum can pass the filter.";

pub fn inspector(table: String) -> AnyView {
    let name = StoredValue::new(table.clone());
    let first_group = watch(name, || LayoutWindow { groups: 1, ..LayoutWindow::ALL });
    let body = move || match first_group.get()? {
        Ok(layout) => Some(contents(name, layout)),
        Err(cause) => Some(fault(cause)),
    };
    modal("inspector", "File inspector".to_owned(), table, body.into_any())
}

/// The layout in the latest window. The one before stays until it arrives.
fn watch(
    table: StoredValue<String>,
    window: impl Fn() -> LayoutWindow + 'static,
) -> RwSignal<Option<Result<FileLayout, String>>> {
    let (engine, layout) = (App::get().engine, RwSignal::new(None));
    let window: Box<dyn Fn() -> LayoutWindow> = Box::new(window);
    Effect::new(move || {
        let (table, window) = (table.get_value(), window());
        spawn_local(async move {
            layout.try_set(Some(match engine.inspect_file(table, window).await {
                Ok(layout) => layout.ok_or_else(|| "This table is not read from Parquet files.".to_owned()),
                Err(failure) => Err(sentence(&failure.message)),
            }));
        });
    });
    layout
}

fn fault(cause: String) -> AnyView {
    view! { <p class="empty" role="alert">{cause}</p> }.into_any()
}

fn contents(table: StoredValue<String>, whole: FileLayout) -> AnyView {
    let (group_count, chunk_count) = (whole.group_count, whole.chunk_count);
    let (column, group) = (RwSignal::new(0_u32), RwSignal::new(None::<u32>));
    let groups = Pager::new("Row groups", ROWS_AT_ONCE, move || group_count);
    let columns = Pager::new("Columns", ROWS_AT_ONCE, move || chunk_count);
    let layout = watch(table, move || match group.get() {
        None => {
            let first_group = groups.range().start as u32;
            LayoutWindow { first_group, groups: ROWS_AT_ONCE, first_chunk: column.get(), chunks: 1 }
        }
        Some(first_group) => {
            let first_chunk = columns.range().start as u32;
            LayoutWindow { first_group, groups: 1, first_chunk, chunks: ROWS_AT_ONCE }
        }
    });
    let names: Vec<String> =
        whole.groups.iter().flat_map(|group| &group.chunks).map(|chunk| chunk.column.clone()).collect();
    let entry = |(index, name): (usize, &String)| view! { <option value=index>{name.clone()}</option> };
    let entries = names.iter().enumerate().map(entry).collect_view();
    let rows = move || {
        Some(match (layout.get()?, group.get_untracked()) {
            (Err(cause), _) => fault(cause),
            (Ok(layout), Some(_)) => chunks::of_group(&layout),
            (Ok(layout), None) => {
                chunks::of_column(&layout, names.get(column.get_untracked() as usize), group)
            }
        })
    };
    let back = move || {
        let heading = format!("All columns of row group {}", count(u64::from(group.get()?) + 1));
        Some(
            view! { <strong>{heading}</strong>{button("link", "Back to all row groups", move || group.set(None))} },
        )
    };
    view! {
        {totals(&whole)}
        <div class="bar">
            <label hidden=move || group.read().is_some()>
                "Column"
                <select class="field" on:change=move |event| column.set(event_target_value(&event).parse().unwrap_or(0))>
                    {entries}
                </select>
            </label>
            {back}
            <span class="grow"></span>
            {move || if group.read().is_some() { columns.buttons() } else { groups.buttons() }}
        </div>
        <div id=chunks::FRAME class="sheet-frame" role="region" aria-label="Row groups" tabindex="0">{rows}</div>
        <p class="dialog-foot quiet">{LESSON}" A value marked ≈ may have been cut short by the writer, and is only a bound."</p>
    }
    .into_any()
}

fn totals(whole: &FileLayout) -> AnyView {
    let totals = [
        counted(whole.rows, "row"),
        counted(whole.group_count.into(), "row group"),
        counted(whole.files.into(), "file"),
        bytes(whole.bytes),
    ];
    let writers = (!whole.writers.is_empty()).then(|| format!("Written by {}", whole.writers.join("; ")));
    view! {
        <div class="bar">
            <strong>{totals.join(" · ")}</strong>
            <span class="quiet grow" title=writers.clone()>{writers.clone()}</span>
        </div>
    }
    .into_any()
}
