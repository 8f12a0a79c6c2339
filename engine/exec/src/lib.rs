//! A vectorized, push-based executor. It runs any well-formed plan as it is written, within a budget.

mod batch;
mod collect;
mod compile;
mod cursor;
mod execution;
mod expr;
mod keys;
mod meter;
mod node;
mod op;
mod sort;

pub use execution::{Execution, NodeRows, ResultSet};
pub use meter::Budget;
