//! A plan as a picture: boxes of wrapped text, their places, the way from one picture to the next, and the
//! camera that looks at them.

mod camera;
mod curve;
mod geometry;
mod label;
mod layout;
mod morph;
mod picture;
mod scan_note;
mod wrap;

pub use camera::Camera;
pub use curve::Curve;
pub use geometry::{Point, Rect, Size};
pub use label::{FOOTER_HEIGHT, Footer, Label, LabelLine, PADDING, ROW_HEIGHT, Room};

pub use morph::{Morph, Traveller};
pub use picture::{Input, Scene, SceneNode, Target};
pub use scan_note::scan_note;
