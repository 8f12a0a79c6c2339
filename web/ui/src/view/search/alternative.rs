//! The card of an alternative: what it costs beside the winner, what differs, and how both did when run.

use leptos::prelude::*;
use planlab_protocol::{AlternativeRun, PlanComparison, ResultInfo};

use super::card::{frame, heading, opening, remark};

use crate::diff::unshared;
use crate::format::{counted, duration, sentence};
use crate::search::what_it_does;
use crate::state::App;
use crate::view::icons::{self, icon};
use crate::view::verdict::against;
use crate::view::versus::versus;
use crate::view::working::working;

pub const SIDES: [&str; 2] = ["Winner", "Alternative"];
const MOST_DIFFERENCES: usize = 3;

pub fn card() -> AnyView {
    let app = App::get();
    let opened = app.search.opened;
    let body = move || {
        let comparison = opened.comparison.get()?;
        let mut parts = vec![
            opening("Alternative".to_owned(), comparison.operator.clone(), comparison.fate.clone()),
            figures(&comparison, opened.trial.get().and_then(Result::ok).as_deref()),
        ];
        parts.extend(differences(&comparison));
        for side in [0, 1] {
            let by_default = (side == 1).then_some(comparison.node);
            let node = opened.selected[side].get().or(by_default);
            parts.extend(node.and_then(|node| own_cost(&comparison, side, node)));
        }
        parts.push(remark("quiet", "Click an operator to see its cost worked out.".to_owned()));
        Some(parts)
    };
    let report = move || {
        let (first, second) = match opened.trial.get()? {
            Ok(ran) => (extent(&ran), against("the winner", &ran.verdict)),
            Err(why) => ("This plan is too much work to run".to_owned(), remark("quiet", sentence(&why))),
        };
        Some(view! { <div class="run-report"><strong>{first}</strong>{second}</div> })
    };
    let foot = view! {
        <div aria-live="polite">{report}</div>
        <button class="button wide" on:click=move |_| app.run_alternative()>
            {icon(icons::PLAY)}"Run the query with it"
        </button>
    };
    frame(body.into_any(), foot.into_any())
}

fn extent(ran: &AlternativeRun) -> String {
    format!("{} in {}", counted(ran.result.rows, "row"), duration(ran.runs[1].elapsed_ms))
}

/// For the results pane, if these rows came from an alternative.
pub fn result_summary(result: &ResultInfo) -> Option<AnyView> {
    let ran = App::get().search.opened.latest_run.get().filter(|ran| ran.result == *result)?;
    let rows = view! { <span>{extent(&ran)}" "<span class="quiet">"from an alternative"</span></span> };
    Some((rows, " ", against("the winner", &ran.verdict)).into_any())
}

fn figures(comparison: &PlanComparison, ran: Option<&AlternativeRun>) -> AnyView {
    let costs = [
        ("Cost, group", [0, 1].map(|side| comparison.plans[side].cost)),
        ("Cost, query", comparison.query_costs),
    ];
    versus(SIDES, 1, &costs[usize::from(comparison.is_whole)..], ran)
}

fn differences(comparison: &PlanComparison) -> Vec<AnyView> {
    let mut parts = Vec::new();
    for side in [0, 1] {
        let plan = &comparison.plans[side].plan;
        let marks = unshared(plan, &comparison.plans[1 - side].plan);
        if marks.is_empty() {
            continue;
        }
        parts.push(heading(format!("Only in the {}", SIDES[side].to_lowercase())));
        for node in marks.iter().take(MOST_DIFFERENCES).filter_map(|(id, _)| plan.find(*id)) {
            parts.push(remark("difference", what_it_does(node)));
        }
        let more = marks.len().saturating_sub(MOST_DIFFERENCES);
        parts.extend((more > 0).then(|| remark("difference quiet", format!("And {more} more"))));
    }
    if parts.is_empty() {
        parts.push(remark("quiet", "The two are the same plan.".to_owned()));
    }
    parts
}

fn own_cost(comparison: &PlanComparison, side: usize, node: u32) -> Option<AnyView> {
    let priced = &comparison.plans[side];
    let lines = comparison.working[side].get(priced.nodes.iter().position(|cost| cost.node == node)?)?;
    let name = format!("{}’s {}", SIDES[side], priced.plan.find(node)?.operator);
    let lines = match lines.is_empty() {
        true => remark("quiet", "It costs nothing by itself.".to_owned()),
        false => working(lines),
    };
    Some((heading(name), lines).into_any())
}
