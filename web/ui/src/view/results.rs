//! The results pane: rows as a table or a chart, how they were made, and progress with Cancel while the engine works.

use leptos::prelude::*;

use super::chart::Picked;
use super::export::export_menu;
use super::grid::grid;
use super::later::deferred;
use super::search::result_summary;
use super::verdict::{extent, verdict};
use super::widgets::{button, folding_heading};
use crate::browser::mark_first_result;
use crate::engine::{Activity, Lane};
use crate::format::counted;
use crate::state::{App, Output};

pub fn results() -> AnyView {
    let app = App::get();
    let pane = app.panes.results;
    let status = move || match app.engine.activity.get() {
        Activity::Idle => summary(),
        // An import shows its own progress.
        Activity::Working if app.imports.is_busy() && !app.engine.is_busy_with(Lane::Query) => summary(),
        Activity::Working => progress(),
        Activity::Stopping => view! { <span class="quiet">"Stopping…"</span> }.into_any(),
    };
    let (is_chart, picked) = (RwSignal::new(false), Picked::default());
    let has_rows = move || matches!(*app.output.read(), Output::Rows { .. });
    Effect::new(move || {
        app.output.track();
        app.confirmation.set(None);
    });
    let tab = move |(title, shows_chart): (&'static str, bool)| {
        let choose = move |_| {
            is_chart.set(shows_chart);
            pane.open.set(true);
        };
        let is_pressed = move || (is_chart.get() == shows_chart).to_string();
        view! { <button aria-pressed=is_pressed on:click=choose>{title}</button> }
    };
    let rows = move || match app.output.get() {
        Output::Rows { result, generation, .. } if is_chart.get() => {
            Some(deferred(move |later| (later.chart)(result.clone(), generation, picked)))
        }
        Output::Rows { result, generation, .. } => {
            queue_microtask(mark_first_result);
            Some(grid(result, Some(generation)))
        }
        Output::Empty | Output::Note(_) => None,
    };
    view! {
        <section
            class="results"
            class:folded=move || !pane.open.get()
            class:charted=move || is_chart.get() && has_rows()
            data-testid="results"
            aria-label="Results"
            aria-busy=move || (app.engine.activity.get() != Activity::Idle || app.imports.is_busy()).to_string()
            style=move || pane.style()
        >
            <div class="bar">
                {folding_heading(pane, "Results")}
                <div class="status" role="status">{status}</div>
                <div class="result-tools" hidden=move || !has_rows()>
                    <div class="tabs" role="group" aria-label="Show the result as">
                        {[("Table", false), ("Chart", true)].map(tab)}
                    </div>
                    {export_menu()}
                </div>
            </div>
            {rows}
        </section>
    }
    .into_any()
}

fn summary() -> AnyView {
    let app = App::get();
    if let Some(confirmation) = app.confirmation.get() {
        return confirmation.into_any();
    }
    match app.output.get() {
        Output::Empty => ().into_any(),
        Output::Note(note) => note.into_any(),
        Output::Rows { result, operator: Some(operator), .. } => {
            view! { <span>{counted(result.rows, "row")}" "<span class="quiet">"from "{operator}</span></span> }.into_any()
        }
        Output::Rows { result, step, .. } => {
            let Some((index, ran)) = step.and_then(|index| Some((index, app.ran(index)?))) else {
                return result_summary(&result).unwrap_or_else(|| counted(result.rows, "row").into_any());
            };
            let last = Memo::new(move |_| app.shown.get().map(|shown| shown.last()));
            let source = move || match last.get() == Some(index) {
                true => "from the final plan".to_owned(),
                false => format!("from step {index}"),
            };
            let rows = view! { <span>{extent(&ran)}" "<span class="quiet source">{source}</span></span> };
            (rows, " ", verdict(index, &ran)).into_any()
        }
    }
}

fn progress() -> AnyView {
    let app = App::get();
    let progress = app.engine.progress;
    let fraction = move || progress.read().as_ref().and_then(|progress| progress.fraction);
    let text = move || match progress.get() {
        Some(progress) if progress.rows_handled > 0 => {
            format!("{}: {} handled", progress.activity, counted(progress.rows_handled, "row"))
        }
        Some(progress) => progress.activity,
        None => "Working…".to_owned(),
    };
    view! {
        <div class="working" aria-live="off">
            <progress aria-label="Progress" value=fraction></progress>
            <span class="grow">{text}</span>
            {button("button", "Cancel", move || app.cancel())}
        </div>
    }
    .into_any()
}
