//! The rules that matched a step's plan and did not fire, each with the condition that failed.

use leptos::prelude::*;
use planlab_protocol::Decline;

use super::widgets::button;
use crate::format::{sentence, title};
use crate::scene::Target;
use crate::state::{App, Shown};

/// A longer list starts folded.
const MOST_UNFOLDED: usize = 3;

pub fn declines(shown: &Shown) -> Option<AnyView> {
    let (declined, is_last) = (&shown.step.declined, shown.index == shown.last());
    let heading = if is_last { "Matched but did not fire" } else { "Tried next, and declined" };
    (!declined.is_empty()).then(|| {
        view! {
            <details class="declined" open=is_last && declined.len() <= MOST_UNFOLDED>
                <summary>{format!("{heading} ({})", declined.len())}</summary>
                <ul>{declined.iter().map(|decline| item(shown, decline)).collect_view()}</ul>
            </details>
        }
        .into_any()
    })
}

fn item(shown: &Shown, decline: &Decline) -> AnyView {
    let (app, rule) = (App::get(), decline.rule.clone());
    let node = shown.step.plan.find(decline.node);
    let target = node.map(|node| Target { node: node.id, condition: None, range: node.range });
    view! {
        <li
            on:pointerenter=move |_| app.point_in_plan(target)
            on:pointerleave=move |_| app.point_in_plan(None)
        >
            {button("link", app.rule_title(&rule), move || app.panes.show_rule(rule.clone()))}
            {node.map(|node| format!(" at {}", title(node)))}
            ": "
            {sentence(&decline.reason)}
            " "
            {target.map(|target| button("link", "Why not?", move || app.selection.node.set(Some(target.node))))}
        </li>
    }
    .into_any()
}
