//! The pan and zoom with which a picture is seen.

use super::{Point, Rect, Size};

/// Kept free round the picture, in pixels.
const MARGIN: f64 = 12.0;
/// At this scale the 12-pixel text of a box is 10.5 pixels.
const READABLE: f64 = 0.875;
/// A plan that is compared or glanced at is better seen whole, with text of 8.5 pixels.
const LEGIBLE: f64 = 0.7;
/// How far a row count may stand out beside a picture.
const ROW_COUNT_WIDTH: f64 = 20.0;
const LARGEST_FIT: f64 = 1.35;
/// On a projector, text is from 16 to 29 pixels high, and 20 in a plan that has to be panned.
const PROJECTED: [f64; 3] = [1.34, 1.67, 2.4];
const SMALLEST: f64 = 0.05;
const LARGEST: f64 = 3.0;

/// Where a picture is seen, which decides how small it may get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fit {
    #[default]
    Readable,
    /// Beside another.
    Glance,
    Projected,
    ProjectedHalf,
}

/// A point `p` of the picture is seen at `p * scale + (x, y)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Camera { x: 0.0, y: 0.0, scale: 1.0 }
    }
}

impl Camera {
    /// Shows all of the picture, however small that makes it.
    pub fn whole(picture: Rect, view: Size) -> Camera {
        Camera::centred(picture, view, fitting_scale(picture, view).clamp(SMALLEST, LARGEST_FIT))
    }

    /// Enlarges a small picture, and makes a large one as small as can be read. Later steps may need room.
    pub fn readable(picture: Rect, view: Size) -> Camera {
        let fitting = fitting_scale(picture, view);
        let scale = if fitting > 1.0 { (fitting * 0.8).clamp(1.0, LARGEST_FIT) } else { READABLE };
        Camera::centred(picture, view, scale)
    }

    /// Like [`Self::readable`], but shrinks a picture somewhat further if it then shows whole.
    pub fn glanceable(picture: Rect, view: Size) -> Camera {
        match fitting_scale(picture, view) {
            LEGIBLE..1.0 => Camera::whole(picture, view),
            _ => Camera::readable(picture, view),
        }
    }

    pub fn fitted(fit: Fit, picture: Rect, view: Size) -> Camera {
        let projected = |[least, panned, most]: [f64; 3]| {
            let fitting = fitting_scale(picture.widened(ROW_COUNT_WIDTH), view);
            Camera::centred(picture, view, if fitting < least { panned } else { fitting.min(most) })
        };
        match fit {
            Fit::Readable => Camera::readable(picture, view),
            Fit::Glance => Camera::glanceable(picture, view),
            Fit::Projected => projected(PROJECTED),
            Fit::ProjectedHalf => projected(PROJECTED.map(|scale| scale * 0.7)),
        }
    }

    fn centred(picture: Rect, view: Size, scale: f64) -> Camera {
        let spare = view.height - picture.height * scale;
        let y = (spare * 0.3).max(MARGIN) - picture.y * scale;
        Camera { x: (view.width / 2.0 - picture.middle() * scale).round(), y: y.round(), scale }
    }

    pub fn panned(self, x: f64, y: f64) -> Camera {
        Camera { x: self.x + x, y: self.y + y, ..self }
    }

    /// Zooms while what is under `fixed` stays there.
    pub fn zoomed(self, factor: f64, fixed: Point) -> Camera {
        let scale = (self.scale * factor).clamp(SMALLEST, LARGEST);
        let factor = scale / self.scale;
        Camera { x: fixed.x - (fixed.x - self.x) * factor, y: fixed.y - (fixed.y - self.y) * factor, scale }
    }

    /// Pans as little as it takes to see a region, or as much of it as fits. The zoom stays.
    pub fn revealing(self, region: Rect, view: Size) -> Camera {
        let shift = |start: f64, length: f64, room: f64| {
            let (to_start, to_end) = (MARGIN - start, room - MARGIN - start - length);
            0.0_f64.clamp(to_start.min(to_end), to_start.max(to_end)).round()
        };
        let x = shift(region.x * self.scale + self.x, region.width * self.scale, view.width);
        let y = shift(region.y * self.scale + self.y, region.height * self.scale, view.height);
        self.panned(x, y)
    }

    /// Reveals the picture. If that takes a pan sideways, it goes on to the middle, because row counts
    /// stand out on both sides.
    pub fn framing(self, picture: Rect, view: Size) -> Camera {
        let near = self.revealing(picture, view);
        let centres = near.x != self.x && picture.width * self.scale < view.width;
        if centres { Camera { x: Camera::centred(picture, view, self.scale).x, ..near } } else { near }
    }

    /// The part of the picture that is seen.
    pub fn visible(self, view: Size) -> Rect {
        let Camera { x, y, scale } = self;
        Rect { x: -x / scale, y: -y / scale, width: view.width / scale, height: view.height / scale }
    }

    pub fn shows(self, region: Rect, view: Size) -> bool {
        let seen = self.visible(view);
        seen.x <= region.x
            && seen.y <= region.y
            && seen.right() >= region.right()
            && seen.bottom() >= region.bottom()
    }

    /// The height of the tallest region that can be revealed whole.
    pub fn reach(self, view: Size) -> f64 {
        (view.height - 2.0 * MARGIN) / self.scale
    }
}

fn fitting_scale(picture: Rect, view: Size) -> f64 {
    let across = (view.width - 2.0 * MARGIN) / picture.width.max(1.0);
    across.min((view.height - 2.0 * MARGIN) / picture.height.max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEW: Size = Size { width: 800.0, height: 400.0 };
    const TALL: Rect = Rect { x: -200.0, y: 0.0, width: 400.0, height: 2000.0 };

    #[test]
    fn fitting_stops_at_a_readable_size_and_starts_at_the_root() {
        let camera = Camera::readable(TALL, VIEW);
        assert_eq!((camera.scale, camera.y), (READABLE, MARGIN));
        assert!(!camera.shows(TALL, VIEW));
        assert!(Camera::whole(TALL, VIEW).shows(TALL, VIEW));
    }

    #[test]
    fn at_a_glance_a_slightly_wide_plan_shows_whole_and_a_huge_one_stays_readable() {
        let wide = Rect { x: 0.0, y: 0.0, width: 1000.0, height: 200.0 };
        assert!(!Camera::readable(wide, VIEW).shows(wide, VIEW));
        assert!(Camera::glanceable(wide, VIEW).shows(wide, VIEW));
        assert_eq!(Camera::glanceable(TALL, VIEW), Camera::readable(TALL, VIEW));
    }

    #[test]
    fn revealing_pans_only_when_it_must() {
        let camera = Camera::readable(TALL, VIEW);
        let region = |y| Rect { x: 0.0, y, width: 100.0, height: 40.0 };
        assert_eq!(camera.revealing(region(100.0), VIEW), camera);
        let panned = camera.revealing(region(1500.0), VIEW);
        assert!(panned.shows(region(1500.0), VIEW));
        assert_eq!((panned.x, panned.scale), (camera.x, camera.scale));
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let camera = Camera { x: 10.0, y: 20.0, scale: 1.0 }.zoomed(2.0, Point { x: 110.0, y: 70.0 });
        assert_eq!((100.0 * camera.scale + camera.x, 50.0 * camera.scale + camera.y), (110.0, 70.0));
    }
}
