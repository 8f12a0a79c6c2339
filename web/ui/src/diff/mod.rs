//! What changed between two steps: in words, in lines of text, and in operators and conditions.

mod moves;
mod pairing;
mod plan;
mod shape;
mod text;
mod traces;
mod words;

pub use plan::{Change, Mark, NodeDiff, PlanDiff};
pub use shape::unshared;
pub use text::{DiffLine, diff_lines};
pub use traces::lined_up;
pub use words::{Edit, Span};
