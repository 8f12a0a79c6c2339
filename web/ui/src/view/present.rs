//! What stands above the plan in a presentation: the step in large type, and the few controls that a lecture needs.

use leptos::prelude::*;

use super::icons;
use super::widgets::{icon_button, toggle_button};
use crate::format::sentence;
use crate::state::{App, MainTab, toggle};

pub fn caption() -> Option<AnyView> {
    let app = App::get();
    let shown =
        app.shown.get().filter(|_| app.look.presenting.get() && app.panes.tab.get() == MainTab::Rewrite)?;
    let summary = shown.summary();
    app.breaking.open.read().is_none().then(|| {
        view! {
            <div class="caption" data-testid="caption">
                <h2>{app.step_title(summary.rule.as_deref())}</h2>
                <p>{sentence(&summary.reason)}</p>
            </div>
        }
        .into_any()
    })
}

pub fn controls() -> Option<AnyView> {
    let (app, look) = (App::get(), App::get().look);
    let flag =
        |label, key, flag: RwSignal<bool>| toggle_button(label, key, flag.into(), move || toggle(flag));
    look.presenting.get().then(|| {
        view! {
            <div class="present-controls" role="group" aria-label="Presentation">
                {app.lessons.open.read().is_some().then(|| flag("Lesson", "L", look.presents_lesson))}
                {flag("SQL", "S", look.presents_sql)}
                {flag("Rows", "R", look.presents_rows)}
                {algebra_button()}
                {icon_button(icons::CLOSE, "End the presentation (P)", move || app.present(false))}
            </div>
        }
        .into_any()
    })
}

pub fn algebra_button() -> AnyView {
    let (app, algebra) = (App::get(), App::get().look.algebra);
    toggle_button("Algebra", "A", algebra.into(), move || app.use_algebra(!algebra.get_untracked()))
}

/// Besides PageUp and PageDown, a clicker sends a full stop or B to black the screen out, and F5 to begin.
pub fn key(app: App, key: &str) -> bool {
    let look = app.look;
    match key {
        _ if look.is_blank.get_untracked() => look.is_blank.set(false),
        "." | "b" => look.is_blank.set(true),
        "F5" => {}
        "s" => toggle(look.presents_sql),
        "r" => toggle(look.presents_rows),
        "l" => toggle(look.presents_lesson),
        _ => return false,
    }
    true
}
