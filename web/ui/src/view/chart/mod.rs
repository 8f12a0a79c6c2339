//! A result as a chart, under the pickers of its columns.

mod drawing;
mod pickers;

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{ChartData, ChartSpec, ResultColumn, ResultInfo};

use crate::chart::{Titles, default_spec, notes};
use crate::engine::Lane;
use crate::format::sentence;
use crate::state::App;
pub use drawing::{colour, shapes};

/// What the user picked last. It holds for the next result with the same columns.
pub type Picked = StoredValue<Option<(Vec<ResultColumn>, ChartSpec)>>;

#[derive(Clone)]
enum Shown {
    Message(String),
    Chart(Arc<ChartData>, ChartSpec),
}

pub fn chart(result: Arc<ResultInfo>, generation: u32, picked: Picked) -> AnyView {
    let earlier = picked.get_value().filter(|(columns, _)| *columns == result.columns);
    let content = match earlier.map(|(_, spec)| spec).or_else(|| default_spec(&result)) {
        Some(spec) => with_pickers(result, generation, spec, picked),
        None => message("A chart needs a column of numbers, and this result has none.".to_owned()),
    };
    view! { <div class="chart" data-testid="chart">{content}</div> }.into_any()
}

fn with_pickers(result: Arc<ResultInfo>, generation: u32, spec: ChartSpec, picked: Picked) -> AnyView {
    let engine = App::get().engine;
    let (spec, shown) = (RwSignal::new(spec), RwSignal::new(Shown::Message("Drawing…".to_owned())));
    let (id, columns) = (result.id, StoredValue::new(result.columns.clone()));
    let requests = RwSignal::new(0_u32);
    Effect::new(move |earlier: Option<()>| {
        let spec = spec.get();
        if earlier.is_some() {
            picked.set_value(Some((columns.get_value(), spec.clone())));
        }
        *requests.write() += 1;
        spawn_local(async move {
            engine.abandon(&[Lane::Chart]);
            let outcome = engine.chart(id, generation, spec.clone()).await;
            requests.try_update(|requests| *requests -= 1);
            if requests.try_get_untracked() == Some(0) {
                shown.set(match outcome {
                    Ok(data) => Shown::Chart(data.into(), spec),
                    Err(failure) => Shown::Message(sentence(&format!("No chart: {}", failure.message))),
                });
            }
        });
    });
    on_cleanup(move || engine.abandon(&[Lane::Chart]));
    let content = move || match shown.get() {
        Shown::Message(text) => message(text),
        Shown::Chart(data, spec) if data.counts.used == 0 => {
            message(format!("There is nothing to draw. {}", notes(&data, &spec)))
        }
        Shown::Chart(data, spec) => {
            let (titles, notes) = (Titles::new(&spec, &columns.read_value()), notes(&data, &spec));
            let legend = (data.series.len() > 1 || spec.series.is_some()).then(|| drawing::legend(&data));
            let notes = view! { <p class="chart-notes" data-testid="chart-notes">{notes}</p> };
            (legend, drawing::drawing(data, spec.kind, titles), notes).into_any()
        }
    };
    let is_busy = move || (requests.get() > 0).to_string();
    view! {
        {pickers::pickers(&result.columns, spec)}
        <div class="chart-body" aria-busy=is_busy>{content}</div>
    }
    .into_any()
}

fn message(text: String) -> AnyView {
    view! { <p class="chart-message">{text}</p> }.into_any()
}
