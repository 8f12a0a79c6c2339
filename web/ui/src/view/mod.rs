//! The page as components: tables and steps on the left, editor, plan and results in the middle, and the
//! explanation on the right.

mod breach;
mod card;
mod chart;
mod code;
mod compare;
mod declines;
mod details;
mod editor;
mod elsewhere;
mod estimates;
mod examples;
mod export;
mod grid;
mod header;
mod help;
mod icons;
mod import;
mod inspector;
mod keys;
mod later;
mod lesson;
mod main_tabs;
mod menu;
mod messages;
mod outline;
mod overlays;
mod pager;
mod physical;
mod plan;
mod plan_map;
mod play;
mod present;
mod profile;
mod program;
mod query_tabs;
mod reflections;
mod results;
mod rewrite;
mod rules;
mod save_menu;
mod search;
mod share;
mod splitter;
mod stage;
mod statistics;
mod step_list;
mod stops;
mod tables;
mod text_views;
mod tour;
mod verdict;
mod versus;
mod why_not;
mod widgets;
mod work_chart;
mod working;
mod workspace;

use leptos::prelude::*;

use crate::address::Place;
use crate::state::{App, MainTab, Touring};
use later::deferred;
pub use later::{Later, load_later};
use main_tabs::open_part;
pub use plan::Subject;
use splitter::{Side, splitter};
use widgets::button;

/// The id of the pane that takes the focus after a run, so that the arrow keys step.
pub const PLAN_PANE: &str = "plan-pane";

pub fn page() -> AnyView {
    let app = App::get();
    let (panes, look) = (app.panes, app.look);
    keys::listen(app);
    let is_linked = Memo::new(move |_| matches!(*app.journey.place.read(), Some(Place::Link(_))));
    let has_lesson = Memo::new(move |_| app.lessons.open.read().is_some());
    let is_touring = Memo::new(move |_| matches!(app.tour.get(), Touring::At(_)));
    view! {
        <div class=move || modes(app) data-testid="page">
            {header::header()}
            {move || is_linked.get().then(|| deferred(|later| (later.visit_bar)()))}
            <main class="columns" inert=move || panes.rules_open.get()>
                <div class="side left" hidden=move || !panes.left.open.get() style=move || panes.left.style()>
                    {move || has_lesson.get().then(|| deferred(|later| (later.lesson)()))}
                    <div class="tables-and-steps" hidden=move || has_lesson.get() && !app.lessons.is_tucked_away.get()>
                        {workspace::waiting_tables()}
                        {tables::tables()}
                        {splitter(panes.tables, Side::Above, "Resize the tables")}
                        {open_part(|parts| parts.left)}
                    </div>
                </div>
                {splitter(panes.left, Side::Left, "Resize the steps")}
                <div class="middle">
                    {editor::editor()}
                    {splitter(panes.editor, Side::Above, "Resize the editor")}
                    {messages::messages()}
                    {stage::stage()}
                    {splitter(panes.results, Side::Below, "Resize the results")}
                    {results::results()}
                </div>
                {splitter(panes.right, Side::Right, "Resize the explanation")}
                <div class="side right" hidden=move || !panes.right.open.get() style=move || panes.right.style()>
                    {move || (app.tour.get() == Touring::Offered && !has_lesson.get()).then(|| tour_offer(app))}
                    {examples::note_on_its_tab()}
                    {open_part(|parts| parts.right)}
                </div>
            </main>
            {move || panes.rules_open.get().then(|| deferred(|later| (later.rules)()))}
            {overlays::dialog()}
            {workspace::question()}
            {import::drop_target()}
            {move || is_touring.get().then(|| deferred(|later| (later.tour)()))}
            <div class="blank" hidden=move || !look.is_blank.get() on:click=move |_| look.is_blank.set(false)></div>
        </div>
    }
    .into_any()
}

/// The classes by which the styles lay the whole page out.
fn modes(app: App) -> String {
    let (look, has_lesson) = (app.look, app.lessons.open.read().is_some());
    // A presentation has no side panels, unless the right one has what the presenter is working with.
    let needs_card = app.breaking.open.read().is_none()
        && match app.panes.tab.get() {
            MainTab::Rewrite | MainTab::Physical => app.selection.node.get().is_some(),
            MainTab::Compare => false,
            MainTab::Search
            | MainTab::PlanMap
            | MainTab::Play
            | MainTab::Reflections
            | MainTab::Code
            | MainTab::Profile => true,
        };
    let modes = [
        ("page", true),
        ("embedded", app.journey.is_embedded()),
        ("with-lesson", has_lesson),
        ("with-breach", app.breaking.open.read().is_some()),
        ("presenting", look.presenting.get()),
        ("presents-sql", look.presents_sql.get()),
        ("presents-rows", look.presents_rows.get()),
        ("presents-lesson", has_lesson && look.presents_lesson.get()),
        ("presents-card", needs_card),
    ];
    modes.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect::<Vec<_>>().join(" ")
}

fn tour_offer(app: App) -> AnyView {
    view! {
        <p class="tour-offer" data-testid="tour-offer">
            <strong class="grow">"New here?"</strong>
            {button("button", "Take a short tour", move || app.begin_tour())}
            {widgets::icon_button(icons::CLOSE, "No tour, thanks", move || app.end_tour())}
        </p>
    }
    .into_any()
}
