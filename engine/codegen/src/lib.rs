//! Generates one fused WebAssembly function for a pipeline.
//!
//! [`generate`] lowers a [`Pipeline`] to a small IR, from which come the module's bytes, its text and a listing. The
//! code is made for the layout that its inputs really have, and holds none of the query's constants or names.
//!
//! Generated code never raises an error. Where a check fails it returns [`Status::Declined`], its output is thrown
//! away, and the interpreter runs the same rows: in 128 bits, or to the error with its words.

mod calc;
mod ir;
mod listing;
mod lower;
mod pipeline;
mod routine;
mod terms;
mod wasm;

pub use calc::Calc;
pub use lower::generate;
pub use pipeline::{Data, Fold, Grouping, Lack, Measure, Pipeline, Probe, Sieve, Sink, Stage};
pub use routine::{
    Count, GroupState, Layout, MOST_PAIRS, MOST_ROWS, Operand, Output, Routine, Slot, States, Status, Width,
};
