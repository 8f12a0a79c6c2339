//! The top bar, with the menu of examples.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use planlab_protocol::Example;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::icons::{self, icon};
use super::widgets::icon_button;
use crate::browser::{self, happened_in};
use crate::state::App;

pub fn header() -> AnyView {
    let app = App::get();
    let panes = app.panes;
    let off = move || {
        let (on, off): (Vec<_>, Vec<_>) = app.flipped_rules().into_iter().partition(|rule| app.is_on(rule));
        let counts = [(off.len(), "off"), (on.len(), "on")].into_iter().filter(|(count, _)| *count > 0);
        counts
            .map(|(count, state)| view! { " " <span class="off-count">{format!("{count} {state}")}</span> })
            .collect_view()
    };
    view! {
        <header class="top">
            <h1><img src="favicon.svg" alt="" width="20" height="20" />"planlab"</h1>
            {examples()}
            <button
                class="top-button"
                aria-expanded=move || panes.rules_open.get().to_string()
                on:click=move |_| panes.show_rules(!panes.rules_open.get_untracked())
            >
                "Rules"
                {off}
            </button>
            <p class="tagline">"Runs in this tab. Your files are not uploaded."</p>
            {icon_button(icons::LEFT_PANE, "Show or hide the tables and steps", move || panes.left.toggle())}
            {icon_button(icons::RIGHT_PANE, "Show or hide the explanation", move || panes.right.toggle())}
            {icon_button(icons::THEME, "Switch theme", move || app.host.read_value().toggle_theme())}
        </header>
    }
    .into_any()
}

fn examples() -> AnyView {
    let app = App::get();
    let open = RwSignal::new(false);
    window_event_listener(ev::pointerdown, move |event| {
        if open.get_untracked() && !happened_in(&event, ".menu-anchor") {
            open.set(false);
        }
    });
    let item = move |example: Example| {
        let choose = move |_| {
            open.set(false);
            app.open_example(example.sql.clone());
        };
        view! {
            <button role="menuitem" on:click=choose>
                <strong>{example.title}</strong>
                <span>{example.note}</span>
            </button>
        }
    };
    let menu = move || {
        let items = app.examples.get().into_iter().map(item).collect_view();
        view! { <div class="menu" role="menu" aria-label="Examples">{items}</div> }
    };
    view! {
        <div class="menu-anchor" on:keydown=move |event| menu_key(&event, open)>
            <button
                id="examples"
                class="top-button"
                aria-haspopup="menu"
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.update(|open| *open = !*open)
            >
                "Examples"
                {icon(icons::DOWN)}
            </button>
            {move || open.get().then(menu)}
        </div>
    }
    .into_any()
}

fn menu_key(event: &KeyboardEvent, open: RwSignal<bool>) {
    if !open.get_untracked() {
        return;
    }
    let current: Element = event_target(event);
    let next = match event.key().as_str() {
        "ArrowDown" if current.id() == "examples" => {
            document().query_selector("[role=menuitem]").ok().flatten()
        }
        "ArrowDown" | "ArrowRight" => current.next_element_sibling(),
        "ArrowUp" | "ArrowLeft" => current.previous_element_sibling(),
        key @ ("Escape" | "Tab") => {
            open.set(false);
            browser::focus("examples");
            if key == "Tab" {
                return;
            }
            None
        }
        _ => return,
    };
    event.prevent_default();
    next.inspect(|item| _ = item.unchecked_ref::<HtmlElement>().focus());
}
