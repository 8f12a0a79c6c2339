//! The Physical tab: the plan that the search chose, with what each operator costs.

mod card;
mod options;
mod table;

use leptos::prelude::*;
use planlab_protocol::{Answer, PhysicalPlan, Question};

use super::main_tabs::{Parts, distance_of};
use super::plan::{RealRows, Tree, tree};
use super::widgets::{button, either};
use crate::format::{cost, sentence};
use crate::state::{App, Asked};

pub const PARTS: Parts = Parts { left: options::options, bar, stage, right: card::right, key };

fn with_plan<T>(app: App, read: impl FnOnce(&PhysicalPlan) -> T) -> Option<T> {
    if let Answer::Physical(physical) = &*app.physical.answer()? { Some(read(physical)) } else { None }
}

fn last_step(app: App) -> Memo<u32> {
    Memo::new(move |_| app.shown.get().map_or(0, |shown| shown.last()))
}

fn bar() -> AnyView {
    let app = App::get();
    let lists = app.panes.lists_costs;
    let total = move || with_plan(app, |physical| format!("Estimated cost {}", cost(physical.priced.cost)));
    view! {
        <p class="position grow" data-testid="total-cost" aria-live="polite">{total}</p>
        {either("Show the plan as", ["Tree", "List"], lists.into(), Callback::new(move |is_list| lists.set(is_list)))}
    }
    .into_any()
}

fn stage() -> AnyView {
    let app = App::get();
    app.keep_asking(app.physical, Box::new(|| Some(Question::Physical)));
    let last = last_step(app);
    let real_rows: RealRows = Memo::new(move |_| app.real_rows(last.get()));
    let chosen =
        Memo::new(move |_| with_plan(app, |physical| Tree::priced("The chosen plan", &physical.priced)));
    let is_there = Memo::new(move |_| chosen.read().is_some());
    let content = move || match app.panes.lists_costs.get() {
        _ if !is_there.get() => refusal(app.physical),
        true => table::table(real_rows),
        false => tree(chosen, app.selection.node, real_rows),
    };
    view! { <div class="plan" data-testid="physical">{content}</div> }.into_any()
}

/// Why a tab that rests on the search has nothing to show, with the way back.
pub fn refusal(asked: Asked) -> AnyView {
    asked.refusal().map(nothing_to_show).into_any()
}

pub fn nothing_to_show(why: String) -> AnyView {
    let app = App::get();
    let reset = (!untrack(|| app.shows_submitted_plan()))
        .then(|| button("button", "Reset the planner", move || app.reset_planner()));
    view! { <div class="empty"><p class="quiet">"Nothing to show: "{sentence(&why)}</p>{reset}</div> }
        .into_any()
}

/// Walks through the operators, parents first.
fn key(app: App, key: &str) -> bool {
    let Some(distance) = distance_of(key) else { return false };
    let moved = |physical: &PhysicalPlan| {
        let nodes = &physical.priced.nodes;
        let index = match nodes.iter().position(|node| Some(node.node) == app.selection.node.get()) {
            Some(index) => index.saturating_add_signed(distance),
            None => (distance.saturating_sub(1)).max(0) as usize,
        };
        nodes.get(index).or(nodes.last()).map(|node| node.node)
    };
    app.selection.node.set(untrack(|| with_plan(app, moved)).flatten());
    true
}
