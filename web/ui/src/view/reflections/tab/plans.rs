//! Two plans side by side: a part of the query with the reflection's plan or with what stands for it, or the whole
//! query without and with the reflection.

use leptos::prelude::*;
use planlab_protocol::ReflectionPlans;

use super::with_plans;
use crate::diff::unshared;
use crate::format::cost;
use crate::scene::Room;
use crate::state::{App, Pairing};
use crate::view::plan::{Tree, tree_within};

const PAIRINGS: [(Pairing, &str); 3] =
    [(Pairing::Match, "Match"), (Pairing::Substitute, "Substitute"), (Pairing::Rivals, "Without and with")];

/// A reflection that missed has only the first.
pub fn offered(app: App) -> Vec<Pairing> {
    let count =
        |plans: &ReflectionPlans| 1 + usize::from(plans.substitute.is_some()) + plans.rivals.len() / 2;
    PAIRINGS.iter().take(with_plans(app, count).unwrap_or(1)).map(|(pairing, _)| *pairing).collect()
}

pub fn shown(app: App) -> Pairing {
    Some(app.reflecting.pairing.get()).filter(|own| offered(app).contains(own)).unwrap_or_default()
}

pub fn plans() -> AnyView {
    let (app, reflecting) = (App::get(), App::get().reflecting);
    let pairing = Memo::new(move |_| shown(app));
    let choice = move |(own, title): (Pairing, &'static str)| {
        view! {
            <button
                aria-pressed=move || (pairing.get() == own).to_string()
                disabled=move || !offered(app).contains(&own)
                on:click=move |_| reflecting.pairing.set(own)
            >
                {title}
            </button>
        }
    };
    let trees =
        [0, 1].map(|side| Memo::new(move |_| with_plans(app, |plans| tree(plans, pairing.get(), side))?));
    let half = move |side: usize| {
        let real_rows = Memo::new(move |_| {
            let ran = reflecting.current_trial().filter(|_| pairing.get() == Pairing::Rivals)?;
            Some(ran.runs[side].nodes.as_slice().into())
        });
        view! {
            <figure hidden=move || trees[side].read().is_none()>
                <figcaption><strong>{move || trees[side].read().as_ref().map(|own| own.name.clone())}</strong></figcaption>
                {tree_within(Room::TIGHT, trees[side], RwSignal::default(), real_rows)}
            </figure>
        }
    };
    let is_blank = move || with_plans(app, |plans| plans.own.is_none()).unwrap_or_default();
    view! {
        <div class="timeline">
            <div class="tabs" role="group" aria-label="Plans to compare">{PAIRINGS.map(choice)}</div>
            <span class="quiet grow">"Coloured: in one plan only."</span>
        </div>
        <div class="search-panes" hidden=is_blank><div class="halves rivals">{half(0)}{half(1)}</div></div>
        <p class="empty quiet" hidden=move || !is_blank()>"The planner was not offered this reflection."</p>
    }
    .into_any()
}

fn tree(plans: &ReflectionPlans, pairing: Pairing, side: usize) -> Option<Tree> {
    let (name, other) = match pairing {
        Pairing::Match => ("What the reflection holds", &plans.own),
        Pairing::Substitute => ("What can stand for it", &plans.substitute),
        Pairing::Rivals => {
            let (own, other) = (plans.rivals.get(side)?, plans.rivals.get(1 - side)?);
            let name = format!("{}, cost {}", ["Without reflections", "With this one"][side], cost(own.cost));
            return Some(Tree::rival(&name, own, unshared(&own.plan, &other.plan)));
        }
    };
    let (names, pair) = (["This part of the query", name], [&plans.part, other]);
    let plan = pair[side].clone()?;
    let marks = pair[1 - side].as_ref().map(|other| unshared(&plan, other)).unwrap_or_default();
    Some(Tree { name: names[side].to_owned(), plan, marks, footers: Vec::new() })
}
