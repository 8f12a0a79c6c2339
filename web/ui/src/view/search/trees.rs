//! The winner and an alternative side by side: drawn, or as outlines, which stay legible at any size.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{NodeCost, PlanComparison, PlanNode, PricedPlan};

use super::alternative::SIDES;
use crate::diff::{Mark, unshared};
use crate::format::{cost, estimate, particulars, title};
use crate::scene::Room;
use crate::state::App;
use crate::view::plan::{Tree, cumulative, tree_within};
use crate::view::widgets::{button, either};

/// A drawing of more does not fit half of the stage.
const MOST_DRAWN_LEAVES: usize = 4;

pub fn trees(comparison: Arc<PlanComparison>) -> AnyView {
    let app = App::get();
    let leaves = comparison.plans[1].plan.walk().filter(|(node, _)| node.children.is_empty()).count();
    let chosen = app.search.opened.is_outlined;
    let is_outlined = chosen.get().unwrap_or(leaves > MOST_DRAWN_LEAVES);
    let half = |side: usize| {
        let own = &comparison.plans[side];
        let marks = unshared(&own.plan, &comparison.plans[1 - side].plan);
        view! {
            <figure>
                <figcaption><strong>{SIDES[side]}</strong>{format!(", cost {}", cost(own.cost))}</figcaption>
                {if is_outlined { outline(own, &marks, side) } else { drawing(own, marks, side) }}
            </figure>
        }
    };
    let choose = Callback::new(move |is_whole| app.compare_alternative(is_whole));
    let extent =
        either("Compare", ["This group", "Whole query"], Signal::stored(comparison.is_whole), choose);
    let choose = Callback::new(move |is_outlined| chosen.set(Some(is_outlined)));
    let form = either("Show the plans as", ["Drawing", "Outline"], Signal::stored(is_outlined), choose);
    view! {
        <div class="search" data-testid="alternative">
            <div class="timeline">
                {button("button", "Back to the search", move || app.close_alternative())}
                <span class="quiet grow">"Coloured: in one plan only. Costs include the inputs."</span>
                <div hidden=!comparison.has_rival>{extent}</div>
                {form}
            </div>
            <div class="search-panes"><div class="halves rivals">{half(0)}{half(1)}</div></div>
        </div>
    }
    .into_any()
}

fn drawing(priced: &PricedPlan, marks: Vec<(u32, Mark)>, side: usize) -> AnyView {
    let opened = App::get().search.opened;
    let tree = Tree::rival(SIDES[side], priced, marks);
    let real_rows = Memo::new(move |_| {
        let ran = opened.trial.get()?.ok()?;
        // The winner of a group may not be in the plan that ran.
        let is_whole = opened.comparison.get()?.is_whole;
        (side == 1 || is_whole).then(|| ran.runs[side].nodes.as_slice().into())
    });
    let tree = Memo::new(move |_| Some(tree.clone()));
    untrack(|| tree_within(Room::TIGHT, tree, opened.selected[side], real_rows))
}

fn outline(priced: &PricedPlan, marks: &[(u32, Mark)], side: usize) -> AnyView {
    let selected = App::get().search.opened.selected[side];
    let line = |((node, depth), own): ((&PlanNode, usize), &NodeCost)| {
        let (id, is_marked) = (node.id, marks.iter().any(|(marked, _)| *marked == node.id));
        let details = particulars(node);
        let note = if is_marked { ", in this plan only" } else { "" };
        view! {
            <li class=if is_marked { "new" } else { "" } style=format!("--depth: {depth}")>
                <button
                    title=format!("{}: {details}\nAbout {} rows{note}", title(node), estimate(node.estimated_rows))
                    aria-pressed=move || (selected.get() == Some(id)).to_string()
                    on:click=move |_| selected.set(Some(id))
                >
                    <span class="grow"><strong>{title(node)}</strong>{format!(" {details} ")}</span>
                    <span>{cumulative(own)}</span>
                </button>
            </li>
        }
    };
    let lines = priced.plan.walk().zip(&priced.nodes).map(line).collect_view();
    view! { <ol class="plan-outline" data-scrolls="">{lines}</ol> }.into_any()
}
