//! The query tabs and the history, which sit in the top bar so that they take no room from the plan.

use leptos::ev::KeyboardEvent;
use leptos::html::{Input, Li};
use leptos::prelude::*;

use super::icons::{self, icon};
use super::widgets::icon_button;
use crate::browser::{self, reveal};
use crate::format::gist;
use crate::state::{App, HistoryEntry};

const GIST_CHARACTERS: usize = 160;

pub fn query_tabs() -> AnyView {
    let app = App::get();
    let ids = Memo::new(move |_| app.tabs.all.read().iter().map(|tab| tab.id).collect::<Vec<_>>());
    view! {
        <nav class="query-tabs" aria-label="Query tabs">
            <ul>{move || ids.get().into_iter().map(tab).collect::<Vec<_>>()}</ul>
            {icon_button(icons::PLUS, "New query tab", move || app.add_tab())}
        </nav>
    }
    .into_any()
}

fn tab(id: u32) -> AnyView {
    let app = App::get();
    let name = Memo::new(move |_| {
        app.tabs.all.read().iter().find(|tab| tab.id == id).map(|tab| tab.name.clone()).unwrap_or_default()
    });
    let is_active = move || app.tabs.active.get() == id;
    let renaming = RwSignal::new(false);
    let node = NodeRef::<Li>::new();
    Effect::new(move || _ = node.get().filter(|_| is_active()).inspect(|item| reveal(item)));
    view! {
        <li node_ref=node class:active=is_active data-testid="query-tab">
            {move || renaming.get().then(|| name_field(id, name.get_untracked(), renaming))}
            <button
                id=button_id(id)
                class="name"
                class:unseen=renaming
                aria-current=move || is_active().to_string()
                title=move || format!("{}: double-click or press F2 to rename", name.get())
                on:click=move |_| app.switch_tab(id)
                on:dblclick=move |_| renaming.set(true)
                on:keydown=move |event| if event.key() == "F2" { renaming.set(true) }
            >
                {name}
            </button>
            <button
                class="icon-button"
                aria-label=move || format!("Close {}", name.get())
                title="Close. History keeps its text"
                on:click=move |_| app.close_tab(id)
            >
                {icon(icons::CLOSE)}
            </button>
        </li>
    }
    .into_any()
}

fn button_id(id: u32) -> String {
    format!("query-tab-{id}")
}

/// Leaving the field takes the name.
fn name_field(id: u32, name: String, renaming: RwSignal<bool>) -> AnyView {
    let app = App::get();
    let node = NodeRef::<Input>::new();
    node.on_load(|input| {
        _ = input.focus();
        input.select();
    });
    let key = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            node.get_untracked().inspect(|input| input.set_value(""));
        }
        if matches!(event.key().as_str(), "Enter" | "Escape") {
            event.prevent_default();
            browser::focus(&button_id(id));
        }
    };
    let leave = move |event| {
        app.tabs.rename(id, event_target_value(&event).trim().to_owned());
        renaming.try_set(false);
    };
    view! {
        <input node_ref=node class="field" aria-label="Name of the tab" value=name on:keydown=key on:blur=leave />
    }
    .into_any()
}

pub fn history(open: RwSignal<bool>) -> AnyView {
    let app = App::get();
    let item = move |entry: HistoryEntry| {
        let (text, time) =
            (gist(&entry.sql, GIST_CHARACTERS), app.host.read_value().format_time(entry.at as f64));
        let reopen = move |_| {
            open.set(false);
            app.reopen(entry.sql.clone(), entry.closed_tab.clone());
        };
        view! {
            <button role="menuitem" on:click=reopen>
                <code>{text}</code>
                <span class:failed=entry.failed>{format!("{time} · {}", entry.outcome)}</span>
            </button>
        }
        .into_any()
    };
    let items = move || match app.history.entries.get() {
        entries if entries.is_empty() => {
            let hint = "What you run is listed here, and so are the tabs that you close.";
            vec![view! { <span class="empty" role="menuitem" aria-disabled="true">{hint}</span> }.into_any()]
        }
        entries => entries.into_iter().map(item).collect(),
    };
    view! { <div class="menu narrow" role="menu" aria-label="History">{items}</div> }.into_any()
}
