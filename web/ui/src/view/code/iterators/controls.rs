//! What moves through the log: the step buttons, the slider, playing, and the jumps to result rows.

use std::time::Duration;

use leptos::prelude::*;

use super::super::moved;
use crate::code::result_near;
use crate::format::count;
use crate::state::App;
use crate::view::widgets::{button, step_buttons, toggle_button};

const PLAYING_PACE: Duration = Duration::from_millis(600);

fn event_count(app: App) -> usize {
    app.code.iteration.read().as_ref().map_or(0, |iteration| iteration.events.len())
}

fn go_to(app: App, event: usize) {
    app.code.is_playing.set(false);
    app.panes.make_room_for_steps();
    app.code.event.set(event);
}

pub fn step(app: App, distance: i32) {
    go_to(app, untrack(|| moved(app.code.event.get(), distance, event_count(app))));
}

fn seek_result(app: App, is_forward: bool) {
    if let Some(iteration) = app.code.iteration.get_untracked() {
        go_to(app, result_near(&iteration, app.code.event.get_untracked(), is_forward));
    }
}

fn play_or_pause(app: App) {
    let (event, is_playing, count) =
        untrack(|| (app.code.event.get(), app.code.is_playing.get(), event_count(app)));
    go_to(app, if !is_playing && event + 1 >= count { 0 } else { event });
    app.code.is_playing.set(!is_playing);
}

/// Says whether the letter was one of this view's.
pub fn letter(app: App, key: &str) -> bool {
    match key {
        "n" | "N" => seek_result(app, key == "n"),
        "g" => play_or_pause(app),
        _ => return false,
    }
    true
}

pub fn bar() -> AnyView {
    let (app, event) = (App::get(), App::get().code.event);
    let ends = Memo::new(move |_| [event.get() == 0, event.get() + 1 >= event_count(app)]);
    let text = move || {
        let all = Some(event_count(app) as u64).filter(|all| *all > 0)?;
        Some(format!("{} of {}", count(event.get() as u64 + 1), count(all)))
    };
    view! {
        {step_buttons("step", ends, move |distance| step(app, distance))}
        <p class="position grow" data-testid="iterator-position">{text}</p>
    }
    .into_any()
}

pub fn controls() -> AnyView {
    let (app, code) = (App::get(), App::get().code);
    let tick = move || {
        if code.is_playing.get_untracked() {
            let count = untrack(|| event_count(app));
            code.event.update(|event| *event = moved(*event, 1, count));
            code.is_playing.set(code.event.get_untracked() + 1 < count);
        }
    };
    let timer = set_interval_with_handle(tick, PLAYING_PACE).ok();
    on_cleanup(move || {
        timer.inspect(IntervalHandle::clear);
        code.is_playing.try_set(false);
    });
    // The browser cuts a value to the range that it knows, so the value is set again after the range.
    let slider = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        let Some(slider) = slider.get() else { return };
        slider.set_max(&event_count(app).max(1).to_string());
        slider.set_value(&(code.event.get() + 1).to_string());
    });
    let slide =
        move |event| go_to(app, event_target_value(&event).parse().unwrap_or(1_usize).saturating_sub(1));
    view! {
        {toggle_button("Play", "G", code.is_playing.into(), move || play_or_pause(app))}
        <input node_ref=slider type="range" min="1" aria-label="Step of the iterators" on:input=slide />
        {button("button", "Next result row", move || seek_result(app, true))}
    }
    .into_any()
}
