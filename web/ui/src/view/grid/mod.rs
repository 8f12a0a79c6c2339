//! A grid that draws only the rows and columns in sight.

mod metrics;
mod pages;
mod scroll;

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{Cell, ResultInfo};

use super::icons;
use super::widgets::{copy_button, icon_button};
use crate::format::{count, counted, shortened};
use crate::state::App;
use metrics::{HEADER_HEIGHT, Metrics, ROW_HEIGHT};
use pages::Pages;
use scroll::Scroll;

/// A cell shows no more than this. The rest is in the viewer.
const LONGEST_CELL: usize = 300;

#[derive(Clone, Copy)]
struct Grid {
    pages: Pages,
    scroll: Scroll,
    columns: Memo<Range<usize>>,
}

/// `generation` names the worker that has the rows after the first, if there are any.
pub fn grid(result: Arc<ResultInfo>, generation: Option<u32>) -> AnyView {
    let engine = App::get().engine;
    let metrics = Metrics::new(&result);
    let extent = format!(
        "width: {}px; height: {}px; --gutter: {}px",
        metrics.width(),
        metrics.height(),
        metrics.edges[0]
    );
    let (row_count, column_count) = (result.rows, result.columns.len());
    let (pages, scroll) = (Pages::new(result, generation), Scroll::new(metrics));
    let rows =
        Memo::new(move |_| scroll.metrics.read_value().rows_at(scroll.offset.get(), scroll.size.get()));
    let columns =
        Memo::new(move |_| scroll.metrics.read_value().columns_at(scroll.left.get(), scroll.size.get()));
    let grid = Grid { pages, scroll, columns };
    Effect::new(move || pages.fetch(engine, rows.get()));
    let lift = move || {
        let first = rows.read().start as f64 * ROW_HEIGHT;
        format!("top: {}px", HEADER_HEIGHT + scroll.top.get() + first - scroll.offset.get())
    };
    let lost = "The engine no longer holds the rest of these rows. Run the query again to see them.";
    view! {
        <div class="grid-frame">
            <div
                node_ref=scroll.node
                class="grid"
                role="grid"
                aria-label="Rows"
                aria-rowcount=row_count + 1
                aria-colcount=column_count + 1
                tabindex="0"
                data-scrolls=""
                on:scroll=move |_| scroll.scrolled()
                on:wheel=move |event| scroll.wheel(&event)
                on:keydown=move |event| scroll.key(&event)
            >
                <div class="sheet" style=extent>
                    {headings(grid)}
                    <div class="rows" role="rowgroup" style=lift>
                        <For
                            each=move || rows.get()
                            key=|index| *index
                            children=move |index| row(grid, index)
                        />
                    </div>
                </div>
            </div>
            {move || viewer(grid)}
            {move || pages.lost.get().then(|| view! { <p class="lost" role="status">{lost}</p> })}
        </div>
    }
    .into_any()
}

impl Grid {
    fn cell_style(self, column: usize) -> String {
        let edges = &self.scroll.metrics.read_value().edges;
        format!("left: {}px; width: {}px", edges[column], edges[column + 1] - edges[column])
    }
}

fn headings(grid: Grid) -> AnyView {
    let heading = move |index: usize| {
        let column = grid.pages.result.read_value().columns[index].clone();
        view! {
            <div
                role="columnheader"
                class:numeric=column.numeric
                aria-colindex=index + 2
                title=format!("{} {}", column.name, column.type_name)
                style=grid.cell_style(index)
            >
                {column.name.clone()}
                " "
                <span class="quiet">{column.type_name.clone()}</span>
            </div>
        }
    };
    view! {
        <div class="headings" role="row" aria-rowindex="1">
            <div class="gutter" role="columnheader"><span class="unseen">"Row"</span></div>
            {move || grid.columns.get().map(heading).collect_view()}
        </div>
    }
    .into_any()
}

fn row(grid: Grid, index: u64) -> AnyView {
    let values = Memo::new(move |_| grid.pages.cells(index, grid.columns.get()).unwrap_or_default());
    let cells = move || {
        grid.columns
            .get()
            .zip(values.get())
            .map(|(column, value)| cell(grid, index, column, value))
            .collect_view()
    };
    view! {
        <div role="row" aria-rowindex=index + 2>
            <div class="gutter" role="rowheader">{count(index + 1)}</div>
            {cells}
        </div>
    }
    .into_any()
}

fn cell(grid: Grid, row: u64, column: usize, value: Cell) -> AnyView {
    let chosen = grid.scroll.chosen;
    let (class, label) = match value.as_deref() {
        None => ("null", Some("NULL, no value")),
        Some("") => ("blank", Some("Empty text")),
        Some(_) => ("value", None),
    };
    let text = shortened(value.as_deref().unwrap_or("NULL"), LONGEST_CELL);
    view! {
        <div
            role="gridcell"
            class:numeric=grid.pages.result.read_value().columns[column].numeric
            aria-colindex=column + 2
            aria-label=label
            aria-selected=move || (chosen.get() == Some((row, column))).then_some("true")
            style=grid.cell_style(column)
            on:click=move |_| chosen.set(Some((row, column)))
        >
            <span class=class>{(!text.is_empty()).then_some(text)}</span>
        </div>
    }
    .into_any()
}

/// The chosen cell, whole.
fn viewer(Grid { pages, scroll, .. }: Grid) -> Option<AnyView> {
    let (row, column) = scroll.chosen.get()?;
    let value = pages.cells(row, column..column + 1).and_then(|mut cells| cells.pop());
    let place = format!("{}, row {}", pages.result.read_value().columns[column].name, count(row + 1));
    let note = match &value {
        None => String::new(),
        Some(None) => "NULL: there is no value".to_owned(),
        Some(Some(text)) => counted(text.chars().count() as u64, "character"),
    };
    let value = value.flatten();
    let view = view! {
        <div class="cell-viewer" role="group" aria-label="Cell">
            <div class="bar">
                <strong class="grow">{place}</strong>
                {value.clone().map(copy_button)}
                {icon_button(icons::CLOSE, "Close the cell", move || scroll.chosen.set(None))}
            </div>
            <div class="cell-text" tabindex="0" data-scrolls="" aria-live="polite">
                <pre>{value}</pre>
                <p class="quiet">{note}</p>
            </div>
        </div>
    };
    Some(view.into_any())
}
