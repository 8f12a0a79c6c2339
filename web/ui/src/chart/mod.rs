//! Charts as pure functions: which columns to draw, where everything goes, and what to say of it.

mod axis;
mod defaults;
mod figure;
mod ticks;
mod time;
mod words;
mod work;

pub use axis::{fitted, text_width};
pub use defaults::default_spec;
pub use figure::{Figure, Label, Path, Spot};
pub use ticks::Scale;
pub use words::{Titles, notes};
pub use work::WorkScale;
