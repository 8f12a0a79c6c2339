//! The plan map in pixels.

use std::fmt::Write;

use planlab_protocol::MapAxis;

use super::regions::regions;
use super::sweep::MOST_RIVALS;
use super::{Sweep, letter};
use crate::chart::{Label, Path, Scale, fitted, text_width};
use crate::format::estimate;
use crate::scene::{Point, Rect, Size};

const ABOVE: f64 = 24.0;
const BELOW: f64 = 44.0;
const RIGHT: f64 = 22.0;
/// For the title of the upright axis, and for the ticks of a cost.
const TITLE_ROOM: f64 = 38.0;
const COST_ROOM: f64 = 22.0;
const WIDEST_TICK: f64 = 76.0;
const LETTER_SIZE: f64 = 11.0;
/// A losing plan is followed up to this many times the dearest winner's cost.
const HEADROOM: f64 = 1.5;

/// The part of the picture that the cells fill.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    pub rect: Rect,
    extent: [usize; 2],
}

impl Frame {
    pub fn new(sweep: &Sweep, size: Size) -> Frame {
        let widest =
            |axis: &MapAxis| axis.stops.iter().map(|stop| text_width(&stop.label)).fold(0.0, f64::max);
        let x = TITLE_ROOM + sweep.axes.get(1).map_or(COST_ROOM, |axis| widest(axis).min(WIDEST_TICK));
        let (width, height) = ((size.width - x - RIGHT).max(1.0), (size.height - ABOVE - BELOW).max(1.0));
        Frame { rect: Rect { x, y: ABOVE, width, height }, extent: sweep.extent() }
    }

    fn cell_size(&self) -> Size {
        Size {
            width: self.rect.width / self.extent[0] as f64,
            height: self.rect.height / self.extent[1] as f64,
        }
    }

    /// Whole numbers are the middles of cells, and rows go up.
    pub fn point(&self, [column, row]: [f64; 2]) -> Point {
        let Size { width, height } = self.cell_size();
        Point { x: self.rect.x + (column + 0.5) * width, y: self.rect.bottom() - (row + 0.5) * height }
    }

    pub fn place(&self, Point { x, y }: Point) -> [f64; 2] {
        let Size { width, height } = self.cell_size();
        [(x - self.rect.x) / width - 0.5, (self.rect.bottom() - y) / height - 0.5]
    }

