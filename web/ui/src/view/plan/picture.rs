//! From a plan and its marks to what a canvas draws, in the look that the user chose.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::PlanNode;

use crate::diff::PlanDiff;
use crate::scene::{Fit, Footer, Input, Rect, Room, Scene, Skeleton, Style, fold};
use crate::state::App;

/// In a subquery, a row count also says how often it ran, and stands far out to the right.
const ROOM_FOR_RUNS: f64 = 60.0;

/// A plan with more operators is folded.
const MOST_UNFOLDED: usize = 25;
const MOST_UNFOLDED_PROJECTED: usize = 14;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Picture {
    /// Pictures of one series keep the zoom, and can move from one to the next.
    pub series: (u32, bool),
    pub fit: Fit,
    /// For a screen reader.
    pub name: String,
    pub scene: Arc<Scene>,
    pub skeleton: Arc<Skeleton>,
    /// The region to fit.
    pub frame: Rect,
}

/// A plan with its marks.
pub struct Subject<'a> {
    pub plan: &'a PlanNode,
    pub diff: &'a PlanDiff,
    pub footers: &'a [(u32, Footer)],
    /// For the text of the operators above the first fork.
    pub trunk: Room,
    /// It is never folded away.
    pub selected: Option<u32>,
}

pub fn is_large(diff: &PlanDiff, is_projected: bool) -> bool {
    diff.nodes.len() > if is_projected { MOST_UNFOLDED_PROJECTED } else { MOST_UNFOLDED }
}

impl Subject<'_> {
    pub fn scene(&self, app: App) -> Scene {
        let look = app.look;
        let is_compact = look.presenting.get();
        let style = Style { trunk: self.trunk, is_algebra: look.algebra.get(), is_compact };
        let opened = || [look.unfolded.get(), Vec::from_iter(self.selected)].concat();
        match (is_large(self.diff, is_compact) && look.folds.get())
            .then(|| fold(self.plan, self.diff, &opened()))
            .flatten()
        {
            Some(folded) => {
                Scene::with_footers(&folded.plan, &folded.diff, style, self.footers).folding(&folded.folds)
            }
            None => Scene::with_footers(self.plan, self.diff, style, self.footers),
        }
    }

    pub(super) fn picture(&self, app: App, series: (u32, bool), name: String) -> Picture {
        let scene = Arc::new(self.scene(app));
        let fit = match (self.trunk == Room::WIDE, app.look.presenting.get()) {
            (true, true) => Fit::Projected,
            (true, false) => Fit::Readable,
            (false, true) => Fit::ProjectedHalf,
            (false, false) => Fit::Glance,
        };
        let skeleton = Arc::new(Skeleton::new(self.plan, self.diff));
        let mut frame = scene.bounds();
        if fit == Fit::Glance && scene.nodes.iter().any(|node| node.input == Input::Repeated) {
            frame.width += ROOM_FOR_RUNS;
        }
        Picture { series, fit, name, frame, scene, skeleton }
    }
}
