//! A chart in pixels.

use std::fmt::Write;

use planlab_protocol::{ChartAxis, ChartData, ChartKind};

use super::Titles;
use super::axis::{LINE_HEIGHT, SLANT, fitted, text_width, x_axis, y_scale};
use crate::scene::Size;

const GAP: f64 = 8.0;
const TITLE_ROOM: f64 = LINE_HEIGHT + GAP;
const WIDEST_BAR: f64 = 64.0;
/// A line with more points than these does not mark them.
const MOST_MARKED: usize = 60;
/// A scatter with more points than these draws them small.
const MOST_LARGE: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: String,
    pub class: &'static str,
    pub x: f64,
    pub y: f64,
    /// In degrees, clockwise.
    pub angle: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub class: &'static str,
    /// Whose colour it has.
    pub series: usize,
    pub outline: String,
}

/// Where a point is drawn: for a bar, the middle of its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub series: usize,
    pub point: usize,
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, PartialEq)]
pub struct Figure {
    pub labels: Vec<Label>,
    pub paths: Vec<Path>,
    spots: Vec<Spot>,
    kind: ChartKind,
}

impl Figure {
    /// `data` must have a point.
    pub fn new(data: &ChartData, kind: ChartKind, titles: &Titles, size: Size) -> Figure {
        let label_room = size.height / 4.0;
        let ys =
            y_scale(data, kind, size.height - 2.0 * TITLE_ROOM - x_axis(data, size.width, label_room).height);
        let y_labels = ys.ticks.iter().map(|(_, text)| text_width(text)).fold(0.0, f64::max);
        let margin = TITLE_ROOM + y_labels + 2.0 * GAP;
        let rough_width = (size.width - margin - 2.0 * GAP).max(1.0);
        let (before, after) = x_axis(data, rough_width, label_room).overhang(rough_width);
        let left = margin.max(before + GAP);
        let width = (size.width - left - after.max(GAP) - GAP).max(1.0);
        let xs = x_axis(data, width, label_room);
        let bottom = (size.height - TITLE_ROOM - xs.height - GAP).max(2.0 * GAP);
        let x_at = |value: f64| left + xs.scale.fraction(value) * width;
        let y_at = |value: f64| bottom - ys.fraction(value) * (bottom - GAP);

        let mut figure = Figure { labels: Vec::new(), paths: Vec::new(), spots: Vec::new(), kind };
        let mut grid = String::new();
        for (place, text) in &ys.ticks {
            _ = write!(grid, "M{left:.1} {:.0}.5h{width:.1}", y_at(*place).floor());
            figure.label("end", text.clone(), left - GAP, y_at(*place), 0.0);
        }
        for (place, text) in &xs.scale.ticks {
            if data.axis != ChartAxis::Categories {
                _ = write!(grid, "M{:.0}.5 {GAP}V{:.1}", x_at(*place).floor(), bottom + GAP / 2.0);
            }
            let (class, angle) = if xs.is_slanted { ("end", -SLANT) } else { ("middle", 0.0) };
            figure.label(class, text.clone(), x_at(*place), bottom + 1.5 * GAP, angle);
        }
        figure.label(
            "title",
            fitted(&titles.x, width),
            left + width / 2.0,
            size.height - TITLE_ROOM / 2.0,
            0.0,
        );
        figure.label("title", fitted(&titles.y, bottom), LINE_HEIGHT, (GAP + bottom) / 2.0, -90.0);
        let base = if (ys.low..=ys.high).contains(&0.0) { y_at(0.0) } else { bottom };
        figure.path("gridlines", 0, grid);
        figure.path("baseline", 0, format!("M{left:.1} {:.0}.5h{width:.1}", base.floor()));

        let (count, slot) = (data.series.len() as f64, width / data.categories.len().max(1) as f64);
        // Bars that never share a category need not make way for each other.
        let points: usize = data.series.iter().map(|series| series.points.len()).sum();
        let abreast = if kind == ChartKind::Bar && shares_categories(data) { count } else { 1.0 };
        let bar = (slot * 0.8 / abreast).min(WIDEST_BAR);
        for (series, own) in data.series.iter().enumerate() {
            let shift = if abreast > 1.0 { (series as f64 - (count - 1.0) / 2.0) * bar } else { 0.0 };
            let places = own.points.iter().enumerate();
            let spots: Vec<Spot> = places
                .map(|(point, at)| Spot { series, point, x: x_at(at.x) + shift, y: y_at(at.y) })
                .collect();
            match kind {
                ChartKind::Bar => figure.path("bars", series, bars(&spots, bar, base)),
                ChartKind::Scatter if points > MOST_LARGE => figure.path("dots small", series, dots(&spots)),
                ChartKind::Scatter => figure.path("dots", series, dots(&spots)),
                ChartKind::Line => {
                    figure.path("line", series, line(&spots));
                    if spots.len() <= MOST_MARKED {
                        figure.path("dots", series, dots(&spots));
                    }
                }
            }
            figure.spots.extend(spots);
        }
        figure
    }

