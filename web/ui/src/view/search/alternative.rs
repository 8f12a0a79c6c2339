//! An alternative beside the winner: both trees, what they cost and differ in, and how they did when run.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{AlternativeRun, PlanComparison, ResultInfo};

use super::card::{frame, heading, opening, remark};

use crate::diff::unshared;
use crate::format::{cost, count, counted, duration, sentence, title};
use crate::scene::Room;
use crate::search::ratio;
use crate::state::App;
use crate::view::icons::{self, icon};
use crate::view::plan::{Tree, tree_within};
use crate::view::verdict::against;
use crate::view::widgets::{button, either};
use crate::view::working::working;

const SIDES: [&str; 2] = ["Winner", "Alternative"];
const MOST_DIFFERENCES: usize = 5;

pub fn trees(comparison: Arc<PlanComparison>) -> AnyView {
    let app = App::get();
    let opened = app.search.opened;
    let half = |side: usize| {
        let (own, other) = (&comparison.plans[side], &comparison.plans[1 - side]);
        let marks = unshared(&own.plan, &other.plan);
        let drawn = Tree { marks, ..Tree::priced(SIDES[side], own) };
        let real_rows = Memo::new(move |_| {
            let ran = opened.trial.get()?.ok()?;
            // The winner of a group may not be in the plan that ran.
            let is_whole = opened.comparison.get()?.is_whole;
            (side == 1 || is_whole).then(|| ran.runs[side].nodes.as_slice().into())
        });
        view! {
            <figure>
                <figcaption><strong>{SIDES[side]}</strong>{format!(", cost {}", cost(own.cost))}</figcaption>
                {tree_within(Room::NARROW, Memo::new(move |_| Some(drawn.clone())), opened.selected[side], real_rows)}
            </figure>
        }
    };
    let choose = Callback::new(move |is_whole| app.compare_alternative(is_whole));
    let extent =
        either("Compare", ["This group", "Whole query"], Signal::stored(comparison.is_whole), choose);
    view! {
        <div class="search" data-testid="alternative">
            <div class="timeline">
                {button("button", "Back to the search", move || app.close_alternative())}
                <span class="quiet grow">"Coloured operators are in one plan only."</span>
                <div hidden=!comparison.has_rival>{extent}</div>
            </div>
            <div class="search-panes"><div class="halves rivals">{half(0)}{half(1)}</div></div>
        </div>
    }
    .into_any()
}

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
    let row = |name: &'static str, values: [f64; 2], show: fn(f64) -> String| {
        let [winner, alternative] = values.map(show);
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>{winner}</td>
                <td>{alternative}" "<span class="excess">{ratio(values[1], values[0])}</span></td>
            </tr>
        }
    };
    let mut rows = Vec::new();
    rows.extend(
        (!comparison.is_whole).then(|| row("Group", [0, 1].map(|it| comparison.plans[it].cost), cost)),
    );
    rows.push(row("Query", comparison.query_costs, cost));
    if let Some(AlternativeRun { runs, .. }) = ran {
        let handled = runs.each_ref().map(|run| run.rows_handled as f64);
        rows.push(row("Rows handled", handled, |rows| count(rows as u64)));
        rows.push(row("Time", runs.each_ref().map(|run| run.elapsed_ms), duration));
    }
    view! {
        <table class="versus" data-testid="versus">
            <tr><th scope="col">"Cost of"</th><th scope="col">{SIDES[0]}</th><th scope="col">{SIDES[1]}</th></tr>
            {rows}
        </table>
    }
    .into_any()
}

fn differences(comparison: &PlanComparison) -> Vec<AnyView> {
    let only_in = |side: usize| {
        let plan = &comparison.plans[side].plan;
        let marks = unshared(plan, &comparison.plans[1 - side].plan);
        let mut names: Vec<String> =
            marks.iter().take(MOST_DIFFERENCES).filter_map(|(id, _)| plan.find(*id).map(title)).collect();
        names.extend((marks.len() > names.len()).then(|| format!("{} more", marks.len() - MOST_DIFFERENCES)));
        let side = SIDES[side].to_lowercase();
        (!names.is_empty())
            .then(|| remark("difference", format!("Only in the {side}: {}.", names.join(", "))))
    };
    let mut parts = vec![heading("What differs".to_owned())];
    parts.extend([0, 1].into_iter().filter_map(only_in));
    if parts.len() == 1 {
        parts.push(remark("difference", "Nothing: it is the same plan.".to_owned()));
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
