//! The Profile tab: the session's queries on the left, the life of one in the middle, and its figures on the right.

mod card;
mod history;
mod operators;
mod stages;
mod timeline;

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{NodeRows, QueryProfile};

use super::main_tabs::{Parts, distance_of};
use super::plan::{Tree, tree};
use crate::format::{counted, duration};
use crate::profile::{state_words, times_of};
use crate::scene::Footer;
use crate::state::{App, ProfileView};

pub const PARTS: Parts = Parts { left: history::list, bar, stage, right: card::card, key };

/// A view that is made anew for each record.
fn of_profile(draw: fn(&QueryProfile) -> AnyView) -> AnyView {
    let profile = App::get().profiling.profile;
    (move || profile.get().map(|profile| draw(&profile))).into_any()
}

fn bar() -> AnyView {
    let profiling = App::get().profiling;
    let text = move || {
        let summary = profiling.current()?;
        let state = state_words(summary.state());
        Some(if summary.state().is_final() {
            format!("{state} in {}", duration(summary.elapsed_ms()))
        } else {
            state
        })
    };
    view! { <p class="position grow" data-testid="query-state" aria-live="polite">{text}</p> }.into_any()
}

fn stage() -> AnyView {
    let (app, profiling) = (App::get(), App::get().profiling);
    app.follow_queries();
    let choice = move |view: ProfileView| {
        let is_pressed = move || (profiling.view.get() == view).to_string();
        view! { <button aria-pressed=is_pressed on:click=move |_| profiling.view.set(view)>{view.title()}</button> }
    };
    let extent = move || {
        let profile = profiling.profile.get().filter(|own| own.summary.workers > 0)?;
        let minors = profile.majors.iter().map(|major| u64::from(major.width)).sum();
        Some(format!(
            "{}, {} on {}",
            counted(profile.majors.len() as u64, "major fragment"),
            counted(minors, "minor fragment"),
            counted(profile.summary.workers.into(), "worker")
        ))
    };
    let pane = move || match profiling.view.get() {
        ProfileView::Timeline => of_profile(timeline::timeline),
        ProfileView::Plan => untrack(plan),
        ProfileView::Operators => of_profile(operators::table),
        ProfileView::Stages => of_profile(stages::stages),
    };
    view! {
        <div class="search query-profile" data-testid="profile">
            <div class="timeline">
                <div class="tabs" role="group" aria-label="View">{ProfileView::ALL.map(choice)}</div>
                <span class="quiet" data-testid="profile-extent">{extent}</span>
            </div>
            {pane}
        </div>
    }
    .into_any()
}

fn without_plan() -> AnyView {
    view! { <div class="empty"><p class="quiet">"This statement has no plan."</p></div> }.into_any()
}

/// With each operator's time along its foot.
fn plan() -> AnyView {
    let profiling = App::get().profiling;
    let shown = Memo::new(move |_| {
        let profile = profiling.profile.get()?;
        let (plan, all): (_, f64) =
            (profile.plan.clone()?, profile.minors.iter().map(|run| run.busy_ms).sum());
        let footer = |(node, place): &(u32, String)| {
            let ms: f64 = times_of(&profile, *node).iter().sum();
            let share = if all > 0.0 { ms / all } else { 0.0 };
            (*node, Footer { text: format!("{place} · {}", duration(ms)), share, remark: String::new() })
        };
        let footers = profile.majors.iter().flat_map(|major| &major.operators).map(footer).collect();
        Some(Tree { name: "The plan that ran".to_owned(), plan, marks: Vec::new(), footers })
    });
    let rows = Memo::new(move |_| {
        profiling
            .profile
            .get()
            .filter(|own| !own.minors.is_empty())
            .map(|own| Arc::<[NodeRows]>::from(&own.nodes[..]))
    });
    let selected = RwSignal::new(None);
    Effect::new(move || {
        if let Some((node, profile)) = selected.get().zip(profiling.profile.get_untracked()) {
            let major =
                profile.majors.iter().position(|major| major.operators.iter().any(|(own, _)| *own == node));
            profiling.major.set(major.map(|major| major as u32));
        }
    });
    let has_plan = Memo::new(move |_| shown.read().is_some());
    (move || if has_plan.get() { untrack(|| tree(shown, selected, rows)) } else { without_plan() }).into_any()
}

/// Up and down go through the queries, and left and right through the fragments of one.
fn key(app: App, key: &str) -> bool {
    let profiling = app.profiling;
    match key {
        "v" | "V" => {
            let distance = if key == "v" { 1 } else { ProfileView::ALL.len() - 1 };
            profiling.view.update(|view| {
                *view = ProfileView::ALL[(*view as usize + distance) % ProfileView::ALL.len()]
            });
            return true;
        }
        "Escape" => return profiling.major.write().take().is_some(),
        _ => {}
    }
    let Some(distance) = distance_of(key) else { return false };
    let moved = |at: usize, count: usize| at.saturating_add_signed(distance).min(count.saturating_sub(1));
    untrack(|| {
        if matches!(key, "ArrowLeft" | "ArrowRight") {
            let count = Some(profiling.profile.get()?.majors.len()).filter(|count| *count > 0)?;
            profiling
                .major
                .update(|major| *major = Some(major.map_or(0, |at| moved(at as usize, count) as u32)));
        } else {
            let (queries, current) = (profiling.queries.get(), profiling.current()?);
            let at = queries.iter().position(|own| own.id == current.id)?;
            profiling.picked.set(Some(queries[moved(at, queries.len())].id.clone()));
        }
        Some(())
    });
    true
}