    /// Lines through a place, from side to side.
    pub fn crosshair(&self, place: [f64; 2]) -> String {
        let (Point { x, y }, rect) = (self.point(place), self.rect);
        let across = (self.extent[1] > 1).then(|| format!("M{} {y:.1}h{}", rect.x, rect.width));
        format!("M{x:.1} {}v{}{}", rect.y, rect.height, across.unwrap_or_default())
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct MapFigure {
    pub paths: Vec<Path>,
    pub labels: Vec<Label>,
}

impl MapFigure {
    pub fn new(sweep: &Sweep, frame: &Frame) -> MapFigure {
        let (mut figure, rect) = (MapFigure::default(), frame.rect);
        figure.regions(sweep, frame);
        figure.ticks_across(&sweep.axes[0], frame);
        figure.label("title", title(&sweep.axes[0], rect.width), rect.middle(), rect.bottom() + 33.0);
        let upright = match sweep.axes.get(1) {
            Some(axis) => {
                for index in spread(axis.stops.len(), rect.height / 48.0) {
                    let y = frame.point([0.0, index as f64]).y;
                    figure.label("end", fitted(&axis.stops[index].label, WIDEST_TICK), rect.x - 6.0, y);
                }
                title(axis, rect.height)
            }
            None => {
                figure.costs(sweep, frame);
                "Estimated cost".to_owned()
            }
        };
        figure.labels.push(Label {
            text: upright,
            class: "title",
            x: 12.0,
            y: rect.y + rect.height / 2.0,
            angle: -90.0,
        });
        figure.own_values(sweep, frame);
        figure
    }

    fn label(&mut self, class: &'static str, text: String, x: f64, y: f64) {
        self.labels.push(Label { text, class, x, y, angle: 0.0 });
    }

    fn regions(&mut self, sweep: &Sweep, frame: &Frame) {
        let (colours, Size { width, height }) = (sweep.colours(), frame.cell_size());
        let (mut areas, mut borders) = (vec![String::new(); sweep.plans.len()], String::new());
        for (cell, plan) in colours.iter().enumerate() {
            let [column, row] = sweep.place(cell);
            let Point { x, y } = frame.point([column as f64 - 0.5, row as f64 - 0.5]);
            let is_new_run = column == 0 || colours[cell - 1] != *plan;
            if let Some(area) = plan.filter(|_| is_new_run).map(|plan| &mut areas[plan]) {
                let run =
                    colours[cell..cell + frame.extent[0] - column].iter().take_while(|other| *other == plan);
                let length = run.count() as f64 * width;
                _ = write!(area, "M{x:.2} {y:.2}h{length:.2}v-{height:.2}h-{length:.2}z");
            }
            if column > 0 && is_new_run {
                _ = write!(borders, "M{x:.2} {y:.2}v-{height:.2}");
            }
            if row > 0 && colours[cell - frame.extent[0]] != *plan {
                _ = write!(borders, "M{x:.2} {y:.2}h{width:.2}");
            }
        }
        let class = if sweep.is_line() { "region band" } else { "region" };
        self.paths.extend(areas.into_iter().enumerate().map(|(series, outline)| Path {
            class,
            series,
            outline,
        }));
        self.paths.push(Path { class: "borders", series: 0, outline: borders });
        for region in regions(sweep) {
            let heart = frame.point(sweep.place(region.heart).map(|index| index as f64));
            // A sliver on a line has room above it, while a speck among others has none.
            if sweep.is_line()
                || (2 * region.depth - 1) as f64 * width.min(height) >= LETTER_SIZE
                || region.cells.len() > 2
            {
                let y = if sweep.is_line() { frame.rect.y + LETTER_SIZE } else { heart.y };
                let is_clear = |other: &Label| (other.x - heart.x).hypot(other.y - y) >= LETTER_SIZE;
                if self.labels.iter().all(is_clear) {
                    self.label("letter", letter(region.plan), heart.x, y);
                }
            }
        }
    }

    fn ticks_across(&mut self, axis: &MapAxis, frame: &Frame) {
        let texts: Vec<_> = axis.stops.iter().map(|stop| fitted(&stop.label, WIDEST_TICK)).collect();
        let widest = texts.iter().map(|text| text_width(text)).fold(0.0, f64::max);
        let mut marks = String::new();
        for index in spread(texts.len(), frame.rect.width / (1.5 * widest + 12.0)) {
            let x = frame.point([index as f64, 0.0]).x;
            _ = write!(marks, "M{x:.1} {}v4", frame.rect.bottom());
            let inside = x.min(frame.rect.right() + RIGHT - 6.0 - text_width(&texts[index]) / 2.0);
            self.label("", texts[index].clone(), inside, frame.rect.bottom() + 15.0);
        }
        self.paths.push(Path { class: "baseline", series: 0, outline: marks });
    }

    /// Each plan's cost, drawn boldly where it wins.
    fn costs(&mut self, sweep: &Sweep, frame: &Frame) {
        let known: Vec<_> = sweep
            .points
            .iter()
            .enumerate()
            .filter_map(|(cell, point)| Some((cell, point.as_ref()?)))
            .collect();
        let Some(least) = known.iter().map(|(_, point)| point.cost).reduce(f64::min) else { return };
        let dearest = known.iter().map(|(_, point)| point.cost).fold(0.0, f64::max);
        let dearest_rival =
            known.iter().flat_map(|(_, point)| point.rivals.iter().flatten()).fold(dearest, |a, b| a.max(*b));
        let most = dearest_rival.min(dearest * HEADROOM);
        let is_logarithmic = sweep.axes[0].is_logarithmic && least > 0.0 && most / least > 30.0;
        let level = |cost: f64| if is_logarithmic { cost.max(least).log10() } else { cost };
        let bottom = if is_logarithmic { level(least) } else { 0.0 };
        let scale = Scale::of_numbers(
            bottom,
            level(most).max(bottom + if most > 0.0 { 1e-9 } else { 1.0 }),
            frame.rect.height / 56.0,
            is_logarithmic,
        );
        // The letters keep a strip to themselves.
        let top = frame.rect.y + 2.0 * LETTER_SIZE;
        let height = |level: f64| frame.rect.bottom() - scale.fraction(level) * (frame.rect.bottom() - top);
        let mut gridlines = String::new();
        for (tick, text) in &scale.ticks {
            let cost = if is_logarithmic { 10_f64.powf(*tick) } else { *tick };
            let is_short = !is_logarithmic && text.len() <= 4 && scale.high < 1000.0;
            self.label(
                "end",
                if is_short { text.clone() } else { estimate(cost) },
                frame.rect.x - 6.0,
                height(*tick),
            );
            _ = write!(gridlines, "M{} {:.1}h{}", frame.rect.x, height(*tick), frame.rect.width);
        }
        self.paths.push(Path { class: "levels", series: 0, outline: gridlines });
        let at =
            |cell: usize, cost: f64| Point { x: frame.point([cell as f64, 0.0]).x, y: height(level(cost)) };
        for series in 0..sweep.plans.len() {
            let asked = known
                .iter()
                .filter_map(|(cell, point)| Some(point.rivals.get(series)?.map(|cost| at(*cell, cost))));
            if series < MOST_RIVALS {
                self.paths.push(Path {
                    class: "line losing",
                    series,
                    outline: polyline(asked.collect(), top),
                });
            }
            let won = known.iter().map(|(cell, point)| (point.plan == series).then(|| at(*cell, point.cost)));
            self.paths.push(Path { class: "line winning", series, outline: polyline(won.collect(), 0.0) });
        }
    }

    fn own_values(&mut self, sweep: &Sweep, frame: &Frame) {
        let Some(place) = sweep.own_place() else { return };
        let (Point { x, y }, rect) = (frame.point(place), frame.rect);
        let y = if sweep.is_line() { rect.y } else { y };
        self.paths.push(Path { class: "own-lines", series: 0, outline: frame.crosshair(place) });
        self.paths.push(Path {
            class: "own",
            series: 0,
            outline: format!("M{x:.1} {y:.1}m0 -5l5 5l-5 5l-5 -5z"),
        });
        self.label("", "your query".to_owned(), x.min(rect.right() - 20.0), rect.y - 13.0);
    }
}

fn title(axis: &MapAxis, room: f64) -> String {
    let scale = if axis.is_logarithmic { "  (logarithmic)" } else { "" };
    format!("{} ?{scale}", fitted(&axis.subject, room * 0.7))
}

/// At most about `room` of so many stops, evenly, with both ends.
fn spread(stops: usize, room: f64) -> impl Iterator<Item = usize> {
    let steps = if stops as f64 <= room {
        stops - 1
    } else {
        (1 << (room.max(1.0) as usize).ilog2().min(3)).min(stops - 1)
    };
    (0..=steps).map(move |step| step * (stops - 1) / steps.max(1))
}

/// It breaks at a gap, and is cut off above `top`. A lone point is a dot.
fn polyline(points: Vec<Option<Point>>, top: f64) -> String {
    let (mut outline, mut last) = (String::new(), None::<Point>);
    for point in points {
        let crossing = |(a, b): (Point, Point)| {
            ((a.y < top) != (b.y < top)).then(|| a.towards(b, (top - a.y) / (b.y - a.y)))
        };
        let mut is_joined = last.is_some_and(|last| last.y >= top);
        for Point { x, y } in
            last.zip(point).and_then(crossing).into_iter().chain(point.filter(|point| point.y >= top))
        {
            _ = if is_joined {
                write!(outline, "L{x:.1} {y:.1}")
            } else {
                write!(outline, "M{x:.1} {y:.1}h0")
            };
            is_joined = true;
        }
        last = point;
    }
    outline
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::swept;

    const SIZE: Size = Size { width: 400.0, height: 300.0 };

    #[test]
    fn the_pointer_finds_the_cell_that_is_drawn_there() {
        let sweep = swept(&[12, 5], |_, _| 0);
        let frame = Frame::new(&sweep, SIZE);
        for cell in 0..60 {
            let point = frame.point(sweep.place(cell).map(|index| index as f64));
            assert_eq!(sweep.cell_at(frame.place(point)), cell);
        }
        assert_eq!(sweep.cell_at(frame.place(Point { x: -50.0, y: 999.0 })), 0);
    }

    #[test]
    fn each_region_has_its_letter_and_all_labels_are_in_the_picture() {
        for extent in [&[129][..], &[33, 33], &[1]] {
            let sweep = swept(extent, |column, row| u64::from(column + row > 20));
            let figure = MapFigure::new(&sweep, &Frame::new(&sweep, SIZE));
            assert_eq!(
                figure.labels.iter().filter(|label| label.class == "letter").count(),
                sweep.plans.len()
            );
            let is_inside =
                |label: &Label| (0.0..SIZE.width).contains(&label.x) && (0.0..SIZE.height).contains(&label.y);
            assert!(figure.labels.iter().all(is_inside), "{:?}", figure.labels);
        }
    }

    #[test]
    fn a_line_ends_at_the_top_and_at_a_gap() {
        let at = |x, y| Some(Point { x, y });
        let outline = polyline(vec![at(0.0, 20.0), at(10.0, 0.0), at(20.0, 0.0), None, at(40.0, 30.0)], 10.0);
        assert_eq!(outline, "M0.0 20.0h0L5.0 10.0M40.0 30.0h0");
    }
}
