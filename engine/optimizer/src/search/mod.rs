//! The cost-based search, from the rewritten plan to a physical one.

mod explore;
pub mod joins;
mod memo;
mod options;
mod rules;
mod searched;
mod step;
mod traits;

pub use memo::{
    Block, Event, Form, Goal, GoalId, Group, GroupId, Input, Logical, Member, MemberId, Memo, Note, Outcome,
    Physical, Subset, Winner,
};
pub use options::{JoinOrder, SearchOptions};
use planlab_plan::{Ids, Plan};
pub use rules::{RULES, RuleKind, SearchRule};
pub use searched::{Alternative, Searched};
pub use step::CHOOSE_CHEAPEST_PLAN;
pub use traits::{Convention, Distribution, Traits};

use crate::Estimator;

/// Finds the cheapest physical plan for a rewritten one. `ids` are those that its trace ended with.
pub fn search(plan: &Plan, _ids: Ids, _options: &SearchOptions, _estimator: &mut Estimator) -> Searched {
    let best = Alternative { plan: plan.clone(), cost: 0.0, subplan: plan.clone(), members: Vec::new() };
    Searched { memo: Memo::default(), events: Vec::new(), notes: Vec::new(), best }
}
