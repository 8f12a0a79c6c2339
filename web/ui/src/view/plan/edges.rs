//! The SVG of edges, with their row counts.

use leptos::prelude::*;
use planlab_protocol::NodeRows;

use super::shapes::{Drawing, accent, translate, watch};
use crate::accuracy::Miss;
use crate::format::{estimate, real_rows};
use crate::scene::{Curve, Input, SceneNode};

/// The edge from an operator up to its parent, with the rows that flow along it.
pub fn edge(Drawing { motion, real_rows: counts, accents, .. }: Drawing, id: u32) -> AnyView {
    let node = watch(motion, id);
    let real = Memo::new(move |_| counts.get()?.iter().find(|rows| rows.node == id).copied());
    let ends = Memo::new(move |_| {
        let (below, above) = (motion.pose(id), motion.pose(node.read().as_ref()?.parent?));
        Some((Curve::between(above.0, below.0), below.1.min(above.1)))
    });
    let thickness = move || {
        let rows =
            real.get().map(|real| real.rows as f64).or_else(|| Some(node.read().as_ref()?.estimated_rows));
        Curve::thickness(rows.unwrap_or(1.0))
    };

    let is_missed = move || {
        let estimated = node.read().as_ref().map(|node| node.estimated_rows);
        estimated
            .zip(real.get())
            .and_then(|(estimated, real)| Miss::of(estimated, real))
            .is_some_and(|miss| miss.is_bad())
    };
    let above_the_end = move || ends.get().map(|(curve, _)| translate(curve.end.x, curve.end.y - 4.5));
    let notes = move || match accent(accents, id) {
        Some(accent) => accent_note(&node.get()?, accent.note),
        None => notes(&node.get()?, real.get()),
    };
    let class =
        move || accent(accents, id).map_or("edge".to_owned(), |own| format!("edge {}", own.edge_class));
    view! {
        <g class=class opacity=move || ends.get().map_or(0.0, |ends| ends.1)>
            <path
                class:missed=is_missed
                class:repeated=move || node.read().as_ref().is_some_and(|node| node.input == Input::Repeated)
                d=move || ends.get().map(|(curve, _)| curve.path())
                stroke-width=thickness
            />
            <g transform=above_the_end>{notes}</g>
        </g>
    }
    .into_any()
}

fn accent_note(node: &SceneNode, note: String) -> Option<AnyView> {
    node.parent?;
    let (x, anchor) = if node.input == Input::Left { ("-8", "end") } else { ("8", "start") };
    Some(view! { <text x=x text-anchor=anchor>{note}</text> }.into_any())
}

fn notes(node: &SceneNode, real: Option<NodeRows>) -> Option<AnyView> {
    node.parent?;
    // Counts stand on the outer side, away from the edges of siblings.
    let on_the_left = node.input == Input::Left;
    let side = |left: bool| if left { ("-7", "end") } else { ("7", "start") };
    let (x, anchor) = side(on_the_left);
    let estimate = format!("est {}", estimate(node.estimated_rows));
    let miss = real.and_then(|real| Miss::of(node.estimated_rows, real)).filter(Miss::is_bad);
    let miss = miss.map(|miss| {
        view! { " " <tspan class="miss" data-testid="miss" role="img" aria-label=miss.words()>{miss.sign()}</tspan> }
    });
    let real = real.map(
        |real| view! { <tspan class="between">" · "</tspan><tspan class="real">{real_rows(real)}</tspan> },
    );
    let ghost = (!node.removed_above.is_empty()).then(|| {
        let (x, anchor) = side(!on_the_left);
        let text = format!("− {}", node.removed_above.join(", "));
        view! { <text class="ghost" x=x text-anchor=anchor>{text}</text> }
    });
    let fragment = node.fragment.filter(|_| node.input == Input::Sent && node.removed_above.is_empty()).map(|place| {
        let (x, anchor) = side(!on_the_left);
        view! { <text class="fragment-name" x=x text-anchor=anchor>{format!("{:02} × {}", place.major, place.width)}</text> }
    });
    Some(view! { {fragment}<text class="rows" x=x text-anchor=anchor><tspan class="estimate">{estimate}</tspan>{miss}{real}</text>{ghost} }.into_any())
}
