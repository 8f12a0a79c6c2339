//! Plans as files. A [`Figure`] is a list of plain shapes, which SVG and TikZ each write in their own way.

mod html;
mod svg;
#[cfg(test)]
mod tests;
mod tikz;

pub use html::{Handout, Sheet};
use planlab_protocol::NodeRows;

use crate::accuracy::rows_of;
use crate::chart::text_width;
use crate::diff::{Edit, Mark, Span};
use crate::format::{estimate, real_rows};
use crate::scene::{BASELINE, Curve, Input, PADDING, Point, ROW_HEIGHT, Rect, Scene, SceneNode};

const MARGIN: f64 = 12.0;
const TITLE_HEIGHT: f64 = 26.0;

/// Those of the light theme, as six hexadecimal digits.
type Colour = &'static str;
const INK: Colour = "1B2230";
const QUIET: Colour = "596375";
const EDGE: Colour = "8A94A6";
const WHITE: Colour = "FFFFFF";
const BLUE: Colour = "1D5FD1";
const DANGER: Colour = "B02A1E";
const CHIPS: [Colour; 10] =
    ["3B82E0", "EE8A2B", "1FA393", "C857A8", "D4B117", "8763D9", "6FAE3C", "DC5A55", "52BDE0", "99724F"];

/// The line, the fill and the tint of a changed line, and a sign that tells it on paper without colours.
fn look_of(mark: Mark) -> ([Colour; 3], &'static str) {
    match mark {
        Mark::Moved => (["E07410", "FFF3E4", "FFDCB3"], "↓"),
        Mark::New => ([BLUE, "E7EFFD", "C9DCFB"], "+"),
        Mark::Edited => (["7440C4", "F4EEFD", "E2D3FA"], "~"),
        Mark::Removed => ([QUIET, WHITE, "ECEFF4"], "−"),
        Mark::Matched => ([QUIET, WHITE, "ECEFF4"], "·"),
    }
}

pub struct Figure {
    title: String,
    shapes: Vec<Shape>,
    frame: Rect,
}

enum Shape {
    Box {
        rect: Rect,
        radius: f64,
        fill: Colour,
        line: Option<Colour>,
    },
    Edge {
        curve: Curve,
        width: f64,
        is_dashed: bool,
    },
    /// `at` is on the baseline.
    Text {
        at: Point,
        anchor: Anchor,
        face: Face,
        colour: Colour,
        runs: Vec<Run>,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, PartialEq)]
enum Face {
    /// Of fixed width.
    Label,
    Note,
    Title,
}

struct Run {
    text: String,
    is_bold: bool,
    is_underlined: bool,
}

/// What a figure shows besides its plan.
pub struct Extras<'a> {
    pub title: &'a str,
    /// Whether the title is drawn, and not only given as the figure's name.
    pub shows_title: bool,
    pub is_unsound: bool,
    pub counts: &'a [NodeRows],
    /// In the order in which they take colours.
    pub tables: &'a [String],
}

fn plain(text: impl Into<String>, is_bold: bool) -> Vec<Run> {
    vec![Run { text: text.into(), is_bold, is_underlined: false }]
}

fn runs(spans: &[Span], is_bold: bool) -> impl Iterator<Item = Run> {
    spans.iter().map(move |Span { text, edit }| {
        let is_underlined = *edit == Edit::Added;
        Run { text: text.clone(), is_bold: is_bold || is_underlined, is_underlined }
    })
}

impl Figure {
    pub fn new(scene: &Scene, extras: &Extras) -> Figure {
        let mut figure = Figure { title: extras.title.to_owned(), shapes: Vec::new(), frame: scene.bounds() };
        scene.nodes.iter().for_each(|node| figure.add_edge(scene, node, rows_of(extras.counts, node.id)));
        scene.nodes.iter().for_each(|node| figure.add_operator(node, extras.tables));
        if extras.shows_title || extras.is_unsound {
            let at = Point { x: scene.bounds().middle(), y: figure.frame.y - TITLE_HEIGHT / 2.0 };
            let colour = if extras.is_unsound { DANGER } else { INK };
            figure.add_words(at, Anchor::Middle, Face::Title, colour, extras.title.to_owned());
            figure.frame = figure.frame.union(Rect { y: figure.frame.y - TITLE_HEIGHT, ..figure.frame });
        }
        let Rect { x, y, width, height } = figure.frame.widened(MARGIN);
        figure.frame = Rect { x, y: y - MARGIN, width, height: height + 2.0 * MARGIN };
        figure
    }

