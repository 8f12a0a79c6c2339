//! The figures of the two steps, and the ways to get something else to compare.

use leptos::prelude::*;

use super::{SIDES, rows_handled};
use crate::format::{count, estimate, gist, sentence};
use crate::search::ratio;
use crate::state::{App, Dialog};
use crate::view::icons::{self, icon};
use crate::view::widgets::button;

const GIST_CHARACTERS: usize = 200;

pub fn card() -> AnyView {
    let (app, rival) = (App::get(), App::get().comparison.rival);
    let heading = move || {
        match rival.get() {
        None => view! { <h2>"Two steps"</h2><p class="quiet">"Click a bar, or a number in the list, to choose each. The marks show what changed from A to B."</p> }.into_any(),
        Some(rival) => {
            let sql = rival.sql.map(|sql| view! { <code>{gist(&sql, GIST_CHARACTERS)}</code> });
            let text = format!("A is {}, and B is the trace on the page. An operator that only one of them has is blue.", rival.name.replacen('T', "t", 1));
            view! { <h2>"Two traces"</h2><p class="quiet">{text}</p>{sql} }.into_any()
        }
    }
    };
    view! {
        <section class="card" data-testid="compare-card" aria-label="Comparison">
            <div class="card-body" tabindex="0" data-scrolls="">
                <p class="eyebrow">"Compare"</p>
                {heading}
                {move || figures(app)}
                <p class="quiet">"A bar is the sum of the rows that all operators of a step produce: grey as estimated, and blue as counted."</p>
                <h3>"Compare something else"</h3>
                {button("button wide", "Keep this trace as A", move || app.keep_trace())}
                <p class="quiet">"Then change the query, a switch or the program, and B follows."</p>
                {button("button wide", "Reorder the rules…", move || app.dialog.set(Some(Dialog::Program)))}
            </div>
            <div class="card-foot">
                <button class="button wide" on:click=move |_| app.run_both_traces()>{icon(icons::PLAY)}"Run every step"</button>
            </div>
        </section>
    }
    .into_any()
}

fn figures(app: App) -> Option<AnyView> {
    let sides = app.comparison.sides;
    let (steps, traces) =
        ([sides[0].step.get()?, sides[1].step.get()?], [sides[0].trace.get()?, sides[1].trace.get()?]);
    let row = |name: &'static str, values: [Option<f64>; 2], show: fn(f64) -> String| {
        let [a, b] = values.map(|value| value.map_or("–".to_owned(), show));
        let change = values[0].zip(values[1]).filter(|(a, b)| a != b).map(|(a, b)| ratio(b, a));
        view! { <tr><th scope="row">{name}</th><td>{a}</td><td>{b}" "<span class="excess">{change}</span></td></tr> }
    };
    let whole = |number: f64| count(number as u64);
    let mut rows = vec![
        row("Rows handled, est.", steps.each_ref().map(|(_, step)| Some(step.estimated_work)), estimate),
        row(
            "Really handled",
            [0, 1].map(|side| rows_handled(app, side, steps[side].0).map(|rows| rows as f64)),
            whole,
        ),
        row("Operators", steps.each_ref().map(|(_, step)| Some(step.plan.walk().count() as f64)), whole),
    ];
    rows.extend(
        (!app.comparison.is_live(0))
            .then(|| row("Rewrites", traces.map(|trace| Some(trace.last_rewrite.into())), whole)),
    );
    let uncounted = [0, 1].map(|side| {
        let why = app.workload_of(side).efforts.read().get(&steps[side].0)?.clone().err()?;
        Some(view! { <p class="quiet">{format!("{} has no count. {}", SIDES[side], sentence(&why))}</p> })
    });
    let table = view! {
        <table class="versus" data-testid="versus">
            <tr><th scope="col"><span class="unseen">"Figure"</span></th><th scope="col">{SIDES[0]}</th><th scope="col">{SIDES[1]}</th></tr>
            {rows}
        </table>
        {uncounted}
    };
    Some(table.into_any())
}