    /// The point that a pointer here means. Along bars and lines, its height matters little.
    pub fn nearest(&self, x: f64, y: f64) -> Option<Spot> {
        let weight = match self.kind {
            ChartKind::Bar => 0.0,
            ChartKind::Line => 0.1,
            ChartKind::Scatter => 1.0,
        };
        let distance = |spot: &Spot| (spot.x - x).powi(2) + weight * (spot.y - y).powi(2);
        self.spots.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn label(&mut self, class: &'static str, text: String, x: f64, y: f64, angle: f64) {
        self.labels.push(Label { text, class, x, y, angle });
    }

    fn path(&mut self, class: &'static str, series: usize, outline: String) {
        self.paths.push(Path { class, series, outline });
    }
}

fn shares_categories(data: &ChartData) -> bool {
    let mut taken = vec![false; data.categories.len()];
    let mut points = data.series.iter().flat_map(|series| &series.points);
    points.any(|point| taken.get_mut(point.x as usize).is_some_and(|taken| std::mem::replace(taken, true)))
}

fn bars(spots: &[Spot], room: f64, base: f64) -> String {
    let width = if room > 4.0 { room - 1.0 } else { room };
    let bar =
        |spot: &Spot| format!("M{:.1} {base:.1}V{:.1}h{width:.1}V{base:.1}z", spot.x - width / 2.0, spot.y);
    spots.iter().map(bar).collect::<Vec<_>>().concat()
}

/// Strokes of no length, whose round ends are the dots.
fn dots(spots: &[Spot]) -> String {
    spots.iter().map(|spot| format!("M{:.1} {:.1}h0", spot.x, spot.y)).collect::<Vec<_>>().concat()
}

fn line(spots: &[Spot]) -> String {
    let step = |(index, spot): (usize, &Spot)| {
        format!("{}{:.1} {:.1}", if index == 0 { 'M' } else { 'L' }, spot.x, spot.y)
    };
    spots.iter().enumerate().map(step).collect::<Vec<_>>().concat()
}

#[cfg(test)]
mod tests {
    use planlab_protocol::{ChartPoint, ChartSeries};

    use super::*;

    const SIZE: Size = Size { width: 600.0, height: 240.0 };

    fn figure(kind: ChartKind, axis: ChartAxis, ys: &[f64]) -> Figure {
        let point = |(x, y): (usize, &f64)| ChartPoint {
            x: x as f64,
            y: *y,
            x_text: String::new(),
            y_text: String::new(),
        };
        let series =
            vec![ChartSeries { name: "y".into(), points: ys.iter().enumerate().map(point).collect() }];
        let data =
            ChartData { axis, categories: vec!["c".into(); ys.len()], series, counts: Default::default() };
        Figure::new(&data, kind, &Titles { x: "x".into(), y: "y".into() }, SIZE)
    }

    fn zero(figure: &Figure) -> f64 {
        figure.labels.iter().find(|label| label.text == "0").unwrap().y
    }

    #[test]
    fn bars_grow_from_zero_in_both_directions() {
        let mixed = figure(ChartKind::Bar, ChartAxis::Categories, &[20.0, -10.0]);
        let [up, down] = [0, 1].map(|bar| zero(&mixed) - mixed.spots[bar].y);
        assert!(up > 0.0 && (up + 2.0 * down).abs() < 1e-9);
        let close = figure(ChartKind::Bar, ChartAxis::Categories, &[100.0, 101.0]);
        assert!(zero(&close) - close.spots[0].y > 100.0);
        assert_eq!(close.nearest(SIZE.width, 0.0).unwrap().point, 1);
    }

    #[test]
    fn a_single_point_lies_inside_on_every_axis() {
        for axis in [ChartAxis::Categories, ChartAxis::Numbers, ChartAxis::Dates, ChartAxis::Timestamps] {
            let figure = figure(ChartKind::Line, axis, &[0.0]);
            let Spot { x, y, .. } = figure.spots[0];
            assert!((200.0..400.0).contains(&x) && (50.0..150.0).contains(&y), "{axis:?}: {x}, {y}");
            assert!(figure.paths.iter().any(|path| path.class == "dots"));
        }
    }
}
