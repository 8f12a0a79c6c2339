//! The Rewrite tab: the step's plan in one of several views, under the buttons that step.

use leptos::prelude::*;

use super::later::deferred;
use super::main_tabs::Parts;
use super::widgets::{step_buttons, toggle_button};
use super::{card, details, estimates, plan, present, save_menu, step_list, text_views};
use crate::format::sentence;
use crate::state::{App, StepView, toggle};

pub const PARTS: Parts = Parts { left: step_list::step_list, bar: stepper, stage, right, key };

const VIEWS: [(StepView, &str); 5] = [
    (StepView::Plan, "Plan"),
    (StepView::BeforeAfter, "Before / after"),
    (StepView::TextDiff, "Text diff"),
    (StepView::Sql, "SQL"),
    (StepView::Outline, "Outline"),
];

fn views() -> AnyView {
    let (app, current) = (App::get(), App::get().panes.step_view);
    let tab = move |(tab, name): (StepView, &'static str)| {
        view! {
            <button
                role="tab"
                aria-selected=move || (current.get() == tab).to_string()
                on:click=move |_| current.set(tab)
            >
                {name}
            </button>
        }
    };
    let is_large =
        Memo::new(move |_| app.shown.get().is_some_and(|shown| plan::is_large(&shown.diff, false)));
    let folds = move || {
        is_large
            .get()
            .then(|| toggle_button("Fold", "", app.look.folds.into(), move || toggle(app.look.folds)))
    };
    view! {
        <div class="bar view-bar" hidden=move || app.shown.read().is_none()>
            <div class="tabs" role="tablist" aria-label="View">{VIEWS.map(tab)}</div>
            <span class="grow"></span>
            {folds}
            {present::algebra_button()}
            {save_menu::button()}
        </div>
    }
    .into_any()
}

fn stage() -> AnyView {
    let app = App::get();
    let has_plan = Memo::new(move |_| app.shown.read().is_some());
    let content = move || match app.panes.step_view.get() {
        _ if !has_plan.get() => {
            view! { <p class="quiet empty">"The plan of your query will appear here."</p> }.into_any()
        }
        StepView::Plan => plan::plan(),
        StepView::BeforeAfter => plan::before_and_after(),
        StepView::TextDiff => text_views::text_diff(),
        StepView::Sql => text_views::sql(),
        StepView::Outline => deferred(|later| (later.outline)()),
    };
    view! { <div class="rewrite"><div class="step-view">{content}</div>{views()}</div> }.into_any()
}

fn right() -> AnyView {
    view! { {estimates::hindsight()} {details::details()} {card::card()} }.into_any()
}

fn key(app: App, key: &str) -> bool {
    match key {
        "ArrowLeft" | "ArrowUp" | "PageUp" => app.step_by(-1),
        "ArrowRight" | "ArrowDown" | "PageDown" => app.step_by(1),
        "Home" => app.go_to(0),
        "End" => app.go_to(u32::MAX),
        _ => return false,
    }
    true
}

fn stepper() -> AnyView {
    let app = App::get();
    let place = Memo::new(move |_| app.shown.get().map_or((0, 0), |shown| (shown.index, shown.last())));
    let ends = Memo::new(move |_| place.with(|(index, last)| [*index == 0, index == last]));
    let title =
        move || app.shown.get().map(|shown| format!(": {}", app.step_title(shown.summary().rule.as_deref())));
    view! {
        {step_buttons("step", ends, move |distance| app.step_by(distance))}
        <p class="position grow" data-testid="position" aria-live="polite" aria-atomic="true">
            {move || place.with(|(index, last)| format!("Step {index} of {last}"))}
            <span class="quiet">{title}</span>
        </p>
        <p class="unseen" data-testid="announcement" aria-live="polite">
            {move || app.shown.get().map(|shown| sentence(&shown.summary().reason))}
        </p>
    }
    .into_any()
}
