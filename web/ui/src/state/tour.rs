//! Offering the tour once, and taking it.

use leptos::prelude::*;

use super::App;
use crate::browser;
use crate::view::PLAN_PANE;

const TOUR: &str = "tour";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Touring {
    #[default]
    No,
    Offered,
    /// At this stop.
    At(usize),
}

impl App {
    pub(super) fn offer_tour(self) {
        if self.host.read_value().recall(TOUR).is_none() {
            self.tour.set(Touring::Offered);
        }
    }

    pub fn begin_tour(self) {
        self.host.read_value().remember(TOUR, Some("seen"));
        self.dialog.set(None);
        self.panes.show_rules(false);
        self.panes.right.open.set(true);
        self.tour.set(Touring::At(0));
    }

    pub fn end_tour(self) {
        self.host.read_value().remember(TOUR, Some("seen"));
        self.tour.set(Touring::No);
        browser::focus(PLAN_PANE);
    }
}
