//! The middle of the page: the step's plan in one of four views, under the buttons that step.

use leptos::prelude::*;

use super::icons::{self, icon};
use super::widgets::icon_button;
use super::{PLAN_PANE, plan, text_views};
use crate::state::App;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Plan,
    BeforeAfter,
    TextDiff,
    Sql,
}

const TABS: [(Tab, &str); 4] = [
    (Tab::Plan, "Plan"),
    (Tab::BeforeAfter, "Before / after"),
    (Tab::TextDiff, "Text diff"),
    (Tab::Sql, "SQL"),
];

pub fn stage() -> AnyView {
    let app = App::get();
    let current = RwSignal::new(Tab::Plan);
    let tab = move |(tab, name): (Tab, &'static str)| {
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
    let has_plan = Memo::new(move |_| app.shown.read().is_some());
    let content = move || match current.get() {
        _ if !has_plan.get() => {
            view! { <p class="quiet empty">"The plan of your query will appear here."</p> }.into_any()
        }
        Tab::Plan => plan::plan(),
        Tab::BeforeAfter => plan::before_and_after(),
        Tab::TextDiff => text_views::text_diff(),
        Tab::Sql => text_views::sql(),
    };
    view! {
        <section id=PLAN_PANE class="stage" aria-label="Plan" tabindex="-1">
            <div class="bar">
                {stepper()}
                <div class="tabs" role="tablist" aria-label="View">{TABS.map(tab)}</div>
                {icon_button(icons::ENLARGE, "Fold or unfold the editor and the results (F)", move || {
                    app.panes.toggle_enlarged_plan()
                })}
            </div>
            <div class="stage-content" role="tabpanel" aria-label="The plan of this step">{content}</div>
        </section>
    }
    .into_any()
}

fn stepper() -> AnyView {
    let app = App::get();
    let place = Memo::new(move |_| app.shown.get().map_or((0, 0), |shown| (shown.index, shown.last())));
    // A button that is really disabled would drop the focus, and the keys with it.
    let step_button = move |path, label: &'static str, distance: i32| {
        let stuck = move || place.with(|(index, last)| index == if distance < 0 { &0 } else { last });
        view! {
            <button
                class="icon-button"
                class:next=distance == 1
                aria-label=label
                title=label
                aria-disabled=move || stuck().to_string()
                on:click=move |_| app.step_by(distance)
            >
                {icon(path)}
            </button>
        }
    };
    let title =
        move || app.shown.get().map(|shown| format!(": {}", app.step_title(shown.summary().rule.as_deref())));
    view! {
        <div class="stepper" role="group" aria-label="Move through the steps">
            {step_button(icons::FIRST, "First step", i32::MIN)}
            {step_button(icons::PREVIOUS, "Previous step", -1)}
            {step_button(icons::NEXT, "Next step", 1)}
            {step_button(icons::LAST, "Last step", i32::MAX)}
        </div>
        <p class="position grow" data-testid="position" aria-live="polite" aria-atomic="true">
            {move || place.with(|(index, last)| format!("Step {index} of {last}"))}
            <span class="quiet">{title}</span>
        </p>
    }
    .into_any()
}
