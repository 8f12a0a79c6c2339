//! The map itself, which works as a slider over one or two constants.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::prelude::*;

use crate::browser::watch_size;
use crate::map::{Frame, MapFigure, Sweep, letter};
use crate::scene::Point;
use crate::state::App;
use crate::view::chart::shapes;

pub fn plot() -> AnyView {
    let (app, map, node) = (App::get(), App::get().plan_map, NodeRef::new());
    let size = watch_size(node);
    let frame = Memo::new(move |_| map.with_sweep(|sweep| Frame::new(sweep, size.get())).unwrap_or_default());
    let figure = move || {
        let figure = map
            .with_sweep(|sweep| MapFigure::new(sweep, &frame.get()))
            .filter(|_| map.axes.answer().is_some())?;
        Some(shapes(&figure.paths, &figure.labels))
    };
    let cursor = move |class: &'static str, cell: RwSignal<Option<usize>>| {
        move || {
            let (cell, frame) = (cell.get()?, frame.get());
            let (place, is_line) =
                map.with_sweep(|sweep| (sweep.place(cell).map(|index| index as f64), sweep.is_line()))?;
            let Point { x, y } = frame.point(place);
            let y = if is_line { frame.rect.bottom() } else { y };
            Some(view! { <g class=class><path d=frame.crosshair(place) /><circle cx=x cy=y r="6" /></g> })
        }
    };
    let point = move |event: PointerEvent| {
        let place =
            frame.get_untracked().place(Point { x: event.offset_x().into(), y: event.offset_y().into() });
        let cell = untrack(|| map.with_sweep(|sweep| sweep.cell_at(place)));
        let is_held = event.buttons() == 1;
        if is_held {
            node.get_untracked().inspect(|node| _ = node.set_pointer_capture(event.pointer_id()));
            map.chosen.set(cell);
        }
        map.hovered.set(cell.filter(|_| !is_held));
    };
    let confirm = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.ctrl_key() && !event.meta_key() {
            app.use_chosen_values();
        }
    };
    let said = move || {
        map.with_sweep(|sweep| {
            map.chosen.get().map_or_else(|| "The query's own values".to_owned(), |cell| words(sweep, cell))
        })
    };
    view! {
        <div
            class="chart-plot map-plot"
            node_ref=node
            role="slider"
            tabindex="0"
            aria-label="Plan map"
            aria-valuemin="0"
            aria-valuemax=move || map.with_sweep(|sweep| sweep.points.len() - 1)
            aria-valuenow=move || map.chosen.get().unwrap_or(0)
            aria-valuetext=said
            on:pointerdown=point
            on:pointermove=point
            on:pointerleave=move |_| map.hovered.set(None)
            on:keydown=confirm
        >
            <svg aria-hidden="true">{figure}{cursor("cursor hovered", map.hovered)}{cursor("cursor", map.chosen)}</svg>
        </div>
    }
    .into_any()
}

fn words(sweep: &Sweep, cell: usize) -> String {
    let plan =
        sweep.points.get(cell).and_then(Option::as_ref).map(|point| format!(": plan {}", letter(point.plan)));
    sweep.conditions(cell).join(" and ") + &plan.unwrap_or_default()
}
