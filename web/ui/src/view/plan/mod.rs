//! The plan as a tree: alone and animated, or beside the plan of the step before.

mod canvas;
mod motion;
mod shapes;
mod still;
mod viewport;

use std::sync::Arc;

use leptos::prelude::*;

use super::icons::badge;
use crate::diff::{Mark, PlanDiff};
use crate::scene::{Rect, Room, Scene};
use crate::state::{App, Shown};
use canvas::{Role, canvas};
pub use still::still_pair;

#[derive(Clone, Default, PartialEq)]
struct Picture {
    query: u32,
    step: u32,
    scene: Arc<Scene>,
    /// The region to fit.
    frame: Rect,
}

pub fn plan() -> AnyView {
    let app = App::get();
    let picture = Memo::new(move |_| app.shown.get().map(|shown| alone(&shown)).unwrap_or_default());
    view! { <div class="plan" data-testid="plan">{canvas(picture, Role::Main)}{legend()}</div> }.into_any()
}

pub fn before_and_after() -> AnyView {
    let app = App::get();
    let pictures = Memo::new(move |_| app.shown.get().map(|shown| pair(&shown)).unwrap_or_default());
    let half = |name: &'static str, side: usize| {
        let picture = Memo::new(move |_| pictures.read()[side].clone());
        let caption = move || format!("{name}: step {}", picture.read().step);
        view! { <figure><figcaption>{caption}</figcaption>{canvas(picture, Role::Compared)}</figure> }
    };
    view! {
        <div class="plan" data-testid="plan">
            <div class="halves">{half("Before", 0)}{half("After", 1)}</div>
            {legend()}
        </div>
    }
    .into_any()
}

fn alone(shown: &Shown) -> Picture {
    Picture { query: shown.query, step: shown.index, scene: shown.scene.clone(), frame: shown.scene.bounds() }
}

/// The two share one frame, so that what did not change stands at the same place in both.
fn pair(shown: &Shown) -> [Picture; 2] {
    let (old, new) = (&shown.before.as_ref().unwrap_or(&shown.step).plan, &shown.step.plan);
    let before = Scene::new(old, &PlanDiff::foretold(old, new, shown.step.matched), Room::NARROW);
    let after = Scene::new(new, &shown.diff, Room::NARROW);
    let frame = before.bounds().union(after.bounds());
    [(shown.index.saturating_sub(1), before), (shown.index, after)].map(|(step, scene)| Picture {
        query: shown.query,
        step,
        scene: Arc::new(scene),
        frame,
    })
}

fn legend() -> AnyView {
    let marks = [Mark::Matched, Mark::Moved, Mark::New, Mark::Edited, Mark::Removed];
    let items = marks.map(|mark| view! { <li>{badge(mark)}{mark.name()}</li> });
    view! { <ul class="legend" aria-label="Legend">{items}</ul> }.into_any()
}
