//! Panning and zooming, by the user and after a step.

use leptos::ev::{PointerEvent, WheelEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::picture::Picture;
use crate::browser::watch_size;
use crate::scene::{Camera, Fit, Point, Rect, Size};

/// A pointer that moves less than this, in pixels, is clicking.
const CLICK_SLACK: f64 = 4.0;

#[derive(Clone, Copy)]
struct Drag {
    pointer: i32,
    last: Point,
    moving: bool,
}

#[derive(Clone, Copy)]
pub struct Viewport {
    pub node: NodeRef<Div>,
    pub size: Memo<Size>,
    pub camera: RwSignal<Camera>,
    /// The camera glides to its place, instead of following the hand.
    pub gliding: RwSignal<bool>,
    /// The user chose the zoom, which a resize must then keep.
    chosen: StoredValue<bool>,
    /// One pointer pans, and two fingers zoom.
    drags: StoredValue<Vec<Drag>>,
}

impl Viewport {
    pub fn new() -> Viewport {
        let node = NodeRef::new();
        Viewport {
            node,
            size: watch_size(node),
            camera: RwSignal::default(),
            gliding: RwSignal::default(),
            chosen: StoredValue::new(false),
            drags: StoredValue::default(),
        }
    }

    pub fn fit(self, picture: &Picture) {
        self.chosen.set_value(false);
        self.aim(false, |_, size| fitted(picture, size));
    }

    pub fn resize(self, picture: &Picture) {
        if self.chosen.get_value() { self.follow(picture) } else { self.fit(picture) }
    }

    /// Fits the plan as far as it stays readable, and on the second press all of it.
    pub fn fit_or_overview(self, picture: &Picture) {
        self.chosen.set_value(false);
        self.aim(true, |camera, size| {
            let readable = fitted(picture, size);
            let wants_all = camera == readable && !camera.shows(picture.frame, size);
            if wants_all { Camera::whole(picture.frame, size) } else { readable }
        });
    }

    /// Nobody pans in a lecture, so there the zoom gives way to a plan that has grown, or shrunk by much.
    pub fn follow(self, picture: &Picture) {
        let may_zoom = matches!(picture.fit, Fit::Projected | Fit::ProjectedHalf) && !self.chosen.get_value();
        self.aim(true, |camera, size| {
            let fitted = fitted(picture, size);
            let is_near = (camera.scale..camera.scale * 1.2).contains(&fitted.scale);
            if may_zoom && !is_near { fitted } else { following(camera, picture, size) }
        });
    }

    pub fn reveal(self, region: Rect) {
        self.aim(true, |camera, size| camera.revealing(region, size));
    }

    pub fn zoom(self, factor: f64) {
        self.chosen.set_value(true);
        self.aim(true, |camera, size| {
            camera.zoomed(factor, Point { x: size.width / 2.0, y: size.height / 2.0 })
        });
    }

    pub fn wheel(self, event: &WheelEvent) {
        event.prevent_default();
        let Some(frame) = self.node.get_untracked().map(|node| node.get_bounding_client_rect()) else {
            return;
        };
        let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        let (x, y) = (event.delta_x() * unit, event.delta_y() * unit);
        if x.abs() > y.abs() {
            return self.aim(false, |camera, _| camera.panned(-x, 0.0));
        }
        // A pinch arrives as small turns of the wheel with Ctrl held.
        let turn = (y * if event.ctrl_key() { 0.01 } else { 0.0015 }).clamp(-0.4, 0.4);
        let pointer =
            Point { x: f64::from(event.client_x()) - frame.x(), y: f64::from(event.client_y()) - frame.y() };
        self.chosen.set_value(true);
        self.aim(false, |camera, _| camera.zoomed((-turn).exp(), pointer));
    }

    pub fn press(self, event: &PointerEvent) {
        let mut drags = self.drags.write_value();
        if event.is_primary() {
            drags.clear();
        }
        if event.button() == 0 {
            drags.push(Drag { pointer: event.pointer_id(), last: place_of(event), moving: false });
        }
    }

    pub fn slide(self, event: &PointerEvent) {
        let drags = self.drags.get_value();
        let own = drags.iter().position(|drag| drag.pointer == event.pointer_id() && event.buttons() == 1);
        let (Some(own), Some(node)) = (own, self.node.get_untracked()) else { return };
        let (drag, place) = (drags[own], place_of(event));
        let (x, y) = (place.x - drag.last.x, place.y - drag.last.y);
        if !drag.moving && x.hypot(y) <= CLICK_SLACK {
            return;
        }
        // Once the pointer is captured, letting go does not click the operator under it.
        _ = node.set_pointer_capture(drag.pointer);
        self.drags.write_value()[own] = Drag { last: place, moving: true, ..drag };
        match drags.iter().find(|other| other.pointer != drag.pointer) {
            None => self.aim(false, |camera, _| camera.panned(x, y)),
            Some(Drag { last: other, .. }) => {
                let apart = |point: Point| (point.x - other.x).hypot(point.y - other.y).max(1.0);
                let frame = node.get_bounding_client_rect();
                let fixed = Point { x: other.x - frame.x(), y: other.y - frame.y() };
                self.chosen.set_value(true);
                self.aim(false, |camera, _| camera.zoomed(apart(place) / apart(drag.last), fixed));
            }
        }
    }

    pub fn release(self, event: &PointerEvent) {
        self.drags.write_value().retain(|drag| drag.pointer != event.pointer_id());
    }

    fn aim(self, gliding: bool, change: impl FnOnce(Camera, Size) -> Camera) {
        self.gliding.set(gliding);
        self.camera.set(change(self.camera.get_untracked(), self.size.get_untracked()));
    }
}

fn fitted(picture: &Picture, size: Size) -> Camera {
    following(Camera::fitted(picture.fit, picture.frame, size), picture, size)
}

/// Keeps the zoom, and pans to a plan that can be seen whole, or else to what changed in it.
fn following(camera: Camera, picture: &Picture, size: Size) -> Camera {
    let near = camera.framing(picture.frame, size);
    picture.scene.changed(camera.reach(size)).map_or(near, |region| near.revealing(region, size))
}

fn place_of(event: &PointerEvent) -> Point {
    Point { x: event.client_x().into(), y: event.client_y().into() }
}
