//! The code that the first result does not need. The build moves all that only this table reaches into a module of
//! its own, which the page loads afterwards.

use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::ResultInfo;
use std::sync::Arc;
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use super::chart::Picked;
use super::main_tabs::Parts;
use super::widgets::button;
use crate::state::{App, Dialog, Loading};

pub struct Later {
    /// The main tabs after Rewrite, in their order.
    pub(super) tabs: [Parts; 8],
    pub(super) breach: Parts,
    pub(super) dialog: fn(Dialog) -> AnyView,
    pub(super) rules: fn() -> AnyView,
    pub(super) chart: fn(Arc<ResultInfo>, u32, Picked) -> AnyView,
    pub(super) why_not: fn() -> AnyView,
    pub(super) outline: fn() -> AnyView,
    pub(super) save_menu: fn(RwSignal<bool>) -> AnyView,
    pub(super) lesson: fn() -> AnyView,
    pub(super) visit_bar: fn() -> AnyView,
    pub(super) tour: fn() -> AnyView,
    pub arrive: fn(App),
    pub take_lessons: fn(App, Array, Array),
}

static LATER: Later = Later {
    tabs: [
        super::search::PARTS,
        super::physical::PARTS,
        super::plan_map::PARTS,
        super::compare::PARTS,
        super::play::PARTS,
        super::reflections::PARTS,
        super::code::PARTS,
        super::profile::PARTS,
    ],
    breach: super::breach::PARTS,
    dialog: super::overlays::opened,
    rules: super::rules::rules,
    chart: super::chart::chart,
    why_not: super::why_not::of_step,
    outline: super::outline::outline,
    save_menu: super::save_menu::items,
    lesson: super::lesson::panel,
    visit_bar: super::share::visit_bar,
    tour: super::tour::tour,
    arrive: App::arrive,
    take_lessons: App::take_lessons,
};

#[wasm_split(later, fallible)]
pub fn load_later() -> Result<&'static Later, SplitLoaderError> {
    Ok(&LATER)
}

/// A view of that code, which asks for it if it is not here yet.
pub fn deferred(draw: impl Fn(&'static Later) -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(draw: Box<dyn Fn(&'static Later) -> AnyView + Send + Sync>) -> AnyView {
        let app = App::get();
        let load = move || spawn_local(async move { _ = app.load_rest().await });
        if !matches!(app.loading.get_untracked(), Loading::Done(_)) {
            load();
        }
        let view = move || match app.loading.get() {
            Loading::Done(later) => untrack(|| draw(later)),
            Loading::Pending => ().into_any(),
            Loading::Failed => {
                let again = button("link", "Try again", load);
                view! { <p class="unloaded" role="alert">"This part of the page could not be loaded. "{again}</p> }.into_any()
            }
        };
        view.into_any()
    }
    erased(Box::new(draw))
}