    /// For text outside the boxes, which the frame must grow to hold.
    fn add_words(&mut self, at: Point, anchor: Anchor, face: Face, colour: Colour, text: String) {
        let width = text_width(&text) * if face == Face::Title { 1.35 } else { 1.0 };
        let before = match anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => width / 2.0,
            Anchor::End => width,
        };
        self.frame = self.frame.union(Rect { x: at.x - before, width, ..self.frame });
        self.shapes.push(Shape::Text { at, anchor, face, colour, runs: plain(text, face == Face::Title) });
    }

    fn add_edge(&mut self, scene: &Scene, node: &SceneNode, real: Option<NodeRows>) {
        let Some(parent) = node.parent.and_then(|parent| scene.node(parent)) else { return };
        let curve = Curve::between(parent.rect, node.rect);
        let width = Curve::thickness(real.map_or(node.estimated_rows, |real| real.rows as f64));
        self.shapes.push(Shape::Edge { curve, width, is_dashed: node.input == Input::Repeated });
        let mut note = |on_the_left: bool, colour, text| {
            let (offset, anchor) = if on_the_left { (-7.0, Anchor::End) } else { (7.0, Anchor::Start) };
            self.add_words(
                Point { x: curve.end.x + offset, y: curve.end.y - 4.5 },
                anchor,
                Face::Note,
                colour,
                text,
            );
        };
        let real = real.map(|real| format!(" · {}", real_rows(real))).unwrap_or_default();
        note(node.input == Input::Left, QUIET, format!("est {}{real}", estimate(node.estimated_rows)));
        if !node.removed_above.is_empty() {
            note(node.input != Input::Left, INK, format!("− {}", node.removed_above.join(", ")));
        }
    }

    fn add_operator(&mut self, node: &SceneNode, tables: &[String]) {
        let (SceneNode { rect, label, .. }, shapes) = (node, &mut self.shapes);
        let within = |x: f64, y: f64| Point { x: rect.x + x, y: rect.y + y };
        let text =
            |at, colour, runs| Shape::Text { at, anchor: Anchor::Start, face: Face::Label, colour, runs };
        let [line, fill, _] = node.mark.map_or([EDGE, WHITE, WHITE], |mark| look_of(mark).0);
        shapes.push(Shape::Box { rect: *rect, radius: 5.0, fill, line: Some(line) });
        if let Some(table) = &node.table {
            let fill = tables.iter().position(|own| own == table).map_or(EDGE, |at| CHIPS[at % CHIPS.len()]);
            let Point { x, y } = within(PADDING.x, PADDING.y + 3.0);
            shapes.push(Shape::Box {
                rect: Rect { x, y, width: 9.0, height: 9.0 },
                radius: 2.0,
                fill,
                line: None,
            });
        }
        let title = runs(&label.operator, true).chain(runs(&label.subject, false)).collect();
        shapes.push(text(within(label.title_x, PADDING.y + BASELINE), INK, title));
        for line in &label.lines {
            let (Point { x, y }, size) = (within(line.at.x, line.at.y), line.size());
            let rect = Rect { x, y, width: size.width, height: size.height }.widened(3.0);
            shapes.extend(line.mark.map(|mark| Shape::Box {
                rect,
                radius: 3.0,
                fill: look_of(mark).0[2],
                line: None,
            }));
            let colour = if line.condition.is_some() || line.mark.is_some() { INK } else { QUIET };
            for (row, spans) in line.rows.iter().enumerate() {
                shapes.push(text(
                    Point { x, y: y + row as f64 * ROW_HEIGHT + BASELINE },
                    colour,
                    runs(spans, false).collect(),
                ));
            }
        }
        if label.hidden > 0 {
            let (at, runs) = (
                within(rect.width - PADDING.x, PADDING.y + BASELINE),
                plain(format!("+{}", label.hidden), false),
            );
            shapes.push(Shape::Text { at, anchor: Anchor::End, face: Face::Label, colour: QUIET, runs });
        }
        if let Some(([fill, ..], sign)) = node.mark.map(look_of) {
            let disc = Rect { x: rect.x - 6.5, y: rect.y - 6.5, width: 13.0, height: 13.0 };
            shapes.push(Shape::Box { rect: disc, radius: 6.5, fill, line: None });
            let (at, runs) = (within(0.0, 3.6), plain(sign, true));
            shapes.push(Shape::Text { at, anchor: Anchor::Middle, face: Face::Note, colour: WHITE, runs });
        }
    }
}
