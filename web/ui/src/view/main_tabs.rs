//! The four ways to look at a query. The open one fills the stage and both side columns, and has the arrow keys.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::{PLAN_PANE, physical, plan_map, rewrite, search};
use crate::browser;
use crate::state::{App, MainTab};

/// What a tab puts into the page. The views are made when it opens over a traced query, and dropped when it closes.
pub struct Parts {
    /// Below the tables.
    pub left: fn() -> AnyView,
    /// Beside the row of tabs.
    pub bar: fn() -> AnyView,
    pub stage: fn() -> AnyView,
    pub right: fn() -> AnyView,
    /// Acts on an arrow key, PageUp, PageDown, Home, End, Escape or a letter, and says whether it did.
    pub key: fn(App, &str) -> bool,
}

const TABS: [(MainTab, &str, &Parts); 4] = [
    (MainTab::Rewrite, "Rewrite", &rewrite::PARTS),
    (MainTab::Search, "Search", &search::PARTS),
    (MainTab::Physical, "Physical", &physical::PARTS),
    (MainTab::PlanMap, "Plan map", &plan_map::PARTS),
];

pub fn parts(tab: MainTab) -> &'static Parts {
    TABS[tab as usize].2
}

/// One part of whichever tab is open. Until there is a plan, the other tabs have nothing to show.
pub fn open_part(pick: fn(&Parts) -> fn() -> AnyView) -> AnyView {
    let app = App::get();
    let tab =
        Memo::new(move |_| if app.shown.read().is_some() { app.panes.tab.get() } else { MainTab::Rewrite });
    (move || untrack(pick(parts(tab.get())))).into_any()
}

pub fn row() -> AnyView {
    let current = App::get().panes.tab;
    let id = |index: usize| format!("main-tab-{index}");
    let tab = move |(tab, name, _): (MainTab, &'static str, _)| {
        // After a click the arrow keys are for what the tab shows. From the keyboard they go on choosing tabs.
        let choose = move |event: leptos::ev::MouseEvent| {
            current.set(tab);
            if event.detail() > 0 {
                browser::focus(PLAN_PANE);
            }
        };
        view! {
            <button
                role="tab"
                id=id(tab as usize)
                aria-selected=move || (current.get() == tab).to_string()
                aria-keyshortcuts=(tab as usize + 1).to_string()
                tabindex=move || if current.get() == tab { "0" } else { "-1" }
                on:click=choose
            >
                {name}
            </button>
        }
    };
    let turn = move |event: KeyboardEvent| {
        let distance = match event.key().as_str() {
            "ArrowLeft" => TABS.len() - 1,
            "ArrowRight" => 1,
            _ => return,
        };
        event.prevent_default();
        let index = (current.get_untracked() as usize + distance) % TABS.len();
        current.set(TABS[index].0);
        browser::focus(&id(index));
    };
    view! { <div class="main-tabs" role="tablist" aria-label="Planning" on:keydown=turn>{TABS.map(tab)}</div> }
        .into_any()
}

/// The tab that a digit opens.
pub fn of_key(key: &str) -> Option<MainTab> {
    TABS.get(key.parse::<usize>().ok()?.checked_sub(1)?).map(|tab| tab.0)
}
