//! Bringing data in: the ways to give it, what became of it, and the panel that changes how it is read.

mod news;
mod panel;
mod paste;
mod picker;
mod sources;
mod trial;

pub use news::news;
pub use panel::import_panel;
pub use paste::paste_dialog;
pub use sources::{drop_target, file_button, other_ways};
