//! The middle of the page: the row of main tabs, and what the open one shows.

use leptos::prelude::*;

use super::main_tabs::{self, open_part};
use super::widgets::icon_button;
use super::{PLAN_PANE, icons, present};
use crate::state::App;

pub fn stage() -> AnyView {
    let (app, panes) = (App::get(), App::get().panes);
    let is_earlier = move || app.has_earlier_plan.get() && app.shown.read().is_some();
    let enlarge = move || {
        icon_button(icons::ENLARGE, "Fold or unfold the editor and the results (F)", move || {
            panes.toggle_enlarged_plan()
        })
    };
    view! {
        <section id=PLAN_PANE class="stage" aria-label="Plan" tabindex="-1">
            <div class="bar">
                {main_tabs::row()}
                {open_part(|parts| parts.bar)}
                {move || present::controls().unwrap_or_else(enlarge)}
            </div>
            {present::caption}
            <p class="earlier-plan" hidden=move || !is_earlier()>"This is the plan of an earlier query. The latest statement is not traced."</p>
            <div
                class="stage-content"
                role="tabpanel"
                aria-labelledby=move || format!("main-tab-{}", panes.tab.get() as usize)
            >
                {open_part(|parts| parts.stage)}
            </div>
        </section>
    }
    .into_any()
}
