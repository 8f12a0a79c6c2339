//! Where statistics come from: a survey of the rows as they enter memory, and a study of one column when asked.

mod coverage;
mod distinct;
mod distribution;
mod packing;
mod picking;
mod study;
mod survey;

pub use packing::{pack_findings, unpack_findings};
pub(crate) use study::Findings;
pub use study::{Depth, Study};
pub(crate) use survey::{Survey, widen};
