//! Small controls that several panes use.

use std::rc::Rc;
use std::time::Duration;

use leptos::html::Pre;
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

/// It stays pressed while `is_on` holds. `key` does the same.
pub fn toggle_button(
    label: &'static str,
    key: &'static str,
    is_on: Signal<bool>,
    action: impl Fn() + 'static,
) -> AnyView {
    let action: Box<dyn Fn()> = Box::new(action);
    let key = Some(key).filter(|key| !key.is_empty());
    view! {
        <button
            class="top-button toggle"
            title=key.map(|key| format!("{label} ({key})"))
            aria-keyshortcuts=key
            aria-pressed=move || is_on.get().to_string()
            on:click=move |_| action()
        >
            {label}
        </button>
    }
    .into_any()
}

/// SQL in its colours.
pub fn sql_listing(text: String) -> AnyView {
    let (app, node) = (App::get(), NodeRef::<Pre>::new());
    node.on_load(move |pre| app.host.read_value().render_sql(&pre, &text));
    view! { <pre node_ref=node></pre> }.into_any()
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

/// What the engine is at, for the foot of a dialog.
pub fn work_in_progress() -> AnyView {
    let progress = App::get().engine.progress;
    view! {
        <progress aria-label="Progress" value=move || progress.get().and_then(|own| own.fraction)></progress>
        <p>{move || progress.get().map_or_else(|| "Working…".to_owned(), |own| own.activity)}</p>
    }
    .into_any()
}

/// First, previous, next and last. `ends` says whether there is nothing before, and nothing after.
pub fn step_buttons(noun: &'static str, ends: Memo<[bool; 2]>, step: impl Fn(i32) + 'static) -> AnyView {
    let step: Rc<dyn Fn(i32)> = Rc::new(step);
    // A button that is really disabled would drop the focus, and the keys with it.
    let button = |(path, which, distance): (&'static str, &str, i32)| {
        let (label, step) = (format!("{which} {noun}"), step.clone());
        view! {
            <button
                class="icon-button"
                class:next=distance == 1
                aria-label=label.clone()
                title=label
                aria-disabled=move || ends.get()[usize::from(distance > 0)].to_string()
                on:click=move |_| step(distance)
            >
                {icon(path)}
            </button>
        }
    };
    let buttons = [
        (icons::FIRST, "First", i32::MIN),
        (icons::PREVIOUS, "Previous", -1),
        (icons::NEXT, "Next", 1),
        (icons::LAST, "Last", i32::MAX),
    ];
    let label = format!("Move through the {noun}s");
    view! { <div class="stepper" role="group" aria-label=label>{buttons.map(button)}</div> }.into_any()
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
    switch(
        label,
        Signal::derive(move || app.is_on(&rule)),
        Callback::new(move |on| app.switch_rule(name.clone(), on)),
    )
}

/// A row of a `figures` list.
pub fn figure(name: &'static str, value: String) -> AnyView {
    view! { <dt>{name}</dt><dd>{value}</dd> }.into_any()
}

/// Two buttons, of which the second is pressed while `is_second` holds.
pub fn either(
    label: &'static str,
    names: [&'static str; 2],
    is_second: Signal<bool>,
    choose: Callback<bool>,
) -> AnyView {
    let choice = |second: bool| {
        let is_pressed = move || (is_second.get() == second).to_string();
        view! { <button aria-pressed=is_pressed on:click=move |_| choose.run(second)>{names[usize::from(second)]}</button> }
    };
    view! { <div class="tabs" role="group" aria-label=label>{[false, true].map(choice)}</div> }.into_any()
}

/// A list to choose from, by position.
pub fn picker(label: String, choices: &[String], chosen: Signal<usize>, choose: Callback<usize>) -> AnyView {
    let option = |(index, text): (usize, &String)| {
        view! { <option value=index prop:selected=move || chosen.get() == index>{text.clone()}</option> }
    };
    view! {
        <select class="field" aria-label=label on:change=move |event| choose.run(event_target_value(&event).parse().unwrap_or(0))>
            {choices.iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}

pub fn switch(label: String, is_on: Signal<bool>, turn: Callback<bool>) -> AnyView {
    view! {
        <button
            class="switch"
            role="switch"
            aria-label=label
            aria-checked=move || is_on.get().to_string()
            on:click=move |_| turn.run(!is_on.get_untracked())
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
