//! The cost-based search, from the rewritten plan to a physical one.

mod options;

pub use options::{JoinOrder, SearchOptions};
