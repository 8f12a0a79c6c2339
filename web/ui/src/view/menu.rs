//! A button of the top bar, and what drops down from it.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::icons::{self, icon};
use crate::browser::{self, happened_in};
use crate::state::toggle;

/// `id` is the button's. `content` gets the signal that closes it. `role` is "menu" or "dialog", as `content` is.
pub fn menu(
    id: &'static str,
    role: &'static str,
    label: &'static str,
    content: fn(RwSignal<bool>) -> AnyView,
) -> AnyView {
    let open = RwSignal::new(false);
    let outside = window_event_listener(ev::pointerdown, move |event| {
        if open.get_untracked() && !happened_in(&event, &format!(".menu-anchor.{id}")) {
            open.set(false);
        }
    });
    on_cleanup(move || outside.remove());
    view! {
        <div class=format!("menu-anchor {id}") on:keydown=move |event| menu_key(&event, id, role, open)>
            <button
                id=id
                class="top-button"
                aria-haspopup=role
                aria-expanded=move || open.get().to_string()
                on:click=move |_| toggle(open)
            >
                {label}
                {icon(icons::DOWN)}
            </button>
            {move || open.get().then(|| untrack(|| content(open)))}
        </div>
    }
    .into_any()
}

/// An item with a few words below its title.
pub fn described_item(title: &'static str, note: &'static str, action: impl Fn() + 'static) -> AnyView {
    let action: Box<dyn Fn()> = Box::new(action);
    view! {
        <button role="menuitem" aria-label=title aria-description=note on:click=move |_| action()>
            <strong>{title}</strong>
            <span>{note}</span>
        </button>
    }
    .into_any()
}

fn menu_key(event: &KeyboardEvent, id: &str, role: &str, open: RwSignal<bool>) {
    if !open.get_untracked() || (role != "menu" && event.key() != "Escape") {
        return;
    }
    let current: Element = event_target(event);
    let next = match event.key().as_str() {
        "ArrowDown" if current.id() == id => document().query_selector("[role=menuitem]").ok().flatten(),
        "ArrowDown" | "ArrowRight" => nearest_item(&current, Element::next_element_sibling),
        "ArrowUp" | "ArrowLeft" => nearest_item(&current, Element::previous_element_sibling),
        key @ ("Escape" | "Tab") => {
            open.set(false);
            browser::focus(id);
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

/// Headings stand between the items.
fn nearest_item(from: &Element, step: fn(&Element) -> Option<Element>) -> Option<Element> {
    std::iter::successors(step(from), step)
        .find(|element| element.get_attribute("role").as_deref() == Some("menuitem"))
}
