//! The query graph of a block of joins, with the conditions of the edges that are in the light.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use planlab_protocol::{GraphEdge, JoinBlock, SearchMove};

use crate::browser::watch_size;
use crate::format::estimate;
use crate::scene::Rect;
use crate::search::{Drawing, Grid, Light, edge_title, label_of, lit_edge, lit_table, widest_table};
use crate::state::App;
use crate::view::widgets::{button, chip_style};

pub fn graph() -> AnyView {
    let app = App::get();
    let search = app.search;
    let chosen = Memo::new(move |_| search.window.get().and_then(|window| window.place.block));
    let block = Memo::new(move |_| {
        let block = || search.overview.get()?.blocks.get(chosen.get()? as usize).cloned();
        block().unwrap_or_default()
    });
    let node = NodeRef::new();
    let room = watch_size(node);
    // Tables change cells only when the grid does, and not with each pixel of a resize.
    let grid = Memo::new(move |_| {
        let (block, width) = (block.read(), room.get().width);
        (width > 0.0).then(|| Grid::fitting(block.tables.len(), width / widest_table(&block)))
    });
    let places = Memo::new(move |_| grid.get().map(|grid| grid.place(&block.read())));
    let drawing = Memo::new(move |_| Some(Drawing::new(&block.read(), places.read().as_ref()?, room.get())));
    let lit = Memo::new(move |_| match search.pointed.get() {
        Some([first, second]) => [first, second, Vec::new()],
        None => search.window.get().map(|window| window.lit.clone()).unwrap_or_default(),
    });
    let picked =
        Memo::new(move |_| search.window.get().map(|it| it.place.picked.clone()).unwrap_or_default());
    let picture = move || Some(picture(&block.read(), drawing.read().as_ref()?, &lit.read(), &picked.read()));
    let hint = move || match picked.read().is_empty() {
        true => view! { <span class="quiet">"Click tables to find their subset"</span> }.into_any(),
        false => button("link", "Clear the tables", move || app.move_in_search(SearchMove::Select(None))),
    };
    view! {
        <section class="query-graph" aria-label="Query graph" hidden=move || chosen.get().is_none()>
            <div class="pane-head"><h2 class="eyebrow">"Query graph"</h2>{hint}</div>
            <div class="graph-room" node_ref=node>{picture}</div>
            <ul class="graph-conditions" aria-label="Join conditions" tabindex="0" data-scrolls="">
                {move || conditions(&block.read(), &lit.read())}
                {move || block.get().refusals.into_iter().map(refusal).collect_view()}
            </ul>
        </section>
    }
    .into_any()
}

fn picture(block: &JoinBlock, drawing: &Drawing, lit: &[Vec<u32>; 3], picked: &[u32]) -> AnyView {
    let shapes = || block.edges.iter().zip(&drawing.edges);
    let edges = shapes().map(|(edge, shape)| {
        view! {
            <path class=lit_edge(lit, edge).name() data-implied=edge.is_implied data-testid="graph-edge" d=shape.path.clone()>
                <title>{format!("{}: {}", edge_title(block, edge), condition(edge))}</title>
            </path>
        }
    });
    let labels = shapes().filter_map(|(_, shape)| shape.label.clone()).map(|(rect, text)| {
        view! {
            <rect x=rect.x y=rect.y width=rect.width height=rect.height />
            <text x=rect.middle() y=rect.bottom() - 3.0>{text}</text>
        }
    });
    let tables = (0..).zip(&drawing.tables);
    let tables = tables.map(|(index, rect)| table(block, index, *rect, lit_table(lit, index), picked));
    view! {
        <svg role="group" aria-label="Tables" width=drawing.size.width height=drawing.size.height>
            <g class="graph-edges" aria-hidden="true">{edges.collect_view()}{labels.collect_view()}</g>
            {tables.collect_view()}
        </svg>
    }
    .into_any()
}

fn table(block: &JoinBlock, index: u32, rect: Rect, light: Light, picked: &[u32]) -> AnyView {
    let (app, table) = (App::get(), &block.tables[index as usize]);
    let pick = move || app.move_in_search(SearchMove::Pick(index));
    let key = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") && !event.ctrl_key() && !event.meta_key() {
            event.prevent_default();
            pick();
        }
    };
    let source = table.table.as_ref().filter(|source| **source != table.name);
    let source = source.map(|source| format!(" ({source})")).unwrap_or_default();
    let rows = table.rows.map(|rows| format!(", about {} rows", estimate(rows))).unwrap_or_default();
    let part = match light {
        Light::First => ", in the left half",
        Light::Second => ", in the right half",
        Light::Inside => ", in the subset",
        _ => "",
    };
    view! {
        <g
            class=format!("graph-table {}", light.name())
            data-testid="graph-table"
            role="button"
            tabindex="0"
            aria-pressed=picked.contains(&index).to_string()
            transform=format!("translate({:.1} {:.1})", rect.x, rect.y)
            on:click=move |_| pick()
            on:keydown=key
        >
            <title>{format!("{}{source}{rows}{part}", table.name)}</title>
            <rect class="box" width=rect.width height=rect.height />
            <circle cx="10" cy="11" r="3.5" style=table.table.as_ref().map(|table| chip_style(app, table)) />
            <text x="17" y="15">{label_of(&table.name)}</text>
        </g>
    }
    .into_any()
}

fn refusal(text: String) -> AnyView {
    view! { <li class="refusal">{text}</li> }.into_any()
}

fn condition(edge: &GraphEdge) -> String {
    if edge.conditions.is_empty() { "no condition".to_owned() } else { edge.conditions.join(" AND ") }
}

/// Those between the two halves, or else within the subset, or else all.
fn conditions(block: &JoinBlock, lit: &[Vec<u32>; 3]) -> AnyView {
    let of = |light| block.edges.iter().filter(move |edge| lit_edge(lit, edge) == light);
    let mut edges: Vec<&GraphEdge> = of(Light::Joining).chain(of(Light::Inside)).collect();
    if edges.is_empty() && !lit[1].is_empty() {
        return view! { <li class="quiet">"No edge links the halves: this is a product."</li> }.into_any();
    }
    if edges.is_empty() {
        edges.extend(&block.edges);
    }
    let line = |edge: &GraphEdge| {
        view! { <li><span class="quiet">{edge_title(block, edge)}</span>" "<code>{condition(edge)}</code></li> }
    };
    edges.into_iter().map(line).collect_view().into_any()
}
