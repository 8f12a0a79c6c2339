//! A broken rule: the sound plan beside the forced one, and the rows that it loses and gains.

mod rows;

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{NodeRows, Stake};

use super::icons::{self, icon};
use super::main_tabs::Parts;
use super::plan::{Marked, half};
use super::widgets::button;
use super::{save_menu, step_list};
use crate::format::{counted, sentence};
use crate::state::{App, Breached, Hunting};

pub const PARTS: Parts = Parts { left: step_list::step_list, bar, stage, right, key };

/// Drawn anew for each breach.
fn of_breach(draw: fn(App, Arc<Breached>) -> AnyView) -> AnyView {
    let app = App::get();
    (move || app.breaking.open.get().map(|open| untrack(|| draw(app, open)))).into_any()
}

fn bar() -> AnyView {
    let app = App::get();
    view! { <span class="grow"></span>{save_menu::button()}{button("button", "Back to the sound plan", move || app.close_breach())} }
        .into_any()
}

fn title(app: App, open: &Breached) -> String {
    open.rule().map_or_else(|| "A tempting mistake".to_owned(), |rule| app.rule_title(rule))
}

fn stage() -> AnyView {
    of_breach(|app, open| {
        let sound = open.broken.step.map_or("your plan".to_owned(), |step| format!("step {step}"));
        let cause = if open.rule().is_some() {
            format!("“{}” by force", title(app, &open))
        } else {
            "the mistaken query".to_owned()
        };
        let names = [format!("Sound: {sound}"), format!("{}: {cause}", open.verdict())];
        let [first, second] = open.diffs();
        let side = |side: usize, diff| {
            let marked = Marked {
                series: Default::default(),
                name: names[side].clone(),
                step: open.steps[side].clone(),
                diff: Arc::new(diff),
            };
            let nodes: Arc<[_]> = open.broken.nodes[side].as_slice().into();
            let sign = (side == 1 && open.is_unsound()).then(|| icon(icons::WARNING));
            half(
                (sign, names[side].clone()).into_any(),
                Signal::stored(Some(marked)),
                Memo::new(move |_| Some(nodes.clone())),
            )
        };
        view! {
            <div class="breach" class:unsound=open.is_unsound() data-testid="breach">
                <div class="halves">{side(0, first)}{side(1, second)}</div>
                {rows::evidence(open.clone())}
            </div>
        }
        .into_any()
    })
}

fn right() -> AnyView {
    of_breach(|app, open| {
        let stake = match open.broken.stake {
            _ if open.rule().is_none() => "The two queries look alike, but need not give the same rows.",
            Stake::Rows => "Without that condition, the rewrite can change the rows.",
            Stake::Errors => {
                "Without that condition, the rewrite can raise an error that the query does not."
            }
            Stake::Work => "That condition only judges whether the rewrite pays. The rows stay the same.",
        };
        let ignored = open
            .broken
            .overridden
            .iter()
            .map(|reason| view! { <p class="reason failed">{sentence(reason)}</p> });
        let heading = open.rule().map(|_| view! { <h3>"The condition that was ignored"</h3> });
        let work =
            |nodes: &[NodeRows]| (!nodes.is_empty()).then(|| nodes.iter().map(|node| node.rows).sum::<u64>());
        let handled =
            work(&open.broken.nodes[0]).zip(work(&open.broken.nodes[1])).filter(|_| !open.is_unsound());
        let handled = handled.map(|(before, after)| view! { <p>{format!("It handles {} in place of {before}.", counted(after, "row"))}</p> });
        let offers_a_hunt = open.is_unsound();
        let shrink = move || {
            let is_due = offers_a_hunt && matches!(app.breaking.hunt.get(), Hunting::NotAsked);
            is_due.then(|| {
                button("button wide", "Find a smallest counter-example", move || app.search_small_tables())
            })
        };
        view! {
            <section class="card" data-testid="breach-card" aria-label="The broken rule">
                <div class="card-body" tabindex="0" data-scrolls="">
                    <p class="eyebrow" class:danger=open.is_unsound()>{open.verdict()}" plan"</p>
                    <h2>{title(app, &open)}</h2>
                    {heading}
                    {ignored.collect_view()}
                    <p>{stake}</p>
                    {handled}
                    <p class="quiet">{open.is_unsound().then_some("Unsound means that it can be wrong. ")}"This plan is only for show: your queries never use it."</p>
                </div>
                <div class="card-foot">{shrink}</div>
            </section>
        }
        .into_any()
    })
}

fn key(app: App, key: &str) -> bool {
    if !matches!(key, "Escape" | "ArrowLeft" | "ArrowUp" | "PageUp" | "ArrowRight" | "ArrowDown" | "PageDown")
    {
        return false;
    }
    app.close_breach();
    true
}
