//! The line from an operator to one of its inputs.

use super::layout::LEVEL_GAP;
use super::{Point, Rect};

/// How far from the middle of a box an edge may meet it, as a share of its width.
const REACH: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve {
    pub start: Point,
    pub end: Point,
}

impl Curve {
    /// Each end moves towards the other, which keeps the edge short and leaves room for its row count.
    pub fn between(above: Rect, below: Rect) -> Curve {
        let nearest =
            |x: f64, on: Rect| x.clamp(on.middle() - on.width * REACH, on.middle() + on.width * REACH);
        let end = Point { x: nearest(above.middle(), below), y: below.y };
        Curve { start: Point { x: nearest(end.x, above), y: above.bottom() }, end }
    }

    /// On a log scale.
    pub fn thickness(rows: f64) -> f64 {
        1.0 + (rows.max(1.0).log10() * 0.45).min(4.0)
    }

    /// The height at which it leaves the vertical, and that of its control points. It bends only in the gap between
    /// two levels, where no box can be in its way.
    pub fn bend(self) -> (f64, f64) {
        let bend = self.start.y.max(self.end.y - LEVEL_GAP);
        (bend, (bend + self.end.y) / 2.0)
    }

    /// As SVG.
    pub fn path(self) -> String {
        let (Curve { start, end }, (bend, middle)) = (self, self.bend());
        let (from, to) = (start.x, end.x);
        format!(
            "M{from:.1} {:.1}V{bend:.1}C{from:.1} {middle:.1} {to:.1} {middle:.1} {to:.1} {:.1}",
            start.y, end.y
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_goes_straight_down_past_taller_neighbours() {
        let rect = |x, y| Rect { x, y, width: 100.0, height: 20.0 };
        let curve = Curve::between(rect(0.0, 0.0), rect(200.0, 100.0));
        assert_eq!(curve.path(), "M80.0 20.0V81.0C80.0 90.5 220.0 90.5 220.0 100.0");
    }
}
