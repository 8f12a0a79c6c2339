//! Points and rectangles.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

fn mix(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

impl Point {
    pub fn towards(self, to: Point, share: f64) -> Point {
        Point { x: mix(self.x, to.x, share), y: mix(self.y, to.y, share) }
    }
}

impl Rect {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn middle(self) -> f64 {
        self.x + self.width / 2.0
    }

    /// On each side.
    pub fn widened(self, by: f64) -> Rect {
        Rect { x: self.x - by, width: self.width + 2.0 * by, ..self }
    }

    pub fn overlaps(self, other: Rect) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub fn union(self, other: Rect) -> Rect {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Rect { x, y, width: right - x, height: bottom - y }
    }

    pub fn towards(self, to: Rect, share: f64) -> Rect {
        Rect {
            x: mix(self.x, to.x, share),
            y: mix(self.y, to.y, share),
            width: mix(self.width, to.width, share),
            height: mix(self.height, to.height, share),
        }
    }
}
