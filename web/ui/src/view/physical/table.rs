//! The chosen plan as a list, one operator a row.

use leptos::html::Button;
use leptos::prelude::*;
use planlab_protocol::{NodeCost, PlanNode, PricedPlan};

use super::with_plan;
use crate::accuracy::{Miss, rows_of};
use crate::browser::reveal;
use crate::format::{cost, count, estimate, percent, title};
use crate::state::App;
use crate::view::plan::RealRows;

const HEADINGS: [&str; 7] = ["Operator", "Order", "Est. rows", "Real rows", "Own cost", "In all", "Share"];

pub fn table(real_rows: RealRows) -> AnyView {
    let app = App::get();
    let rows = move || {
        with_plan(app, |physical| {
            let nodes = physical.priced.plan.walk().zip(&physical.priced.nodes);
            nodes
                .map(|((node, depth), cost)| row(&physical.priced, node, depth, cost, real_rows))
                .collect_view()
        })
    };
    view! {
        <div class="cost-list">
            <table aria-label="The chosen plan">
                <thead><tr>{HEADINGS.map(|heading| view! { <th scope="col">{heading}</th> })}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn row(priced: &PricedPlan, node: &PlanNode, depth: usize, costs: &NodeCost, real_rows: RealRows) -> AnyView {
    let (selected, id, estimated) = (App::get().selection.node, node.id, node.estimated_rows);
    let is_selected = move || selected.get() == Some(id);
    let button = NodeRef::<Button>::new();
    Effect::new(move || button.get().filter(|_| is_selected()).iter().for_each(|button| reveal(button)));
    let real = move || rows_of(&real_rows.get()?, id);
    let miss = move || {
        let miss = Miss::of(estimated, real()?).filter(Miss::is_bad)?;
        Some(view! { <strong class="miss" role="img" aria-label=miss.words()>{miss.sign()}</strong>" " })
    };
    let (share, first_line) = (priced.share(costs.own), node.lines.first().map(|line| line.text.clone()));
    view! {
        <tr class:selected=is_selected on:click=move |_| selected.set(Some(id))>
            <th scope="row" style=format!("--depth: {depth}")>
                <button node_ref=button aria-pressed=move || is_selected().to_string()>
                    <strong>{title(node)}</strong>" "<span class="quiet">{first_line}</span>
                </button>
            </th>
            <td title=costs.order.clone()>{costs.order.clone()}</td>
            <td>{miss}{estimate(estimated)}</td>
            <td>{move || real().map(|real| count(real.rows))}</td>
            <td>{cost(costs.own)}</td>
            <td>{cost(costs.cumulative)}</td>
            <td class="share" style=format!("--share: {share:.3}")>{percent(share)}</td>
        </tr>
    }
    .into_any()
}
