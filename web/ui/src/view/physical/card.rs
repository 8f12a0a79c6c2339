//! The right column of the Physical tab: the plan as a whole, or the selected operator's cost and its rivals.

use leptos::prelude::*;
use planlab_protocol::{Answer, Candidate, NodeCost, OperatorChoice, PhysicalPlan, PricedPlan, Question};

use super::{last_step, with_plan};
use crate::format::{cost, counted, estimate, exact_cost, percent, sentence, telling_title};
use crate::state::App;
use crate::view::details::panel;
use crate::view::estimates::{hindsight, misses};
use crate::view::widgets::{button, figure};
use crate::view::working::working;

const FRAGMENT_KEY: &str = "Each colour is a major fragment. On an edge, 01 × 2 says that fragment 01 runs as 2 minor fragments. F makes room for a tall plan.";
const DEAREST_LISTED: usize = 3;

pub fn right() -> AnyView {
    let app = App::get();
    let last = last_step(app);
    let content = move || {
        let (selected, step) = (app.selection.node.get(), last.get());
        with_plan(app, |physical| {
            let mut nodes = physical.priced.plan.walk().zip(&physical.priced.nodes);
            match nodes.find(|(_, cost)| Some(cost.node) == selected) {
                Some(((node, _), cost)) => panel(node, step, Some(cost_of(&physical.priced, cost))),
                None => overview(physical, step),
            }
        })
    };
    view! { {hindsight()} {content} }.into_any()
}

fn overview(PhysicalPlan { priced, unit, notes, .. }: &PhysicalPlan, step: u32) -> AnyView {
    let selected = App::get().selection.node;
    let mut dearest: Vec<&NodeCost> = Vec::new();
    for node in priced.nodes.iter().filter(|node| node.own > 0.0) {
        dearest.insert(dearest.partition_point(|other| other.own >= node.own), node);
    }
    let item = |node: &&NodeCost| {
        let (id, share) = (node.node, priced.share(node.own));
        view! {
            <li>
                <button class="share" style=format!("--share: {share:.3}") on:click=move |_| selected.set(Some(id))>
                    <code class="grow">{priced.plan.find(id).map(telling_title)}</code>
                    <strong>{percent(share)}</strong>
                </button>
            </li>
        }
    };
    view! {
        <section class="card" aria-label="The chosen plan">
            <div class="card-body" tabindex="0" data-scrolls="">
                <p class="eyebrow">"Physical plan"</p>
                <h2>{format!("It costs {}", exact_cost(priced.cost))}</h2>
                <p class="quiet">{format!("The unit is {unit}. Select an operator for its cost worked out, and for the plans that lost to it.")}</p>
                {priced.plan.fragment.map(|_| view! { <p class="quiet">{FRAGMENT_KEY}</p> })}
                {notes.iter().map(|note| view! { <p class="search-note">{sentence(note)}</p> }).collect_view()}
                {(!dearest.is_empty()).then(|| view! { <h3>"Where the cost is"</h3> })}
                <ul class="misses">{dearest.iter().take(DEAREST_LISTED).map(item).collect_view()}</ul>
                {misses(priced.plan.clone(), step)}
            </div>
        </section>
    }
    .into_any()
}

fn cost_of(priced: &PricedPlan, node: &NodeCost) -> AnyView {
    let asked = App::get().answer_to(Question::Operator { node: node.node });
    let choice =
        move || if let Answer::Operator(choice) = &*asked.answer()? { Some(choice_of(choice)) } else { None };
    let runs = match node.runs {
        0.0 => Some(figure("Runs", "within the index join".to_owned())),
        1.0 => None,
        runs => Some(figure("Expected runs", estimate(runs))),
    };
    let with_share = |part: f64| format!("{} · {}", exact_cost(part), percent(priced.share(part)));
    view! {
        <h3>"Cost"</h3>
        <dl class="figures">
            {figure("Its own", with_share(node.own))}
            {figure("With its inputs", with_share(node.cumulative))}
            {runs}
            {figure("Delivers", if node.order.is_empty() { "no order".to_owned() } else { format!("order by {}", node.order) })}
        </dl>
        {choice}
    }
    .into_any()
}

fn choice_of(choice: &OperatorChoice) -> AnyView {
    let app = App::get();
    let considered = choice.group.map(|group| {
        let asked = match choice.required.as_str() {
            "" => "Each makes these rows, in any order.".to_owned(),
            order => format!("Each makes these rows in the order {order}."),
        };
        let way = match choice.more {
            0 => "Open in the Search tab".to_owned(),
            more => format!("See {} in the Search tab", counted(more.into(), "other")),
        };
        view! {
            <h3>"What the search considered"</h3>
            <p class="quiet">{asked}" Costs include the inputs."</p>
            <ol class="candidates" aria-label="Candidates">{choice.candidates.iter().map(candidate).collect_view()}</ol>
            {button("link", way, move || app.open_group(group))}
        }
    });
    view! { {(!choice.working.is_empty()).then(|| working(&choice.working))} {considered} }.into_any()
}

fn candidate(candidate: &Candidate) -> AnyView {
    let pruned = candidate.is_pruned.then_some("pruned at ");
    view! {
        <li>
            <code class="grow">{candidate.operator.clone()}</code>
            <span><span class="quiet">{pruned}</span><strong>{cost(candidate.cost)}</strong></span>
            <span class="quiet" title=candidate.detail.clone()>{candidate.detail.clone()}</span>
        </li>
    }
    .into_any()
}
