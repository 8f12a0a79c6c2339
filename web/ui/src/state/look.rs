//! How plans are drawn, and presenting them to a room.

use leptos::prelude::*;

use super::App;
use crate::browser;
use crate::view::PLAN_PANE;

const NOTATION: &str = "notation";
const ALGEBRA: &str = "algebra";

#[derive(Clone, Copy)]
pub struct Look {
    pub algebra: RwSignal<bool>,
    /// Whether a large plan folds what a step leaves alone.
    pub folds: RwSignal<bool>,
    /// The folds that the user has opened in this query.
    pub unfolded: RwSignal<Vec<u32>>,
    pub presenting: RwSignal<bool>,
    /// What a presenter has asked to see besides the plan.
    pub presents_sql: RwSignal<bool>,
    pub presents_rows: RwSignal<bool>,
    pub presents_lesson: RwSignal<bool>,
    /// A clicker has a key that blacks the screen out.
    pub is_blank: RwSignal<bool>,
}

impl Default for Look {
    fn default() -> Look {
        Look {
            algebra: RwSignal::default(),
            folds: RwSignal::new(true),
            unfolded: RwSignal::default(),
            presenting: RwSignal::default(),
            presents_sql: RwSignal::default(),
            presents_rows: RwSignal::default(),
            presents_lesson: RwSignal::default(),
            is_blank: RwSignal::default(),
        }
    }
}

pub fn toggle(flag: RwSignal<bool>) {
    flag.update(|flag| *flag = !*flag);
}

impl App {
    pub(super) fn recall_notation(self) {
        self.look.algebra.set(self.host.read_value().recall(NOTATION).as_deref() == Some(ALGEBRA));
    }

    pub fn use_algebra(self, is_algebra: bool) {
        self.look.algebra.set(is_algebra);
        if !self.journey.is_embedded() {
            self.host.read_value().remember(NOTATION, is_algebra.then_some(ALGEBRA));
        }
    }

    pub fn present(self, presents: bool) {
        self.look.presenting.set(presents);
        self.look.is_blank.set(false);
        self.host.read_value().hold_light_theme(presents);
        self.panes.show_rules(false);
        self.selection.clear();
        self.panes.editor.open.set(true);
        self.panes.results.open.set(true);
        browser::focus(PLAN_PANE);
    }
}
