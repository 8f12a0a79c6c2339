//! The Plan map tab: which plan wins for which values of the query's constants, beside the plan at one place.

mod axes;
mod card;
mod plot;

use leptos::prelude::*;
use planlab_protocol::{Answer, PlanShape, PricedPlan};

use super::main_tabs::Parts;
use super::physical::refusal;
use super::plan::{Tree, tree_within};
use super::widgets::button;
use crate::diff::Mark;
use crate::format::{count, counted, sentence};
use crate::scene::Room;
use crate::state::{App, Asked, PlanMap};

pub const PARTS: Parts = Parts { left: axes::axes, bar, stage, right: card::card, key };

/// The cells that PageUp and PageDown move by.
const LEAP: f64 = 8.0;
const NO_CONSTANTS: &str = "The map shows which plan wins as a constant of the query changes. \
    This query has none: add a condition such as o.id < 500.";

fn with_plan<T>(asked: Asked, read: impl FnOnce(&PricedPlan, &PlanShape) -> T) -> Option<T> {
    if let Answer::PlanAt(priced, shape) = &*asked.answer()? { Some(read(priced, shape)) } else { None }
}

/// The plan for the values that are looked at, or for the query's own until that is here.
fn shown_plan(map: PlanMap) -> Asked {
    if map.probe.answer().is_some() { map.probe } else { map.own }
}

fn bar() -> AnyView {
    let (app, map) = (App::get(), App::get().plan_map);
    let progress = Memo::new(move |_| {
        map.axes.answer()?;
        map.with_sweep(|sweep| (sweep.planned(), sweep.points.len(), sweep.plans.len(), sweep.is_complete()))
    });
    let text = move || {
        let (planned, all, plans, is_complete) = progress.get()?;
        let (plans, all) = (counted(plans as u64, "plan"), counted(all as u64, "point"));
        Some(if is_complete {
            format!("{plans} at {all}")
        } else {
            format!("{plans} at {} of {all}", count(planned as u64))
        })
    };
    let is_unfinished = Memo::new(move |_| progress.get().is_some_and(|(.., is_complete)| !is_complete));
    let controls = move || {
        let fraction = move || progress.get().map(|(planned, all, ..)| planned as f64 / all as f64);
        let toggle = move |_| {
            if map.is_planning.get_untracked() { app.stop_planning_points() } else { app.plan_points() }
        };
        is_unfinished.get().then(|| view! {
            <div class="working map-progress">
                <progress aria-label="Points planned" value=fraction></progress>
                <button class="button" on:click=toggle>{move || if map.is_planning.get() { "Stop" } else { "Go on" }}</button>
            </div>
        })
    };
    view! {
        <p class="position grow" data-testid="map-status" role="status" aria-busy=move || map.is_planning.get().to_string()>{text}</p>
        {controls}
    }
    .into_any()
}

fn stage() -> AnyView {
    let (app, map) = (App::get(), App::get().plan_map);
    app.follow_plan_map();
    let has_constants = Memo::new(move |_| map.constants().map(|constants| !constants.is_empty()));
    let content = move || match has_constants.get() {
        None => refusal(map.constants),
        Some(false) => view! { <p class="quiet empty">{NO_CONSTANTS}</p> }.into_any(),
        Some(true) => untrack(|| {
            view! { <div class="map-side">{problem(map)}{plot::plot()}</div>{plan(map)} }.into_any()
        }),
    };
    view! { <div class="plan plan-map" data-testid="plan-map">{content}</div> }.into_any()
}

fn problem(map: PlanMap) -> AnyView {
    let text = move || {
        let why = map.axes.refusal().or(map.failure.get())?;
        let anew = move || {
            let suggested = |constants: Vec<_>| axes::suggested(&constants, &map.ranges.get_untracked());
            untrack(|| map.constants()).map(suggested).into_iter().for_each(|ranges| map.ranges.set(ranges));
        };
        Some(
            view! { <p class="search-note">"The map stops here: "{sentence(&why)}" "{button("link", "Use the suggested range", anew)}</p> },
        )
    };
    view! { <div role="alert">{text}</div> }.into_any()
}

/// The operators that the query's own plan lacks are marked.
fn plan(map: PlanMap) -> AnyView {
    let tree = Memo::new(move |_| {
        let own = with_plan(map.own, |_, shape| shape.operators.clone())?;
        with_plan(shown_plan(map), |priced, shape| {
            let operators = priced.nodes.iter().zip(shape.operators.iter().rev());
            let marks =
                operators.filter(|(_, words)| !own.contains(words)).map(|(node, _)| (node.node, Mark::New));
            Tree { marks: marks.collect(), ..Tree::priced("The plan at these values", priced) }
        })
    });
    tree_within(Room::NARROW, tree, RwSignal::new(None), Memo::new(|_| None))
}

fn key(app: App, key: &str) -> bool {
    let map = app.plan_map;
    let is_line = untrack(|| map.with_sweep(|sweep| sweep.is_line())) != Some(false);
    let upward = |cells: f64| if is_line { [cells, 0.0] } else { [0.0, cells] };
    match key {
        "ArrowLeft" => map.move_by([-1.0, 0.0]),
        "ArrowRight" => map.move_by([1.0, 0.0]),
        "ArrowUp" => map.move_by(upward(1.0)),
        "ArrowDown" => map.move_by(upward(-1.0)),
        "PageUp" => map.move_by(upward(LEAP)),
        "PageDown" => map.move_by(upward(-LEAP)),
        "Home" => map.move_by([f64::MIN, 0.0]),
        "End" => map.move_by([f64::MAX, 0.0]),
        "Escape" => map.chosen.set(None),
        _ => return false,
    }
    true
}
