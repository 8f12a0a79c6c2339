//! The step's plan as a tree of text, for the keyboard and for screen readers.

use leptos::attr::custom::custom_attribute;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use planlab_protocol::{Aim, PlanNode};

use super::icons::badge;
use crate::accuracy::rows_of;
use crate::browser;
use crate::format::{estimate, particulars, real_rows, title};
use crate::state::{App, Shown};

pub fn outline() -> AnyView {
    let (app, cursor) = (App::get(), RwSignal::new(0));
    let items = move || {
        let shown = app.shown.get()?;
        let all: Vec<_> = shown.step.plan.walk().collect();
        Some((0..all.len()).map(|at| item(&shown, &all, at, cursor)).collect_view())
    };
    let key = move |event: KeyboardEvent| {
        let Some(shown) = app.shown.get_untracked() else { return };
        let all: Vec<_> = shown.step.plan.walk().collect();
        let at = cursor.get_untracked().min(all.len() - 1);
        let next = match event.key().as_str() {
            "ArrowDown" => (at + 1).min(all.len() - 1),
            "ArrowUp" => at.saturating_sub(1),
            "ArrowRight" => at + usize::from(!all[at].0.children.is_empty()),
            "ArrowLeft" => (0..at).rfind(|above| all[*above].1 < all[at].1).unwrap_or(at),
            "Home" => 0,
            "End" => all.len() - 1,
            "Enter" | " " if !event.ctrl_key() && !event.meta_key() => {
                app.selection.toggle(Aim { node: all[at].0.id, condition: None });
                at
            }
            _ => return,
        };
        event.prevent_default();
        cursor.set(next);
        browser::focus(&format!("outline-{next}"));
    };
    let name = move || format!("The plan of step {}", app.shown.get().map_or(0, |shown| shown.index));
    view! { <div class="outline" role="tree" data-testid="outline" aria-label=name on:keydown=key>{items}</div> }.into_any()
}

fn item(shown: &Shown, all: &[(&PlanNode, usize)], at: usize, cursor: RwSignal<usize>) -> AnyView {
    let (app, (node, depth), last) = (App::get(), all[at], all.len() - 1);
    let siblings = all[..at]
        .iter()
        .rfind(|(_, above)| *above < depth)
        .map_or(std::slice::from_ref(node), |(parent, _)| &parent.children);
    let (id, mark) = (node.id, shown.diff.nodes[&node.id].mark);
    let lines = particulars(node);
    let real = app
        .real_rows(shown.index)
        .and_then(|counts| rows_of(&counts, id))
        .map(|real| format!(", really {}", real_rows(real)));
    let choose = move |_| {
        cursor.set(at);
        app.selection.toggle(Aim { node: id, condition: None });
    };
    view! {
        <div
            id=format!("outline-{at}")
            role="treeitem"
            {..custom_attribute("aria-level", depth + 1)}
            aria-setsize=siblings.len()
            aria-posinset=siblings.iter().position(|own| own.id == id).map(|place| place + 1)
            aria-selected=move || (app.selection.node.get() == Some(id)).to_string()
            tabindex=move || if cursor.get().min(last) == at { "0" } else { "-1" }
            style=format!("--depth: {depth}")
            on:click=choose
        >
            {mark.map(|mark| view! { {badge(mark)}<span class="unseen">{mark.name()}": "</span> })}
            <strong>{title(node)}</strong>" "{lines}" "
            <span class="quiet">{format!("(estimated rows: {}{})", estimate(node.estimated_rows), real.unwrap_or_default())}</span>
        </div>
    }
    .into_any()
}
