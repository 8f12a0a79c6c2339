//! The ways to look at a query. The open one fills the stage and both side columns, and has the arrow keys.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::later::{Later, deferred};
use super::{PLAN_PANE, rewrite};
use crate::browser;
use crate::state::{App, Loading, MainTab};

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

/// What fills the stage.
#[derive(Clone, Copy, PartialEq)]
enum Showing {
    Tab(MainTab),
    Breach,
}

impl Showing {
    /// Until there is a plan, the other tabs have nothing to show.
    fn now(app: App) -> Showing {
        match (app.shown.read().is_some(), app.breaking.open.read().is_some()) {
            (false, _) => Showing::Tab(MainTab::Rewrite),
            (true, false) => Showing::Tab(app.panes.tab.get()),
            (true, true) => Showing::Breach,
        }
    }

    fn parts(self, later: &'static Later) -> &'static Parts {
        match self {
            Showing::Tab(MainTab::Rewrite) => &rewrite::PARTS,
            Showing::Tab(tab) => &later.tabs[tab as usize - 1],
            Showing::Breach => &later.breach,
        }
    }
}

/// One part of whichever tab is open.
pub fn open_part(pick: fn(&Parts) -> fn() -> AnyView) -> AnyView {
    let app = App::get();
    let showing = Memo::new(move |_| Showing::now(app));
    let part = move || match showing.get() {
        Showing::Tab(MainTab::Rewrite) => untrack(pick(&rewrite::PARTS)),
        other => deferred(move |later| pick(other.parts(later))()),
    };
    part.into_any()
}

/// Hands a key to whichever tab is open, and says whether it was that tab's.
pub fn press(app: App, key: &str) -> bool {
    match (untrack(|| Showing::now(app)), app.loading.get_untracked()) {
        (Showing::Tab(MainTab::Rewrite), _) => (rewrite::PARTS.key)(app, key),
        (other, Loading::Done(later)) => (other.parts(later).key)(app, key),
        _ => false,
    }
}

pub fn row() -> AnyView {
    let (app, current) = (App::get(), App::get().panes.tab);
    let id = |index: usize| format!("main-tab-{index}");
    let tab = move |tab: MainTab| {
        // After a click the arrow keys are for what the tab shows. From the keyboard they go on choosing tabs.
        let choose = move |event: leptos::ev::MouseEvent| {
            app.breaking.close();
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
                {tab.title()}
            </button>
        }
    };
    let turn = move |event: KeyboardEvent| {
        let distance = match event.key().as_str() {
            "ArrowLeft" => MainTab::ALL.len() - 1,
            "ArrowRight" => 1,
            _ => return,
        };
        event.prevent_default();
        let index = (current.get_untracked() as usize + distance) % MainTab::ALL.len();
        app.breaking.close();
        current.set(MainTab::ALL[index]);
        browser::focus(&id(index));
    };
    view! { <div class="main-tabs" role="tablist" aria-label="Planning" on:keydown=turn>{MainTab::ALL.map(tab)}</div> }
        .into_any()
}

/// How far a key moves through a list.
pub fn distance_of(key: &str) -> Option<isize> {
    match key {
        "ArrowUp" | "PageUp" | "ArrowLeft" => Some(-1),
        "ArrowDown" | "PageDown" | "ArrowRight" => Some(1),
        "Home" => Some(isize::MIN),
        "End" => Some(isize::MAX),
        _ => None,
    }
}

/// The tab that a digit opens.
pub fn of_key(key: &str) -> Option<MainTab> {
    MainTab::ALL.get(key.parse::<usize>().ok()?.checked_sub(1)?).copied()
}
