//! The grid's scroll position and its chosen cell.

use leptos::ev::{KeyboardEvent, WheelEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::metrics::{Metrics, ROW_HEIGHT};
use crate::browser::watch_size;
use crate::scene::Size;

#[derive(Clone, Copy)]
pub struct Scroll {
    pub node: NodeRef<Div>,
    pub size: Memo<Size>,
    pub metrics: StoredValue<Metrics>,
    /// How far the rows are moved up. In a very tall grid this is finer than the scrollbar.
    pub offset: RwSignal<f64>,
    /// The element's own scroll position.
    pub top: RwSignal<f64>,
    pub left: RwSignal<f64>,
    pub chosen: RwSignal<Option<(u64, usize)>>,
}

impl Scroll {
    pub fn new(metrics: Metrics) -> Scroll {
        let node = NodeRef::new();
        Scroll {
            node,
            size: watch_size(node),
            metrics: StoredValue::new(metrics),
            offset: RwSignal::default(),
            top: RwSignal::default(),
            left: RwSignal::default(),
            chosen: RwSignal::default(),
        }
    }

    pub fn scrolled(self) {
        let Some(node) = self.node.try_get_untracked().flatten() else { return };
        let top = f64::from(node.scroll_top());
        self.left.set(node.scroll_left().into());
        // If it is where `move_to` put it, the finer offset stands.
        if top != self.top.get_untracked() {
            self.top.set(top);
            self.offset.set(top * self.stretch());
        }
    }

    /// In a very tall grid, the browser's own scrolling would skip rows.
    pub fn wheel(self, event: &WheelEvent) {
        if self.stretch() > 1.0 && event.delta_y().abs() > event.delta_x().abs() && !event.ctrl_key() {
            event.prevent_default();
            let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { ROW_HEIGHT };
            self.move_to(self.offset.get_untracked() + event.delta_y() * unit);
        }
    }

    /// Moves the chosen cell. Until one is chosen, left and right are left to step through the plan.
    pub fn key(self, event: &KeyboardEvent) {
        let (metrics, view) = (self.metrics.get_value(), self.size.get_untracked());
        let (Some(last_row), Some(last_column)) =
            (metrics.rows.checked_sub(1), metrics.edges.len().checked_sub(2))
        else {
            return;
        };
        let page = ((view.height / ROW_HEIGHT) as u64).saturating_sub(2).max(1);
        let (row, column) = match (event.key().as_str(), self.chosen.get_untracked()) {
            ("Escape", Some(_)) => return self.chosen.set(None),
            ("Home", chosen) => (0, chosen.map_or(0, |(_, column)| column)),
            ("End", chosen) => (last_row, chosen.map_or(0, |(_, column)| column)),
            ("ArrowDown" | "PageDown", None) => ((self.offset.get_untracked() / ROW_HEIGHT).ceil() as u64, 0),
            ("ArrowDown", Some((row, column))) => (row + 1, column),
            ("ArrowUp", Some((row, column))) => (row.saturating_sub(1), column),
            ("PageDown", Some((row, column))) => (row + page, column),
            ("PageUp", Some((row, column))) => (row.saturating_sub(page), column),
            ("ArrowRight", Some((row, column))) => (row, column + 1),
            ("ArrowLeft", Some((row, column))) => (row, column.saturating_sub(1)),
            _ => return,
        };
        event.prevent_default();
        let (row, column) = (row.min(last_row), column.min(last_column));
        self.chosen.set(Some((row, column)));
        let left = metrics.left_showing(column, self.left.get_untracked(), view);
        self.node.get_untracked().inspect(|node| node.set_scroll_left(left as i32));
        self.move_to(metrics.offset_showing(row, self.offset.get_untracked(), view));
    }

    fn stretch(self) -> f64 {
        self.metrics.read_value().stretch(self.size.get_untracked())
    }

    fn move_to(self, offset: f64) {
        let Some(node) = self.node.get_untracked() else { return };
        let offset = offset.clamp(0.0, self.metrics.read_value().last_offset(self.size.get_untracked()));
        node.set_scroll_top((offset / self.stretch()).round() as i32);
        self.top.set(node.scroll_top().into());
        self.offset.set(offset);
    }
}
