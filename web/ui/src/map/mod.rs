//! The plan map as pure functions: which points to plan next, the regions that they make, and their picture.

mod figure;
mod legend;
mod regions;
mod sweep;

pub use figure::{Frame, MapFigure};
pub use legend::{LegendEntry, legend, letter};
pub use sweep::Sweep;
