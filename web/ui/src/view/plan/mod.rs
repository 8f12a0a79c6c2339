//! The plan as a tree: alone and animated, or beside the plan of the step before.

mod canvas;
mod motion;
mod shapes;
mod viewport;

use std::sync::Arc;

use leptos::prelude::*;

use super::icons::badge;
use crate::diff::{Mark, PlanDiff};
use crate::scene::Scene;
use crate::state::{App, Shown};
use canvas::{Picture, Role, canvas};

pub fn plan() -> AnyView {
    view! { <div class="plan" data-testid="plan">{canvas(picture(current), Role::Main)}{legend()}</div> }
        .into_any()
}

pub fn before_and_after() -> AnyView {
    let half = |name: &'static str, picture: Memo<Picture>| {
        let caption = move || format!("{name}: step {}", picture.read().step);
        view! { <figure><figcaption>{caption}</figcaption>{canvas(picture, Role::Compared)}</figure> }
    };
    view! {
        <div class="plan" data-testid="plan">
            <div class="halves">{half("Before", picture(previous))}{half("After", picture(current))}</div>
            {legend()}
        </div>
    }
    .into_any()
}

fn picture(of: fn(&Shown) -> Picture) -> Memo<Picture> {
    let app = App::get();
    Memo::new(move |_| app.shown.get().map(|shown| of(&shown)).unwrap_or_default())
}

fn current(shown: &Shown) -> Picture {
    Picture { query: shown.query, step: shown.index, scene: shown.scene.clone() }
}

fn previous(shown: &Shown) -> Picture {
    let Some(before) = &shown.before else { return current(shown) };
    let diff = PlanDiff::foretold(&before.plan, &shown.step.plan, shown.step.matched);
    Picture { query: shown.query, step: shown.index - 1, scene: Arc::new(Scene::new(&before.plan, &diff)) }
}

fn legend() -> AnyView {
    let marks = [Mark::Matched, Mark::Moved, Mark::New, Mark::Edited, Mark::Removed];
    let items = marks.map(|mark| view! { <li>{badge(mark)}{mark.name()}</li> });
    view! { <ul class="legend" aria-label="Legend">{items}</ul> }.into_any()
}
