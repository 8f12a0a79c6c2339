//! The line between two panes, which resizes one of them by pointer or keys.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;

use crate::state::Pane;

const SMALLEST: f64 = 40.0;
const KEY_STEP: f64 = 24.0;

/// Where the pane is, seen from its splitter.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
    Above,
    Below,
}

impl Side {
    fn is_across(self) -> bool {
        matches!(self, Side::Left | Side::Right)
    }

    /// How much the pane grows when the splitter moves by this much.
    fn growth(self, x: f64, y: f64) -> f64 {
        match self {
            Side::Left => x,
            Side::Right => -x,
            Side::Above => y,
            Side::Below => -y,
        }
    }

    fn measure(self, splitter: NodeRef<Div>) -> Option<f64> {
        let splitter = splitter.get_untracked()?;
        let pane = match self {
            Side::Left | Side::Above => splitter.previous_element_sibling(),
            Side::Right | Side::Below => splitter.next_element_sibling(),
        };
        let rect = pane?.get_bounding_client_rect();
        Some(if self.is_across() { rect.width() } else { rect.height() })
    }
}

pub fn splitter(pane: Pane, side: Side, label: &'static str) -> AnyView {
    let node = NodeRef::<Div>::new();
    // The pane's size less the pointer's place, while it is dragged.
    let grip = StoredValue::new(None::<f64>);
    let reach = move |event: &PointerEvent| side.growth(event.client_x().into(), event.client_y().into());
    let resize = move |size: f64| {
        pane.open.set(true);
        pane.size.set(Some(size.max(SMALLEST).round()));
    };
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
        grip.set_value(side.measure(node).map(|size| size - reach(&event)));
    };
    let drag = move |event: PointerEvent| {
        if let Some(grip) = grip.get_value() {
            resize(grip + reach(&event));
        }
    };
    let nudge = move |event: KeyboardEvent| {
        let growth = match event.key().as_str() {
            "ArrowLeft" => side.growth(-KEY_STEP, 0.0),
            "ArrowRight" => side.growth(KEY_STEP, 0.0),
            "ArrowUp" => side.growth(0.0, -KEY_STEP),
            "ArrowDown" => side.growth(0.0, KEY_STEP),
            _ => 0.0,
        };
        if let Some(size) = side.measure(node).filter(|_| growth != 0.0) {
            event.prevent_default();
            resize(size + growth);
        }
    };
    view! {
        <div
            node_ref=node
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if side.is_across() { "vertical" } else { "horizontal" }
            aria-valuenow=move || pane.size.get().or_else(|| side.measure(node)).unwrap_or(SMALLEST)
            aria-valuemax="4000"
            on:pointerdown=grab
            on:pointermove=drag
            on:lostpointercapture=move |_| grip.set_value(None)
            on:dblclick=move |_| pane.size.set(None)
            on:keydown=nudge
        ></div>
    }
    .into_any()
}
