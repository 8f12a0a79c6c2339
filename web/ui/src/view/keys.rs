//! The keys that work anywhere on the page.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;

use super::main_tabs;
use crate::browser::happened_in;
use crate::state::App;

pub fn listen(app: App) {
    window_event_listener(ev::keydown, move |event| {
        if !event.default_prevented() && !happened_in(&event, "dialog") && act(app, &event) {
            event.prevent_default();
        }
    });
}

/// Says whether the key was the page's.
fn act(app: App, event: &KeyboardEvent) -> bool {
    let command = event.ctrl_key() || event.meta_key();
    let typing = happened_in(event, "input:not([type=file]), select, [contenteditable=true]");
    let (key, panes) = (event.key(), app.panes);
    let for_the_tab = |key| (main_tabs::parts(panes.tab.get_untracked()).key)(app, key);
    match key.as_str() {
        key if key != "Escape" && panes.rules_open.get_untracked() => return false,
        "Enter" if command => app.run(),
        "Escape" => {
            panes.show_rules(false);
            app.selected.set(None);
            for_the_tab("Escape");
        }
        _ if command || event.alt_key() || typing => return false,
        key if key.len() == 1 && for_the_tab(key) => {}
        _ if event.shift_key() => return false,
        key @ ("ArrowLeft" | "ArrowRight") => return for_the_tab(key),
        // Text that scrolls keeps the keys that scroll it.
        key @ ("ArrowUp" | "PageUp" | "ArrowDown" | "PageDown" | "Home" | "End") => {
            return !happened_in(event, "[data-scrolls]") && for_the_tab(key);
        }
        "e" => app.focus_editor(),
        "f" => panes.toggle_enlarged_plan(),
        key => return main_tabs::of_key(key).map(|tab| app.open_tab(tab)).is_some(),
    }
    true
}
