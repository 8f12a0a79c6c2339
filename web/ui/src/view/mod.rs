//! The page as components: tables and steps on the left, editor, plan and results in the middle, and the
//! explanation on the right.

mod card;
mod chart;
mod declines;
mod details;
mod editor;
mod estimates;
mod examples;
mod export;
mod grid;
mod header;
mod icons;
mod import;
mod inspector;
mod keys;
mod main_tabs;
mod menu;
mod messages;
mod overlays;
mod pager;
mod physical;
mod plan;
mod plan_map;
mod query_tabs;
mod results;
mod rewrite;
mod rules;
mod search;
mod splitter;
mod stage;
mod statistics;
mod step_list;
mod stops;
mod tables;
mod text_views;
mod verdict;
mod widgets;
mod working;
mod workspace;

use leptos::prelude::*;

use crate::state::App;
use main_tabs::open_part;
use splitter::{Side, splitter};

/// The id of the pane that takes the focus after a run, so that the arrow keys step.
pub const PLAN_PANE: &str = "plan-pane";

pub fn page() -> AnyView {
    let app = App::get();
    let panes = app.panes;
    keys::listen(app);
    view! {
        {header::header()}
        <main class="columns" inert=move || panes.rules_open.get()>
            <div class="side left" hidden=move || !panes.left.open.get() style=move || panes.left.style()>
                {workspace::waiting_tables()}
                {tables::tables()}
                {splitter(panes.tables, Side::Above, "Resize the tables")}
                {open_part(|parts| parts.left)}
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
                {examples::note_on_its_tab()}
                {open_part(|parts| parts.right)}
            </div>
        </main>
        {move || panes.rules_open.get().then(rules::rules)}
        {overlays::dialog()}
        {workspace::question()}
        {import::drop_target()}
    }
    .into_any()
}
