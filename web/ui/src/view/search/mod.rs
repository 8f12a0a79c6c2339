//! The Search tab: the log on the left, the query graph and the groups in the middle, and the event's card on the
//! right. An alternative that is opened takes the middle and the right.

mod alternative;
mod card;
mod controls;
mod graph;
mod groups;
mod log;
mod strategies;
mod trees;

use std::sync::Arc;

pub use alternative::result_summary;
pub use card::{frame, heading, remark};
use leptos::prelude::*;
use planlab_protocol::{SearchMove, SearchOverview, SearchWindow};

use super::estimates::hindsight;
use super::main_tabs::Parts;
use super::physical::nothing_to_show;
use crate::state::App;

pub const PARTS: Parts = Parts { left: log::log, bar: controls::bar, stage, right, key };

type Draw = dyn Fn(&SearchOverview, &SearchWindow) -> AnyView + Send + Sync;

/// Drawn anew for each window. Elements that keep their place are reused, and so keep the focus.
fn of_window(draw: impl Fn(&SearchOverview, &SearchWindow) -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(draw: Arc<Draw>) -> AnyView {
        let search = App::get().search;
        (move || Some(draw(&*search.overview.get()?, &*search.window.get()?))).into_any()
    }
    erased(Arc::new(draw))
}

fn stage() -> AnyView {
    let app = App::get();
    let (search, trace) = (app.search, app.watch_trace());
    Effect::new(move || {
        if trace.read().is_some() {
            app.load_search();
        }
    });
    let is_covered = move || search.opened.comparison.read().is_some() || search.problem.read().is_some();
    view! {
        <div class="search" data-testid="search" hidden=is_covered>
            {controls::timeline()}
            <div class="search-panes">{graph::graph()}{groups::groups()}</div>
        </div>
        {move || search.problem.get().map(nothing_to_show)}
        {move || search.opened.comparison.get().map(trees::trees)}
    }
    .into_any()
}

fn right() -> AnyView {
    let comparison = App::get().search.opened.comparison;
    let is_open = Memo::new(move |_| comparison.read().is_some());
    (hindsight(), move || untrack(if is_open.get() { alternative::card } else { card::card })).into_any()
}

fn key(app: App, key: &str) -> bool {
    match key {
        "ArrowLeft" | "ArrowUp" | "PageUp" => app.step_search(SearchMove::By(-1)),
        "ArrowRight" | "ArrowDown" | "PageDown" => app.step_search(SearchMove::By(1)),
        "Home" => app.step_search(SearchMove::To(1)),
        "End" => app.step_search(SearchMove::To(u32::MAX)),
        "Escape" if app.search.opened.comparison.read_untracked().is_some() => app.close_alternative(),
        "Escape" => app.move_in_search(SearchMove::Select(None)),
        letter => return controls::jump_by_key(app, letter),
    }
    true
}
