//! Two plans side by side: a part of the query with the reflection's plan or with what stands for it, or the whole
//! query without and with the reflection.

use leptos::prelude::*;
use planlab_protocol::{PlanNode, ReflectionPlans};

use super::with_plans;
use crate::diff::{Mark, unshared};
use crate::format::{cost, counted};
use crate::scene::Room;
use crate::state::{App, Pairing};
use crate::view::plan::{Tree, tree_within};

/// Each with its title and its legend.
const PAIRINGS: [(Pairing, &str, &str); 3] = [
    (Pairing::Match, "Match", "Marked: the tables that both read."),
    (Pairing::Substitute, "Substitute", "Coloured: the stored rows, and the compensation."),
    (Pairing::Rivals, "Without and with", "Coloured: in one plan only."),
];

/// A reflection that missed has only the first.
pub fn offered(app: App) -> Vec<Pairing> {
    let count =
        |plans: &ReflectionPlans| 1 + usize::from(plans.substitute.is_some()) + plans.rivals.len() / 2;
    PAIRINGS.iter().take(with_plans(app, count).unwrap_or(1)).map(|(pairing, ..)| *pairing).collect()
}

pub fn shown(app: App) -> Pairing {
    Some(app.reflecting.pairing.get()).filter(|own| offered(app).contains(own)).unwrap_or_default()
}

pub fn plans() -> AnyView {
    let (app, reflecting) = (App::get(), App::get().reflecting);
    let pairing = Memo::new(move |_| shown(app));
    let choice = move |(own, title, _): (Pairing, &'static str, &str)| {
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
    let room = Memo::new(move |_| if pairing.get() == Pairing::Rivals { Room::NARROW } else { Room::TALL });
    let half = move |side: usize| {
        let real_rows = Memo::new(move |_| {
            let ran = reflecting.current_trial().filter(|_| pairing.get() == Pairing::Rivals)?;
            Some(ran.runs[side].nodes.as_slice().into())
        });
        view! {
            <figure class:stored=move || side == 1 && pairing.get() == Pairing::Match hidden=move || trees[side].read().is_none()>
                <figcaption><strong>{move || trees[side].read().as_ref().map(|own| own.name.clone())}</strong></figcaption>
                {move || room.with(|room| untrack(|| tree_within(*room, trees[side], RwSignal::default(), real_rows)))}
            </figure>
        }
    };
    let is_blank = move || with_plans(app, |plans| plans.own.is_none()).unwrap_or_default();
    view! {
        <div class="timeline">
            <div class="tabs" role="group" aria-label="Plans to compare">{PAIRINGS.map(choice)}</div>
            <span class="quiet grow">{move || PAIRINGS[pairing.get() as usize].2}</span>
        </div>
        <div class="search-panes" hidden=is_blank><div class="halves rivals">{half(0)}{half(1)}</div></div>
        <p class="empty quiet" hidden=move || !is_blank()>"The planner was not offered this reflection."</p>
    }
    .into_any()
}

fn tree(plans: &ReflectionPlans, pairing: Pairing, side: usize) -> Option<Tree> {
    let (name, plan, marks) = match (pairing, side) {
        (Pairing::Rivals, _) => {
            let (own, other) = (plans.rivals.get(side)?, plans.rivals.get(1 - side)?);
            let name = format!("{}, cost {}", ["Without reflections", "With this one"][side], cost(own.cost));
            return Some(Tree::rival(&name, own, unshared(&own.plan, &other.plan)));
        }
        (_, 0) => {
            let part = plans.part.as_ref()?;
            ("This part of the query".to_owned(), part, shared_scans(part, &plans.own))
        }
        (Pairing::Match, _) => {
            let own = plans.own.as_ref()?;
            (
                format!("What the reflection holds: {}", counted(plans.rows, "row")),
                own,
                shared_scans(own, &plans.part),
            )
        }
        (Pairing::Substitute, _) => {
            let own = plans.substitute.as_ref()?;
            ("What can stand for it".to_owned(), own, unshared(own, plans.part.as_ref()?))
        }
    };
    Some(Tree { name, plan: plan.clone(), marks, footers: Vec::new() })
}

fn shared_scans(plan: &PlanNode, other: &Option<PlanNode>) -> Vec<(u32, Mark)> {
    let is_shared = |scan: &&PlanNode| {
        scan.table.is_some() && other.iter().flat_map(PlanNode::walk).any(|(own, _)| own.table == scan.table)
    };
    plan.walk().map(|(node, _)| node).filter(is_shared).map(|scan| (scan.id, Mark::Matched)).collect()
}
