//! A plan as a picture: boxes of wrapped text, their places, the way from one picture to the next, and the
//! camera that looks at them.

mod camera;
mod curve;
mod fold;
mod geometry;
mod label;
mod layout;
mod morph;
mod notation;
mod picture;
mod scan_note;
mod skeleton;
mod wrap;

pub use camera::{Camera, Fit};
pub use curve::Curve;
pub use fold::fold;
pub use geometry::{Point, Rect, Size};
pub use label::{BASELINE, FOOTER_HEIGHT, Footer, Label, LabelLine, PADDING, ROW_HEIGHT, Room};
pub use skeleton::Skeleton;

pub use morph::{Morph, Traveller};
pub use picture::{Accent, Input, Scene, SceneNode, Style, Target};
pub use scan_note::scan_note;
