//! A plan as a tree: a step, alone and animated or beside the step before, or any other plan.

mod canvas;
mod edges;
mod minimap;
mod motion;
mod picture;
mod shapes;
mod still;
mod tree;
mod viewport;

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{NodeRows, Step};

use super::icons::badge;
use crate::diff::{Mark, PlanDiff};
use crate::scene::{Accent, Room};
use crate::state::{App, Selection, Shown};
use canvas::{Role, canvas};
use picture::Picture;
pub use picture::{Subject, is_large};
pub use still::still_pair;
pub use tree::{Tree, cumulative};

/// What each operator really produced, once the plan has been run.
pub type RealRows = Memo<Option<Arc<[NodeRows]>>>;

/// A plan with what sets it apart from another.
#[derive(Clone)]
pub struct Marked {
    /// The zoom is kept while this stays the same.
    pub series: (u32, bool),
    pub name: String,
    pub step: Arc<Step>,
    pub diff: Arc<PlanDiff>,
}

impl Marked {
    /// No operator moves between a logical plan and a physical one, so they are two series.
    fn of_step(shown: &Shown) -> Marked {
        Marked {
            series: (shown.query, shown.is_physical()),
            name: format!("The plan of step {}", shown.index),
            step: shown.step.clone(),
            diff: shown.diff.clone(),
        }
    }

    fn picture(&self, app: App, trunk: Room, selected: Option<u32>) -> Picture {
        let subject = Subject { plan: &self.step.plan, diff: &self.diff, footers: &[], trunk, selected };
        subject.picture(app, self.series, self.name.clone())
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
    canvas(tree_picture(trunk, tree, selected), Role::Still, Selection::of(selected), real_rows)
}

/// Its edges have the accents' notes in place of row counts.
pub fn accented_tree(
    tree: Memo<Option<Tree>>,
    selected: RwSignal<Option<u32>>,
    accents: Memo<Vec<Accent>>,
) -> AnyView {
    let picture = tree_picture(Room::NARROW, tree, selected);
    canvas(picture, Role::Accented(accents), Selection::of(selected), Memo::new(|_| None))
}

fn tree_picture(trunk: Room, tree: Memo<Option<Tree>>, selected: RwSignal<Option<u32>>) -> Memo<Picture> {
    let app = App::get();
    Memo::new(move |last: Option<&Picture>| {
        let Some(Tree { name, plan, marks, footers }) = &*tree.read() else { return Picture::default() };
        let diff = &PlanDiff::marking(plan, marks);
        let subject = Subject { plan, diff, footers, trunk, selected: selected.get() };
        let picture = subject.picture(app, Default::default(), name.clone());
        let titles =
            |own: &Picture| own.scene.nodes.iter().map(|node| node.title.clone()).collect::<Vec<_>>();
        let count = last.map_or(0, |last| last.series.0 + u32::from(titles(last) != titles(&picture)));
        Picture { series: (count, true), ..picture }
    })
}

/// It has the whole stage, and moves from one plan to the next.
pub fn moving(marked: Signal<Option<Marked>>, selection: Selection, real_rows: RealRows) -> AnyView {
    canvas(pictured(marked, Room::WIDE, selection), Role::Main, selection, real_rows)
}

/// It has half of the stage, under a caption.
pub fn half(caption: AnyView, marked: Signal<Option<Marked>>, real_rows: RealRows) -> AnyView {
    let selection = Selection::default();
    let plan = canvas(pictured(marked, Room::NARROW, selection), Role::Still, selection, real_rows);
    view! { <figure><figcaption>{caption}</figcaption>{plan}</figure> }.into_any()
}

fn pictured(marked: Signal<Option<Marked>>, trunk: Room, selection: Selection) -> Memo<Picture> {
    let app = App::get();
    Memo::new(move |_| {
        marked.get().map(|own| own.picture(app, trunk, selection.node.get())).unwrap_or_default()
    })
}

pub fn plan() -> AnyView {
    let app = App::get();
    let marked = Signal::derive(move || app.shown.get().map(|shown| Marked::of_step(&shown)));
    let real_rows = Memo::new(move |_| app.real_rows(app.shown.get()?.index));
    view! { <div class="plan" data-testid="plan">{moving(marked, app.selection, real_rows)}{step_legend()}</div> }
        .into_any()
}

pub fn before_and_after() -> AnyView {
    let app = App::get();
    let pictures = Memo::new(move |_| app.shown.get().map(|shown| pair(app, &shown)).unwrap_or_default());
    let half = |name: &'static str, side: u32| {
        let index =
            Memo::new(move |_| app.shown.get().map_or(0, |shown| (shown.index + side).saturating_sub(1)));
        let picture = Memo::new(move |_| pictures.read()[side as usize].clone());
        let plan =
            canvas(picture, Role::Still, app.selection, Memo::new(move |_| app.real_rows(index.get())));
        view! { <figure><figcaption>{move || format!("{name}: step {}", index.get())}</figcaption>{plan}</figure> }
    };
    view! {
        <div class="plan" data-testid="plan">
            <div class="halves">{half("Before", 0)}{half("After", 1)}</div>
            {step_legend()}
        </div>
    }
    .into_any()
}

/// The two share one frame, so that what did not change stands at the same place in both.
fn pair(app: App, shown: &Shown) -> [Picture; 2] {
    let (old, index) = (shown.before.as_ref().unwrap_or(&shown.step), shown.index.saturating_sub(1));
    let foretold = if shown.is_search() {
        PlanDiff::unmarked(&old.plan)
    } else {
        PlanDiff::foretold(&old.plan, &shown.step.plan, shown.step.matched)
    };
    let (series, name) = ((shown.query, shown.trace.is_physical(index)), format!("The plan of step {index}"));
    let before = Marked { series, name, step: old.clone(), diff: foretold.into() };
    let pictures =
        [before, Marked::of_step(shown)].map(|own| own.picture(app, Room::NARROW, app.selection.node.get()));
    let frame = pictures[0].frame.union(pictures[1].frame);
    pictures.map(|picture| Picture { frame, ..picture })
}

fn step_legend() -> AnyView {
    let app = App::get();
    let is_search = Memo::new(move |_| app.shown.get().is_some_and(|shown| shown.is_search()));
    (move || (!is_search.get()).then(legend)).into_any()
}

pub fn legend() -> AnyView {
    let marks = [Mark::Matched, Mark::Moved, Mark::New, Mark::Edited, Mark::Removed];
    let items = marks.map(|mark| view! { <li>{badge(mark)}{mark.name()}</li> });
    view! { <ul class="legend" aria-label="Legend">{items}</ul> }.into_any()
}
