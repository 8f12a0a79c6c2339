//! The figures of two plans for one query, side by side.

use leptos::prelude::*;
use planlab_protocol::AlternativeRun;

use crate::format::{cost, count, duration};
use crate::search::ratio;

/// Shorter runs differ by chance.
const TELLING_MS: f64 = 10.0;

/// `costs` are named estimates. Beside a figure of the side `rated` stands its ratio to the other side's.
pub fn versus(
    sides: [&'static str; 2],
    rated: usize,
    costs: &[(&'static str, [f64; 2])],
    ran: Option<&AlternativeRun>,
) -> AnyView {
    let row = |name: &'static str, values: [f64; 2], show: fn(f64) -> String, least_telling: f64| {
        let cell = |side: usize| {
            let is_telling = side == rated && values[0].max(values[1]) >= least_telling;
            let excess = is_telling
                .then(|| view! { " "<span class="excess">{ratio(values[side], values[1 - side])}</span> });
            view! { <td>{show(values[side])}{excess}</td> }
        };
        view! { <tr><th scope="row">{name}</th>{cell(0)}{cell(1)}</tr> }
    };
    let mut rows: Vec<_> = costs.iter().map(|(name, values)| row(name, *values, cost, 0.0)).collect();
    if let Some(AlternativeRun { runs, .. }) = ran {
        let handled = runs.each_ref().map(|run| run.rows_handled as f64);
        rows.push(row("Rows handled", handled, |rows| count(rows as u64), 0.0));
        rows.push(row("Time", runs.each_ref().map(|run| run.elapsed_ms), duration, TELLING_MS));
    }
    view! {
        <table class="versus" data-testid="versus">
            <tr><th scope="col"><span class="unseen">"Figure"</span></th><th scope="col">{sides[0]}</th><th scope="col">{sides[1]}</th></tr>
            {rows}
        </table>
    }
    .into_any()
}
