//! The keys that work anywhere on the page.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;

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
    // Text that scrolls keeps the keys that scroll it.
    let steps_vertically = !happened_in(event, "[data-scrolls]");
    match event.key().as_str() {
        key if key != "Escape" && app.panes.rules_open.get_untracked() => return false,
        "Enter" if command => app.run(),
        "Escape" => {
            app.panes.show_rules(false);
            app.selected.set(None);
        }
        _ if command || event.alt_key() || event.shift_key() || typing => return false,
        "ArrowLeft" => app.step_by(-1),
        "ArrowRight" => app.step_by(1),
        "ArrowUp" | "PageUp" if steps_vertically => app.step_by(-1),
        "ArrowDown" | "PageDown" if steps_vertically => app.step_by(1),
        "Home" if steps_vertically => app.go_to(0),
        "End" if steps_vertically => app.go_to(u32::MAX),
        "e" => app.focus_editor(),
        "f" => app.panes.toggle_enlarged_plan(),
        _ => return false,
    }
    true
}
