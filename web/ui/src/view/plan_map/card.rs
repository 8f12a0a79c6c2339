//! The right column of the plan map: the place that is looked at, and how the plans differ.

use leptos::prelude::*;

use super::{shown_plan, with_plan};
use crate::format::cost;
use crate::map::{LegendEntry, legend, letter};
use crate::state::{App, PlanMap};
use crate::view::chart::colour;
use crate::view::estimates::TRUE_COUNTS;

const MOST_DIFFERENCES: usize = 3;
const MOST_PLANS: usize = 40;
const ONE_PLAN: &str =
    "One plan wins everywhere. Try another constant, a logarithmic scale, or an index on the column.";
const BY_ESTIMATES: &str =
    "The map goes by estimates, since true counts hold only for the values that were run.";

pub fn card() -> AnyView {
    let (app, map) = (App::get(), App::get().plan_map);
    let entries = Memo::new(move |_| {
        let entries = with_plan(map.own, |_, own| map.with_sweep(|sweep| legend(sweep, own)));
        entries.flatten().filter(|_| map.axes.answer().is_some()).unwrap_or_default()
    });
    let current = Memo::new(move |_| {
        with_plan(shown_plan(map), |_, shape| map.with_sweep(|sweep| sweep.plan_of(shape.key)))??
    });
    let heading = move || {
        let name =
            current.get().map_or_else(|| "This plan".to_owned(), |plan| format!("Plan {}", letter(plan)));
        with_plan(shown_plan(map), |priced, _| format!("{name} costs {}", cost(priced.cost)))
    };
    let count = Memo::new(move |_| entries.read().len());
    let list = move || {
        (0..count.get().min(MOST_PLANS)).map(|index| item(map, entries, index, current)).collect_view()
    };
    let remark = move || match count.get() {
        1 if !map.is_planning.get() => Some(ONE_PLAN.to_owned()),
        count => {
            count.checked_sub(MOST_PLANS).filter(|more| *more > 0).map(|more| format!("And {more} more."))
        }
    };
    view! {
        <section class="card" data-testid="map-card" aria-label="Plans on the map" hidden=move || count.get() == 0>
            <div class="map-place">
                <h2>{heading}</h2>
                <code>{move || place(map)}</code>
            </div>
            <div class="card-body">
                <ul class="map-legend" aria-label="Plans">{list}</ul>
                <p class="quiet">{remark}</p>
                <p class="quiet" hidden=move || app.option(TRUE_COUNTS).is_none()>{BY_ESTIMATES}</p>
            </div>
            <div class="card-foot">
                <p class="quiet" hidden=move || map.chosen.get().is_some()>"Drag across the map, or use the arrow keys."</p>
                <button class="button wide" aria-disabled=move || map.chosen.get().is_none().to_string() on:click=move |_| app.use_chosen_values()>
                    "Put these values into the query"
                </button>
            </div>
        </section>
    }
    .into_any()
}

fn place(map: PlanMap) -> Option<String> {
    let conditions = match map.looked_at() {
        Some(cell) => map.with_sweep(|sweep| sweep.conditions(cell))?,
        None => {
            let (constants, ranges) = (map.constants()?, map.ranges.get());
            let chosen = ranges.iter().filter_map(|range| constants.get(range.constant as usize));
            chosen.map(|constant| format!("{} {}", constant.subject, constant.words)).collect()
        }
    };
    Some(conditions.join("\n"))
}

/// The button outlives its words, which change as the map fills.
fn item(
    map: PlanMap,
    entries: Memo<Vec<LegendEntry>>,
    index: usize,
    current: Memo<Option<usize>>,
) -> AnyView {
    let entry = Memo::new(move |_| entries.read().get(index).cloned());
    let choose = move |_| map.chosen.set(entry.get_untracked().map(|entry| entry.cell));
    let is_current = move || (entry.read().as_ref().map(|entry| entry.plan) == current.get()).to_string();
    view! { <li><button aria-current=is_current on:click=choose>{move || entry.get().map(words)}</button></li> }.into_any()
}

fn words(LegendEntry { plan, is_own, extent, differences, .. }: LegendEntry) -> AnyView {
    let more = differences.len().checked_sub(MOST_DIFFERENCES).filter(|more| *more > 0);
    let difference = |words: String| view! { <code title=words.clone()>{words.clone()}</code> };
    view! {
        <strong class="swatch" style=colour(plan)>{letter(plan)}</strong>
        <span><strong>{extent}</strong>{is_own.then(|| view! { <span class="quiet">" · your query"</span> })}</span>
        {differences.into_iter().take(MOST_DIFFERENCES).map(difference).collect_view()}
        {more.map(|more| view! { <span class="quiet">{format!("and {more} more")}</span> })}
    }
    .into_any()
}
