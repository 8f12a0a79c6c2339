//! The page of the event log that holds the current event.

use leptos::prelude::*;
use planlab_protocol::{LogLine, SearchMove, SearchWindow};

use super::of_window;
use crate::browser::reveal;
use crate::format::count;
use crate::state::App;
use crate::view::widgets::button;

pub fn log() -> AnyView {
    let app = App::get();
    let total = of_window(|overview, _| count(overview.events.into()).into_any());
    let lines = of_window(move |overview, window| {
        let (first, last) = (window.log.first(), window.log.last());
        let link = |label, event: Option<u32>| {
            let event = event.filter(|event| (1..=overview.events).contains(event))?;
            Some(button("link", label, move || app.step_search(SearchMove::To(event))))
        };
        view! {
            {link("Earlier events", first.map(|line| line.event - 1))}
            <ol>{window.log.iter().map(|entry| line(entry, window)).collect_view()}</ol>
            {link("Later events", last.map(|line| line.event + 1))}
        }
        .into_any()
    });
    follow(".event-log [aria-current]", "step");
    view! {
        <nav class="steps" aria-label="Events">
            <div class="bar"><h2>"Events"</h2><span class="quiet">{total}</span></div>
            <div class="step-list event-log">{lines}</div>
        </nav>
    }
    .into_any()
}

/// Keeps an element in view from window to window. It takes the focus from an element of the given class.
pub fn follow(selector: &'static str, class: &'static str) {
    let window = App::get().search.window;
    Effect::new(move || {
        window.track();
        request_animation_frame(move || {
            let Ok(Some(element)) = document().query_selector(selector) else { return };
            reveal(&element);
            if document().active_element().is_some_and(|focused| focused.class_list().contains(class)) {
                _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(element).focus();
            }
        });
    });
}

fn line(LogLine { event, kind, title, place }: &LogLine, window: &SearchWindow) -> AnyView {
    let (app, event) = (App::get(), *event);
    let is_current = event == window.place.event;
    view! {
        <li>
            <button
                class="step"
                data-testid="search-event"
                data-kind=format!("{kind:?}")
                title=format!("{title}: {place}")
                tabindex=if is_current { "0" } else { "-1" }
                aria-current=is_current.then_some("step")
                on:click=move |_| app.step_search(SearchMove::To(event))
            >
                <span class="number">{event.to_string()}</span>
                <span class="what">{format!(" {title} ")}</span>
                <span class="quiet grow">{place.clone()}</span>
            </button>
        </li>
    }
    .into_any()
}
