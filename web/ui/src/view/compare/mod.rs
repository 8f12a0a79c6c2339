//! The Compare tab: two steps side by side, each under the chart of its trace's work.

mod card;
mod steps;

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{NodeRows, Step};

use super::main_tabs::Parts;
use super::plan::{Marked, half};
use super::widgets::picker;
use super::work_chart::{Work, work_chart};
use crate::chart::WorkScale;
use crate::diff::PlanDiff;
use crate::state::App;

pub const PARTS: Parts = Parts { left: steps::steps, bar, stage, right: card::card, key };
const SIDES: [&str; 2] = ["A", "B"];

fn bar() -> AnyView {
    let (app, rival) = (App::get(), App::get().comparison.rival);
    let rivals = Memo::new(move |_| app.rivals());
    let list = move || {
        let names = rivals.read().iter().map(|rival| rival.name.clone()).collect::<Vec<_>>();
        let choices = [vec!["Another step of this trace".to_owned()], names].concat();
        let is_chosen = move |name: &str| rival.read().as_ref().is_some_and(|rival| rival.name == name);
        let chosen = Signal::derive(move || {
            rivals.read().iter().position(|own| is_chosen(&own.name)).map_or(0, |at| at + 1)
        });
        let choose = Callback::new(move |at: usize| {
            rival.set(at.checked_sub(1).and_then(|at| rivals.read_untracked().get(at).cloned()))
        });
        picker("Compare with".to_owned(), &choices, chosen, choose)
    };
    view! { <span class="quiet" aria-hidden="true">"A is"</span>{list}<span class="grow"></span> }.into_any()
}

fn real_rows(app: App, side: usize, step: u32) -> Option<Arc<[NodeRows]>> {
    if app.comparison.is_live(side) {
        app.real_rows(step)
    } else {
        Some(app.comparison.rival_work.effort(step)?.nodes.as_slice().into())
    }
}

fn rows_handled(app: App, side: usize, step: u32) -> Option<u64> {
    if app.comparison.is_live(side) {
        app.rows_handled(step)
    } else {
        Some(app.comparison.rival_work.effort(step)?.rows_handled)
    }
}

/// Steps of one trace share their ids, so what moved can be shown. Others differ by what their operators do.
fn diffs(app: App, [(a, first), (b, second)]: &[(u32, Arc<Step>); 2]) -> [Arc<PlanDiff>; 2] {
    let is_logical =
        |step: u32| app.comparison.sides[1].trace.get().is_some_and(|trace| !trace.is_physical(step));
    let (first, second) = (&first.plan, &second.plan);
    let diffs = match app.comparison.is_live(0) && is_logical(*a) && is_logical(*b) {
        true => [PlanDiff::foretold(first, second, None), PlanDiff::new(first, second, None)],
        false => PlanDiff::unshared([first, second]),
    };
    diffs.map(Arc::new)
}

fn stage() -> AnyView {
    let (app, comparison) = (App::get(), App::get().comparison);
    let trace = app.watch_trace();
    Effect::new(move || {
        let (live, rival) = (trace.get(), comparison.rival.get());
        live.into_iter().for_each(|live| untrack(|| app.load_comparison(live, rival.clone())));
    });
    let steps = move || Some([comparison.sides[0].step.get()?, comparison.sides[1].step.get()?]);
    let marks = Memo::new(move |_| steps().map(|steps| (diffs(app, &steps), steps)));
    let work = [0, 1].map(|side| {
        Memo::new(move |_| Work::of(app.workload_of(side), |step| rows_handled(app, side, step)))
    });
    let scale = Memo::new(move |_| WorkScale::of(work[0].read().values().chain(work[1].read().values())));
    let side = move |side: usize| {
        let own = comparison.sides[side];
        let title = move || {
            let (trace, step) = (own.trace.get()?, own.wanted.get());
            Some(format!("Step {step}: {}", app.step_title(trace.steps.get(step as usize)?.rule.as_deref())))
        };
        let marked = Signal::derive(move || {
            let (diffs, steps) = marks.get()?;
            let (index, step) = steps[side].clone();
            Some(Marked {
                series: (index, false),
                name: format!("Plan {}", SIDES[side]),
                step,
                diff: diffs[side].clone(),
            })
        });
        let choose = Callback::new(move |step| app.compare_step(side, step));
        let chart =
            work_chart(format!("Step of {}", SIDES[side]), work[side], scale, own.wanted.into(), choose);
        let caption = view! { <p aria-live="polite"><span class="side-letter">{SIDES[side]}</span>" "{title}</p>{chart} };
        half(caption.into_any(), marked, Memo::new(move |_| real_rows(app, side, own.step.get()?.0)))
    };
    view! {
        <div class="plan compared" data-testid="compare" hidden=move || comparison.problem.read().is_some()>
            <div class="halves">{side(0)}{side(1)}</div>
        </div>
        {move || comparison.problem.get().map(|why| view! { <p class="empty" role="alert">{why}</p> })}
    }
    .into_any()
}

fn key(app: App, key: &str) -> bool {
    let (side, distance) = match key {
        "ArrowLeft" | "PageUp" => (1, -1),
        "ArrowRight" | "PageDown" => (1, 1),
        "Home" => (1, i32::MIN),
        "End" => (1, i32::MAX),
        "ArrowUp" => (0, -1),
        "ArrowDown" => (0, 1),
        _ => return false,
    };
    app.compare_step(side, app.comparison.sides[side].wanted.get_untracked().saturating_add_signed(distance));
    true
}
