//! A figure as SVG, with its legend and the value under the pointer.

use std::sync::Arc;

use leptos::ev::PointerEvent;
use leptos::prelude::*;
use planlab_protocol::{ChartData, ChartKind, ChartSeries};

use crate::browser::watch_size;
use crate::chart::{Figure, Label, Path, Spot, Titles};
use crate::scene::Size;

/// The number of `--series-N` colours.
const COLOURS: usize = 8;

pub fn colour(series: usize) -> String {
    format!("--series: var(--series-{})", series % COLOURS)
}

pub fn legend(data: &ChartData) -> AnyView {
    let entry = |(index, series): (usize, &ChartSeries)| {
        view! { <li style=colour(index) title=series.name.clone()>{series.name.clone()}</li> }
    };
    let entries = data.series.iter().enumerate().map(entry).collect_view();
    view! { <ul class="chart-legend" aria-label="Series">{entries}</ul> }.into_any()
}

pub fn drawing(data: Arc<ChartData>, kind: ChartKind, titles: Titles) -> AnyView {
    let node = NodeRef::new();
    let (size, name, pointed) = (watch_size(node), titles.of_chart(kind), RwSignal::new(None::<Spot>));
    let (drawn, x_title) = (data.clone(), titles.x.clone());
    let figure = Memo::new(move |_| Figure::new(&drawn, kind, &titles, size.get()));
    let shapes = move || figure.with(|figure| shapes(&figure.paths, &figure.labels));
    let point = move |event: PointerEvent| {
        pointed.set(figure.read_untracked().nearest(event.offset_x().into(), event.offset_y().into()));
    };
    view! {
        <div class="chart-plot" node_ref=node on:pointermove=point on:pointerleave=move |_| pointed.set(None)>
            <svg role="img" aria-label=name>{shapes}</svg>
            {move || pointed.get().map(|spot| tip(&data, &x_title, spot, size.get()))}
        </div>
    }
    .into_any()
}

pub fn shapes(paths: &[Path], labels: &[Label]) -> AnyView {
    (paths.iter().map(path).collect_view(), labels.iter().map(label).collect_view()).into_any()
}

fn path(path: &Path) -> AnyView {
    view! { <path class=path.class style=colour(path.series) d=path.outline.clone() /> }.into_any()
}

fn label(Label { text, class, x, y, angle }: &Label) -> AnyView {
    let place = format!("translate({x:.1} {y:.1}) rotate({angle})");
    view! { <text class=*class transform=place>{text.clone()}</text> }.into_any()
}

/// It opens towards the middle, so that it stays inside.
fn tip(data: &ChartData, x_title: &str, spot: Spot, size: Size) -> AnyView {
    let series = &data.series[spot.series];
    let point = &series.points[spot.point];
    let across = if spot.x > size.width / 2.0 { "right" } else { "left" };
    let along = if spot.y > size.height / 2.0 { "bottom" } else { "top" };
    let place = format!("{}; left: {:.1}px; top: {:.1}px", colour(spot.series), spot.x, spot.y);
    view! {
        <div class="chart-spot" style=place>
            <div role="tooltip" style=format!("{across}: 14px; {along}: 0")>
                <p>{format!("{x_title}: {}", point.x_text)}</p>
                <p>{format!("{}: ", series.name)}<strong>{point.y_text.clone()}</strong></p>
            </div>
        </div>
    }
    .into_any()
}
