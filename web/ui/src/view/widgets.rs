//! Small controls that several panes use.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::icons::{self, icon};
use crate::browser;
use crate::diff::{Edit, Span};
use crate::state::{App, Pane};

/// The number of `--chip-N` colours.
const CHIP_COLOURS: usize = 10;

pub fn icon_button(path: &'static str, label: &'static str, action: impl Fn() + 'static) -> AnyView {
    let action: Box<dyn Fn()> = Box::new(action);
    view! {
        <button class="icon-button" aria-label=label title=label on:click=move |_| action()>
            {icon(path)}
        </button>
    }
    .into_any()
}

pub fn button(class: &'static str, label: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    let action: Box<dyn Fn()> = Box::new(action);
    view! { <button class=class on:click=move |_| action()>{label.into()}</button> }.into_any()
}

/// The button that ends a dialog. One that is really disabled would drop the focus.
pub fn main_button(
    label: &'static str,
    is_ready: impl Fn() -> bool + Send + Sync + 'static,
    action: impl Fn() + 'static,
) -> AnyView {
    let (is_ready, action): (_, Box<dyn Fn()>) = (Signal::derive(is_ready), Box::new(action));
    view! {
        <button
            class="button primary"
            aria-disabled=move || (!is_ready.get()).to_string()
            on:click=move |_| if is_ready.get_untracked() { action() }
        >
            {label}
        </button>
    }
    .into_any()
}

/// A pane's heading, which folds and unfolds it.
pub fn folding_heading(pane: Pane, title: &'static str) -> AnyView {
    view! {
        <h2>
            <button
                class="fold"
                aria-expanded=move || pane.open.get().to_string()
                on:click=move |_| pane.toggle()
            >
                {icon(icons::DOWN)}
                {title}
            </button>
        </h2>
    }
    .into_any()
}

pub fn rule_switch(name: String, label: String) -> AnyView {
    let app = App::get();
    let rule = name.clone();
    let on = Memo::new(move |_| app.is_on(&rule));
    view! {
        <button
            class="switch"
            role="switch"
            aria-label=label
            aria-checked=move || on.get().to_string()
            on:click=move |_| app.switch_rule(name.clone(), !on.get_untracked())
        ></button>
    }
    .into_any()
}

/// What must hold for a rule to fire.
pub fn conditions(texts: Vec<String>) -> AnyView {
    let condition = |text: String| view! { <li>{icon(icons::TICK)}<span>{text}</span></li> };
    view! { <ul class="conditions">{texts.into_iter().map(condition).collect_view()}</ul> }.into_any()
}

pub fn copy_button(text: String) -> AnyView {
    let label = RwSignal::new("Copy");
    let copy = move |_| {
        let text = text.clone();
        spawn_local(async move {
            label.try_set(if browser::copy(&text).await { "Copied" } else { "Select it to copy" });
            set_timeout(move || _ = label.try_set("Copy"), Duration::from_secs(2));
        });
    };
    view! { <button class="button copy" aria-live="polite" on:click=copy>{label}</button> }.into_any()
}

/// Text with what was added and removed marked.
pub fn marked_text(spans: &[Span]) -> AnyView {
    let part = |Span { text, edit }: Span| match edit {
        Edit::Kept => text.into_any(),
        Edit::Added => view! { <ins>{text}</ins> }.into_any(),
        Edit::Removed => view! { <del>{text}</del> }.into_any(),
    };
    spans.iter().cloned().map(part).collect_view().into_any()
}

/// Sets `--chip` to a table's colour. Tables take the colours in turn, so neighbours differ.
pub fn chip_style(app: App, table: &str) -> String {
    let position = app.engine.workspace.read().tables.iter().position(|other| other.name == table);
    position.map(|position| format!("--chip: var(--chip-{})", position % CHIP_COLOURS)).unwrap_or_default()
}
