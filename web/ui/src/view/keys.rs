//! The keys that work anywhere on the page.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;

use super::{main_tabs, present};
use crate::browser::{self, happened_in};
use crate::state::{App, Dialog, MainTab, StepView};

pub fn listen(app: App) {
    window_event_listener(ev::keydown, move |event| {
        // The focus leaves a dialog when the button that had it is removed.
        let is_of_dialog = happened_in(&event, "dialog") || app.dialog.read_untracked().is_some();
        if !event.default_prevented() && !is_of_dialog && act(app, &event) {
            event.prevent_default();
        }
    });
}

/// Says whether the key was the page's.
fn act(app: App, event: &KeyboardEvent) -> bool {
    let command = event.ctrl_key() || event.meta_key();
    let typing = happened_in(event, "input:not([type=file]), select, textarea, [contenteditable=true]");
    let (key, panes, presenting) = (event.key(), app.panes, app.look.presenting.get_untracked());
    let for_the_tab = |key| main_tabs::press(app, key);
    match key.as_str() {
        key if key != "Escape" && panes.rules_open.get_untracked() => return false,
        "Enter" if command => app.run(),
        "Escape" => escape(app),
        _ if command || event.alt_key() || typing => return false,
        key if presenting && present::key(app, key) => {}
        " " if presenting && !happened_in(event, "button, summary, [role=button]") => {
            return for_the_tab("PageDown");
        }
        key if key.len() == 1 && for_the_tab(key) => {}
        "?" => app.dialog.set(Some(Dialog::Help)),
        _ if event.shift_key() => return false,
        key @ ("ArrowLeft" | "ArrowRight") => return for_the_tab(key),
        // A clicker steps wherever the focus is.
        key @ ("PageUp" | "PageDown") if presenting => return for_the_tab(key),
        // Text that scrolls keeps the keys that scroll it.
        key @ ("ArrowUp" | "PageUp" | "ArrowDown" | "PageDown" | "Home" | "End") => {
            return !happened_in(event, "[data-scrolls]") && for_the_tab(key);
        }
        "a" => app.use_algebra(!app.look.algebra.get_untracked()),
        "e" => app.focus_editor(),
        "f" => panes.toggle_enlarged_plan(),
        "o" => toggle_outline(app),
        "p" => app.present(!presenting),
        key => return main_tabs::of_key(key).map(|tab| app.open_tab(tab)).is_some(),
    }
    true
}

/// Closes what lies on top. A presentation ends only when nothing else is open.
fn escape(app: App) {
    let is_open = untrack(|| {
        let is_selected = app.selection.node.get().or(app.game.selection.node.get()).is_some();
        is_selected
            || app.panes.rules_open.get()
            || app.breaking.open.read().is_some()
            || app.game.ordering.read().is_some()
    });
    app.panes.show_rules(false);
    app.selection.clear();
    main_tabs::press(app, "Escape");
    if !is_open && app.look.presenting.get_untracked() {
        app.present(false);
    }
}

fn toggle_outline(app: App) {
    app.open_tab(MainTab::Rewrite);
    app.panes
        .step_view
        .update(|view| *view = if *view == StepView::Outline { StepView::Plan } else { StepView::Outline });
    app.later(|_| request_animation_frame(|| browser::focus("outline-0")));
}
