//! The top bar, with its menus and the query tabs.

use leptos::prelude::*;

use super::examples::examples;
use super::menu::menu;
use super::query_tabs::{history, query_tabs};
use super::widgets::{button, icon_button};
use super::workspace::{indicator, workspace_menu};
use super::{PLAN_PANE, icons};
use crate::browser;
use crate::state::{App, Dialog};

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
    let open = move |dialog| app.dialog.set(Some(dialog));
    view! {
        <header class="top">
            {button("skip", "Skip to the plan", || browser::focus(PLAN_PANE))}
            <h1><img src="favicon.svg" alt="" width="20" height="20" />"planlab"</h1>
            {menu("examples", "menu", "Examples", examples)}
            <button id="lessons" class="top-button" aria-haspopup="dialog" on:click=move |_| open(Dialog::Lessons)>"Lessons"</button>
            <button
                class="top-button"
                aria-expanded=move || panes.rules_open.get().to_string()
                on:click=move |_| panes.show_rules(!panes.rules_open.get_untracked())
            >
                "Rules"
                {off}
            </button>
            {query_tabs()}
            <p class="tagline"><span>"Runs in this tab. Your files are not uploaded."</span></p>
            {menu("history", "menu", "History", history)}
            {menu("workspace", "dialog", "Workspace", workspace_menu)}
            {indicator()}
            <button class="top-button" aria-haspopup="dialog" on:click=move |_| open(Dialog::Share)>"Share"</button>
            <button class="top-button" title="Present (P)" aria-keyshortcuts="P" on:click=move |_| app.present(true)>"Present"</button>
            {icon_button(icons::LEFT_PANE, "Show or hide the tables and steps", move || panes.left.toggle())}
            {icon_button(icons::RIGHT_PANE, "Show or hide the explanation", move || panes.right.toggle())}
            {icon_button(icons::THEME, "Switch theme", move || app.host.read_value().toggle_theme())}
            {icon_button(icons::HELP, "Keys and help", move || open(Dialog::Help))}
        </header>
    }
    .into_any()
}
