//! The Reflections tab: each reflection on the left, two plans in the middle, and the verdict on the right.

mod card;
mod plans;

use leptos::html::Button;
use leptos::prelude::*;
use planlab_protocol::{Answer, MatchStage, Question, ReflectionPlans, ReflectionState, ReflectionVerdict};

use super::{WHAT_THEY_ARE, standing};
use crate::browser::reveal;
use crate::state::{App, Dialog, Pairing};
use crate::view::main_tabs::{Parts, distance_of};
use crate::view::physical::refusal;
use crate::view::widgets::button;

pub const PARTS: Parts = Parts { left: list, bar, stage, right: card::card, key };

fn with_plans<T>(app: App, read: impl FnOnce(&ReflectionPlans) -> T) -> Option<T> {
    if let Answer::Reflection(plans) = &*app.reflecting.plans.answer()? { Some(read(plans)) } else { None }
}

fn open_panel(app: App) {
    app.dialog.set(Some(Dialog::Reflections(None)));
}

fn list() -> AnyView {
    let app = App::get();
    let ranked = Memo::new(move |_| app.reflecting.ranked().unwrap_or_default());
    let current = Memo::new(move |_| app.reflecting.current().map(|(position, _)| position));
    let entry = move |(position, verdict): (u32, ReflectionVerdict)| {
        let (node, is_current) = (NodeRef::<Button>::new(), move || current.get() == Some(position));
        Effect::new(move || node.get().filter(|_| is_current()).iter().for_each(|own| reveal(own)));
        let (name, title) = (verdict.name.clone(), format!("{} on {}", verdict.name, verdict.anchor));
        let stage = standing(verdict.obstacle.map_or(verdict.stage.word(), ReflectionState::word));
        view! {
            <li>
                <button
                    node_ref=node
                    class="step"
                    data-testid="verdict"
                    title=title
                    aria-current=move || is_current().then_some("true")
                    on:click=move |_| app.reflecting.pick(&verdict)
                >
                    <span class="name">{name}</span>" "{stage}
                </button>
            </li>
        }
    };
    view! {
        <nav class="steps" aria-label="Reflections of this query">
            <div class="bar"><h2 class="grow">"Reflections"</h2>{button("link", "Manage", move || open_panel(app))}</div>
            <ul class="step-list verdicts">{move || ranked.get().into_iter().map(entry).collect_view()}</ul>
        </nav>
    }
    .into_any()
}

fn bar() -> AnyView {
    let reflecting = App::get().reflecting;
    let tally = move || {
        let ranked = reflecting.ranked().filter(|ranked| !ranked.is_empty())?;
        let reached = |stage: MatchStage| {
            format!("{} {}", ranked.iter().filter(|(_, own)| own.stage >= stage).count(), stage.word())
        };
        Some(card::STAGES.map(reached).join(", "))
    };
    view! { <p class="position grow" data-testid="reflection-tally" aria-live="polite">{tally}</p> }
        .into_any()
}

fn stage() -> AnyView {
    let (app, reflecting) = (App::get(), App::get().reflecting);
    app.keep_asking(reflecting.verdicts, Box::new(|| Some(Question::Reflections)));
    app.keep_asking(reflecting.plans, Box::new(move || Some(Question::Reflection(reflecting.current()?.0))));
    let trace = app.watch_trace();
    Effect::new(move || {
        trace.with(|_| ());
        reflecting.trial.set(None);
    });
    let has_any = Memo::new(move |_| reflecting.ranked().map(|ranked| !ranked.is_empty()));
    let content = move || match has_any.get() {
        Some(true) => untrack(plans::plans),
        Some(false) => view! {
            <div class="empty">
                <p class="quiet">{WHAT_THEY_ARE}</p>
                {button("button primary", "Create a reflection", move || open_panel(app))}
            </div>
        }
        .into_any(),
        None => refusal(reflecting.verdicts),
    };
    view! { <div class="search reflected" data-testid="reflections">{content}</div> }.into_any()
}

/// Up and down go through the reflections, and left and right through the pairs of plans.
fn key(app: App, key: &str) -> bool {
    let reflecting = app.reflecting;
    let Some(distance) = distance_of(key) else { return false };
    let moved = |at: usize, count: usize| at.saturating_add_signed(distance).min(count.saturating_sub(1));
    untrack(|| {
        if matches!(key, "ArrowLeft" | "ArrowRight") {
            let offered: Vec<Pairing> = plans::offered(app);
            reflecting.pairing.set(*offered.get(moved(plans::shown(app) as usize, offered.len()))?);
        } else {
            let (ranked, current) = (reflecting.ranked()?, reflecting.current()?);
            reflecting.pick(&ranked[moved(ranked.iter().position(|own| *own == current)?, ranked.len())].1);
        }
        Some(())
    });
    true
}
