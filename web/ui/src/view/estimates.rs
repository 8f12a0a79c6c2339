//! Estimates beside the truth: one operator's with its formula, the worst of a run, and planning with the true counts.

use leptos::prelude::*;
use planlab_protocol::{Answer, BAD_FACTOR, Hindsight, NodeRows, PlanNode, Question};

use super::widgets::{button, figure};
use super::working::working;
use crate::accuracy::{Miss, rows_of, worst};
use crate::format::{cost, estimate, real_rows, telling_title};
use crate::state::{App, Asked};

pub const TRUE_COUNTS: &str = "planner.true_counts";
const MADE_UP: &str = "A table here has statistics and no rows, so no run can check the estimates.";
const MOST_MISSES: usize = 4;
const MOST_NEW_OPERATORS: usize = 3;

/// An operator's estimated and real rows, and how the estimate came about.
pub fn estimate_of(node: &PlanNode, step: u32) -> AnyView {
    let (app, id, estimated) = (App::get(), node.id, node.estimated_rows);
    let asked = app.answer_to(Question::Estimate { step, node: id });
    let lines =
        move || if let Answer::Estimate(lines) = &*asked.answer()? { Some(working(lines)) } else { None };
    let real = move || {
        let real = rows_of(&app.real_rows(step)?, id)?;
        let verdict = match Miss::of(estimated, real) {
            Some(miss) if miss.is_bad() => view! { <strong class="miss">{miss.words()}</strong> }.into_any(),
            Some(miss) => miss.words().into_any(),
            None if real.is_thinned => {
                "not judged, as a join's filter dropped rows early (SET exec.join_filters = off counts all)"
                    .into_any()
            }
            None => "not judged, as not all rows were read".into_any(),
        };
        let each = real.per_run().filter(|_| real.runs > 1).map(|rows| figure("In one run", estimate(rows)));
        Some(view! { {figure("Real", real_rows(real))} {each} <dt>"The estimate is"</dt><dd>{verdict}</dd> })
    };
    view! {
        <h3>"Rows"</h3>
        <dl class="figures">{figure("Estimated rows", estimate(estimated))}{real}</dl>
        {lines}
    }
    .into_any()
}

/// Nothing until the step has been run.
pub fn misses(plan: PlanNode, step: u32) -> AnyView {
    let app = App::get();
    let counts = Memo::new(move |_| app.real_rows(step));
    let list = move || {
        let counts = counts.get()?;
        let worst = worst(&plan, &counts);
        let all_good = worst
            .is_empty()
            .then(|| view! { <p class="quiet">{format!("None is off by a factor of {BAD_FACTOR}.")}</p> });
        Some(view! {
            <h3>"Worst estimates"</h3>
            {all_good}
            <ul class="misses" aria-label="Worst estimates">{worst.into_iter().take(MOST_MISSES).map(miss).collect_view()}</ul>
            {(!app.shows_submitted_plan()).then(|| button("button", "Plan again with the true counts", move || app.set_option(TRUE_COUNTS, "on")))}
        })
    };
    let made_up = move || app.reads_made_up_table().then(|| view! { <p class="quiet">{MADE_UP}</p> });
    (list, made_up).into_any()
}

fn miss((node, real, miss): (&PlanNode, NodeRows, Miss)) -> AnyView {
    let (selected, id) = (App::get().selection.node, node.id);
    let counts = format!(
        "est {}, real {}",
        estimate(node.estimated_rows),
        estimate(real.per_run().unwrap_or_default())
    );
    view! {
        <li>
            <button on:click=move |_| selected.set(Some(id))>
                <code class="grow">{telling_title(node)}</code>
                <strong class="miss" aria-hidden="true">{miss.sign()}</strong>
                <span class="quiet">{format!("{counts}: {}", miss.words())}</span>
            </button>
        </li>
    }
    .into_any()
}

/// What came of the true counts, for as long as the query is planned with them.
pub fn hindsight() -> AnyView {
    let (app, asked) = (App::get(), Asked::default());
    app.keep_asking(asked, Box::new(move || app.option(TRUE_COUNTS).map(|_| Question::Hindsight)));
    let report = move || {
        if let Answer::Hindsight(Some(hindsight)) = &*asked.answer()? {
            Some(report(hindsight))
        } else {
            None
        }
    };
    view! { <div role="status">{report}</div> }.into_any()
}

fn report(hindsight: &Hindsight) -> AnyView {
    let app = App::get();
    let (believed, real) = (cost(hindsight.believed_cost), cost(hindsight.true_cost));
    let (headline, text) = match hindsight.is_same_plan {
        true if believed == real => ("True counts: the same plan", format!("Its cost stays at {real}.")),
        true => {
            ("True counts: the same plan", format!("It was thought to cost {believed}, and costs {real}."))
        }
        false => (
            "True counts: another plan",
            format!(
                "The earlier plan was thought to cost {believed}, and costs {real}. This one costs {}.",
                cost(hindsight.cost)
            ),
        ),
    };
    let operator = |words: &String| view! { <li><code title=words.clone()>{words.clone()}</code></li> };
    view! {
        <div class="departures hindsight" data-testid="hindsight">
            <p><strong>{headline}</strong>{button("link", "Undo", move || app.set_option(TRUE_COUNTS, "off"))}</p>
            <span>{text}</span>
            <ul>{hindsight.new_operators.iter().take(MOST_NEW_OPERATORS).map(operator).collect_view()}</ul>
        </div>
    }
    .into_any()
}
