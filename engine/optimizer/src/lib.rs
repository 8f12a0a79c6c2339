//! The rewrite driver and its rules.

mod driver;
mod estimate;
mod program;
mod rule;
mod rules;

pub use driver::{Decline, Step, Trace, optimize};
pub use estimate::Estimator;
pub use program::all_rules;
pub use rule::{Family, Rule};
