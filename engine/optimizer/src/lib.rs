//! The rewrite driver and its rules.

mod driver;
mod estimate;
mod program;
pub mod rule;
mod rules;
mod trace;

pub use driver::{Settings, optimize};
pub use estimate::Estimator;
pub use program::{MatchOrder, Program, all_rules};
pub use rule::{Family, Rule};
pub use trace::{Cause, Decline, Step, Stop, Trace};
