//! A vectorized, push-based executor. It runs any well-formed plan as it is written, within a budget, and
//! hands pipelines to generated code where that is asked for or pays.

mod batch;
mod collect;
mod compile;
mod cursor;
mod execution;
mod expr;
mod fragment;
mod fused;
mod join_filter;
mod keys;
mod meter;
mod node;
mod op;
mod pipeline;
mod result;
mod sort;
mod stopwatch;
mod tactics;

pub use execution::Execution;
pub use fragment::{Seat, node_rows};
pub use meter::Budget;
pub use planlab_runtime::cache_figures;
pub use result::ResultSet;
pub use tactics::{JoinFilters, Tactics};
