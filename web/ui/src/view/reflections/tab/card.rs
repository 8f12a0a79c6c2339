//! How far one reflection came and why, what is done to its rows, and how the query does with and without it.

use leptos::prelude::*;
use planlab_protocol::{MatchStage, ReflectionVerdict};

use super::{open_panel, with_plans};
use crate::format::{counted, sentence};
use crate::state::App;
use crate::view::icons::{self, icon};
use crate::view::search::{frame, heading, remark};
use crate::view::verdict::against;
use crate::view::versus::versus;
use crate::view::widgets::{button, conditions};

pub const STAGES: [MatchStage; 3] = [MatchStage::Considered, MatchStage::Matched, MatchStage::Chosen];
const MEANINGS: [&str; 3] = [
    "It reads a table of the query.",
    "Its rows can answer a part of the query.",
    "The cheapest plan reads it.",
];

pub fn card() -> AnyView {
    let (app, reflecting) = (App::get(), App::get().reflecting);
    let current = Memo::new(move |_| reflecting.current());
    let figures = move || {
        let costs = with_plans(app, |plans| Some([plans.rivals.first()?.cost, plans.rivals.get(1)?.cost]))??;
        let dearer = usize::from(costs[1] > costs[0]);
        Some(versus(["Without", "With"], dearer, &[("Cost", costs)], reflecting.current_trial().as_deref()))
    };
    let report = move || {
        let ran = reflecting.current_trial()?;
        let verdict = against("without it", &ran.verdict);
        Some(
            view! { <div class="run-report"><strong>{counted(ran.result.rows, "row")}</strong>{verdict}</div> },
        )
    };
    let has_matched =
        Memo::new(move |_| current.get().is_some_and(|(_, own)| own.stage >= MatchStage::Matched));
    let run = move |_| current.get_untracked().into_iter().for_each(|(at, _)| app.run_with_and_without(at));
    let foot = move || {
        has_matched.get().then(|| {
            view! {
                <div class="trial" aria-live="polite">{figures}{report}</div>
                <button class="button wide" on:click=run>{icon(icons::PLAY)}"Run with and without"</button>
            }
        })
    };
    let body = move || current.get().map_or_else(introduction, |(_, verdict)| judgement(verdict));
    frame(body.into_any(), foot.into_any())
}

fn introduction() -> AnyView {
    let stage = |(stage, meaning): (MatchStage, &'static str)| view! { <dt>{super::standing(stage.word())}</dt><dd>{meaning}</dd> };
    view! {
        <p class="eyebrow">"Reflections"</p>
        <h2>"Store once, read often"</h2>
        <p>"Each reflection goes through three stages for each query. This tab shows how far it came, and why."</p>
        <dl class="keys">{STAGES.into_iter().zip(MEANINGS).map(stage).collect_view()}</dl>
    }
    .into_any()
}

fn judgement(verdict: ReflectionVerdict) -> AnyView {
    let stage = |(stage, meaning): (MatchStage, &'static str)| {
        let is_reached = verdict.stage >= stage;
        view! {
            <li class:reached=is_reached title=meaning>
                {icon(if is_reached { icons::TICK } else { icons::CLOSE })}
                {(!is_reached).then(|| view! { <span class="unseen">"not "</span> })}
                {stage.word()}
            </li>
        }
    };
    let stages = STAGES.into_iter().zip(MEANINGS).map(stage).collect_view();
    let mut parts = vec![remark("reason", sentence(&verdict.reason))];
    parts.extend(
        verdict
            .code
            .map(|code| view! { <p class="quiet">"Kind of miss: "<code>{code}</code></p> }.into_any()),
    );
    let app = App::get();
    parts.extend(verdict.obstacle.map(|_| button("button", "Manage reflections", move || open_panel(app))));
    if verdict.stage >= MatchStage::Matched {
        parts.push(heading("Compensation".to_owned()));
        parts.push(match verdict.compensation.is_empty() {
            true => remark("quiet", "None: it holds just the rows that are needed.".to_owned()),
            false => view! { <div class="compensation">{conditions(verdict.compensation)}</div> }.into_any(),
        });
    }
    view! {
        <p class="eyebrow">"Reflection"</p>
        <h2>{verdict.name}</h2>
        <p class="quiet">{format!("On {}", verdict.anchor)}</p>
        <ol class="stages">{stages}</ol>
        {parts}
    }
    .into_any()
}
