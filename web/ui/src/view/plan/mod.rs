//! The plan as a tree: alone and animated, or beside the plan of the step before.

mod canvas;
mod motion;
mod shapes;
mod still;
mod viewport;

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{NodeRows, PlanNode};

use super::icons::badge;
use crate::diff::{Mark, PlanDiff};
use crate::scene::{Footer, Rect, Room, Scene};
use crate::state::{App, Shown};
use canvas::{Role, canvas};
pub use still::still_pair;

/// What each operator really produced, once the plan has been run.
pub type RealRows = Memo<Option<Arc<[NodeRows]>>>;

/// A plan that is not a step of the trace.
#[derive(Clone, PartialEq)]
pub struct Tree {
    /// For a screen reader: "The chosen plan".
    pub name: String,
    pub plan: PlanNode,
    /// By the ids of operators.
    pub marks: Vec<(u32, Mark)>,
    pub footers: Vec<(u32, Footer)>,
}

#[derive(Clone, Default, PartialEq)]
struct Picture {
    query: u32,
    step: u32,
    /// For a screen reader.
    name: String,
    scene: Arc<Scene>,
    /// The region to fit.
    frame: Rect,
}

/// Fills its parent, which is a flex box. Each new tree is fitted anew.
pub fn tree(tree: Memo<Option<Tree>>, selected: RwSignal<Option<u32>>, real_rows: RealRows) -> AnyView {
    let picture = Memo::new(move |last: Option<&Picture>| {
        let Some(Tree { name, plan, marks, footers }) = &*tree.read() else { return Picture::default() };
        let mut diff = PlanDiff::new(plan, plan, None);
        for (id, mark) in marks {
            diff.nodes.entry(*id).and_modify(|node| node.mark = Some(*mark));
        }
        let scene = Arc::new(Scene::with_footers(plan, &diff, Room::WIDE, footers));
        let query = last.map_or(0, |last| last.query) + 1;
        Picture { query, step: 0, name: name.clone(), frame: scene.bounds(), scene }
    });
    canvas(picture, Role::Still, selected, real_rows)
}

fn step_canvas(picture: Memo<Picture>, role: Role) -> AnyView {
    let app = App::get();
    canvas(picture, role, app.selected, Memo::new(move |_| app.ran(picture.read().step).map(|ran| ran.nodes)))
}

pub fn plan() -> AnyView {
    let app = App::get();
    let picture = Memo::new(move |_| app.shown.get().map(|shown| alone(&shown)).unwrap_or_default());
    view! { <div class="plan" data-testid="plan">{step_canvas(picture, Role::Main)}{legend()}</div> }
        .into_any()
}

pub fn before_and_after() -> AnyView {
    let app = App::get();
    let pictures = Memo::new(move |_| app.shown.get().map(|shown| pair(&shown)).unwrap_or_default());
    let half = |name: &'static str, side: usize| {
        let picture = Memo::new(move |_| pictures.read()[side].clone());
        let caption = move || format!("{name}: step {}", picture.read().step);
        view! { <figure><figcaption>{caption}</figcaption>{step_canvas(picture, Role::Still)}</figure> }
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
    of_step(shown, shown.index, shown.scene.clone(), shown.scene.bounds())
}

fn of_step(shown: &Shown, step: u32, scene: Arc<Scene>, frame: Rect) -> Picture {
    Picture { query: shown.query, step, name: format!("The plan of step {step}"), scene, frame }
}

/// The two share one frame, so that what did not change stands at the same place in both.
fn pair(shown: &Shown) -> [Picture; 2] {
    let (old, new) = (&shown.before.as_ref().unwrap_or(&shown.step).plan, &shown.step.plan);
    let before = Scene::new(old, &PlanDiff::foretold(old, new, shown.step.matched), Room::NARROW);
    let after = Scene::new(new, &shown.diff, Room::NARROW);
    let frame = before.bounds().union(after.bounds());
    [(shown.index.saturating_sub(1), before), (shown.index, after)]
        .map(|(step, scene)| of_step(shown, step, Arc::new(scene), frame))
}

fn legend() -> AnyView {
    let marks = [Mark::Matched, Mark::Moved, Mark::New, Mark::Edited, Mark::Removed];
    let items = marks.map(|mark| view! { <li>{badge(mark)}{mark.name()}</li> });
    view! { <ul class="legend" aria-label="Legend">{items}</ul> }.into_any()
}
