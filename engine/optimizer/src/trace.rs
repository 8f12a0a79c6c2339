//! What really happened to a query's plan.

use std::sync::Arc;

use planlab_plan::{Ids, NodeId, Plan};

use crate::Rule;

pub struct Trace {
    /// Step 0 is the plan as it was bound.
    pub steps: Vec<Step>,
    /// The rules that match the last rewritten plan but may not fire there.
    pub declined: Vec<Decline>,
    /// The phases that were cut short, in order.
    pub stops: Vec<Stop>,
    /// The rules of the program that were on.
    pub rules: Vec<&'static Rule>,
    /// For the search, which goes on from the last plan.
    pub ids: Ids,
}

pub struct Step {
    pub phase: Arc<str>,
    /// None for step 0.
    pub rule: Option<&'static Rule>,
    pub reason: String,
    /// The node of the step before that the rule matched.
    pub matched: Option<Plan>,
    pub plan: Plan,
    /// The rules that declined on this plan, and had not done so in the same words before.
    pub declined: Vec<Decline>,
}

#[derive(Clone)]
pub struct Decline {
    pub rule: &'static Rule,
    pub node: NodeId,
    /// The condition that failed.
    pub reason: String,
}

/// A phase that ended although a rule could still fire.
pub struct Stop {
    /// Its last step.
    pub step: usize,
    pub cause: Cause,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The program asked for no more firings.
    MatchLimit,
    /// The last step has the same plan as this earlier one.
    Cycle { back_to: usize },
    /// Too many steps, or too large a plan.
    Budget,
}

impl Trace {
    pub fn last_plan(&self) -> &Plan {
        &self.steps[self.steps.len() - 1].plan
    }
}
