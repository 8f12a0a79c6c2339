//! The plan as a tree: alone and animated, or beside the plan of the step before.

mod canvas;
mod motion;
mod shapes;
mod still;
mod viewport;

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{NodeCost, NodeRows, PlanNode, PricedPlan};

use super::icons::badge;
use crate::chart::fitted;
use crate::diff::{Mark, PlanDiff};
use crate::format::{cost, percent};
use crate::scene::{Footer, Rect, Room, Scene};
use crate::state::{App, Shown};
use canvas::{Role, canvas};
pub use still::still_pair;

/// In pixels.
const WIDEST_ORDER: f64 = 170.0;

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
    /// No operator moves between a logical plan and a physical one.
    is_physical: bool,
    /// It has half of the stage, and does not move from step to step.
    shares_the_stage: bool,
    /// For a screen reader.
    name: String,
    scene: Arc<Scene>,
    /// The region to fit.
    frame: Rect,
}

impl Tree {
    /// With each operator's cost along its foot.
    pub fn priced(name: &str, priced: &PricedPlan) -> Tree {
        let footer = |node: &NodeCost| {
            let share = priced.share(node.own);
            let text = match node.runs {
                0.0 => "paid for by the join".to_owned(),
                _ if node.own == node.cumulative => format!("cost {} · {}", cost(node.own), percent(share)),
                _ => {
                    format!("cost {} · {} · in all {}", cost(node.own), percent(share), cost(node.cumulative))
                }
            };
            let remark = if node.order.is_empty() {
                String::new()
            } else {
                format!("sorted by {}", fitted(&node.order, WIDEST_ORDER))
            };
            (node.node, Footer { text, share, remark })
        };
        let footers = priced.nodes.iter().map(footer).collect();
        Tree { name: name.to_owned(), plan: priced.plan.clone(), marks: Vec::new(), footers }
    }
}

/// Fills its parent, which is a flex box. A tree with other operators is fitted anew, and one with other figures keeps the zoom.
pub fn tree(tree: Memo<Option<Tree>>, selected: RwSignal<Option<u32>>, real_rows: RealRows) -> AnyView {
    tree_within(Room::WIDE, tree, selected, real_rows)
}

/// The operators above the first fork get `trunk` for their text.
pub fn tree_within(
    trunk: Room,
    tree: Memo<Option<Tree>>,
    selected: RwSignal<Option<u32>>,
    real_rows: RealRows,
) -> AnyView {
    let picture = Memo::new(move |last: Option<&Picture>| {
        let Some(Tree { name, plan, marks, footers }) = &*tree.read() else { return Picture::default() };
        let mut diff = PlanDiff::unmarked(plan);
        for (id, mark) in marks {
            diff.nodes.entry(*id).and_modify(|node| node.mark = Some(*mark));
        }
        let scene = Arc::new(Scene::with_footers(plan, &diff, trunk, footers));
        let titles = |scene: &Scene| scene.nodes.iter().map(|node| node.title.clone()).collect::<Vec<_>>();
        let query = last.map_or(0, |last| last.query + u32::from(titles(&last.scene) != titles(&scene)));
        Picture {
            query,
            step: 0,
            is_physical: true,
            shares_the_stage: trunk != Room::WIDE,
            name: name.clone(),
            frame: scene.bounds(),
            scene,
        }
    });
    canvas(picture, Role::Still, selected, real_rows)
}

fn step_canvas(picture: Memo<Picture>, role: Role) -> AnyView {
    let app = App::get();
    canvas(picture, role, app.selected, Memo::new(move |_| app.real_rows(picture.read().step)))
}

pub fn plan() -> AnyView {
    let app = App::get();
    let picture = Memo::new(move |_| app.shown.get().map(|shown| alone(&shown)).unwrap_or_default());
    view! { <div class="plan" data-testid="plan">{step_canvas(picture, Role::Main)}{step_legend()}</div> }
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
            {step_legend()}
        </div>
    }
    .into_any()
}

fn alone(shown: &Shown) -> Picture {
    of_step(shown, shown.index, shown.scene.clone(), shown.scene.bounds())
}

fn of_step(shown: &Shown, step: u32, scene: Arc<Scene>, frame: Rect) -> Picture {
    Picture {
        query: shown.query,
        step,
        is_physical: shown.trace.is_search(step),
        shares_the_stage: false,
        name: format!("The plan of step {step}"),
        scene,
        frame,
    }
}

/// The two share one frame, so that what did not change stands at the same place in both.
fn pair(shown: &Shown) -> [Picture; 2] {
    let (old, new) = (&shown.before.as_ref().unwrap_or(&shown.step).plan, &shown.step.plan);
    let foretold = if shown.is_search() {
        PlanDiff::unmarked(old)
    } else {
        PlanDiff::foretold(old, new, shown.step.matched)
    };
    let before = Scene::new(old, &foretold, Room::NARROW);
    let after = Scene::new(new, &shown.diff, Room::NARROW);
    let frame = before.bounds().union(after.bounds());
    [(shown.index.saturating_sub(1), before), (shown.index, after)]
        .map(|(step, scene)| of_step(shown, step, Arc::new(scene), frame))
}

fn step_legend() -> AnyView {
    let app = App::get();
    let is_search = Memo::new(move |_| app.shown.get().is_some_and(|shown| shown.is_search()));
    (move || (!is_search.get()).then(legend)).into_any()
}

fn legend() -> AnyView {
    let marks = [Mark::Matched, Mark::Moved, Mark::New, Mark::Edited, Mark::Removed];
    let items = marks.map(|mark| view! { <li>{badge(mark)}{mark.name()}</li> });
    view! { <ul class="legend" aria-label="Legend">{items}</ul> }.into_any()
}
