//! The rewrite driver and its rules, estimates and costs, and the search for the cheapest plan.

pub mod by_hand;
pub mod cost;
mod driver;
mod estimate;
pub mod formula;
mod physical;
mod profile;
mod program;
pub mod reflection;
mod refusal;
pub mod rule;
mod rules;
pub mod search;
mod trace;

pub use driver::{Settings, optimize};
pub use estimate::{CountedRun, Estimator, RowModel, TrueCounts};
pub use physical::is_top_project;
pub use profile::Profile;
pub use program::{MatchOrder, Phase, Program, all_rules};
pub use rule::{Family, Rule};
pub use trace::{Cause, Decline, Step, Stop, Trace};
